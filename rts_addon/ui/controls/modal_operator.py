"""The modal operator: it runs the game on a timer, and takes the input that is meant for it."""

import time
from typing import Any

import bpy
from bpy.types import Context, Event, Timer, Window

from ...core.base.problem import Problem
from ..common.viewport import Pixel, viewports
from ..play import session, status_hints
from . import autosave
from .input_handlers import AuditionInput, GameInput, InputHandler

FRAME = 1 / 60
BUSY_SECONDS = 0.5  # for so long after the last input, the user counts as busy

_timers: list[Timer] = []


class RTS_OT_control(bpy.types.Operator):
    """Run the preview in this window"""

    bl_idname = "rts.control"
    bl_label = "RTS Preview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, _event: Event) -> Any:
        if auditioning := session.audition():
            self._input: InputHandler = AuditionInput(auditioning, self)
        elif game := session.game():
            self._input = GameInput(game)
        if not session.current:
            return {"CANCELLED"}
        self._session = session.current
        self._began = self._last_input = self._last_motion = time.monotonic()
        self._pixel: Pixel = 0, 0
        self._hints: list[status_hints.Hint] = []
        self._timer = context.window_manager.event_timer_add(FRAME, window=context.window)
        _timers.append(self._timer)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        taken = False
        if session.current is self._session:
            with session.guard(self):
                taken = self._handle(context, event)
        if session.current is self._session and not self._autosave_is_due(context):
            return {"RUNNING_MODAL"} if taken else {"PASS_THROUGH"}
        self._remove_timer(context)
        if session.current is self._session:
            autosave.step_aside(context.window.as_pointer(), self._session, take_control)
        return {"CANCELLED"} if taken else {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        """The window is closing."""
        self._remove_timer(context)
        if session.current is self._session:
            session.stop()

    def _handle(self, context: Context, event: Event) -> bool:
        if self._session.failure:
            raise self._session.failure
        if not self._can_go_on(context):
            session.stop_as_undo_step()
            return False
        if event.type == "TIMER":
            self._run_frame(context, (event.mouse_x, event.mouse_y))
            return False
        if event.value == "PRESS":
            self._last_input = time.monotonic()
        return self._input.handle(context, event)

    def _run_frame(self, context: Context, pixel: Pixel) -> None:
        if pixel != self._pixel or self._input.moves_view:  # a timer's event tells of an orbit too
            self._pixel, self._last_motion = pixel, time.monotonic()
        user_is_busy = time.monotonic() - max(self._last_motion, self._last_input) < BUSY_SECONDS
        self._input.run_frame(context, pixel, user_is_busy)
        if session.current is self._session and self._hints != (hints := self._input.hints()):
            self._hints = hints
            status_hints.show(context, hints)

    def _can_go_on(self, context: Context) -> bool:
        preview = self._session.preview
        same_scene = context.scene == preview.scene and context.view_layer == preview.view_layer
        return same_scene and context.mode in session.PLAYABLE_MODES and bool(viewports(context.window))

    def _autosave_is_due(self, context: Context) -> bool:
        return not self._input.is_held and autosave.is_due(context, self._began, self._last_input)

    def _remove_timer(self, context: Context) -> None:
        if self._timer in _timers:
            _timers.remove(self._timer)
            context.window_manager.event_timer_remove(self._timer)


def window_to_play_in(context: Context) -> Window | None:
    """Return a window that shows the scene in a 3D Viewport, or None in background mode."""
    if bpy.app.background:
        return None
    for window in filter(None, (context.window, *context.window_manager.windows)):
        if window.scene == context.scene and viewports(window):
            return window
    raise Problem("", "There is nowhere to play", "Open a 3D Viewport first")


def begin(window: Window | None) -> None:
    """Run the session that has just started, if there is a window."""
    if window:
        if window.screen.is_animation_playing:  # Space, which stops it, is now the game's
            bpy.ops.screen.animation_cancel(restore_frame=False)
        take_control(window)


def take_control(window: Window) -> None:
    """Start the modal operator, tied to the window alone, so that areas may be split and joined."""
    with bpy.context.temp_override(window=window, area=None, region=None):
        bpy.ops.rts.control("INVOKE_DEFAULT")  # type: ignore[attr-defined]


def remove_timers() -> None:
    """Remove the timers on unregistering, which gives a running operator no chance to do it."""
    manager = bpy.context.window_manager
    while _timers:
        manager.event_timer_remove(_timers.pop())


CLASSES = (RTS_OT_control,)
