"""Sorts floors that lie above each other into layers, each of which is a plain 2D map.

A layer is a horizontal cut through the level. In each column it holds the highest floor at or below the cut,
or else the lowest. Ground with nothing over or under it is thus in every layer, and layers overlap widely.
A unit has to have a layer that holds all the ground round it, so that no query has to cross between layers.

The bottom and the top layer do that for most floors. The rest are middle floors, or lie near one. For those,
cuts are chosen by greedy interval stabbing, so that each lies well inside some layer. Each zone of
overlapping floors has cuts of its own, or a village on a hillside would need a layer a house.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, spread
from ...base.problem import Problem
from ...base.union_find import component_roots
from ..geometry.grid import Grid
from .edges import Segments, contour_lines
from .floors import Floors
from .surfaces import FaceClassifier, FaceKind

MAX_LAYERS = 64
MARGIN = 0.3  # of the distance between two floors: a cut keeps this far from both,
MAX_MARGIN = 0.75  # but no further than this share of the tallest unit's height
NEAR = 0.4  # of that height: floors within this distance in plan can be under one unit
VOXEL_BITS = 20  # for each axis


class Layering:
    """The zones in which floors overlap, and the height of each layer's cut in each zone."""

    def __init__(
        self, grid: Grid, samples: list[tuple[Points, Floors, Bools]], heights: tuple[float, ...]
    ) -> None:
        """`samples` are the floors found so far, which include all that overlap.

        With each go its place, and whether a unit has room on it.
        """
        self.grid = grid
        stacked = []
        for points, floors, roomy in samples:
            above, is_lowest = floors.next_above(), floors.is_lowest()
            chosen = np.isfinite(above) | ~is_lowest
            stacked.append(
                (points[chosen], floors.z[chosen], above[chosen], is_lowest[chosen], roomy[chosen])
            )
        points, z, above, is_lowest, roomy = map(np.concatenate, zip(*stacked, strict=True))
        cell = grid.cell(points)
        self.in_zone = self._cells_round(cell)  # [cells]
        self._zone = _label(self.in_zone.reshape(grid.rows, grid.columns)).ravel()  # [cells]
        zones = self._zone.max() + 1
        middle = roomy & _near_both(
            points - grid.low, z, roomy & ~is_lowest, roomy & np.isfinite(above), heights
        )
        cell, z, above, is_lowest = cell[middle], z[middle], above[middle], is_lowest[middle]
        margin = np.minimum(MARGIN * (above - z), MAX_MARGIN * heights[-1])
        cuts = _stab(self._zone[cell], z + margin, above - margin, zones)
        bottom = [np.full(zones, -np.inf)] if len(points) else []
        self.cuts = np.array([*bottom, *cuts, np.full(zones, np.inf)])  # [layers, zones]
        self._sums = grid.sums(self.in_zone)
        own_cuts = (each[self._zone[cell]] for each in cuts)
        held = (((z <= cut) | is_lowest) & (above > cut) & np.isfinite(cut) for cut in own_cuts)
        self._middle_sums = [grid.sums(self._cells_round(cell[each])) for each in held]

    @property
    def count(self) -> int:
        return len(self.cuts)

    def near_zone(self, starts: Points, ends: Points, reach: Floats | float) -> Bools:
        """Whether floors may overlap within reach of each segment. Elsewhere all layers are alike."""
        return self.grid.any_summed(self._sums, self.grid.boxes(starts, ends, reach))

    def needed(self, starts: Points, ends: Points, reach: Floats | float) -> Bools:
        """Return [layers, N]: whether each layer adds anything to the others within reach of each segment."""
        boxes = self.grid.boxes(starts, ends, reach)
        upper = [self.grid.any_summed(sums, boxes) for sums in (*self._middle_sums, self._sums)]
        return np.array([np.ones(len(starts), bool), *upper])[: self.count]

    def _cells_round(self, cells: Ints) -> Bools:
        return _grown(np.bincount(cells, minlength=self.grid.rows * self.grid.columns) > 0, self.grid)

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


def _near_both(offsets: Points, z: Floats, one: Bools, other: Bools, heights: tuple[float, ...]) -> Bools:
    """Mark the floors that have one of each kind close by, at about their own height, by a voxel hash."""
    side, thickness = NEAR * heights[-1], heights[0] / 2
    axes = offsets.real / side, offsets.imag / side, (z - z.min(initial=0)) / thickness
    keys = np.zeros(len(z), np.int64)
    for axis in axes:
        keys = (keys << VOXEL_BITS) + np.minimum(axis + 1, (1 << VOXEL_BITS) - 2).astype(np.int64)
    voxels, voxel = np.unique(keys, return_inverse=True)
    steps = np.array([-1, 0, 1])
    around = (steps[:, None, None] << 2 * VOXEL_BITS) + (steps[:, None] << VOXEL_BITS) + steps
    near = [np.isin(voxels, voxels[np.unique(voxel[kind]), None] + around.ravel()) for kind in (one, other)]
    return (near[0] & near[1])[voxel]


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
    joined = mask[1:] & mask[:-1]
    edges = set(zip(run[1:][joined].tolist(), run[:-1][joined].tolist(), strict=True))
    _, first_run, part = np.unique(
        component_roots(run.max() + 1, edges), return_index=True, return_inverse=True
    )
    return first_run.argsort().argsort()[part][run]  # in the order of their first runs


def _stab(zone: Ints, low: Floats, high: Floats, zones: int) -> list[Floats]:
    """Return the fewest cuts, each [zones], of which one lies in every interval that has an upper end."""
    order = np.lexsort((high, zone))
    order = order[np.isfinite(high[order])]
    zone, low, high = zone[order], low[order], high[order]
    cuts: list[Floats] = []
    while len(zone):
        if len(cuts) == MAX_LAYERS - 2:
            fault = f"has floors above floors at so many heights that they need over {MAX_LAYERS} layers"
            raise Problem(
                "landscape", fault, "Leave the storeys, roofs or backdrops untagged that nobody walks on"
            )
        cuts.append(cut := np.full(zones, np.inf))
        first = np.flatnonzero(np.diff(zone, prepend=-1))
        cut[zone[first]] = high[first]
        left = low > cut[zone]
        zone, low, high = zone[left], low[left], high[left]
    return cuts
