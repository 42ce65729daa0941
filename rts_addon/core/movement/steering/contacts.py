"""Contact solver: corrects the steering velocities so that units do not overlap.

The method is projected Jacobi iteration with warm starting. Each touching pair has an impulse, which is
raised until the pair closes by no more than its gap. All pairs are corrected at once, in a few iterations.
"""

import numpy as np

from ...base.arrays import Floats, Ints, any_of, largest
from ...base.clock import DT
from ...base.geometry2d import Points
from ..common.agent_state import AgentState
from ..common.avoidance_priority import avoidance_shares
from ..common.vectors import ONE, TINY, ZERO, clamp_length, length, saturate
from .neighbour_list import MAX_SPEED_FACTOR, NeighbourList
from .pairs import NeighbourPairs, PairForces
from .wall_collision import WallCollider

MAX_ITERATIONS = 4  # and twice as many while any pair is crushed
TOLERANCE = 0.08  # share of the pace; iteration stops once no impulse grows by more
RELAXATION = 1.8  # over-relaxation; above 2 the iterations diverge
WARM_START = 0.95  # share of the last tick's impulse with which a contact starts
OVERLAP_CORRECTION = 0.25  # share of an overlap that is undone per tick; much more makes a jam jitter
MAX_PARTING_SPEED = 0.5  # for overlapping units, as a share of their pace
CRUSHED = 0.1  # overlap at which two friends push each other alike, whatever their priorities
NEGLIGIBLE = 0.004  # share of the pace; an idle unit that is pushed less stays where it is


