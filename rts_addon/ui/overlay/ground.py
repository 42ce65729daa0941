"""During play, in the scene: selection rings, order markers, ghosts, trails, and what movement is up to."""

from typing import Any

import gpu
import numpy as np

from ...bridge.preview import Preview
from ...core.arrays import Floats
from ...core.world import World
from ..session import Session
from ..viewport import Viewport
from . import aiming, chosen_order, inspectors, paint
from .chalk import TONES, Chalk

VECTOR_SECONDS = 0.5
STREAK = 0.9  # how long a shot's trail is, in heights of the shooter
_GHOST = np.array([0.45, 0.78, 1])
_last_mesh: dict[str, Any] = {}


def draw(context: Any, viewport: Viewport, running: Session) -> None:
    preview, units = running.preview, running.preview.world.units
    scale = context.preferences.system.ui_scale
    chalk, selected = Chalk(preview.world, scale), preview.selected
    gpu.state.depth_test_set("LESS_EQUAL")
    if context.scene.rts.overlays.mesh:
        paint.lines(_mesh(preview.world, chalk), (0.1, 0.9, 1, 0.55), scale)
    _draw_movement(context.scene.rts.overlays, running, chalk)
    _draw_ghosts(preview, viewport)
    _draw_trails(preview, scale)
    colours = np.array([paint.paler(paint.team_colour(team)) for team in units.teams])[units.team[selected]]
    rings = paint.circles(preview.moment.position[selected, :2], 1.15 * units.radius[selected])
    chalk.draw(rings, colours, 2.5)
    gpu.state.depth_test_set("NONE")
    chalk.draw(rings, colours.reshape(-1, 4) * (1, 1, 1, 0.3), 2)  # faintly, also behind a tree
    if running.planned_slots is not None and len(running.planned_slots) == selected.sum():
        chalk.draw(paint.circles(running.planned_slots, units.radius[selected]), TONES["move"], 2)
    for marker in running.markers:
        radii = marker.radius * (1 + (1 - marker.age) ** 2) * np.array([1.2, 0.6])
        colour = paint.faded(TONES[marker.kind], 1 - marker.age**3)
        chalk.draw(paint.circles([marker.position] * 2, radii), colour, 3)
    if running.paused and preview.takes_orders:
        chosen_order.draw_playing(context, preview)
    aiming.draw_ground(running, viewport, chalk)
    inspectors.draw_scene(context.scene.rts.overlays, running, chalk, scale)


def _draw_ghosts(preview: Preview, viewport: Viewport) -> None:
    """Faces that turn away from the view are darker, which gives a see-through shape its form."""
    towards = np.array(viewport.region.data.view_matrix)[2, :3]
    for ghost in preview.props.ghosts.values():
        light = 0.55 + 0.45 * np.abs(ghost.normals @ towards)
        paint.fans(ghost.triangles, np.column_stack([np.outer(light, _GHOST), np.full(len(light), 0.3)]))


def _draw_trails(preview: Preview, scale: float) -> None:
    """An arrow alone is too thin to follow from where an RTS is played."""
    flights = preview.props.flights
    tails = (
        flights.position
        - flights.direction * np.minimum(STREAK * preview.cast.height[flights.source], flights.flown)[:, None]
    )
    paint.lines(
        np.stack([flights.position, tails], axis=1),
        [(1, 1, 0.9, 0.8), (1, 1, 0.9, 0)] * len(tails),
        2 * scale,
    )


def _mesh(world: World, chalk: Chalk) -> Floats:
    key = world.navigator, world.navigator.version, world.tick // 10 * bool(world.game.caravan)
    if _last_mesh.get("key") != key:
        _last_mesh.update(key=key, segments=chalk.drape(chalk.divide(world.navigator.mesh_lines())))
    return _last_mesh["segments"]


def _draw_movement(overlays: Any, running: Session, chalk: Chalk) -> None:
    if not (overlays.paths or overlays.slots or overlays.separation or overlays.steering):
        return
    world = running.preview.world
    view, position = world.movement.debug_view(), running.preview.moment.position[:, :2]
    if overlays.paths:
        chalk.draw(chalk.divide(view.paths), (1, 1, 1, 0.8), 1.5)
    if overlays.slots:
        chalk.draw(paint.circles(view.slots, view.slot_radii), (0.6, 1, 0.6, 0.8), 1.5)
    gpu.state.depth_test_set("NONE")
    for shown, vectors, colour in (
        (overlays.steering, view.steering, (1, 0.9, 0.1, 1)),
        (overlays.separation, view.separation, (1, 0.2, 0.8, 1)),
    ):
        if shown:
            chalk.draw(
                np.stack([position, position + VECTOR_SECONDS * vectors], axis=1)[world.units.alive],
                colour,
                2,
            )
    gpu.state.depth_test_set("LESS_EQUAL")
