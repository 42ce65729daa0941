"""Measures a unit's model: its height, radius, length, foot position and yaw, and the stats that follow."""

import math
from dataclasses import dataclass, replace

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
LONG = 2.3  # radii: a shorter body is as good as a disc
BULKY = 0.05  # of the largest part's volume. A slighter one, such as a gun barrel, is not part of the hull
OFF_CENTRE = 0.08  # of a long body's length or width: with its origin further off, it turns about its middle
DRAUGHT = 0.15  # of a boat's height or beam, whichever is less


@dataclass(frozen=True)
class ModelSize:
    """The measurements of one unit's model, in world space."""

    feet: tuple[float, float, float]  # in the world
    yaw: float  # of the top object
    height: float
    fitting_radius: float
    # The lowest and highest corner of its bulky parts, from the feet and along the top object's axes.
    hull: tuple[tuple[float, ...], tuple[float, ...]] = (0, 0, 0), (0, 0, 0)
    origin_z: float = 0  # of the top object, over the feet at rest
    bottom_z: float = 0  # of the lowest point, likewise
    is_mirrored: bool = False

    def length(self, unit_type: UnitTypeProperties | None) -> float:
        """From nose to tail, or 0 for a body that is round or stands upright on legs."""
        if not unit_type or (unit_type.locomotion == "LEGS" and not unit_type.body_length):
            return 0
        along = int("Y" in unit_type.forward)
        length = unit_type.body_length * self.height or self.hull[1][along] - self.hull[0][along]
        return float(f"{length:.3g}") if length > LONG * self.fitting_radius else 0

    def stats(self, unit_type: UnitTypeProperties | None) -> dict[str, float]:
        """The stats that follow from a size: the unit type's own, or this size's where they are 0."""
        radius = getattr(unit_type, "radius", 0) or self.fitting_radius
        natural = SPEED_PER_HEIGHT * max(self.height, 2 * self.fitting_radius)
        if unit_type and unit_type.gait_speed:
            natural = unit_type.gait_speed * self.height
        reach = unit_type.range if unit_type and unit_type.attack == "RANGED" else 0
        sight = max(_two_digits(VISION_IN_RADII * radius), VISION_IN_RANGES * reach)
        length = getattr(unit_type, "length", 0) or self.length(unit_type)
        circle = unit_type.boat_turning_radius if unit_type and unit_type.locomotion == "WATER" else 0
        return {
            "length": float(f"{length:.6g}"),
            "turning_radius": float(f"{getattr(unit_type, 'turning_radius', 0) or circle * length:.6g}"),
            "radius": max(radius, 1e-3),
            "height": getattr(unit_type, "height", 0) or float(f"{self.height:.4g}"),
            "speed": getattr(unit_type, "speed", 0) or _two_digits(natural),
            "vision": getattr(unit_type, "vision", 0) or sight,
        }

    def heading(self, unit_type: UnitTypeProperties | None) -> float:
        """The direction in which the unit faces, in radians from +X."""
        return self.yaw + (self.angle_of(unit_type.forward, unit_type) if unit_type else FORWARD_ANGLES["-Y"])

    def angle_of(self, axis: str, unit_type: UnitTypeProperties) -> float:
        """The angle from `yaw` to one of the model's axes. `yaw_of` takes any mirroring to be along X.

        The Forward of a unit type from before format 4 names an axis of the unmirrored twin.
        """
        is_reversed = self.is_mirrored and "X" in axis and unit_type.file_format >= 4
        return FORWARD_ANGLES[axis] + math.pi * is_reversed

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
    if not unit_type:
        return size
    if not unit_type.posed_size[0]:
        return (
            size
            if unit_type.locomotion == "LEGS" and not unit_type.body_length
            else _centred(size, unit_type)
        )
    height, radius, soles = (share * size.height for share in unit_type.posed_size)
    x, y, z = size.feet
    return ModelSize((x, y, z + soles), size.yaw, height, _two_digits(radius), is_mirrored=size.is_mirrored)


def _centred(size: ModelSize, unit_type: UnitTypeProperties) -> ModelSize:
    """Move the feet under the middle of a long body, to the bottom of a vehicle, or to a waterline."""
    low, high = np.array(size.hull)
    middle, (width, depth, height) = (low + high) / 2, high - low
    shift = np.where(np.abs(middle) > OFF_CENTRE * (high - low), middle, 0)
    shift[2] = 0
    if unit_type.locomotion == "WATER":
        is_marked = 0.02 * height < size.origin_z - low[2] < 0.45 * height  # the origin is at the waterline
        shift[2] = size.origin_z if is_marked else low[2] + DRAUGHT * min(width, depth, height)
    elif unit_type.locomotion in ("WHEELS", "TRACKS"):
        shift[2] = size.bottom_z
    feet = np.add(size.feet, np.array(Matrix.Rotation(size.yaw, 3, "Z")) @ shift)
    hull = tuple((low - shift).tolist()), tuple((high - shift).tolist())
    return replace(size, feet=tuple(feet.tolist()), hull=hull)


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
        return ModelSize(
            top.translation[:],
            yaw,
            height,
            _two_digits(RADIUS_PER_HEIGHT * height),
            is_mirrored=top.is_negative,
        )
    low, high = np.concatenate(points).min(axis=0), np.concatenate(points).max(axis=0)
    width, depth, height = (high - low).tolist()
    height = max(height, 0.1 * max(width, depth))
    # The origin is trusted where it is plausible: under the body, and about level with the soles.
    slack = 0.15 * height
    x, y = (0, 0) if (low[:2] <= slack).all() and (high[:2] >= -slack).all() else (low[:2] + high[:2]) / 2
    own = np.array([x, y, 0 if abs(low[2]) <= slack else low[2]])
    feet = transformed(own[None], upright)[0].tolist()
    volumes = [np.prod(np.ptp(corners, axis=0)) for corners in points]
    bulk = np.concatenate(
        [each for each, v in zip(points, volumes, strict=True) if v >= BULKY * max(volumes)]
    )
    hull = tuple((bulk.min(axis=0) - own).tolist()), tuple((bulk.max(axis=0) - own).tolist())
    radius = _two_digits(_radius(width, depth, height))
    return ModelSize(
        tuple(feet), yaw, height, radius, hull, -float(own[2]), float(low[2] - own[2]), top.is_negative
    )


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
