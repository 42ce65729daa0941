"""Splits and clips indexed triangles without leaving cracks: neighbours share each new vertex."""

import numpy as np

from ...base.arrays import Bools, Ints

NO_VERTEX = -1


def edges_of(triangles: Ints) -> tuple[Ints, Ints]:
    """Return the distinct edges [E, 2], and for each triangle [T, 3] the edge that leaves each corner."""
    following = np.roll(triangles, -1, axis=1)
    keys = (np.minimum(triangles, following).astype(np.int64) << 32) | np.maximum(triangles, following)
    keys, edge = np.unique(keys.ravel(), return_inverse=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), edge.reshape(-1, 3)


def split(triangles: Ints, middles: Ints) -> tuple[Ints, Ints]:
    """Split triangles at the vertices `middles` [T, 3] on their edges (red-green refinement).

    An edge that stays whole has NO_VERTEX. Returns the pieces, and the triangle that each comes from.
    """
    count = (middles != NO_VERTEX).sum(axis=1)
    pieces, parents = [triangles[count == 0]], [np.flatnonzero(count == 0)]
    for number in (1, 2, 3):
        rows = np.flatnonzero(count == number)
        first = ((middles[rows] != NO_VERTEX) == (number != 2)).argmax(axis=1)  # the odd edge out
        (a, b, c), (ab, bc, ca) = _turned(triangles[rows], first), _turned(middles[rows], first)
        patterns = {
            1: [(a, ab, c), (ab, b, c)],
            2: [(a, b, bc), (a, bc, ca), (ca, bc, c)],
            3: [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)],
        }
        pieces += [np.column_stack(corners) for corners in patterns[number]]
        parents += [rows] * (number + 1)
    return np.concatenate(pieces), np.concatenate(parents)


def clip(triangles: Ints, crossings: Ints, inside: Bools) -> tuple[Ints, Ints]:
    """Keep the parts of triangles round their vertices that are `inside` (marching triangles).

    `crossings` [T, 3] has a vertex on each edge with only one end inside. Those count as inside.
    Returns the pieces, and the triangle that each comes from.
    """
    pieces, parents = split(triangles, crossings)
    kept = inside[pieces].all(axis=1)
    return pieces[kept], parents[kept]


def _turned(corners: Ints, first: Ints) -> Ints:
    """Return [3, T]: the corners, starting from each triangle's `first`."""
    return np.take_along_axis(corners, (first[:, None] + np.arange(3)) % 3, axis=1).T
