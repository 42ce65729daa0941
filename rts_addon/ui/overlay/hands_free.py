"""Draws the hands-free controls during play: the command line, the reply to a command and the dwell ring."""

import textwrap

import numpy as np

from ...core.view.dwell import GROUND, REST
from ..common.viewport import Viewport
from ..drawing import primitives
from ..hands_free import gaze
from ..hands_free.input_methods import INPUT_METHODS
from ..hands_free.state import CommandLine, Reply, state_of
from ..play.game_session import GameSession
from .ground_draw import MARKER_COLOURS

# Sizes are in pixels at an interface scale of 1.
TEXT_SIZE, LINE_HEIGHT, PADDING, MAX_WIDTH, RING_RADIUS = 13, 18, 8, 520, 21
PROMPT = "Type an order. Up recalls one, Esc closes"
_DIM: primitives.Colour = (0.68, 0.7, 0.75, 1)


def statuses(running: GameSession) -> list[tuple[primitives.Colour, str]]:
    """The voice and gaze status lines for the top of the viewport, each a dot's colour and a text."""
    shown = []
    for text, is_ready in (method.banner() for method in INPUT_METHODS):
        if text:
            shown.append((MARKER_COLOURS["attack"] if is_ready else primitives.WARNING, text))
    if gaze.is_on() and state_of(running).dwell.resting:
        shown.append((_DIM, "Gaze at rest"))
    return shown


def draw_command_line(running: GameSession, viewport: Viewport, bottom: float, scale: float) -> float:
    """Draw the command line and the reply upwards from `bottom`, and return the top of what was drawn."""
    state, (left, _, right, _) = state_of(running), viewport.uncovered()
    centre, max_width = (left + right) / 2, min(MAX_WIDTH * scale, 0.94 * (right - left))
    if state.line:
        bottom = _draw_text_field(state.line, centre, bottom + 6 * scale, max_width, scale)
    if state.reply and state.reply.shown:
        bottom = _draw_reply(state.reply, centre, bottom + 6 * scale, max_width, scale)
    return bottom


def draw_gaze(running: GameSession, viewport: Viewport, scale: float) -> None:
    state = state_of(running)
    if not (look := state.gaze) or state.gaze_region != viewport.region.as_pointer():
        return
    point, centre = np.subtract([look.point, look.centre], (viewport.region.x, viewport.region.y))
    primitives.dots(point, 4.5 * scale, (0, 0, 0, 0.7))
    primitives.dots(point, 3 * scale, primitives.WHITE)
    if (state.dwell.resting and look.kind != REST) or not gaze.would_act(running, look):
        return
    _draw_arc(centre, RING_RADIUS * scale, 1, (0, 0, 0, 0.55), 6 * scale)
    _draw_arc(centre, RING_RADIUS * scale, 1, (1, 1, 1, 0.35 if look.kind == GROUND else 0.8), 1.5 * scale)
    _draw_arc(
        centre,
        RING_RADIUS * scale,
        look.progress,
        MARKER_COLOURS["move"] if look.kind == GROUND else primitives.GOLD,
        4.5 * scale,
    )


def _draw_arc(
    centre: np.ndarray, radius: float, fraction: float, colour: primitives.Colour, width: float
) -> None:
    """Draw this fraction of a circle, clockwise from the top."""
    if fraction:
        angles = np.linspace(0, 2 * np.pi * fraction, 41)
        points = centre + radius * np.column_stack([np.sin(angles), np.cos(angles)])
        primitives.lines(primitives.joined(points[None]), colour, width)


def _draw_text_field(
    line: CommandLine, centre: float, bottom: float, max_width: float, scale: float
) -> float:
    size, inner, top = (TEXT_SIZE + 1) * scale, max_width - 3 * PADDING * scale, bottom + 30 * scale
    box = np.array([centre - max_width / 2, bottom, centre + max_width / 2, top])
    primitives.plates([box + np.multiply((-1, -1, 1, 1), scale)], 6 * scale, (0.55, 0.78, 1, 1))
    primitives.plates([box], 5 * scale, (0.03, 0.03, 0.04, 1))
    before = line.before
    while before and primitives.text_width(before, size) > inner - 20 * scale:  # it scrolls with the caret
        before = before[1:]
    x, y, words = box[0] + 1.5 * PADDING * scale, bottom + 10 * scale, before + line.after
    primitives.text(
        primitives.fitted(words or PROMPT, size, inner), x, y, size, primitives.WHITE if words else _DIM, 0
    )
    caret = (
        x + primitives.text_width(before + "|", size) - primitives.text_width("|", size)
    )  # a last space has no ink
    primitives.rectangles((caret - scale, y - 4 * scale, caret + scale, y + 14 * scale), (0.55, 0.78, 1, 1))
    return top


def _draw_reply(reply: Reply, centre: float, bottom: float, max_width: float, scale: float) -> float:
    size, padding = TEXT_SIZE * scale, PADDING * scale
    letters = max(int((max_width - 3 * padding) / (0.54 * size)), 10)
    rows = [(f'"{row}"', _DIM) for row in textwrap.wrap(reply.said, letters, max_lines=1)]
    rows += [(row, primitives.WHITE) for row in textwrap.wrap(reply.answer, letters, max_lines=6)]
    half = max(primitives.text_width(row, size) for row, _ in rows) / 2 + 1.5 * padding
    top = bottom + len(rows) * LINE_HEIGHT * scale + padding
    primitives.plates([(centre - half, bottom, centre + half, top)], 4 * scale, primitives.BACKDROP)
    flag = primitives.WARNING if reply.refused else MARKER_COLOURS["move"]
    primitives.plates([(centre - half, bottom, centre - half + 5 * scale, top)], 2 * scale, flag)
    for index, (row, colour) in enumerate(rows, 1):
        primitives.text(
            row, centre - half + 1.75 * padding, top - index * LINE_HEIGHT * scale, size, colour, align=0
        )
    return top
