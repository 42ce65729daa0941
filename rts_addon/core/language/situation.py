"""What a sentence is said in, and what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..orders import Command
from ..schema import Point


@dataclass(frozen=True)
class Situation:
    selection: Sequence[str] = ()
    groups: Mapping[int, Sequence[str]] = field(default_factory=dict)  # the control groups
    point: Point | None = None  # the ground under the pointer
    pointed: str | None = None  # the id or scenery name under the pointer
    scenery: Mapping[str, Point] = field(default_factory=dict)  # further places, by name
    formation: str = "square"  # of a move that names none
    team: str | None = None  # the speaker's; while nothing is selected


@dataclass(frozen=True)
class Understood:
    """None means that it stays as it is."""

    sentence: str  # to show
    orders: tuple[Command, ...] = ()  # to give, in this order
    selection: tuple[str, ...] | None = None
    groups: dict[int, tuple[str, ...]] = field(default_factory=dict)  # the control groups to set
    formation: str | None = None  # for later moves
    playback: str | None = None  # "pause", "play", "step", "step_back", "faster" or "slower"
