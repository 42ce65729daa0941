"""2D geometry on arrays of points, and the array helpers that go with it.

A point is a complex number, x + iy, which keeps the formulas short.
"""

from typing import Any

import numpy as np
import numpy.ma  # np.median and np.unique load it on first use, which would stall a tick
from numpy.typing import ArrayLike, NDArray

from .arrays import Bools, Floats, Ints

Points = NDArray[np.complexfloating[Any, Any]]

TINY = 1e-300  # keeps 0 / 0 at 0
_REAL, _POINT, _PAIR = np.dtype(float), np.dtype(complex), np.dtype((float, 2))


def to_points(pairs: ArrayLike) -> Points:
    """Convert [N, 2] coordinates to [N] complex points. The result may share memory with `pairs`."""
    return np.ascontiguousarray(pairs, _REAL).ravel().view(_POINT)


def to_pairs(points: ArrayLike) -> Floats:
    """Convert [...] complex points to [..., 2] coordinates."""
    return np.ascontiguousarray(points, _POINT).view(_PAIR)


def cross(first: Any, second: Any) -> Any:
    """Return the 2D cross product, which is positive where `second` points to the left of `first`."""
    return first.real * second.imag - first.imag * second.real


def dot(first: Any, second: Any) -> Any:
    return first.real * second.real + first.imag * second.imag


def unit(vectors: Points) -> Points:
    """Return unit vectors. A zero vector becomes +X."""
    length = np.abs(vectors)
    return np.where(length > 0, vectors / (length + TINY), 1)


def wrapped(angle: Floats) -> Floats:
    """Return the same angles in the range from -pi to pi."""
    return angle - np.rint(angle * (0.5 / np.pi)) * (2 * np.pi)


def nearest_on(start: Any, end: Any, points: Any) -> Points:
    """Return the point of each segment that is nearest to each point."""
    along = end - start
    share = dot(points - start, along) / (dot(along, along) + TINY)
    return start + along * np.minimum(np.maximum(share, 0), 1)


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Return each index i repeated counts[i] times, and the number of each repeat.

    For example, [2, 1] gives [0, 0, 1] and [0, 1, 0].
    """
    rows = np.arange(len(counts)).repeat(counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]


def inset(lines: Points, distance: float) -> Points:
    """Return lines [N, 2] with each end moved inwards by this distance, or by a third of a short one."""
    along = lines[:, ::-1] - lines
    return lines + unit(along) * np.minimum(distance, np.abs(along) / 3)


def cut(start: Points, end: Points, counts: Ints) -> tuple[Ints, Points, Points]:
    """Cut each segment into equal pieces. Return the segment, start and end of every piece."""
    rows, number = spread(counts)
    start, end, counts = start[rows], end[rows], counts[rows]
    along = (end - start) / counts
    return rows, start + along * number, np.where(number + 1 == counts, end, start + along * (number + 1))


def least_of_each(groups: Ints, values: Floats) -> Ints:
    """Return the index of the least value in each group, the first if tied. `groups` must be sorted."""
    if not len(groups):
        return groups
    starts = _group_starts(groups)
    least = np.minimum.reduceat(values, starts.nonzero()[0])
    hits = (values == least[starts.cumsum() - 1]).nonzero()[0]
    return hits if len(hits) == len(least) else hits[_group_starts(groups[hits])]


def unique_pairs(first: Ints, second: Ints, limit: int) -> tuple[Ints, Ints]:
    """Return the distinct pairs of integers, sorted. `second` must be below `limit`."""
    return np.divmod(np.unique(first * limit + second), limit)


def _group_starts(groups: Ints) -> Bools:
    starts = np.empty(len(groups), bool)
    starts[:1], starts[1:] = True, groups[1:] != groups[:-1]
    return starts


def capsule_outlines(radii: Floats, half_axes: Points, sides: int) -> Points:
    """Return closed outlines [N, sides + 1] round the origin. Without a half axis, one is a circle."""
    turns = np.exp(2j * np.pi / sides * (np.arange(sides + 1) + 0.25))
    if not half_axes.any():
        return np.asarray(radii[:, None] * turns, complex)
    ahead = np.exp(1j * np.angle(half_axes))
    return (radii * ahead)[:, None] * turns + half_axes[:, None] * np.sign(turns.real)
