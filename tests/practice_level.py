"""A small level of the demos' parts, with names and places that tests can count on."""

import math

import bpy
from bl_ext.user_default.rts_preview.bridge.demo import unit_kinds
from bl_ext.user_default.rts_preview.bridge.demo.art import buildings, props
from bl_ext.user_default.rts_preview.bridge.demo.art.terrain import DemoTerrain
from bl_ext.user_default.rts_preview.bridge.demo.level_builder import LevelBuilder, ids
from bl_ext.user_default.rts_preview.core.scenario.orders import Move, Target
from bl_ext.user_default.rts_preview.core.scenario.rules.skills import Skill

CAMP, MEETING_PLACE = (-10.0, 3.0), (9.0, -8.0)
TERRAIN = DemoTerrain(
    size=(44, 34),
    hills=(((16, 12), 1.5, 8), ((-15, 15), 1.1, 7), ((-19, -14), 0.9, 6)),
    clearings=((CAMP, 3.8), ((-9.5, 0), 4.2), (MEETING_PLACE, 3.9), ((16.2, 10.2), 3.4)),
    surroundings=0,
)
ROCKS = [(19.6, 14.2), (12.4, 14.2), (5.0, 8.5), (17.5, -1.0), (-17.0, -12.5), (18.0, -13.0), (-3.0, -14.0)]
WORKERS = [(-13.2, 0.0), (-11.2, -1.0), (-9.0, -0.7), (-7.0, 0.2), (-12.6, -2.7)]
SOLDIERS = [
    (-9.8, -4.6), (-7.5, -4.0), (-5.2, -3.6),
    (-10.2, -6.9), (-7.8, -6.3), (-5.4, -5.9),
    (-9.6, -9.1), (-7.3, -8.6), (-4.9, -8.2),
]  # fmt: skip
RAIDERS = [(14.4, 10.3), (16.0, 8.5), (18.2, 9.6), (16.6, 11.5)]


def from_camp(*polars):
    angles = [(math.radians(degrees), distance) for degrees, distance in polars]
    return [(CAMP[0] + far * math.cos(angle), CAMP[1] + far * math.sin(angle)) for angle, far in angles]


def add_practice_level(window):
    window.scene = scene = bpy.data.scenes.new("Practice")
    level = LevelBuilder(scene, TERRAIN)
    random, oak, pine = level.random, props.oak(level.random), props.pine()
    oak.name = pine.name = "Tree"
    timber = {"job": "CHOP_WOOD", "amount": 60}
    trees = level.scatter(oak, "FACTORY", from_camp((78, 6.5), (130, 6.5), (166, 6.8), (178, 9.8)), **timber)
    level.scatter(pine, "FACTORY", from_camp((68, 9.6), (94, 9.8), (120, 9.7), (146, 9.8)), **timber)
    bushes = level.scatter(
        props.bush(random), "FACTORY", from_camp((6, 7), (27, 8.8), (44, 6.4)), job="HARVEST"
    )
    minerals = level.scatter(
        props.mineral(random), "FACTORY", from_camp((208, 8.6), (236, 9)), job="MINE", amount=150
    )
    logs = level.scatter(props.log(), "FACTORY", from_camp((194, 5.4), (-14, 5.6)), job="GATHER", amount=10)
    level.scatter(props.rock(random), "OBSTACLE", ROCKS)
    level.wall((1.5, -6.5), (0.0, 6.5), (-3.5, 0.0))
    level.place(buildings.hut("Camp"), "STORE", [CAMP])
    workers = ids(level.add_units(unit_kinds.WORKER, "blue", WORKERS, facing=-90))
    soldiers = ids(level.add_units(unit_kinds.SOLDIER, "blue", SOLDIERS, facing=-40))
    raider = unit_kinds.RAIDER.with_stats(health=220, damage=14, skills=(Skill(),))
    raiders = ids(level.add_units(raider, "red", RAIDERS, facing=-130))
    level.frame_view((3, -2), 60)
    orders = [
        Target(workers[:1], logs[0].name, time=0.5),
        Target(workers[:1], trees[2].name, time=0.5, queue=True),
        Target(workers[1:3], trees[0].name, time=0.8),
        Target(workers[3:4], bushes[0].name, time=1.0),
        Target(workers[4:], minerals[1].name, time=1.2),
        Move(soldiers, MEETING_PLACE, time=1.5),
        Target(soldiers, raiders[1], time=14),
    ]
    level.finish("Demo", 36, orders)
