"""The pairs of units that may matter to each other, found once and reused for several ticks."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import DT
from ..plane import Points
from .proximity import overlapping_pairs
from .settings import MovementSettings
from .vectors import length
from .walkers import Walkers

REUSE_TICKS = 6  # how long a list should last at full pace
TOP_SPEED = 1.2  # factor on its pace that no unit exceeds, however it is pushed
GOLDEN_ANGLE = 2.399963229728653
COMPANY = 0.25  # radii beyond its separation distance that a unit keeps watch on
LEAST_SLACK, MOST_SLACK = 0.5, 2.0  # radii that a unit may move on one list, beyond its stride


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs that are close in this tick. Every array is [P]."""

    first: Ints
    second: Ints
    normal: Points  # unit vector from the first to the second
    distance: Floats  # between the centres
    touch: Floats  # the distance at which they touch

    def where(self, chosen: Bools) -> "Pairs":
        kept = chosen.nonzero()[0]
        return Pairs(*(array[kept] for array in vars(self).values()))

    def both_ways(self) -> "Pairs":
        """Each pair as either of its units sees it."""
        return Pairs(
            np.concatenate([self.first, self.second]),
            np.concatenate([self.second, self.first]),
            np.concatenate([self.normal, -self.normal]),
            np.concatenate([self.distance, self.distance]),
            np.concatenate([self.touch, self.touch]),
        )


class Pushes:
    """Sums for each unit pushes along the lines between pairs, of which each side takes its own share."""

    def __init__(self, pairs: Pairs, of_first: Floats | Bools, of_second: Floats | Bools, count: int) -> None:
        self._vectors = np.array([pairs.normal * of_first * -1, pairs.normal * of_second])
        # One count over interleaved x and y is quicker than one for each side and coordinate.
        self._bins = np.concatenate([pairs.first, pairs.second]).repeat(2) * 2
        self._bins[1::2] += 1
        self._size = 2 * count

    def total(self, push: Floats) -> Points:
        parts = (self._vectors * push).view(float).ravel()
        return np.bincount(self._bins, parts, self._size).view(complex)


class Neighbours:
    def __init__(self, walkers: Walkers) -> None:
        self._walkers = walkers
        self._found_at: Points | None = None
        self._slack = np.zeros(walkers.count)  # how far each may move before the lists are stale
        self.first: Ints = np.zeros(0, np.intp)  # with `second`, all pairs within look-ahead
        self.second: Ints = self.first
        self._near_first: Ints = self.first  # those that may come close before the next search
        self._near_second: Ints = self.first
        self._close_within = np.zeros(0)  # the distance at which each of those does

    def forget(self) -> None:
        self._found_at = None

    def strike_off(self) -> None:
        """Drop the pairs with a body that is no longer solid, which is quicker than a new search."""
        solid = self._walkers.bodies.solid
        kept = (solid[self.first] & solid[self.second]).nonzero()[0]
        self.first, self.second = self.first[kept], self.second[kept]
        kept = (solid[self._near_first] & solid[self._near_second]).nonzero()[0]
        self._near_first, self._near_second = self._near_first[kept], self._near_second[kept]
        self._close_within = self._close_within[kept]

    def update(self, settings: MovementSettings) -> Pairs:
        """Search again if need be, and measure the pairs that are close."""
        walkers = self._walkers
        stride = walkers.pace * (TOP_SPEED * DT)
        if self._found_at is None or (length(walkers.position - self._found_at) + stride > self._slack).any():
            self._search(settings)
        first, second = self._near_first, self._near_second
        offset = walkers.position[second]
        offset -= walkers.position[first]
        distance = length(offset)
        close = (distance < self._close_within).nonzero()[0]
        first, second, offset, distance = first[close], second[close], offset[close], distance[close]
        touch = walkers.bodies.radius[first] + walkers.bodies.radius[second]
        return Pairs(first, second, _normals(first, second, offset, distance), distance, touch)

    def _search(self, settings: MovementSettings) -> None:
        walkers = self._walkers
        radius = walkers.bodies.radius
        self._found_at = walkers.position.copy()
        stride = walkers.pace * (TOP_SPEED * DT)
        self._slack = np.clip(REUSE_TICKS * stride, LEAST_SLACK * radius, MOST_SLACK * radius + stride)
        near = radius * settings.separation_distance + self._slack
        far = np.maximum(near, radius * (1 + settings.look_ahead / 2))
        solid = walkers.bodies.solid.nonzero()[0]
        first, second, distance = overlapping_pairs(walkers.position[solid], far[solid])
        if len(solid) < walkers.count:
            first, second = solid[first], solid[second]
        self.first, self.second = first, second
        kept = (distance < 2 * near.max(initial=0)).nonzero()[0]  # a first sieve, which needs no gathering
        first, second = first[kept], second[kept]
        kept = (distance[kept] < near[first] + near[second]).nonzero()[0]
        self._near_first, self._near_second = first[kept], second[kept]
        reach = radius * (settings.separation_distance + COMPANY) + stride
        self._close_within = reach[self._near_first] + reach[self._near_second]


def _normals(first: Ints, second: Ints, offset: Points, distance: Floats) -> Points:
    if distance.all():
        return offset * (1 / distance)
    # Units on one spot each have a direction of their own, which spreads any number of them evenly.
    spread = np.exp(1j * GOLDEN_ANGLE * second) - np.exp(1j * GOLDEN_ANGLE * first)
    offset = np.where(distance > 0, offset, spread)
    return offset / length(offset)
