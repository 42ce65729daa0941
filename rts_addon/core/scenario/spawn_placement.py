"""Spawn placement: where an army's members stand at the start, in formation or scattered, on free ground."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.geometry2d import Points, to_pairs
from ..base.schema import Place, z_of
from ..movement.formations.shapes import FORMATIONS
from ..navigation.geometry.grid import Grid
from ..navigation.geometry.level import Medium
from ..navigation.geometry.rasterization import topmost
from ..navigation.geometry.wall_index import WallIndex
from ..navigation.geometry.walls import WALL, Walls, make_walls, rim_walls
from ..navigation.ground.mesh_ground import MeshGround
from ..navigation.ground.storeys import follow_floor, inside_solids
from ..navigation.navigator import Navigator

LOOSE_SPACING, TIGHT_SPACING = 2.9, 2.2  # grid spacings for a scattered army, in unit radii
MAX_GRID_POINTS = 4_000_000  # a grid with more points than this gets a wider spacing
_CELLS = 256  # along a side of the lookup grid

Fits = Callable[[Points], Bools]


class FreeGround:
    """The ground on which a unit can spawn: the walkable area, less the units already placed."""

    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self.discs, self.floors = np.zeros(0, WALL), np.zeros(0)  # of the units; NaN for the highest floor

    def occupy(self, points: Points, radius: Floats | float, z: Floats) -> None:
        """Mark discs at these points, on the floors nearest to z, as taken."""
        self.discs = np.concatenate([self.discs, _discs(points, radius)])
        self.floors = np.concatenate([self.floors, z])


class SpawnFloor:
    """The free ground as one army finds it: the floor that its original stands on, for units of its size."""

    def __init__(
        self,
        ground: FreeGround,
        origin: Place,
        radius: float,
        height: float,
        keeps_to_it: bool,
        medium: Medium = Medium.LAND,
    ) -> None:
        """Unless it `keeps_to_it`, the floor nearest in height will do where its own has ended."""
        ground.navigator.open_medium(medium)
        self._navigator, self._height, self.radius = ground.navigator.within(medium), height, radius
        self._land = land = self._navigator.ground
        self.bounds, self._keeps_to_it = (land.low, land.high), keeps_to_it
        self._origin = complex(*origin[:2])
        self._z = land.height_at(np.array([self._origin]), np.array([z_of(origin)])).item()
        discs, centres = ground.discs, ground.discs["start"]
        if land.layers > 1:
            discs = discs[np.abs(land.height_at(centres, ground.floors) - self.heights(centres)) < radius]
        side = max(4 * radius, land.extent / _CELLS)
        self._grid = Grid.over(land.low - side * (0.5 + 0.5j), land.high + side * (0.5 + 0.5j), side)
        self._walls = [rim_walls(*self.bounds), discs]
        self._taken: WallIndex | None = None

    def occupy(self, points: Points) -> None:
        """Keep this army's later members off these points."""
        self._walls.append(_discs(points, self.radius))
        self._taken = None

    def heights(self, points: Points) -> Floats:
        """Return the height at which a member would stand at each point."""
        return self._land.height_at(points, self._follow(points)[0])

    def reaches(self, points: Points) -> bool:
        """Whether the army's floor goes on as far as any of these points."""
        return not self._keeps_to_it or bool(self._follow(points)[1].any())

    def fits(self, points: Points) -> Bools:
        """Whether a member can stand at each point."""
        self._taken = self._taken or WallIndex(np.concatenate(self._walls), self._grid, self.bounds)
        low, high = self.bounds
        fits = (low.real < points.real) & (points.real < high.real)
        fits &= (low.imag < points.imag) & (points.imag < high.imag)
        fits[fits] = self._taken.fits(points[fits], np.full(int(fits.sum()), self.radius))
        z, is_own = self._follow(points[fits])
        free = self._navigator.fits(to_pairs(points[fits]), self.radius, z, self._height)
        if isinstance(self._land, MeshGround):
            chests = np.column_stack([to_pairs(points[fits]), z + self._height / 2])
            eye = np.array([self._origin.real, self._origin.imag, self._z + self._height / 2])
            free &= ~inside_solids(self._land, chests, eye)
        fits[fits] = free & is_own if self._keeps_to_it else free
        return fits

    def _follow(self, points: Points) -> tuple[Floats, Bools]:
        if isinstance(self._land, MeshGround) and not self._land.is_level:
            return follow_floor(self._land, self._origin, self._z, points, 2 * self.radius)
        return np.full(len(points), self._z), np.ones(len(points), bool)


