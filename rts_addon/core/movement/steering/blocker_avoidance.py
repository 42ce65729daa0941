"""Steers units round blockers: other units that will not yield.

Avoiding each blocker separately leads into the notch between two. So, as in a vector field histogram, a unit
marks the directions that any blocker covers, takes the free one nearest to its desired direction, and keeps
to that side until it is past.
"""

import numpy as np

from ...base.arrays import Floats, Ints, any_of
from ...base.geometry2d import Points, spread
from ...base.unit_table import per_unit
from ..common.agent_state import JAMMED_AFTER, AgentState
from ..common.avoidance_priority import has_priority
from ..common.narrowing import NarrowState
from ..common.vectors import TINY, ZERO, length, normalize_or_zero
from .neighbour_list import NeighbourList

DIRECTIONS = 64  # one bit each: the lowest points straight back, and the rest follow anticlockwise
ANGLE_STEP = 2 * np.pi / DIRECTIONS
MARGIN = 1.08  # the passing distance, as a factor on the contact distance
ADJACENT = 1.5  # the same factor within which a unit has reached the blocker
SIDE_BIAS = 3.0  # radians of extra turn that a unit accepts to stay on its side
SIDE_MEMORY = 4.0  # radii of walking straight after which the side is forgotten
INTO_WALL = 0.2  # sine of the angle at which a direction runs into a touched wall
MAX_DISCS = 9  # that stand in for one capsule

