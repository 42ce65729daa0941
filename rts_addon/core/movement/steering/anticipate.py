"""Anticipate, the default steering model: predictive local avoidance.

It combines time-to-collision avoidance (`collision_avoidance.py`), bypassing of units that will not yield
(`blocker_avoidance.py`), following, keeping right and lanes (`traffic.py`), queueing (`queueing.py`) and the
right of way (`right_of_way.py`). These are planned every one to three ticks and smoothed in between, which is
cheaper and steadier than planning in every tick.
"""

import numpy as np

from ...base.arrays import Floats, same
from ...base.clock import DECISION_TICKS, DT
from ...base.geometry2d import Points, to_pairs
from ...base.unit_table import per_unit
from ..common.mobility import ACCELERATION_TIME
from ..common.narrowing import NarrowState
from ..common.settings import MovementSettings
from ..common.vectors import TINY, clamp_length, length
from .blocker_avoidance import BlockerAvoidance
from .collision_avoidance import avoidance_velocities
from .model import SteeringAgents, SteeringModel
from .pairs import NeighbourPairs
from .queueing import update_queueing
from .right_of_way import RightOfWay
from .traffic import following_speed_share, keep_right_bias, lane_turn

PLAN_DISTANCE = 1.0  # radii that the fastest unit walks between two plans
AVOIDANCE_SMOOTHING = 0.3  # share of a change that is applied per tick
MAX_AVOIDANCE = 2.0  # factor on the pace; more than 1 turns a unit by more than 45 degrees
BIAS_SMOOTHING = 0.15
MAX_BIAS_ANGLE = 1.3  # radians to the right, at full bias
NEGLIGIBLE = 0.01  # share of the maximum below which avoidance or bias is set to zero
GOAL_FOCUS = 2.0  # radii from the goal within which avoidance fades out


class AnticipateSteering(SteeringModel, NarrowState):
    """Chooses each unit's velocity under the Anticipate model. Every array is [N]."""

    lets_units_sleep = lets_units_cruise = True

    _was_walking = per_unit(False)
    _planned_avoidance = per_unit(0j)  # velocity, from the last plan
    _avoidance = per_unit(0j)  # the same, smoothed
    _right_bias = per_unit(0.0)  # from 0 to 1, smoothed
    _lane = per_unit(0.0)  # radians that it turns towards its lane, smoothed
    _speed_share = per_unit(1.0)  # limited by the unit ahead
    _rotation = per_unit(1 + 0j)  # applied to the desired velocity

    def __init__(self, view: SteeringAgents) -> None:
        super().__init__(view)
        agents, neighbours, navigator = view.state, view.neighbour_list, view.navigator
        agents.table.attach(self)
        self._agents, self._neighbours = agents, neighbours
        self._blockers = BlockerAvoidance(agents, neighbours)
        self._right_of_way = RightOfWay(agents, neighbours, navigator)
        self._ticks_to_plan = self._interval = 0

    def needs_separation(self) -> bool:
        """Walkers keep their push from one plan to the next. Idle units would overshoot with an old one."""
        return self._ticks_to_plan <= 1 or bool(np.count_nonzero(self.agents.push[~self._agents.walking]))

    def velocity(self) -> Floats:
        agents, settings = self._agents, self.agents.settings
        self._reset_stopped()
        self._ticks_to_plan -= 1
        plans = self._ticks_to_plan <= 0
        if plans:
            pairs = self._neighbours.in_steering_range()
            update_queueing(agents, pairs)
            self._right_of_way.update(self._interval)
        desired, speed = agents.desired_motion()
        if plans:
            self._plan(desired, speed, pairs, settings)
        self._avoidance += (self._planned_avoidance - self._avoidance) * AVOIDANCE_SMOOTHING
        steered = clamp_length(
            desired * self._rotation + self._avoidance, np.where(agents.walking, speed, agents.pace)
        )
        if len(rows := agents.giving_way.nonzero()[0]):
            steered[rows] = agents.making_room[rows] * agents.pace[rows] * agents.slowing[rows]
        if plans:
            self._speed_share = following_speed_share(agents, steered, pairs)
        wanted = steered * self._speed_share + self.agents.push * agents.pace
        wanted = clamp_length(wanted, np.maximum(speed, agents.pace))
        max_change = np.maximum(agents.pace, agents.bodies.speed) * (DT / ACCELERATION_TIME)
        if len(rows := agents.mobility.heavy):
            max_change[rows] = agents.mobility.acceleration[rows] * DT
        velocity = agents.velocity + clamp_length(wanted - agents.velocity, max_change)
        if len(rows := agents.mobility.vehicles):  # their drive keeps their distance and limits acceleration
            velocity[rows] = steered[rows]
        return to_pairs(velocity)

    def _reset_stopped(self) -> None:
        """Clear the velocity and avoidance state of the units that have just stopped walking."""
        agents = self._agents
        if same(self._was_walking, agents.walking):
            return
        stopped = (self._was_walking & ~agents.walking).nonzero()[0]
        self._was_walking = agents.walking.copy()
        agents.velocity[stopped] = self._right_bias[stopped] = self._lane[stopped] = 0
        self._avoidance[stopped] = self._planned_avoidance[stopped] = 0
        self._rotation[stopped] = 1

    def _plan(
        self, desired: Points, speed: Floats, pairs: NeighbourPairs, settings: MovementSettings
    ) -> None:
        """Plan the bypass angle, keep-right bias and avoidance velocity, and when to plan next."""
        agents = self._agents
        radii_per_tick = float((agents.pace / agents.bodies.radius * agents.walking).max(initial=0)) * DT
        interval = PLAN_DISTANCE / max(radii_per_tick, PLAN_DISTANCE / DECISION_TICKS)
        self._ticks_to_plan = self._interval = min(max(int(interval + 0.01), 1), DECISION_TICKS)
        self._blockers.choose(desired, settings.look_ahead)
        is_free = (agents.bypass_angle == 0) & ~self._right_of_way.has_ticket
        bias = keep_right_bias(agents, desired, speed, pairs, self._right_bias) * is_free
        self._right_bias += (bias - self._right_bias) * (1 - (1 - BIAS_SMOOTHING) ** self._ticks_to_plan)
        self._right_bias *= self._right_bias > NEGLIGIBLE
        self._lane += (
            lane_turn(agents, self._neighbours, desired) * is_free - self._lane
        ) * AVOIDANCE_SMOOTHING
        # float32 sines are far faster.
        turn = (agents.bypass_angle + self._lane - MAX_BIAS_ANGLE * self._right_bias).astype(np.float32)
        self._rotation.real, self._rotation.imag = np.cos(turn), np.sin(turn)
        avoidance = avoidance_velocities(
            agents, self._neighbours, desired * self._rotation, settings.look_ahead
        )
        fade = np.where(agents.walking, np.minimum(agents.goal_distance / GOAL_FOCUS, 1), 1)
        size = length(avoidance)
        planned = np.minimum(size, MAX_AVOIDANCE * agents.pace) * fade
        planned *= planned * AVOIDANCE_SMOOTHING > NEGLIGIBLE * agents.pace
        self._avoidance *= length(self._avoidance) > NEGLIGIBLE * agents.pace
        self._planned_avoidance = avoidance * (planned / (size + TINY))
