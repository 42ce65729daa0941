"""Draws the command bar during play: its buttons, their cooldowns and the hovered button's tooltip."""

import math
import textwrap
from functools import lru_cache, partial

import numpy as np

from ...bridge.props.models import resource_colour
from ..common.viewport import Viewport
from ..drawing import display_lists, icons, primitives
from ..play import key_bindings
from ..play.bar_layout import BarLayout, Rect
from ..play.button import Button

_FACE, _HOVERED, _LIT = (0.17, 0.18, 0.22, 0.96), (0.27, 0.29, 0.35, 1), (0.2, 0.36, 0.6, 1)
_TRAY, _LIT_EDGE = (0.03, 0.03, 0.045, 0.82), (0.55, 0.78, 1, 1)
_TEXT: primitives.Colour = (0.92, 0.93, 0.96, 1)
_REFUSAL: primitives.Colour = (1, 0.55, 0.4, 1)
_TRACK, _PROGRESS = (0.02, 0.02, 0.03, 1), (0.4, 0.7, 1, 1)
_GREY = (0.5, 0.51, 0.55, 1)
TOOLTIP_COLUMNS = 46


def draw(bar: BarLayout, viewport: Viewport, hovered: Button | None) -> None:
    region = viewport.region.as_pointer()
    display_lists.draw(("bar", region), (bar, hovered), partial(_draw_buttons, bar, hovered, region))
    for button, rect in bar.places:
        if button is hovered:
            _draw_tooltip(button, rect.centre[0], bar.top + 5 * bar.scale, viewport, bar.scale)


def _draw_buttons(bar: BarLayout, hovered: Button | None, region: int) -> None:
    """The shapes have a display list of their own, which outlasts the steps of a cooldown."""
    looks = [
        (rect, button.glyph, button.lit, button is hovered, bool(button.cost), _icon_colour(button))
        for button, rect in bar.places
    ]
    display_lists.draw(
        ("bar shapes", region), (bar.scale, bar.trays, looks), partial(_draw_shapes, bar, hovered)
    )
    for button, rect in bar.places:
        _draw_button_text(button, rect, bar.scale)


def _draw_shapes(bar: BarLayout, hovered: Button | None) -> None:
    scale = bar.scale
    for tray in bar.trays:
        primitives.plate(tray, 7 * scale, _TRAY)
    for button, rect in bar.places:
        if button.lit:
            primitives.plate(rect.grown(scale), 5 * scale, _LIT_EDGE)
        primitives.plate(rect, 4 * scale, _LIT if button.lit else _HOVERED if button is hovered else _FACE)
        if button.cost:
            corner = rect.right - 8 * scale, rect.top - 8 * scale
            icons.draw(button.glyph, corner, 4.5 * scale, _icon_colour(button), 1.2 * scale)
        elif button.glyph in icons.SEGMENTS:
            icons.draw(button.glyph, _icon_centre(rect, scale), 11 * scale, _icon_colour(button), 1.8 * scale)


def _icon_centre(rect: Rect, scale: float) -> tuple[float, float]:
    return rect.centre[0], rect.bottom + 29 * scale


def _icon_colour(button: Button) -> primitives.Colour:
    colour = _GREY if button.refusal else icons.TINTS.get(button.glyph, _TEXT)
    return primitives.faded(colour, 0.35 if button.wait else 1)


