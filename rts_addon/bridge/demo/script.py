"""Tags the demo level, and scripts its take."""

from typing import Any

from ...core.orders import Command, Move, Target
from .. import takes
from ..tagging import new_unit_type, tag
from ..wiring import add_missing_wires
from .level import Level, build_level

SECONDS = 36
UNIT_RADIUS = 0.45


def fill_demo(scene: Any) -> None:
    level = build_level(scene)
    for obj in scene.objects:
        if obj.type in ("CAMERA", "LIGHT"):  # their wires would lie across the game
            obj.hide_set(True, view_layer=scene.view_layers[0])
    _tag_scenery(scene, level)
    _enlist(level, level.workers, "Worker", "blue", speed=2.4, health=60, damage=4)
    _enlist(level, level.soldiers, "Soldier", "blue", speed=3.0, jobs=set(), use_skill=True, skill_cooldown=9)
    _enlist(
        level, level.raiders, "Raider", "red", speed=2.8, health=220, damage=14, jobs=set(), use_skill=True
    )
    take = takes.new_take(scene)
    take.name, take.duration = "Demo", SECONDS
    objects = {obj.name: obj for obj in scene.objects}
    for command in _script(level):
        takes.write_order(take, command, objects)


def _tag_scenery(scene: Any, level: Level) -> None:
    for objects, role, job in (
        ([level.landscape], "LANDSCAPE", ""),
        ([level.store], "STORE", ""),
        ([*level.rocks, *level.walls], "OBSTACLE", ""),
        (level.trees, "FACTORY", "CHOP_WOOD"),
        (level.bushes, "FACTORY", "HARVEST"),
        (level.minerals, "FACTORY", "MINE"),
        (level.logs, "FACTORY", "GATHER"),
    ):
        tag(scene, scene.view_layers[0], objects, role, job)
    amounts: tuple[tuple[Any, int], ...] = ((level.trees, 60), (level.minerals, 150), (level.logs, 10))
    for factories, amount in amounts:
        for obj in factories:
            obj.rts.amount = amount


def _enlist(level: Level, units: list[Any], name: str, team: str, **figures: Any) -> None:
    unit_type = new_unit_type(name)
    for key, value in {"radius": UNIT_RADIUS, **figures}.items():
        setattr(unit_type, key, value)
    add_missing_wires(unit_type)
    for state, action in level.actions.items():
        unit_type.wiring[state].action = action
    for obj in units:
        obj.rts.role, obj.rts.team, obj.rts.unit_type = "UNIT", team, unit_type


def _script(level: Level) -> list[Command]:
    workers = [obj.name for obj in level.workers]
    soldiers = tuple(obj.name for obj in level.soldiers)
    oak = level.trees[0].name
    return [
        Target((workers[0],), level.logs[0].name, time=0.5),
        Target((workers[0],), level.trees[2].name, time=0.5, queue=True),
        Target((workers[1], workers[2]), oak, time=0.8),
        Target((workers[3],), level.bushes[0].name, time=1.0),
        Target((workers[4],), level.minerals[1].name, time=1.2),
        Move(soldiers, level.meeting_place, time=1.5),
        Target(soldiers, level.raiders[1].name, time=14),
    ]
