"""Approximate ground footprints for many instances of one model, such as the trees of a forest.

Measuring thousands one by one would take seconds. Instead each instance's scale and tilt are quantized to a
standard pose, and the model is measured once for each pose. The instance takes that shape, rotated and
stretched to fit.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.base.arrays import Floats
from ...core.base.geometry2d import to_points
from ...core.navigation.geometry.contours import area
from ...core.navigation.geometry.level import Footprint, Obstacle
from ...core.navigation.layers.obstacle_layers import footprints_of
from ..blender.caches import Cache, file_cache
from ..blender.surface import Surface
from . import collision_shapes
from .collision_shapes import UnitBuild

SIZE_STEPS, TILT_STEPS = 4, 2  # quantization steps per doubling of scale, and per unit of an axis
MIN_DISC_FILL = 0.75  # a footprint that fills this much of its bounding disc becomes that disc
SMALL_RADIUS = 0.25  # in unit heights: a footprint up to this radius always becomes a disc
MAX_CACHED = 4096

_measured: Cache[Hashable, Obstacle | None] = file_cache(Cache(MAX_CACHED))  # the key says all: no stamp


@dataclass(frozen=True, eq=False)
class ModelInstance:
    """One placed instance of a model: its world matrix [4, 4], and its meshes with theirs."""

    matrix: Floats
    pieces: Sequence[tuple[Surface, Floats]]


def sites(instances: list[ModelInstance], unit_height: float) -> list[Any]:
    """For each instance, the shape that it has as a Job Factory or a store."""
    return _shapes(instances, unit_height, None)


def footprints(instances: list[ModelInstance], build: UnitBuild) -> list[Obstacle | None]:
    """For each instance, the obstacle that it makes, assuming level ground at its base.

    A tilted instance gets a disc, which costs far less than an outline.
    """
    return _shapes(instances, build.usual_height, build)


def _shapes(
    instances: list[ModelInstance], unit_height: float, build: UnitBuild | None
) -> list[Obstacle | None]:
    """The shapes of obstacles, or without a `build` those of sites."""
    if not instances:
        return []
    matrix = np.array([instance.matrix for instance in instances], float)
    poses = _standard_poses(matrix[:, :3, :3])
    stretch = (matrix[:, :3, :3] @ np.linalg.pinv(poses))[:, :2, :2]
    alike = defaultdict(list)
    for index, (instance, pose) in enumerate(zip(instances, poses, strict=True)):
        alike[_model_key(instance), pose.tobytes(), unit_height, build].append(index)
    shapes: list[Obstacle | None] = [None] * len(instances)
    for key, indices in alike.items():
        measure = partial(_measure, instances[indices[0]], poses[indices[0]], unit_height, build)
        if model := _measured.get(key, None, measure):
            placed = _placed(model, stretch[indices], matrix[indices, :2, 3])
            for index, shape in zip(indices, placed, strict=True):
                shapes[index] = shape
    return shapes


def _standard_poses(axes: Floats) -> Floats:
    """Quantize the scale and tilt of matrices [n, 3, 3], and remove their rotation about the vertical."""
    size = np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)
    unit = axes / size
    flat = unit[:, 0] + 1j * unit[:, 1]
    level = flat[np.arange(len(flat)), (np.abs(flat) * (2, 1.5, 1)).argmax(axis=1)]
    flat *= np.exp(-1j * np.angle(level))[:, None]
    tilt = np.round(np.stack([flat.real, flat.imag, unit[:, 2]], axis=1) * TILT_STEPS) + 0.0
    tilt /= np.maximum(np.linalg.norm(tilt, axis=1, keepdims=True), 1)
    return tilt * 2 ** (np.round(np.log2(size) * SIZE_STEPS) / SIZE_STEPS)


def _arrangement(instance: ModelInstance) -> Floats:
    """The pieces' matrices [pieces, 4, 4], in the instance's own space."""
    local = np.linalg.pinv(instance.matrix) @ np.array([place for _, place in instance.pieces], float)
    return np.round(local, 3) + 0.0  # which turns -0.0 into 0.0, so that equal matrices have equal bytes


def _model_key(instance: ModelInstance) -> Hashable:
    """A cache key that is equal for instances with the same meshes in the same arrangement."""
    is_plain = all(place is instance.matrix for _, place in instance.pieces)
    return *(surface.digest for surface, _ in instance.pieces), is_plain or _arrangement(instance).tobytes()


def _measure(
    instance: ModelInstance, pose: Floats, unit_height: float, build: UnitBuild | None
) -> Obstacle | None:
    if not instance.pieces:
        return None
    matrix = np.eye(4)
    matrix[:3, :3] = pose
    placed = zip(instance.pieces, matrix @ _arrangement(instance), strict=True)
    triangles = np.concatenate([surface.triangles(place) for (surface, _), place in placed])
    if np.count_nonzero(pose[2]) > 1:
        return collision_shapes.disc((0, 0, 0), triangles, unit_height)
    if not build:
        return collision_shapes.site((0, 0, 0), triangles, unit_height)
    shape = collision_shapes.obstacle((0, 0, 0), triangles, build, None)
    return shape and collision_shapes.joined(
        [_simplified(each, unit_height) for each in footprints_of(shape)]
    )


def _simplified(shape: Footprint, unit_height: float) -> Footprint:
    """The footprint, as a disc if it is small or round."""
    loops = list(map(to_points, shape.outlines or ()))
    corners = np.concatenate(loops)
    middle = complex(corners.real.min() + corners.real.max(), corners.imag.min() + corners.imag.max()) / 2
    radius = float(np.abs(corners - middle).max())
    if radius > SMALL_RADIUS * unit_height and sum(map(area, loops)) < MIN_DISC_FILL * np.pi * radius**2:
        return shape
    return Footprint((middle.real, middle.imag), radius=radius, clearance=shape.clearance)


def _placed(model: Obstacle, stretch: Floats, origin: Floats) -> list[Obstacle]:
    """Transform a measured shape to each instance, by `stretch` [n, 2, 2] and then `origin` [n, 2]."""
    first, *others = (_placed_footprints(each, stretch, origin) for each in footprints_of(model))
    return [
        Obstacle(**own, parts=tuple(Footprint(**part) for part in parts) or None)
        for own, *parts in zip(first, *others, strict=True)
    ]


def _placed_footprints(model: Footprint, stretch: Floats, origin: Floats) -> list[dict[str, Any]]:
    """The fields of one footprint at each instance."""
    places = map(tuple, np.round(origin + (stretch * model.position).sum(axis=2), 5).tolist())
    shapes: list[Any]
    if model.radius:
        radii = np.round(model.radius * np.linalg.norm(stretch, axis=1).max(axis=1), 5)
        key, shapes = "radius", np.maximum(radii, 1e-3).tolist()
    else:
        loops = [
            np.round((stretch[:, None] * np.array(loop)[:, None]).sum(axis=3), 5).tolist()
            for loop in model.outlines or ()
        ]
        key = "outlines"
        shapes = [tuple(tuple(map(tuple, loop)) for loop in own) for own in zip(*loops, strict=True)]
    return [
        {"position": at, key: shape, "clearance": model.clearance}
        for at, shape in zip(places, shapes, strict=True)
    ]
