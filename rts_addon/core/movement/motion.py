"""One tick of motion: from each unit's steering target to its new position and heading.

All of it runs on the arrays of the units that are awake (see `sleep.py`).
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import NO_ROWS, Bools, Ints, all_of
from ..base.clock import DT
from ..base.geometry2d import to_points
from ..navigation.navigator import Navigator
from .common.agent_state import AgentState
from .common.settings import MovementSettings
from .common.vectors import NO_VECTOR, length
from .locomotion.constraints import MotionConstraints
from .steering.arrival import ArrivalMonitor
from .steering.model import SteeringAgents, SteeringModel
from .steering.neighbour_list import NeighbourList
from .steering.pairs import NeighbourPairs
from .steering.separation import separation
from .steering.stuck_detector import StuckDetector
from .steering.wall_collision import WallCollider

_TICK = np.array(DT, complex)  # seconds, in the form that numpy multiplies points by soonest


class MotionOutcome(NamedTuple):
    """What a tick of motion leaves for paths and sleep to act on."""

    # Rows of the unit table.
    escaping: Ints  # they are walking out of a wall
    arrived: Ints
    returning: Ints  # they are due to walk back to their spots
    # By index among the units that are awake.
    active: Bools  # it has done something, or has something left to do
    contacts: NeighbourPairs


class MotionPipeline:
    """Runs steering, turning, collision response and arrival, in that order."""

    def __init__(self, agents: AgentState, neighbours: NeighbourList, navigator: Navigator) -> None:
        self._agents, self._neighbours = agents, neighbours
        self.walls = WallCollider(agents, navigator)
        self.view = SteeringAgents(agents, neighbours, navigator)
        self.constraints = MotionConstraints(agents, neighbours, self.walls, navigator)
        self._arrival = ArrivalMonitor(agents, neighbours)
        self._stuck = StuckDetector(agents, neighbours)
        self._has_new_bodies = True

    def refresh(self) -> None:
        """Take in new or changed bodies, or new ground."""
        self.constraints.refresh()
        self._has_new_bodies = True

    def step(self, model: SteeringModel, settings: MovementSettings, tick: int) -> MotionOutcome:
        agents, view, constraints = self._agents, self.view, self.constraints
        self.walls.update()
        constraints.long_bodies.update_spines()
        self._neighbours.update(settings)
        pairs = self._neighbours.in_contact_range()
        agents.goal_distance = length(agents.goal - agents.position) / agents.bodies.radius
        view.settings = settings
        if self._has_new_bodies or model.needs_separation():
            view.push, self._has_new_bodies = separation(agents, pairs, settings), False
        view.steered = to_points(model.velocity()) * agents.movable
        agents.velocity = constraints.apply(view.steered, pairs, settings, model.solves_contacts, tick)
        agents.velocity += NO_VECTOR  # turns a negative zero into the plain one that a sleeper has
        agents.position += agents.velocity * _TICK
        constraints.elevation.follow_ground(agents.velocity)
        if len(escaping := self.walls.embedded):
            escaping = escaping[agents.velocity[escaping] != 0]
            agents.stop(escaping[~agents.travelling[escaping]])
        if len(agents.mobility.vehicles):
            constraints.drive.park()
        active = agents.walking | agents.travelling
        gives_up = self._stuck.update(tick)
        arrived = self._arrival.end_walks(gives_up)
        returning = NO_ROWS if gives_up is None else self._arrival.units_to_return(settings)
        self._mark_unsettled(active)
        self._neighbours.end_tick()
        return MotionOutcome(agents.row[escaping], agents.row[arrived], agents.row[returning], active, pairs)

    def _mark_unsettled(self, marked: Bools) -> None:
        """Mark the units that stand, but that further ticks would not leave as they are."""
        agents = self._agents
        if not all_of(marked):
            marked |= np.logical_or(agents.velocity, self.view.steered) | ~np.isnan(agents.facing)
            marked |= agents.displaced | agents.giving_way | agents.queue_head
            self.constraints.mark_unsettled(marked)
