"""Keeps the overlay's choices for a few ticks, such as which units of a crowd get a ring or a health bar.

Choosing means a pass over thousands of units, and comes out nearly the same in the next frame. Only the
choice is kept: whoever draws it takes the positions from the frame that is shown.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

HOLD_TICKS = 10
# In fast forward, or at a low frame rate, a frame has many ticks. A choice then still serves a few frames.
LEAST_USES, MOST_TICKS = 4, 30

Choice = TypeVar("Choice")


@dataclass
class _HeldChoice:
    """A choice, and what it was made for."""

    choice: Any
    stamp: object
    tick: int
    uses: int = 0

    def serves(self, stamp: object, tick: int) -> bool:
        lifetime = MOST_TICKS if self.uses < LEAST_USES else HOLD_TICKS
        return self.stamp == stamp and 0 <= tick - self.tick < lifetime


class HeldChoices:
    """A cache whose entries end after a few ticks, when time goes back, or when their stamp changes."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _HeldChoice] = {}

    def get(self, key: Hashable, stamp: object, tick: int, choose: Callable[[], Choice]) -> Choice:
        entry = self._entries.get(key)
        if not (entry and entry.serves(stamp, tick)):
            entry = self._entries[key] = _HeldChoice(choose(), stamp, tick)
        entry.uses += 1
        choice: Choice = entry.choice
        return choice

    def clear(self) -> None:
        self._entries.clear()
