"""Arrival: decides when a walk ends, and when a displaced unit returns to its spot."""

import numpy as np

from ...base.arrays import Bools, Ints, any_of
from ...base.clock import DT
from ...base.geometry2d import dot
from ...base.unit_table import per_unit
from ..common.agent_state import AgentState
from ..common.narrowing import NarrowState
from ..common.settings import MovementSettings
from ..common.vectors import TINY, length
from .neighbour_list import NeighbourList
from .pairs import NeighbourPairs
from .stuck_detector import CHECK_TICKS, NEAR_GOAL

# Lengths are in radii, times in seconds.
ADJACENT = 1.35  # factor on the contact distance within which two units count as adjacent
GOAL_OVERLAP = 0.95  # two goals closer than this share of the contact distance cannot both be reached
ARRIVED = 1e-6
CLOSE_ENOUGH = 0.3  # a stalled unit this close to its goal has arrived
GOAL_CLAIMED = 1.0  # a unit this close to a shared goal has claimed it
HEADWAY = 0.3  # share of its pace below which a unit stops behind those with the same target
BRIEF_WAIT = 0.5
DISPLACED = 0.1  # an idle unit that was pushed further than this returns to its spot
RETURN_DELAY = 0.4  # it returns after standing still for this long,
RETURN_DISTANCE = 4.0  # or at once when it is this far away,
MAX_DISPLACED_TIME = 3.0  # or after being displaced for this long


class ArrivalMonitor(NarrowState):
    """Ends walks at the goal or on a timeout, and sends back the idle units that were pushed aside."""

    _still_time = per_unit(0.0)  # seconds for which a displaced unit has stood
    _displaced_time = per_unit(0.0)  # seconds

    def __init__(self, agents: AgentState, neighbours: NeighbourList) -> None:
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours

    def end_walks(self, gives_up: Bools | None) -> Ints:
        """Stop the units that have arrived, find their goal occupied or give up. Return their rows.

        `gives_up` is the stuck detector's answer. In a tick without one, only exact arrivals count.
        """
        agents = self._agents
        active = agents.walking & agents.movable
        to_goal = agents.distance_to_goal()
        done = active & (to_goal < ARRIVED)
        if gives_up is not None:
            pairs = self._neighbours.in_steering_range()
            radius_time = agents.bodies.radius / np.maximum(agents.pace, TINY)
            held_up = agents.stall_time > BRIEF_WAIT + radius_time
            done |= active & held_up & (to_goal < CLOSE_ENOUGH)
            settled = ~active | (to_goal < np.where(held_up, NEAR_GOAL, GOAL_CLAIMED))
            taken = self._spot_taken(pairs, active, settled)
            # A queued unit that is still far from its goal keeps waiting.
            taken &= ~agents.bodies.patient | (to_goal < NEAR_GOAL)
            stops = active & ~done & (gives_up | taken)
            if any_of(stops):
                agents.stranded |= stops & ~taken & agents.travelling & (to_goal > NEAR_GOAL)
                agents.stop(stops.nonzero()[0])
                done |= stops
        agents.walking[rows := done.nonzero()[0]] = False
        return rows

    def units_to_return(self, settings: MovementSettings) -> Ints:
        """Return the idle units that should now walk back to their spots. Call it at each stuck check."""
        agents, seconds = self._agents, CHECK_TICKS * DT
        tolerated = np.where(agents.stall_time > BRIEF_WAIT, CLOSE_ENOUGH, DISPLACED)
        away = length(agents.goal - agents.position) / agents.bodies.radius
        agents.displaced = agents.movable & ~agents.walking & (away > tolerated)
        agents.displaced[agents.mobility.vehicles] = False  # they stay where they come to rest
        if not len(rows := agents.displaced.nonzero()[0]):
            self._displaced_time[:] = self._still_time[:] = 0
            return rows
        self._give_up_crowded_spots(settings)
        self._displaced_time = (self._displaced_time + seconds) * agents.displaced
        self._still_time = (self._still_time + seconds) * (agents.displaced & (agents.velocity == 0))
        due = (self._still_time > RETURN_DELAY) | (self._displaced_time > MAX_DISPLACED_TIME)
        return (agents.displaced & ~agents.giving_way & (due | (away > RETURN_DISTANCE))).nonzero()[0]

    def _give_up_crowded_spots(self, settings: MovementSettings) -> None:
        """Let displaced units whose spots are too close to an idler's stay where separation takes them."""
        agents, pairs = self._agents, self._neighbours.in_steering_range()
        idle = (~(agents.walking[pairs.first] | agents.walking[pairs.second])).nonzero()[0]
        if not len(idle):
            return
        first, second = pairs.first[idle], pairs.second[idle]
        spot = np.where(agents.movable, agents.goal, agents.position)
        distance = agents.apart(spot[second] - spot[first], first, second)
        crowded = distance < pairs.contact_distance[idle] * settings.separation_distance
        rows = np.concatenate([first[crowded], second[crowded]])
        agents.stop(rows := rows[agents.displaced[rows]])
        agents.displaced[rows] = False

    def _spot_taken(self, pairs: NeighbourPairs, active: Bools, settled: Bools) -> Bools:
        """Find the units next to another that occupies their goal, or was sent there too and stopped."""
        agents = self._agents
        taken = np.zeros(agents.count, bool)
        if not (len(pairs) and any_of(settled)):
            return taken
        near = (pairs.distance < ADJACENT * pairs.contact_distance).nonzero()[0]
        first, second = pairs.first[near], pairs.second[near]
        own, other = np.concatenate([first, second]), np.concatenate([second, first])
        if not len(kept := (active[own] & settled[other]).nonzero()[0]):
            return taken
        own, other = own[kept], other[kept]
        min_distance = GOAL_OVERLAP * (agents.bodies.radius[own] + agents.bodies.radius[other])
        target = agents.target[own]
        spot = np.where(agents.movable[other], agents.goal[other], agents.position[other])
        other_position = np.where(active[other], agents.position[other], spot)
        nearer = length(other_position - target) < length(agents.position[own] - target)
        # One that still gets ahead walks on, so that a crowd closes round its target and leaves no long tail.
        way = agents.steer_target[own] - agents.position[own]
        nearer &= dot(agents.velocity[own], way) <= HEADWAY * agents.pace[own] * length(way)
        same_goal = agents.apart(spot - agents.goal[own], own, other) < min_distance
        same_target = length(agents.target[other] - target) < min_distance
        same_target &= agents.stranded[own] | ~agents.stranded[other]  # a smaller unit may get further
        if agents.has_floors:
            here = ~(np.abs(agents.goal_z[own] - agents.bodies.z[other]) > agents.bodies.height[other])
            same_goal &= here
        # An idle friend gives up its spot to a unit that has work there.
        evicts = (
            agents.at_work[own]
            & ~agents.at_work[other]
            & agents.movable[other]
            & agents.bodies.friends(own, other)
        )
        taken[own[(same_goal & ~active[other] | (same_goal | same_target) & nearer) & ~evicts]] = True
        return taken
