"""Draws the ghosts of buildings during play, and the selected one's outline and rally point."""

import gpu
import numpy as np

from ...bridge.playback.game_preview import GamePreview
from ...bridge.props.ghost import Ghost
from ...core.base.arrays import Floats
from ...core.base.schema import Place
from ...core.building_reports import BuildingReport
from ...core.scenario.entities import Outlines
from ...core.scenario.orders import Rally
from ...core.systems.buildings.building_state import turned_outlines
from ..common.viewport import Viewport
from ..drawing import primitives
from ..play.game_session import GameSession
from .ground_draw import MARKER_COLOURS, GroundDraw

_GHOST: primitives.Colour = (0.45, 0.78, 1, 0.3)
FLAG_HEIGHT = 1.3  # in unit heights
_PENNANT = np.array([(0, 1), (0.45, 0.85), (0, 0.7)])  # to the right and up, in flag heights


def unfinished(preview: GamePreview) -> dict[str, tuple[Ghost, float]]:
    """Return the ghost and the progress of each site and building that is rising."""
    sites, world = preview.props.ghosts, preview.world
    found = {
        name: (sites[name], share)
        for name, share in preview.props.prop_state.buildings().items()
        if name in sites
    }
    for name, ghost in preview.staged.buildings.ghosts.items():
        if (building := world.building(name)).state == "rising":
            found[name] = ghost, building.progress
    return found


def draw(running: GameSession, viewport: Viewport, ground_draw: GroundDraw) -> None:
    preview = running.preview
    for ghost, _ in unfinished(preview).values():
        _draw_ghost(ghost, _GHOST, viewport)
    if not (building := preview.building):
        return
    colour = primitives.paler(primitives.team_colour(building.team))
    margin = 0.5 * preview.least_radius
    outline = _segments(building.outlines, building.position[2], margin)
    ground_draw.walks(outline, colour, 3)
    gpu.state.depth_test_set("NONE")
    ground_draw.walks(outline, primitives.faded(colour, 0.35), 2)
    _draw_rally(preview, building, colour, viewport, ground_draw)
    gpu.state.depth_test_set("LESS_EQUAL")


def draw_placement(
    running: GameSession, name: str, at: Place, fits: bool, viewport: Viewport, ground_draw: GroundDraw
) -> None:
    """Draw the building that the next click places: green where it fits, and else red."""
    world, colour = running.preview.world, MARKER_COLOURS["move" if fits else "attack"]
    kind, foot = world.rules.building_types[name], world.ground.on_floors([at])[0]
    ghost = running.preview.staged.buildings.models.ghost(name, kind, foot, running.build_heading)
    gpu.state.depth_test_set("LESS_EQUAL")
    _draw_ghost(ghost, primitives.faded(colour, 0.4), viewport)
    gpu.state.depth_test_set("NONE")
    outline = _segments(turned_outlines(kind, running.build_heading), 0, 0) + foot
    ground_draw.walks(outline, colour, 2.5)
    if kind.damage:
        reach = kind.range + float(np.linalg.norm(outline - foot, axis=2).min())
        ground_draw.disc(foot, reach, (1, 1, 1, 0.6), fill=0.02)


def _draw_ghost(ghost: Ghost, colour: primitives.Colour, viewport: Viewport) -> None:
    """Faces that are turned from the view are darker, which shows its form."""
    towards = np.array(viewport.region.data.view_matrix)[2, :3]
    light = 0.55 + 0.45 * np.abs(ghost.normals @ towards)
    colours = np.column_stack([np.outer(light, colour[:3]), np.full(len(light), colour[3])])
    primitives.fans(ghost.triangles, colours)


def _segments(outlines: Outlines, z: float, margin: float) -> Floats:
    """Return the edges [E, 2, 3] of polygons, with their corners moved outwards by a margin."""
    found = []
    for ring in map(np.array, outlines):
        outwards = ring - ring.mean(axis=0)
        grown = ring + margin * outwards / np.maximum(np.linalg.norm(outwards, axis=1, keepdims=True), 1e-9)
        corners = np.column_stack([grown, np.full(len(ring), z)])
        found.append(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))
    return np.concatenate(found)


def _draw_rally(
    preview: GamePreview,
    building: BuildingReport,
    colour: primitives.Colour,
    viewport: Viewport,
    ground_draw: GroundDraw,
) -> None:
    if (foot := _rally_point(preview, building)) is None:
        return
    ground_draw.walks(np.array([[building.position, foot]]), primitives.faded(colour, 0.6), 1.5)
    ground_draw.circles(foot[None], preview.least_radius, colour, 2)
    up, right = np.array([0, 0, 1.0]), viewport.right()
    height = FLAG_HEIGHT * preview.unit_height
    primitives.lines(np.array([[foot, foot + height * up]]), primitives.WHITE, 2)
    primitives.fans(
        (foot + height * _PENNANT @ np.array([right, up]))[None], primitives.team_colour(building.team)
    )


def _rally_point(preview: GamePreview, building: BuildingReport) -> Floats | None:
    """Return where its rally point is now. An order that a pause has kept from running counts."""
    world, rally, last = preview.world, building.rally, preview.given[-1] if preview.given else None
    if isinstance(last, Rally) and last.time == world.time and last.rally == building.id:
        rally = last.on or last.at
    if isinstance(rally, str):
        if (row := world.units.row.get(rally)) is not None:
            return (
                preview.render_state.position[row]
                if world.units.alive[row] and not preview.hidden[row]
                else None
            )
        site = world.sites.factories.get(rally)
        rally = site.spec.position if site else None
    return world.ground.on_floors([rally])[0] if rally else None
