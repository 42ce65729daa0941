"""Which discs overlap, without trying every pair.

Discs are sorted into strips, and by x within a strip, so the candidates of a disc are a few runs of the
sorted order. Sizes that differ much get strips of their own, or one giant would make all discs candidates.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..plane import Points
from .vectors import length

Found = tuple[Ints, Ints, Floats]  # the two rows of each pair, and the distance between their centres

FEW = 48  # up to this many discs, trying every pair is quicker
SIZE_RATIO = 2.5  # between the largest and the smallest disc that share strips
BATCH = 1024  # discs whose candidates are tried at once, so that the arrays stay in the cache


def overlapping_pairs(centre: Points, reach: Floats) -> Found:
    """Every pair that is nearer than its two reaches added, once."""
    if len(centre) <= FEW:
        distance = length(centre[:, None] - centre)
        first, second = np.triu(distance < reach[:, None] + reach, 1).nonzero()
        return first, second, distance[first, second]
    found: list[Found] = []
    classes = _by_size(reach)
    for index, rows in enumerate(classes):
        strips = _Strips(centre, reach, rows, reach[rows].max())
        found += strips.pairs_within()
        for smaller in classes[index + 1 :]:
            found += strips.pairs_with(smaller, centre[smaller], reach[smaller])
    first, second, distance = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return first, second, distance


def pairs_between(centre: Points, reach: Floats, others: Points, other_reach: Floats) -> tuple[Ints, Ints]:
    """The same for pairs of one from each set: the index into the first, and that into the other."""
    if len(centre) * len(others) <= FEW**2:
        first, second = (length(centre[:, None] - others) < reach[:, None] + other_reach).nonzero()
        return first, second
    both, reaches = np.concatenate([others, centre]), np.concatenate([other_reach, reach])
    found: list[Found] = []
    for rows in _by_size(other_reach):
        strips = _Strips(both, reaches, rows, max(reach.max(), other_reach[rows].max()))
        found += strips.pairs_with(np.arange(len(centre)), centre, reach)
    return np.concatenate([part[0] for part in found]), np.concatenate([part[1] for part in found])


def _by_size(reach: Floats) -> list[Ints]:
    """The rows of each class of size, the largest first."""
    classes, left = [], np.arange(len(reach))
    while len(left):
        is_large = reach[left] * SIZE_RATIO >= reach[left].max()
        classes.append(left[is_large])
        left = left[~is_large]
    return classes


class _Strips:
    def __init__(self, centre: Points, reach: Floats, rows: Ints, longest: float) -> None:
        """It holds these rows. No disc that is tried has a reach beyond the longest."""
        self._height = 2 * longest
        self._origin = complex(centre.real.min(), centre.imag.min())
        self._length = np.ptp(centre.real) + 3 * self._height
        keys = self._key(centre[rows])
        order = np.argsort(keys, kind="stable")
        self._rows, self._keys = rows[order], keys[order]
        self._centre, self._reach = centre[self._rows], reach[self._rows]

    def pairs_within(self) -> Iterator[Found]:
        for start in range(0, len(self._rows), BATCH):
            part = slice(start, start + BATCH)
            low, high = self._runs(self._keys[part], self._reach[part], (0, 1))
            low[0] = np.arange(start, start + low.shape[1]) + 1
            yield self._try(self._rows[part], self._centre[part], self._reach[part], low, high)

    def pairs_with(self, rows: Ints, centre: Points, reach: Floats) -> Iterator[Found]:
        for start in range(0, len(rows), BATCH):
            part = slice(start, start + BATCH)
            low, high = self._runs(self._key(centre[part]), reach[part], (-1, 0, 1))
            yield self._try(rows[part], centre[part], reach[part], low, high)

    def _key(self, centre: Points) -> Floats:
        """The place of a point when the strips are laid end to end."""
        local = centre - self._origin
        return np.floor(local.imag / self._height) * self._length + local.real

    def _runs(self, keys: Floats, reach: Floats, strips: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Where the candidates begin and end in the sorted order, each [strips, discs]."""
        middle = keys + np.array(strips)[:, None] * self._length
        window = reach + self._height / 2
        return self._keys.searchsorted(middle - window), self._keys.searchsorted(middle + window, "right")

    def _try(self, rows: Ints, centre: Points, reach: Floats, low: Ints, high: Ints) -> Found:
        counts = (high - low).T.ravel()
        each = counts.reshape(len(rows), -1).sum(axis=1)
        other = np.arange(each.sum()) + (high.T.ravel() - counts.cumsum()).repeat(counts)
        distance = length(centre.repeat(each) - self._centre[other])
        hits = (distance < reach.repeat(each) + self._reach[other]).nonzero()[0]
        return rows.repeat(each)[hits], self._rows[other[hits]], distance[hits]
