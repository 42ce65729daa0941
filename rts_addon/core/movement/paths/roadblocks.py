"""Roadblocks: rows of units that stand firm across a team's way, which its paths then go round.

The navigation mesh knows no units, since they move and a team walks through its own. Steering gets a walker
round a few. When it stalls at some all the same, they are put into a copy of the mesh, and if that has
another way, the team's searches use the copy until one of those units leaves.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Ints, distinct
from ...base.clock import DECISION_TICKS
from ...base.geometry2d import Points, nearest_on
from ...navigation.geometry.level import Medium, Obstacle
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState, PathStatus
from ..common.avoidance_priority import has_priority
from ..common.broad_phase import pairs_between
from ..common.navigator_queries import SWEEP_RADIUS, FoundPath, find_path
from ..common.vectors import length

CHECK_TICKS = 2 * DECISION_TICKS  # so soon after it has stalled, a unit is still at the roadblock
RETRY_TICKS = 90  # after looking in vain
MAX_UNITS = 96  # in all of a team's roadblocks


@dataclass(eq=False)
class Roadblock:
    """Standing units that block one team's paths, with a copy of the level that has them as obstacles."""

    rows: Ints
    points: Points
    navigator: Navigator
    version: int  # of the navigator that was copied


class Roadblocks:
    """Finds and forgets each team's roadblocks, and answers the path queries that have to know of them."""

    def __init__(self, agents: AgentState, navigator: Navigator) -> None:
        self._agents, self._navigator = agents, navigator
        self._of_team: dict[int, Roadblock] = {}
        self._retry_at: dict[int, int] = {}  # by team

    @property
    def exist(self) -> bool:
        return bool(self._of_team)

    def update(self, tick: int) -> bool:
        """Drop the roadblocks that have opened, and look for new ones. Return whether any has changed."""
        if tick % CHECK_TICKS:
            return False
        agents, bodies, before = self._agents, self._agents.bodies, dict(self._of_team)
        for team, block in before.items():
            moved = length(agents.position[block.rows] - block.points) > bodies.radius[block.rows]
            if (moved | ~bodies.solid[block.rows]).any():
                del self._of_team[team]
        stalled = (agents.travelling & agents.stalled_at_blocker).nonzero()[0]
        agents.stalled_at_blocker[:] = False
        stalled = stalled[agents.mobility.medium[stalled] == int(Medium.LAND)]
        for team in distinct(bodies.team[stalled]):
            if tick >= self._retry_at.get(team, 0):
                rows = stalled[bodies.team[stalled] == team]
                if not self._look_round(int(rows[tick // CHECK_TICKS % len(rows)]), team):
                    self._retry_at[team] = tick + RETRY_TICKS
        return before != self._of_team

    def cross(self, rows: Ints, starts: Points, ends: Points) -> Bools:
        """Whether the straight walk of each unit runs into a roadblock that it should go round."""
        bodies, crosses = self._agents.bodies, np.zeros(len(rows), bool)
        for team, block in self._of_team.items():
            chosen = self._heeds(rows, team).nonzero()[0]
            start, end, walker = starts[chosen, None], ends[chosen, None], rows[chosen, None]
            miss = np.abs(nearest_on(start, end, block.points) - block.points)
            hits = miss < SWEEP_RADIUS * (bodies.radius[walker] + bodies.radius[block.rows])
            if self._agents.has_floors:
                hits &= bodies.on_one_floor(walker, block.rows)
            crosses[chosen] = hits.any(axis=1)
        return crosses

    def find_path(
        self, row: int, start: tuple[complex, float], target: tuple[complex, float], size: tuple[float, float]
    ) -> FoundPath:
        """Find a path round this unit's roadblocks, or else the one that it would take without them."""
        team = self._agents.bodies.team.item(row)
        if (block := self._of_team.get(team)) and self._heeds(np.array([row]), team)[0]:
            if block.version != self._navigator.version:
                block.navigator, block.version = self._level_with(block.rows), self._navigator.version
            if (path := find_path(block.navigator, start, target, *size)).status == PathStatus.COMPLETE:
                return path
        return find_path(self._navigator.within(self._agents.mobility.medium[row]), start, target, *size)

    def _heeds(self, rows: Ints, team: int) -> Bools:
        """Whether each unit goes round this team's roadblocks. One that is out to fight them does not."""
        bodies = self._agents.bodies
        has_enemies = bodies.relations.hostile(bodies.team[self._of_team[team].rows], team).any()
        on_land = bodies.mobility.medium[rows] == Medium.LAND
        return on_land & (bodies.team[rows] == team) & ~(bodies.patient[rows] & has_enemies)

    def _look_round(self, row: int, team: int) -> bool:
        """Add the units that this one has stalled at to its team's roadblocks, if there is another way."""
        agents, bodies = self._agents, self._agents.bodies
        known = self._of_team[team].rows if team in self._of_team else np.zeros(0, np.intp)
        rows = np.union1d(known, self._chain_at(row))
        if not len(known) < len(rows) <= MAX_UNITS:
            return False
        level = self._level_with(rows)
        start = agents.position.item(row), bodies.z.item(row)
        goal = agents.goal.item(row), agents.goal_z.item(row)
        path = find_path(level, start, goal, bodies.radius.item(row), bodies.height.item(row))
        if path.status == PathStatus.COMPLETE:
            self._of_team[team] = Roadblock(rows, agents.position[rows], level, self._navigator.version)
        return path.status == PathStatus.COMPLETE

    def _chain_at(self, row: int) -> Ints:
        """Return the firm units next to this one, and by flood fill all that leave it no gap beside them."""
        agents, bodies = self._agents, self._agents.bodies
        firm = (
            bodies.solid & ~agents.walking & (~bodies.rooted | ~bodies.friends(slice(None), row))
        ).nonzero()[0]
        walker = np.full(len(firm), row)
        kept = (
            has_priority(agents, firm, walker)
            & bodies.collide(firm, walker)
            & bodies.on_one_floor(firm, walker)
        )
        firm = firm[kept & ~(bodies.patient[row] & bodies.hostile(firm, row))]
        reach, found, fresh = bodies.radius + bodies.radius[row], np.zeros(len(firm), bool), np.array([row])
        while len(fresh) and len(firm) and found.sum() <= MAX_UNITS:
            near = pairs_between(agents.position[fresh], reach[fresh], agents.position[firm], reach[firm])[1]
            near = np.unique(near[~found[near]])
            found[near], fresh = True, firm[near]
        return firm[found]

    def _level_with(self, rows: Ints) -> Navigator:
        bodies = self._agents.bodies
        places = np.column_stack([bodies.position[rows], bodies.z[rows]]).tolist()
        discs = zip(places, bodies.radius[rows].tolist(), strict=True)
        return self._navigator.with_obstacles(
            [Obstacle((x, y, z), radius=radius) for (x, y, z), radius in discs]
        )
