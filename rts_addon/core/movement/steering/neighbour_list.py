"""A Verlet neighbour list: the pairs of nearby units, found once and reused for several ticks.

The search radius includes a skin, and the list is rebuilt when some unit may have moved further than its
skin.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.clock import DT
from ...base.geometry2d import Points
from ...base.unit_table import UnitState, per_unit
from ..common.agent_state import AgentState
from ..common.broad_phase import SIZE_RATIO, overlapping_pairs
from ..common.capsules import between_spines
from ..common.settings import MovementSettings
from ..common.vectors import length
from .pairs import NeighbourPairs

REUSE_TICKS = 6  # how long a list should last at full pace
MAX_SPEED_FACTOR = 1.2  # factor on its pace that no unit exceeds, however it is pushed
GOLDEN_ANGLE = 2.399963229728653
STEERING_MARGIN = 0.25  # how far steering looks beyond the separation distance, in contact distances
MIN_SKIN, MAX_SKIN = 0.5, 2.0  # radii; the maximum is in addition to one step


class NeighbourList(UnitState):
    """Keeps the list of nearby pairs, and gives each tick's pairs to steering and the contact solver."""

    _skin = per_unit(0.0)  # how far each may move before the lists are stale

    def __init__(self, agents: AgentState) -> None:
        agents.table.attach(self)
        self._agents = agents
        self._built_at: Points | None = None
        # With `second`, all pairs within the look-ahead distance. Some units may have died since.
        self.first: Ints = np.zeros(0, np.intp)
        self.second: Ints = self.first
        self._near_first: Ints = self.first  # pairs that may come close before the next rebuild
        self._near_second: Ints = self.first
        self._contact_distance: Floats = np.zeros(0)  # of each near pair
        self._long_pairs: Ints = self.first  # indices of the near pairs that have a capsule
        self._contact_range, self._steering_range = np.zeros(0), np.zeros(0)
        self._measured: tuple[Points, Floats] | None = None  # near pairs' offsets and distances
        self._steering_pairs: NeighbourPairs | None = None
        self.builds = 0

    def invalidate(self) -> None:
        self._built_at = None

    def drop_non_solid(self) -> None:
        """Drop the pairs with a body that is no longer solid, which is faster than a rebuild."""
        solid = self._agents.bodies.solid
        gone = ~(solid[self._near_first] & solid[self._near_second])
        self._steering_range[gone] = self._contact_range[gone] = 0

    def update(self, settings: MovementSettings) -> None:
        """Rebuild the list if it is stale, and measure the near pairs."""
        agents = self._agents
        max_step = agents.pace * (MAX_SPEED_FACTOR * DT)
        if self._built_at is None or (length(agents.position - self._built_at) + max_step > self._skin).any():
            self._rebuild(settings)
        offset = agents.position[self._near_second]
        offset -= agents.position[self._near_first]
        if len(long := self._long_pairs):
            spines = agents.spine[self._near_first[long]], agents.spine[self._near_second[long]]
            offset[long] = between_spines(offset[long], *spines)
        self._measured, self._steering_pairs = (offset, length(offset)), None

    def in_contact_range(self) -> NeighbourPairs:
        """Return the pairs that are within their separation distance, or could touch in this tick."""
        return self._within(self._contact_range)

    def in_steering_range(self) -> NeighbourPairs:
        """Return the pairs that steering considers: those in contact range, and a few more."""
        self._steering_pairs = self._steering_pairs or self._within(self._steering_range)
        return self._steering_pairs

    def end_tick(self) -> None:
        """Free this tick's measurements, so that a copy of the world does not carry them."""
        self._measured = self._steering_pairs = None

    def _within(self, limit: Floats) -> NeighbourPairs:
        assert self._measured
        agents, (offset, distance) = self._agents, self._measured
        list_index = (distance < limit).nonzero()[0]
        first, second = self._near_first[list_index], self._near_second[list_index]
        if not agents.all_collide:
            kept = agents.bodies.collide(first, second).nonzero()[0]
            list_index, first, second = list_index[kept], first[kept], second[kept]
        if not agents.is_level:
            kept = agents.bodies.on_one_floor(first, second).nonzero()[0]
            list_index, first, second = list_index[kept], first[kept], second[kept]
        distance = distance[list_index]
        normal = _normals(first, second, offset[list_index], distance)
        return NeighbourPairs(first, second, normal, distance, self._contact_distance[list_index], list_index)

    def _rebuild(self, settings: MovementSettings) -> None:
        agents = self._agents
        radius = agents.bodies.radius
        self._built_at, self.builds = agents.position.copy(), self.builds + 1
        max_step = agents.pace * (MAX_SPEED_FACTOR * DT)
        self._skin = np.clip(REUSE_TICKS * max_step, MIN_SKIN * radius, MAX_SKIN * radius + max_step)
        near = radius * settings.separation_distance + self._skin
        far = np.maximum(near, radius * (1 + settings.look_ahead / 2))
        mobility = agents.mobility
        if len(rows := mobility.capsules):
            near[rows] += mobility.half_length[rows]
            far[rows] += mobility.half_length[rows]
        if len(rows := mobility.vehicles):  # they look a length further, since they cannot step aside
            far[rows] += 2 * (radius + mobility.half_length)[rows]
        solid = agents.bodies.solid.nonzero()[0]
        # More than this cannot stand in a strip's window without overlapping, even at the smallest size.
        most = int(2.4 * (SIZE_RATIO * (far / radius).max(initial=1)) ** 2)
        first, second, distance = overlapping_pairs(agents.position[solid], far[solid], most)
        if len(solid) < agents.count:
            first, second = solid[first], solid[second]
        level = slice(None) if agents.is_level else agents.bodies.on_one_floor(first, second)
        self.first, self.second = first[level], second[level]
        kept = (distance < 2 * near.max(initial=0)).nonzero()[0]  # a cheap first filter, with no gather
        first, second = first[kept], second[kept]
        kept = (distance[kept] < near[first] + near[second]).nonzero()[0]
        self._near_first, self._near_second = first, second = first[kept], second[kept]
        self._long_pairs = first[:0]
        if len(mobility.capsules):
            self._long_pairs = np.flatnonzero(mobility.half_length[first] + mobility.half_length[second])
        # A slow unit may speed up before the next rebuild.
        max_step = np.maximum(max_step, agents.bodies.speed * (MAX_SPEED_FACTOR * DT))
        self._contact_distance, max_steps = radius[first] + radius[second], max_step[first] + max_step[second]
        self._contact_range = np.maximum(
            self._contact_distance * settings.separation_distance, self._contact_distance + max_steps
        )
        self._steering_range = (
            self._contact_distance * (settings.separation_distance + STEERING_MARGIN) + max_steps
        )


def _normals(first: Ints, second: Ints, offset: Points, distance: Floats) -> Points:
    if distance.min(initial=1):
        return offset * (1 / distance)
    # Coincident units part along golden-angle directions, which spreads any number of them evenly.
    spread = np.exp(1j * GOLDEN_ANGLE * second) - np.exp(1j * GOLDEN_ANGLE * first)
    offset = np.where(distance > 0, offset, spread)
    return offset / length(offset)
