"""Gives every unit its z: that of its floor, of the water, or of its flight over the skyline.

A flyer looks along its course for as far as it gets in a moment. It starts to climb in time for what it sees
there, and slows down where it could not climb fast enough.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import Points
from ...base.unit_table import per_unit
from ...navigation.geometry.level import Medium
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.narrowing import NarrowState
from ..common.vectors import TINY, clamp_length, length, normalize_or_zero

LOOK_AHEAD = np.linspace(0, 1.5, 7)[:, None]  # seconds of flight; the stretches between them are measured
CLIMB_SPEED = 0.7  # share of its speed
PLANNED_CLIMB = 0.7  # share of that on which it counts
SETTLING_TIME = 0.3  # seconds
CLIMB_SMOOTHING = 0.25  # share of a change in the rate of climb that is applied per tick
LEAST_ALTITUDE = 0.5  # share of its altitude that it has to have before it flies over something
FALL_TIME = 0.7  # seconds in which a dead flyer drops by its altitude
SETTLED = 1e-4  # share of its altitude


class Elevation(NarrowState):
    """Writes the z of the bodies, and the altitude of flyers."""

    _climb = per_unit(0.0)  # a flyer's vertical speed
    _wanted_altitude = per_unit(0.0)
    _wanted_z = per_unit(0.0)  # which sinks only slowly, so that a thin wall is not forgotten at once
    _speed_limit = per_unit(np.inf)  # that leaves it the time to climb
    _hovering = per_unit(False)  # it is at rest at its height, and nothing need be measured

    def __init__(self, agents: AgentState, navigator: Navigator) -> None:
        agents.table.attach(self)
        self._agents, self._navigator = agents, navigator

    def inputs(self) -> tuple[str, ...]:
        return ("_speed_limit",)

    def outputs(self) -> tuple[str, ...]:
        return ()

    def wake(self) -> None:
        """Have hovering flyers measure again, since the level or their altitudes have changed."""
        self._hovering[:] = False

    def place(self, rows: Ints) -> None:
        """Put units on the floor that is nearest to their z, on the water, or at their altitude."""
        agents, mobility = self._agents, self._agents.mobility
        for medium in (Medium.LAND, Medium.WATER):
            if len(own := rows[mobility.medium[rows] == medium]):
                ground = self._navigator.within(medium).ground
                agents.bodies.z[own], speeds = ground.stand_at(agents.position[own], agents.bodies.z[own])
                agents.set_ground_speed(own, speeds)
        mobility.altitude[rows] = 0
        if len(rows := rows[mobility.flies[rows]]):
            here = agents.position[rows]
            top = self._navigator.skyline.top_along(here, here, agents.bodies.radius[rows])
            z = top + mobility.cruising_altitude[rows] * agents.bodies.solid[rows]
            agents.bodies.z[rows] = self._wanted_z[rows] = z
            mobility.altitude[rows], self._climb[rows] = z - self._navigator.ground.top_at(here), 0
            agents.set_ground_speed(rows, 1.0)

    def follow_ground(self, moved: Points | Bools) -> None:
        """Keep the units that have just `moved` on their floors, or on the water."""
        agents, mobility = self._agents, self._agents.mobility
        for medium in (Medium.LAND, Medium.WATER) if len(mobility.afloat) else (Medium.LAND,):
            ground = self._navigator.within(medium).ground
            if ground.is_level and not ground.has_speeds:
                continue
            rows = moved.nonzero()[0]
            if len(rows := rows if mobility.all_on_land else rows[mobility.medium[rows] == medium]):
                agents.bodies.z[rows], speeds = ground.step_to(agents.position[rows], agents.bodies.z[rows])
                if ground.has_speeds:
                    agents.set_ground_speed(rows, speeds)

    def hold_back_flyers(self, velocity: Points) -> None:
        """Slow, in place, the flyers that have yet to climb over what lies ahead."""
        agents, rows = self._agents, self._agents.mobility.flyers
        if len(rows := rows[length(velocity[rows]) > self._speed_limit[rows]]):
            velocity[rows] = clamp_length(velocity[rows], self._speed_limit[rows])
            agents.manoeuvring[rows], agents.stall_time[rows] = True, 0

    def fly(self) -> Ints:
        """Let the flyers climb or sink for one tick, and the dead ones fall. Return all that did so."""
        agents, bodies, rows = self._agents, self._agents.bodies, self._agents.mobility.flyers
        altitude = np.minimum(agents.mobility.cruising_altitude[rows], agents.mobility.diving_to[rows])
        self._hovering[rows] &= altitude == self._wanted_altitude[rows]
        self._wanted_altitude[rows] = altitude
        self._hovering[rows] &= (agents.velocity[rows] == 0) & ~agents.walking[rows]
        if not len(rows := rows[~self._hovering[rows]]):
            return rows
        altitude, z, alive = self._wanted_altitude[rows], bodies.z[rows], bodies.solid[rows]
        top_speed = CLIMB_SPEED * np.where(bodies.speed[rows] > 0, bodies.speed[rows], altitude)
        under, wanted = self._survey(rows, altitude, top_speed)
        self._wanted_z[rows] = held = np.maximum(wanted, self._wanted_z[rows] - top_speed * DT)
        climb, rate = self._climb[rows], ((held - z) / SETTLING_TIME).clip(-top_speed, top_speed)
        gravity = 2 * altitude / FALL_TIME**2
        climb = np.where(alive, climb + (rate - climb) * CLIMB_SMOOTHING, climb - gravity * DT)
        z = np.maximum(z + climb * DT, np.minimum(under, z))
        rests = np.where(alive, np.abs(wanted - z) + np.abs(climb) < SETTLED * altitude, z <= under)
        bodies.z[rows], self._climb[rows], self._hovering[rows] = z, climb * ~rests, rests
        agents.mobility.altitude[rows] = z - self._navigator.ground.top_at(agents.position[rows])
        return rows

    def _survey(self, rows: Ints, altitude: Floats, climb_speed: Floats) -> tuple[Floats, Floats]:
        """Set each flyer's speed limit. Return the top of what is under it, and the z that it should have."""
        agents = self._agents
        ahead = (agents.steer_target[rows] - agents.position[rows]) * agents.walking[rows]
        distance = np.minimum(LOOK_AHEAD * agents.pace[rows], length(ahead))
        points = agents.position[rows] + normalize_or_zero(ahead) * distance
        radius = np.tile(agents.bodies.radius[rows] + agents.mobility.half_length[rows], len(points) - 1)
        top = self._navigator.skyline.top_along(points[:-1].ravel(), points[1:].ravel(), radius)
        top = top.reshape(-1, len(rows))
        rise = top + LEAST_ALTITUDE * altitude - agents.bodies.z[rows]
        limits = np.where(rise > 0, distance[:-1] * climb_speed / (np.abs(rise) + TINY), np.inf)
        self._speed_limit[rows] = limits.min(axis=0)
        wanted = (top - PLANNED_CLIMB * climb_speed * LOOK_AHEAD[:-1]).max(axis=0)
        # What it has to slow down for, it climbs for at once.
        wanted = np.maximum(wanted, np.where(limits < agents.pace[rows], top, -np.inf).max(axis=0))
        return top[0], wanted + altitude
