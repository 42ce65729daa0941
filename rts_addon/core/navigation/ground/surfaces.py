"""Classifies a landscape's triangles: which can be stood on, and which are steep, no-go or undersides."""

import math
from enum import IntEnum
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, least_of_each
from ..geometry.level import NavigationSettings
from .edges import Edges, boundary, edges_of, welded
from .triangle_index import TriangleIndex

MAX_BANK_EDGES = 8000  # with more edges of steep banks than this, the default step height is raised
HIGHER_STEPS = (1.5, 2, 3, 4)  # in unit radii
BANK_ROUNDS = 8  # a bank is measured over so many edges up and down
STEEP_EDGE = 0.7  # of the slope limit: the least that one side of a square on a steep slope has
OPEN_SHARE = 0.1  # if more of the area that faces down is open to the sky, the normals are not trusted
OFF_CENTRE = np.array([[0.3183], [0.3679], [0.3138]])  # barycentric weights of a point on no authored edge
SLOPE_SLACK = 1e-4  # so that a ramp of exactly the limit is walkable, whatever the rounding


class FaceKind(IntEnum):
    """What a triangle is to a unit."""

    WALKABLE = 0  # gentle, or part of a bank no higher than a step
    NO_GO = 1  # would be walkable, but its speed is 0
    UNDERSIDE = 2  # the bottom of a solid, which buries the ground that it stands on
    STEEP = 3


class FaceClassifier:
    """The `FaceKind` of each triangle, for one slope limit and step height."""

    def __init__(
        self, index: TriangleIndex, speeds: Floats, settings: NavigationSettings, radius: float
    ) -> None:
        """`speeds` are by triangle. `radius` is the smallest unit's, which is the default step height."""
        self.index, self.speeds = index, speeds
        self.max_slope = math.tan(settings.slope_limit + 1e-3) + SLOPE_SLACK
        slope = np.abs(index.gradient)
        steep = index.upright | (slope > self.max_slope)
        self.slope: Floats = np.minimum(slope, self.max_slope)  # [T]
        banks = np.zeros(len(slope))
        banks[steep] = _bank_heights(index, np.flatnonzero(steep), self.max_slope)
        self.step = (
            _default_step(index, banks, radius) if settings.step_height is None else settings.step_height
        )
        self.kind = np.where(speeds > 0, FaceKind.WALKABLE, FaceKind.NO_GO).astype(np.int8)  # [T]
        self.kind[banks > self.step + radius * 1e-3] = FaceKind.STEEP
        self.kind[_undersides(index, np.flatnonzero(index.faces_down & ~steep))] = FaceKind.UNDERSIDE
        self.kind[index.upright & (index.lowest == index.highest)] = FaceKind.STEEP  # it has no area

    @cached_property
    def boundaries(self) -> Edges:
        """The edges at which the walkable triangles end, and those at which the others do."""
        index, walkable = self.index, self.kind == FaceKind.WALKABLE
        groups = (np.flatnonzero(group & ~index.upright) for group in (walkable, ~walkable))
        return np.concatenate([boundary(index, edges_of(index, group)) for group in groups], axis=1)


def centres_of(index: TriangleIndex, triangles: Ints) -> tuple[Points, Floats]:
    """Return the centroid of each triangle, in plan, and its height."""
    corners = index.corners[:, triangles]
    return index.plan[corners].mean(axis=0), index.z[corners].mean(axis=0)


def _bank_heights(index: TriangleIndex, steep: Ints, max_slope: float) -> Floats:
    """Return the height of the bank that each steep triangle is part of, by following steep edges.

    Gentle edges are not followed, or a kerb along a hill road would be as high as the hill.
    """
    start, end = welded(index, edges_of(index, steep))
    rise, run = index.z[end] - index.z[start], np.abs(index.plan[end] - index.plan[start])
    edge = np.flatnonzero(np.abs(rise) > STEEP_EDGE * max_slope * run)
    lower = np.where(rise > 0, start, end)[edge]
    upper = np.where(rise > 0, end, start)[edge]
    top, bottom = _highest_reached(index.z, lower, upper), -_highest_reached(-index.z, upper, lower)
    heights = np.zeros(len(rise))
    heights[edge] = top[upper] - bottom[lower]
    heights = heights.reshape(3, -1).max(axis=0)
    # A sliver may have no steep edge. It rises by about as much as its middle corner leaves its longest side.
    sliver = steep[heights == 0]
    corners = index.corners[:, sliver]
    sides = index.plan[corners[1:]] - index.plan[corners[0]], index.z[corners[1:]] - index.z[corners[0]]
    tilt = np.abs(sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0])
    heights[heights == 0] = tilt / np.maximum(index.size[sliver], index.margin)
    return heights


def _highest_reached(z: Floats, start: Ints, end: Ints) -> Floats:
    """Return, by vertex, the greatest z that a few of these edges lead to from it."""
    order = np.argsort(start, kind="stable")
    start, end, reached = start[order], end[order], z.copy()
    firsts = np.flatnonzero(np.diff(start, prepend=-1))
    for _ in range(BANK_ROUNDS if len(firsts) else 0):
        reached[start[firsts]] = np.maximum.reduceat(reached[end], firsts)
    return reached


def _default_step(index: TriangleIndex, banks: Floats, radius: float) -> float:
    """Return the smallest radius, or more on ground so speckled with bumps that they would stop everyone."""

    def edges_at(step: float) -> int:
        high = np.flatnonzero((banks > step) & ~index.upright)
        return (
            3 * len(high)
            if 3 * len(high) <= MAX_BANK_EDGES
            else len(boundary(index, edges_of(index, high))[0])
        )

    if (exact := edges_at(radius)) <= MAX_BANK_EDGES:
        return radius
    for radii in HIGHER_STEPS:
        if (edges := edges_at(radii * radius)) <= MAX_BANK_EDGES:
            break
    return radii * radius if edges < exact / 2 else radius


def _undersides(index: TriangleIndex, down: Ints) -> Ints:
    """Return those of the triangles that face down which have the inside of a solid over them.

    Flipped and double-sided floors are common, and any face of theirs may be walked on. Over an underside the
    next face looks up, or more look up than down. Over a flipped floor indoors, they come in pairs.
    """
    corners = index.corners[:, down]
    z = (index.z[corners] * OFF_CENTRE).sum(axis=0)
    hits = index.columns((index.plan[corners] * OFF_CENTRE).sum(axis=0))
    rise, upwards = hits.z - z[hits.row], ~index.faces_down[hits.triangle] & (hits.miss == 0)
    level = np.abs(rise) <= index.margin * 1e-2
    alike = np.isclose(index.area[hits.triangle], index.area[down[hits.row]], rtol=1e-4, atol=0)
    over = (rise > 0) & ~level & (hits.miss == 0)

    def count(chosen: Bools | Ints) -> Ints:
        return np.bincount(hits.row[chosen], minlength=len(down))

    tops = count(over & upwards)
    if index.area[down[tops == 0]].sum() > OPEN_SHARE * index.area[down].sum():
        return down[:0]
    above = np.flatnonzero(over)
    # Where one solid stands on another, the lower one's top comes first.
    following = above[least_of_each(hits.row[above], (rise - upwards * index.margin * 1e-2)[above])]
    is_solid = (count(following[upwards[following]]) > 0) | (tops > count(over & ~upwards))
    return down[is_solid & (count(upwards & level & alike) == 0)]
