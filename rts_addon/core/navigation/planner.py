"""Paths and reachability on the mesh as it stands."""

import numpy as np

from ..arrays import Bools
from ..plane import Points
from .blocked import Blocked
from .escape import places_round
from .mesh import Mesh
from .region import Region
from .search import find_corridor
from .taut import pull_taut

KEPT_REGIONS = 16
PLACES_AT_ONCE = 256
PLACES_SEARCHED = 12  # blocked places whose surroundings are searched


class Planner:
    def __init__(self) -> None:
        self.work = 0  # mesh edges and triangles visited
        self._regions: list[tuple[float, Region]] = []
        self._mesh: Mesh | None = None
        self._changes = 0

    def route(self, mesh: Mesh, start: complex, goal: complex, radius: float) -> list[complex] | None:
        """The corners between two places where the unit fits, or None if there is no way."""
        known = self._known_region(mesh, start, radius)
        if known and mesh.locate(goal) not in known.triangles:
            return None
        portals, work = find_corridor(mesh, start, goal, radius)
        self.work += work + len(portals or ())
        return None if portals is None else pull_taut(mesh, portals, start, goal, radius)

    def nearest_reachable(
        self, mesh: Mesh, blocked: Blocked, start: complex, goal: complex, radius: float
    ) -> complex:
        region = self._region(mesh, start, radius)
        places = region.rim_places(mesh, goal)
        self.work += len(places)
        radii, best = np.full(PLACES_AT_ONCE, radius), start
        for first in range(0, len(places), PLACES_AT_ONCE):
            batch = places[first : first + PLACES_AT_ONCE]
            batch = batch[blocked.fits(batch, radii[: len(batch)])]
            held = (place for place in batch.tolist() if mesh.locate(place) in region.triangles)
            if (found := next(held, None)) is not None:
                best = found
                break
        # The very nearest is often in a corner between two walls, beside a place that was blocked.
        seeds = places[np.abs(places - goal) < abs(best - goal)]
        if len(seeds):
            _, apart = np.unique(np.round(seeds / (2 * radius)), return_index=True)
            seeds = seeds[np.sort(apart)[:PLACES_SEARCHED]]
            corners = places_round(blocked, seeds, radii[: len(seeds)], 4 * radii[: len(seeds)])[1]
            best = min(
                [best, *corners[region.holds(mesh, corners)].tolist()], key=lambda place: abs(place - goal)
            )
        return best

    def connected(self, mesh: Mesh, blocked: Blocked, start: complex, points: Points, radius: float) -> Bools:
        """Points that stand in the open side by side share one answer."""
        _, first, group = np.unique(blocked.clearings(points, radius), return_index=True, return_inverse=True)
        return np.array(self._region(mesh, start, radius).holds(mesh, points[first]), bool)[group]

    def _known_region(self, mesh: Mesh, start: complex, radius: float) -> Region | None:
        if mesh is not self._mesh or mesh.changes != self._changes:
            self._mesh, self._changes, self._regions = mesh, mesh.changes, []
        for known_radius, region in self._regions:
            if known_radius == radius and mesh.locate(start) in region.triangles:
                return region
        return None

    def _region(self, mesh: Mesh, start: complex, radius: float) -> Region:
        region = self._known_region(mesh, start, radius)
        if region is None:
            region = Region(mesh, mesh.locate(start), radius)
            self.work += len(region.triangles)
            self._regions = [(radius, region), *self._regions[: KEPT_REGIONS - 1]]
        return region
