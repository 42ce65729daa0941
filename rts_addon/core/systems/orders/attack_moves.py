"""Attack-moves and patrols: group moves whose members break off to fight, and go on afterwards.

A group's unarmed members break off with the others, and `Support` steers them. That goes for a group that
attacks one enemy too.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Bools, Ints, all_of, distinct
from ...base.clock import DECISION_TICKS
from ...base.schema import Place
from ...base.unit_table import UnitState, per_unit
from ...movement.crowd import Crowd
from ...scenario.orders import Move, Patrol, Target
from ...state.activity import ATTACK_MOVING, ATTACKING, Activity
from ...state.units import Units
from .move_orders import MoveOrders
from .support import Support

NONE = -1
UPDATE_TICKS = 2 * DECISION_TICKS  # between two looks at who can go on
REGROUP_TICKS = 24  # those who come free within this time go on together


@dataclass
class _AttackMove:
    """The route of one group that is on an attack-move or a patrol."""

    move: Move | None  # the leg under way; None for a group that attacks one enemy
    waypoints: list[Place]  # of a patrol, starting with the end of that leg; empty for an attack-move
    fighters: Ints | None = None  # for a group of the unarmed alone: the others who were given its order
    regrouped_at: int = -REGROUP_TICKS


class AttackMoves(UnitState):
    """Sends units on again after a fight, and patrols on to their next waypoint."""

    _group_of = per_unit(NONE)  # [N], a key of `_groups`
    _broke_off = per_unit(False)  # [N], it has fought since it was last sent on

    def __init__(self, units: Units, crowd: Crowd, moves: MoveOrders) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._march = units, crowd, moves.march
        self._support = Support(units, crowd)
        self._groups: dict[int, _AttackMove] = {}
        self._last_id = 0

    def referenced_rows(self) -> Iterator[int]:
        for group in self._groups.values():
            if group.fighters is not None:
                yield from group.fighters.tolist()

    def begin(self, rows: Ints, order: Move | Patrol) -> None:
        """Start an attack-move or a patrol. A patrol's round ends where the group stands now."""
        if isinstance(order, Move):
            move, waypoints = order, []
            self._units.activity[rows] = Activity.ATTACK_MOVE
        else:
            x, y = self._units.position[rows].mean(axis=0).tolist()
            home = x, y, float(np.median(self._units.z[rows]))
            move, waypoints = Move((), order.patrol[0], formation=order.formation), [*order.patrol, home]
            self._units.activity[rows] = Activity.PATROL
        self._add(rows, _AttackMove(move, waypoints, self._fighters_with(rows, order)))
        self._march(rows, move)

    def adopt_each(self, rows: Ints, moves: Iterable[Move]) -> None:
        """Make attack-moves of the moves on which these units have just been sent, each by itself."""
        group_ids = self._last_id + 1 + np.arange(len(rows))
        self._groups.update(zip(group_ids.tolist(), (_AttackMove(move, []) for move in moves), strict=True))
        self._last_id += len(rows)
        self._group_of[rows], self._broke_off[rows] = group_ids, False
        self._units.activity[rows] = Activity.ATTACK_MOVE

    def accompany(self, unarmed: Ints, order: Target) -> None:
        """Let unarmed units stay with the others of an order to attack, while any of those attacks."""
        self._add(unarmed, _AttackMove(None, [], self._fighters_with(unarmed, order)))
        self._units.activity[unarmed], self._broke_off[unarmed] = Activity.ATTACK_MOVE, True
        self._crowd.halt(unarmed)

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
        if not self._groups or tick % DECISION_TICKS:  # no fight is shorter than that
            return
        fighting = self._units.fighting
        self._broke_off |= fighting
        if tick % UPDATE_TICKS:
            return
        rows = self._units.doing(ATTACK_MOVING).nonzero()[0]
        group_ids = self._group_of[rows]
        self._groups = {group_id: self._groups[group_id] for group_id in distinct(group_ids)}
        supporting = self._support_fighters(rows, group_ids)
        self._broke_off[rows[supporting]] = True
        freed = self._broke_off[rows] & ~fighting[rows] & ~supporting
        busy = self._broke_off[rows] | self._crowd.travelling[rows]
        if all_of(busy & ~freed):
            return
        for group_id in distinct(group_ids[freed]):
            group = self._groups[group_id]
            members = rows[freed & (group_ids == group_id)]
            if not group.move:
                self._broke_off[members] = False
                self._crowd.halt(members)
            elif tick - group.regrouped_at >= REGROUP_TICKS:
                group.regrouped_at, self._broke_off[members] = tick, False
                self._march(members, group.move)
        for group_id in sorted(self._groups.keys() - distinct(group_ids[busy])):
            if (group := self._groups[group_id]).move and group.waypoints:
                group.waypoints.append(group.waypoints.pop(0))
                group.move = replace(group.move, move=group.waypoints[0])
                self._march(rows[group_ids == group_id], group.move)
        for group_id in distinct(group_ids[~busy]):
            if not self._groups[group_id].waypoints:
                self.cancel(rows[~busy & (group_ids == group_id)])

    def _add(self, rows: Ints, group: _AttackMove) -> None:
        self._last_id += 1
        self._groups[self._last_id] = group
        self._group_of[rows], self._broke_off[rows] = self._last_id, False

    def _fighters_with(self, rows: Ints, order: Move | Patrol | Target) -> Ints | None:
        """Return the order's armed units, unless the rows have some. A queued order starts unit by unit."""
        if self._units.damage[rows].any():
            return None
        named = self._units.rows(order.units)
        return named[self._units.damage[named] > 0]

    def _support_fighters(self, rows: Ints, group_ids: Ints) -> Bools:
        """Steer the unarmed whose group fights, or who would lead it into danger. Returns which rows."""
        units = self._units
        unarmed, supporting = (units.damage[rows] == 0) & (units.speed[rows] > 0), np.zeros(len(rows), bool)
        for group_id in distinct(group_ids[unarmed]):
            if (fighters := self._groups[group_id].fighters) is None:
                fighters = rows[(group_ids == group_id) & (units.damage[rows] > 0)]
            if not len(fighters := fighters[units.doing(ATTACKING, fighters)]):
                continue
            members = (unarmed & (group_ids == group_id)).nonzero()[0]
            if not units.fighting[fighters].any():
                if not self._crowd.travelling[fighters].any():
                    continue
                members = members[self._support.exposed(rows[members], fighters)]
            if len(members):
                self._support.steer(rows[members], fighters)
                supporting[members] = True
        return supporting
