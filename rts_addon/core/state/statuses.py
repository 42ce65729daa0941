"""The timers and strengths of the Status Effects that units are under.

There is one set of arrays for each `StatusKind`, built in or passed in, so a new kind needs no change here.

Effects of one kind do not stack. At any moment the strongest that is still running holds, and a weaker one
that lasts longer takes over when it ends.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.clock import TICK_RATE, to_ticks
from ..base.unit_table import UnitState, UnitTable, per_unit_arrays
from ..scenario.rules.effects import STATUS_KINDS, Effect, ScaledStat, StatusKind

PULSE_DIGITS = 10  # a pulse is rounded, since a sum over ticks is not exact


class _Dose(NamedTuple):
    """One application of a Status Effect to a unit."""

    strength: float
    until: int  # the tick at which it is over
    source: int  # the row of the unit that caused it


class Statuses(UnitState):
    """The Status Effects of all units. Each table maps a kind's name to an array with a row for each unit."""

    # Read only: `start` is the way to set it.
    until = per_unit_arrays(0)  # the tick at which it is over
    _strength = per_unit_arrays(1.0)  # of the first dose
    _weakens_at = per_unit_arrays(-1)  # the end of the first dose
    _pulsed_at = per_unit_arrays(0)  # the tick of the last pulse
    _accrued = per_unit_arrays(0.0)  # its strength in each tick since, summed

    def __init__(self, table: UnitTable) -> None:
        table.attach(self)
        self._table = table
        self.kinds: dict[str, StatusKind] = {}
        self._last_end: dict[str, int] = {}  # of any unit, so an unused kind costs nothing
        self._all_over_at = 0  # the latest of those
        # By row, the doses that hold now or will: each is weaker than the one before, and ends later.
        self._doses: dict[str, dict[int, list[_Dose]]] = {}
        self._incapacitating: list[str] = []
        for name, kind in STATUS_KINDS.items():
            self.add_kind(name, kind)
        self.on_grow()

    def on_grow(self) -> None:
        self._nobody = np.zeros(self._table.count, bool)
        self._nobody.flags.writeable = False

    def add_kind(self, name: str, kind: StatusKind) -> None:
        count = self._table.count
        self.kinds[name], self._last_end[name], self._doses[name] = kind, 0, {}
        self.until[name], self._strength[name] = np.zeros(count, int), np.ones(count)
        self._weakens_at[name] = np.full(count, -1)
        if kind.pulse:
            self._pulsed_at[name], self._accrued[name] = np.zeros(count, int), np.zeros(count)
        if kind.incapacitates:
            self._incapacitating.append(name)

    def referenced_rows(self) -> Iterator[int]:
        for of_kind in self._doses.values():
            for row, doses in of_kind.items():
                yield from (row, *(dose.source for dose in doses))

    def start(self, row: int, effect: Effect, source: int, tick: int) -> None:
        """Put a unit under a status, or renew the one that it is under."""
        name, kind = effect.kind, self.kinds[effect.kind]
        new = _Dose(
            getattr(effect, kind.strength) if kind.strength else 1.0, tick + to_ticks(effect.seconds), source
        )
        running = [dose for dose in self._doses[name].get(row, ()) if dose.until > tick]
        if kind.pulse and not running:
            self._pulsed_at[name][row], self._accrued[name][row] = tick, 0
        doses: list[_Dose] = []
        for dose in sorted([new, *running], key=lambda dose: -dose.until):
            if not doses or kind.stronger(dose.strength, doses[0].strength) != doses[0].strength:
                doses = [dose, *(later for later in doses if later.until > dose.until)]
        self._set_doses(name, row, doses)
        self.until[name][row] = doses[-1].until
        self._last_end[name] = max(self._last_end[name], doses[-1].until)
        self._all_over_at = max(self._all_over_at, doses[-1].until)

    def end_on_death(self, row: int) -> None:
        """End a dead unit's statuses. One that incapacitates changes nothing now, and is left to run out."""
        for name, until in self.until.items():
            if name not in self._incapacitating:
                until[row] = 0
                self._set_doses(name, row, [])

    def with_condition(self, condition: str, tick: int) -> Bools:
        """[N]: the units under a status that makes this animation condition true. It may be read-only."""
        found = self._nobody
        for name in self._running(tick):
            if (own := self.kinds[name].condition) and own.name == condition:
                found = found | (self.until[name] > tick)
        return found

    def incapacitated(self, tick: int) -> Bools:
        """[N]: the units under a status that incapacitates, such as a stun. The array may be read-only."""
        found = self._nobody
        for name in self._running(tick):
            if name in self._incapacitating:
                found = found | (self.until[name] > tick)
        return found

    def factor(self, stat: ScaledStat, tick: int) -> Floats | float:
        """Return for each unit the product of the strengths of its statuses that scale this stat."""
        product: Floats | float = 1.0
        for name in self._running(tick):
            if self.kinds[name].scales == stat:
                product = product * np.where(self.until[name] > tick, self._strength[name], 1)
        return product

    def step(self, tick: int) -> Iterator[tuple[str, int, float, int]]:
        """End the doses whose time is up, and yield each pulse that is due.

        A pulse is its kind, victim, strength times seconds, and source. A status pulses once a second, so
        that its damage numbers can be read, and for the rest when a dose ends.
        """
        for name in self._running(tick - 1):
            doses, weakens_at = self._doses[name], self._weakens_at[name]
            if name in self._pulsed_at:
                pulsed_at, accrued = self._pulsed_at[name], self._accrued[name]
                rows = (weakens_at >= tick).nonzero()[0]
                accrued[rows] += self._strength[name][rows]
                for row in rows[(tick - pulsed_at[rows] >= TICK_RATE) | (weakens_at[rows] == tick)].tolist():
                    amount = round(accrued.item(row) / TICK_RATE, PULSE_DIGITS)
                    pulsed_at[row], accrued[row] = tick, 0
                    yield name, row, amount, doses[row][0].source
            for row in (weakens_at == tick).nonzero()[0].tolist():
                self._set_doses(name, row, doses[row][1:])

    def _running(self, tick: int) -> list[str]:
        """Return the kinds that some unit may be under."""
        if self._all_over_at <= tick:
            return []
        return [name for name, end in self._last_end.items() if end > tick]

    def _set_doses(self, name: str, row: int, doses: list[_Dose]) -> None:
        if doses:
            self._doses[name][row] = doses
            self._strength[name][row], self._weakens_at[name][row] = doses[0].strength, doses[0].until
        else:
            self._doses[name].pop(row, None)
            self._weakens_at[name][row] = -1
