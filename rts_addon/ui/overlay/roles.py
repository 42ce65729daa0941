"""While authoring: each tagged object's role, and the ground that it or its army takes up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...bridge.hierarchy import role_of
from ...core import thinning
from ...core.arrays import Floats, Ints
from ...core.plane import Points, spread, to_pairs, to_points
from .. import authored
from ..authored import AuthoredView, Marking
from ..viewport import Viewport
from . import chosen_order, paint
from .footprints import Footprints

MOST_LABELS = 80
FEW = 20  # in view with one label; more are a forest
FOREST_ROOM = 260, 170  # pixels round each of a forest's labels
ARROWS = 8  # on a route
_COLOURS: dict[str, paint.Colour] = {
    "FACTORY": (1, 0.8, 0.25, 1),
    "OBSTACLE": (0.9, 0.9, 0.9, 1),
    "LANDSCAPE": (0.7, 0.95, 0.6, 1),
}
_BOX = (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)


@dataclass(frozen=True, eq=False)
class _Sheet:
    """What is drawn of one state of the scene. The arrays are by marking."""

    view: AuthoredView
    by_uid: dict[Any, Marking]  # a scattered thing is by its `member`
    grounds: list[str]  # the names of the landscape's meshes
    points: Floats  # [M, 3]
    uids: Ints
    labels: list[str]
    label: Ints  # index into `labels`
    outlines: paint.Lines
    # Of plain rings: forests and armies.
    feet: Floats
    radii: Floats
    colours: Floats


_last: list[_Sheet] = []


def draw_outlines(context: Any, viewport: Viewport) -> None:
    sheet, scale = _sheet(context), context.preferences.system.ui_scale
    Footprints.of(viewport, sheet.feet, sheet.radii, sheet.colours, scale).draw(1.5)
    sheet.outlines.draw(1.5 * scale)
    chosen_order.draw_authored(context, viewport, sheet.by_uid, sheet.grounds)


def draw_labels(context: Any, viewport: Viewport) -> None:
    """The selected first, then the nearest of each label in turn, and never one over another."""
    sheet, scale = _sheet(context), context.preferences.system.ui_scale
    pixels, in_view, zoom = viewport.locate(sheet.points)
    shown = np.flatnonzero(in_view)
    shown = shown[np.lexsort((-zoom[shown], sheet.label[shown]))]
    counts = np.bincount(sheet.label[shown], minlength=len(sheet.labels))
    uids = [obj.session_uid for obj in context.view_layer.objects.selected[:FEW]]
    shown = shown[np.lexsort((spread(counts)[1], ~np.isin(sheet.uids[shown], uids)))]
    widths = np.array([paint.text_width(label, 10 * scale) + 4 * scale for label in sheet.labels])
    sizes = np.column_stack([widths[sheet.label[shown]], np.full(len(shown), 12 * scale)])
    said = np.ones(len(shown), bool)
    for label in np.flatnonzero(counts > FEW).tolist():  # a forest says what it is only here and there
        alike = np.flatnonzero(sheet.label[shown] == label)
        said[alike] = False
        said[alike[thinning.apart(pixels[shown[alike]], np.multiply(FOREST_ROOM, scale), FEW)]] = True
    shown, sizes = shown[said], sizes[said]
    for index in shown[thinning.apart(pixels[shown], sizes, MOST_LABELS)].tolist():
        marking, (x, y) = sheet.view.markings[index], pixels[index]
        paint.text(marking.label, x, y - 16 * scale, 10 * scale, paint.paler(_colour(marking)))


def forget() -> None:
    _last.clear()


def _colour(marking: Marking) -> paint.Colour:
    return paint.team_colour(marking.team) if marking.team else _COLOURS[marking.role]


def _sheet(context: Any) -> _Sheet:
    view = authored.view(context)
    if not _last or _last[0].view is not view:
        markings = view.markings
        labels = {label: index for index, label in enumerate(dict.fromkeys(m.label for m in markings))}
        _last[:] = [
            _Sheet(
                view,
                {marking.member or marking.uid: marking for marking in markings},
                [
                    obj.name
                    for obj in context.scene.objects
                    if obj.type == "MESH" and role_of(obj) == "LANDSCAPE"
                ],
                np.array([(*marking.position, marking.height) for marking in markings]).reshape(-1, 3),
                np.array([marking.uid for marking in markings], int),
                list(labels),
                np.array([labels[marking.label] for marking in markings], int),
                _outlines(markings),
                *_rings(markings),
            )
        ]
    return _last[0]


def _rings(markings: list[Marking]) -> tuple[Floats, Floats, Floats]:
    """The feet, radii and colours of all that is round, and of every member of an army."""
    round_ones = [(m, m.shape) for m in markings if m.shape and m.shape.radius]
    feet = [[(*shape.position, m.height)] if m.army is None else m.army for m, shape in round_ones]
    counts = list(map(len, feet))
    colours = np.array([paint.faded(_colour(m), 0.85) for m, _ in round_ones], np.float32).reshape(-1, 4)
    radii = np.array([shape.radius for _, shape in round_ones], float)
    return np.concatenate([np.zeros((0, 3)), *feet]), radii.repeat(counts), colours.repeat(counts, axis=0)


def _outlines(markings: list[Marking]) -> paint.Lines:
    segments, colours = [np.zeros((0, 2, 3))], [np.zeros((0, 4))]
    for marking in markings:
        for flat in _outline(marking):
            segments.append(np.dstack([flat, np.full(flat.shape[:2], marking.height)]))
            colours.append(np.tile(paint.faded(_colour(marking), 0.85), (len(flat), 1)))
    return paint.Lines(np.concatenate(segments), np.concatenate(colours))


def _outline(marking: Marking) -> Iterator[Floats]:
    """Segments [S, 2, 2] of all but its ring. A unit's ring has a point where it faces."""
    if not (shape := marking.shape):
        return
    if not shape.radius:
        for outline in shape.outlines or [np.multiply(shape.size or 0, _BOX)]:
            points = to_pairs(to_points(outline) * np.exp(1j * shape.angle)) + shape.position
            yield np.stack([points, np.roll(points, 1, axis=0)], axis=1)
        return
    if marking.heading is not None:
        angles = marking.heading + np.array([-0.5, 0, 0.5])
        tip = shape.position + shape.radius * (np.array([np.cos(angles), np.sin(angles)]) * (1, 1.5, 1)).T
        yield np.array([tip[:2], tip[1:]])
    if marking.route:
        yield _route(to_points(marking.route), shape.radius)


def _route(route: Points, size: float) -> Floats:
    """Segments [S, 2, 2] of its line, and of arrows that show the way round."""
    along = np.append(0, np.abs(np.diff(route)).cumsum())
    at = (np.arange(ARROWS) + 0.5) / ARROWS * along[-1]
    tips, legs = np.interp(at, along, route), np.diff(route)[along.searchsorted(at) - 1]
    barbs = [tips - size * np.exp(1j * (np.angle(legs) + turn)) for turn in (-0.5, 0.5)]
    starts, ends = np.concatenate([route[:-1], tips, tips]), np.concatenate([route[1:], *barbs])
    return np.stack([to_pairs(starts), to_pairs(ends)], axis=1)
