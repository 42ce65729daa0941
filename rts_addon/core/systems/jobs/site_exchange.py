"""Lets a crowd of workers who are bound for one wood exchange their trees, so that their walks do not cross.

Each tree keeps its number of workers. The left of the crowd takes the left of the wood, and the front takes
the far trees, so nobody has to push past those who are already at work. Formation slots are matched by
swapping neighbours, which needs a good first guess, and there is none here. A few workers get round each
other easily, and keep their trees.
"""

from collections.abc import Hashable, Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points, to_pairs
from ...base.union_find import component_roots
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from .job import Job
from .site_registry import SiteRegistry
from .sites import FactorySite

CELL_SIZE, DENSE = 12.0, 6  # a grid cell of this many radii is dense with this many workers in it
MIN_CROWD = 24
MIN_GAIN = 0.1  # the share of the sum of squares that an exchange has to save
_ROUND = [complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


class SiteExchange:
    """Finds the crowds among the workers who walk to a Job Factory, and matches each to its targets anew."""

    def __init__(self, units: Units, sites: SiteRegistry, approach: ApproachSystem) -> None:
        self._units, self._sites, self._approach = units, sites, approach

    def crowds(self, rows: Ints) -> Iterator[Ints]:
        """Yield the large sets of these units that stand in or beside a chain of dense cells."""
        if len(rows) < MIN_CROWD:
            return
        units = self._units
        cell = units.point[rows] / (CELL_SIZE * units.radius[rows])
        cells, cell_of, counts = np.unique(cell.round(), return_inverse=True, return_counts=True)
        index = {at: each for each, at in enumerate(cells.tolist())}
        dense = cells[counts >= DENSE].tolist()
        joins = [(index[at], index[at + step]) for at in dense for step in _ROUND if at + step in index]
        crowd = component_roots(len(cells), joins)[cell_of]
        for each in (np.bincount(crowd) >= MIN_CROWD).nonzero()[0]:
            yield rows[crowd == each]

    def exchange(self, rows: list[int], jobs: dict[int, Job]) -> None:
        """Exchange the targets of those in a crowd who are alike, and work in one wood."""
        units, alike, woods = self._units, dict[Hashable, list[int]](), dict[Hashable, object]()
        floors = np.rint(units.z[rows] / units.height[rows])
        columns = (each.tolist() for each in (units.vision[rows], units.type[rows], units.team[rows], floors))
        for row, vision, *kind in zip(rows, *columns, strict=True):
            if ((site := jobs[row].target), vision) not in woods:
                assert isinstance(site, FactorySite)
                woods[site, vision] = next(self._sites.clusters_round(site, vision))
            alike.setdefault((woods[site, vision], *kind), []).append(row)
        for members in alike.values():
            if len(members) >= MIN_CROWD:
                self._rematch(members, jobs)

    def _rematch(self, rows: list[int], jobs: dict[int, Job]) -> None:
        starts, ends = self._units.point[rows], self._approach.centre[rows]
        chosen = match_by_halving(starts, ends)
        # The variance is the sum of squares without the common shift, which no exchange changes.
        if (ends[chosen] - starts).var() >= (1 - MIN_GAIN) * (ends - starts).var():
            return
        targets = [jobs[row].target for row in rows]
        for row, index in zip(rows, chosen.tolist(), strict=True):
            if (job := jobs[row]).target is not targets[index]:
                job.target = job.anchor = targets[index]
                self._approach.drop(row)


def match_by_halving(starts: Points, ends: Points) -> Ints:
    """Return the index of an end for each start, such that the lines between them seldom cross.

    Both sets are halved at their medians again and again, as in a k-d tree, and like halves are matched. Each
    part is cut across the axis along which both sets are spread most.
    """
    count = len(starts)
    by_start, by_end = np.arange(count), np.arange(count)
    for depth in range((count - 1).bit_length()):
        part = np.arange(count) * 2**depth // count
        spread = _spread(starts[by_start], part) * _spread(ends[by_end], part)
        along_x = (spread[:, 0] >= spread[:, 1])[part]
        for order, points in ((by_start, starts[by_start]), (by_end, ends[by_end])):
            order[:] = order[np.lexsort((np.where(along_x, points.real, points.imag), part))]
    return by_end[by_start.argsort()]


def _spread(points: Points, part: Ints) -> Floats:
    """Return [parts, 2]: the extent of each run of points in x and in y."""
    pairs, firsts = to_pairs(points), np.flatnonzero(np.diff(part, prepend=-1))
    return np.maximum.reduceat(pairs, firsts) - np.minimum.reduceat(pairs, firsts)
