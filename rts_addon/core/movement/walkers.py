"""What every unit wants and how far it has got: the state that the parts of movement share."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import DT
from ..plane import Points, to_points
from .bodies import Bodies
from .search import Shortfall
from .vectors import TINY, length

START_TIME = 0.2  # seconds from standing to full pace
BRAKING = 0.7  # share of that acceleration with which a unit plans to stop


class Walkers:
    """Every array is [N]."""

    def __init__(self, bodies: Bodies) -> None:
        count = len(bodies.radius)
        self.bodies = bodies
        self.count = count
        self.position = to_points(bodies.position).copy()
        self.velocity = np.zeros(count, complex)
        self.free = np.zeros(count, bool)  # can walk and be pushed in this tick
        self.all_give_way = False  # every solid unit is free, and all are friends
        self.anyone_leads = False

        self.target = self.position.copy()  # the spot that it was sent to
        self.goal = self.position.copy()  # where it will stand: the target, or the nearest it can get
        self.aim = self.position.copy()  # the point that it walks straight at
        self.beyond = np.zeros(count)  # the length of the way after the aim
        self.pace = np.array(bodies.speed, float)  # the ordered speed
        self._haste = np.ones(count)  # that as a factor on its natural speed; NaN if it is not tied to it
        self.throttle = np.ones(count)  # factor on the pace that keeps it in its rank
        self.facing = np.full(count, np.nan)  # the heading to take when standing, if any
        self.final_facing = np.full(count, np.nan)  # what that becomes when its march ends

        self.walking = np.zeros(count, bool)  # under orders, or on its way back after making room
        self.travelling = np.zeros(count, bool)  # under orders
        self.displaced = np.zeros(count, bool)  # idle, and away from its spot
        self.in_reserve = np.zeros(count, bool)  # walking, but it waits for its turn in a throng
        self.open_ahead = np.zeros(count, bool)  # of one that is shut in: nobody is before it any longer
        self.stranded = np.zeros(count, bool)
        self.shortfall = np.zeros(count, np.int8)  # why its goal is not the spot that was ordered
        self.group_shortfall = np.zeros(count, np.int8)  # why its formation is not
        self.at_work = np.zeros(count, bool)  # its goal is a job's, so separation does not move it away

        self.off_wall = np.zeros(count, complex)  # unit vector away from the wall that it touches, or zero
        self.detour = np.zeros(count)  # radians by which it turns to get round units that stand firm
        self.aim_covered = np.zeros(count, bool)  # it has come up to such a unit, who stands on its aim
        self.jostled = np.zeros(count)  # radii that it could have walked while separation pushed it, idle
        self.least_left = np.full(count, np.inf)  # the shortest that its remaining way has been
        self.stalled = np.zeros(count)  # seconds since that last shrank

    def can_walk(self, rows: Ints) -> Bools:
        return self.bodies.solid[rows] & (self.bodies.speed[rows] > 0)

    def able(self, rows: Ints) -> Ints:
        return rows[self.can_walk(rows)]

    def take_order(self, rows: Ints, *, at_work: bool) -> None:
        self.travelling[rows] = True
        self.stranded[rows] = False
        self.shortfall[rows] = self.group_shortfall[rows] = Shortfall.NONE
        self.at_work[rows] = at_work
        self.jostled[rows] = 0
        self.facing[rows] = self.final_facing[rows] = np.nan

    def report(self, rows: Ints, shortfall: Shortfall) -> None:
        """Note how the search for their way ended."""
        rows = rows[self.travelling[rows]]
        self.shortfall[rows] = np.maximum(self.group_shortfall[rows], shortfall)
        self.stranded[rows] = self.shortfall[rows] == Shortfall.UNREACHABLE

    def hurry(self, rows: Ints, factor: Floats | float) -> None:
        self._haste[rows] = factor
        self.pace[rows] = self.bodies.speed[rows] * factor
        self.throttle[rows] = 1

    def fix_pace(self, rows: Ints, speed: Floats | float) -> None:
        self._haste[rows] = np.nan
        self.pace[rows] = speed

    def refresh_pace(self) -> None:
        np.copyto(self.pace, self.bodies.speed * self._haste, where=~np.isnan(self._haste))

    def set_off(self, rows: Ints, goals: Points | complex) -> None:
        self.target[rows] = self.goal[rows] = goals
        self.walking[rows] = True
        self.least_left[rows] = np.inf
        self.stalled[rows] = 0

    def redirect(self, rows: Ints, goals: Points) -> None:
        """As `set_off`, but those who were getting nowhere already do not gain new patience."""
        stalled, least_left = self.stalled[rows] * self.walking[rows], self.least_left[rows]
        stuck = stalled > 0
        self.set_off(rows, goals)
        self.stalled[rows[stuck]], self.least_left[rows[stuck]] = stalled[stuck], least_left[stuck]

    def stand(self, rows: Ints) -> None:
        """Make the spot where they are their own."""
        self.goal[rows] = self.aim[rows] = self.position[rows]
        self.beyond[rows] = 0
        self.walking[rows] = False

    def wanted_velocity(self) -> Points:
        """Straight at the aim, slowing in time to stop on the goal."""
        offset = self.aim - self.position
        distance = length(offset)
        braking = np.sqrt((2 * BRAKING / START_TIME) * self.pace * (distance + self.beyond))
        speed = np.minimum(self.pace * self.throttle * self.bodies.haste, braking)
        return offset * (
            (self.walking & self.free & ~self.in_reserve) * speed / np.maximum(distance, speed * DT + TINY)
        )
