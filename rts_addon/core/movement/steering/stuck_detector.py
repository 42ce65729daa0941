"""Stuck detection: the one place that decides whether a walking unit is getting anywhere.

A unit is jammed while it hardly leaves the spot, which shows within a second and lasts through new goals.
It is stalled while its remaining path does not shrink, which also catches one that circles. A jammed unit
claims the right of way or is told to wait. A stalled one searches again, and in the end gives up.
"""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.clock import DECISION_TICKS, DT
from ...base.unit_table import per_unit
from ..common.agent_state import JAMMED_AFTER, AgentState
from ..common.narrowing import NarrowState
from ..common.vectors import TINY, length
from .neighbour_list import NeighbourList

CHECK_TICKS = 2 * DECISION_TICKS
# Lengths are in radii, times in seconds.
JAM_SPEED = 0.35  # a unit is jammed that covers less than this share of what it could in `JAMMED_AFTER`
MIN_PROGRESS = 0.25  # a smaller gain along the path does not reset the stall timer
TIMEOUT_DISTANCE = 150.0  # a stalled unit gives up after the time that it needs to walk this far
TIMEOUT_LIMITS = (10.0, 40.0)
PATIENCE = 8.0  # factor on that time for a patient unit on a march, whose way opens as the fight goes on
BLOCKED_STALL_RATE = 5.0  # the stall timer runs faster where units that will not yield block the goal
NEAR_GOAL = 8.0  # that rate applies within this distance of the goal
TRAFFIC_STALL_RATE = 0.25  # the stall timer runs slower among other walking units, since a jam clears


class StuckDetector(NarrowState):
    """Measures how long each walking unit has been jammed on the spot, or stalled along its path."""

    _anchor = per_unit(0j)  # where each unit was when its jam timer began

    def __init__(self, agents: AgentState, neighbours: NeighbourList) -> None:
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours
        self.on_enter(np.arange(agents.count))

    def on_enter(self, rows: Ints) -> None:
        self._anchor[rows] = self._agents.position[rows]

    def update(self, tick: int) -> Bools | None:
        """Advance the timers and return which units should give up, or None in a tick between two checks."""
        if tick % CHECK_TICKS != 1:  # usually a planning tick, so the pairs are already computed
            return None
        agents = self._agents
        active = agents.walking & agents.movable
        self._time_jams(active & ~agents.queueing & ~agents.manoeuvring)
        self._time_stalls(active)
        timeout = (TIMEOUT_DISTANCE * agents.bodies.radius / (agents.pace + TINY)).clip(*TIMEOUT_LIMITS)
        timeout[agents.bodies.patient & ~agents.at_work] *= PATIENCE
        return agents.stall_time > timeout

    def _time_jams(self, trying: Bools) -> None:
        agents = self._agents
        enough = (JAM_SPEED * JAMMED_AFTER) * agents.pace * agents.slowing
        held = trying & (length(agents.position - self._anchor) < enough)
        np.copyto(self._anchor, agents.position, where=~held)
        agents.jam_time = (agents.jam_time + CHECK_TICKS * DT) * held

    def _time_stalls(self, active: Bools) -> None:
        agents, pairs = self._agents, self._neighbours.in_steering_range()
        remaining = length(agents.steer_target - agents.position) + agents.distance_beyond
        gained = active & (remaining < agents.best_remaining - MIN_PROGRESS * agents.bodies.radius)
        np.copyto(agents.best_remaining, remaining, where=gained)
        rate = np.ones(agents.count)
        rate[pairs.first[active[pairs.second]]] = rate[pairs.second[active[pairs.first]]] = TRAFFIC_STALL_RATE
        if len(bypassing := (agents.bypass_angle != 0).nonzero()[0]):
            near = agents.distance_to_goal()[bypassing] < NEAR_GOAL
            rate[bypassing] = np.where(near, BLOCKED_STALL_RATE, 1)
        rate[agents.manoeuvring] = TRAFFIC_STALL_RATE
        rate[agents.giving_way] = TRAFFIC_STALL_RATE**2
        agents.stall_time += active * rate * (CHECK_TICKS * DT)
        agents.stall_time *= ~(gained | agents.queueing)
