"""Models the demos' buildings. Each reaches below its origin, to sit well on a slope."""

import math
from random import Random

from mathutils import Vector

from .model import MeshBuilder, placement
from .terrain import DemoTerrain, Spot

STONE_LENGTH, STONE_HEIGHT = 0.8, 0.4
BRIDGE_LENGTH, BRIDGE_WIDTH, PLANKS = 8.0, 5.8, 14
WALKWAY_HEIGHT, WALKWAY_WIDTH, GATE_WIDTH, GATE_HEIGHT = 3.0, 3.6, 4.8, 2.5
PIER_LENGTH, STAIR_RISE, STAIR_TREAD = 2.4, 0.15, 0.28
_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


def hut(name: str, roof: tuple[str, str] = ("Blue", "Blue Dark")) -> MeshBuilder:
    model = MeshBuilder(name)
    model.box("Stone Dark", (0, 0, -0.05), (3.0, 2.7, 0.7))
    gable = ((-1.35, 0.3), (-1.35, 2.0), (0, 3.1), (1.35, 2.0), (1.35, 0.3))
    model.loft("Plaster", [[(x, y, z) for x, z in gable] for y in (-1.2, 1.2)])
    for side in (-1, 1):
        _hut_side(model, side, roof)
    model.box("Wood", (0, 0, 3.28), (0.24, 3.2, 0.2))
    model.box("Bark", (0, -1.22, 1.1), (1.15, 0.1, 1.7))
    model.box("Wood", (0, -1.25, 1.05), (0.9, 0.1, 1.55))
    model.rod("Charcoal", (0, -1.1, 2.5), (0, -1.23, 2.5), (0.2, 0.2))
    model.box("Stone", (0.7, 0.6, 3.0), (0.5, 0.5, 1.3), taper=0.85)
    return model


def tower(team: str) -> MeshBuilder:
    model = MeshBuilder("Tower")
    model.lathe("Stone Dark", [(-0.4, 1.25), (0.45, 1.15)])
    model.lathe("Stone", [(0.4, 1.05), (2.7, 0.88)])
    model.lathe("Wood", [(2.5, 0.9), (2.8, 1.25), (3.25, 1.25)])
    model.box("Bark", (0, -0.95, 0.9), (0.6, 0.2, 1.2))
    for x, y in _CORNERS:
        model.box("Bark", (0.7 * x, 0.7 * y, 3.6), (0.16, 0.16, 0.9))
    model.lathe(team, [(3.95, 1.5), (4.5, 0.65), (5.3, 0.03)])
    return model


def well(whole: bool) -> MeshBuilder:
    model = MeshBuilder("Well" if whole else "Broken Well")
    model.lathe("Stone", [(-0.3, 0.85), (0.65, 0.8)])
    model.lathe("Water" if whole else "Charcoal", [(0.6, 0.58), (0.67, 0.58)])
    model.box("Bark", (-0.7, 0, 1.2), (0.16, 0.16, 1.4))
    model.box("Bark", (0.7, 0, 1.2 if whole else 0.75), (0.16, 0.16, 1.4 if whole else 0.5))
    with model.placed(placement((0, 0, 1.85)) if whole else placement((0.1, 0, 1.3), (12, 36, 0))):
        model.loft("Blue", [[(x, y, z) for y, z in ((-0.75, 0), (0.75, 0), (0, 0.55))] for x in (-1, 1)])
    return model


def tent(team: str) -> MeshBuilder:
    model = MeshBuilder("Tent")
    model.lathe("Cut Wood", [(-0.3, 1.5), (1.1, 1.3)])
    model.lathe(team, [(1.0, 1.6), (1.7, 0.7), (2.6, 0.06)])
    model.box("Charcoal", (0, -1.25, 0.45), (0.85, 0.25, 1.1), taper=0.55)
    _flag(model, team, 3.5)
    return model


def banner(team: str) -> MeshBuilder:
    model = MeshBuilder("Banner")
    model.lathe("Stone Dark", [(-0.2, 0.4), (0.3, 0.28)], sides=6)
    _flag(model, team, 3.2)
    return model


