"""Registers draw handlers on every editor of one kind, with error handling and timing."""

from collections.abc import Callable
from typing import Any

import bpy
import gpu

from ...bridge.blender.change_tracker import changes
from ..drawing import primitives
from ..play import session


class DrawHandlers:
    """A set of viewport draw callbacks that are added and removed together.

    A callback that fails is not retried on every redraw. During play, its time is profiled as "overlay".
    """

    def __init__(
        self, space: Any = bpy.types.SpaceView3D, **stages: Callable[[bpy.types.Context], None]
    ) -> None:
        """Each keyword is a draw stage, POST_VIEW or POST_PIXEL, with a function that takes the context."""
        self._space, self._stages = space, stages
        self._handles: list[object] = []
        self._failed_at = -1

    def add(self) -> None:
        for stage, draw in self._stages.items():
            self._handles.append(self._space.draw_handler_add(self._guarded, (draw,), "WINDOW", stage))

    def remove(self) -> None:
        while self._handles:
            self._space.draw_handler_remove(self._handles.pop(), "WINDOW")

    def _guarded(self, draw: Callable[[bpy.types.Context], None]) -> None:
        context, running = bpy.context, session.current
        try:
            primitives.follow_font(context.preferences)
            if not running:
                if self._failed_at != changes.revision:
                    draw(context)
            elif not running.failure and context.scene == running.preview.scene:
                with running.profiler.timing("overlay"):
                    draw(context)
        except Exception as error:
            if not running:
                self._failed_at = changes.revision  # Blender prints it; once for each change is enough
                raise
            running.failure = error  # the modal operator ends the preview, since drawing must not change data
        finally:
            gpu.state.blend_set("NONE")
            gpu.state.depth_test_set("NONE")
