"""Path requests for units that no group leads, like Detour's path queue.

A request is served by the cheapest source that works. For a unit at work those are the straight line, a disc
bypass, the path cache, and last a mesh search. Other units go from the straight line to the search. Searches
wait in a queue for the tick's budget, and a long one takes several ticks.
"""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.geometry2d import dot
from ...base.unit_table import UnitState, by_row, per_unit
from ...navigation.geometry.level import Medium
from ...navigation.navigator import Navigator
from ...navigation.pathfinding.disc_bypass import ROUNDS
from ...navigation.work_budget import WorkBudget
from ..common.agent_state import AgentState, PathStatus
from ..common.navigator_queries import SWEEP_RADIUS, Corners, corners_of
from .path_cache import PathCache
from .path_corridors import PathCorridors
from .path_search import PathSearch
from .roadblocks import Roadblocks

# Between tries to cut the next corner. After every second one, blocked units look for a new path, and after
# the others, waiting workers look in the cache.
SHORTCUT_TICKS = 4
INDIRECT_RATIO = 1.3  # a worker's path this much longer than the straight line may gain from a removed wall
STUCK_TIME = 0.25  # seconds of stalling; before that, a worker behind a tree may well slide round it
# Workers request paths constantly, so they have their own budget: a fixed amount of work per tick plus an
# amount per unit. What they do not use is saved as credit, for a limited number of ticks.
JOB_WORK, JOB_WORK_PER_UNIT, JOB_CREDIT_TICKS = 38, 0.057, 100
WORK_PER_CHECK = 12  # of a request that takes all `ROUNDS` of straight walks, in mesh edges


