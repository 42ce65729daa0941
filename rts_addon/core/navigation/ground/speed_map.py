"""Roads and mud for the path search: a raster of one layer's speeds, and waypoints along their borders."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points, cut, unit
from ..geometry.grid import Grid
from .edges import Segments, joined

MAX_CELLS = 1024  # a side
MAX_WAYPOINTS, WAYPOINT_RADII = 1500, 5  # about the most that there are; their least spacing
MAX_SAMPLES = 64  # along a straight walk


class SpeedMap:
    """Says how long a straight walk takes, and where a quick path may turn."""

    def __init__(
        self, speed_at: Callable[[Points], Floats], borders: Segments, walls: Segments, radius: float
    ) -> None:
        """The speed changes only at `borders` and `walls`, and is 1 outside the borders' bounding box."""
        corners = np.concatenate(borders)
        low, high = (complex(pick(corners.real), pick(corners.imag)) for pick in (np.min, np.max))
        side = max(radius / 2, max((high - low).real, (high - low).imag) / MAX_CELLS)
        self.low, self.high = low - side * (2 + 2j), high + side * (2 + 2j)
        self._grid = Grid.over(self.low, self.high, side)
        speeds = self._grid.sample(speed_at, *joined(borders, walls))[0]
        self._slowness = (1 / speeds).astype(np.float32)
        self.top_speed = float(speeds.max())
        self.waypoints = self._along(borders, radius)

    def times(self, starts: Points, ends: Points) -> Floats:
        """Return how long each straight walk takes a unit whose speed is 1."""
        lengths = np.abs(ends - starts)
        count = int(min(lengths.max(initial=0) / (2 * self._grid.side) + 2, MAX_SAMPLES))
        points = starts[..., None] + (ends - starts)[..., None] * ((np.arange(count) + 0.5) / count)
        return lengths * self._slowness[self._grid.cell(points)].mean(axis=-1)

    def _along(self, borders: Segments, radius: float) -> Points:
        """Return points just on the faster side of the borders. Corners come first, to outlast thinning."""
        start, end = borders
        spacing = max(WAYPOINT_RADII * radius, np.abs(end - start).sum() / MAX_WAYPOINTS)
        line, points, _ = cut(start, end, (np.abs(end - start) // spacing).astype(np.intp) + 1)
        way = unit(end - start) * max(radius, 1.5 * self._grid.side)
        points = np.concatenate([start - way, end + way, start + way, end - way, points])
        aside = 1j * np.concatenate([way, way, way, way, way[line]])
        left, right = (self._slowness[self._grid.cell(points + side * aside)] for side in (1, -1))
        # A point beyond a border's end goes with the point just before that end.
        count = 2 * len(start)
        left[:count], right[:count] = left[count : 2 * count], right[count : 2 * count]
        points = points + aside * np.where(left < right, 1, -1)
        points = points[
            (left != right) & (self._slowness[self._grid.cell(points)] == np.minimum(left, right))
        ]
        return points[np.sort(np.unique(np.round(points / (0.7 * spacing)), return_index=True)[1])]
