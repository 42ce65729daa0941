"""Exact queries about the ground: height, clearance, straight walks, line of sight and free points.

They are answered from the walls and not from the navigation mesh, so they see every change at once.
"""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.geometry2d import Points, to_pairs, to_points, unit
from .geometry.free_point import nearest_free_point
from .geometry.grid import Grid
from .geometry.heightfield import Heightfield
from .geometry.level import NavigationSettings, Obstacle, Terrain
from .geometry.wall_index import WallIndex
from .geometry.walls import LANDSCAPE, Walls, cell_walls, obstacle_walls

DEFAULT_RADIUS = 0.5  # stands in for the smallest unit's when there are no units
CELL_RADII, MAX_CELLS = 4, 256  # the wall index: minimum cell side in unit radii; maximum cells a side
MIN_RADIUS = 1e-4  # in unit radii; a query with a smaller radius is raised to this


class WallQueries:
    """Holds a level's walls and their index. `Navigator` extends it with the mesh, paths and changes."""

    def __init__(
        self, terrain: Terrain, obstacles: Mapping[str, Obstacle], settings: NavigationSettings, radii: Floats
    ) -> None:
        """The units' `radii` set the scale of the grids. A query may use any other radius too."""
        self._heightfield = heightfield = Heightfield(terrain)
        self._bounds = heightfield.low, heightfield.high
        self._has_heights = terrain.heights is not None
        self._smallest = float(np.min(radii)) if len(radii) else min(DEFAULT_RADIUS, heightfield.extent / 50)
        self._settings = settings
        self._owners = {name: number for number, name in enumerate(obstacles, LANDSCAPE + 1)}
        parts = [obstacle_walls(obstacles[name], owner) for name, owner in self._owners.items()]
        self._walls = np.concatenate([self._terrain_walls(), *parts])
        self._grid = self._grid_of(CELL_RADII, MAX_CELLS)
        self._index: WallIndex | None = WallIndex(
            self._walls, self._grid, self._bounds
        )  # None after a change
        self._sight_index: tuple[WallIndex, WallIndex] | None = (
            None  # the index, and one of what blocks sight
        )

    def height_at(self, points: Floats) -> Floats:
        """Return the ground's height [N] at the points [N, 2]. It is finite everywhere."""
        return self._heightfield.height_at(np.asarray(points, float).reshape(-1, 2))

    def clearance(self, points: Floats, reach: Floats | float) -> tuple[Floats, Floats]:
        """Return the signed distance [N] to blocked ground, and the direction [N, 2] away from or out of it.

        The distance is negative inside. A point with nothing in reach gets `reach` and a zero direction.
        """
        places, index = to_points(points), self._wall_index()
        distance, away = np.full(len(places), reach, float), np.zeros(len(places), complex)
        rows = index.near(places, distance.max(initial=0))
        if len(rows):
            epsilon = self._smallest * MIN_RADIUS
            asked = distance[rows]
            gap, away[rows] = index.nearest_wall(places[rows], np.maximum(asked, epsilon))
            distance[rows] = np.minimum(gap, asked)
            rows = rows[(gap < epsilon / 2) | index.inside_polygon(places[rows])]
            if len(rows):
                out = self._nearest_free(places[rows], epsilon) - places[rows]
                distance[rows], away[rows] = epsilon - np.abs(out), unit(out)
        return distance, to_pairs(away)

    def in_sight(self, starts: Floats, ends: Floats, radius: Floats | float) -> Bools:
        """Return [N]: whether a disc can move straight from each start to its end.

        It may touch a wall but not overlap one, even at the start.
        """
        first = to_points(starts)
        return self._wall_index().in_sight(first, to_points(ends), self._radii(radius, len(first)))

    def has_line_of_sight(self, starts: Floats, ends: Floats) -> Bools:
        """Return [N]: whether no obstacle lies between.

        A grid's blocked cells count; slopes and holes do not.
        """
        if not self._sight_index or self._sight_index[0] is not self._wall_index():
            walls = self._walls
            if self._has_heights:
                low, high = self._bounds
                rim = cell_walls(np.ones((1, 1), bool), low, high - low)
                walls = np.concatenate([rim, walls[walls["owner"] != LANDSCAPE]])
            self._sight_index = self._wall_index(), WallIndex(walls, self._grid, self._bounds)
        return self._sight_index[1].in_sight(to_points(starts), to_points(ends), self._radii(0, len(starts)))

    def fits(self, points: Floats, radius: Floats | float) -> Bools:
        """Return [N]: whether a disc can stand at each point, reachable or not."""
        places = to_points(points)
        return self._wall_index().fits(places, self._radii(radius, len(places)))

    def nearest_walkable(self, points: Floats, radius: Floats | float) -> Floats:
        """Return [N, 2]: the nearest points where a disc fits, reachable or not."""
        return to_pairs(self._nearest_free(to_points(points), radius))

    def _is_straight_walk(self, start: complex, end: complex, radius: float) -> bool:
        return bool(self._wall_index().in_sight(np.array([start]), np.array([end]), np.array([radius]))[0])

    def _nearest_free(self, points: Points, radius: Floats | float) -> Points:
        return nearest_free_point(self._wall_index(), points, self._radii(radius, len(points)))

    def _radii(self, radius: Floats | float, count: int) -> Floats:
        return np.maximum(radius, np.full(count, self._smallest * MIN_RADIUS))

    def _wall_index(self) -> WallIndex:
        if self._index is None:
            self._index = WallIndex(self._walls, self._grid, self._bounds)
        return self._index

    def _terrain_walls(self) -> Walls:
        return self._heightfield.walls(self._settings, self._smallest)

    def _grid_of(self, min_radii: float, max_cells: int) -> Grid:
        side = max(min_radii * self._smallest, self._heightfield.extent / max_cells)
        margin = side * (0.5 + 0.5j)
        return Grid.over(self._heightfield.low - margin, self._heightfield.high + margin, side)
