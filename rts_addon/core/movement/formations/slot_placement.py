"""Places a formation's slots on the ground, clear of obstacles and of the spots that other units hold."""

import cmath
import math

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, to_pairs
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.bodies import Bodies, Cylinders
from ..common.broad_phase import pairs_between
from ..common.mobility import Mobility
from ..common.move_request import MoveRequest
from ..common.navigator_queries import Corners, corners_of, heights_after
from ..common.settings import MovementSettings
from ..common.vectors import length
from .group_path import GroupPath
from .shapes import FORMATIONS, circle, deepened
from .slot_assignment import assign_slots

SIZE_CLASS_RATIO = 1.25  # units whose radii are within this ratio get the same slot width, and can swap slots
MIN_MOVE = 0.1  # slot widths; a group that moves less keeps its mean heading
MARGIN = 1.1  # between a slot and another unit's spot, as a factor on the contact distance
HALF = 0.49  # of a slot width; just under, so that rounding does not make lattice neighbours overlap
PROBES = np.outer([0.8, 0.3], np.exp(1j * math.tau * np.arange(8) / 8)).ravel()  # in formation radii
PROBES_PER_POINT = 3  # the nearest probes are tried for each point that is hidden from the centre
SPARES_PER_MEMBER = 12  # lattice points that may be tried for each member
MIN_BATCH = 64
SWING = 0.25  # share of its spine that a long body on legs has as extra room to its sides


def spacing(settings: MovementSettings) -> float:
    """Return the slot spacing in effect. Units could not hold slots closer than the separation distance."""
    return max(settings.formation_spacing, settings.separation_distance)


def swing(mobility: Mobility, rows: Ints) -> Floats:
    """Return the extra room that each long body has to either side. A vehicle can turn round in its slot."""
    return np.where(mobility.is_vehicle[rows], 1, SWING) * mobility.half_length[rows]


def slot_widths(bodies: Bodies, rows: Ints, settings: MovementSettings) -> Floats:
    """Return the width that each unit takes up in a formation. Units of one size class get the same."""
    radius = bodies.radius[rows] + swing(bodies.mobility, rows) / spacing(settings)
    largest_alike = np.zeros(len(radius))
    left = np.ones(len(radius), bool)
    while left.any():
        largest = radius[left].max()
        largest_alike[left] = largest
        left &= radius * SIZE_CLASS_RATIO < largest
    return 2 * largest_alike * spacing(settings)


def extra_depths(bodies: Bodies, rows: Ints, slot_width: Floats) -> Floats:
    """Return how much deeper than wide each slot is. Those of one width get the same, so they can swap."""
    mobility, extra = bodies.mobility, np.zeros(len(rows))
    if len(mobility.capsules):
        needed = 2 * (mobility.half_length[rows] - swing(mobility, rows))
        for width in set(slot_width.tolist()):
            extra[slot_width == width] = needed[slot_width == width].max()
    return extra


def formation_side(slot_width: Floats) -> float:
    """Return the side of a square that holds all the slots."""
    return math.sqrt((slot_width**2).sum())


def final_direction(order: MoveRequest, corners: Points, slot_width: Floats, heading: Floats) -> complex:
    """Return the direction that the formation faces: as ordered, or along the last stretch of its path."""
    if order.facing is not None:
        return cmath.rect(1, order.facing)
    if abs(corners[-1] - corners[0]) < MIN_MOVE * slot_width.min():
        return cmath.rect(1, cmath.phase(np.exp(1j * heading).sum()))
    path = GroupPath(corners, turn_length=0)
    before = path.centre(np.array([max(path.length - formation_side(slot_width) / 2, 0)]))[0]
    return cmath.rect(1, cmath.phase(corners[-1] - before))


def local_slots(
    order: MoveRequest, position: Points, slot_width: Floats, extra_depth: Floats, front: complex
) -> Points:
    """Return unassigned slots about the formation's centre, with the front towards +x."""
    shape, local = FORMATIONS[order.formation], position * np.conj(front)
    if shape is circle:  # it has no ranks to draw apart
        slots = shape(local, slot_width + extra_depth, order.width)
    else:
        slots = deepened(shape(local, slot_width, order.width), extra_depth)
    return slots - slots.mean()