_ALL, _HALF, _ONE = np.uint64(2**DIRECTIONS - 1), np.uint64(DIRECTIONS // 2), np.uint64(1)


class BlockerAvoidance(NarrowState):
    """Chooses the angle by which each walking unit turns to pass the blockers ahead of it."""

    _last_turn = per_unit(0.0)  # [N]
    _turned_at = per_unit(0j)  # [N]

    def __init__(self, agents: AgentState, neighbours: NeighbourList) -> None:
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours
        self.on_enter(np.arange(agents.count))

    def on_enter(self, rows: Ints) -> None:
        self._turned_at[rows] = self._agents.position[rows]

    def choose(self, desired: Points, look_ahead: float) -> None:
        """Set each unit's `bypass_angle`, `stalled_at_blocker` and `steer_target_blocked`."""
        agents = self._agents
        agents.bypass_angle[:] = agents.steer_target_blocked[:] = 0
        if agents.all_yield:
            return
        rows, others = self._blockers()
        if not len(rows):
            return
        rows, others, centre = self._as_discs(rows, others)
        offset = centre - agents.position[rows]
        touch = agents.bodies.radius[rows] + agents.bodies.radius[others]
        if len(close := (length(offset) < ADJACENT * touch + agents.mobility.half_length[rows]).nonzero()[0]):
            self._mark_reached(rows[close], centre[close], touch[close])
        offset *= normalize_or_zero(desired[rows]).conj()  # now along and across its way
        margin = MARGIN * touch
        if not any_of((offset.real >= ZERO) & (np.abs(offset.imag) < margin)):
            return
        bearing, half_angle = self._blocked_sectors(rows, centre, offset, margin, look_ahead)
        held_up = np.zeros(agents.count, bool)
        held_up[rows[np.abs(bearing) < half_angle]] = True
        kept = (held_up[rows] & (half_angle > 0)).nonzero()[0]
        if len(kept):
            blocked = np.zeros(agents.count, np.uint64)
            np.bitwise_or.at(blocked, rows[kept], _direction_mask(bearing[kept], half_angle[kept]))
            turning = held_up.nonzero()[0]
            if len(at_wall := turning[agents.wall_normal[turning] != 0]):
                to_wall = np.angle(-agents.wall_normal[at_wall] * desired[at_wall].conj())
                blocked[at_wall] |= _direction_mask(to_wall, np.arccos(INTO_WALL))
            self._turn(turning, ~blocked[turning])

    def _turn(self, rows: Ints, free: Ints) -> None:
        """Take the nearest direction in the bit masks `free`. A unit with none goes straight on."""
        agents = self._agents
        lefts, rights = free >> _HALF, free & (_ALL >> _HALF) & ~_ONE
        left = np.where(lefts, _highest_bit(lefts & (~lefts + _ONE)) * ANGLE_STEP, np.inf)
        right = np.where(rights, (DIRECTIONS // 2 - _highest_bit(rights)) * ANGLE_STEP, np.inf)
        moved = length(agents.position[rows] - self._turned_at[rows])
        keeps_side = moved < SIDE_MEMORY * agents.bodies.radius[rows]
        keeps_side &= np.minimum(left, right) > 2 * ANGLE_STEP  # unless it only grazes the blocker
        goes_left = left - SIDE_BIAS * np.sign(self._last_turn[rows]) * keeps_side < right
        turn = np.where(goes_left | (left == 0), left, -right)
        turn[np.isinf(turn)] = 0
        agents.bypass_angle[rows] = self._last_turn[rows] = turn
        self._turned_at[rows] = agents.position[rows]

    def _blockers(self) -> tuple[Ints, Ints]:
        """Return pairs of a walking unit and a neighbour that will not yield to it."""
        active = self._agents.walking & self._agents.movable
        first, second = self._neighbours.first, self._neighbours.second
        if not len(mixed := (active[first] != active[second]).nonzero()[0]):
            return mixed, mixed
        first, second = first[mixed], second[mixed]
        rows, others = np.where(active[first], first, second), np.where(active[first], second, first)
        firm = has_priority(self._agents, others, rows) & self._agents.bodies.solid[others]
        if not self._agents.all_collide:
            firm &= self._agents.bodies.collide(rows, others)
        kept = (firm & ~self._agents.queueing[rows]).nonzero()[0]
        return rows[kept], others[kept]

    def _as_discs(self, rows: Ints, others: Ints) -> tuple[Ints, Ints, Points]:
        """Return the pairs with each blocker's centre. A capsule becomes a row of discs along its spine."""
        agents = self._agents
        if not len(agents.mobility.capsules):
            return rows, others, agents.position[others]
        each_way = np.ceil(length(agents.spine[others]) / agents.bodies.radius[others]).astype(np.intp)
        each_way = np.minimum(each_way, MAX_DISCS // 2)
        pair, number = spread(2 * each_way + 1)
        share = (number - each_way[pair]) / np.maximum(each_way[pair], 1)
        return rows[pair], others[pair], agents.position[others[pair]] + share * agents.spine[others[pair]]

    def _mark_reached(self, rows: Ints, centre: Points, touch: Floats) -> None:
        """Note which of the units that have come up to a blocker stall there, or find it on their target."""
        agents = self._agents
        agents.steer_target_blocked[rows[length(agents.steer_target[rows] - centre) < MARGIN * touch]] = True
        agents.stalled_at_blocker[rows[agents.stall_time[rows] > JAMMED_AFTER]] = True

    def _blocked_sectors(
        self, rows: Ints, centre: Points, offset: Points, margin: Floats, look_ahead: float
    ) -> tuple[Floats, Floats]:
        """Return each blocker's bearing from the desired direction, and the half-angle that it covers."""
        agents = self._agents
        # A goal right beside the blocker, or under it, must still be approached.
        margin = np.minimum(margin, 0.99 * length(agents.goal[rows] - centre))
        reach = np.minimum(
            length(agents.steer_target[rows] - agents.position[rows]),
            look_ahead * agents.bodies.radius[rows] + agents.mobility.half_length[rows],
        )
        distance = length(offset)
        tangent = np.maximum(distance**2 - margin**2, 0)  # squared
        grazing = np.minimum(np.sqrt(tangent), reach)  # the walk that just touches the margin
        return np.angle(offset), np.arccos(
            np.minimum((grazing**2 + tangent) / (2 * grazing * distance + TINY), 1)
        )


def _direction_mask(bearing: Floats, half_angle: Floats | float) -> Ints:
    """Return the bit mask of the directions within `half_angle` of the bearing."""
    first = np.floor((bearing - half_angle) * (1 / ANGLE_STEP)).astype(np.int64) + 1
    count = np.ceil((bearing + half_angle) * (1 / ANGLE_STEP)).astype(np.int64) - first
    run = (_ONE << count.astype(np.uint64)) - _ONE
    by = ((first + DIRECTIONS // 2) & (DIRECTIONS - 1)).astype(np.uint64)  # rotate the run left by this
    return (run << by) | (run >> _ONE >> (np.uint64(DIRECTIONS - 1) - by))


def _highest_bit(bits: Ints) -> Ints:
    return np.frexp(bits.astype(float))[1] - 1
