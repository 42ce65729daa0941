"""The state of hands-free control, which is kept for each game and goes with it."""

import time
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ...bridge.picking.raycaster import Ray
from ...core.view.dwell import Dwell, GazeSample
from ..common.viewport import Pixel
from ..play.game_session import GameSession
from .candidates import FactoryCandidates

REPLY_SECONDS = 6

Place = tuple[int, Pixel]  # the address of a region, and a pixel of the window


@dataclass(frozen=True)
class PointedAt:
    """A record of where the pointer was, which "there" and "that" refer to."""

    ray: Ray
    snapped: str | None = None  # the unit or Job Factory that the gaze holds
    unit: str | None = None  # that was there, and may have walked on since


@dataclass
class Reply:
    """A sentence, and the answer that it got."""

    said: str
    answer: str
    refused: bool
    shown: bool = True  # in the viewport
    born: float = field(default_factory=time.monotonic)

    @property
    def is_old(self) -> bool:
        return time.monotonic() - self.born > REPLY_SECONDS


@dataclass
class CommandLine:
    """The order that is being typed in the viewport."""

    before: str = ""  # the text before the caret
    after: str = ""
    back: int = 0  # how far into the history
    draft: str = ""  # what was typed before going there


@dataclass
class HandsFreeState:
    """All that typing, voice and gaze remember between frames."""

    reply: Reply | None = None
    line: CommandLine | None = None
    pointer: Place | None = None  # as it came, with a tracker's jitter
    still: tuple[Pixel, float] = (0, 0), 0.0  # where the pointer has stayed, and since when
    rested: PointedAt | None = None
    passed: PointedAt | None = None
    dwell: Dwell = field(default_factory=Dwell)
    factories: FactoryCandidates = field(default_factory=FactoryCandidates)
    gaze: GazeSample | None = None  # in pixels of the window
    gaze_region: int = 0
    gaze_time: float = 0.0
    panning: bool = False  # it is at an edge, and pushes the RTS camera
    adding: bool = False  # a dwell counts as with Shift
    ordering: bool = False  # the next dwell on a unit is a right click


_states: WeakKeyDictionary[GameSession, HandsFreeState] = WeakKeyDictionary()


def state_of(running: GameSession) -> HandsFreeState:
    if running not in _states:
        _states[running] = HandsFreeState()
    return _states[running]
