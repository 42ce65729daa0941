"""The wall index's queries for one point or line at a time, in plain Python.

A query on arrays makes about a hundred numpy calls, however few its points are, and most queries of a small
game have one to ten. These loops answer such a query several times sooner. They give up where a box holds
many walls, and `WallIndex` then uses its arrays.
"""

from typing import Any

from ...base.arrays import Bools, Ints
from .grid import Grid
from .walls import Walls

ANCHOR = complex(0.4142135623, 0.5772156649)  # within a cell; no authored wall runs through it
MAX_PIECES = 96  # in a box; arrays are quicker for more
KEPT_BOXES = 4096

# Its start, end and radius, whether it is part of an outline, and 1 over the vector from start to end, or 0.
Wall = tuple[complex, complex, float, bool, complex]


class TooManyWallsError(Exception):
    """A box holds so many walls that the query should be made on arrays."""


class WallProbe:
    """Reads a `WallIndex`'s grid, and remembers the walls of the boxes that were asked about."""

    def __init__(
        self, grid: Grid, walls: Walls, cell_start: Ints, cell_walls: Ints, winding: Ints, has_outline: Bools
    ) -> None:
        """`cell_walls` lists the wall of each piece by cell, and `cell_start` is where each cell begins."""
        self._low, self._side, self._columns = grid.low, grid.side, grid.columns
        self._last_column, self._last_row = grid.columns - 1, grid.rows - 1
        self._walls, self._cell_start, self._cell_walls = walls, cell_start, cell_walls
        self._winding, self._has_outline = winding, has_outline
        self._unpacked: dict[int, Wall] = {}  # by index
        self._boxes: dict[tuple[int, int, int, int], tuple[Wall, ...]] = {}

    def cell(self, point: complex) -> int:
        """Return the cell that holds a point, or -1 if that is beyond the grid."""
        offset = point - self._low
        x, y = offset.real / self._side, offset.imag / self._side
        if 0 <= x < self._last_column + 1 and 0 <= y < self._last_row + 1:
            return int(y) * self._columns + int(x)
        return -1

    def is_inside(self, point: complex) -> bool:
        """Whether a point is inside a polygonal solid, or beyond the grid."""
        if (cell := self.cell(point)) < 0:
            return True
        winding = self._winding.item(cell)
        if self._has_outline.item(cell):
            row, column = divmod(cell, self._columns)
            anchor = self._low + (complex(column, row) + ANCHOR) * self._side
            way = (point - anchor).conjugate()
            for start, end, _, closed, _ in self._walls_of((column, column, row, row)):
                if closed and ((way * (start - anchor)).imag > 0) != ((way * (end - anchor)).imag > 0):
                    along = (end - start).conjugate()
                    winding += ((along * (point - start)).imag > 0) - ((along * (anchor - start)).imag > 0)
        return winding != 0

    def nearest_wall(self, point: complex, reach: float) -> tuple[float, complex]:
        """Return the distance to the nearest wall and the way from it, or `reach` and 0 if none is nearer."""
        x, y, nearest = point.real, point.imag, None
        for start, end, radius, _, inverse in self._walls_in(x - reach, x + reach, y - reach, y + reach):
            offset = point - start
            if (share := (offset * inverse).real) > 0:  # of the way along the wall
                offset = point - end if share >= 1 else offset - (end - start) * share
            if (gap := abs(offset) - radius) < reach:
                reach, nearest = gap, offset
        if nearest is None:
            return reach, 0j
        return reach, nearest / abs(nearest) if nearest else 1 + 0j

    def hits_wall(self, first: complex, last: complex, width: float) -> bool:
        """Whether a wall comes within `width` of the line between two points."""
        left, right = (first.real, last.real) if first.real < last.real else (last.real, first.real)
        bottom, top = (first.imag, last.imag) if first.imag < last.imag else (last.imag, first.imag)
        if not (walls := self._walls_in(left - width, right + width, bottom - width, top + width)):
            return False
        length = abs(last - first)
        turn = (last - first).conjugate() / length if length else 1  # lays the line along +X
        for start, end, radius, _, _ in walls:
            a, b, reach = (start - first) * turn, (end - first) * turn, width + radius
            if (a.imag > reach and b.imag > reach) or (a.imag < -reach and b.imag < -reach):
                continue
            if (a.real < -reach and b.real < -reach) or (a.real - reach > length and b.real - reach > length):
                continue
            if _distance_to_axis(a, b, length) <= reach:
                return True
        return False

    def _walls_in(self, left: float, right: float, bottom: float, top: float) -> tuple[Wall, ...]:
        low, side, columns, rows = self._low, self._side, self._last_column, self._last_row
        left, right = (left - low.real) / side, (right - low.real) / side
        bottom, top = (bottom - low.imag) / side, (top - low.imag) / side
        box = (  # `min` and `max` would take twice as long
            (int(left) if left < columns else columns) if left > 0 else 0,
            (int(right) if right < columns else columns) if right > 0 else 0,
            (int(bottom) if bottom < rows else rows) if bottom > 0 else 0,
            (int(top) if top < rows else rows) if top > 0 else 0,
        )
        return self._walls_of(box)

    def _walls_of(self, box: tuple[int, int, int, int]) -> tuple[Wall, ...]:
        """Return the walls listed in a range of columns and rows, each once."""
        if (walls := self._boxes.get(box)) is None:
            left, right, bottom, top = box
            listed: list[int] = []
            for row in range(bottom * self._columns, (top + 1) * self._columns, self._columns):
                first, last = self._cell_start.item(row + left), self._cell_start.item(row + right + 1)
                if len(listed) + last - first > MAX_PIECES:
                    raise TooManyWallsError
                listed += self._cell_walls[first:last].tolist()
            if len(self._boxes) >= KEPT_BOXES:
                self._boxes.clear()
            known = self._unpacked
            found = [known.get(index) or self._unpack(index) for index in dict.fromkeys(listed)]
            walls = self._boxes[box] = tuple(found)  # the garbage collector passes over tuples of numbers
        return walls

    def _unpack(self, index: int) -> Wall:
        record: Any = self._walls.item(index)
        start, end, radius, _, closed = record
        inverse = 0j if start == end else 1 / (end - start)
        wall = self._unpacked[index] = start, end, radius, closed and start != end, inverse
        return wall


def _from_segment(offset: complex, along: complex) -> complex:
    """Return the vector to a point from the nearest point of a segment that starts at the origin."""
    share = (offset * along.conjugate()).real
    if share <= 0:
        return offset
    squared = along.real * along.real + along.imag * along.imag
    return offset - along if share >= squared else offset - along * (share / squared)


def _distance_to_axis(a: complex, b: complex, length: float) -> float:
    """Return the distance between the segment ab and the one from the origin to `length` on the X axis."""
    gap = abs(a) if a.real < 0 else abs(a - length) if a.real > length else abs(a.imag)
    if a == b:
        return gap
    if a.imag * b.imag < 0 and 0 < a.real + (b.real - a.real) * a.imag / (a.imag - b.imag) < length:
        return 0.0
    other = abs(b) if b.real < 0 else abs(b - length) if b.real > length else abs(b.imag)
    return min(gap, other, abs(_from_segment(-a, b - a)), abs(_from_segment(length - a, b - a)))
