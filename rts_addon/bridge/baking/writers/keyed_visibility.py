"""Samples the keys that hide an authored object, for its baked copy, which does not keep its actions."""

import numpy as np
from bpy.types import NlaStrip, Object

from ....core.base.arrays import Bools, Floats
from ...blender.versions import curves_by_slot, slot_name
from ...rig.actions import players

PATHS = ("hide_render", "hide_viewport")


def keyed_hidden(obj: Object, frames: Floats) -> dict[str, Bools]:
    """Returns whether the object is hidden at each frame, for each visibility path that it has keys on."""
    found: dict[str, Bools] = {}
    uses_nla = obj.animation_data and obj.animation_data.use_nla
    for track, player in players(obj):
        if track and (track.mute or player.mute or not uses_nla):
            continue
        for curve in curves_by_slot(player.action).get(slot_name(player), ()):
            if curve.data_path in PATHS and not curve.mute:
                times, applies = _strip_times(player, frames) if track else (frames, True)
                values = np.array([curve.evaluate(time) for time in times.tolist()]) >= 0.5
                found[curve.data_path] = np.where(applies, values, found.get(curve.data_path, False))
    return found


def _strip_times(strip: NlaStrip, frames: Floats) -> tuple[Floats, Bools]:
    """Returns the frames of its action that a strip plays, and where it has any effect."""
    length = max(strip.action_frame_end - strip.action_frame_start, 1e-6)
    played = np.clip((frames - strip.frame_start) / strip.scale, 0, length * strip.repeat)
    played -= length * np.maximum(np.ceil(played / length) - 1, 0)
    times = strip.action_frame_end - played if strip.use_reverse else strip.action_frame_start + played
    has_begun = (frames >= strip.frame_start) | (strip.extrapolation == "HOLD")
    return times, has_begun & ((frames <= strip.frame_end) | (strip.extrapolation != "NOTHING"))
