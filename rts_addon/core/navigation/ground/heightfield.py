"""The ground of a terrain given as `bounds`, `heights` or a `grid`. It has one floor, and no roads."""

import math
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, any_of
from ...base.geometry2d import Points, spread
from ..geometry.level import NavigationSettings, Terrain
from ..geometry.walls import Walls, cell_walls
from ..geometry.water import in_polygons, shore_walls
from .outlines import Outlines, Seams

FEW = 10  # up to this many heights are found one by one
MAX_WALLS = 8000  # with more walls than this, the default step height is raised
HIGHER_STEPS = (1.5, 2, 3, 4)  # in unit radii


class Heightfield:
    """Answers the questions of `Ground` by bilinear interpolation, and walls off steep or missing cells."""

    layers = 1
    has_speeds = False

    def __init__(self, terrain: Terrain, settings: NavigationSettings, radius: float) -> None:
        """`radius` is the smallest unit's, which is the default step height."""
        self._terrain, self._settings, self._radius = terrain, settings, radius
        self.low, self.high = terrain.corners
        self.extent = terrain.extent
        self.grid_cell = math.inf if terrain.grid is None else terrain.cell or 1.0
        self.step_height = radius if settings.step_height is None else settings.step_height
        self._heights = np.zeros((2, 2)) if terrain.heights is None else _fill_holes(terrain.heights)
        self.is_level = bool(np.ptp(self._heights) == 0)
        self._cell = self._cell_size(*(side - 1 for side in self._heights.shape))

    def height_at(self, points: Points, z: Floats | None = None) -> Floats:
        """Beyond the bounds, the height is the rim's."""
        heights = self._heights
        if self.is_level:
            return np.full(len(points), heights[0, 0])
        if len(points) <= FEW:
            return np.array(self._heights_under(points.tolist()), float)
        rows, columns = heights.shape
        x = np.minimum(np.maximum((points.real - self.low.real) / self._cell.real, 0), columns - 1)
        y = np.minimum(np.maximum((points.imag - self.low.imag) / self._cell.imag, 0), rows - 1)
        column, row = np.minimum(x.astype(np.intp), columns - 2), np.minimum(y.astype(np.intp), rows - 2)
        corner, x, y, height = row * columns + column, x - column, y - row, heights.take
        below = height(corner) * (1 - x) + height(corner + 1) * x
        above = height(corner + columns) * (1 - x) + height(corner + columns + 1) * x
        return below * (1 - y) + above * y

    def _heights_under(self, points: list[complex]) -> list[float]:
        """The same for a few points, without the cost of a numpy call for each step."""
        (rows, columns), height, found = self._heights.shape, self._heights.item, []
        low, width, depth = self.low, self._cell.real, self._cell.imag
        for point in points:
            x, y = (point.real - low.real) / width, (point.imag - low.imag) / depth
            column, x = (0, 0) if not x > 0 else (int(x), x % 1) if x < columns - 1 else (columns - 2, 1)
            row, y = (0, 0) if not y > 0 else (int(y), y % 1) if y < rows - 1 else (rows - 2, 1)
            corner = row * columns + column
            below = height(corner) * (1 - x) + height(corner + 1) * x
            above = height(corner + columns) * (1 - x) + height(corner + columns + 1) * x
            found.append(below * (1 - y) + above * y)
        return found

    def has_ground(self, points: Points) -> Bools:
        """Whether each point is within the bounds, and not over a hole."""
        size = self.high - self.low
        x, y = (points.real - self.low.real) / size.real, (points.imag - self.low.imag) / size.imag
        found = (np.minimum(x, y) >= 0) & (np.maximum(x, y) <= 1)
        if (heights := self._terrain.heights) is not None:
            row, column = (np.array([y[found], x[found]]).T * np.subtract(heights.shape, 1)).round().T
            found[found] = np.isfinite(heights[row.astype(np.intp), column.astype(np.intp)])
        return found

    def exact_height_at(self, points: Points, z: Floats) -> Floats:
        return self.height_at(points, z)

    def top_at(self, points: Points) -> Floats:
        return self.height_at(points)

    def is_water(self, points: Points) -> Bools:
        return in_polygons(self._terrain, points)

    def stand_at(self, points: Points, z: Floats | None = None) -> tuple[Floats, Floats]:
        return self.height_at(points), np.ones(len(points))

    def step_to(self, points: Points, z: Floats) -> tuple[Floats, float]:
        return self.height_at(points), 1.0

    def blocks_sight(self, starts: Floats, ends: Floats) -> Bools:
        """Samples each line about once a cell. A grid's blocked cells are walls, and are left to those."""
        cell, floor = self._cell, self._heights.item(0)
        if self.is_level and not any_of(np.minimum(starts[:, 2], ends[:, 2]) < floor):
            return np.zeros(len(starts), bool)
        counts = (np.hypot(*(ends - starts)[:, :2].T) // min(cell.real, cell.imag)).astype(np.intp) + 1
        line, number = spread(counts)
        x, y, z = (starts[line] + (ends - starts)[line] * ((number + 0.5) / counts[line])[:, None]).T
        return np.bincount(line[z < self.height_at(x + 1j * y)], minlength=len(starts)) > 0

    def is_plain_between(self, starts: Points, ends: Points) -> Bools:
        return np.ones(len(starts), bool)

    def height_class(self, height: float) -> int:
        return 0

    def speed_map(self, layer: int) -> None:
        return None

    def outlines(self, layer: int, height: float) -> Outlines:
        walls = np.concatenate([self._walls, shore_walls(self._terrain)])
        return Outlines(walls, Seams(np.zeros(0, complex), np.zeros(0, complex), np.zeros(0)))

    @cached_property
    def _walls(self) -> Walls:
        """The walls round the map, its blocked cells, its holes and its steep ground."""
        settings, smallest = self._settings, self._radius
        if self._terrain.grid is not None:
            return self._outline(self._terrain.free_cells)
        if self._terrain.heights is None:
            return self._outline(np.ones((1, 1), bool))
        banks = self._banks(self._terrain.heights, settings.slope_limit)
        if settings.step_height is not None:
            return self._outline(banks <= settings.step_height)
        exact = self._outline(banks <= smallest)
        if len(exact) <= MAX_WALLS:
            return exact
        # Ground that is speckled with bumps would take seconds to mesh, and trip units at every step.
        for radii in HIGHER_STEPS:
            if len(walls := self._outline(banks <= radii * smallest)) <= MAX_WALLS:
                break
        return walls if len(walls) < len(exact) / 2 else exact

    def _outline(self, free: Bools) -> Walls:
        return cell_walls(free, self.low, self._cell_size(*free.shape))

    def _cell_size(self, rows: int, columns: int) -> complex:
        size = self.high - self.low
        return complex(size.real / columns, size.imag / rows)

    def _banks(self, heights: Floats, slope_limit: float) -> Floats:
        """Return the height of the steep bank that each cell is part of: 0 if gentle, inf at a hole."""
        along_x, along_y = np.diff(heights, axis=1), np.diff(heights, axis=0)
        rise_x, rise_y = (along_x[1:] + along_x[:-1]) / 2, (along_y[:, 1:] + along_y[:, :-1]) / 2
        cell = self._cell_size(*rise_x.shape)
        slope_x, slope_y = np.abs(rise_x) / cell.real, np.abs(rise_y) / cell.imag
        steep = np.hypot(slope_x, slope_y) > math.tan(slope_limit)
        bank = np.where(slope_x > slope_y, _bank_heights(rise_x, steep), _bank_heights(rise_y.T, steep.T).T)
        return np.where(np.isfinite(rise_x), np.where(steep, bank, 0), np.inf)


def _bank_heights(rise: Floats, steep: Bools) -> Floats:
    """Return, per cell, the total rise of the run of steep cells in its row that slope the same way."""
    rise = np.where(steep, rise, 0)
    run = np.cumsum(np.diff(np.sign(rise), axis=1, prepend=2) != 0)
    return np.abs(np.bincount(run, rise.ravel()))[run].reshape(rise.shape)


def _fill_holes(heights: Floats) -> Floats:
    """Give each hole the nearest height in its row, or failing that in its column."""
    for _ in range(2):
        known = np.isfinite(heights)
        if not known.all():
            count = heights.shape[1]
            column = np.arange(count)
            before = np.maximum.accumulate(np.where(known, column, -count), axis=1)
            after = np.minimum.accumulate(np.where(known, column, 2 * count)[:, ::-1], axis=1)[:, ::-1]
            nearest = np.where(column - before <= after - column, before, after)
            heights = np.take_along_axis(heights, np.clip(nearest, 0, count - 1), axis=1)
        heights = heights.T
    return np.ascontiguousarray(np.nan_to_num(heights), float)
