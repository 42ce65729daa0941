"""Tells apart the floors at a place: those that an object stands on or in, and the one that an army is on."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, cut, least_of_each, to_pairs, to_points
from .mesh_ground import MeshGround

MAX_SAMPLES = 4000  # of the floors along one object's edges
MAX_RINGS = 48  # of the lattice over which a floor is followed
STRIDE = 1.5  # lattice cells: the furthest between two samples that follow each other


@dataclass(frozen=True)
class Storey:
    """A range of heights in which the floors at an object do not overlap."""

    low: float
    high: float
    usual: float  # the median height of those floors

    def heights(self, ground: MeshGround, points: Points) -> Floats:
        """Return the height of its floor at each point, or the usual one where it has none."""
        z, floors = np.full(len(points), self.usual), ground.floors_at(points)
        own = (floors.z >= self.low) & (floors.z <= self.high)
        z[floors.column[own]] = floors.z[own]
        return z


class _Walk(NamedTuple):
    """Where each ray that follows a floor has last stood."""

    z: Floats
    slope: Floats
    drift: Floats  # how far that floor may have risen or fallen since, under a wall or over a hole


def storeys_along(ground: MeshGround, start: Points, end: Points) -> list[Storey]:
    """Return the storeys over and under these lines, from the bottom up, or none if no floors overlap there.

    The fewest heights that separate all overlapping floors are found by greedy interval stabbing.
    """
    lengths, room = np.abs(end - start), ground.least_height
    counts = (lengths // max(room / 4, lengths.sum() / (25 * MAX_SAMPLES))).astype(np.intp) + 1
    points = cut(start, end, counts)[1]
    points = points[np.unique(np.round(points * (4 / room)), return_index=True)[1]]
    floors = ground.floors_at(points[:: len(points) // MAX_SAMPLES + 1])
    above = floors.next_above()
    lower, upper = floors.z[np.isfinite(above)], above[np.isfinite(above)]
    if not len(lower):
        return []
    limits = [float(floors.z.min()) - room / 2]
    while len(lower):
        separated = lower < upper.min()
        limits.append(float(lower[separated].max() + upper.min()) / 2)
        lower, upper = lower[~separated], upper[~separated]
    limits.append(float(floors.z.max()) + room / 2)
    return [
        Storey(round(low, 5), round(high, 5), float(np.median(within)))
        for low, high in pairwise(limits)
        if len(within := floors.z[(floors.z >= low) & (floors.z <= high)])
    ]


def follow_floor(
    ground: MeshGround, origin: complex, z: float, points: Points, spacing: float
) -> tuple[Floats, Bools]:
    """Follow the floor at `origin` outwards, over slopes and steps and past walls.

    Returns its height at each point, and whether it is there at all. Where it is not, the height is the last
    one that it had. The rays share their samples, which lie on a lattice of about this `spacing`.
    """
    start = _Walk(np.full(len(points), z), np.zeros(len(points)), np.zeros(len(points)))
    table = _floor_table(ground, points)
    (heights, _, _), is_there = _stride(start, *table, ground.step_height, 0)
    rest = np.flatnonzero(~is_there)
    if not len(rest):
        return heights, is_there
    spacing = max(spacing, float(np.abs(points[rest] - origin).max()) / MAX_RINGS)
    own = _rounded((points[rest] - origin) / spacing)
    rings, parents = _rings_towards_origin(own)
    firsts = np.cumsum([0, *map(len, rings)])
    levels, slopes = _floor_table(ground, origin + spacing * np.concatenate(rings))
    climb = ground.step_height, STRIDE * spacing
    state = np.array([np.full(len(levels), z), np.zeros(len(levels)), np.zeros(len(levels))])  # a `_Walk`
    for number, parent in enumerate(parents):
        rows, before = slice(*firsts[number : number + 2]), firsts[max(number - 1, 0)] + parent
        state[:, rows] = _stride(_Walk(*state[:, before]), levels[rows], slopes[rows], *climb)[0]
    order = np.argsort(cells := np.concatenate(rings))
    cell = order[cells[order].searchsorted(own)]
    walk, is_there[rest] = _stride(_Walk(*state[:, cell]), table[0][rest], table[1][rest], *climb)
    heights[rest] = walk.z
    return heights, is_there


def inside_solids(ground: MeshGround, points: Floats, outside: Floats) -> Bools:
    """Whether each point [N, 3] is inside the landscape, as the ground is in a wall that is sunk into it.

    More of the faces over such a point look up than down. That also holds under a roof of no thickness, so
    the point has to be hidden from one that is known to be `outside` too.
    """
    inside = under_a_top(ground, points)
    if inside.any():
        inside[inside] = ground.blocks_sight(np.tile(outside, (int(inside.sum()), 1)), points[inside])
    return inside


def behind_walls(ground: MeshGround, points: Floats, reach: float) -> Bools:
    """Whether each point [N, 3] sees the back of the nearest wall within `reach`, as none in a room does."""
    index, plan = ground.index, to_points(points[:, :2])
    row, triangle = index.in_boxes(plan - reach * (1 + 1j), plan + reach * (1 + 1j))
    beside = (index.lowest[triangle] < points[row, 2]) & (points[row, 2] < index.highest[triangle])
    row, triangle = row[beside], triangle[beside]
    nearest = least_of_each(row, np.abs(index.nearest_in_plan(triangle, plan[row]) - plan[row]))
    row, triangle = row[nearest], triangle[nearest]
    corners = index.corners[:, triangle]
    a, b, c = np.stack([index.plan.real[corners], index.plan.imag[corners], index.z[corners]], axis=-1)
    side = (np.cross(b - a, c - a) * (points[row] - a)).sum(axis=1)
    behind = np.zeros(len(points), bool)
    behind[row] = (side < 0) != index.faces_down[triangle]  # the index has turned those over
    return behind


def under_a_top(ground: MeshGround, points: Floats) -> Bools:
    """Whether more of the faces over each point [N, 3] look up than down."""
    plan = to_points(points[:, :2])
    row, triangle = ground.index.pierced(plan)
    over = ground.index.plane_height(triangle, plan[row]) > points[row, 2]
    signs = np.where(ground.index.faces_down[triangle[over]], -1, 1)
    return np.bincount(row[over], signs, minlength=len(points)) > 0


def _rings_towards_origin(cells: Points) -> tuple[list[Points], list[Ints]]:
    """Return the lattice cells that lead to these, by square ring, with their parents in the ring before."""
    ring_of = np.maximum(np.abs(cells.real), np.abs(cells.imag))
    rings, parents, inward = [], [], cells[:0]
    for number in range(int(ring_of.max()), -1, -1):
        ring, index = np.unique(np.concatenate([inward, cells[ring_of == number]]), return_inverse=True)
        rings.append(ring)
        parents.append(index[: len(inward)])
        inward = _rounded(ring * (number - 1) / max(number, 1))
    return rings[::-1], [np.zeros(1, np.intp), *parents[:0:-1]]


def _rounded(points: Points) -> Points:
    return to_points(np.round(to_pairs(points)))


def _floor_table(ground: MeshGround, points: Points) -> tuple[Floats, Floats]:
    """Return the heights and the slopes [N, floors] of the floors at each point. A missing height is inf."""
    floors = ground.floors_at(points)
    number = np.arange(len(floors.z)) - floors.column.searchsorted(floors.column)
    levels = np.full((len(points), number.max(initial=0) + 1), np.inf)
    slopes = np.zeros(levels.shape)
    levels[floors.column, number] = floors.z
    slopes[floors.column, number] = ground.surfaces.slope[floors.triangle]
    return levels, slopes


def _stride(walk: _Walk, levels: Floats, slopes: Floats, step: float, run: float) -> tuple[_Walk, Bools]:
    """Return the walks after a stride of `run` to these floors, and whether each ends on one."""
    nearest = np.arange(len(levels)), np.abs(levels - walk.z[:, None]).argmin(axis=1)
    z, slope = levels[nearest], slopes[nearest]
    lands = np.abs(z - walk.z) <= step + walk.drift + run * np.maximum(walk.slope, slope)
    drift = np.where(lands, 0, walk.drift + run * walk.slope)
    return _Walk(np.where(lands, z, walk.z), np.where(lands, slope, walk.slope), drift), lands
