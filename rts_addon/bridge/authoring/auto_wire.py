"""Auto Wire matches a rig's actions to animation states, and measures its forward axis and size."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Action

from ...core.base.arrays import Floats
from ..blender.default_names import default_names
from ..blender.hierarchy import BAKED, base_name
from ..protocols import UnitTypeProperties, WireProperties
from ..rig import clip_names
from ..rig.actions import fit, own_actions
from ..rig.clip_table import ClipTable
from ..rig.sampling import sample
from ..rig.scratch_rig import ScratchRig, open_scratch_rig
from ..rig.size import FORWARD_ANGLES, measure_at_rest, posed_size
from ..rig.stride import legs_are_still, stride
from ..scene.scene_scan import SceneUnit
from ..storage.wiring import add_missing_wires, state_names, wired_actions, wired_clips

GOOD_FIT = 0.8
OTHERS_OFFERED = 5
NAMELESS_TRIED = 8
RUNS_FROM = 1.3  # heights a second
CLEARLY_FASTER = 1.25
PLANTED = 0.4  # a clip whose feet slide less is taken for a gait


@dataclass(frozen=True)
class _Candidate:
    action: Action
    match: clip_names.NameMatch
    is_foreign: bool  # the unit does not hold it, and it was not imported with the unit


def wire(scene_unit: SceneUnit) -> list[str]:
    """Wire the unit type's states that have no action. Returns those that got one."""
    unit_type = scene_unit.unit_type
    add_missing_wires(unit_type)
    before = set(wired_clips(unit_type))
    fits = cache(lambda action: fit(action, scene_unit.parts) >= GOOD_FIT)
    words = _words_by_action(scene_unit)
    for state in state_names(unit_type):
        if state not in before:
            _choose(unit_type.wiring[state], _candidates(scene_unit, state, words, fits))
    taken = set(wired_actions(unit_type).values())
    nameless = [
        action
        for action, name_words in words.items()
        if not name_words and action not in taken and fits(action)
    ]
    if taken or nameless:
        at_rest = measure_at_rest(scene_unit.parts)
        with open_scratch_rig(scene_unit.parts, at_rest.frame(unit_type)) as scratch_rig:
            _guess_from_motion(scene_unit, scratch_rig, nameless[:NAMELESS_TRIED])
            wired = wired_actions(unit_type)
            if reference := next((state for state in ("walk", "run", "idle") if state in wired), None):
                track = _track(scene_unit, scratch_rig, wired[reference])
                if track.shape[1]:
                    unit_type.posed_size = posed_size(track[0], at_rest)
                _find_forward(unit_type, track if reference != "idle" else track[:0], scratch_rig.joints())
    return [state for state in state_names(unit_type) if state in wired_clips(unit_type).keys() - before]


def _words_by_action(scene_unit: SceneUnit) -> dict[Action, list[str]]:
    """Returns the words of each action's name, without the rig's own name.

    Importers add that name, and it may well be `Death Knight`.
    """
    tracks = own_actions(scene_unit.parts)
    rigs = [part.obj for part in scene_unit.parts if part.obj.type == "ARMATURE" or part.obj.animation_data]
    own_names = sorted({base_name(obj.name) for obj in (scene_unit.obj, *rigs)}, key=len, reverse=True)
    affix = "|".join(map(re.escape, own_names))
    suffix = "|".join(map(re.escape, default_names("Action")))
    found = {}
    for action in bpy.data.actions:
        if BAKED not in action:
            name = re.sub(rf"^({affix})[_ :-]|_({affix})(\.\d+)?$", "", base_name(action.name))
            name_words = [clip_names.words_of(text) for text in (name, *tracks.get(action, ()))]
            is_default = re.fullmatch(rf"({affix})(\.\d+)?({suffix})", name)
            found[action] = next(filter(None, name_words[1:] if is_default else name_words), [])
    return found


def _candidates(
    scene_unit: SceneUnit, state: str, words: dict[Action, list[str]], fits: Callable[[Action], bool]
) -> list[_Candidate]:
    """Returns the actions that could play a state, the best first."""
    own = own_actions(scene_unit.parts)
    number = scene_unit.obj.name.removeprefix(base_name(scene_unit.obj.name))  # a second import's `.001`
    found = [
        _Candidate(action, match, action not in own)
        for action, name_words in words.items()
        if (match := clip_names.match(state, name_words)) and fits(action)
    ]

    def rank(candidate: _Candidate) -> tuple[Any, ...]:
        action, match = candidate.action, candidate.match
        is_a_pose = action.frame_range[0] == action.frame_range[1]
        other_import = action.name != base_name(action.name) + number
        doubts = match.is_other, is_a_pose, match.is_hint, match.is_mixed
        ahead = state in clip_names.GAITS and clip_names.says_forward(action.name)
        return doubts, candidate.is_foreign, match, not ahead, other_import, action.name

    by_clip: dict[Any, _Candidate] = {}  # a clip may be an action for each of several objects
    for candidate in sorted(found, key=rank):
        by_clip.setdefault(
            tuple(own.get(candidate.action, ())) or base_name(candidate.action.name), candidate
        )
    return list(by_clip.values())


