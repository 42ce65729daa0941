"""Computes an object's footprint: the polygons that it blocks, seen from above.

Props are seldom watertight, so their triangles are not merged as polygons. The parts between two heights are
rasterized into a fine mask, whose contours are traced and simplified. The corners are then snapped back to
the real geometry, so that a box comes out as the box and not as a staircase.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points, cut, to_pairs, to_points
from ...base.schema import Point
from .contours import area, cells_within, fill_diagonal_gaps, is_simple, simplify, split_at_holes, trace
from .grid import Grid
from .level import Footprint
from .rasterization import topmost
from .wall_index import WallIndex
from .walls import LANDSCAPE, obstacle_walls, rim_walls

MIN_CELLS, MAX_CELLS = 64, 500_000  # along the longer side; in all
CELLS_PER_HEIGHT = 24  # the slab is about as tall as a unit, so this keeps open the gaps that one fits
BORDER = 3  # empty cells round the mask
TOLERANCE = 1.45  # in cells: more than a staircase strays from its line
SNAP = 3.6  # in cells: how far a corner may be snapped
SNAP_MARGINS = (0.03, 0.3, 1)  # shares of a snap to stop short by, so that thin parts keep some thickness
MIN_HOLE_AREA = 64  # in cells: a smaller hole is filled
ROOFED = 0.9  # a hole with this share of it under a roof is the inside of a solid
HEAD_SLACK = 1e-3  # of a unit's height, so that it passes under a lintel of just that height

Polygons = tuple[tuple[Point, ...], ...]


def footprint(triangles: Floats, low: float, high: float) -> Polygons:
    """Return simple polygons that cover the parts of `triangles` [T, 3, 3] between two heights."""
    corners = np.asarray(triangles, float).reshape(-1, 3, 3)
    corners = corners[np.isfinite(corners).all(axis=(1, 2)) & (corners[..., 2].max(axis=1) > low)]
    flat, z = to_points(corners[..., :2]).reshape(-1, 3), corners[..., 2]
    in_slab = (z.min(axis=1) < high) & (low < high)
    start, end = _edges_between(flat[in_slab], z[in_slab], low, high)
    vertices = np.concatenate([start, end])
    if not len(vertices) or (vertices == vertices[0]).all():
        return ()
    width, depth = float(np.ptp(vertices.real)), float(np.ptp(vertices.imag))
    longer = max(width, depth)
    cell = min(longer / MIN_CELLS, (high - low) / CELLS_PER_HEIGHT)
    cell = max(cell, math.sqrt(width * depth / MAX_CELLS), longer / 8192)
    origin = complex(vertices.real.min(), vertices.imag.min()) - (BORDER + 0.5) * cell * (1 + 1j)
    shape = (int(depth / cell) + 2 * BORDER + 2, int(width / cell) + 2 * BORDER + 2)
    start, end, vertices, flat = (p / cell - origin / cell for p in (start, end, vertices, flat))
    drawn = _rasterize_edges(start, end, shape)
    mask = _solid_mask(np.isfinite(drawn), _roof(flat, z, shape) > low)
    targets = _deduplicate(vertices), drawn[np.isfinite(drawn)]
    loops = [origin + cell * _fit_outline(loop, *targets) for loop in split_at_holes(mask)]
    return tuple(tuple(zip(loop.real.tolist(), loop.imag.tolist(), strict=True)) for loop in loops)


def footprints_by_height(
    triangles: Floats, low: float, heights: Sequence[float]
) -> list[tuple[float | None, Polygons]]:
    """Return what blocks the shortest unit, and then the footprint at each height at which it grows.

    `heights` are the units', sorted. With each footprint comes the height up to which units pass under it.
    """
    found: list[tuple[float | None, Polygons]] = []
    for shorter, height in zip((None, *heights), heights, strict=False):
        head = height * (1 - HEAD_SLACK)
        if found and shorter and not _sticks_out(triangles, shorter * (1 - HEAD_SLACK), head, found[-1][1]):
            continue
        if (outlines := footprint(triangles, low, head)) and not (found and outlines == found[-1][1]):
            found.append((shorter, outlines))
    return found


def _sticks_out(triangles: Floats, low: float, high: float, outlines: Polygons) -> bool:
    """Whether the geometry between two heights reaches clearly beyond the outlines."""
    corners = triangles[(triangles[..., 2].max(axis=1) > low) & (triangles[..., 2].min(axis=1) < high)]
    if not len(corners):
        return False
    start, end = _edges_between(to_points(corners[..., :2]).reshape(-1, 3), corners[..., 2], low, high)
    walls = obstacle_walls(Footprint((0, 0), outlines=outlines), LANDSCAPE + 1)
    pairs = to_pairs(np.concatenate([start, end, walls["start"]]))
    size = np.ptp(pairs, axis=0)
    margin = 2 * max(high / CELLS_PER_HEIGHT, math.sqrt(size.prod() / MAX_CELLS))  # an outline's own error
    lengths = np.abs(end - start)
    counts = (lengths // max(2 * margin, lengths.sum() / MAX_CELLS)).astype(np.intp) + 1
    points = np.concatenate([cut(start, end, counts)[1], end])
    bounds = complex(*pairs.min(axis=0) - 2 * margin), complex(*pairs.max(axis=0) + 2 * margin)
    grid = Grid.over(*bounds, max(4 * margin, size.max() / MIN_CELLS))
    index = WallIndex(np.concatenate([rim_walls(*bounds), walls]), grid, bounds)
    return bool(index.fits(points, np.full(len(points), margin)).any())


def _edges_between(flat: Points, z: Floats, low: float, high: float) -> tuple[Points, Points]:
    """Return the edges of the triangles [T, 3] after clipping them to the two heights."""
    along, next_z = np.roll(flat, -1, axis=1) - flat, np.roll(z, -1, axis=1)
    level = z == next_z
    rise = np.where(level, 1, next_z - z)
    meets = (np.maximum(z, next_z) >= low) & (np.minimum(z, next_z) <= high)
    at_low = flat + along * np.where(level, 0, np.clip((low - z) / rise, 0, 1))
    at_high = flat + along * np.where(level, 1, np.clip((high - z) / rise, 0, 1))
    sections = [at_low[(z <= low) != (next_z <= low)], at_high[(z >= high) != (next_z >= high)]]
    ends = np.concatenate(sections).reshape(-1, 2)  # a plane cuts two edges of a triangle, or none
    return np.concatenate([at_low[meets], ends[:, 0]]), np.concatenate([at_high[meets], ends[:, 1]])


def _rasterize_edges(start: Points, end: Points, shape: tuple[int, int]) -> Points:
    """Return, for each cell, a point of an edge that runs through it, or NaN."""
    drawn = np.full(shape, np.nan, complex)
    counts = (2 * np.abs(end - start)).astype(np.intp) + 1
    for rows in np.array_split(np.arange(len(start)), counts.sum() // 500_000 + 1):
        points = np.concatenate([cut(start[rows], end[rows], counts[rows])[1], end[rows]])
        drawn[points.imag.astype(np.intp), points.real.astype(np.intp)] = points
    return drawn


def _roof(flat: Points, z: Floats, shape: tuple[int, int]) -> Floats:
    """Return the object's top height over the centre of each cell, or NaN."""
    return topmost(flat.real.T - 0.5, flat.imag.T - 0.5, z.T, shape[0] - 1, shape[1] - 1)


