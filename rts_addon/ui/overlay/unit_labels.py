"""Draws the labels over units during play: health bars, status badges, problems and floating numbers."""

import textwrap
from functools import partial, reduce
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from mathutils import Vector
from numpy.typing import ArrayLike

from ...bridge.playback.game_preview import GamePreview
from ...bridge.playback.notifications import Notifications
from ...bridge.protocols import OverlayProperties
from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.clock import DT
from ...core.scenario.rules.effects import STATUS_KINDS
from ...core.view import decluttering
from ...core.view.damage_numbers import Number
from ...core.view.number_filter import NumberFilter, ScreenView
from ..common.viewport import Viewport
from ..drawing import icons, primitives
from ..play.game_session import GameSession
from . import buildings

# Sizes are in pixels at an interface scale of 1.
BAR_HEIGHT = 4
BAR_WIDTHS = 18, 70
NUMBER_SIZE, NUMBER_RISE, NUMBER_LANE = 20, 48, 33
NUMBER_ROOM = 62, 70  # the space kept clear round a summed number
NUMBER_MARGIN = 0.15  # round its text, in text sizes
BADGE_RADIUS = 9
SMALLEST_BAR, SMALLEST_BADGED = 7, 16  # how wide a unit in a crowd has to look
MAX_BARS, MAX_BADGED = 400, 60
MAX_FAVOURED, MAX_NUMBERED = 100, 12  # at most this many units are favoured: for labels, and for numbers
RESET_ZOOM, RESET_PAN = 1.25, 0.3  # a factor on the view's distance, and a fraction of it
MESSAGE_SECONDS, BADGE_SECONDS = 5, 20  # how long a problem's message and its badge stay
SIDE_COLOURS: dict[str, primitives.Colour] = {"ally": (0.45, 1, 0.85, 1), "neutral": (1, 0.97, 0.8, 1)}
_NUMBER_COLOURS: dict[str, primitives.Colour] = {
    "damage": (1, 0.22, 0.16, 1),
    "healing": (0.35, 1, 0.35, 1),
    "resource": (1, 0.88, 0.4, 1),
}
_BAR_BORDERS = np.multiply.outer([[2], [1], [0]], (-1, -1, 1, 1))  # of a bar's frame, backdrop and filling
# By the region's address, with its view's distance and centre when the filter began.
_filters: WeakKeyDictionary[Notifications, dict[int, tuple[NumberFilter, float, Vector]]] = (
    WeakKeyDictionary()
)


def draw(overlays: OverlayProperties, running: GameSession, viewport: Viewport, scale: float) -> None:
    preview = running.preview
    if overlays.health:
        _draw_health_bars(running, viewport, scale)
        _draw_build_progress(preview, viewport, scale)
    badged = _draw_badges(running, viewport, scale)
    if preview.notifications.announced_problems:
        _draw_problems(preview, viewport, scale)
    if overlays.numbers:
        _draw_numbers(running, viewport, badged, scale)


def side_of(running: GameSession, team: str) -> str:
    """Return what a team is to the commanded one: "own", "ally", "neutral" or "enemy"."""
    relation = running.preview.world.units.relations.between(own := running.team, team)
    return "own" if team == own else "ally" if relation == "friend" else relation


def _heads(preview: GamePreview, viewport: Viewport, rows: Ints) -> tuple[Floats, Bools, Floats]:
    """For these units: the pixel above each head, whether it can be seen, and its width in pixels."""
    heads = preview.render_state.position.take(rows, axis=0)
    height = preview.proxies.height[rows]
    heads[:, 2] += height + 0.12 * np.where(preview.world.units.building[rows], preview.unit_height, height)
    pixels, in_view, zoom = viewport.locate(heads)
    return pixels, in_view & ~preview.hidden[rows], 2.4 * preview.world.units.radius[rows] * zoom


