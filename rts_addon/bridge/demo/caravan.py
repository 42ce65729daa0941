"""Builds the Caravan demo: a journey from a village at work, over a bridge and past the raiders' camp."""

from dataclasses import replace
from typing import Any

from bpy.types import Scene

from ...core.scenario.orders import Command, Move, Research, Resume, Stop, Target, Use
from ...core.scenario.presets import shipped
from ..storage.scene_rules import SceneRules
from ..storage.to_properties import store_research
from . import unit_kinds
from .art import buildings, props
from .art.terrain import DemoTerrain
from .hints import BEFORE_PLAY
from .level_builder import LevelBuilder, ids

SECONDS = 45
BRIDGE = (4.0, -1.0)
ROUTE = ((-11.5, -6.0), (-7.5, -5.0), (-3.0, -1.0), (9.0, -1.0), (13.0, -2.0), (17.0, -6.0))
HAWKS_ROUND = ((-12.0, -4.0), (-6.0, -3.0), (-5.0, 4.0), (-13.0, 7.0), (-18.0, -5.0), (-12.0, -4.0))
TERRAIN = DemoTerrain(
    size=(48, 30),
    hills=(((-19, 11), 1.6, 6), ((16, 12), 1.8, 7), ((-1, -13), 1.0, 4), ((11, -11), 1.1, 4.5)),
    clearings=(((-10, 3), 3.6), ((14.5, 5.5), 4)),
    roads=(((-70, -16), (-30, -6), (-20, -7.5), *ROUTE, (24, -10), (70, -8)), ((-10, 2), (-9, -2), (-7, -4))),
    streams=(((-6, 80), (10, 40), (0, 20), (5, 10), (4, 3), (4, -5), (2, -11), (7, -20), (0, -80)),),
)
STOCK = {"wood": 75, "food": 45}
RESEARCH_SPEED_UP = 2  # the shipped tree, quickened to fit the take
HINTS = (
    (BEFORE_PLAY, "Replay: watch the journey, and join in"),
    (BEFORE_PLAY, "Play: give every order yourself"),
    (0, "Click a unit, or drag a box"),
    (0, "Right click: move, work or attack"),
    (8, "Select a worker, right click a tree"),
    (15, "Select the healer: {ability_heal_unit} heals, {ability_poison_cloud} poisons"),
    (22, "Select the elder: {ability_teleport} teleports"),
    (29, "Select the Caravan: {ability_switch_camera} rides along, {ability_switch_back} goes back"),
    (35, "{pause} pauses, {step_back} steps back"),
    (SECONDS, "{stop} stops. Then Bake it, and render"),
)


def build(scene: Scene) -> None:
    level = LevelBuilder(scene, TERRAIN)
    level.bridge(BRIDGE)
    level.frame_view((-3.2, -0.2), 24, turn=-36)
    orders = [*_village(level), *_journey(level), *_research(scene)]
    level.finish("Journey", SECONDS, orders)


def _village(level: LevelBuilder) -> list[Command]:
    random, stump = level.random, level.add_hidden(props.stump())
    level.place(buildings.hut("Camp"), "STORE", [(-10.5, 5)], turn=12)
    level.place(buildings.hut("Cottage", ("Straw", "Autumn Light")), "OBSTACLE", [(-15.5, 9.5)], turn=30)
    level.place(buildings.supplies(), "OBSTACLE", [(-12.6, 8.0), (11.0, 9.2)], turn=20)
    level.place(buildings.field(random), "OBSTACLE", [(-10, -11.3)], turn=8)
    level.scatter(props.rock(random), "OBSTACLE", [(-21, -2), (-19, -11), (10.5, -9), (21, 1), (8.5, 12)])
    timber: dict[str, Any] = {"job": "CHOP_WOOD", "amount": 45, "leaves": stump}
    oaks = [(-6, 6.5), (-2.5, 9.5), (-20, 5), (20.5, -1.8)]
    trees = level.scatter(props.oak(random), "FACTORY", oaks, **timber)
    level.scatter(props.oak(random, "Autumn"), "FACTORY", [(-7.5, 11), (9.5, 13.5), (-21.5, 12)], **timber)
    pines = [(-4.5, 13), (-11.5, 12.5), (-18, 13.2), (-22, 8), (13, 13), (18.5, 12.5), (22, 9)]
    level.scatter(props.pine(), "FACTORY", pines, **timber)
    bushes = level.scatter(
        props.bush(random),
        "FACTORY",
        [(-13, -1), (-15.5, -0.5), (-6, -9), (13, -9)],
        job="HARVEST",
        amount=90,
    )
    minerals = level.scatter(
        props.mineral(random), "FACTORY", [(-1.6, -8.2), (-3.4, -11), (-17, 3)], job="MINE", amount=150
    )
    logs = level.scatter(props.log(), "FACTORY", [(-9.4, -1.4), (-15, -11)], job="GATHER", amount=10)
    site = level.place(
        buildings.tower("Blue"), "FACTORY", [(-0.8, 5.5)], job="BUILD", amount=60, use_cost=True
    )
    cost = site[0].rts.cost.add()
    cost.name, cost.amount = "wood", 30
    mended = level.add_hidden(buildings.well(whole=True))
    well = level.place(
        buildings.well(whole=False), "FACTORY", [(-6, 1.2)], job="REPAIR", amount=40, leaves=mended
    )

    spots = [(-7.5, 4.6), (-12.2, 0.9), (-3.6, -7.0), (-9.6, 0.4), (-3.2, 4.2), (-7.9, 2.2)]
    workers = ids(level.add_units(unit_kinds.WORKER, "blue", spots, facing=-70))
    elder = ids(level.add_units(unit_kinds.ELDER, "blue", [(-10.6, 2.0)], facing=-80))
    level.hawk("blue", HAWKS_ROUND)
    jobs = ids(trees[:1], bushes[:1], minerals[:1], logs[:1], site, well)
    return [
        *(Target((worker,), job, time=0.1) for worker, job in zip(workers, jobs, strict=True)),
        Target(workers[4:5], trees[1].name, time=0.1, queue=True),
        Target(workers[3:4], elder[0], time=8),
        Move(elder, (-3.0, -5.6), time=11),
        Use(elder, "teleport", at=(8.5, -5.5), time=25),
    ]


