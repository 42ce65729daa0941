"""Trees, resources, rocks, the wall and the hut. Each reaches below its origin, to sit well on a slope."""

import math
from random import Random

from mathutils import Vector

from .layout import WALL_ARMS, WALL_CORNER
from .model import Model, placement
from .terrain import height

STONE_LENGTH, STONE_HEIGHT = 0.8, 0.4


def pine() -> Model:
    model = Model("Pine")
    model.lathe("Bark", [(-0.2, 0.36), (0.25, 0.24), (1.8, 0.19)], sides=6)
    for tier, (base, radius) in enumerate(((1.6, 1.35), (2.5, 1.05), (3.3, 0.72))):
        with model.placed(placement((0, 0, base), (0, 0, 25 * tier))):
            model.lathe("Needles", [(0, radius * 0.8), (0.15, radius), (1.55, 0.02)], sides=7)
    return model


def oak(random: Random) -> Model:
    model = Model("Oak")
    model.lathe("Bark", [(-0.2, 0.4), (0.25, 0.27), (2.3, 0.19)], sides=6)
    model.rod("Bark", (0, 0, 1.4), (0.8, 0.1, 2.3), (0.13, 0.08), sides=5)
    model.lump("Leaves", (0, 0, 3.0), (1.2, 1.2, 1.0), random, detail=2)
    for centre in ((0.85, 0.1, 2.55), (-0.6, 0.65, 2.7), (-0.4, -0.7, 2.6), (0.2, -0.1, 3.6)):
        model.lump("Leaves Light", centre, (0.75, 0.75, 0.62), random)
    return model


def bush(random: Random) -> Model:
    model = Model("Berry Bush")
    for centre, radius in (((0, 0.1, 0.5), 0.6), ((0.42, -0.2, 0.3), 0.42), ((-0.42, -0.15, 0.3), 0.44)):
        model.lump("Needles", centre, (radius,) * 3, random, detail=2)
        for berry in range(7):
            outwards = placement(degrees=(20 + 9 * berry, 0, 137.5 * berry)) @ Vector((0, 0, radius))
            with model.placed(placement(Vector(centre) + outwards)):
                model.lathe("Berry", [(-0.09, 0.03), (0, 0.1), (0.09, 0.03)], sides=4)
    return model


def mineral(random: Random) -> Model:
    model = Model("Mineral")
    model.lump("Stone Dark", (0, 0, 0.12), (0.95, 0.85, 0.55), random)
    model.lump("Stone Dark", (0.55, -0.35, 0.1), (0.45, 0.45, 0.4), random)
    crystals = ((6, 0, 1.6), (30, 20, 1.3), (34, 140, 1.2), (32, 255, 1.4), (55, 320, 1.1), (57, 85, 1.1))
    for tilt, turn, length in crystals:
        with model.placed(placement(degrees=(tilt, 0, turn))):
            model.lathe("Gold", [(0.2, 0.15), (length - 0.3, 0.25), (length, 0.01)], sides=5)
    return model


def log() -> Model:
    model = Model("Log")
    model.rod("Bark", (-0.6, 0, 0.16), (0.6, 0, 0.16), (0.21, 0.19), sides=7)
    model.rod("Cut Wood", (-0.61, 0, 0.16), (0.61, 0, 0.16), (0.16, 0.14), sides=7)
    model.rod("Bark", (0.1, 0, 0.2), (0.25, 0.12, 0.48), (0.07, 0.05), sides=5)
    return model


def rock(random: Random) -> Model:
    model = Model("Rock")
    model.lump("Stone", (0, 0, 0.35), (1.0, 0.85, 0.9), random)
    model.lump("Stone Dark", (0.75, -0.3, 0.12), (0.55, 0.5, 0.5), random)
    model.lump("Stone", (-0.65, -0.45, 0.05), (0.4, 0.38, 0.33), random)
    return model


def wall(random: Random) -> Model:
    """Dry stone that follows the ground from its origin, the corner, to a pillar at the end of each arm."""
    model = Model("Wall")

    def foot(x: float, y: float) -> tuple[float, float, float]:
        return x, y, height((WALL_CORNER[0] + x, WALL_CORNER[1] + y)) - height(WALL_CORNER)

    for x, y in WALL_ARMS:
        stones = round(math.hypot(x, y) / STONE_LENGTH)
        for course in range(3):
            for stone in range(course % 2, stones):
                share = (stone + 0.5 - course % 2 / 2) / stones
                heading = math.degrees(math.atan2(y, x)) + random.uniform(-4, 4)
                with model.placed(placement(foot(x * share, y * share), (0, 0, heading))):
                    _wall_stone(model, course, random)
    for x, y in ((0.0, 0.0), *WALL_ARMS):
        with model.placed(placement(foot(x, y))):
            model.box("Stone Dark", (0, 0, 0.55), (0.9, 0.9, 1.5), taper=0.9)
            model.box("Stone", (0, 0, 1.42), (1.0, 1.0, 0.24), taper=0.75)
    return model


def hut() -> Model:
    model = Model("Camp")
    model.box("Stone Dark", (0, 0, 0.05), (3.0, 2.7, 0.5))
    gable = ((-1.35, 0.3), (-1.35, 2.0), (0, 3.1), (1.35, 2.0), (1.35, 0.3))
    model.loft("Plaster", [[(x, y, z) for x, z in gable] for y in (-1.2, 1.2)])
    for side in (-1, 1):
        _hut_side(model, side)
    model.box("Wood", (0, 0, 3.28), (0.24, 3.2, 0.2))
    model.box("Bark", (0, -1.22, 1.1), (1.15, 0.1, 1.7))
    model.box("Wood", (0, -1.25, 1.05), (0.9, 0.1, 1.55))
    model.rod("Charcoal", (0, -1.1, 2.5), (0, -1.23, 2.5), (0.2, 0.2))
    model.rod("Bark", (0, -1.2, 3.2), (0, -1.2, 4.6), (0.05, 0.04), sides=4)
    pennant = ((0, 4.0), (0, 4.55), (1.1, 4.3))
    model.loft("Gold", [[(x, y, z) for x, z in pennant] for y in (-1.22, -1.18)])
    return model


def _hut_side(model: Model, side: int) -> None:
    with model.placed(placement((0, 0, 3.2), (0, 0, 90 - 90 * side)) @ placement(degrees=(0, 39, 0))):
        for row, colour in enumerate(("Blue", "Blue Dark", "Blue")):
            with model.placed(placement((0.36 + 0.68 * row, 0, 0), (0, -6, 0))):
                model.box(colour, (0, 0, 0), (0.78, 3.0 - 0.02 * row, 0.13))
    for end in (-1, 1):
        model.box("Bark", (1.33 * side, 1.18 * end, 1.15), (0.22, 0.22, 1.7))
    model.box("Bark", (0, 1.2 * side, 2.0), (2.7, 0.16, 0.16))
    model.box("Bark", (1.35 * side, 0, 1.3), (0.08, 0.8, 0.7))
    model.box("Charcoal", (1.37 * side, 0, 1.3), (0.08, 0.58, 0.48))


def _wall_stone(model: Model, course: int, random: Random) -> None:
    colour = random.choice(("Stone", "Stone", "Stone Dark"))
    size = STONE_LENGTH + 0.04, random.uniform(0.6, 0.72) - 0.05 * course, random.uniform(0.42, 0.5)
    model.box(colour, (0, 0, 0.1 + course * STONE_HEIGHT), size, taper=0.9)
