"""The polygon footprint of a building: distances to its rim, and offset contours on which units stand."""

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points, cross, cut, nearest_on, spread, unit
from .level import Footprint
from .walls import obstacle_walls

CONTOUR_SAMPLES = 768  # about as many are tried along an offset contour, of which some lie too near the rim


class Outline:
    """One or more polygons in world space, which may be concave and may overlap."""

    def __init__(self, footprint: Footprint) -> None:
        walls = obstacle_walls(footprint, 0)
        self._start, self._end = walls["start"].copy(), walls["end"].copy()  # anticlockwise
        self.centre = complex(*footprint.position[:2])
        self.radius = float(np.abs(self._start - self.centre).max())  # of the disc that bounds it
        self._contours: dict[tuple[float, int], tuple[Points, float]] = {}

    def nearest(self, points: Points) -> tuple[Points, Floats]:
        """Return the nearest point of the rim to each point, and the distance to it, negative inside."""
        start, end, column = self._start, self._end, points[:, None]
        feet = nearest_on(start, end, column)
        foot = feet[np.arange(len(points)), np.abs(feet - column).argmin(axis=1)]
        upwards = (end.imag > column.imag).astype(int) - (start.imag > column.imag)
        winding = (upwards * (upwards * cross(end - start, column - start) > 0)).sum(axis=1)
        return foot, np.abs(foot - points) * np.where(winding, -1, 1)

    def just_outside(self, points: Points, margin: Floats | float) -> Points:
        """Return the point of the rim that is nearest to each point, moved outwards by a margin."""
        foot, gap = self.nearest(points)
        return foot + unit(points - foot) * np.sign(gap) * margin

    def edges(self) -> tuple[Points, Points]:
        """Return the start and the end of each edge. The inside is on its left."""
        return self._start, self._end

    def contour(self, offset: float, count: int) -> tuple[Points, float]:
        """Return `count` evenly spread points at `offset` from the rim, in order, and their spacing."""
        if (offset, count) not in self._contours:
            self._contours[offset, count] = self._trace(offset, count)
        return self._contours[offset, count]

    def _trace(self, offset: float, count: int) -> tuple[Points, float]:
        """Push each edge outwards, join them by arcs, and drop what lies too near another edge."""
        start, end = self._start, self._end
        outwards = -1j * unit(end - start)
        following = np.arange(1, len(start) + 1) % len(start)
        closing = start[following] != end  # the last edge of each of several polygons
        following[closing] = np.abs(start - end[closing, None]).argmin(axis=1)
        turn = np.maximum(np.angle(outwards[following] / outwards), 0)
        length = np.abs(end - start)
        step = (length.sum() + offset * turn.sum()) / CONTOUR_SAMPLES
        edge, on_edges, _ = cut(start, end, np.ceil(length / step).astype(int))
        pieces = (offset * turn / step).astype(int)
        corner, number = spread(pieces)
        arcs = end[corner] + offset * outwards[corner] * np.exp(1j * turn[corner] * number / pieces[corner])
        points = np.append(on_edges + offset * outwards[edge], arcs)
        points = points[np.argsort(np.append(edge, corner), kind="stable")]
        points = points[self.nearest(points)[1] > 0.99 * offset]
        along = np.minimum(np.abs(points - np.roll(points, 1)), 2 * step).cumsum()
        return points[along.searchsorted(np.arange(count) * along[-1] / count)], along.item(-1) / count
