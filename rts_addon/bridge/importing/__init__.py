"""Imports a scenario, as a new scene or as a take for existing objects. It reverses `ScenarioBuilder`."""

from dataclasses import replace
from itertools import filterfalse
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...core.base.problem import Problem
from ...core.editing.level_patch import RecordKey
from ...core.scenario.orders import Edit, units_of
from ...core.scenario.scenario import Scenario
from ..blender.hierarchy import TARGET_ROLES, role_of
from ..blender.members import Members, split_id
from ..keyed.start import at_start
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..takes import take_edits, takes
from ..takes.order_storage import ReferenceField
from ..takes.take_edits import PackedStep
from . import losses
from .edits import EditImporter
from .level_importer import LevelImporter
from .scene_names import SceneNames

_KINDS = ("scenes", "collections", "objects", "meshes", "materials", "actions", "node_groups", "curves")
_LIGHTING = ("worlds", "lights", "cameras")


def import_scene(scenario: Scenario, name: str) -> tuple[Any, list[str]]:
    """Return a new scene, and notes on what it lacks. If this fails, the file is left as it was."""
    before = _blocks()
    try:
        scene: Any = bpy.data.scenes.new(name)
        level = LevelImporter(scene, scenario)
        scan, names = SceneScan.now(scene, scene.view_layers[0]), level.names
        _add_take(scene, scenario, name, *level.by_scene_name(), _edits_of(scenario, scan, names), names)
        found = ScenarioBuilder(scan, takes.current_take(scene)).scenario
    except BaseException:
        bpy.data.batch_remove(_blocks() - before)
        raise
    notes = [*losses.of_orders(scenario, found), *losses.of_level(scenario, found, names)]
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
    if scan.units_and_models:
        builder = ScenarioBuilder(scan)
        members, keyed = builder.members, builder.keyed.orders
        scenario = replace(scenario, orders=tuple(filterfalse(builder.keyed.covers, scenario.orders)))
    objects = _entities_of(scene) | {obj.name_full: obj for obj in scene.objects if obj.name_full in members}
    objects |= {
        member: objects[owner] for owner, ids in members.items() for member in ids if owner in objects
    }
    if missing := _named(scenario) - objects.keys():
        raise Problem(losses.some(sorted(missing)), "not in this scene", "Import it as a new scene")
    _add_take(scene, scenario, name, objects, members, _edits_of(scenario, scan, SceneNames()), SceneNames())
    found = ScenarioBuilder(scan, takes.current_take(scene)).scenario
    return _noted(scene, list(losses.of_orders(replace(scenario, orders=(*keyed, *scenario.orders)), found)))


def home_of(scenario: Scenario, current: Any) -> Any:
    """Return a scene that has everything the scenario's orders name, if any. The current one comes first."""
    names, scenes = _named(scenario), (current, *bpy.data.scenes)
    authored = (scene for scene in scenes if scene.is_editable and not scene.rts.baked_from)
    return next((scene for scene in authored if names and _may_have(scene, names)), None)


def _named(scenario: Scenario) -> set[str]:
    """The units, buildings, spawn points and Job Factories of the level that its orders name."""
    commands = [order for order in scenario.orders if not isinstance(order, Edit)]
    fields = ((order, field) for order in commands for field in order.KIND.fields.values())
    names = {getattr(order, field.name) for order, field in fields if isinstance(field, ReferenceField)}
    names.update(*map(units_of, commands))
    entities: tuple[Any, ...] = (
        *scenario.units,
        *scenario.factories,
        *scenario.buildings,
        *scenario.spawn_points,
    )
    return names & {entity.id for entity in entities}


def _may_have(scene: Scene, names: set[str]) -> bool:
    """Whether the scene has these entities. For an army's member it is enough that its object is there."""
    owners = {split_id(name)[0] for name in names - _entities_of(scene).keys()}
    return owners <= {obj.name_full for obj in scene.objects}


def _entities_of(scene: Scene) -> dict[str, Any]:
    return {obj.name_full: obj for obj in scene.objects if role_of(obj) in (*TARGET_ROLES, "SPAWN_POINT")}


def _edits_of(scenario: Scenario, scan: SceneScan, names: SceneNames) -> dict[int, PackedStep]:
    """Return the scenario's edits, packed for a new take, by the indices of their orders."""
    if not any(isinstance(order, Edit) for order in scenario.orders):
        return {}
    builder, rows = ScenarioBuilder(scan), list[RecordKey]()
    edits = EditImporter(scenario, builder, names)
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
    names: SceneNames,
) -> None:
    take = takes.new_take(scene, name)
    take.duration = scenario.duration
    for index, order in enumerate(scenario.orders):
        if index in edits:
            take_edits.append(take, edits[index])
        elif not isinstance(order, Edit):
            takes.write_order(take, names.command(order), objects, members)


def _noted(scene: Scene, notes: list[str]) -> list[str]:
    takes.require_take(scene).notes = "\n".join(notes)
    return notes


def _blocks() -> set[Any]:
    return {block for kind in (*_KINDS, *_LIGHTING) for block in getattr(bpy.data, kind)}
