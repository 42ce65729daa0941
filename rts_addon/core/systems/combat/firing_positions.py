"""Where shooters stand: near enough to let the ranks behind them fire too, and with a line of sight."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import TICK_RATE
from ...base.geometry2d import Points, dot, to_pairs, to_points, unit
from ...base.unit_table import UnitState, per_unit
from ...movement.common.broad_phase import pairs_between
from ...movement.crowd import Crowd
from ...state.footprints import nearest_points
from ...state.perception import Perception
from ...state.units import Units
from .weapon_reach import WeaponReach

# Lengths are in the shooter's radii.
FILE_WIDTH = 1.7  # to either side of the line behind it, within which a friend is in its file
RANK_DEPTH = 3.2  # the most that it steps up for each friend in its file
RIGHT_BEHIND = 6.0  # with nobody this near behind it, the others have room to close up
MARGIN = 2.0  # by which the last of the file gets within range
NEAREST = 0.25  # share of its range within which it does not step up
ALONG_THE_MARCH = 0.6  # cosine of the angle to the enemy within which it steps on the way it was going
PATIENCE = 1.5  # factor on the time that a walk should take, after which it fires from where it is
STEP_PAUSE = 7 * TICK_RATE  # from one step up to the next, so that a block does not creep
VANTAGES = np.outer([0.95, 0.75, 0.55, 0.35], np.exp(2j * np.pi * np.arange(24) / 24)).ravel()  # in ranges


class FiringPositions(UnitState):
    """Sends shooters on short walks to better places, during which they hold their fire."""

    _moving_until = per_unit(0)  # [N], a tick
    _may_step_at = per_unit(0)  # likewise
    stepping_up = per_unit(False)  # [N], its last walk was for its file's sake

    def __init__(self, units: Units, crowd: Crowd, perception: Perception, reach: WeaponReach) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._perception, self._reach = units, crowd, perception, reach

    def moving(self, rows: Ints, tick: int) -> Bools:
        """Whether each unit is still on such a walk."""
        return (self._moving_until[rows] > tick) & self._crowd.travelling[rows]

    def cancel(self, rows: Ints) -> None:
        self._moving_until[rows], self.stepping_up[rows] = 0, False

    def step_up(self, rows: Ints, enemies: Ints, advancing: Bools, tick: int) -> Ints:
        """Send shooters forward until the last of their file is within range too. Returns those who go.

        `advancing` [N] marks the units that are still on their way to a fight.
        """
        rested = self._may_step_at[rows] <= tick
        rows, enemies = rows[rested], enemies[rested]
        rows = self._walk_straight(rows, enemies, *self._steps(rows, enemies, advancing), tick)
        self.stepping_up[rows], self._may_step_at[rows] = True, tick + STEP_PAUSE
        return rows

    def close_range(self, rows: Ints, enemies: Ints, tick: int) -> Ints:
        """Send shooters straight into range of enemies that are a detour away. Returns those who go."""
        units, apart = self._units, ~self._reach.touch.can_touch(rows, enemies)
        rows, enemies = rows[apart], enemies[apart]
        steps = self._reach.gaps(rows, enemies) - units.range[rows] + MARGIN * units.radius[rows]
        return self._walk_straight(rows, enemies, self._directions(rows, enemies), steps, tick)

    def end_needless_steps(self, rows: Ints, enemies: Ints, advancing: Bools) -> None:
        """Stop those whose way is blocked, and those whose file is in range sooner than expected."""
        blocked = self._crowd.in_reserve[rows] | self._crowd.jammed(rows)
        self.cancel(rows[blocked | (self._steps(rows, enemies, advancing)[1] <= 0)])

    def seek_vantage(self, row: int, enemy: int, tick: int) -> bool:
        """Send a shooter to the nearest point from which it could hit an enemy that it cannot walk up to.

        Returns False if there is none. At the foot of a wall, that is further back.
        """
        units, navigator = self._units, self._crowd.navigator.within(self._units.medium[row])
        radius, height = units.radius.item(row), units.height.item(row)
        start = np.append(units.position[row], units.z[row])
        aim = nearest_points(units, np.array([enemy]), units.point[[row]])
        reach = units.range[row] + units.radius[enemy] * ~units.building[enemy]
        points = to_pairs(aim + VANTAGES * unit(units.point[row] - aim) * reach)
        z = navigator.height_at(points, units.z[row])
        good = navigator.reachable(start, points, radius, z, height)
        if self._perception.settings.obstacles_block_sight:
            good &= self._perception.visible_from(points, z, *np.full((len(z), 2), (row, enemy)).T)
        distance = np.abs(to_points(points) - units.point[row])
        if not (good := good & (distance > radius)).any():
            return False
        best = np.argmin(np.where(good, distance, np.inf), keepdims=True)
        corners = navigator.find_path(start, np.append(points[best], z[best]), radius, height).corners
        self._send(np.array([row]), points[best], z[best], np.abs(np.diff(to_points(corners))).sum(), tick)
        return True

    def _directions(self, rows: Ints, enemies: Ints) -> Points:
        points = self._units.point[rows]
        return unit(nearest_points(self._units, enemies, points) - points)

    def _walk_straight(self, rows: Ints, enemies: Ints, forward: Points, steps: Floats, tick: int) -> Ints:
        """Send off those who can walk so far, and would then see their enemies. Returns their rows."""
        units = self._units
        if not len(going := (steps > units.radius[rows]).nonzero()[0]):
            return rows[:0]
        rows, enemies, steps = rows[going], enemies[going], steps[going]
        goals = to_pairs(units.point[rows] + forward[going] * steps)
        z = self._crowd.navigator.among(units.medium[rows]).arrival_heights(
            units.position[rows], goals, 0.9 * units.radius[rows], units.z[rows], units.height[rows]
        )
        good = ~np.isnan(z)
        if self._perception.settings.obstacles_block_sight and good.any():
            good[good] = self._perception.visible_from(goals[good], z[good], rows[good], enemies[good])
        self._send(rows[good], goals[good], z[good], steps[good], tick)
        return rows[good]

    def _steps(self, rows: Ints, enemies: Ints, advancing: Bools) -> tuple[Points, Floats]:
        """Return the direction in which each unit would step up, and how far it has to."""
        units = self._units
        shooters = units.alive & (units.range > 0) & (units.speed > 0)
        to_enemy, gaps = self._directions(rows, enemies), self._reach.gaps(rows, enemies)
        if not (len(rows) and (shooters & advancing).any()):
            return to_enemy, np.zeros(len(rows))
        velocity = to_points(units.velocity)[rows]
        marching = dot(velocity, to_enemy) > ALONG_THE_MARCH * np.maximum(np.abs(velocity), units.speed[rows])
        forward = np.where(marching, unit(velocity), to_enemy)
        shortfall = self._shortfalls(rows, gaps, forward, shooters.nonzero()[0], advancing)
        return forward, np.minimum(shortfall / dot(forward, to_enemy), gaps - NEAREST * units.range[rows])

    def _shortfalls(
        self, rows: Ints, gaps: Floats, forward: Points, shooters: Ints, advancing: Bools
    ) -> Floats:
        """Return by how much the advancing friends in each unit's file would be out of range, closed up."""
        units = self._units
        half = units.range[rows] / 2
        own, other = pairs_between(
            units.point[rows] - forward * half, half, units.point[shooters], units.radius[shooters]
        )
        row, other = rows[own], shooters[other]
        behind = (units.point[row] - units.point[other]) * forward[own].conj()
        in_file = (behind.real > 0) & (np.abs(behind.imag) < FILE_WIDTH * units.radius[row])
        in_file &= units.friends(other, row)
        in_file &= np.abs(units.z[other] - units.z[row]) < np.maximum(units.height[row], behind.real / 2)
        closed_up = np.bincount(own[in_file], minlength=len(rows)) * RANK_DEPTH * units.radius[rows]
        depth = np.minimum(behind.real, closed_up[own]) + MARGIN * units.radius[row]
        pressed = np.zeros(len(rows), bool)
        pressed[own[in_file & (behind.real < RIGHT_BEHIND * units.radius[row])]] = True
        shortfalls, waits = np.zeros(len(rows)), in_file & advancing[other] & pressed[own]
        np.maximum.at(shortfalls, own[waits], (gaps[own] + depth - units.range[other])[waits])
        return shortfalls

    def _send(self, rows: Ints, goals: Floats, z: Floats, distance: Floats, tick: int) -> None:
        units = self._units
        self._crowd.approach(rows, goals, z=z)
        self.stepping_up[rows] = False
        seconds = (distance + MARGIN * units.radius[rows]) / units.speed[rows]
        self._moving_until[rows] = tick + PATIENCE * seconds * TICK_RATE
