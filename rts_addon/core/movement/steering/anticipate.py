"""Anticipate, the default steering model: predictive local avoidance.

It combines time-to-collision avoidance (`collision_avoidance.py`), bypassing of units that will not yield
(`blocker_avoidance.py`), following, keeping right and lanes (`traffic.py`), queueing (`queueing.py`) and the
right of way (`right_of_way.py`). These are planned every one to three ticks, which is cheaper and steadier
than planning in every tick. A plan leaves each unit a factor and an offset for its desired velocity.
The right of way and the flow of traffic change slowly, so they take turns, each in every other plan.
"""

import numpy as np

from ...base.arrays import Floats, largest, same
from ...base.clock import DECISION_TICKS, DT
from ...base.geometry2d import Points, to_pairs
from ...base.unit_table import per_unit
from ..common.agent_state import STILL
from ..common.mobility import ACCELERATION_TIME
from ..common.narrowing import NarrowState
from ..common.vectors import ONE, TINY, ZERO, clamp_length, length
from .blocker_avoidance import BlockerAvoidance
from .collision_avoidance import avoidance_velocities
from .model import SteeringAgents, SteeringModel
from .pairs import NeighbourPairs
from .queueing import update_queueing
from .right_of_way import RightOfWay
from .separation import GOAL_FOCUS
from .traffic import following_speed_share, keep_right_bias, lane_turn

PLAN_DISTANCE = 1.0  # radii that the fastest unit walks between two plans
AVOIDANCE_SMOOTHING = 0.3  # share of a change that is applied per tick
MAX_AVOIDANCE = 2.0  # factor on the pace; more than 1 turns a unit by more than 45 degrees
BIAS_SMOOTHING = 0.15
MAX_BIAS_ANGLE = 1.3  # radians to the right, at full bias


