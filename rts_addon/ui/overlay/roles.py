"""The authoring overlay: labels each tagged object's role, and outlines the ground it or its army takes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Context

from ...bridge.blender.caches import Cache
from ...core.base.arrays import Floats, Ints
from ...core.base.geometry2d import Points, spread, to_pairs, to_points
from ...core.base.schema import z_of
from ...core.navigation.geometry.level import Footprint
from ...core.navigation.ground.ground import Ground
from ...core.navigation.layers.obstacle_layers import footprints_of
from ...core.view import decluttering
from ..common import scene_summary
from ..common.role_markings import RoleMarking
from ..common.scene_summary import SceneSummary
from ..common.viewport import Viewport
from ..drawing import primitives
from . import chosen_order, walkable
from .ground_draw import GroundMarkers

MAX_LABELS = 80
MAX_SELECTED = 20  # of the selection, this many come first
MAX_ALIKE = 3  # a label is repeated at most this often, however many trees or wall pieces have it
ALIKE_SPACING = 420, 280  # pixels between a label and its repeats
ARROWS = 8  # on a route
OPACITY, FAINT = 0.85, 0.3
_COLOURS: dict[str, primitives.Colour] = {
    "FACTORY": (1, 0.8, 0.25, 1),
    "OBSTACLE": (0.9, 0.9, 0.9, 1),
    "BUILDING": (0.9, 0.9, 0.9, 1),
    "AREA": (0.4, 0.95, 0.9, 1),
    "LANDSCAPE": (0.7, 0.95, 0.6, 1),
}
_BOX = (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)


@dataclass(frozen=True, eq=False)
class _RoleGeometry:
    """The overlay's geometry and labels, cached for one state of the scene. Arrays have a row per marking."""

    view: SceneSummary
    by_uid: dict[object, RoleMarking]  # a scattered entity is keyed by its `member`
    points: Floats  # [M, 3]
    uids: Ints
    labels: list[str]
    label: Ints  # index into `labels`
    outlines: primitives.Lines
    # The plain rings, of forests and armies.
    feet: Floats
    radii: Floats
    colours: Floats


_cached: Cache[None, _RoleGeometry] = Cache()


def draw_outlines(context: Context, viewport: Viewport) -> None:
    geometry, scale = _geometry(context), context.preferences.system.ui_scale
    GroundMarkers.of(viewport, geometry.feet, geometry.radii, geometry.colours, scale).draw(1.5)
    geometry.outlines.draw(1.5 * scale)
    chosen_order.draw_authored(context, viewport, geometry.by_uid, geometry.view.ground)


def draw_labels(context: Context, viewport: Viewport) -> None:
    """Draw role labels without overlaps: the selected first, then the nearest of each label in turn."""
    geometry, scale = _geometry(context), context.preferences.system.ui_scale
    pixels, outside, zoom = viewport.projection().locate(geometry.points)
    shown = np.flatnonzero(outside <= 0)
    shown = shown[np.lexsort((-zoom[shown], geometry.label[shown]))]
    counts = np.bincount(geometry.label[shown], minlength=len(geometry.labels))
    uids = [obj.session_uid for obj in context.view_layer.objects.selected[:MAX_SELECTED]]
    shown = shown[np.lexsort((spread(counts)[1], ~np.isin(geometry.uids[shown], uids)))]
    widths = np.array([primitives.text_width(label, 10 * scale) + 4 * scale for label in geometry.labels])
    sizes = np.column_stack([widths[geometry.label[shown]], np.full(len(shown), 12 * scale)])
    labelled = np.ones(len(shown), bool)
    for label in np.flatnonzero(counts > 1).tolist():
        alike = np.flatnonzero(geometry.label[shown] == label)
        labelled[alike] = False
        labelled[
            alike[decluttering.apart(pixels[shown[alike]], np.multiply(ALIKE_SPACING, scale), MAX_ALIKE)]
        ] = True
    shown, sizes = shown[labelled], sizes[labelled]
    for index in shown[decluttering.apart(pixels[shown], sizes, MAX_LABELS)].tolist():
        marking, (x, y) = geometry.view.markings[index], pixels[index]
        primitives.text(marking.label, x, y - 16 * scale, 10 * scale, primitives.paler(_colour(marking)))


def forget() -> None:
    """Drop the cached geometry and its GPU batch."""
    _cached.clear()


def _colour(marking: RoleMarking) -> primitives.Colour:
    return primitives.team_colour(marking.team) if marking.team else _COLOURS[marking.role]


def _geometry(context: Context) -> _RoleGeometry:
    view = scene_summary.view(context)
    return _cached.get(None, view, lambda: _build_geometry(view, walkable.chosen_unit(context, view)))


def _build_geometry(view: SceneSummary, unit: RoleMarking | None) -> _RoleGeometry:
    markings = view.markings
    labels = {label: index for index, label in enumerate(dict.fromkeys(m.label for m in markings))}
    feet, radii, colours = _rings(markings)
    return _RoleGeometry(
        view=view,
        by_uid={marking.member or marking.uid: marking for marking in markings},
        points=np.array([(*marking.position, marking.height) for marking in markings]).reshape(-1, 3),
        uids=np.array([marking.uid for marking in markings], int),
        labels=list(labels),
        label=np.array([labels[marking.label] for marking in markings], int),
        outlines=_outlines(view, unit.body[1] if unit and unit.body else np.inf),
        feet=feet,
        radii=radii,
        colours=colours,
    )


