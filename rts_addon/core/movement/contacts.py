"""The last word on velocities: whatever the steering wants, bodies do not sink into each other.

Each touching pair has a pressure, which is raised until the pair closes by no more than its gap. All pairs
are corrected at once, in a few passes, starting from the pressures of the last tick.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..clock import DT
from ..plane import Points
from .neighbours import TOP_SPEED, Pairs, Pushes
from .vectors import TINY, length, shorten
from .walkers import Walkers
from .walls import Walls
from .yielding import shares

LEAST_PASSES, MOST_PASSES = 2, 8
TOLERANCE = 0.08  # share of the pace by which a pair may still close too fast after the least passes
RELAXATION = 1.8  # above 2 the passes diverge
MEMORY = 0.9  # share of the last tick's pressure with which a contact starts
MENDING = 0.25  # share of an overlap that is undone in a tick; much more makes a jam quiver
PARTING = 0.5  # the fastest that overlapping units part, as a share of their pace
NEGLIGIBLE = 0.004  # share of the pace; an idle unit that is pushed less stays where it is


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
        if len(pairs.first) == 0:
            self._keys = self._keys[:0]
            return velocity
        keys = np.minimum(pairs.first, pairs.second) * walkers.count + np.maximum(pairs.first, pairs.second)
        velocity, pressure = self._relax(velocity, pairs, self._remembered(keys))
        pressing = (pressure > 0).nonzero()[0]
        pressing = pressing[np.argsort(keys[pressing])]
        self._keys, self._pressure = keys[pressing], pressure[pressing]
        velocity *= walkers.walking | (length(velocity) > NEGLIGIBLE * walkers.pace)
        return shorten(velocity, walkers.pace * TOP_SPEED)

    def _relax(self, velocity: Points, pairs: Pairs, pressure: Floats) -> tuple[Points, Floats]:
        walkers, first, second = self._walkers, pairs.first, pairs.second
        of_first, of_second = shares(walkers, first, second)
        pace = walkers.pace[first] * of_first + walkers.pace[second] * of_second
        gap = pairs.distance - pairs.touch
        allowed = np.maximum(np.maximum(gap, gap * MENDING) / DT, -PARTING * pace)
        # A unit with many contacts must take less from each.
        load = np.bincount(np.concatenate([first, second]), minlength=walkers.count)
        gain = np.minimum(RELAXATION / (load[first] * of_first + load[second] * of_second + TINY), pace > 0)
        pushes = Pushes(pairs, of_first, of_second, walkers.count)
        along, tolerated = pairs.normal.conj(), TOLERANCE * pace
        velocity = self._walls.slide(velocity + pushes.total(pressure))
        for done in range(1, MOST_PASSES + 1):
            excess = ((velocity[first] - velocity[second]) * along).real - allowed
            change = np.maximum(excess * gain, -pressure)
            pressure = pressure + change
            velocity = self._walls.slide(velocity + pushes.total(change))
            if done >= LEAST_PASSES and (change <= tolerated).all():
                break
        return velocity, pressure

    def _remembered(self, keys: Ints) -> Floats:
        if len(self._keys) == 0:
            return np.zeros(len(keys))
        found = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return self._pressure[found] * (self._keys[found] == keys) * MEMORY
