"""What is drawn over the viewport: roles while authoring, and the game while playing."""

from collections.abc import Callable
from typing import Any

import bpy
import gpu

from ...bridge.changes import changes
from .. import session
from ..viewport import Viewport
from . import ground, hud, roles

_handles: list[Any] = []
_failed_at: list[int] = []


def register() -> None:
    for stage, authoring, playing in (
        ("POST_VIEW", roles.draw_outlines, ground.draw),
        ("POST_PIXEL", roles.draw_labels, hud.draw),
    ):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (authoring, playing), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")


def _draw(authoring: Callable[..., None], playing: Callable[..., None]) -> None:
    context: Any = bpy.context
    viewport, running = Viewport(context.area, context.region), session.current
    try:
        if not running:
            shown = context.scene.rts.overlays.roles and context.space_data.overlay.show_overlays
            if shown and _failed_at != [changes.revision]:
                authoring(context, viewport)
        elif not running.failure and context.scene == running.preview.scene:
            playing(context, viewport, running)
    except Exception as error:
        if not running:
            _failed_at[:] = [changes.revision]  # Blender prints it; once for each change is enough
            raise
        running.failure = error  # the modal operator ends the preview, since drawing must not change data
    finally:
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("NONE")
