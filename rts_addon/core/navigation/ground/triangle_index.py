"""A spatial index of a triangle soup, for vertical rays, boxes and lines of sight.

It is a hierarchical hash grid. A triangle is listed in the grid whose cells are about its own size, so a
backdrop of two triangles and a statue of a million cost no more together than they do apart.

The many triangles of a large, even mesh are in a loose grid. Each is listed just once there, in the cell of
its low corner, and a query also looks one cell back. That is several times quicker to build.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, cross, cut, nearest_on, spread, to_pairs

LEVEL_RATIO = 4  # between the cell sizes of two grids
MIN_LOOSE = 20_000  # triangles, from which those of the usual size get a loose grid
LOOSE_SLACK = 1.1  # times the usual size: the largest triangle in it
UPRIGHT_SLOPE = 1e3  # a steeper triangle counts as vertical, and no vertical ray hits it
BATCH = 20_000  # queries whose candidates are held in memory at once


@dataclass(frozen=True, eq=False)
class ColumnHits:
    """Where vertical lines meet triangles. Every array is [hits], sorted by `row`."""

    row: Ints  # the query
    triangle: Ints
    z: Floats
    miss: Floats  # how far the line passes beside the triangle; 0 if through it


class TriangleIndex:
    """Holds triangles with their planes, and finds those at a place. Each is grown by `margin` in plan."""

    def __init__(self, vertices: Floats, triangles: Ints, margin: float) -> None:
        self.margin = margin
        self.plan: Points = vertices[:, 0] + 1j * vertices[:, 1].astype(float)  # [V]
        self.z: Floats = vertices[:, 2].astype(float)  # [V]
        corners = np.ascontiguousarray(triangles.T, np.intp)
        plan, z = self.plan[corners], self.z[corners]
        sides, rises = plan[1:] - plan[0], z[1:] - z[0]
        area = cross(sides[0], sides[1])
        tilt = 1j * (sides[0] * rises[1] - sides[1] * rises[0])
        self.faces_down: Bools = area < 0  # [T]
        self.area: Floats = np.abs(area) / 2  # [T], in plan
        self.upright: Bools = np.abs(tilt) >= UPRIGHT_SLOPE * np.abs(area)  # [T]; also if it has no area
        # [T]: the way uphill, as long as the slope. Zero for an upright one.
        self.gradient: Points = tilt / np.where(self.upright, np.inf, area)
        self.lowest, self.highest = z.min(axis=0), z.max(axis=0)  # [T]
        corners[1:, self.faces_down] = corners[:0:-1, self.faces_down]
        self.corners: Ints = corners  # [3, T], vertices, anticlockwise in plan
        self.low = plan.real.min(axis=0) + 1j * plan.imag.min(axis=0)  # [T], of the bounding box
        self.high = plan.real.max(axis=0) + 1j * plan.imag.max(axis=0)
        box = self.high - self.low
        self.size: Floats = np.maximum(box.real, box.imag)  # [T], that box's longer side
        self._build_grids()

    def _build_grids(self) -> None:
        grown = self.margin * (1 + 1j)
        self._origin = complex(self.low.real.min(), self.low.imag.min()) - grown
        extent = complex(self.high.real.max(), self.high.imag.max()) + grown - self._origin
        size = np.maximum(self.size, 4 * self.margin)
        usual = float(np.median(size[:: len(size) // 10_000 + 1]))
        is_loose = (size > usual / 2) & (size <= usual * LOOSE_SLACK) & (len(size) >= MIN_LOOSE)
        loose, others = np.flatnonzero(is_loose), np.flatnonzero(~is_loose)
        level = np.ceil(np.log(size[others] / (2 * usual)) / np.log(LEVEL_RATIO)).astype(np.intp)
        levels, grid = np.unique(level, return_inverse=True)
        loose_sides = [usual * LOOSE_SLACK + 2.01 * self.margin] if len(loose) else []
        self._side = np.concatenate([loose_sides, usual * float(LEVEL_RATIO) ** levels])  # [grids]
        self._is_loose = (np.arange(len(self._side)) < len(loose_sides)).astype(np.int64)  # [grids]
        self._columns = (extent.real // self._side).astype(np.int64) + 1 + self._is_loose
        self._rows = (extent.imag // self._side).astype(np.int64) + 1
        self._first_key = np.cumsum(self._rows * self._columns) - self._rows * self._columns
        # A point is looked up in its cell of each grid, and in the loose one also in the three before that.
        before = np.array([-1, -self._columns[0], -self._columns[0] - 1])[: 3 * len(loose_sides)]
        self._probed = np.concatenate([np.arange(len(self._side)), np.zeros_like(before)])
        self._probe_key = np.concatenate([self._first_key, before])
        boxes = self.low[others] - grown, self.high[others] + grown
        row_of, first, last = self._key_ranges(*boxes, grid + len(loose_sides))
        entry, number = spread(last - first + 1)
        column, row = self._cell(self.low[loose] - grown, np.zeros(1, np.intp))
        keys = np.concatenate([row * self._columns[0] + column, first[entry] + number])
        order = np.argsort(keys, kind="stable")
        keys, self._listed = (
            keys[order],
            np.concatenate([loose, others[row_of[entry]]]).astype(np.int32)[order],
        )
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self._keys, self._starts = keys[starts], np.append(starts, len(keys))

    def _cell(self, points: Points, grid: Ints) -> tuple[Ints, Ints]:
        offset, side = points - self._origin, self._side[grid]
        column = np.minimum(np.maximum(offset.real / side, 0), self._columns[grid] - 1)
        row = np.minimum(np.maximum(offset.imag / side, 0), self._rows[grid] - 1)
        return column.astype(np.int64), row.astype(np.int64)

    def _key_ranges(self, low: Points, high: Points, grid: Ints) -> tuple[Ints, Ints, Ints]:
        """Return, for each row of cells in each box, the box and the row's first and last key."""
        (left, bottom), (right, top) = self._cell(low, grid), self._cell(high, grid)
        left, bottom = (np.maximum(first - self._is_loose[grid], 0) for first in (left, bottom))
        box, number = spread(top - bottom + 1)
        first = (self._first_key[grid] + bottom * self._columns[grid] + left)[box]
        first += number * self._columns[grid[box]]
        return box, first, first + (right - left)[box]

    def _listed_between(self, query: Ints, first: Ints, last: Ints) -> tuple[Ints, Ints]:
        start = self._starts[self._keys.searchsorted(first)]
        entry, number = spread(self._starts[self._keys.searchsorted(last, "right")] - start)
        return query[entry], self._listed[start[entry] + number].astype(np.intp)

    def _listed_at(self, points: Points) -> tuple[Ints, Ints]:
        """Return pairs of a point and a triangle that is listed in its cell of some grid."""
        grid = self._probed
        column, row = self._cell(points[:, None], grid)
        keys = (self._probe_key + row * self._columns[grid] + column).ravel()
        at = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        start = self._starts[at]
        entry, number = spread((self._starts[at + 1] - start) * (self._keys[at] == keys))
        return entry // len(grid), self._listed[start[entry] + number].astype(np.intp)

    def pierced(self, points: Points) -> tuple[Ints, Ints]:
        """Return pairs of a point and a triangle right over or under it. It is quicker than `columns`."""
        row, triangle = self._listed_at(points)
        origin, first, second = self._barycentric.take(triangle, axis=0).T
        offset = points[row] - origin
        u, v = (offset * first).real, (offset * second).real
        inside = ((np.minimum(u, v) >= 0) & (u + v <= 1)).nonzero()[0]
        return row[inside], triangle[inside]

    @cached_property
    def _barycentric(self) -> Points:
        """[T, 3]: each triangle's first corner, and the two factors that give a point's coordinates in it."""
        a, b, c = self.plan[self.corners]
        scale = 1j * np.where(self.upright, np.nan, 0.5 / np.maximum(self.area, 1e-30))
        return np.stack([a, (c - a).conj() * scale, (a - b).conj() * scale], axis=1).astype(np.complex64)

    def in_boxes(self, low: Points, high: Points) -> tuple[Ints, Ints]:
        """Return the distinct pairs of a small box and a triangle whose grown bounding box meets it."""
        grids = len(self._side)
        box, first, last = self._key_ranges(
            low.repeat(grids), high.repeat(grids), np.tile(np.arange(grids), len(low))
        )
        box, triangle = self._listed_between(box // grids, first, last)
        below, above = high[box] - self.low[triangle], self.high[triangle] - low[box]
        overlap = np.minimum(np.minimum(below.real, below.imag), np.minimum(above.real, above.imag))
        keys = np.sort((box * len(self.area) + triangle)[overlap >= -self.margin])
        return np.divmod(keys[np.diff(keys, prepend=-1) != 0], len(self.area))

    def columns(self, points: Points) -> ColumnHits:
        """Return where the vertical line through each point meets a triangle, or passes within the margin."""
        if len(points) > BATCH:
            starts = range(0, len(points), BATCH)
            parts = [self.columns(points[start : start + BATCH]) for start in starts]
            for start, part in zip(starts, parts, strict=True):
                part.row[:] += start
            return ColumnHits(
                *map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True))
            )
        row, triangle = self._listed_at(points)
        below, above = points[row] - self.low[triangle], self.high[triangle] - points[row]
        inside = np.minimum(np.minimum(below.real, below.imag), np.minimum(above.real, above.imag))
        kept = ((inside >= -self.margin) & ~self.upright[triangle]).nonzero()[0]
        row, triangle = row[kept], triangle[kept]
        miss = np.abs(self.nearest_in_plan(triangle, points[row]) - points[row])
        kept = (miss <= self.margin).nonzero()[0]
        row, triangle = row[kept], triangle[kept]
        z = np.minimum(self.plane_height(triangle, points[row]), self.highest[triangle])
        return ColumnHits(row, triangle, np.maximum(z, self.lowest[triangle]), miss[kept])

    def plane_height(self, triangle: Ints, points: Points) -> Floats:
        """Return the height of each triangle's plane over its point, also beyond the triangle."""
        first = self.corners[0, triangle]
        return self.z[first] + ((points - self.plan[first]) * self.gradient[triangle].conj()).real

    def nearest_in_plan(self, triangle: Ints, points: Points) -> Points:
        """Return the point of each triangle, seen from above, that is nearest to its query point."""
        start = self.plan[self.corners[:, triangle]]
        end = start[[1, 2, 0]]
        outside = ((cross(end - start, points - start) < 0).any(axis=0) | self.upright[triangle]).nonzero()[0]
        nearest, asked = points.copy(), points[outside]
        on_edges = nearest_on(start[:, outside], end[:, outside], asked)
        nearest[outside] = on_edges[np.abs(on_edges - asked).argmin(axis=0), np.arange(len(outside))]
        return nearest

    def crosses(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each segment, from [N, 3] to [N, 3], passes through a triangle (Möller-Trumbore)."""
        first, last = starts[:, 0] + 1j * starts[:, 1], ends[:, 0] + 1j * ends[:, 1]
        counts = np.minimum(np.abs(last - first) // (4 * self._side.min()) + 1, 256).astype(np.intp)
        line, start, end = cut(first, last, counts)
        corners = to_pairs(start), to_pairs(end)
        low, high = (pick(*corners).view(complex)[:, 0] for pick in (np.minimum, np.maximum))
        crossed = np.zeros(len(starts), bool)
        for at in range(0, len(line), BATCH // 10):
            batch = slice(at, at + BATCH // 10)
            piece, triangle = self.in_boxes(low[batch], high[batch])
            row = line[batch][piece]
            kept = self.highest[triangle] >= np.minimum(starts[row, 2], ends[row, 2])
            row, vertices = row[kept], self.corners[:, triangle[kept]]
            a, b, c = np.stack(
                [self.plan.real[vertices], self.plan.imag[vertices], self.z[vertices]], axis=-1
            )
            crossed[row[_pierces(starts[row] - a, ends[row] - starts[row], b - a, c - a)]] = True
        return crossed


def _pierces(start: Floats, along: Floats, first: Floats, second: Floats) -> Bools:
    """Whether segments meet triangles with a corner at the origin and these two sides. All are [N, 3]."""
    across, up = np.cross(along, second), np.cross(start, first)
    with np.errstate(all="ignore"):  # a segment in the triangle's plane gives NaN, which meets nothing
        u, v, share = np.sum([start * across, along * up, second * up], axis=2) / (first * across).sum(axis=1)
        slack = 1e-9  # so that no line slips between two triangles
        return (u >= -slack) & (v >= -slack) & (u + v <= 1 + slack) & (share > 0) & (share < 1)
