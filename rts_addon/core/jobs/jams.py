"""Tells who is getting nowhere, and for how long."""

import numpy as np

from ..arrays import Bools, Ints
from ..clock import DT
from ..units import Units

JAM_TICKS, JAMMED = 18, 0.35  # a unit is held up that makes less than this share of its way in this time
THRONG, PATCH = 6, 10.0  # so many units in a square of so many radii
SQUEEZE_TICKS = 60
LOCKED = (12, 18)  # jams in a row, for each of the two kinds of squeeze


class Jams:
    """Arrays are [N]."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._seen, self._seen_at = np.zeros(len(units), complex), np.zeros(len(units), int)
        self._in_a_row = np.zeros(len(units), int)
        self._squeezes_until = np.zeros((2, len(units)), int)  # past oncoming workers, and past all

    def notice(self, rows: Ints, trying: Bools, pace: np.ndarray, tick: int) -> Bools:
        """Which of the rows have just been found held up."""
        units = self._units
        ticks = tick - self._seen_at[rows]
        trying = trying & ~units.rooted[rows] & (ticks < 1.5 * JAM_TICKS)  # or it has only just set out
        slow = np.abs(units.point[rows] - self._seen[rows]) < JAMMED * pace * ticks * DT
        judged = ~trying | (ticks >= JAM_TICKS)
        jammed, anew = trying & slow & judged, rows[judged]
        self._seen[anew], self._seen_at[anew] = units.point[anew], tick
        self._in_a_row[anew] = (self._in_a_row[anew] + 1) * jammed[judged]
        held = rows[jammed]
        for until, jams in zip(self._squeezes_until, LOCKED, strict=True):
            until[held[self._in_a_row[held] >= jams]] = tick + SQUEEZE_TICKS
        return jammed

    def in_a_throng(self, rows: Ints, among: Ints) -> Bools:
        """Whether many of those others are in the same patch of ground."""
        units = self._units
        patch = units.point[np.concatenate([rows, among])] / (PATCH * units.radius[among].mean())
        keys = np.floor(patch.real).astype(np.int64) * 2**32 + np.floor(patch.imag).astype(np.int64)
        own, others = keys[: len(rows)], np.sort(keys[len(rows) :])
        return others.searchsorted(own, "right") - others.searchsorted(own) >= THRONG

    def squeezing(self, tick: int) -> Ints:
        """As `Bodies` has it."""
        return np.add(*(self._squeezes_until > tick), dtype=np.int8)
