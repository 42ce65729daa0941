"""Floating combat text: the numbers that rise over units for damage, healing and delivered resources.

This module turns game events into numbers, and says how high, large and faded each is at a given time.
`number_filter` chooses which of them a view draws.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Ints
from ..base.clock import DT
from ..base.events import Event, of_kind

LIFETIME = 1.4  # seconds of game time
FADE_START = 0.6  # fraction of the lifetime
OVERLAP_SECONDS = 0.4  # seconds within which two numbers over one unit would cover each other
LANES = 31  # sideways positions over one unit; further numbers share the middle one
DAMAGE, HEALING = -1, -2  # what a number counts; a resource is its index in `FloatingNumbers.resources`

Entries = NDArray[Any]  # of ENTRY
ENTRY = np.dtype([("born", float), ("unit", object), ("counts", int), ("amount", float), ("lane", int)])


@dataclass(frozen=True)
class Number:
    """One floating number over a unit, ready to be drawn."""

    text: str
    kind: Literal["damage", "healing", "resource"]
    unit: str
    born: float
    lane: int  # sideways position: 0, 1, -1, 2 and so on
    size: float  # 1 for an ordinary hit

    def risen(self, time: float) -> float:
        """The fraction of its rise that the number has completed, from 0 to 1, with an ease-out curve."""
        return 1 - (1 - self._age(time)) ** 2

    def opacity(self, time: float) -> float:
        return min(1.0, (1 - self._age(time)) / (1 - FADE_START))

    def _age(self, time: float) -> float:
        return min(max((time - self.born) / LIFETIME, 0), 1)


class Numbers:
    """All floating numbers that have not yet expired, oldest first.

    They are stored in a structured array, since a battle makes thousands in a second. A `FloatingNumber` is
    made only for those that are drawn.
    """

    def __init__(self) -> None:
        self._entries: Entries = np.zeros(0, ENTRY)
        self.resources: list[str] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Number]:
        return map(self.spell_out, self._entries.tolist())

    def born_after(self, time: float) -> Entries:
        """The entries that were created after this game time."""
        return self._entries[self._entries["born"].searchsorted(time, "right") :]

    def spell_out(self, entry: Sequence[Any]) -> Number:
        """Format one entry for display. Larger amounts get larger text."""
        born, unit, counts, amount, lane = entry
        if counts >= 0:
            return Number(f"+{amount:.0f} {self.resources[counts]}", "resource", unit, born, lane, 0.8)
        text = f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"
        size = 0.6 + 0.4 * math.log2(1 + min(amount, 300) / 10)
        if counts == HEALING:
            return Number(f"+{text}", "healing", unit, born, lane, size)
        return Number(text, "damage", unit, born, lane, size)

    def step(self, tick: int, events: Sequence[Event]) -> None:
        """Drop the expired numbers, and add one for each health or delivery event of this tick."""
        if len(self._entries) and tick * DT - self._entries["born"][0] >= LIFETIME:
            self._entries = self._entries[np.count_nonzero(tick * DT - self._entries["born"] >= LIFETIME) :]
        if events := of_kind(events, "health", "delivered"):
            self._entries = np.concatenate([self._entries, self._entries_for(events, tick * DT)])

    def _entries_for(self, events: list[Event], time: float) -> Entries:
        fields = "tick", "kind", "subject", "amount", "detail"
        ticks, kinds, units, amounts, details = zip(*map(attrgetter(*fields), events), strict=True)
        new = np.zeros(len(events), ENTRY)
        new["born"], new["unit"], new["amount"] = np.multiply(ticks, DT), units, np.abs(amounts)
        new["counts"] = np.where(np.greater(amounts, 0), HEALING, DAMAGE)
        delivered = list(map("delivered".__eq__, kinds))
        if names := list(compress(details, delivered)):
            self.resources = list(dict.fromkeys([*self.resources, *names]))
            new["counts"][delivered] = list(map(self.resources.index, names))
        new["lane"] = _free_lanes(units, self.born_after(time - OVERLAP_SECONDS + DT / 2))
        return new


def _free_lanes(units: Sequence[str], recent: Entries) -> Ints:
    """For each new number, the innermost lane that no other number over the same unit is using."""
    key = dict(zip(dict.fromkeys(units), count()))
    keys = np.array(list(map(key.__getitem__, units)))
    same_units = recent[np.fromiter(map(key.__contains__, recent["unit"]), bool, len(recent))]
    if len(key) == len(units) and not len(same_units):
        return np.zeros(len(units), int)
    free = np.ones((len(key), LANES), bool)  # in the order 0, 1, -1, 2 and so on
    free[
        list(map(key.__getitem__, same_units["unit"])),
        2 * np.abs(same_units["lane"]) - (same_units["lane"] > 0),
    ] = False
    order, nth = keys.argsort(kind="stable"), np.empty(len(keys), int)
    nth[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    place = (free.cumsum(axis=1)[keys] > nth[:, None]).argmax(axis=1)
    return (place + 1) // 2 * np.where(place % 2, 1, -1)
