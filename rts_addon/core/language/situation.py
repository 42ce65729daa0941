"""The input and the output of interpreting a sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..base.schema import Place
from ..scenario.orders import Command


@dataclass(frozen=True)
class Situation:
    """The interface state that a sentence can refer to: the selection, the groups and the pointer."""

    selection: Sequence[str] = ()
    groups: Mapping[int, Sequence[str]] = field(default_factory=dict)  # the control groups
    point: Place | None = None  # the ground under the pointer
    pointed: str | None = None  # the id or scenery name under the pointer
    scenery: Mapping[str, Place] = field(default_factory=dict)  # further places, by name
    formation: str = "square"  # for a move that names none
    team: str | None = None  # the speaker's team while nothing is selected


@dataclass(frozen=True)
class Interpretation:
    """The orders and interface changes that a sentence asks for. A field that is None stays as it is."""

    sentence: str  # the confirmation to show
    orders: tuple[Command, ...] = ()  # to give, in this order
    selection: tuple[str, ...] | None = None
    groups: dict[int, tuple[str, ...]] = field(default_factory=dict)  # the control groups to set
    formation: str | None = None  # for later moves
    playback: str | None = None  # "pause", "play", "step", "step_back", "faster" or "slower"
