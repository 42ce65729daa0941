"""Samples the triangles of a scene's landscape into the heightfield `Terrain` that a scenario holds."""

import math

import numpy as np

from ...base.arrays import Floats
from ...base.problem import Problem
from .level import Terrain
from .rasterization import topmost

MAX_CELLS = 512  # along a side


def sample_terrain(triangles: Floats, finest: float) -> Terrain:
    """Return the topmost surface of `triangles` [T, 3, 3], in cells no finer than `finest`."""
    corners = np.asarray(triangles, float).reshape(-1, 3, 3)
    if not (finite := np.isfinite(corners)).all():
        corners = corners[finite.all(axis=(1, 2))]
    x, y, z = np.ascontiguousarray(corners.transpose(2, 1, 0))  # each [3, T]
    if not len(corners) or np.ptp(x) == 0 or np.ptp(y) == 0:
        raise _no_ground()
    width, depth = float(np.ptp(x)), float(np.ptp(y))
    cell = max(finest, width / MAX_CELLS, depth / MAX_CELLS)
    columns, rows = (max(1, int(side / cell + 1e-6)) for side in (width, depth))
    heights = topmost((x - x.min()) * (columns / width), (y - y.min()) * (rows / depth), z, rows, columns)
    if np.isnan(heights).all():
        raise _no_ground()
    # A hundredth of a cell changes no slope by more than about half a degree.
    heights = np.round(heights, math.ceil(2 - math.log10(cell))) + 0.0
    bounds = ((float(x.min()), float(y.min())), (float(x.max()), float(y.max())))
    if (heights == heights[0, 0]).all():
        return Terrain(bounds, heights[:2, :2].copy() if heights[0, 0] else None)
    return Terrain(bounds, heights)


def _no_ground() -> Problem:
    return Problem("landscape", "has no faces to walk on", "Tag a mesh with faces that look upwards")
