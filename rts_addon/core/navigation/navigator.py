"""The navigator: the game's single entry point to navigation, like Detour's dtNavMeshQuery.

Paths come from the navigation mesh, which catches up with changes in `step`. The queries inherited from
`WallQueries` use the walls themselves, and see every change at once.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.geometry2d import Points, to_pairs, to_points, unit
from .geometry.level import NavigationSettings, Obstacle, Terrain
from .geometry.walls import LANDSCAPE, Walls, obstacle_walls
from .navmesh.mesh import NavMesh
from .navmesh.tile_cache import TileCache
from .pathfinding.disc_bypass import bypass_discs
from .pathfinding.pathfinder import Pathfinder
from .wall_queries import MIN_RADIUS, WallQueries

TILE_RADII, MAX_TILES = 24, 96  # minimum tile side in unit radii; maximum tiles a side
QUERY_WORK = 100  # what any path costs before its search begins, in mesh edges


@dataclass(frozen=True)
class PathResult:
    """The result of a path query, which may end short of the goal."""

    corners: Floats  # [K, 2], both ends included
    complete: bool  # if not, the last corner is the nearest reachable point


class Navigator(WallQueries):
    """Owns a level's walls and navigation mesh, and answers path, clearance and visibility queries."""

    def __init__(
        self,
        terrain: Terrain,
        obstacles: Mapping[str, Obstacle],
        settings: NavigationSettings,
        radii: Floats,
        rolls: bool = False,
    ) -> None:
        """With `follows_caravan`, the mesh is not built until `cover` says where."""
        super().__init__(terrain, obstacles, settings, radii)
        self.version = 0  # grows whenever what is walkable has changed
        self.walls_added = 0  # grows whenever a change adds walls
        self._largest = float(np.max(radii, initial=self._smallest))
        self._last_owner = LANDSCAPE + len(obstacles)
        self._disc: tuple[complex, float] | None = None  # the centre and radius that the mesh covers
        self._pathfinder, self._external_pathfinder, self._in_game = Pathfinder(), Pathfinder(), True
        self._tiles = TileCache(
            self._grid_of(TILE_RADII, MAX_TILES), min(self._smallest, self._heightfield.grid_cell)
        )
        self._tiles.add(self._walls)
        if not rolls:
            self._tiles.build()
        self._lines: tuple[tuple[int, int], Floats] | None = None

    @property
    def work_done(self) -> int:
        """A running count of the mesh edges that searches have visited."""
        return self._pathfinder.work

    @property
    def mesh(self) -> NavMesh:
        return self._tiles.mesh

    def caches(self) -> list[object]:
        """Return the data that is rebuilt on demand, which a copy of the world may replace with None."""
        return [cache for cache in (self._index, self._sight_index, self._lines) if cache]

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Run queries from outside the game, such as the interface's, without affecting the simulation."""
        pathfinder = self._pathfinder
        self._pathfinder, self._in_game = self._external_pathfinder, False
        try:
            yield
        finally:
            self._pathfinder, self._in_game = pathfinder, True

    def covers(self, point: complex) -> bool:
        """Whether the mesh covers the point. Only a mesh that follows a Caravan leaves any out."""
        return bool(self._covered(np.array([point]), 0)[0])

    def place(self, name: str, obstacle: Obstacle) -> None:
        """Add an obstacle, or replace the one of that name."""
        if name not in self._owners:
            self._last_owner = self._owners[name] = self._last_owner + 1
        self._replace(self._owners[name], obstacle_walls(obstacle, self._owners[name]))

    def remove(self, name: str) -> None:
        if name in self._owners:
            self._replace(self._owners.pop(name), self._walls[:0])

    def retune(self, settings: NavigationSettings) -> None:
        """Rebuild the terrain's walls for a new slope limit or step height."""
        self._settings = settings
        self._replace(LANDSCAPE, self._terrain_walls())

    def cover(self, centre: Floats, radius: float) -> None:
        """Limit the mesh to a disc. The first call rebuilds it at once; later ones leave that to `step`."""
        first, self._disc = self._disc is None, (complex(*centre[:2]), radius)
        self._tiles.cover(self._disc[0], radius + 3 * self._largest)
        if first:
            self._tiles.rebuild_covered()
            self.version += 1

    def step(self) -> None:
        """Rebuild a few tiles. `version` grows when the last is done, which makes units replan."""
        behind = bool(self._tiles.dirty)
        self._tiles.step()
        self.version += behind and not self._tiles.dirty

    def reachable(self, start: Floats, points: Floats, radius: float) -> Bools:
        """Return [N]: whether a path from `start` to each point would be complete."""
        places, index = to_points(points), self._wall_index()
        radius = max(radius, self._smallest * MIN_RADIUS)
        found = index.fits(places, self._radii(radius, len(places))) & self._covered(places, radius)
        if found.any():
            origin = self._path_onto_mesh(complex(*start[:2]), radius)[-1]
            found[found] = self._pathfinder.connected(self._tiles.mesh, index, origin, places[found], radius)
        return found

    def find_path(self, start: Floats, goal: Floats, radius: float) -> PathResult:
        """Find a short path for a unit of this radius, to the goal or else the nearest reachable point.

        A start that is blocked or off the mesh first takes the nearest way on to it.
        """
        origin, wanted = complex(*start[:2]), complex(*goal[:2])
        radius = max(float(radius), self._smallest * MIN_RADIUS)
        self._pathfinder.work += QUERY_WORK
        if self._covered(np.array([wanted]), radius)[0] and self._is_straight_walk(origin, wanted, radius):
            return PathResult(to_pairs([origin, wanted]), True)
        ends = np.array([origin, wanted])  # usually both are free, which one query shows
        fine = (self._wall_index().fits(ends, self._radii(radius, 2)) & self._covered(ends, radius)).all()
        if fine and (found := self._pathfinder.find_corners(self._tiles.mesh, origin, wanted, radius)):
            return PathResult(to_pairs(found), True)
        *corners, entry = self._path_onto_mesh(origin, radius)
        corners += self._path_or_nearest(entry, wanted, radius)
        return PathResult(to_pairs(corners), abs(corners[-1] - wanted) <= radius * MIN_RADIUS)

    def bypass_discs(self, starts: Points, goals: Points, radius: Floats) -> dict[int, Points]:
        """Find, without the mesh, the paths that only have to pass a few discs. See `disc_bypass.py`."""
        return bypass_discs(self._wall_index(), starts, goals, radius)

    def mesh_lines(self) -> Floats:
        """Return [E, 2, 2]: the mesh's edges that lie on open ground, less their parts inside discs."""
        mesh = self._tiles.mesh
        stamp = (self.version, mesh.changes)
        if self._lines is None or self._lines[0] != stamp:
            lines = mesh.lines()
            self._lines = stamp, to_pairs(lines[self._on_open_ground(lines)])
        return self._lines[1]

    def _on_open_ground(self, lines: Points) -> Bools:
        middle, sideways = lines.mean(axis=1), unit(lines[:, 1] - lines[:, 0]) * (0.01j * self._smallest)
        sides = np.concatenate([middle + sideways, middle - sideways])
        walkable = self._wall_index().fits(sides, self._radii(0, len(sides))) & self._covered(sides, 0)
        return walkable[: len(lines)] | walkable[len(lines) :]

    def _path_or_nearest(self, start: complex, wanted: complex, radius: float) -> list[complex]:
        mesh, pathfinder = self._tiles.mesh, self._pathfinder
        goal = self._nearest_covered(wanted, radius)
        if not self._wall_index().fits(np.array([start]), self._radii(radius, 1))[0]:
            return [start, start]
        if corners := pathfinder.find_corners(mesh, start, goal, radius):
            return corners
        goal = pathfinder.nearest_reachable(mesh, self._wall_index(), start, wanted, radius)
        return pathfinder.find_corners(mesh, start, goal, radius) or [start, start]

    def _path_onto_mesh(self, start: complex, radius: float) -> list[complex]:
        """Return the corners from `start` to a point on the mesh where the unit fits."""
        free = complex(self._nearest_free(np.array([start]), radius)[0])
        corners = [start] if free == start else [start, free]
        if self._covered(np.array([free]), radius)[0]:
            return corners
        entry = self._nearest_covered(free, radius)
        if not self._in_game or self._is_straight_walk(free, entry, radius):
            return [*corners, entry]
        changes = self._tiles.mesh.changes
        self._tiles.cover_detour(free, entry)
        self._pathfinder.work += 20 * (self._tiles.mesh.changes - changes)
        return corners

    def _nearest_covered(self, point: complex, radius: float) -> complex:
        points = self._nearest_free(np.array([point]), radius)
        if self._disc and not self._covered(points, radius)[0]:
            centre, reach = self._disc
            points = self._nearest_free(centre + unit(points - centre) * reach, radius)
        return complex(points[0])

    def _covered(self, points: Points, radius: float) -> Bools:
        return self._tiles.in_disc(points, radius) if self._disc else np.ones(len(points), bool)

    def _replace(self, owner: int, walls: Walls) -> None:
        owned = self._walls["owner"] == owner
        if self._walls[owned].tobytes() == walls.tobytes():
            return
        self._walls, self._index = np.concatenate([self._walls[~owned], walls]), None
        self._tiles.remove(owner)
        self._tiles.add(walls)
        self.walls_added += len(walls)
        self.version += 1
