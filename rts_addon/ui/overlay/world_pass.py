"""The world-space pass during play: selection rings, order markers, building ghosts, trails, debug lines."""

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from bpy.types import Context

from ...bridge.blender.caches import Cache
from ...bridge.playback.game_preview import GamePreview
from ...bridge.protocols import OverlayProperties
from ...core.base.arrays import Floats, Ints
from ...core.view import decluttering
from ..common.viewport import Viewport
from ..drawing import primitives
from ..play.game_session import GameSession
from . import aiming, buildings, chosen_order, fog, inspectors, reference
from .ground_draw import MARKER_COLOURS, MAX_STATIC_SEGMENTS, GroundDraw, MarkedUnits
from .labels.sides import side_colours

VECTOR_SECONDS = 0.5
RING_SIZE = 1.15  # of a selected unit's ring, in its radii
TRAIL_LENGTH = 0.9  # how long a shot's trail is, in heights of the shooter
MAX_TRAILS, MIN_TRAIL_PIXELS = 1000, 3  # only the nearest are drawn, and none shorter in pixels
MAX_STALKS = 200  # the lines that tell which ground the selected flyers are over
_navmesh_caches: WeakKeyDictionary[GameSession, Cache[None, primitives.Lines]] = WeakKeyDictionary()


def draw(context: Context, viewport: Viewport, running: GameSession) -> None:
    preview, overlays = running.preview, context.scene.rts.overlays
    scale = context.preferences.system.ui_scale
    viewport = viewport.held_still()
    ground_draw = GroundDraw(preview.world, viewport, scale)
    if overlays.sight or overlays.fog:
        fog.draw(running, hides=overlays.fog)
    gpu.state.depth_test_set("LESS_EQUAL")
    if overlays.mesh:
        _navmesh_lines(running, ground_draw).draw(scale)
    _draw_movement(overlays, running, ground_draw)
    buildings.draw(running, viewport, ground_draw)
    reference.draw_ghosts(context, preview.world.time)
    _draw_trails(preview, viewport, scale)
    _draw_selection(running, ground_draw)
    _draw_sides(running, ground_draw)
    gpu.state.depth_test_set("NONE")
    for marker in running.markers:
        radii = marker.radius * (1 + (1 - marker.age) ** 2) * np.array([1.2, 0.6])
        colour = primitives.faded(MARKER_COLOURS[marker.kind], 1 - marker.age**3)
        ground_draw.circles(np.array([marker.position] * 2), radii, colour, 3)
    inspectors.draw_cuts(preview, ground_draw)
    if running.paused:
        chosen_order.draw_playing(context, viewport, preview)
    aiming.draw_ground(running, viewport, ground_draw)
    inspectors.draw_scene(overlays, running, ground_draw, scale)


class _MarkedSelection(NamedTuple):
    units: MarkedUnits
    team_colours: Floats
    has_flyers: bool

    @classmethod
    def of(cls, preview: GamePreview) -> "_MarkedSelection | None":
        units, selected = preview.world.units, preview.selected
        if not selected.any():
            return None
        colours = np.array([primitives.paler(primitives.team_colour(team)) for team in units.teams])
        has_flyers = bool((selected & (preview.render_state.altitude != 0)).any())
        return cls(MarkedUnits(units, selected, RING_SIZE, colours), colours, has_flyers)


def _draw_selection(running: GameSession, ground_draw: GroundDraw) -> None:
    preview, units = running.preview, running.preview.world.units
    if not (marked := running.held("selection", None, partial(_MarkedSelection.of, preview))):
        return
    selected, state = preview.selected, preview.render_state
    marks = ground_draw.under_units(marked.units, state, selected)
    if not marks.is_crowd:  # which would hide most of them
        marks.draw_rings(2.5)
    if marked.has_flyers and 0 < len(flyers := (selected & (state.altitude != 0)).nonzero()[0]) <= MAX_STALKS:
        _draw_stalks(preview, flyers, marked.team_colours[units.team[flyers]], ground_draw)
    gpu.state.depth_test_set("NONE")
    marks.draw_rings(2, opacity=0.45 if marks.is_crowd else 0.3)  # faintly, also behind a tree
    marks.draw_dots()
    if running.planned_slots is not None and len(running.planned_slots) == np.count_nonzero(selected):
        slots = ground_draw.on_floors(running.planned_slots)
        ground_draw.footprints(slots, units.radius[selected], MARKER_COLOURS["move"]).draw(2)


