"""Measures the ground that an object with the role Area covers: a disc, or a box that is turned with it."""

import math

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.scenario.triggers import Area
from ..blender.meshes import SHAPED_TYPES, transformed, vertices
from ..rig.size import yaw_of
from ..storage import imported_values
from ..storage.from_properties import LEAST_LENGTH, typed

ROUNDNESS = 0.95  # a shape is a disc if it is at least this share as wide one way as any other
_DIRECTIONS = np.exp(1j * np.arange(16) * math.tau / 16)
_CUBE = np.array(np.meshgrid(*[(-1.0, 1.0)] * 3)).reshape(3, -1).T


def area_of(obj: Object, has_floors: bool) -> Area:
    """Return the object's area. Where floors overlap, that covers only the one at its foot."""
    if not obj.rts.radius and (known := imported_values.recall(obj, Area)):
        return known
    matrix = obj.matrix_world
    origin, yaw = matrix.translation, yaw_of(matrix)
    is_shaped = obj.type in SHAPED_TYPES
    points = _CUBE * obj.empty_display_size
    if is_shaped:
        points = vertices(obj.data) if obj.type == "MESH" and obj.data.vertices else np.array(obj.bound_box)
    local = transformed(points, Matrix.Rotation(-yaw, 4, "Z") @ Matrix.Translation(-origin) @ matrix)
    low, high = local.min(axis=0), local.max(axis=0)
    middle, (width, depth, _) = complex(*(low + high)[:2] / 2), np.maximum(high - low, LEAST_LENGTH).tolist()
    centre = complex(*origin[:2]) + middle * complex(math.cos(yaw), math.sin(yaw))
    z = (round(origin.z + (float(low[2]) if is_shaped else 0), 4),) if has_floors else ()
    position = (round(centre.real, 4), round(centre.imag, 4), *z)
    if is_shaped:
        reach = ((local[:, 0] + 1j * local[:, 1] - middle)[:, None] * _DIRECTIONS).real.max(axis=0)
        is_round = reach.min() >= ROUNDNESS * reach.max()
    else:
        is_round = obj.empty_display_type != "CUBE" and min(width, depth) >= ROUNDNESS * max(width, depth)
    if obj.rts.radius or is_round:
        return Area(position, max(typed(obj.rts.radius or max(width, depth) / 2), LEAST_LENGTH))
    return Area(position, size=(typed(width), typed(depth)), angle=round(yaw, 6))
