"""What happened in a tick."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["health", "death", "interrupted", "cut", "delivered", "emptied", "problem"]


@dataclass(frozen=True)
class Event:
    tick: int
    kind: Kind
    subject: str  # the id of a unit, or of the emptied Job Factory
    amount: float = 0  # the change of health, or how much of the resource
    detail: str = ""  # the attacker's id, the interrupted state, the resource, or what the problem is


class Journal:
    """The clock that the systems share, and the events of the current tick."""

    def __init__(self) -> None:
        self.tick = 0
        self.events: list[Event] = []

    def turn_page(self) -> None:
        self.tick += 1
        self.events = []

    def note(self, kind: Kind, subject: str, amount: float = 0, detail: str = "") -> None:
        self.events.append(Event(self.tick, kind, subject, amount, detail))
