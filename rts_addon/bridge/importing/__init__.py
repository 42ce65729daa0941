"""Imports a scenario, as a new scene or as a take for existing objects. It reverses `ScenarioBuilder`."""

from dataclasses import replace
from itertools import filterfalse
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...core.base.problem import Problem
from ...core.editing.level_patch import RecordKey
from ...core.scenario.order_kind import RuleField
from ...core.scenario.orders import Edit, units_of, with_fields
from ...core.scenario.scenario import Scenario
from ..blender.hierarchy import UNIT_ROLES, role_of
from ..blender.members import Members, split_id
from ..keyed.start import at_start
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..storage.rule_names import key_of
from ..takes import take_edits, takes
from ..takes.take_edits import PackedStep
from . import losses
from .edits import EditImporter, split_armies, with_later_scenery
from .level_importer import LevelImporter

_KINDS = ("scenes", "collections", "objects", "meshes", "materials", "actions", "node_groups", "curves")
_LIGHTING = ("worlds", "lights", "cameras")


def import_scene(scenario: Scenario, name: str) -> tuple[Any, list[str]]:
    """Return a new scene, and notes on what it lacks. If this fails, the file is left as it was."""
    before = _blocks()
    try:
        scene: Any = bpy.data.scenes.new(name)
        level = LevelImporter(scene, with_later_scenery(scenario), split_armies(scenario))
        scan, names = SceneScan.now(scene, scene.view_layers[0]), level.names()
        edits = _edits_of(scenario, scan, names, level.type_names())
        _add_take(scene, scenario, name, level.objects, level.members, edits)
        found = ScenarioBuilder(scan, takes.current_take(scene)).scenario
    except BaseException:
        bpy.data.batch_remove(_blocks() - before)
        raise
    notes = [*losses.of_orders(scenario, found), *losses.of_level(scenario, found, names, level.type_names())]
    return scene, _noted(scene, notes)


def import_take(scenario: Scenario, name: str, scene: Scene, view_layer: ViewLayer) -> list[str]:
    """Add only its orders, as a take. Returns what could not be carried over."""
    with at_start(scene, view_layer):
        return _import_take(scenario, name, scene, view_layer)


def _import_take(scenario: Scenario, name: str, scene: Scene, view_layer: ViewLayer) -> list[str]:
    """The edits that the scene's own keys make are left out."""
    scan = SceneScan.now(scene, view_layer)
    members: Members = {}
    keyed: list[Edit] = []
    if scan.scene_units:
        builder = ScenarioBuilder(scan)
        members, keyed = builder.members, builder.keyed.orders
        scenario = replace(scenario, orders=tuple(filterfalse(builder.keyed.covers, scenario.orders)))
    objects = _entities_of(scene) | {obj.name_full: obj for obj in scene.objects if obj.name_full in members}
    objects |= {
        member: objects[owner] for owner, ids in members.items() for member in ids if owner in objects
    }
    if missing := _named(scenario) - objects.keys():
        raise Problem(losses.some(sorted(missing)), "not in this scene", "Import it as a new scene")
    _add_take(scene, scenario, name, objects, members, _edits_of(scenario, scan, {}, {}))
    found = ScenarioBuilder(scan, takes.current_take(scene)).scenario
    return _noted(scene, list(losses.of_orders(replace(scenario, orders=(*keyed, *scenario.orders)), found)))


def home_of(scenario: Scenario, current: Any) -> Any:
    """Return a scene that has everything the scenario's orders name, if any. The current one comes first."""
    names, scenes = _named(scenario), (current, *bpy.data.scenes)
    authored = (scene for scene in scenes if scene.is_editable and not scene.rts.baked_from)
    return next((scene for scene in authored if names and _may_have(scene, names)), None)


def _named(scenario: Scenario) -> set[str]:
    """The units and Job Factories that its orders name."""
    commands = [order for order in scenario.orders if not isinstance(order, Edit)]
    names = {name for order in commands for name in (*units_of(order), *order.KIND.entities(order))}
    return names & {*(unit.id for unit in scenario.units), *(factory.id for factory in scenario.factories)}


def _may_have(scene: Scene, names: set[str]) -> bool:
    """Whether the scene has these entities. For an army's member it is enough that its object is there."""
    owners = {split_id(name)[0] for name in names - _entities_of(scene).keys()}
    return owners <= {obj.name_full for obj in scene.objects}


def _entities_of(scene: Scene) -> dict[str, Any]:
    return {obj.name_full: obj for obj in scene.objects if role_of(obj) in (*UNIT_ROLES, "FACTORY")}


def _edits_of(
    scenario: Scenario, scan: SceneScan, names: dict[str, str], type_names: dict[str | None, list[str]]
) -> dict[int, PackedStep]:
    """Return the scenario's edits, packed for a new take, by the indices of their orders."""
    if not any(isinstance(order, Edit) for order in scenario.orders):
        return {}
    builder, rows = ScenarioBuilder(scan), list[RecordKey]()
    edits = EditImporter(scenario, builder, names, type_names)
    return {
        index: take_edits.pack(edits.steps[index], edits.baselines, rows, builder.names.source_of)
        for index in sorted(edits.steps)
    }


@takes.edits.writing()
def _add_take(
    scene: Scene,
    scenario: Scenario,
    name: str,
    objects: dict[str, Object],
    members: Members,
    edits: dict[int, PackedStep],
) -> None:
    take = takes.new_take(scene, name)
    take.duration = scenario.duration
    for index, order in enumerate(scenario.orders):
        if index in edits:
            take_edits.append(take, edits[index])
        elif not isinstance(order, Edit):
            rules = {field.name: getattr(order, field.name) for field in order.KIND.fields_of(RuleField)}
            keys = {name: key_of(rule) for name, rule in rules.items() if rule}
            takes.write_order(take, with_fields(order, keys), objects, members)


def _noted(scene: Scene, notes: list[str]) -> list[str]:
    takes.require_take(scene).notes = "\n".join(notes)
    return notes


def _blocks() -> set[Any]:
    return {block for kind in (*_KINDS, *_LIGHTING) for block in getattr(bpy.data, kind)}
