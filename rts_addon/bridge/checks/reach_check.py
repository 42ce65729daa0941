"""Scene check for units off the landscape, and for job sites that plainly cannot be reached.

It uses bounding boxes and obstacle outlines, and builds no navigation mesh. Units report any other
unreachable site during play.
"""

from collections.abc import Iterator

import numpy as np

from ...core.base.arrays import Bools, Floats
from ...core.base.geometry2d import Points, nearest_on, to_points
from ...core.base.problem import Problem
from ...core.navigation.geometry.level import Obstacle
from ..rig.size import ground_boxes
from ..scene.scene_scan import SceneScan


def reach_problems(scan: SceneScan) -> Iterator[Problem]:
    sites = scan.sites()
    objects = list(sites)
    centres = np.array([site.position for site in sites.values()]).reshape(-1, 2)
    reach = np.array([site.radius for site in sites.values()]) + scan.unit_height
    feet = np.array([scene_unit.size.feet[:2] for scene_unit in scan.scene_units])
    lands = (scan.hierarchy.parts(obj, scan.visibility) for obj in scan.with_role("LANDSCAPE"))
    if boxes := ground_boxes([part for parts in lands for part in parts]):
        for index in np.flatnonzero(_outside_all(boxes, feet, np.zeros(len(feet)))):
            fault = "stands off the landscape, and will be pushed on to it"
            yield Problem(scan.scene_units[index].obj.name, fault, "Move it")
        for index in np.flatnonzero(_outside_all(boxes, centres, reach)):
            if objects[index] not in scan.scatter.templates:  # a source is often parked beside the level
                fault = "lies off the landscape, where no unit can reach it"
                yield Problem(objects[index].name, fault, "Move it")
    for obstacle, shape in scan.obstacles().items() if sites else ():
        for index in _buried(shape, to_points(centres), reach) if shape else ():
            fault = f"lies deep in the obstacle {obstacle.name}, where no unit can reach it"
            yield Problem(objects[index].name, fault, "Move it to the edge")


def _outside_all(boxes: list[Floats], points: Floats, margin: Floats) -> Bools:
    """Whether each point is further than its margin outside all of the boxes."""
    low, high = np.min(boxes, axis=1)[:, None], np.max(boxes, axis=1)[:, None]
    beyond = np.maximum(low - points, points - high).max(axis=2)
    return (beyond > margin).all(axis=0)


def _buried(shape: Obstacle, points: Points, depth: Floats) -> Iterator[np.intp]:
    """The indices of the points that lie more than their `depth` inside the obstacle, by winding number."""
    points = points - complex(*shape.position)
    if shape.radius:
        yield from np.flatnonzero(np.abs(points) + depth < shape.radius)
    for corners in map(to_points, shape.outlines or ()):
        for index in np.flatnonzero(np.abs(points) + depth < np.abs(corners).max()):
            starts = corners - points[index]
            ends = np.roll(starts, 1)
            is_inside = abs(np.angle(ends * starts.conj()).sum()) > np.pi
            if is_inside and np.abs(nearest_on(starts, ends, 0j)).min() > depth[index]:
                yield index