def _journey(level: LevelBuilder) -> list[Command]:
    level.place(buildings.tent("Red"), "OBSTACLE", [(14, 9.5), (18.8, 7)], turn=-20)
    level.place(buildings.campfire(level.random), "OBSTACLE", [(14.6, 6)])
    level.place(buildings.banner("Red"), "OBSTACLE", [(9.2, 4.5)])
    level.place(buildings.banner("Blue"), "OBSTACLE", [(19.5, -4.5)])
    wagon = level.caravan("blue", ROUTE)
    wagon.rts.navigation_range = 45
    level.mount_camera(wagon, (0, 3.2, 4.2), tilt=72)
    caravan = (wagon.name,)
    soldier = unit_kinds.SOLDIER.with_stats(health=160)
    vanguard = ids(level.add_units(soldier, "blue", [(-2.6, 0.6), (-2.0, -1.0), (-2.6, -2.6)], facing=0))
    escort = ids(level.add_units(soldier, "blue", [(-12.2, -3.6), (-10.6, -8.3)], facing=10))
    level.add_units(unit_kinds.ARCHER.with_stats(range=11), "blue", [(-1.4, 2.4), (-0.6, -4.4)], facing=0)
    healer = ids(level.add_units(unit_kinds.HEALER, "blue", [(-5.4, -0.8)], facing=0))
    raider = unit_kinds.RAIDER.with_stats(vision=5)
    ambush = ids(level.add_units(raider, "red", [(8.6, 0.6), (8.2, -1.0), (8.8, -2.6)], facing=180))
    camp = ids(level.add_units(raider, "red", [(12.4, 5.6), (17.2, 4.0)], facing=-120))
    ogre = ids(
        level.add_units(unit_kinds.OGRE.with_stats(health=280, vision=5), "red", [(14.6, 3.4)], facing=-140)
    )
    return [
        Move(ambush, (-2.0, -1.0), time=0.1, attack=True, formation="line"),
        Move(vanguard, (5.0, -1.0), time=0.1, attack=True, formation="line"),
        Target(escort, wagon.name, time=0.1),
        Use(healer, "heal_unit", on=vanguard[1], time=5),
        Move(vanguard, (5.0, -1.0), time=11, attack=True),
        Move(healer, (-3.0, 2.6), time=6),
        Move((*camp, *ogre), (6.0, -1.0), time=8, attack=True),
        Use(healer, "poison_cloud", at=(7.5, -0.5), time=14),
        Use(healer, "heal_area", at=(6.0, -1.0), time=20),
        Stop(caravan, time=14),  # until the bridge is won
        Resume(caravan, time=25),
        Use(caravan, "switch_camera", time=29),
        Use(caravan, "switch_back", time=32),
    ]


def _research(scene: Scene) -> list[Command]:
    tree = {
        key: replace(topic, time=topic.time / RESEARCH_SPEED_UP)
        for key, topic in shipped("research")["village"].items()
    }
    store_research(scene, tree, SceneRules(scene))
    for resource, amount in STOCK.items():
        entry = scene.rts.stock.add()
        entry.team, entry.name, entry.amount = "blue", resource, amount
    return [
        Research(topic, time=time)
        for topic, time in (("tools", 0.5), ("herbs", 0.5), ("baskets", 5), ("medicine", 12))
    ]
