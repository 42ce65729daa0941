"""Measures a unit's model: its height, radius, foot position and yaw, and the default stats that follow."""

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.scenario.entities import VISION_IN_RADII, VISION_IN_RANGES
from ..blender.hierarchy import UNIT_ROLES, Part, armature_of, role_of
from ..blender.meshes import SHAPED_TYPES, transformed, vertices
from ..protocols import UnitTypeProperties

FORWARD_ANGLES = {"-Y": -math.pi / 2, "Y": math.pi / 2, "X": 0.0, "-X": math.pi}
HEIGHT_WITHOUT_GEOMETRY = 2.0
RADIUS_PER_HEIGHT = 0.25
SPEED_PER_HEIGHT = 1.25
MAX_REST_POSE_RATIO = 1.6  # a rest pose that is too tall or too short by this factor is not trusted


@dataclass(frozen=True)
class ModelSize:
    """The measurements of one unit's model, in world space."""

    feet: tuple[float, float, float]  # in the world
    yaw: float  # of the top object
    height: float
    fitting_radius: float

    def stats(self, unit_type: UnitTypeProperties | None) -> dict[str, float]:
        """Radius, height, speed and vision: the unit type's own, or this size's where they are 0."""
        radius = getattr(unit_type, "radius", 0) or self.fitting_radius
        natural = SPEED_PER_HEIGHT * max(self.height, 2 * self.fitting_radius)
        if unit_type and unit_type.gait_speed:
            natural = unit_type.gait_speed * self.height
        reach = unit_type.range if unit_type and unit_type.attack == "RANGED" else 0
        sight = max(_two_digits(VISION_IN_RADII * radius), VISION_IN_RANGES * reach)
        return {
            "radius": max(radius, 1e-3),
            "height": getattr(unit_type, "height", 0) or float(f"{self.height:.4g}"),
            "speed": getattr(unit_type, "speed", 0) or _two_digits(natural),
            "vision": getattr(unit_type, "vision", 0) or sight,
        }

    def heading(self, unit_type: UnitTypeProperties | None) -> float:
        """The direction in which the unit faces, in radians from +X."""
        return self.yaw + FORWARD_ANGLES[unit_type.forward if unit_type else "-Y"]

    def frame(self, unit_type: UnitTypeProperties | None) -> Matrix:
        """The unit's local frame as a world matrix: at its feet, with +X ahead."""
        return Matrix.Translation(self.feet) @ Matrix.Rotation(self.heading(unit_type), 4, "Z")


def yaw_of(matrix: Matrix) -> float:
    """The twist about Z, which stays meaningful for a rig that was imported lying on its back."""
    rotation = matrix.to_quaternion()
    if matrix.is_negative:  # a mirrored unit faces where its unmirrored twin does
        rotation = (matrix @ Matrix.Scale(-1, 4, (1, 0, 0))).to_quaternion()
    return math.remainder(2 * math.atan2(rotation.z, rotation.w), math.tau)


def measure(parts: list[Part]) -> ModelSize:
    """Measure a unit at rest, corrected if Auto Wire found that its clips stand it up or scale it."""
    size, top = measure_at_rest(parts), parts[0].obj
    unit_type = top.rts.unit_type if role_of(top) in UNIT_ROLES else None
    if not unit_type or not unit_type.posed_size[0]:
        return size
    height, radius, soles = (share * size.height for share in unit_type.posed_size)
    x, y, z = size.feet
    return ModelSize((x, y, z + soles), size.yaw, height, _two_digits(radius))


def posed_size(points: Floats, at_rest: ModelSize) -> tuple[float, float, float]:
    """The height, radius and sole level of posed vertices, as multiples of the rest height.

    Returns zeros if the rest pose is a fair guide.
    """
    width, depth, height = np.ptp(points, axis=0) / at_rest.height
    if not height or 1 / MAX_REST_POSE_RATIO < height < MAX_REST_POSE_RATIO:
        return 0, 0, 0
    return height, _radius(width, depth, height), points[:, 2].min() / at_rest.height


def measure_at_rest(parts: list[Part]) -> ModelSize:
    """Measure the undeformed meshes, so that the current frame makes no difference."""
    top = parts[0].obj.matrix_world
    yaw = yaw_of(top)
    shaped = [part for part in parts if part.obj.type in SHAPED_TYPES and part.shown]
    # Weapons swing with the pose, so they are left out.
    body = [
        p for p in shaped if p.obj.parent_type != "BONE" and (p.is_root or p.parent is not None)
    ] or shaped
    upright = Matrix.Translation(top.translation) @ Matrix.Rotation(yaw, 4, "Z")
    points = [transformed(_rest_corners(part.obj), upright.inverted() @ part.matrix) for part in body]
    if not points or np.ptp(np.concatenate(points), axis=0).max() < 1e-4:
        height = HEIGHT_WITHOUT_GEOMETRY * (max(top.to_scale()) or 1)
        return ModelSize(top.translation[:], yaw, height, _two_digits(RADIUS_PER_HEIGHT * height))
    low, high = np.concatenate(points).min(axis=0), np.concatenate(points).max(axis=0)
    width, depth, height = (high - low).tolist()
    height = max(height, 0.1 * max(width, depth))
    # The origin is trusted where it is plausible: under the body, and about level with the soles.
    slack = 0.15 * height
    x, y = (0, 0) if (low[:2] <= slack).all() and (high[:2] >= -slack).all() else (low[:2] + high[:2]) / 2
    feet = transformed(np.array([[x, y, 0 if abs(low[2]) <= slack else low[2]]]), upright)[0].tolist()
    return ModelSize(tuple(feet), yaw, height, _two_digits(_radius(width, depth, height)))


def ground_boxes(parts: list[Part]) -> list[Floats]:
    """The corners [8, 2] of each shaped part's bounding box, seen from above."""
    shaped = [part for part in parts if part.obj.type in SHAPED_TYPES]
    return [transformed(np.array(part.obj.bound_box), part.matrix)[:, :2] for part in shaped]


def _radius(width: float, depth: float, height: float) -> float:
    """A radius from the narrower side, since a unit needs no room for outstretched arms or a tail."""
    return max(RADIUS_PER_HEIGHT * height, min(width, depth) / 2)


def _rest_corners(obj: Object) -> Floats:
    """The corners of the object's local bounding box, before any armature deforms it."""
    if obj.type != "MESH" or not armature_of(obj) or not obj.data.vertices:
        return np.array(obj.bound_box)
    points = vertices(obj.data)
    return np.array(np.meshgrid(*zip(points.min(axis=0), points.max(axis=0), strict=True))).reshape(3, -1).T


def _two_digits(value: float) -> float:
    return float(f"{value:.2g}")
