"""During play, in the scene: selection rings, order markers, ghosts, trails, and what movement is up to."""

from typing import Any
from weakref import WeakKeyDictionary

import gpu
import numpy as np

from ...bridge.preview import Preview
from ...core import thinning
from ..session import Session
from ..viewport import Viewport
from . import aiming, chosen_order, inspectors, paint
from .chalk import MOST_PIECES, TONES, Chalk

VECTOR_SECONDS = 0.5
STREAK = 0.9  # how long a shot's trail is, in heights of the shooter
MOST_STREAKS, SHORTEST_STREAK = 1000, 3  # the nearest, and of so many pixels or more
_GHOST = np.array([0.45, 0.78, 1])
_meshes: WeakKeyDictionary[Session, tuple[Any, paint.Lines]] = WeakKeyDictionary()  # with what it is of


def draw(context: Any, viewport: Viewport, running: Session) -> None:
    preview, overlays = running.preview, context.scene.rts.overlays
    scale = context.preferences.system.ui_scale
    chalk = Chalk(preview.world, viewport, scale)
    gpu.state.depth_test_set("LESS_EQUAL")
    if overlays.mesh:
        _mesh(running, chalk).draw(scale)
    _draw_movement(overlays, running, chalk)
    _draw_ghosts(preview, viewport)
    _draw_trails(preview, viewport, scale)
    _draw_selection(running, chalk)
    gpu.state.depth_test_set("NONE")
    for marker in running.markers:
        radii = marker.radius * (1 + (1 - marker.age) ** 2) * np.array([1.2, 0.6])
        colour = paint.faded(TONES[marker.kind], 1 - marker.age**3)
        chalk.draw(paint.circles([marker.position] * 2, radii), colour, 3)
    if running.paused and preview.takes_orders:
        chosen_order.draw_playing(context, viewport, preview)
    aiming.draw_ground(running, viewport, chalk)
    inspectors.draw_scene(overlays, running, chalk, scale)


def _draw_selection(running: Session, chalk: Chalk) -> None:
    preview, units = running.preview, running.preview.world.units
    if not len(rows := np.flatnonzero(preview.selected)):
        return
    colours = np.array([paint.paler(paint.team_colour(team)) for team in units.teams], np.float32)
    feet, radii = preview.moment.position.take(rows, axis=0), units.radius[rows]
    marks = chalk.footprints(feet, 1.15 * radii, colours.take(units.team[rows], axis=0))
    marks.draw_rings(2.5)
    gpu.state.depth_test_set("NONE")
    marks.draw_rings(2, opacity=0.3)  # faintly, also behind a tree
    marks.draw_pips()
    if running.planned_slots is not None and len(running.planned_slots) == len(rows):
        chalk.footprints(running.planned_slots, radii, TONES["move"]).draw(2)


def _draw_ghosts(preview: Preview, viewport: Viewport) -> None:
    """Faces that turn away from the view are darker, which gives a see-through shape its form."""
    towards = np.array(viewport.region.data.view_matrix)[2, :3]
    for ghost in preview.props.ghosts.values():
        light = 0.55 + 0.45 * np.abs(ghost.normals @ towards)
        paint.fans(ghost.triangles, np.column_stack([np.outer(light, _GHOST), np.full(len(light), 0.3)]))


def _draw_trails(preview: Preview, viewport: Viewport, scale: float) -> None:
    """An arrow alone is too thin to follow from where an RTS is played."""
    flights = preview.props.flights
    if not len(flights.source):
        return
    lengths = np.minimum(STREAK * preview.cast.height[flights.source], flights.flown)
    _, in_view, zoom = viewport.locate(flights.position, reach=lengths)
    shown = np.flatnonzero(in_view & (lengths * zoom >= SHORTEST_STREAK * scale))
    shown = shown[thinning.greatest(zoom[shown], MOST_STREAKS)]
    heads = flights.position[shown]
    streaks = np.stack([heads, heads - flights.direction[shown] * lengths[shown, None]], axis=1)
    paint.lines(streaks, np.tile([(1, 1, 0.9, 0.8), (1, 1, 0.9, 0)], (len(shown), 1)), 2 * scale)


def _mesh(running: Session, chalk: Chalk) -> paint.Lines:
    world = running.preview.world
    key = world.navigator, world.navigator.version, world.tick // 10 * bool(world.game.caravan)
    if running not in _meshes or _meshes[running][0] != key:
        segments = chalk.drape(chalk.divide(world.navigator.mesh_lines(), MOST_PIECES))
        _meshes[running] = key, paint.Lines(segments, (0.1, 0.9, 1, 0.55))
    return _meshes[running][1]


def _draw_movement(overlays: Any, running: Session, chalk: Chalk) -> None:
    if not (overlays.paths or overlays.slots or overlays.separation or overlays.steering):
        return
    world = running.preview.world
    view, position = world.movement.debug_view(), running.preview.moment.position[:, :2]
    if overlays.paths:
        chalk.draw(chalk.divide(chalk.in_view(view.paths)), (1, 1, 1, 0.8), 1.5)
    if overlays.slots:
        chalk.footprints(view.slots, view.slot_radii, (0.6, 1, 0.6, 0.8)).draw(1.5)
    gpu.state.depth_test_set("NONE")
    for shown, vectors, colour in (
        (overlays.steering, view.steering, (1, 0.9, 0.1, 1)),
        (overlays.separation, view.separation, (1, 0.2, 0.8, 1)),
    ):
        if shown:
            rows = np.flatnonzero(world.units.alive)
            arrows = np.stack([position, position + VECTOR_SECONDS * vectors], axis=1).take(rows, axis=0)
            chalk.draw(chalk.in_view(arrows), colour, 2)
    gpu.state.depth_test_set("LESS_EQUAL")