def _solid_mask(edges: Bools, roofed: Bools) -> Bools:
    """Return the mask of the edges, dilated by a cell, and of what they enclose under a roof."""
    mask = edges.copy()
    for view in (mask, mask.T):
        view[1:-1] |= view[:-2] | view[2:]
    fill_diagonal_gaps(mask)
    for loop in trace(mask):
        if (size := -area(loop)) > 0:
            window, within = cells_within(loop)
            if size < MIN_HOLE_AREA or roofed[window][within].mean() >= ROOFED:
                mask[window] |= within
    return mask


def _deduplicate(points: Points) -> Points:
    return points[np.unique(np.round(points * 8), return_index=True)[1]]


def _fit_outline(loop: Points, vertices: Points, on_edges: Points) -> Points:
    """Return the simplest snapped outline that does not intersect itself."""
    for tolerance in (TOLERANCE, TOLERANCE / 2):
        rough = simplify(loop, tolerance)
        snapped = np.array([_snap(corner, vertices, on_edges) for corner in rough])
        for margin in SNAP_MARGINS:
            outline = snapped + (rough - snapped) * margin
            for candidate in (simplify(outline, 0.5), outline):
                if is_simple(candidate):
                    return candidate
    return loop


def _snap(corner: complex, vertices: Points, on_edges: Points) -> complex:
    """Snap a corner to a nearby vertex, or else to a nearby point on an edge."""
    for targets in (vertices, on_edges):
        nearest = targets[np.argmin(np.abs(targets - corner))]
        if abs(nearest - corner) <= SNAP:
            return nearest
    return corner
