"""The modal operator: it runs the game on a timer, and takes the input that is meant for it."""

import time
from typing import Any

import bpy
from bpy.types import Context, Event, Window

from ...core.base.problem import Problem
from .. import hands_free
from ..common.viewport import Pixel, viewports
from ..hands_free import command_line, gaze
from ..play import buttons, session, status_hints
from ..play.pointer import Pointer
from . import autosave, keyboard

FRAME = 1 / 60
AT_WORK = 0.5  # seconds after the last input

_timers: list[Any] = []


class RTS_OT_control(bpy.types.Operator):
    """Run the preview in this window"""

    bl_idname = "rts.control"
    bl_label = "RTS Preview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, _event: Event) -> Any:
        if not session.current:
            return {"CANCELLED"}
        self._session = session.current
        self._pointer = Pointer(self._session)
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
        if not self._is_on_stage(context):
            session.stop_as_undo_step()
            return False
        if event.type == "TIMER":
            self._run_frame(context, (event.mouse_x, event.mouse_y))
            hands_free.run_frame(self._session, (event.mouse_x, event.mouse_y), self._pointer)
            return False
        if event.value == "PRESS":
            self._last_input = time.monotonic()
        if event.type == "WINDOW_DEACTIVATE":  # the button's release will go to another window
            self._pointer.leave()
            self._session.camera.held.clear()
        if event.type == "ESC" and event.value == "PRESS" and self._pointer.busy:
            self._pointer.cancel()
            return True
        taken = command_line.handle(self._session, context, event) or self._pointer.handle(context, event)
        if event.type in ("MOUSEMOVE", "WINDOW_DEACTIVATE"):
            gaze.note_pointer(self._session)
        return taken or keyboard.handle(self._session, context, event)

    def _run_frame(self, context: Context, pixel: Pixel) -> None:
        running, views = self._session, viewports(context.window)
        if running.space not in (view.space.as_pointer() for view in views):
            running.space = max(
                views, key=lambda view: view.region.width * view.region.height
            ).space.as_pointer()
        self._pointer.run_frame(context)
        if pixel != self._pixel or running.camera.held:  # a timer's event tells of an orbit too
            self._pixel, self._last_motion = pixel, time.monotonic()
        at_work = time.monotonic() - max(self._last_motion, self._last_input) < AT_WORK
        running.run_frame(context.window_manager.rts, self._pointer.edge, at_work)
        buttons.follow_selection(running)
        aiming = running.armed != session.SELECT
        if self._hints != (now := status_hints.hints(aiming, running.preview.takes_orders)):
            self._hints = now
            status_hints.show(context, aiming, running.preview.takes_orders)

    def _is_on_stage(self, context: Context) -> bool:
        preview = self._session.preview
        same_scene = context.scene == preview.scene and context.view_layer == preview.view_layer
        return same_scene and context.mode in session.PLAYABLE_MODES and bool(viewports(context.window))

    def _autosave_is_due(self, context: Context) -> bool:
        busy = self._pointer.busy or self._session.camera.held
        return not busy and autosave.is_due(context, self._began, self._last_input)

    def _remove_timer(self, context: Context) -> None:
        if self._timer in _timers:
            _timers.remove(self._timer)
            context.window_manager.event_timer_remove(self._timer)


def window_to_play_in(context: Context) -> Any:
    """None in background mode."""
    if bpy.app.background:
        return None
    for window in filter(None, (context.window, *context.window_manager.windows)):
        if window.scene == context.scene and viewports(window):
            return window
    raise Problem("", "There is nowhere to play", "Open a 3D Viewport first")


def begin(window: Window) -> None:
    """Run the session that has just started, if there is a window."""
    if window:
        if window.screen.is_animation_playing:  # Space, which stops it, is now the game's
            bpy.ops.screen.animation_cancel(restore_frame=False)
        take_control(window)


def take_control(window: Window) -> None:
    """Tied to the window alone, so that the user may split, join and maximise areas."""
    with bpy.context.temp_override(window=window, area=None, region=None):
        bpy.ops.rts.control("INVOKE_DEFAULT")  # type: ignore[attr-defined]


def remove_timers() -> None:
    """Unregistering a running operator gives it no chance to do this itself."""
    manager: Any = bpy.context.window_manager
    while _timers:
        manager.event_timer_remove(_timers.pop())


CLASSES = (RTS_OT_control,)
