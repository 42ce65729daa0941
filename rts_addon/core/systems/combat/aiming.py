"""Aiming: turns turrets towards their enemies, and says whose attack need wait no longer.

A turret is any part that turns on the body, such as a gun or a head. A unit without one aims with its whole
body, and waits for that unless it is a plain disc on legs. A unit that cannot move never turns as a whole:
it aims as if it had a turret, and waits for that only if its type gives it one.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import to_points, wrapped
from ...base.unit_table import UnitState, per_unit
from ...state.footprints import nearest_points
from ...state.units import Units

TURRET_TURN_RATE = 2.0  # radians a second, for a turret that has only limits
UNHELD_TURN_RATE = 9.0  # for the aim of a unit that cannot move and has no turret
# Radians by which the aim may be off when an attack begins.
TURRET_SLACK, SHOT_SLACK, BLOW_SLACK = 0.03, 0.12, 0.5
GUN_LEVEL = 0.8  # of a unit's height
ARC_USED = 0.9  # share of its arc beyond which the body turns to help
ROLLING = 0.1  # share of its speed above which a vehicle has yet to stop for its attack


class Aiming(UnitState):
    """Writes `Units.aim`, and knows the limits of each unit's aim. Arrays are [N]."""

    last_aim = per_unit(0.0, shape=(2,))  # a tick ago, for interpolation
    _has_turret = per_unit(False)
    _waits = per_unit(False)  # its attacks wait for its aim
    _turn_rate = per_unit(0.0)
    _limits = per_unit(np.pi, shape=(2,))  # of the yaw and the pitch, to either side

    def __init__(self, units: Units) -> None:
        units.table.attach(self)
        self._units = units
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        units, stats = self._units, self._units.stats
        rate, limits = (
            stats["turret_turn_rate"],
            np.column_stack([stats["turret_arc"], stats["turret_elevation"]]),
        )
        self._has_turret[:] = turret = ~np.isnan(rate) | ~np.isnan(limits).all(axis=1)
        self._waits[:] = turret | (units.mobility.turn_rate > 0)
        self._turn_rate[:] = np.where(
            np.isnan(rate), np.where(turret, TURRET_TURN_RATE, UNHELD_TURN_RATE), rate
        )
        self._limits[:] = np.fmin(limits, np.pi)
        aims = turret | (units.speed == 0) & (units.damage > 0) & ~units.building
        units.aim[~aims] = self.last_aim[~aims] = 0
        self._rows = aims.nonzero()[0]
        self._any_waits, self.has_limits = bool(self._waits.any()), bool((self._limits < np.pi).any())

    def step(self, enemy: Ints) -> None:
        """Turn each turret towards its unit's `enemy` [N]. Without one, that of a mobile unit faces ahead."""
        if not len(rows := self._rows):
            return
        units = self._units
        self.last_aim[rows] = aim = units.aim[rows]
        fights, limits = units.fighting[rows], self._limits[rows]
        wanted = aim * (~units.alive[rows] | (units.speed[rows] == 0))[:, None]
        wanted[fights] = self._towards(rows[fights], enemy[rows[fights]])
        change = wanted.clip(-limits, limits) - aim
        change = np.where(limits < np.pi, change, wrapped(change))  # a limited one cannot go round the back
        most = self._turn_rate[rows, None] * DT
        units.aim[rows] = wrapped(aim + change.clip(-most, most))

    def aim_between(self, lag: float) -> Floats:
        """Return [N, 2], the yaw and the pitch of `lag` ticks ago."""
        aim, rows = self._units.aim.copy(), self._rows
        aim[rows] -= wrapped(aim[rows] - self.last_aim[rows]) * lag
        return aim

    def can_bear(self, rows: Ints, enemies: Ints, in_range: Bools) -> Bools:
        """Whether each unit could aim at its enemy at all, if need be by turning its body."""
        units, (arc, elevation) = self._units, self._limits[rows].T
        feet, head = (self._towards(rows, enemies, level) for level in (0, 1))
        too_steep = in_range & ((feet[:, 1] > elevation) | (head[:, 1] < -elevation))
        return ~too_steep & ((units.speed[rows] > 0) | (np.abs(feet[:, 0]) <= arc))

    def needs_body(self, rows: Ints, enemies: Ints) -> Bools:
        """Whether each unit has to turn its body to aim at its enemy."""
        needs = self._units.speed[rows] > 0
        if len(turrets := (needs & self._has_turret[rows]).nonzero()[0]):
            yaw, arc = self._towards(rows[turrets], enemies[turrets])[:, 0], self._limits[rows[turrets], 0]
            needs[turrets] = (arc < np.pi) & (np.abs(yaw) > ARC_USED * arc)
        return needs

    def is_ready(self, rows: Ints, enemies: Ints, on_the_move: Bools) -> Bools:
        """Whether each unit aims well enough to begin its attack."""
        ready = np.ones(len(rows), bool)
        if not (self._any_waits and len(waiting := self._waits[rows].nonzero()[0])):
            return ready
        units, rows, on_the_move = self._units, rows[waiting], on_the_move[waiting]
        wanted, limits = self._towards(rows, enemies[waiting]), self._limits[rows, 1]
        turret, shoots = self._has_turret[rows], units.range[rows] > 0
        slack = np.where(turret, TURRET_SLACK, np.where(shoots, SHOT_SLACK, BLOW_SLACK))
        aimed = np.abs(wrapped(wanted[:, 0] - units.aim[rows, 0])) <= slack
        aimed &= ~turret | (np.abs(wanted[:, 1].clip(-limits, limits) - units.aim[rows, 1]) <= slack)
        # The body cannot turn to the enemy in passing, nor can wheels where they already touch it.
        aimed |= ~turret & (on_the_move | ~shoots & (units.mobility.turning_radius[rows] > 0))
        rolling = np.abs(to_points(units.velocity[rows])) > ROLLING * units.speed[rows]
        ready[waiting] = aimed & (on_the_move | ~rolling | ~units.mobility.is_vehicle[rows])
        return ready

    def _towards(self, rows: Ints, enemies: Ints, level: float = 0.5) -> Floats:
        """Return [rows, 2]: the yaw and the pitch to this share of each enemy's height."""
        units = self._units
        offset = nearest_points(units, enemies, units.point[rows]) - units.point[rows]
        rise = (
            units.z[enemies] + level * units.height[enemies] - units.z[rows] - GUN_LEVEL * units.height[rows]
        )
        return np.column_stack(
            [wrapped(np.angle(offset) - units.heading[rows]), np.arctan2(rise, np.abs(offset))]
        )
