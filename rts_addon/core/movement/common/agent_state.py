"""The per-unit state that all parts of movement share, like Detour's dtCrowdAgent but stored as arrays."""

from enum import IntEnum

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import Points, to_points
from .bodies import EVERYONE, FRIENDS, Bodies
from .vectors import TINY, length

ACCELERATION_TIME = 0.2  # seconds from standing to full pace
BRAKING = 0.7  # share of that acceleration with which a unit plans to stop
OVERSHOOT = 1.5  # radii past a corner within which it could stop; only a very fast unit brakes for that
JAMMED_AFTER = 0.6  # seconds without headway after which a unit counts as stuck


class PathStatus(IntEnum):
    """Whether a path reaches its target, and if not, why."""

    COMPLETE = 0
    OFF_MESH = 1  # the target is beyond a Caravan's strict range, though that may yet roll there
    UNREACHABLE = 2


class AgentState:
    """Each unit's goal, speed, path progress and steering state. Every array is [N]."""

    def __init__(self, bodies: Bodies) -> None:
        count = len(bodies.radius)
        self.bodies = bodies
        self.count = count
        self.position = to_points(bodies.position).copy()
        self.velocity = np.zeros(count, complex)
        self.movable = np.zeros(count, bool)  # can walk and be pushed in this tick
        self.all_yield = False  # every solid unit is movable, and all are on one team
        self.has_priorities = False  # some units have a higher one than others
        self.all_collide = True  # no collision mask leaves anybody out
        self.is_level = True  # all ground is at one height
        self.has_floors = False  # some of it lies above other ground

        self.target = self.position.copy()  # the spot that it was sent to
        self.goal = self.position.copy()  # where it will stand: the target, or the nearest it can get
        self.steer_target = self.position.copy()  # the point that it walks straight at
        # The floors that those three are on. NaN means any.
        self.target_z, self.goal_z, self.steer_z = (np.full(count, np.nan) for _ in range(3))
        self.distance_beyond = np.zeros(count)  # the path's length after the steering target
        self.pace = np.array(bodies.speed, float)  # the ordered speed, times the ground's speed factor
        self._ordered_pace, self._ground_speed = self.pace.copy(), np.ones(count)
        self._pace_factor = np.ones(count)  # pace over natural speed; NaN for an absolute pace
        self.throttle = np.ones(count)  # factor on the pace that keeps it in its rank
        self.facing = np.full(count, np.nan)  # the heading to take when standing, if any
        self.final_facing = np.full(count, np.nan)  # becomes `facing` when its group move ends

        self.walking = np.zeros(count, bool)  # under orders, or on its way back after making room
        self.travelling = np.zeros(count, bool)  # under orders
        self.displaced = np.zeros(count, bool)  # idle, and away from its spot
        self.queueing = np.zeros(count, bool)  # walking, but waiting its turn behind a queue head
        self.queue_head = np.zeros(count, bool)  # told to wait, until its next order
        self.clear_ahead = np.zeros(count, bool)  # a queue head that no longer has a unit ahead
        self.stranded = np.zeros(count, bool)  # its last goal was unreachable
        self.path_status = np.zeros(count, np.int8)  # the `PathStatus` of its own path
        self.group_path_status = np.zeros(count, np.int8)  # that of its group's path
        self.at_work = np.zeros(count, bool)  # its goal is a job's, so separation does not move it away

        self.wall_normal = np.zeros(count, complex)  # unit vector away from the wall that it touches, or zero
        self.holds_passage = np.zeros(count, bool)  # its convoy is in a gap for one, where priority is void
        self.giving_way = np.zeros(count, bool)  # to a unit that has the right of way
        self.making_room = np.zeros(count, complex)  # unit vector along which it does so; zero while it waits
        self.bypass_angle = np.zeros(count)  # radians that it turns to pass units that will not yield
        self.at_blocker = np.zeros(count, bool)  # it has reached such a unit
        # It has reached such a unit, which stands on its steering target.
        self.steer_target_blocked = np.zeros(count, bool)
        # Radii that it could have walked while separation pushed it, idle.
        self.jostle_distance = np.zeros(count)
        self.best_remaining = np.full(count, np.inf)  # the shortest that its remaining path has been
        self.stall_time = np.zeros(count)  # seconds since that last shrank
        self.jam_time = np.zeros(count)  # seconds for which it has tried to walk and hardly left the spot

    def read_rules(self) -> bool:
        """Take in what the game has written to the bodies. Return whether a crowd at rest may now move."""
        bodies, was_movable, all_collided = self.bodies, self.movable, self.all_collide
        self.movable = bodies.solid & ~bodies.rooted & (bodies.speed > 0)
        self.has_priorities = bool(bodies.priority.any())
        self.all_collide = bool(bodies.collides_with.min(initial=EVERYONE) == EVERYONE)
        self.all_yield = not self.has_priorities and bool(
            (self.movable == bodies.solid).all()
            and (bodies.team == bodies.team[:1]).all()
            and (bodies.yields_to & FRIENDS).all()
        )
        return self.all_collide != all_collided or bool(np.count_nonzero(self.movable != was_movable))

    def can_walk(self, rows: Ints) -> Bools:
        return self.bodies.solid[rows] & (self.bodies.speed[rows] > 0)

    def filter_can_walk(self, rows: Ints) -> Ints:
        return rows[self.can_walk(rows)]

    def reset_for_order(self, rows: Ints, *, at_work: bool) -> None:
        self.travelling[rows] = True
        self.stranded[rows] = self.queue_head[rows] = False
        self.path_status[rows] = self.group_path_status[rows] = PathStatus.COMPLETE
        self.at_work[rows] = at_work
        self.jostle_distance[rows] = 0
        self.facing[rows] = self.final_facing[rows] = np.nan

    def set_path_status(self, rows: Ints, path_status: PathStatus) -> None:
        """Record how the path search ended, for those of the units that are under orders."""
        rows = rows[self.travelling[rows]]
        self.path_status[rows] = np.maximum(self.group_path_status[rows], path_status)
        self.stranded[rows] = self.path_status[rows] == PathStatus.UNREACHABLE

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
        rows = np.flatnonzero(~np.isnan(self._pace_factor))
        self._order_pace(rows, self.bodies.speed[rows] * self._pace_factor[rows])

    def set_ground_speed(self, rows: Ints, factor: Floats) -> None:
        """Set the speed factor of the road or mud that these units stand on."""
        self._ground_speed[rows] = factor
        self.pace[rows] = self._ordered_pace[rows] * factor

    def _order_pace(self, rows: Ints, speed: Floats | float) -> None:
        self._ordered_pace[rows] = speed
        self.pace[rows] = speed * self._ground_speed[rows]

    def distance_to_goal(self) -> Floats:
        """Return [N], in radii. It is infinite for a unit that is over or under its goal."""
        distance = length(self.goal - self.position) / self.bodies.radius
        if self.has_floors:
            rise = np.abs(self.goal_z - self.bodies.z)
            distance[rise > np.maximum(self.bodies.height / 2, 2 * distance * self.bodies.radius)] = np.inf
        return distance

    def start_walking(self, rows: Ints, goals: Points | complex, z: Floats | float) -> None:
        self.target[rows] = self.goal[rows] = goals
        self.target_z[rows] = self.goal_z[rows] = z
        self.walking[rows] = True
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

    def desired_velocity(self) -> Points:
        """Return the velocity straight at the steering target, braking for a corner or for the goal."""
        offset = self.steer_target - self.position
        distance = length(offset)
        beyond = np.minimum(self.distance_beyond, OVERSHOOT * self.bodies.radius)
        braking = np.sqrt((2 * BRAKING / ACCELERATION_TIME) * self.pace * (distance + beyond))
        speed = np.minimum(self.pace * self.throttle * self.bodies.speed_factor, braking)
        return offset * (
            (self.walking & self.movable & ~self.queueing) * speed / np.maximum(distance, speed * DT + TINY)
        )