class SlotPlacer:
    """Fits one group's formation to the ground round its target, moving the slots that are blocked."""

    def __init__(
        self,
        agents: AgentState,
        navigator: Navigator,
        rows: Ints,
        centre: tuple[complex, float],
        front: complex,
    ) -> None:
        """`centre` is a point and its z."""
        self._navigator, (self._centre, self._z), self._front = navigator, centre, front
        self._height = float(agents.bodies.height[rows].max())
        self._position, self._radius = agents.position[rows], agents.bodies.radius[rows]
        mobility, self._bodies, self._rows = agents.mobility, agents.bodies, rows
        self._half_length = mobility.half_length[rows]
        others = agents.bodies.solid & (mobility.medium == mobility.medium[rows[0]])
        others[rows] = False
        if navigator.has_floors:
            rise = np.abs(np.where(np.isnan(agents.goal_z), agents.bodies.z, agents.goal_z) - self._z)
            others &= rise < self._height
        self._occupied, self._occupied_radius = (
            agents.goal[others],
            (agents.bodies.radius + mobility.half_length)[others],
        )

    def place(self, order: MoveRequest, slot_width: Floats) -> Corners:
        """Return the slot of each unit."""
        extra = extra_depths(self._bodies, self._rows, slot_width)
        slots = self._centre + self._front * local_slots(
            order, self._position, slot_width, extra, self._front
        )
        extent = float(np.abs(slots - self._centre).max() + slot_width.max())
        good = self._usable(slots, self._radius, self._half_length, extent)
        for size in sorted(set((slot_width + extra)[~good].tolist()), reverse=True):
            self._move_to_spares(slots, good, slot_width + extra, size, extent)
        z = self._heights_by_path(slots, self._radius, extent) if self._navigator.has_floors else np.nan
        slots_on_floors = corners_of(slots, np.where(np.isnan(z), self._z, z))
        return slots_on_floors[assign_slots(self._position, slots, slot_width)]

    def _move_to_spares(
        self, slots: Points, good: Bools, slot_width: Floats, size: float, extent: float
    ) -> None:
        """Move the bad slots of one size to the free points of the formation's lattice nearest the centre."""
        rows = np.flatnonzero(~good & (slot_width == size))
        radius, half_length = (each[slot_width == size].max() for each in (self._radius, self._half_length))
        spares = self._lattice(slots[rows[0]], size, SPARES_PER_MEMBER * len(slot_width) + MIN_BATCH)
        tried = 0
        while len(rows) and tried < len(spares):
            batch = spares[tried : tried + max(len(slot_width), tried // 2, MIN_BATCH)]
            tried += len(batch)
            batch = batch[
                _clear_of(batch, np.full(len(batch), HALF * size), slots[good], HALF * slot_width[good])
            ]
            shapes = np.full(len(batch), radius), np.full(len(batch), half_length)
            batch = batch[self._usable(batch, *shapes, extent)][: len(rows)]
            filled, rows = rows[: len(batch)], rows[len(batch) :]
            slots[filled], good[filled] = batch, True
        slots[rows] = self._centre  # there is no room for these: they get as near as they can

    def _lattice(self, through: complex, step: float, count: float) -> Points:
        """Return about `count` points of a square lattice round the centre, the nearest first."""
        half = math.ceil(math.sqrt(count) / 2) + 1
        steps = np.arange(-half, half + 1)
        local = (through - self._centre) / (step * self._front)
        lattice = (steps[:, None] + 1j * steps).ravel() + complex(local.real % 1, local.imag % 1)
        return self._centre + step * self._front * lattice[np.argsort(np.abs(lattice), kind="stable")]

    def _usable(self, points: Points, radius: Floats, half_length: Floats, extent: float) -> Bools:
        if len(points) == 0:
            return np.zeros(0, bool)
        bound = radius + half_length
        reach = length(points - self._centre).max() + MARGIN * (bound.max() + self._occupied_radius)
        near = length(self._occupied - self._centre) < reach
        usable = _clear_of(points, MARGIN * bound, self._occupied[near], MARGIN * self._occupied_radius[near])
        tails, noses = (to_pairs(points + end * half_length * self._front) for end in (-1, 1))
        usable &= self._navigator.in_sight(tails, noses, radius, height=self._height)  # the body fits there
        usable[usable] = ~np.isnan(self._heights_by_path(points[usable], radius[usable], extent))
        return usable

    def _heights_by_path(self, points: Points, radius: Floats, extent: float) -> Floats:
        """Return the z of each point that is at most one turn from the centre, and else NaN.

        Such a point may be behind a rock, but not behind a wall or below a ledge.
        """
        z = self._heights_from(np.full(len(points), self._centre), self._z, points, radius)
        if not len(hidden := np.flatnonzero(np.isnan(z))):
            return z
        probes = self._centre + self._front * extent * PROBES
        starts, least = np.full(len(probes), self._centre), np.full(len(probes), radius.min())
        probe_z = self._heights_from(starts, self._z, probes, least)
        probes, probe_z = probes[~np.isnan(probe_z)], probe_z[~np.isnan(probe_z)]
        by_distance = np.argsort(length(probes[:, None] - points[hidden]), axis=0, kind="stable")
        for nearest in by_distance[:PROBES_PER_POINT]:
            left = np.isnan(z[hidden])
            rows, probe = hidden[left], nearest[left]
            z[rows] = self._heights_from(probes[probe], probe_z[probe], points[rows], radius[rows])
        return z

    def _heights_from(self, starts: Points, z: Floats | float, ends: Points, radius: Floats) -> Floats:
        units = Cylinders.alike(len(radius), radius, self._height, z)
        return heights_after(self._navigator, starts, ends, units)


def _clear_of(points: Points, reach: Floats, others: Points, other_reach: Floats) -> Bools:
    clear = np.ones(len(points), bool)
    clear[pairs_between(points, reach, others, other_reach)[0]] = False
    return clear
