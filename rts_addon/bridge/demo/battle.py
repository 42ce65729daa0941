"""Builds the Battle demo, in which each tagged unit spawns a regiment."""

from bpy.types import Scene

from ...core.scenario.orders import Command, Move
from . import unit_kinds
from .art import buildings, props
from .art.terrain import DemoTerrain
from .hints import BEFORE_PLAY
from .level_builder import LevelBuilder, ids

SECONDS = 45
TERRAIN = DemoTerrain(
    size=(120, 76),
    hills=(((-34, 6), 2.6, 15), ((36, -4), 2.6, 15), ((0, 34), 2.5, 11), ((-10, -30), 1.5, 9)),
    clearings=(((-46, 20), 8), ((46, 20), 8)),
    ponds=(((12, -38), 6), ((-16, 36), 4.5)),
    roads=(((-160, 30), (-46, 20), (-24, 4), (0, -3), (22, 6), (46, 20), (160, 10)),),
    facet=2.2,
    surroundings=110,
)
FOOT, BOWS, OGRES = 120, 66, 3  # in each regiment
HINTS = (
    (BEFORE_PLAY, "Replay: watch the armies meet"),
    (BEFORE_PLAY, "For more units, raise Count under Army"),
    (0, "Zoom in: every unit is animated"),
    (8, "Drag a box, press {attack_move} and click to attack"),
    (18, "Double click an archer to select all in view"),
    (28, "{pause} pauses, {slower} slows it down"),
    (38, "{stop} stops. Then raise Count, under Army"),
)


def build(scene: Scene) -> None:
    level = LevelBuilder(scene, TERRAIN)
    random = level.random
    level.frame_view((-2, -7), 54, turn=-24)
    level.scatter(
        props.rock(random),
        "OBSTACLE",
        [(1, 11), (-1.5, 12), (-1, -11), (2, -12), (-26, -33), (30, -31)],
        size=1.6,
    )
    level.scatter(
        props.pine(), "OBSTACLE", [(-5, 34), (0, 36), (4, 35), (-28, 35), (26, 32), (30, 35)], size=1.5
    )
    level.scatter(
        props.oak(random), "OBSTACLE", [(10, 34), (-24, 33), (20, 34), (-44, -24), (46, -22)], size=1.5
    )
    level.scatter(props.bush(random), "OBSTACLE", [(-8, -34), (-12, -35), (24, -34), (14, 33)], size=1.4)
    orders = [*_side(level, "blue", unit_kinds.SOLDIER, -1), *_side(level, "red", unit_kinds.RAIDER, 1)]
    level.finish("Battle", SECONDS, orders)
    scene.rts.overlays.roles = True  # which shows where the armies will stand
    layer = scene.view_layers[0]
    layer.objects.active = regiment = next(obj for obj in scene.objects if obj.rts.army.count)
    regiment.select_set(True, view_layer=layer)  # which shows its Count


def _side(level: LevelBuilder, team: str, foot: unit_kinds.UnitKind, side: int) -> list[Command]:
    """Add one team's camp and regiments, and return their orders. `side` is the sign of their X."""
    tents = [(side * x, y) for x, y in ((41, 25), (46, 26), (51, 23), (52, 17))]
    level.place(buildings.tent(team.title()), "OBSTACLE", tents, turn=-30 * side)
    level.place(buildings.tower(team.title()), "OBSTACLE", [(side * 35, 28)])
    level.place(buildings.campfire(level.random), "OBSTACLE", [(side * 46, 20)])
    orders: list[Command] = []
    for kind, count, files, x, ys, goal in (
        (foot.with_stats(health=50), FOOT, 12, 19, (-22, 0, 22), -12),
        (unit_kinds.ARCHER.with_stats(range=16, vision=20), BOWS, 11, 31, (-11, 11), 6),
        (unit_kinds.OGRE, OGRES, OGRES, 9, (-21, 0, 21), -12),
    ):
        regiments = level.add_units(kind, team, [(side * x, y) for y in ys], facing=90 + 90 * side)
        for regiment, y in zip(regiments, ys, strict=True):
            regiment.rts.army.count, regiment.rts.army.files = count, files
            orders.append(Move(ids([regiment]), (side * goal, y), time=0.2, attack=True))
    return orders
