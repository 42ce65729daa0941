"""Collision between units and obstacles: collide and slide, and depenetration of embedded units."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of, same
from ...base.clock import DT
from ...base.geometry2d import Points, dot, to_pairs, to_points
from ...base.unit_table import per_unit
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.narrowing import NarrowState
from ..common.vectors import ZERO, clamp_length, length, normalize_or_zero

# All in radii.
QUERY_RANGE = 6.0  # a unit with no wall in this range need not query again until it has moved as far
CONTACT_QUERY_RANGE = 2.0  # the range for a unit at a wall, which queries in every tick
TOUCH_DISTANCE = 1.1  # nearer than this, a wall counts as touched
CORRECT_DISTANCE = 0.99  # nearer than this, a step is corrected
EMBEDDED_DISTANCE = 0.96  # nearer than this, a step is refused, and a unit that is there already walks out
CORRECTIONS = 2
WEDGED_SHARE = 0.5  # a unit is wedged in a corner if a second wall leaves it less than this share of its step
WEDGED_TICKS = 8  # for which that is remembered
INTO_CORNER = 0.3  # cosine of the angle within which a velocity leads further in


class WallCollider(NarrowState):
    """Caches each unit's distance to its nearest wall, and corrects velocities that would enter a wall."""

    _queried_at = per_unit(np.nan, complex)
    _distance = per_unit(0.0)  # from there to the nearest wall, negative inside
    _normal = per_unit(0j)
    _corner = per_unit(0j)  # unit vector into the corner where it was last wedged
    _wedged_ticks = per_unit(0, np.int8)  # that are left

    def __init__(self, agents: AgentState, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._navigator = agents, navigator
        self._near = np.zeros(0, np.intp)  # rows that could reach a wall in this tick
        self._near_normal: Points = np.zeros(0, complex)
        self._max_closing_speed: Floats = np.zeros(0)  # towards that wall
        self.embedded = np.zeros(0, np.intp)
        self._wedged = np.zeros(0, np.intp)

    @property
    def are_touched(self) -> bool:
        """Whether any unit could reach a wall in this tick, or is wedged."""
        return bool(len(self._near) or len(self._wedged))

    def invalidate(self, only_removed: bool) -> None:
        """Discard cached distances. If walls were only removed, units that were clear of them keep theirs."""
        near = self._distance < CONTACT_QUERY_RANGE * self._agents.bodies.radius + 2 * DT * self._agents.pace
        self._queried_at[near | (not only_removed)] = np.nan

    def update(self) -> None:
        """Query the nearest wall for the units that may have come near one, and set `wall_normal`."""
        agents = self._agents
        radius = agents.bodies.radius
        reach = TOUCH_DISTANCE * radius + 2 * DT * agents.pace
        moved = length(agents.position - self._queried_at)
        if any_of(stale := ~(self._distance - moved >= reach) & agents.movable):
            self._query_again(stale & (moved != 0), moved)
            near = ((self._distance < reach) & agents.movable).nonzero()[0]
        else:
            near = self.embedded[:0]
        self._wedged = self._wedged_ticks.nonzero()[0]
        self._near = self.embedded = near
        agents.wall_normal.fill(0)
        if len(near):
            is_embedded = self._distance[near] < EMBEDDED_DISTANCE * radius[near]
            self.embedded, self._near = near[is_embedded], near[~is_embedded]
            near, gap = self._near, self._distance[self._near] - radius[self._near]
            self._near_normal, self._max_closing_speed = self._normal[near], np.maximum(gap, ZERO) / DT
            agents.wall_normal[near] = self._near_normal * (gap < (TOUCH_DISTANCE - 1) * radius[near])

    def _query_again(self, stale: Bools, moved: Floats) -> None:
        """Include the walkers that would soon be stale, since one large query costs less than many."""
        if any_of(stale):
            agents = self._agents
            soon = (moved > QUERY_RANGE / 3 * agents.bodies.radius) & agents.walking & agents.movable
            rows = (stale | soon).nonzero()[0]
            self._measure(rows, agents.position[rows])

    def least_distance(self, rows: Ints) -> Floats:
        """Return a lower bound on each unit's distance to the walls, with no query. NaN means unknown."""
        return self._distance[rows] - length(self._agents.position[rows] - self._queried_at[rows])

    def slide(self, velocity: Points) -> Points:
        """Remove from each velocity, in place, the part that would carry the unit into its nearest wall."""
        if len(self._near):
            near = velocity[self._near]
            inward = np.minimum((near * self._near_normal.conj()).real + self._max_closing_speed, ZERO)
            velocity[self._near] = near - self._near_normal * inward
        return velocity

    def resist(self, velocity: Points) -> Points:
        """Like `slide`, but also stop the units that are pushed further into a corner.

        The contact solver has to know that these cannot yield, or those behind would walk into them.
        """
        self.slide(velocity)
        if len(rows := self._wedged):
            pushed = velocity[rows]
            velocity[rows[dot(pushed, self._corner[rows]) > INTO_CORNER * length(pushed)]] = 0
        return velocity

    def confine(self, velocity: Points) -> Points:
        """Correct the steps against every wall, since in a corner the nearest is not the only one."""
        velocity = self.slide(velocity)
        if len(self._wedged):
            self._wedged_ticks[self._wedged] -= 1
        if len(rows := self._near) and len(rows := rows[velocity[rows].nonzero()[0]]):
            self._prevent_tunnelling(rows, velocity)
            wanted = velocity[rows]
            self._correct(rows, velocity)
            if not same(corrected := velocity[rows], wanted):
                self._note_corners(rows, wanted, corrected)
        if len(self.embedded):
            self._depenetrate(velocity)
        return velocity

    def _note_corners(self, rows: Ints, wanted: Points, corrected: Points) -> None:
        if any_of(wedged := length(corrected) < WEDGED_SHARE * length(wanted)):
            self._corner[rows[wedged]] = normalize_or_zero((wanted - corrected)[wedged])
            self._wedged_ticks[rows[wedged]] = WEDGED_TICKS

    def _correct(self, rows: Ints, velocity: Points) -> None:
        """Push back each step that ends in a wall, and cancel it if a few pushes do not free it."""
        agents = self._agents
        for attempt in range(CORRECTIONS + 1):
            self._measure(rows, agents.position[rows] + velocity[rows] * DT, CONTACT_QUERY_RANGE)
            depth = agents.bodies.radius[rows] - self._distance[rows]
            if attempt == CORRECTIONS:
                velocity[rows[depth > (1 - EMBEDDED_DISTANCE) * agents.bodies.radius[rows]]] = 0
                break
            penetrating = depth > (1 - CORRECT_DISTANCE) * agents.bodies.radius[rows]
            rows = rows[penetrating]
            if len(rows) == 0:
                break
            corrected = velocity[rows] + self._normal[rows] * depth[penetrating] / DT
            velocity[rows] = clamp_length(corrected, length(velocity[rows]))

    def _prevent_tunnelling(self, rows: Ints, velocity: Points) -> None:
        """Shorten a blocked step that is longer than the body, since it could land beyond a thin fence."""
        agents = self._agents
        rows = rows[length(velocity[rows]) * DT > EMBEDDED_DISTANCE * agents.bodies.radius[rows]]
        if len(rows):
            start, units = agents.position[rows], agents.bodies.cylinders(rows)
            radius, end = units.radius, start + velocity[rows] * DT
            clear = self._navigator.among(units.medium).in_sight(
                to_pairs(start), to_pairs(end), radius / 2, units.z, units.height
            )
            velocity[rows[~clear]] = clamp_length(velocity[rows[~clear]], radius[~clear] / (2 * DT))

    def _depenetrate(self, velocity: Points) -> None:
        """Send embedded units towards the nearest walkable point."""
        agents, rows = self._agents, self.embedded
        start, units = agents.position[rows], agents.bodies.cylinders(rows)
        navigator = self._navigator.among(units.medium)
        exits = to_points(navigator.nearest_walkable(to_pairs(start), units.radius, units.z, units.height))
        velocity[rows] = clamp_length((exits - start) / DT, agents.pace[rows])

    def _measure(self, rows: Ints, points: Points, query_range: float = QUERY_RANGE) -> None:
        units = self._agents.bodies.cylinders(rows)
        reach = query_range * units.radius + 2 * DT * self._agents.pace[rows]
        self._distance[rows], normal = self._navigator.among(units.medium).clearance(
            to_pairs(points), reach, units.z, units.height
        )
        self._queried_at[rows], self._normal[rows] = points, to_points(normal)
