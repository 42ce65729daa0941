"""Resolves "here", "there" and "that" in a sentence to what the pointer is on, or last rested on."""

import math
import time

import bpy

from ...bridge.picking.raycaster import Raycaster, ground_point, place_at, unit_near
from ...bridge.playback.game_preview import GamePreview
from ...core.base.schema import Place
from ...core.view import dwell, picking
from ..common.viewport import Viewport, viewports
from ..play.game_session import GameSession
from ..play.mouse import clicks
from .state import PointedAt, state_of

REST_PIXELS, REST_SECONDS = 12, 0.25  # within this many pixels for this many seconds, the pointer has rested


def viewport_at(region: int) -> Viewport | None:
    manager = bpy.context.window_manager
    views = (view for window in manager.windows for view in viewports(window))
    return next((view for view in views if view.region.as_pointer() == region), None)


def watch(running: GameSession) -> None:
    """Track where the pointer rests. It crosses the scene on its way to the sidebar, so rests count most."""
    state, now, preferences = state_of(running), time.monotonic(), bpy.context.preferences
    if not (running.pointer and preferences):
        state.still = state.still[0], math.inf
        return
    (anchor, since), pixel = state.still, running.pointer[1]
    if math.dist(anchor, pixel) > REST_PIXELS * preferences.system.ui_scale:
        state.still = pixel, now
        state.passed = state.passed if state.rested else _under_pointer(running) or state.passed
    elif now - since > REST_SECONDS:
        state.still = pixel, now
        state.rested = _under_pointer(running) or state.rested


def spot(running: GameSession) -> PointedAt | None:
    """Return what is under the pointer, or else where it last rested or passed."""
    state = state_of(running)
    return _under_pointer(running) or state.rested or state.passed


def meaning(preview: GamePreview, at: PointedAt | None) -> tuple[Place | None, list[str]]:
    """Return the ground there, and the names of the entities and objects there, the likeliest first."""
    if not at:
        return None, []
    raycaster = Raycaster(preview, at.ray)
    last = picking.ending(raycaster.met)
    # A unit that has only since walked into the ray does not stand for the place.
    strayed = last and last.kind == "unit" and not at.unit
    point = place_at(preview, at.ray, last.ground) if last and not strayed else ground_point(preview, at.ray)
    entities = [hit.id for hit in raycaster.met if hit.kind in ("factory", "building") or hit.id == at.unit]
    others = [hit.id for hit in raycaster.met if hit.kind == "unit"]
    scenery = [obj.name for _, obj in sorted(raycaster.scenery, key=lambda entry: entry[0])[:1]]
    return point, list(dict.fromkeys(filter(None, [at.snapped, *entities, at.unit, *others, *scenery])))


def _under_pointer(running: GameSession) -> PointedAt | None:
    if not running.pointer or not (viewport := viewport_at(running.pointer[0])):
        return None
    pixel, gaze = running.pointer[1], state_of(running).gaze
    if clicks.on_bar(running, viewport, pixel):
        return None
    in_scene = gaze and gaze.kind not in (dwell.BUTTON, dwell.REST)
    row = unit_near(running.preview, ray := viewport.ray(pixel), clicks.tolerance(running, viewport))
    unit = None if row is None else running.preview.world.units.ids[row]
    return PointedAt(ray, gaze.id if gaze and in_scene else None, unit)
