"""Finds the problems of a unit's rig and wiring: quick ones for the Play panel, and all for Rig Check."""

from collections import defaultdict
from collections.abc import Iterator

import bpy
import numpy as np

from ...core.base.arrays import Floats
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.scenario.animation.clips import AnimationSpec
from ...core.scenario.animation.states import FORWARD, GAIT_DIRECTIONS, OPTIONAL_STATES, State, fallback_state
from ..blender.hierarchy import UNIT_ROLES, owner_of, role_of
from ..rig.actions import GOOD_FIT, curves_of, fit, keyed_bones
from ..rig.clip_names import is_unfooted, state_of, words_of
from ..rig.props import part_like
from ..rig.puppet import outside_targets
from ..rig.scratch_rig import open_scratch_rig
from ..rig.stride import slide_at
from ..rig.upper_body import joint_names
from ..scene.clip_reader import ClipReader
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit
from ..storage.wiring import broken_transitions, describe_ends, machines_of, state_names, wired_clips, wires
from .appearance_check import data_action_problems

# Shares of the unit's height.
POP, DRIFT = 0.02, 0.04
MUCH_SLIDE = 0.35  # of the body's speed
STATES_OF_A_TOWER = "idle", "attack", "death"  # a unit that cannot move needs no others
SLOWEST, FASTEST = 0.5, 2.0  # times a gait's own speed


def rig_problems(scene_unit: SceneUnit) -> Iterator[Problem]:
    """Yield the problems that show without posing the rig, which the list under Play shows."""
    name, unit_type = scene_unit.obj.name, scene_unit.unit_type
    for target in outside_targets(scene_unit.parts):
        if role_of(owner_of(target) or target) in UNIT_ROLES:  # the bones follow that unit's proxy
            continue
        fault = f"its bones are constrained to {target.name}, which stays behind when it walks"
        yield Problem(name, fault, "Parent that to the unit")
    own = {part.obj for part in scene_unit.parts}
    for obj in bpy.data.objects:
        if obj.parent in own and obj not in own and role_of(obj) not in ("NONE", "UNIT", "CARAVAN"):
            fault = f"its child {obj.name} has a role of its own, and goes along in the picture alone"
            yield Problem(name, fault, "Clear the child's role, or its parent")
    if not unit_type:
        yield Problem(
            name,
            "has no unit type, so it plays with defaults",
            "Press Auto Wire, or choose one under Unit Type",
        )
        return
    for fault, remedy in (
        *_switch_faults(scene_unit),
        *_action_faults(scene_unit),
        *_machine_faults(scene_unit),
    ):
        yield Problem(name, fault, remedy)


def rig_check(scan: SceneScan, scene_unit: SceneUnit) -> list[Problem]:
    """Return all problems, posing the rig to find them. One about a single state has that as its subject."""
    found = [Problem("", problem.fault, problem.remedy) for problem in rig_problems(scene_unit)]
    if not scene_unit.unit_type or not wired_clips(scene_unit.unit_type):
        return found
    reader = ClipReader()
    clip_table, animation = reader.clip_table(scene_unit), AnimationSpec(**reader.animation(scan, scene_unit))
    states, render = animation.all_states(), scan.scene.render
    speed = scene_unit.size.stats(scene_unit.unit_type)["speed"] / scene_unit.size.height
    speed = speed if scene_unit.unit_type.can_move and scene_unit.unit_type.locomotion == "LEGS" else 0
    with open_scratch_rig(scene_unit.parts, scene_unit.size.frame(scene_unit.unit_type)) as rig:
        for name, clips in wired_clips(scene_unit.unit_type).items():
            for variant, (entry, clip) in enumerate(zip(clips, animation.clips[name].choices, strict=True)):
                if not curves_of(entry.action, scene_unit.parts):
                    continue
                frames = min(max(round(clip.length * render.fps), 2), 48)
                track = rig.track(clip_table, name, variant, frames) / scene_unit.size.height
                faults = list(_loop_faults(track, states[name], entry.action.name))
                is_footed = not states[name].upper_body and not is_unfooted(entry.action.name)
                if states[name].playback == "gait" and is_footed and speed:
                    cycle = clip.speed and clip.speed * clip.length
                    faults += _foot_faults(track, cycle, name, entry.action.name)
                found += [Problem(name, fault, remedy) for fault, remedy in faults]
    if speed and isinstance(legs := reader.legs(scene_unit), Problem):
        found.append(legs)
    return [
        *found,
        *data_action_problems(scene_unit),
        *_pace_problems(animation, speed, scene_unit.size.height),
        *_missing_state_problems(scene_unit, animation),
    ]