def _favoured(preview: GamePreview, most_selected: int = MAX_FAVOURED) -> Bools:
    """The units that keep their labels at any distance: the selected and those in no army, if few."""
    alone, selected = ~preview.member_table.spawned & (preview.world.units.serial >= 0), preview.selected
    if np.count_nonzero(preview.world.units.alive) <= MAX_FAVOURED:
        alone |= preview.staged.roster.is_copy
    favoured = alone if np.count_nonzero(alone) <= MAX_FAVOURED else np.zeros_like(alone)
    return favoured | selected if np.count_nonzero(selected) <= most_selected else favoured


def _legible(favoured: Bools, in_view: Bools, widths: Floats, smallest: float, most: int) -> Ints:
    """The indices to label: the favoured in view, and the nearest `most` others that look wide enough."""
    large = np.flatnonzero(in_view & ~favoured & (widths >= smallest))
    return np.append(large[decluttering.greatest(widths[large], most)], np.flatnonzero(in_view & favoured))


class _BarChoice(NamedTuple):
    """The units that get a health bar in one view, and how each bar looks."""

    rows: Ints
    least_widths: Floats
    colours: Floats
    frames: Floats


def _choose_bars(running: GameSession, viewport: Viewport, scale: float) -> _BarChoice | None:
    """In a large selection only the wounded have a bar, and in a crowd it fits its unit."""
    preview = running.preview
    units, favoured = preview.world.units, _favoured(preview)
    wanted = units.alive & ((favoured & preview.selected) | (units.health < units.full_health))
    if building := preview.building:
        wanted[units.row[building.id]] = True
    if not len(rows := wanted.nonzero()[0]):
        return None
    _, in_view, widths = _heads(preview, viewport, rows)
    if not len(rows := rows[_legible(favoured[rows], in_view, widths, SMALLEST_BAR * scale, MAX_BARS)]):
        return None
    colours = np.array([primitives.team_colour(team) for team in units.teams])
    frames = np.array([SIDE_COLOURS.get(side_of(running, team), (0, 0, 0, 0)) for team in units.teams])
    teams = units.team[rows]
    return _BarChoice(rows, BAR_WIDTHS[0] * scale * favoured[rows], colours[teams], frames[teams])


def _draw_health_bars(running: GameSession, viewport: Viewport, scale: float) -> None:
    key, stamp = ("bars", viewport.region.as_pointer()), (viewport.view_stamp(), scale)
    if not (bars := running.held(key, stamp, partial(_choose_bars, running, viewport, scale))):
        return
    units = running.preview.world.units
    pixels, in_view, widths = _heads(running.preview, viewport, bars.rows)
    if not (shown := in_view & units.alive[bars.rows]).all():
        bars, pixels, widths = (
            _BarChoice._make(column[shown] for column in bars),
            pixels[shown],
            widths[shown],
        )
    widths = np.minimum(np.maximum(widths, bars.least_widths), BAR_WIDTHS[1] * scale)
    shares = units.health[bars.rows] / units.full_health[bars.rows]
    _draw_bars(pixels, widths, shares, bars.colours, scale, bars.frames)


def _draw_build_progress(preview: GamePreview, viewport: Viewport, scale: float) -> None:
    for ghost, progress in buildings.unfinished(preview).values():
        pixels, in_view = viewport.project(np.add([ghost.top], (0, 0, 0.12 * preview.unit_height)))
        if progress and in_view[0]:
            above, width = np.add(pixels, (0, 8 * scale)), np.array([56 * scale])
            _draw_bars(above, width, np.array([progress]), icons.TINTS["problem"], scale)


