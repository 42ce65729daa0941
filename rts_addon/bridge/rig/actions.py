"""Binds an action's F-curves to the parts of a unit that they animate.

Names cannot tell: a second rig's clips are called `Walk.001`, and slots keep the name of the object that they
were made on. So bone curves go to the armature that has those bones, and shape key curves to the mesh that
has those keys. A prefix such as `mixamorig1:` makes no difference to a bone's name.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, NlaTrack, Object

from ..blender.default_names import is_default_track_name
from ..blender.hierarchy import BAKED, Part, base_name
from ..blender.versions import curves_by_slot, slot_name
from . import clip_names

GOOD_FIT = 0.8  # an action that `fit` rates lower is not played as it is
SHAPES = "data.shape_keys."  # leads from an object to what a shape key action is about
_MEMBER = re.compile(r'(pose\.bones|key_blocks)\["((?:[^"\\]|\\.)*)"\]')
_PREFIX = re.compile(r"^(.*[:|]|mixamorig\d*_?)")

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


def path_for_bone(data_path: str, bone: str) -> str:
    """The same property's path on another bone."""
    return _MEMBER.sub(lambda _: f'pose.bones["{bpy.utils.escape_identifier(bone)}"]', data_path, count=1)


def keyed_bones(action: Action) -> set[str]:
    paths = {curve.data_path for curves in curves_by_slot(action).values() for curve in curves}
    return set(filter(None, map(bone_of, paths)))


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
    rigs = [target for target in targets if target.block.id_type == "OBJECT" and target.members()]
    for target in targets:
        choices = slots[target.block.id_type]
        if target not in found and (slot := _best_slot(target, choices)) is not None:
            # A rider and its mount may both have a `Head`.
            shares = {rig: _shared(rig, choices[slot]) for rig in rigs if target in rigs and len(rigs) > 1}
            if not shares or shares[target] == max(shares.values()):
                found[target] = choices[slot]
    if len(rigs) > 1 and any(rig in found for rig in rigs):
        found |= {rig: curves for rig in rigs if rig not in found and (curves := _companion(action, rig))}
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
    keyed = keyed_bones(action)
    if not moved:
        return 0
    rigs = [part.obj for part in parts if part.obj.type == "ARMATURE"]
    if keyed:
        shared = len(
            keyed & {bone_of(curve.data_path) for curve in moved.values() if curve.id_data == action}
        )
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
    name = target.block.name

    def merit(slot: str) -> tuple[int, bool, bool]:
        return _shared(target, slots[slot]), slot == name, base_name(slot) == base_name(name)

    best = max(slots, key=merit, default=None)
    return best if best is not None and any(merit(best)) else None


def _shared(target: _ActionTarget, curves: list[FCurve]) -> int:
    """How many of the target's bones or shape keys the curves are for."""
    members = {_PREFIX.sub("", name) for name in target.members()}
    paths = {curve.data_path for curve in curves} if members else set()
    return len(members & {_PREFIX.sub("", _member_of(path) or "") for path in paths})


def _companion(action: Action, rig: _ActionTarget) -> list[FCurve]:
    """A second rig's curves for the same state, such as `Rider_Walk` for `Horse_Walk`, or else its idle."""
    words = clip_names.words_of(action.name)
    for state in filter(None, (clip_names.state_of(words), "idle")):
        named = {other: clip_names.words_of(other.name) for other in bpy.data.actions if BAKED not in other}
        fitting = [other for other in named if clip_names.state_of(named[other]) == state and other != action]
        for other in sorted(fitting, key=lambda other: len(set(words) ^ set(named[other]))):
            for curves in curves_by_slot(other).values():
                if _shared(rig, curves) >= GOOD_FIT * max(1, len(keyed_bones(other))):
                    return curves
    return []


def _by_channel(found: dict[_ActionTarget, list[FCurve]]) -> dict[Channel, FCurve]:
    channels = {}
    for target, curves in found.items():
        members = target.members()
        bare = {_PREFIX.sub("", name): name for name in members}
        for curve in curves:
            path = curve.data_path
            if (bone := bone_of(path)) and bone not in members and (own := bare.get(_PREFIX.sub("", bone))):
                path = path_for_bone(path, own)
            if _moves(curve, path, target.block):
                channels[target.part, target.prefix + path, curve.array_index] = curve
    return channels


def _moves(curve: FCurve, path: str, block: ID) -> bool:
    if curve.mute or curve.is_empty or (curve.group and curve.group.mute):
        return False
    if curve.data_path.startswith(("rts.", "data.")):  # a puppet has no tag, and shares the user's data
        return False
    try:
        block.path_resolve(path)
    except ValueError:
        return False
    return True
