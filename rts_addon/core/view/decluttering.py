"""Screen-space decluttering: chooses which labels or marks to draw when there are too many to show.

Positions are pixels [N, 2], and results are indices into them.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Ints


def greatest(values: Floats, most: int) -> Ints:
    """The indices of the `most` largest values, in no particular order."""
    return np.arange(len(values)) if len(values) <= most else np.argpartition(-values, most)[:most]


def cells(pixels: Floats, size: ArrayLike) -> Ints:
    """The index [N] of the grid cell that each pixel is in. The grid is fixed to the screen."""
    width, height = np.broadcast_to(size, 2)
    column, row = np.floor(pixels[:, 0] / width).astype(int), np.floor(pixels[:, 1] / height).astype(int)
    column, row = column - column.min(initial=0), row - row.min(initial=0)
    return row * (column.max(initial=0) + 1) + column


def one_a_cell(pixels: Floats, size: float) -> Ints:
    """The index of one pixel from each occupied grid cell."""
    cell = cells(pixels, size)
    holder = np.full(cell.max(initial=0) + 1, -1, np.int32)
    holder[cell] = np.arange(len(cell))
    return holder[holder >= 0]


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


def lifts(boxes: Floats) -> Floats:
    """[N]: how far to raise each box so that none overlaps another. The earlier ones keep their places.

    `boxes` is [N, 4]: left, bottom, right and top.
    """
    left, bottom, right, top = boxes.T
    shares_columns = (left[:, None] < right) & (left < right[:, None])
    bottoms, heights = bottom.tolist(), (top - bottom).tolist()
    for box in range(1, len(boxes)):
        for other in sorted(shares_columns[box, :box].nonzero()[0].tolist(), key=bottoms.__getitem__):
            if bottoms[other] - heights[box] < bottoms[box] < bottoms[other] + heights[other]:
                bottoms[box] = bottoms[other] + heights[other]
    return np.subtract(bottoms, bottom)
