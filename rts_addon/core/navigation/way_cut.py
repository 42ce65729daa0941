"""Diagnoses an unreachable goal: finds where the path to it is blocked, and by what.

The nearest reachable point does not tell, since it lies at whichever wall is nearest while the gate that is
too low may be on the far side. So the query is first tried again with a thin unit. Failing that, short probes
are sent across the border between the unit's island and the goal's, and the mildest barrier is reported.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..base.arrays import Floats
from ..base.geometry2d import Points, cut, to_pairs, to_points, unit
from .barriers import Barrier, BarrierProbe, Probes
from .geometry.level import Medium
from .layers.route_finder import RouteFinder
from .navigator import Navigator
from .navmesh.triangulation import FRAME_SITES
from .path_result import PathResult

THIN = 0.25  # of the unit's radius
NEAR_ENOUGH = 2  # radii from a blocked goal, within which a unit has as good as arrived
MAX_PATH_SAMPLES = 400
MAX_PROBES, PROBE_SPACING = 256, (1.5, 4)  # along the border; their least and greatest spacing, in radii
SHORE_PROBES = 1.5 * np.exp(2j * np.pi * np.arange(12) / 12)  # in radii


class Reason(Enum):
    """Why a way is cut. Each value has a label, and the words that follow "the way"."""

    NARROW = "Too narrow", "is too narrow"
    LOW = "Too low", "is too low"
    STEEP = "Too steep", "is too steep"
    GAP = "Gap", "has a gap"
    NO_GO = "No-go ground", "crosses no-go ground"
    OBSTACLE = "Blocked", "is blocked"
    WATER = "Water", "crosses water"
    LAND = "Land", "leaves the water"


@dataclass(frozen=True)
class WayCut:
    """The diagnosis of an unreachable goal: where the path to it is blocked, and why."""

    reason: Reason
    position: tuple[float, float, float]

    @property
    def label(self) -> str:
        return self.reason.value[0]

    def __str__(self) -> str:
        x, y = (round(value, 1) + 0.0 for value in self.position[:2])  # adding 0 turns -0.0 into 0.0
        return f"the way {self.reason.value[1]} at ({x:g}, {y:g})"


def find_cut(
    navigator: Navigator, start: Floats, goal: Floats, radius: float, height: float, goal_radius: float = 0
) -> WayCut | None:
    """Return where a unit's way is cut, or None if it gets there or no place is to blame.

    `start` and `goal` are [3], and a z may be NaN. `goal_radius` is that of a site or a unit at the goal.
    The simulation is not affected.
    """
    with navigator.aside():
        return _CutFinder(navigator, radius, height).find(start, goal, goal_radius)


class _CutFinder:
    """Runs the diagnosis for one size of unit."""

    def __init__(self, navigator: Navigator, radius: float, height: float) -> None:
        self._navigator, self._radius, self._height = navigator, radius, height
        self._stack = navigator.layers_for(height)
        self._barriers = BarrierProbe(navigator, radius, height)

    def find(self, start: Floats, goal: Floats, goal_radius: float) -> WayCut | None:
        navigator, radius, height = self._navigator, self._radius, self._height
        path = navigator.find_path(start, goal, radius, height)
        stop = navigator.height_at(path.corners[-1:], path.z[-1:]).item()
        here, there = complex(*path.corners[-1]), complex(*goal[:2])
        free = navigator.nearest_walkable(goal[None, :2], radius, goal[2], height)
        gets_near = bool(navigator.reachable(start, free, radius, goal[2], height)[0])
        if path.complete or (gets_near and abs(there - here) <= goal_radius + NEAR_ENOUGH * radius):
            return None
        thin_goal = goal if gets_near else np.append(free[0], goal[2])
        if (thin := navigator.find_path(start, thin_goal, THIN * radius, height)).complete:
            return self._narrows(start, thin)
        found = [] if gets_near else self._across_border((here, stop), (complex(*free[0]), goal[2]))
        if not found and there != here:
            straight_on = Probes(np.array([here]), np.array([stop]), unit(np.array([there - here])))
            found = self._barriers.ahead(straight_on)
        if not found:
            return self._shore((here.real, here.imag, stop))
        # Of barriers that are about alike, the nearest to where the unit stops is the one to show.
        mildest = min(found, key=lambda each: (each.size // (radius / 2), abs(each.point - here)))
        place = mildest.point.real, mildest.point.imag, mildest.z
        shore = None if mildest.kind in ("LOW", "OBSTACLE") else self._shore(place)
        return shore or WayCut(Reason[mildest.kind], place)

    def _shore(self, place: tuple[float, float, float]) -> WayCut | None:
        """Blame the water, or for a boat the land, if that is next to this place."""
        navigator = self._navigator
        wet = navigator.ground.is_water(complex(*place[:2]) + self._radius * SHORE_PROBES)
        if navigator.medium == Medium.WATER:
            return None if wet.all() else WayCut(Reason.LAND, place)
        return WayCut(Reason.WATER, place) if wet.any() else None

    def _narrows(self, start: Floats, thin: PathResult) -> WayCut:
        """Return the last point of a thin unit's path that the real unit can still get near."""
        navigator, radius, corners = self._navigator, self._radius, to_points(thin.corners)
        lengths = np.abs(np.diff(corners))
        along = np.linspace(0, lengths.sum(), int(min(2 * lengths.sum() / radius + 2, MAX_PATH_SAMPLES)))
        points = to_pairs(np.interp(along, np.append(0, lengths.cumsum()), corners))
        z = navigator.height_at(points, np.interp(along, *thin.profile))
        free = navigator.nearest_walkable(points, radius, z, self._height)
        reached = navigator.reachable(start, free, radius, z, self._height)
        last = np.flatnonzero(reached & (np.hypot(*(free - points).T) <= radius)).max(initial=0)
        return WayCut(Reason.NARROW, (points.item(last, 0), points.item(last, 1), z.item(last)))

    def _across_border(self, here: tuple[complex, float], there: tuple[complex, float]) -> list[Barrier]:
        """Probe outwards from the island with the shorter border, for barriers with the other behind them."""
        finder = self._navigator.route_finder(self._stack, self._radius)
        sides = [(self._border(finder, *own), other) for own, other in ((here, there), (there, here))]
        sides = [side for side in sides if len(side[0][0])]
        if not sides:
            return []
        (start, end, layer), other = min(sides, key=lambda side: np.abs(side[0][1] - side[0][0]).sum())
        lengths = np.abs(end - start)
        spacing = np.clip(lengths.sum() / MAX_PROBES, *np.multiply(PROBE_SPACING, self._radius))
        edge, first, last = cut(start, end, (lengths // spacing).astype(np.intp) + 1)
        outwards = -1j * unit(last - first)
        origins = (first + last) / 2 - 1.05 * self._radius * outwards
        chosen = np.argsort(np.abs(origins - here[0]), kind="stable")[: 2 * MAX_PROBES]
        origins, outwards, layer = origins[chosen], outwards[chosen], layer[edge[chosen]]
        z = np.full(len(origins), np.nan)
        for number in set(layer.tolist()):
            rows = np.flatnonzero(layer == number)
            rows = rows[self._stack.layers[number].fits(origins[rows], self._radius)]
            z[rows] = self._stack.floor_heights(number, origins[rows])
        probes = Probes(origins, z, outwards)[np.flatnonzero(~np.isnan(z))]
        return self._barriers.before(probes, lambda points, z: finder.reachable(*other, points, z))

    def _border(self, finder: RouteFinder, point: complex, z: float) -> tuple[Points, Points, np.ndarray]:
        """Return the start, end and layer of each edge round a point's island, which lies on their left."""
        edges = [
            (mesh.position[start], mesh.position[end], entry.layer)
            for entry, region in finder.reach(finder.free_spots(point, z))
            for mesh in [self._stack.layers[entry.layer].mesh]
            for start, end in region.boundary
            if min(start, end) >= FRAME_SITES
        ]
        starts, ends, layers = np.array(edges, complex).reshape(-1, 3).T
        return starts, ends, layers.real.astype(np.intp)
