"""During play, over the units' heads: health bars, Status Effects, problems and damage numbers."""

import textwrap
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...bridge.bulletin import Bulletin
from ...bridge.preview import Preview
from ...core import thinning
from ...core.arrays import Bools, Floats, Ints
from ...core.clock import DT
from ...core.tally import Screen, Tally
from ..session import Session
from ..viewport import Viewport
from . import icons, paint

# Sizes are in pixels at an interface scale of 1.
BAR_HEIGHT = 4
BAR_WIDTHS = 18, 70
NUMBER_SIZE, NUMBER_RISE, NUMBER_LANE = 20, 48, 33
NUMBER_ROOM = 62, 70  # that a sum keeps to itself
BADGE = 9
SMALLEST_BAR, SMALLEST_BADGED = 7, 16  # how wide a unit in a crowd has to look
MOST_BARS, MOST_BADGED = 400, 60
FEW, FEW_NUMBERED = 100, 12  # units
REZOOMED, PANNED = 1.25, 0.3  # a factor on the view's distance, and a share of it
WORDS_SECONDS, MARK_SECONDS = 5, 20  # how long a problem is spelt out, and how long its mark stays
_NUMBER_COLOURS: dict[str, paint.Colour] = {
    "damage": (1, 0.22, 0.16, 1),
    "healing": (0.35, 1, 0.35, 1),
    "resource": (1, 0.88, 0.4, 1),
}
# By the region's address, with its view's distance and middle when the tally began.
_tallies: WeakKeyDictionary[Bulletin, dict[int, tuple[Tally, float, Any]]] = WeakKeyDictionary()


def draw(overlays: Any, running: Session, viewport: Viewport, scale: float) -> None:
    preview = running.preview
    if overlays.health:
        _health_bars(preview, viewport, scale)
        _buildings(preview, viewport, scale)
    badged = _badges(preview, viewport, scale)
    _problems(preview, viewport, scale)
    if overlays.numbers:
        _numbers(running, viewport, badged, scale)


def _heads(preview: Preview, viewport: Viewport, rows: Ints) -> tuple[Floats, Bools, Floats]:
    """Their pixels, which of them are in view, and how many pixels wide each unit looks."""
    heads = preview.moment.position.take(rows, axis=0)
    heads[:, 2] += 1.12 * preview.cast.height[rows]
    pixels, in_view, zoom = viewport.locate(heads)
    return pixels, in_view, 2.4 * preview.world.units.radius[rows] * zoom


def _favoured(preview: Preview, most_selected: int = FEW) -> Bools:
    """Whose signs show however small they look: the selected, and those of no army, if either are few."""
    alone, selected = ~preview.roll.spawned, preview.selected
    favoured = alone if np.count_nonzero(alone) <= FEW else np.zeros_like(alone)
    return favoured | selected if np.count_nonzero(selected) <= most_selected else favoured


def _legible(favoured: Bools, in_view: Bools, widths: Floats, smallest: float, most: int) -> Ints:
    """Of the others, the nearest that look wide enough."""
    large = np.flatnonzero(in_view & ~favoured & (widths >= smallest))
    return np.append(large[thinning.greatest(widths[large], most)], np.flatnonzero(in_view & favoured))


def _health_bars(preview: Preview, viewport: Viewport, scale: float) -> None:
    """In a large selection only the wounded have them, and in a crowd none is wider than its unit."""
    units, favoured = preview.world.units, _favoured(preview)
    rows = np.flatnonzero(units.alive & ((favoured & preview.selected) | (units.health < units.full_health)))
    if not len(rows):
        return
    pixels, in_view, widths = _heads(preview, viewport, rows)
    chosen = _legible(favoured[rows], in_view, widths, SMALLEST_BAR * scale, MOST_BARS)
    rows = rows[chosen]
    width = np.clip(widths[chosen], BAR_WIDTHS[0] * scale * favoured[rows], BAR_WIDTHS[1] * scale)
    colours = np.array([paint.team_colour(team) for team in units.teams])[units.team[rows]]
    _bars(pixels[chosen], width, units.health[rows] / units.full_health[rows], colours, scale)


def _buildings(preview: Preview, viewport: Viewport, scale: float) -> None:
    for name, progress in preview.props.sights.buildings().items():
        if progress and (ghost := preview.props.ghosts.get(name)):
            pixels, in_view = viewport.project(np.array([ghost.top]))
            if in_view[0]:
                above, width = np.add(pixels, (0, 8 * scale)), np.array([56 * scale])
                _bars(above, width, np.array([progress]), icons.TINTS["problem"], scale)


def _bars(pixels: Floats, width: Floats, share: Floats, colours: Any, scale: float) -> None:
    height = np.minimum(BAR_HEIGHT * scale, np.maximum(width / 4.5, 2))
    size = np.column_stack([width, height]).round()
    low = (pixels - size * (0.5, 0)).round()
    paint.rectangles(low - 1, low + size + 1, paint.BACKDROP)
    paint.rectangles(low, low + size * np.column_stack([share, np.ones(len(share))]), colours)


