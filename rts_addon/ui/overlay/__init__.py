"""The 3D Viewport overlay: role outlines and labels while authoring, and the game's HUD while playing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .. import session
from ..viewport import Viewport
from . import demo_hints, ground, hud, roles
from .handlers import Handlers


def _draw(authoring: Callable[..., None], playing: Callable[..., None], context: Any) -> None:
    viewport, settings = Viewport(context.area, context.region), context.scene.rts
    if session.current:
        playing(context, viewport, session.current)
    elif settings.overlays.roles and context.space_data.overlay.show_overlays and not settings.baked_from:
        authoring(context, viewport)


_handlers = Handlers(
    POST_VIEW=partial(_draw, roles.draw_outlines, ground.draw),
    POST_PIXEL=partial(_draw, roles.draw_labels, hud.draw),
)
_hints = Handlers(POST_PIXEL=demo_hints.draw)


def register() -> None:
    _handlers.add()
    _hints.add()


def unregister() -> None:
    _hints.remove()
    _handlers.remove()
    roles.forget()
