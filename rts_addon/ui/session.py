"""The one running preview. However it ends, it ends in `stop`."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..bridge import stage
from ..bridge.changes import changes
from ..bridge.preview import Preview
from ..bridge.survey import Survey
from ..core.arrays import Floats
from ..core.clock import TICK_RATE
from ..core.problem import Problem
from . import hints
from .redraw import redraw_viewports

LONGEST_FRAME = 0.25  # seconds; after a longer one the game slows down instead of catching up
MARKER_SECONDS = 0.8


@dataclass(frozen=True)
class Marker:
    """Acknowledges an order, for a moment of real time."""

    kind: str  # move, job or attack
    position: tuple[float, float]
    radius: float
    born: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        """From 0 to 1."""
        return min((time.monotonic() - self.born) / MARKER_SECONDS, 1)


@dataclass(eq=False)
class Session:
    preview: Preview
    paused: bool
    markers: list[Marker] = field(default_factory=list)
    box: tuple[int, tuple[int, int], tuple[int, int]] | None = None  # the region's address, and two corners
    planned_slots: Floats | None = None  # [selected, 2], during a right drag
    failure: Exception | None = None  # raised while drawing, where the scene must not be changed
    _clock: float = field(default_factory=time.monotonic)
    _owed: float = 0.0  # ticks

    def run_frame(self, speed: float) -> None:
        """Run as many ticks as real time asks for, and show the moment between the last two."""
        now = time.monotonic()
        elapsed, self._clock = min(now - self._clock, LONGEST_FRAME), now
        had_markers, self.markers = bool(self.markers), [marker for marker in self.markers if marker.age < 1]
        edited = self.preview.take_in_edits()
        if self.paused:
            if edited:
                self.step(0)
            elif had_markers:
                redraw_viewports(sidebar=False)
            return
        self._owed += elapsed * speed * TICK_RATE
        before = self.preview.world.tick
        while self._owed > 0 and time.monotonic() - now < LONGEST_FRAME:
            self.preview.advance(1)
            self._owed -= 1
        self._owed = min(self._owed, 0)
        self.preview.show(lag=-self._owed)
        redraw_viewports(sidebar=before // 10 != self.preview.world.tick // 10)

    def step(self, ticks: int) -> None:
        self._owed = 0
        self.preview.take_in_edits()
        self.preview.advance(ticks)
        self.preview.show()
        redraw_viewports()


current: Session | None = None
last_error = ""  # why the last preview ended, if it did not end well


def start(context: Any, survey: Survey, take: Any, kind: type[Preview] = Preview) -> Session:
    """The last preview has to be stopped before the survey is made."""
    global current, last_error
    last_error = ""
    try:
        current = Session(kind(survey, context.view_layer, take), paused=bpy.app.background)
    except BaseException:
        stage.sweep()
        raise
    hints.show(context)
    redraw_viewports()
    return current


def stop() -> bool:
    """End the preview, if one runs, and leave the scene as authored. True if that made a take."""
    global current
    ended, current = current, None
    kept = False
    try:
        if ended:
            with suppress(ReferenceError):  # its scene was deleted
                kept = ended.preview.end_take()
    finally:
        stage.sweep()
        if ended:
            hints.hide()
            changes.note_edit()
            redraw_viewports()
    return kept


def stop_as_undo_step() -> None:
    """Without a step of its own, the new take would be lost with the next undo, and on quitting."""
    if stop() and not bpy.app.background:
        bpy.ops.ed.undo_push(message="RTS Take")


@contextmanager
def guard(operator: Any) -> Iterator[None]:
    """An error ends the preview, and is reported once."""
    global last_error
    try:
        yield
    except Exception as error:
        if isinstance(error, Problem):
            message = str(error)
        elif isinstance(error, ReferenceError):
            message = "The preview ended because its puppets or its scene were deleted."
        else:
            traceback.print_exc()
            message = f"The preview ended on an error: {type(error).__name__}: {error}"
        stop()
        last_error = message
        operator.report({"ERROR"}, message)
