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

    def column(self, x: Floats) -> Ints:
        return np.minimum(np.maximum((x - self.low.real) / self.side, 0), self.columns - 1).astype(np.intp)

    def row(self, y: Floats) -> Ints:
        return np.minimum(np.maximum((y - self.low.imag) / self.side, 0), self.rows - 1).astype(np.intp)

    def cell(self, points: Points) -> Ints:
        return self.row(points.imag) * self.columns + self.column(points.real)

    def corner(self, cells: Ints) -> Points:
        return self.low + (cells % self.columns + 1j * (cells // self.columns)) * self.side

    def boxes(self, start: Points, end: Points, margin: Floats | float) -> Boxes:
        """The cells round each segment."""
        return (
            self.column(np.minimum(start.real, end.real) - margin),
            self.column(np.maximum(start.real, end.real) + margin),
            self.row(np.minimum(start.imag, end.imag) - margin),
            self.row(np.maximum(start.imag, end.imag) + margin),
        )

    def cells_in(self, boxes: Boxes) -> tuple[Ints, Ints]:
        """Pairs of a box and a cell in it."""
        left, right, bottom, top = boxes
        width = right - left + 1
        box, number = spread(width * (top - bottom + 1))
        row, column = np.divmod(number, width[box])
        return box, (bottom[box] + row) * self.columns + left[box] + column