class PathFollower(UnitState):
    """Finds a path for each independent unit, and has `corridors` lead it along that."""

    independent = per_unit(False)  # follows its own path; no group leads it
    _unchecked = per_unit(False)  # its target or the ground has changed
    _move_queue: dict[int, bool] = by_row()  # rows awaiting a search, in order: is the target new?
    _job_queue: dict[int, bool] = by_row()  # the same for units at work

    def __init__(self, agents: AgentState, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._navigator = agents, navigator
        self.roadblocks = Roadblocks(agents, navigator)
        self.corridors = PathCorridors(agents, navigator, self.roadblocks)
        self._move_search, self._job_search = (PathSearch(navigator, self.roadblocks) for _ in range(2))
        self.on_grow()
        self._job_credit = JOB_CREDIT_TICKS * self._job_work
        self._next_in_turn = 0  # a row
        self._half_period = 0  # of `SHORTCUT_TICKS`, that had its turn last; a full tick puts one off
        self._cache = PathCache(navigator)

    def on_grow(self) -> None:
        self._job_work = JOB_WORK + JOB_WORK_PER_UNIT * self._agents.count

    def request(self, rows: Ints) -> None:
        """Request a path to each unit's target. It follows its current path until the new one is found."""
        self.independent[rows] = self._unchecked[rows] = True

    def restart(self, rows: Ints) -> None:
        """Discard the current path and request a new one, for units that did not get here along it."""
        self.corridors.clear(rows)
        self._agents.best_remaining[rows] = np.inf
        self.request(rows)

    def drop(self, rows: Ints) -> None:
        """Stop finding and following paths for these units."""
        self.independent[rows] = self._unchecked[rows] = False
        self.corridors.clear(rows)

    def on_ground_changed(self, only_removed: bool) -> None:
        """Mark the paths that the change may affect. `only_removed` says that no wall was added."""
        agents = self._agents
        affected = self.independent & agents.walking
        if only_removed:  # trees are felled constantly, and that leaves every path valid
            remaining = np.abs(agents.steer_target - agents.position) + agents.distance_beyond
            direct = remaining <= INDIRECT_RATIO * np.abs(agents.target - agents.position)
            affected &= ~(agents.at_work & direct & (agents.path_status == PathStatus.COMPLETE))
        self._cache.invalidate()
        self._unchecked |= affected

    def step(self, tick: int, budget: WorkBudget, is_full: bool) -> None:
        """In a tick that `is_full` of other work, units only follow the paths that they have."""
        self._job_credit = min(self._job_credit + self._job_work, JOB_CREDIT_TICKS * self._job_work)
        if is_full:
            self.corridors.head_straight_meanwhile(self._unchecked.nonzero()[0])
            self.corridors.advance(cuts=0)
            return
        self._check_requests(budget)
        half, before = 2 * tick // SHORTCUT_TICKS, self._half_period
        turn, self._half_period = half % 4 if half != before else None, half
        self.corridors.advance(cuts=budget.affords(WORK_PER_CHECK // ROUNDS) if turn in (0, 2) else 0)
        if turn == 1:
            self._replan_blocked(budget)
            if waiting := [row for row, is_new_target in self._move_queue.items() if is_new_target]:
                self._agents.stall_time[waiting] = 0  # none gives up before it has had a path
        elif turn == 3 and len(self._job_queue) > SHORTCUT_TICKS and not budget.spent:
            rows = np.fromiter(self._job_queue, int)
            self._try_cache(np.roll(rows[self.independent[rows] & self._agents.walking[rows]], tick * 7))
        self._move_search.abandon_unless_in(self._move_queue)
        self._job_search.abandon_unless_in(self._job_queue)
        self._search_move_queue(budget)
        self._search_job_queue(budget)

    def _check_requests(self, budget: WorkBudget) -> None:
        """Serve the new requests that need no mesh search, and queue the others."""
        agents = self._agents
        rows = self._unchecked.nonzero()[0]
        if len(rows) == 0:
            return
        if len(later := self._deferred(rows, budget)):
            self.corridors.head_straight_meanwhile(later)
            rows = np.delete(rows, rows.searchsorted(later))
        self._unchecked[rows] = False
        units, ends = agents.bodies.cylinders(rows), (agents.position[rows], agents.target[rows])
        clear = self._navigator.among(units.medium).is_best_straight(
            *ends, units.radius * SWEEP_RADIUS, units.z, units.height, agents.target_z[rows]
        )
        if self.roadblocks.exist:
            clear &= ~self.roadblocks.cross(rows, *ends)
        straight, blocked = rows[clear], rows[~clear]
        if len(straight):
            self.corridors.head_straight(straight)
            agents.set_path_status(straight, PathStatus.COMPLETE)
        if self._move_queue or self._job_queue:
            for row in straight.tolist():
                self._move_queue.pop(row, None)
                self._job_queue.pop(row, None)
        if not len(blocked):
            return
        self.corridors.head_straight_meanwhile(blocked)
        shuttles = self._shuttles(blocked)
        self._move_queue.update(dict.fromkeys(blocked[~shuttles].tolist(), True))
        if len(working := blocked[shuttles]):
            unserved = self._try_cache(self._try_bypass(working, is_new_target=True))
            self._job_queue.update(dict.fromkeys(unserved.tolist(), True))

    def _shuttles(self, rows: Ints) -> Bools:
        """Whether each unit is at work on land, which is what the bypass and the cache are for."""
        return self._agents.at_work[rows] & (self._agents.mobility.medium[rows] == Medium.LAND)

    def _deferred(self, rows: Ints, budget: WorkBudget) -> Ints:
        """Return the units whose check the budget does not cover. They take turns, round-robin."""
        if len(rows) <= (most := budget.affords(WORK_PER_CHECK)):
            return rows[:0]
        later = np.roll(rows, -rows.searchsorted(self._next_in_turn))[most:]
        self._next_in_turn = int(later[0])
        return later

    def _try_bypass(self, rows: Ints, is_new_target: bool) -> Ints:
        """Find paths that only have to pass a few discs. Return the other rows."""
        agents = self._agents
        if not len(rows):
            return rows
        query = agents.position[rows], agents.target[rows], agents.bodies.radius[rows] * SWEEP_RADIUS
        found = self._navigator.bypass_discs(*query, agents.bodies.height[rows])
        return self._accept_paths(
            rows, {index: corners_of(path) for index, path in found.items()}, is_new_target
        )

    def _try_cache(self, rows: Ints) -> Ints:
        """Reuse cached paths. Return the rows that none serves."""
        agents = self._agents
        if not len(rows):
            return rows
        found = self._cache.find(
            agents.position[rows],
            corners_of(agents.target[rows], agents.target_z[rows]),
            agents.bodies.cylinders(rows),
        )
        return self._accept_paths(rows, found, is_new_target=True)

    def _accept_paths(self, rows: Ints, found: dict[int, Corners], is_new_target: bool) -> Ints:
        """Accept the paths in `found`, keyed by index into `rows`. Return the other rows."""
        if self.roadblocks.exist:
            found = {index: path for index, path in found.items() if self._is_open(rows[index], path)}
        if not found:
            return rows
        served = rows[list(found)]
        for row in served.tolist():
            self._job_queue.pop(row, None)
        self.corridors.follow(served, list(found.values()), PathStatus.COMPLETE, is_new_target)
        return np.delete(rows, list(found))

    def _is_open(self, row: int, corners: Corners) -> bool:
        points = np.append(self._agents.position[row], corners["point"])
        return not self.roadblocks.cross(np.full(len(corners), row), points[:-1], points[1:]).any()

    def _search_move_queue(self, budget: WorkBudget) -> None:
        if self._move_queue:
            budget.top_up()
        while self._move_queue and not budget.spent:
            if not self._serve(next(iter(self._move_queue)), self._move_queue, self._move_search, budget):
                break

    def _search_job_queue(self, budget: WorkBudget) -> None:
        """Search for working units, the longest stalled first. The rest walk straight on meanwhile."""
        agents = self._agents
        if not self._job_queue or self._job_credit <= 0:
            return
        budget.top_up()
        rows = np.fromiter(self._job_queue, int)
        order = np.lexsort((-agents.stall_time[rows], rows != self._job_search.row))
        for row in rows[order].tolist():
            if budget.spent or self._job_credit <= 0:
                break
            before = self._navigator.work_done
            is_served = self._serve(row, self._job_queue, self._job_search, budget)
            self._job_credit -= self._navigator.work_done - before
            if not is_served:
                break

    def _serve(self, row: int, queue: dict[int, bool], search: PathSearch, budget: WorkBudget) -> bool:
        """Find a unit's path and take it off the queue. Return False if the search is unfinished."""
        agents = self._agents
        if self.independent[row] and agents.walking[row]:
            size = agents.bodies.radius.item(row), agents.bodies.height.item(row)
            start = agents.position.item(row), agents.bodies.z.item(row)
            target = agents.target.item(row), agents.target_z.item(row)
            if not (path := search.find(row, start, target, size, budget)):
                return False
            if self._shuttles(np.array([row]))[0] and path.status == PathStatus.COMPLETE:
                self._cache.add(path.corners, *size)
            corners = path.corners[1:] if len(path.corners) > 1 else path.corners
            self.corridors.follow(np.array([row]), [corners], path.status, queue[row])
        del queue[row]
        return True

    def _replan_blocked(self, budget: WorkBudget) -> None:
        """Request a new path for units that were pushed until a wall hides their steering target."""
        agents = self._agents
        rows = (self.independent & agents.walking & ~agents.queueing).nonzero()[0]
        into_wall = dot(agents.steer_target[rows] - agents.position[rows], agents.wall_normal[rows]) < 0
        if agents.has_floors:  # it may have been pushed off a ramp, and be walking under its path
            into_wall |= np.abs(agents.steer_z[rows] - agents.bodies.z[rows]) > agents.bodies.height[rows] / 2
        if not len(rows := rows[into_wall]):
            return
        rows = rows[
            (~agents.at_work[rows] | (agents.stall_time[rows] > STUCK_TIME))
            & (agents.bypass_angle[rows] == 0)
        ]
        if not len(rows):
            return
        rows = np.delete(rows, rows.searchsorted(self._deferred(rows, budget)))
        rows = rows[~self.corridors.can_walk_to(rows, agents.steer_target[rows], agents.steer_z[rows])]
        for row in rows[~self._shuttles(rows)].tolist():
            self._move_queue.setdefault(row, False)
        for row in self._try_bypass(rows[self._shuttles(rows)], is_new_target=False).tolist():
            self._job_queue.setdefault(row, False)
