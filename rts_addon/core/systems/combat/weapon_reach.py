"""Weapon reach: whether a unit can strike or shoot another from where it stands, given walls and floors."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...state.perception import Perception
from ...state.units import Units
from ..approach.reach import ReachTest
from ..approach.targets import REACH


class WeaponReach:
    """Answers which enemies are within a unit's reach. Distances are in plan, from centre to enemy's rim."""

    def __init__(self, units: Units, touch: ReachTest, perception: Perception) -> None:
        self._units, self._perception = units, perception
        self.touch = touch
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        self.length = np.maximum(self._units.range, REACH * self._units.radius)  # [N]

    def gaps(self, rows: Ints, enemies: Ints) -> Floats:
        return np.abs(self._units.point[enemies] - self._units.point[rows]) - self._units.radius[enemies]

    def covers(self, rows: Ints, enemies: Ints, slack: Floats | float = 0.0) -> Bools:
        """Whether each unit can hit its enemy. A shot needs a line of sight, and a blow open floor."""
        units = self._units
        near, shoots = self.gaps(rows, enemies) <= self.length[rows] + slack, units.range[rows] > 0
        shots, blows = np.flatnonzero(near & shoots), np.flatnonzero(near & ~shoots)
        near[shots] = self._perception.unobstructed(rows[shots], enemies[shots])
        near[blows] = self.touch.can_touch(rows[blows], enemies[blows])
        return near
