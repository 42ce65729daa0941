"""Placing a formation on the ground, clear of obstacles and of the spots that other units hold."""

import cmath
import math

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..navigation.navigator import Navigator
from ..plane import Points, to_pairs
from .assignment import assign
from .formations import FORMATIONS
from .orders import March
from .proximity import pairs_between
from .road import Road
from .search import in_sight
from .settings import MovementSettings
from .vectors import length
from .walkers import Walkers

SAME_SIZE = 1.25  # units whose radii are within this ratio get the same room, and can change places
ON_THE_SPOT = 0.1  # rooms; a group that goes less far keeps its mean heading
BERTH = 1.1  # between a slot and another unit's spot, as a factor on touching
HALF = 0.49  # of a room, so that rounding does not make neighbours on a lattice overlap
LOOKOUTS = np.outer([0.8, 0.3], np.exp(1j * math.tau * np.arange(8) / 8)).ravel()  # in formation radii
LOOKOUTS_ASKED = 3  # the nearest, about each point that the centre does not see
SPARE_AREA = 12  # lattice points that may be tried for each member
LEAST_BATCH = 64


def spacing(settings: MovementSettings) -> float:
    """Slots nearer than the separation distance could not be kept."""
    return max(settings.formation_spacing, settings.separation_distance)


def rooms(radius: Floats, settings: MovementSettings) -> Floats:
    """The width that each unit takes up in a formation."""
    largest_alike = np.zeros(len(radius))
    left = np.ones(len(radius), bool)
    while left.any():
        largest = radius[left].max()
        largest_alike[left] = largest
        left &= radius * SAME_SIZE < largest
    return 2 * largest_alike * spacing(settings)


def breadth(room: Floats) -> float:
    """The side of a square that holds them all."""
    return math.sqrt((room**2).sum())


def final_front(order: March, corners: Points, room: Floats, heading: Floats) -> complex:
    """Where the formation faces: as ordered, or the way it comes in over the last stretch of its path."""
    if order.facing is not None:
        return cmath.rect(1, order.facing)
    if abs(corners[-1] - corners[0]) < ON_THE_SPOT * room.min():
        return cmath.rect(1, cmath.phase(np.exp(1j * heading).sum()))
    road = Road(corners, bend=0)
    before = road.centre(np.array([max(road.length - breadth(room) / 2, 0)]))[0]
    return cmath.rect(1, cmath.phase(corners[-1] - before))


def shape(order: March, position: Points, room: Floats, front: complex) -> Points:
    """A slot for each unit, about the formation's centre, with the front towards +x. Not yet assigned."""
    slots = FORMATIONS[order.formation](position * np.conj(front), room, order.width)
    return slots - slots.mean()


class Site:
    """The ground round a target, as one group sees it."""

    def __init__(
        self, walkers: Walkers, navigator: Navigator, rows: Ints, centre: complex, front: complex
    ) -> None:
        self._navigator, self._centre, self._front = navigator, centre, front
        self._position, self._radius = walkers.position[rows], walkers.bodies.radius[rows]
        others = walkers.bodies.solid.copy()
        others[rows] = False
        self._held, self._held_radius = walkers.goal[others], walkers.bodies.radius[others]

    def place(self, order: March, room: Floats) -> Points:
        """The slot of each unit."""
        slots = self._centre + self._front * shape(order, self._position, room, self._front)
        extent = float(np.abs(slots - self._centre).max() + room.max())
        good = self._usable(slots, self._radius, extent)
        for size in sorted(set(room[~good].tolist()), reverse=True):
            self._move_to_spares(slots, good, room, size, extent)
        return slots[assign(self._position, slots, room)]

    def _move_to_spares(self, slots: Points, good: Bools, room: Floats, size: float, extent: float) -> None:
        """Move the bad slots of one size to the free points of the formation's lattice nearest the centre."""
        rows = np.flatnonzero(~good & (room == size))
        radius = self._radius[room == size].max()
        spares = self._lattice(slots[rows[0]], size, SPARE_AREA * len(room) + LEAST_BATCH)
        tried = 0
        while len(rows) and tried < len(spares):
            batch = spares[tried : tried + max(len(room), tried // 2, LEAST_BATCH)]
            tried += len(batch)
            batch = batch[_clear_of(batch, np.full(len(batch), HALF * size), slots[good], HALF * room[good])]
            batch = batch[self._usable(batch, np.full(len(batch), radius), extent)][: len(rows)]
            filled, rows = rows[: len(batch)], rows[len(batch) :]
            slots[filled], good[filled] = batch, True
        slots[rows] = self._centre  # there is no room for these: they get as near as they can

    def _lattice(self, through: complex, step: float, count: float) -> Points:
        """About `count` points of a square lattice round the centre, the nearest first."""
        half = math.ceil(math.sqrt(count) / 2) + 1
        steps = np.arange(-half, half + 1)
        local = (through - self._centre) / (step * self._front)
        lattice = (steps[:, None] + 1j * steps).ravel() + complex(local.real % 1, local.imag % 1)
        return self._centre + step * self._front * lattice[np.argsort(np.abs(lattice), kind="stable")]

    def _usable(self, points: Points, radius: Floats, extent: float) -> Bools:
        if len(points) == 0:
            return np.zeros(0, bool)
        reach = length(points - self._centre).max() + BERTH * (radius.max() + self._held_radius)
        near = length(self._held - self._centre) < reach
        usable = _clear_of(points, BERTH * radius, self._held[near], BERTH * self._held_radius[near])
        usable &= self._navigator.in_sight(to_pairs(points), to_pairs(points), radius)  # a disc fits there
        usable[usable] = self._on_this_side(points[usable], radius[usable], extent)
        return usable

    def _on_this_side(self, points: Points, radius: Floats, extent: float) -> Bools:
        """Whether each is at most one turn from the centre: behind a rock will do, behind a wall will not."""
        seen = self._seen_from_centre(points, radius)
        if seen.all():
            return seen
        lookouts = self._centre + self._front * extent * LOOKOUTS
        lookouts = lookouts[self._seen_from_centre(lookouts, np.full(len(lookouts), radius.min()))]
        hidden = np.flatnonzero(~seen)
        by_distance = np.argsort(length(lookouts[:, None] - points[hidden]), axis=0, kind="stable")
        for nearest in by_distance[:LOOKOUTS_ASKED]:
            left = ~seen[hidden]
            rows = hidden[left]
            seen[rows] = in_sight(self._navigator, lookouts[nearest[left]], points[rows], radius[rows])
        return seen

    def _seen_from_centre(self, points: Points, radius: Floats) -> Bools:
        return in_sight(self._navigator, np.full(len(points), self._centre), points, radius)


def _clear_of(points: Points, reach: Floats, others: Points, other_reach: Floats) -> Bools:
    clear = np.ones(len(points), bool)
    clear[pairs_between(points, reach, others, other_reach)[0]] = False
    return clear
