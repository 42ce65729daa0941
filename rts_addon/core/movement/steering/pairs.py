"""Pairs of nearby units as parallel arrays, and the summing of forces between them."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from ...base.arrays import NO_ROWS, Bools, Floats, Ints
from ...base.geometry2d import Points
from ..common.vectors import FAST_UFUNC_AT


@dataclass(eq=False)
class NeighbourPairs:
    """The pairs of units that are close to each other in this tick. Every array is [P]."""

    first: Ints
    second: Ints
    normal: Points  # unit vector from the first to the second
    distance: Floats  # between the centres of discs, or the nearest points of the spines of capsules
    contact_distance: Floats  # the distance at which they touch
    list_index: Ints  # the pair's index in the neighbour list

    def __len__(self) -> int:
        return len(self.first)

    def where(self, chosen: Bools) -> "NeighbourPairs":
        kept = chosen.nonzero()[0]
        return NeighbourPairs(*map(itemgetter(kept), vars(self).values()))

    def symmetric(self) -> "NeighbourPairs":
        """Return each pair twice, once from either unit's side."""
        mirrored: Any = (
            self.second,
            self.first,
            self.normal * -1,
            self.distance,
            self.contact_distance,
            self.list_index,
        )
        return NeighbourPairs(*map(np.concatenate, zip(vars(self).values(), mirrored, strict=True)))

    def ahead(self, heading: Points, cosine: float) -> tuple[Ints, Ints, Points, Ints]:
        """Find each unit's neighbours within a cone round its `heading`, a vector of length 1 or 0.

        Returns the unit, the neighbour, the neighbour's bearing from that heading, and the pair's index.
        """
        heading = heading.conj()
        from_first, from_second = heading[self.first] * self.normal, heading[self.second] * self.normal
        one, other = (from_first.real > cosine).nonzero()[0], (from_second.real < -cosine).nonzero()[0]
        return (
            np.concatenate([self.first[one], self.second[other]]),
            np.concatenate([self.second[one], self.first[other]]),
            np.concatenate([from_first[one], from_second[other] * -1]),
            np.concatenate([one, other]),
        )


NO_PAIRS = NeighbourPairs(NO_ROWS, NO_ROWS, np.zeros(0, complex), np.zeros(0), np.zeros(0), NO_ROWS)


class PairForces:
    """Sums, per unit, forces along the normals of pairs. Each side of a pair takes its own share."""

    def __init__(self, pairs: NeighbourPairs, of_first: Floats, of_second: Floats) -> None:
        self._vectors = np.concatenate([pairs.normal * -of_first, pairs.normal * of_second])
        self._rows = np.concatenate([pairs.first, pairs.second])
        if not FAST_UFUNC_AT:  # one count over interleaved x and y is quicker than one for each coordinate
            self._rows = self._rows.repeat(2) * 2
            self._rows[1::2] += 1

    def add(self, push: Floats, total: Points) -> Points:
        """Add each pair's push to `total`, in place, and return it."""
        parts = np.concatenate([push, push], dtype=complex)
        parts *= self._vectors
        if FAST_UFUNC_AT:
            np.add.at(total, self._rows, parts)
        else:
            total += np.bincount(self._rows, parts.view(float), 2 * len(total)).view(complex)
        return total
