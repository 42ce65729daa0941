"""The exact shape of one object: that which it was imported with, or else that of its triangles."""

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.navigation.geometry.level import Obstacle
from ...core.navigation.ground.ground import Ground
from ..scatter.entities import ScatteredEntity
from ..storage import imported_values
from . import collision_shapes
from .collision_shapes import UnitBuild

BuildingShape = tuple[Obstacle, tuple[float, float]]  # its footprint, and the heights of its base and top


def site_of(obj: Object, triangles: Floats, unit_height: float) -> Obstacle:
    """The shape that a unit walks up to."""
    if (known := _imported_shape(obj, triangles)) and known.radius:
        return known
    if not len(triangles):
        return collision_shapes.without_faces(obj)
    return collision_shapes.site(obj.matrix_world.translation[:], triangles, unit_height)


def building_of(obj: Object, triangles: Floats, unit_height: float) -> BuildingShape:
    triangles, origin = triangles[np.isfinite(triangles).all(axis=(1, 2))], obj.matrix_world.translation[:]
    if not len(triangles):
        return collision_shapes.as_outlines(collision_shapes.without_faces(obj)), (
            origin[2],
            origin[2] + unit_height,
        )
    low, high = float(triangles[..., 2].min()), float(triangles[..., 2].max())
    shape = _imported_shape(obj, triangles)
    if not shape or shape.radius or shape.parts or shape.clearance:  # which no building has
        shape = collision_shapes.as_outlines(collision_shapes.site(origin, triangles, unit_height, slack=-1))
    return shape, (round(collision_shapes.base_height(origin[2], low, high), 4), high)


def footprint_of(obj: Object, triangles: Floats, build: UnitBuild, land: Ground | None) -> Obstacle | None:
    """The obstacle that the object makes, or None if it is in no unit's way."""
    if known := _imported_shape(obj, triangles):
        return known
    origin = obj.matrix_world.translation[:]
    if len(triangles):
        return collision_shapes.obstacle(origin, triangles, build, land)
    shape = collision_shapes.without_faces(obj)
    return collision_shapes.on_floor(shape, origin[2]) if land and land.layers > 1 else shape


def _imported_shape(obj: Object, triangles: Floats) -> Obstacle | None:
    """The exact shape that the object was imported with, unless something was parented to it since."""
    known = None if isinstance(obj, ScatteredEntity) else imported_values.recall(obj, Obstacle)
    return known if known and len(triangles) == len(obj.data.loop_triangles) else None
