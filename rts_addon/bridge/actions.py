"""Which of an action's curves move which part of a unit.

Names cannot tell: a second rig's clips are called `Walk.001`, and slots keep the name of the object that they
were made on. So bone curves go to the armature that has those bones.
"""

import re
from typing import Any

import bpy

from .hierarchy import Part, base_name
from .versions import curves_by_slot, slot_name

_BONE = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def bone_of(data_path: str) -> str | None:
    match = _BONE.match(data_path)
    return bpy.utils.unescape_identifier(match[1]) if match else None


def players(obj: Any) -> list[tuple[str | None, Any]]:
    """What plays an action on this object, with the name of its NLA track if it is a strip."""
    animation = obj.animation_data
    if not animation:
        return []
    strips = [(track.name, strip) for track in animation.nla_tracks for strip in track.strips]
    return [(track, user) for track, user in [*strips, (None, animation)] if user.action]


def curves_by_part(action: Any, parts: list[Part]) -> dict[int, list[Any]]:
    slots = curves_by_slot(action)
    found = _as_the_unit_plays_it(action, slots, parts)
    for index, part in enumerate(parts):
        if index not in found and (slot := _best_slot(part, slots)) is not None:
            found[index] = slots[slot]
    if not found and len(slots) == 1:
        found[0] = next(iter(slots.values()))
    live = {index: [c for c in curves if _moves(c, parts[index].obj)] for index, curves in found.items()}
    return {index: curves for index, curves in live.items() if curves}


def fit(action: Any, parts: list[Part]) -> float:
    """From 0 to 1: how much of what the action was made for this unit has."""
    moved = curves_by_part(action, parts)
    bones = {bone_of(curve.data_path) for curves in curves_by_slot(action).values() for curve in curves} - {
        None
    }
    if not bones:  # any object can be moved by any object's action, so it has to be the unit's own
        return float(bool(moved) and any(user.action == action for p in parts for _, user in players(p.obj)))
    return len(bones & {bone_of(curve.data_path) for curves in moved.values() for curve in curves}) / len(
        bones
    )


def _as_the_unit_plays_it(
    action: Any, slots: dict[str, list[Any]], parts: list[Part]
) -> dict[int, list[Any]]:
    """Before slots, a clip for several objects was an action for each, on NLA tracks of one name."""
    users = [(index, track, user) for index, part in enumerate(parts) for track, user in players(part.obj)]
    own = [(index, track, user) for index, track, user in users if user.action == action]
    found = {index: slots[slot_name(user)] for index, _, user in own if slot_name(user) in slots}
    tracks = {track for _, track, _ in own if track and not track.startswith(("NlaTrack", "[Action Stash]"))}
    for index, track, user in users:
        if track in tracks and index not in found:
            found[index] = curves_by_slot(user.action).get(slot_name(user), [])
    return found


def _best_slot(part: Part, slots: dict[str, list[Any]]) -> str | None:
    def merit(slot: str) -> tuple[int, bool, bool]:
        keyed = {bone_of(curve.data_path) for curve in slots[slot]}
        bones = len(keyed.intersection(part.obj.data.bones.keys())) if part.obj.type == "ARMATURE" else 0
        return bones, slot == part.obj.name, base_name(slot) == base_name(part.obj.name)

    best = max(slots, key=merit, default=None)
    return best if best is not None and any(merit(best)) else None


def _moves(curve: Any, obj: Any) -> bool:
    if curve.mute or curve.is_empty or (curve.group and curve.group.mute):
        return False
    try:
        obj.path_resolve(curve.data_path)
    except ValueError:
        return False
    return True
