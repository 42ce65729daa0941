"""The modal operator: it runs the game on a timer, and takes the input that is meant for it."""

import time
from contextlib import suppress
from typing import Any

import bpy

from ..bridge import stage
from ..core.movement.formations import FORMATIONS
from ..core.orders import Stop
from . import session
from .pointer import Pointer
from .redraw import redraw_viewports
from .viewport import Viewport, viewport_under, viewports

FRAME = 1 / 60
AUTOSAVE_GAP = 0.05  # seconds; Blender tries a pending autosave every 0.01
SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
PLAYABLE_MODES = ("OBJECT", "POSE")

_keys: list[tuple[Any, Any]] = []
_timers: list[Any] = []
_waiting: list[Any] = []  # the function that resumes after an autosave


class RTS_OT_control(bpy.types.Operator):
    """Run the preview in this window"""

    bl_idname = "rts.control"
    bl_label = "RTS Preview"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, _event: Any) -> Any:
        if not session.current:
            return {"CANCELLED"}
        self._session = session.current
        self._pointer = Pointer(self._session)
        self._began = self._last_input = time.monotonic()
        self._timer = context.window_manager.event_timer_add(FRAME, window=context.window)
        _timers.append(self._timer)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        taken = False
        if session.current is self._session:
            with session.guard(self):
                taken = self._handle(context, event)
        if session.current is self._session and not self._autosave_is_due(context):
            return {"RUNNING_MODAL"} if taken else {"PASS_THROUGH"}
        self._remove_timer(context)
        if session.current is self._session:
            _step_aside(context.window.as_pointer(), self._session)
        return {"CANCELLED"} if taken else {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """The window is closing."""
        self._remove_timer(context)
        if session.current is self._session:
            session.stop()

    def _handle(self, context: Any, event: Any) -> bool:
        if self._session.failure:
            raise self._session.failure
        if not self._is_on_stage(context):
            session.stop_as_undo_step()
            return False
        if event.type == "TIMER":
            self._session.run_frame(context.window_manager.rts.speed)
            return False
        if event.value == "PRESS":
            self._last_input = time.monotonic()
        if event.type == "WINDOW_DEACTIVATE":  # the button's release will go to another window
            self._pointer.cancel()
        return self._pointer.handle(context, event) or (event.value == "PRESS" and self._key(context, event))

    def _is_on_stage(self, context: Any) -> bool:
        preview = self._session.preview
        same_scene = context.scene == preview.scene and context.view_layer == preview.view_layer
        return same_scene and context.mode in PLAYABLE_MODES and bool(viewports(context.window))

    def _key(self, context: Any, event: Any) -> bool:
        if event.type == "ESC":
            if self._pointer.busy:
                self._pointer.cancel()
            else:
                session.stop_as_undo_step()
            return True
        if (
            event.ctrl
            or event.alt
            or event.oskey
            or not viewport_under(context, (event.mouse_x, event.mouse_y))
        ):
            return False
        playback, running = context.window_manager.rts, self._session
        if event.type == "SPACE":
            running.paused ^= not event.is_repeat
        elif event.type == "RIGHT_ARROW":
            running.paused = True
            running.step(1)
        elif event.type == "UP_ARROW":
            playback.speed = next((speed for speed in SPEEDS if speed > playback.speed), playback.speed)
        elif event.type == "DOWN_ARROW":
            playback.speed = next((speed for speed in SPEEDS[::-1] if speed < playback.speed), playback.speed)
        elif event.type == "F":
            names = list(FORMATIONS)
            playback.formation = names[(names.index(playback.formation) + 1) % len(names)]
        elif event.type == "H":
            if running.preview.selected.any():
                running.preview.give(Stop(running.preview.selected_ids))
        else:
            return False
        redraw_viewports()
        return True

    def _autosave_is_due(self, context: Any) -> bool:
        """It waits for a lull in the input, but not for ever."""
        paths, now = context.preferences.filepaths, time.monotonic()
        overdue = now - self._began - 60 * paths.auto_save_time
        if not paths.use_auto_save_temporary_files or overdue < 0 or self._pointer.busy:
            return False
        return now - self._last_input > 1 or overdue > 20

    def _remove_timer(self, context: Any) -> None:
        if self._timer in _timers:
            _timers.remove(self._timer)
            context.window_manager.event_timer_remove(self._timer)


class RTS_OT_swallow_click(bpy.types.Operator):
    """Keep a click on the see-through part of a sidebar or header from reaching the scene during play"""

    bl_idname = "rts.swallow_click"
    bl_label = "Ignore Click"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return session.current is not None

    def invoke(self, context: Any, event: Any) -> Any:
        covered = Viewport(context.area, context.region).is_covered_at((event.mouse_x, event.mouse_y))
        return {"FINISHED"} if covered else {"PASS_THROUGH"}


def add_keymap() -> None:
    manager: Any = bpy.context.window_manager
    if config := manager.keyconfigs.addon:
        for name in ("Object Mode", "Pose"):
            keymap = config.keymaps.new(name=name)
            for button in ("LEFTMOUSE", "RIGHTMOUSE"):
                _keys.append(
                    (keymap, keymap.keymap_items.new(RTS_OT_swallow_click.bl_idname, button, "PRESS"))
                )


def remove_keymap() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


def take_control(window: Any) -> None:
    """Tied to the window alone, so that the user may split, join and maximise areas."""
    with bpy.context.temp_override(window=window, area=None, region=None):
        bpy.ops.rts.control("INVOKE_DEFAULT")  # type: ignore[attr-defined]


def remove_timers() -> None:
    """Unregistering a running operator gives it no chance to do this itself."""
    manager: Any = bpy.context.window_manager
    while _timers:
        manager.event_timer_remove(_timers.pop())
    while _waiting:
        if bpy.app.timers.is_registered(resume := _waiting.pop()):
            bpy.app.timers.unregister(resume)


def _step_aside(window_address: int, running: session.Session) -> None:
    """No autosave happens while a modal operator runs. So leave a gap, with the scene as authored."""

    def resume() -> None:
        _waiting.clear()
        manager: Any = bpy.context.window_manager
        window = next((w for w in manager.windows if w.as_pointer() == window_address), None)
        if session.current is not running:
            return
        with suppress(ReferenceError):  # something that it plays on has gone in the meantime
            if window and window.view_layer == running.preview.view_layer:
                lower(window.view_layer)
                take_control(window)
                return
        session.stop()

    lower = stage.lift(running.preview.view_layer)
    _waiting.append(resume)
    bpy.app.timers.register(resume, first_interval=AUTOSAVE_GAP)


CLASSES = (RTS_OT_control, RTS_OT_swallow_click)