def campfire(random: Random) -> MeshBuilder:
    model = MeshBuilder("Campfire")
    for turn in range(0, 360, 45):
        with model.placed(placement(degrees=(0, 0, turn))):
            model.lump("Stone Dark", (0.6, 0, 0.06), (0.22, 0.24, 0.2), random)
    model.lathe("Flame", [(0, 0.3), (0.3, 0.38), (1.0, 0.01)], sides=5)
    model.rod("Gold", (0.1, -0.2, 0), (0.2, -0.25, 0.65), (0.24, 0.01), sides=4)
    return model


def supplies() -> MeshBuilder:
    model = MeshBuilder("Supplies")
    model.box("Wood", (-0.35, 0.1, 0.3), (0.8, 0.8, 0.9))
    model.box("Cut Wood", (-0.3, 0.1, 0.98), (0.5, 0.5, 0.46))
    with model.placed(placement((0.5, -0.15, 0))):
        model.lathe("Bark", [(-0.15, 0.3), (0.4, 0.4), (0.85, 0.32)])
        model.lathe("Charcoal", [(0.36, 0.41), (0.45, 0.41)])
    return model


def field(random: Random) -> MeshBuilder:
    """Rows of pumpkins and wheat, fenced in."""
    model = MeshBuilder("Field")
    model.box("Soil", (0, 0, -0.2), (5.2, 3.4, 0.7), taper=0.94)
    for column in range(7):
        x = 0.66 * (column - 3)
        for y in (1.0, 0.35):
            with model.placed(placement((x, y, 0.1), (0, 0, random.uniform(0, 90)))):
                model.lathe("Straw", [(0, 0.1), (random.uniform(0.55, 0.7), 0.27), (0.9, 0.08)], sides=5)
        for y, crop in ((-0.35, "Leaves Light"), (-1.05, "Flame")):
            model.lump(crop, (x, y, 0.28), (0.25, 0.25, 0.2), random)
    for side in (-1, 1):
        model.box("Cut Wood", (0, 1.65 * side, 0.5), (5.2, 0.07, 0.1))
        model.box("Cut Wood", (2.55 * side, 0, 0.5), (0.07, 3.3, 0.1))
        for post in range(5):
            model.box("Wood", (1.275 * (post - 2), 1.65 * side, 0.2), (0.15, 0.15, 1.1))
    return model


def pillar() -> MeshBuilder:
    model = MeshBuilder("Pillar")
    model.box("Stone Dark", (0, 0, 0.05), (1.2, 1.2, 0.7))
    model.lathe("Stone", [(0.4, 0.46), (2.3, 0.38)])
    model.box("Stone", (0, 0, 2.4), (0.8, 0.8, 0.25), taper=1.25)
    return model


def wall(terrain: DemoTerrain, corner: Spot, arms: tuple[Spot, ...], random: Random) -> MeshBuilder:
    """Model a stone wall that follows the ground from the corner to a post at the end of each arm."""
    model, origin = MeshBuilder("Wall"), Vector(terrain.on_ground(corner))

    def foot(x: float, y: float) -> Vector:
        return Vector(terrain.on_ground((corner[0] + x, corner[1] + y))) - origin

    for x, y in arms:
        stones = round(math.hypot(x, y) / STONE_LENGTH)
        for course in range(3):
            for stone in range(course % 2, stones):
                share = (stone + 0.5 - course % 2 / 2) / stones
                heading = math.degrees(math.atan2(y, x)) + random.uniform(-4, 4)
                with model.placed(placement(foot(x * share, y * share), (0, 0, heading))):
                    _wall_stone(model, course, random)
    for x, y in ((0.0, 0.0), *arms):
        with model.placed(placement(foot(x, y))):
            model.box("Stone Dark", (0, 0, 0.55), (0.9, 0.9, 1.5), taper=0.9)
            model.box("Stone", (0, 0, 1.42), (1.0, 1.0, 0.24), taper=0.75)
    return model


