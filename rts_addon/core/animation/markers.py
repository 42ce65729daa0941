"""Finds the pose markers, such as footsteps, that units pass in a tick: the animation events.

Only the newest layer of a cross-fade counts, so that a mix of two gaits takes each step once.
"""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.unit_table import UnitState, per_unit
from ..state.units import Units
from .gaits import GaitTracker
from .layers import CrossFader
from .timing import GAIT, ONCE, STROKE, ClipTiming

REMEMBERED = 4  # markers of each unit, for the inspectors
_ROUNDING = 1e-9  # so that a marker which lies on a tick is passed in that tick


class MarkerTracker(UnitState):
    """Compares the clips' progress with their markers, and remembers each unit's last few."""

    _recent = per_unit(-1, np.int32, shape=(REMEMBERED, 2))  # a name's index, and the tick

    def __init__(self, units: Units, gaits: GaitTracker) -> None:
        units.table.attach(self)
        self._units, self._gaits = units, gaits
        self._names: list[str] = []  # it only grows

    def refresh(self, timing: ClipTiming) -> None:
        self._timing = timing
        names = {marker.name for markers in timing.markers.values() for marker in markers}
        self._names += sorted(names.difference(self._names))
        shape = *timing.length.shape, max(map(len, timing.markers.values()), default=0)
        share, name = np.full(shape, np.nan), np.zeros(shape, int)
        for cell, markers in timing.markers.items():
            # A clip that is played through is left at its last tick, so a marker has to come before that.
            latest = 1 - 1 / timing.period[cell] if timing.mode[cell] <= STROKE else 1
            for index, marker in enumerate(sorted(markers, key=lambda marker: marker.time)):
                share[cell][index] = min(marker.time / timing.length[cell], latest)
                name[cell][index] = self._names.index(marker.name)
        # [cell, marker]
        self._share, self._name = (table.reshape(timing.length.size, shape[-1]) for table in (share, name))
        self._is_marked = np.isfinite(self._share).any(axis=1)
        # For some unit type. The last entry is that of NOTHING.
        self._state_is_marked = np.append(self._is_marked.reshape(shape[:3]).any(axis=(0, 2)), False)

    def step(self, faders: Sequence[CrossFader], tick: int) -> list[tuple[int, str]]:
        """Return the row and the name of each marker that is passed. The whole body's fader comes first."""
        found: list[tuple[int, str]] = []
        for fader in faders:
            state = fader.state[:, 0]
            rows = self._state_is_marked.take(state).nonzero()[0]
            state, kind = state[rows], self._units.type[rows]
            cell = self._timing.cell(kind, state, fader.variant[rows, 0])
            counts = self._is_marked[cell] & (self._units.shown_until[rows] > tick)
            if fader is not faders[0]:
                counts &= state != faders[0].state[rows, 0]  # a standing unit has its upper-body clip twice
            if not len(rows := rows[counts]):
                continue
            cell = cell[counts]
            passed = self._passed(rows, cell, fader, tick)
            for column in np.flatnonzero(passed.any(axis=0)).tolist():
                those, names = rows[passed[:, column]], self._name[cell[passed[:, column]], column]
                self._recent[those, 1:] = self._recent[those, :-1]
                self._recent[those, 0, 0], self._recent[those, 0, 1] = names, tick
                found += zip(those.tolist(), map(self._names.__getitem__, names.tolist()), strict=True)
        return found

    def recent(self, row: int) -> tuple[tuple[str, int], ...]:
        """Return the names and ticks of the last markers that a unit has passed, the latest first."""
        return tuple((self._names[name], tick) for name, tick in self._recent[row].tolist() if name >= 0)

    def _passed(self, rows: Ints, cell: Ints, fader: CrossFader, tick: int) -> Bools:
        """[rows, marker]: whether it lies between the clip's progress in the last tick and in this one."""
        timing = self._timing
        mode, span, began = timing.mode.take(cell), timing.span.take(cell), fader.began[rows, 0]
        cycles = []
        for at, strides in zip((tick - 1, tick), self._gaits.stride_span(rows), strict=True):
            played = np.where(mode == GAIT, strides + timing.phase.take(cell), (at - began) / span)
            cycles.append(np.floor(played[:, None] - self._share[cell] + _ROUNDING))
        before, now = cycles
        return (now > before) & ((now == 0) | (mode != ONCE)[:, None])
