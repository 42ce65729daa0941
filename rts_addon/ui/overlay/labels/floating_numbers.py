"""Draws the numbers that rise over units for damage, healing and delivered resources."""

from functools import lru_cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from mathutils import Vector

from ....bridge.playback.game_preview import GamePreview
from ....bridge.playback.notifications import Notifications
from ....core.base.arrays import Bools, Floats, Ints
from ....core.view import decluttering
from ....core.view.number_filter import NumberFilter, ScreenView
from ...common.viewport import Viewport
from ...drawing import primitives
from ...play.game_session import GameSession
from .anchors import Anchors, favoured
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
    units, now = preview.world.units, preview.world.time
    number_filter = _number_filter(running, viewport)
    number_filter.row_of = units.row
    is_favoured, team = running.held("numbers", None, lambda: (favoured(preview, MAX_NUMBERED), running.team))
    locate = partial(_locate, preview, viewport)
    screen = ScreenView(locate, np.multiply(NUMBER_ROOM, scale), preview.selected, is_favoured)
    if not (shown := number_filter.shown(now, screen, may_gather=running.holds_choices)):
        return
    rows = [units.row[number.unit] for number in shown]
    pixels, in_view, _ = locate(np.array(rows))
    raised, in_army = set(badged.tolist()), preview.member_table.spawned
    labels, boxes = [], []
    for number, row, (x, y), seen in zip(shown, rows, pixels.tolist(), in_view.tolist(), strict=True):
        if seen:
            size, is_ours = round(NUMBER_SIZE * number.size * scale), units.team_of(row) == team
            look = _look(number.text, number.kind, is_ours, bool(in_army[row]))
            x += number.lane * NUMBER_LANE * scale
            y += (8 + NUMBER_RISE * number.risen(now) + (2 * BADGE_RADIUS + 2) * (row in raised)) * scale
            half = primitives.text_width(look.text, size) / 2 + NUMBER_MARGIN * size
            labels.append((look, size, number.opacity(now)))
            boxes.append((x - half, y - NUMBER_MARGIN * size, x + half, y + 0.88 * size))
    # A new number starts at the head, and pushes the older ones up.
    for (look, size, opacity), box in zip(labels[::-1], decluttering.stacked(boxes[::-1]), strict=True):
        colour, margin = primitives.faded(look.colour, opacity), NUMBER_MARGIN * size
        primitives.plate(box, 4 * scale, primitives.faded(look.plate, opacity))
        primitives.text(look.text, box[0] + margin, box[1] + margin, size, colour, align=0)


def _locate(preview: GamePreview, viewport: Viewport, rows: Ints) -> tuple[Floats, Bools, Floats]:
    return Anchors.of(preview, rows).locate(preview, viewport)


class _NumberLook(NamedTuple):
    text: str
    colour: primitives.Colour
    plate: primitives.Colour


@lru_cache(maxsize=256)
def _look(text: str, kind: str, is_ours: bool, in_army: bool) -> _NumberLook:
    """Our losses are white on red, with a minus. Those of others are red."""
    if is_ours and kind == "damage":
        return _NumberLook(f"-{text}", primitives.WHITE, _NUMBER_COLOURS[kind])
    # An outline alone does not lift red off a red army.
    return _NumberLook(text, _NUMBER_COLOURS[kind], primitives.faded(primitives.BACKDROP, in_army))