def formation_slots(count: int, shape: str, room: float, files: int = 0) -> Points:
    """Return a formation's slots, centred on the origin and facing +x, with the front rank first."""
    slots = FORMATIONS[shape](np.zeros(count, complex), np.full(count, room), files * room or None)
    middle = complex(slots.real.min() + slots.real.max(), slots.imag.min() + slots.imag.max()) / 2
    return slots - middle


def place_formation(slots: Points, centre: complex, heading: float, ground: SpawnFloor) -> Points:
    """Place a formation. Members whose slots are blocked stand in rings round it.

    Returns fewer points if the floor is too small.
    """
    radius = ground.radius
    turn = cmath.rect(1, heading)
    places = centre + turn * slots
    placed = places[ground.fits(places)]
    ground.occupy(placed)
    spacing = abs(slots[1] - slots[0]) if len(slots) > 1 else LOOSE_SPACING * radius
    spacing = max(spacing, TIGHT_SPACING * radius)
    furthest = abs(ground.bounds[1] - ground.bounds[0]) + abs(ground.bounds[0] - centre)
    spare, rings = placed[:0], 0
    while (lacking := len(slots) - len(placed) - len(spare)) and rings * spacing < furthest:
        more = rings + max(rings // 2, math.isqrt(len(slots)) // 2 + 2)
        if (2 * more) ** 2 > MAX_GRID_POINTS:
            break
        cells = _rings(rings, more) * spacing
        in_line = complex(slots[0].real % spacing, slots[0].imag % spacing)  # with the ranks and files
        places = centre + turn * (cells + in_line)
        found = _first_fitting(places, lacking, ground.fits)
        if not len(found) and not ground.reaches(places):
            break
        spare = np.concatenate([spare, found])
        rings = more
    return np.concatenate([placed, spare])


def rectangle(centre: complex, heading: float, width: float, depth: float) -> Floats:
    """Return a rotated rectangle as two triangles [2, 3, 2]."""
    corners = centre + cmath.rect(0.5, heading) * (
        depth * np.array([1, -1, -1, 1]) + 1j * width * np.array([1, 1, -1, -1])
    )
    return np.stack([corners.real, corners.imag], axis=1)[[[0, 1, 2], [0, 2, 3]]]


def scatter(
    count: int, triangles: Floats, radius: float, seed: list[int], fits: Fits | None = None
) -> Points:
    """Pick random points on triangles [T, 3, 2] at which no two units overlap, by jittered grid sampling.

    Returns fewer than `count` if there is no room for all.
    """
    chosen = np.zeros(0, complex)
    for spacing in (LOOSE_SPACING, TIGHT_SPACING) if len(triangles) else ():
        random = np.random.default_rng(seed)
        places = _lattice_points(triangles.astype(float), spacing * radius)
        places = places[random.permutation(len(places))]
        chosen = chosen[:0]
        for start in range(0, len(places), batch := 2 * count + 1000):
            some = places[start : start + batch]
            jitter = (spacing - TIGHT_SPACING) * radius * (random.random((len(some), 2)) - 0.5)
            some = some + jitter @ (1, 1j)  # from pairs to complex points
            chosen = np.concatenate([chosen, some[fits(some)] if fits else some])
            if len(chosen) >= count:
                return chosen[:count]
    return chosen


def _first_fitting(places: Points, count: int, fits: Fits) -> Points:
    """Return the first `count` places that fit. Those after them are mostly not tested."""
    found, start, batch = places[:0], 0, 2 * count + 1000
    while len(found) < count and start < len(places):
        some = places[start : start + batch]
        found, start, batch = np.concatenate([found, some[fits(some)]]), start + batch, 2 * batch
    return found[:count]


def _discs(points: Points, radius: Floats | float) -> Walls:
    discs = make_walls(points, points)
    discs["radius"] = radius
    return discs


def _rings(first: int, last: int) -> Points:
    """Return the cells of square rings `first` to `last - 1` round the origin, the inner ones first."""
    steps = np.arange(1 - last, last)
    cells = (steps[:, None] + 1j * steps).ravel()
    ring = np.maximum(np.abs(cells.real), np.abs(cells.imag))
    cells, ring = cells[ring >= first], ring[ring >= first]
    return cells[np.lexsort((cells.real, ring))]


def _lattice_points(triangles: Floats, spacing: float) -> Points:
    """Return the points of a square lattice that lie on the triangles."""
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    spacing = max(
        spacing,
        math.sqrt(float(np.prod(high - low)) / MAX_GRID_POINTS),
        float((high - low).max()) / MAX_GRID_POINTS,
    )
    columns, rows = ((high - low) // spacing).astype(int).tolist()
    low = low + ((high - low) % spacing) / 2
    x, y = ((triangles - low) / spacing).T
    row, column = np.nonzero(np.isfinite(topmost(x, y, np.zeros_like(x), rows, columns)))
    return complex(*low) + spacing * (column + 1j * row)
