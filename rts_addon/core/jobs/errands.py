"""Walking up to things: each unit takes a place of its own on a ring round what it has business with."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..movement.crowd import Crowd
from ..navigation.navigator import Navigator
from ..pieces import Factory, Store
from ..units import Units

# From the rim of the thing to the unit's centre, in the unit's radii.
PLACE, REACH, WAITING = 1.4, 1.8, 5.0
RECONSIDER_TICKS = 10
LEAD_SECONDS = 0.8
MOST_PLACES = 48

Destination = int | Factory | Store  # a unit's row, or something that stands still


class Errands:
    def __init__(self, units: Units, crowd: Crowd, navigator: Navigator) -> None:
        count = len(units)
        self._units, self._crowd, self._navigator = units, crowd, navigator
        self.walking = np.zeros(count, bool)
        self._quarry = np.full(count, -1)  # the unit walked to, if it is one
        self._centre = np.zeros((count, 2))  # of the destination, when the unit last set out
        self._rim = np.zeros(count)  # the destination's radius
        self._place = np.zeros((count, 2))  # from the centre
        self._ring_of: dict[int, Destination] = {}
        self._rings: dict[Destination, dict[int, None]] = {}  # the rows that hold a place at each

    def locate(self, destination: Destination) -> tuple[Floats, float]:
        if isinstance(destination, int):
            return self._units.position[destination], float(self._units.radius[destination])
        return np.array(destination.position), destination.radius

    def in_reach(self, row: int, destination: Destination, reach: float = REACH) -> bool:
        centre, rim = self.locate(destination)
        return bool(np.hypot(*(centre - self._units.position[row])) <= rim + reach * self._units.radius[row])

    def set_out(self, row: int, destination: Destination, pace: float) -> bool:
        """Walk to the nearest free place, or wait near by for one. False if none can be reached."""
        self.drop(row)
        centre, rim = self.locate(destination)
        free = self.free_places(row, destination)
        if not self._units.speed[row] or not (len(free) or self._rings.get(destination)):
            return False
        if len(free):
            self._hold(row, destination, free[0])
            self._crowd.approach(np.array([row]), centre + free[:1] + self._lead(row, destination), pace)
        elif not self.in_reach(row, destination, WAITING + 2):
            offset, distance = self._units.position[[row]] - centre, rim + WAITING * self._units.radius[row]
            self._crowd.approach(np.array([row]), centre + offset * distance / np.linalg.norm(offset), pace)
        self.walking[row] = True
        self._quarry[row] = destination if isinstance(destination, int) else -1
        self._centre[row], self._rim[row] = centre, rim
        return True

    def settle(self, row: int, destination: Destination) -> None:
        """Stand here, facing the destination."""
        self.drop(row)
        offset = self.locate(destination)[0] - self._units.position[row]
        self._hold(row, destination, -offset)
        self._crowd.halt(np.array([row]))
        self._crowd.face(np.array([row]), np.arctan2(offset[1:], offset[:1]))

    def free_places(self, row: int, destination: Destination) -> Floats:
        """[K, 2] from its centre: those that nobody holds and the unit can reach, the nearest first."""
        position, radius = self._units.position[row], float(self._units.radius[row])
        centre, rim = self.locate(destination)
        places = _ring(position - centre, rim + PLACE * radius, radius)
        places = places[self._are_free(places, radius, destination)]
        return places[self._navigator.reachable(position, centre + places, radius)] if len(places) else places

    def is_waiting(self, row: int) -> bool:
        """Whether it is on its way with no place to go to."""
        return bool(self.walking[row]) and row not in self._ring_of

    def drop(self, row: int) -> None:
        self.walking[row] = False
        if row in self._ring_of:
            del self._rings[self._ring_of.pop(row)][row]

    def due(self, tick: int) -> Ints:
        """The walkers that have something to decide: they are there, or stuck, or their quarry has left."""
        rows = np.flatnonzero(self.walking)
        units, quarry = self._units, self._quarry[rows]
        centre = np.where(quarry[:, None] >= 0, units.position[quarry], self._centre[rows])
        there = np.hypot(*(centre - units.position[rows]).T) <= self._rim[rows] + REACH * units.radius[rows]
        left = np.hypot(*(centre - self._centre[rows]).T) > (REACH - PLACE) * units.radius[rows]
        reconsiders = (tick + rows) % RECONSIDER_TICKS == 0
        return rows[there | (reconsiders & (left | ~self._crowd.travelling[rows]))]

    def _lead(self, row: int, destination: Destination) -> Floats:
        """Aim ahead of a quarry that flees, or the unit would keep stopping where it was."""
        if not isinstance(destination, int):
            return np.zeros(2)
        velocity, position = self._units.velocity[destination], self._units.position
        return velocity * LEAD_SECONDS * (velocity @ (position[destination] - position[row]) > 0)

    def _hold(self, row: int, destination: Destination, place: Floats) -> None:
        self._place[row] = place
        self._ring_of[row] = destination
        self._rings.setdefault(destination, {})[row] = None

    def _are_free(self, places: Floats, radius: float, destination: Destination) -> Bools:
        others = np.array(list(self._rings.get(destination, ())), int)
        distance = np.linalg.norm(places[:, None] - self._place[others], axis=2)
        return (distance > 1.1 * (radius + self._units.radius[others])).all(axis=1)


def _ring(towards: Floats, ring: float, radius: float) -> Floats:
    """[K, 2] points on a circle, in order of their angle from `towards`."""
    count = int(np.clip(4 * np.pi * ring / radius, 12, MOST_PLACES))
    turn = (np.arange(count) + 1) // 2 * (-1) ** np.arange(count)
    angle = np.arctan2(towards[1], towards[0]) + turn * 2 * np.pi / count
    return ring * np.stack([np.cos(angle), np.sin(angle)], axis=1)
