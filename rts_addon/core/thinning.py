"""Chooses, of more things than a screen can show, those that it does. Places are pixels [N, 2]."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints


def greatest(values: Floats, most: int) -> Ints:
    """Where they are, in no order."""
    return np.arange(len(values)) if len(values) <= most else np.argpartition(-values, most)[:most]


def cells(pixels: Floats, size: ArrayLike) -> Ints:
    """[N]: a small number for the cell of a grid that each is in. The grid keeps to the screen."""
    width, height = np.broadcast_to(size, 2)
    column, row = np.floor(pixels[:, 0] / width).astype(int), np.floor(pixels[:, 1] / height).astype(int)
    column, row = column - column.min(initial=0), row - row.min(initial=0)
    return row * (column.max(initial=0) + 1) + column


def one_a_cell(pixels: Floats, size: float) -> Ints:
    cell = cells(pixels, size)
    holder = np.full(cell.max(initial=0) + 1, -1, np.int32)
    holder[cell] = np.arange(len(cell))
    return holder[holder >= 0]


def apart(pixels: Floats, sizes: ArrayLike, most: int, taken: Floats | None = None) -> list[int]:
    """Boxes round the pixels, each in turn if it covers none before it, nor its like at a `taken` one."""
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
