"""Formation movement: leads one group along a shared path to its slots.

`group_members.py` keeps the members in their ranks and lanes on the way. This module times their updates,
lays out the slots, and releases each member near the end to walk to its own.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import Points, dot
from ...base.unit_table import rows_to_update
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.bodies import Cylinders
from ..common.move_request import MoveRequest
from ..common.navigator_queries import CORNER, Corners, FoundPath, can_walk_straight, corners_of
from ..common.settings import MovementSettings
from ..common.vectors import length
from ..paths.path_follower import PathFollower
from .group_members import GroupMembers
from .group_path import GroupPath
from .lanes import LOOK_AHEAD
from .slot_assignment import assign_slots, swap_goals
from .slot_placement import (
    SlotPlacer,
    extra_depths,
    final_direction,
    formation_side,
    local_slots,
    slot_widths,
    spacing,
)

# Lengths are in slot widths: the width that a member takes up in the formation.
UPDATE_DISTANCE = 0.4  # walked between updates
MAX_INTERVAL_TICKS = 8  # between updates
LARGE_GROUP = 80  # a larger group spreads its work: it is formed, steered and arranged in ticks of their own
WIDTH_SAMPLE_STEP = 1.5
WORK_PER_GROUP = 80  # the fixed cost of its array operations, in mesh edges


def work_for(members: int) -> int:
    """Return what it takes to steer or to arrange a group, besides its straight walks, for `WorkBudget`."""
    return WORK_PER_GROUP + members // 3


class FormationGroup:
    """A group of units that is moving in formation."""

    def __init__(
        self,
        agents: AgentState,
        follower: PathFollower,
        navigator: Navigator,
        rows: Ints,
        order: MoveRequest,
        path: FoundPath,
        settings: MovementSettings,
    ) -> None:
        self._agents, self._follower, self._navigator = agents, follower, navigator
        self.order = order
        self.closing_in = False  # the front is near the slots, and they are final
        self.sidestep = 0.0  # by which all lanes are shifted to the left, to pass another group
        slot_width = slot_widths(agents.bodies, rows, settings)
        self._spacing = spacing(settings)
        corners, (self._end, self._end_z) = path.points, path.end
        self._front = final_direction(order, corners, slot_width, agents.bodies.heading[rows])
        if len(corners) < 2:
            corners = self._end - self._front * slot_width.min() * np.array([0.01, 0])
        self._path = GroupPath(
            corners, max(formation_side(slot_width), LOOK_AHEAD * slot_width.max()), path.profile
        )
        offset = self._initial_offsets(rows, slot_width)
        self._path.measure_width(
            navigator,
            np.abs(offset.imag).max(),
            (agents.bodies.radius[rows].min(), agents.bodies.height[rows].max()),
            WIDTH_SAMPLE_STEP * slot_width.max(),
        )
        self._members = GroupMembers(agents, follower, navigator, self._path, rows, slot_width, offset)
        self._ticks_since_update = self._updates = self._arranged = 0
        self._placing_update = int(len(rows) > LARGE_GROUP)
        self._ticks_to_update = 1 + self._placing_update
        follower.drop(rows)
        agents.final_facing[rows] = np.angle(self._front)
        agents.start_walking(rows, self._end + self._front * offset, self._end_z)  # until it has slots
        agents.set_pace(rows, self._pace())
        self._members.set_off()

    @property
    def rows(self) -> Ints:
        return self._members.rows

    def keep_members(self, kept: Bools) -> None:
        self._members.keep(kept)

    def nearly_there(self) -> bool:
        """Whether the typical member is within a slot width of its goal."""
        agents = self._agents
        left = length(agents.goal[self.rows] - agents.position[self.rows]) * agents.walking[self.rows]
        return bool(np.median(left / self._members.slot_width) < 1)

    def footprint(self) -> tuple[complex, complex, complex]:
        """Return its centre on the path, its direction, and its half depth and half width as one vector."""
        members = self._members
        station, margin = members.station.mean(keepdims=True), members.slot_width.max() / 2
        half = complex(np.ptp(members.station) / 2 + margin, np.abs(members.offset.imag).max() + margin)
        return self._path.centre(station).item(), self._path.forward(station).item(), half

    def path_ahead(self) -> Corners:
        """Return the corners of the path from the middle of the group onwards."""
        members = self._members
        if members.released.all():
            return np.zeros(0, CORNER)
        path, station = self._path, np.array([np.median(members.station[~members.released])])
        ahead = path.stations > station
        points = np.append(path.centre(station), path.corners[ahead])
        return corners_of(points, path.floor_z(np.append(station, path.stations[ahead])))

    def path_is_still_good(self, fresh: FoundPath) -> bool:
        """Whether the current path is still clear, and about as quick as a freshly found one."""
        ahead, bodies, members = self.path_ahead(), self._agents.bodies, self._members
        points, z = ahead["point"], ahead["z"]
        largest = Cylinders.alike(
            len(z[1:]), bodies.radius[self.rows].max(), bodies.height[self.rows].max(), z[:-1]
        )
        old, new = (
            self._navigator.walking_times(each["point"][:-1], each["point"][1:], each["z"][:-1]).sum()
            for each in (ahead, fresh.corners)
        )
        as_good = (
            abs(fresh.points[-1] - self._end) < members.slot_width.min()
            and not abs(fresh.corners["z"][-1] - self._end_z) > members.slot_width.min()
            and old - new < LOOK_AHEAD * members.slot_width.max()
        )
        member = np.full(len(z[1:]), self.rows[0])
        as_good &= not self._follower.roadblocks.cross(member, points[:-1], points[1:]).any()
        return bool(
            as_good and can_walk_straight(self._navigator, points[:-1], points[1:], largest, z[1:]).all()
        )

    def is_spaced_for(self, settings: MovementSettings) -> bool:
        return spacing(settings) == self._spacing

    def is_due(self, with_cruisers: bool, may_wait: bool) -> bool:
        """Count one tick, and return whether an update is due."""
        self._ticks_to_update -= 1
        self._ticks_since_update += 1
        if self._ticks_to_update > 0 and not with_cruisers:
            return False
        cruisers = np.count_nonzero(self._agents.cruising[self.rows])
        if cruisers == len(self.rows) and not with_cruisers:
            self._ticks_to_update = MAX_INTERVAL_TICKS
        return (self._ticks_to_update <= 0 and not may_wait) or bool(with_cruisers and cruisers)

    def rows_in_open_lanes(self) -> Ints:
        """Return the members that it leads, and that had their own lanes free at their last update."""
        is_on_the_way = not self.closing_in and self._updates > self._placing_update
        led = ~self._members.released & ~self._follower.independent[self.rows]
        return self.rows[self._members.in_open_lane & led & is_on_the_way]

    def is_due_to_arrange(self) -> bool:
        """Whether it is large, and its next update is at most two ticks away."""
        return self._ticks_to_update <= 2 and self._placing_update > 0 and self._arranged < self._updates

    def arrange(self) -> int:
        """Place or swap the slots ahead of the next update, which is then spared that. Returns the work."""
        if self._agents.queueing[self.rows].any():
            return 0
        members, steered = self._members, (~self._agents.cruising[self.rows]).nonzero()[0]
        self._arranged = self._updates
        if self._updates == self._placing_update:
            self._place_slots()
        elif self.closing_in:
            self._swap_goals()
        elif self._updates % 2 and len(steered) and not members.released.all():
            members.swap_offsets(steered, members.locate(steered))
        else:
            return 0
        return work_for(len(steered))

    def update(self, with_cruisers: bool) -> int:
        """Set the members' paces and steering targets, and place or swap slots. Returns the work."""
        agents, members, rows, pace = self._agents, self._members, self.rows, self._pace()
        agents.set_pace(rows[agents.travelling[rows]], pace)
        interval = UPDATE_DISTANCE * members.slot_width.min() / (pace * DT)
        self._ticks_to_update = int(min(max(interval + 0.5, 1), MAX_INTERVAL_TICKS))
        members.released |= ~agents.walking[rows]
        waiting = np.count_nonzero(agents.queueing[rows]) * (self._updates > self._placing_update)
        if waiting == len(rows):
            return 0
        is_arranged, work = 0 < self._arranged == self._updates, 0
        if self._updates == self._placing_update and not is_arranged:
            self._place_slots()
        if not members.released.all():
            cruising = agents.cruising[rows]
            updated = ~cruising | with_cruisers
            members.station[~updated] += pace * DT * self._ticks_since_update
            lane = members.locate(rows_to_update(updated))
            if not self.closing_in and self._updates >= self._placing_update:
                if self._updates % 2 and not (waiting or is_arranged):
                    members.swap_offsets((~cruising).nonzero()[0], lane)
                if updated.all():
                    self._check_final_approach()
            self._release(pace)
            members.steer(updated, lane, self.sidestep, pace * DT * self._ticks_to_update, self._updates)
            work = work_for(int(np.count_nonzero(updated)))
        if self.closing_in and not (waiting or is_arranged):
            self._swap_goals()
        self._updates, self._ticks_since_update = self._updates + 1, 0
        return work

    def _pace(self) -> float:
        return self.order.speed or float(self._agents.bodies.speed[self.rows].min())

    def _swap_goals(self) -> None:
        moved = swap_goals(self._agents, self.rows, self._members.slot_width)
        rows = self.rows[moved]
        self._follower.request(rows[self._follower.independent[rows] | self._members.released[moved]])

    def _initial_offsets(self, rows: Ints, slot_width: Floats) -> Points:
        forward = complex(self._path.forward(np.zeros(1))[0])
        position = self._agents.position[rows]
        extra = extra_depths(self._agents.bodies, rows, slot_width)
        offsets = local_slots(self.order, position, slot_width, extra, forward)
        return offsets[assign_slots(position * forward.conjugate(), offsets, slot_width)]

    def _place_slots(self) -> None:
        placer = SlotPlacer(self._agents, self._navigator, self.rows, (self._end, self._end_z), self._front)
        slots = placer.place(self.order, self._members.slot_width)
        self._agents.start_walking(self.rows, slots["point"], slots["z"])
        self._follower.request(self.rows[self._follower.independent[self.rows]])

    def _check_final_approach(self) -> None:
        """Near the end, place the slots again, for the members' present order and the present ground."""
        members = self._members
        end = self._path.length + members.offset.real
        path_ends = self._path.place(end, members.offset.imag)
        reshaping = np.median(length(path_ends - self._agents.goal[self.rows]))
        ahead = members.station + LOOK_AHEAD * members.look_ahead_width
        self.closing_in = bool((ahead + reshaping >= end).any())
        if self.closing_in and self._updates > self._placing_update:
            self._place_slots()

    def _release(self, pace: float) -> None:
        """Release the members that are stuck, keep getting lost, or can walk straight to their slots."""
        agents, members, path, rows = self._agents, self._members, self._path, self.rows
        leaving = members.find_lost(pace)
        if self.closing_in:
            slot_station = path.length + dot(agents.goal[rows] - self._end, path.forward(path.stations[-1:]))
            to_go = slot_station - members.station
            release_distance = LOOK_AHEAD * members.look_ahead_width + formation_side(members.slot_width)
            near = np.flatnonzero(~members.released & (to_go < release_distance))
            leaving[near] |= can_walk_straight(
                self._navigator,
                agents.position[rows[near]],
                agents.goal[rows[near]],
                agents.bodies.cylinders(rows[near]),
                agents.goal_z[rows[near]],
            )
            leaving |= np.minimum(to_go, path.length - members.station) < members.slot_width
        members.release(leaving)
