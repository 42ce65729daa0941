"""Path and reachability queries on the navigation mesh: A* for a corridor, then string pulling."""

import numpy as np

from ...base.arrays import Bools
from ...base.geometry2d import Points
from ..geometry.free_point import free_points_near
from ..geometry.wall_index import WallIndex
from ..navmesh.mesh import NavMesh
from .reachability import Region
from .sliced_query import SlicedQuery

CACHED_REGIONS = 64
BATCH = 256
MAX_SEEDS = 12  # blocked boundary points whose surroundings are searched


class Pathfinder:
    """Runs searches on a mesh and counts their work. It caches reachable regions until the mesh changes."""

    def __init__(self) -> None:
        self.work = 0  # mesh edges and triangles visited
        self.query: SlicedQuery | None = None  # the one that is being made, if it may pause
        self._regions: list[tuple[float, Region]] = []
        self._mesh: NavMesh | None = None
        self._changes = 0

    def find_corners(
        self, mesh: NavMesh, start: complex, goal: complex, radius: float
    ) -> list[complex] | None:
        """Return the corners between two points where the unit fits, or None if there is no path."""
        known = self._cached_region(mesh, start, radius)
        if known and mesh.locate(goal) not in known.triangles:
            return None
        query = self.query or SlicedQuery()
        before = query.work
        try:
            return query.find_corners(mesh, start, goal, radius)
        finally:
            self.work += query.work - before

    def nearest_reachable(
        self, mesh: NavMesh, index: WallIndex, start: complex, goal: complex, radius: float
    ) -> complex:
        """Return the point nearest to an unreachable goal that the unit can get to."""
        region = self.region(mesh, start, radius)
        places = region.boundary_points(mesh, goal)
        self.work += len(places)
        radii, best = np.full(BATCH, radius), start
        for first in range(0, len(places), BATCH):
            batch = places[first : first + BATCH]
            batch = batch[index.fits(batch, radii[: len(batch)])]
            reachable = (place for place in batch.tolist() if mesh.locate(place) in region.triangles)
            if (found := next(reachable, None)) is not None:
                best = found
                break
        # The very nearest is often in a corner between two walls, beside a place that was blocked.
        seeds = places[np.abs(places - goal) < abs(best - goal)]
        if len(seeds):
            _, apart = np.unique(np.round(seeds / (2 * radius)), return_index=True)
            seeds = seeds[np.sort(apart)[:MAX_SEEDS]]
            corners = free_points_near(index, seeds, radii[: len(seeds)], 4 * radii[: len(seeds)])[1]
            best = min(
                [best, *corners[region.contains(mesh, corners)].tolist()], key=lambda place: abs(place - goal)
            )
        return best

    def connected(
        self, mesh: NavMesh, index: WallIndex, start: complex, points: Points, radius: float
    ) -> Bools:
        """Whether each point is reachable from `start`. Neighbouring points in the open share one lookup."""
        _, first, group = np.unique(index.open_runs(points, radius), return_index=True, return_inverse=True)
        self.work += len(first)
        return np.array(self.region(mesh, start, radius).contains(mesh, points[first]), bool)[group]

    def _cached_region(self, mesh: NavMesh, start: complex, radius: float) -> Region | None:
        if mesh is not self._mesh or mesh.changes != self._changes:
            self._mesh, self._changes, self._regions = mesh, mesh.changes, []
        first = mesh.locate(start) if self._regions else None
        for known_radius, region in self._regions:
            if known_radius == radius and first in region.triangles:
                return region
        return None

    def region(self, mesh: NavMesh, start: complex, radius: float) -> Region:
        """Return the triangles that the unit can reach from a free point."""
        region = self._cached_region(mesh, start, radius)
        if region is None:
            region = Region(mesh, mesh.locate(start), radius)
            self.work += len(region.triangles)
            self._regions = [(radius, region), *self._regions[: CACHED_REGIONS - 1]]
        return region