def _badges(preview: Preview, viewport: Viewport, scale: float) -> Ints:
    """In a row over each unit. Returns the rows of those that show any."""
    troubled = np.zeros(len(preview.selected), bool)
    troubled[_complaints(preview, MARK_SECONDS)[0]] = True
    badges = preview.props.sights.statuses() | {"problem": troubled}
    if not len(rows := np.flatnonzero(np.any(list(badges.values()), axis=0))):
        return rows
    pixels, in_view, widths = _heads(preview, viewport, rows)
    chosen = _legible(_favoured(preview)[rows], in_view, widths, SMALLEST_BADGED * scale, MOST_BADGED)
    rows, pixels = rows[chosen], pixels[chosen]
    held = np.array([has[rows] for has in badges.values()])
    places = held.cumsum(axis=0) - (held.sum(axis=0) + 1) / 2
    for name, has, place in zip(badges, held, places, strict=True):
        if has.any():
            offsets = np.column_stack([place[has] * (2 * BADGE + 1), np.full(has.sum(), BADGE + 7)])
            centres, width = pixels[has] + offsets * scale, 2.4 if name == "problem" else 1.3
            paint.dots(centres, BADGE * scale, paint.BACKDROP)
            icons.draw(name, centres, (BADGE - 2.5) * scale, icons.TINTS[name], width * scale)
    return rows


def _complaints(preview: Preview, seconds: float) -> tuple[Ints, np.ndarray]:
    """The rows and the words of the living that have complained within so long."""
    world = preview.world
    rows, ticks, words = preview.bulletin.complaints_by_row(world.units)
    recent = (world.time - ticks * DT < seconds) & world.units.alive[rows]
    return rows[recent], words[recent]


def _problems(preview: Preview, viewport: Viewport, scale: float) -> None:
    """Fifty units with one problem say it once, and no words cover others."""
    rows, faults = _complaints(preview, WORDS_SECONDS)
    if not len(rows):
        return
    pixels, in_view, _ = _heads(preview, viewport, rows)
    placed: list[tuple[float, float, float, float]] = []
    for words in preview.bulletin.faults:
        if not (saying := in_view & (faults == words)).any():
            continue
        lines = textwrap.wrap(words[:1].upper() + words[1:], 34)
        half = max(paint.text_width(line, 11 * scale) for line in lines) / 2 + 7 * scale
        x, y = pixels[saying.argmax()] + (0, (2 * BADGE + 10) * scale)
        box = x - half, y, x + half, y + (14 * len(lines) + 7) * scale
        if not any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in placed):
            placed.append(box)
            paint.plates([box], 5 * scale, paint.BACKDROP)
            for index, line in enumerate(reversed(lines)):
                paint.text(
                    line, x, y + (7 + 14 * index) * scale, 11 * scale, paint.paler(icons.TINTS["problem"])
                )


def _tally(running: Session, viewport: Viewport) -> Tally:
    """It begins anew after a zoom, which would pile the sums up, and after a pan in a pause."""
    preview, view, address = running.preview, viewport.region.data, viewport.region.as_pointer()
    tallies = _tallies.setdefault(preview.bulletin, {})
    if address in tallies:
        tally, distance, middle = tallies[address]
        panned = running.paused and (view.view_location - middle).length > PANNED * distance
        if distance / REZOOMED <= view.view_distance <= distance * REZOOMED and not panned:
            return tally
    tally = Tally(preview.bulletin.numbers, preview.world.units.row)
    tallies[address] = tally, view.view_distance, view.view_location.copy()
    return tally


def _numbers(running: Session, viewport: Viewport, badged: Ints, scale: float) -> None:
    preview = running.preview
    if not len(preview.bulletin.numbers):
        return
    tally, row_of, now = _tally(running, viewport), preview.world.units.row, preview.world.time
    locate, room = partial(_heads, preview, viewport), np.multiply(NUMBER_ROOM, scale)
    if not (
        shown := tally.shown(now, Screen(locate, room, preview.selected, _favoured(preview, FEW_NUMBERED)))
    ):
        return
    rows = np.array([row_of[number.unit] for number in shown])
    pixels, in_view, _ = _heads(preview, viewport, rows)
    pixels[:, 1] += (rows[:, None] == badged).any(axis=1) * (2 * BADGE + 2) * scale
    labels, boxes, tints = [], [], []
    for number, row, (x, y), seen in zip(shown, rows, pixels.tolist(), in_view.tolist(), strict=True):
        if seen:
            x, y = x + number.lane * NUMBER_LANE * scale, y + (8 + NUMBER_RISE * number.risen(now)) * scale
            size, opacity = round(NUMBER_SIZE * number.size * scale), number.opacity(now)
            labels.append((number.text, x, y, size, paint.faded(_NUMBER_COLOURS[number.kind], opacity)))
            if preview.roll.spawned[row]:  # an outline alone does not lift red off a red army
                half = paint.text_width(number.text, size) / 2 + 0.15 * size
                boxes.append((x - half, y - 0.15 * size, x + half, y + 0.88 * size))
                tints.append(paint.faded(paint.BACKDROP, opacity))
    paint.plates(boxes, 4 * scale, tints)
    for label in labels:
        paint.text(*label)
