"""Geometric tests that help to classify a model whose name says nothing."""

import numpy as np

from .level_models import LevelModel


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
    first, second, third = model.triangles()[..., :2].transpose(1, 0, 2)
    one, other = second - first, third - first
    areas = (one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]) / 2
    return float(areas[areas > 0].sum()), float(-areas[areas < 0].sum())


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
