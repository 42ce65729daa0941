"""The bar's buttons that stand in for Shift, the right button, the double click and the keys."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..play import game_speed
from ..play.buttons import FIXED_ROW, Button
from ..play.game_session import GameSession
from ..play.mouse import clicks
from . import gaze, pointing
from .candidates import REST_BUTTON
from .input_methods import INPUT_METHODS
from .state import state_of


def provide(running: GameSession) -> Iterator[Button]:
    """Yield the gaze buttons. They are always the same ones, so that none moves under the eyes."""
    if not gaze.is_on():
        return
    state, button = state_of(running), partial(Button, section=FIXED_ROW, disarms=False)
    nobody = "" if running.preview.selected.any() else "No unit is selected"
    resting, paused = state.dwell.resting, running.paused
    tip = "Look around freely. Only this button answers, and the eyes still point for a sentence"
    yield button(
        "Wake" if resting else "Rest",
        REST_BUTTON,
        _rest,
        glyph="awake" if resting else "rest",
        tip=tip,
        lit=resting,
    )
    tip = "While it is lit, a look adds to the selection or takes from it, and orders are queued"
    yield button("Add", "gaze:add", _add, glyph="add", tip=tip, lit=state.adding)
    tip = "Select all in view that are of the selection's types"
    yield button("All Alike", "gaze:alike", _alike, glyph="alike", tip=tip, refusal=nobody)
    yield button("Deselect", "gaze:deselect", _deselect, glyph="deselect", tip="Select none", refusal=nobody)
    tip = "The next look at a friend follows or escorts it, and does not select it"
    yield button("Follow", "gaze:order", _order, glyph="follow", tip=tip, lit=state.ordering, refusal=nobody)
    name, glyph = ("Play", "play") if paused else ("Pause", "pause")
    yield button(name, "gaze:pause", game_speed.toggle_pause, glyph=glyph, tip="Pause or resume", lit=paused)
    for method in INPUT_METHODS:
        yield method.gaze_button()


def _rest(running: GameSession, _data: None) -> None:
    state = state_of(running)
    state.dwell.resting = not state.dwell.resting


def _add(running: GameSession, _data: None) -> None:
    state = state_of(running)
    state.adding = not state.adding


def _order(running: GameSession, _data: None) -> None:
    state = state_of(running)
    state.ordering = not state.ordering


def _deselect(running: GameSession, _data: None) -> None:
    running.preview.selected = np.zeros_like(running.preview.selected)


def _alike(running: GameSession, _data: None) -> None:
    if running.pointer and (viewport := pointing.viewport_at(running.pointer[0])):
        rows = np.flatnonzero(running.preview.selected)
        for row in rows[np.unique(running.preview.world.units.type[rows], return_index=True)[1]].tolist():
            clicks.select_alike(running, viewport, row, extend=True)
