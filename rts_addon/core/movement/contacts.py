"""The last word on velocities: whatever the steering wants, bodies do not sink into each other.

Each touching pair has a pressure, which is raised until the pair closes by no more than its gap. All pairs
are corrected at once, in a few passes, starting from the pressures of the last tick.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..clock import DT
from ..plane import Points
from .neighbours import TOP_SPEED, Neighbours
from .pairs import Pairs, Pushes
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
    def __init__(self, walkers: Walkers, walls: Walls, neighbours: Neighbours) -> None:
        self._walkers, self._walls, self._neighbours = walkers, walls, neighbours
        self._pairs: Pairs | None = None  # of the last tick
        self._pressure: Floats = np.zeros(0)
        self._search = 0  # the one that listed them

    def resolve(self, velocity: Points, pairs: Pairs) -> Points:
        """The nearest velocities with which no pair closes by more than its gap."""
        walkers = self._walkers
        reach = np.maximum(length(velocity), walkers.pace / 2) * DT
        pairs = pairs.where(pairs.distance - pairs.touch < reach[pairs.first] + reach[pairs.second])
        if len(pairs.first) == 0:
            self._pairs = None
            return velocity
        velocity, self._pressure = self._relax(velocity, pairs, self._remembered(pairs) * MEMORY)
        self._pairs, self._search = pairs, self._neighbours.searches
        velocity *= walkers.walking | (length(velocity) > NEGLIGIBLE * walkers.pace)
        return shorten(velocity, walkers.pace * TOP_SPEED)

    def _relax(self, velocity: Points, pairs: Pairs, pressure: Floats) -> tuple[Points, Floats]:
        walkers, first, second = self._walkers, pairs.first, pairs.second
        of_first, of_second = shares(walkers, first, second)
        pace = walkers.pace[first] * of_first + walkers.pace[second] * of_second
        gap = pairs.distance - pairs.touch
        allowed = np.maximum(np.maximum(gap, gap * MENDING) * (1 / DT), -PARTING * pace)
        # A unit with many contacts must take less from each.
        load = np.bincount(np.concatenate([first, second]), minlength=walkers.count)
        gain = np.minimum(RELAXATION / (load[first] * of_first + load[second] * of_second + TINY), pace > 0)
        pushes = Pushes(pairs, of_first, of_second)
        along, tolerated = pairs.normal.conj(), TOLERANCE * pace
        velocity = self._walls.slide(pushes.add(pressure, velocity.copy()))
        for done in range(1, MOST_PASSES + 1):
            excess = ((velocity[first] - velocity[second]) * along).real - allowed
            change = np.maximum(excess * gain, -pressure)
            pressure += change
            self._walls.slide(pushes.add(change, velocity))
            if done >= LEAST_PASSES and not np.count_nonzero(change > tolerated):
                break
        return velocity, pressure

    def _remembered(self, pairs: Pairs) -> Floats:
        """The pressures that these pairs had in the last tick."""
        if (last := self._pairs) is None:
            return np.zeros(len(pairs.first))
        if self._search == self._neighbours.searches:
            by_place = np.zeros(max(last.listed[-1], pairs.listed[-1]) + 1)
            by_place[last.listed] = self._pressure
            return by_place[pairs.listed]
        known, keys = self._keys(last), self._keys(pairs)
        order = np.argsort(known)
        found = order[np.minimum(known[order].searchsorted(keys), len(known) - 1)]
        return self._pressure[found] * (known[found] == keys)

    def _keys(self, pairs: Pairs) -> Ints:
        first, second = pairs.first, pairs.second
        return np.minimum(first, second) * self._walkers.count + np.maximum(first, second)
