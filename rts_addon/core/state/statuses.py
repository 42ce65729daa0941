"""The timers and strengths of the Status Effects that units are under.

There is one set of arrays for each `StatusKind` in `EFFECT_KINDS`, so a new kind needs no change here.
"""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.clock import TICK_RATE, to_ticks
from ..scenario.rules.effects import STATUS_KINDS, Effect, ScaledStat


class Statuses:
    """The Status Effects of all units. Each table maps a kind's name to an array with a row for each unit."""

    def __init__(self, count: int) -> None:
        self._count = count
        # Read only: `start` is the way to set it.
        self.until = {name: np.zeros(count, int) for name in STATUS_KINDS}  # the tick at which it is over
        self._last_end = dict.fromkeys(STATUS_KINDS, 0)  # of any unit, so an unused kind costs nothing
        self._strength = {name: np.ones(count) for name, kind in STATUS_KINDS.items() if kind.strength}
        pulsing = [name for name, kind in STATUS_KINDS.items() if kind.pulse]
        self._pulsed_at = {name: np.zeros(count, int) for name in pulsing}  # the tick of the last pulse
        self._source = {name: np.zeros(count, int) for name in pulsing}  # the row of the unit that caused it
        self._incapacitating = [name for name, kind in STATUS_KINDS.items() if kind.incapacitates]

    def start(self, row: int, effect: Effect, source: int, tick: int) -> None:
        """Put a unit under a status, or renew the one that it is under."""
        name, kind = effect.kind, STATUS_KINDS[effect.kind]
        until = self.until[name]
        running = until[row] > tick
        until[row] = max(until[row], tick + to_ticks(effect.seconds))
        self._last_end[name] = max(self._last_end[name], until.item(row))
        if kind.strength:
            strength, new = self._strength[name], getattr(effect, kind.strength)
            strength[row] = kind.stronger(new, strength[row]) if running else new
        if kind.pulse:
            self._source[name][row] = source
            if not running:
                self._pulsed_at[name][row] = tick

    def end_on_death(self, row: int) -> None:
        """End a dead unit's statuses. One that incapacitates changes nothing now, and is left to run out."""
        for name, until in self.until.items():
            if name not in self._incapacitating:
                until[row] = 0

    def running(self, tick: int) -> dict[str, Bools]:
        """Return, by kind, the units that are under it. Kinds whose time is up for all units are left out."""
        return {name: self.until[name] > tick for name, end in self._last_end.items() if end > tick}

    def incapacitated(self, tick: int) -> Bools:
        """[N]: the units that are stunned, or under another status that incapacitates."""
        found = np.zeros(self._count, bool)
        for name in self._incapacitating:
            if self._last_end[name] > tick:
                found |= self.until[name] > tick
        return found

    def factor(self, stat: ScaledStat, tick: int) -> Floats | float:
        """Return for each unit the product of the strengths of its statuses that scale this stat."""
        product: Floats | float = 1.0
        for name, end in self._last_end.items():
            if end > tick and STATUS_KINDS[name].scales == stat:
                product = product * np.where(self.until[name] > tick, self._strength[name], 1)
        return product

    def take_pulses(self, alive: Bools, tick: int) -> Iterator[tuple[str, int, float, int]]:
        """Yield each pulse that is due: its kind, victim, strength times seconds, and source.

        A status pulses once a second, so that its damage numbers can be read, and for the rest when it ends.
        """
        for name, pulsed_at in self._pulsed_at.items():
            if self._last_end[name] < tick:
                continue
            until = self.until[name]
            rows = np.flatnonzero(until >= tick)
            elapsed = tick - pulsed_at[rows]
            due = alive[rows] & ((elapsed >= TICK_RATE) | (until[rows] == tick))
            for row, ticks in zip(rows[due].tolist(), elapsed[due].tolist(), strict=True):
                pulsed_at[row] = tick
                strength = self._strength[name].item(row) if name in self._strength else 1.0
                yield name, row, strength * ticks / TICK_RATE, self._source[name].item(row)
