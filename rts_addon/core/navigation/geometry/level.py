"""The scenario's description of a level: its terrain, its obstacles and the navigation settings."""

from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from functools import cached_property
from typing import Annotated

import numpy as np

from ...base.arrays import Bools
from ...base.problem import Problem
from ...base.schema import LARGEST, NotNegative, Packed, Place, Point, Positive, Range

MAX_CELLS = 4096
MAX_GRID_CORNERS = 700_000
MAX_TRIANGLES = 4_000_000
MAX_SPEED_FACTOR = 10


class Medium(IntEnum):
    """What a unit moves on or in. Each has its own walls and paths."""

    LAND = 0
    WATER = 1
    AIR = 2


@dataclass(frozen=True, eq=False)
class TerrainMesh:
    """Ground as any soup of triangles, which may lie above each other and face either way."""

    vertices: Annotated[np.ndarray, Packed("<f4", 3, 3 * MAX_TRIANGLES)]
    triangles: Annotated[np.ndarray, Packed("<i4", 3, MAX_TRIANGLES)]  # indices into `vertices`
    speeds: Annotated[np.ndarray, Packed("<f4", 1, MAX_TRIANGLES)] | None = None  # by triangle; 0 is no-go
    water: Annotated[np.ndarray, Packed("<i4", 1, MAX_TRIANGLES)] | None = None  # by triangle; 1 is water

    def __post_init__(self) -> None:
        for name, dtype in (("vertices", "<f4"), ("triangles", "<i4"), ("speeds", "<f4"), ("water", "<i4")):
            if getattr(self, name) is not None:
                array = np.array(getattr(self, name), dtype)
                array.flags.writeable = False
                object.__setattr__(self, name, array)
        if len(self.triangles) > MAX_TRIANGLES:
            remedy = "Decimate it, or leave detail that nobody walks on untagged"
            raise Problem("triangles", f"{len(self.triangles):,} are more than {MAX_TRIANGLES:,}", remedy)
        if not len(self.triangles) or self.triangles.min() < 0 or self.triangles.max() >= len(self.vertices):
            raise Problem("triangles", "needs at least one, and each has to name three of the vertices")
        if not (np.abs(self.vertices) <= LARGEST).all():
            raise Problem("vertices", f"holds NaN or a number beyond {LARGEST:.10g}")
        if not all(np.ptp(self.vertices[:, axis][self.triangles]) for axis in (0, 1)):
            raise Problem("triangles", "has no faces to walk on", "Give it a face that looks upwards")
        if self.speeds is not None and len(self.speeds) != len(self.triangles):
            raise Problem("speeds", f"needs {len(self.triangles)} numbers, one for each triangle")
        if self.speeds is not None and not ((self.speeds >= 0) & (self.speeds <= MAX_SPEED_FACTOR)).all():
            raise Problem("speeds", f"needs factors from 0 to {MAX_SPEED_FACTOR}")
        if self.water is not None and (len(self.water) != len(self.triangles) or (self.water >> 1).any()):
            raise Problem("water", f"needs a 0 or a 1 for each of the {len(self.triangles)} triangles")


@dataclass(frozen=True, eq=False)
class Terrain:
    """The ground: a `mesh`, or `bounds`, flat unless they have `heights`, or a `grid` where `#` blocks."""

    bounds: tuple[Point, Point] | None = None  # the low and the high corner
    heights: np.ndarray | None = None  # [rows (y), columns (x)] from corner to corner; NaN is a hole
    grid: tuple[str, ...] | None = None
    cell: Positive | None = None  # the side of a grid cell; 1 if left out
    mesh: TerrainMesh | None = None
    water: tuple[tuple[Point, ...], ...] | None = None  # simple polygons. A mesh marks its triangles instead

    @cached_property
    def has_water(self) -> bool:
        return bool(self.water or (self.mesh and self.mesh.water is not None and self.mesh.water.any()))

    @cached_property
    def corners(self) -> tuple[complex, complex]:
        """The low and the high corner of the map."""
        if self.mesh:
            x, y = self.mesh.vertices[:, 0], self.mesh.vertices[:, 1]
            return complex(x.min(), y.min()), complex(x.max(), y.max())
        if self.bounds:
            return complex(*self.bounds[0]), complex(*self.bounds[1])
        rows = self.grid or ()
        return 0j, complex(len(rows[0]), len(rows)) * (self.cell or 1.0)

    @cached_property
    def free_cells(self) -> Bools:
        """[rows, columns]: the cells of a `grid` that are not blocked."""
        rows = self.grid or ()
        letters = np.frombuffer("".join(rows).encode("ascii", "replace"), np.uint8)
        return letters.reshape(len(rows), -1) != ord("#")

    @property
    def extent(self) -> float:
        """The longer side of the map."""
        size = self.corners[1] - self.corners[0]
        return max(size.real, size.imag)

    def __post_init__(self) -> None:
        if sum(form is not None for form in (self.bounds, self.grid, self.mesh)) != 1:
            raise Problem("", "needs exactly one of the keys bounds, grid, mesh")
        if self.water and self.mesh:
            raise Problem("water", "polygons do not go with a mesh", "Mark its triangles in mesh.water")
        if self.water and min(len(set(outline)) for outline in self.water) < 3:
            raise Problem("water", "each outline needs at least 3 different points")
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
        if self.grid is not None and (corners := _corners(self.free_cells)) > MAX_GRID_CORNERS:
            fault = f"its walls have {corners:,} corners, and the limit is {MAX_GRID_CORNERS:,}"
            raise Problem("grid", fault, "Use a smaller part of it")


def _corners(free: Bools) -> int:
    """Count the lattice points at which the outline of the free cells turns."""
    cells = np.pad(free, 1).view(np.int8)
    return int(np.count_nonzero(np.diff(np.diff(cells, axis=0), axis=1)))


@dataclass(frozen=True)
class Footprint:
    """A disc (`radius`), a box (`size`) or polygons (`outlines`), turned by `angle` about `position`.

    It blocks the floors between the heights `floors`, or else the one that `position` names, or else all.
    """

    position: Place
    radius: Positive | None = None
    size: tuple[Positive, Positive] | None = None
    outlines: tuple[tuple[Point, ...], ...] | None = None  # simple polygons, relative to `position`
    angle: float = 0.0
    _: KW_ONLY
    floors: tuple[float, float] | None = None
    clearance: NotNegative | None = None  # units no taller than this pass under it

    def __post_init__(self) -> None:
        if sum(shape is not None for shape in (self.radius, self.size, self.outlines)) != 1:
            raise Problem("", "needs exactly one of the keys radius, size, outlines")
        if self.outlines is not None and min(map(len, self.outlines), default=0) < 3:
            raise Problem("outlines", "needs at least one outline, and each needs at least 3 points")


@dataclass(frozen=True)
class Obstacle(Footprint):
    """Something in the way: a footprint, and further `parts` such as a lintel or an upper storey."""

    id: str | None = None
    parts: tuple[Footprint, ...] | None = None
    top: float | None = None  # the z of its highest point, over which flyers keep their altitude


@dataclass(frozen=True)
class NavigationSettings:
    """The limits that decide which terrain can be walked on."""

    slope_limit: Annotated[float, Range(0, 1.57)] = 0.785  # radians
    step_height: NotNegative | None = None  # follows the smallest unit's radius if left out
    strict_range: bool = False  # a unit beyond the Caravan's range gets no path, and stays
