"""Drives the vehicles: turns the velocity that steering wants into motion along the hull's own heading.

Wheels turn only while they roll, by at most the distance over their turning radius. Tracks also pivot. A
vehicle backs up to a goal close behind it, and out of a lane that is too narrow to turn in. Where it is
blocked, or its goal lies inside its turning circle, it changes gear and goes on turning: a three-point turn.
No vehicle is ever pushed. It refuses a step that would take it into something.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DECISION_TICKS, DT
from ...base.geometry2d import Points, wrapped
from ...base.unit_table import per_unit
from ..common.agent_state import AgentState
from ..common.narrowing import NarrowState
from ..common.vectors import TINY, length
from .arc_planner import ROUNDING, ArcPlanner, CourseQuery

BRAKES = 2.5  # factor on its acceleration
LEAST_ROOM = 0.97  # see `ArcPlanner`
STEERING_TIME = 0.2  # seconds in which a small error in the heading would be made good
# Shares of the pace.
REVERSE_SPEED, CORNER_SPEED, CREEP_SPEED = 0.5, 0.6, 0.3
# Radians.
MAX_SWERVE = 0.4  # by which steering may turn it off its path, since it plans round other units itself
IN_LINE_TURN = 1.2  # with more to turn than this, it is manoeuvring, and in no line
BEHIND = 2.2  # a goal this far off the heading is behind
PIVOT_ANGLES = (0.3, 0.9)  # between these errors, tracks go from full speed to a standstill
FACING_SLACK, WORK_FACING_SLACK, FACED = 0.3, 0.1, 0.02  # from which wheels shuffle to face a way, and until
# In lengths of the hull.
HORIZON, LEAST_HORIZON = 1.2, 0.5
BACKING_DISTANCE = 2.0  # the furthest that it reverses to a goal in the open
SHUNT = 0.6  # the distance that it drives in the other gear, once blocked
SHUFFLE = 0.3  # the distance from its spot within which it shuffles
TRACK_CIRCLE = 0.15  # on which tracks are taken to turn, at the least
PARKING = 0.5  # radii to the side of its goal at which it may stop
# Seconds for which it is blocked before it changes gear. They differ, so that one backs off first.
WALL_WAIT, TRAFFIC_WAITS = 0.1, np.array([0.5, 1.4, 0.8, 1.7, 1.1])
IN_LINE_WAIT = 1.5  # added for one that is behind another
FACING_TIME = 12.0  # seconds after which it stops trying to face a way


class VehicleDrive(NarrowState):
    """Chooses each vehicle's gear, speed and steering, and writes its heading."""

    _speed = per_unit(0.0)  # negative in reverse
    _gear = per_unit(1.0)
    _course = per_unit(0.0)  # the change of heading that is left of the planned one
    _has_course = per_unit(False)  # it has planned since it set off
    _free = per_unit(np.inf)  # the distance for which that course is clear
    _shunt_left = per_unit(0.0)  # of the distance to drive in the other gear
    _rest = per_unit(0.0)  # the distance to drive before a goal inside its circle makes it shunt again
    _blocked_time = per_unit(0.0)
    _facing_time = per_unit(0.0)  # for which it has been turning to face a way
    _backs_out = per_unit(False)  # of a lane
    _in_line = per_unit(False)  # behind another vehicle
    _at_wall = per_unit(False)  # it is a wall that blocks it
    _parks = per_unit(False)  # it gets no nearer to its goal

    def __init__(self, agents: AgentState, planner: ArcPlanner) -> None:
        agents.table.attach(self)
        self._agents, self._planner = agents, planner

    def is_in_use(self) -> bool:
        return len(self._agents.mobility.vehicles) > 0

    def drive(self, wanted: Points, tick: int) -> Points:
        """Turn the vehicles, and return their velocities in the order of `Mobility.vehicles`."""
        agents, everyone = self._agents, self._agents.mobility.vehicles
        velocity = np.zeros(len(everyone), complex)
        self._speed[everyone] *= agents.movable[everyone]
        goes = (agents.walking[everyone] | agents.giving_way[everyone]) & (wanted[everyone] != 0)
        faces = self._wants_to_face(everyone)
        active = (goes | faces | (self._speed[everyone] != 0)) & agents.bodies.solid[everyone]
        idle = everyone[~active]
        self._blocked_time[idle] = self._shunt_left[idle] = self._has_course[idle] = 0
        if not len(rows := everyone[active]):
            return velocity
        goes, faces = goes[active], faces[active]
        gear, turn, speed, way_left = self._intentions(rows, wanted[rows], goes, faces)
        pivots = faces & (agents.mobility.turning_radius[rows] == 0)
        due = ((gear != self._gear[rows]) | ~self._has_course[rows] | (tick % DECISION_TICKS == 0)) & goes
        self._gear[rows], self._has_course[rows] = gear, goes
        if due.any():
            self._plan(rows[due], turn[due], way_left[due])
        self._course[rows[~goes]], self._free[rows[~goes]] = turn[~goes], np.inf
        velocity[active] = self._move(rows, speed * ~pivots, goes | faces)
        return velocity

    def park(self) -> None:
        """End the walks of those that have got as near as they can, by moving their goals to them."""
        agents, rows = self._agents, self._agents.mobility.vehicles
        rolls_out = ~agents.walking[rows] & (self._facing_time[rows] == 0)
        rows = rows[self._parks[rows] | rolls_out]
        agents.goal[rows] = agents.steer_target[rows] = agents.position[rows]
        self._parks[rows] = False

    def _length(self, rows: Ints) -> Floats:
        return 2 * (self._agents.mobility.half_length[rows] + self._agents.bodies.radius[rows])

    def _wants_to_face(self, rows: Ints) -> Bools:
        """Whether each is to turn on its spot. Those that are near enough, or have tried in vain, stop."""
        agents = self._agents
        has_wheels = agents.mobility.turning_radius[rows] > 0
        slack = np.where(agents.at_work[rows], WORK_FACING_SLACK, FACING_SLACK)
        slack = np.where(has_wheels & (self._facing_time[rows] == 0), slack, FACED)
        off = np.abs(wrapped(agents.facing[rows] - agents.bodies.heading[rows]))
        stands = ~agents.walking[rows] & ~agents.giving_way[rows]
        faces = stands & (off > slack) & (self._facing_time[rows] < FACING_TIME)
        self._facing_time[rows] = (self._facing_time[rows] + DT) * faces
        agents.facing[rows[stands & ~faces]] = np.nan
        return faces & (agents.movable[rows] | ~has_wheels)

    def _intentions(
        self, rows: Ints, wanted: Points, goes: Bools, faces: Bools
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the gear, the change of heading and the speed that each wants, and its distance to go."""
        agents, size = self._agents, self._length(rows)
        ahead, circle = np.exp(1j * agents.bodies.heading[rows]), agents.mobility.turning_radius[rows]
        target = (agents.steer_target[rows] - agents.position[rows]) * ahead.conj()  # in the hull's frame
        distance, yields = length(target), agents.giving_way[rows]
        is_last = goes & ~yields & (agents.distance_beyond[rows] == 0)
        swerve = np.angle(wanted * (ahead * target).conj())
        most = np.where(agents.bypass_angle[rows] != 0, np.pi, MAX_SWERVE * ~self._in_line[rows])
        turn = wrapped(np.angle(target) + swerve.clip(-most, most) * ~(is_last & (distance < size)))
        turn = np.where(yields, np.angle(wanted * ahead.conj()), turn)
        speed, pace = length(wanted), agents.pace[rows] * agents.slowing[rows]

        behind = goes & (np.abs(turn) > np.where(yields, np.pi / 2, BEHIND))
        backs = behind & (yields | is_last & (distance < size * np.where(circle > 0, BACKING_DISTANCE, 1)))
        cramped = (behind | goes & self._backs_out[rows]) & ~backs
        if cramped.any():
            cramped[cramped] = self._planner.is_cramped(rows[cramped])
        is_out = self._backs_out[rows] & ~cramped & behind  # it swings round before it drives on
        self._shunt_left[rows[is_out]] = SHUNT * size[is_out]
        self._backs_out[rows], backs = cramped, backs | cramped
        # It drives straight on to a goal that it would miss only by a little.
        parking = (
            is_last & (distance < size / 2) & (np.abs(target.imag) < PARKING * agents.bodies.radius[rows])
        )
        backs = np.where(parking, target.real < 0, backs)
        turn = np.where(backs, wrapped(turn + np.pi), turn) * ~parking
        braking = np.sqrt(2 * agents.mobility.acceleration[rows] * np.abs(target.real))
        speed = np.where(parking, np.minimum(np.minimum(speed, braking), np.abs(target.real) / DT), speed)
        is_near = is_last & (distance < size * np.where(self._at_wall[rows], 0.75, 0.5))
        self._parks[rows] = parking & (np.abs(target.real) <= np.abs(self._speed[rows]) * DT + size * 1e-3)
        self._parks[rows] |= is_near & (self._blocked_time[rows] > 0)

        gear = np.where(backs, -1.0, 1.0)
        inside = distance**2 < 2 * circle * (np.abs(target.imag) - PARKING / 2 * agents.bodies.radius[rows])
        inside &= goes & ~yields & ~parking & (is_last | (agents.stall_time[rows] > 1))
        gear *= np.where(self._shunts(rows, inside), -1, 1)
        if faces.any():
            turn[faces] = wrapped(agents.facing[rows] - agents.bodies.heading[rows])[faces]
            gear[faces], speed[faces] = self._shuffle_gear(rows[faces]), CORNER_SPEED * pace[faces]
        speed = np.minimum(speed * (goes | faces), np.where(gear < 0, REVERSE_SPEED * pace, np.inf))
        # What lies beyond the goal is no reason to swerve: the hull stops short if its nose meets it.
        way_left = np.where(is_last, np.maximum(distance - size / 2, size / 10), distance + size / 2)
        return gear, turn * (goes | faces), speed, way_left

    def _shunts(self, rows: Ints, inside: Bools) -> Bools:
        """Whether each is in the other gear, since it was blocked or its goal is `inside` its circle."""
        left, size = self._shunt_left[rows], self._length(rows)
        wait = np.where(
            self._at_wall[rows], WALL_WAIT, TRAFFIC_WAITS[self._agents.row[rows] % len(TRAFFIC_WAITS)]
        )
        wait += IN_LINE_WAIT * (self._in_line[rows] & ~self._at_wall[rows])
        changes = self._blocked_time[rows] > np.where(left > 0, WALL_WAIT, wait)
        left = np.where(changes, (left <= 0) * SHUNT * size, left)
        inside &= ~changes & ((left > 0) | (self._blocked_time[rows] == 0) & (self._rest[rows] <= 0))
        self._rest[rows[changes]] = SHUNT * size[changes] / 2
        self._shunt_left[rows] = left = np.where(inside, np.maximum(left, SHUNT * size / 4), left)
        self._blocked_time[rows[changes]] = 0
        return left > 0

    def _shuffle_gear(self, rows: Ints) -> Floats:
        """Return the gear for turning on the spot: the same, until it is blocked or too far from the spot."""
        agents, gear = self._agents, self._gear[rows]
        along = ((agents.position[rows] - agents.goal[rows]) * np.exp(-1j * agents.bodies.heading[rows])).real
        stopping = self._speed[rows] ** 2 / (2 * BRAKES * agents.mobility.acceleration[rows])
        changes = (along * gear + stopping > SHUFFLE * self._length(rows)) | (self._blocked_time[rows] > 0)
        self._blocked_time[rows] = self._shunt_left[rows] = 0
        return np.where(changes & (self._speed[rows] * gear >= 0), -gear, gear)

    def _plan(self, rows: Ints, turn: Floats, way_left: Floats) -> None:
        mobility, size, speed = self._agents.mobility, self._length(rows), np.abs(self._speed[rows])
        circle = np.maximum(mobility.turning_radius[rows], speed / mobility.turn_rate[rows] / 2)
        stopping = speed**2 / (2 * BRAKES * mobility.acceleration[rows])
        horizon = np.minimum(np.maximum(HORIZON * size, 1.5 * stopping), way_left)
        self._in_line[rows] = self._planner.is_in_line(rows) & (np.abs(turn) < IN_LINE_TURN)
        query = CourseQuery(
            rows,
            self._gear[rows],
            turn,
            self._course[rows],
            np.maximum(circle, TRACK_CIRCLE * size),
            np.where(self._shunt_left[rows] > 0, LEAST_HORIZON * size, horizon) + ROUNDING * size,
            np.maximum(speed, self._agents.pace[rows] / 2),
            self._in_line[rows],
        )
        self._course[rows], self._free[rows] = self._planner.choose(query)

    def _move(self, rows: Ints, speed: Floats, tries: Bools) -> Points:
        """Accelerate and steer towards each one's course, as far as there is room. Return the velocities."""
        agents, mobility, gear = self._agents, self._agents.mobility, self._gear[rows]
        course, circle, rate = self._course[rows], mobility.turning_radius[rows], mobility.turn_rate[rows]
        acceleration, pace, was = mobility.acceleration[rows], agents.pace[rows], self._speed[rows]
        bend = ((np.abs(course) - PIVOT_ANGLES[0]) / np.ptp(PIVOT_ANGLES)).clip(0, 1)
        corner_speed = np.minimum(CORNER_SPEED * pace, rate * circle)
        clear_speed = np.sqrt(BRAKES * acceleration * np.maximum(self._free[rows], 0))
        aim = gear * np.minimum(
            np.minimum(speed, clear_speed), np.maximum(pace, speed) * (1 - bend) + corner_speed * bend
        )
        most = acceleration * DT * np.where(was * (aim - was) < 0, BRAKES, 1)
        now = was + (aim - was).clip(-most, most)
        lock = np.minimum(rate * DT, np.where(circle > 0, np.abs(now) * DT / (circle + TINY), np.inf))
        turn = (course * (DT / STEERING_TIME)).clip(-lock, lock)
        # Failing that, it tries the same without steering. Tracks creep on, to gain the room for a pivot.
        creep = gear * np.minimum(np.minimum(CREEP_SPEED * pace, clear_speed), was * gear + acceleration * DT)
        straight = np.where((circle == 0) & (speed > 0) & (now * gear < creep * gear), creep, now)
        steps, turns = np.column_stack([0 * now, now, straight]) * DT, np.outer(turn, [0, 1, 0])
        moved = steps * np.exp(1j * (agents.bodies.heading[rows, None] + turns / 2))
        walls, units = (
            room >= np.minimum(room[:, :1] - ROUNDING, LEAST_ROOM)
            for measure in (self._planner.room_at_walls, self._planner.room_at_units)
            for room in [measure(rows, gear, moved, np.exp(1j * turns))]
        )
        allowed = walls & units
        choice = np.arange(len(rows)), np.where(allowed[:, 1], 1, 2 * allowed[:, 2])
        step, turn = steps[choice], turns[choice]
        blocked = tries & ((choice[1] == 0) | (step == 0) & (np.abs(turn) < FACED * DT))
        blocked |= tries & (self._free[rows] <= 0) & (step == 0)
        newly = blocked & (self._blocked_time[rows] == 0)
        if newly.any():
            self._at_wall[rows[newly]] = self._meets_wall(rows[newly])
        self._blocked_time[rows] = (self._blocked_time[rows] + DT) * blocked
        self._speed[rows], self._course[rows], agents.manoeuvring[rows] = step / DT, course - turn, ~blocked
        for left in self._free, self._shunt_left, self._rest:
            left[rows] -= np.maximum(step * gear, 0)
        agents.bodies.heading[rows] = wrapped(agents.bodies.heading[rows] + turn)
        return moved[choice] / DT

    def _meets_wall(self, rows: Ints) -> Bools:
        """Whether a wall is right ahead of each, in its gear."""
        gear, ahead = self._gear[rows], np.exp(1j * self._agents.bodies.heading[rows])
        moved = (gear * ahead * self._agents.bodies.radius[rows] / 2)[:, None]
        return self._planner.room_at_walls(rows, gear, moved, np.ones_like(moved))[:, 0] < 1
