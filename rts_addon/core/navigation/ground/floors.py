"""Finds the floors in columns of spans, as Recast filters a heightfield: by step height and by headroom.

A span is the range of heights that one triangle takes up in a column. The same rule serves the columns of the
raster, from which the walls come, and the columns under single points during play, so the two agree.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points
from .surfaces import FaceClassifier, FaceKind

QUANTA_PER_RADIUS = 1024  # heights are compared as integers
HEIGHT_BITS = 32  # the low bits of a key; the column is above them
HEIGHT_MASK = (1 << HEIGHT_BITS) - 1
# Quanta, by which a road, water and a solid win over level ground at their place.
SPEED_BIAS, WATER_BIAS, UNDERSIDE_BIAS = 2, 3, 4
MISS_PENALTY = 3  # a triangle beside a point counts as lower, by this times the distance
SLOPE_ALLOWANCE = 3  # margins of run over which a sloping floor's own rise is added to the step height


@dataclass(frozen=True, eq=False)
class Floors:
    """Places to stand, sorted by column and then from the bottom up. Every array is [floors]."""

    column: Ints
    z: Floats
    ceiling: Floats  # inf under the open sky
    triangle: Ints

    def __getitem__(self, chosen: Ints) -> "Floors":
        return Floors(self.column[chosen], self.z[chosen], self.ceiling[chosen], self.triangle[chosen])

    def next_above(self) -> Floats:
        """Return the height of the floor above each, or inf."""
        above = np.full(len(self.z), np.inf)
        above[:-1] = np.where(self.column[1:] == self.column[:-1], self.z[1:], np.inf)
        return above

    def is_lowest(self) -> np.ndarray:
        return np.diff(self.column, prepend=-1) != 0


class FloorFinder:
    """Finds floors with enough headroom for the shortest unit. Taller units check each floor's ceiling."""

    def __init__(self, surfaces: FaceClassifier, radius: float, height: float, water: Bools | None) -> None:
        """`water` marks the triangles of water, under which nothing is a floor."""
        index = surfaces.index
        self.surfaces, self.height, self._water = surfaces, height, water
        self._base = float(index.lowest.min()) - 2 * radius
        relief = float(index.highest.max()) - self._base + surfaces.step + radius * surfaces.max_slope
        self.quantum = max(radius / QUANTA_PER_RADIUS, relief / 2 ** (HEIGHT_BITS - 1))
        self.bias = np.where(surfaces.kind == FaceKind.UNDERSIDE, UNDERSIDE_BIAS, 0).astype(np.int8)
        self.bias[(surfaces.speeds != 1) & (surfaces.kind <= FaceKind.NO_GO)] = SPEED_BIAS
        if water is not None:
            self.bias[water & (surfaces.kind <= FaceKind.NO_GO)] = WATER_BIAS

    def keys(self, column: Ints, z: Floats) -> Ints:
        """Return integers that sort by column and then by height."""
        return (column << HEIGHT_BITS) + ((z - self._base) / self.quantum).astype(np.int64)

    def climb(self, triangle: Ints) -> Floats:
        """Return how far a unit can step up or down from a floor on each triangle."""
        surfaces = self.surfaces
        allowance = SLOPE_ALLOWANCE * surfaces.index.margin * surfaces.slope[triangle]
        return surfaces.step + allowance + 2 * UNDERSIDE_BIAS * self.quantum

    def has_headroom(self, room: Floats, height: float | Floats) -> np.ndarray:
        return room >= height - 2 * self.quantum

    def in_spans(
        self, column: Ints, triangle: Ints, low: Floats, high: Floats, rank: Floats | None = None
    ) -> tuple[Floors, Ints]:
        """Return the floors among spans, and the order that sorts the spans by column.

        A walkable span is a floor unless another lies on it within a step, or anything hangs below the
        unit's head. `rank` stands in for `high` in deciding which span lies on which.
        """
        keys = self.keys(column, high if rank is None else rank) + self.bias[triangle]
        order = np.argsort(keys, kind="stable")
        keys, kind = keys[order], self.surfaces.kind[triangle[order]]
        covers = np.flatnonzero(kind != FaceKind.STEEP)
        reach = keys[covers] + (self.climb(triangle[order[covers]]) / self.quantum).astype(np.int64)
        on_top = kind[covers] == FaceKind.WALKABLE
        on_top[:-1] &= keys[covers[1:]] > reach[:-1]
        if self._water is not None:
            on_top &= ~self._is_submerged(keys[covers], self._water[triangle[order[covers]]])
        spans, reach = order[covers[on_top]], reach[on_top]
        bottoms = np.append(self.keys(column[order], low[order]), np.iinfo(np.int64).max)
        overhead = np.minimum.accumulate(bottoms[::-1])[::-1][keys.searchsorted(reach, "right")]
        ceiling = self._base + (overhead & HEIGHT_MASK) * self.quantum
        ceiling[overhead >> HEIGHT_BITS != column[spans]] = np.inf
        floors = Floors(column[spans], high[spans], ceiling, triangle[spans])
        return floors[np.flatnonzero(self.has_headroom(ceiling - floors.z, self.height))], order

    @staticmethod
    def _is_submerged(keys: Ints, is_water: Bools) -> Bools:
        """Whether each span has water above it in its column. The keys are sorted."""
        surfaces = np.append(keys[is_water], np.iinfo(np.int64).max)
        return surfaces[surfaces.searchsorted(keys, "right")] >> HEIGHT_BITS == keys >> HEIGHT_BITS

    def at(self, points: Points) -> Floors:
        """Return the floors over and under each point. A floor's column is its point's index."""
        hits = self.surfaces.index.columns(points)
        return self.in_spans(hits.row, hits.triangle, hits.z, hits.z, hits.z - MISS_PENALTY * hits.miss)[0]
