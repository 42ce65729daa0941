"""A uniform grid over the map, used by the wall index and by the navigation mesh's tiles."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, cut, spread, to_pairs

Boxes = tuple[Ints, Ints, Ints, Ints]  # the first and last column, then the first and last row


@dataclass(frozen=True)
class Grid:
    """Maps points and boxes to square cells.

    Cells are numbered row by row. A point beyond the grid belongs to the nearest cell.
    """

    low: complex
    side: float
    columns: int
    rows: int

    @classmethod
    def over(cls, low: complex, high: complex, side: float) -> "Grid":
        """Return the smallest grid of this cell size that covers the rectangle."""
        size = (high - low) / side
        return cls(low, side, max(1, math.ceil(size.real)), max(1, math.ceil(size.imag)))

    def cell(self, points: Points) -> Ints:
        column, row = self._columns_and_rows(points - self.low)
        return row * self.columns + column

    def cell_of(self, point: complex) -> int:
        """The same for one point."""
        offset = point - self.low
        column = min(max(0, offset.real / self.side), self.columns - 1)
        return int(min(max(0, offset.imag / self.side), self.rows - 1)) * self.columns + int(column)

    def corner(self, cells: Ints) -> Points:
        """Return the low corner of each cell."""
        return self.low + (cells % self.columns + 1j * (cells // self.columns)) * self.side

    def centres(self, cells: Ints) -> Points:
        return self.corner(cells) + self.side * (0.5 + 0.5j)

    def boxes(self, start: Points, end: Points, margin: Floats | float) -> Boxes:
        """Return the range of cells under each segment's bounding box, grown by the margin."""
        low = high = start - self.low
        if end is not start:
            ends = to_pairs(low), to_pairs(end - self.low)
            low, high = (pick(*ends).view(complex)[..., 0] for pick in (np.minimum, np.maximum))
        diagonal = margin * (1 + 1j)
        (left, right), (bottom, top) = self._columns_and_rows(np.array([low - diagonal, high + diagonal]))
        return left, right, bottom, top

    def _columns_and_rows(self, offsets: Points) -> tuple[Ints, Ints]:
        """Return the column and row of each offset from the grid's low corner."""
        places = to_pairs(offsets) / self.side
        np.maximum(places, 0.0, out=places)
        return (
            np.minimum(places[..., 0], self.columns - 1.0).astype(np.intp),
            np.minimum(places[..., 1], self.rows - 1.0).astype(np.intp),
        )

    def cells_in(self, boxes: Boxes) -> tuple[Ints, Ints]:
        """Return every pair of a box and a cell in it."""
        left, right, bottom, top = boxes
        width = right - left + 1
        box, number = spread(width * (top - bottom + 1))
        row, column = np.divmod(number, width[box])
        return box, (bottom[box] + row) * self.columns + left[box] + column

    def cells_along(self, start: Points, end: Points, margin: float) -> tuple[Ints, Ints]:
        """Return pairs of a segment and a cell that it runs through or near. A pair may repeat."""
        line, start, end = cut(start, end, (np.abs(end - start) // self.side).astype(np.intp) + 1)
        piece, cell = self.cells_in(self.boxes(start, end, margin))
        return line[piece], cell

    def sample(
        self, value_at: Callable[[Points], np.ndarray], start: Points, end: Points
    ) -> tuple[np.ndarray, Bools]:
        """Return a function's value at each cell's centre, and which cells one of these segments touches.

        The value may change only at the segments, so a run of untouched cells in a row is sampled once.
        """
        touched = np.zeros(self.rows * self.columns, bool)
        touched[self.cells_along(start, end, 0)[1]] = True
        sampled = touched | np.roll(touched, 1)
        sampled[:: self.columns] = True
        return value_at(self.centres(np.flatnonzero(sampled)))[np.cumsum(sampled) - 1], touched

    def sums(self, cells: Bools) -> Ints:
        """Return the summed-area table of a mask of cells, for `any_summed`."""
        mask = cells.reshape(self.rows, self.columns)
        return np.pad(mask.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))

    @staticmethod
    def any_summed(sums: Ints, boxes: Boxes) -> Bools:
        """Whether each box holds a cell of the mask."""
        left, right, bottom, top = boxes
        right, top = right + 1, top + 1
        return sums[top, right] - sums[top, left] > sums[bottom, right] - sums[bottom, left]

    def any_in(self, cells: Bools, low: Points, high: Points) -> Bools:
        """Whether the box between each two corners holds a cell of the mask."""
        return self.any_summed(self.sums(cells), self.boxes(low, high, 0))
