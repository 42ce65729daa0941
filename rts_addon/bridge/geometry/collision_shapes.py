"""Derives the 2D collision shape of one static object (obstacle, Job Factory or store) from its triangles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.base.geometry2d import to_points
from ...core.navigation.geometry.footprint import Polygons, footprint, footprints_by_height
from ...core.navigation.geometry.level import Footprint, Obstacle
from ...core.navigation.ground.ground import Ground
from ...core.navigation.ground.mesh_ground import MeshGround
from ...core.navigation.ground.storeys import storeys_along

# Fractions of a unit's height.
ANKLE, WAIST = 0.05, 0.4
HIGHEST_THRESHOLD = 0.75  # whatever the step height, so that some of a wall is left to block
POOR_FIT = 0.25  # a site whose disc overshoots a side by more than this gets outlines
_DIRECTIONS = np.exp(2j * np.pi * np.arange(32) / 32)


@dataclass(frozen=True)
class UnitBuild:
    """The heights of a scene's units and their step height, which decide what parts of an obstacle block."""

    usual_height: float
    heights: tuple[float, ...]  # the distinct ones, sorted
    step_height: float


def disc(origin: Sequence[float], triangles: Floats, unit_height: float) -> Obstacle:
    """The disc that bounds the low part of an object: a tree's trunk, not its crown."""
    low = _low_part(origin, triangles, unit_height)[0]
    centre = (low.min(axis=0) + low.max(axis=0)) / 2
    radius = max(float(np.hypot(*(low - centre).T).max()), ANKLE * unit_height)
    return Obstacle(
        (round(float(centre[0]), 5), round(float(centre[1]), 5)), radius=max(round(radius, 5), 1e-3)
    )


def site(origin: Sequence[float], triangles: Floats, unit_height: float, slack: float = POOR_FIT) -> Obstacle:
    """The disc of a site. If it overshoots by over `slack` unit heights, its one part is the outline."""
    bound = disc(origin, triangles, unit_height)
    low, base, top = _low_part(origin, triangles, unit_height)
    hull = np.unique(to_points(low - bound.position))
    nearest_side = min((hull * direction).real.max() for direction in _DIRECTIONS)
    if (bound.radius or 0) - nearest_side <= slack * unit_height:
        return bound
    local = triangles - (*bound.position, base)
    if not (outlines := footprint(local, -ANKLE * unit_height, max(top - base, ANKLE * unit_height))):
        return bound
    outlines = tuple(tuple((round(x, 5), round(y, 5)) for x, y in outline) for outline in outlines)
    radius = max(float(np.abs(to_points(outline)).max()) for outline in outlines)
    part = Footprint(bound.position, outlines=outlines)
    return replace(bound, radius=round(radius + 1e-5, 5), parts=(part,))


def site_outlines(shape: Obstacle) -> Polygons | None:
    """The outlines of a shape that `site` has made, relative to its position."""
    part = shape.parts[0] if shape.parts else None
    return part.outlines if part and part.position == shape.position and not part.clearance else None


def as_outlines(shape: Obstacle) -> Obstacle:
    """A shape that `site` has made, as outlines. A disc becomes a polygon."""
    ring = np.round((shape.radius or 0) * _DIRECTIONS[::2], 5).tolist()
    return Obstacle(shape.position, outlines=site_outlines(shape) or (tuple((p.real, p.imag) for p in ring),))


def obstacle(
    origin: Sequence[float], triangles: Floats, build: UnitBuild, land: Ground | None
) -> Obstacle | None:
    """The object's outlines for each floor and each height of unit, or None if it is in nobody's way.

    Without `land`, the ground is taken to be level with the object's base.
    """
    x, y, _ = origin
    triangles = triangles[np.isfinite(triangles).all(axis=(1, 2))]
    if not len(triangles):
        return None
    floors = list(_floor_heights(origin, triangles, land))
    home = np.argmin([abs((triangles[..., 2] - z).min()) for _, z in floors])  # the one that it stands on
    found = []
    for number, (limits, z) in enumerate(floors):
        local = triangles - (x, y, 0)
        local[..., 2] -= z
        low = _lowest_in_the_way(local, build, bool(number == home))
        found += [
            Footprint((x, y), outlines=outlines, floors=limits, clearance=clearance)
            for clearance, outlines in footprints_by_height(local, low, build.heights)
        ]
    return joined(found)


