"""Remembers what is in the columns over the ground that units walk on.

Finding the floors at some points takes a hundred numpy calls however few they are, and every wall query on a
level with floors needs them. So the ground is cut into squares smaller than a unit. A square whose corners
all have the same floors answers for each point in it, and only the points in other squares are looked up
exactly. That misses only slivers narrower than a square, in which no unit fits. An answer never depends on
what was asked before.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points, to_pairs, to_points

CAPACITY = 2**16  # squares and points; the cache is emptied when it is full
MAX_BATCH = 1024  # a larger query passes the cache by
BLOCK = 12  # squares along the side of a block, whose squares are filled in together
MAX_BLOCKS = 4  # that one query fills in. With more, it finds only its own squares
OFFSET = complex(0.2360679775, 0.4494897428)  # in squares, so that no corner lies on an authored edge
UNEVEN = -1  # in place of the row of a square whose corners differ

_CORNERS = np.array([[0], [1], [1j], [1 + 1j]])
_BLOCK = (np.arange(BLOCK) + 1j * np.arange(BLOCK)[:, None]).ravel()


class ColumnCache:
    """Memoizes a pure function from points [N] to values [N, ...] that change only at edges, or slowly."""

    def __init__(
        self,
        find: Callable[[Points], Floats],
        alike: Callable[[Floats], Bools],
        shape: tuple[int, ...],
        side: float,
    ) -> None:
        """`shape` is that of one point's values. `alike` takes those of squares' corners [4, N, ...]."""
        self._find, self._alike, self._side = find, alike, side
        self._values, self._used = np.empty((CAPACITY, *shape)), 0
        self._of_square: dict[complex, int] = {}  # rows of the values, by the low corner in squares
        self._of_point: dict[complex, int] = {}

    def at(self, points: Points) -> Floats:
        if len(points) > MAX_BATCH:
            return self._find(points)
        if max(self._used, len(self._of_square)) > CAPACITY - 2 * MAX_BATCH - MAX_BLOCKS * BLOCK**2:
            self._of_square, self._of_point, self._used = {}, {}, 0
        squares = to_points(np.floor(to_pairs(points / self._side - OFFSET))).tolist()
        if missing := set(squares).difference(self._of_square):
            self._add_squares(missing)
        rows = [self._of_square[square] for square in squares]
        if UNEVEN in rows:
            exact = {index: points.item(index) for index, row in enumerate(rows) if row == UNEVEN}
            if new := list(set(exact.values()).difference(self._of_point)):
                self._of_point.update(zip(new, self._store(self._find(np.array(new))), strict=True))
            for index, point in exact.items():
                rows[index] = self._of_point[point]
        return self._values.take(np.array(rows, np.intp), axis=0)

    def _add_squares(self, missing: set[complex]) -> None:
        blocks = {complex(square.real // BLOCK, square.imag // BLOCK) * BLOCK for square in missing}
        squares = (
            np.add.outer(list(blocks), _BLOCK).ravel() if len(blocks) <= MAX_BLOCKS else np.array([*missing])
        )
        corners, corner_of = np.unique((squares + _CORNERS).ravel(), return_inverse=True)
        values = self._find((corners + OFFSET) * self._side)[corner_of.reshape(4, -1)]
        even, rows = self._alike(values), np.full(len(squares), UNEVEN)
        rows[even] = self._store(values[0, even])
        self._of_square.update(zip(squares.tolist(), rows.tolist(), strict=True))

    def _store(self, values: Floats) -> range:
        first, self._used = self._used, self._used + len(values)
        self._values[first : self._used] = values
        return range(first, self._used)
