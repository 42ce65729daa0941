"""`Session`, which runs a preview in real time, and the audition's plain kind of it."""

import time
from abc import ABC, abstractmethod

import bpy

from ...bridge.playback.audition import Audition
from ...bridge.playback.preview import Preview
from ...bridge.protocols import PlaybackProperties
from ...bridge.stage.render_gate import gate, is_rendering
from ...core.view.frame_pacing import LONGEST_FRAME, FramePacer, FrameProfiler
from ..common.redraw import redraw_viewports

SIDEBAR_TICKS = 10  # the sidebar is expensive, so it is redrawn only this often


class Session(ABC):
    """The frame loop round a preview: its clock, pausing and stepping, and the pacing of its ticks."""

    def __init__(self, preview: Preview) -> None:
        self.preview = preview
        self.paused = bpy.app.background
        self.failure: Exception | None = None  # raised while drawing, where the scene must not be changed
        self.profiler = FrameProfiler()
        self._pacer = FramePacer()
        self._clock = time.monotonic()

    @abstractmethod
    def step(self, ticks: int) -> None:
        """Play this many ticks at once, and show the result."""

    @abstractmethod
    def _run_paused(self) -> None:
        """Run a frame in which no tick is due."""

    def flush_edits(self) -> None:  # noqa: B027 - a session that records nothing has nothing to do
        """Record the edits that are still pending, before an orderly stop."""

    def finish(self) -> bool:
        """End the preview while its stage still stands. Returns whether that changed the scene's takes."""
        return False

    def clean_up(self) -> None:  # noqa: B027 - likewise
        """Undo what was done to the interface, once the stage is gone."""

    def _read_clock(self) -> float | None:
        """Return the seconds since the last frame, or None if this frame has to be skipped."""
        before, self._clock = self._clock, time.monotonic()
        if is_rendering():  # its thread reads the meshes that a frame rewrites
            return None
        return min(self._clock - before, LONGEST_FRAME)

    def _run(self, seconds: float, speed: float, user_is_busy: bool) -> None:
        """Run one frame. A slow game skips some while the user is busy, so that Blender stays responsive."""
        if self.paused:
            self._run_paused()
            self.profiler.note_pause()
        elif user_is_busy and self._pacer.gives_way():
            redraw_viewports(sidebar=False)
        else:
            self._run_ticks(seconds, speed)

    def _run_ticks(self, seconds: float, speed: float) -> None:
        """Run the ticks that are due, and show the state interpolated between the last two."""
        preview, pacer = self.preview, self._pacer
        with self.profiler.timing("simulation"):
            self._take_in_edits()
            before, lag = preview.world.tick, pacer.lag
            ticks = pacer.run(seconds * speed, lambda: preview.advance(1))
        with self.profiler.timing("posing"):
            preview.show(pacer.lag)
        self.profiler.note_frame(ticks + lag - pacer.lag, speed)
        redraw_viewports(sidebar=before // SIDEBAR_TICKS != preview.world.tick // SIDEBAR_TICKS)

    def _step_forward(self, ticks: int) -> None:
        self._pacer.settle()
        self._take_in_edits(stands_still=not ticks)
        self.preview.advance(ticks)
        self.preview.show()
        redraw_viewports()

    def _take_in_edits(self, stands_still: bool = False) -> bool:
        """Returns False if the user has changed nothing. A new unit waits to be put down, and for a tick."""
        return self.preview.take_in_edits(hold_new=stands_still or _is_transforming())


class AuditionSession(Session):
    """Runs an audition, which only goes forwards."""

    preview: Audition

    def run_frame(self, playback: PlaybackProperties, user_is_busy: bool = False) -> None:
        if (elapsed := self._read_clock()) is not None:
            self._run(elapsed, playback.speed, user_is_busy)

    @gate.changing()
    def step(self, ticks: int) -> None:
        self._step_forward(max(ticks, 0))

    def _run_paused(self) -> None:
        if self._take_in_edits():
            self.step(0)


def _is_transforming() -> bool:
    """Whether one of Blender's transform tools is running, alone or as a part of Duplicate."""
    running = (each for window in bpy.context.window_manager.windows for each in window.modal_operators)
    steps = (step for each in filter(None, running) for step in (each, *each.macros))
    return any(step.bl_idname.startswith("TRANSFORM_OT") for step in steps)
