"""Lays long bodies on the ground, by a least-squares plane through the heights under each.

The normal under a body's middle would tip a whole tank on every pebble, and jump at each edge of a triangle.
"""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Floats

HeightQuery = Callable[[Floats, Floats], Floats]  # points [n, 2] and the z [n] to be near, to heights [n]

STATIONS = 6  # along each side, so that a stair's edge counts for little
MOST_DETAILED = 300  # with more bodies than this, only their four corners are sampled
STEEPEST = 1.25  # rise over run: ground that is further off than this is a cliff or a wall, and bears nothing


def fit_to_ground(
    position: Floats, heading: Floats, half_size: Floats, height_at: HeightQuery
) -> tuple[Floats, Floats]:
    """Return the ground plane under n bodies: its z [n] at their middles, and its rise [n, 2] ahead and left.

    `half_size` [n, 2] is how far ahead and to the side each body touches the ground.
    """
    stations = np.linspace(-1, 1, STATIONS if len(position) <= MOST_DETAILED else 2)
    grid = np.array([(ahead, left) for ahead in stations for left in (-1, 1)])
    offsets = (grid * half_size[:, None]) @ (1, 1j)  # [n, K]
    turned = offsets * np.exp(1j * heading)[:, None]
    points = np.stack([turned.real, turned.imag], axis=2) + position[:, None, :2]
    z = position[:, 2]
    rise = height_at(points.reshape(-1, 2), z.repeat(len(grid))).reshape(offsets.shape) - z[:, None]
    bears = np.abs(rise) <= STEEPEST * np.abs(offsets)
    rise = np.where(bears, rise, 0)
    rise = np.where(bears, rise, -rise[:, ::-1])  # an overhanging corner continues the opposite one's slope
    return z + rise.mean(axis=1), rise @ grid / (grid**2).sum(axis=0) / half_size


def tilt_on(slope: Floats) -> Floats:
    """Return the roll and pitch [n, 2] at which a body lies flat on a plane of this rise ahead and left."""
    ahead, left = slope.T
    return np.column_stack([np.arctan2(left, np.hypot(1, ahead)), -np.arctan(ahead)])


def aim_from(tilt: Floats, aim: Floats) -> Floats:
    """Return the yaw and pitch [n, 2] at which tilted bodies see what level ones see at `aim`."""
    (roll, pitch), (yaw, rise) = tilt.T, aim.T
    side_view = (np.cos(rise) * np.cos(yaw) + 1j * np.sin(rise)) * np.exp(1j * pitch)  # x + iz
    rear_view = (np.cos(rise) * np.sin(yaw) + 1j * side_view.imag) * np.exp(-1j * roll)  # y + iz
    level = np.hypot(side_view.real, rear_view.real)
    return np.column_stack([np.arctan2(rear_view.real, side_view.real), np.arctan2(rear_view.imag, level)])
