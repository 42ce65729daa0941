"""Auto Wire matches a rig's actions to animation states, by their names and by how they move.

It also measures what follows from the clips: the forward axis, the size, the body, and a speed that suits the
gait.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Action
from mathutils import Matrix

from ..blender.hierarchy import base_name
from ..bodies.moving_parts import ROLLING
from ..retarget.retargeter import scene_fps
from ..rig import clip_names
from ..rig.clip_table import ClipTable
from ..rig.sampling import sample
from ..rig.scratch_rig import ScratchRig, joints_of, open_scratch_rig
from ..rig.size import FORWARD_ANGLES, SPEED_PER_HEIGHT, measure_at_rest, posed_size
from ..scene.scene_unit import SceneUnit
from ..storage.wiring import add_missing_wires, state_names, wired_actions, wired_clips, wires
from . import motion_guesses
from .body_guess import BodyGuess
from .clip_motion import ClipMotion
from .clip_pool import ClipPool
from .forward import facing

OTHERS_OFFERED = 5
GAIT_POSES, OTHER_POSES = 24, 6
SLOWEST, FASTEST = 0.15, 15  # heights a second: a gait that measures beyond these sets no speed
SLOWEST_VEHICLE = 0.7  # heights a second. A loop of treads or wheels may have been made at any pace
PERCHED = 0.3  # an idle that moves less than this share of a flight does not keep a flyer up
BY_MOTION = "Guessed from how it moves, since its name does not say"


@dataclass(frozen=True)
class _Candidate:
    action: Action
    match: clip_names.NameMatch
    is_foreign: bool  # the unit does not hold it, and it was not imported with the unit


def wire(scene_unit: SceneUnit, reconsider: bool = False, is_new: bool = False) -> list[str]:
    """Wire the unit type's states that have no action, and return those that got one.

    With `reconsider`, earlier guesses that the user has not confirmed count as empty. `is_new` says that its
    gaits have only just been wired, so that its speed is still to be set. Every action that is passed over
    gets a line in the unit type's `clip_notes`.
    """
    unit_type = scene_unit.unit_type
    add_missing_wires(unit_type)
    for each in wires(unit_type) if reconsider else ():
        if each.doubt and not each.variants:
            each.action = None
    before = set(wired_clips(unit_type))
    with ExitStack() as stack:
        _AutoWire(scene_unit, stack).run(sets_speed=is_new or not before & {"walk", "run"})
    return [state for state in state_names(unit_type) if state in wired_clips(unit_type).keys() - before]


class _AutoWire:
    """One run of Auto Wire. Motion is measured in the frame that the unit had at its start."""

    def __init__(self, scene_unit: SceneUnit, stack: ExitStack) -> None:
        self._unit, self._type, self._stack = scene_unit, scene_unit.unit_type, stack
        self._at_rest = measure_at_rest(scene_unit.parts)
        self._frame, self._first_forward = self._at_rest.frame(self._type), self._type.forward
        self._pool = ClipPool(scene_unit)
        self._motions: dict[tuple[Action, int], ClipMotion] = {}
        self._makeshift: set[str] = set()  # the states whose action is named right but moves wrongly
        self._finds_forward = not self._type.is_property_set("forward")
        self._ahead = 0  # which of the frame's directions

    def run(self, sets_speed: bool) -> None:
        if sets_speed and self._type.found_forward == self._type.forward:  # found before there was a gait
            self._finds_forward = True
        for clip in (clip for clips in wired_clips(self._type).values() for clip in clips):
            if (copy := self._pool.playable(clip.action)) and copy != clip.action:
                clip.action = copy
        empty = [state for state in state_names(self._type) if self._is_open(state)]
        for state in empty:
            if state not in motion_guesses.FOOTWORK:
                self._wire_by_name(state)
        self._find_forward()
        for state in empty:
            if state in motion_guesses.FOOTWORK:
                self._wire_by_name(state)
        self._wire_by_motion()
        self._find_forward()
        body = self._guess_body()
        if self._finds_forward and body.lies_sideways:
            self._ahead = (self._ahead + 1) % 4
            body = self._guess_body()
        self._measure(sets_speed)
        body.store(self._type, self._at_rest.height * (self._type.posed_size[0] or 1))
        if sets_speed and self._type.gait_speed and self._type.locomotion in ROLLING and not body.has_legs:
            self._type.gait_speed = max(self._type.gait_speed, SLOWEST_VEHICLE)
        self._keep_hovering(may_replace="idle" in empty)
        self._note_the_rest()

    def _is_open(self, state: str) -> bool:
        return state in self._type.wiring and (
            state not in wired_clips(self._type) or state in self._makeshift
        )

    def _gaits(self) -> list[Action]:
        wired = wired_actions(self._type)
        return [wired[state] for state in ("walk", "run") if state in wired]

    @cached_property
    def _scratch_rig(self) -> ScratchRig:
        return self._stack.enter_context(open_scratch_rig(self._unit.parts, self._frame))

    def _motion(self, action: Action, poses: int = GAIT_POSES) -> ClipMotion:
        if (action, poses) not in self._motions:
            parts, height = self._unit.parts, self._unit.size.height
            table = ClipTable(parts, height, {"clip": [sample(action, parts)]}, in_place=["clip"])
            start, end = action.frame_range
            track = self._scratch_rig.track(table, "clip", poses=poses)
            self._motions[action, poses] = ClipMotion(track, (end - start) / scene_fps(), height, scene_fps())
        return self._motions[action, poses]

    def _wire_by_name(self, state: str) -> None:
        """Wire the best named candidate whose motion suits, note any doubt, and offer the runners-up."""
        candidates, stored = self._candidates(state), self._type.wiring[state]
        best: tuple[_Candidate, Action, str] | None = None
        for candidate, action, flaw in self._tried(state, candidates):
            if not best or not flaw:
                best = candidate, action, flaw
            if not flaw:
                break
        others = [each for each in candidates if not (best and each is best[0])]
        others = [each for each in others if each.action not in self._pool.reasons]
        if best:
            chosen, stored.action, flaw = best
            stored.doubt = flaw.capitalize() or _doubt_of_name(chosen, others)
            self._makeshift.update([state] if flaw else [])
        offered = [each.action.name for each in others if self._pool.plays_as_it_is(each.action)]
        stored.others = "\n".join(offered[:OTHERS_OFFERED])

    def _tried(self, state: str, candidates: list[_Candidate]) -> Iterator[tuple[_Candidate, Action, str]]:
        """Yield the candidates that can play the state, each with its playable action and any flaw."""
        poses = GAIT_POSES if state in motion_guesses.CYCLES else OTHER_POSES
        for candidate in candidates:
            if candidate.match.is_other or not (action := self._pool.playable(candidate.action)):
                continue
            motion = self._motion(action, poses)
            if motion.is_underground and state != "death" and not self._pool.is_made_for_it(candidate.action):
                self._pool.reasons[candidate.action] = "it only partly fits, and would play under the ground"
            elif objection := motion_guesses.objection(state, motion, self._ahead):
                self._pool.reasons[candidate.action] = objection
            else:
                yield candidate, action, motion_guesses.flaw(state, motion)

    def _candidates(self, state: str) -> list[_Candidate]:
        """Returns the actions that are named like a state, the best first."""
        pool, name = self._pool, self._unit.obj.name
        number = name.removeprefix(base_name(name))  # a second import's `.001`
        found = [
            _Candidate(action, match, action not in pool.own)
            for action, words in pool.words.items()
            if (match := clip_names.match(state, words))
        ]

        def rank(candidate: _Candidate) -> tuple[Any, ...]:
            action, match = candidate.action, candidate.match
            other_import = action.name != base_name(action.name) + number
            doubts = match.is_other, match.is_hint, match.is_mixed
            ahead = state in clip_names.GAITS and clip_names.says_forward(action.name)
            origin = candidate.is_foreign, not pool.plays_as_it_is(action)
            return doubts, origin, match, not ahead, other_import, action.name

        by_clip: dict[Any, _Candidate] = {}  # a clip may be an action for each of several objects
        for candidate in sorted(found, key=rank):
            tracks = tuple(pool.tracks.get(candidate.action, ()))
            by_clip.setdefault(tracks or base_name(candidate.action.name), candidate)
        return list(by_clip.values())

    def _wire_by_motion(self) -> None:
        """Fill the open states from the actions that are left. Mixamo calls each of them `mixamo.com`."""
        wanted = {state for state in motion_guesses.GUESSED if self._is_open(state)}
        taken, clips = set(wired_actions(self._type).values()), {}
        for original, words in self._pool.words.items():
            if motion_guesses.is_worth_a_look(words, wanted) and (action := self._pool.playable(original)):
                is_sunken = self._motion(action).is_underground and not self._pool.is_made_for_it(original)
                if action not in taken and not is_sunken:
                    clips[action] = motion_guesses.UnwiredClip(words, self._motion(action))
        if not self._gaits() and self._finds_forward:
            self._ahead = motion_guesses.likeliest_ahead(clips.values(), self._ahead)
        known = {
            state: self._motion(action)
            for state, action in wired_actions(self._type).items()
            if state in ("walk", "run")
        }
        for state, action in motion_guesses.guesses(clips, wanted, known, self._ahead).items():
            self._type.wiring[state].action = action
            self._type.wiring[state].doubt = BY_MOTION

    def _guess_body(self) -> BodyGuess:
        """A model with only a hover or a swim for its idle moves in that way too."""
        turn = Matrix.Rotation(self._ahead * math.pi / 2, 4, "Z")
        gait, idle = next(iter(self._gaits()), None), wired_actions(self._type).get("idle")
        motion = self._motion(gait) if gait else None
        if motion:
            motion = replace(motion, track=motion.track @ np.array(turn.to_3x3()))
        named = gait or idle
        return BodyGuess(self._unit.parts, self._frame @ turn, motion, named.name if named else "")

    def _keep_hovering(self, may_replace: bool) -> None:
        """Have the gait play at rest too, where there is no idle or only that of a bird on its perch."""
        wired, flies = wired_actions(self._type), self._type.locomotion == "AIR"
        if not (gait := wired.get("walk")) or not (flies or clip_names.is_unfooted(gait.name)):
            return
        if idle := wired.get("idle"):
            may_replace = may_replace and flies and not clip_names.is_unfooted(idle.name)
            if not may_replace or self._motion(idle).reach > PERCHED * self._motion(gait).reach:
                return
        self._type.wiring["idle"].action = gait
        self._type.wiring["idle"].doubt = "A flyer or a swimmer keeps moving on the spot"

    def _find_forward(self) -> None:
        """Note which way is ahead. The user's own setting stays."""
        if not self._finds_forward:
            return
        gait = next(iter(self._gaits()), None)
        if gait:  # which may turn the model. Any other clip may be a stance with one shoulder ahead
            self._motions.pop((gait, 1), None)
            self._motion(gait, 1)
        joints = self._scratch_rig.joints() if gait else joints_of(self._unit.parts, self._frame)
        is_footed = gait and not clip_names.is_unfooted(gait.name)
        ahead = facing(self._motion(gait) if gait else None, bool(is_footed), joints, self._unit.size.height)
        self._ahead = self._ahead if ahead is None else ahead

    def _measure(self, sets_speed: bool) -> None:
        unit_type, gaits = self._type, self._gaits()
        if self._ahead:
            angles = {axis: self._at_rest.angle_of(axis, unit_type) for axis in FORWARD_ANGLES}
            angle = angles[self._first_forward] + self._ahead * math.pi / 2
            unit_type.forward = max(angles, key=lambda axis: math.cos(angles[axis] - angle))
            unit_type.found_forward = unit_type.forward
        reference = next(iter(gaits), wired_actions(unit_type).get("idle"))
        if reference and (track := self._motion(reference).track).size:
            unit_type.posed_size = posed_size(track[0], self._at_rest)
        height = self._at_rest.height * (unit_type.posed_size[0] or 1)
        footed = [
            self._motion(gait) for gait in gaits if sets_speed and not clip_names.is_unfooted(gait.name)
        ]
        speeds = [motion.speed(self._ahead) * motion.height / height for motion in footed]
        if speeds := [speed for speed in speeds if SLOWEST < speed < FASTEST]:
            unit_type.gait_speed = min(speeds, key=lambda speed: abs(np.log(speed / SPEED_PER_HEIGHT)))

    def _note_the_rest(self) -> None:
        pool = self._pool
        wired = {clip.action for clips in wired_clips(self._type).values() for clip in clips}
        reasons = {action: motion_guesses.why_unused(words) for action, words in pool.words.items()}
        for (action, _), motion in self._motions.items():
            if action in reasons and motion.is_pose:
                reasons[action] = "it is a pose"
        used = wired | pool.settle(wired)
        lines = [f"{a.name}: {reason}." for a, reason in (reasons | pool.reasons).items() if a not in used]
        self._type.clip_notes = "\n".join(lines)


def _doubt_of_name(best: _Candidate, others: list[_Candidate]) -> str:
    if best.match.is_hint:
        return "Its name only hints at this state"
    if best.match.is_mixed:
        return "Its name says that it does something else too"
    if any((other.match, other.is_foreign) == (best.match, best.is_foreign) for other in others):
        return "Another action fits as well"
    return ""
