"""A hashed grid, which tells in one pass which of very many points are near a few.

It errs only to one side: where two cells share a slot, some distant points count as near.
"""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.geometry2d import Points

SLOTS, STRIDE = 2**18, 509


def cells_of(points: Points, side: float) -> Ints:
    """Return the slot of each point's cell."""
    x, y = (np.floor(axis * (1 / side)).astype(np.int64) for axis in (points.real, points.imag))
    return (x * STRIDE + y) & (SLOTS - 1)


def cells_round(cells: Ints, reach: int) -> Ints:
    """Return [cells, K]: the square of cells within so many steps of each, itself included."""
    steps = np.arange(-reach, reach + 1)
    return (cells[:, None] + np.add.outer(STRIDE * steps, steps).ravel()) & (SLOTS - 1)


def mark_round(cells: Ints, reach: int) -> Bools:
    """Return for each slot whether it is within so many steps of one of these cells."""
    marked = np.zeros(SLOTS, bool)
    marked[cells] = True
    marked[cells_round(marked.nonzero()[0], reach)] = True
    return marked
