"""Defines a demo's terrain, in metres. The camera looks along +Y, so what is tall stands at the back."""

from dataclasses import dataclass

import numpy as np

from ....core.base.arrays import Floats
from ....core.base.geometry2d import Points, nearest_on, to_points

Spot = tuple[float, float]
Line = tuple[Spot, ...]

WATER_LEVEL, MEADOW_LEVEL = 0.25, 0.8  # above the viewport's floor grid, which would show through
ROAD_WIDTH, STREAM_WIDTH = 2.8, 3.4
BANK, BEACH = 2.2, 0.7  # from the water's edge to the top of its bank, and to the end of its sand
FAR = 1e3


@dataclass(frozen=True)
class DemoTerrain:
    """An analytic height field, with signed distances to its roads, water and edge."""

    size: Spot  # of the part that is played on, round the origin
    hills: tuple[tuple[Spot, float, float], ...] = ()  # top, rise and reach
    clearings: tuple[tuple[Spot, float], ...] = ()  # middle and radius
    ponds: tuple[tuple[Spot, float], ...] = ()
    roads: tuple[Line, ...] = ()
    streams: tuple[Line, ...] = ()
    facet: float = 1.2  # between the ground's vertices
    surroundings: float = 55.0  # how far the land goes on beyond that part

    def height(self, points: Points) -> Floats:
        x, y = points.real, points.imag
        swell = 0.3 * np.sin(0.3 * x + 1.0) * np.cos(0.27 * y) + 0.12 * np.sin(0.35 * x + 0.5 * y)
        for top, rise, reach in self.hills:
            swell += rise * np.exp(-((np.abs(points - complex(*top)) / reach) ** 2))
        swell *= _eased(_to_discs(points, self.clearings) / 5 + 0.4)
        rolling = 1 + 0.5 * np.sin(0.16 * x) * np.sin(0.13 * y + 1)
        uplands = 0.13 * np.maximum(self.to_edge(points), 0) * rolling * _eased(y / self.size[1] + 0.7)
        ashore = self.to_water(points)
        land = MEADOW_LEVEL + (swell + uplands) * _eased(ashore / 8)
        return np.asarray(WATER_LEVEL + (land - WATER_LEVEL) * _eased(ashore / BANK))

    def on_ground(self, spot: Spot) -> tuple[float, float, float]:
        return *spot, float(self.height(to_points([spot]))[0])

    def to_edge(self, points: Points) -> Floats:
        """Returns a rough distance that is negative inside, as the other `to_` methods do."""
        return np.maximum(np.abs(points.real) - self.size[0] / 2, np.abs(points.imag) - self.size[1] / 2)

    def to_water(self, points: Points) -> Floats:
        to_stream = _to_lines(points, self.streams) - STREAM_WIDTH / 2
        return np.minimum(to_stream, _to_discs(points, self.ponds) + 1.5 * _ragged(points / 2))

    def to_road(self, points: Points) -> Floats:
        return _to_lines(points, self.roads) - ROAD_WIDTH / 2

    def to_sand(self, points: Points) -> Floats:
        to_road = self.to_road(points)
        trodden = np.minimum(
            to_road + 0.4 * _ragged(points), _to_discs(points, self.clearings) + _ragged(points)
        )
        return np.minimum(trodden, self.to_water(points) - BEACH)


def rounded(line: Line) -> Points:
    """Smooth a polyline by two rounds of Chaikin's corner cutting."""
    points = to_points(line)
    for _ in range(2):
        cuts = points[:-1, None] + np.diff(points)[:, None] * (0.25, 0.75)
        points = np.concatenate([points[:1], cuts.ravel(), points[-1:]])
    return points


def _to_lines(points: Points, lines: tuple[Line, ...]) -> Floats:
    distance, column = np.full(len(points), FAR), points[:, None]
    for line in map(rounded, lines):
        distance = np.minimum(distance, np.abs(nearest_on(line[:-1], line[1:], column) - column).min(axis=1))
    return distance


def _to_discs(points: Points, discs: tuple[tuple[Spot, float], ...]) -> Floats:
    distances = [np.abs(points - complex(*middle)) - radius for middle, radius in discs]
    return np.asarray(np.min([np.full(len(points), FAR), *distances], axis=0))


def _ragged(points: Points) -> Floats:
    return np.asarray(0.3 * np.sin(1.1 * points.real) + 0.3 * np.sin(0.9 * points.imag + 0.4 * points.real))


def _eased(share: Floats) -> Floats:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)
