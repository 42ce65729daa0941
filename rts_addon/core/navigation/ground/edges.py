"""Edge analysis of a triangle soup: welding, boundary edges, and contour lines across triangles."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points
from .triangle_index import TriangleIndex

Edges = Ints  # [2, E]: the vertices that directed edges start and end at
Segments = tuple[Points, Points]


def edges_of(index: TriangleIndex, triangles: Ints) -> Edges:
    """Return the three edges of each triangle, anticlockwise in plan."""
    corners = index.corners[:, triangles]
    return np.stack([corners.ravel(), corners[[1, 2, 0]].ravel()])


def welded(index: TriangleIndex, vertices: Ints) -> Ints:
    """Return these vertices, with all that lie at one place replaced by one of them."""
    used = np.zeros(len(index.z), bool)
    used[vertices] = True
    distinct = np.flatnonzero(used)
    distinct = distinct[np.lexsort((index.z[distinct], index.plan.imag[distinct], index.plan.real[distinct]))]
    is_new = np.ones(len(distinct), bool)
    is_new[1:] = (np.diff(index.plan[distinct]) != 0) | (np.diff(index.z[distinct]) != 0)
    chosen = np.zeros(len(index.z), np.intp)
    chosen[distinct] = distinct[is_new][np.cumsum(is_new) - 1]
    return chosen[vertices]


def boundary(index: TriangleIndex, edges: Edges) -> Edges:
    """Return the edges that no opposite edge cancels: where a surface ends, or folds back in plan.

    Only those that are left over by their vertex numbers are welded, since that costs more.
    """
    return _uncancelled(welded(index, _uncancelled(edges, len(index.z))), len(index.z))


def _uncancelled(edges: Edges, vertices: int) -> Edges:
    start, end = edges
    keys = np.sort((np.minimum(start, end) * vertices + np.maximum(start, end)) * 2 + (start > end))
    starts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    if not len(starts):
        return edges
    surplus = np.add.reduceat(1 - 2 * (keys & 1), starts)
    left = np.flatnonzero(surplus)
    left = left.repeat(np.abs(surplus[left]))
    ends = np.stack(np.divmod(keys[starts[left]] >> 1, vertices))
    return np.where(surplus[left] > 0, ends, ends[::-1])


def contour_lines(index: TriangleIndex, triangles: Ints, values: Floats) -> tuple[Ints, Points, Points]:
    """Find where values [3, N], given at the triangles' corners, pass zero (marching triangles).

    Returns the index into `triangles`, the start and the end of each segment.
    """
    above = values > 0
    rows = np.flatnonzero(above.any(axis=0) & ~above.all(axis=0))
    value, plan = values[:, rows].T, index.plan[index.corners[:, triangles[rows]]].T
    next_value, along = value[:, [1, 2, 0]], plan[:, [1, 2, 0]] - plan
    cut = (value > 0) != (next_value > 0)
    ends = (plan[cut] + along[cut] * (value[cut] / (value[cut] - next_value[cut]))).reshape(-1, 2)
    return rows, ends[:, 0], ends[:, 1]


def joined(*parts: Segments) -> Segments:
    starts, ends = zip(*parts, strict=True)
    return np.concatenate(starts), np.concatenate(ends)
