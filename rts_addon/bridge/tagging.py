"""Gives objects their roles, and units their unit types."""

from itertools import combinations
from typing import Any

import bpy
import numpy as np

from ..core.pieces import DEFAULT_TEAM
from ..core.problem import Problem
from ..core.schema import label_of
from .auto_wire import wire
from .hierarchy import (
    UNIT_ROLES,
    ancestors,
    armature_of,
    base_name,
    holder_of,
    instanced_collection,
    is_authored,
    owner_of,
)
from .naming import find, set_job
from .size import ground_boxes
from .survey import Actor, Survey, team_of
from .takes import FILE_FORMAT

UNIT_TYPE = "RTSUnitType"
ENEMY_TEAM = "red"
# The Job Factories that are units, by their jobs.
LIVING = {"FOLLOW": "UNIT", "ATTACK": "UNIT", "CARAVAN": "CARAVAN"}
_GENERIC_NAMES = ("armature", "rig", "root", "rootnode", "empty", "skeleton")


def require_editable(objects: list[Any]) -> None:
    for obj in objects:
        if not obj.is_editable or (obj.override_library and obj.override_library.is_system_override):
            raise Problem(
                obj.name, "is linked from a library", "Make an editable override, or instance its collection"
            )


def tag(scene: Any, view_layer: Any, selected: list[Any], role: str, job: str) -> list[Any]:
    """Returns the objects that got the role: of a selected character, only its top one does."""
    selected = [obj for obj in selected if is_authored(obj)]
    living = job if job in LIVING and role in ("FACTORY", *UNIT_ROLES) else None
    if living and role == "FACTORY":
        role = LIVING[job]
    if role == "NONE":
        things = list(dict.fromkeys(filter(None, map(owner_of, selected))))
    else:
        things = _things(selected, Survey.now(scene, view_layer), role in UNIT_ROLES)
    require_editable(things)
    for obj in things:
        if not (living and role == "UNIT" and obj.rts.role == "CARAVAN"):
            obj.rts.role = role
        if role == "FACTORY":
            own = find(scene.rts.job_types, job)
            set_job(obj.rts, own.name if own else label_of(job.lower()))
        elif living == "FOLLOW":
            obj.rts.is_elder = True
        elif living == "ATTACK" and team_of(obj) == DEFAULT_TEAM:
            obj.rts.team = ENEMY_TEAM
    scene.rts.file_format = max(scene.rts.file_format, FILE_FORMAT)
    if role in UNIT_ROLES:
        _give_unit_types(Survey.now(scene, view_layer), things)
    return things


def new_unit_type(name: str) -> Any:
    unit_type: Any = bpy.data.node_groups.new(name, UNIT_TYPE)  # type: ignore[arg-type]
    unit_type.file_format = FILE_FORMAT
    return unit_type


def _give_unit_types(survey: Survey, objects: list[Any]) -> None:
    """Duplicates of one character share a type, also with those that were tagged earlier."""
    known = {_look(actor): actor.unit_type for actor in survey.actors if actor.unit_type}
    for actor in map(survey.actor, objects):
        if actor.unit_type:
            continue
        if (look := _look(actor)) in known:
            actor.obj.rts.unit_type = known[look]
            continue
        known[look] = actor.obj.rts.unit_type = new_unit_type(_name_for(actor))
        if actor.obj.rts.role == "CARAVAN":
            known[look].damage, known[look].jobs = 0, set()
        wire(actor)


def _look(actor: Actor) -> tuple[Any, ...]:
    """Equal for duplicates, whatever they and their parts are called."""
    objects = [part.obj for part in actor.parts]
    bones = sorted(name for obj in objects if obj.type == "ARMATURE" for name in obj.data.bones.keys())  # noqa: SIM118
    return (
        actor.obj.rts.role,
        *bones,
        *sorted(len(obj.data.vertices) for obj in objects if obj.type == "MESH"),
    )


def _name_for(actor: Actor) -> str:
    name = base_name(actor.obj.name)
    skinned = [part.obj for part in actor.parts if part.obj.type == "MESH" and part.obj.parent_type != "BONE"]
    if skinned and name.lower().endswith(_GENERIC_NAMES):
        return base_name(skinned[0].name).split("_")[0] or name
    return name


def _things(selected: list[Any], survey: Survey, as_units: bool) -> list[Any]:
    hierarchy = survey.hierarchy
    chosen = dict.fromkeys(_whole_character(obj) if as_units else obj for obj in selected)
    chosen = {obj: None for obj in chosen if obj.type not in ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER")}
    found = [obj for obj in chosen if not any(above in chosen for above in (*ancestors(obj), holder_of(obj)))]
    things = []
    for obj in found:
        if _is_a_group(obj, survey) and any(child in chosen for child in hierarchy.children(obj)):
            found += [child for child in hierarchy.children(obj) if child in chosen]
        else:
            things.append(obj)
    return things


def _whole_character(obj: Any) -> Any:
    """A click in the viewport selects a character's mesh or limb, but means all of it."""
    owner = owner_of(obj)
    if owner and owner.rts.role in UNIT_ROLES:
        return owner
    seen = {obj}
    while (above := _carrier(obj)) and above not in seen:
        seen.add(obj := above)
    return obj


def _carrier(obj: Any) -> Any:
    if armature_of(obj):
        return holder_of(obj) if armature_of(obj) not in ancestors(obj) else armature_of(obj)
    return obj.parent if obj.animation_data and obj.parent and obj.parent.animation_data else None


def _is_a_group(obj: Any, survey: Survey) -> bool:
    """An empty that only tidies up several things: rigs, or shapes that stand apart."""
    children = survey.hierarchy.children(obj)
    if obj.type != "EMPTY" or obj.animation_data or instanced_collection(obj) or len(children) < 2:
        return False
    branches = [survey.hierarchy.parts(child, survey.visibility) for child in children]
    if sum(any(part.obj.type == "ARMATURE" for part in parts) for parts in branches) > 1:
        return True
    corners = [np.concatenate(found) for found in map(ground_boxes, branches) if found]
    boxes = [(points.min(axis=0), points.max(axis=0)) for points in corners]
    pairs = list(combinations(boxes[:50], 2))
    apart = sum(bool((a[0] > b[1]).any() or (b[0] > a[1]).any()) for a, b in pairs)
    return apart > 0.8 * len(pairs)
