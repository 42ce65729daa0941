"""Turns units to face where they walk, and slows those that do not face that way yet."""

import numpy as np

from ...base.arrays import Floats, Ints, all_of, any_of, largest
from ...base.clock import DT
from ...base.geometry2d import Points, wrapped
from ...base.unit_table import per_unit
from ..common.agent_state import STILL, AgentState
from ..common.narrowing import NarrowState
from ..common.settings import MovementSettings
from ..common.vectors import ONE, TINY, ZERO, length

# Some of these are arrays, for the reason that `ZERO` is one.
STRAFE_SPEED = 0.27  # share of its speed at which a unit can step sideways or backwards
FORWARD_CONE = (0.72, 0.85)  # cosines off the heading between which strafing blends into full speed
TURN_SMOOTHING = np.array(0.3)  # share of the remaining angle that is turned in a tick
MIN_TURN_RATE = 0.1  # radians a second, so that easing ends
HYSTERESIS_TICKS = np.array(9.0)  # ticks after a turn in which a unit does not turn back
HYSTERESIS_TURN_RATE = 0.3  # radians a second; slower turning starts no hysteresis
COURSE_SMOOTHING = np.array(0.4 + 0j)  # share of a change in velocity that the course takes up in a tick
IDLE_TURN_SPEED = 0.2  # share of its pace above which an idle unit that makes room turns that way
WIDE_TURN = 0.7  # radians left to turn, from which a unit is slow for that reason
ALIGNED = 1e-6  # radians
NEARLY_THERE = np.array(0.6)  # radii from its goal within which a unit no longer turns towards it


class FacingController(NarrowState):
    """Eases each heading towards the smoothed velocity, with hysteresis so that units do not jitter."""

    _course = per_unit(0j)  # the velocity that it tries for, smoothed
    _hysteresis = per_unit(0.0)  # ticks left; the sign is the way it turned
    _last_speed = per_unit(0.0)  # of a unit that has its own acceleration

    def __init__(self, agents: AgentState) -> None:
        agents.table.attach(self)
        self._agents = agents

    def resume(self, rows: Ints) -> None:
        """Take over units that have been moved without steering."""
        self._course[rows], self._hysteresis[rows] = self._agents.velocity[rows], 0

    def turn(self, velocity: Points, settings: MovementSettings) -> None:
        """Turn towards the velocity, or to the ordered facing when standing. Vehicles turn as they drive."""
        agents, mobility = self._agents, self._agents.mobility
        heading = agents.bodies.heading
        error = wrapped(self._desired_heading(velocity) - heading)
        max_turn: Floats | float = settings.turn_rate * DT
        if mobility.has_turn_rates:
            max_turn = np.where(np.isnan(mobility.turn_rate), max_turn, mobility.turn_rate * DT)
            error *= (max_turn > 0) & ~mobility.is_vehicle
        size, way = np.abs(error), np.sign(error)
        turn = np.minimum(np.minimum(size * TURN_SMOOTHING + MIN_TURN_RATE * DT, size), max_turn)
        turn[way * self._hysteresis < ZERO] = 0
        self._hysteresis -= np.sign(self._hysteresis)
        np.putmask(self._hysteresis, turn > HYSTERESIS_TURN_RATE * DT, way * HYSTERESIS_TICKS)
        heading += turn * way
        if largest(np.abs(heading)) > np.pi:
            heading[:] = wrapped(heading)
        if len(rows := (~(agents.walking | np.isnan(agents.facing))).nonzero()[0]):
            busy = (size[rows] > ALIGNED) | (self._course[rows] != 0) | agents.displaced[rows]
            agents.facing[rows[~(busy | mobility.is_vehicle[rows])]] = np.nan
        if len(rows := mobility.heavy):
            speed = length(agents.velocity[rows])
            speeds_up = np.isclose(speed - self._last_speed[rows], mobility.acceleration[rows] * DT, 0.2)
            agents.manoeuvring[rows] = (size[rows] > WIDE_TURN) | speeds_up
            self._last_speed[rows] = speed

    def _desired_heading(self, velocity: Points) -> Floats:
        agents = self._agents
        heading = agents.bodies.heading
        self._course += (velocity - self._course) * COURSE_SMOOTHING
        speed = length(self._course)
        if not agents.mobility.all_plain:
            speed[agents.mobility.vehicles] = 0
        self._course *= (has_course := speed > STILL * agents.pace)
        walks, is_free = agents.walking & agents.movable, np.isnan(agents.facing)
        follows = (agents.goal_distance > NEARLY_THERE) & ~agents.queueing | agents.giving_way
        follows &= walks & has_course
        if any_of(has_course & ~(walks & agents.travelling)):
            follows |= ~walks & agents.movable & (speed > IDLE_TURN_SPEED * agents.pace)
            # A unit that only makes room will face the same way afterwards.
            np.copyto(agents.facing, heading, where=follows & is_free & ~agents.travelling)
        wanted = heading.copy()
        if not all_of(keeps := walks | is_free):
            np.copyto(wanted, agents.facing, where=~(keeps | agents.displaced & agents.movable))
        np.putmask(wanted, follows, np.arctan2(self._course.imag, self._course.real))
        return wanted

    def limit_by_heading(self, velocity: Points) -> Points:
        """Slow each unit to its strafing speed while it does not face the way that it moves."""
        agents = self._agents
        heading = agents.bodies.heading.astype(np.float32)  # float32 sines are far faster
        speed, (low, high) = length(velocity), FORWARD_CONE
        forward = velocity.real * np.cos(heading) + velocity.imag * np.sin(heading)
        if not any_of(forward < high * speed):
            return velocity
        strafe_speed = STRAFE_SPEED * np.minimum(agents.pace, agents.bodies.speed)
        allowed = np.maximum(strafe_speed, (forward - low * speed) * (1 / (high - low)))
        return velocity * np.minimum(allowed / (speed + TINY), ONE)
