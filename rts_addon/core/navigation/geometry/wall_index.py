"""A spatial index of the walls, for exact queries: point in solid, nearest wall, and swept disc.

Walls are cut into short pieces and listed in a uniform grid. Each cell also stores the winding number of one
anchor point in it, so an inside test needs only that cell's pieces, however large the solid is. A summed-area
table of the occupied cells answers queries in open ground without looking at any wall.

The walls of a mesh terrain form no closed outlines. What lies beyond them is told by a `FloorMask`.
"""

import math
from collections.abc import Callable, Iterable
from itertools import compress

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, cross, cut, least_of_each, nearest_on, spread, unit
from .grid import Boxes, Grid
from .swept_discs import OVERLAP_TOLERANCE, WorkMeter, lines_that_hit, pairs_that_hit
from .wall_probe import ANCHOR, TooManyWallsError, WallProbe
from .walls import Walls

FEW = 24  # up to this many queries are answered one by one, by a `WallProbe`
FEW_WALLS = 40  # with no more, a line is held against each wall's box, which is quicker than the grid
MAX_BATCH_PAIRS = 300_000  # about how many pairs of a query and a piece are held in memory


class FloorMask:
    """Tests which points have no floor beneath them. Only cells that a wall crosses ask the terrain."""

    def __init__(self, has_floor: Callable[[Points], Bools], walls: Walls, grid: Grid) -> None:
        self._has_floor = has_floor
        at_centre, self._mixed = grid.sample(has_floor, walls["start"], walls["end"])
        self.void: Bools = ~at_centre & ~self._mixed  # [cells]
        self.may_lack_floor: Bools = self.void | self._mixed

    def lacks_floor(self, points: Points, cell: Ints) -> Bools:
        lacks = self.void[cell]
        if len(rows := self._mixed[cell].nonzero()[0]):
            lacks[rows] = ~self._has_floor(points[rows])
        return lacks


