"""Draws the order that is chosen in the list: rings round its units, and lines to where it sends them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import gpu
import numpy as np
from bpy.types import Context, Object

from ...bridge.blender.members import from_runs, member_id
from ...bridge.playback.game_preview import GamePreview
from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...core.base.arrays import Bools, Floats
from ...core.base.schema import Place, z_of
from ...core.navigation.ground.ground import Ground
from ..common.role_markings import RoleMarking
from ..common.viewport import Viewport
from ..drawing import primitives
from .ground_draw import GroundMarkers

COLOUR: primitives.Colour = (0.8, 0.65, 1, 1)
MAX_RINGS = 40  # more units than this have one outline round them, and one line

Discs = Floats  # [K, 4]: x, y, z and a radius
_NONE: Discs = np.zeros((0, 4))


def draw_authored(
    context: Context, viewport: Viewport, markings: dict[Any, RoleMarking], ground: Ground | None
) -> None:
    """Draw the order over the scene while no game runs. `markings` is keyed by `member` or else `uid`."""
    if not (order := _shown_order(context)):
        return

    def discs_of(obj: Object, members: str) -> Discs:
        marking = markings.get((obj.session_uid, members)) or markings.get(obj.session_uid)
        if not (marking and (shape := marking.shape) and (shape.radius or shape.outlines)):
            return _NONE
        radius = shape.radius or max(np.hypot(*corner) for line in shape.outlines or () for corner in line)
        feet = [(*marking.position, marking.height)] if marking.army is None else marking.army
        discs = np.column_stack([feet, np.full(len(feet), radius)])
        return discs if marking.member else _members(discs, members)

    _draw(context, viewport, order, discs_of, ground)


def draw_playing(context: Context, viewport: Viewport, preview: GamePreview) -> None:
    """Draw the order over a running game, from where its units are now, less those that are gone."""
    if not (order := _shown_order(context)):
        return
    world = preview.world

    def discs_of(obj: Object, members: str) -> Discs:
        name = preview.id_by_uid.get(obj.session_uid, "")
        ids = preview.members.get(name) or (name,)
        if (first := world.units.row.get(ids[0])) is not None:
            rows = slice(first, first + len(ids))
            discs = np.column_stack([preview.render_state.position[rows], world.units.radius[rows]])
            return _members(discs, members)[_members(preview.render_state.shown[rows], members)]
        if not (site := world.sites.factories.get(member_id(name, members) if members else name)):
            return _NONE
        return np.array([_disc_at(site.spec.position, world.ground.surface, site.radius)])

    _draw(context, viewport, order, discs_of, world.ground.surface)


def _shown_order(context: Context) -> OrderProperties | None:
    return stored_orders.chosen_order(context.scene) if context.scene.rts.overlays.order else None


def _members(rows: np.ndarray, runs: str) -> np.ndarray:
    return rows[_member_mask(runs, len(rows))] if runs else rows


@lru_cache(maxsize=8)
def _member_mask(runs: str, count: int) -> Bools:
    mask = np.zeros(count, bool)
    for run in from_runs(runs):
        mask[run.start : run.stop] = True
    return mask


def _draw(
    context: Context,
    viewport: Viewport,
    order: OrderProperties,
    discs_of: Callable[[Object, str], Discs],
    ground: Ground | None,
) -> None:
    starts = np.vstack([_NONE, *(discs_of(entry.obj, entry.members) for entry in order.units if entry.obj)])
    radius = starts[0, 3] if len(starts) else 0.5
    aims = [_disc_at(point, ground, radius) for point in stored_orders.points_of(order)]
    target = discs_of(order.target.obj, order.target.members)[:1] if order.target.obj else _NONE
    ends = np.vstack([_NONE, *aims, target])
    scale = context.preferences.system.ui_scale
    gpu.state.depth_test_set("NONE")
    if len(starts) > MAX_RINGS:
        primitives.lines(primitives.joined(_outline(starts)[None]), COLOUR, 2.5 * scale)
        starts = starts.mean(axis=0, keepdims=True)
    for discs, factor in ((starts, 1.4), (ends, 1.4), (ends, 0.4)):
        GroundMarkers.of(viewport, discs[:, :3], factor * discs[:, 3], COLOUR, scale).draw(2.5)
    if len(ends):
        line_starts = np.vstack([starts, ends[:-1]])[:, :3]
        line_ends = np.vstack([np.tile(ends[0], (len(starts), 1)), ends[1:]])[:, :3]
        primitives.lines(
            np.stack([line_starts, line_ends], axis=1), primitives.faded(COLOUR, 0.7), 1.5 * scale
        )


def _disc_at(place: Place, ground: Ground | None, radius: float) -> tuple[float, float, float, float]:
    """Return the disc at a place, on the floor that it names, or else on the highest."""
    z = ground.height_at(np.array([complex(*place[:2])]), np.array([z_of(place)])).item() if ground else 0.0
    return place[0], place[1], z, radius


def _outline(discs: Discs) -> Floats:
    """Return a closed line [K, 3] round the discs: a rough convex hull, from a few support directions."""
    directions = primitives.rims((0, 0), 1)[0]
    outermost = discs[(directions @ discs[:, :2].T).argmax(axis=1)]
    outermost[:, :2] += 2 * outermost[:, 3:] * directions
    outermost[-1] = outermost[0]
    return outermost[:, :3]
