"""Sorts floors that lie above each other into layers, each of which is a plain 2D map.

A layer is a horizontal cut through the level. In each column it holds the highest floor at or below the cut,
or else the lowest. Ground with nothing over or under it is thus in every layer, and layers overlap widely.
The cuts are chosen by greedy interval stabbing, so that each floor lies well inside some layer. Then a unit
always has a layer that holds all the ground round it, and no query has to cross from one layer to the next.

Each zone of overlapping floors has cuts of its own, or a village on a hillside would need a layer a house.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, spread
from ...base.problem import Problem
from ..geometry.grid import Grid
from .edges import Segments, contour_lines
from .floors import Floors
from .surfaces import FaceClassifier, FaceKind

MAX_LAYERS = 64
MARGIN = 0.3  # of the distance between two floors: a cut keeps this far from both,
MAX_MARGIN = 0.75  # but no further than this share of the tallest unit's height


class Layering:
    """The zones in which floors overlap, and the height of each layer's cut in each zone."""

    def __init__(self, grid: Grid, samples: list[tuple[Points, Floors]], tallest: float) -> None:
        """`samples` are the floors found so far, with the place of each. They include all that overlap."""
        self.grid = grid
        stacked = []
        for points, floors in samples:
            above = floors.next_above()
            chosen = np.isfinite(above) | ~floors.is_lowest()
            stacked.append((grid.cell(points[chosen]), floors.z[chosen], above[chosen]))
        cell, z, above = map(np.concatenate, zip(*stacked, strict=True))
        self.in_zone: Bools = _grown(
            np.bincount(cell, minlength=grid.rows * grid.columns) > 0, grid
        )  # [cells]
        self._zone = _label(self.in_zone.reshape(grid.rows, grid.columns)).ravel()  # [cells]
        margin = np.minimum(MARGIN * (above - z), MAX_MARGIN * tallest)
        self.cuts = _stab(
            self._zone[cell], z + margin, above - margin, self._zone.max() + 1
        )  # [layers, zones]
        self._sums = grid.sums(self.in_zone)

    @property
    def count(self) -> int:
        return len(self.cuts)

    def near_zone(self, starts: Points, ends: Points, reach: Floats | float) -> Bools:
        """Whether floors may overlap within reach of each segment. Elsewhere all layers are alike."""
        return self.grid.any_summed(self._sums, self.grid.boxes(starts, ends, reach))

    def holding(self, points: Points, floors: Floors, layers: int | slice = slice(None)) -> Bools:
        """Return [layers, floors]: whether each layer holds each floor. `points` are the floors' places."""
        cuts = self.cuts[layers][..., self._zone[self.grid.cell(points)]]
        above = floors.next_above()
        return ((floors.z <= cuts) | floors.is_lowest()) & ((above > cuts) | np.isinf(above))

    def cut_contours(self, surfaces: FaceClassifier) -> Segments:
        """Return the lines along which sloping floors pass through the cuts, and so leave a layer."""
        index, heights = surfaces.index, np.unique(self.cuts[np.isfinite(self.cuts)])
        sloping = np.flatnonzero((surfaces.kind == FaceKind.WALKABLE) & ~index.upright)
        first, last = (heights.searchsorted(z[sloping]) for z in (index.lowest, index.highest))
        row, number = spread((last - first) * self.near_zone(index.low[sloping], index.high[sloping], 0))
        triangles, z = sloping[row], heights[first[row] + number]
        row, start, end = contour_lines(index, triangles, index.z[index.corners[:, triangles]] - z)
        line, cell = self.grid.cells_along(start, end, 0)
        kept = np.unique(line[(self.cuts[:, self._zone[cell]] == z[row[line]]).any(axis=0)])
        return start[kept], end[kept]


def _grown(cells: Bools, grid: Grid) -> Bools:
    """Return the mask dilated by one cell."""
    mask = cells.reshape(grid.rows, grid.columns).copy()
    for view in (mask, mask.T):
        before = view.copy()
        view[1:] |= before[:-1]
        view[:-1] |= before[1:]
    return mask.ravel()


def _label(mask: Bools) -> Ints:
    """Number the connected parts of a mask from 1, by union-find over the runs in its rows."""
    run = np.cumsum(mask & (np.diff(mask, axis=1, prepend=False))).reshape(mask.shape) * mask
    parent = list(range(run.max() + 1))

    def root(each: int) -> int:
        while parent[each] != each:
            parent[each] = parent[parent[each]]
            each = parent[each]
        return each

    joined = mask[1:] & mask[:-1]
    for one, other in set(zip(run[1:][joined].tolist(), run[:-1][joined].tolist(), strict=True)):
        one, other = sorted((root(one), root(other)))
        parent[other] = one
    return np.unique([root(each) for each in range(len(parent))], return_inverse=True)[1][run]


def _stab(zone: Ints, low: Floats, high: Floats, zones: int) -> Floats:
    """Return [layers, zones]: the fewest heights in each zone of which one lies in every interval."""
    order = np.lexsort((high, zone))
    zone, low, high = zone[order], low[order], high[order]
    cuts: list[Floats] = []
    while len(zone):
        if len(cuts) == MAX_LAYERS:
            fault = f"has floors above floors at so many heights that they need over {MAX_LAYERS} layers"
            raise Problem(
                "landscape", fault, "Leave the storeys, roofs or backdrops untagged that nobody walks on"
            )
        cuts.append(cut := np.full(zones, np.inf))
        first = np.flatnonzero(np.diff(zone, prepend=-1))
        cut[zone[first]] = high[first]
        left = low > cut[zone]
        zone, low, high = zone[left], low[left], high[left]
    return np.array(cuts or [np.full(zones, np.inf)])
