"""Remembers what was found in the columns under recent points.

A tick asks about the same few points many times: which layers hold a unit's floor, and then whether each of
those has a floor there. Finding floors takes dozens of numpy calls, however few the points are.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points

CAPACITY = 4096  # points; the cache is emptied when it is full
MAX_BATCH = CAPACITY // 4  # a larger query passes the cache by


class ColumnCache:
    """Memoizes a pure function from points [N] to values [N, ...], point by point."""

    def __init__(self, find: Callable[[Points], Floats], shape: tuple[int, ...]) -> None:
        """`shape` is that of one point's values."""
        self._find, self._values = find, np.empty((CAPACITY, *shape))
        self._row_of: dict[complex, int] = {}

    def at(self, points: Points) -> Floats:
        if len(points) > MAX_BATCH:
            return self._find(points)
        if len(self._row_of) + len(points) > CAPACITY:
            self._row_of.clear()
        keys, row_of = points.tolist(), self._row_of
        if missing := [key for key in dict.fromkeys(keys) if key not in row_of]:
            first, last = len(row_of), len(row_of) + len(missing)
            self._values[first:last] = self._find(np.array(missing, complex))
            row_of.update(zip(missing, range(first, last), strict=True))
        return self._values.take(np.array([row_of[key] for key in keys], np.intp), axis=0)
