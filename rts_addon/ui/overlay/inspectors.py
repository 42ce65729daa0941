"""Draws what explains the game: a click's ray, a unit's vision and target, and where a way is cut."""

from collections.abc import Iterator

import gpu
import numpy as np

from ...bridge.picking.pick_trace import PickTrace
from ...bridge.playback.game_preview import GamePreview
from ...bridge.protocols import OverlayProperties
from ...core.base.arrays import Floats
from ...core.base.clock import DT
from ...core.view.picking import PickReason
from ..common.viewport import Viewport
from ..drawing import primitives
from ..play.game_session import GameSession
from .ground_draw import MARKER_COLOURS, GroundDraw

MAX_SIGHT_LINES = 40  # lines go to this many of the nearest friends, and as many enemies
_RESULT_COLOURS: dict[str, primitives.Colour] = {
    "ignored": (0.7, 0.7, 0.7, 1),
    "passed": (1, 0.85, 0.2, 1),
    "hit": (1, 0.45, 0.3, 1),
}
_RAY: primitives.Colour = (1, 0.4, 0.95, 1)
CUT_SECONDS = 6  # of game time, which is as far back as a seek knows the events
_CUT: primitives.Colour = (1, 0.3, 0.25, 1)
_CROSS = 0.7 * np.array([[(-1, -1, 0), (1, 1, 0)], [(-1, 1, 0), (1, -1, 0)]])


def draw_scene(
    overlays: OverlayProperties, running: GameSession, ground_draw: GroundDraw, scale: float
) -> None:
    if overlays.unit and (row := running.first_selected) is not None:
        _draw_vision(running.preview, row, ground_draw)
    if overlays.click and running.trace:
        ray = running.trace.points([0, running.trace.length])[None]
        # The ray is fainter where it is inside or behind something.
        for test, opacity in (("LESS_EQUAL", 1), ("NONE", 0.45)):
            gpu.state.depth_test_set(test)  # type: ignore[arg-type]
            primitives.lines(ray, primitives.faded(_RAY, opacity), 2.5 * scale)


def draw_labels(trace: PickTrace, viewport: Viewport, scale: float) -> None:
    """Label the ray's hits in a column, because from the click's viewpoint they all lie on one pixel."""
    points = trace.points([finding.hit.distance for finding in trace.findings])
    pixels, in_view = viewport.projection().project(points)
    shown = np.flatnonzero(in_view)
    y, right = np.inf, viewport.uncovered()[2]
    for index in shown[np.argsort(-pixels[shown, 1].round(-1), kind="stable")].tolist():
        finding = trace.findings[index]
        words, colour = f"{index + 1}. {finding.hit.id}: {_result_text(finding)}", _colour(finding)
        width = primitives.text_width(words, 11 * scale) + 12 * scale
        y, x = min(y - 21 * scale, pixels[index, 1] + 30 * scale), pixels[shown, 0].max() + 40 * scale
        tip = x = x if x + width < right else pixels[shown, 0].min() - 40 * scale
        if x < pixels[index, 0]:  # the column is on the left of the hits
            x -= width
        primitives.lines(np.array([[(*pixels[index], 0), (tip, y, 0)]]), colour, scale)
        primitives.dots(pixels[index], 6 * scale, primitives.BACKDROP)
        primitives.dots(pixels[index], 4 * scale, colour)
        primitives.plates([(x, y - 9 * scale, x + width, y + 9 * scale)], 4 * scale, primitives.BACKDROP)
        primitives.text(words, x + 6 * scale, y - 4 * scale, 11 * scale, colour, align=0)


def _result_text(finding: PickReason) -> str:
    return f"{finding.fate}, and won" if finding.won else finding.fate


def _colour(finding: PickReason) -> primitives.Colour:
    return MARKER_COLOURS["move"] if finding.won else _RESULT_COLOURS[finding.fate]


def _draw_vision(preview: GamePreview, row: int, ground_draw: GroundDraw) -> None:
    world, position = preview.world, preview.render_state.position
    unit = world.inspect(world.units.ids[row])
    ground_draw.disc(position[row], world.units.vision[row], (1, 1, 1, 0.9), fill=0)
    for names, tone in ((unit.friends, "escort"), (unit.enemies, "attack")):
        others = position[[world.units.row[name] for name in names[:MAX_SIGHT_LINES]]]
        ground_draw.lines(
            np.stack([np.broadcast_to(position[row], others.shape), others], axis=1),
            MARKER_COLOURS[tone],
            1.5,
        )
    if site := world.sites.factories.get(unit.target or ""):
        goal, radius = world.ground.on_floors([site.spec.position])[0], site.radius
    elif (other := world.units.row.get(unit.target or "")) is not None:
        goal, radius = position[other], world.units.radius[other]
    else:
        return
    ground_draw.walks(np.array([[position[row], goal]]), MARKER_COLOURS["job"], 2.5)
    ground_draw.circles(goal[None], 1.3 * radius, MARKER_COLOURS["job"], 2.5)


def draw_cuts(preview: GamePreview, ground_draw: GroundDraw) -> None:
    """Mark where the way of a unit that cannot reach its goal is cut."""
    for position, radius, _, colour in _recent_cuts(preview):
        ground_draw.circles(position[None], radius, colour, 3)
        ground_draw.lines(position + radius * _CROSS, colour, 3)


def draw_cut_labels(preview: GamePreview, viewport: Viewport, scale: float) -> None:
    for position, _, label, colour in _recent_cuts(preview):
        if pixel := viewport.projection().pixel_of(*position):
            primitives.text(label, pixel[0], pixel[1] - 34 * scale, 14 * scale, primitives.paler(colour))


def _recent_cuts(preview: GamePreview) -> Iterator[tuple[Floats, float, str, primitives.Colour]]:
    """Yield each recent mark's position, radius, label and colour. It fades in its last second."""
    world = preview.world
    for problem in preview.notifications.located.values():
        row, left = world.units.row.get(problem.subject), CUT_SECONDS - (world.tick - problem.tick) * DT
        if left > 0 and row is not None:
            colour = primitives.faded(_CUT, min(left, 1))
            yield np.array(problem.position), 2 * world.units.radius.item(row), problem.label, colour
