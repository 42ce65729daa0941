"""Propagates a collection's tag to the objects in it.

The tag is written onto the objects, so that nothing that reads a scene needs to know of collections, and a
linked collection comes with its objects tagged. Each object records what it inherited: what differs from that
is the user's own, and stays. Propagation is idempotent, so it is simply repeated after every undo.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Collection, Depsgraph, Object, Scene

from ...core.scenario.entities import DEFAULT_TEAM
from ..blender.hierarchy import Hierarchy, armature_of, holder_of, is_authored, role_of
from ..blender.meshes import SHAPED_TYPES
from ..blender.visibility import InstanceVisibility
from ..protocols import TagProperties
from ..scatter.depsgraph_walk import may_scatter
from ..scene.scene_scan import SceneScan
from ..storage.rule_names import job_of, set_job
from .tagging import UNTAGGABLE_TYPES, is_a_group, is_editable, mark_scatterers

_UNTAGGED = {"role": "NONE", "job": "", "team": DEFAULT_TEAM, "click_layer": "ROLE", "is_elder": False}


def _tagged_collections() -> list[Collection]:
    return [each for each in bpy.data.collections if _is_tagged(each)]


def _is_tagged(collection: Collection) -> bool:
    return collection.is_property_set("rts") and (
        collection.rts.role != "NONE" or collection.rts.click_layer != "ROLE"
    )


def follows_a_collection(obj: Object) -> bool:
    return bool(inherited := _inherited(obj)) and _same_role(_read(obj), inherited)


def tagged_collection_of(obj: Object) -> Collection | None:
    """Returns the innermost tagged collection that holds the object, or None."""
    return next((each for each in _innermost_first() if each.all_objects.get(obj.name) == obj), None)


def targets_by_collection() -> dict[Collection, list[Object]]:
    members: dict[Collection, list[Object]] = {}
    taken: set[Object] = set()
    for collection in _innermost_first():
        members[collection] = [obj for obj in collection.all_objects if obj not in taken]
        taken.update(members[collection])
    return {collection: _tag_targets(collection, objects) for collection, objects in members.items()}


def propagate_tags() -> list[Object]:
    """Bring every object of the file in line with its collections. Returns those whose role changed."""
    wanted: dict[Object, dict[str, Any]] = {}
    for collection, targets in targets_by_collection().items():
        wanted |= dict.fromkeys(targets, _read(collection))
    concerned = [obj for obj in bpy.data.objects if obj in wanted or _inherited(obj)]
    before = {obj: role_of(obj) for obj in concerned if is_editable(obj) and is_authored(obj)}
    for obj in before:
        _inherit(obj, wanted.get(obj))
    return [obj for obj, role in before.items() if role_of(obj) != role]


@dataclass
class _LastPropagation:
    """The state at the last propagation, by which an update can tell that nothing relevant changed."""

    tags: list[Any] = field(default_factory=list)
    places: dict[int, Any] = field(default_factory=dict)  # by an object's session_uid


_last = _LastPropagation()


def propagate_after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    """Propagate if a depsgraph update calls for it. Most only move objects, and have to stay cheap."""
    tags = [(each.session_uid, len(each.all_objects), _read(each)) for each in _tagged_collections()]
    updated = (update.id.original for update in depsgraph.updates if isinstance(update.id, Object))
    refiled = tags and any(_last.places.get(obj.session_uid) != _place(obj) for obj in updated)
    if tags == _last.tags and not refiled and not depsgraph.id_type_updated("COLLECTION"):
        return
    if scatterers := list(filter(may_scatter, propagate_tags())):
        mark_scatterers(SceneScan(scene, depsgraph.view_layer), scatterers)
    objects: Any = bpy.data.objects if tags else ()
    _last.tags, _last.places = tags, {obj.session_uid: _place(obj) for obj in objects}


def _place(obj: Object) -> tuple[Any, str]:
    return (holder := holder_of(obj)) and holder.session_uid, role_of(obj)


def _innermost_first() -> list[Collection]:
    return sorted(_tagged_collections(), key=lambda each: (len(each.children_recursive), each.name_full))


def _tag_targets(collection: Collection, objects: list[Object]) -> list[Object]:
    """Returns the top objects that have a shape, looking inside empties that only group others."""
    hierarchy, visibility, inside = Hierarchy(objects), InstanceVisibility(collection), set(objects)
    bone_shapes = {bone.custom_shape for obj in objects if obj.pose for bone in obj.pose.bones}
    tops = [obj for obj in hierarchy.objects if holder_of(obj) not in inside and not armature_of(obj)]
    targets = []
    for obj in tops:
        is_open = role_of(obj) == "NONE" or _inherited(obj)
        if is_open and hierarchy.children(obj) and is_a_group(obj, hierarchy, visibility):
            tops += hierarchy.children(obj)
        elif obj.type not in UNTAGGABLE_TYPES and obj not in bone_shapes and _has_a_shape(obj, hierarchy):
            targets.append(obj)
    return targets


def _has_a_shape(obj: Object, hierarchy: Hierarchy) -> bool:
    if obj.type == "CURVE":  # a bare one is a route
        curve = obj.data
        return bool(curve.bevel_depth or curve.bevel_object or curve.extrude or obj.modifiers)
    below = (_has_a_shape(child, hierarchy) for child in hierarchy.children(obj))
    return obj.type in (*SHAPED_TYPES, "ARMATURE") or obj.instance_type == "COLLECTION" or any(below)


def _inherit(obj: Object, wanted: dict[str, Any] | None) -> None:
    now, inherited, target = _read(obj), _inherited(obj), wanted or _UNTAGGED
    is_renamed = (
        bool(inherited) and now["role"] == inherited["role"] and _same_role(now, target)
    )  # its job type is
    if _same_role(now, inherited or _UNTAGGED) or is_renamed:
        for key, value in target.items():
            if now[key] == (inherited or _UNTAGGED)[key] != value:
                _write(obj.rts, key, value)
        inherited = target
    note = json.dumps(inherited) if inherited and wanted else ""
    if obj.rts.from_collection != note:
        obj.rts.from_collection = note


def _same_role(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return one["role"] == other["role"] and one["job"] == other["job"]


def _inherited(obj: Object) -> dict[str, Any]:
    """Returns the tag that the object inherited. It is empty if there is no valid record of one."""
    if obj.is_property_set("rts") and obj.rts.from_collection:
        with suppress(ValueError, TypeError, KeyError):
            note = json.loads(obj.rts.from_collection)
            return {key: note[key] for key in _UNTAGGED}
    return {}


def _read(block: Object | Collection) -> dict[str, Any]:
    tag: Any = block.rts  # a collection's has only the fields that are read here
    job = job_of(tag) if tag.role == "FACTORY" else ""
    return {key: getattr(tag, key) for key in _UNTAGGED} | {"job": job}


def _write(tag: TagProperties, key: str, value: Any) -> None:
    if key != "job":
        setattr(tag, key, value)
    elif value:
        set_job(tag, value)
