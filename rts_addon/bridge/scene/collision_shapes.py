"""Derives the 2D collision shape of one static object (obstacle, Job Factory or store) from its triangles."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.base.geometry2d import to_points
from ...core.navigation.geometry.footprint import footprint
from ...core.navigation.geometry.level import Obstacle
from ...core.navigation.ground.ground import Ground

# Fractions of a unit's height. What is lower is stepped over, and what is higher is walked under.
ANKLE, WAIST, HEAD = 0.05, 0.4, 0.9


def disc(origin: Sequence[float], triangles: Floats, unit_height: float) -> Obstacle:
    """The disc that a unit walks up to. It bounds only the low part: a tree's trunk, not its crown."""
    points = triangles.reshape(-1, 3)
    base = _base_height(origin, points)
    low = points[points[:, 2] <= base + min(WAIST * unit_height, (points[:, 2].max() - base) / 2 + 1e-6), :2]
    low = low if len(low) else points[:, :2]
    centre = (low.min(axis=0) + low.max(axis=0)) / 2
    radius = max(float(np.hypot(*(low - centre).T).max()), ANKLE * unit_height)
    return Obstacle(
        (round(float(centre[0]), 5), round(float(centre[1]), 5)), radius=max(round(radius, 5), 1e-3)
    )


def obstacle(
    origin: Sequence[float], triangles: Floats, unit_height: float, land: Ground | None
) -> Obstacle | None:
    """The outline of the geometry between a unit's ankle and head, or None if there is none.

    Without `land`, the ground is taken to be level with the object's base.
    """
    x, y, _ = origin
    points = triangles.reshape(-1, 3).copy()
    points[:, 2] -= land.height_at(to_points(points[:, :2])) if land else _base_height(origin, points)
    points[:, :2] -= x, y
    # Something flat that was tagged all the same, such as a pond, is meant to block.
    low = min(ANKLE * unit_height, points[:, 2].max() - ANKLE * unit_height)
    outlines = footprint(points.reshape(-1, 3, 3), low, HEAD * unit_height)
    return Obstacle((x, y), outlines=outlines) if outlines else None


def without_faces(obj: Object) -> Obstacle:
    """A disc for an object with no faces, from an empty's display size or else its dimensions."""
    drawn = obj.empty_display_size * max(obj.matrix_world.to_scale()[:2])
    radius = float(drawn if obj.type == "EMPTY" else max(obj.dimensions.xy) / 2)
    x, y, _ = obj.matrix_world.translation
    return Obstacle((x, y), radius=max(radius, 1e-3))


def _base_height(origin: Sequence[float], points: Floats) -> float:
    """The height at which an object meets the ground: its lowest point, or its origin if roots lie below."""
    low, high = points[:, 2].min(), points[:, 2].max()
    return float(origin[2] if low <= origin[2] <= low + (high - low) / 4 else low)
