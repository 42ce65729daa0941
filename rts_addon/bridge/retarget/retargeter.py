"""Retargets actions on to a unit, checks the results, and lists them among its unit type's clips."""

import zlib
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Action

from ...core.base.problem import Problem
from ..blender.hierarchy import Part
from ..blender.meshes import read_all
from ..blender.versions import curves_by_slot
from ..protocols import UnitTypeProperties
from ..rig import clip_names
from ..rig.sampling import sample
from .armatures import ArmatureRig, main_armature
from .captures import LONG_TAKE, is_a_long_take, trimmed
from .skeleton import degrees_between
from .solver import Transfer, transfer
from .stored_maps import map_for, rows_of

MOST_KEYS_A_SECOND = 60
BRIEF = 2  # seconds
MANGLED = 20  # degrees by which constraints may turn a limb from where its keys put it


@dataclass(frozen=True)
class ClipOrigin:
    """Where clips come from. `key` finds them again: a file's path, or one of the prefixes below."""

    key: str
    label: str
    fps: float
    is_capture: bool = False


UNIT_ORIGIN, RIG_ORIGIN, DEMO_ORIGIN = "unit type:", "rig:", "demo:"


def scene_fps() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


class Retargeter:
    """Makes actions for one unit out of other rigs' actions, which it leaves as they are."""

    def __init__(self, parts: list[Part], unit_type: UnitTypeProperties) -> None:
        self.parts, self.unit_type = parts, unit_type
        index = main_armature(parts)
        self.rig = None if index is None else ArmatureRig(parts, index)

    def retarget(self, source: ArmatureRig, action: Action, name: str, origin: ClipOrigin) -> Action:
        """Return a new action, or raise a Problem that says why the clip cannot play on this unit."""
        if not self.rig:
            raise Problem("", "it is for an armature, and this unit has none")
        stored = map_for(self.unit_type, origin.label, source.skeleton, self.rig.skeleton)
        if origin.key not in stored.origins.splitlines():
            stored.origins += f"{origin.key}\n"
        start, end = action.frame_range
        seconds, fps, samples = (end - start) / origin.fps, scene_fps(), sample(action, source.parts)
        frames_long = max(1, round(seconds * fps))
        # Whole frames get keys, and so do those between if the source is denser or the clip is brief.
        density = max(round((len(samples.progress) - 1) / frames_long), 2 if seconds < BRIEF else 1)
        steps = frames_long * (
            1 if seconds > LONG_TAKE else max(1, min(density, int(MOST_KEYS_A_SECOND / fps)))
        )
        motion = source.motion(samples, steps + 1)
        state, size = clip_names.state_of(clip_names.words_of(name)), source.skeleton.size
        is_capture = origin.is_capture or seconds > LONG_TAKE
        is_capture |= state in clip_names.GAITS and is_a_long_take(motion, size, seconds)
        if is_capture and seconds:
            motion = trimmed(motion, size, steps / seconds, state in (None, *clip_names.GAITS))
        result = transfer(source.skeleton, motion, self.rig.skeleton, rows_of(stored), is_capture)
        frames = 1 + np.arange(len(motion.heads)) * seconds * fps / steps
        made = self.rig.action(name, result.motion, result.keyed, frames)
        if bone := _overruled_limb(self.rig, made, result):
            bpy.data.actions.remove(made)
            fault = f"the rig's constraints keep {bone} from following it"
            raise Problem("", fault, "Pair the bones that an animator would key, under Clips > Bone Map")
        for marker in action.pose_markers:
            made.pose_markers.new(marker.name).frame = round(1 + (marker.frame - start) * fps / origin.fps)
        return made

    def keep(self, action: Action, name: str, origin: ClipOrigin) -> Action:
        """List an action as the unit type's. It replaces an earlier copy, unless that was edited."""
        clips = self.unit_type.clips
        entry = next((each for each in clips if (each.origin, each.name) == (origin.key, name)), None)
        if entry and (old := entry.action) and old != action:
            if entry.checksum == _checksum(old) and old.is_editable:
                for marker in old.pose_markers:
                    own = action.pose_markers.get(marker.name) or action.pose_markers.new(marker.name)
                    own.frame = marker.frame
                old_name = old.name
                old.user_remap(action)
                bpy.data.actions.remove(old)
                action.name = old_name
            else:
                entry.origin, entry = "", None
        entry = entry or clips.add()
        entry.name, entry.origin, entry.action, entry.checksum = name, origin.key, action, _checksum(action)
        action.use_fake_user = True
        return action


def _overruled_limb(rig: ArmatureRig, action: Action, wanted: Transfer) -> str | None:
    """Play the action on the real rig, and return a limb bone that does not go where it was sent."""
    if not wanted.limbs or not any(bone.constraints for bone in rig.obj.pose.bones):
        return None
    played = rig.motion(sample(action, rig.parts), len(wanted.motion.heads))
    for bone in wanted.limbs:
        span = rig.skeleton.tails[bone] - rig.skeleton.heads[bone]
        errors = degrees_between(played.turns[:, bone] @ span, wanted.motion.turns[:, bone] @ span)
        if np.median(errors) > MANGLED:
            return rig.names[bone]
    return None


def _checksum(action: Action) -> str:
    total = 0
    for curves in curves_by_slot(action).values():
        for curve in curves:
            total = zlib.crc32(read_all(curve.keyframe_points, "co", np.float32, 2).tobytes(), total)
    return f"{total:08x}"
