"""Geometric tests that help to classify a model whose name says nothing."""

from collections.abc import Iterator

import numpy as np

from ....core.base.arrays import Floats
from .level_models import LevelModel

UP, DOWN = (0, 0, 1), (0, 0, -1)
LEVEL_NORMAL = 0.98  # the least z of a level face's normal


def rests_on(crown: LevelModel, trunk: LevelModel) -> bool:
    """Whether one scattered model sits centred on top of another that has as many instances."""
    x, y, _ = np.abs(crown.box.mean(axis=0) - trunk.box.mean(axis=0))
    is_above = crown.box[0, 2] > trunk.box[0, 2] + trunk.height / 4
    return bool(crown.instance_count == trunk.instance_count and is_above and max(x, y) < crown.width / 4)


def is_open_below(model: LevelModel) -> bool:
    """Whether the model has almost no underside, like a landscape tile and unlike a low building."""
    return min(_projected_areas(model)) < 0.1 * max(_projected_areas(model))


def coverage(model: LevelModel) -> float:
    """The fraction of its bounding box that the model covers, seen from above."""
    return max(_projected_areas(model)) / max(model.area, 1e-12)


def _projected_areas(model: LevelModel) -> tuple[float, float]:
    """The areas, seen from above, of the faces that look up and of those that look down."""
    areas = upward_areas(model.triangles())
    return float(areas[areas > 0].sum()), float(-areas[areas < 0].sum())


def upward_areas(triangles: Floats) -> Floats:
    """Each triangle's area as seen from above, which is negative if it looks down."""
    return _area_vectors(triangles)[:, 2]


def _area_vectors(triangles: Floats) -> Floats:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def level_area(model: LevelModel) -> float:
    """The area of the model's level faces: of those that look up, or down if that is more."""
    triangles = model.triangles()
    return max(gentle_area(triangles, LEVEL_NORMAL), gentle_area(triangles[:, ::-1], LEVEL_NORMAL))


def gentle_area(triangles: Floats, least: float) -> float:
    """The area, seen from above, of the triangles whose unit normals have at least this z."""
    vectors = _area_vectors(triangles)
    return float(vectors[vectors[:, 2] > least * np.linalg.norm(vectors, axis=1), 2].sum())


def floors_at(model: LevelModel, x: float, y: float, low: float, high: float) -> Iterator[float]:
    """The heights, from `high` down to `low`, of the model's top face at a point and of its other floors."""
    is_first, skin = True, 1e-3 * (high - low) + 1e-5 * max(abs(low), abs(high))
    while high > low:
        place, normal, _, _ = model.bvh.ray_cast((x, y, high), DOWN, high - low)
        if place is None or normal is None:
            return
        if is_first or normal.z > 0:
            yield place.z
        is_first, high = False, place.z - skin


def typical_height(model: LevelModel, cell: float) -> float:
    """The model's typical height within a grid cell, so that the hills on which it grows do not count."""
    points = model.triangles().reshape(-1, 3)
    squares = np.floor(points[:, :2] / cell) @ (1, 1e6)
    order = squares.argsort()
    heights, starts = points[order, 2], np.flatnonzero(np.diff(squares[order], prepend=np.inf))
    return float(
        np.quantile(np.maximum.reduceat(heights, starts) - np.minimum.reduceat(heights, starts), 0.8)
    )


def has_a_trunk(model: LevelModel) -> bool:
    """Whether the faces at the model's base span less than half its width.

    Whole faces are measured, because a sunken stone is narrow at the bottom too, but widens at once.
    """
    triangles = model.triangles()
    lowest = triangles[..., 2].min(axis=1)
    feet = triangles[lowest <= lowest.min() + 0.05 * model.height].reshape(-1, 3)
    return bool(np.ptp(feet[:, :2], axis=0).max() < 0.5 * min(model.extent[:2]))
