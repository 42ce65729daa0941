"""The order that is chosen in the list: rings round its units, and lines from them to where it sends them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import gpu
import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from ...bridge.blender.members import from_runs, member_id
from ...bridge.blender.visibility import Visibility
from ...bridge.playback.game_preview import GamePreview
from ...bridge.protocols import OrderProperties
from ...bridge.scene import stored_orders
from ...core.base.arrays import Bools, Floats
from ...core.base.schema import Point
from ..common.scene_summary import RoleMarking
from ..common.viewport import Viewport
from . import primitives
from .ground_markers import GroundMarkers

COLOUR: primitives.Colour = (0.8, 0.65, 1, 1)
MOST_RINGED = 40  # more units than this have one outline round them, and one line

Spots = Floats  # [K, 4]: x, y, z and a radius
_NONE: Spots = np.zeros((0, 4))


def draw_authored(
    context: Context, viewport: Viewport, markings: dict[Any, RoleMarking], grounds: list[str]
) -> None:
    """`markings` is by `member` or else `uid`, and `grounds` has the names of the landscape's meshes."""
    if not (order := _shown(context)):
        return

    def spots_of(entry: Any) -> Spots:
        marking = markings.get((entry.obj.session_uid, entry.members)) or markings.get(entry.obj.session_uid)
        if not (marking and marking.shape and marking.shape.radius):
            return _NONE
        feet = [(*marking.position, marking.height)] if marking.army is None else marking.army
        spots = np.column_stack([feet, np.full(len(feet), marking.shape.radius)])
        return spots if marking.member else _members(spots, entry.members)

    def height_at(point: Point) -> float | None:
        objects = filter(None, map(context.view_layer.objects.get, grounds))
        visibility = Visibility(context.view_layer)
        return max(
            (z for obj in objects if visibility.shows(obj) and (z := _top_of(obj, point)) is not None),
            default=None,
        )

    _draw(context, viewport, order, spots_of, height_at)


def draw_playing(context: Context, viewport: Viewport, preview: GamePreview) -> None:
    if not (order := _shown(context)):
        return
    world = preview.world

    def height_at(point: Point) -> float:
        return float(world.on_ground(np.array([point]))[0, 2])

    def spots_of(entry: Any) -> Spots:
        name = preview.id_by_uid.get(entry.obj.session_uid, "")
        ids = preview.members.get(name) or (name,)
        if (first := world.units.row.get(ids[0])) is not None:
            rows = slice(first, first + len(ids))
            spots = np.column_stack([preview.render_state.position[rows], world.units.radius[rows]])
            return _members(spots, entry.members)
        if not (site := world.sites.factories.get(member_id(name, entry.members) if entry.members else name)):
            return _NONE
        return np.array([(*site.spec.position, height_at(site.spec.position), site.radius)])

    _draw(context, viewport, order, spots_of, height_at)


def _shown(context: Context) -> Any:
    return context.scene.rts.overlays.order and stored_orders.chosen_order(context.scene)


def _members(spots: Spots, runs: str) -> Spots:
    return spots[_among(runs, len(spots))] if runs else spots


@lru_cache(maxsize=8)
def _among(runs: str, count: int) -> Bools:
    among = np.zeros(count, bool)
    for run in from_runs(runs):
        among[run.start : run.stop] = True
    return among


def _draw(
    context: Context,
    viewport: Viewport,
    order: OrderProperties,
    spots_of: Callable[[Any], Spots],
    height_at: Callable[[Point], float | None],
) -> None:
    starts = np.vstack([_NONE, *(spots_of(entry) for entry in order.units if entry.obj)])
    _, _, level, radius = starts[0] if len(starts) else (0, 0, 0, 0.5)
    aims = [
        (*point, level if (z := height_at(point)) is None else z, radius)
        for point in stored_orders.points_of(order)
    ]
    ends = np.vstack([_NONE, *aims, spots_of(order.target)[:1] if order.target.obj else _NONE])
    scale = context.preferences.system.ui_scale
    gpu.state.depth_test_set("NONE")
    if len(starts) > MOST_RINGED:
        primitives.lines(primitives.joined(_outline(starts)[None]), COLOUR, 2.5 * scale)
        starts = starts.mean(axis=0, keepdims=True)
    for spots, factor in ((starts, 1.4), (ends, 1.4), (ends, 0.4)):
        GroundMarkers.of(viewport, spots[:, :3], factor * spots[:, 3], COLOUR, scale).draw(2.5)
    if len(ends):
        froms = np.vstack([starts, ends[:-1]])[:, :3]
        tos = np.vstack([np.tile(ends[0], (len(starts), 1)), ends[1:]])[:, :3]
        primitives.lines(np.stack([froms, tos], axis=1), primitives.faded(COLOUR, 0.7), 1.5 * scale)


def _outline(spots: Spots) -> Floats:
    """A closed line [K, 3] round them all, by the outermost in each of a few directions."""
    ways = primitives.rims((0, 0), 1)[0]
    outermost = spots[(ways @ spots[:, :2].T).argmax(axis=1)]
    outermost[:, :2] += 2 * outermost[:, 3:] * ways
    outermost[-1] = outermost[0]
    return outermost[:, :3]


def _top_of(obj: Object, point: Point) -> float | None:
    inward = obj.matrix_world.inverted_safe()
    above = 1 + max((obj.matrix_world @ Vector(corner)).z for corner in obj.bound_box)
    hit, where, _, _ = obj.ray_cast(inward @ Vector((*point, above)), inward.to_3x3() @ Vector((0, 0, -1)))
    return (obj.matrix_world @ where).z if hit else None
