"""The animation states, as data.

The Urgent machine wins over Main, and within it Status Effects win over Action Skills. `STATES` is in that
order, and a unit shows the first state whose condition holds. A state that a job asks for has the condition
of its own name.
"""

from collections.abc import Container
from dataclasses import dataclass
from enum import Enum


class Machine(Enum):
    STATUS_EFFECTS = "Status Effects"
    ACTION_SKILLS = "Action Skills"
    MAIN = "Main"


class Playback(Enum):
    ONCE = 0  # holds the last frame
    STROKE = 1  # repeats in step with the work that it shows
    GAIT = 2  # advances with the distance walked
    LOOP = 3  # repeats, and each unit is at a phase of its own


@dataclass(frozen=True)
class State:
    name: str
    machine: Machine
    playback: Playback
    condition: str
    fade: float  # seconds to fade into it
    fallback: str | None  # whose clip shows when this state has none
    length: float = 1.0  # seconds, when no clip says


_STATUS, _SKILL, _MAIN = Machine

STATES = (
    State("death", _STATUS, Playback.ONCE, "dead", 0.1, "idle"),
    State("stunned", _STATUS, Playback.LOOP, "stunned", 0.1, "idle"),
    State("hit", _STATUS, Playback.ONCE, "flinching", 0.07, "idle", length=0.35),
    State("skill", _SKILL, Playback.ONCE, "skill", 0.1, "attack", length=1.2),
    State("attack", _MAIN, Playback.STROKE, "attack", 0.13, "idle"),
    State("chop", _MAIN, Playback.STROKE, "chop", 0.2, "attack"),
    State("mine", _MAIN, Playback.STROKE, "mine", 0.2, "chop"),
    State("harvest", _MAIN, Playback.STROKE, "harvest", 0.2, "gather"),
    State("gather", _MAIN, Playback.STROKE, "gather", 0.2, "idle"),
    State("carry", _MAIN, Playback.GAIT, "carrying", 0.2, "walk"),
    State("run", _MAIN, Playback.GAIT, "running", 0.2, "walk"),
    State("walk", _MAIN, Playback.GAIT, "moving", 0.17, "run"),
    State("idle", _MAIN, Playback.LOOP, "always", 0.23, None),
)
STATE_INDEX = {state.name: index for index, state in enumerate(STATES)}


def stand_in(name: str, wired: Container[str]) -> str | None:
    """The wired state whose clip shows for this one, or None if not even idle is wired."""
    tried: list[str] = []
    current: str | None = name
    while current and current not in wired:
        tried.append(current)
        current = STATES[STATE_INDEX[current]].fallback
        if current in tried:
            current = None if "idle" in tried else "idle"
    return current
