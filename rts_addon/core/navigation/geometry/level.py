"""The scenario's description of a level: its terrain, its obstacles and the navigation settings."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...base.problem import Problem
from ...base.schema import LARGEST, NotNegative, Point, Positive, Range

MAX_CELLS = 4096


@dataclass(frozen=True, eq=False)
class Terrain:
    """The ground: either `bounds`, flat unless it has `heights`, or a `grid` in which `#` is blocked."""

    bounds: tuple[Point, Point] | None = None  # the low and the high corner
    heights: np.ndarray | None = None  # [rows (y), columns (x)] from corner to corner; NaN is a hole
    grid: tuple[str, ...] | None = None
    cell: Positive | None = None  # the side of a grid cell; 1 if left out

    def __post_init__(self) -> None:
        if (self.bounds is None) == (self.grid is None):
            raise Problem("", "needs exactly one of the keys bounds, grid")
        if self.bounds and not all(low < high for low, high in zip(*self.bounds, strict=True)):
            raise Problem("bounds", "the first corner must be below the second in both x and y")
        if self.heights is not None and (self.bounds is None or min(self.heights.shape) < 2):
            raise Problem("heights", "needs bounds, and at least 2 rows of 2")
        rows = self.grid or () if self.heights is None else self.heights
        if len(rows) and max(len(rows), len(rows[0])) > MAX_CELLS:
            raise Problem("grid" if self.grid else "heights", f"has a side of more than {MAX_CELLS} cells")
        if self.grid and max(len(rows), len(rows[0])) * (self.cell or 1) > LARGEST:
            raise Problem("cell", f"makes the map wider than {LARGEST:,.0f}")
        if self.grid is not None and (len({len(row) for row in self.grid}) != 1 or not self.grid[0]):
            raise Problem("grid", "needs rows of one length, and at least one cell")


@dataclass(frozen=True)
class Obstacle:
    """A disc (`radius`), a box (`size`) or any footprint (`outlines`), turned by `angle` about `position`."""

    position: Point
    radius: Positive | None = None
    size: tuple[Positive, Positive] | None = None
    outlines: tuple[tuple[Point, ...], ...] | None = None  # simple polygons, relative to `position`
    angle: float = 0.0
    id: str | None = None

    def __post_init__(self) -> None:
        if sum(shape is not None for shape in (self.radius, self.size, self.outlines)) != 1:
            raise Problem("", "needs exactly one of the keys radius, size, outlines")
        if self.outlines is not None and min(map(len, self.outlines), default=0) < 3:
            raise Problem("outlines", "needs at least one outline, and each needs at least 3 points")


@dataclass(frozen=True)
class NavigationSettings:
    """The limits that decide which terrain can be walked on."""

    slope_limit: Annotated[float, Range(0, 1.57)] = 0.785  # radians
    step_height: NotNegative | None = None  # follows the smallest unit's radius if left out
