"""The one door to navigation."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from .blocked import Blocked
from .escape import nearest_fit
from .grid import Grid
from .ground import NavigationSettings, Obstacle, Terrain
from .landscape import Landscape
from .plane import to_pairs, to_points, unit
from .walls import LANDSCAPE, obstacle_walls


@dataclass(frozen=True)
class Path:
    corners: Floats  # [K, 2], both ends included
    complete: bool  # if not, the last corner is the nearest reachable point


def _each(value: Floats | float, count: int) -> Floats:
    return np.broadcast_to(np.asarray(value, float), count)


class Navigator:
    def __init__(
        self, terrain: Terrain, obstacles: Mapping[str, Obstacle], settings: NavigationSettings, radii: Floats
    ) -> None:
        self.version = 0
        self.work_done = 0
        self._land = Landscape(terrain)
        self._scale = float(np.min(radii)) if len(radii) else 0.5
        size = self._land.high - self._land.low
        side = max(2 * self._scale, size.real / 256, size.imag / 256)
        self._grid = Grid.over(self._land.low - side * (1 + 1j), self._land.high + side * (1 + 1j), side)
        self._obstacles = dict(obstacles)
        self._cover = (0j, np.inf)
        self.retune(settings)

    def retune(self, settings: NavigationSettings) -> None:
        step = self._scale if settings.step_height is None else settings.step_height
        self._land_walls = self._land.walls(settings.slope_limit, step)
        self._changed()

    def place(self, name: str, obstacle: Obstacle) -> None:
        self._obstacles[name] = obstacle
        self._changed()

    def remove(self, name: str) -> None:
        if self._obstacles.pop(name, None):
            self._changed()

    def _changed(self) -> None:
        parts = [obstacle_walls(obstacle, LANDSCAPE + 1) for obstacle in self._obstacles.values()]
        self._walls = np.concatenate([self._land_walls, *parts])
        self._blocked = Blocked(self._walls, self._grid)
        self.version += 1

    def cover(self, centre: Floats, radius: float) -> None:
        self._cover = (complex(*centre), radius)

    def step(self) -> None:
        """Every change takes effect at once."""

    def mesh_lines(self) -> Floats:
        return to_pairs(np.stack([self._walls["start"], self._walls["end"]], axis=1))

    def height_at(self, points: Floats) -> Floats:
        return self._land.height_at(np.asarray(points, float).reshape(-1, 2))

    def clearance(self, points: Floats, reach: Floats | float) -> tuple[Floats, Floats]:
        spots, blocked = to_points(points), self._blocked
        distance, away = _each(reach, len(spots)).copy(), np.zeros(len(spots), complex)
        rows = blocked.near(spots, distance.max(initial=0))
        if len(rows):
            distance[rows], away[rows] = blocked.nearest_wall(spots[rows], distance[rows])
            hair = self._scale * 1e-4
            rows = rows[(distance[rows] < hair / 2) | blocked.in_outline(spots[rows])]
            if len(rows):
                out = nearest_fit(blocked, spots[rows], _each(hair, len(rows))) - spots[rows]
                distance[rows], away[rows] = hair - np.abs(out), unit(out)
        return distance, to_pairs(away)

    def in_sight(self, starts: Floats, ends: Floats, radius: Floats | float) -> Bools:
        return self._blocked.in_sight(to_points(starts), to_points(ends), _each(radius, len(starts)))

    def nearest_walkable(self, points: Floats, radius: Floats | float) -> Floats:
        return to_pairs(nearest_fit(self._blocked, to_points(points), _each(radius, len(points))))

    def reachable(self, start: Floats, points: Floats, radius: float) -> Bools:
        found = self._blocked.fits(to_points(points), _each(radius, len(points)))
        hidden = found & ~self.in_sight(np.broadcast_to(start, np.shape(points)), points, radius)
        found[hidden] = [self.find_path(start, point, radius).complete for point in points[hidden]]
        return found

    def find_path(self, start: Floats, goal: Floats, radius: float) -> Path:
        wanted = to_points([start, goal])
        ends = nearest_fit(self._blocked, wanted, _each(radius, 2))
        ring = np.exp(1j * np.pi / 4 * np.arange(8)) * 1.09
        nodes = (self._walls["start"][:, None] + (self._walls["radius"][:, None] + radius) * ring).ravel()
        nodes = np.concatenate([ends, nodes[self._blocked.fits(nodes, _each(radius, len(nodes)))]])
        before: dict[int, int] = {}
        queue = [(0.0, 0.0, 0, 0)]
        while queue and 1 not in before:
            _, cost, node, parent = heapq.heappop(queue)
            if node not in before:
                before[node] = parent
                self.work_done += len(nodes)
                seen = self._blocked.in_sight(
                    np.full(len(nodes), nodes[node]), nodes, _each(radius, len(nodes))
                )
                for other in np.flatnonzero(seen).tolist():
                    total = cost + abs(nodes[other] - nodes[node])
                    heapq.heappush(queue, (total + abs(nodes[other] - ends[1]), total, other, node))
        chain = [1 if 1 in before else min(before, key=lambda node: abs(nodes[node] - ends[1]))]
        while len(chain) < 2 or chain[-1]:
            chain.append(before[chain[-1]])
        corners = [wanted[0]] * bool(wanted[0] != ends[0]) + list(nodes[chain[::-1]])
        return Path(to_pairs(corners), bool(corners[-1] == wanted[1]))