def joined(footprints: Sequence[Footprint]) -> Obstacle | None:
    """One obstacle of these footprints."""
    if not footprints:
        return None
    first = {each.name: getattr(footprints[0], each.name) for each in fields(Footprint)}
    return Obstacle(**first, parts=tuple(footprints[1:]) or None)


def on_floor(shape: Obstacle, z: float) -> Obstacle:
    """The obstacle, blocking only the floor that is nearest to z."""
    parts = tuple(replace(part, position=(*part.position[:2], z)) for part in shape.parts or ())
    return replace(shape, position=(*shape.position[:2], z), parts=parts or None)


def without_faces(obj: Object) -> Obstacle:
    """A disc for an object with no faces, from an empty's display size or else its dimensions."""
    drawn = obj.empty_display_size * max(obj.matrix_world.to_scale()[:2])
    radius = float(drawn if obj.type == "EMPTY" else max(obj.dimensions.xy) / 2)
    x, y, _ = obj.matrix_world.translation
    return Obstacle((x, y), radius=max(radius, 1e-3))


def base_height(origin: float, low: float, high: float) -> float:
    """The height at which an object meets the ground: its lowest point, or its origin if roots lie below."""
    return float(origin if low <= origin <= low + (high - low) / 4 else low)


def _low_part(origin: Sequence[float], triangles: Floats, unit_height: float) -> tuple[Floats, float, float]:
    """The vertices [n, 2] below a unit's waist, and the heights between which that part lies."""
    points = triangles.reshape(-1, 3)
    z = points[:, 2]
    base = base_height(origin[2], z.min(), z.max())
    top = base + min(WAIST * unit_height, (z.max() - base) / 2 + 1e-6)
    return points[z <= top, :2] if (z <= top).any() else points[:, :2], base, top


def _floor_heights(
    origin: Sequence[float], triangles: Floats, land: Ground | None
) -> Iterator[tuple[tuple[float, float] | None, Floats | float]]:
    """Yield each storey at the object: its limits, if there are several, and its height [T, 3] by corner."""
    z = triangles[..., 2]
    if not land:
        yield None, base_height(origin[2], z.min(), z.max())
        return
    plan = to_points(triangles[..., :2]).reshape(-1, 3)
    points, corner = np.unique(plan.ravel(), return_inverse=True)
    if isinstance(land, MeshGround) and land.layers > 1:
        storeys = storeys_along(land, plan.ravel(), np.roll(plan, 1, axis=1).ravel())
        for storey in storeys:
            yield (storey.low, storey.high), storey.heights(land, points)[corner].reshape(-1, 3)
        if storeys:
            return
    heights = land.height_at(points)
    if (buried := heights > z.max()).any() and not buried.all():  # as the end of a fence is, in a cliff
        heights[buried] = np.median(heights[~buried])
    yield None, heights[corner].reshape(-1, 3)


def _lowest_in_the_way(triangles: Floats, build: UnitBuild, stands_here: bool) -> float:
    """The height over a floor from which an object blocks.

    Units step over a threshold, which is a level face below the step height. A rock or a heap has none, and
    blocks from the ankle up.
    """
    ankle, tops = ANKLE * min(build.usual_height, build.heights[0]), triangles[..., 2].max(axis=1)
    step = min(build.step_height, HIGHEST_THRESHOLD * build.heights[0]) + ankle / 100
    if tops.max() <= max(step, 2 * ankle) and stands_here:  # tagged all the same, as a pond is, so it blocks
        return min(ankle, float(tops.max()) - ankle)
    low = triangles[(tops > ankle) & (tops <= step)]
    normals = np.cross(low[:, 1] - low[:, 0], low[:, 2] - low[:, 0])
    has_threshold = (np.abs(normals[:, 2]) > np.hypot(normals[:, 0], normals[:, 1])).any()
    return step if has_threshold else min(ankle, step)
