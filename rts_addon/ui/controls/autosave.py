"""Lets Blender autosave during play.

Blender never autosaves while a modal operator runs. So the operator ends for a moment, with the scene as
authored, and a timer starts it again.
"""

import time
from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Context, Window

from ..play import session
from ..play.base_session import Session

GAP = 0.05  # seconds; Blender tries a pending autosave every 0.01

_waiting: list[Callable[[], None]] = []  # the function that resumes afterwards


def is_due(context: Context, began: float, last_input: float) -> bool:
    """Whether to make way for an autosave. It waits for a lull in the input, but not for ever."""
    paths, now = context.preferences.filepaths, time.monotonic()
    overdue = now - began - 60 * paths.auto_save_time
    return paths.use_auto_save_temporary_files and overdue >= 0 and (now - last_input > 1 or overdue > 20)


def forget() -> None:
    while _waiting:
        if bpy.app.timers.is_registered(resume := _waiting.pop()):
            bpy.app.timers.unregister(resume)


def step_aside(window_address: int, running: Session, take_control: Callable[[Window], None]) -> None:
    """Show the scene as authored, and resume the session after the gap."""

    def resume() -> None:
        _waiting.clear()
        manager = bpy.context.window_manager
        window = next((w for w in manager.windows if w.as_pointer() == window_address), None)
        if session.current is not running:
            return
        with suppress(ReferenceError):  # something that it plays on has gone in the meantime
            if window and window.view_layer == running.preview.view_layer:
                running.preview.lower_stage()
                take_control(window)
                return
        session.stop()

    running.preview.lift_stage()
    _waiting.append(resume)
    bpy.app.timers.register(resume, first_interval=GAP)
