"""During play, over the units' heads: health bars, Status Effects, problems and damage numbers."""

import textwrap
from typing import Any

import numpy as np

from ...bridge.preview import Preview
from ...core.arrays import Bools, Floats
from ...core.clock import DT
from ..viewport import Viewport
from . import icons, paint

# Sizes are in pixels at an interface scale of 1.
BAR_HEIGHT = 4
BAR_WIDTHS = 18, 70
NUMBER_SIZE, NUMBER_RISE, NUMBER_LANE = 20, 48, 33
BADGE = 9
WORDS_SECONDS, MARK_SECONDS = 5, 20  # how long a problem is spelt out, and how long its mark stays
_NUMBER_COLOURS: dict[str, paint.Colour] = {
    "damage": (1, 0.22, 0.16, 1),
    "healing": (0.35, 1, 0.35, 1),
    "resource": (1, 0.88, 0.4, 1),
}


def draw(overlays: Any, preview: Preview, viewport: Viewport, scale: float) -> None:
    heads = preview.moment.position + np.outer(preview.cast.height, (0, 0, 1.12))
    pixels, in_view = viewport.project(heads)
    alive = in_view & preview.world.units.alive
    if overlays.health:
        _health_bars(preview, pixels, alive, viewport.pixel_size(heads), scale)
        _buildings(preview, viewport, scale)
    badged = _badges(preview, pixels, alive, scale)
    _problems(preview, pixels, alive, scale)
    if overlays.numbers:
        _numbers(preview, pixels + np.outer(badged, (0, (2 * BADGE + 2) * scale)), in_view, scale)


def _health_bars(preview: Preview, pixels: Floats, shown: Bools, pixel_size: Floats, scale: float) -> None:
    units = preview.world.units
    share = units.health / units.full_health
    rows = np.flatnonzero(shown & (preview.selected | (share < 1)))
    width = np.clip(2.4 * units.radius[rows] / pixel_size[rows], *np.multiply(BAR_WIDTHS, scale))
    colours = np.array([paint.team_colour(team) for team in units.teams])[units.team[rows]]
    _bars(pixels[rows], width, share[rows], colours, scale)


def _buildings(preview: Preview, viewport: Viewport, scale: float) -> None:
    for name, progress in preview.props.sights.buildings().items():
        if progress and (ghost := preview.props.ghosts.get(name)):
            pixels, in_view = viewport.project(np.array([ghost.top]))
            if in_view[0]:
                _bars(
                    np.add(pixels, (0, 8 * scale)),
                    np.array([56 * scale]),
                    np.array([progress]),
                    icons.TINTS["problem"],
                    scale,
                )


def _bars(pixels: Floats, width: Floats, share: Floats, colours: Any, scale: float) -> None:
    size = np.column_stack([width, np.full(len(width), BAR_HEIGHT * scale)]).round()
    low = (pixels - size * (0.5, 0)).round()
    paint.rectangles(low - 1, low + size + 1, paint.BACKDROP)
    paint.rectangles(low, low + size * np.column_stack([share, np.ones(len(share))]), colours)


def _badges(preview: Preview, pixels: Floats, shown: Bools, scale: float) -> Bools:
    """In a row over each unit. Returns who has any."""
    troubled = np.zeros(len(shown), bool)
    troubled[[row for row, _ in _complaints(preview, MARK_SECONDS)]] = True
    badges = preview.props.sights.statuses() | {"problem": troubled}
    place = -(np.sum(list(badges.values()), axis=0) - 1) / 2
    for name, has in badges.items():
        if len(rows := np.flatnonzero(has & shown)):
            offsets = np.column_stack([place[rows] * (2 * BADGE + 1), np.full(len(rows), BADGE + 7)])
            centres = pixels[rows] + offsets * scale
            paint.dots(centres, BADGE * scale, paint.BACKDROP)
            icons.draw(
                name,
                centres,
                (BADGE - 2.5) * scale,
                icons.TINTS[name],
                (2.4 if name == "problem" else 1.3) * scale,
            )
        place = place + has
    return np.any(list(badges.values()), axis=0)


def _complaints(preview: Preview, seconds: float) -> list[tuple[int, str]]:
    world = preview.world
    recent = (
        event for event in preview.bulletin.complaints.values() if world.time - event.tick * DT < seconds
    )
    return [(world.units.row[event.subject], event.detail) for event in recent]


def _problems(preview: Preview, pixels: Floats, shown: Bools, scale: float) -> None:
    """Fifty units with one problem say it once, and no words cover others."""
    placed: list[tuple[float, float, float, float]] = []
    for words, row in {
        words: row for row, words in _complaints(preview, WORDS_SECONDS) if shown[row]
    }.items():
        lines = textwrap.wrap(words[:1].upper() + words[1:], 34)
        half = max(paint.text_width(line, 11 * scale) for line in lines) / 2 + 7 * scale
        x, y = pixels[row] + (0, (2 * BADGE + 10) * scale)
        box = x - half, y, x + half, y + (14 * len(lines) + 7) * scale
        if not any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in placed):
            placed.append(box)
            paint.plates([box], 5 * scale, paint.BACKDROP)
            for index, line in enumerate(reversed(lines)):
                paint.text(
                    line, x, y + (7 + 14 * index) * scale, 11 * scale, paint.paler(icons.TINTS["problem"])
                )


def _numbers(preview: Preview, pixels: Floats, in_view: Bools, scale: float) -> None:
    now = preview.world.time
    for number in preview.bulletin.numbers:
        if in_view[row := preview.world.units.row[number.unit]]:
            x = pixels[row, 0] + number.lane * NUMBER_LANE * scale
            y = pixels[row, 1] + (8 + NUMBER_RISE * number.risen(now)) * scale
            colour = paint.faded(_NUMBER_COLOURS[number.kind], number.opacity(now))
            paint.text(number.text, x, y, round(NUMBER_SIZE * number.size * scale), colour)
