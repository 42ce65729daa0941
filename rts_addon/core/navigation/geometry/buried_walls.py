"""Finds the walls that lie wholly inside other obstacles, which the navigation mesh can do without.

In a heap of obstacles the crossings of walls grow by the square, and each would be meshed, though only the
heap's rim matters. So the obstacles of crowded places are rasterized conservatively. A cell is solid if it
lies wholly within one of them, and a wall is buried if it runs through solid cells alone.
"""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.geometry2d import Points, cross, nearest_on
from .grid import Grid
from .walls import LANDSCAPE, Walls

CROWDED = 3  # obstacles whose middles lie in one square of the usual obstacle's size
CELLS_ACROSS = 16  # the usual obstacle
MAX_TESTS = 200_000  # of a cell against a wall; an obstacle that needs more takes no part
HALF_DIAGONAL = 0.71  # of a cell, rounded up


def buried_walls(walls: Walls) -> Bools:
    """Return which of the obstacles' walls touch no open ground. Some that touch none may be missed."""
    buried, rows = np.zeros(len(walls), bool), ((walls["owner"] > LANDSCAPE) & walls["closed"]).nonzero()[0]
    rows = rows[walls["owner"][rows].argsort(kind="stable")]
    first = np.diff(walls["owner"][rows], prepend=LANDSCAPE).nonzero()[0]
    if len(first) < CROWDED:
        return buried
    low, high = _bounds(walls[rows], first)
    usual = float(np.median(np.maximum((high - low).real, (high - low).imag)))
    corners = complex(low.real.min(), low.imag.min()), complex(high.real.max(), high.imag.max())
    squares = Grid.over(*corners, usual).cell((low + high) / 2)
    _, square, counts = np.unique(squares, return_inverse=True, return_counts=True)
    grid, ends = Grid.over(*corners, usual / CELLS_ACROSS), np.append(first[1:], len(rows))
    solid, touched, touched_by = [], [], []
    for index in (counts[square] >= CROWDED).nonzero()[0].tolist():
        own, size = rows[first[index] : ends[index]], (high[index] - low[index]) / grid.side + (2 + 2j)
        if size.real * size.imag * len(own) <= MAX_TESTS:
            cells = grid.cells_in(grid.boxes(low[[index]], high[[index]], 0))[1]
            inside, (wall, cell) = _rasterize(walls[own], grid.centres(cells), HALF_DIAGONAL * grid.side)
            solid.append(cells[inside])
            touched.append(cells[cell])
            touched_by.append(own[wall])
    if solid:
        wall = np.concatenate(touched_by)
        buried[wall] = True
        buried[wall[~np.isin(np.concatenate(touched), np.concatenate(solid))]] = False
    return buried


def _bounds(walls: Walls, first: Ints) -> tuple[Points, Points]:
    """Return the low and high corner of each run of walls. `first` is where each run begins."""
    x, y = (np.array([part(walls["start"]), part(walls["end"])]) for part in (np.real, np.imag))
    left, bottom = (np.minimum.reduceat(each.min(axis=0) - walls["radius"], first) for each in (x, y))
    right, top = (np.maximum.reduceat(each.max(axis=0) + walls["radius"], first) for each in (x, y))
    return left + 1j * bottom, right + 1j * top


def _rasterize(walls: Walls, centres: Points, reach: float) -> tuple[Bools, tuple[Ints, ...]]:
    """Return the cells wholly within one obstacle, and the pairs of a wall and a cell that it may touch."""
    start, end, radius = (walls[name][:, None] for name in ("start", "end", "radius"))
    gap = np.abs(nearest_on(start, end, centres) - centres) - radius
    upwards = (end.imag > centres.imag).astype(int) - (start.imag > centres.imag)
    winding = (upwards * (upwards * cross(end - start, centres - start) > 0)).sum(axis=0)
    touches = np.abs(gap) <= reach
    return ((winding > 0) | (gap < 0).any(axis=0)) & ~touches.any(axis=0), touches.nonzero()
