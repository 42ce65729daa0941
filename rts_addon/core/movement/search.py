"""Asking the navigator, in the terms of movement."""

from enum import IntEnum

import numpy as np

from ..arrays import Bools, Floats
from ..navigation.navigator import Navigator
from ..plane import Points, to_pairs, to_points

SIGHT = 0.9  # share of its radius with which a unit judges a way to be clear; it slides past the rest
SAME_CORNER = 1e-6  # radii


class Shortfall(IntEnum):
    """Why a path ends before its target."""

    NONE = 0
    UNCHARTED = 1  # the mesh round a Caravan does not cover the target, though it may yet roll there
    UNREACHABLE = 2


def in_sight(navigator: Navigator, starts: Points, ends: Points, radius: Floats) -> Bools:
    if len(starts) == 0:
        return np.zeros(0, bool)
    return navigator.in_sight(to_pairs(starts), to_pairs(ends), radius * SIGHT)


def find_way(
    navigator: Navigator, start: complex, target: complex, radius: float
) -> tuple[Points, Shortfall]:
    """The corners, both ends included and no two in a row alike."""
    ends = to_pairs([start, target])
    path = navigator.find_path(ends[0], ends[1], radius)
    corners = to_points(path.corners)
    corners = corners[np.append(np.abs(np.diff(corners)) > SAME_CORNER * radius, True)]
    if path.complete:
        return corners, Shortfall.NONE
    spot = ends[1:]
    # Open ground that cannot be reached even from itself has no mesh.
    uncharted = (
        navigator.in_sight(spot, spot, radius)[0] and not navigator.reachable(spot[0], spot, radius)[0]
    )
    return corners, Shortfall.UNCHARTED if uncharted else Shortfall.UNREACHABLE
