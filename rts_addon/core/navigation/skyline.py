"""The skyline: how high the terrain and the obstacles reach, for flyers to keep over them."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Floats
from ..base.geometry2d import Points, cross, unique_pairs
from .geometry.grid import Grid
from .geometry.level import Obstacle
from .geometry.wall_index import WallIndex
from .geometry.walls import LANDSCAPE, obstacle_walls, rim_walls
from .ground.ground import Ground
from .layers.obstacle_layers import footprints_of

CELLS = 128  # a side, of the index
SAMPLES = np.array([0, 0.5, 1])  # shares of a line at which the terrain is measured


class Skyline:
    """Finds the highest thing under a line. It never changes, and is built anew when an obstacle does."""

    def __init__(self, ground: Ground, obstacles: Iterable[Obstacle]) -> None:
        self._ground = ground
        tall = [obstacle for obstacle in obstacles if obstacle.top is not None]
        self._tops = np.array([-np.inf, *(obstacle.top for obstacle in tall)], float)  # by owner
        walls = [
            obstacle_walls(footprint, owner)
            for owner, obstacle in enumerate(tall, LANDSCAPE + 1)
            for footprint in footprints_of(obstacle)
        ]
        side, bounds = ground.extent / CELLS, (ground.low, ground.high)
        grid = Grid.over(ground.low - side * (1 + 1j), ground.high + side * (1 + 1j), side)
        self._index = WallIndex(np.concatenate([rim_walls(*bounds), *walls]), grid, bounds) if tall else None

    def top_along(self, starts: Points, ends: Points, radius: Floats) -> Floats:
        """Return the height of the highest thing under each disc that is swept from a start to its end."""
        points = starts + (ends - starts) * SAMPLES[:, None]
        top = self._ground.top_at(points.ravel()).reshape(points.shape).max(axis=0)
        if index := self._index:
            line, piece = index.swept_hits(starts, ends, radius)
            np.maximum.at(top, line, self._tops[index.walls["owner"][index.wall[piece]]])
            if len(inside := np.flatnonzero(index.inside_polygon(starts))):
                top[inside] = np.maximum(top[inside], self._roofs(index, starts[inside]))
        return top

    def _roofs(self, index: WallIndex, points: Points) -> Floats:
        """Return the top of the highest polygon round each point, by the winding numbers along a ray."""
        ends = points + 2 * self._ground.extent
        line, piece = index.swept_hits(points, ends, np.full(len(points), 1e-6 * index.grid.side))
        line, wall = unique_pairs(line, index.wall[piece], len(index.walls))
        walls = index.walls[wall]
        start, end = walls["start"] - points[line], walls["end"] - points[line]
        rises = (end.imag > 0).astype(int) - (start.imag > 0)
        keys, crossing = np.unique(line * len(self._tops) + walls["owner"], return_inverse=True)
        windings = np.bincount(crossing, rises * (rises * cross(start, end) > 0), len(keys))
        line, owner = np.divmod(keys[windings != 0], len(self._tops))
        top = np.full(len(points), -np.inf)
        np.maximum.at(top, line, self._tops[owner])
        return top
