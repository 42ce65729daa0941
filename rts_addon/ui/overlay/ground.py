"""During play, on the ground: selection rings, order markers, and what movement is up to."""

from typing import Any

import gpu
import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats
from ...core.plane import cut, to_pairs, to_points
from ...core.world import World
from ..session import Session
from ..viewport import Viewport
from . import paint

LIFT = 0.2  # in radii above the ground, which the game knows only to within a cell
VECTOR_SECONDS = 0.5
MOST_PIECES = 200_000
_MARKER_COLOURS: dict[str, paint.Colour] = {
    "move": (0.5, 1, 0.5, 1),
    "job": (1, 0.85, 0.2, 1),
    "attack": (1, 0.25, 0.2, 1),
}
_last_mesh: dict[str, Any] = {}


class _Chalk:
    """Draws flat figures draped over the terrain."""

    def __init__(self, world: World, scale: float) -> None:
        self._world, self._scale = world, scale
        self._radius = float(np.median(world.units.radius))

    def draw(self, segments: Floats, colours: ArrayLike, width: float) -> None:
        paint.lines(self.drape(segments), colours, width * self._scale)

    def drape(self, segments: Floats) -> Floats:
        points = self._world.on_ground(segments.reshape(-1, 2))
        points[:, 2] += LIFT * self._radius
        return points.reshape(*segments.shape[:-1], 3)

    def divide(self, segments: Floats) -> Floats:
        """Long segments [E, 2, 2] in pieces short enough to follow hills."""
        if self._world.scenario.terrain.heights is None or not len(segments):
            return segments
        start, end = to_points(segments[:, 0]), to_points(segments[:, 1])
        lengths = np.abs(end - start)
        counts = (lengths / max(2 * self._radius, lengths.sum() / MOST_PIECES)).astype(int) + 1
        return to_pairs(np.stack(cut(start, end, counts)[1:], axis=1))


def draw(context: Any, _viewport: Viewport, running: Session) -> None:
    preview, units = running.preview, running.preview.world.units
    scale = context.preferences.system.ui_scale
    chalk, selected = _Chalk(preview.world, scale), preview.selected
    gpu.state.depth_test_set("LESS_EQUAL")
    if context.scene.rts.overlays.mesh:
        paint.lines(_mesh(preview.world, chalk), (0.1, 0.9, 1, 0.55), scale)
    _draw_movement(context.scene.rts.overlays, running, chalk)
    colours = np.array([paint.paler(paint.team_colour(team)) for team in units.teams])[units.team[selected]]
    rings = paint.circles(preview.moment.position[selected, :2], 1.15 * units.radius[selected])
    chalk.draw(rings, colours, 2.5)
    gpu.state.depth_test_set("NONE")
    chalk.draw(rings, colours.reshape(-1, 4) * (1, 1, 1, 0.3), 2)  # faintly, also behind a tree
    if running.planned_slots is not None and len(running.planned_slots) == selected.sum():
        chalk.draw(paint.circles(running.planned_slots, units.radius[selected]), _MARKER_COLOURS["move"], 2)
    for marker in running.markers:
        radii = marker.radius * (1 + (1 - marker.age) ** 2) * np.array([1.2, 0.6])
        colour = paint.faded(_MARKER_COLOURS[marker.kind], 1 - marker.age**3)
        chalk.draw(paint.circles([marker.position] * 2, radii), colour, 3)


def _mesh(world: World, chalk: _Chalk) -> Floats:
    key = world.navigator, world.navigator.version, world.tick // 10 * bool(world.game.caravan)
    if _last_mesh.get("key") != key:
        _last_mesh.update(key=key, segments=chalk.drape(chalk.divide(world.navigator.mesh_lines())))
    return _last_mesh["segments"]


def _draw_movement(overlays: Any, running: Session, chalk: _Chalk) -> None:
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
