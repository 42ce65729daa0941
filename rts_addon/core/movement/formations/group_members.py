"""The members of a moving formation: where each is along the group's path, and what it steers for.

Each member has an offset in the formation: a rank along the path and a lane across it. One that loses sight
of the path finds its own until it sees its lane again. A released member walks to its slot by itself.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, dot
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.vectors import length
from ..paths.path_follower import PathFollower
from .group_path import GroupPath
from .lanes import LOOK_AHEAD, LaneQuery, choose_lane_targets
from .slot_assignment import swap_on_the_move

THROTTLE = (0.6, 1.12)  # the minimum and maximum, as factors on the pace
THROTTLE_GAIN = 0.3  # per slot width by which a member is out of its rank
MAX_HINDERED, MAX_BATCHES = 800, 4  # with more members seeking another lane, they are updated in batches
MAX_TIMES_LOST = 3  # by then its lane is probably behind a wall, and it stays independent
LOST_AFTER = 5.0  # a member that stalls for as long as a walk of so many slot widths takes finds its own path


class GroupMembers:
    """Keeps a group's members in their ranks and lanes. Its arrays are [members], in the order of `rows`."""

    def __init__(
        self,
        agents: AgentState,
        follower: PathFollower,
        navigator: Navigator,
        path: GroupPath,
        rows: Ints,
        slot_width: Floats,
        offset: Points,
    ) -> None:
        self._agents, self._follower, self._navigator, self._path = agents, follower, navigator, path
        self.rows = rows
        self.slot_width = slot_width  # the width that it takes up in the formation
        self.offset = offset  # real: ahead of the centre; imaginary: the lane
        # At least the group's mean, so that small units look as far ahead as the rest.
        self.look_ahead_width = np.maximum(slot_width, slot_width.mean())
        reach = length(agents.position[rows] - path.centre(np.zeros(1)))
        self.station = path.locate(agents.position[rows], -reach, reach)
        self._target_station = self.station.copy()
        self.released = np.zeros(len(rows), bool)
        self.in_open_lane = np.zeros(len(rows), bool)  # its own lane was free at its last update
        self._times_lost = np.zeros(len(rows), int)
        self._hindered = 0

    def keep(self, kept: Bools) -> None:
        if kept.all():
            return
        self.rows, self.in_open_lane = self.rows[kept], self.in_open_lane[kept]
        self.slot_width, self.offset = self.slot_width[kept], self.offset[kept]
        self.look_ahead_width = self.look_ahead_width[kept]
        self.station, self._target_station = self.station[kept], self._target_station[kept]
        self.released, self._times_lost = self.released[kept], self._times_lost[kept]

    def set_off(self) -> None:
        """Aim each member along its lane, whatever is in the way, until the first `steer`."""
        ahead = self.station + LOOK_AHEAD * self.look_ahead_width
        self._aim(np.arange(len(self.rows)), self._path.place(ahead, self.offset.imag), ahead)

    def locate(self, members: Ints | slice) -> Floats:
        """Update these members' stations along the path. Return the lanes that they are in, among zeros."""
        path, rows, lane = self._path, self.rows[members], np.zeros(len(self.rows))
        position, station = self._agents.position[rows], self.station[members]
        lead = LOOK_AHEAD * self.look_ahead_width[members]
        # Cap the station at the last target seen, or at a hairpin it would jump through the wall.
        furthest = np.where(self._follower.independent[rows], station + lead, self._target_station[members])
        station = self.station[members] = path.locate(
            position, np.minimum(station, furthest) - lead, furthest
        )
        lane[members] = dot(position - path.centre(station), 1j * path.forward(station))
        return lane

    def swap_offsets(self, members: Ints, lane: Floats) -> None:
        """Swap the offsets of members that are out of order, so they do not overtake to regain them."""
        if len(members) > 1:
            here, offset = self.station[members] + 1j * lane[members], self.offset[members]
            self.offset[members] = offset[swap_on_the_move(here, offset, self.slot_width[members])]

    def find_lost(self, pace: float) -> Bools:
        """Mark the members that are stuck, or keep losing sight of the path."""
        stuck = self._agents.stall_time[self.rows] > LOST_AFTER * self.look_ahead_width / pace
        return stuck | (self._times_lost >= MAX_TIMES_LOST)

    def release(self, leaving: Bools) -> None:
        self._make_independent(self.rows[leaving & ~self.released])
        self.released |= leaving

    def steer(self, among: Bools, lane: Floats, sidestep: float, step: float, update: int) -> None:
        """Give the led members new steering targets. `step` is how far they walk until the next update."""
        agents = self._agents
        batches = min(self._hindered // MAX_HINDERED + 1, MAX_BATCHES)
        if batches > 1:
            among = among & ((self.rows % batches == update % batches) | agents.cruising[self.rows])
        members = np.flatnonzero(among & ~self.released & ~agents.queueing[self.rows])
        if len(members) == 0:
            return
        rows = self.rows[members]
        query = LaneQuery(
            agents.position[rows],
            agents.bodies.cylinders(rows),
            self.look_ahead_width[members],
            self.station[members],
            lane[members],
            self.offset.imag[members] + sidestep,
            agents.steer_target[rows],
            self._target_station[members],
        )
        targets = choose_lane_targets(self._navigator, self._path, query, step)
        self._hindered = int(np.count_nonzero(~targets.unhindered)) * batches
        independent, self.in_open_lane[members] = self._follower.independent[rows], targets.unhindered
        led = np.where(independent, targets.unhindered, targets.found)
        lost = members[~led & ~independent]
        self._make_independent(self.rows[lost])
        self._times_lost[lost] += 1
        agents.best_remaining[self.rows[members[led & independent]]] = np.inf
        self._throttle_to_ranks(members, targets.unhindered)
        self._follower.drop(rows[led])
        self._target_station[members[led]] = targets.station[led]
        self._aim(members[led], targets.point[led], targets.station[led])

    def _make_independent(self, rows: Ints) -> None:
        self._agents.throttle[rows] = 1
        self._follower.restart(rows)

    def _aim(self, members: Ints, point: Points, station: Floats) -> None:
        agents, rows = self._agents, self.rows[members]
        agents.steer_target[rows], agents.steer_z[rows] = point, self._path.floor_z(station)
        agents.distance_beyond[rows] = np.maximum(
            self._path.length + self.offset.real[members] - station, self.slot_width[members]
        )

    def _throttle_to_ranks(self, members: Ints, unhindered: Bools) -> None:
        """Slow the members ahead of their rank and speed up those behind, except in a narrow passage."""
        progress = self.station - self.offset.real
        behind = (np.median(progress) - progress[members]) / self.slot_width.mean()
        throttle = np.clip(1 + THROTTLE_GAIN * behind, *THROTTLE)
        self._agents.throttle[self.rows[members]] = np.where(unhindered, throttle, 1)
