"""Lets the main thread change the scene safely while Blender renders it in another thread.

At the start of each frame the render thread copies the scene into a depsgraph of its own, with no lock, and
crashes if collections or objects change meanwhile. For the rest of the frame it works on that copy. Its
handlers tell the two phases apart, so a change waits for the second, and the next first waits for the change.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import bpy

LONGEST_WAIT = 60  # seconds, after which a render that calls no handler is taken to be safe


def is_rendering() -> bool:
    """Whether a render runs in another thread. One that a script has started runs in the main thread."""
    return bpy.app.is_job_running("RENDER")


class RenderGate:
    """A monitor that keeps the render thread's reading of the scene apart from the main thread's changes."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._is_read = False
        self._changes = 0  # under way or waiting, since they nest

    def begin_reading(self) -> None:
        """For the handlers after which a render reads the scene. A change that waits goes first."""
        if threading.get_ident() != threading.main_thread().ident:
            with self._condition:
                self.end_reading()
                self._condition.wait_for(lambda: not self._changes)
                self._is_read = True

    def end_reading(self) -> None:
        if threading.get_ident() != threading.main_thread().ident:
            with self._condition:
                self._is_read = False
                self._condition.notify_all()

    @contextmanager
    def changing(self) -> Iterator[None]:
        if not is_rendering():
            yield
            return
        with self._condition:
            self._changes += 1
            self._condition.wait_for(lambda: not self._is_read, LONGEST_WAIT)
            self._is_read = False
        try:
            yield
        finally:
            for scene in bpy.data.scenes:
                for view_layer in scene.view_layers:
                    len(view_layer.objects)  # rebuilds its lists, which both threads would else do at once
            with self._condition:
                self._changes -= 1
                self._condition.notify_all()


gate = RenderGate()
