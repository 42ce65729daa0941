"""Screen-space decluttering: chooses which labels or marks to draw when there are too many to show.

Positions are pixels [N, 2], and results are indices into them.
"""

from bisect import insort
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Bools, Floats, Ints

Box = tuple[float, float, float, float]  # left, bottom, right and top


def greatest(values: Floats, most: int) -> Ints:
    """The indices of the `most` largest values, in no particular order."""
    return np.arange(len(values)) if len(values) <= most else np.argpartition(-values, most)[:most]


def largest_in_view(eligible: Bools, sizes: Floats, outside: Floats, most: int) -> Ints:
    """The indices of the `most` eligible that look largest. Those that are `outside` the view come last."""
    at = eligible.nonzero()[0]
    return at[greatest(sizes[at] * (outside[at] <= 0), most)]


def cells(pixels: Floats, size: ArrayLike) -> Ints:
    """The index [N] of the grid cell that each pixel is in. The grid is fixed to the screen."""
    column, row = np.floor(pixels.T / np.reshape(size, (-1, 1))).astype(np.intp)
    column -= column.min(initial=0)
    row -= row.min(initial=0)
    return row * (column.max(initial=0) + 1) + column


def one_a_cell(pixels: Floats, size: float) -> Ints:
    """The index of one pixel from each occupied grid cell."""
    cell = cells(pixels, size)
    holder, index = np.empty(cell.max(initial=0) + 1, np.intp), np.arange(len(cell))
    holder[cell] = index  # only the occupied cells are written and read
    return (holder[cell] == index).nonzero()[0]


def apart(pixels: Floats, sizes: ArrayLike, most: int, taken: Floats | None = None) -> list[int]:
    """Greedily choose up to `most` boxes that do not overlap, preferring the earlier ones.

    Each box is centred on its pixel. It must also clear a box of its own size at every `taken` pixel.
    """
    (x, y), (width, height) = pixels.T.copy(), np.broadcast_to(sizes, pixels.shape).T / 2
    free = np.ones(len(pixels), bool)
    if taken is not None:
        free = ((np.abs(x - taken[:, :1]) >= 2 * width) | (np.abs(y - taken[:, 1:]) >= 2 * height)).all(
            axis=0
        )
    chosen: list[int] = []
    while len(chosen) < most and free.any():
        chosen.append(box := int(free.argmax()))
        free &= (np.abs(x - x[box]) >= width + width[box]) | (np.abs(y - y[box]) >= height + height[box])
    return chosen


def stacked(boxes: Iterable[Box]) -> list[Box]:
    """Raise each box until it overlaps no other. The earlier ones keep their places."""
    placed: list[Box] = []  # as bottom, top, left and right, the lowest first
    raised = []
    for left, bottom, right, top in boxes:
        foot, height = bottom, top - bottom
        for low, high, start, end in placed:
            if start < right and left < end and low - height < foot < high:
                foot = high
        insort(placed, (foot, foot + height, left, right))
        raised.append((left, foot, right, foot + height))
    return raised
