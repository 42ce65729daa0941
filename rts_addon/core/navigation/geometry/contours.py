"""Contour tracing and simplification: turns a mask of cells into simple polygons. Lengths are in cells."""

import numpy as np

from ...base.arrays import Bools
from ...base.geometry2d import Points, cross, nearest_on
from .walls import cell_walls

OVERLAP = 2  # rows on each side of a cut that both halves keep


def trace(mask: Bools) -> list[Points]:
    """Return the contours: anticlockwise round solids, clockwise round holes.

    Solids must not meet only at a corner: see `fill_diagonal_gaps`.
    """
    walls = cell_walls(mask, 0j, 1 + 1j)
    onward = dict(zip(walls["end"].tolist(), walls["start"].tolist(), strict=True))
    loops = []
    while onward:
        first, corner = onward.popitem()
        loop = [first]
        while corner != first:
            loop.append(corner)
            corner = onward.pop(corner)
        loops.append(np.array(loop))
    return loops


def fill_diagonal_gaps(mask: Bools) -> None:
    """Fill cells until no two solid cells meet at a corner alone."""
    while True:
        a, b, c, d = mask[:-1, :-1], mask[:-1, 1:], mask[1:, :-1], mask[1:, 1:]
        pinched = (a == d) & (b == c) & (a != b)
        if not pinched.any():
            return
        a |= pinched
        b |= pinched


def area(loop: Points) -> float:
    """Return a polygon's signed area, positive if it runs anticlockwise."""
    return float(cross(loop, np.roll(loop, -1)).sum()) / 2


def cells_within(loop: Points) -> tuple[tuple[slice, slice], Bools]:
    """Return the rows and columns that a traced contour spans, and which of those cells it encloses."""
    x, y = loop.real.astype(np.intp), loop.imag.astype(np.intp)
    corners = np.zeros((np.ptp(y) + 1, np.ptp(x) + 1), bool)
    corners[y - y.min(), x - x.min()] = True
    within = np.logical_xor.accumulate(np.logical_xor.accumulate(corners, axis=0), axis=1)
    return (slice(y.min(), y.max()), slice(x.min(), x.max())), within[:-1, :-1]


def split_at_holes(mask: Bools) -> list[Points]:
    """Return contours without holes that together cover the mask. A solid is cut in two across a hole."""
    done, pending = [], [(mask, 0j)]
    while pending:
        part, origin = pending.pop()
        loops = trace(part)
        holes = [loop for loop in loops if area(loop) < 0]
        if not holes:
            done += [loop + origin for loop in loops]
            continue
        hole = sorted(holes, key=lambda loop: loop.imag.min())[len(holes) // 2]
        bottom, top = int(hole.imag.min()), int(hole.imag.max())
        middle = (bottom + top) // 2
        first, last = max(bottom, middle - OVERLAP), min(top, middle + OVERLAP)
        pending += [(part[:last], origin), (part[first:], origin + 1j * first)]
    return done


def simplify(loop: Points, tolerance: float) -> Points:
    """Simplify a closed contour by the Douglas-Peucker method, from the vertex furthest from its centre."""
    loop = np.roll(loop, -int(np.argmax(np.abs(loop - loop.mean()))))
    closed = np.append(loop, loop[0])
    kept, pending = [0], [(0, len(loop))]
    while pending:
        first, last = pending.pop()
        between = closed[first + 1 : last]
        if len(between):
            error = np.abs(nearest_on(closed[first], closed[last], between) - between)
            if error.max() > tolerance:
                kept.append(first + 1 + int(np.argmax(error)))
                pending += [(first, kept[-1]), (kept[-1], last)]
    return loop[sorted(kept)]


def is_simple(loop: Points) -> bool:
    """Whether the polygon runs anticlockwise and no edge crosses another."""
    if len(loop) < 3 or area(loop) <= 0:
        return False
    after = np.roll(loop, -1)
    along = (after - loop)[:, None]
    straddles = cross(along, loop - loop[:, None]) * cross(along, after - loop[:, None]) < 0
    return not (straddles & straddles.T).any()