def _switch_faults(scene_unit: SceneUnit) -> Iterator[tuple[str, str]]:
    """Yield the settings that keep any action from showing, on Blender's timeline too."""
    objects = [part.obj for part in scene_unit.parts] if wired_clips(scene_unit.unit_type) else []
    for obj in objects:
        if obj.type == "ARMATURE" and obj.data.pose_position == "REST":
            fault = f"the armature {obj.data.name} is in Rest Position, so no action shows"
            yield fault, "Choose Pose Position in the armature's properties"
    skins = [each for obj in objects for each in obj.modifiers if each.type == "ARMATURE" and each.object]
    if skins and not any(modifier.show_viewport for modifier in skins):
        fault = f"the Armature modifier of {skins[0].id_data.name} is off in the viewport, so no action shows"
        yield fault, "Turn it on"


def _action_faults(scene_unit: SceneUnit) -> Iterator[tuple[str, str]]:
    for wire in wires(scene_unit.unit_type):
        for clip in (wire, *wire.variants):
            if clip.action_name and not clip.action:
                fault = f"the action {clip.action_name}, wired to {label_of(wire.name)}, was deleted"
                yield fault, "Wire another under Animation"
    wired = wired_clips(scene_unit.unit_type)
    is_a_vehicle = scene_unit.unit_type.locomotion != "LEGS"  # whose wheels and tilt need no clip
    if not wired and scene_unit.unit_type.can_move and not is_a_vehicle:
        yield "has no actions wired, so it moves without animation", "Wire some under Animation"
    gait = wired["walk"][0].action if "walk" in wired else None
    if gait and scene_unit.unit_type.locomotion == "AIR" and state_of(words_of(gait.name)) == "walk":
        yield f"flies, but plays {gait.name} meanwhile", "Wire its flight to Walk and to Idle"
    for state, clips in wired.items():
        for clip in clips:
            if rating := fit(clip.action, scene_unit.parts):
                if rating < GOOD_FIT and keyed_bones(clip.action):
                    fault = f"{clip.action.name}, wired to {label_of(state)}, only partly fits this rig"
                    yield fault, "Press Auto Wire to retarget it, or bring its file in with Import Clips"
            elif not curves_of(clip.action, scene_unit.parts):
                fault = (
                    f"the action {clip.action.name}, wired to {label_of(state)}, moves nothing on this rig"
                )
                yield fault, "Wire one that was made for its bones"


def _machine_faults(scene_unit: SceneUnit) -> Iterator[tuple[str, str]]:
    unit_type, names = scene_unit.unit_type, state_names(scene_unit.unit_type)
    for index, problem in broken_transitions(unit_type).items():
        ends = describe_ends(unit_type.transitions[index])
        yield f"the transition {ends} is skipped: {problem.fault}", problem.remedy
    machines = machines_of(unit_type)
    reached = {transition.target for transition in machines.all_transitions(names)}
    for wire in wires(unit_type):
        if wire.action and wire.name not in reached:
            yield (
                f"no transition leads to {label_of(wire.name)}, so it never shows",
                "Add one under Transitions",
            )
        if wire.fallback and wire.fallback not in names:
            yield f"{label_of(wire.name)} falls back on {wire.fallback}, which is no state", "Choose another"
        for prop in wire.props:
            if prop.obj and part_like(prop.obj, scene_unit.parts) is None:
                fault = f"{prop.obj.name}, a prop of {label_of(wire.name)}, is not part of it"
                yield fault, "Parent the prop to the unit, or to one of its bones"
    if unit_type.upper_body and unit_type.upper_body not in joint_names(scene_unit.parts):
        yield (
            f"it has no bone {unit_type.upper_body} for the upper body to begin at",
            "Choose another, or none",
        )


