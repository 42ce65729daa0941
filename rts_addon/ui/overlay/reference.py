"""Draws a comparison of two plays: their tracks while no game runs, and the reference's ghosts in a game."""

import gpu
import numpy as np
from bpy.types import Context

from ...bridge.blender.caches import Cache, file_cache
from ...bridge.comparison import comparisons
from ...core.base.arrays import Floats
from ...core.view.play_summary import PlaySummary
from ..drawing import primitives

REFERENCE_COLOUR: primitives.Colour = (1, 1, 1, 0.75)
GHOST_OPACITY = 0.3
GHOST_PROFILE = np.array([(0.55, 0), (0.8, 0.55), (0.3, 0.76), (0.42, 0.88), (0, 1)])  # radii, and heights
GHOST_SIDES = 8

_lines: Cache[bool, primitives.Lines] = file_cache(Cache())  # by whether they are the reference's


def draw_tracks(context: Context) -> None:
    comparison = comparisons.get(context.scene.session_uid)
    if not (comparison and context.scene.rts.overlays.tracks):
        return
    gpu.state.depth_test_set("NONE")
    width = context.preferences.system.ui_scale
    _tracks(comparison.reference.summary, is_reference=True).draw(1.5 * width)
    if comparison.current:
        _tracks(comparison.current.summary, is_reference=False).draw(2 * width)


def draw_ghosts(context: Context, time: float) -> None:
    """Draw a translucent pawn for each of the reference's units, where it was at this game time."""
    comparison = comparisons.get(context.scene.session_uid)
    if not (comparison and context.scene.rts.overlays.ghosts):
        return
    summary = comparison.reference.summary
    feet = summary.positions_at(time)
    alive = ~np.isnan(feet[:, 0])
    colours = [primitives.faded(primitives.paler(colour), GHOST_OPACITY) for colour in _colours(summary)]
    corners = feet[alive, None] + _pawn() * summary.sizes[alive][:, None, [0, 0, 1]]
    primitives.Triangles(corners, np.reshape(colours, (-1, 4))[alive]).draw()


def _tracks(summary: PlaySummary, is_reference: bool) -> primitives.Lines:
    def build() -> primitives.Lines:
        segments = primitives.joined(summary.tracks.swapaxes(0, 1))
        moves = np.abs(segments[:, :, 1] - segments[:, :, 0]).sum(axis=2) > 0  # false for NaN
        colours = np.reshape(_colours(summary), (-1, 4))[moves.nonzero()[0]]
        return primitives.Lines(segments[moves], REFERENCE_COLOUR if is_reference else colours)

    return _lines.get(is_reference, summary, build)


def _colours(summary: PlaySummary) -> list[primitives.Colour]:
    return [primitives.team_colour(team) for team in summary.teams]


def _pawn() -> Floats:
    """[3 T, 3]: the triangles of a pawn of radius and height 1, turned from its profile."""
    rims = primitives.rims(np.zeros((len(GHOST_PROFILE), 2)), GHOST_PROFILE[:, 0], GHOST_SIDES)
    grid = np.dstack([rims, np.broadcast_to(GHOST_PROFILE[:, 1:], rims.shape[:2])])
    low, beside, high, across = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    return np.stack([low, beside, across, low, across, high], axis=2).reshape(-1, 3)
