"""Animation states and transitions as data, and the built-in state machines that a unit type starts with."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from ...base.known_names import require_known
from ...base.problem import Problem
from ...base.schema import Count, NotNegative, Range
from .conditions import CONDITIONS

Machine = Literal["main", "skills", "status"]
# once: holds its last frame. stroke: repeats in step with the work that it shows.
# gait: advances with the distance walked. loop: repeats, with each unit at a phase of its own.
Playback = Literal["once", "stroke", "gait", "loop"]
Share = Annotated[float, Range(0, 1)]

# Each machine overrides those before it. The last two make up the Urgent machine.
MACHINES: dict[Machine, str] = {"main": "Main", "skills": "Action Skills", "status": "Status Effects"}
ASKED_PRIORITY = 50


@dataclass(frozen=True)
class State:
    """One state of an animation state machine, and how its clip is played."""

    name: str
    machine: Machine = "main"
    playback: Playback = "stroke"
    fallback: str | None = "chop"  # whose clip shows when this state has none
    length: float = 1.0  # seconds, when no clip says
    hit: float = 0.5  # where in a clip without a hit of its own the hit lands
    upper_body: bool = False  # on the move, the legs go on walking under it
    additive: bool = False  # of an urgent state: its motion is added to what it would otherwise cover


@dataclass(frozen=True)
class Transition:
    """A way into an animation state, with the conditions under which it is taken."""

    source: str | None = None  # any state of the target's machine if left out
    target: str | None = None  # out of the Urgent machine if left out
    when: tuple[str, ...] = ()  # all of these conditions hold,
    unless: tuple[str, ...] = ()  # and none of these
    priority: Count = 0
    fade: NotNegative = 0.2  # seconds
    exit_time: NotNegative | None = None  # lengths of the current clip that have to have played
    interruptible: bool = True  # by another transition of its machine, during its fade

    def __post_init__(self) -> None:
        for key in ("when", "unless"):
            for name in getattr(self, key):
                require_known(key, name, CONDITIONS, "condition")
        if self.source == self.target:
            raise Problem("target", "a transition has to lead to another state", "Name a different one")
        if both := sorted(set(self.when) & set(self.unless)):
            raise Problem("unless", f"{both[0]!r} is both required and ruled out", "Keep one of the two")


def on_request(state: str, fade: float = 0.2) -> Transition:
    """Return a transition from any state that is taken when the game asks for `state`."""
    return Transition(None, state, ("asked",), priority=ASKED_PRIORITY, fade=fade)


def skill_state(name: str) -> State:
    return State(name, "skills", "once", "skill", length=1.2)


# A state's index goes into the state hash: add at the end.
STATES = (
    State("death", "status", "once", "idle"),
    State("stunned", "status", "loop", "idle"),
    State("hit", "status", "once", "idle", length=0.35),
    State("skill", "skills", "once", "attack", length=1.2),
    State("attack", fallback="idle"),
    State("chop", fallback="attack"),
    State("mine", fallback="chop"),
    State("harvest", fallback="gather"),
    State("gather", fallback="idle"),
    State("carry", playback="gait", fallback="walk"),
    State("run", playback="gait", fallback="walk"),
    State("walk", playback="gait", fallback="run"),
    State("idle", playback="loop", fallback=None),
    State("shoot", fallback="attack", upper_body=True),
    skill_state("cast"),
    State("build", fallback="chop"),
    State("turn_left", playback="loop", fallback="idle"),
    State("turn_right", playback="loop", fallback="idle"),
    State("walk_back", playback="gait", fallback="walk"),
    State("strafe_left", playback="gait", fallback="walk"),
    State("strafe_right", playback="gait", fallback="walk"),
)
STATE_INDEX = {state.name: index for index, state in enumerate(STATES)}
USUAL_STATES = {state.name: state for state in STATES}
# The states that are passed over while they have no clip, each with the condition that usually leads to it.
OPTIONAL_STATES = {
    "turn_left": "turning_left",
    "turn_right": "turning_right",
    "walk_back": "backing",
    "strafe_left": "strafing_left",
    "strafe_right": "strafing_right",
}
TURNS = "turn_left", "turn_right"
FORWARD = 1.0, 0.0
# The way in which a gait travels, ahead and to the left, if that is not FORWARD.
GAIT_DIRECTIONS = {"walk_back": (-1.0, 0.0), "strafe_left": (0.0, 1.0), "strafe_right": (0.0, -1.0)}

TRANSITIONS = (
    Transition(None, "idle", fade=0.23),
    Transition(None, "walk", ("moving",), priority=10, fade=0.17),
    Transition(None, "run", ("running",), priority=20),
    Transition(None, "carry", ("moving", "loaded"), priority=30),
    *map(on_request, ("chop", "mine", "harvest", "gather", "build")),
    on_request("attack", 0.13),
    on_request("shoot", 0.13),
    on_request("skill", 0.1),
    on_request("cast", 0.1),
    Transition(None, "hit", ("flinching",), priority=70, fade=0.07),
    Transition(None, "stunned", ("stunned",), priority=80, fade=0.1),
    Transition(None, "death", ("dead",), priority=90, fade=0.1),
    *(Transition(None, state, (when,), priority=22, fade=0.13) for state, when in OPTIONAL_STATES.items()),
)


def fallback_state(
    name: str, wired: Container[str], states: Mapping[str, State] = USUAL_STATES
) -> str | None:
    """Follow the fallbacks to the wired state whose clip shows for this one.

    Returns None if not even idle is wired.
    """
    tried: list[str] = []
    current: str | None = name
    while current and current not in wired:
        tried.append(current)
        current = states.get(current, State(current)).fallback
        if current in tried:
            current = None if "idle" in tried else "idle"
    return current