class AnticipateSteering(SteeringModel, NarrowState):
    """Chooses each unit's velocity under the Anticipate model. Every array is [N]."""

    lets_units_sleep = lets_units_cruise = True

    _was_walking = per_unit(False)
    _avoidance = per_unit(0j)  # velocity, smoothed
    _right_bias = per_unit(0.0)  # from 0 to 1, smoothed
    _lane = per_unit(0.0)  # radians that it turns towards its lane, smoothed
    # Until the next plan, it steers for its desired velocity times the first, plus the second.
    _factor = per_unit(1 + 0j)
    _offset = per_unit(0j)

    def __init__(self, view: SteeringAgents) -> None:
        super().__init__(view)
        agents, neighbours, navigator = view.state, view.neighbour_list, view.navigator
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours
        self._blockers = BlockerAvoidance(agents, neighbours)
        self._right_of_way = RightOfWay(agents, neighbours, navigator)
        self._ticks_to_plan = self._interval = self._plans = 0

    def needs_separation(self) -> bool:
        """Walkers keep their push from one plan to the next. Idle units would overshoot with an old one."""
        return self._ticks_to_plan <= 1 or bool(np.count_nonzero(self.agents.push[~self._agents.walking]))

    def is_about_to_plan(self) -> bool:
        return self._ticks_to_plan <= 1 < self._interval

    def velocity(self) -> Floats:
        agents = self._agents
        self._reset_stopped()
        self._ticks_to_plan -= 1
        if self._ticks_to_plan <= 0:
            pairs = self._neighbours.in_steering_range()
            update_queueing(agents, pairs)
            self._plans += 1
            if self._plans % 2:
                self._right_of_way.update(2 * self._interval)
        desired, speed = agents.desired_motion()
        if self._ticks_to_plan <= 0:
            self._plan(desired, speed, pairs)
        steered = desired * self._factor + self._offset
        wanted = clamp_length(steered + self.agents.push * agents.pace, np.maximum(speed, agents.pace))
        max_change = np.maximum(agents.pace, agents.bodies.speed) * (DT / ACCELERATION_TIME)
        if len(rows := agents.mobility.heavy):
            max_change[rows] = agents.mobility.acceleration[rows] * DT
        velocity = agents.velocity + clamp_length(wanted - agents.velocity, max_change)
        if len(rows := agents.mobility.vehicles):  # their drive limits acceleration
            velocity[rows] = steered[rows]
        return to_pairs(velocity)

    def _reset_stopped(self) -> None:
        """Clear the velocity and the plan of the units that have just stopped walking."""
        agents = self._agents
        if same(self._was_walking, agents.walking):
            return
        stopped = (self._was_walking & ~agents.walking).nonzero()[0]
        self._was_walking = agents.walking.copy()
        agents.velocity[stopped] = self._right_bias[stopped] = self._lane[stopped] = 0
        self._avoidance[stopped], self._offset[stopped], self._factor[stopped] = 0, 0, 1

    def _plan(self, desired: Points, speed: Floats, pairs: NeighbourPairs) -> None:
        """Set each unit's factor and offset, and when to plan next."""
        agents = self._agents
        radii_per_tick = largest(agents.pace / agents.bodies.radius * agents.walking) * DT
        interval = PLAN_DISTANCE / max(radii_per_tick, PLAN_DISTANCE / DECISION_TICKS)
        self._ticks_to_plan = self._interval = max(int(interval + 0.01), 1)
        factor = self._rotation(desired, speed, pairs)
        self._update_avoidance(desired * factor)
        steered, offset = desired * factor + self._avoidance, self._avoidance.copy()
        top_speed = np.where(agents.walking, speed, agents.pace) + TINY
        share = top_speed / np.maximum(length(steered), top_speed)
        if len(rows := agents.giving_way.nonzero()[0]):
            offset[rows] = steered[rows] = agents.making_room[rows] * agents.pace[rows] * agents.slowing[rows]
            factor[rows], share[rows] = 0, 1
        following = following_speed_share(agents, steered * share, pairs)
        following[agents.mobility.vehicles] = 1  # their drive keeps their distance
        share *= following
        self._factor, self._offset = factor * share, offset * share

    def _rotation(self, desired: Points, speed: Floats, pairs: NeighbourPairs) -> Points:
        """Return the turn of each unit's course that passes blockers, keeps right or joins a lane."""
        agents = self._agents
        self._blockers.choose(desired, self.agents.settings.look_ahead)
        if not self._plans % 2:
            smoothing = 1 - (1 - BIAS_SMOOTHING) ** (2 * self._interval)
            is_free = (agents.bypass_angle == ZERO) & ~self._right_of_way.has_ticket
            bias = keep_right_bias(agents, desired, speed, pairs, self._right_bias) * is_free
            self._right_bias += (bias - self._right_bias) * smoothing
            self._right_bias *= self._right_bias * MAX_BIAS_ANGLE > STILL
            self._lane += (lane_turn(agents, self._neighbours, desired) * is_free - self._lane) * smoothing
        # float32 sines are far faster.
        turn = (agents.bypass_angle + self._lane - MAX_BIAS_ANGLE * self._right_bias).astype(np.float32)
        rotation = np.empty(agents.count, complex)
        rotation.real, rotation.imag = np.cos(turn), np.sin(turn)
        return rotation

    def _update_avoidance(self, desired: Points) -> None:
        agents = self._agents
        avoidance = avoidance_velocities(agents, self._neighbours, desired, self.agents.settings.look_ahead)
        fade = np.minimum(np.maximum(agents.goal_distance / GOAL_FOCUS, ~agents.walking), ONE)
        size = length(avoidance)
        avoidance *= np.minimum(size, MAX_AVOIDANCE * agents.pace) * fade / (size + TINY)
        self._avoidance += (avoidance - self._avoidance) * (1 - (1 - AVOIDANCE_SMOOTHING) ** self._interval)
        self._avoidance *= length(self._avoidance) > STILL * agents.pace
