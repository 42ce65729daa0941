"""While authoring: each tagged object's role, and the ground that it takes up."""

from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.plane import Points, to_pairs, to_points
from .. import authored
from ..authored import AuthoredView, Marking
from ..viewport import Viewport
from . import chosen_order, paint

MOST_LABELS = 80
ARROWS = 8  # on a route
_COLOURS: dict[str, paint.Colour] = {
    "FACTORY": (1, 0.8, 0.25, 1),
    "OBSTACLE": (0.9, 0.9, 0.9, 1),
    "LANDSCAPE": (0.7, 0.95, 0.6, 1),
}
_BOX = (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)
_last: dict[str, Any] = {}


def draw_outlines(context: Any, _viewport: Viewport) -> None:
    view = authored.view(context)
    if _last.get("view") is not view:
        _last.update(view=view, outlines=_outlines(view))
    segments, colours = _last["outlines"]
    paint.lines(segments, colours, 1.5 * context.preferences.system.ui_scale)
    chosen_order.draw_authored(context)


def draw_labels(context: Any, viewport: Viewport) -> None:
    """The selected first, then the nearest, and never one over another."""
    markings, scale = authored.view(context).markings, context.preferences.system.ui_scale
    points = np.array([(*marking.position, marking.height) for marking in markings]).reshape(-1, 3)
    pixels, in_view = viewport.project(points)
    selected = {obj.session_uid for obj in context.view_layer.objects.selected}
    order = np.lexsort((viewport.pixel_size(points), np.array([m.uid not in selected for m in markings])))
    placed = np.zeros((0, 3))  # x, y and half the width
    for index in order[in_view[order]][:MOST_LABELS]:
        marking, (x, y) = markings[index], pixels[index]
        half = paint.text_width(marking.label, 10 * scale) / 2 + 2 * scale
        if not ((abs(placed[:, 0] - x) < placed[:, 2] + half) & (abs(placed[:, 1] - y) < 12 * scale)).any():
            placed = np.vstack([placed, (x, y, half)])
            paint.text(marking.label, x, y - 16 * scale, 10 * scale, paint.paler(_colour(marking)))


def _colour(marking: Marking) -> paint.Colour:
    return paint.team_colour(marking.team) if marking.team else _COLOURS[marking.role]


def _outlines(view: AuthoredView) -> tuple[Floats, Floats]:
    segments, colours = [np.zeros((0, 2, 3))], [np.zeros((0, 4))]
    for marking in view.markings:
        flat = _outline(marking)
        segments.append(np.dstack([flat, np.full(flat.shape[:2], marking.height)]))
        colours.append(np.tile(paint.faded(_colour(marking), 0.85), (len(flat), 1)))
    return np.concatenate(segments), np.concatenate(colours)


def _outline(marking: Marking) -> Floats:
    """Segments [S, 2, 2]. A unit's ring has a point where it faces."""
    shape = marking.shape
    pieces: list[Floats] = [np.zeros((0, 2, 2))]
    if shape and shape.radius:
        pieces.append(paint.circles(shape.position, shape.radius)[0])
        if marking.heading is not None:
            angles = marking.heading + np.array([-0.5, 0, 0.5])
            tip = shape.position + shape.radius * (np.array([np.cos(angles), np.sin(angles)]) * (1, 1.5, 1)).T
            pieces.append(np.array([tip[:2], tip[1:]]))
    elif shape:
        for outline in shape.outlines or [np.multiply(shape.size or 0, _BOX)]:
            points = to_pairs(to_points(outline) * np.exp(1j * shape.angle)) + shape.position
            pieces.append(np.stack([points, np.roll(points, 1, axis=0)], axis=1))
    if marking.route and shape and shape.radius:
        pieces.append(_route(to_points(marking.route), shape.radius))
    return np.concatenate(pieces)


def _route(route: Points, size: float) -> Floats:
    """Segments [S, 2, 2] of its line, and of arrows that show the way round."""
    along = np.append(0, np.abs(np.diff(route)).cumsum())
    at = (np.arange(ARROWS) + 0.5) / ARROWS * along[-1]
    tips, legs = np.interp(at, along, route), np.diff(route)[along.searchsorted(at) - 1]
    barbs = [tips - size * np.exp(1j * (np.angle(legs) + turn)) for turn in (-0.5, 0.5)]
    starts, ends = np.concatenate([route[:-1], tips, tips]), np.concatenate([route[1:], *barbs])
    return np.stack([to_pairs(starts), to_pairs(ends)], axis=1)
