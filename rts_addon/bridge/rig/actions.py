"""Binds an action's F-curves to the parts of a unit that they animate.

Names cannot tell: a second rig's clips are called `Walk.001`, and slots keep the name of the object that they
were made on. So bone curves go to the armature that has those bones, and shape key curves to the mesh that
has those keys.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, NlaTrack, Object

from ..blender.default_names import is_default_track_name
from ..blender.hierarchy import Part, base_name
from ..blender.versions import curves_by_slot, slot_name

SHAPES = "data.shape_keys."  # leads from an object to what a shape key action is about
_MEMBER = re.compile(r'(pose\.bones|key_blocks)\["((?:[^"\\]|\\.)*)"\]')

Channel = tuple[int, str, int]  # part, data path from its object, array index


@dataclass(frozen=True)
class _ActionTarget:
    """A data-block that an action can play on: a part's object, or its shape keys."""

    part: int
    prefix: str
    block: Any

    def members(self) -> set[str]:
        if self.prefix:
            return set(self.block.key_blocks.keys())
        return set(self.block.data.bones.keys()) if self.block.type == "ARMATURE" else set()


def bone_of(data_path: str) -> str | None:
    return _member_of(data_path) if data_path.startswith("pose") else None


def shape_keys_of(obj: Object) -> Any:
    return obj.data.shape_keys if obj.type == "MESH" else None


def players(block: ID) -> list[tuple[Any, Any]]:
    """Return each NLA strip of the block with its track, and its animation data if that has an action."""
    animation = block.animation_data
    if not animation:
        return []
    strips = [(track, strip) for track in animation.nla_tracks for strip in track.strips]
    users: list[tuple[NlaTrack | None, NlaStrip | AnimData]] = [*strips, (None, animation)]
    return [(track, user) for track, user in users if user.action]


def own_actions(parts: list[Part]) -> dict[Action, list[str]]:
    """Return the actions that the unit holds, each with the names of the NLA tracks that it is on."""
    found: dict[Action, list[str]] = {}
    for target in _targets(parts):
        for track, user in players(target.block):
            found.setdefault(user.action, []).extend(filter(None, [_clip_name(track)]))
    return found


def curves_of(action: Action, parts: list[Part]) -> dict[Channel, FCurve]:
    """Return the F-curves that play on the unit for this action, by channel."""
    targets = _targets(parts)
    found = _bound_by_fbx_name(action, targets) | _bound_by_tracks(action, targets)
    slots = {kind: curves_by_slot(action, kind) for kind in ("OBJECT", "KEY")}
    for target in targets:
        choices = slots[target.block.id_type]
        if target not in found and (slot := _best_slot(target, choices)) is not None:
            found[target] = choices[slot]
    if not any(found.values()) and len(slots["OBJECT"]) == 1:
        found[targets[0]] = next(iter(slots["OBJECT"].values()))
    return _by_channel(found)


def timeline_curves(parts: list[Part]) -> dict[Channel, FCurve]:
    """Return the curves that the timeline plays. Their present values are no pose that the user chose."""
    found: dict[_ActionTarget, list[FCurve]] = defaultdict(list)
    for target in _targets(parts):
        for track, user in players(target.block):
            if track is None or (target.block.animation_data.use_nla and not (track.mute or user.mute)):
                found[target] += _played_by(user, target)
    return _by_channel(found)


def fit(action: Action, parts: list[Part]) -> float:
    """Rate from 0 to 1 how well the action's channels suit this unit."""
    moved, slots = curves_of(action, parts), curves_by_slot(action)
    keyed = {bone_of(curve.data_path) for curves in slots.values() for curve in curves} - {None}
    if not moved:
        return 0
    rigs = [part.obj for part in parts if part.obj.type == "ARMATURE"]
    if keyed:
        shared = len(keyed & {bone_of(path) for _, path, _ in moved})
        # A clip may also come from a richer version of the skeleton, with helper bones that this one lacks.
        covered = shared / max(1, sum(len(rig.data.bones) for rig in rigs))
        return max(shared / len(keyed), min(covered, 2 * shared / len(keyed)))
    # Any object can be moved by any object's action, so something else has to tie it to the unit.
    if action in own_actions(parts) or any(path.startswith(SHAPES) for _, path, _ in moved):
        return 1
    if {part.obj.name for part in parts} & {*slots, action.name.partition("|")[0]}:
        return 1
    is_unused = action.users <= int(action.use_fake_user)
    return 0.8 if is_unused and not rigs else 0