class WallIndex:
    """An immutable index of one set of walls. It is built anew when they change."""

    def __init__(
        self, walls: Walls, grid: Grid, bounds: tuple[complex, complex], floor: FloorMask | None = None
    ) -> None:
        """`bounds` is the map's low and high corner, and `grid` reaches a little beyond it."""
        self.grid, self.bounds, self._floor = grid, bounds, floor
        counts = np.minimum(np.abs(walls["end"] - walls["start"]) // grid.side + 1, 4096).astype(np.intp)
        self.walls = walls
        self.wall, self.start, self.end = cut(walls["start"], walls["end"], counts)  # [pieces]
        self.radius: Floats = walls["radius"][self.wall]
        piece, cell = grid.cells_in(grid.boxes(self.start, self.end, self.radius))
        self._cell_pieces = piece[np.argsort(cell, kind="stable")]
        per_cell = np.bincount(cell, minlength=grid.rows * grid.columns)
        self._cell_start = np.concatenate(([0], np.cumsum(per_cell)))  # [cells + 1], into `_cell_pieces`
        self._straight = self.start != self.end  # [pieces]; the others are discs, which need less work
        self._closed = self._straight & walls["closed"][self.wall]  # [pieces]
        self._has_outline = np.bincount(cell[self._closed[piece]], minlength=len(per_cell)) > 0  # [cells]
        self._winding = self._anchor_windings()  # [cells]
        inner = np.pad(np.ones((grid.rows, grid.columns), bool)[1:-1, 1:-1], 1)[: grid.rows, : grid.columns]
        # [cells]: wholly inside a polygon, or wholly outside.
        self._uniform = inner.ravel() & ~self._has_outline
        self._occupied_sums = grid.sums(
            (per_cell > 0) | (self._winding != 0) | (floor.void if floor else False)
        )
        # The mean over the cells that have any.
        self._pieces_per_cell = len(piece) / max(1, int(np.count_nonzero(per_cell)))
        self._near_cells: dict[int, Bools] = {}
        self._probe = WallProbe(
            grid, walls, self._cell_start, self.wall[self._cell_pieces], self._winding, self._has_outline
        )

    def near(self, points: Points, reach: float) -> Ints:
        """Return the indices of the points that may be within reach of blocked ground."""
        return np.flatnonzero(self._cells_near(reach)[self.grid.cell(points)])

    def open_runs(self, points: Points, radius: float) -> Ints:
        """Return a label for each point. Points in one run of open cells share a label, and are connected."""
        near, cell = self._cells_near(radius), self.grid.cell(points)
        return np.where(near[cell], -1 - np.arange(len(points)), np.cumsum(near, dtype=np.int32)[cell])

    def batches(self, rows: Ints, width: Floats | float, length: Floats | float = 0) -> list[Ints]:
        """Split queries into batches that bound memory. Each covers a band of this half-width and length."""
        if len(rows) * len(self._cell_pieces) <= MAX_BATCH_PAIRS:
            return [rows] if len(rows) else []
        across = 2 * width / self.grid.side + 2
        pairs = np.minimum(
            across * (across + 2 * length / self.grid.side) * self._pieces_per_cell, len(self._cell_pieces)
        )
        if len(rows) * np.max(pairs, initial=0) <= MAX_BATCH_PAIRS:
            return [rows] if len(rows) else []
        batch = np.cumsum(np.broadcast_to(pairs, len(rows))) // MAX_BATCH_PAIRS
        return np.split(rows, np.flatnonzero(np.diff(batch)) + 1)

    def pieces_in(self, boxes: Boxes) -> tuple[Ints, Ints]:
        """Return pairs of a box and a piece listed in it, sorted by box. A pair may repeat."""
        left, right, bottom, top = boxes
        box, row = spread(top - bottom + 1)
        row_start = (bottom[box] + row) * self.grid.columns
        first = self._cell_start[row_start + left[box]]
        strip, number = spread(self._cell_start[row_start + right[box] + 1] - first)
        return box[strip], self._cell_pieces[first[strip] + number]

    def inside_polygon(self, points: Points) -> Bools:
        """Whether each point is inside a polygonal solid or off the ground. Discs do not count."""
        if len(points) <= FEW:
            try:
                return np.array(self._are_inside(points.tolist()), bool)
            except TooManyWallsError:
                pass
        cell = self.grid.cell(points)
        inside = self._inside_outline(points, cell)
        return inside | self._floor.lacks_floor(points, cell) if self._floor else inside

    def _are_inside(self, points: list[complex]) -> list[bool]:
        """The same for a few points."""
        inside = list(map(self._probe.is_inside, points))
        if self._floor:
            cells = {at: self._probe.cell(point) for at, point in enumerate(points) if not inside[at]}
            if rows := [at for at, cell in cells.items() if self._floor.may_lack_floor.item(cell)]:
                asked = np.array([points[at] for at in rows]), np.array([cells[at] for at in rows])
                for at, lacks in zip(rows, self._floor.lacks_floor(*asked).tolist(), strict=True):
                    inside[at] = lacks
        return inside

    def _still_free(self, points: list[complex], blocked: Iterable[object]) -> Bools:
        """Return which of a few points are neither `blocked` by a wall, nor inside a solid."""
        if not self._floor:
            is_inside = self._probe.is_inside
            return np.array(
                [not (hit or is_inside(at)) for at, hit in zip(points, blocked, strict=True)], bool
            )
        clear = [not hit for hit in blocked]
        inside = iter(self._are_inside(list(compress(points, clear))))
        return np.array([is_clear and not next(inside) for is_clear in clear], bool)

    def _inside_outline(self, points: Points, cell: Ints) -> Bools:
        winding = self._winding[cell]
        if self._uniform[cell].all():
            return winding != 0
        beyond = self._is_beyond(points)
        if len(rows := (self._has_outline[cell] & ~beyond).nonzero()[0]):
            winding[rows] += self._windings_from_anchor(points[rows], cell[rows])
        return beyond | (winding != 0)

    def _is_beyond(self, points: Points) -> Bools:
        """Whether each point is off the grid, and so off the map."""
        grid = self.grid
        offset, x, y = points - grid.low, grid.columns * grid.side, grid.rows * grid.side
        return (np.minimum(offset.real, offset.imag) < 0) | (offset.real > x) | (offset.imag > y)

    def _windings_from_anchor(self, points: Points, cell: Ints) -> Ints:
        """Return the change in winding number from the cell's anchor to each point."""
        first = self._cell_start[cell]
        row, number = spread(self._cell_start[cell + 1] - first)
        piece = self._cell_pieces[first[row] + number]
        anchor = self.grid.corner(cell[row]) + ANCHOR * self.grid.side
        start, end, point = self.start[piece] - anchor, self.end[piece] - anchor, points[row] - anchor
        point_left = cross(end - start, point - start) > 0
        crossed = (cross(point, start) > 0) != (cross(point, end) > 0)
        crossed &= (point_left != (cross(start, end) > 0)) & self._closed[piece]
        return np.bincount(row, crossed * (2 * point_left - 1), len(points)).astype(np.intp)

    def nearest_wall(self, points: Points, reach: Floats) -> tuple[Floats, Points]:
        """Return the distance to the nearest wall and the direction away from it.

        The distance is negative inside a disc, and at most `reach`.
        """
        if 0 < len(points) <= FEW:
            try:
                gaps, ways = zip(*map(self._probe.nearest_wall, points.tolist(), reach.tolist()), strict=True)
                return np.array(gaps, float), np.array(ways)
            except TooManyWallsError:
                pass
        distance, away = np.array(reach, float), np.zeros(len(points), complex)
        for rows in self.batches(np.arange(len(points)), reach):
            batch = points[rows]
            row, piece = self.pieces_in(self.grid.boxes(batch, batch, reach[rows]))
            point, row = batch[row], rows[row]
            nearest = self.start[piece]
            if self._straight[piece].any():
                nearest = nearest_on(nearest, self.end[piece], point)
            offset = point - nearest
            gap = np.abs(offset) - self.radius[piece]
            best = least_of_each(row, gap)
            best = best[gap[best] < reach[row[best]]]
            distance[row[best]], away[row[best]] = gap[best], unit(offset[best])
        return distance, away

    def fits(self, points: Points, radius: Floats) -> Bools:
        """Whether a disc of each radius can stand at each point."""
        if len(points) <= FEW:
            try:
                places, sizes = points.tolist(), (radius * (1 - OVERLAP_TOLERANCE)).tolist()
                return self._still_free(
                    places, [way for _, way in map(self._probe.nearest_wall, places, sizes)]
                )
            except TooManyWallsError:
                pass
        fits, largest = ~self._is_beyond(points), radius.max(initial=0)
        rows = fits.nonzero()[0]
        if len(rows := rows[self.near(points[rows], largest)]):
            fits[rows] = ~self.inside_polygon(points[rows])
            # A large disc seldom fits, and a smaller one at its centre shows that far more cheaply.
            halvings = int(math.log2(max(largest / self.grid.side, 1)))
            for limit in largest / 2.0 ** np.arange(halvings, -1, -1):
                rows = rows[fits[rows]]
                size = np.minimum(radius[rows], limit)
                fits[rows] = self.nearest_wall(points[rows], size)[0] >= size * (1 - OVERLAP_TOLERANCE)
        return fits

    def in_sight(self, starts: Points, ends: Points, radius: Floats, meter: WorkMeter | None = None) -> Bools:
        """Whether a disc can move straight from each start to its end."""
        if len(starts) <= FEW:
            try:
                places, widths = starts.tolist(), (radius * (1 - OVERLAP_TOLERANCE)).tolist()
                hits = map(self._probe.hits_wall, places, ends.tolist(), widths)
                return self._still_free(places, hits)
            except TooManyWallsError:
                pass
        clear = np.ones(len(starts), bool)
        for rows in self._candidate_batches(starts, ends, radius):
            lines = starts[rows], ends[rows], radius[rows]
            hit = (
                lines_that_hit(*lines, self.walls, meter)
                if len(self.walls) <= FEW_WALLS
                else self._hits(*lines, meter)[0]
            )
            clear[rows[hit]] = False
            if len(unhit := rows[clear[rows]]):
                clear[unhit] = ~self.inside_polygon(starts[unhit])
        return clear

    def swept_hits(
        self, starts: Points, ends: Points, radius: Floats, meter: WorkMeter | None = None
    ) -> tuple[Ints, Ints]:
        """Return pairs of a line and a piece that a disc swept along it would hit. A pair may repeat."""
        lines: list[Ints] = [np.zeros(0, np.intp)]
        pieces = lines.copy()
        for rows in self._candidate_batches(starts, ends, radius):
            line, piece = self._hits(starts[rows], ends[rows], radius[rows], meter)
            lines.append(rows[line])
            pieces.append(piece)
        return np.concatenate(lines), np.concatenate(pieces)

    def _candidate_batches(self, starts: Points, ends: Points, radius: Floats) -> list[Ints]:
        """Return, in batches, the lines whose bounding box holds an occupied cell."""
        rows = np.flatnonzero(
            self.grid.any_summed(self._occupied_sums, self.grid.boxes(starts, ends, radius))
        )
        return self.batches(rows, radius[rows], np.abs(ends[rows] - starts[rows]))

    def _hits(
        self, starts: Points, ends: Points, radius: Floats, meter: WorkMeter | None
    ) -> tuple[Ints, Ints]:
        grid = self.grid
        stretches = np.abs(ends - starts) // (2 * (grid.side + radius)) + 1
        line, start, end = cut(starts, ends, np.minimum(stretches, grid.rows + grid.columns).astype(np.intp))
        stretch, piece = self.pieces_in(grid.boxes(start, end, radius[line]))
        line = line[stretch]
        hit = pairs_that_hit(
            starts, ends, radius, line, self.start[piece], self.end[piece], self.radius[piece], meter
        )
        return line[hit], piece[hit]

    def _cells_near(self, reach: float) -> Bools:
        """Return [cells]: whether an occupied cell is within reach."""
        cells = math.ceil(min(reach / self.grid.side, max(self.grid.rows, self.grid.columns)))
        if cells not in self._near_cells:
            padded, width = np.pad(self._occupied_sums, cells, "edge"), 2 * cells + 1
            strips = padded[width:] - padded[:-width]
            self._near_cells[cells] = (strips[:, width:] > strips[:, :-width]).ravel()
        return self._near_cells[cells]

    def _anchor_windings(self) -> Ints:
        """Return each anchor's winding number, counted along its row from the solid round the map."""
        grid = self.grid
        start, end = ((points - grid.low) / grid.side - ANCHOR for points in (self.start, self.end))
        start_row, end_row = (np.clip(np.ceil(p.imag), 0, grid.rows).astype(np.intp) for p in (start, end))
        piece, number = spread(np.abs(end_row - start_row) * self._closed)
        row = np.minimum(start_row, end_row)[piece] + number
        start, along = start[piece], (end - start)[piece]
        x = start.real + (row - start.imag) * along.real / along.imag
        column = np.clip(np.ceil(x), 0, grid.columns).astype(np.intp)
        width = grid.columns + 1
        steps = np.bincount(row * width + column, -np.sign(along.imag), grid.rows * width)
        return 1 + steps.astype(np.int32).reshape(grid.rows, width)[:, :-1].cumsum(1).ravel()
