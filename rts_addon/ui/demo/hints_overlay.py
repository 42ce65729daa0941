"""Draws a demo's hints at the top left of the viewport, with the user's own key bindings filled in."""

import re

from bpy.types import Context, Scene

from ...bridge.demo.hints import BEFORE_PLAY, hints_at
from ..common.viewport import Viewport
from ..drawing import primitives
from ..overlay.draw_handlers import DrawHandlers
from ..play import key_bindings, session
from .operators import shows_a_demo

# In pixels at an interface scale of 1.
TEXT_SIZE, LINE, MARGIN = 14, 27, 10
BELOW_VIEW_TEXT, BELOW_STATISTICS = 58, 160


def lines(scene: Scene) -> list[str]:
    """The hints to show now, with each `{action}` replaced by its key."""
    running = session.game()
    if not (shows_a_demo(scene) and scene.rts.demo.show_hints) or session.audition():
        return []
    due = hints_at(scene, running.preview.world.time if running else BEFORE_PLAY)
    return [re.sub(r"\{(\w+)\}", lambda action: f"[{_key(action[1])}]", text) for text in due]


def draw(context: Context) -> None:
    overlay, scale = context.space_data.overlay, context.preferences.system.ui_scale
    if not (overlay.show_overlays and (shown := lines(context.scene))):
        return
    left, _, right, top = Viewport(context.area, context.region).uncovered()
    x, size = left + MARGIN * scale, TEXT_SIZE * scale
    top -= round((BELOW_STATISTICS if overlay.show_stats else BELOW_VIEW_TEXT) * scale)
    for index, line in enumerate(shown):
        words = primitives.fitted(line, size, right - x - 3 * MARGIN * scale)
        y = top - (index + 1) * LINE * scale
        width, height = primitives.text_width(words, size) + 24 * scale, (LINE - 3) * scale
        boxes = [(x, y, x + width, y + height), (x, y, x + 5 * scale, y + height)]
        primitives.plates(boxes, 4 * scale, [primitives.BACKDROP, primitives.GOLD])
        primitives.text(words, x + 14 * scale, y + 7 * scale, size, align=0)


def _key(action: str) -> str:
    return key_bindings.key_name(key_bindings.key_of(action)) or "no key"


handlers = DrawHandlers(POST_PIXEL=draw)
