"""The last word on velocities: whatever the steering wants, bodies do not sink into each other."""

import numpy as np

from ..arrays import Floats, Ints
from ..clock import DT
from .neighbours import TOP_SPEED, Pairs, Pushes
from .plane import TINY, Points, length, shorten
from .walkers import Walkers
from .walls import Walls
from .yielding import shares

PASSES = 6
PARTING = 0.5  # the fastest that overlapping units part, as a share of their pace
RELAXATION = 1.6
MEMORY = 0.85  # share of the last tick's pressure with which a contact starts
MENDING = 0.25  # share of an overlap that is undone in a tick
NEGLIGIBLE = 0.002  # share of the pace


class Contacts:
    def __init__(self, walkers: Walkers, walls: Walls) -> None:
        self._walkers, self._walls = walkers, walls
        self._keys: Ints = np.zeros(0, np.int64)  # of the pairs that pressed in the last tick, sorted
        self._pressure: Floats = np.zeros(0)

    def resolve(self, velocity: Points, pairs: Pairs) -> Points:
        """The nearest velocities with which no pair closes by more than its gap."""
        walkers = self._walkers
        reach = np.maximum(length(velocity), walkers.pace / 2) * DT
        pairs = pairs.where(pairs.distance - pairs.touch < reach[pairs.first] + reach[pairs.second])
        first, second = pairs.first, pairs.second
        if len(first) == 0:
            self._keys = self._keys[:0]
            return velocity
        of_first, of_second = shares(walkers, first, second)
        pace = walkers.pace[first] * of_first + walkers.pace[second] * of_second
        gap = pairs.distance - pairs.touch
        allowed = np.maximum(np.maximum(gap, gap * MENDING) / DT, -PARTING * pace)
        # All pairs are corrected at once, so a unit with many contacts must take less from each.
        load = np.bincount(first, minlength=walkers.count) + np.bincount(second, minlength=walkers.count)
        gain = np.minimum(RELAXATION / (load[first] * of_first + load[second] * of_second + TINY), 1)
        keys = np.minimum(first, second).astype(np.int64) * walkers.count + np.maximum(first, second)
        pressure = change = self._remembered(keys)
        pushes = Pushes(pairs, of_first, of_second, walkers.count)
        back, negligible = pairs.normal.conj(), NEGLIGIBLE * pace
        for _ in range(PASSES):
            velocity = self._walls.slide(velocity + pushes.total(change))
            excess = ((velocity[first] - velocity[second]) * back).real - allowed
            change = np.maximum(excess * gain, -pressure)
            if (np.abs(change) <= negligible).all():
                break
            pressure = pressure + change
        self._remember(keys, pressure * (pace > 0))
        velocity *= walkers.walking | (length(velocity) > 2 * NEGLIGIBLE * walkers.pace)
        return shorten(velocity, walkers.pace * TOP_SPEED)

    def _remembered(self, keys: Ints) -> Floats:
        if len(self._keys) == 0:
            return np.zeros(len(keys))
        found = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return self._pressure[found] * (self._keys[found] == keys) * MEMORY

    def _remember(self, keys: Ints, pressure: Floats) -> None:
        pressing = np.flatnonzero(pressure > 0)
        pressing = pressing[np.argsort(keys[pressing])]
        self._keys, self._pressure = keys[pressing], pressure[pressing]
