"""The labels over units during play: health bars, status badges, problems and floating numbers."""

from ....bridge.protocols import OverlayProperties
from ...common.viewport import Viewport
from ...play.game_session import GameSession
from . import badges, floating_numbers, health_bars


def draw(overlays: OverlayProperties, running: GameSession, viewport: Viewport, scale: float) -> None:
    if overlays.health:
        health_bars.draw(running, viewport, scale)
    badged = badges.draw(running, viewport, scale)
    if running.preview.notifications.announced_problems:
        badges.draw_problems(running.preview, viewport, scale)
    if overlays.numbers:
        floating_numbers.draw(running, viewport, badged, scale)
