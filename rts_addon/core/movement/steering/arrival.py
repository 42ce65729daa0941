"""Arrival and stuck detection: decides when a walk ends, and when a displaced unit returns to its spot."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ..common.agent_state import AgentState
from ..common.settings import MovementSettings
from ..common.vectors import TINY, length
from .neighbour_list import NeighbourList
from .pairs import NeighbourPairs

# Lengths are in radii, times in seconds.
STUCK_CHECK_TICKS = 3
ADJACENT = 1.35  # factor on the contact distance within which two units count as adjacent
GOAL_OVERLAP = 0.95  # two goals closer than this share of the contact distance cannot both be reached
ARRIVED = 1e-6
CLOSE_ENOUGH = 0.3  # a stalled unit this close to its goal has arrived
GOAL_CLAIMED = 1.0  # a unit this close to a shared goal has claimed it
MIN_PROGRESS = 0.25  # a smaller gain along the path does not reset the stall timer
BRIEF_WAIT = 0.5
TIMEOUT_DISTANCE = 150.0  # a stalled unit gives up after the time that it needs to walk this far
TIMEOUT_LIMITS = (10.0, 40.0)
ATTACK_MOVE_TIMEOUT_FACTOR = 8.0  # an attack-move waits longer, since its way opens as the fight goes on
BLOCKED_STALL_RATE = 5.0  # the stall timer runs faster where units that will not yield block the goal
NEAR_GOAL = 8.0  # that rate applies within this distance of the goal
TRAFFIC_STALL_RATE = 0.25  # the stall timer runs slower among other walking units, since a jam clears
DISPLACED = 0.1  # an idle unit that was pushed further than this returns to its spot
RETURN_DELAY = 0.4  # it returns after standing still for this long,
RETURN_DISTANCE = 4.0  # or at once when it is this far away,
MAX_DISPLACED_TIME = 3.0  # or after being displaced for this long


class ArrivalMonitor:
    """Ends walks at the goal or on a timeout, and sends back the idle units that were pushed aside."""

    def __init__(self, agents: AgentState, neighbours: NeighbourList) -> None:
        self._agents, self._neighbours = agents, neighbours
        self._still_time = np.zeros(agents.count)  # seconds
        self._displaced_time = np.zeros(agents.count)  # seconds
        self.busy = False  # some unit has yet to return

    def end_walks(self, tick: int) -> Ints:
        """Stop the units that have arrived, find their goal occupied or are stuck. Return their rows."""
        agents = self._agents
        active = agents.walking & agents.movable
        to_goal = agents.distance_to_goal()
        done = active & (to_goal < ARRIVED)
        if tick % STUCK_CHECK_TICKS == 1:  # usually a planning tick, so the pairs are already computed
            pairs = self._neighbours.in_steering_range()
            self._update_stall_time(active, to_goal, pairs)
            radius_time = agents.bodies.radius / np.maximum(agents.pace, TINY)
            held_up = agents.stall_time > BRIEF_WAIT + radius_time
            done |= active & held_up & (to_goal < CLOSE_ENOUGH)
            timeout = np.clip(TIMEOUT_DISTANCE * radius_time, *TIMEOUT_LIMITS)
            timeout[(agents.bodies.queue_group != 0) & ~agents.at_work] *= ATTACK_MOVE_TIMEOUT_FACTOR
            gives_up = agents.stall_time > timeout
            taken = self._spot_taken(pairs, active, settled=~active | held_up | (to_goal < GOAL_CLAIMED))
            # A queued unit that is still far from its goal keeps waiting.
            taken &= (agents.bodies.queue_group == 0) | (to_goal < NEAR_GOAL)
            stops = active & ~done & (gives_up | taken)
            agents.stranded |= stops & ~taken & agents.travelling & (to_goal > NEAR_GOAL)
            agents.stop(stops.nonzero()[0])
            done |= stops
        agents.walking &= ~done
        return done.nonzero()[0]

    def _update_stall_time(self, active: Bools, to_goal: Floats, pairs: NeighbourPairs) -> None:
        """Reset the stall timer of the units whose remaining path has shrunk, and advance the others'."""
        agents = self._agents
        remaining = length(agents.steer_target - agents.position) + agents.distance_beyond
        gained = active & (remaining < agents.best_remaining - MIN_PROGRESS * agents.bodies.radius)
        np.copyto(agents.best_remaining, remaining, where=gained)
        rate = np.ones(agents.count)
        rate[pairs.first[active[pairs.second]]] = rate[pairs.second[active[pairs.first]]] = TRAFFIC_STALL_RATE
        bypassing = (agents.bypass_angle != 0).nonzero()[0]
        rate[bypassing] = np.where(to_goal[bypassing] < NEAR_GOAL, BLOCKED_STALL_RATE, 1)
        agents.stall_time += active * rate * (STUCK_CHECK_TICKS * DT)
        agents.stall_time *= ~(gained | agents.queueing)

    def units_to_return(self, pairs: NeighbourPairs, settings: MovementSettings) -> Ints:
        """Return the idle units that should now walk back to their spots."""
        agents = self._agents
        idle = agents.movable & ~agents.walking
        self._still_time = (self._still_time + DT) * (idle & (agents.velocity == 0))
        if not idle.any():
            agents.displaced[:] = self.busy = False
            return np.zeros(0, int)
        self._give_up_crowded_spots(pairs, settings)
        away = length(agents.goal - agents.position) / agents.bodies.radius
        agents.displaced = idle & (away > np.where(agents.stall_time > BRIEF_WAIT, CLOSE_ENOUGH, DISPLACED))
        self.busy = bool(agents.displaced.any())
        self._displaced_time = (self._displaced_time + DT) * agents.displaced
        due = (self._still_time > RETURN_DELAY) | (self._displaced_time > MAX_DISPLACED_TIME)
        return np.flatnonzero(agents.displaced & (due | (away > RETURN_DISTANCE)))

    def _give_up_crowded_spots(self, pairs: NeighbourPairs, settings: MovementSettings) -> None:
        """Let idle units whose spots are too close together stay wherever separation takes them."""
        agents = self._agents
        pairs = pairs.where(~(agents.walking[pairs.first] | agents.walking[pairs.second]))
        if len(pairs.first) == 0:
            return
        spot = np.where(agents.movable, agents.goal, agents.position)
        distance = np.abs(spot[pairs.first] - spot[pairs.second])
        crowded = distance < pairs.contact_distance * settings.separation_distance
        agents.stop(np.concatenate([pairs.first[crowded], pairs.second[crowded]]))

    def _spot_taken(self, pairs: NeighbourPairs, active: Bools, settled: Bools) -> Bools:
        """Find the units next to another that occupies their goal, or was sent there too and stopped."""
        agents = self._agents
        taken = np.zeros(agents.count, bool)
        pairs = pairs.where(settled[pairs.first] | settled[pairs.second])
        if len(pairs.first) == 0:
            return taken
        pairs = pairs.symmetric()
        pairs = pairs.where(
            active[pairs.first] & settled[pairs.second] & (pairs.distance < ADJACENT * pairs.contact_distance)
        )
        own, other, min_distance = pairs.first, pairs.second, GOAL_OVERLAP * pairs.contact_distance
        target = agents.target[own]
        spot = np.where(agents.movable[other], agents.goal[other], agents.position[other])
        other_position = np.where(active[other], agents.position[other], spot)
        nearer = length(other_position - target) < length(agents.position[own] - target)
        same_goal = length(agents.goal[own] - spot) < min_distance
        same_target = length(agents.target[other] - target) < min_distance
        if agents.has_floors:
            here = ~(np.abs(agents.goal_z[own] - agents.bodies.z[other]) > agents.bodies.height[other])
            same_goal &= here
        # An idle friend gives up its spot to a unit that has work there.
        team = agents.bodies.team
        evicts = (
            agents.at_work[own] & ~agents.at_work[other] & agents.movable[other] & (team[own] == team[other])
        )
        taken[own[(same_goal & ~active[other] | (same_goal | same_target) & nearer) & ~evicts]] = True
        return taken
