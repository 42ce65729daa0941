"""A unit type's animation, as a scenario declares it: its clips, its own states, and its transitions."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ...base.known_names import require_known
from ...base.problem import Problem
from ...base.schema import NotNegative, Positive
from ...base.spelling import NameIndex
from .states import (
    MACHINES,
    OPTIONAL_STATES,
    TRANSITIONS,
    USUAL_STATES,
    Machine,
    Playback,
    Share,
    State,
    Transition,
    on_request,
    skill_state,
)

BLENDED_GAITS = "walk", "run"


@dataclass(frozen=True)
class PoseMarker:
    """A named moment of a clip, such as a footstep. The game logs an event whenever a unit passes it."""

    name: str
    time: NotNegative  # seconds from the clip's start


@dataclass(frozen=True)
class Variant:
    """The timing of one action, which is all that the game needs to know of it."""

    length: NotNegative  # seconds
    hit: NotNegative | None = None  # seconds from its start; where its state says, if left out
    speed: Positive | None = None  # the ground speed at which the feet stay planted
    phase: Share = 0.0  # where in a gait the feet are as at the start of the walk
    weight: Positive = 1.0  # its chance among the state's clips
    markers: tuple[PoseMarker, ...] = ()
    action: str | None = field(default=None, compare=False)  # its name, for other programs

    def __post_init__(self) -> None:
        for index, marker in enumerate(self.markers):
            if marker.time > self.length:
                fault = f"{marker.name!r} comes after the clip's end"
                raise Problem(f"markers[{index}].time", fault, f"Give at most {self.length:g} seconds")


@dataclass(frozen=True)
class Clip(Variant):
    """The action that is wired to a state, and any others that may be drawn in its place."""

    variants: tuple[Variant, ...] = ()  # the other clips of its state

    @property
    def choices(self) -> tuple[Variant, ...]:
        return (self, *self.variants)


@dataclass(frozen=True)
class StateKeys:
    """The JSON fields of a user-defined animation state, or those that override a built-in state's."""

    machine: Machine | None = None
    playback: Playback | None = None
    fallback: str | None = None
    length: NotNegative | None = None
    hit: Share | None = None
    upper_body: bool | None = None
    additive: bool | None = None


@dataclass(frozen=True)
class AnimationSpec:
    """The animation settings of a unit type: its clips, states and transitions. `UnitType` inherits them."""

    clips: dict[str, Clip] = field(default_factory=dict)  # by state
    states: dict[str, StateKeys] = field(default_factory=dict)
    transitions: tuple[Transition, ...] | None = None  # the usual ones if left out
    blend_gaits: bool = True  # between the speeds of the walk and the run, a unit shows a mix of the two

    def __post_init__(self) -> None:
        declared = {*USUAL_STATES, *self.states, *self._skill_states()}
        meant = NameIndex(declared).resolve  # "Walk" is the clip of walk, unless both are given
        given = self.clips
        clips = {name if meant(name) in given else meant(name): clip for name, clip in given.items()}
        object.__setattr__(self, "clips", clips)
        for name in self.clips.keys() - declared:  # a job type may name it, so only a misspelling is refused
            if near := difflib.get_close_matches(
                name.lower(), declared - OPTIONAL_STATES.keys(), n=1, cutoff=0.75
            ):
                remedy = f"The nearest is {near[0]!r}. A state of your own goes under states"
                raise Problem("clips", f"there is no state {name!r}", remedy)
        states = self.all_states()
        for name, keys in self.states.items():
            is_fixed = name in USUAL_STATES and name not in OPTIONAL_STATES
            if is_fixed and keys.machine not in (None, USUAL_STATES[name].machine):
                raise Problem(f"states.{name}.machine", "a usual state stays in its machine", "Add a state")
            if keys.fallback is not None:
                require_known(f"states.{name}.fallback", keys.fallback, states, "state")
        for index, transition in enumerate(self.transitions or ()):
            check_ends(transition, states, f"transitions[{index}]")

    def all_states(self, asked: Iterable[str] = ()) -> dict[str, State]:
        """Return the built-in states, the user's, and one for every other name that the game may ask for."""
        skills, found = self._skill_states(), self._usual_states()
        for name in (*self.states, *skills, *self.clips, *asked):
            if name not in found:
                keys = self.states.get(name, StateKeys())
                found[name] = new_state(name, keys.machine or ("skills" if name in skills else "main"))
                if keys.playback in ("gait", "loop"):
                    found[name] = replace(found[name], fallback="walk" if keys.playback == "gait" else "idle")
        for name, keys in self.states.items():
            given = {key: value for key, value in vars(keys).items() if value is not None}
            found[name] = replace(found[name], **given)
        return found

    def all_transitions(self, states: Iterable[str]) -> tuple[Transition, ...]:
        """Return the transitions. A user's state that none leads to gets one, so it shows when asked for."""
        usual, given = self._usual_states(), self.transitions
        if given is None:
            given = tuple(transition for transition in TRANSITIONS if transition.target in usual)
        reached = {*usual, *(transition.target for transition in given)}
        return (*given, *(on_request(name) for name in states if name not in reached))

    def has_gait_blend(self) -> bool:
        """Whether walk and run mix by speed. They do only where nothing but speed chooses between them."""
        states = self.all_states()
        ways_in = [each for each in self.all_transitions(states) if each.target in BLENDED_GAITS]
        return (
            self.blend_gaits
            and all(name in self.clips and states[name].playback == "gait" for name in BLENDED_GAITS)
            and not any(states[name].upper_body for name in BLENDED_GAITS)
            and {each.target for each in ways_in} == set(BLENDED_GAITS)
            and all({*each.when, *each.unless} <= {"moving", "running"} for each in ways_in)
            and all("running" in each.when for each in ways_in if each.target == "run")
        )

    def passed_over(self) -> set[str]:
        """Return the optional states that have no clip, and so are never entered."""
        return (OPTIONAL_STATES.keys() & self._usual_states().keys()) - self.clips.keys()

    def _usual_states(self) -> dict[str, State]:
        """A state that is given a machine is the user's own, even under the name of an optional one."""
        own = {name for name, keys in self.states.items() if keys.machine and name in OPTIONAL_STATES}
        return {name: state for name, state in USUAL_STATES.items() if name not in own}

    def _skill_states(self) -> list[str]:
        return [skill.state for skill in getattr(self, "skills", ())]  # a key of the unit type


def new_state(name: str, machine: Machine) -> State:
    """Return a user-defined state with its machine's defaults."""
    if machine == "status":
        return State(name, machine, "loop", "idle")
    return skill_state(name) if machine == "skills" else State(name)


def check_ends(transition: Transition, states: Mapping[str, State], key: str) -> None:
    """Refuse a transition that names an unknown state, joins two machines, or leaves Main."""
    ends = {"source": transition.source, "target": transition.target}
    for end, name in ends.items():
        if name is not None:
            require_known(f"{key}.{end}", name, states, "state")
    machines = [states[name].machine for name in ends.values() if name is not None]
    if machines[0] != machines[-1]:
        fault = f"it leads from {MACHINES[machines[0]]} into {MACHINES[machines[1]]}"
        raise Problem(key, fault, "Let it start from any state")
    if transition.target is None and machines[0] == "main":
        raise Problem(f"{key}.target", "the Main machine has no exit", "Name a state")