def _targets(parts: list[Part]) -> list[_ActionTarget]:
    objects = [_ActionTarget(index, "", part.obj) for index, part in enumerate(parts)]
    return objects + [
        _ActionTarget(t.part, SHAPES, keys) for t in objects if (keys := shape_keys_of(t.block))
    ]


def _member_of(data_path: str) -> str | None:
    match = _MEMBER.match(data_path)
    return bpy.utils.unescape_identifier(match[2]) if match else None


def _clip_name(track: NlaTrack | None) -> str | None:
    return track.name if track and not is_default_track_name(track.name) else None


def _played_by(user: Any, target: _ActionTarget) -> list[FCurve]:
    return curves_by_slot(user.action, target.block.id_type).get(slot_name(user), [])


def _bound_by_tracks(action: Action, targets: list[_ActionTarget]) -> dict[_ActionTarget, list[FCurve]]:
    """Bind by the unit's NLA. Before slots, a clip was an action for each object, on tracks of one name."""
    users = [(target, _clip_name(track), user) for target in targets for track, user in players(target.block)]
    own = [entry for entry in users if entry[2].action == action]
    tracks = {track for _, track, _ in own if track}
    playing = [entry for entry in users if entry[1] in tracks] + own
    return {target: curves for target, _, user in playing if (curves := _played_by(user, target))}


def _bound_by_fbx_name(action: Action, targets: list[_ActionTarget]) -> dict[_ActionTarget, list[FCurve]]:
    """Bind by name. FBX makes an action for each object and each set of shape keys, named `Object|Clip`."""
    owner, _, clip = action.name.partition("|")
    names = {target: base_name(target.block.name) for target in targets}
    if not clip or base_name(owner) not in names.values():
        return {}
    found: dict[_ActionTarget, list[FCurve]] = {}
    own = max(names, key=lambda target: (target.block.name == owner, names[target] == base_name(owner)))
    for target, name in names.items():
        other = bpy.data.actions.get(f"{target.block.name}|{clip}") or bpy.data.actions.get(f"{name}|{clip}")
        other = action if target == own else other  # Mixamo's downloads differ only in the owner's `.001`
        if other and len(slots := curves_by_slot(other, target.block.id_type)) == 1:
            found[target] = next(iter(slots.values()))
    return found


def _best_slot(target: _ActionTarget, slots: dict[str, list[FCurve]]) -> str | None:
    members, name = target.members(), target.block.name

    def merit(slot: str) -> tuple[int, bool, bool]:
        keyed = {_member_of(curve.data_path) for curve in slots[slot]} if members else set()
        return len(keyed & members), slot == name, base_name(slot) == base_name(name)

    best = max(slots, key=merit, default=None)
    return best if best is not None and any(merit(best)) else None


def _by_channel(found: dict[_ActionTarget, list[FCurve]]) -> dict[Channel, FCurve]:
    return {
        (target.part, target.prefix + curve.data_path, curve.array_index): curve
        for target, curves in found.items()
        for curve in curves
        if _moves(curve, target.block)
    }


def _moves(curve: FCurve, block: ID) -> bool:
    if curve.mute or curve.is_empty or (curve.group and curve.group.mute):
        return False
    if curve.data_path.startswith(("rts.", "data.")):  # a puppet has no tag, and shares the user's data
        return False
    try:
        block.path_resolve(curve.data_path)
    except ValueError:
        return False
    return True
