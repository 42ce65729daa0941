"""Attack-moves and patrols: marches whose members break off to fight, and go on afterwards."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Ints
from ..marshal import Marshal
from ..movement.crowd import Crowd
from ..orders import Move, Patrol
from ..schema import Point
from ..units import Units

NONE = -1
MUSTER_TICKS = 6
REGROUP_TICKS = 24  # those who come free within this time go on together


@dataclass
class _Sweep:
    move: Move  # the leg under way
    round: list[Point]  # of a patrol; the first is where that leg ends
    regrouped: int = -REGROUP_TICKS


class Sweeps:
    def __init__(self, units: Units, crowd: Crowd, marshal: Marshal) -> None:
        self._units, self._crowd, self._march = units, crowd, marshal.march
        self._sweeps: dict[int, _Sweep] = {}
        self._serial = 0
        self._sweep_of = np.full(len(units), NONE)  # [N]
        self._broke_off = np.zeros(len(units), bool)  # [N]
        self.sweeping = np.zeros(len(units), bool)  # [N]

    def begin(self, rows: Ints, order: Move | Patrol) -> None:
        if isinstance(order, Move):
            sweep = _Sweep(order, [])
        else:
            x, y = self._units.position[rows].mean(axis=0).tolist()
            sweep = _Sweep(Move((), order.patrol[0], formation=order.formation), [*order.patrol, (x, y)])
        self._serial += 1
        self._sweeps[self._serial] = sweep
        self._sweep_of[rows], self.sweeping[rows], self._broke_off[rows] = self._serial, True, False
        self._march(rows, sweep.move)

    def extend(self, rows: Ints, order: Patrol) -> bool:
        """Add to the round of these units' patrol. False if they are not all on one."""
        sweep = self._sweeps.get(int(self._sweep_of[rows[0]]))
        if not sweep or not sweep.round or np.ptp(self._sweep_of[rows]):
            return False
        sweep.round[-1:-1] = order.patrol
        return True

    def on_patrol(self, row: int) -> bool:
        return bool(self.sweeping[row] and self._sweeps[int(self._sweep_of[row])].round)

    def dismiss(self, rows: Ints) -> None:
        self._sweep_of[rows], self.sweeping[rows] = NONE, False

    def step(self, tick: int) -> None:
        if not self._sweeps:
            return
        fighting = self._units.fighting
        self._broke_off |= fighting
        if tick % MUSTER_TICKS:
            return
        rows = np.flatnonzero(self.sweeping)
        serials = self._sweep_of[rows]
        self._sweeps = {serial: self._sweeps[serial] for serial in _distinct(serials)}
        freed = self._broke_off[rows] & ~fighting[rows]
        busy = self._broke_off[rows] | self._crowd.travelling[rows]
        for serial in _distinct(serials[freed]):
            if tick - (sweep := self._sweeps[serial]).regrouped >= REGROUP_TICKS:
                sweep.regrouped, members = tick, rows[freed & (serials == serial)]
                self._broke_off[members] = False
                self._march(members, sweep.move)
        for serial in sorted(self._sweeps.keys() - _distinct(serials[busy])):
            if (sweep := self._sweeps[serial]).round:
                sweep.round.append(sweep.round.pop(0))
                sweep.move = replace(sweep.move, move=sweep.round[0])
                self._march(rows[serials == serial], sweep.move)
        for serial in _distinct(serials[~busy]):
            if not self._sweeps[serial].round:
                self.dismiss(rows[~busy & (serials == serial)])


def _distinct(serials: Ints) -> list[int]:
    """Not np.unique, whose first use imports numpy.ma and so holds up a tick."""
    return sorted(set(serials[np.diff(serials, prepend=NONE) != 0].tolist()))
