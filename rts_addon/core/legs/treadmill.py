"""The endless ground that goes by under an audition: level, a slope or stairs."""

import math

import numpy as np

from ..base.arrays import Floats
from ..base.geometry2d import Points, dot

SLOPE = math.tan(math.radians(25))
RISER, TREAD = 0.19, 0.45  # in lengths of a leg
# By name: its rise over run, and whether it is stairs.
TREADMILLS = {
    "FLAT": (0.0, False),
    "SLOPE_UP": (SLOPE, False),
    "SLOPE_DOWN": (-SLOPE, False),
    "STAIRS_UP": (RISER / TREAD, True),
    "STAIRS_DOWN": (-RISER / TREAD, True),
}


class Treadmill:
    """Ground that rises or falls in the direction `ahead`, a unit vector. It is at 0 at the origin."""

    def __init__(self, kind: str, ahead: complex, leg_length: float) -> None:
        self.kind, self.ahead, self.tread = kind, ahead, TREAD * leg_length
        self.gradient, self.has_stairs = TREADMILLS[kind]

    def ramp(self, points: Points) -> Floats:
        """Return the heights of the even slope that stairs follow."""
        return self.gradient * dot(points, self.ahead)

    def heights(self, points: Points) -> Floats:
        if not self.has_stairs:
            return self.ramp(points)
        return self.gradient * self.tread * np.round(dot(points, self.ahead) / self.tread)

    def profile(self, around: complex, treads: int) -> tuple[Floats, Floats]:
        """Return the corners of the ground near a point: how far ahead of it each is, and how far above."""
        here = dot(around, self.ahead)
        edges = (np.arange(-treads, treads + 1) + math.floor(here / self.tread) + 0.5).repeat(2)
        levels = edges + self.has_stairs * np.resize([-0.5, 0.5], len(edges))
        return edges * self.tread - here, self.gradient * (levels * self.tread - here)
