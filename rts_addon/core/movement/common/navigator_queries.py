"""Adapts the navigator's queries to movement, which holds points as complex numbers."""

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points, to_pairs, to_points
from ...navigation.navigator import Navigator
from .agent_state import PathStatus

SWEEP_RADIUS = 0.9  # share of a unit's radius used to test a straight walk; it slides past what it grazes
SAME_CORNER = 1e-6  # radii


def can_walk_straight(navigator: Navigator, starts: Points, ends: Points, radius: Floats) -> Bools:
    """Whether a unit of each radius can walk straight from its start to its end."""
    if len(starts) == 0:
        return np.zeros(0, bool)
    return navigator.in_sight(to_pairs(starts), to_pairs(ends), radius * SWEEP_RADIUS)


def find_path(
    navigator: Navigator, start: complex, target: complex, radius: float
) -> tuple[Points, PathStatus]:
    """Return a path's corners, both ends included and no two in a row equal, and its status."""
    ends = to_pairs([start, target])
    path = navigator.find_path(ends[0], ends[1], radius)
    corners = to_points(path.corners)
    corners = corners[np.append(np.abs(np.diff(corners)) > SAME_CORNER * radius, True)]
    if path.complete:
        return corners, PathStatus.COMPLETE
    spot = ends[1:]
    # Open ground that cannot be reached even from itself has no mesh.
    off_mesh = navigator.in_sight(spot, spot, radius)[0] and not navigator.reachable(spot[0], spot, radius)[0]
    return corners, PathStatus.OFF_MESH if off_mesh else PathStatus.UNREACHABLE
