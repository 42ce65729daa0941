"""Builds the Drill demo: a company passes a gatehouse, bridges and pillars, in changing formations."""

import math

from bpy.types import Scene

from ...core.scenario.orders import Move
from . import unit_kinds
from .art import buildings, props
from .art.terrain import DemoTerrain
from .hints import BEFORE_PLAY
from .level_builder import LevelBuilder, ids, ranks

SECONDS = 68
GATE = (-8.5, -7.7)
PADDOCK = ((20.0, -17.5), (26.5, -17.5), (26.5, -14.0), (16.0, -12.5), (15.5, -17.5), (20.0, -17.5))
TERRAIN = DemoTerrain(
    size=(56, 38),
    hills=(((-20, 15), 1.5, 7), ((22, -15), 1.4, 6), ((-3, 0), 0.9, 4)),
    clearings=(((-16, -7), 5.5), ((17, 8), 5.5), ((-14, 8), 5)),
    roads=(((-70, -14), (-30, -6), (-16, -7), (-4, -8), (17, -8), (19, -2), (17, 8), (-14, 8)),),
    streams=(((0, 80), (12, 40), (4, 22), (7, 14), (7, 0), (7, -14), (3, -22), (10, -80)),),
)
# When, in which formation, where to, and facing how many degrees from +X.
MANOEUVRES = (
    (0.2, "wedge", (-2.0, -8.0), 0),
    (9, "column", (17.0, -7.0), 0),
    (18, "circle", (17.5, 8.0), 180),
    (30, "square", (-0.5, 8.0), 180),
    (39, "line", (-15.0, 5.5), 180),
)
# Then the soldiers go on alone, while the archers climb to the walkway over the gate.
PARTING = 48
LAST_MANOEUVRES = ((PARTING, "phalanx", (-16.0, -7.0), -90), (58, "column", (-1.0, -8.0), 0))
HINTS = (
    (BEFORE_PLAY, "Replay: watch the drill"),
    (BEFORE_PLAY, "Play: lead it yourself"),
    (0, "Double click a soldier to select them all"),
    (8, "Right drag draws the front"),
    (16, "{formation} picks the next formation"),
    (24, "Ctrl click a pillar, and move it in their way"),
    (34, "Change Spacing under Movement, as they march"),
    (44, "Overlays shows paths and the navigation mesh"),
    (52, "Right click the walkway, or the road under it"),
    (SECONDS, "Try Classic steering, and Replay"),
)


def build(scene: Scene) -> None:
    level = LevelBuilder(scene, TERRAIN)
    random = level.random
    level.frame_view((-1.5, -1.5), 38, turn=-20)
    for y in (-8, 8):
        level.bridge((7, y))
    (gatehouse,) = level.place(buildings.gatehouse("Blue"), "LANDSCAPE", [GATE])
    level.wall((-8.5, -13.0), (0, -4))
    level.place(buildings.pillar(), "OBSTACLE", [*ranks((-6, 8), 2, 3, gap=3.6)])
    level.scatter(
        props.rock(random), "OBSTACLE", [(16, 0), (20, 1), (-15, 0.5), (-19, 1.5), (-2, -15), (24, -12)]
    )
    level.place(buildings.banner("Blue"), "OBSTACLE", [(-22, -2.5), (23, 11), (-20, 12.5)])
    level.place(buildings.tent("Blue"), "OBSTACLE", [(-25, 2), (-24.5, 7), (-12, 16)], turn=35)
    level.place(buildings.tower("Blue"), "OBSTACLE", [(12, 15), (-4.5, -1.5)])
    level.scatter(props.oak(random), "OBSTACLE", [(1, 1), (-3, 16.5), (25, 14)])
    level.scatter(props.pine(), "OBSTACLE", [(-1.5, 2), (12, 1), (20, 17), (-24, 16), (25.5, 3)])
    level.scatter(props.bush(random), "OBSTACLE", [(-14, -16), (13, -14), (1.5, -2)])
    soldiers = level.add_units(unit_kinds.SOLDIER, "blue", ranks((-16, -7), 4, 4), facing=0)
    archers = level.add_units(unit_kinds.ARCHER, "blue", ranks((-20.8, -7), 2, 4), facing=0)
    level.horse("blue", PADDOCK)
    scene.rts.overlays.slots = True
    orders = [
        Move(units, spot, time, formation=formation, facing=math.radians(facing))
        for units, manoeuvres in ((ids(soldiers, archers), MANOEUVRES), (ids(soldiers), LAST_MANOEUVRES))
        for time, formation, spot, facing in manoeuvres
    ]
    walkway = *GATE, gatehouse.location.z + buildings.WALKWAY_HEIGHT
    orders.append(Move(ids(archers), walkway, PARTING, formation="square", facing=-math.pi / 2))
    level.finish("Drill", SECONDS, orders)
