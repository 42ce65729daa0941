"""Traces the walls of one layer from the rasterized floors.

Each side of a floor's cell that leads to no floor is a step of an outline. The steps are snapped to the
triangles that cause them, so a door keeps its true width, and are then chained and simplified by the
Douglas-Peucker method. An outline need not close: it may end at the rim of the map, or at another.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, least_of_each, nearest_on, spread
from ..geometry.walls import Walls, make_walls
from .spans import CELLS_PER_RADIUS, DIRECTIONS, UNKNOWN, SpanRaster
from .surfaces import FaceKind
from .tile_selection import rim_sides

NOTHING = -1  # no floor within a step in that direction
SNAPPED_TOLERANCE, ROUGH_TOLERANCE = 0.25, 0.8  # cells that a wall may stray from a step of each sort
SEAM_SPACING = 12  # cells between the points of a seam


@dataclass(frozen=True, eq=False)
class Seams:
    """Points at which a floor leaves a layer, and goes on in another. Every array is [N]."""

    point: Points
    inwards: Points  # a unit vector, into the layer
    z: Floats


@dataclass(frozen=True, eq=False)
class Outlines:
    """The walls of one layer for one height of unit. Those along its `seams` stand on open floor."""

    walls: Walls
    seams: Seams


class OutlineTracer:
    """Links each rasterized floor to its neighbours, and traces the outlines of any selection of them."""

    def __init__(self, raster: SpanRaster, bounds: tuple[complex, complex]) -> None:
        self._raster, self._bounds = raster, bounds
        floors, finder = raster.floors, raster.finder
        keys, climb = finder.keys(floors.column, floors.z), finder.climb(floors.triangle)
        self._link = np.empty((4, len(keys)), np.int32)  # a floor, NOTHING or UNKNOWN
        self._headroom = np.empty((4, len(keys)), np.float32)  # on the way there
        for direction in range(4 if len(keys) else 0):
            beside = raster.neighbours(floors.column, direction)
            above = np.minimum(keys.searchsorted(finder.keys(beside, floors.z)), len(keys) - 1)
            link = np.where(beside == UNKNOWN, UNKNOWN, NOTHING)
            for other in (above - 1, above):
                within = np.abs(floors.z[other] - floors.z) <= np.maximum(climb, climb[other])
                link = np.where(within & (floors.column[other] == beside), other % len(keys), link)
            other = np.where(link < 0, np.arange(len(keys)), link)
            room = np.minimum(floors.ceiling, floors.ceiling[other]) - np.maximum(floors.z, floors.z[other])
            self._link[direction], self._headroom[direction] = link, room

    def closed_ways(self, height: float) -> int:
        """Count the links that are too low for this height. Heights with equal counts have equal walls."""
        return int(np.count_nonzero(~self._raster.finder.has_headroom(self._headroom, height)))

    def roomy(self) -> Bools:
        """Mark the floors that a unit could cover, and not sills or fences, by a morphological opening."""
        marked = np.ones(self._link.shape[1] + 2, bool)  # the last two stand for UNKNOWN and NOTHING
        marked[NOTHING] = False
        for _ in range(CELLS_PER_RADIUS - 1):
            marked[:UNKNOWN] &= marked[self._link].all(axis=0)
        marked[UNKNOWN] = False
        for _ in range(CELLS_PER_RADIUS * 3 // 2):
            marked[:UNKNOWN] |= marked[self._link].any(axis=0)
        return marked[:UNKNOWN]

    def trace(self, held: Bools, height: float) -> Outlines:
        """Return the outlines of the `held` floors, for a unit of this height."""
        raster, link = self._raster, self._link
        floors, finder, cell = raster.floors, raster.finder, raster.cell_size
        usable = held & finder.has_headroom(floors.ceiling - floors.z, height)
        passable = (link >= 0) & finder.has_headroom(self._headroom, height)
        ends = usable & (link != UNKNOWN) & ~(passable & usable[np.maximum(link, 0)])
        direction, floor = ends.nonzero()
        point = raster.centres(floors.column[floor]) + DIRECTIONS[direction] * (cell / 2)
        on_map = ~rim_sides(point, self._bounds, cell / 2).any(axis=1)
        ends[direction[~on_map], floor[~on_map]] = False
        direction, floor, point = direction[on_map], floor[on_map], point[on_map]
        is_seam = passable[direction, floor]
        snapped, real = point.copy(), np.flatnonzero(~is_seam)
        snapped[real] = self._snap(point[real], floor[real], direction[real], height)
        order, starts_chain = _chains(self._successors(ends, direction, floor))
        chosen = order[_seam_samples(is_seam[order], starts_chain)]
        needed = ~self._is_walled_from_beyond(floor, direction, is_seam)[order]
        # The step next to those would be snapped to the floor that goes on, and jut into the way beneath it.
        needed &= np.roll(needed, 1) & np.roll(needed, -1)
        order, starts_chain = order[needed], (starts_chain | ~np.roll(needed, 1))[needed]
        tolerance = np.where(snapped != point, SNAPPED_TOLERANCE, ROUGH_TOLERANCE) * cell
        kept = _simplify(snapped[order], tolerance[order], starts_chain)
        corners, goes_on = snapped[order[kept]], ~starts_chain[kept[1:]]
        walls = make_walls(corners[:-1][goes_on], corners[1:][goes_on], closed=False)
        seams = Seams(point[chosen], -DIRECTIONS[direction[chosen]], floors.z[floor[chosen]])
        return Outlines(walls[walls["start"] != walls["end"]], seams)

    def _is_walled_from_beyond(self, floor: Ints, direction: Ints, is_seam: Bools) -> Bools:
        """Mark the seam steps that need no wall, since the layer's floor in the next cell ends there too.

        That floor's wall is the exact one, if it is real. Of two seams, the upper is kept.
        """
        floors, seams = self._raster.floors, np.flatnonzero(is_seam)
        keys = floors.column[floor] * 4 + direction
        order = np.argsort(keys)
        wanted = floors.column[self._link[direction[seams], floor[seams]]] * 4 + (direction[seams] + 2) % 4
        facing = order[np.minimum(keys[order].searchsorted(wanted), len(keys) - 1)]
        walled = np.zeros(len(floor), bool)
        is_upper = floors.z[floor[facing]] > floors.z[floor[seams]]
        walled[seams] = (keys[facing] == wanted) & (~is_seam[facing] | is_upper)
        return walled

    def _successors(self, ends: Bools, direction: Ints, floor: Ints) -> Ints:
        """Return the step that follows each, with the blocked side on the left, or -1."""
        keys = direction * ends.shape[1] + floor
        ahead = (direction - 1) % 4
        onward = self._link[ahead, floor].astype(np.intp)
        round_corner = np.where(onward >= 0, self._link[direction, np.maximum(onward, 0)], NOTHING)
        following = np.full(len(keys), -1)
        for way, other in (((direction + 1) % 4, round_corner), (direction, onward), (ahead, floor)):
            found = (other >= 0) & ends[way, np.maximum(other, 0)]
            following[found] = keys.searchsorted((way * ends.shape[1] + other)[found])
        return following

    def _snap(self, point: Points, floor: Ints, direction: Ints, height: float) -> Points:
        """Move each step to the nearest triangle that blocks it, or else to the edge of its own floor."""
        raster = self._raster
        floors, spans, surfaces = raster.floors, raster.spans, raster.finder.surfaces
        own, z, climb = floors.column[floor], floors.z[floor], raster.finder.climb(floors.triangle[floor])
        beside = own.copy()
        for way in range(4):
            beside[direction == way] = raster.neighbours(own[direction == way], way)
        snapped = point.copy()
        for cells, blocks in ((own, False), (beside, True)):
            first, last = (
                spans.cell.searchsorted(cells.astype(np.int32), side) for side in ("left", "right")
            )
            step, number = spread(last - first)
            span = first[step] + number
            kind, rise = surfaces.kind[spans.triangle[span]], spans.high[span] - z[step]
            level = np.abs(rise) <= climb[step]
            in_the_way = (rise > climb[step]) & (spans.low[span] < z[step] + height)
            counts = (
                in_the_way | level & (kind == FaceKind.NO_GO)
                if blocks
                else level & (kind == FaceKind.WALKABLE)
            )
            step, triangle = step[counts], spans.triangle[span[counts]]
            nearest = surfaces.index.nearest_in_plan(triangle, point[step])
            best = least_of_each(step, np.abs(nearest - point[step]))
            snapped[step[best]] = nearest[best]
        return snapped


def _chains(following: Ints) -> tuple[Ints, Bools]:
    """Return the steps in order along their outlines, and which start one. A loop repeats its first."""
    has_previous = np.zeros(len(following) + 1, bool)
    has_previous[following] = True
    onward, seen = following.tolist(), [False] * len(following)
    order: list[int] = []
    starts = []
    for step in np.argsort(has_previous[:-1], kind="stable").tolist():
        if not seen[step]:
            starts.append(len(order))
            while step >= 0 and not seen[step]:
                order.append(step)
                seen[step], step = True, onward[step]
            if step >= 0:
                order.append(step)
    starts_chain = np.zeros(len(order), bool)
    starts_chain[starts] = True
    return np.array(order, np.intp), starts_chain


def _simplify(points: Points, tolerance: Floats, starts_chain: Bools) -> Ints:
    """Return the indices that Douglas-Peucker keeps, working on all chains at once."""
    kept = starts_chain | np.roll(starts_chain, -1)
    undecided = np.flatnonzero(~kept)
    while len(undecided):
        corners = np.flatnonzero(kept)
        leg = corners.searchsorted(undecided)
        here = points[undecided]
        error = np.abs(nearest_on(points[corners[leg - 1]], points[corners[leg]], here) - here)
        excess = error - tolerance[undecided]
        worst = least_of_each(leg, -excess)
        worst = worst[excess[worst] > 0]
        kept[undecided[worst]] = True
        was_split = np.zeros(len(corners), bool)
        was_split[leg[worst]] = True
        undecided = undecided[was_split[leg] & ~kept[undecided]]
    return np.flatnonzero(kept)


def _seam_samples(is_seam: Bools, starts_chain: Bools) -> Ints:
    """Return evenly spaced indices in each run of seam steps, and at least its middle one."""
    steps = np.flatnonzero(is_seam)
    first = np.flatnonzero((np.diff(steps, prepend=-2) > 1) | starts_chain[steps])
    length = np.diff(first, append=len(steps))
    counts = -(-length // SEAM_SPACING)
    run, number = spread(counts)
    return steps[first[run] + (2 * number + 1) * length[run] // (2 * counts[run])]
