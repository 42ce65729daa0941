"""Keeping bodies out of obstacles, and getting out those that are in one."""

import numpy as np

from ..arrays import Floats, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from ..plane import Points, to_pairs, to_points
from .vectors import length, shorten
from .walkers import Walkers

# All in radii.
LOOK = 6.0  # how far to look for a wall; a unit that sees none need not look again until it has gone as far
GLANCE = 2.0  # the same for one that is at a wall, and looks in every tick
TOUCH = 1.1  # nearer than this, a wall counts as touched
DENT = 0.99  # nearer than this, a step is corrected
BURIED = 0.96  # nearer than this, a step is refused, and a unit that is there already walks out
CORRECTIONS = 2


class Walls:
    def __init__(self, walkers: Walkers, navigator: Navigator) -> None:
        self._walkers, self._navigator = walkers, navigator
        self._seen_from = np.full(walkers.count, np.nan, complex)  # where each last looked
        self._distance = np.zeros(walkers.count)  # from there to the nearest wall, negative inside
        self._away = np.zeros(walkers.count, complex)
        self._near = np.zeros(0, np.intp)  # rows that could reach a wall in this tick
        self._near_away: Points = np.zeros(0, complex)
        self._near_leeway: Floats = np.zeros(0)  # the speed at which each may close with its wall
        self.buried = np.zeros(0, np.intp)

    def forget(self, only_freed: bool) -> None:
        """Where walls have only gone, a unit that was clear of them still is."""
        near = self._distance < GLANCE * self._walkers.bodies.radius + 2 * DT * self._walkers.pace
        self._seen_from[near | (not only_freed)] = np.nan

    def update(self) -> None:
        walkers = self._walkers
        radius = walkers.bodies.radius
        reach = TOUCH * radius + 2 * DT * walkers.pace
        moved = length(walkers.position - self._seen_from)
        stale = ~(self._distance - moved >= reach) & (moved != 0) & walkers.free
        if stale.any():
            # Those who would soon have to look do so now, since one large question costs less than many.
            rows = (stale | (moved > LOOK / 3 * radius) & walkers.free).nonzero()[0]
            self._measure(rows, walkers.position[rows])
        near = ((self._distance < reach) & walkers.free).nonzero()[0]
        is_buried = self._distance[near] < BURIED * radius[near]
        self._near, self.buried = near[~is_buried], near[is_buried]
        self._near_away = self._away[self._near]
        self._near_leeway = np.maximum(self._distance[self._near] - radius[self._near], 0) / DT
        touching = self._near[self._distance[self._near] < TOUCH * radius[self._near]]
        walkers.off_wall[:] = 0
        walkers.off_wall[touching] = self._away[touching]

    def slide(self, velocity: Points) -> Points:
        """Take out of each velocity, in place, the part that would carry the unit into its nearest wall."""
        if len(self._near):
            near = velocity[self._near]
            inward = np.minimum((near * self._near_away.conj()).real + self._near_leeway, 0)
            velocity[self._near] = near - self._near_away * inward
        return velocity

    def confine(self, velocity: Points) -> Points:
        """Check the steps against every wall, since in a corner the nearest is not the only one."""
        velocity = self.slide(velocity)
        rows = self._near[velocity[self._near] != 0]
        if len(rows):
            self._refuse_leaps(rows, velocity)
            self._correct(rows, velocity)
        if len(self.buried):
            self._dig_out(velocity)
        return velocity

    def _correct(self, rows: Ints, velocity: Points) -> None:
        walkers = self._walkers
        for attempt in range(CORRECTIONS + 1):
            self._measure(rows, walkers.position[rows] + velocity[rows] * DT, GLANCE)
            depth = walkers.bodies.radius[rows] - self._distance[rows]
            if attempt == CORRECTIONS:
                velocity[rows[depth > (1 - BURIED) * walkers.bodies.radius[rows]]] = 0
                break
            dented = depth > (1 - DENT) * walkers.bodies.radius[rows]
            rows = rows[dented]
            if len(rows) == 0:
                break
            corrected = velocity[rows] + self._away[rows] * depth[dented] / DT
            velocity[rows] = shorten(corrected, length(velocity[rows]))

    def _refuse_leaps(self, rows: Ints, velocity: Points) -> None:
        """A step longer than the body could land beyond a thin fence."""
        walkers = self._walkers
        rows = rows[length(velocity[rows]) * DT > BURIED * walkers.bodies.radius[rows]]
        if len(rows):
            start, radius = walkers.position[rows], walkers.bodies.radius[rows]
            clear = self._navigator.in_sight(
                to_pairs(start), to_pairs(start + velocity[rows] * DT), radius / 2
            )
            velocity[rows[~clear]] = shorten(velocity[rows[~clear]], radius[~clear] / (2 * DT))

    def _dig_out(self, velocity: Points) -> None:
        walkers, rows = self._walkers, self.buried
        start = walkers.position[rows]
        exits = to_points(self._navigator.nearest_walkable(to_pairs(start), walkers.bodies.radius[rows]))
        velocity[rows] = shorten((exits - start) / DT, walkers.pace[rows])

    def _measure(self, rows: Ints, points: Points, look: float = LOOK) -> None:
        reach = look * self._walkers.bodies.radius[rows] + 2 * DT * self._walkers.pace[rows]
        self._distance[rows], away = self._navigator.clearance(to_pairs(points), reach)
        self._seen_from[rows], self._away[rows] = points, to_points(away)