def _draw_bars(
    pixels: Floats,
    width: Floats,
    fraction: Floats,
    colours: ArrayLike,
    scale: float,
    frames: ArrayLike = (0, 0, 0, 0),
) -> None:
    height = np.minimum(BAR_HEIGHT * scale, np.maximum(width / 4.5, 2))
    width, height = width.round(), height.round()
    left, bottom = (pixels[:, 0] - width / 2).round(), pixels[:, 1].round()
    boxes = np.array([left, bottom, left + width, bottom + height]).T + _BAR_BORDERS
    boxes[2, :, 2] = left + width * fraction
    layers = np.empty(boxes.shape)  # the colours of frames, backdrops and bars
    layers[0], layers[1], layers[2] = frames, primitives.BACKDROP, colours
    first = 0 if layers[0].any() else 1
    primitives.rectangles(boxes[first:], layers[first:])


def _badges(preview: GamePreview) -> tuple[dict[str, Bools], Ints]:
    """Return a mask [N] for each kind of badge, and the rows that have any."""
    troubled = np.zeros(len(preview.selected), bool)
    troubled[_recent_problems(preview, BADGE_SECONDS)[0]] = True
    badges = preview.props.prop_state.statuses() | {"problem": troubled}
    return badges, np.flatnonzero(reduce(np.logical_or, badges.values()))


def _draw_badges(running: GameSession, viewport: Viewport, scale: float) -> Ints:
    """Draw a row of status and problem icons over each unit. Returns the rows of the units that got any."""
    preview = running.preview
    badges, rows = running.held("badges", len(preview.given), partial(_badges, preview))
    if not len(rows):
        return rows
    pixels, in_view, widths = _heads(preview, viewport, rows)
    chosen = _legible(_favoured(preview)[rows], in_view, widths, SMALLEST_BADGED * scale, MAX_BADGED)
    rows, pixels = rows[chosen], pixels[chosen]
    held = np.array([has[rows] for has in badges.values()])
    places = held.cumsum(axis=0) - (held.sum(axis=0) + 1) / 2
    for name, has, place in zip(badges, held, places, strict=True):
        if has.any():
            offsets = np.column_stack(
                [place[has] * (2 * BADGE_RADIUS + 1), np.full(has.sum(), BADGE_RADIUS + 7)]
            )
            centres, width = pixels[has] + offsets * scale, 2.4 if name == "problem" else 1.3
            primitives.dots(centres, BADGE_RADIUS * scale, primitives.BACKDROP)
            icon = name if name == "problem" else STATUS_KINDS[name].icon
            icons.draw(icon, centres, (BADGE_RADIUS - 2.5) * scale, icons.TINTS[icon], width * scale)
    return rows


def _recent_problems(preview: GamePreview, seconds: float) -> tuple[Ints, np.ndarray]:
    """The rows and messages of the living units that reported a problem in the last `seconds`."""
    world = preview.world
    rows, ticks, words = preview.notifications.unit_problems()
    recent = (world.time - ticks * DT < seconds) & world.units.alive[rows]
    return rows[recent], words[recent]


def _draw_problems(preview: GamePreview, viewport: Viewport, scale: float) -> None:
    """Draw each problem's message once, however many units report it, and never over another."""
    rows, texts = _recent_problems(preview, MESSAGE_SECONDS)
    if not len(rows):
        return
    pixels, in_view, _ = _heads(preview, viewport, rows)
    placed: list[tuple[float, float, float, float]] = []
    for words in preview.notifications.announced_problems:
        if not (saying := in_view & (texts == words)).any():
            continue
        lines = textwrap.wrap(words[:1].upper() + words[1:], 34)
        half = max(primitives.text_width(line, 11 * scale) for line in lines) / 2 + 7 * scale
        x, y = pixels[saying.argmax()] + (0, (2 * BADGE_RADIUS + 10) * scale)
        box = x - half, y, x + half, y + (14 * len(lines) + 7) * scale
        if not any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in placed):
            placed.append(box)
            primitives.plates([box], 5 * scale, primitives.BACKDROP)
            for index, line in enumerate(reversed(lines)):
                primitives.text(
                    line,
                    x,
                    y + (7 + 14 * index) * scale,
                    11 * scale,
                    primitives.paler(icons.TINTS["problem"]),
                )


