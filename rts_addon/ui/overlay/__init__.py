"""The 3D Viewport overlay: role outlines and labels while authoring, and the game's HUD while playing."""

from collections.abc import Callable
from functools import partial

from bpy.types import Context

from ..common.viewport import Viewport
from ..play import session
from . import hud, roles, world_pass
from .draw_handlers import DrawHandlers


def _draw(authoring: Callable[..., None], playing: Callable[..., None], context: Context) -> None:
    viewport, settings = Viewport(context.area, context.region), context.scene.rts
    shows_roles = settings.overlays.roles and context.space_data.overlay.show_overlays
    if running := session.game():
        playing(context, viewport, running)
    elif shows_roles and not session.current and not settings.baked_from:
        authoring(context, viewport)


_handlers = DrawHandlers(
    POST_VIEW=partial(_draw, roles.draw_outlines, world_pass.draw),
    POST_PIXEL=partial(_draw, roles.draw_labels, hud.draw),
)


def register() -> None:
    _handlers.add()


def unregister() -> None:
    _handlers.remove()
    roles.forget()
