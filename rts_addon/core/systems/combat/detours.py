"""Group moves towards enemies on other floors, or behind the walls of a level that has floors.

A search across floors is expensive. If each attacker waited for its own, a squad would stand pressed against
the wall for many seconds, so those who set out together share one path until they have a clear run.
"""

import numpy as np

from ...base.arrays import Ints
from ...base.unit_table import UnitState, per_unit
from ...movement.crowd import Crowd
from ...state.units import Units
from ..approach.reach import ReachTest

REVIEW_TICKS = 6  # every other decision of `CombatSystem`
ENEMY_MOVED = 8.0  # in the attacker's radii; by then the group's path leads to the wrong place


class Detours(UnitState):
    """Sends attackers along one shared path to an enemy that they cannot walk straight to. Arrays are [N]."""

    under_way = per_unit(False)
    _goal = per_unit(0j)  # where its enemy stood

    def __init__(self, units: Units, crowd: Crowd, touch: ReachTest) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._touch = units, crowd, touch

    def begin(self, rows: Ints, enemies: Ints) -> None:
        """Send off the melee units among these that cannot run straight at their new enemies."""
        units = self._units
        if not self._crowd.navigator.has_floors:
            return
        going = (units.range[rows] == 0) & ~self._touch.can_touch(rows, enemies)
        rows, enemies = rows[going], enemies[going]
        self.under_way[rows], self._goal[rows] = True, units.point[enemies]
        for enemy in dict.fromkeys(enemies.tolist()):
            x, y = units.position[enemy].tolist()
            self._crowd.march(rows[enemies == enemy], (x, y, units.z.item(enemy)))

    def step(self, enemy_of: Ints, tick: int) -> None:
        """End the detours of those who can close in by themselves now, or have to."""
        if tick % REVIEW_TICKS != 1 or not len(rows := self.under_way.nonzero()[0]):
            return
        units, crowd, enemies = self._units, self._crowd, enemy_of[rows]
        over = self._touch.can_touch(rows, enemies)
        over |= np.abs(units.point[enemies] - self._goal[rows]) > ENEMY_MOVED * units.radius[rows]
        self.under_way[rows[over | crowd.stranded[rows] | ~crowd.travelling[rows]]] = False
