"""The leash: how far a unit that picks its own fights goes from its post, and its way back there.

A unit's post is where it stood when it picked the fight. It chases only enemies within a disc round that
post, so a fleeing enemy cannot draw it across the map, and its stance sets the radius.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import TICK_RATE
from ...base.geometry2d import Points, to_pairs
from ...base.unit_table import UnitState, per_unit
from ...movement.crowd import Crowd
from ...scenario.rules.skills import STANCES
from ...state.activity import Activity
from ...state.units import Units
from .weapon_reach import WeaponReach

LEASHES = {"aggressive": 2.5, "defensive": 0.5}  # factors on its vision. Other stances do not chase
HELP = 0.5  # factor on its vision that is added against an aggressor, unless that one's range is longer
SLACK = 3.0  # radii beyond its leash to which the crowd may push a unit

_LEASH_OF_STANCE = np.array([LEASHES.get(stance, 0) for stance in STANCES])
_DEFENSIVE = STANCES.index("defensive")


class Leash(UnitState):
    """Keeps each unit's post and leash, and sends idle units back to their posts. Arrays are [N]."""

    _post = per_unit(np.nan, complex)
    _has_post = per_unit(False)
    _post_z = per_unit(0.0)
    _length = per_unit(0.0)  # for the chase under way
    _recalled = per_unit(False)  # its leash has ended a chase
    _kept_until = per_unit(0)  # for one that has an order: the tick until which the post holds
    returning = per_unit(False)  # it has no order, and walks back to its post

    def __init__(self, units: Units, crowd: Crowd, reach: WeaponReach) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._reach = units, crowd, reach

    def may_chase(self, rows: Ints) -> Bools:
        return (self._units.speed[rows] > 0) & (_LEASH_OF_STANCE[self._units.stance[rows]] > 0)

    def disc(self, rows: Ints, enemies: Ints, aggressors: Bools) -> tuple[Points, Floats]:
        """Return the centre and radius of the ground on which each unit would chase that enemy.

        An aggressor, which has just hit somebody, is chased further, so that it cannot shoot unanswered.
        """
        units, post = self._units, self._post[rows]
        extra = np.maximum(units.range[enemies], HELP * units.vision[rows]) * aggressors
        return np.where(np.isnan(post), units.point[rows], post), self._usual_length(rows) + extra

    def allows(self, rows: Ints, enemies: Ints, aggressors: Bools) -> Bools:
        """Whether each unit could get at that enemy without leaving its disc, if nothing were in the way."""
        post, length = self.disc(rows, enemies, aggressors)
        return self._within(rows, enemies, post, length) & self.may_chase(rows)

    def attach(self, rows: Ints, enemies: Ints, detour: Floats | float = 0.0) -> None:
        """Begin a chase. `detour` is the furthest that its path goes from the post, where that is known."""
        units = self._units
        new = rows[~self._has_post[rows]]
        self._has_post[new] = True
        self._post[new], self._post_z[new] = units.point[new], units.z[new]
        needed = np.abs(units.point[enemies] - self._post[rows]) - units.radius[enemies]
        self._length[rows] = np.maximum(self._usual_length(rows), np.maximum(needed, detour))
        self.returning[rows] = False

    def holds(self, rows: Ints, enemies: Ints) -> Bools:
        """Whether each chase may go on."""
        return self._within(rows, enemies, self._post[rows], self._length[rows]) & self.may_chase(rows)

    def recall(self, rows: Ints, tick: int) -> None:
        """Note that these units have given up a chase. The post holds for as long as the way back takes."""
        rows = rows[self._has_post[rows] & (self._units.speed[rows] > 0)]
        seconds = np.abs(self._units.point[rows] - self._post[rows]) / self._units.speed[rows]
        has_order = self._units.activity[rows] != Activity.IDLE
        self._recalled[rows], self._kept_until[rows] = True, (tick + seconds * TICK_RATE) * has_order

    def release(self, rows: Ints) -> None:
        self._post[rows], self._kept_until[rows] = np.nan, 0
        self._has_post[rows] = self._recalled[rows] = self.returning[rows] = False

    def step(self, tick: int) -> None:
        """Send back the idle units whose fight is over, if they are defensive or were recalled."""
        units = self._units
        if not len(rows := (self._has_post & ~units.fighting).nonzero()[0]):
            return
        idle = units.activity[rows] == int(Activity.IDLE)
        goes = idle & ~self.returning[rows] & (self._recalled[rows] | (units.stance[rows] == _DEFENSIVE))
        goes &= self._kept_until[rows] == 0  # one that has since finished its order stays where that led
        if len(going := rows[goes & self.may_chase(rows)]):
            self._crowd.approach(going, to_pairs(self._post[going]), z=self._post_z[going])
            self.returning[going] = True
        self.returning[rows] &= idle & self._crowd.travelling[rows]
        self.release(rows[np.where(idle, ~self.returning[rows], self._kept_until[rows] <= tick)])

    def _usual_length(self, rows: Ints) -> Floats:
        return _LEASH_OF_STANCE[self._units.stance[rows]] * self._units.vision[rows]

    def _within(self, rows: Ints, enemies: Ints, post: Points, length: Floats) -> Bools:
        units = self._units
        near = (
            np.abs(units.point[enemies] - post) - units.radius[enemies] <= length + self._reach.length[rows]
        )
        return near & (np.abs(units.point[rows] - post) <= length + SLACK * units.radius[rows])
