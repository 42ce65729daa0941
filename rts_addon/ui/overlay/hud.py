"""During play, on the screen: health bars, damage numbers, the selection box, the stock and notices."""

from typing import Any

import numpy as np

from ...bridge.preview import Preview
from ..session import Session
from ..viewport import Viewport
from . import paint

# Sizes are in pixels at an interface scale of 1.
BAR_HEIGHT = 4
BAR_WIDTHS = 18, 70
NUMBER_SIZE, NUMBER_RISE, NUMBER_LANE = 20, 48, 27
TEXT_SIZE, LINE = 13, 22
NARROW = 600
NOTICE_SECONDS = 6
RESOURCES = ("wood", "food", "minerals")
_NUMBER_COLOURS: dict[str, paint.Colour] = {
    "damage": (1, 0.22, 0.16, 1),
    "healing": (0.35, 1, 0.35, 1),
    "resource": (1, 0.88, 0.4, 1),
}
_BACKDROP = (0.03, 0.03, 0.04, 0.72)


def draw(context: Any, viewport: Viewport, running: Session) -> None:
    preview, scale, overlays = (
        running.preview,
        context.preferences.system.ui_scale,
        context.scene.rts.overlays,
    )
    heads = preview.moment.position + np.outer(preview.cast.height, (0, 0, 1.12))
    if overlays.health:
        _health_bars(preview, viewport, heads, scale)
    if overlays.numbers:
        _numbers(preview, viewport, heads, scale)
    if running.box and running.box[0] == viewport.region.as_pointer():
        _box(np.min(running.box[1:], axis=0), np.max(running.box[1:], axis=0), scale)
    _readout(running, viewport, context.window_manager.rts.speed, scale)


def _health_bars(preview: Preview, viewport: Viewport, heads: np.ndarray, scale: float) -> None:
    units = preview.world.units
    pixels, in_view = viewport.project(heads)
    share = units.health / units.full_health
    rows = np.flatnonzero(in_view & units.alive & (preview.selected | (share < 1)))
    width = np.clip(
        2.4 * units.radius[rows] / viewport.pixel_size(heads[rows]), *np.multiply(BAR_WIDTHS, scale)
    )
    size = np.column_stack([width, np.full(len(rows), BAR_HEIGHT * scale)]).round()
    low, share = (pixels[rows] - size * (0.5, 0)).round(), share[rows]
    paint.rectangles(low - 1, low + size + 1, _BACKDROP)
    colours = np.array([paint.team_colour(team) for team in units.teams])[units.team[rows]]
    paint.rectangles(low, low + size * np.column_stack([share, np.ones(len(rows))]), colours)


def _numbers(preview: Preview, viewport: Viewport, heads: np.ndarray, scale: float) -> None:
    pixels, in_view = viewport.project(heads)
    now = preview.world.time
    for number in preview.numbers:
        if in_view[row := preview.world.units.row[number.unit]]:
            x = pixels[row, 0] + number.lane * NUMBER_LANE * scale
            y = pixels[row, 1] + (8 + NUMBER_RISE * number.risen(now)) * scale
            colour = paint.faded(_NUMBER_COLOURS[number.kind], number.opacity(now))
            paint.text(number.text, x, y, round(NUMBER_SIZE * number.size * scale), colour)


def _box(low: np.ndarray, high: np.ndarray, scale: float) -> None:
    paint.rectangles(low, high, (0.5, 1, 0.5, 0.12))
    corners = np.array([(*low, 0), (high[0], low[1], 0), (*high, 0), (low[0], high[1], 0)], float)
    paint.lines(np.stack([corners, np.roll(corners, 1, axis=0)], axis=1), (0.6, 1, 0.6, 0.9), 1.5 * scale)


def _readout(running: Session, viewport: Viewport, speed: float, scale: float) -> None:
    """The stock at the top, and the clock with any notices at the bottom."""
    world = running.preview.world
    left, bottom, right, top = viewport.uncovered()
    centre, stock = (left + right) / 2, world.stock
    if right - left < NARROW * scale:  # go below the view's name, and shrink if need be
        top -= round(2 * LINE * scale)
        scale = min(scale, max(right - left, 100) / (NARROW / 2))
    owners = {store.team for store in world.sites.stores.values()}
    for index, team in enumerate(team for team in stock if team in owners or stock[team]):
        amounts = dict.fromkeys(RESOURCES, 0) | stock[team]
        words = "     ".join(f"{name.title()} {amount}" for name, amount in amounts.items())
        _plate(words, centre, top - (index + 1.2) * LINE * scale, scale, paint.team_colour(team))
    pace = "Paused" if running.paused else f"{speed:.3g}x" if speed != 1 else ""
    clock = f"{int(world.time // 60)}:{int(world.time % 60):02}   {pace}".strip()
    notices = [text for when, text in running.preview.notices if world.time - when < NOTICE_SECONDS]
    for index, words in enumerate([clock, *reversed(notices)]):
        _plate(
            words, centre, bottom + (index + 0.4) * LINE * scale, scale, (1, 0.7, 0.2, 1) if index else None
        )


def _plate(words: str, x: float, y: float, scale: float, flag: paint.Colour | None) -> None:
    half, height = paint.text_width(words, TEXT_SIZE * scale) / 2 + 12 * scale, (LINE - 2) * scale
    paint.rectangles((x - half, y), (x + half, y + height), _BACKDROP)
    if flag:
        paint.rectangles((x - half, y), (x - half + 4 * scale, y + height), flag)
    paint.text(words, x, y + 5.5 * scale, TEXT_SIZE * scale)
