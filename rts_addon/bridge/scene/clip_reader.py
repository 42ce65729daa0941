"""Reads the actions that a unit type has wired to its states.

The game gets each clip's length, hit time and stride speed, and the proxies get a `ClipTable` of poses.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Action

from ...core.base.problem import Problem
from ...core.scenario.animation.clips import AnimationSpec, Clip, PoseMarker, StateKeys, Variant
from ...core.scenario.animation.states import FORWARD, GAIT_DIRECTIONS, TURNS
from ..blender.caches import Cache
from ..blender.change_tracker import changes
from ..blender.hierarchy import RigSignature, rig_signature
from ..legs.leg_finder import find_legs, shape_of
from ..legs.leg_rig import LegRig
from ..protocols import ClipProperties
from ..rig import clip_names, stride
from ..rig.clip_table import ClipTable
from ..rig.hit_marker import hit_marker
from ..rig.props import part_like
from ..rig.sampling import ActionSamples, sample
from ..rig.scratch_rig import open_scratch_rig
from ..storage.wiring import machines_of, wired_clips, wires
from .scene_scan import SceneScan
from .scene_unit import SceneUnit

_RigAndType = tuple[RigSignature, int | None]  # the unit type by its session_uid


@dataclass(frozen=True, eq=False)
class _GaitMeasure:
    cycle: float | None  # the distance that one cycle covers, in unit heights
    swing: np.ndarray
    legs_are_still: bool
    takes_steps: bool


@dataclass(frozen=True, eq=False)
class _RigClips:
    clip_table: ClipTable
    machines: AnimationSpec
    samples: dict[str, tuple[ActionSamples, ...]]  # by state
    in_place: frozenset[str]


@dataclass
class _RevisionMemo:
    """What has been read since the scene last changed."""

    clips: dict[_RigAndType, _RigClips] = field(default_factory=dict)
    signatures: dict[tuple[int, ...], RigSignature] = field(
        default_factory=dict
    )  # by the parts' session_uids


class ClipReader:
    """Samples and measures the wired actions: once for each rig, and again after an edit."""

    def __init__(self) -> None:
        self._memo: Cache[None, _RevisionMemo] = Cache()
        self._samples: Cache[tuple[RigSignature, int], ActionSamples] = Cache()  # by rig and action
        self._clip_tables: Cache[_RigAndType, ClipTable] = Cache()
        self._legs: dict[ClipTable, dict[Hashable, LegRig | Problem]] = {}  # and by the rig's shape
        # By clip, whether it is in place, Forward, and the way that it travels.
        self._gaits: dict[tuple[ActionSamples, bool, str, tuple[float, float]], _GaitMeasure] = {}

    @property
    def actions(self) -> list[Action]:
        """The actions that have been sampled."""
        return list(dict.fromkeys(action for each in self._samples.values() for action in each.sources))

    def clip_table(self, scene_unit: SceneUnit) -> ClipTable:
        return self._read(scene_unit).clip_table

    def legs(self, scene_unit: SceneUnit) -> LegRig | Problem | None:
        """Return the legs for foot IK, or why none were found. It is None if the unit is to have no IK."""
        unit_type, size = scene_unit.unit_type, scene_unit.size
        if not (unit_type and unit_type.foot_ik and unit_type.locomotion == "LEGS"):
            return None
        rig_clips, rig = self._read(scene_unit), (scene_unit.parts, size.frame(unit_type), size.height)
        known = self._legs.setdefault(rig_clips.clip_table, {})
        if (shape := shape_of(*rig)) not in known:
            gaits = [clip for clip, gait in self._measure(scene_unit, rig_clips).items() if gait.takes_steps]
            gaits.sort(key=lambda clip: (clip[0] != "walk", clip[0] != "run"))
            turns = [clip for clip in rig_clips.clip_table.numbers if gaits and clip[0] in TURNS]
            known[shape] = find_legs(*rig, rig_clips.clip_table, gaits + turns)
        return known[shape]

    def animation(self, scan: SceneScan, scene_unit: SceneUnit) -> dict[str, Any]:
        """The fields of `AnimationSpec` for this unit's type."""
        rig_clips, unit_type, render = self._read(scene_unit), scene_unit.unit_type, scan.scene.render
        gaits, states = self._measure(scene_unit, rig_clips), dict(rig_clips.machines.states)
        lead = gaits.get(("walk", 0)) or gaits.get(("run", 0))
        clips = {}
        for state, wired in wired_clips(unit_type).items():
            wire, choices = unit_type.wiring[state], []
            for variant, entry in enumerate(wired):
                clip = _timing(entry, render.fps / render.fps_base, 1 if (state, 0) in gaits else wire.rate)
                if gait := gaits.get((state, variant)):
                    # A unit's scale is its height, so stride speeds are in heights a second.
                    measured = gait.cycle and clip.length and gait.cycle / clip.length
                    typed = wire.stride_speed / scene_unit.size.height if variant == 0 else 0
                    speed = typed or measured
                    phase = stride.phase(gait.swing, (lead or gait).swing)
                    clip = replace(
                        clip, speed=max(float(f"{speed:.4g}"), 1e-4) if speed else None, phase=phase
                    )
                choices.append(clip)
            clips[state] = Clip(**vars(choices[0]), variants=tuple(choices[1:]))
            gait = gaits.get((state, 0))
            can_overlay = wire.body != "WHOLE" and state != "run" and lead not in (None, gait)
            if gait and gait.legs_are_still and can_overlay:  # such as a Carry: play it over the walk
                states[state] = replace(states.get(state, StateKeys()), playback="loop", upper_body=True)
        return {
            "clips": clips,
            "states": states,
            "transitions": rig_clips.machines.transitions,
            "blend_gaits": not unit_type or unit_type.blend_gaits,
        }

    def _read(self, scene_unit: SceneUnit) -> _RigClips:
        memo = self._memo.get(None, changes.revision, _RevisionMemo)
        objects = tuple(part.obj.session_uid for part in scene_unit.parts)
        if objects not in memo.signatures:
            memo.signatures[objects] = rig_signature(scene_unit.parts)
        unit_type, rig = scene_unit.unit_type, memo.signatures[objects]
        key = rig, unit_type.session_uid if unit_type else None
        if key in memo.clips:
            return memo.clips[key]
        machines = machines_of(unit_type)
        states = machines.all_states()
        samples = {
            state: tuple(self._sample(clip.action, scene_unit, rig) for clip in clips)
            for state, clips in wired_clips(unit_type).items()
        }
        in_place = frozenset(
            wire.name
            for wire in wires(unit_type)
            if wire.root_motion == "REMOVE"
            or (wire.root_motion == "AUTO" and (states[wire.name].playback == "gait" or wire.name in TURNS))
        )
        inputs = samples, in_place, props_of(scene_unit), unit_type.upper_body if unit_type else ""
        table = self._clip_tables.get(
            key, inputs, lambda: ClipTable(scene_unit.parts, scene_unit.size.height, *inputs)
        )
        in_use = set(self._clip_tables.values())
        self._legs = {each: legs for each, legs in self._legs.items() if each in in_use}
        memo.clips[key] = _RigClips(table, machines, samples, in_place)
        return memo.clips[key]

    def _sample(self, action: Action, scene_unit: SceneUnit, rig: RigSignature) -> ActionSamples:
        key = rig, action.session_uid
        old = self._samples.peek(key)
        if old and self._samples.is_current(key, _stamp(old)):
            return old
        new = sample(action, scene_unit.parts)
        if old:
            self._gaits = {of: gait for of, gait in self._gaits.items() if of[0] is not old}
        changes.watch(action)
        return self._samples.put(key, _stamp(new), new)

    def _measure(self, scene_unit: SceneUnit, rig_clips: _RigClips) -> dict[tuple[str, int], _GaitMeasure]:
        states = rig_clips.machines.all_states()
        forward = scene_unit.unit_type.forward if scene_unit.unit_type else ""
        keys = {
            (state, variant): (
                samples,
                state in rig_clips.in_place,
                forward,
                GAIT_DIRECTIONS.get(state, FORWARD),
            )
            for state, clips in rig_clips.samples.items()
            for variant, samples in enumerate(clips)
            if states[state].playback == "gait"
        }
        if new := {key: clip for clip, key in keys.items() if key not in self._gaits}:
            with open_scratch_rig(scene_unit.parts, scene_unit.size.frame(scene_unit.unit_type)) as rig:
                for key, clip in new.items():
                    track = rig.track(rig_clips.clip_table, *clip)
                    still = stride.legs_are_still(track)
                    is_unfooted = clip_names.is_unfooted(key[0].sources[0].name)
                    found = None if still or is_unfooted else stride.stride(track, key[-1])
                    cycle = found.length / scene_unit.size.height if found else None
                    self._gaits[key] = _GaitMeasure(
                        cycle, stride.swing(track), still, not (still or is_unfooted)
                    )
        return {clip: self._gaits[key] for clip, key in keys.items()}


