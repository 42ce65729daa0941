"""Samples an action's F-curves adaptively, so that linear interpolation reproduces Blender's own curves.

An even grid would round off every corner that lies between two samples, and imported keys seldom lie on whole
frames. So each curve is sampled at its keys, and between them for as long as it bends.
"""

from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Action, FCurve, FCurveKeyframePoints

from ...core.base.arrays import Floats
from ..blender.hierarchy import Part
from ..blender.meshes import read_all
from .actions import Channel, curves_of

# Of a curve's range, or of 1 if that is less; what is left after the last split is a quarter.
TOLERANCE = 4e-4
MOST_SPLITS = 5
STEP = 2e-3  # frames in which a stepped curve jumps
MOST_SAMPLES = 4000

_INTERPOLATIONS: Any = bpy.types.Keyframe.bl_rna.properties["interpolation"]
CONSTANT, LINEAR, BEZIER = (
    _INTERPOLATIONS.enum_items[name].value for name in ("CONSTANT", "LINEAR", "BEZIER")
)


@dataclass(frozen=True, eq=False)
class ActionSamples:
    """The values of an action's channels on one rig, at sample positions that they all share."""

    progress: Floats  # [S], from 0 to 1
    values: dict[Channel, Floats]  # [S] each
    sources: tuple[Action, ...]  # the actions that the curves are in


def sample(action: Action, parts: list[Part]) -> ActionSamples:
    start, end = action.frame_range
    end = max(end, start + STEP)
    curves = curves_of(action, parts)
    traced = {channel: _sample_curve(curve, start, end) for channel, curve in curves.items()}
    frames = np.unique(np.concatenate([[start, end], *(times for times, _ in traced.values())]))
    if len(frames) > MOST_SAMPLES:
        frames = frames[np.linspace(0, len(frames) - 1, MOST_SAMPLES).round().astype(int)]
    values = {channel: np.interp(frames, *points).astype(np.float32) for channel, points in traced.items()}
    sources = dict.fromkeys([action, *(cast(Action, curve.id_data) for curve in curves.values())])
    return ActionSamples((frames - start) / (end - start), values, tuple(sources))


def _sample_curve(curve: FCurve, start: float, end: float) -> tuple[Floats, Floats]:
    """Return the frames at which one curve has to be sampled, and its values there."""
    points = curve.keyframe_points
    frames, values = _read(points, "co")
    kinds = read_all(points, "interpolation", np.int32)
    if len(points) and not curve.modifiers and curve.extrapolation == "CONSTANT":
        is_straight = (kinds[:-1] == LINEAR).all()
        if not np.ptp(values) and (is_straight or _has_level_handles(points, values[0])):
            return np.array([start]), values[:1]
        if is_straight:
            times = np.unique(np.clip([start, *frames, end], start, end))
            return times, np.interp(times, frames, values)
    jumps = frames[1:][kinds[:-1] == CONSTANT]
    whole = np.arange(np.ceil(start), end, 0.5 if curve.modifiers else 1)
    times = np.unique(np.clip(np.concatenate([[start, end], frames, jumps - STEP, whole]), start, end))
    # A piece that eases in and out is straight to look at in its middle alone, so each is halved first.
    times = np.unique(np.concatenate([times, (times[1:] + times[:-1])[np.diff(times) > 2 * STEP] / 2]))
    return _refine(curve, times)


def _refine(curve: FCurve, times: Floats) -> tuple[Floats, Floats]:
    """Bisect each interval until its midpoint is within the tolerance of a straight line."""

    def evaluate(frames: Floats) -> Floats:
        return np.array(list(map(curve.evaluate, frames.tolist())))

    values = evaluate(times)
    allowed = TOLERANCE * min(max(float(np.ptp(values)), 1e-2), 1)
    bent = np.ones(len(times) - 1, bool)
    for _ in range(MOST_SPLITS):
        pieces = np.flatnonzero(bent & (np.diff(times) > 2 * STEP))
        middles = (times[pieces] + times[pieces + 1]) / 2
        found = evaluate(middles)
        off = np.abs(found - (values[pieces] + values[pieces + 1]) / 2) > allowed / 4
        if not off.any():
            break
        pieces, middles, found = pieces[off], middles[off], found[off]
        bent[:] = False
        bent[pieces] = np.abs(found - (values[pieces] + values[pieces + 1]) / 2) > allowed
        times, values = np.insert(times, pieces + 1, middles), np.insert(values, pieces + 1, found)
        bent = np.insert(bent, pieces + 1, bent[pieces])
    return times, values


def _has_level_handles(points: FCurveKeyframePoints, level: float) -> bool:
    return all((_read(points, side)[1] == level).all() for side in ("handle_left", "handle_right"))


def _read(points: FCurveKeyframePoints, attribute: str) -> tuple[Floats, Floats]:
    pairs = read_all(points, attribute, np.float32, 2)
    return pairs[:, 0].astype(float), pairs[:, 1].astype(float)
