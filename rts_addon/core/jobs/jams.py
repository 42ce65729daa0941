"""Tells who is getting nowhere, and for how long."""

import numpy as np

from ..arrays import Bools, Ints
from ..clock import DT
from ..units import Units

WINDOW_TICKS, MIN_PROGRESS = (
    18,
    0.35,
)  # a unit is held up that makes less than this share of its way in this time
CROWD_SIZE, CELL_RADII = 6, 10.0  # so many units in a square of so many radii
SQUEEZE_TICKS = 60
SQUEEZE_AFTER = (12, 18)  # jams in a row, for each of the two kinds of squeeze


class StuckDetector:
    """Arrays are [N]."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._sample_point, self._sample_tick = np.zeros(len(units), complex), np.zeros(len(units), int)
        self._stuck_windows = np.zeros(len(units), int)
        self._squeezes_until = np.zeros((2, len(units)), int)  # past oncoming workers, and past all

    def update(self, rows: Ints, trying: Bools, pace: np.ndarray, tick: int) -> Bools:
        """Which of the rows have just been found held up."""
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
        """Whether many of those others are in the same patch of ground."""
        units = self._units
        cell = units.point[np.concatenate([rows, among])] / (CELL_RADII * units.radius[among].mean())
        keys = np.floor(cell.real).astype(np.int64) * 2**32 + np.floor(cell.imag).astype(np.int64)
        own, others = keys[: len(rows)], np.sort(keys[len(rows) :])
        return others.searchsorted(own, "right") - others.searchsorted(own) >= CROWD_SIZE

    def pass_through(self, tick: int) -> Ints:
        """As `Bodies` has it."""
        return np.add(*(self._squeezes_until > tick), dtype=np.int8)
