"""One layer's navigation mesh and the paths on it: a plain 2D map.

Paths come from the mesh, which catches up with changes in `step`. The queries inherited from `WallQueries`
use the walls themselves, and see every change at once.
"""

import copy
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools
from ...base.geometry2d import Points, unit
from ...base.problem import Problem
from ..geometry.buried_walls import buried_walls
from ..geometry.walls import Walls
from ..ground.ground import Ground
from ..ground.mesh_ground import MeshGround
from ..navmesh.mesh import NavMesh
from ..navmesh.tile_cache import TileCache
from ..pathfinding.pathfinder import Pathfinder
from ..pathfinding.reachability import Region
from .wall_queries import WallQueries

TILE_RADII, MAX_TILES = 24, 96  # minimum tile side in unit radii; maximum tiles a side
MAX_WALLS = 200_000  # in one layer, of the terrain and the obstacles together
MAX_GRID_WALLS = 60_000  # a `grid` with more gets no mesh, and is searched by its cells
MARGIN_RADII = 3  # of the largest unit: how far the mesh reaches beyond what it has to cover


@dataclass(frozen=True)
class UnitSizes:
    """The smallest and the largest radius of a play's units."""

    smallest: float
    largest: float


class NavLayer(WallQueries):
    """Owns one layer's mesh. The first layer's covers the map, and the others' only where they are needed."""

    def __init__(
        self, ground: Ground, number: int, height: float, obstacles: Walls, sizes: UnitSizes, rolls: bool
    ) -> None:
        """If it `rolls` with a Caravan, the mesh is not built until `cover` says where."""
        super().__init__(ground, number, height, obstacles, sizes.smallest)
        self._margin = MARGIN_RADII * sizes.largest
        self._disc: tuple[complex, float] | None = None  # the centre and radius that the mesh covers
        self.pathfinder, self.spare_pathfinder = Pathfinder(), Pathfinder()
        grid = self._grid_of(TILE_RADII, MAX_TILES)
        wanted = np.ones(grid.rows * grid.columns, bool)
        self.has_mesh = len(self._walls) <= (MAX_WALLS if np.isinf(ground.grid_cell) else MAX_GRID_WALLS)
        if not self.has_mesh and np.isinf(ground.grid_cell):
            fault = f"it has {len(self._walls):,} walls, and the limit is {MAX_WALLS:,}"
            raise Problem("level", fault, "Raise Step Height or Slope Limit, or tag less of it")
        if number and isinstance(ground, MeshGround):
            centres = grid.centres(np.arange(len(wanted)))
            wanted = ground.layering.needed(centres, centres, grid.side / 2 + self._margin)[number]
        self.tiles = TileCache(grid, min(sizes.smallest, ground.grid_cell), wanted)
        self._is_buried = buried_walls(self._walls)  # and so left out of the mesh
        if self.has_mesh:
            self.tiles.add(self._walls[~self._is_buried])
        if not rolls:
            self.tiles.build()

    @property
    def mesh(self) -> NavMesh:
        return self.tiles.mesh

    def caches(self) -> list[object]:
        """Return the data that is rebuilt on demand, which a copy of the world may replace with None."""
        return [cache for cache in (self._index, self._sight_index) if cache]

    def scratch_copy(self) -> "NavLayer":
        """Return a copy whose mesh may be extended without affecting the game."""
        twin = copy.copy(self)
        twin.tiles, twin.pathfinder = self.tiles.copy(), Pathfinder()
        return twin

    def replace(self, owner: int, walls: Walls) -> bool:
        """Give one obstacle new walls, or none. Return whether that changed anything."""
        owned = self._walls["owner"] == owner
        if np.array_equal(self._walls[owned], walls):
            return False
        self._walls = np.concatenate([self._walls[~owned], walls])
        self._index = self._sight_index = None
        self.tiles.remove(owner)
        self.tiles.add(walls)
        self._is_buried = np.append(self._is_buried[~owned], np.zeros(len(walls), bool))
        if owned.any() and self._is_buried.any():
            self._unearth()
        return True

    def _unearth(self) -> None:
        """Put the walls into the mesh that an obstacle which is gone has laid bare."""
        buried, owners = self._is_buried & buried_walls(self._walls), self._walls["owner"]
        changed, self._is_buried = np.unique(owners[self._is_buried & ~buried]), buried
        for owner in changed.tolist():
            self.tiles.remove(owner)
        self.tiles.add(self._walls[np.isin(owners, changed) & ~buried])

    def cover(self, centre: complex, radius: float) -> bool:
        """Limit the mesh to a disc. The first call rebuilds it at once, and returns True."""
        first, self._disc = self._disc is None, (centre, radius)
        self.tiles.cover(centre, radius + self._margin)
        if first:
            self.tiles.rebuild_covered()
        return first

    def region(self, start: complex, radius: float) -> Region:
        """Return the triangles that a unit can reach from a free point."""
        return self.pathfinder.region(self.mesh, start, radius)

    def connected(self, start: complex, points: Points, radius: float) -> Bools:
        """Whether a unit can get to each point from a free one, and stand there."""
        found = self.fits(points, radius) & self.tiles.covers(points, radius)
        if found.any():
            found[found] = self.pathfinder.connected(
                self.mesh, self.wall_index(), start, points[found], radius
            )
        return found

    def corners_between(self, start: complex, goal: complex, radius: float) -> list[complex] | None:
        """Return the shortest path between two free points, or None if the mesh has none."""
        return self.pathfinder.find_corners(self.mesh, start, goal, radius)

    def nearest_reachable(self, start: complex, goal: complex, radius: float) -> complex:
        return self.pathfinder.nearest_reachable(self.mesh, self.wall_index(), start, goal, radius)

    def nearest_covered(self, point: complex, radius: float) -> complex:
        """Return the nearest free point, moved into the Caravan's range if the mesh does not cover it."""
        points = self.nearest_free(np.array([point]), radius)
        if self._disc and not self.tiles.covers(points, radius)[0]:
            centre, reach = self._disc
            points = self.nearest_free(centre + unit(points - centre) * reach, radius)
        return complex(points[0])

    def open_lines(self) -> Points:
        """Return [E, 2]: the mesh's edges that lie on open ground, less their parts inside discs."""
        lines = self.mesh.lines()
        middle, sideways = lines.mean(axis=1), unit(lines[:, 1] - lines[:, 0]) * (0.01j * self._smallest)
        sides = np.concatenate([middle + sideways, middle - sideways])
        walkable = self.fits(sides, 0) & self.tiles.covers(sides, 0)
        return lines[walkable[: len(lines)] | walkable[len(lines) :]]
