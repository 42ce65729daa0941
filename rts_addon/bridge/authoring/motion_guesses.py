"""The rules by which a clip's motion confirms, rules out or suggests an animation state."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from ...core.base.known_names import label_of
from ..rig import clip_names
from .clip_motion import ClipMotion

SIDESTEPS = {"strafe_left": 1, "walk_back": 2, "strafe_right": 3}  # in quarter turns from ahead
TURNS = {"turn_left": 1, "turn_right": -1}
FOOTWORK = (*SIDESTEPS, *TURNS)
CYCLES = ("idle", *clip_names.GAITS, *FOOTWORK)
GUESSED = ("idle", "walk", "run", "death", *FOOTWORK)

RUNS_FROM = 1.3  # heights a second
CLEARLY_FASTER = 1.25
SLOWEST_SIDESTEP = 0.12  # heights a second. A slower clip mostly stands, as round a single jump
STIRS = 0.002  # heights that a body moves which is not just held in a pose
LEAST_TURN = 0.5  # radians in a cycle

Key = TypeVar("Key")


@dataclass(frozen=True, eq=False)
class UnwiredClip:
    """An action that no state has taken by its name: the words of that name, and its motion."""

    words: list[str]
    motion: ClipMotion


def objection(state: str, motion: ClipMotion, ahead: int) -> str:
    """Return why a clip that is named like a state cannot play it, or nothing."""
    if state in CYCLES and motion.falls:
        return f"it is a fall, and so no {label_of(state)}"
    if state in SIDESTEPS and motion.course not in (None, (ahead + SIDESTEPS[state]) % 4):
        return f"it walks another way than {label_of(state)}"
    return ""


def flaw(state: str, motion: ClipMotion) -> str:
    """Return why a clip should play a state only if there is no other, or nothing."""
    if motion.is_pose:
        return "it is only a pose"
    if state in ("walk", "run") and not motion.loops:
        return "it does not end as it begins"
    if state == "idle" and motion.course is not None:
        return "it walks"
    return ""


def is_worth_a_look(words: list[str], wanted: set[str]) -> bool:
    """Whether a clip of this name could fill one of the wanted states. Measuring one takes a while."""
    state = clip_names.state_of(words)
    if clip_names.gait_rank(words) is not None and {"walk", "run"} <= wanted:
        return True
    if clip_names.is_another_activity(words):
        return False
    return bool(wanted if state is None else state in ("walk", "run") and wanted.intersection(FOOTWORK))


def likeliest_ahead(clips: Iterable[UnwiredClip], supposed: int) -> int:
    """The direction of the gaits that are not named as sidesteps: the supposed one, if any goes there."""
    courses = [clip.motion.course for clip in clips if not clip_names.says_sideways(clip.words)]
    known = [course for course in courses if course is not None]
    return supposed if supposed in known or not known else max(known, key=known.count)


def guesses(
    clips: Mapping[Key, UnwiredClip], wanted: set[str], known: Mapping[str, ClipMotion], ahead: int
) -> dict[str, Key]:
    """Choose clips for the wanted states. `known` has the motions of the gaits that are wired already."""
    plain = {key: clip for key, clip in clips.items() if not clip_names.is_another_activity(clip.words)}
    unnamed = {key: clip for key, clip in plain.items() if clip_names.state_of(clip.words) is None}
    straight = {key: clip for key, clip in unnamed.items() if not clip_names.says_sideways(clip.words)}
    found = _gaits({key: clip.motion for key, clip in straight.items()}, wanted, known, ahead)
    if not found and {"walk", "run"} <= wanted:
        found = _other_gait(clips)
        reversing = [key for key, clip in unnamed.items() if clip_names.says_backward(clip.words)]
        if found and reversing:
            found["walk_back"] = reversing[0]
    faces_its_gaits = all(motion.course in (None, ahead) for motion in known.values())
    for state, quarters in SIDESTEPS.items() if faces_its_gaits else ():
        way = (ahead + quarters) % 4
        steps = [key for key, clip in plain.items() if clip.motion.course == way]
        steps = [key for key in steps if plain[key].motion.speed(way) > SLOWEST_SIDESTEP]
        if steps := [key for key in steps if key not in found.values() and "turn" not in plain[key].words]:
            found[state] = min(steps, key=lambda key: plain[key].motion.speed(way))
    for key, clip in unnamed.items():
        if key in found.values():
            continue
        if clip.motion.falls and not clip.words:
            found.setdefault("death", key)
        for state, sign in TURNS.items():
            if state in wanted and sign * clip.motion.turn > LEAST_TURN and clip.motion.course is None:
                found.setdefault(state, key)
    calm = [key for key, clip in straight.items() if clip.motion.is_calm and key not in found.values()]
    calm = [
        key
        for key in calm
        if not clips[key].words or (clips[key].motion.reach > STIRS and clips[key].motion.loops)
    ]
    if calm:
        found["idle"] = min(calm, key=lambda key: _restlessness(clips[key]))
    return {state: key for state, key in found.items() if state in wanted}


def why_unused(words: list[str]) -> str:
    if clip_names.is_another_activity(words):
        return "it is named after something that no state shows"
    if state := clip_names.state_of(words):
        return f"another action plays {label_of(state)}"
    return "neither its name nor its motion fits a state that is empty"


def _restlessness(clip: UnwiredClip) -> tuple[bool, bool, float]:
    return clip.motion.reach < STIRS, not clip.motion.loops, clip.motion.reach


def _gaits(
    motions: Mapping[Key, ClipMotion], wanted: set[str], known: Mapping[str, ClipMotion], ahead: int
) -> dict[str, Key]:
    """Tell a walk from a run by speed."""
    speeds = {key: motion.speed(ahead) for key, motion in motions.items() if motion.course == ahead}
    if not speeds:
        return {}
    slowest, fastest, runs_from = min(speeds.values()), max(speeds.values()), RUNS_FROM
    if "walk" in known and "walk" not in wanted:
        runs_from = max(RUNS_FROM, CLEARLY_FASTER * known["walk"].speed(ahead))
    elif slowest > RUNS_FROM and fastest > CLEARLY_FASTER * slowest:  # a fox walks as fast as a man runs
        runs_from = (slowest + fastest) / 2
    found: dict[str, Key] = {}
    for key, speed in speeds.items():
        found.setdefault("run" if speed > runs_from else "walk", key)
    return found


def _other_gait(clips: Mapping[Key, UnwiredClip]) -> dict[str, Key]:
    """A gait without a planted foot, such as `Drive` or a frog's `Jump`, or a unit's one nameless cycle."""
    cycles = {
        key: clip
        for key, clip in clips.items()
        if clip.motion.loops and clip.motion.reach > STIRS and not clip.motion.is_pose
    }
    ranks = {}
    for key, clip in clips.items():
        rank, motion = clip_names.gait_rank(clip.words), clip.motion
        is_a_jump = clip_names.is_a_leap(clip.words) and motion.is_upright and motion.course is None
        is_driving = rank == 0 and motion.reach  # treads end a link further on, where they look the same
        if rank is not None and (key in cycles or is_driving) and not is_a_jump:
            ranks[key] = rank
    if ranks:
        return {"walk": min(ranks, key=lambda key: (ranks[key], len(clips[key].words)))}
    lively = [key for key, clip in cycles.items() if not clip.words and not clip.motion.is_calm]
    return {"walk": lively[0]} if len(lively) == 1 and not clips[lively[0]].motion.is_upright else {}