def _choose(wire: WireProperties, candidates: list[_Candidate]) -> None:
    """Wire the best candidate, note any doubt about it, and offer the runners-up."""
    best = candidates[0] if candidates and not candidates[0].match.is_other else None
    others = candidates[1:] if best else candidates
    if best:
        wire.action = best.action
        if best.match.is_hint:
            wire.doubt = "Its name only hints at this state"
        elif best.match.is_mixed:
            wire.doubt = "Its name says that it does something else too"
        elif any((other.match, other.is_foreign) == (best.match, best.is_foreign) for other in others):
            wire.doubt = "Another action fits as well"
    wire.others = "\n".join(other.action.name for other in others[:OTHERS_OFFERED])


def _track(scene_unit: SceneUnit, scratch_rig: ScratchRig, action: Action) -> Floats:
    clips = {"walk": [sample(action, scene_unit.parts)]}
    return scratch_rig.track(
        ClipTable(scene_unit.parts, scene_unit.size.height, clips, in_place=["walk"]), "walk", poses=24
    )


def _guess_from_motion(scene_unit: SceneUnit, scratch_rig: ScratchRig, actions: list[Action]) -> None:
    """Wire Idle, Walk and Run by how the actions move, where their names say nothing.

    Every download from Mixamo is called `mixamo.com`, and a first action `ArmatureAction`.
    """
    unit_type, render = scene_unit.unit_type, bpy.context.scene.render
    if {"idle", "walk", "run"} <= wired_clips(unit_type).keys():
        return
    guesses: dict[str, Action] = {}
    gaits: list[tuple[float, Action]] = []  # with their speeds in heights a second
    for action in actions:
        track = _track(scene_unit, scratch_rig, action)
        seconds = (action.frame_range[1] - action.frame_range[0]) * render.fps_base / render.fps
        if not seconds:
            continue
        strides = [found for way in _directions(unit_type).values() if (found := stride(track, way))]
        best = min(strides, key=lambda found: found.slide, default=None)
        if legs_are_still(track):
            if np.ptp(track, axis=0).max() < 0.15 * scene_unit.size.height:
                guesses.setdefault("idle", action)
        elif best and best.slide < PLANTED:
            gaits.append((best.length / seconds / scene_unit.size.height, action))
    speeds = [speed for speed, _ in gaits] or [0.0]
    slowest, fastest = min(speeds), max(speeds)
    # For its height, a fox walks as fast as a man runs.
    all_seem_runs = slowest > RUNS_FROM and fastest > CLEARLY_FASTER * slowest
    runs_from = (
        (slowest + fastest) / 2 if all_seem_runs and "walk" not in wired_clips(unit_type) else RUNS_FROM
    )
    for speed, action in gaits:
        guesses.setdefault("run" if speed > runs_from else "walk", action)
    for state, action in guesses.items():
        if state not in wired_clips(unit_type):
            unit_type.wiring[state].action = action
            unit_type.wiring[state].doubt = "Guessed from how it moves, since its name says nothing"


def _directions(unit_type: UnitTypeProperties) -> dict[str, tuple[float, float]]:
    """Returns the direction of each possible forward axis, in the unit's present frame."""
    turns = {axis: angle - FORWARD_ANGLES[unit_type.forward] for axis, angle in FORWARD_ANGLES.items()}
    return {axis: (np.cos(turn), np.sin(turn)) for axis, turn in turns.items()}


def _find_forward(unit_type: UnitTypeProperties, gait: Floats, joints: dict[str, Floats]) -> None:
    """Set the forward axis from the motion of the planted foot.

    Legs that merely swing look alike both ways, so then the left and right bones decide.
    """
    if unit_type.is_property_set("forward"):
        return
    directions = _directions(unit_type)
    slides = {axis: found.slide if (found := stride(gait, way)) else 1.0 for axis, way in directions.items()}
    best, second = sorted(slides, key=lambda axis: slides[axis])[:2]
    if slides[best] > 0.6 * slides[second]:
        sides = [
            [at[:2] for name, at in joints.items() if clip_names.side_of(name) == side] for side in (1, -1)
        ]
        if all(sides):
            left = np.median(sides[0], axis=0) - np.median(sides[1], axis=0)
            best = max(directions, key=lambda axis: np.dot(directions[axis], (left[1], -left[0])))
        elif slides[best] > 0.6 * slides[unit_type.forward]:
            return
    if best != unit_type.forward:
        unit_type.forward = best
