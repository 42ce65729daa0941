"""Finds the plane that a foot rests on, from five heights under its sole."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.geometry2d import Points

# The ground's heights [k] at points [k], on the floors nearest to z [k], for the units with indices [k].
GroundHeights = Callable[[Points, Floats, Ints], Floats]

STEEPEST = 1.0  # the rise over run of a sole
_STENCIL = np.array([0, 1, -1, 1j, -1j])


def probe_ground(
    heights: GroundHeights,
    unit: Ints,
    centre: Points,
    facing: Points,
    half_size: Points,
    z: Floats,
    most_rise: Floats,
) -> tuple[Floats, Points]:
    """Return the level [k] at the centre of each sole, and the gradient [k], which points uphill.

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
    ahead = _gentler(rise[:, 1], -rise[:, 2], half_size.real)
    left = _gentler(rise[:, 3], -rise[:, 4], half_size.imag)
    over_the_plane = rise - arms.real * ahead[:, None] - arms.imag * left[:, None]
    return middle + over_the_plane.max(axis=1), (ahead + 1j * left) * facing


def _gentler(first: Floats, second: Floats, run: Floats) -> Floats:
    """The minmod limiter on two rises. On a slope they are equal, and on stairs one is level."""
    rise = np.clip(second, np.minimum(first, 0), np.maximum(first, 0))
    return np.clip(rise / run, -STEEPEST, STEEPEST)
