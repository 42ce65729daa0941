"""Assigns a limited number of real rigs to the instanced units that matter most to the viewer.

A unit changes between an instance and a real rig only at a moment when both look the same. So a rig fades
its foot IK in after it is lent, and out before it is taken back.
"""

import math
from collections.abc import Iterable

import numpy as np

from ...core.base.arrays import Bools, Floats
from ...core.render_state import RenderState
from ..rig.puppet import Puppet
from .ik_fades import LONGEST_FADE, IkFades
from .instance_batch import InstanceBatch
from .level_of_detail import Viewer, rig_priority

CUT = 10  # ticks between two frames, from which on the eye cannot follow a unit


class RigPool:
    """The instance batches of a play, and the record of which unit has which of their puppets."""

    def __init__(self, batches: Iterable[InstanceBatch], height: Floats, budget: int) -> None:
        self.batches, self._budget = list(batches), budget
        self.assigned: dict[int, Puppet] = {}  # by row
        self._lenders: dict[int, InstanceBatch] = {}  # by row
        self.fades = IkFades()
        self._moment = -math.inf  # of the last frame, in ticks
        for batch in self.batches:
            batch.resize_pool(budget + 1)  # one is kept for a unit that is looked through
        self.follow(height, ())

    def follow(self, height: Floats, vacated: Iterable[int]) -> None:
        """Take in the batches' new rows, and take back the puppets of the units that have left theirs."""
        for row in vacated:
            self._release(row)
        self._height = height
        self._batch_index = np.full(len(height), -1)  # [N], index into `batches`
        for index, batch in enumerate(self.batches):
            self._batch_index[batch.rows] = index
        self.belongs = self._batch_index >= 0  # [N]
        self.instanced = self.belongs.copy()  # [N]
        self.instanced[list(self.assigned)] = False

    def batch_of(self, row: int) -> InstanceBatch:
        return self.batches[int(self._batch_index[row])]

    def assign(
        self,
        render_state: RenderState,
        viewer: Viewer,
        alive: Bools,
        selected: Bools,
        needed: int | None,
        tick: int,
    ) -> list[int]:
        """Move the puppets to the units with the highest priority, and return the rows that got one.

        A unit normally waits until its instance and its rig look the same. The `needed` one does not, nor
        does any after a cut in time.
        """
        elapsed, self._moment = tick - render_state.lag - self._moment, tick - render_state.lag
        cut = not -1 < elapsed < CUT
        held = np.array(list(self.assigned), int)
        eligible = self.belongs & alive & render_state.shown
        wanted = rig_priority(render_state.position, viewer, eligible, selected, held, self._budget).tolist()
        if needed is not None and eligible[needed]:
            wanted = list(dict.fromkeys([needed, *wanted]))[: max(self._budget, 1)]
        self.fades.advance(wanted, LONGEST_FADE if cut else max(elapsed, 0) or 1)  # in a pause too
        leaving = self.assigned.keys() - wanted
        changing = [row for row in leaving if self.fades.is_over(row) or not render_state.shown[row]]
        changing += set(wanted).difference(self.assigned)
        ready = set(changing if cut else self._ready(render_state, changing))
        for row in ready.intersection(self.assigned).difference(wanted):
            self._release(row)
        newly_assigned = []
        for row in wanted:
            has_room = len(self.assigned) < self._budget or row == needed
            is_ready = row in ready or row == needed
            if is_ready and row not in self.assigned and has_room and (spare := self.batch_of(row).spare):
                puppet = self.assigned[row] = spare.pop()
                self._lenders[row] = self.batch_of(row)
                scale = self._height[row] / self.batch_of(row).scene_unit.size.height
                puppet.root.scale = scale, scale, scale
                self.instanced[row] = False
                self.fades.start(row, at_once=cut)
                newly_assigned.append(row)
        return newly_assigned

    def release_all(self) -> None:
        for row in list(self.assigned):
            self._release(row)

    def _ready(self, render_state: RenderState, rows: list[int]) -> list[int]:
        found = []
        for batch in {self.batch_of(row) for row in rows}:
            own = np.array([row for row in rows if self.batch_of(row) is batch])
            found += own[
                batch.poses.index.agree(render_state.layers[own]) | ~render_state.shown[own]
            ].tolist()
        return found

    def _release(self, row: int) -> None:
        self._lenders.pop(row).release(self.assigned.pop(row))
        self.fades.end(row)
        self.instanced[row] = True
