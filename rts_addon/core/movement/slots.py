"""Placing a formation on the ground, clear of obstacles and of the spots that other units hold."""

import cmath
import math

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..navigation.navigator import Navigator
from .assignment import assign
from .formations import FORMATIONS
from .orders import March
from .plane import Points, to_xy
from .proximity import overlapping_pairs
from .road import Road
from .routes import in_sight
from .settings import MovementSettings
from .walkers import Walkers

SAME_SIZE = 1.25  # units whose radii are within this ratio get the same room, and can change places
ON_THE_SPOT = 0.1  # rooms; a group that goes less far keeps its mean heading
GRAZE = 0.9999  # a slot may touch a wall, whatever the rounding
LOOKOUTS = 8  # on each of two rings round the centre
SPARE_AREAS = (2, 6, 20)  # in turn, as factors on the formation's own


def rooms(radius: Floats, settings: MovementSettings) -> Floats:
    """The width that each unit takes up in a formation."""
    largest_alike = np.zeros(len(radius))
    left = np.ones(len(radius), bool)
    while left.any():
        largest = radius[left].max()
        largest_alike[left] = largest
        left &= radius * SAME_SIZE < largest
    return 2 * largest_alike * max(settings.formation_spacing, settings.separation_distance)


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
        self._held = np.where(walkers.bodies.rooted & ~walkers.walking, walkers.position, walkers.goal)[
            others
        ]
        self._held_radius = walkers.bodies.radius[others]

    def place(self, order: March, room: Floats) -> Points:
        """The slot of each unit."""
        slots = self._centre + self._front * shape(order, self._position, room, self._front)
        extent = float(np.abs(slots - self._centre).max() + room.max())
        good = self._usable(slots, self._radius, extent)
        for size in np.unique(room[~good])[::-1]:
            self._move_to_spares(slots, good, room, size, extent)
        return slots[assign(self._position, slots, room)]

    def _move_to_spares(self, slots: Points, good: Bools, room: Floats, size: float, extent: float) -> None:
        """Move the bad slots of one size to the free points of the formation's lattice nearest the centre."""
        rows = np.flatnonzero(~good & (room == size))
        radius = self._radius[room == size].max()
        for area in SPARE_AREAS:
            spares = self._lattice(
                slots[rows[0]], size, min(area * (room**2).sum() / size**2, 40 * len(room))
            )
            spares = spares[
                _clear_of(spares, np.full(len(spares), 0.49 * size), slots[good], 0.49 * room[good])
            ]
            spares = spares[self._usable(spares, np.full(len(spares), radius), extent)][: len(rows)]
            filled, rows = rows[: len(spares)], rows[len(spares) :]
            slots[filled], good[filled] = spares, True
            if len(rows) == 0:
                return
        slots[rows] = self._centre  # there is no room: they get as near as they can

    def _lattice(self, through: complex, step: float, count: float) -> Points:
        half = math.ceil(math.sqrt(count) / 2) + 1
        steps = np.arange(-half, half + 1)
        local = (through - self._centre) / (step * self._front)
        lattice = (steps[:, None] + 1j * steps).ravel() + complex(local.real % 1, local.imag % 1)
        return self._centre + step * self._front * lattice[np.argsort(np.abs(lattice), kind="stable")]

    def _usable(self, points: Points, radius: Floats, extent: float) -> Bools:
        if len(points) == 0:
            return np.zeros(0, bool)
        near = (
            np.abs(self._held - self._centre)
            < np.abs(points - self._centre).max() + radius.max() + self._held_radius
        )
        usable = _clear_of(points, 1.1 * radius, self._held[near], 1.1 * self._held_radius[near])
        usable &= self._navigator.clearance(to_xy(points), 2 * float(radius.max()))[0] >= radius * GRAZE
        usable[usable] = self._on_this_side(points[usable], radius[usable], extent)
        return usable

    def _on_this_side(self, points: Points, radius: Floats, extent: float) -> Bools:
        """Whether each is at most one turn from the centre: behind a rock will do, behind a wall will not."""
        navigator = self._navigator
        seen = in_sight(navigator, np.full(len(points), self._centre), points, radius)
        if seen.all():
            return seen
        ring = self._front * np.exp(1j * math.tau * np.arange(LOOKOUTS) / LOOKOUTS)
        lookouts = self._centre + np.concatenate([ring * extent * 0.8, ring * extent * 0.3])
        lookouts = lookouts[
            in_sight(
                navigator,
                np.full(len(lookouts), self._centre),
                lookouts,
                np.full(len(lookouts), radius.min()),
            )
        ]
        hidden = np.flatnonzero(~seen)
        for nearest in np.argsort(np.abs(lookouts[:, None] - points[hidden]), axis=0, kind="stable")[:4]:
            left = ~seen[hidden]
            seen[hidden[left]] = in_sight(
                navigator, lookouts[nearest[left]], points[hidden[left]], radius[hidden[left]]
            )
        return seen


def _clear_of(points: Points, reach: Floats, others: Points, other_reach: Floats) -> Bools:
    clear = np.ones(len(points), bool)
    if len(others):
        *pairs, _ = overlapping_pairs(np.concatenate([points, others]), np.concatenate([reach, other_reach]))
        low, high = np.minimum(*pairs), np.maximum(*pairs)
        clear[low[(low < len(points)) & (high >= len(points))]] = False
    return clear
