"""Manages group moves from request to arrival: the wait for a search, the groups, and queued waypoints."""

from collections import deque

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.geometry2d import to_pairs, to_points
from ...base.unit_table import UnitState, by_row, per_unit
from ...navigation.navigator import Navigator
from ...navigation.work_budget import WorkBudget
from ..common.agent_state import AgentState, PathStatus
from ..common.bodies import Cylinders
from ..common.move_request import MoveRequest
from ..common.navigator_queries import CORNER, Corners, FoundPath, find_path, heights_after
from ..common.settings import MovementSettings
from ..paths.path_follower import PathFollower
from ..paths.path_search import PathSearch
from .group import MAX_INTERVAL_TICKS, FormationGroup, work_for
from .passing import plan_passing
from .slot_placement import SIZE_CLASS_RATIO, SlotPlacer, final_direction, slot_widths

NO_GROUP = -1
WAYPOINT_RADIUS = 2.0  # radii from a waypoint at which a single unit turns to the next
SPLIT_GAIN = 6.0  # radii of the largest member by which smaller ones must get further to split off,
ARRIVAL_GAIN = 1.5  # or this many, if they then arrive


class GroupMoves(UnitState):
    """Turns move requests into moving groups, within the search budget, and updates those groups.

    A request for a single unit makes no group: it goes straight to the `PathFollower`.
    """

    ordered = per_unit(0.0, shape=(3,))  # [N, 3], the target of its current move; z may be NaN
    _group_of = per_unit(NO_GROUP)  # [N], a key of `groups`, or of one still forming
    _on_group_move = per_unit(False)  # [N], its last order was a move request
    _waypoints: dict[int, list[MoveRequest]] = by_row()  # by row
    _has_waypoints = per_unit(False)  # [N], its entry in `_waypoints` is valid

    def __init__(self, agents: AgentState, follower: PathFollower, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._follower, self._navigator = agents, follower, navigator
        self.groups: dict[int, FormationGroup] = {}
        self._search = PathSearch(navigator, follower.roadblocks)
        self._last_id = 0
        self._forming: deque[tuple[int, Ints, MoveRequest]] = deque()
        self._stale: dict[int, None] = {}  # groups that have yet to check their path, in order
        self._singles: dict[int, MoveRequest] = {}  # by row; those of one tick are started together

    def request(self, rows: Ints, order: MoveRequest, queue: bool) -> None:
        """Start a move. With `queue`, it becomes a waypoint for the units that are already on one."""
        agents = self._agents
        if len(rows) == 1 and not queue:
            self._request_single(int(rows[0]), order)
            return
        self._start_singles()
        rows = agents.filter_can_walk(rows)
        if queue:
            busy = self._on_group_move[rows] & (agents.travelling[rows] | (self._group_of[rows] != NO_GROUP))
            for row in rows[busy].tolist():
                if self._has_waypoints[row]:
                    self._waypoints[row].append(order)
                else:
                    self._waypoints[row] = [order]
            self._has_waypoints[rows[busy]] = agents.travelling[rows[busy]] = True
            rows = rows[~busy]
        self._has_waypoints[rows] = False
        self._begin(rows, order)
        self._start_singles()

    def cancel(self, rows: Ints) -> None:
        self._start_singles()
        self._group_of[rows] = NO_GROUP
        self._on_group_move[rows] = self._has_waypoints[rows] = False
        self._agents.throttle[rows] = 1
        self._agents.final_facing[rows] = np.nan

    def preview_slots(self, rows: Ints, order: MoveRequest, settings: MovementSettings) -> Corners:
        """Return the slot that each unit would get, without moving any."""
        slots, medium = np.zeros(len(rows), CORNER), self._agents.mobility.medium[rows]
        for each in set(medium.tolist()):
            slots[medium == each] = self._preview(rows[medium == each], order, settings)
        return slots

    def _navigator_of(self, rows: Ints) -> Navigator:
        """Return the navigator for a group, whose members are all in one medium."""
        return self._navigator.within(self._agents.mobility.medium[rows[0]])

    def _preview(self, rows: Ints, order: MoveRequest, settings: MovementSettings) -> Corners:
        agents, navigator = self._agents, self._navigator_of(rows)
        start, size = self._start_and_size(rows)
        path = find_path(navigator, start, (order.target, order.z), *size)
        if len(rows) == 1:
            return path.corners[-1:]
        slot_width = slot_widths(agents.bodies, rows, order.apply_spacing(settings))
        front = final_direction(order, path.points, slot_width, agents.bodies.heading[rows])
        return SlotPlacer(agents, navigator, rows, path.end, front).place(order, slot_width)

    def request_replan(self) -> None:
        """Have every group check its path again, because the ground or the settings have changed."""
        self._stale.update(dict.fromkeys(self.groups))

    def step(
        self, tick: int, settings: MovementSettings, budget: WorkBudget, with_cruisers: bool, is_full: bool
    ) -> None:
        """Start new groups and update those that are due. Members that cruise are left out, unless asked.

        If the tick `is_full` of other work, updates wait for the next.
        """
        self._start_singles()
        self._plan_within_budget(settings, budget)
        self._start_singles()
        if tick % MAX_INTERVAL_TICKS == 0 and self.groups:
            plan_passing(self._agents, list(self.groups.values()))
        for group_id, group in list(self.groups.items()):
            updates = group.is_due(with_cruisers, is_full)
            if (updates or (group.is_due_to_arrange() and not is_full)) and self._prune(group_id):
                budget.charge(group.update(with_cruisers) if updates else group.arrange())

    def _prune(self, group_id: int) -> bool:
        """Drop the members that got other orders. Delete the group and return False if none still walks."""
        group = self.groups[group_id]
        group.keep_members(self._group_of[group.rows] == group_id)
        if self._agents.walking[group.rows].any():
            return True
        self._group_of[group.rows] = NO_GROUP
        del self.groups[group_id]
        return False

    def _plan_within_budget(self, settings: MovementSettings, budget: WorkBudget) -> None:
        if self._forming or self._stale:
            budget.top_up()
        while self._forming and not budget.spent:
            group_id, rows, order = self._forming[0]
            if not self._form(group_id, rows, order, settings, budget):
                return
            self._forming.popleft()
            self._search.abandon()
            budget.charge(2 * work_for(len(rows)))
        while self._stale and not budget.spent:
            group_id = next(iter(self._stale))
            if (
                group_id in self.groups
                and self._prune(group_id)
                and not self._reroute(group_id, settings, budget)
            ):
                return
            del self._stale[group_id]
            self._search.abandon()

    def _reroute(self, group_id: int, settings: MovementSettings, budget: WorkBudget) -> bool:
        """Give a group a new path if its own is no longer good. Return False if the search is unfinished."""
        group = self.groups[group_id]
        spaced_alike = group.is_spaced_for(group.order.apply_spacing(settings))
        if group.closing_in and spaced_alike:
            return True  # from here each member finds its own way
        if not (path := self._find_path(group.rows, group.order, budget)):
            return False
        if not (spaced_alike and group.path_is_still_good(path)):
            self._create_group(group_id, group.rows, group.order, path, settings)
        return True

    def on_arrival(self, arrived: Ints) -> None:
        """Give arrived units their final facing, and start the next waypoint of those that are ready."""
        agents = self._agents
        if len(arrived):
            turning = arrived[~np.isnan(agents.final_facing[arrived])]
            agents.facing[turning], agents.final_facing[turning] = agents.final_facing[turning], np.nan
            agents.travelling[arrived] &= self._has_waypoints[arrived]
            agents.stranded[arrived] |= agents.path_status[arrived] == PathStatus.OFF_MESH
            agents.scale_pace(arrived, 1.0)
        if any_of(self._has_waypoints):
            self._pass_waypoints(np.flatnonzero(self._has_waypoints))

    def _pass_waypoints(self, rows: Ints) -> None:
        """Start the next waypoint. A group does so together, and without coming to a stop."""
        agents = self._agents
        group_of = self._group_of[rows]
        near = (
            np.abs(agents.goal[rows] - agents.position[rows]) < WAYPOINT_RADIUS * agents.bodies.radius[rows]
        )
        ready = near & (group_of == NO_GROUP)
        for group_id in set(group_of.tolist()):
            if group_id in self.groups and self.groups[group_id].nearly_there():
                ready |= group_of == group_id
        following: dict[MoveRequest, list[int]] = {}
        for row in rows[ready].tolist():
            following.setdefault(self._waypoints[row].pop(0), []).append(row)
            if not self._waypoints[row]:
                del self._waypoints[row]
                self._has_waypoints[row] = False
        for order, members in following.items():
            self._begin(np.array(members), order)
        self._start_singles()

    @property
    def busy(self) -> bool:
        return bool(self._forming or self.groups)

    def request_each(self, rows: Ints, moves: Floats) -> None:
        """Send each unit on a move of its own. `moves` is as for `Crowd.march_each`."""
        self._start_singles()
        able = self._agents.can_walk(rows)
        self._has_waypoints[rows[able]] = False
        self._send_each(rows[able], moves[able])

    def _request_single(self, row: int, order: MoveRequest) -> None:
        """Record a move for one unit. All such moves are started together, by `_start_singles`."""
        agents = self._agents
        if agents.bodies.solid[row] and agents.bodies.speed[row] > 0:
            self._singles[row] = order
            agents.travelling[row], agents.stranded[row], self._has_waypoints[row] = True, False, False

    def _start_singles(self) -> None:
        if not self._singles:
            return
        rows, orders = np.array(list(self._singles)), list(self._singles.values())
        self._singles = {}
        columns = [(each.target.real, each.target.imag, each.z, each.facing, each.speed) for each in orders]
        self._send_each(rows, np.array(columns, float))

    def _send_each(self, rows: Ints, moves: Floats) -> None:
        agents, (z, facing, speed) = self._agents, moves.T[2:]
        self._assign_to_group(rows, NO_GROUP)
        agents.final_facing[rows], self.ordered[rows] = facing, moves[:, :3]
        agents.set_pace(rows[speed > 0], speed[speed > 0])
        agents.start_walking(rows, to_points(moves[:, :2]), z)
        self._follower.request(rows)

    def _begin(self, rows: Ints, order: MoveRequest) -> None:
        if len(rows) == 1:
            self._singles[int(rows[0])] = order
        elif len(rows) and np.ptp(medium := self._agents.mobility.medium[rows]):  # each forms its own group
            self._begin(rows[medium == medium[0]], order)
            self._begin(rows[medium != medium[0]], order)
        elif len(rows):
            self._last_id += 1
            self.ordered[rows] = order.target.real, order.target.imag, order.z
            self._assign_to_group(rows, self._last_id)
            self._agents.stop(rows)
            self._forming.append((self._last_id, rows, order))

    def _assign_to_group(self, rows: Ints, group_id: int) -> None:
        self._group_of[rows], self._on_group_move[rows] = group_id, True
        self._agents.reset_for_order(rows, at_work=False)
        self._agents.scale_pace(rows, 1.0)
        self._follower.drop(rows)

    def _form(
        self, group_id: int, rows: Ints, order: MoveRequest, settings: MovementSettings, budget: WorkBudget
    ) -> bool:
        """Find a waiting group's path and start it, or split it if only some members are blocked.

        Returns False if the search is unfinished.
        """
        rows = rows[self._group_of[rows] == group_id]
        if len(rows) < 2:
            self._begin(rows, order)
            return True
        if not (
            in_range := self._navigator_of(rows).in_range(
                self._agents.position[rows], self._agents.bodies.radius[rows]
            )
        ).all():
            self._singles.update(dict.fromkeys(rows[~in_range].tolist(), order))
            self._begin(rows[in_range], order)
            return True
        if not (path := self._find_path(rows, order, budget)):
            return False
        together = np.ones(len(rows), bool)
        if path.status == PathStatus.UNREACHABLE:
            together = self._blocked_members(rows, order, path)
        if together.all():
            self._create_group(group_id, rows, order, path, settings)
        else:
            self._begin(rows[together], order)
            self._begin(rows[~together], order)
        return True

    def _blocked_members(self, rows: Ints, order: MoveRequest, path: FoundPath) -> Bools:
        """Mark the members to which an incomplete path applies.

        Smaller units may get further, and so may those outside the enclosure that the path starts in.
        """
        position, units = self._agents.position[rows], self._agents.bodies.cylinders(rows)
        large = units.radius * SIZE_CLASS_RATIO >= units.radius.max()
        if large.all():
            large = units.height == units.height.max()
        if not large.all():
            origin, size = self._start_and_size(small := rows[~large])
            theirs = self._follower.roadblocks.find_path(int(small[0]), origin, (order.target, order.z), size)
            gain = ARRIVAL_GAIN if theirs.status == PathStatus.COMPLETE else SPLIT_GAIN
            if abs(theirs.points[-1] - path.points[-1]) > gain * units.radius.max():
                return large
        radius, height, z = float(units.radius.min()), float(units.height.min()), path.corners["z"][0]
        navigator = self._navigator_of(rows)
        start = navigator.nearest_walkable(to_pairs(path.points[:1]), radius, z, height)[0]
        spots = navigator.nearest_walkable(to_pairs(position), radius, units.z, height)
        inside = navigator.reachable(np.append(start, z), spots, radius, units.z, height)
        return inside if inside.any() else ~inside

    def _create_group(
        self, group_id: int, rows: Ints, order: MoveRequest, path: FoundPath, settings: MovementSettings
    ) -> None:
        self._agents.group_path_status[rows] = path.status
        self._agents.set_path_status(rows, path.status)
        navigator, settings = self._navigator_of(rows), order.apply_spacing(settings)
        self.groups[group_id] = FormationGroup(
            self._agents, self._follower, navigator, rows, order, path, settings
        )

    def _find_path(self, rows: Ints, order: MoveRequest, budget: WorkBudget) -> FoundPath | None:
        start, size = self._start_and_size(rows)
        return self._search.find(int(rows[0]), start, (order.target, order.z), size, budget)

    def _start_and_size(self, rows: Ints) -> tuple[tuple[complex, float], tuple[float, float]]:
        """Return the group's centre, or else the member nearest to it, and the largest radius and height."""
        position, units = self._agents.position[rows], self._agents.bodies.cylinders(rows)
        size, middle = (float(units.radius.max()), float(units.height.max())), position.mean(keepdims=True)
        nearest = np.abs(position - middle).argmin()
        largest = Cylinders.alike(1, *size, units.z[nearest])
        z = heights_after(self._navigator_of(rows), position[[nearest]], middle, largest).item()
        start = (position.item(nearest), units.z.item(nearest)) if np.isnan(z) else (middle.item(), z)
        return start, size
