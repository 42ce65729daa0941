"""The result of a path query, with the heights of the floors along it."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..base.geometry2d import cut, to_pairs
from .layers.layer_stack import LayerStack
from .layers.route_finder import LayeredPath

PROFILE_SPACING, MAX_PROFILE_POINTS = 2, 200  # in radii; on one leg


@dataclass(frozen=True)
class PathResult:
    """A path, which may end short of the goal. Heights are NaN on a level that has only one floor."""

    corners: Floats  # [K, 2], both ends included
    complete: bool  # if not, the last corner is the nearest reachable point
    z: Floats  # [K]
    profile: Floats  # [2, P]: distances along the path, and the floor's height at each


def path_of(route: LayeredPath, stack: LayerStack, radius: float, complete: bool) -> PathResult:
    points = np.array([spot.point for spot in route.spots])
    if len(stack.layers) == 1:
        return PathResult(to_pairs(points), complete, np.full(len(points), np.nan), np.array([[0], [np.nan]]))
    counts = np.minimum(np.abs(np.diff(points)) // (PROFILE_SPACING * radius) + 1, MAX_PROFILE_POINTS).astype(
        int
    )
    leg, _, samples = cut(points[:-1], points[1:], counts)
    samples = np.append(points[0], samples)
    layers = np.array([spot.layer for spot in route.spots])[np.append(0, leg + 1)]
    z = np.zeros(len(samples))
    for layer in set(layers.tolist()):
        z[layers == layer] = stack.floor_heights(layer, samples[layers == layer])
    distances = np.append(0, np.abs(np.diff(samples)).cumsum())
    return PathResult(to_pairs(points), complete, z[np.append(0, counts.cumsum())], np.stack([distances, z]))
