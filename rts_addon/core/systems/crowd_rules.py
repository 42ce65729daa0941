"""Tells movement what the game's rules mean for it: who has priority, queues, collides or stands firm."""

import numpy as np

from ..base.arrays import Bools, Ints, any_of
from ..base.unit_table import UnitState, per_unit
from ..movement.common.bodies import EVERYONE, FRIENDS
from ..scenario.rules.skills import STANCES
from ..state.activity import ATTACK_MOVING, Activity
from ..state.units import Units

# Those who leave a place of work or a store go first, or those who come would shut them in. Others have 0.
LEAVING_EMPTY_PRIORITY, LEAVING_LOADED_PRIORITY, LEADER_PRIORITY = np.int8(1), np.int8(2), np.int8(3)
LEAVING_DISTANCE = 12.0  # radii from where it took up or put down a load within which a worker is leaving
_YIELDS_TO = np.array([FRIENDS if stance == "hold" else EVERYONE for stance in STANCES], np.int8)


class CrowdRules(UnitState):
    """Writes each unit's avoidance priority, collision masks and patience (see `Bodies`)."""

    _walks_through_friends = per_unit(False)
    _carrying = per_unit(False)
    _set_out_from = per_unit(np.nan, complex)  # where it last worked, or took up or put down a load

    def __init__(self, units: Units) -> None:
        units.table.attach(self)
        self._units = units
        self.refresh()

    def on_enter(self, rows: Ints) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit stats."""
        self._walks_through_friends = self._units.type_stat("walks_through_friends") > 0

    def step(self, travelling: Bools, in_line: Bools, leading: Bools) -> None:
        """Set the rules. `in_line` marks those who wait for room, and `leading` the escorted."""
        units = self._units
        units.patient[:] = units.fighting | units.doing(ATTACK_MOVING) | in_line
        units.priority[:], units.collides_with[:] = leading * LEADER_PRIORITY, EVERYONE
        units.yields_to[:] = _YIELDS_TO.take(units.stance)
        working = units.doing(Activity.WORK) & ~units.fighting
        if any_of(working):
            units.collides_with[working & self._walks_through_friends] = EVERYONE - FRIENDS
            priority = self._worker_priorities(working) * (working & travelling & ~units.patient)
            np.maximum(units.priority, priority, out=units.priority)

    def _worker_priorities(self, working: Bools) -> Ints:
        units = self._units
        carrying = working & (units.load > 0)
        np.copyto(self._set_out_from, units.point, where=(carrying != self._carrying) | units.stroking)
        self._carrying = carrying
        leaves = np.abs(units.point - self._set_out_from) < LEAVING_DISTANCE * units.radius
        return np.where(carrying, LEAVING_LOADED_PRIORITY, LEAVING_EMPTY_PRIORITY) * leaves
