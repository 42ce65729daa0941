"""Turns the velocities that steering wants into those that bodies and walls allow."""

import numpy as np

from ...base.arrays import Bools
from ...base.clock import DT
from ...base.geometry2d import Points
from ...navigation.geometry.level import Medium
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.settings import MovementSettings
from ..common.vectors import clamp_length, length
from ..steering.contacts import ContactSolver
from ..steering.facing import FacingController
from ..steering.neighbour_list import NeighbourList
from ..steering.pairs import NeighbourPairs
from ..steering.wall_collision import WallCollider
from .arc_planner import ArcPlanner
from .drive import VehicleDrive
from .elevation import Elevation
from .long_bodies import LongBodies


class MotionConstraints:
    """Applies, in order: acceleration, turning, the vehicles' drive, flight, contacts and walls.

    They come after the steering model, so that they hold whichever model steers.
    """

    def __init__(
        self, agents: AgentState, neighbours: NeighbourList, walls: WallCollider, navigator: Navigator
    ) -> None:
        self._agents, self._walls, self._navigator = agents, walls, navigator
        self._contacts = ContactSolver(agents, walls, neighbours)
        self.facing = FacingController(agents)
        self.long_bodies = LongBodies(agents, navigator)
        self.drive = VehicleDrive(agents, ArcPlanner(agents, neighbours, walls, navigator))
        self.elevation = Elevation(agents, navigator)

    def mark_unsettled(self, marked: Bools) -> None:
        """Mark the units that press on others, or are growing back to their length."""
        marked[self._contacts.pressed] = True
        self._contacts.pressed = self._contacts.pressed[:0]
        if len(self._agents.mobility.capsules):
            marked[self.long_bodies.tucked()] = True
            marked |= self.long_bodies.squeezed

    def refresh(self) -> None:
        """Take in new or changed bodies, or new ground."""
        agents, navigator, mobility = self._agents, self._navigator, self._agents.mobility
        for medium, rows in ((Medium.WATER, mobility.afloat), (Medium.AIR, mobility.flyers)):
            if len(rows):
                navigator.open_medium(medium)
        agents.is_level = navigator.ground.is_level and mobility.all_on_land
        agents.has_floors, agents.manoeuvring[:] = navigator.has_floors, False
        self.long_bodies.reset()
        self.elevation.wake()

    def apply(
        self, steering: Points, pairs: NeighbourPairs, settings: MovementSettings, solid: bool, tick: int
    ) -> Points:
        """Turn the units, and return their velocities. Only `solid` ones keep out of each other."""
        agents, mobility = self._agents, self._agents.mobility
        velocity = self._walls.slide(steering.copy())
        if mobility.all_plain:
            self.facing.turn(velocity, settings)
            if solid:
                velocity = self._contacts.resolve(self.facing.limit_by_heading(velocity), pairs)
            return self._walls.confine(velocity)
        heavy, vehicles = mobility.heavy, mobility.vehicles
        top_speed = length(agents.velocity[heavy]) + mobility.acceleration[heavy] * DT
        velocity[heavy] = clamp_length(velocity[heavy], top_speed)
        self.facing.turn(velocity, settings)
        if len(mobility.capsules):
            self.long_bodies.limit_turns(pairs)
        if solid:
            velocity = self.facing.limit_by_heading(velocity)
        if len(vehicles):
            velocity[vehicles] = self.drive.drive(steering, tick)
        driven = velocity[vehicles]
        self.elevation.hold_back_flyers(velocity)
        if solid:
            velocity = self._contacts.resolve(velocity, pairs)
        if len(mobility.capsules):
            self.long_bodies.note_overlaps(pairs)
            self.long_bodies.keep_off_walls(velocity)
        velocity = self._walls.confine(velocity)
        # Only a vehicle that stands in a wall is moved by anything but its drive.
        free = ~np.isin(vehicles, self._walls.embedded) if len(self._walls.embedded) else slice(None)
        velocity[vehicles[free]] = driven[free]
        return velocity
