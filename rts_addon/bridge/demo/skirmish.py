"""Builds the Skirmish demo: gather, build, train, hold off three waves, and take a gatehouse."""

import math
from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene

from ...core.scenario.buildings import PLACED_ID, BuildingType
from ...core.scenario.orders import (
    Build,
    Command,
    GiveOrder,
    Move,
    Rally,
    Research,
    Spawn,
    Target,
    Train,
    Trigger,
)
from ...core.scenario.rules.research import Topic, Upgrade
from ...core.scenario.triggers import (
    Area,
    AreaEntered,
    CountReached,
    Died,
    EndPlay,
    OpenGate,
    ShowMessage,
    TimeReached,
    UnitFilter,
)
from ..blender.members import member_ids
from ..storage import to_properties
from ..storage.scene_rules import SceneRules
from ..takes.trigger_writer import TriggerWriter
from . import unit_kinds
from .art import buildings, fortress, props
from .art.model import MeshBuilder
from .art.terrain import DemoTerrain, Spot
from .hints import BEFORE_PLAY
from .level_builder import LevelBuilder, ids

SECONDS = 100
FIRST_WAVE, WAVE_INTERVAL, WAVES, RAIDERS = 22, 16, 3, 4
LAST_WAVE = FIRST_WAVE + (WAVES - 1) * WAVE_INTERVAL
HALL, BARRACKS, TOWER, FRONT = (-16.0, 3.5), (-10.5, -5.5), (-5.5, 3.0), (-3.5, -0.5)
GATEHOUSE, YARD, NORTH_ROAD, SOUTH_ROAD = (16.0, 0.0), (22.0, 0.0), (7.0, 13.5), (6.0, -13.5)
TERRAIN = DemoTerrain(
    size=(54, 30),
    hills=(((-22, 13), 1.5, 6), ((-2, 14), 1.2, 5), ((-2, -14), 0.9, 4), ((24, 13), 1.2, 5)),
    clearings=((HALL, 4.4), (BARRACKS, 3.6), (TOWER, 1.8), (YARD, 4.2), (GATEHOUSE, 4.6)),
    ponds=(((-23, -14), 4),),
    roads=(
        ((-14, 0), (-6, -1), (3, 0), (16, 0), (70, 3)),
        ((3, 0), (6, 6), NORTH_ROAD, (4, 30), (12, 80)),
        ((3, 0), (6, -7), SOUTH_ROAD, (10, -70)),
    ),
)
STOCK = {"wood": 110, "food": 90}
HINTS = (
    (BEFORE_PLAY, "Replay: watch the skirmish, and join in"),
    (BEFORE_PLAY, "Play: win it yourself"),
    (0, "Send workers to trees and bushes"),
    (0, "Select a worker, and place a Barracks from the bar"),
    (10, "Click a building to train units"),
    (10, "With it selected, a right click sets its rally point"),
    (FIRST_WAVE, "The Barracks researches Archery, to unlock archers"),
    (FIRST_WAVE + WAVE_INTERVAL, "Right click a damaged building to repair it"),
    (LAST_WAVE, "Overlays has a fog of war"),
    (LAST_WAVE + 15, "{attack_move} and a click attacks: take the gatehouse"),
    (LAST_WAVE + 28, "{stop} stops. Game Rules > Triggers shows what happens when"),
)


@dataclass(frozen=True)
class _Village:
    """The names of blue's things, which have a number if the file had them already."""

    hall: str
    barracks: str  # this and the tower are building types
    tower: str
    workers: tuple[str, ...]
    worker: str  # these three are unit types
    soldier: str
    archer: str
    trees: tuple[str, ...]
    bushes: tuple[str, ...]


def build(scene: Scene) -> None:
    level = LevelBuilder(scene, TERRAIN)
    level.frame_view((-0.5, -0.5), 40, turn=-14)
    village = _village(level)
    _neighbours(level)
    gatehouse = _fortress(level, village.hall)
    level.finish("Victory", SECONDS, [*_economy(village), *_campaign(village, gatehouse)])


def _building(
    level: LevelBuilder, model: MeshBuilder, spot: Spot, team: str, kind: BuildingType, ruin: Spot
) -> Object:
    """Add a building. `ruin` is the length and the width of its rubble."""
    rubble = level.add_hidden(fortress.rubble(level.random, *ruin))
    (obj,) = level.place(model, "BUILDING", [spot], team=team, leaves=rubble)
    to_properties.store_building(obj.rts, kind, level.scene)
    return obj


def _model(level: LevelBuilder, kind: unit_kinds.UnitKind, team: str, x: float) -> Any:
    """Add the model of a unit type, outside the level, and return the unit type."""
    (rig,) = level.add_units(kind, team, [(x, -20)], facing=-90)
    return level.keep_as_model(rig).rts.unit_type


