"""The order that is chosen in the list: rings round its units, and lines from them to where it sends them."""

from collections.abc import Callable
from typing import Any

import gpu
import numpy as np
from mathutils import Vector

from ...bridge import stored_orders
from ...bridge.preview import Preview
from ...core.arrays import Floats
from ...core.schema import Point
from .. import authored
from . import paint

COLOUR: paint.Colour = (0.8, 0.65, 1, 1)

_Spot = tuple[float, float, float, float]  # x, y, z and a radius


def draw_authored(context: Any) -> None:
    if not (order := _shown(context)):
        return
    markings = {marking.uid: marking for marking in authored.view(context).markings}

    def spot_of(obj: Any) -> _Spot | None:
        marking = markings.get(obj.session_uid)
        if not (marking and marking.shape and marking.shape.radius):
            return None
        return *marking.position, marking.height, marking.shape.radius

    def height_at(point: Point) -> float | None:
        uids = {uid for uid, marking in markings.items() if marking.role == "LANDSCAPE"}
        grounds = (obj for obj in context.visible_objects if obj.session_uid in uids and obj.type == "MESH")
        return max((z for obj in grounds if (z := _top_of(obj, point)) is not None), default=None)

    _draw(context, order, spot_of, height_at)


def draw_playing(context: Any, preview: Preview) -> None:
    if not (order := _shown(context)):
        return
    world = preview.world

    def height_at(point: Point) -> float:
        return float(world.on_ground(np.array([point]))[0, 2])

    def spot_of(obj: Any) -> _Spot | None:
        name = preview.id_by_uid.get(obj.session_uid, "")
        if (row := world.units.row.get(name)) is not None:
            x, y, z = preview.moment.position[row]
            return x, y, z, world.units.radius[row]
        site = world.sites.factories.get(name)
        return (*site.spec.position, height_at(site.spec.position), site.radius) if site else None

    _draw(context, order, spot_of, height_at)


def _shown(context: Any) -> Any:
    return context.scene.rts.overlays.order and stored_orders.chosen_order(context.scene)


def _draw(
    context: Any,
    order: Any,
    spot_of: Callable[[Any], _Spot | None],
    height_at: Callable[[Point], float | None],
) -> None:
    units = [spot for entry in order.units if entry.obj and (spot := spot_of(entry.obj))]
    _, _, level, radius = units[0] if units else (0, 0, 0, 0.5)
    aims = [
        (*point, level if (z := height_at(point)) is None else z, radius)
        for point in stored_orders.points_of(order)
    ]
    if order.target.obj and (target := spot_of(order.target.obj)):
        aims.append(target)
    starts, ends = (np.array(spots, float).reshape(-1, 4) for spots in (units, aims))
    scale = context.preferences.system.ui_scale
    gpu.state.depth_test_set("NONE")
    paint.lines(_rings(np.vstack([starts, ends]), 1.4), COLOUR, 2.5 * scale)
    if len(ends):
        paint.lines(_rings(ends, 0.4), COLOUR, 2.5 * scale)
        froms = np.vstack([starts, ends[:-1]])[:, :3]
        tos = np.vstack([np.tile(ends[0], (len(starts), 1)), ends[1:]])[:, :3]
        paint.lines(np.stack([froms, tos], axis=1), paint.faded(COLOUR, 0.7), 1.5 * scale)


def _rings(spots: Floats, factor: float) -> Floats:
    flat = paint.circles(spots[:, :2], factor * spots[:, 3])
    return np.concatenate(
        [flat, np.broadcast_to(spots[:, 2, None, None, None], (*flat.shape[:3], 1))], axis=3
    )


def _top_of(obj: Any, point: Point) -> float | None:
    inward = obj.matrix_world.inverted_safe()
    above = 1 + max((obj.matrix_world @ Vector(corner)).z for corner in obj.bound_box)
    hit, where, _, _ = obj.ray_cast(inward @ Vector((*point, above)), inward.to_3x3() @ Vector((0, 0, -1)))
    return (obj.matrix_world @ where).z if hit else None
