"""A Verlet neighbour list: the pairs of nearby units, found once and reused for several ticks.

The search radius includes a skin, and the units are surveyed again when one may have moved further than its
skin. The pairs follow from the last survey alone, so listing them again for other units that are awake gives
the same pairs in the same order.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, all_of, any_of, largest
from ...base.clock import DT
from ...base.geometry2d import Points
from ...base.unit_table import UnitState, per_unit
from ..common.agent_state import AgentState
from ..common.broad_phase import BRUTE_FORCE_LIMIT, SIZE_RATIO, overlapping_pairs, size_classes
from ..common.capsules import between_spines
from ..common.settings import MovementSettings
from ..common.vectors import length
from .pairs import NO_PAIRS, NeighbourPairs

REUSE_TICKS = 6  # how long a list should last at full pace; with more, oncoming units are seen too late
MAX_SPEED_FACTOR = 1.2  # factor on its pace that no unit exceeds, however it is pushed
GOLDEN_ANGLE = 2.399963229728653
STEERING_MARGIN = 0.25  # how far steering looks beyond the separation distance, in contact distances
MIN_SKIN, MAX_SKIN = 0.5, 2.0  # radii; the maximum is in addition to one step


class NeighbourList(UnitState):
    """Keeps the list of nearby pairs, and gives each tick's pairs to steering and the contact solver."""

    # Each unit at the last survey.
    _position = per_unit(0j)
    _z = per_unit(0.0)
    _skin = per_unit(0.0)  # how far it may move before the lists are stale
    _near = per_unit(0.0)  # two units may come close if they are within the sum of these
    _far = per_unit(0.0)  # the same for the look-ahead. It is 0 for one that is not solid, or cruises
    _max_step = per_unit(0.0)

    def __init__(self, agents: AgentState) -> None:
        agents.table.attach(self)
        self._agents = agents
        self._is_surveyed = False
        self._rows: Ints | None = None  # whose pairs are listed
        self.longest_reach = 0.0
        self._sizes: list[float] | None = None
        self._most = 0  # candidates of one unit
        # With `second`, all pairs within the look-ahead distance. Some units may have died since.
        self.first: Ints = np.zeros(0, np.intp)
        self.second: Ints = self.first
        self._near_first: Ints = self.first  # pairs that may come close before the next survey
        self._near_second: Ints = self.first
        self._contact_distance: Floats = np.zeros(0)  # of each near pair
        self._long_pairs: Ints = self.first  # indices of the near pairs that have a capsule
        self._contact_range, self._steering_range = np.zeros(0), np.zeros(0)
        self._measured: tuple[Points, Floats] | None = None  # near pairs' offsets and distances
        self._steering_pairs: NeighbourPairs | None = None
        self.builds = 0

    def invalidate(self) -> None:
        self._is_surveyed, self._rows = False, None

    def unlist(self) -> None:
        """Have the next update list the pairs again, for the units that are awake then."""
        self._rows = None

    def drop_non_solid(self) -> None:
        """Drop the pairs with a body that is no longer solid, which is faster than a survey."""
        if self._rows is not None:
            self._drop(~self._agents.bodies.solid[self._rows])

    def _drop(self, units: Bools) -> None:
        gone = units[self._near_first] | units[self._near_second]
        self._steering_range[gone] = self._contact_range[gone] = 0

    def is_stale(self, rows: Ints | slice) -> bool:
        """Whether one of these units may leave its skin in this tick."""
        moved = length(self._agents.position[rows] - self._position[rows])
        moved += self._agents.pace[rows] * (MAX_SPEED_FACTOR * DT)
        return not self._is_surveyed or any_of(moved > self._skin[rows])

    def survey(self, rows: Ints | slice, settings: MovementSettings) -> None:
        """Note where these units are and how far they reach. No other may have changed since the last."""
        agents, bodies, mobility = self._agents, self._agents.bodies, self._agents.mobility
        radius, max_step = bodies.radius[rows], agents.pace[rows] * (MAX_SPEED_FACTOR * DT)
        self._position[rows], self._z[rows] = agents.position[rows], bodies.z[rows]
        skin = np.minimum(np.maximum(REUSE_TICKS * max_step, MIN_SKIN * radius), MAX_SKIN * radius + max_step)
        near = radius * settings.separation_distance + skin
        far = np.maximum(near, radius * (1 + settings.look_ahead / 2))
        if len(mobility.capsules) or len(mobility.vehicles):
            half_length = mobility.half_length[rows]
            near += half_length
            # Vehicles look a length further, since they cannot step aside.
            far += half_length + 2 * (radius + half_length) * mobility.is_vehicle[rows]
        listed = bodies.solid & ~agents.cruising
        self._skin[rows], self._near[rows], self._far[rows] = skin, near, far * listed[rows]
        # A slow unit may speed up before the next survey.
        self._max_step[rows] = np.maximum(max_step, bodies.speed[rows] * (MAX_SPEED_FACTOR * DT))
        sizes = size_classes(self._far)
        self.longest_reach = max(sizes, default=0.0)
        self._sizes = sizes if np.count_nonzero(listed) > BRUTE_FORCE_LIMIT else None
        # More than this cannot stand in a strip's window without overlapping, even at the smallest size.
        in_radii = SIZE_RATIO * max(largest(self._far / bodies.radius), 1)
        in_radii = min(in_radii, 1 + self.longest_reach / bodies.radius.min(initial=np.inf))
        self._most = int(2.4 * in_radii**2)
        self._is_surveyed = True

    def update(self, settings: MovementSettings) -> None:
        """Measure the near pairs of the units that are awake."""
        agents = self._agents
        if self._rows is None:
            self._list(settings)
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
        if self._steering_pairs is None:
            self._steering_pairs = self._within(self._steering_range)
        return self._steering_pairs

    def end_tick(self) -> None:
        """Free this tick's measurements, so that a copy of the world does not carry them."""
        self._measured = self._steering_pairs = None

    def _within(self, limit: Floats) -> NeighbourPairs:
        assert self._measured
        agents, (offset, distance) = self._agents, self._measured
        if not len(list_index := (distance < limit).nonzero()[0]):
            return NO_PAIRS
        first, second = self._near_first[list_index], self._near_second[list_index]
        if not (agents.all_collide or all_of(touch := agents.bodies.collide(first, second))):
            kept = touch.nonzero()[0]
            list_index, first, second = list_index[kept], first[kept], second[kept]
        if not (agents.is_level or all_of(level := agents.bodies.on_one_floor(first, second))):
            kept = level.nonzero()[0]
            list_index, first, second = list_index[kept], first[kept], second[kept]
        distance = distance[list_index]
        normal = _normals(agents.row, first, second, offset[list_index], distance)
        return NeighbourPairs(first, second, normal, distance, self._contact_distance[list_index], list_index)

    def _list(self, settings: MovementSettings) -> None:
        agents, bodies, mobility = self._agents, self._agents.bodies, self._agents.mobility
        rows = self._rows = agents.row
        self.builds += 1
        radius, near, far, max_step = bodies.radius, self._near[rows], self._far[rows], self._max_step[rows]
        solid = (far > 0).nonzero()[0]
        first, second, distance = overlapping_pairs(
            self._position[rows[solid]], far[solid], self._most, self._sizes
        )
        if len(solid) < len(rows):
            first, second = solid[first], solid[second]
        level = slice(None) if agents.is_level else bodies.on_one_floor(first, second, self._z[rows])
        self.first, self.second = first[level], second[level]
        kept = (distance < 2 * largest(near)).nonzero()[0]  # a cheap first filter, with no gather
        first, second = first[kept], second[kept]
        kept = (distance[kept] < near[first] + near[second]).nonzero()[0]
        self._near_first, self._near_second = first, second = first[kept], second[kept]
        self._long_pairs = first[:0]
        if len(mobility.capsules):
            self._long_pairs = np.flatnonzero(mobility.half_length[first] + mobility.half_length[second])
        self._contact_distance, max_steps = radius[first] + radius[second], max_step[first] + max_step[second]
        self._contact_range = np.maximum(
            self._contact_distance * settings.separation_distance, self._contact_distance + max_steps
        )
        self._steering_range = (
            self._contact_distance * (settings.separation_distance + STEERING_MARGIN) + max_steps
        )
        if not all_of(bodies.solid[solid]):
            self._drop(~bodies.solid)


def _normals(row: Ints, first: Ints, second: Ints, offset: Points, distance: Floats) -> Points:
    if np.count_nonzero(distance) == len(distance):
        return offset * np.reciprocal(distance)
    # Coincident units part along golden-angle directions, which spreads any number of them evenly.
    spread = np.exp(1j * GOLDEN_ANGLE * row[second]) - np.exp(1j * GOLDEN_ANGLE * row[first])
    offset = np.where(distance > 0, offset, spread)
    return offset / length(offset)
