"""What an object blocks, seen from above."""

import numpy as np

from ..arrays import Floats
from ..schema import Point


def footprint(triangles: Floats, low: float, high: float) -> tuple[tuple[Point, ...], ...]:
    """The box round the triangles that reach between two heights."""
    triangles = np.asarray(triangles, float).reshape(-1, 3, 3)
    points = triangles[(triangles[..., 2].max(1) > low) & (triangles[..., 2].min(1) < high), :, :2].reshape(
        -1, 2
    )
    if not len(points):
        return ()
    margin = np.ptp(points) * 1e-3
    (left, bottom), (right, top) = (points.min(0) - margin).tolist(), (points.max(0) + margin).tolist()
    return (((left, bottom), (right, bottom), (right, top), (left, top)),)
