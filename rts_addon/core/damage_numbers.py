"""Damage numbers: what floats over the units, how high, how large and how faded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from .clock import DT
from .events import Event

LIFETIME = 1.4  # seconds of game time
FADES_FROM = 0.6  # share of the lifetime
CROWDING = 0.4  # seconds within which two numbers over one unit would cover each other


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
    def __init__(self) -> None:
        self._by_unit: dict[str, list[Number]] = {}

    def __iter__(self) -> Iterator[Number]:
        return chain.from_iterable(self._by_unit.values())

    def step(self, tick: int, events: list[Event]) -> None:
        time = tick * DT
        for unit, numbers in list(self._by_unit.items()):
            while numbers and time - numbers[0].born >= LIFETIME:
                del numbers[0]
            if not numbers:
                del self._by_unit[unit]
        for event in events:
            if event.kind == "health":
                amount = abs(event.amount)
                text = f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"
                size = 0.6 + 0.4 * math.log2(1 + min(amount, 300) / 10)
                self._add(
                    f"+{text}" if event.amount > 0 else text,
                    "healing" if event.amount > 0 else "damage",
                    event,
                    size,
                )
            elif event.kind == "delivered":
                self._add(f"+{event.amount:.0f} {event.detail}", "resource", event, 0.8)

    def _add(
        self, text: str, kind: Literal["damage", "healing", "resource"], event: Event, size: float
    ) -> None:
        time = event.tick * DT
        numbers = self._by_unit.setdefault(event.subject, [])
        taken = {n.lane for n in numbers if time - n.born < CROWDING}
        lanes = ((count + 1) // 2 * (1 if count % 2 else -1) for count in range(len(taken) + 1))
        numbers.append(
            Number(text, kind, event.subject, time, next(n for n in lanes if n not in taken), size)
        )
