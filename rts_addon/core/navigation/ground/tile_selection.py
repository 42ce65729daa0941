"""Picks the tiles in which a wall can be, so that open ground of any extent costs nothing to rasterize.

A wall lies under or over one of three kinds of line: an edge at which a surface ends, an upright triangle, or
a contour along which two surfaces are a step or a unit's height apart.
"""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, to_pairs, unique_pairs
from ...base.problem import Problem
from ..geometry.grid import Grid
from .edges import Segments, boundary, contour_lines, joined
from .spans import TILE, TOO_DETAILED
from .surfaces import FaceClassifier, FaceKind, centres_of

MAX_TILES = 250_000
REACH = 2.1  # cells from a line, within which it can decide what is a floor
LARGE = 8  # tiles; a larger triangle is probed at its corners too


def tiles_along(grid: Grid, lines: Segments) -> Ints:
    """Return the tiles that these lines run through or close by. Too many are refused before any is made."""
    start, end = lines
    if np.abs(end - start).sum() / grid.side <= 20 * MAX_TILES:
        tiles = np.unique(grid.cells_along(start, end, REACH * grid.side / TILE)[1])
        if len(tiles) <= MAX_TILES:
            return tiles
    fault = f"has walls and edges in more than {MAX_TILES:,} tiles of {grid.side:.3g} a side"
    raise Problem("landscape", fault, TOO_DETAILED)


def edge_lines(surfaces: FaceClassifier, bounds: tuple[complex, complex]) -> Segments:
    """Return the surfaces' boundaries and the upright triangles, but for those on the map's own rim."""
    index = surfaces.index
    upright = np.flatnonzero(index.upright & (surfaces.kind != FaceKind.WALKABLE))
    plan = index.plan[index.corners[:, upright]]
    longest, each = np.abs(plan[[1, 2, 0]] - plan).argmax(axis=0), np.arange(len(upright))
    start, end = index.plan[surfaces.boundaries]
    start, end = joined((start, end), (plan[longest, each], plan[(longest + 1) % 3, each]))
    on_rim = (rim_sides(start, bounds, index.margin) & rim_sides(end, bounds, index.margin)).any(axis=1)
    return start[~on_rim], end[~on_rim]


def rim_sides(points: Points, bounds: tuple[complex, complex], margin: float) -> Bools:
    """Return [N, 4]: whether each point is on or beyond each side of the map."""
    return np.hstack([to_pairs(points - bounds[0]), to_pairs(bounds[1] - points)]) < margin / 4


def overlapped_cells(surfaces: FaceClassifier, grid: Grid) -> tuple[Bools, Bools]:
    """Return, by cell of a coarse grid, whether surfaces overlap at its centre, and may anywhere in it."""
    index = surfaces.index
    start, end = index.plan[boundary(index, surfaces.boundaries)]

    def has_two(points: Points) -> Bools:
        hits = index.columns(points)
        return np.bincount(hits.row[hits.miss == 0], minlength=len(points)) > 1

    overlapped, has_edge = grid.sample(has_two, start, end)
    return overlapped, overlapped | has_edge


def gap_contours(surfaces: FaceClassifier, grid: Grid, suspect: Bools, gaps: Sequence[float]) -> Segments:
    """Return the lines along which a walkable surface and another are one of these heights apart."""
    index = surfaces.index
    triangles = np.flatnonzero(~index.upright & grid.any_in(suspect, index.low, index.high))
    centre = centres_of(index, triangles)[0]
    large = np.flatnonzero(index.size[triangles] > LARGE * TILE * 2 * index.margin)
    corners = 0.95 * index.plan[index.corners[:, triangles[large]]] + 0.05 * centre[large]
    hits = index.columns(np.concatenate([centre, corners.ravel()]))
    own, other = np.concatenate([triangles, np.tile(triangles[large], 3)])[hits.row], hits.triangle
    # The smaller triangle of a pair finds the larger, and holds the contour.
    kept = (hits.miss == 0) & (own != other) & (2 * index.size[other] >= index.size[own])
    kept &= (surfaces.kind[own] == FaceKind.WALKABLE) | (surfaces.kind[other] == FaceKind.WALKABLE)
    own, other = unique_pairs(own[kept], other[kept], len(index.area))
    vertices = index.corners[:, own]
    apart: Floats = index.z[vertices] - index.plane_height(other, index.plan[vertices])
    levels = [0.0, *gaps, *(-gap for gap in gaps)]
    return joined(*(contour_lines(index, own, apart - level - index.margin * 1e-2)[1:] for level in levels))