def _rings(markings: list[RoleMarking]) -> tuple[Floats, Floats, Floats]:
    """The positions, radii and colours of the rings of all round shapes and of every army member."""
    round_ones = [(m, m.shape) for m in markings if m.shape and _is_ring(m.shape)]
    feet = [[(*m.position, m.height)] if m.army is None else m.army for m, _ in round_ones]
    counts = list(map(len, feet))
    colours = np.array([primitives.faded(_colour(m), OPACITY) for m, _ in round_ones], np.float32).reshape(
        -1, 4
    )
    radii = np.array([shape.radius for _, shape in round_ones], float)
    return np.concatenate([np.zeros((0, 3)), *feet]), radii.repeat(counts), colours.repeat(counts, axis=0)


def _is_ring(shape: Footprint) -> bool:
    return bool(shape.radius) and not (shape.clearance or shape.floors)


def _outlines(view: SceneSummary, unit_height: float) -> primitives.Lines:
    segments: list[Floats] = [np.zeros((0, 2, 3))]
    colours = [np.zeros((0, 4))]
    for marking in view.markings:
        for lines, opacity in (*_footprints(marking, unit_height, view.ground), *_directions(marking, view)):
            segments.append(lines)
            colours.append(np.tile(primitives.faded(_colour(marking), opacity), (len(lines), 1)))
    return primitives.Lines(np.concatenate(segments), np.concatenate(colours))


def _footprints(
    marking: RoleMarking, unit_height: float, ground: Ground | None
) -> Iterator[tuple[Floats, float]]:
    """Yield the segments [S, 2, 3] and the opacity of each footprint that the game gets, but for a ring.

    A part that a unit of this height passes under is drawn faintly, up where it hangs.
    """
    for part in footprints_of(marking.shape) if marking.shape else ():
        if part is marking.shape and _is_ring(part):
            continue
        z = np.nan_to_num(z_of(part.position), nan=np.clip(marking.height, *part.floors or (-np.inf, np.inf)))
        if ground and not marking.member:  # an origin may be far above the floor, but not an instance's
            z = ground.height_at(np.array([complex(*part.position[:2])]), np.array([z]))[0]
        overhead = part.clearance if part.clearance and part.clearance >= unit_height else 0
        round_or_box = (
            primitives.rims((0, 0), part.radius)[0] if part.radius else np.multiply(part.size or 0, _BOX)
        )
        for outline in part.outlines or [round_or_box]:
            points = to_pairs(to_points(outline) * np.exp(1j * part.angle)) + part.position[:2]
            lines = np.stack([points, np.roll(points, 1, axis=0)], axis=1)
            yield _at_height(lines, z + overhead), FAINT if overhead else OPACITY


def _directions(marking: RoleMarking, view: SceneSummary) -> Iterator[tuple[Floats, float]]:
    """The same for a facing arrow, a unit's route and the way to a rally point."""
    if marking.rally and marking.rally[:2] != marking.position:
        way = to_points([marking.position, marking.rally[:2]])
        lines = _at_height(_route(way, abs(way[1] - way[0]) / 40), marking.height)
        if view.ground:
            points = to_points(lines[..., :2].reshape(-1, 2))
            lines[..., 2] = view.ground.height_at(points, np.full(len(points), marking.height)).reshape(-1, 2)
        yield lines, OPACITY
    if marking.heading is None or not (radius := marking.shape and marking.shape.radius):
        return
    angles = marking.heading + np.array([-0.5, 0, 0.5])
    tip = marking.position + radius * (np.array([np.cos(angles), np.sin(angles)]) * (1, 1.5, 1)).T
    yield _at_height(np.array([tip[:2], tip[1:]]), marking.height), OPACITY
    if marking.route:
        route = to_points([place[:2] for place in marking.route])
        lines = _at_height(_route(route, radius), marking.height)
        if view.ground:  # each point is on the floor of the route's nearest corner
            points = to_points(lines[..., :2].reshape(-1, 2))
            z = np.nan_to_num([z_of(place) for place in marking.route], nan=marking.height)
            nearest = np.abs(points[:, None] - route).argmin(axis=1)
            lines[..., 2] = view.ground.height_at(points, z[nearest]).reshape(-1, 2)
        yield lines, OPACITY


def _at_height(flat: Floats, z: float) -> Floats:
    return np.dstack([flat, np.full(flat.shape[:2], z)])


def _route(route: Points, size: float) -> Floats:
    """The segments [S, 2, 2] of a route, and of arrowheads that show its direction."""
    along = np.append(0, np.abs(np.diff(route)).cumsum())
    at = (np.arange(ARROWS) + 0.5) / ARROWS * along[-1]
    tips, legs = np.interp(at, along, route), np.diff(route)[along.searchsorted(at) - 1]
    barbs = [tips - size * np.exp(1j * (np.angle(legs) + turn)) for turn in (-0.5, 0.5)]
    starts, ends = np.concatenate([route[:-1], tips, tips]), np.concatenate([route[1:], *barbs])
    return np.stack([to_pairs(starts), to_pairs(ends)], axis=1)
