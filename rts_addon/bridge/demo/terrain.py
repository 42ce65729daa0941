"""The rolling ground and the grass on it."""

import math
from random import Random

from . import layout
from .layout import Spot
from .model import Model, placement

GREENS = ("Meadow Dark", "Meadow", "Meadow Light", "Meadow Dry")
HILLS = (((16.0, 12.0), 1.5, 8.0), ((-15.0, 15.0), 1.1, 7.0), ((-19.0, -14.0), 0.9, 6.0))  # top, rise, reach
SAND_PATCHES = (
    (layout.CAMP, 3.8),
    ((-9.5, 0.0), 4.2),
    (layout.MEETING_PLACE, 3.9),
    (layout.RAIDER_CAMP, 3.4),
)
CELL = 0.85  # metres between the ground's vertices
GRASS_CLUMPS = 130


def height(spot: Spot) -> float:
    x, y = spot
    swell = 0.3 * math.sin(0.3 * x + 1.0) * math.cos(0.27 * y) + 0.12 * math.sin(0.35 * x + 0.5 * y)
    hills = sum(rise * math.exp(-((math.dist(spot, top) / reach) ** 2)) for top, rise, reach in HILLS)
    level_at_camp = 1 - math.exp(-((math.dist(spot, layout.CAMP) / 6) ** 2))
    return (swell + hills) * level_at_camp


def on_ground(spot: Spot) -> tuple[float, float, float]:
    return *spot, height(spot)


def landscape(random: Random) -> Model:
    columns, rows = round(layout.WIDTH / CELL), round(layout.DEPTH / CELL)
    spots = [
        (_grid_line(column, columns, layout.WIDTH, random), _grid_line(row, rows, layout.DEPTH, random))
        for row in range(rows + 1)
        for column in range(columns + 1)
    ]
    faces = []
    for row in range(rows):
        for column in range(columns):
            a = row * (columns + 1) + column
            b, c, d = a + 1, a + columns + 2, a + columns + 1
            shorter_from_a = math.dist(spots[a], spots[c]) < math.dist(spots[b], spots[d])
            faces += [(a, b, c), (a, c, d)] if shorter_from_a else [(a, b, d), (b, c, d)]
    centres = [(sum(spots[i][0] for i in face) / 3, sum(spots[i][1] for i in face) / 3) for face in faces]
    model = Model("Landscape")
    model.add([_ground_colour(centre, random) for centre in centres], map(on_ground, spots), faces)
    return model


def grass(random: Random) -> Model:
    model = Model("Grass")
    for _ in range(GRASS_CLUMPS):
        x, y = (random.uniform(-1, 1) * (size / 2 - 1.2) for size in (layout.WIDTH, layout.DEPTH))
        blossom = random.choice(("Plaster", "Straw", None, None, None))
        for _ in range(random.randint(2, 4)):
            spot = x + random.uniform(-0.8, 0.8), y + random.uniform(-0.8, 0.8)
            if not _is_sand(spot):
                with model.placed(placement(on_ground(spot), (0, 0, random.uniform(0, 360)))):
                    _tuft(model, random.uniform(0.28, 0.48), blossom)
    return model


def _grid_line(index: int, count: int, size: float, random: Random) -> float:
    """Inner vertices are shaken off the grid, which would otherwise show in the facets."""
    shake = random.uniform(-0.24, 0.24) if 0 < index < count else 0.0
    return ((index + shake) / count - 0.5) * size


def _is_sand(spot: Spot) -> bool:
    ragged = 0.35 * math.sin(1.1 * spot[0]) + 0.35 * math.sin(0.9 * spot[1] + 0.4 * spot[0])
    return any(math.dist(spot, centre) < radius + ragged for centre, radius in SAND_PATCHES)


def _ground_colour(spot: Spot, random: Random) -> str:
    if _is_sand(spot):
        return random.choice(("Sand", "Sand", "Sand Dark"))
    x, y = spot
    drift = 0.6 * math.sin(0.45 * x + 2 * math.sin(0.3 * y)) + 0.9 * height(spot)
    return GREENS[min(max(round(1.1 + drift + random.uniform(-0.5, 0.5)), 0), len(GREENS) - 1)]


def _tuft(model: Model, tall: float, blossom: str | None) -> None:
    for turn in (0, 95, 170, 275):
        with model.placed(placement(degrees=(0, 0, turn))):
            model.add("Grass", [(-0.07, -0.03, -0.03), (0.07, -0.03, -0.03), (0, -0.2, tall)], [(0, 1, 2)])
    if blossom:
        petals = [(0.09, 0, tall), (0, 0.09, tall), (-0.09, 0, tall), (0, -0.09, tall), (0, 0, tall / 2)]
        model.add(blossom, petals, [(0, 1, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)])
