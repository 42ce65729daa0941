"""The per-unit state that all parts of movement share, like Detour's dtCrowdAgent but stored as arrays."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from ...base.arrays import NO_ROWS, Bools, Floats, Ints, any_of, same
from ...base.clock import DT
from ...base.geometry2d import Points, to_points
from ...base.unit_table import per_unit
from .bodies import EVERYONE, FRIENDS, Bodies
from .capsules import between_spines
from .mobility import ACCELERATION_TIME
from .narrowing import NarrowState
from .vectors import TINY, length

BRAKING = 0.7  # share of its acceleration with which a unit plans to stop
OVERSHOOT = 1.5  # radii past a corner within which it could stop; only a very fast unit brakes for that
STILL = 0.02  # share of the pace; a slower course, sidestep or push counts as none, so that crowds settle
JAMMED_AFTER = 0.6  # seconds without headway after which a unit counts as stuck

# The columns that need not be copied both ways for each tick of steering (see `WorkingSet`).
_STEERING_ONLY = {
    "velocity",
    "spine",
    "manoeuvring",
    "goal_distance",
    "displaced",
    "wall_normal",
    "bypass_angle",
}
_READ_BY_STEERING = {"row", "movable", "target", "throttle", "travelling", "queue_head", "at_work"}
_READ_BY_STEERING |= {"slowing", "_haste", "sought"}
_ORDERS_ONLY = {"target_z", "final_facing", "path_status", "group_path_status"}
_ORDERS_ONLY |= {"cruising", "redirected", "_pace_factor", "_rules", "_speed_factor", "_has_speed"}


class PathStatus(IntEnum):
    """Whether a path reaches its target, and if not, why."""

    COMPLETE = 0
    OFF_MESH = 1  # the target is beyond a Caravan's strict range, though that may yet roll there
    UNREACHABLE = 2


class AgentState(NarrowState):
    """Each unit's goal, speed, path progress and steering state. Every array is [N]."""

    row = per_unit(0)  # its row in the unit table, which differs from its index while others sleep
    position = per_unit(0j)
    velocity = per_unit(0j)
    movable = per_unit(False)  # can walk and be pushed in this tick
    _rules = per_unit(-1, np.int8)  # its priority, masks and patience in the last tick; -1 if it is new
    _has_speed = per_unit(False)
    _speed_factor = per_unit(1.0)  # in the last tick
    spine = per_unit(0j)  # from a capsule's centre to the centre of its nose; zero for a disc
    manoeuvring = per_unit(False)  # slow only because it is turning or gathering speed, and so not jammed

    target = per_unit(0j)  # the spot that it was sent to
    goal = per_unit(0j)  # where it will stand: the target, or the nearest it can get
    sought = per_unit(-1)  # the table row of the unit that it walks up to, or -1
    steer_target = per_unit(0j)  # the point that it walks straight at
    # The floors that those three are on. NaN means any.
    target_z = per_unit(np.nan)
    goal_z = per_unit(np.nan)
    steer_z = per_unit(np.nan)
    goal_distance = per_unit(0.0)  # in radii and in plan, before this tick's step
    distance_beyond = per_unit(0.0)  # the path's length after the steering target
    pace = per_unit(0.0)  # the ordered speed, times the ground's speed factor and any haste
    _ordered_pace = per_unit(0.0)
    _ground_speed = per_unit(1.0)
    # The body's speed factor, in two parts. Haste raises the pace, which bounds all steps and ranges.
    _haste = per_unit(1.0)  # at least 1
    slowing = per_unit(1.0)  # at most 1
    _pace_factor = per_unit(1.0)  # pace over natural speed; NaN for an absolute pace
    throttle = per_unit(1.0)  # factor on the pace that keeps it in its rank
    facing = per_unit(np.nan)  # the heading to take when standing, if any
    final_facing = per_unit(np.nan)  # becomes `facing` when its group move ends

    walking = per_unit(False)  # under orders, or on its way back after making room
    travelling = per_unit(False)  # under orders
    cruising = per_unit(False)  # walking straight on with its group, and left out of steering
    redirected = per_unit(False)  # it has got a new goal since the cruisers were chosen
    displaced = per_unit(False)  # idle, and away from its spot
    queueing = per_unit(False)  # walking, but waiting its turn behind a queue head
    queue_head = per_unit(False)  # told to wait, until its next order
    clear_ahead = per_unit(False)  # a queue head that no longer has a unit ahead
    stranded = per_unit(False)  # its last goal was unreachable
    path_status = per_unit(0, np.int8)  # the `PathStatus` of its own path
    group_path_status = per_unit(0, np.int8)  # that of its group's path
    at_work = per_unit(False)  # its goal is a job's, so separation does not move it away

    wall_normal = per_unit(0j)  # unit vector away from the wall that it touches, or zero
    holds_passage = per_unit(False)  # its convoy is in a gap for one, where priority is void
    giving_way = per_unit(False)  # to a unit that has the right of way
    making_room = per_unit(0j)  # unit vector along which it does so; zero while it waits
    bypass_angle = per_unit(0.0)  # radians that it turns to pass units that will not yield
    stalled_at_blocker = per_unit(False)  # at such a unit, at any time since `Roadblocks` last looked
    # It has reached such a unit, which stands on its steering target.
    steer_target_blocked = per_unit(False)
    # Radii that it could have walked while separation pushed it, idle.
    jostle_distance = per_unit(0.0)
    best_remaining = per_unit(np.inf)  # the shortest that its remaining path has been
    stall_time = per_unit(0.0)  # seconds since that last shrank
    jam_time = per_unit(0.0)  # seconds for which it has tried to walk and hardly left the spot

    def __init__(self, bodies: Bodies) -> None:
        bodies.table.attach(self)
        self.bodies, self.mobility, self.table = bodies, bodies.mobility, bodies.table
        self.all_yield = False  # every solid unit is movable, and all are on one team
        self.friends_yield = True  # no mask makes a unit stand firm against its friends
        self.has_priorities = False  # some units have a higher one than others
        self.all_collide = True  # no collision mask leaves anybody out
        self.is_level = True  # all units are at one height
        self.has_floors = False  # some of it lies above other ground
        self.on_enter(np.arange(self.count))

    @property
    def count(self) -> int:
        return len(self.row)

    def inputs(self) -> Iterable[str]:
        return self.declared.keys() - _STEERING_ONLY - _ORDERS_ONLY

    def outputs(self) -> Iterable[str]:
        return self.declared.keys() - _READ_BY_STEERING - _ORDERS_ONLY

    def on_grow(self) -> None:
        self.row[:] = np.arange(self.count)

    def on_enter(self, rows: Ints) -> None:
        self.row[rows], self._has_speed[rows] = rows, self.bodies.speed[rows] > 0
        self._packed_rules = b""  # all that `read_rules` last read, in a form that is quick to compare
        for points in (self.position, self.target, self.goal, self.steer_target):
            points[rows] = to_points(self.bodies.position)[rows]
        self.pace[rows] = self._ordered_pace[rows] = self.bodies.speed[rows]

    def read_rules(self) -> Ints:
        """Take in what the game has written to the bodies. Return the rows for which that has changed."""
        bodies, factor = self.bodies, self.bodies.speed_factor
        written = bodies.solid, bodies.rooted, self._has_speed, bodies.patient, bodies.priority
        packed = b"".join(map(np.ndarray.tobytes, (*written, bodies.collides_with, bodies.yields_to)))
        if packed == self._packed_rules and same(factor, self._speed_factor):
            return NO_ROWS
        self._packed_rules, movable = packed, bodies.solid & ~bodies.rooted & self._has_speed
        rules = bodies.priority * 32 + bodies.collides_with * 8 + bodies.yields_to * 2 + bodies.patient
        changed = (
            (movable != self.movable) | (rules != self._rules) | (factor != self._speed_factor)
        ).nonzero()[0]
        known = changed[self._rules[changed] >= 0]
        self.movable, self._rules[changed] = movable, rules[changed]
        self._speed_factor[changed] = factor = factor[changed]
        self._haste[changed], self.slowing[changed] = np.maximum(factor, 1), np.minimum(factor, 1)
        self._update_pace(changed)
        self.summarise_rules()
        return known

    def summarise_rules(self) -> None:
        """Work out the flags by which a uniform crowd skips the tests on each pair."""
        bodies = self.bodies
        self.has_priorities = bool(np.count_nonzero(bodies.priority))
        self.all_collide = not any_of(bodies.collides_with != EVERYONE)
        self.friends_yield = bool(np.count_nonzero(bodies.yields_to & FRIENDS) == self.count)
        self.all_yield = self.friends_yield and not (
            self.has_priorities
            or len(self.mobility.vehicles)
            or any_of((self.movable != bodies.solid) | (bodies.team != bodies.team[:1]))
        )

    def can_walk(self, rows: Ints) -> Bools:
        return self.bodies.solid[rows] & (self.bodies.speed[rows] > 0)

    def filter_can_walk(self, rows: Ints) -> Ints:
        return rows[self.can_walk(rows)]

    def reset_for_order(self, rows: Ints, *, at_work: bool) -> None:
        self.travelling[rows] = True
        self.stranded[rows] = self.queue_head[rows] = False
        self.path_status[rows] = self.group_path_status[rows] = int(PathStatus.COMPLETE)
        self.at_work[rows], self.sought[rows] = at_work, -1
        self.jostle_distance[rows] = 0
        self.facing[rows] = self.final_facing[rows] = np.nan

    def seek_each_other(self, first: Ints, second: Ints) -> Bools:
        """Whether the units of each pair mean to meet, as in a duel, and so should not sidestep."""
        return (self.sought[first] == self.row[second]) & (self.sought[second] == self.row[first])

    def set_path_status(self, rows: Ints, path_status: PathStatus) -> None:
        """Record how the path search ended, for those of the units that are under orders."""
        rows = rows[self.travelling[rows]]
        status = self.path_status[rows] = np.maximum(self.group_path_status[rows], int(path_status))
        self.stranded[rows] = status == int(PathStatus.UNREACHABLE)

    def scale_pace(self, rows: Ints, factor: Floats | float) -> None:
        """Set the pace as a factor on the natural speed, which it then follows."""
        self._pace_factor[rows] = factor
        self._order_pace(rows, self.bodies.speed[rows] * factor)
        self.throttle[rows] = 1

    def set_pace(self, rows: Ints, speed: Floats | float) -> None:
        """Set the pace to an absolute speed."""
        self._pace_factor[rows] = np.nan
        self._order_pace(rows, speed)

    def refresh_pace(self) -> None:
        """Recompute the paces that follow the natural speed."""
        self._has_speed[:] = self.bodies.speed > 0
        rows = np.flatnonzero(~np.isnan(self._pace_factor))
        self._order_pace(rows, self.bodies.speed[rows] * self._pace_factor[rows])

    def set_ground_speed(self, rows: Ints, factor: Floats | float) -> None:
        """Set the speed factor of the road or mud that these units stand on."""
        self._ground_speed[rows] = factor
        self._update_pace(rows)

    def _order_pace(self, rows: Ints, speed: Floats | float) -> None:
        self._ordered_pace[rows] = speed
        self._update_pace(rows)

    def _update_pace(self, rows: Ints) -> None:
        self.pace[rows] = self._ordered_pace[rows] * self._ground_speed[rows] * self._haste[rows]

    def distance_to_goal(self) -> Floats:
        """Return [N], in radii. It is infinite for a unit that is over or under its goal."""
        distance = length(self.goal - self.position) / self.bodies.radius
        if self.has_floors:
            rise = np.abs(self.goal_z - self.bodies.z)
            distance[rise > np.maximum(self.bodies.height / 2, 2 * distance * self.bodies.radius)] = np.inf
        return distance

    def apart(self, offset: Points, first: Ints, second: Ints) -> Floats:
        """Return how far apart the spines of two units would be, at this offset and as they are turned."""
        if len(self.mobility.capsules):
            offset = between_spines(offset, self.spine[first], self.spine[second])
        return length(offset)

    def start_walking(self, rows: Ints, goals: Points | complex, z: Floats | float) -> None:
        self.target[rows] = self.goal[rows] = goals
        if not self.mobility.all_on_land:  # only the land has floors
            z = np.where(self.mobility.medium[rows], np.nan, z)
        self.target_z[rows] = self.goal_z[rows] = z
        self.walking[rows] = self.redirected[rows] = True
        self.best_remaining[rows] = np.inf
        self.stall_time[rows] = 0

    def redirect(self, rows: Ints, goals: Points, z: Floats) -> None:
        """Like `start_walking`, but units that were already stalled keep their stall timer."""
        stall_time, best_remaining = self.stall_time[rows] * self.walking[rows], self.best_remaining[rows]
        stuck = stall_time > 0
        self.start_walking(rows, goals, z)
        self.stall_time[rows[stuck]] = stall_time[stuck]
        self.best_remaining[rows[stuck]] = best_remaining[stuck]

    def stop(self, rows: Ints) -> None:
        """Stop walking, and make the current position the goal."""
        self.goal[rows] = self.steer_target[rows] = self.position[rows]
        self.goal_z[rows] = self.steer_z[rows] = np.nan
        self.distance_beyond[rows] = 0
        self.walking[rows] = False

    def desired_motion(self) -> tuple[Points, Floats]:
        """Return the velocity and the speed straight at the steering target, braking for corner or goal."""
        offset = self.steer_target - self.position
        distance = length(offset)
        beyond = np.minimum(self.distance_beyond, OVERSHOOT * self.bodies.radius)
        braking = np.sqrt((2 * BRAKING / ACCELERATION_TIME) * self.pace * (distance + beyond))
        if len(rows := self.mobility.heavy):
            way_left = distance[rows] + self.distance_beyond[rows]
            braking[rows] = np.sqrt(2 * BRAKING * self.mobility.acceleration[rows] * way_left)
        speed = np.minimum(self.pace * self.throttle * self.slowing, braking)
        speed = np.minimum(speed, distance * (1 / DT)) * (self.walking & self.movable & ~self.queueing)
        return offset * (speed / (distance + TINY)), speed
