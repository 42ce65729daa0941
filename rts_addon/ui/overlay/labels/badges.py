"""Draws the badges of status effects and problems over units, and the problems' messages."""

import textwrap
from functools import partial, reduce

import numpy as np

from ....bridge.playback.game_preview import GamePreview
from ....core.base.arrays import Bools, Ints
from ....core.base.clock import DT
from ....core.scenario.rules.effects import STATUS_KINDS
from ...common.viewport import Viewport
from ...drawing import icons, primitives
from ...play.game_session import GameSession
from .anchors import Anchors, favoured, legible

# Sizes are in pixels at an interface scale of 1.
BADGE_RADIUS = 9
SMALLEST_BADGED = 16  # how wide a unit in a crowd has to look
MAX_BADGED = 60
MESSAGE_SECONDS, BADGE_SECONDS = 5, 20  # how long a problem's message and its badge stay


def _badges(preview: GamePreview) -> tuple[dict[str, Bools], Ints]:
    """Return a mask [N] for each kind of badge, and the rows that have any."""
    troubled = np.zeros(len(preview.selected), bool)
    troubled[_recent_problems(preview, BADGE_SECONDS)[0]] = True
    badges = preview.props.prop_state.statuses() | {"problem": troubled}
    return badges, np.flatnonzero(reduce(np.logical_or, badges.values()))


def draw(running: GameSession, viewport: Viewport, scale: float) -> Ints:
    """Draw a row of status and problem icons over each unit. Returns the rows of the units that got any."""
    preview = running.preview
    badges, rows = running.held("badges", len(preview.given), partial(_badges, preview))
    if not len(rows):
        return rows
    pixels, outside, widths = Anchors.of(preview, rows).locate(preview, viewport)
    chosen = legible(favoured(preview)[rows], outside, widths, SMALLEST_BADGED * scale, MAX_BADGED)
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


def draw_problems(preview: GamePreview, viewport: Viewport, scale: float) -> None:
    """Draw each problem's message once, however many units report it, and never over another."""
    rows, texts = _recent_problems(preview, MESSAGE_SECONDS)
    if not len(rows):
        return
    pixels, outside, _ = Anchors.of(preview, rows).locate(preview, viewport)
    placed: list[tuple[float, float, float, float]] = []
    for words in preview.notifications.announced_problems:
        if not (saying := (outside <= 0) & (texts == words)).any():
            continue
        lines = textwrap.wrap(words[:1].upper() + words[1:], 34)
        half = max(primitives.text_width(line, 11 * scale) for line in lines) / 2 + 7 * scale
        x, y = pixels[saying.argmax()] + (0, (2 * BADGE_RADIUS + 10) * scale)
        box = x - half, y, x + half, y + (14 * len(lines) + 7) * scale
        if not any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in placed):
            placed.append(box)
            primitives.plate(box, 5 * scale, primitives.BACKDROP)
            for index, line in enumerate(reversed(lines)):
                primitives.text(
                    line,
                    x,
                    y + (7 + 14 * index) * scale,
                    11 * scale,
                    primitives.paler(icons.TINTS["problem"]),
                )