class ContactSolver:
    """Resolves collisions between units, and keeps each contact's impulse to warm-start the next tick."""

    def __init__(self, agents: AgentState, walls: WallCollider, neighbours: NeighbourList) -> None:
        self._agents, self._walls, self._neighbours = agents, walls, neighbours
        # The pairs that pushed in the last tick, and their indices in the neighbour list.
        self._pushed: tuple[Ints, ...] = ()
        self._impulse: Floats = np.zeros(0)
        self._list_build = 0  # the build of the neighbour list that those pairs index
        self._row: Ints = np.zeros(0, np.intp)  # the true row of each unit in them
        self.pressed: Ints = self._row  # one unit of each pair that pushes in this tick

    def resolve(self, velocity: Points, pairs: NeighbourPairs) -> Points:
        """Return the nearest velocities with which no pair closes by more than its gap."""
        agents = self._agents
        if len(pairs) and (len(self._impulse) or _would_overlap(pairs, velocity)):
            reach = np.maximum(length(velocity), agents.pace / 2) * DT
            gap = pairs.distance - pairs.contact_distance
            pairs = pairs.where(gap < reach[pairs.first] + reach[pairs.second])
            velocity, impulse = self._iterate(velocity, pairs, self._previous_impulses(pairs) * WARM_START)
            pushing = (impulse > ZERO).nonzero()[0]
            self._pushed = pairs.first[pushing], pairs.second[pushing], pairs.list_index[pushing]
            self._impulse = impulse[pushing]
            self._list_build, self._row = self._neighbours.builds, agents.row
            self.pressed = self._pushed[0]
        else:
            self._impulse, self.pressed = self._impulse[:0], self.pressed[:0]
        excess = length(velocity) / (agents.pace + TINY)
        if largest(excess) > MAX_SPEED_FACTOR:
            velocity = velocity * (MAX_SPEED_FACTOR / np.maximum(excess, MAX_SPEED_FACTOR))
        return velocity * (agents.walking | (excess > NEGLIGIBLE))

    def _iterate(self, velocity: Points, pairs: NeighbourPairs, impulse: Floats) -> tuple[Points, Floats]:
        """Run the solver from these starting impulses. Return the velocities and the final impulses."""
        agents, first, second = self._agents, pairs.first, pairs.second
        of_first, of_second = self._shares(pairs)
        pace = agents.pace[first] * of_first + agents.pace[second] * of_second
        gap = pairs.distance - pairs.contact_distance
        allowed = np.maximum(np.maximum(gap, gap * OVERLAP_CORRECTION) * (1 / DT), -MAX_PARTING_SPEED * pace)
        # A unit with many contacts must take a smaller correction from each.
        contact_count = np.bincount(np.concatenate([first, second]), minlength=agents.count)
        load = contact_count[first] * of_first + contact_count[second] * of_second
        gain = np.minimum(RELAXATION / (load + TINY), pace > ZERO)
        along, tolerated, allowed = pairs.normal.conj() * gain, TOLERANCE * pace, allowed * gain

        def correction() -> Floats:
            closing = velocity[first]
            closing -= velocity[second]
            closing *= along
            return np.maximum(closing.real - allowed, release)

        release = -impulse  # the change that would take each impulse away
        forces = PairForces(pairs, of_first, of_second)
        crushed = (gap < -CRUSHED * pairs.contact_distance).nonzero()[0]
        overrun = self._overrun(first[crushed], second[crushed]) if len(crushed) else crushed
        at_walls = self._walls.are_touched

        def push(amount: Floats) -> None:
            forces.add(amount, velocity)
            if at_walls:
                self._walls.resist(velocity)
            if len(overrun):
                velocity[overrun] = clamp_length(velocity[overrun], MAX_SPEED_FACTOR * agents.pace[overrun])

        push(impulse)
        for iteration in range(MAX_ITERATIONS * (2 if len(crushed) else 1)):
            release -= (change := correction())
            push(change)
            # Walls and top speeds may undo the first push, which only the second iteration shows.
            if iteration and not any_of(change > tolerated):
                break
        return velocity, -release

    def _overrun(self, first: Ints, second: Ints) -> Ints:
        """Return the units of these crushed pairs that a faster one has walked into.

        The solver has to know their top speed, or it would count on pushing them faster than they can go.
        """
        pace = self._agents.pace
        return np.concatenate([first[pace[first] < pace[second]], second[pace[second] < pace[first]]])

    def _shares(self, pairs: NeighbourPairs) -> tuple[Floats, Floats]:
        """Return each side's share of a correction. Priority fades with overlap, so it crushes nobody."""
        agents, first, second = self._agents, pairs.first, pairs.second
        of_first, of_second = avoidance_shares(agents, first, second)
        if len(agents.mobility.vehicles):  # they are never pushed, and stop by themselves
            one, other = agents.mobility.is_vehicle[first], agents.mobility.is_vehicle[second]
            walks = agents.walking & agents.movable
            of_first = np.where(one | other, ~one & (walks[first] | (of_first > 0)), of_first)
            of_second = np.where(one | other, ~other & (walks[second] | (of_second > 0)), of_second)
        if not (agents.has_priorities or any_of(agents.giving_way)):
            return of_first, of_second
        if not any_of(pairs.distance < pairs.contact_distance):
            return of_first, of_second
        fade = saturate((ONE - pairs.distance / pairs.contact_distance) / CRUSHED)
        pushed = agents.movable & ~agents.mobility.is_vehicle
        fade *= pushed[first] & pushed[second] & agents.bodies.friends(first, second)
        if not agents.has_priorities:
            fade *= agents.giving_way[first] | agents.giving_way[second]
        shift = (of_second - of_first) * fade / 2
        return of_first + shift, of_second - shift

    def _previous_impulses(self, pairs: NeighbourPairs) -> Floats:
        """Return the impulse that each pair had in the last tick, or 0 for a new contact."""
        if not (len(self._impulse) and len(pairs)):
            return np.zeros(len(pairs.first))
        first, second, list_index = self._pushed
        if self._list_build == self._neighbours.builds:
            by_index = np.zeros(max(list_index[-1], pairs.list_index[-1]) + 1)
            by_index[list_index] = self._impulse
            return by_index[pairs.list_index]
        known, keys = (
            self._keys(first, second, self._row),
            self._keys(pairs.first, pairs.second, self._agents.row),
        )
        order = known.argsort()
        found = order[np.minimum(known[order].searchsorted(keys), len(known) - 1)]
        return self._impulse[found] * (known[found] == keys)

    def _keys(self, first: Ints, second: Ints, row: Ints) -> Ints:
        first, second = row[first], row[second]
        return np.minimum(first, second) * self._agents.table.count + np.maximum(first, second)


def _would_overlap(pairs: NeighbourPairs, velocity: Points) -> bool:
    """Whether any pair overlaps, or would after a tick at these velocities."""
    closing = ((velocity[pairs.first] - velocity[pairs.second]) * pairs.normal.conj()).real
    return any_of(np.maximum(closing, ZERO) * DT > pairs.distance - pairs.contact_distance)
