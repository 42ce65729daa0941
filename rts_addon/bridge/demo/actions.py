"""Clips written out as actions, with a key on every frame."""

from typing import Any

import numpy as np

from ..versions import new_action
from .clips import Clip, all_clips
from .pose import solve, to_armature_axes

LINEAR = 1  # in Keyframe.interpolation


def build_actions(armature: Any) -> dict[str, Any]:
    return {state: _action(state.title(), clip, armature) for state, clip in all_clips().items()}


def _action(name: str, clip: Clip, armature: Any) -> Any:
    action, curves = new_action(name, "Character")
    action.use_fake_user = True  # no character holds it, so saving would drop it
    for (bone, channel), values in _channels(clip, armature).items():
        for index, column in enumerate(np.array(values).T):
            _fill(curves.new(f'pose.bones["{bone}"].{channel}', index=index), column)
    if clip.hit_frame is not None:
        action.pose_markers.new("hit").frame = clip.hit_frame
    return action


def _channels(clip: Clip, armature: Any) -> dict[tuple[str, str], list[Any]]:
    """Values by bone and property. Every clip keys the same ones, so none inherits from the one before."""
    rests = {bone.name: bone.matrix_local.to_quaternion() for bone in armature.bones}
    solved = [solve(pose) for pose in clip.poses]
    channels: dict[tuple[str, str], list[Any]] = {
        (bone, "rotation_quaternion"): _continuous([rest.inverted() @ turns[bone] @ rest for turns in solved])
        for bone, rest in rests.items()
    }
    into_hips = rests["hips"].inverted()
    channels["hips", "location"] = [into_hips @ to_armature_axes(pose.shift) for pose in clip.poses]
    channels["tool", "scale"] = [(pose.tool_size,) * 3 for pose in clip.poses]
    return channels


def _continuous(rotations: list[Any]) -> list[Any]:
    """q and -q are one rotation, but a curve from one to the other passes through nonsense."""
    previous = (1, 0, 0, 0)
    for rotation in rotations:
        if rotation.dot(previous) < 0:
            rotation.negate()
        previous = rotation
    return rotations


def _fill(curve: Any, values: Any) -> None:
    keys = curve.keyframe_points
    keys.add(len(values))
    keys.foreach_set("co", np.column_stack((np.arange(len(values)), values)).astype(np.float32).ravel())
    keys.foreach_set("interpolation", [LINEAR] * len(values))
    curve.update()
