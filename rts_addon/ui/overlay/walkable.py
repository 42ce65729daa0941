"""The Walkable Ground overlay: fills the ground on which the chosen unit can stand, before Play.

Each island has a hue of its own, roads are paler and mud is darker. The surface is built on a timer, a few
milliseconds at a time, once the edits have come to rest. Until then the last one stays on show.
"""

import time
from dataclasses import dataclass

import bpy
import gpu
import numpy as np
from bpy.types import Context

from ...bridge.blender.hierarchy import owner_of
from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from ...core.navigation.geometry.level import Medium
from ...core.navigation.walkable_surface import NavigationLevel, WalkableSurface, Work, build_in_steps
from ..common import scene_summary
from ..common.redraw import redraw_viewports
from ..common.role_markings import RoleMarking
from ..common.scene_summary import SceneSummary
from ..common.viewport import Viewport
from ..drawing import primitives
from ..play import session

REST, SLICE, PAUSE = 0.25, 0.03, 0.005  # seconds: after an edit, of work at a time, and between two of those
LIFT = 0.25  # radii above the ground
OPACITY = 0.45
MUD_COLOUR = (0.45, 0.15, 0.0)
_ISLAND_COLOURS = np.array(
    [(0.1, 0.75, 0.95), (1, 0.5, 0.1), (0.85, 0.3, 0.9), (1, 0.9, 0.15), (1, 0.25, 0.3), (0.4, 0.4, 1)]
)

Query = tuple[NavigationLevel, float, float, Medium]  # with the unit's radius, height and medium


@dataclass
class _WalkableState:
    """What the overlay is asked for, what it is building, and what it shows."""

    unit: int | None = None  # the session_uid of the last unit that was active
    scene: int | None = None
    summary: SceneSummary | None = None
    query: Query | None = None
    work: Work[WalkableSurface] | None = None
    starts_at: float = 0
    surface: WalkableSurface | None = None
    batch: primitives.Triangles | None = None
    fault: str = ""


state = _WalkableState()


def chosen_unit(context: Context, summary: SceneSummary) -> RoleMarking | None:
    """Return the active unit, or else the last that was, so that a wall can be moved. At first it is any."""
    units = {marking.uid: marking for marking in summary.markings if marking.body}
    active = context.view_layer.objects.active
    if active and (owner := owner_of(active)) and owner.session_uid in units:
        state.unit = owner.session_uid
    return units.get(state.unit or 0) or next(iter(units.values()), None)


def draw_surface(context: Context) -> None:
    _follow_scene(context)
    if state.surface and state.query:
        state.batch = state.batch or _batch(state.surface, LIFT * state.query[1])
        gpu.state.depth_test_set("LESS_EQUAL")
        state.batch.draw()
        gpu.state.depth_test_set("NONE")


def draw_caption(context: Context, viewport: Viewport) -> None:
    scale, unit = context.preferences.system.ui_scale, chosen_unit(context, scene_summary.view(context))
    if unit and unit.body and unit.body[2] == Medium.AIR:
        words = f"{unit.label} flies, and so goes anywhere"
    elif not (unit and state.query):
        words = "Walkable Ground needs a unit, and a level that can be played"
    elif state.work or not state.surface:
        words = state.fault or f"Finding where {unit.label} can walk\N{HORIZONTAL ELLIPSIS}"
    else:
        count = state.surface.island_count
        is_afloat = state.query[3] == Medium.WATER
        what, piece = ("Navigable", "area") if is_afloat else ("Walkable", "island")
        words = f"{what} for {unit.label}: {count:,} {piece}{'s' * (count != 1)}"
        words += ". Paler is faster, darker is slower" * bool((state.surface.speed != 1).any())
    left, bottom, right, _ = viewport.uncovered()
    primitives.text(words, (left + right) / 2, bottom + 20 * scale, 13 * scale)


def forget() -> None:
    """Stop any building, and free the surface and its GPU batch."""
    vars(state).update(vars(_WalkableState()))
    if bpy.app.timers.is_registered(_build):
        bpy.app.timers.unregister(_build)


def _follow_scene(context: Context) -> None:
    """Start again if the scene's edits have changed where the unit can walk."""
    if state.scene != context.scene.session_uid:
        forget()
        state.scene = context.scene.session_uid
    if (summary := scene_summary.view(context)) is not state.summary:
        state.summary, unit = summary, chosen_unit(context, summary)
        query = _query(summary.level, *unit.body) if summary.level and unit and unit.body else None
        if query != state.query:
            state.query, state.work, state.fault = query, build_in_steps(*query) if query else None, ""
            state.starts_at = time.monotonic() + REST * bool(state.surface)
    if state.work and not bpy.app.timers.is_registered(_build):
        bpy.app.timers.register(_build)


def _query(level: NavigationLevel, radius: float, height: float, medium: Medium) -> Query | None:
    """Nothing bars a flyer. Where there is no water a boat keeps to the land, as it does in play."""
    if medium == Medium.AIR:
        return None
    return level, radius, height, medium if level.terrain.has_water else Medium.LAND


def _build() -> float | None:
    """Do a slice of the work. It rests during a play, and the next drawing takes it up again."""
    now, scene = time.monotonic(), bpy.context.scene
    if not state.work or session.current or not (scene and scene.rts.overlays.walkable):
        return None
    if now < state.starts_at:
        return state.starts_at - now
    work, state.work = state.work, None
    try:
        while time.monotonic() < now + SLICE:
            next(work)
    except StopIteration as done:
        state.surface, state.batch = done.value, None
    except Problem as problem:
        state.surface, state.batch, state.fault = None, None, str(problem)
    else:
        state.work = work
        return PAUSE
    redraw_viewports(sidebar=False)
    return None


def _batch(surface: WalkableSurface, lift: float) -> primitives.Triangles:
    colours = _shaded(_hues(surface), surface.speed)
    corners = surface.vertices[surface.triangles] + np.array([0, 0, lift])
    return primitives.Triangles(corners, np.column_stack([colours, np.full(len(colours), OPACITY)]))


def _hues(surface: WalkableSurface) -> Floats:
    """Return each triangle's colour by its island. The largest island shares its colour with no other."""
    return _ISLAND_COLOURS[np.where(surface.island, 1 + (surface.island - 1) % (len(_ISLAND_COLOURS) - 1), 0)]


def _shaded(hues: Floats, speed: Floats) -> Floats:
    """Mix white into the colour of fast ground, and brown into that of slow ground."""
    octaves = np.log2(speed)[:, None]
    share = np.where(octaves == 0, 0, np.clip(0.3 + 0.35 * np.abs(octaves), 0, 0.85))
    return hues + share * (np.where(octaves > 0, 1, MUD_COLOUR) - hues)
