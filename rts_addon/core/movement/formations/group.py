"""Formation movement: leads one group along a shared path to its slots.

Each member has an offset in the formation: a rank along the path and a lane across it. A member near the end
is released to walk to its slot. One that loses sight of the path finds its own until it sees its lane again.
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
from .group_path import GroupPath
from .lanes import LOOK_AHEAD, LaneQuery, choose_lane_targets
from .slot_assignment import assign_slots, swap_goals, swap_on_the_move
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
THROTTLE = (0.6, 1.12)  # the minimum and maximum, as factors on the pace
THROTTLE_GAIN = 0.3  # per slot width by which a member is out of its rank
MAX_HINDERED, MAX_BATCHES = 800, 4  # with more members seeking another lane, they are updated in batches
MAX_TIMES_LOST = 3  # by then its lane is probably behind a wall, and it stays independent
LOST_AFTER = 5.0  # a member that stalls for as long as this walk would take finds its own path


def work_for(members: int) -> int:
    """Return what it takes to steer or to arrange a group, besides its straight walks, for `WorkBudget`."""
    return LARGE_GROUP + members // 3


class FormationGroup:
    """A group of units that is moving in formation. Its arrays are [members], in the order of `rows`."""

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
        self.rows, self.order = rows, order
        self.closing_in = False  # the front is near the slots, and they are final
        self.sidestep = 0.0  # by which all lanes are shifted to the left, to pass another group
        self._slot_width = slot_width = slot_widths(agents.bodies, rows, settings)
        # At least the group's mean, so that small units look as far ahead as the rest.
        self._look_ahead_width = np.maximum(slot_width, slot_width.mean())
        self._spacing = spacing(settings)
        corners, (self._end, self._end_z) = path.points, path.end
        self._front = final_direction(order, corners, slot_width, agents.bodies.heading[rows])
        if len(corners) < 2:
            corners = self._end - self._front * slot_width.min() * np.array([0.01, 0])
        self._path = GroupPath(
            corners, max(formation_side(slot_width), LOOK_AHEAD * slot_width.max()), path.profile
        )
        self._offset = self._initial_offsets()  # real: ahead of the centre; imaginary: the lane
        self._path.measure_width(
            navigator,
            np.abs(self._offset.imag).max(),
            (agents.bodies.radius[rows].min(), agents.bodies.height[rows].max()),
            WIDTH_SAMPLE_STEP * slot_width.max(),
        )
        reach = length(agents.position[rows] - corners[0])
        self._station = self._path.locate(agents.position[rows], -reach, reach)
        self._target_station = self._station.copy()
        self._released = np.zeros(len(rows), bool)
        self._times_lost, self._in_open_lane = np.zeros(len(rows), int), np.zeros(len(rows), bool)
        self._ticks_since_update = self._updates = self._arranged = self._hindered = 0
        self._placing_update = int(len(rows) > LARGE_GROUP)
        self._ticks_to_update = 1 + self._placing_update
        follower.drop(rows)
        agents.final_facing[rows] = np.angle(self._front)
        agents.start_walking(rows, self._end + self._front * self._offset, self._end_z)  # until it has slots
        agents.set_pace(rows, self._pace())
        ahead = self._station + LOOK_AHEAD * self._look_ahead_width  # until its first update
        self._aim(np.arange(len(rows)), self._path.place(ahead, self._offset.imag), ahead)

    def keep_members(self, kept: Bools) -> None:
        if kept.all():
            return
        self.rows, self._in_open_lane = self.rows[kept], self._in_open_lane[kept]
        self._slot_width, self._offset = self._slot_width[kept], self._offset[kept]
        self._look_ahead_width = self._look_ahead_width[kept]
        self._station, self._target_station = self._station[kept], self._target_station[kept]
        self._released, self._times_lost = self._released[kept], self._times_lost[kept]

    def nearly_there(self) -> bool:
        """Whether the typical member is within a slot width of its goal."""
        agents = self._agents
        left = length(agents.goal[self.rows] - agents.position[self.rows]) * agents.walking[self.rows]
        return bool(np.median(left / self._slot_width) < 1)

    def footprint(self) -> tuple[complex, complex, complex]:
        """Return its centre on the path, its direction, and its half depth and half width as one vector."""
        station, margin = self._station.mean(keepdims=True), self._slot_width.max() / 2
        half = complex(np.ptp(self._station) / 2 + margin, np.abs(self._offset.imag).max() + margin)
        return self._path.centre(station).item(), self._path.forward(station).item(), half

    def path_ahead(self) -> Corners:
        """Return the corners of the path from the middle of the group onwards."""
        if self._released.all():
            return np.zeros(0, CORNER)
        path, station = self._path, np.array([np.median(self._station[~self._released])])
        ahead = path.stations > station
        points = np.append(path.centre(station), path.corners[ahead])
        return corners_of(points, path.floor_z(np.append(station, path.stations[ahead])))

    def path_is_still_good(self, fresh: FoundPath) -> bool:
        """Whether the current path is still clear, and about as quick as a freshly found one."""
        ahead, bodies = self.path_ahead(), self._agents.bodies
        points, z = ahead["point"], ahead["z"]
        largest = Cylinders.alike(
            len(z[1:]), bodies.radius[self.rows].max(), bodies.height[self.rows].max(), z[:-1]
        )
        old, new = (
            self._navigator.walking_times(each["point"][:-1], each["point"][1:], each["z"][:-1]).sum()
            for each in (ahead, fresh.corners)
        )
        as_good = (
            abs(fresh.points[-1] - self._end) < self._slot_width.min()
            and not abs(fresh.corners["z"][-1] - self._end_z) > self._slot_width.min()
            and old - new < LOOK_AHEAD * self._slot_width.max()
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
        led = ~self._released & ~self._follower.independent[self.rows]
        return self.rows[self._in_open_lane & led & is_on_the_way]

    def is_due_to_arrange(self) -> bool:
        """Whether it is large, and its next update is at most two ticks away."""
        return self._ticks_to_update <= 2 and self._placing_update > 0 and self._arranged < self._updates

    def arrange(self) -> int:
        """Place or swap the slots ahead of the next update, which is then spared that. Returns the work."""
        if self._agents.queueing[self.rows].any():
            return 0
        members = (~self._agents.cruising[self.rows]).nonzero()[0]
        self._arranged = self._updates
        if self._updates == self._placing_update:
            self._place_slots()
        elif self.closing_in:
            self._swap_goals()
        elif self._updates % 2 and len(members) and not self._released.all():
            self._swap_offsets(members, self._locate(members))
        else:
            return 0
        return work_for(len(members))

    def update(self, with_cruisers: bool) -> int:
        """Set the members' paces and steering targets, and place or swap slots. Returns the work."""
        agents, rows, pace = self._agents, self.rows, self._pace()
        agents.set_pace(rows[agents.travelling[rows]], pace)
        self._ticks_to_update = int(
            np.clip(UPDATE_DISTANCE * self._slot_width.min() / (pace * DT) + 0.5, 1, MAX_INTERVAL_TICKS)
        )
        self._released |= ~agents.walking[rows]
        waiting = np.count_nonzero(agents.queueing[rows]) * (self._updates > self._placing_update)
        if waiting == len(rows):
            return 0
        is_arranged, work = 0 < self._arranged == self._updates, 0
        if self._updates == self._placing_update and not is_arranged:
            self._place_slots()
        if not self._released.all():
            cruising = agents.cruising[rows]
            updated = ~cruising | with_cruisers
            self._station[~updated] += pace * DT * self._ticks_since_update
            lane = self._locate(rows_to_update(updated))
            if not self.closing_in and self._updates >= self._placing_update:
                if not (waiting or is_arranged):
                    self._swap_offsets((~cruising).nonzero()[0], lane)
                if updated.all():
                    self._check_final_approach()
            self._release(pace)
            self._steer_members(updated, lane, step=pace * DT * self._ticks_to_update)
            work = work_for(int(np.count_nonzero(updated)))
        if self.closing_in and not (waiting or is_arranged):
            self._swap_goals()
        self._updates, self._ticks_since_update = self._updates + 1, 0
        return work

    def _pace(self) -> float:
        return self.order.speed or float(self._agents.bodies.speed[self.rows].min())

    def _swap_goals(self) -> None:
        moved = swap_goals(self._agents, self.rows, self._slot_width)
        rows = self.rows[moved]
        self._follower.request(rows[self._follower.independent[rows] | self._released[moved]])

    def _initial_offsets(self) -> Points:
        forward = complex(self._path.forward(np.zeros(1))[0])
        position = self._agents.position[self.rows]
        extra = extra_depths(self._agents.bodies, self.rows, self._slot_width)
        offsets = local_slots(self.order, position, self._slot_width, extra, forward)
        return offsets[assign_slots(position * forward.conjugate(), offsets, self._slot_width)]

    def _place_slots(self) -> None:
        placer = SlotPlacer(self._agents, self._navigator, self.rows, (self._end, self._end_z), self._front)
        slots = placer.place(self.order, self._slot_width)
        self._agents.start_walking(self.rows, slots["point"], slots["z"])
        self._follower.request(self.rows[self._follower.independent[self.rows]])

    def _locate(self, members: Ints | slice) -> Floats:
        """Update these members' stations along the path. Return the lanes that they are in, among zeros."""
        path, rows, lane = self._path, self.rows[members], np.zeros(len(self.rows))
        position, station = self._agents.position[rows], self._station[members]
        lead = LOOK_AHEAD * self._look_ahead_width[members]
        # Cap the station at the last target seen, or at a hairpin it would jump through the wall.
        furthest = np.where(self._follower.independent[rows], station + lead, self._target_station[members])
        station = self._station[members] = path.locate(
            position, np.minimum(station, furthest) - lead, furthest
        )
        lane[members] = dot(position - path.centre(station), 1j * path.forward(station))
        return lane

    def _swap_offsets(self, members: Ints, lane: Floats) -> None:
        """Swap the offsets of members that are out of order, so they do not overtake to regain them."""
        if self._updates % 2 and len(members) > 1:
            here, offset = self._station[members] + 1j * lane[members], self._offset[members]
            self._offset[members] = offset[swap_on_the_move(here, offset, self._slot_width[members])]

    def _check_final_approach(self) -> None:
        """Near the end, place the slots again, for the members' present order and the present ground."""
        end = self._path.length + self._offset.real
        path_ends = self._path.place(end, self._offset.imag)
        reshaping = np.median(length(path_ends - self._agents.goal[self.rows]))
        self.closing_in = bool((self._station + LOOK_AHEAD * self._look_ahead_width + reshaping >= end).any())
        if self.closing_in and self._updates > self._placing_update:
            self._place_slots()

    def _release(self, pace: float) -> None:
        """Release the members that are stuck, keep getting lost, or can walk straight to their slots."""
        agents, path, rows = self._agents, self._path, self.rows
        leaving = agents.stall_time[rows] > LOST_AFTER * self._look_ahead_width / pace
        leaving |= self._times_lost >= MAX_TIMES_LOST
        if self.closing_in:
            slot_station = path.length + dot(agents.goal[rows] - self._end, path.forward(path.stations[-1:]))
            to_go = slot_station - self._station
            release_distance = LOOK_AHEAD * self._look_ahead_width + formation_side(self._slot_width)
            near = np.flatnonzero(~self._released & (to_go < release_distance))
            leaving[near] |= can_walk_straight(
                self._navigator,
                agents.position[rows[near]],
                agents.goal[rows[near]],
                agents.bodies.cylinders(rows[near]),
                agents.goal_z[rows[near]],
            )
            leaving |= np.minimum(to_go, path.length - self._station) < self._slot_width
        self._make_independent(rows[leaving & ~self._released])
        self._released |= leaving

    def _make_independent(self, rows: Ints) -> None:
        self._agents.throttle[rows] = 1
        self._follower.restart(rows)

    def _steer_members(self, among: Bools, lane: Floats, step: float) -> None:
        """Give the led members new steering targets. `step` is how far they walk until the next update."""
        agents = self._agents
        batches = min(self._hindered // MAX_HINDERED + 1, MAX_BATCHES)
        if batches > 1:
            among = among & ((self.rows % batches == self._updates % batches) | agents.cruising[self.rows])
        members = np.flatnonzero(among & ~self._released & ~agents.queueing[self.rows])
        if len(members) == 0:
            return
        rows = self.rows[members]
        query = LaneQuery(
            agents.position[rows],
            agents.bodies.cylinders(rows),
            self._look_ahead_width[members],
            self._station[members],
            lane[members],
            self._offset.imag[members] + self.sidestep,
            agents.steer_target[rows],
            self._target_station[members],
        )
        targets = choose_lane_targets(self._navigator, self._path, query, step)
        self._hindered = int(np.count_nonzero(~targets.unhindered)) * batches
        independent, self._in_open_lane[members] = self._follower.independent[rows], targets.unhindered
        led = np.where(independent, targets.unhindered, targets.found)
        lost = members[~led & ~independent]
        self._make_independent(self.rows[lost])
        self._times_lost[lost] += 1
        agents.best_remaining[self.rows[members[led & independent]]] = np.inf
        self._throttle_to_ranks(members, targets.unhindered)
        self._follower.drop(rows[led])
        self._target_station[members[led]] = targets.station[led]
        self._aim(members[led], targets.point[led], targets.station[led])

    def _aim(self, members: Ints, point: Points, station: Floats) -> None:
        agents, rows = self._agents, self.rows[members]
        agents.steer_target[rows], agents.steer_z[rows] = point, self._path.floor_z(station)
        agents.distance_beyond[rows] = np.maximum(
            self._path.length + self._offset.real[members] - station, self._slot_width[members]
        )

    def _throttle_to_ranks(self, members: Ints, unhindered: Bools) -> None:
        """Slow the members ahead of their rank and speed up those behind, except in a narrow passage."""
        progress = self._station - self._offset.real
        behind = (np.median(progress) - progress[members]) / self._slot_width.mean()
        throttle = np.clip(1 + THROTTLE_GAIN * behind, *THROTTLE)
        self._agents.throttle[self.rows[members]] = np.where(unhindered, throttle, 1)
