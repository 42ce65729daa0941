"""The pairs of units that may matter to each other, found once and reused for several ticks."""

import numpy as np

from ..arrays import Floats, Ints
from ..clock import DT
from ..plane import Points
from .pairs import Pairs
from .proximity import overlapping_pairs
from .settings import MovementSettings
from .vectors import length
from .walkers import Walkers
from .yielding import slip_past

REUSE_TICKS = 6  # how long a list should last at full pace
TOP_SPEED = 1.2  # factor on its pace that no unit exceeds, however it is pushed
GOLDEN_ANGLE = 2.399963229728653
COMPANY = 0.25  # radii beyond its separation distance that a unit keeps watch on
LEAST_SLACK, MOST_SLACK = 0.5, 2.0  # radii that a unit may move on one list, beyond its stride


class Neighbours:
    def __init__(self, walkers: Walkers) -> None:
        self._walkers = walkers
        self._found_at: Points | None = None
        self._slack = np.zeros(walkers.count)  # how far each may move before the lists are stale
        # With `second`, all pairs within look-ahead; some may have fallen since.
        self.first: Ints = np.zeros(0, np.intp)
        self.second: Ints = self.first
        self._near_first: Ints = self.first  # those that may come close before the next search
        self._near_second: Ints = self.first
        self._touch: Floats = np.zeros(0)  # the distance at which each of those touches
        self._pressing_within, self._close_within = np.zeros(0), np.zeros(0)
        self._measured: tuple[Points, Floats] | None = None  # their offsets and distances in this tick
        self._close: Pairs | None = None
        self.searches = 0

    def forget(self) -> None:
        self._found_at = None

    def strike_off(self) -> None:
        """Drop the pairs with a body that is no longer solid, which is quicker than a new search."""
        solid = self._walkers.bodies.solid
        gone = ~(solid[self._near_first] & solid[self._near_second])
        self._close_within[gone] = self._pressing_within[gone] = 0

    def update(self, settings: MovementSettings) -> None:
        """Search again if need be, and measure the pairs that are near."""
        walkers = self._walkers
        stride = walkers.pace * (TOP_SPEED * DT)
        if self._found_at is None or (length(walkers.position - self._found_at) + stride > self._slack).any():
            self._search(settings)
        offset = walkers.position[self._near_second]
        offset -= walkers.position[self._near_first]
        self._measured, self._close = (offset, length(offset)), None

    def pressing(self) -> Pairs:
        """Those within their separation distance, or that could touch in this tick."""
        return self._within(self._pressing_within)

    def close(self) -> Pairs:
        """Those and a few more, which a unit heeds when it looks round."""
        self._close = self._close or self._within(self._close_within)
        return self._close

    def end_tick(self) -> None:
        """Let go of what a copy of the world has no use for."""
        self._measured = self._close = None

    def _within(self, limit: Floats) -> Pairs:
        assert self._measured
        walkers, (offset, distance) = self._walkers, self._measured
        listed = (distance < limit).nonzero()[0]
        first, second = self._near_first[listed], self._near_second[listed]
        if np.count_nonzero(walkers.bodies.squeezing):
            kept = (~slip_past(walkers, first, second)).nonzero()[0]
            listed, first, second = listed[kept], first[kept], second[kept]
        distance = distance[listed]
        normal = _normals(first, second, offset[listed], distance)
        return Pairs(first, second, normal, distance, self._touch[listed], listed)

    def _search(self, settings: MovementSettings) -> None:
        walkers = self._walkers
        radius = walkers.bodies.radius
        self._found_at, self.searches = walkers.position.copy(), self.searches + 1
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
        self._near_first, self._near_second = first, second = first[kept], second[kept]
        stride = np.maximum(stride, walkers.bodies.speed * (TOP_SPEED * DT))  # one that dawdles may speed up
        self._touch, strides = radius[first] + radius[second], stride[first] + stride[second]
        self._pressing_within = np.maximum(self._touch * settings.separation_distance, self._touch + strides)
        self._close_within = self._touch * (settings.separation_distance + COMPANY) + strides


def _normals(first: Ints, second: Ints, offset: Points, distance: Floats) -> Points:
    if distance.min(initial=1):
        return offset * (1 / distance)
    # Units on one spot each have a direction of their own, which spreads any number of them evenly.
    spread = np.exp(1j * GOLDEN_ANGLE * second) - np.exp(1j * GOLDEN_ANGLE * first)
    offset = np.where(distance > 0, offset, spread)
    return offset / length(offset)
