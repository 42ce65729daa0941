"""Writes the generated clips as actions, with a key on every frame."""

from typing import Any

import numpy as np
from bpy.types import Action, Armature, FCurve
from mathutils import Quaternion

from ...blender.versions import new_action
from ...rig.sampling import LINEAR
from .clips import DemoClip, all_clips
from .pose import solve, to_armature_axes

Channels = dict[tuple[str, str], list[Any]]  # by bone and property: a value for each frame


def character_actions(armature: Armature) -> dict[str, Action]:
    """Create an action for each animation state. Each fits every character."""
    actions = {}
    for state, clip in all_clips().items():
        actions[state] = keyed_action(state.title(), armature, _channels(clip, armature))
        if clip.hit_frame is not None:
            actions[state].pose_markers.new("hit").frame = clip.hit_frame
    return actions


def keyed_action(name: str, armature: Armature, channels: Channels) -> Action:
    action, curves = new_action(name, armature.name)
    for (bone, channel), values in channels.items():
        for index, column in enumerate(np.array(values).T):
            _fill(curves.new(f'pose.bones["{bone}"].{channel}', index=index), column)
    return action


def _channels(clip: DemoClip, armature: Armature) -> Channels:
    """Solve a clip's poses. Every clip keys the same channels, so none inherits from the one before."""
    rests = {bone.name: bone.matrix_local.to_quaternion() for bone in armature.bones}
    solved = [solve(pose) for pose in clip.poses]
    channels: Channels = {
        (bone, "rotation_quaternion"): _continuous([rest.inverted() @ turns[bone] @ rest for turns in solved])
        for bone, rest in rests.items()
    }
    into_hips = rests["hips"].inverted()
    channels["hips", "location"] = [into_hips @ to_armature_axes(pose.shift) for pose in clip.poses]
    channels["tool", "scale"] = [(pose.tool_size,) * 3 for pose in clip.poses]
    channels["load", "scale"] = [(pose.load_size,) * 3 for pose in clip.poses]
    return channels


def _continuous(rotations: list[Quaternion]) -> list[Quaternion]:
    """Flip quaternions to their neighbour's sign: q and -q are one rotation, but do not interpolate."""
    previous = Quaternion()
    for rotation in rotations:
        if rotation.dot(previous) < 0:
            rotation.negate()
        previous = rotation
    return rotations


def _fill(curve: FCurve, values: np.ndarray) -> None:
    keys = curve.keyframe_points
    keys.add(len(values))
    keys.foreach_set("co", np.column_stack((np.arange(len(values)), values)).astype(np.float32).ravel())
    keys.foreach_set("interpolation", [LINEAR] * len(values))
    curve.update()