def props_of(scene_unit: SceneUnit) -> dict[str, frozenset[int]]:
    """Return the props that each state shows, as indices of the unit's parts."""
    found = {
        wire.name: {part_like(prop.obj, scene_unit.parts) for prop in wire.props if prop.obj}
        for wire in wires(scene_unit.unit_type)
    }
    return {state: frozenset(part for part in parts if part) for state, parts in found.items() if parts}


def _timing(entry: ClipProperties, fps: float, rate: float) -> Variant:
    """Return a wired clip's length, hit time and other pose markers in seconds, and its weight."""
    assert entry.action
    start, end = entry.action.frame_range
    hit = hit_marker(entry.action)
    seconds = None if hit is None else max(0, min(hit.frame, end) - start) / fps / rate
    markers = tuple(
        PoseMarker(marker.name, (marker.frame - start) / fps / rate)
        for marker in sorted(entry.action.pose_markers, key=lambda marker: marker.frame)
        if marker != hit and start <= marker.frame <= end
    )
    length, weight = (end - start) / fps / rate, round(entry.weight, 4)
    return Variant(length, seconds, weight=weight, markers=markers, action=entry.action.name)


def _stamp(samples: ActionSamples) -> object:
    try:
        return changes.stamp(samples.sources)
    except ReferenceError:  # one of a clip's several actions was deleted
        return None