def _loop_faults(track: Floats, state: State, action: str) -> Iterator[tuple[str, str]]:
    """Yield a clip's drift or its pop at the loop. `track` is in unit heights, with a pose for each frame."""
    if len(track) < 3 or not track.shape[1] or state.name == "death":
        return
    gap = track[-1] - track[0]
    drift = float(np.linalg.norm(np.median(gap[:, :2], axis=0)))
    # A cycle may leave out its last frame, which equals the first: then the gap is one more step.
    step = np.linalg.norm(track[[1, -1]] - track[[0, -2]], axis=2).max()
    jump = float(np.linalg.norm(gap, axis=1).max())
    if drift > DRIFT:
        fault = f"{action} drifts by {drift:.0%} of the unit's height, and then snaps back"
        yield fault, "Set the state's Root Motion to Remove"
    elif state.playback != "once" and jump > max(POP, 1.5 * step):
        fault = f"{action} pops when it loops: its ends are {jump:.0%} of the unit's height apart"
        yield fault, "Copy its first pose to its last frame"


def _foot_faults(track: Floats, cycle: float | None, state: str, action: str) -> Iterator[tuple[str, str]]:
    if not cycle:
        fault = f"no foot is planted in {action}, so its stride cannot be measured and the feet slide"
        yield fault, "Check Forward, or type the state's Stride Speed"
    elif (slide := slide_at(track, cycle, GAIT_DIRECTIONS.get(state, FORWARD))) > MUCH_SLIDE:
        fault = f"the planted foot in {action} slides at {slide:.0%} of the unit's speed"
        yield fault, "Move it back at an even rate while it is down, and leave Stride Speed at 0"


def _pace_problems(animation: AnimationSpec, speed: float, height: float) -> Iterator[Problem]:
    """Yield a problem if the gait has to play too fast or too slowly. Speeds are in heights a second."""
    own = {
        name: found
        for name in ("walk", "run")
        if name in animation.clips and (found := animation.clips[name].speed)
    }
    if own and speed:
        name = min(own, key=lambda name: abs(np.log(speed / own[name])))
        if not SLOWEST <= (rate := speed / own[name]) <= FASTEST:
            fault = f"to keep the feet planted at the unit's speed, it plays at {rate:.1f} times its own rate"
            remedy = f"Set Speed to about {own[name] * height:.2g}"
            if rate > 1:
                remedy += ", or wire a Run" if name == "walk" else ", or lengthen the stride"
            yield Problem(name, fault, remedy)


def _missing_state_problems(scene_unit: SceneUnit, animation: AnimationSpec) -> Iterator[Problem]:
    states = animation.all_states()
    by_fallback: dict[str | None, list[str]] = defaultdict(list)
    for name in state_names(scene_unit.unit_type):
        is_needed = scene_unit.unit_type.can_move or name in STATES_OF_A_TOWER
        if name not in animation.clips and name not in OPTIONAL_STATES and is_needed:
            fallback = None if name == "death" else fallback_state(name, animation.clips, states)
            by_fallback[fallback].append(name)
    for shown, missing in by_fallback.items():
        if shown:
            instead = f"{label_of(shown)} shows"
        else:
            instead = "the unit just vanishes" if missing == ["death"] else "it stands still"
        fault = f"there is no action for {', '.join(map(label_of, missing))}, so {instead}"
        yield Problem(missing[0] if len(missing) == 1 else "", fault, "Wire one if the unit needs it")