def _village(level: LevelBuilder) -> _Village:
    random, scene = level.random, level.scene
    timber: dict[str, Any] = {"job": "CHOP_WOOD", "amount": 150, "leaves": level.add_hidden(props.stump())}
    trees = level.scatter(props.oak(random), "FACTORY", [(-11, 7.5), (-14.5, 9.5), (-21, 8.5)], **timber)
    level.scatter(
        props.pine(), "FACTORY", [(-8, 11), (-12, 13), (-17.5, 12.5), (-23.5, 12), (-25, 5)], **timber
    )
    spots = [(-15, -2.8), (-20.5, -2.6), (-22.5, 0.5), (-18, -6)]
    bushes = level.scatter(props.bush(random), "FACTORY", spots, job="HARVEST", amount=200)
    level.place(buildings.field(random), "OBSTACLE", [(-15, -11.5)], turn=6)
    level.scatter(props.rock(random), "OBSTACLE", [(-3, 11), (0, -10), (11, 10), (11.5, -11)])

    worker = unit_kinds.WORKER.with_stats(cost={"food": 20}, train_time=3)
    spots = [(-13.4, -0.6), (-12.0, -1.2), (-11.6, 5.0), (-11.4, 3.2), (-15.2, -0.6)]
    workers = level.add_units(worker, "blue", spots, facing=-40)
    soldier = _model(
        level, unit_kinds.SOLDIER.with_stats(health=140, cost={"food": 35}, train_time=4), "blue", -12
    )
    archer = _model(
        level, unit_kinds.ARCHER.with_stats(cost={"wood": 20, "food": 20}, train_time=4), "blue", -10
    )
    topics = {
        "archery": Topic(children=("steel",), cost={"wood": 20}, time=8, unlocks_units=(archer.name,)),
        "steel": Topic(
            cost={"wood": 40}, time=10, upgrades=(Upgrade("damage", 1.4, unit_types=(soldier.name,)),)
        ),
    }
    to_properties.store_research(scene, topics, SceneRules(scene))
    for resource, amount in STOCK.items():
        entry = scene.rts.stock.add()
        entry.team, entry.name, entry.amount = "blue", resource, amount

    worker_type = (workers[0].rts.unit_type or workers[0]).name
    kind = BuildingType(health=600, store=True, trains=(worker_type,))
    hall = _building(level, fortress.hall("Blue"), HALL, "blue", kind, (5.6, 5))
    hall.rts.rally_target.obj = bushes[1]
    kind = BuildingType(
        "Barracks",
        trains=(soldier.name, archer.name),
        researches=tuple(topics),
        cost={"wood": 60},
        build_time=12,
    )
    barracks = _building(level, fortress.barracks("Blue"), (-4, -21), "blue", kind, (4.8, 3))
    kind = BuildingType("Tower", health=300, damage=10, range=9, cost={"wood": 50}, build_time=12)
    tower = _building(level, buildings.tower("Blue"), (1, -21), "blue", kind, (2.4, 2.4))
    for model in (barracks, tower):
        level.keep_as_model(model)
    return _Village(
        hall.name,
        barracks.name,
        tower.name,
        ids(workers),
        worker_type,
        soldier.name,
        archer.name,
        ids(trees),
        ids(bushes),
    )


def _neighbours(level: LevelBuilder) -> None:
    """Add the green rangers, who are blue's allies, and a hermit, whom everybody leaves alone."""
    level.place(buildings.tent("Green"), "OBSTACLE", [(-4.5, 8.5)], turn=-20)
    level.add_units(unit_kinds.ARCHER, "green", [(-2.6, 6.2), (-4.4, 5.9)], facing=0)
    level.place(buildings.well(whole=True), "OBSTACLE", [(9.5, -6)])
    level.add_units(unit_kinds.ELDER, "yellow", [(8.2, -4.8)], facing=200)
    to_properties.store_names(level.scene.rts.alliances.add().teams, ("blue", "green"))
    to_properties.store_names(level.scene.rts.neutral, ("yellow",))


