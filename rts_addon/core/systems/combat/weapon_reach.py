"""Weapon reach: whether a unit can strike or shoot another from where it stands, given walls and floors."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.unit_table import UnitState, per_unit
from ...navigation.navigator import Navigator
from ...state.footprints import between_footprints, from_noses
from ...state.perception import Perception
from ...state.units import Units
from ..approach.reach import ReachTest
from ..approach.targets import REACH
from .aiming import Aiming

UNMOVED = 0.2  # in the attacker's radii; while two units have moved less in all, no wall has come between


class WeaponReach(UnitState):
    """Answers which enemies are within a unit's reach.

    Distances are in plan, to the enemy's rim: from the centre for a shot, and from the nose for a blow.
    """

    # Where each unit and its enemy last had no wall between them, who that was, and the level's version.
    _open_line = per_unit(np.nan, complex, shape=(2,))
    _open_to = per_unit(0)
    _open_version = per_unit(0)
    length = per_unit(0.0)

    def __init__(self, units: Units, navigator: Navigator, touch: ReachTest, perception: Perception) -> None:
        units.table.attach(self)
        self._units, self._perception = units, perception
        self._navigator, self.touch, self.aiming = navigator, touch, Aiming(units)
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        units = self._units
        self.length = np.maximum(units.range, REACH * units.radius * ~units.building)  # [N]
        self.aiming.refresh()

    def gaps(self, rows: Ints, enemies: Ints) -> Floats:
        units = self._units
        gaps = np.abs(units.point[enemies] - units.point[rows]) - units.radius[enemies]
        gaps = between_footprints(units, gaps, rows, enemies)
        if len(units.mobility.capsules):
            return np.where(units.range[rows] > 0, gaps, from_noses(units, gaps, rows))
        return gaps

    def is_over_head(self, rows: Ints | int, enemies: Ints | int) -> Bools:
        """Whether each enemy flies, and the unit can neither shoot nor fly."""
        flies = self._units.mobility.flies
        return np.asarray(flies[enemies] & ~flies[rows] & (self._units.range[rows] == 0))

    def can_engage(self, rows: Ints, enemies: Ints) -> Bools:
        """Whether each unit's weapon is of any use against its enemy. If not, walking up would not help."""
        able = (
            ~self.is_over_head(rows, enemies)
            if len(self._units.mobility.flyers)
            else np.ones(len(rows), bool)
        )
        if self.aiming.has_limits:
            able &= self.aiming.can_bear(rows, enemies, self.gaps(rows, enemies) <= self.length[rows])
        return able

    def covers(self, rows: Ints, enemies: Ints, slack: Floats | float = 0.0) -> Bools:
        """Whether each unit can hit its enemy. A shot needs a line of sight, and a blow open floor."""
        units = self._units
        if not any_of(near := self.gaps(rows, enemies) <= self.length[rows] + slack):
            return near
        shoots = units.range[rows] > 0
        shots, melee = (near & shoots).nonzero()[0], (near & ~shoots).nonzero()[0]
        if len(units.mobility.flyers):
            near &= ~self.is_over_head(rows, enemies)
            melee = melee[near[melee]]
        if len(shots):
            near[shots] = self._perception.unobstructed(rows[shots], enemies[shots])
        if len(melee) and len(melee := melee[~self._is_still_open(rows[melee], enemies[melee])]):
            near[melee] = self.touch.can_touch(rows[melee], enemies[melee])
        return near

    def remember(self, rows: Ints, enemies: Ints) -> None:
        """Note that these units have just been found to cover their enemies, which spares the next tests."""
        new = ~self._is_still_open(rows, enemies)
        rows, enemies = rows[new], enemies[new]
        self._open_line[rows, 0], self._open_line[rows, 1] = (
            self._units.point[rows],
            self._units.point[enemies],
        )
        self._open_version[rows], self._open_to[rows] = self._navigator.version, enemies

    def _is_still_open(self, rows: Ints, enemies: Ints) -> Bools:
        point, (own, other) = self._units.point, self._open_line[rows].T
        moved = np.abs(point[rows] - own) + np.abs(point[enemies] - other)
        same = (self._open_version[rows] == self._navigator.version) & (self._open_to[rows] == enemies)
        return same & (moved < UNMOVED * self._units.radius[rows])
