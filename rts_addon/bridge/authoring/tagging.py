"""Gives objects their roles, and units their unit types."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, Scene, ViewLayer

from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.base.spelling import name_key
from ...core.scenario.entities import DEFAULT_TEAM
from ..blender.default_names import default_names
from ..blender.hierarchy import (
    UNIT_ROLES,
    Hierarchy,
    Part,
    ancestors,
    armature_of,
    base_name,
    holder_of,
    instanced_collection,
    is_authored,
    owner_of,
    role_of,
)
from ..blender.meshes import vertices
from ..rig.size import ground_boxes
from ..scene.scene_scan import SceneScan, team_of
from ..scene.scene_unit import SceneUnit
from ..storage.rule_names import find, set_job
from ..takes.takes import FILE_FORMAT, note_format
from .assemblies import assemblies, attach
from .auto_wire import wire

UNIT_TYPE = "RTSUnitType"
ENEMY_TEAM = "red"
# The Job Factories that are units, by their jobs.
UNIT_ROLE_BY_JOB = {"FOLLOW": "UNIT", "ATTACK": "UNIT", "CARAVAN": "CARAVAN"}
TEAM_ROLES = (*UNIT_ROLES, "STORE", "BUILDING", "SPAWN_POINT")
UNTAGGABLE_TYPES = ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER")
_GENERIC_NAMES = ("armature", "rig", "root", "rootnode", "empty", "skeleton")
_GENERIC_MESHES = ("body", "mesh", "skin", "cube", "plane", "sphere", "cylinder", "object", "geo")


@dataclass(frozen=True)
class Tag:
    """The tag to give to objects or collections. A field that is empty leaves their value as it is."""

    role: str
    job: str = ""
    team: str = ""
    layer: str = ""
    resource: str = ""
    ground: str = ""

    @property
    def stored_role(self) -> str:
        return UNIT_ROLE_BY_JOB.get(self.job, self.role) if self.role == "FACTORY" else self.role


def is_editable(block: ID) -> bool:
    return block.is_editable and not (block.override_library and block.override_library.is_system_override)


def require_editable(objects: Iterable[ID]) -> None:
    for obj in objects:
        if not is_editable(obj):
            remedy = "Make an editable override, or instance its collection"
            if obj.id_type == "SCENE":
                remedy = "Make the scene local, or edit it in its own file"
            raise Problem(obj.name, "is linked from a library", remedy)


def tag(scene: Scene, view_layer: ViewLayer, selected: list[Object], role: str, job: str) -> list[Object]:
    """Tag the selection, and return the objects that got the role: of a character, only its top one."""
    selected, wanted = [obj for obj in selected if is_authored(obj)], Tag(role, job)
    if role == "NONE":
        targets = list(dict.fromkeys(filter(None, map(owner_of, selected))))
    else:
        targets = _tag_targets(selected, SceneScan.now(scene, view_layer), wanted.stored_role in UNIT_ROLES)
    require_editable(targets)
    if wanted.stored_role in UNIT_ROLES:
        targets = _join_parts(targets, SceneScan.now(scene, view_layer))
    apply_tag(scene, targets, wanted)
    for obj in targets if role != "NONE" else ():
        obj.rts.from_collection = ""  # it is the object's own now, even if its collection says the same
    complete_tags(scene, view_layer, targets)
    return targets


def apply_tag(scene: Scene, blocks: Sequence[Any], tag: Tag) -> None:
    """Write a tag to objects or collections."""
    role = tag.stored_role
    living = tag.job if tag.job in UNIT_ROLE_BY_JOB and role in UNIT_ROLES else None
    own_job = find(scene.rts.job_types, tag.job)
    for block in blocks:
        stored = block.rts
        if not (living and role == "UNIT" and stored.role == "CARAVAN"):
            stored.role = role
        if role == "FACTORY":
            set_job(stored, own_job.name if own_job else label_of(tag.job.lower()))
        values = {"team": tag.team, "click_layer": tag.layer, "resource": tag.resource, "ground": tag.ground}
        for key, value in values.items():
            if value:
                setattr(stored, key, value)
        if living == "FOLLOW":
            stored.is_elder = True
        elif living == "ATTACK" and name_key(team_of(block)) == DEFAULT_TEAM:
            stored.team = ENEMY_TEAM
    note_format(scene)


def complete_tags(scene: Scene, view_layer: ViewLayer, objects: list[Object]) -> None:
    """Add what newly tagged objects need in order to play: unit types, and Per Instance on scatterers."""
    give_unit_types(scene, view_layer, objects)
    mark_scatterers(SceneScan.now(scene, view_layer), objects)


def mark_scatterers(scan: SceneScan, objects: list[Object]) -> None:
    """Set Per Instance on the objects that scatter many models, so that a forest counts as many trees."""
    for obj in objects:
        is_many = role_of(obj) in ("FACTORY", "OBSTACLE") and scan.holds_many(obj)
        if obj.rts.per_instance != is_many:
            obj.rts.per_instance = is_many


def new_unit_type(name: str) -> Any:
    unit_type: Any = bpy.data.node_groups.new(name, UNIT_TYPE)
    unit_type.file_format = FILE_FORMAT
    return unit_type


def give_unit_types(scene: Scene, view_layer: ViewLayer, objects: list[Object]) -> None:
    """Give each unit without a type one. Duplicates of a character share it, also with earlier ones."""
    units = [obj for obj in objects if role_of(obj) in UNIT_ROLES and not obj.rts.unit_type]
    if not units:
        return
    scan = SceneScan.now(scene, view_layer)
    known = {
        key: each.unit_type for each in scan.units_and_models if each.unit_type for key in _model_keys(each)
    }
    for scene_unit in map(scan.scene_unit, units):
        keys = _model_keys(scene_unit)
        if shared := next((known[key] for key in keys if key in known), None):
            scene_unit.obj.rts.unit_type = shared
            continue
        unit_type = scene_unit.obj.rts.unit_type = new_unit_type(_name_for(scene_unit))
        known |= dict.fromkeys(keys, unit_type)
        if scene_unit.obj.rts.role == "CARAVAN":
            unit_type.damage, unit_type.jobs = 0, set()
        wire(scene_unit)


def _model_keys(scene_unit: SceneUnit) -> list[tuple[Any, ...]]:
    """Returns two keys, one of which is equal for duplicates, whatever they and their parts are called.

    The first is for those that share their meshes, and the second for those with meshes of the same shape.
    """
    objects = [part.obj for part in scene_unit.parts]
    bones = sorted(name for obj in objects if obj.type == "ARMATURE" for name in obj.data.bones.keys())  # noqa: SIM118
    meshes = [obj for obj in objects if obj.type == "MESH" and obj.data.vertices]
    return [
        (scene_unit.obj.rts.role, *bones, *sorted(map(describe, meshes)))
        for describe in (lambda obj: obj.data.session_uid, _shape_of)
    ]


def _shape_of(obj: Object) -> tuple[float, ...]:
    """A mesh's vertex count and its proportions, which scaling the whole object leaves alone."""
    extents = np.ptp(vertices(obj.data), axis=0) * np.abs(obj.scale)
    return len(obj.data.vertices), *np.round(extents / (extents.max() or 1), 2).tolist()