def _draw_stalks(preview: GamePreview, flyers: Ints, colours: Floats, ground_draw: GroundDraw) -> None:
    feet = preview.render_state.position[flyers]
    below = feet - np.outer(preview.render_state.altitude[flyers], (0, 0, 1))
    ground_draw.lines(np.stack([feet, below], axis=1), colours * (1, 1, 1, 0.6), 1.5)
    ground_draw.footprints(below, 0.3 * preview.world.units.radius[flyers], colours).draw(1.5)


def _draw_sides(running: GameSession, ground_draw: GroundDraw) -> None:
    """Ring the allies and the neutrals of the commanded team, whose own colours do not tell that they are."""
    preview, units = running.preview, running.preview.world.units

    def mark() -> MarkedUnits | None:
        colours = np.array(side_colours(running))
        if not (has_mark := colours[:, 3] > 0).any():
            return None
        return MarkedUnits(units, units.solid & ~preview.hidden & has_mark[units.team], 1, colours)

    if marked := running.held("sides", None, mark):
        marks = ground_draw.under_units(marked, preview.render_state, units.solid & ~preview.hidden)
        marks.draw_rings(1.5, opacity=0.8)


def _draw_trails(preview: GamePreview, viewport: Viewport, scale: float) -> None:
    """Draw a trail behind each projectile, since an arrow is too thin to follow from an RTS camera."""
    flights = preview.props.flights
    if not len(flights.source):
        return
    lengths = np.minimum(TRAIL_LENGTH * preview.props.shooter_height, flights.flown)
    _, outside, zoom = viewport.projection().locate(flights.position)
    shown = np.flatnonzero((outside <= lengths) & (lengths * zoom >= MIN_TRAIL_PIXELS * scale))
    shown = shown[decluttering.greatest(zoom[shown], MAX_TRAILS)]
    heads = flights.position[shown]
    trails = np.stack([heads, heads - flights.direction[shown] * lengths[shown, None]], axis=1)
    primitives.lines(trails, np.tile([(1, 1, 0.9, 0.8), (1, 1, 0.9, 0)], (len(shown), 1)), 2 * scale)


def _navmesh_lines(running: GameSession, ground_draw: GroundDraw) -> primitives.Lines:
    """The navigation mesh's edges, cached until the mesh changes."""
    world = running.preview.world

    def build() -> primitives.Lines:
        edges = ground_draw.draped(world.ground.navmesh_edges(), MAX_STATIC_SEGMENTS)
        return primitives.Lines(edges, (0.1, 0.9, 1, 0.55))

    return _navmesh_caches.setdefault(running, Cache()).get(None, world.navmesh_stamp(), build)


def _draw_movement(overlays: OverlayProperties, running: GameSession, ground_draw: GroundDraw) -> None:
    """Draw the movement debug overlays: paths, formation slots, steering and separation."""
    if not (overlays.paths or overlays.slots or overlays.separation or overlays.steering):
        return
    world = running.preview.world
    view, position = world.crowd_debug_view(), running.preview.render_state.position
    if overlays.paths:
        ground_draw.walks(ground_draw.in_view(view.paths), (1, 1, 1, 0.8), 1.5)
    if overlays.slots:
        ground_draw.footprints(ground_draw.on_floors(view.slots), view.slot_radii, (0.6, 1, 0.6, 0.8)).draw(
            1.5
        )
    gpu.state.depth_test_set("NONE")
    for shown, vectors, colour in (
        (overlays.steering, view.steering, (1, 0.9, 0.1, 1)),
        (overlays.separation, view.separation, (1, 0.2, 0.8, 1)),
    ):
        if shown:
            rows = np.flatnonzero(world.units.solid & ~running.preview.hidden)
            tips = position + VECTOR_SECONDS * np.pad(vectors, ((0, 0), (0, 1)))
            ground_draw.lines(
                ground_draw.in_view(np.stack([position, tips], axis=1).take(rows, axis=0)), colour, 2
            )
    gpu.state.depth_test_set("LESS_EQUAL")
