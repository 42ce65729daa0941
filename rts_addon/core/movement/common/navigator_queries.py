"""Adapts the navigator's queries to movement, which holds points as complex numbers."""

from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...base.arrays import Bools, Floats
from ...base.geometry2d import Points, to_pairs, to_points
from ...navigation.navigator import Navigator
from .agent_state import PathStatus
from .bodies import Cylinders

SWEEP_RADIUS = 0.9  # share of a unit's radius used to test a straight walk; it slides past what it grazes
SAME_CORNER = 1e-6  # radii

CORNER = np.dtype([("point", complex), ("z", float)])  # z is NaN on a level with one floor
Corners = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class FoundPath:
    """A path from the navigator, with both ends among its corners and no two in a row equal."""

    corners: Corners
    status: PathStatus
    profile: Floats  # [2, P]: distances along it, and the floor's height at each

    @property
    def points(self) -> Points:
        return self.corners["point"]

    @property
    def end(self) -> tuple[complex, float]:
        """The last corner's point and z."""
        return complex(self.corners["point"][-1]), float(self.corners["z"][-1])


def corners_of(points: ArrayLike, z: ArrayLike = nan) -> Corners:
    corners = np.empty(np.size(points), CORNER)
    corners["point"], corners["z"] = points, z
    return corners


def can_walk_straight(
    navigator: Navigator, starts: Points, ends: Points, units: Cylinders, end_z: Floats | float = nan
) -> Bools:
    """Whether each unit can walk straight from its start to its end, and is then on the floor of `end_z`."""
    if len(starts) == 0:
        return np.zeros(0, bool)
    radius = units.radius * SWEEP_RADIUS
    return navigator.among(units.medium).in_sight(
        to_pairs(starts), to_pairs(ends), radius, units.z, units.height, end_z
    )


def heights_after(navigator: Navigator, starts: Points, ends: Points, units: Cylinders) -> Floats:
    """Return the z at which each straight walk ends, or NaN if it is blocked. With one floor it is 0."""
    if not navigator.has_floors:
        return np.where(can_walk_straight(navigator, starts, ends, units), 0, nan)
    radius = units.radius * SWEEP_RADIUS
    return navigator.arrival_heights(to_pairs(starts), to_pairs(ends), radius, units.z, units.height)


def find_path(
    navigator: Navigator,
    start: tuple[complex, float],
    target: tuple[complex, float],
    radius: float,
    height: float,
) -> FoundPath:
    """Find the path between two points, each with its z."""
    ends = np.array([(point.real, point.imag, z) for point, z in (start, target)])
    path = navigator.find_path(ends[0], ends[1], radius, height)
    corners = corners_of(to_points(path.corners), path.z)
    corners = corners[np.append(np.abs(np.diff(corners["point"])) > SAME_CORNER * radius, True)]
    status = PathStatus.COMPLETE if path.complete else PathStatus.UNREACHABLE
    if not path.complete and navigator.in_range(np.array([start[0], target[0]]), radius).tolist() == [
        True,
        False,
    ]:
        status = PathStatus.OFF_MESH
    return FoundPath(corners, status, path.profile)