def _name_for(scene_unit: SceneUnit) -> str:
    name = base_name(scene_unit.obj.name)
    skinned = [
        part.obj for part in scene_unit.parts if part.obj.type == "MESH" and part.obj.parent_type != "BONE"
    ]
    generic = (*_GENERIC_NAMES, *map(str.lower, default_names("Armature", "Empty")))
    if skinned and name.lower().endswith(generic):
        own = re.sub(rf"(?i)[_ .-]*({'|'.join(map(re.escape, generic))})$", "", name)
        largest = max(skinned, key=lambda obj: len(obj.data.vertices))
        mesh = base_name(largest.name).split("_")[0]
        return own if own and mesh.lower() in _GENERIC_MESHES else mesh or name
    return name


def _tag_targets(selected: list[Object], scan: SceneScan, as_units: bool) -> list[Object]:
    hierarchy = scan.hierarchy
    chosen = dict.fromkeys(_whole_character(obj) if as_units else obj for obj in selected)
    chosen = {obj: None for obj in chosen if obj.type not in UNTAGGABLE_TYPES}
    found = [obj for obj in chosen if not any(above in chosen for above in (*ancestors(obj), holder_of(obj)))]
    targets = []
    for obj in found:
        inside = [child for child in hierarchy.children(obj) if child in chosen]
        if inside and is_a_group(obj, hierarchy, scan.visibility):
            found += inside
        else:
            targets.append(obj)
    return targets


def _join_parts(targets: list[Object], scan: SceneScan) -> list[Object]:
    """Parent the loose parts of each model to its body, and return the bodies. A unit stays one."""
    attached = set()
    for body, *others in assemblies([scan.hierarchy.parts(obj, scan.visibility) for obj in targets]):
        for part in (targets[index] for index in others if role_of(targets[index]) == "NONE"):
            attach(part, targets[body])
            attached.add(part)
    return [obj for obj in targets if obj not in attached]


def _whole_character(obj: Object) -> Object:
    """Returns a character's top object. A click selects only its mesh or a limb, but means all of it."""
    owner = owner_of(obj)
    if owner and owner.rts.role in UNIT_ROLES:
        return owner
    seen = {obj}
    while (above := _carrier(obj)) and above not in seen:
        seen.add(obj := above)
    return obj


def _carrier(obj: Object) -> Object | None:
    if rig := armature_of(obj):
        return rig if rig in ancestors(obj) else holder_of(obj)
    return obj.parent if obj.animation_data and obj.parent and obj.parent.animation_data else None


def is_a_group(obj: Object, hierarchy: Hierarchy, visibility: Any) -> bool:
    """Whether the object is an empty that only groups several rigs, or shapes that stand apart."""
    children = hierarchy.children(obj)
    if obj.type != "EMPTY" or obj.animation_data or instanced_collection(obj) or len(children) < 2:
        return False
    branches = [hierarchy.parts(child, visibility) for child in children]
    rigged = [parts for parts in branches if any(part.obj.type == "ARMATURE" for part in parts)]
    return (len(rigged) > 1 and len(assemblies(rigged)) > 1) or stand_apart(branches)


def stand_apart(branches: list[list[Part]]) -> bool:
    """Whether most pairs of branches do not overlap from above. Only the first 50 are tested."""
    corners = [np.concatenate(found) for found in islice(filter(None, map(ground_boxes, branches)), 50)]
    boxes = [(points.min(axis=0), points.max(axis=0)) for points in corners]
    pairs = list(combinations(boxes, 2))
    apart = sum(bool((a[0] > b[1]).any() or (b[0] > a[1]).any()) for a, b in pairs)
    return apart > 0.8 * len(pairs)
