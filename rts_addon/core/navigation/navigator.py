"""The one door to navigation.

Questions about the ground itself are answered exactly from the walls, and see every change at once. Paths
come from the mesh, which catches up in `step`.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..plane import Points, to_pairs, to_points, unit
from .blocked import Blocked
from .escape import nearest_fit
from .grid import Grid
from .ground import NavigationSettings, Obstacle, Terrain
from .landscape import Landscape
from .mesh import Mesh
from .planner import Planner
from .skirting import skirt
from .tiles import Tiles
from .walls import LANDSCAPE, Walls, cell_walls, obstacle_walls

USUAL_RADIUS = 0.5  # stands in for the smallest unit's when there are no units
CELL_RADII, MOST_CELLS = 4, 256  # the least side of a lookup cell in unit radii; the most cells along a side
TILE_RADII, MOST_TILES = 24, 96
HAIR = 1e-4  # in unit radii: the least radius that a question is answered for
QUERY_WORK = 100  # what any path costs before its search begins, in mesh edges


@dataclass(frozen=True)
class Path:
    corners: Floats  # [K, 2], both ends included
    complete: bool  # if not, the last corner is the nearest reachable point


class Navigator:
    def __init__(
        self,
        terrain: Terrain,
        obstacles: Mapping[str, Obstacle],
        settings: NavigationSettings,
        radii: Floats,
        rolls: bool = False,
    ) -> None:
        """`radii` [units] set the scale of the work; a question may use any other radius too.

        A mesh that `rolls` with a Caravan is not built until `cover` says where.
        """
        self.version = 0  # grows whenever what is walkable has changed
        self.walls_raised = 0  # grows whenever some of it has been taken away
        self._land = Landscape(terrain)
        self._smallest = float(np.min(radii)) if len(radii) else min(USUAL_RADIUS, self._land.extent / 50)
        self._largest = float(np.max(radii, initial=self._smallest))
        self._settings = settings
        self._owners = {name: number for number, name in enumerate(obstacles, LANDSCAPE + 1)}
        self._last_owner = LANDSCAPE + len(obstacles)
        parts = [obstacle_walls(obstacles[name], owner) for name, owner in self._owners.items()]
        self._walls = np.concatenate([self._land_walls(), *parts])
        self._grid = self._grid_of(CELL_RADII, MOST_CELLS)
        self._snapshot: Blocked | None = None
        self._blocked()
        self._has_relief = terrain.heights is not None
        self._view: tuple[Blocked, Blocked] | None = None  # a snapshot, and what of it blocks sight
        self._disc: tuple[complex, float] | None = None
        self._planner, self._outside_planner, self._in_game = Planner(), Planner(), True
        self._tiles = Tiles(self._grid_of(TILE_RADII, MOST_TILES), min(self._smallest, self._land.grid_cell))
        self._tiles.add(self._walls)
        if not rolls:
            self._tiles.start()
        self._lines: tuple[tuple[int, int], Floats] | None = None

    @property
    def work_done(self) -> int:
        """A running count of the mesh edges that searches have visited."""
        return self._planner.work

    @property
    def mesh(self) -> Mesh:
        return self._tiles.mesh

    def caches(self) -> list[object]:
        """What it works out again when that is None."""
        return [cache for cache in (self._snapshot, self._view, self._lines) if cache]

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For questions from outside the game, which must leave no trace on how it goes on."""
        self._planner, self._in_game, planner = self._outside_planner, False, self._planner
        try:
            yield
        finally:
            self._planner, self._in_game = planner, True

    def covers(self, point: complex) -> bool:
        """False beyond the mesh round a Caravan."""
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
        self._settings = settings
        self._replace(LANDSCAPE, self._land_walls())

    def cover(self, centre: Floats, radius: float) -> None:
        """Keep the mesh to a disc. The first call rebuilds it at once; later ones leave that to `step`."""
        first, self._disc = self._disc is None, (complex(*centre[:2]), radius)
        self._tiles.cover(self._disc[0], radius + 3 * self._largest)
        if first:
            self._tiles.start_again()
            self.version += 1

    def step(self) -> None:
        """Rebuild a few tiles. Units are told to re-route when a backlog has been cleared."""
        behind = bool(self._tiles.dirty)
        self._tiles.step()
        self.version += behind and not self._tiles.dirty

    def height_at(self, points: Floats) -> Floats:
        """[N, 2] to [N], finite everywhere."""
        return self._land.height_at(np.asarray(points, float).reshape(-1, 2))

    def clearance(self, points: Floats, reach: Floats | float) -> tuple[Floats, Floats]:
        """The distance [N] to blocked ground, negative inside it, and the way [N, 2] from it or out of it.

        A point with nothing in reach gets `reach` and no way.
        """
        spots, blocked = to_points(points), self._blocked()
        distance, away = np.full(len(spots), reach, float), np.zeros(len(spots), complex)
        rows = blocked.near(spots, distance.max(initial=0))
        if len(rows):
            hair = self._smallest * HAIR
            asked = distance[rows]
            gap, away[rows] = blocked.nearest_wall(spots[rows], np.maximum(asked, hair))
            distance[rows] = np.minimum(gap, asked)
            rows = rows[(gap < hair / 2) | blocked.in_outline(spots[rows])]
            if len(rows):
                out = self._fit(spots[rows], hair) - spots[rows]
                distance[rows], away[rows] = hair - np.abs(out), unit(out)
        return distance, to_pairs(away)

    def in_sight(self, starts: Floats, ends: Floats, radius: Floats | float) -> Bools:
        """[N]: a disc can go straight. It may touch a wall, but not overlap one, even at the start."""
        first = to_points(starts)
        return self._blocked().in_sight(first, to_points(ends), self._radii(radius, len(first)))

    def in_view(self, starts: Floats, ends: Floats) -> Bools:
        """[N]: no obstacle stands in between. A grid's blocked cells count, but slopes and holes do not."""
        if not self._view or self._view[0] is not self._blocked():
            walls = self._walls
            if self._has_relief:
                rim = cell_walls(np.ones((1, 1), bool), self._land.low, self._land.high - self._land.low)
                walls = np.concatenate([rim, walls[walls["owner"] != LANDSCAPE]])
            self._view = self._blocked(), Blocked(walls, self._grid, (self._land.low, self._land.high))
        return self._view[1].in_sight(to_points(starts), to_points(ends), self._radii(0, len(starts)))

    def fits(self, points: Floats, radius: Floats | float) -> Bools:
        """[N]: a disc can stand there, whether or not it can get there."""
        spots = to_points(points)
        return self._blocked().fits(spots, self._radii(radius, len(spots)))

    def nearest_walkable(self, points: Floats, radius: Floats | float) -> Floats:
        """[N, 2]: the nearest places where a disc fits, whether or not they can be reached."""
        return to_pairs(self._fit(to_points(points), radius))

    def reachable(self, start: Floats, points: Floats, radius: float) -> Bools:
        """[N]: a path from `start` to each point would be complete."""
        spots, blocked, radius = to_points(points), self._blocked(), max(radius, self._smallest * HAIR)
        found = blocked.fits(spots, self._radii(radius, len(spots))) & self._covered(spots, radius)
        if found.any():
            origin = self._way_in(complex(*start[:2]), radius)[-1]
            found[found] = self._planner.connected(self._tiles.mesh, blocked, origin, spots[found], radius)
        return found

    def find_path(self, start: Floats, goal: Floats, radius: float) -> Path:
        """A start that is blocked or off the mesh first takes the nearest way on to it."""
        origin, wanted = complex(*start[:2]), complex(*goal[:2])
        radius = max(float(radius), self._smallest * HAIR)
        self._planner.work += QUERY_WORK
        if self._covered(np.array([wanted]), radius)[0] and self._sees(origin, wanted, radius):
            return Path(to_pairs([origin, wanted]), True)
        ends = np.array([origin, wanted])  # as a rule both are fine, which one question shows
        fine = (self._blocked().fits(ends, self._radii(radius, 2)) & self._covered(ends, radius)).all()
        if fine and (found := self._planner.route(self._tiles.mesh, origin, wanted, radius)):
            return Path(to_pairs(found), True)
        *corners, entry = self._way_in(origin, radius)
        corners += self._route(entry, wanted, radius)
        return Path(to_pairs(corners), abs(corners[-1] - wanted) <= radius * HAIR)

    def skirt(self, starts: Points, goals: Points, radius: Floats) -> dict[int, Points]:
        """By index, the corners after the start of those ways that only have to pass a few discs."""
        return skirt(self._blocked(), starts, goals, radius)

    def mesh_lines(self) -> Floats:
        """[E, 2, 2]: the edges of the mesh that lie on open ground, less their parts inside discs."""
        mesh = self._tiles.mesh
        stamp = (self.version, mesh.changes)
        if self._lines is None or self._lines[0] != stamp:
            lines = mesh.lines()
            self._lines = stamp, to_pairs(lines[self._on_open_ground(lines)])
        return self._lines[1]

    def _on_open_ground(self, lines: Points) -> Bools:
        middle, aside = lines.mean(axis=1), unit(lines[:, 1] - lines[:, 0]) * (0.01j * self._smallest)
        sides = np.concatenate([middle + aside, middle - aside])
        walkable = self._blocked().fits(sides, self._radii(0, len(sides))) & self._covered(sides, 0)
        return walkable[: len(lines)] | walkable[len(lines) :]

    def _route(self, start: complex, wanted: complex, radius: float) -> list[complex]:
        mesh, planner = self._tiles.mesh, self._planner
        goal = self._fit_in_cover(wanted, radius)
        if not self._blocked().fits(np.array([start]), self._radii(radius, 1))[0]:
            return [start, start]
        if corners := planner.route(mesh, start, goal, radius):
            return corners
        goal = planner.nearest_reachable(mesh, self._blocked(), start, wanted, radius)
        return planner.route(mesh, start, goal, radius) or [start, start]

    def _way_in(self, start: complex, radius: float) -> list[complex]:
        """Corners from `start` to a place on the mesh where the unit fits."""
        free = complex(self._fit(np.array([start]), radius)[0])
        corners = [start] if free == start else [start, free]
        if self._covered(np.array([free]), radius)[0]:
            return corners
        entry = self._fit_in_cover(free, radius)
        if not self._in_game or self._sees(free, entry, radius):
            return [*corners, entry]
        changes = self._tiles.mesh.changes
        self._tiles.cover_detour(free, entry)
        self._planner.work += 20 * (self._tiles.mesh.changes - changes)
        return corners

    def _fit_in_cover(self, point: complex, radius: float) -> complex:
        points = self._fit(np.array([point]), radius)
        if self._disc and not self._covered(points, radius)[0]:
            centre, reach = self._disc
            points = self._fit(centre + unit(points - centre) * reach, radius)
        return complex(points[0])

    def _covered(self, points: Points, radius: float) -> Bools:
        return self._tiles.in_disc(points, radius) if self._disc else np.ones(len(points), bool)

    def _sees(self, start: complex, end: complex, radius: float) -> bool:
        return bool(self._blocked().in_sight(np.array([start]), np.array([end]), np.array([radius]))[0])

    def _fit(self, points: Points, radius: Floats | float) -> Points:
        return nearest_fit(self._blocked(), points, self._radii(radius, len(points)))

    def _radii(self, radius: Floats | float, count: int) -> Floats:
        return np.maximum(radius, np.full(count, self._smallest * HAIR))

    def _blocked(self) -> Blocked:
        if self._snapshot is None:
            self._snapshot = Blocked(self._walls, self._grid, (self._land.low, self._land.high))
        return self._snapshot

    def _replace(self, owner: int, walls: Walls) -> None:
        owned = self._walls["owner"] == owner
        if self._walls[owned].tobytes() == walls.tobytes():
            return
        self._walls, self._snapshot = np.concatenate([self._walls[~owned], walls]), None
        self._tiles.remove(owner)
        self._tiles.add(walls)
        self.walls_raised += len(walls)
        self.version += 1

    def _land_walls(self) -> Walls:
        return self._land.walls(self._settings, self._smallest)

    def _grid_of(self, least_radii: float, most_cells: int) -> Grid:
        side = max(least_radii * self._smallest, self._land.extent / most_cells)
        margin = side * (0.5 + 0.5j)
        return Grid.over(self._land.low - margin, self._land.high + margin, side)