def _fortress(level: LevelBuilder, hall: str) -> str:
    """Add red's wall, garrison, waves and triggers, and return the gatehouse's name."""
    (x, y), reach = GATEHOUSE, fortress.ARCH_WIDTH / 2 + fortress.TOWER_SIDE + 0.4
    kind = BuildingType(health=700, damage=9, range=7)
    gatehouse = _building(level, fortress.gatehouse("Red"), GATEHOUSE, "red", kind, (3.4, 9.6))
    (gate,) = level.place(fortress.gate(), "OBSTACLE", [GATEHOUSE])
    for side in (-1, 1):
        level.wall((x, y + side * reach), (0, side * (TERRAIN.size[1] / 2 - reach)))
    level.place(buildings.tent("Red"), "OBSTACLE", [(21, 8), (24.5, 5.5), (22.5, -8)], turn=-25)
    level.place(buildings.banner("Red"), "OBSTACLE", [(25, -3)])
    raider = unit_kinds.RAIDER.with_stats(health=70, damage=9, vision=6)
    garrison = level.add_units(raider, "red", [(21, -1.2), (21, 1.2), (22.6, 0)], facing=180)
    ogre = _model(level, unit_kinds.OGRE.with_stats(health=260, vision=6), "red", 8)
    waves: dict[str, Any] = {"count": RAIDERS, "time": FIRST_WAVE, "interval": WAVE_INTERVAL, "waves": WAVES}
    shared: dict[str, Any] = {
        "team": "red",
        "unit_type": garrison[0].rts.unit_type,
        "rally": (HALL[0] + 4, 1),
    }
    north = level.mark("North Road", "SPAWN_POINT", NORTH_ROAD, **shared, **waves)
    south = level.mark("South Road", "SPAWN_POINT", SOUTH_ROAD, **shared, waves=0)
    north.rotation_euler.z, south.rotation_euler.z = -math.pi / 2, math.pi / 2
    yard = level.mark("Yard", "AREA", YARD, radius=4)

    sally = Move(ids(garrison), (x - 6, y), attack=True)
    triggers = {
        "Briefing": Trigger((), (ShowMessage("Raiders are near. Raise an army, and keep your hall", 6),)),
        "Warning": Trigger(
            (TimeReached(FIRST_WAVE),), (ShowMessage("Raiders on the north road!"),), WAVE_INTERVAL, WAVES
        ),
        "Ogre": Trigger((TimeReached(LAST_WAVE),), (GiveOrder(Spawn(ogre.name, spawn_point=south.name)),)),
        "Waves Beaten": Trigger(
            (TimeReached(1, "Ogre"), Died(north.name), Died(south.name)),
            (ShowMessage("The waves are beaten. Now take the gatehouse"),),
        ),
        "Sally": Trigger(
            (AreaEntered(Area((x - 6, y)), "blue", at_least=3),),
            (OpenGate(gate.name), GiveOrder(sally), ShowMessage("The gate opens!", 3)),
        ),
        "Breach": Trigger(
            (Died(gatehouse.name),), (ShowMessage("The gatehouse has fallen. Into the yard!"),)
        ),
        "Victory": Trigger(
            (
                TimeReached(0, "Waves Beaten"),
                Died(gatehouse.name),
                CountReached(UnitFilter("red"), at_most=0),
                AreaEntered(Area(YARD), "blue"),
            ),
            (EndPlay("blue"),),
        ),
        "Defeat": Trigger((Died(hall),), (EndPlay("red"),)),
    }
    areas = {Area(YARD): yard, Area((x - 6, y)): level.mark("Forecourt", "AREA", (x - 6, y), radius=4.5)}
    objects = {obj.name: obj for obj in level.scene.objects}
    writer = TriggerWriter(level.scene, objects, {}, lambda area, _name: areas[area])
    for name, trigger in triggers.items():
        writer.add(name, trigger)
    return gatehouse.name


def _economy(village: _Village) -> list[Command]:
    """Return the take's orders that gather, build, research and train."""
    builders, woodcutters, picker = village.workers[:2], village.workers[2:4], village.workers[4:]
    barracks = PLACED_ID.format(village.barracks, 1)
    training = (
        (village.soldier, 4, 12),
        (village.archer, 2, 30),
        (village.soldier, 3, 38),
        (village.archer, 2, 52),
    )
    return [
        Target(woodcutters, village.trees[0], time=0.1),
        Target(picker, village.bushes[0], time=0.1),
        Train(village.worker, village.hall, 2, time=0.1),
        Build(builders, village.barracks, BARRACKS, time=0.5),
        Rally(barracks, FRONT, time=1),
        Build(builders, village.tower, TOWER, time=10),
        Target(builders[:1], village.trees[1], time=10, queue=True),
        Target(builders[1:], village.bushes[0], time=10, queue=True),
        Research("archery", time=20),
        Research("steel", time=48),
        *(Train(kind, barracks, count, time) for kind, count, time in training),
    ]


def _campaign(village: _Village, gatehouse: str) -> list[Command]:
    """Return the take's orders that march on the gatehouse."""
    army = member_ids(PLACED_ID.format(village.barracks, 1), range(11))
    return [
        Move(army, (GATEHOUSE[0] - 6, GATEHOUSE[1]), time=LAST_WAVE + 18, attack=True, formation="line"),
        Target(army, gatehouse, time=LAST_WAVE + 29),
        Move(army, YARD, time=LAST_WAVE + 29, attack=True, queue=True),
    ]
