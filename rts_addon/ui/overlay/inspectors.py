"""Draws the click inspector's ray and hits, and the unit inspector's vision, neighbours and target."""

import gpu
import numpy as np

from ...bridge.playback.game_preview import GamePreview
from ...bridge.playback.pick_trace import PickTrace
from ...bridge.protocols import OverlayProperties
from ...core.view.picking import PickReason
from ..common.viewport import Viewport
from ..play.game_session import GameSession
from . import primitives
from .ground_draw import MARKER_COLOURS, GroundDraw

MAX_SIGHT_LINES = 40  # lines go to this many of the nearest friends, and as many enemies
_RESULT_COLOURS: dict[str, primitives.Colour] = {
    "ignored": (0.7, 0.7, 0.7, 1),
    "passed": (1, 0.85, 0.2, 1),
    "hit": (1, 0.45, 0.3, 1),
}
_RAY: primitives.Colour = (1, 0.4, 0.95, 1)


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
    pixels, in_view = viewport.project(trace.points([finding.hit.distance for finding in trace.findings]))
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
    world, position = preview.world, preview.render_state.position[:, :2]
    unit = world.inspect(world.units.ids[row])
    ground_draw.disc(position[row], world.units.vision[row], (1, 1, 1, 0.9), fill=0)
    for names, tone in ((unit.friends, "escort"), (unit.enemies, "attack")):
        others = position[[world.units.row[name] for name in names[:MAX_SIGHT_LINES]]]
        ground_draw.draw(
            np.stack([np.broadcast_to(position[row], others.shape), others], axis=1),
            MARKER_COLOURS[tone],
            1.5,
        )
    if site := world.sites.factories.get(unit.target or ""):
        goal, radius = np.array(site.spec.position), site.radius
    elif (other := world.units.row.get(unit.target or "")) is not None:
        goal, radius = position[other], world.units.radius[other]
    else:
        return
    ground_draw.draw(
        ground_draw.subdivide_for_terrain(np.array([[position[row], goal]])), MARKER_COLOURS["job"], 2.5
    )
    ground_draw.draw(primitives.circles(goal, 1.3 * radius), MARKER_COLOURS["job"], 2.5)
