"""Draws the numbers that rise over units for damage, healing and delivered resources."""

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from mathutils import Vector

from ....bridge.playback.game_preview import GamePreview
from ....bridge.playback.notifications import Notifications
from ....core.base.arrays import Bools, Floats, Ints
from ....core.view import decluttering
from ....core.view.damage_numbers import Number
from ....core.view.number_filter import NumberFilter, ScreenView
from ...common.viewport import Viewport
from ...drawing import primitives
from ...play.game_session import GameSession
from .anchors import Anchors, anchor_height, favoured
from .badges import BADGE_RADIUS

# Sizes are in pixels at an interface scale of 1.
NUMBER_SIZE, NUMBER_RISE, NUMBER_LANE = 20, 48, 33
NUMBER_ROOM = 62, 70  # the space kept clear round a summed number
NUMBER_MARGIN = 0.15  # round its text, in text sizes
MAX_NUMBERED = 12  # a selection of up to this many has a number for each hit
RESET_ZOOM, RESET_PAN = 1.25, 0.3  # a factor on the view's distance, and a fraction of it
_NUMBER_COLOURS: dict[str, primitives.Colour] = {
    "damage": (1, 0.22, 0.16, 1),
    "healing": (0.35, 1, 0.35, 1),
    "resource": (1, 0.88, 0.4, 1),
}
# By the region's address, with its view's distance and centre when the filter began.
_filters: WeakKeyDictionary[Notifications, dict[int, tuple[NumberFilter, float, Vector]]] = (
    WeakKeyDictionary()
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


def draw(running: GameSession, viewport: Viewport, badged: Ints, scale: float) -> None:
    """Those over the units in the rows `badged` start above the badges."""
    preview = running.preview
    if not len(preview.notifications.numbers):
        return
    now, number_filter = preview.world.time, _number_filter(running, viewport)
    number_filter.row_of = preview.world.units.row
    labels = running.held("numbers", scale, partial(_NumberLabels, running, scale))
    locate, room = partial(_locate, preview, viewport), np.multiply(NUMBER_ROOM, scale)
    screen = ScreenView(locate, room, preview.selected, labels.is_favoured)
    shown = number_filter.shown(now, screen, may_gather=running.holds_choices)
    position, hidden, pixel_of = preview.render_state.position, preview.hidden, viewport.projection().pixel_of
    raised, placed, boxes = set(badged.tolist()), [], []
    for number in reversed(shown):  # a new number starts at the head, and pushes the older ones up
        label = labels[number]
        x, y, z = position[label.row].tolist()
        if not hidden[label.row] and (pixel := pixel_of(x, y, z + label.height)):
            rise = NUMBER_RISE * number.risen(now) + (2 * BADGE_RADIUS + 2) * (label.row in raised)
            x, y, (left, bottom, right, top) = pixel[0], pixel[1] + rise * scale, label.box
            placed.append((label, number.opacity(now)))
            boxes.append((x + left, y + bottom, x + right, y + top))
    for (label, opacity), box in zip(placed, decluttering.stacked(boxes), strict=True):
        colour, margin = primitives.faded(label.colour, opacity), NUMBER_MARGIN * label.size
        primitives.plate(box, 4 * scale, primitives.faded(label.plate, opacity))
        primitives.text(label.text, box[0] + margin, box[1] + margin, label.size, colour, align=0)


def _locate(preview: GamePreview, viewport: Viewport, rows: Ints) -> tuple[Floats, Bools, Floats]:
    pixels, outside, widths = Anchors.of(preview, rows).locate(preview, viewport)
    return pixels, outside <= 0, widths


class _NumberLabel(NamedTuple):
    """The text, colours and layout of one floating number, which stay the same as it rises."""

    row: int
    height: float  # of its anchor above its unit's feet
    box: decluttering.Box  # in pixels from that anchor
    text: str
    size: int
    colour: primitives.Colour
    plate: primitives.Colour


class _NumberLabels(dict[Number, _NumberLabel]):
    """A cache of labels that fills itself. Our losses are white on red, with a minus, and others' are red."""

    def __init__(self, running: GameSession, scale: float) -> None:
        self._preview, self._team, self._scale = running.preview, running.team, scale
        self.is_favoured = favoured(running.preview, MAX_NUMBERED)

    def __missing__(self, number: Number) -> _NumberLabel:
        preview, units, scale = self._preview, self._preview.world.units, self._scale
        row, text, colour = units.row[number.unit], number.text, _NUMBER_COLOURS[number.kind]
        if number.kind == "damage" and units.team_of(row) == self._team:
            text, colour, plate = f"-{text}", primitives.WHITE, colour
        else:  # an outline alone does not lift red off a red army
            plate = primitives.faded(primitives.BACKDROP, bool(preview.member_table.spawned[row]))
        x, y, size = number.lane * NUMBER_LANE * scale, 8 * scale, round(NUMBER_SIZE * number.size * scale)
        half = primitives.text_width(text, size) / 2 + NUMBER_MARGIN * size
        box = x - half, y - NUMBER_MARGIN * size, x + half, y + 0.88 * size
        height = float(anchor_height(preview, row))
        self[number] = _NumberLabel(row, height, box, text, size, colour, plate)
        return self[number]
