"""Lets the main thread change the scene safely while Blender renders it in another thread.

In each frame the render thread builds a depsgraph from the scene and later frees it, with no lock, and
Blender crashes if objects or collections change just then. So a change is a rendezvous: it waits until the
render thread is in one of its handlers, and holds it there. A render that calls no handler for a while after
evaluating its frame is sampling its own copy of the scene, and need not be waited for.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

import bpy


class Phase(Enum):
    """The phase that a render is in. The value is how many seconds a change waits for the phase to end."""

    READING = 60
    SAMPLING = 2
    OVER = 0


def is_rendering() -> bool:
    """Whether a render runs in another thread. One that a script has started runs in the main thread."""
    return bpy.app.is_job_running("RENDER")


class RenderGate:
    """A monitor that keeps the render thread's work on the scene apart from the main thread's changes."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._phase, self._is_held = Phase.OVER, False
        self._is_changing = False  # or waiting to

    def pass_through(self, phase: Phase) -> None:
        """For the render's handlers: let any change finish before this phase begins."""
        if threading.get_ident() != threading.main_thread().ident:
            with self._condition:
                self._is_held = True
                self._condition.notify_all()
                self._condition.wait_for(lambda: not self._is_changing)
                self._phase, self._is_held = phase, False

    @contextmanager
    def changing(self) -> Iterator[None]:
        if self._is_changing or not is_rendering():
            yield
            return
        with self._condition:
            self._is_changing = True
            self._condition.wait_for(lambda: self._is_held, self._phase.value)
        try:
            yield
        finally:
            for scene in bpy.data.scenes:
                for view_layer in scene.view_layers:
                    len(view_layer.objects)  # rebuilds its lists, which both threads would else do at once
            with self._condition:
                self._is_changing = False
                self._condition.notify_all()


gate = RenderGate()
