"""Models the Skirmish demo's hall, barracks, gatehouse and gate, and what is left of a fallen building."""

import math
from random import Random

from .model import MeshBuilder, placement

ARCH_WIDTH, ARCH_HEIGHT, TOWER_SIDE, TOWER_HEIGHT = 3.6, 3.4, 3.0, 5.0


def hall(team: str) -> MeshBuilder:
    """Model an L-shaped hall with a bell tower. Its door faces -Y."""
    model = MeshBuilder("Hall")
    _longhouse(model, team, length=5.6, width=3.4, eaves=2.4, walls="Plaster")
    with model.placed(placement((-1.5, -2.2, 0), (0, 0, 90))):
        _longhouse(model, team, length=2.6, width=2.4, eaves=1.9, walls="Plaster")
    _door(model, 1.1, -1.72)
    model.box("Stone", (1.6, 0, 4.0), (1.1, 1.1, 2.0))
    model.box("Charcoal", (1.6, 0, 4.55), (1.14, 0.5, 0.5))
    model.box(team, (1.6, 0, 5.5), (1.5, 1.5, 1.0), taper=0.03)
    return model


def barracks(team: str) -> MeshBuilder:
    """Model a timber barracks, with shields along the wall that faces -Y."""
    model = MeshBuilder("Barracks")
    _longhouse(model, team, length=4.8, width=3.0, eaves=2.0, walls="Wood")
    _door(model, 0, -1.52)
    for x in (-1.75, -1.05, 1.05, 1.75):
        model.rod(team, (x, -1.5, 1.25), (x, -1.6, 1.25), (0.3, 0.3), sides=8)
        model.rod("Steel", (x, -1.55, 1.25), (x, -1.68, 1.25), (0.11, 0.06), sides=6)
    for side in (-1, 1):
        model.rod("Steel", (0.5 * side, 0, 3.1), (-0.5 * side, 0, 4.5), (0.08, 0.04), sides=4)
    return model


def gatehouse(team: str) -> MeshBuilder:
    """Model two towers with an arch between them, through which a road leads along X."""
    model = MeshBuilder("Gatehouse")
    for side in (-1, 1):
        with model.placed(placement((0, side * (ARCH_WIDTH + TOWER_SIDE) / 2, 0))):
            model.box("Stone Dark", (0, 0, -0.1), (TOWER_SIDE + 0.2, TOWER_SIDE + 0.2, 1.4), taper=0.95)
            model.box("Stone", (0, 0, TOWER_HEIGHT / 2), (TOWER_SIDE, TOWER_SIDE, TOWER_HEIGHT), taper=0.92)
            _battlements(model, TOWER_HEIGHT, TOWER_SIDE, TOWER_SIDE)
            model.box(team, (0, 0, TOWER_HEIGHT + 1.1), (2.0, 2.0, 1.8), taper=0.03)
            model.box(team, (-TOWER_SIDE / 2, 0, 3.4), (0.14, 1.0, 2.0))
            model.box("Charcoal", (0, 0, 3.6), (0.3, 0.95 * TOWER_SIDE + 0.05, 0.9))
    model.box("Stone", (0, 0, ARCH_HEIGHT + 0.4), (2.2, ARCH_WIDTH + 0.4, 0.8))
    _battlements(model, ARCH_HEIGHT + 0.8, 2.3, ARCH_WIDTH)
    return model


def gate() -> MeshBuilder:
    """Model the gate that fills the gatehouse's arch."""
    model, planks = MeshBuilder("Gate"), 8
    for plank in range(planks):
        y = ARCH_WIDTH * ((plank + 0.5) / planks - 0.5)
        model.box(
            ("Bark", "Wood Dark")[plank % 2], (0, y, 1.5), (0.25, ARCH_WIDTH / planks, ARCH_HEIGHT + 0.4)
        )
    for z in (0.8, 2.5):
        model.box("Charcoal", (0, 0, z), (0.33, ARCH_WIDTH, 0.2))
    return model


def rubble(random: Random, length: float, width: float) -> MeshBuilder:
    """Model stones and beams that are strewn over a rectangle, low enough to walk over."""
    model = MeshBuilder("Rubble")
    for piece in range(round(1.6 * length * width)):
        spot = random.uniform(-length, length) / 2, random.uniform(-width, width) / 2, 0.03
        if piece % 6:
            size = random.uniform(0.2, 0.5)
            model.lump(random.choice(("Stone", "Stone Dark")), spot, (size, size, 0.6 * size), random)
        else:
            with model.placed(placement(spot, (0, random.uniform(-12, 12), random.uniform(0, 180)))):
                model.box("Charcoal", (0, 0, 0.1), (1.5, 0.2, 0.2))
    return model


def _longhouse(model: MeshBuilder, team: str, length: float, width: float, eaves: float, walls: str) -> None:
    """Add a half-timbered house whose ridge runs along X."""
    x, y, ridge = length / 2, width / 2, eaves + 0.4 * width
    model.box("Stone Dark", (0, 0, -0.1), (length + 0.2, width + 0.2, 0.9))
    gable = ((-y, 0.3), (y, 0.3), (y, eaves), (0, ridge), (-y, eaves))
    model.loft(walls, [[(end, across, z) for across, z in gable] for end in (-x, x)])
    pitch, slope = math.degrees(math.atan2(ridge - eaves, y)), math.hypot(ridge - eaves, y) + 0.3
    for side in (-1, 1):
        with model.placed(placement((0, 0, ridge + 0.08), (-pitch * side, 0, 0))):
            model.box(team, (0, side * slope / 2, 0), (length + 0.4, slope, 0.14))
        model.box("Bark", (0, side * y, eaves - 0.1), (length, 0.14, 0.16))
        for end in (-x, x):
            model.box("Bark", (end, side * y, (eaves + 0.3) / 2), (0.2, 0.2, eaves - 0.3))
    model.box("Wood", (0, 0, ridge + 0.16), (length + 0.5, 0.22, 0.18))


def _door(model: MeshBuilder, x: float, y: float) -> None:
    model.box("Bark", (x, y, 1.1), (1.2, 0.1, 1.6))
    model.box("Charcoal", (x, y - 0.03, 1.05), (0.9, 0.1, 1.45))


def _battlements(model: MeshBuilder, z: float, length: float, width: float) -> None:
    model.box("Stone Dark", (0, 0, z + 0.1), (length, width, 0.3))
    for across in (-1, 0, 1):
        for along in (-1, 1):
            model.box(
                "Stone", (along * (length / 2 - 0.2), across * (width / 2 - 0.3), z + 0.5), (0.4, 0.6, 0.5)
            )
