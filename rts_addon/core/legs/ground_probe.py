"""Finds the plane that a foot rests on, from seven heights under its sole."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points

# The ground's heights [k] at points [k], on the floors nearest to z [k], for the units with indices [k].
GroundHeights = Callable[[Points, Floats, Ints], Floats]

STEEPEST = 1.0  # the rise over run of a sole
EDGE = 0.25  # the least step in the ground that counts as one, in half lengths of a sole
_STENCIL = np.array([0, 1, -1, 1j, -1j, 0.5, -0.5])  # a long sole may span a whole stair


def probe_ground(
    heights: GroundHeights,
    unit: Ints,
    centre: Points,
    facing: Points,
    half_size: Points,
    z: Floats,
    most_rise: Floats,
) -> tuple[Floats, Points, Bools]:
    """Return the level [k] at the centre of each sole, the uphill gradient, and whether it is on an edge.

    `facing` is a unit vector, and `half_size` holds half a sole's length and half its width. Ground that is
    more than `most_rise` from the unit's own `z` is a wall or a cliff, and the foot stays at `z` there.
    """
    arms = _STENCIL.real * half_size.real[:, None] + 1j * _STENCIL.imag * half_size.imag[:, None]
    points = centre[:, None] + arms * facing[:, None]
    count = len(_STENCIL)
    found = heights(points.ravel(), z.repeat(count), unit.repeat(count)).reshape(points.shape)
    bears = np.abs(found - z[:, None]) <= most_rise[:, None]
    middle = np.where(bears[:, 0], found[:, 0], z)
    rise = np.where(bears, found - middle[:, None], 0)
    ahead = _gentlest(rise[:, [2, 6, 0, 5, 1]], half_size.real / 2)
    left = _gentlest(rise[:, [4, 0, 3]], half_size.imag)
    over_the_plane = rise - arms.real * ahead[:, None] - arms.imag * left[:, None]
    is_on_edge = np.ptp(over_the_plane, axis=1) > EDGE * half_size.real
    return middle + over_the_plane.max(axis=1), (ahead + 1j * left) * facing, is_on_edge


def _gentlest(profile: Floats, run: Floats) -> Floats:
    """The minmod limiter on the rises along a profile. On a slope all are equal, and on stairs one is 0."""
    rises = np.diff(profile, axis=1)
    return np.clip(np.clip(0, rises.min(axis=1), rises.max(axis=1)) / run, -STEEPEST, STEEPEST)
