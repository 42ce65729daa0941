"""Keeps the spines of capsules up to date, and the noses and tails of those on legs out of walls.

Paths are searched for a body's width alone, so a long one may be led where it cannot turn. One that is stuck
is tucked in: its spine shrinks until it gets on, as a disc would, and then grows again.
"""

import numpy as np

from ...base.arrays import Bools, Ints
from ...base.clock import DT
from ...base.geometry2d import Points, dot, to_pairs, to_points
from ...base.unit_table import per_unit
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.capsules import between_spines
from ..common.narrowing import NarrowState
from ..common.vectors import TINY, clamp_length, length
from ..steering.pairs import NeighbourPairs

TUCK_AFTER, VEHICLE_TUCK_AFTER = 8.0, 15.0  # seconds for which it has stayed within half its length of a spot
TUCK_DISTANCE = 2.0  # half lengths; the time to walk this far is added, for the sake of slow units
TUCK_TIME = 2.0  # seconds in which a spine shrinks to nothing, or grows back
WALL_SLACK = 0.05  # radii by which an end may overlap a wall
WALL_CORRECTION = 0.5  # share of a deeper overlap that is undone in a tick
SQUEEZED = 0.9  # share of the contact distance below which two bodies have to part, even in mid-stroke
TURN_ROOM = 0.88  # share of the contact distance to which a turning body may press into another
TURN_PATIENCE = 3.0  # seconds after which one that stands gives up a turn for which it has no room
GOAL_SLACK = 0.5  # radii


class LongBodies(NarrowState):
    """The part of a tick that only capsules need."""

    squeezed = per_unit(False)  # it overlaps another unit, and one of the two is a capsule
    _tuck = per_unit(0.0)  # the share of its spine that does not count for now
    _anchor = per_unit(np.nan, complex)  # the spot at which it may be stuck
    _stuck_time = per_unit(0.0)
    _hemmed_time = per_unit(0.0)  # for which it has stood, and had no room to turn

    def __init__(self, agents: AgentState, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._navigator = agents, navigator

    def is_in_use(self) -> bool:
        return len(self._agents.mobility.capsules) > 0

    def reset(self) -> None:
        """Forget the shapes, since some may have changed."""
        self._agents.spine[:] = self.squeezed[:] = 0
        self.update_spines()

    def update_spines(self) -> None:
        agents, mobility = self._agents, self._agents.mobility
        if not len(rows := mobility.capsules):
            return
        patience = np.where(mobility.is_vehicle[rows], VEHICLE_TUCK_AFTER, TUCK_AFTER)
        reach = mobility.half_length[rows] + agents.bodies.radius[rows]
        stays = length(agents.position[rows] - self._anchor[rows]) < reach
        stays &= agents.walking[rows] & agents.movable[rows] & ~agents.queueing[rows]
        self._anchor[rows[~stays]] = agents.position[rows[~stays]]
        self._stuck_time[rows] = (self._stuck_time[rows] + DT) * stays
        stalled = self._stuck_time[rows] > patience + TUCK_DISTANCE * reach / (agents.pace[rows] + TINY)
        self._tuck[rows] = (self._tuck[rows] + np.where(stalled, DT, -DT) / TUCK_TIME).clip(0, 1)
        half_length = mobility.half_length[rows] * (1 - self._tuck[rows])
        agents.spine[rows] = half_length * np.exp(1j * agents.bodies.heading[rows])

    def tucked(self) -> Ints:
        """Return the rows whose spines are not at their full length."""
        rows = self._agents.mobility.capsules
        return rows[self._tuck[rows] > 0]

    def limit_turns(self, pairs: NeighbourPairs) -> None:
        """Take back this tick's turn of each body that it would swing deep into another."""
        agents, heading = self._agents, self._agents.bodies.heading
        pairs = pairs.symmetric()
        pairs = pairs.where((agents.spine[pairs.first] != 0) & ~agents.mobility.is_vehicle[pairs.first])
        own, other = pairs.first, pairs.second
        turned = length(agents.spine[own]) * np.exp(1j * heading[own])
        apart = length(
            between_spines(agents.position[other] - agents.position[own], turned, agents.spine[other])
        )
        limit = np.minimum(TURN_ROOM * pairs.contact_distance, pairs.distance - 1e-4 * pairs.contact_distance)
        rows = own[apart < limit]
        heading[rows] = np.angle(agents.spine[rows])
        agents.manoeuvring[rows] = False
        self._hemmed_time[rows] += DT
        self._hemmed_time[agents.walking | np.isnan(agents.facing)] = 0
        agents.facing[rows[self._hemmed_time[rows] > TURN_PATIENCE]] = np.nan

    def note_overlaps(self, pairs: NeighbourPairs) -> None:
        half_length = self._agents.mobility.half_length
        deep: Bools = pairs.distance < SQUEEZED * pairs.contact_distance
        deep &= half_length[pairs.first] + half_length[pairs.second] > 0
        self.squeezed[:] = False
        self.squeezed[pairs.first[deep]] = self.squeezed[pairs.second[deep]] = True

    def keep_off_walls(self, velocity: Points) -> None:
        """Correct, in place, the velocities that would leave a nose or a tail in a wall."""
        agents, rows = self._agents, self._agents.mobility.capsules
        if not len(rows := rows[agents.movable[rows] & ~agents.mobility.is_vehicle[rows]]):
            return
        units, radius = agents.bodies.cylinders(np.tile(rows, 2)), agents.bodies.radius[rows]
        centre = agents.position[rows] + velocity[rows] * DT
        ends = np.concatenate([centre + agents.spine[rows], centre - agents.spine[rows]])
        distance, normal = self._navigator.among(units.medium).clearance(
            to_pairs(ends), units.radius, units.z, units.height
        )
        depth = np.maximum((1 - WALL_SLACK) * units.radius - distance, 0)
        push = (to_points(normal) * depth).reshape(2, -1).sum(axis=0)
        if not (pushed := length(push) > WALL_SLACK * radius).any():
            return
        rows, push, radius = rows[pushed], push[pushed], radius[pushed]
        velocity[rows] = clamp_length(velocity[rows] + push * (WALL_CORRECTION / DT), agents.pace[rows])
        # A goal that is too near the wall for this body moves to where the body gets.
        to_goal = agents.goal[rows] - agents.position[rows]
        near = length(to_goal) < length(agents.spine[rows]) + GOAL_SLACK * radius
        near &= (dot(to_goal, push) <= 0) & (agents.distance_beyond[rows] == 0)
        rows = rows[near | ~agents.walking[rows]]
        agents.goal[rows] = agents.steer_target[rows] = agents.position[rows] + velocity[rows] * DT
