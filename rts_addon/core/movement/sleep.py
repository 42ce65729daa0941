"""Sleep: units at rest leave the arrays that steering goes through, so that a tick pays for what moves.

A unit is restless while it walks, turns or is pushed, and for a moment after. Awake are the restless, those
in the grid cells round them, and the rest of their islands: chains of units in contact, along which a push
travels within one tick. Steering would leave any other unit exactly as it is, so sleep never changes a play.
"""

import numpy as np

from ..base.arrays import Bools, Ints, any_of
from ..base.unit_table import UnitState, per_unit
from .common.agent_state import AgentState
from .common.cell_hash import cells_of, mark_round
from .common.narrowing import WorkingSet
from .common.settings import MovementSettings
from .steering.neighbour_list import NeighbourList
from .steering.pairs import NeighbourPairs

SETTLING_TICKS = 18  # in which every timer and smoothed value of a unit that stands runs out
FEWEST_SLEEPERS = 1500  # with fewer, copying the rows of the others costs more than it saves
MOST_AWAKE = 0.5  # share of all units; the same holds above this
# In cells from a restless unit. A cell is as wide as the longest reach, so neighbours are two apart at most.
AWAKE_WITHIN, INNER_WITHIN = 3, 1


class SleepScheduler(UnitState):
    """Chooses the units that are awake, and has the neighbour list hold their pairs."""

    _settles_at = per_unit(0, np.int32)  # on the clock of steered ticks
    _awake = per_unit(True)
    _inner = per_unit(True)  # all of its neighbours are awake
    _cell = per_unit(0)
    _island = per_unit(0)  # the lowest row in a sleeper's island

    def __init__(self, agents: AgentState, neighbours: NeighbourList) -> None:
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours
        self._now = 0  # counts the ticks in which anybody is steered
        self.rows: Ints | slice = slice(None)  # of those that are awake
        self._working_set: WorkingSet | None = None  # None while everybody is awake
        self._cell_side = 0.0  # for which the cells were worked out
        self._restless_at_survey = 0
        self._needs_survey = False
        self._contacts: tuple[Ints, Ints] = np.zeros(0, np.intp), np.zeros(0, np.intp)  # of the last tick

    def wake(self, rows: Ints | slice) -> None:
        """Make units restless, because something about them has changed."""
        self._settles_at[rows] = self._now + SETTLING_TICKS

    def check_all(self) -> None:
        """Steer everybody for one tick. Those for whom nothing has changed then sleep on."""
        np.maximum(self._settles_at, self._now + 1, out=self._settles_at)

    def note_cruisers(self, rows: Ints) -> None:
        """Take in that these units now cruise, and no others. They are then neither awake nor neighbours."""
        self._settles_at[rows], self._needs_survey = 0, True

    def woken(self) -> Bools:
        """[N]: the units that have changed or moved within the time that it takes to settle."""
        return self._settles_at > self._now

    def restless(self) -> Bools:
        agents = self._agents
        return (self.woken() | agents.walking | agents.travelling) & ~agents.cruising

    def is_anybody_restless(self) -> bool:
        walkers = self._agents.walking & ~self._agents.cruising  # in most ticks these settle it
        return any_of(walkers) or any_of(self.restless())

    def begin_tick(self, settings: MovementSettings, may_sleep: bool) -> None:
        """Choose who is awake. Until `end_tick`, the arrays of every `NarrowState` hold only those."""
        if not may_sleep:
            self.check_all()
        neighbours, restless = self._neighbours, self.restless()
        count = int(np.count_nonzero(restless))
        moving = restless.nonzero()[0] if self._working_set else self.rows
        spreads = self._working_set is not None and not self._inner[moving].all()
        # Units fall asleep only at a survey, so that the next one can leave them out.
        if self._needs_survey or 2 * count < self._restless_at_survey or neighbours.is_stale(moving):
            rows = np.flatnonzero(self._awake | restless) if self._working_set else self.rows
            neighbours.survey(rows, settings)
            self._restless_at_survey, self._needs_survey = count, False
            self._choose(restless, count, surveyed=rows)
        elif spreads:
            self._choose(restless, count, surveyed=None)
        elif self._working_set:
            self._working_set.read(restless[self.rows].nonzero()[0])
        if self._working_set:
            self._working_set.swap()

    def end_tick(self, active: Bools, contacts: NeighbourPairs) -> Ints | slice:
        """Take in which awake units are active and in contact. Return the rows that may have changed."""
        now, self._now = self._now, self._now + 1
        self._settles_at[self._agents.row[active]] = now + SETTLING_TICKS
        self._contacts = contacts.first, contacts.second
        if not self._working_set:
            return self.rows
        changed = (self._settles_at[self.rows] > now).nonzero()[0]
        rows = self._agents.row[changed]
        self._working_set.swap()
        self._working_set.write(changed)
        return rows

    def _choose(self, restless: Bools, count: int, surveyed: Ints | slice | None) -> None:
        """Wake the units round the restless. After a survey, let all others fall asleep."""
        self._neighbours.unlist()
        steered = ~self._agents.cruising
        total = int(np.count_nonzero(steered))
        most = min(MOST_AWAKE * total, total - FEWEST_SLEEPERS)
        if some_sleep := bool(count < most and self._neighbours.longest_reach):
            if surveyed is not None:
                self._update_cells(surveyed)
                self._update_islands()
                self._awake[:] = False
            cells, islands = self._cell[restless], np.zeros(len(steered), bool)
            islands[self._island[mark_round(cells, AWAKE_WITHIN).take(self._cell)]] = True
            self._awake |= islands.take(self._island) & steered
            self._inner = mark_round(cells, INNER_WITHIN).take(self._cell)
            some_sleep = bool(np.count_nonzero(self._awake) <= most)
        if not some_sleep:
            self._awake, self._inner, self._cell_side = steered, steered.copy(), 0.0
        if some_sleep or total < len(steered):
            self.rows = self._awake.nonzero()[0]
            self._working_set = WorkingSet(self._agents.table, self.rows)
        else:
            self.rows, self._working_set = slice(None), None

    def _update_cells(self, rows: Ints | slice) -> None:
        if (side := self._neighbours.longest_reach) != self._cell_side:
            self._cell_side, rows = side, slice(None)
        self._cell[rows] = cells_of(self._agents.position[rows], side)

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
