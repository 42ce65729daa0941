"""Exact queries about one layer: clearance, straight walks, line of sight and free points.

They are answered from the walls and not from the navigation mesh, so they see every change at once.
"""

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points, unit
from ..geometry.free_point import nearest_free_point
from ..geometry.grid import Grid
from ..geometry.level_cache import level_cache
from ..geometry.wall_index import FEW, FloorMask, WallIndex
from ..geometry.walls import LANDSCAPE, SHORE, Walls, rim_walls
from ..ground.ground import Ground
from ..ground.mesh_ground import MeshGround
from ..pathfinding.pathfinder import Pathfinder

CELL_RADII, MAX_CELLS = 4, 256  # the wall index: minimum cell side in unit radii; maximum cells a side
MIN_RADIUS = 1e-4  # in unit radii; a query with a smaller radius is raised to this


class WallQueries:
    """Holds one layer's walls for one height of unit, and their index. `NavLayer` adds the mesh and paths."""

    pathfinder: Pathfinder  # which counts the work

    def __init__(self, ground: Ground, number: int, height: float, obstacles: Walls, smallest: float) -> None:
        """The `smallest` unit's radius sets the scale of the grids. A query may use any other radius too."""
        self._ground, self.number, self.height, self._smallest = ground, number, height, smallest
        self._bounds = ground.low, ground.high
        self._walls = np.concatenate([ground.outlines(number, height).walls, obstacles])
        self._grid = self._grid_of(CELL_RADII, MAX_CELLS)
        self._floor = _floor_mask(ground, number, height, self._grid)
        self._index: WallIndex | None = None  # None after a change
        self._sight_index: WallIndex | None = None  # of the walls that block sight, where not all do
        terrain = ground.outlines(number, height).walls
        self._all_block_sight = not self._floor and np.array_equal(self._opaque(terrain), terrain)
        self.wall_index()
        self._index_for_sight()

    def clearance(self, points: Points, reach: Floats | float) -> tuple[Floats, Points]:
        """Return the signed distance to blocked ground, and the direction away from or out of it."""
        index, reach = self.wall_index(), np.zeros(len(points)) + reach
        if len(points) <= FEW:
            return self._clearance(points, reach)
        away = np.zeros(len(points), complex)
        if len(rows := index.near(points, reach.max())):
            reach[rows], away[rows] = self._clearance(points[rows], reach[rows])
        return reach, away

    def _clearance(self, points: Points, reach: Floats) -> tuple[Floats, Points]:
        index, epsilon = self.wall_index(), self._smallest * MIN_RADIUS
        gap, away = index.nearest_wall(points, np.maximum(reach, epsilon))
        distance = np.minimum(gap, reach)
        if len(rows := ((gap < epsilon / 2) | index.inside_polygon(points)).nonzero()[0]):
            out = self.nearest_free(points[rows], epsilon) - points[rows]
            distance[rows], away[rows] = epsilon - np.abs(out), unit(out)
        return distance, away

    def in_sight(self, starts: Points, ends: Points, radius: Floats | float) -> Bools:
        """Whether a disc can move straight from each start to its end."""
        return self.wall_index().in_sight(starts, ends, self._radii(radius, len(starts)), self.pathfinder)

    def no_obstacle_between(self, starts: Points, ends: Points) -> Bools:
        """Whether no obstacle or blocked cell of a grid lies between. Other walls do not count."""
        return self._index_for_sight().in_sight(starts, ends, self._radii(0, len(starts)))

    def fits(self, points: Points, radius: Floats | float) -> Bools:
        """Whether a disc can stand at each point, reachable or not."""
        return self.wall_index().fits(points, self._radii(radius, len(points)))

    def nearest_free(self, points: Points, radius: Floats | float) -> Points:
        """Return the nearest points where a disc fits, reachable or not."""
        return nearest_free_point(self.wall_index(), points, self._radii(radius, len(points)))

    def wall_index(self) -> WallIndex:
        if self._index is None:
            self._index = WallIndex(self._walls, self._grid, self._bounds, self._floor)
        return self._index

    def _index_for_sight(self) -> WallIndex:
        if self._all_block_sight:
            return self.wall_index()
        if self._sight_index is None:
            self._sight_index = WallIndex(self._opaque(self._walls), self._grid, self._bounds)
        return self._sight_index

    def _opaque(self, walls: Walls) -> Walls:
        """Return the walls that block sight. The ground itself tells where a cliff does."""
        walls = walls[walls["owner"] != SHORE]
        if np.isinf(self._ground.grid_cell):
            return np.concatenate([rim_walls(*self._bounds), walls[walls["owner"] != LANDSCAPE]])
        return walls

    def _radii(self, radius: Floats | float, count: int) -> Floats:
        return np.maximum(radius, self._smallest * MIN_RADIUS, out=np.empty(count))

    def _grid_of(self, min_radii: float, max_cells: int) -> Grid:
        side = max(min_radii * self._smallest, self._ground.extent / max_cells)
        margin = side * (0.5 + 0.5j)
        return Grid.over(self._ground.low - margin, self._ground.high + margin, side)


@level_cache(8)
def _floor_mask(ground: Ground, layer: int, height: float, grid: Grid) -> FloorMask | None:
    """Return what tells where a layer of a mesh has no floor. Other terrains' walls tell that themselves."""
    if not isinstance(ground, MeshGround):
        return None
    walls = ground.outlines(layer, height).walls

    def has_floor(points: Points) -> Bools:
        return ground.has_floor(points, layer, height)

    is_all_floor = walls["closed"].all() and has_floor(np.array([(ground.low + ground.high) / 2]))[0]
    return None if is_all_floor else FloorMask(has_floor, walls, grid)
