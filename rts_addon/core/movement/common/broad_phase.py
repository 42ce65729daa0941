"""Broad-phase collision detection: finds the overlapping discs without testing every pair.

The method is sort and sweep in strips. Discs are sorted into horizontal strips, and by x within a strip, so a
disc's candidates are a few ranges of the sorted order. Each size class has its own strips, or one giant would
make all discs candidates. The index is built anew for each query, since units move.
"""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Ints, largest
from ...base.geometry2d import Points
from .vectors import length

Overlaps = tuple[Ints, Ints, Floats]  # the two rows of each pair, and the distance between their centres

BRUTE_FORCE_LIMIT = 48  # up to this many discs, trying every pair is quicker
SIZE_RATIO = 2.5  # between the largest and the smallest disc that share strips
STRIP_LENGTH = 2.0**20  # in heights of a strip. A wider crowd would only yield some needless candidates
BATCH = 2048  # discs whose candidates are tried at once, so that the arrays stay in the cache


def overlapping_pairs(
    centre: Points, reach: Floats, most: int | None = None, sizes: list[float] | None = None
) -> Overlaps:
    """Return, once each, the pairs whose distance is less than the sum of their reaches.

    With `most`, a disc tries only so many of its size in each strip, which bounds the cost of a heap. Given
    the `size_classes` of a larger set of discs, the pairs come in the order that they have in that set.
    """
    if not len(centre) or (len(centre) <= BRUTE_FORCE_LIMIT and sizes is None):
        distance = length(centre[:, None] - centre)
        first, second = (distance < reach[:, None] + reach).nonzero()
        first, second = first[once := first < second], second[once]
        return first, second, distance[first, second]
    found: list[Overlaps] = []
    classes = _members(reach, sizes or size_classes(reach))
    for index, (size, rows) in enumerate(classes):
        strips = _StripIndex(centre, reach, rows, size)
        found += strips.pairs_within(most or len(rows))
        for _, smaller in classes[index + 1 :]:
            found += strips.pairs_with(smaller, centre[smaller], reach[smaller])
    first, second, distance = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return first, second, distance


def pairs_between(centre: Points, reach: Floats, others: Points, other_reach: Floats) -> tuple[Ints, Ints]:
    """Return the overlapping pairs between two sets of discs, as an index into each set."""
    if len(centre) * len(others) <= BRUTE_FORCE_LIMIT**2:
        first, second = (length(centre[:, None] - others) < reach[:, None] + other_reach).nonzero()
        return first, second
    found: list[Overlaps] = []
    for size, rows in _members(other_reach, size_classes(other_reach)):
        strips = _StripIndex(others, other_reach, rows, max(reach.max(), size))
        found += strips.pairs_with(np.arange(len(centre)), centre, reach)
    return np.concatenate([part[0] for part in found]), np.concatenate([part[1] for part in found])


def size_classes(reach: Floats) -> list[float]:
    """Return the longest reach of each size class, the largest first."""
    sizes = []
    while len(reach):
        sizes.append(largest(reach))
        reach = reach[reach * SIZE_RATIO < sizes[-1]]
    return sizes


def _members(reach: Floats, sizes: list[float]) -> list[tuple[float, Ints]]:
    """Return each size class that has any discs, with their rows."""
    classes = [
        (size, ((reach <= size) & (reach > smaller)).nonzero()[0])
        for size, smaller in zip(sizes, [*sizes[1:], -1], strict=True)
    ]
    return [(size, rows) for size, rows in classes if len(rows)]


class _StripIndex:
    """The discs of one size class, sorted by strip and then by x."""

    def __init__(self, centre: Points, reach: Floats, rows: Ints, max_reach: float) -> None:
        """Index the discs at `rows`. No disc, indexed or queried, may reach further than `max_reach`."""
        self._height = 2 * max_reach
        self._length = STRIP_LENGTH * self._height
        keys = self._key(centre[rows])
        order = np.argsort(keys, kind="stable")
        self._rows, self._keys = rows[order], keys[order]
        self._centre, self._reach = centre[self._rows], reach[self._rows]

    def pairs_within(self, most: int) -> Iterator[Overlaps]:
        for start in range(0, len(self._rows), BATCH):
            part = slice(start, start + BATCH)
            low, high = self._candidate_ranges(self._keys[part], self._reach[part], (0, 1))
            low[0] = np.arange(start, start + low.shape[1]) + 1
            high = np.minimum(high, low + most)
            yield self._test_candidates(self._rows[part], self._centre[part], self._reach[part], low, high)

    def pairs_with(self, rows: Ints, centre: Points, reach: Floats) -> Iterator[Overlaps]:
        for start in range(0, len(rows), BATCH):
            part = slice(start, start + BATCH)
            low, high = self._candidate_ranges(self._key(centre[part]), reach[part], (-1, 0, 1))
            yield self._test_candidates(rows[part], centre[part], reach[part], low, high)

    def _key(self, centre: Points) -> Floats:
        """Return each point's sort key: its x when the strips are laid end to end."""
        return np.floor(centre.imag / self._height) * self._length + centre.real

    def _candidate_ranges(self, keys: Floats, reach: Floats, strips: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Return where the candidates begin and end in the sorted order, each as [strips, discs]."""
        middle = keys + np.array(strips)[:, None] * self._length
        window = reach + self._height / 2
        return self._keys.searchsorted(middle - window), self._keys.searchsorted(middle + window, "right")

    def _test_candidates(self, rows: Ints, centre: Points, reach: Floats, low: Ints, high: Ints) -> Overlaps:
        counts = (high - low).T.ravel()
        each = counts.reshape(len(rows), -1).sum(axis=1)
        other = np.arange(each.sum()) + (high.T.ravel() - counts.cumsum()).repeat(counts)
        distance = length(centre.repeat(each) - self._centre[other])
        hits = (distance < reach.repeat(each) + self._reach[other]).nonzero()[0]
        return rows.repeat(each)[hits], self._rows[other[hits]], distance[hits]
