"""Brings fighting units within reach of their enemies, stops them there, and begins their attacks."""

import numpy as np

from ...base.arrays import Bools, Ints, any_of
from ...base.unit_table import UnitState, per_unit
from ...movement.crowd import Crowd
from ...state.activity import ATTACK_MOVING, Activity
from ...state.footprints import nearest_points
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from .firing_positions import FiringPositions
from .leash import Leash
from .weapon_reach import WeaponReach
from .weapons import WeaponSystem


class Engagement(UnitState):
    """Acts on the enemies that `CombatSystem` has chosen. Its `enemy` and `firing_on_move` are [N]."""

    engaged = per_unit(False)  # it stands at its enemy
    has_moved = per_unit(False)  # it has had its chance of a better place since its last shot

    def __init__(
        self,
        units: Units,
        crowd: Crowd,
        approach: ApproachSystem,
        reach: WeaponReach,
        positions: FiringPositions,
        leash: Leash,
        weapons: WeaponSystem,
    ) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._approach, self._reach = units, crowd, approach, reach
        self._positions, self._leash, self._weapons = positions, leash, weapons

    def step(self, rows: Ints, enemy: Ints, firing_on_move: Bools, tick: int) -> None:
        """Send the units that are out of reach towards their enemies, and let the others stop and attack."""
        if not len(rows):
            return
        if len(stepping := rows[self._positions.stepping_up[rows]]):
            self._positions.end_needless_steps(stepping, enemy[stepping], self._advancing(enemy))
        if not len(rows := rows[~self._positions.moving(rows, tick)]):
            return
        in_reach, halts = self._reach.covers(rows, enemy[rows]), ~firing_on_move[rows]
        if len(setting_out := rows[~in_reach & halts & ~self._approach.walking[rows]]):
            self._set_out(setting_out, enemy, tick)
        if any_of(in_reach):
            if len(stepping := self._step_up(rows[in_reach & halts], enemy, tick)):
                in_reach &= ~np.isin(rows, stepping)
            self._stand(rows[in_reach & halts], enemy)
            self._attack(rows[in_reach], enemy, firing_on_move, tick)
        self.engaged[rows] = in_reach & halts

    def _set_out(self, rows: Ints, enemy: Ints, tick: int) -> None:
        units = self._units
        if len(shooters := rows[(units.range[rows] > 0) & (units.speed[rows] > 0)]):
            going = self._positions.close_range(shooters, enemy[shooters], tick)
            rows = rows[~np.isin(rows, going)]
        for row in rows.tolist():
            self._approach.send(
                row, enemy.item(row), self._reach.length.item(row), claims=not units.range[row]
            )

    def _stand(self, rows: Ints, enemy: Ints) -> None:
        """Stop the units that have just come within reach, and keep all of these facing their enemies."""
        units = self._units
        if len(arriving := rows[~self.engaged[rows]]):
            for row in arriving.tolist():
                self._approach.stand_at(row, enemy.item(row), claims=not units.range[row])
            self._crowd.halt(arriving, at_work=True)
            self._positions.cancel(arriving)
            self._weapons.spread_first_attacks(arriving)
        if len(rows := rows[self._reach.aiming.needs_body(rows, enemy[rows])]):
            points = units.point[rows]
            self._crowd.face(rows, np.angle(nearest_points(units, enemy[rows], points) - points))

    def _attack(self, rows: Ints, enemy: Ints, firing_on_move: Bools, tick: int) -> None:
        """Begin the attacks of those whose cooldown is over and whose aim is good."""
        if not len(rows := rows[self._weapons.ready_at[rows] <= tick]):
            return
        if len(rows := rows[self._reach.aiming.is_ready(rows, enemy[rows], firing_on_move[rows])]):
            self._weapons.begin_attack(rows)
            self._reach.remember(rows, enemy[rows])
            self.has_moved[rows] = False

    def _step_up(self, rows: Ints, enemy: Ints, tick: int) -> Ints:
        """Let the shooters among the rows make room for those behind, once a shot. Returns who goes."""
        units = self._units
        if not len(rows := rows[(units.range[rows] > 0) & ~self.has_moved[rows]]):
            return rows
        self.has_moved[rows] = True
        ordered = units.doing(Activity.ATTACK, rows) & (units.speed[rows] > 0)
        rows = rows[ordered | self._leash.may_chase(rows)]
        stepping = self._positions.step_up(rows, enemy[rows], self._advancing(enemy), tick)
        for row in stepping.tolist():
            self._approach.drop(row)
        return stepping

    def _advancing(self, enemy: Ints) -> Bools:
        """[N]: the units that are out of reach of their enemies, or on an attack-move with none yet."""
        units = self._units
        advancing = units.doing(ATTACK_MOVING) & self._crowd.travelling
        rows = units.fighting.nonzero()[0]
        advancing[rows] = self._reach.gaps(rows, enemy[rows]) > self._reach.length[rows]
        return advancing
