"""Frame pacing and profiling for live play: how many ticks a frame runs, and where its time goes.

Both depend on the wall clock, so the simulation never reads either.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, get_args

from ..base.clock import DT, TICK_RATE

Clock = Callable[[], float]
Part = Literal["simulation", "posing", "overlay"]

# Times are in seconds.
LONGEST_FRAME = 0.25  # after a longer one the game slows down instead of catching up
TICKING = 0.025, 0.1  # a frame may spend as long on ticks as on all else, within these limits
WINDOW = 0.5  # the profiler averages over this long, so that its numbers can be read
MIN_SPEED_FRACTION = 0.9  # below this fraction of the requested speed, the game is lagging


class FramePacer:
    """A fixed-timestep accumulator with a time budget for each frame.

    It runs the ticks that real time asks for, and drops those for which the machine is too slow.
    """

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self._clock = clock
        self._ticks_due = 0.0  # ticks
        self._ended = clock()  # when the last frame's ticks ended
        self._yields_until = 0.0

    @property
    def lag(self) -> float:
        """The fraction of a tick by which the world is ahead of the time to display."""
        return -self._ticks_due

    def settle(self) -> None:
        """Clear the lag, so that the world's current tick is displayed without interpolation."""
        self._ticks_due = 0

    def gives_way(self) -> bool:
        """Whether ticking should pause to let user input through.

        A tick cannot be interrupted, so after a slow one a busy user gets an equal time without any.
        """
        return self._clock() < self._yields_until

    def run(self, seconds: float, tick: Callable[[], None]) -> int:
        """Run the ticks for `seconds` more of game time, within the budget. Returns how many ran."""
        began, count = self._clock(), 0
        allowed = min(max(began - self._ended, TICKING[0]), TICKING[1])
        self._ticks_due += seconds * TICK_RATE
        while self._ticks_due > 0:
            if count and (self._clock() - began) / count * (count + 1) > allowed:  # another would not fit
                break
            tick()
            self._ticks_due, count = self._ticks_due - 1, count + 1
        self._ticks_due, self._ended = min(self._ticks_due, 0), self._clock()
        spent = self._ended - began
        self._yields_until = self._ended + (min(spent, 1) if spent > TICKING[1] else 0)
        return count


@dataclass(frozen=True)
class FrameTimings:
    """The timings of an average frame."""

    seconds: dict[str, float]  # by part, and then the "rest"
    speed: float  # game seconds in a real one


@dataclass
class _Window:
    """The totals of one averaging window."""

    began: float
    last_frame: float  # the time of its last frame
    spent: dict[str, float] = field(default_factory=lambda: dict.fromkeys(get_args(Part), 0.0))
    frames: int = 0
    played: float = 0.0  # game seconds
    requested: float = 0.0  # game seconds that the requested speed called for


class FrameProfiler:
    """Measures the time that each part of a frame takes, and the game speed actually reached."""

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self._clock = clock
        self.reading: FrameTimings | None = None
        self._window = _Window(clock(), clock())
        self._windows_behind = 0

    @property
    def slowed_to(self) -> float | None:
        """The actual speed, if the game has lagged for two windows. One hitch is not worth reporting."""
        return self.reading.speed if self.reading and self._windows_behind >= 2 else None

    @contextmanager
    def timing(self, part: Part) -> Iterator[None]:
        began = self._clock()
        yield
        self._window.spent[part] += self._clock() - began

    def note_frame(self, ticks: float, speed: float) -> None:
        """Record a frame that advanced the display by `ticks`, at the requested game `speed`."""
        now, window = self._clock(), self._window
        window.frames, window.played = window.frames + 1, window.played + ticks * DT
        window.requested, window.last_frame = window.requested + speed * (now - window.last_frame), now
        if (lasted := now - window.began) >= WINDOW:
            spent = window.spent | {"rest": max(lasted - sum(window.spent.values()), 0)}
            each = {part: seconds / window.frames for part, seconds in spent.items()}
            self.reading, self._window = FrameTimings(each, window.played / lasted), _Window(now, now)
            self._windows_behind = (
                self._windows_behind + 1 if window.played < MIN_SPEED_FRACTION * window.requested else 0
            )

    def note_pause(self) -> None:
        """Restart the window, so that paused time is not counted. The last reading stays."""
        self._window, self._windows_behind = _Window(self._clock(), self._clock()), 0