def _draw_button_text(button: Button, rect: Rect, scale: float) -> None:
    """Draw a button's name, key and cooldown or progress, and its cost, or letters if it has no icon."""
    x, y = _icon_centre(rect, scale)
    if button.progress is not None:
        _draw_progress(rect, button.progress, scale)
    if button.cost:
        _draw_cost(button, x, y, scale)
    elif button.glyph not in icons.SEGMENTS:
        letters = button.glyph or button.name[:2]
        shrink = min(1, 0.9 * (rect.right - rect.left) / max(primitives.text_width(letters, 15 * scale), 1))
        primitives.text(letters, x, y - 6 * scale, int(15 * scale * shrink), _icon_colour(button))
    if button.wait:
        _draw_cooldown(rect, button.wait / max(button.cooldown, button.wait))
        primitives.text(f"{math.ceil(button.wait)}", x, y - 6 * scale, 17 * scale)
    name, key = _labels(button.name, button.key, rect.right - rect.left, scale)
    primitives.text(name, x, rect.bottom + 4 * scale, 9.5 * scale, _GREY if button.refusal else _TEXT)
    primitives.text(key, rect.left + 3 * scale, rect.top - 11 * scale, 10 * scale, primitives.GOLD, align=0)


@lru_cache(maxsize=256)
def _labels(name: str, key: str, width: float, scale: float) -> tuple[str, str]:
    """Return a button's name and the name of its key, shortened to fit its width."""
    key = primitives.fitted(key_bindings.key_name(key), 10 * scale, width - 6 * scale)
    return primitives.fitted(name, 9.5 * scale, width - 3 * scale), key


def _draw_cost(button: Button, x: float, y: float, scale: float) -> None:
    """Draw the first two amounts, each beside a dot of its resource's colour. The tooltip has them all."""
    shown = button.cost[:2]
    for index, (resource, amount) in enumerate(shown):
        middle = y + (6 * (len(shown) - 1) - 12 * index - 3) * scale
        left = x - primitives.text_width(f"{amount:,}", 11 * scale) / 2 + 6 * scale
        primitives.dots((left - 7 * scale, middle), 3.5 * scale, (*resource_colour(resource), 1))
        primitives.text(
            f"{amount:,}", left, middle - 4 * scale, 11 * scale, _GREY if button.refusal else _TEXT, align=0
        )


def _draw_progress(rect: Rect, share: float, scale: float) -> None:
    left, right, bottom = rect.left + 3 * scale, rect.right - 3 * scale, rect.bottom + 14 * scale
    boxes = [(left, bottom, end, bottom + 3 * scale) for end in (right, left + share * (right - left))]
    primitives.rectangles(boxes, [_TRACK, _PROGRESS])


def _draw_cooldown(rect: Rect, fraction: float) -> None:
    """Draw a radial cooldown wipe that shades this fraction of the button."""
    corners = math.tau * np.array([1, 3, 5, 7]) / 8
    angles = np.array([0, *corners[corners < math.tau * fraction], math.tau * fraction])
    direction = np.column_stack([-np.sin(angles), np.cos(angles)])
    middle = np.add(rect[:2], rect[2:]) / 2
    rim = middle + direction / np.abs(direction).max(axis=1, keepdims=True) * (rect[2:] - middle)
    primitives.fans(np.array([[middle, *rim]]), (0, 0, 0, 0.62))


def _draw_tooltip(button: Button, x: float, bottom: float, viewport: Viewport, scale: float) -> None:
    key = key_bindings.key_name(button.key)
    lines: list[tuple[str, primitives.Colour]] = [
        (f"{button.name}   [{key}]" if key else button.name, primitives.GOLD)
    ]
    for words, colour in ((button.tip, _TEXT), (button.refusal, _REFUSAL)):
        lines += [(line, colour) for line in textwrap.wrap(words, TOOLTIP_COLUMNS)]
    size, pitch, padding = 12 * scale, 17 * scale, 9 * scale
    width = max(primitives.text_width(line, size) for line, _ in lines) + 2 * padding
    low, _, high, _ = viewport.uncovered()
    left, top = (
        max(min(x - width / 2, high - width - padding), low + padding),
        bottom + len(lines) * pitch + padding * 1.5,
    )
    primitives.plates([(left, bottom, left + width, top)], 5 * scale, (0.02, 0.02, 0.03, 0.97))
    for index, (line, colour) in enumerate(lines, 1):
        primitives.text(line, left + padding, top - index * pitch - padding / 4, size, colour, align=0)
