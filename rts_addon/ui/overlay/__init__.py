"""The 3D Viewport overlay: role outlines and labels while authoring, and the game's HUD while playing."""

from collections.abc import Callable
from functools import partial

from bpy.types import Context

from ..common.viewport import Viewport
from ..drawing import display_lists
from ..play import session
from . import hud, reference, roles, walkable, world_pass
from .draw_handlers import DrawHandlers


def _draw(authoring: Callable[..., None], playing: Callable[..., None], context: Context) -> None:
    viewport = Viewport(context.area, context.region)
    if running := session.game():
        playing(context, viewport, running)
    elif context.space_data.overlay.show_overlays and not (session.current or context.scene.rts.baked_from):
        authoring(context, viewport)


def _draw_level(context: Context, viewport: Viewport) -> None:
    if context.scene.rts.overlays.walkable:
        walkable.draw_surface(context)
    if context.scene.rts.overlays.roles:
        roles.draw_outlines(context, viewport)
    reference.draw_tracks(context)


def _draw_labels(context: Context, viewport: Viewport) -> None:
    if context.scene.rts.overlays.walkable:
        walkable.draw_caption(context, viewport)
    if context.scene.rts.overlays.roles:
        display_lists.draw_once(partial(roles.draw_labels, context, viewport))


_handlers = DrawHandlers(
    POST_VIEW=partial(_draw, _draw_level, world_pass.draw),
    POST_PIXEL=partial(_draw, _draw_labels, hud.draw),
)


def register() -> None:
    _handlers.add()


def unregister() -> None:
    _handlers.remove()
    roles.forget()
    walkable.forget()
