"""A terrain's polygons of water: their shores as walls, and their surface as triangles."""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.geometry2d import Points, cross, to_points
from .level import Footprint, Terrain
from .walls import SHORE, WALL, Walls, obstacle_walls

PAIRS_AT_ONCE = 200_000  # of a point and an edge, which bounds the memory


def shore_walls(terrain: Terrain) -> Walls:
    """Return the walls that keep walkers out of the polygons."""
    if not terrain.water:
        return np.zeros(0, WALL)
    return obstacle_walls(Footprint((0, 0), outlines=terrain.water), SHORE)


def in_polygons(terrain: Terrain, points: Points) -> Bools:
    """Whether each point is in one of the polygons, by its winding number."""
    walls, found = shore_walls(terrain), []
    for batch in np.array_split(points[:, None], len(points) * len(walls) // PAIRS_AT_ONCE + 1):
        found.append(np.angle((walls["end"] - batch) * (walls["start"] - batch).conj()).sum(axis=1) > np.pi)
    return np.concatenate(found)


def triangulate(outline: tuple[tuple[float, float], ...]) -> Ints:
    """Return [T, 3], anticlockwise triangles of a simple polygon's corners, by ear clipping.

    A polygon that crosses itself may run out of ears, and then has its flattest corner cut off.
    """
    points, left, triangles = to_points(outline), np.arange(len(outline)), []
    if cross(points, np.roll(points, -1)).sum() < 0:
        left = left[::-1]
    while len(left) > 2:
        ring = points[left]
        before, after = np.roll(ring, 1), np.roll(ring, -1)
        bend = cross(ring - before, after - ring)
        convex, reflex = np.flatnonzero(bend > 0), ring[bend <= 0]
        shortest_first = convex[np.argsort(np.abs(after - before)[convex], kind="stable")].tolist()
        ears = (each for each in shortest_first if _is_empty(before[each], ring[each], after[each], reflex))
        ear = next(ears, int(np.abs(bend).argmin()))
        triangles.append(left[[ear - 1, ear, (ear + 1) % len(left)]])
        left = np.delete(left, ear)
    return np.array(triangles)


def _is_empty(a: complex, b: complex, c: complex, points: Points) -> bool:
    """Whether the triangle holds none of the points, other than its own corners."""
    inside = (cross(b - a, points - a) >= 0) & (cross(c - b, points - b) >= 0)
    inside &= cross(a - c, points - c) >= 0
    return not (inside & (points != a) & (points != b) & (points != c)).any()
