"""Attack-moves and patrols: group moves whose members break off to fight, and go on afterwards."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Ints
from ...base.schema import Place
from ...movement.crowd import Crowd
from ...scenario.orders import Move, Patrol
from ...state.activity import ATTACK_MOVING, Activity
from ...state.units import Units
from .move_orders import MoveOrders

NONE = -1
UPDATE_TICKS = 6  # between two looks at who can go on
REGROUP_TICKS = 24  # those who come free within this time go on together


@dataclass
class _AttackMove:
    """The route of one group that is on an attack-move or a patrol."""

    move: Move  # the leg under way
    waypoints: list[Place]  # of a patrol, starting with the end of that leg; empty for an attack-move
    regrouped_at: int = -REGROUP_TICKS


class AttackMoves:
    """Sends units on again after a fight, and patrols on to their next waypoint."""

    def __init__(self, units: Units, crowd: Crowd, moves: MoveOrders) -> None:
        self._units, self._crowd, self._march = units, crowd, moves.march
        self._groups: dict[int, _AttackMove] = {}
        self._last_id = 0
        self._group_of = np.full(len(units), NONE)  # [N], a key of `_groups`
        self._broke_off = np.zeros(len(units), bool)  # [N], it has fought since it was last sent on

    def begin(self, rows: Ints, order: Move | Patrol) -> None:
        """Start an attack-move or a patrol. A patrol's round ends where the group stands now."""
        if isinstance(order, Move):
            group = _AttackMove(order, [])
            self._units.activity[rows] = Activity.ATTACK_MOVE
        else:
            x, y = self._units.position[rows].mean(axis=0).tolist()
            home = x, y, float(np.median(self._units.z[rows]))
            group = _AttackMove(Move((), order.patrol[0], formation=order.formation), [*order.patrol, home])
            self._units.activity[rows] = Activity.PATROL
        self._last_id += 1
        self._groups[self._last_id] = group
        self._group_of[rows], self._broke_off[rows] = self._last_id, False
        self._march(rows, group.move)

    def extend(self, rows: Ints, order: Patrol) -> bool:
        """Add waypoints to these units' patrol. Returns False if they are not all on the same one."""
        group = self._groups.get(int(self._group_of[rows[0]]))
        if not group or not group.waypoints or np.ptp(self._group_of[rows]):
            return False
        group.waypoints[-1:-1] = order.patrol
        return True

    def cancel(self, rows: Ints) -> None:
        self._units.end(ATTACK_MOVING, rows)
        self._group_of[rows] = NONE

    def step(self, tick: int) -> None:
        """Resume after fights, turn the patrols that have arrived, and end attack-moves."""
        if not self._groups:
            return
        fighting = self._units.fighting
        self._broke_off |= fighting
        if tick % UPDATE_TICKS:
            return
        rows = np.flatnonzero(self._units.doing(ATTACK_MOVING))
        group_ids = self._group_of[rows]
        self._groups = {group_id: self._groups[group_id] for group_id in np.unique(group_ids).tolist()}
        freed = self._broke_off[rows] & ~fighting[rows]
        busy = self._broke_off[rows] | self._crowd.travelling[rows]
        for group_id in np.unique(group_ids[freed]).tolist():
            group = self._groups[group_id]
            if tick - group.regrouped_at >= REGROUP_TICKS:
                group.regrouped_at, members = tick, rows[freed & (group_ids == group_id)]
                self._broke_off[members] = False
                self._march(members, group.move)
        for group_id in sorted(self._groups.keys() - np.unique(group_ids[busy]).tolist()):
            if (group := self._groups[group_id]).waypoints:
                group.waypoints.append(group.waypoints.pop(0))
                group.move = replace(group.move, move=group.waypoints[0])
                self._march(rows[group_ids == group_id], group.move)
        for group_id in np.unique(group_ids[~busy]).tolist():
            if not self._groups[group_id].waypoints:
                self.cancel(rows[~busy & (group_ids == group_id)])
