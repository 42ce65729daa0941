"""Detects workers, escorts and fighters that are stuck in a crowd, by their displacement over a time window.

This notices a jam within a second, so that the unit can wait or squeeze through. Giving a walk up altogether
is for movement's `ArrivalMonitor`, which measures progress along the path over many seconds.
"""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.clock import DT
from ...state.units import Units

WINDOW_TICKS = 18  # over which progress is measured
MIN_PROGRESS = 0.35  # a unit is stuck that covers less than this share of the distance that it could
CROWD_SIZE, CELL_RADII = 6, 10.0  # a crowd is this many units in a grid cell this many radii wide
SQUEEZE_TICKS = 60  # for which a stuck unit may pass through others
SQUEEZE_AFTER = (12, 18)  # stuck windows in a row before it passes through oncoming workers, and through all


class StuckDetector:
    """Samples each unit's position once in a window, and counts the windows in which it was stuck."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._sample_point, self._sample_tick = np.zeros(len(units), complex), np.zeros(len(units), int)
        self._stuck_windows = np.zeros(len(units), int)
        self._squeezes_until = np.zeros((2, len(units)), int)  # past oncoming workers, and past all

    def update(self, rows: Ints, trying: Bools, pace: np.ndarray, tick: int) -> Bools:
        """Return which of the rows have just been found stuck. `pace` is the speed that each should have."""
        units = self._units
        ticks = tick - self._sample_tick[rows]
        trying = trying & ~units.rooted[rows] & (ticks < 1.5 * WINDOW_TICKS)  # or it has only just set out
        slow = np.abs(units.point[rows] - self._sample_point[rows]) < MIN_PROGRESS * pace * ticks * DT
        judged = ~trying | (ticks >= WINDOW_TICKS)
        stuck, resampled = trying & slow & judged, rows[judged]
        self._sample_point[resampled], self._sample_tick[resampled] = units.point[resampled], tick
        self._stuck_windows[resampled] = (self._stuck_windows[resampled] + 1) * stuck[judged]
        held = rows[stuck]
        for until, windows in zip(self._squeezes_until, SQUEEZE_AFTER, strict=True):
            until[held[self._stuck_windows[held] >= windows]] = tick + SQUEEZE_TICKS
        return stuck

    def in_crowd(self, rows: Ints, among: Ints) -> Bools:
        """Return whether each of the rows shares its grid cell with a crowd of the units in `among`."""
        units = self._units
        cell = units.point[np.concatenate([rows, among])] / (CELL_RADII * units.radius[among].mean())
        keys = np.floor(cell.real).astype(np.int64) * 2**32 + np.floor(cell.imag).astype(np.int64)
        own, others = keys[: len(rows)], np.sort(keys[len(rows) :])
        return others.searchsorted(own, "right") - others.searchsorted(own) >= CROWD_SIZE

    def pass_through(self, tick: int) -> Ints:
        """[N]: how freely each unit may pass through others now, from 0 to 2 (see `Bodies`)."""
        return np.add(*(self._squeezes_until > tick), dtype=np.int8)
