"""What "here", "there" and "that" mean."""

import math
import time
from typing import Any

import bpy

from ...bridge.playback.game_preview import GamePreview
from ...bridge.playback.raycaster import Raycaster, ground_point, unit_near
from ...core.base.schema import Point
from ...core.view import dwell, picking
from ..common.viewport import Viewport, viewports
from ..play import clicks
from ..play.game_session import GameSession
from .state import PointedAt, state_of

STILL, REST = 12, 0.25  # within this many pixels for this many seconds, the pointer has rested


def viewport_at(region: int) -> Viewport | None:
    manager: Any = bpy.context.window_manager
    views = (view for window in manager.windows for view in viewports(window))
    return next((view for view in views if view.region.as_pointer() == region), None)


def watch(running: GameSession) -> None:
    """On its way to the sidebar the pointer crosses the scene, so it is the last rest that counts."""
    state, now, preferences = state_of(running), time.monotonic(), bpy.context.preferences
    if not (running.pointer and preferences):
        state.still = state.still[0], math.inf
        return
    (anchor, since), pixel = state.still, running.pointer[1]
    if math.dist(anchor, pixel) > STILL * preferences.system.ui_scale:
        state.still = pixel, now
        state.passed = state.passed if state.rested else _under_pointer(running) or state.passed
    elif now - since > REST:
        state.still = pixel, now
        state.rested = _under_pointer(running) or state.rested


def spot(running: GameSession) -> PointedAt | None:
    state = state_of(running)
    return _under_pointer(running) or state.rested or state.passed


def meaning(preview: GamePreview, at: PointedAt | None) -> tuple[Point | None, list[str]]:
    """The ground there, and the names of the things there, the likeliest first."""
    if not at:
        return None, []
    probe = Raycaster(preview, at.ray)
    last = picking.ending(probe.met)
    # A unit that has only since walked into the ray does not stand for the place.
    strayed = last and last.kind == "unit" and not at.unit
    point = last.ground if last and not strayed else ground_point(preview, at.ray)
    things = [hit.id for hit in probe.met if hit.kind == "factory" or hit.id == at.unit]
    others = [hit.id for hit in probe.met if hit.kind == "unit"]
    scenery = [obj.name for _, obj in sorted(probe.scenery, key=lambda entry: entry[0])[:1]]
    return point, list(dict.fromkeys(filter(None, [at.snapped, *things, at.unit, *others, *scenery])))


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
