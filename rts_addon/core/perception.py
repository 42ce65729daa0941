"""Who sees whom."""

import numpy as np

from .arrays import Ints
from .plane import least_of_each, spread
from .units import Units

NOBODY = -1
_NEIGHBOUR_CELLS = np.array([(x << 32) + y for x in (-1, 0, 1) for y in (-1, 0, 1)], np.int64)


def nearest_enemies(units: Units, rows: Ints, other_than: int = NOBODY) -> Ints:
    """For each of the rows, the nearest living enemy within its vision, or NOBODY."""
    found = np.full(len(rows), NOBODY)
    for team in np.flatnonzero(np.bincount(units.team[rows])):
        among = np.flatnonzero(units.team[rows] == team)
        enemies = np.flatnonzero(units.alive & (units.team != team))
        found[among] = _nearest(units, rows[among], enemies[enemies != other_than])
    return found


def _nearest(units: Units, seekers: Ints, others: Ints) -> Ints:
    """Pairs come from cells as wide as the longest vision, so distant armies cost nothing."""
    side = max(units.vision[seekers].max(), units.radius[seekers].max())

    def cell_of(rows: Ints) -> Ints:
        x, y = np.floor(units.position[rows] / side).astype(np.int64).T
        return (x << 32) + y

    cells = cell_of(others)
    by_cell = np.argsort(cells, kind="stable")
    cells, others = cells[by_cell], others[by_cell]
    wanted = (cell_of(seekers)[:, None] + _NEIGHBOUR_CELLS).ravel()
    first = np.searchsorted(cells, wanted)
    counts = np.searchsorted(cells, wanted, "right") - first
    asked, nth = spread(counts)
    seeker, other = asked // len(_NEIGHBOUR_CELLS), others[first[asked] + nth]

    distance = np.hypot(*(units.position[other] - units.position[seekers[seeker]]).T)
    seen = np.flatnonzero(distance <= units.vision[seekers[seeker]])
    nearest = seen[least_of_each(seeker[seen], distance[seen])]
    found = np.full(len(seekers), NOBODY)
    found[seeker[nearest]] = other[nearest]
    return found
