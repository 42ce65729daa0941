"""A grid of square cells over the map."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..plane import Points, spread

Boxes = tuple[Ints, Ints, Ints, Ints]  # the first and last column, then the first and last row


@dataclass(frozen=True)
class Grid:
    """Cells are numbered row by row. A point beyond the grid counts to the nearest cell."""

    low: complex
    side: float
    columns: int
    rows: int

    @classmethod
    def over(cls, low: complex, high: complex, side: float) -> "Grid":
        size = (high - low) / side
        return cls(low, side, max(1, math.ceil(size.real)), max(1, math.ceil(size.imag)))

    def cell(self, points: Points) -> Ints:
        column, row = self._columns_and_rows(np.array([points.real, points.imag]))
        return row * self.columns + column

    def corner(self, cells: Ints) -> Points:
        return self.low + (cells % self.columns + 1j * (cells // self.columns)) * self.side

    def boxes(self, start: Points, end: Points, margin: Floats | float) -> Boxes:
        """The cells round each segment."""
        first, second = np.array([start.real, start.imag]), np.array([end.real, end.imag])
        corners = np.array([np.minimum(first, second) - margin, np.maximum(first, second) + margin])
        (left, right), (bottom, top) = self._columns_and_rows(corners.swapaxes(0, 1))
        return left, right, bottom, top

    def _columns_and_rows(self, places: Floats) -> Ints:
        """[2, ...] from x and y, which it overwrites."""
        places[0] -= self.low.real
        places[1] -= self.low.imag
        places /= self.side
        np.maximum(places, 0, out=places)
        np.minimum(places[0], self.columns - 1, out=places[0])
        np.minimum(places[1], self.rows - 1, out=places[1])
        return places.astype(np.intp)

    def cells_in(self, boxes: Boxes) -> tuple[Ints, Ints]:
        """Pairs of a box and a cell in it."""
        left, right, bottom, top = boxes
        width = right - left + 1
        box, number = spread(width * (top - bottom + 1))
        row, column = np.divmod(number, width[box])
        return box, (bottom[box] + row) * self.columns + left[box] + column
