"""Sleep: units at rest leave the arrays that steering goes through, so that a tick pays for what moves.

A unit is restless while it walks, turns or is pushed, and for a moment after. Awake are the restless, those
in the grid cells round them, and the rest of their islands: chains of units in contact, along which a push
travels within one tick. Steering would leave any other unit exactly as it is, so sleep never changes a play.
"""

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.unit_table import UnitState, per_unit
from .common.agent_state import AgentState
from .common.narrowing import WorkingSet
from .common.settings import MovementSettings
from .steering.neighbour_list import NeighbourList
from .steering.pairs import NeighbourPairs

SETTLING_TICKS = 18  # in which every timer and smoothed value of a unit that stands runs out
FEWEST_SLEEPERS = 1500  # with fewer, copying the rows of the others costs more than it saves
MOST_AWAKE = 0.5  # share of all units; the same holds above this
# Cells are hashed into a table, where a collision only keeps some more units awake.
CELL_SLOTS, CELL_STRIDE = 2**18, 509
NEARBY, INNER = 1, 2  # how near a cell is to that of a restless unit
_RINGS = {
    level: np.add.outer(CELL_STRIDE * np.arange(-reach, reach + 1), np.arange(-reach, reach + 1)).ravel()
    for level, reach in ((NEARBY, 3), (INNER, 1))
}


class SleepScheduler(UnitState):
    """Chooses the units that are awake, and has the neighbour list hold their pairs."""

    _ticks_to_settle = per_unit(1, np.int8)
    _awake = per_unit(True)
    _inner = per_unit(True)  # all of its neighbours are awake
    _cell = per_unit(0)
    _island = per_unit(0)  # the lowest row in a sleeper's island

    def __init__(self, agents: AgentState, neighbours: NeighbourList) -> None:
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours
        self.rows: Ints | slice = slice(None)  # of those that are awake
        self._working_set: WorkingSet | None = None  # None while everybody is awake
        self._cell_side = 0.0  # for which the cells were worked out
        self._restless_at_survey = 0
        self._contacts: tuple[Ints, Ints] = np.zeros(0, np.intp), np.zeros(0, np.intp)  # of the last tick

    def wake(self, rows: Ints | slice) -> None:
        """Make units restless, because something about them has changed."""
        self._ticks_to_settle[rows] = SETTLING_TICKS

    def check_all(self) -> None:
        """Steer everybody for one tick. Those for whom nothing has changed then sleep on."""
        np.maximum(self._ticks_to_settle, 1, out=self._ticks_to_settle)

    def restless(self) -> Bools:
        return (self._ticks_to_settle > 0) | self._agents.walking | self._agents.travelling

    def begin_tick(self, settings: MovementSettings, may_sleep: bool) -> None:
        """Choose who is awake. Until `end_tick`, the arrays of every `NarrowState` hold only those."""
        if not may_sleep:
            self.check_all()
        neighbours, restless = self._neighbours, self.restless()
        count = int(np.count_nonzero(restless))
        moving = restless.nonzero()[0] if self._working_set else self.rows
        spreads = self._working_set is not None and not self._inner[moving].all()
        # Units fall asleep only at a survey, so that the next one can leave them out.
        if 2 * count < self._restless_at_survey or neighbours.is_stale(moving):
            rows = np.flatnonzero(self._awake | restless) if spreads else self.rows
            neighbours.survey(rows, settings)
            self._restless_at_survey = count
            self._choose(restless, count, surveyed=rows)
        elif spreads:
            self._choose(restless, count, surveyed=None)
        elif self._working_set:
            self._working_set.read(restless[self.rows].nonzero()[0])
        if self._working_set:
            self._working_set.swap()

    def end_tick(self, active: Bools, contacts: NeighbourPairs) -> Ints | slice:
        """Take in which awake units are active and in contact. Return the rows that may have changed."""
        left = np.maximum(self._ticks_to_settle[self.rows], active * np.int8(SETTLING_TICKS))
        self._ticks_to_settle[self.rows] = left - (left > 0)
        self._contacts = contacts.first, contacts.second
        if not self._working_set:
            return self.rows
        changed = (left > 0).nonzero()[0]
        rows = self._agents.row[changed]
        self._working_set.swap()
        self._working_set.write(changed)
        return rows

    def _choose(self, restless: Bools, count: int, surveyed: Ints | slice | None) -> None:
        """Wake the units round the restless. After a survey, let all others fall asleep."""
        self._neighbours.unlist()
        total = len(restless)
        most = min(MOST_AWAKE * total, total - FEWEST_SLEEPERS)
        if count < most and self._neighbours.longest_reach:
            if surveyed is not None:
                self._update_cells(surveyed)
                self._update_islands()
                self._awake[:] = False
            levels, cells = np.zeros(CELL_SLOTS, np.int8), np.unique(self._cell[restless])
            for level, ring in _RINGS.items():
                levels[(cells[:, None] + ring) % CELL_SLOTS] = level
            levels = levels.take(self._cell)
            islands = np.zeros(total, bool)
            islands[self._island[levels > 0]] = True
            self._awake |= islands.take(self._island)
            self._inner = levels == INNER
            self.rows = np.flatnonzero(self._awake)
            if len(self.rows) <= most:
                self._working_set = WorkingSet(self._agents.table, self.rows)
                return
        self.rows, self._working_set, self._cell_side = slice(None), None, 0.0

    def _update_cells(self, rows: Ints | slice) -> None:
        """Sort units into cells so wide that a unit's neighbours are at most two cells away."""
        if (side := self._neighbours.longest_reach) != self._cell_side:
            self._cell_side, rows = side, slice(None)
        x, y = np.floor(self._agents.bodies.position[rows] / side).astype(np.int64).T
        self._cell[rows] = (x * CELL_STRIDE + y) & (CELL_SLOTS - 1)

    def _update_islands(self) -> None:
        """Label the connected components of the last tick's contacts, by hooking and pointer jumping."""
        rows, (first, second) = self._agents.row[self.rows], self._contacts
        root = np.arange(len(rows))
        while len(apart := np.flatnonzero(root[first] != root[second])):
            first, second = root[first[apart]], root[second[apart]]
            root[np.maximum(first, second)] = np.minimum(first, second)
            while not np.array_equal(jumped := root[root], root):
                root = jumped
        self._island[rows] = rows[root]
