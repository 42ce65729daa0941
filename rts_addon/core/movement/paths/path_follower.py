"""Path requests and path following for units that no group leads, like Detour's path queue and corridor.

A request is served by the cheapest source that works. For a unit at work those are the straight line, a disc
bypass, the path cache, and last a mesh search. Other units go from the straight line to the search. Searches
wait in a queue for the tick's budget, and a long one takes several ticks.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import Points, dot
from ...base.unit_table import UnitState, by_row, per_unit
from ...navigation.geometry.level import Medium
from ...navigation.navigator import Navigator
from ...navigation.work_budget import WorkBudget
from ..common.agent_state import AgentState, PathStatus
from ..common.navigator_queries import CORNER, SWEEP_RADIUS, Corners, can_walk_straight, corners_of
from .path_cache import PathCache
from .path_search import PathSearch
from .roadblocks import Roadblocks

SHORTCUT_TICKS = 4  # between tries to cut the next corner
CACHE_TICKS = 12  # between tries to serve the waiting workers from the cache, in a tick that has little else
CORNER_REACHED = 0.3  # radii
SHORTCUT_SLACK = 1.01  # on roads and mud, a corner is cut unless that is slower by this factor
INDIRECT_RATIO = 1.3  # a worker's path this much longer than the straight line may gain from a removed wall
STUCK_TIME = 0.25  # seconds of stalling; before that, a worker behind a tree may well slide round it
# Workers request paths constantly, so they have their own budget: a fixed amount of work per tick plus an
# amount per unit. What they do not use is saved as credit, for a limited number of ticks.
JOB_WORK, JOB_WORK_PER_UNIT, JOB_CREDIT_TICKS = 38, 0.057, 100
WORK_PER_CHECK = 12  # of a request that has to go round some discs, in mesh edges


class PathFollower(UnitState):
    """Finds a path for each independent unit, and moves its steering target from corner to corner."""

    independent = per_unit(False)  # follows its own path; no group leads it
    _unchecked = per_unit(False)  # its target or the ground has changed
    _move_queue: dict[int, bool] = by_row()  # rows awaiting a search, in order: is the target new?
    _job_queue: dict[int, bool] = by_row()  # the same for units at work
    _corners: dict[int, Corners] = by_row()  # by row, the corners after the steering target
    _has_corners = per_unit(False)
    _next_corner = per_unit(np.zeros((), CORNER))

    def __init__(self, agents: AgentState, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._navigator = agents, navigator
        self.roadblocks = Roadblocks(agents, navigator)
        self._move_search, self._job_search = (PathSearch(navigator, self.roadblocks) for _ in range(2))
        self.on_grow()
        self._job_credit = JOB_CREDIT_TICKS * self._job_work
        self._next_in_turn = 0  # a row
        self._cache = PathCache(navigator)

    def on_grow(self) -> None:
        self._job_work = JOB_WORK + JOB_WORK_PER_UNIT * self._agents.count

    def request(self, rows: Ints) -> None:
        """Request a path to each unit's target. It follows its current path until the new one is found."""
        self.independent[rows] = self._unchecked[rows] = True

    def restart(self, rows: Ints) -> None:
        """Discard the current path and request a new one, for units that did not get here along it."""
        self._has_corners[rows] = False
        self._agents.best_remaining[rows] = np.inf
        self.request(rows)

    def drop(self, rows: Ints) -> None:
        """Stop finding and following paths for these units."""
        self.independent[rows] = self._unchecked[rows] = self._has_corners[rows] = False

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

    def corners(self, row: int) -> Corners:
        """Return the corners of a unit's path after its steering target."""
        return self._corners[row] if self._has_corners[row] else np.zeros(0, CORNER)

    def step(self, tick: int, budget: WorkBudget) -> None:
        self._check_requests(budget)
        self._advance_corners(tick)
        if tick % (2 * SHORTCUT_TICKS) == SHORTCUT_TICKS // 2:  # between two rounds of cutting corners
            self._replan_blocked(budget)
            if waiting := [row for row, is_new_target in self._move_queue.items() if is_new_target]:
                self._agents.stall_time[waiting] = 0  # none gives up before it has had a path
        self._move_search.abandon_unless_in(self._move_queue)
        self._job_search.abandon_unless_in(self._job_queue)
        self._job_credit = min(self._job_credit + self._job_work, JOB_CREDIT_TICKS * self._job_work)
        if self._move_queue or self._job_queue:
            budget.top_up()
            self._search_move_queue(budget)
            self._search_job_queue(tick, budget)

    def _can_walk_to(self, rows: Ints, points: Points, z: Floats) -> Bools:
        agents = self._agents
        starts, units = agents.position[rows], agents.bodies.cylinders(rows)
        clear = can_walk_straight(self._navigator, starts, points, units, z)
        return clear & ~self.roadblocks.cross(rows, starts, points) if self.roadblocks.exist else clear

    def _check_requests(self, budget: WorkBudget) -> None:
        """Serve the new requests that need no mesh search, and queue the others."""
        agents = self._agents
        rows = self._unchecked.nonzero()[0]
        if len(rows) == 0:
            return
        if len(later := self._deferred(rows, budget)):
            self._head_straight_meanwhile(later)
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
            self._head_straight(straight)
            agents.set_path_status(straight, PathStatus.COMPLETE)
        if self._move_queue or self._job_queue:
            for row in straight.tolist():
                self._move_queue.pop(row, None)
                self._job_queue.pop(row, None)
        if not len(blocked):
            return
        self._head_straight_meanwhile(blocked)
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

    def _head_straight_meanwhile(self, rows: Ints) -> None:
        """Let those who wait for a path, and have none to follow, walk straight at their targets."""
        is_complete = self._agents.path_status[rows] == PathStatus.COMPLETE
        self._head_straight(rows[is_complete & ~self._has_corners[rows]])

    def _head_straight(self, rows: Ints) -> None:
        agents = self._agents
        agents.steer_target[rows] = agents.goal[rows] = agents.target[rows]
        agents.steer_z[rows] = agents.goal_z[rows] = agents.target_z[rows]
        agents.distance_beyond[rows] = 0
        self._has_corners[rows] = False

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
        self._follow(served, list(found.values()), PathStatus.COMPLETE, is_new_target)
        return np.delete(rows, list(found))

    def _is_open(self, row: int, corners: Corners) -> bool:
        points = np.append(self._agents.position[row], corners["point"])
        return not self.roadblocks.cross(np.full(len(corners), row), points[:-1], points[1:]).any()

    def _search_move_queue(self, budget: WorkBudget) -> None:
        while self._move_queue and not budget.spent:
            if not self._serve(next(iter(self._move_queue)), self._move_queue, self._move_search, budget):
                break

    def _search_job_queue(self, tick: int, budget: WorkBudget) -> None:
        """Search for working units, the longest stalled first. The rest walk straight on meanwhile."""
        agents = self._agents
        if not self._job_queue or self._job_credit <= 0:
            return
        rows = np.fromiter(self._job_queue, int)
        if tick % CACHE_TICKS == CACHE_TICKS - 1 and len(rows) > SHORTCUT_TICKS:
            self._try_cache(np.roll(rows[self.independent[rows] & agents.walking[rows]], tick * 7))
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

    def _remaining_distance(self, rows: Ints) -> Floats:
        agents = self._agents
        return np.abs(agents.steer_target[rows] - agents.position[rows]) + agents.distance_beyond[rows]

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
            self._follow(np.array([row]), [corners], path.status, queue[row])
        del queue[row]
        return True

    def _follow(self, rows: Ints, paths: list[Corners], status: PathStatus, is_new_target: bool) -> None:
        """Put each unit on its path, which is given by the corners after its start."""
        agents, before = self._agents, self._remaining_distance(rows)
        corners = (
            paths[0] if len(paths) == 1 else np.frombuffer(b"".join(map(np.ndarray.tobytes, paths)), CORNER)
        )
        counts = np.array(list(map(len, paths)))
        last = counts.cumsum() - 1
        first, points = last + 1 - counts, corners["point"]
        agents.goal[rows], agents.goal_z[rows] = points[last], corners["z"][last]
        agents.set_path_status(rows, status)
        legs = np.zeros(len(points))  # the one that ends at each corner
        legs[1:] = np.abs(points[1:] - points[:-1])
        legs[first] = 0
        agents.steer_target[rows], agents.distance_beyond[rows] = points[first], np.add.reduceat(legs, first)
        self._next_corner[rows] = corners[first]
        for path in paths:
            path.flags.writeable = False  # so that copies of the world share it
        self._corners.update(zip(rows.tolist(), paths, strict=True))
        self._turn_corners(rows)
        # A longer path round a new wall does not count as lost progress; being pushed off the old one does.
        agents.best_remaining[rows] += (self._remaining_distance(rows) - before) * is_new_target

    def _turn_corners(self, rows: Ints) -> None:
        """Make the next corner of each unit's path its steering target."""
        agents, corner = self._agents, self._next_corner[rows]
        beyond = agents.distance_beyond[rows] - np.abs(corner["point"] - agents.steer_target[rows])
        agents.steer_target[rows], agents.steer_z[rows] = corner["point"], corner["z"]
        for row in rows.tolist():
            self._corners[row] = rest = self._corners[row][1:]
            self._has_corners[row] = goes_on = len(rest) > 0
            if goes_on:
                self._next_corner[row] = rest[0]
        agents.distance_beyond[rows] = np.maximum(beyond, 0) * self._has_corners[rows]

    def _advance_corners(self, tick: int) -> None:
        """Advance each steering target past corners that are reached, blocked or can be cut."""
        agents = self._agents
        rows = self._has_corners.nonzero()[0]
        while len(rows):
            radius = agents.bodies.radius[rows]
            near = np.minimum(np.maximum(agents.pace[rows] * DT, CORNER_REACHED * radius), radius)
            past = np.abs(agents.steer_target[rows] - agents.position[rows]) < near
            if agents.has_floors:
                past &= ~(
                    np.abs(agents.steer_z[rows] - agents.bodies.z[rows]) > agents.bodies.height[rows] / 2
                )
            past |= agents.steer_target_blocked[rows]
            agents.steer_target_blocked[rows] = False
            if tick % SHORTCUT_TICKS == 0:
                past |= self._can_cut_corner(rows)
            if not np.count_nonzero(past):
                break
            self._turn_corners(rows[past])
            rows = rows[past & self._has_corners[rows]]

    def _can_cut_corner(self, rows: Ints) -> Bools:
        """Whether each unit can walk straight to the corner after its steering target, and lose no time."""
        agents, after = self._agents, self._next_corner[rows]
        can = self._can_walk_to(rows, after["point"], after["z"])
        if self._navigator.ground.has_speeds and can.any():
            here, corner, z = agents.position[rows], agents.steer_target[rows], agents.bodies.z[rows]
            times = self._navigator.walking_times
            by_corner = times(here, corner, z) + times(corner, after["point"], agents.steer_z[rows])
            can &= times(here, after["point"], z) <= by_corner * SHORTCUT_SLACK
        return can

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
        rows = rows[~self._can_walk_to(rows, agents.steer_target[rows], agents.steer_z[rows])]
        for row in rows[~self._shuttles(rows)].tolist():
            self._move_queue.setdefault(row, False)
        for row in self._try_bypass(rows[self._shuttles(rows)], is_new_target=False).tolist():
            self._job_queue.setdefault(row, False)
