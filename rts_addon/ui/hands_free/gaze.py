"""Dwell selection for eye trackers: a look that lasts does what the fitting click would."""

import time

import bpy
import numpy as np

from ...bridge.picking.raycaster import click_jobs
from ...core.view.dwell import BLINK, BUTTON, GROUND, REST, GazeSample
from ..common.redraw import redraw_viewports
from ..common.viewport import Pixel, Viewport
from ..play import buttons, orders
from ..play.game_session import SELECT, GameSession
from ..play.mouse import clicks
from . import candidates, pointing
from .settings import GAZE
from .state import Place, state_of


def is_on() -> bool:
    return bool(GAZE.values().use)


def note_pointer(running: GameSession) -> None:
    """Record that the pointer has moved, and replace it by the smoothed gaze for all that follows it."""
    state_of(running).pointer = running.pointer
    _steady_pointer(running)


def run_frame(running: GameSession, pointer: Place | None) -> None:
    state, now, settings = state_of(running), time.monotonic(), GAZE.values()
    before = state.gaze
    if pointer and is_on() and (viewport := pointing.viewport_at(pointer[0])):
        preferences = bpy.context.preferences
        dwell, resting = state.dwell, state.dwell.resting
        dwell.seconds, dwell.reach = settings.seconds, settings.reach * preferences.system.ui_scale
        near = np.array([pointer[1], before.point if before else pointer[1]], float)
        state.gaze = dwell.feed(now, pointer[1], candidates.gather(running, viewport, state.factories, near))
        state.gaze_region, state.gaze_time = pointer[0], now
        dwell.resting = resting  # it is the button that switches it, as under a click
        _steady_pointer(running)
        if state.gaze and state.gaze.fired and would_act(running, state.gaze):
            _act(running, viewport, state.gaze)
            redraw_viewports()
    elif before and now - state.gaze_time > BLINK:
        state.gaze, running.pointer = None, state.pointer
    if state.gaze != before:
        redraw_viewports(sidebar=False)


def would_act(running: GameSession, gaze: GazeSample) -> bool:
    """Whether a dwell would do anything. While typing or panning, the eyes only point."""
    state = state_of(running)
    if state.line or (state.panning and gaze.kind not in (BUTTON, REST)):
        return False
    return gaze.kind != GROUND or bool(running.preview.selected.any())


def _steady_pointer(running: GameSession) -> None:
    state = state_of(running)
    if gaze := state.gaze:
        running.pointer = (
            state.gaze_region,
            _pixel(gaze.centre if gaze.kind in (BUTTON, REST) else gaze.point),
        )


def _act(running: GameSession, viewport: Viewport, gaze: GazeSample) -> None:
    state, preview, pixel = state_of(running), running.preview, _pixel(gaze.point)
    if gaze.kind in (BUTTON, REST):
        buttons.press(running, str(gaze.id))
        return
    row = preview.world.units.row[str(gaze.id)] if gaze.kind == candidates.UNIT else None
    if row is None and clicks.on_bar(running, viewport, pixel):
        return
    if running.armed != SELECT:
        clicks.aim(running, viewport, pixel, state.adding, row)
    elif gaze.id and _is_target(running, gaze.id, row):
        orders.target(running, gaze.id, state.adding)
    elif row is None or (state.ordering and preview.selected.any()):
        clicks.right_click(running, viewport, pixel, state.adding)
    else:
        clicks.select(running, np.arange(len(preview.selected)) == row, state.adding)
    state.ordering = False


def _is_target(running: GameSession, name: str, row: int | None) -> bool:
    """Whether a dwell gives an order. On a friend it selects, even if that one could be followed."""
    preview, world = running.preview, running.preview.world
    friend = row is not None and bool(world.units.friends(preview.selected.nonzero()[0], row).any())
    if not preview.selected.any() or (friend and not state_of(running).ordering):
        return False
    exists = row is not None or name in world.sites.factories
    return exists and bool(click_jobs(preview, name))


def _pixel(point: tuple[float, float]) -> Pixel:
    return round(point[0]), round(point[1])
