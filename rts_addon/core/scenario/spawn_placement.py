"""Spawn placement: where an army's members stand at the start, in formation or scattered, on free ground."""

import cmath
import math
from collections.abc import Callable, Iterable

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.geometry2d import Points
from ..movement.formations.shapes import FORMATIONS
from ..navigation.geometry.grid import Grid
from ..navigation.geometry.level import Obstacle
from ..navigation.geometry.rasterization import topmost
from ..navigation.geometry.wall_index import WallIndex
from ..navigation.geometry.walls import LANDSCAPE, make_walls, obstacle_walls
from ..navigation.ground.ground import Ground

LOOSE_SPACING, TIGHT_SPACING = 2.9, 2.2  # grid spacings for a scattered army, in unit radii
MAX_GRID_POINTS = 4_000_000  # a grid with more points than this gets a wider spacing
_CELLS = 256  # along a side of the lookup grid

Fits = Callable[[Points], Bools]


class FreeGround:
    """The ground on which a unit can spawn: the walkable area, less the units already placed."""

    def __init__(self, land: Ground, obstacles: Iterable[Obstacle], smallest: float) -> None:
        self.bounds = land.low, land.high
        self._walls = [land.outlines(land.layers - 1, 0).walls]
        self._walls += [obstacle_walls(obstacle, LANDSCAPE) for obstacle in obstacles]
        side = max(4 * smallest, land.extent / _CELLS)
        self._grid = Grid.over(land.low - side * (0.5 + 0.5j), land.high + side * (0.5 + 0.5j), side)
        self._blocked: WallIndex | None = None

    def occupy(self, points: Points, radius: Floats | float) -> None:
        """Mark discs at these points as taken."""
        discs = make_walls(points, points)
        discs["radius"] = radius
        self._walls.append(discs)
        self._blocked = None

    def fits(self, points: Points, radius: float) -> Bools:
        """Whether a unit of this radius can stand at each point."""
        self._blocked = self._blocked or WallIndex(np.concatenate(self._walls), self._grid, self.bounds)
        low, high = self.bounds
        fits = (low.real < points.real) & (points.real < high.real)
        fits &= (low.imag < points.imag) & (points.imag < high.imag)
        fits[fits] = self._blocked.fits(points[fits], np.full(int(fits.sum()), radius))
        return fits


def formation_slots(count: int, shape: str, room: float, files: int = 0) -> Points:
    """Return a formation's slots, centred on the origin and facing +x, with the front rank first."""
    slots = FORMATIONS[shape](np.zeros(count, complex), np.full(count, room), files * room or None)
    middle = complex(slots.real.min() + slots.real.max(), slots.imag.min() + slots.imag.max()) / 2
    return slots - middle


def place_formation(
    slots: Points, centre: complex, heading: float, radius: float, ground: FreeGround
) -> Points:
    """Place a formation, and mark its ground as taken.

    Members whose slots are blocked stand in rings round it. Returns fewer points if the map is too small.
    """
    turn = cmath.rect(1, heading)
    places = centre + turn * slots
    placed = places[ground.fits(places, radius)]
    ground.occupy(placed, radius)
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
        spare = np.concatenate([spare, places[ground.fits(places, radius)][:lacking]])
        rings = more
    ground.occupy(spare, radius)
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
