"""During play, on the screen: the typed line, the answer to a sentence, and the gaze's ring."""

import textwrap

import bpy
import numpy as np

from ...core.dwell import GROUND, REST
from ..hands_free import gaze, voice
from ..hands_free.state import Line, Reply, state_of
from ..session import Session
from ..viewport import Viewport
from . import paint
from .chalk import TONES

# Sizes are in pixels at an interface scale of 1.
TEXT_SIZE, PITCH, PADDING, WIDEST, RING = 13, 18, 8, 520, 21
PROMPT = "Type an order. Up recalls one, Esc closes"
_DIM: paint.Colour = (0.68, 0.7, 0.75, 1)


def statuses(running: Session) -> list[tuple[paint.Colour, str]]:
    """For the top of the viewport: a dot, and words."""
    shown = []
    if voice.status() == voice.LOADING:
        download = ". The first start downloads the model" * bpy.app.online_access
        shown.append((paint.WARNING, f"Voice: Loading{download}"))
    elif voice.status():
        shown.append((TONES["attack"], voice.status()))
    if gaze.is_on(running) and state_of(running).dwell.resting:
        shown.append((_DIM, "Gaze at rest"))
    return shown


def draw_words(running: Session, viewport: Viewport, bottom: float, scale: float) -> float:
    """Returns the top of what it drew."""
    state, (left, _, right, _) = state_of(running), viewport.uncovered()
    centre, room = (left + right) / 2, min(WIDEST * scale, 0.94 * (right - left))
    if state.line:
        bottom = _line(state.line, centre, bottom + 6 * scale, room, scale)
    if state.reply and state.reply.shown:
        bottom = _reply(state.reply, centre, bottom + 6 * scale, room, scale)
    return bottom


def draw_gaze(running: Session, viewport: Viewport, scale: float) -> None:
    state = state_of(running)
    if not (look := state.gaze) or state.gaze_region != viewport.region.as_pointer():
        return
    point, centre = np.subtract([look.point, look.centre], (viewport.region.x, viewport.region.y))
    paint.dots(point, 4.5 * scale, (0, 0, 0, 0.7))
    paint.dots(point, 3 * scale, paint.WHITE)
    if (state.dwell.resting and look.kind != REST) or not gaze.would_act(running, look):
        return
    _arc(centre, RING * scale, 1, (0, 0, 0, 0.55), 6 * scale)
    _arc(centre, RING * scale, 1, (1, 1, 1, 0.35 if look.kind == GROUND else 0.8), 1.5 * scale)
    _arc(
        centre, RING * scale, look.progress, TONES["move"] if look.kind == GROUND else paint.GOLD, 4.5 * scale
    )


def _arc(centre: np.ndarray, radius: float, share: float, colour: paint.Colour, width: float) -> None:
    """Clockwise from the top."""
    if share:
        angles = np.linspace(0, 2 * np.pi * share, 41)
        points = centre + radius * np.column_stack([np.sin(angles), np.cos(angles)])
        paint.lines(paint.joined(points[None]), colour, width)


def _line(line: Line, centre: float, bottom: float, room: float, scale: float) -> float:
    size, inner, top = (TEXT_SIZE + 1) * scale, room - 3 * PADDING * scale, bottom + 30 * scale
    box = np.array([centre - room / 2, bottom, centre + room / 2, top])
    paint.plates([box + np.multiply((-1, -1, 1, 1), scale)], 6 * scale, (0.55, 0.78, 1, 1))
    paint.plates([box], 5 * scale, (0.03, 0.03, 0.04, 1))
    before = line.before
    while before and paint.text_width(before, size) > inner - 20 * scale:  # it scrolls with the caret
        before = before[1:]
    x, y, words = box[0] + 1.5 * PADDING * scale, bottom + 10 * scale, before + line.after
    paint.text(paint.fitted(words or PROMPT, size, inner), x, y, size, paint.WHITE if words else _DIM, 0)
    caret = x + paint.text_width(before + "|", size) - paint.text_width("|", size)  # a last space has no ink
    paint.rectangles((caret - scale, y - 4 * scale), (caret + scale, y + 14 * scale), (0.55, 0.78, 1, 1))
    return top


def _reply(reply: Reply, centre: float, bottom: float, room: float, scale: float) -> float:
    size, padding = TEXT_SIZE * scale, PADDING * scale
    letters = max(int((room - 3 * padding) / (0.54 * size)), 10)
    rows = [(f'"{row}"', _DIM) for row in textwrap.wrap(reply.said, letters, max_lines=1)]
    rows += [(row, paint.WHITE) for row in textwrap.wrap(reply.answer, letters, max_lines=6)]
    half = max(paint.text_width(row, size) for row, _ in rows) / 2 + 1.5 * padding
    top = bottom + len(rows) * PITCH * scale + padding
    paint.plates([(centre - half, bottom, centre + half, top)], 4 * scale, paint.BACKDROP)
    flag = paint.WARNING if reply.refused else TONES["move"]
    paint.plates([(centre - half, bottom, centre - half + 5 * scale, top)], 2 * scale, flag)
    for index, (row, colour) in enumerate(rows, 1):
        paint.text(row, centre - half + 1.75 * padding, top - index * PITCH * scale, size, colour, align=0)
    return top
