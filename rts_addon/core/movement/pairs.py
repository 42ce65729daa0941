"""Pairs of units that are close in this tick, and the pushes between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..plane import Points
from .vectors import QUICK_AT


@dataclass(eq=False)
class Pairs:
    """Every array is [P]."""

    first: Ints
    second: Ints
    normal: Points  # unit vector from the first to the second
    distance: Floats  # between the centres
    touch: Floats  # the distance at which they touch
    listed: Ints  # its place in the list of near pairs

    def where(self, chosen: Bools) -> "Pairs":
        kept = chosen.nonzero()[0]
        return Pairs(*[array[kept] for array in vars(self).values()])

    def both_ways(self) -> "Pairs":
        """Each pair as either of its units sees it."""
        mirrored: Any = self.second, self.first, self.normal * -1, self.distance, self.touch, self.listed
        return Pairs(*map(np.concatenate, zip(vars(self).values(), mirrored, strict=True)))

    def facing(self, way: Points, cosine: float) -> tuple[Ints, Ints, Points, Ints]:
        """Each unit with each neighbour that is within this angle of its way, which has length 1 or 0.

        Returns the unit, the neighbour, the neighbour's bearing from that way, and the pair.
        """
        way = way.conj()
        forth, back = way[self.first] * self.normal, way[self.second] * self.normal
        one, other = (forth.real > cosine).nonzero()[0], (back.real < -cosine).nonzero()[0]
        return (
            np.concatenate([self.first[one], self.second[other]]),
            np.concatenate([self.second[one], self.first[other]]),
            np.concatenate([forth[one], back[other] * -1]),
            np.concatenate([one, other]),
        )


class Pushes:
    """Sums for each unit pushes along the lines between pairs, of which each side takes its own share."""

    def __init__(self, pairs: Pairs, of_first: Floats | Bools, of_second: Floats | Bools) -> None:
        self._vectors = np.array([of_first, of_second], complex) * pairs.normal
        self._vectors[0] *= -1
        self._rows = np.concatenate([pairs.first, pairs.second])
        if not QUICK_AT:  # one count over interleaved x and y is quicker than one for each coordinate
            self._rows = self._rows.repeat(2) * 2
            self._rows[1::2] += 1

    def add(self, push: Floats, total: Points) -> Points:
        """In place."""
        parts = (self._vectors * push.astype(complex)).ravel()
        if QUICK_AT:
            np.add.at(total, self._rows, parts)
        else:
            total += np.bincount(self._rows, parts.view(float), 2 * len(total)).view(complex)
        return total
