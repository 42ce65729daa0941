"""Damage numbers: what floats over the units, how high, how large and how faded."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints
from .clock import DT
from .events import Event, of_kind

LIFETIME = 1.4  # seconds of game time
FADES_FROM = 0.6  # share of the lifetime
CROWDING = 0.4  # seconds within which two numbers over one unit would cover each other
LANES = 31  # any more at once share the middle one
DAMAGE, HEALING = -1, -2  # what a number counts; a resource is its index in `Numbers.resources`

Entries = NDArray[Any]  # of ENTRY
ENTRY = np.dtype([("born", float), ("unit", object), ("counts", int), ("amount", float), ("lane", int)])


@dataclass(frozen=True)
class Number:
    text: str
    kind: Literal["damage", "healing", "resource"]
    unit: str
    born: float
    lane: int  # sideways place: 0, 1, -1, 2 and so on
    size: float  # 1 for an ordinary hit

    def risen(self, time: float) -> float:
        """From 0 to 1, quickly at first."""
        return 1 - (1 - self._age(time)) ** 2

    def opacity(self, time: float) -> float:
        return min(1.0, (1 - self._age(time)) / (1 - FADES_FROM))

    def _age(self, time: float) -> float:
        return min(max((time - self.born) / LIFETIME, 0), 1)


class Numbers:
    """All that float, the oldest first. They are an array, since a battle makes thousands in a second."""

    def __init__(self) -> None:
        self._entries: Entries = np.zeros(0, ENTRY)
        self.resources: list[str] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Number]:
        return map(self.spell_out, self._entries.tolist())

    def born_after(self, time: float) -> Entries:
        return self._entries[self._entries["born"].searchsorted(time, "right") :]

    def spell_out(self, entry: Sequence[Any]) -> Number:
        born, unit, counts, amount, lane = entry
        if counts >= 0:
            return Number(f"+{amount:.0f} {self.resources[counts]}", "resource", unit, born, lane, 0.8)
        text = f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"
        size = 0.6 + 0.4 * math.log2(1 + min(amount, 300) / 10)
        if counts == HEALING:
            return Number(f"+{text}", "healing", unit, born, lane, size)
        return Number(text, "damage", unit, born, lane, size)

    def step(self, tick: int, events: Sequence[Event]) -> None:
        if len(self._entries) and tick * DT - self._entries["born"][0] >= LIFETIME:
            self._entries = self._entries[np.count_nonzero(tick * DT - self._entries["born"] >= LIFETIME) :]
        if events := of_kind(events, "health", "delivered"):
            self._entries = np.concatenate([self._entries, self._enter(events, tick * DT)])

    def _enter(self, events: list[Event], time: float) -> Entries:
        fields = "tick", "kind", "subject", "amount", "detail"
        ticks, kinds, units, amounts, details = zip(*map(attrgetter(*fields), events), strict=True)
        new = np.zeros(len(events), ENTRY)
        new["born"], new["unit"], new["amount"] = np.multiply(ticks, DT), units, np.abs(amounts)
        new["counts"] = np.where(np.greater(amounts, 0), HEALING, DAMAGE)
        delivered = list(map("delivered".__eq__, kinds))
        if names := list(compress(details, delivered)):
            self.resources = list(dict.fromkeys([*self.resources, *names]))
            new["counts"][delivered] = list(map(self.resources.index, names))
        new["lane"] = _free_lanes(units, self.born_after(time - CROWDING + DT / 2))
        return new


def _free_lanes(units: Sequence[str], recent: Entries) -> Ints:
    """For each new number, the innermost lane that no other over its unit has."""
    key = dict(zip(dict.fromkeys(units), count()))
    keys = np.array(list(map(key.__getitem__, units)))
    again = recent[np.fromiter(map(key.__contains__, recent["unit"]), bool, len(recent))]
    if len(key) == len(units) and not len(again):
        return np.zeros(len(units), int)
    free = np.ones((len(key), LANES), bool)  # in the order 0, 1, -1, 2 and so on
    free[list(map(key.__getitem__, again["unit"])), 2 * np.abs(again["lane"]) - (again["lane"] > 0)] = False
    order, nth = keys.argsort(kind="stable"), np.empty(len(keys), int)
    nth[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    place = (free.cumsum(axis=1)[keys] > nth[:, None]).argmax(axis=1)
    return (place + 1) // 2 * np.where(place % 2, 1, -1)