def _number_filter(running: GameSession, viewport: Viewport) -> NumberFilter:
    """This view's filter. It restarts after a zoom, which would pile sums up, or a pan while paused."""
    preview, view, address = running.preview, viewport.region.data, viewport.region.as_pointer()
    filters = _filters.setdefault(preview.notifications, {})
    if address in filters:
        number_filter, distance, middle = filters[address]
        panned = running.paused and (view.view_location - middle).length > RESET_PAN * distance
        if distance / RESET_ZOOM <= view.view_distance <= distance * RESET_ZOOM and not panned:
            return number_filter
    number_filter = NumberFilter(preview.notifications.numbers, preview.world.units.row)
    filters[address] = number_filter, view.view_distance, view.view_location.copy()
    return number_filter


def _draw_numbers(running: GameSession, viewport: Viewport, badged: Ints, scale: float) -> None:
    preview = running.preview
    if not len(preview.notifications.numbers):
        return
    number_filter = _number_filter(running, viewport)
    row_of, now = preview.world.units.row, preview.world.time
    number_filter.row_of = row_of
    locate, room = partial(_heads, preview, viewport), np.multiply(NUMBER_ROOM, scale)
    favoured = running.held("numbered", None, partial(_favoured, preview, MAX_NUMBERED))
    screen = ScreenView(locate, room, preview.selected, favoured)
    if not (shown := number_filter.shown(now, screen, may_gather=running.holds_choices)):
        return
    rows = np.array([row_of[number.unit] for number in shown])
    pixels, in_view, _ = _heads(preview, viewport, rows)
    if len(badged):
        pixels[:, 1] += (rows[:, None] == badged).any(axis=1) * (2 * BADGE_RADIUS + 2) * scale
    units, team = preview.world.units, running.team
    labels = [
        _number_label(number, pixel, now, scale, units.team_of(row) == team, in_army)
        for number, row, pixel, in_army, seen in zip(
            shown, rows, pixels.tolist(), preview.member_table.spawned[rows], in_view, strict=True
        )
        if seen
    ][::-1]  # a new number starts at the head, and pushes the older ones up
    boxes = np.reshape([label.box for label in labels], (-1, 4))
    boxes[:, 1::2] += decluttering.lifts(boxes)[:, None]
    primitives.plates(boxes, 4 * scale, [label.plate for label in labels])
    for label, (left, bottom, _, _) in zip(labels, boxes.tolist(), strict=True):
        margin = NUMBER_MARGIN * label.size
        primitives.text(label.text, left + margin, bottom + margin, label.size, label.colour, align=0)


class _NumberLabel(NamedTuple):
    """A floating number as it is drawn, before it is moved clear of the others."""

    text: str
    size: int
    box: tuple[float, float, float, float]
    colour: primitives.Colour
    plate: primitives.Colour


def _number_label(
    number: Number, head: list[float], now: float, scale: float, is_ours: bool, in_army: bool
) -> _NumberLabel:
    """Our losses are white on red, with a minus. Those of others are red."""
    text, colour = number.text, _NUMBER_COLOURS[number.kind]
    # An outline alone does not lift red off a red army.
    plate = primitives.faded(primitives.BACKDROP, in_army)
    if is_ours and number.kind == "damage":
        text, colour, plate = f"-{text}", primitives.WHITE, colour
    size, opacity = round(NUMBER_SIZE * number.size * scale), number.opacity(now)
    x, y = (
        head[0] + number.lane * NUMBER_LANE * scale,
        head[1] + (8 + NUMBER_RISE * number.risen(now)) * scale,
    )
    half = primitives.text_width(text, size) / 2 + NUMBER_MARGIN * size
    box = x - half, y - NUMBER_MARGIN * size, x + half, y + 0.88 * size
    return _NumberLabel(text, size, box, primitives.faded(colour, opacity), primitives.faded(plate, opacity))
