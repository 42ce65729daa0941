"""Finds the channels that belong to a rig's upper body, as a mask for layered animation.

A bone's name or its place in the hierarchy cannot tell: a control rig's hands hang from its root, and so do
its feet. The lower body is whatever touches the ground, and all that has a say in where that is.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...core.base.arrays import Bools
from ..blender.hierarchy import Part, armature_of
from .actions import SHAPES, bone_of
from .channels import Channels

FEET_BELOW = 0.15  # of the skeleton's height

_Joint = tuple[Any, str]  # an object, and one of its bones or ""


def upper_columns(channels: Channels, parts: list[Part], chosen: str = "") -> Bools:
    """Return the mask [C]. `chosen` names the bone or object at which the user has the upper body begin."""
    heights = _heights(parts)
    tops = {joint for joint in heights if chosen and chosen == (joint[1] or joint[0].name)}
    if tops:
        lower = {joint for joint in heights if tops.isdisjoint(_with_ancestors(joint))}
    else:
        levels = [level for ends in heights.values() for level in ends] or [0]
        ankle = min(levels) + FEET_BELOW * (max(levels) - min(levels))
        lower = _with_dependencies({joint for joint, ends in heights.items() if ends and min(ends) <= ankle})
    joints = [(parts[part].obj, bone_of(path) or "", path) for part, path, _ in channels.column]
    return np.array([path.startswith(SHAPES) or (obj, bone) not in lower for obj, bone, path in joints], bool)


def joint_names(parts: list[Part]) -> list[str]:
    rigs = [part.obj for part in parts if part.obj.type == "ARMATURE"]
    return [bone.name for rig in rigs for bone in rig.data.bones] + [part.obj.name for part in parts]


def _heights(parts: list[Part]) -> dict[_Joint, list[float]]:
    """Return the world heights, at rest, of each bone's ends and of each rigid limb's corners."""
    found: dict[_Joint, list[float]] = {}
    for part in parts:
        obj, matrix = part.obj, part.matrix
        is_limb = obj.type == "MESH" and part.shown and not armature_of(obj)
        found[obj, ""] = [(matrix @ Vector(corner)).z for corner in obj.bound_box] if is_limb else []
        for bone in obj.data.bones if obj.type == "ARMATURE" else ():
            ends = (bone.head_local, bone.tail_local) if bone.use_deform else (bone.head_local,)
            found[obj, bone.name] = [(matrix @ end).z for end in ends]
    return found


def _parent(joint: _Joint) -> _Joint | None:
    obj, name = joint
    if name:
        parent = obj.data.bones[name].parent
        return obj, parent.name if parent else ""
    return (_joint(obj.parent, obj.parent_bone if obj.parent_type == "BONE" else "")) if obj.parent else None


def _joint(obj: Object, bone: str) -> _Joint:
    return obj, bone if obj.type == "ARMATURE" and bone in obj.data.bones else ""


def _with_ancestors(joint: _Joint | None) -> Iterator[_Joint]:
    while joint:
        yield joint
        joint = _parent(joint)


def _with_dependencies(joints: set[_Joint]) -> set[_Joint]:
    waiting = list(joints)
    for joint in waiting:
        for mover in (_parent(joint), *_constrained_to(joint)):
            if mover and mover not in joints:
                joints.add(mover)
                waiting.append(mover)
    return joints


def _constrained_to(joint: _Joint) -> Iterator[_Joint]:
    obj, name = joint
    for constraint in (obj.pose.bones[name] if name else obj).constraints:
        if not constraint.enabled:
            continue
        for holder in (constraint, *(t for t in getattr(constraint, "targets", ()) if t.weight)):
            for kind in ("", "pole_"):
                if target := getattr(holder, f"{kind}target", None):
                    yield _joint(target, getattr(holder, f"{kind}subtarget", ""))