def gatehouse(team: str) -> MeshBuilder:
    """Model a gate across X with a walkway over it. Stairs lead down from that towards +Y."""
    model, top, width = MeshBuilder("Gatehouse"), WALKWAY_HEIGHT, WALKWAY_WIDTH
    half, depth = GATE_WIDTH / 2 + PIER_LENGTH, 1.0

    def pier(colour: str, y: float, length: float, height: float) -> None:
        model.box(colour, (0, y, (height - depth) / 2), (width, length, height + depth))

    model.box("Wood", (0, 0, (top + GATE_HEIGHT) / 2), (width, GATE_WIDTH, top - GATE_HEIGHT))
    for step in range(1, round(top / STAIR_RISE) + 3):  # the last ones are in the ground
        y = half + (step - 0.5) * STAIR_TREAD
        pier(("Stone", "Stone Dark")[step % 2], y, STAIR_TREAD, top - step * STAIR_RISE)
    model.box("Stone Dark", (0, 0.15 - half, top + 0.3), (width - 0.6, 0.3, 0.6))
    for side in (-1, 1):
        pier("Stone", side * (half - PIER_LENGTH / 2), PIER_LENGTH, top)
        x = side * (width / 2 - 0.15)
        model.box("Stone Dark", (x, 0, top + 0.2), (0.3, 2 * half, 0.4))
        for merlon in range(-4, 5):
            model.box("Stone", (x, merlon * (half - 0.3) / 4, top + 0.6), (0.3, 0.6, 0.4))
        for y in (PIER_LENGTH / 2 - half, half - PIER_LENGTH / 2):
            model.box(team, (side * width / 2, y, top - 0.9), (0.08, 0.9, 1.4))
    return model


def bridge() -> tuple[MeshBuilder, MeshBuilder]:
    """Model a bridge along X, with its origin on the water. Returns the walkable deck and the rails."""
    deck, rails = MeshBuilder("Bridge"), MeshBuilder("Bridge Rails")
    shares = [2 * plank / PLANKS - 1 for plank in range(PLANKS + 1)]
    arch = [(share * BRIDGE_LENGTH / 2, 0.95 - 0.47 * share**2) for share in shares]
    points = [(x, side * BRIDGE_WIDTH / 2, z) for x, z in arch for side in (1, -1)]
    planks = [(first, first + 1, first + 3, first + 2) for first in range(0, 2 * PLANKS, 2)]
    deck.add([("Wood", "Wood Dark")[plank % 2] for plank in range(PLANKS)], points, planks)
    for y in (-BRIDGE_WIDTH / 2, BRIDGE_WIDTH / 2):
        for x, z in arch[1::3]:
            rails.box("Bark", (x, y, z / 2 + 0.35), (0.26, 0.26, z + 0.9))
        for lift, half in ((-0.1, 0.16), (0.55, 0.07)):
            rings = [[(x, y + dy * 0.08, z + lift + dz * half) for dy, dz in _CORNERS] for x, z in arch[1:-1]]
            rails.loft("Wood Dark", rings)
    return deck, rails


def _flag(model: MeshBuilder, colour: str, top: float) -> None:
    model.rod("Bark", (0, 0, 0), (0, 0, top), (0.07, 0.05), sides=4)
    cloth = ((0, -0.75), (0, -0.05), (1.2, -0.1), (0.85, -0.4), (1.2, -0.7))
    model.loft(colour, [[(x, y, top + z) for x, z in cloth] for y in (-0.03, 0.03)])


def _hut_side(model: MeshBuilder, side: int, roof: tuple[str, str]) -> None:
    with model.placed(placement((0, 0, 3.2), (0, 0, 90 - 90 * side)) @ placement(degrees=(0, 39, 0))):
        for row in range(3):
            with model.placed(placement((0.36 + 0.68 * row, 0, 0), (0, -6, 0))):
                model.box(roof[row % 2], (0, 0, 0), (0.78, 3.0 - 0.02 * row, 0.13))
    for end in (-1, 1):
        model.box("Bark", (1.33 * side, 1.18 * end, 1.15), (0.22, 0.22, 1.7))
    model.box("Bark", (0, 1.2 * side, 2.0), (2.7, 0.16, 0.16))
    model.box("Bark", (1.35 * side, 0, 1.3), (0.08, 0.8, 0.7))
    model.box("Charcoal", (1.37 * side, 0, 1.3), (0.08, 0.58, 0.48))


def _wall_stone(model: MeshBuilder, course: int, random: Random) -> None:
    colour = random.choice(("Stone", "Stone", "Stone Dark"))
    size = STONE_LENGTH + 0.04, random.uniform(0.6, 0.72) - 0.05 * course, random.uniform(0.42, 0.5)
    model.box(colour, (0, 0, 0.1 + course * STONE_HEIGHT), size, taper=0.9)
