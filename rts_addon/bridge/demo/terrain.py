"""The rolling ground and the grass on it."""

import math
from itertools import pairwise, product
from random import Random

from mathutils import Vector

from . import layout
from .layout import Spot
from .model import Model, Point, placement

Triangle = tuple[int, int, int]

GREENS = ("Meadow Dark", "Meadow", "Meadow Light", "Meadow Dry")
SANDS = ("Sand", "Sand", "Sand Dark")
HILLS = (((16.0, 12.0), 1.5, 8.0), ((-15.0, 15.0), 1.1, 7.0), ((-19.0, -14.0), 0.9, 6.0))  # top, rise, reach
SAND_PATCHES = (
    (layout.CAMP, 3.8),
    ((-9.5, 0.0), 4.2),
    (layout.MEETING_PLACE, 3.9),
    (layout.RAIDER_CAMP, 3.4),
)
CELL = 1.0  # metres between the ground's vertices
BASE_HEIGHT = 0.5  # keeps the viewport's floor grid from showing in the hollows
GRASS_CLUMPS = 90


def height(spot: Spot) -> float:
    x, y = spot
    swell = 0.3 * math.sin(0.3 * x + 1.0) * math.cos(0.27 * y) + 0.12 * math.sin(0.35 * x + 0.5 * y)
    hills = sum(rise * math.exp(-((math.dist(spot, top) / reach) ** 2)) for top, rise, reach in HILLS)
    level_at_camp = 1 - math.exp(-((math.dist(spot, layout.CAMP) / 6) ** 2))
    return BASE_HEIGHT + (swell + hills) * level_at_camp


def on_ground(spot: Spot) -> tuple[float, float, float]:
    return *spot, height(spot)


def landscape(random: Random) -> Model:
    points, triangles = _grid(random)
    crossings: dict[frozenset[int], int] = {}
    faces, colours = [], []
    for triangle in triangles:
        sand, meadow = _split_at_sand(triangle, points, crossings)
        for face, colour in ((sand, random.choice(SANDS)), (meadow, _green(points[triangle[0]], random))):
            if len(face) >= 3:
                faces.append(face)
                colours.append(colour)
    model = Model("Landscape")
    model.add(colours, points, faces)
    return model


def grass(random: Random) -> Model:
    model = Model("Grass")
    for _ in range(GRASS_CLUMPS):
        x, y = (random.uniform(-1, 1) * (size / 2 - 1.2) for size in (layout.WIDTH, layout.DEPTH))
        blossom = random.choice(("Plaster", "Straw", None, None, None, None))
        for _ in range(random.randint(2, 4)):
            spot = x + random.uniform(-0.8, 0.8), y + random.uniform(-0.8, 0.8)
            if _distance_to_sand(spot) > 0:
                with model.placed(placement(on_ground(spot), (0, 0, random.uniform(0, 360)))):
                    _tuft(model, random.uniform(0.28, 0.48), blossom)
    return model


def _grid(random: Random) -> tuple[list[Point], list[Triangle]]:
    columns, rows = round(layout.WIDTH / CELL), round(layout.DEPTH / CELL)
    spots = [
        (_grid_line(column, columns, layout.WIDTH, random), _grid_line(row, rows, layout.DEPTH, random))
        for row in range(rows + 1)
        for column in range(columns + 1)
    ]
    triangles = []
    for row, column in product(range(rows), range(columns)):
        a = row * (columns + 1) + column
        b, c, d = a + 1, a + columns + 2, a + columns + 1
        shorter_from_a = math.dist(spots[a], spots[c]) < math.dist(spots[b], spots[d])
        triangles += [(a, b, c), (a, c, d)] if shorter_from_a else [(a, b, d), (b, c, d)]
    return [Vector(on_ground(spot)) for spot in spots], triangles


def _grid_line(index: int, count: int, size: float, random: Random) -> float:
    """Inner vertices are shaken off the grid, which would otherwise show in the facets."""
    shake = random.uniform(-0.24, 0.24) if 0 < index < count else 0.0
    return ((index + shake) / count - 0.5) * size


def _split_at_sand(
    triangle: Triangle, points: list[Point], crossings: dict[frozenset[int], int]
) -> tuple[list[int], list[int]]:
    """The corners of the sandy part and of the green part; whole triangles would give a saw-toothed edge.

    A new corner is appended to points, and noted in crossings for the triangle across the edge.
    """
    sand: list[int] = []
    meadow: list[int] = []
    distances = {corner: _distance_to_sand(points[corner][:2]) for corner in triangle}
    for start, end in pairwise((*triangle, triangle[0])):
        (sand if distances[start] < 0 else meadow).append(start)
        if (distances[start] < 0) != (distances[end] < 0):
            edge = frozenset((start, end))
            if edge not in crossings:
                share = distances[start] / (distances[start] - distances[end])
                crossings[edge] = len(points)
                points.append(points[start].lerp(points[end], min(max(share, 0.1), 0.9)))  # no slivers
            sand.append(crossings[edge])
            meadow.append(crossings[edge])
    return sand, meadow


def _distance_to_sand(spot: Spot) -> float:
    """Roughly, in metres; negative on the sand."""
    ragged = 0.3 * math.sin(1.1 * spot[0]) + 0.3 * math.sin(0.9 * spot[1] + 0.4 * spot[0])
    return min(math.dist(spot, centre) - radius for centre, radius in SAND_PATCHES) - ragged


def _green(point: Point, random: Random) -> str:
    """Lighter on the hills, and in drifts."""
    drift = 0.6 * math.sin(0.45 * point.x + 2 * math.sin(0.3 * point.y)) + 0.9 * (point.z - BASE_HEIGHT)
    return GREENS[min(max(round(1.1 + drift + random.uniform(-0.5, 0.5)), 0), len(GREENS) - 1)]


def _tuft(model: Model, tall: float, blossom: str | None) -> None:
    for turn in (0, 95, 170, 275):
        with model.placed(placement(degrees=(0, 0, turn))):
            model.add("Grass", [(-0.09, 0, -0.03), (0.09, 0, -0.03), (0, -0.3, tall)], [(0, 1, 2)])
    if blossom:
        petals = [(0.09, 0, tall), (0, 0.09, tall), (-0.09, 0, tall), (0, -0.09, tall), (0, 0, tall / 2)]
        model.add(blossom, petals, [(0, 1, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)])
