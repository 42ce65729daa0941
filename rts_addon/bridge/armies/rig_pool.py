"""All troops of a play, and the lending of their puppets to the units that deserve one.

A unit changes between an instance and a real rig only at a moment when both look the same.
"""

from collections.abc import Iterable

import numpy as np

from ...core.base.arrays import Bools, Floats
from ...core.world import RenderState
from ..rig.puppet import Puppet
from .instance_batch import InstanceBatch
from .level_of_detail import Viewer, deserving


class RigPool:
    def __init__(self, troops: Iterable[InstanceBatch], height: Floats, budget: int) -> None:
        self.troops, self._height, self._budget = list(troops), height, budget
        self.lent: dict[int, Puppet] = {}  # by row
        self._troop = np.full(len(height), -1)  # [N], index into `troops`
        for index, troop in enumerate(self.troops):
            self._troop[troop.rows] = index
            troop.stock(budget + 1)  # one is kept for a unit that is looked through
        self._belongs = self._troop >= 0
        self.instanced = self._belongs.copy()  # [N]

    def troop_of(self, row: int) -> InstanceBatch:
        return self.troops[int(self._troop[row])]

    def lend(
        self,
        moment: RenderState,
        viewer: Viewer,
        alive: Bools,
        selected: Bools,
        needed: int | None,
        cut: bool,
    ) -> list[int]:
        """Returns the rows that got a puppet. A `needed` one does not wait, nor does any after a `cut`."""
        held = np.array(list(self.lent), int)
        able = self._belongs & alive & moment.shown
        wanted = deserving(moment.position, viewer, able, selected, held, self._budget).tolist()
        if needed is not None and able[needed]:
            wanted = list(dict.fromkeys([needed, *wanted]))[: max(self._budget, 1)]
        changing = list(self.lent.keys() ^ set(wanted))
        ready = set(changing if cut else self._ready(moment, changing))
        for row in ready.intersection(self.lent).difference(wanted):
            self._take_back(row)
        got = []
        for row in wanted:
            has_room = len(self.lent) < self._budget or row == needed
            is_ready = row in ready or row == needed
            if is_ready and row not in self.lent and has_room and (spare := self.troop_of(row).spare):
                self.lent[row], self.instanced[row] = spare.pop(), False
                self.lent[row].root.scale = (
                    self._height[row] / self.troop_of(row).scene_unit.size.height,
                ) * 3
                got.append(row)
        return got

    def take_all_back(self) -> None:
        for row in list(self.lent):
            self._take_back(row)

    def _ready(self, moment: RenderState, rows: list[int]) -> list[int]:
        found = []
        for troop in {self.troop_of(row) for row in rows}:
            own = np.array([row for row in rows if self.troop_of(row) is troop])
            found += own[troop.poses.reels.agree(moment.layers[own]) | ~moment.shown[own]].tolist()
        return found

    def _take_back(self, row: int) -> None:
        self.troop_of(row).take_back(self.lent.pop(row))
        self.instanced[row] = True
