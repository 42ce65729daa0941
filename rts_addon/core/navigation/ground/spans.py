"""Conservative rasterization of triangles into spans, in square tiles of cells.

A cell is a quarter of the smallest radius, and belongs to every triangle that comes within half a cell of its
centre. So a crack narrower than a cell is bridged, a slot of two cells is a hole at any angle, and a wall
of no thickness leaves an unbroken line of cells. `tile_selection.py` picks the tiles to rasterize.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points, dot, spread, unit
from ...base.problem import Problem
from ..geometry.grid import Grid
from .floors import FloorFinder, Floors
from .triangle_index import TriangleIndex

CELLS_PER_RADIUS = 4
TILE = 8  # cells a side
TILE_CELLS = TILE * TILE
TILES_PER_BATCH = 1000
MAX_SPANS = 30_000_000
DIRECTIONS = np.array([1, 1j, -1, -1j])
UNKNOWN = -2  # a neighbour in a tile that is not rasterized, where no wall is

TOO_DETAILED = (
    "Tag less of it, make small detail an Obstacle or leave it untagged, or check the smallest radius"
)


@dataclass(frozen=True, eq=False)
class Spans:
    """What each triangle takes up in each cell. Every array is [spans], sorted by cell."""

    cell: Ints
    triangle: Ints
    low: Floats
    high: Floats


class SpanRaster:
    """The spans and floors of some tiles. Cells are numbered tile by tile, in the order of `tiles`."""

    def __init__(self, grid: Grid, finder: FloorFinder) -> None:
        """`grid` has the tiles as its cells."""
        self.grid, self.finder, self.cell_size = grid, finder, grid.side / TILE
        self.tiles: Ints = np.zeros(0, np.int64)
        self.spans = Spans(*np.zeros((2, 0), np.int32), *np.zeros((2, 0), np.float32))
        self.floors = Floors(self.tiles, np.zeros(0), np.zeros(0), self.tiles)

    def add(self, tiles: Ints) -> None:
        """Rasterize those of the tiles that are new."""
        tiles = np.setdiff1d(tiles, self.tiles)
        spans, floors, count = [self.spans], [self.floors], len(self.spans.cell)
        for start in range(0, len(tiles), TILES_PER_BATCH):
            corners = self.grid.corner(tiles[start : start + TILES_PER_BATCH])
            cell, triangle, low, high = _rasterize(self.finder.surfaces.index, corners, self.cell_size)
            if (count := count + len(cell)) > MAX_SPANS:
                raise Problem(
                    "landscape", f"needs more than {MAX_SPANS:,} spans to find its walls", TOO_DETAILED
                )
            cell += (len(self.tiles) + start) * TILE_CELLS
            found, order = self.finder.in_spans(cell, triangle, low, high)
            floors.append(found)
            columns: list[np.ndarray] = [each[order].astype(np.int32) for each in (cell, triangle)]
            spans.append(Spans(*columns, *(each[order].astype(np.float32) for each in (low, high))))
        self.tiles = np.concatenate([self.tiles, tiles])
        self.spans = Spans(*map(np.concatenate, zip(*(vars(each).values() for each in spans), strict=True)))
        self.floors = Floors(
            *map(np.concatenate, zip(*(vars(each).values() for each in floors), strict=True))
        )

    def centres(self, cells: Ints) -> Points:
        tile, inner = np.divmod(cells, TILE_CELLS)
        row, column = np.divmod(inner, TILE)
        return self.grid.corner(self.tiles)[tile] + (column + 0.5 + 1j * (row + 0.5)) * self.cell_size

    def neighbours(self, cells: Ints, direction: int) -> Ints:
        """Return the cell next to each in one of the `DIRECTIONS`, or `UNKNOWN`."""
        dx, dy = int(DIRECTIONS[direction].real), int(DIRECTIONS[direction].imag)
        inner = np.arange(TILE_CELLS)
        column, row = inner % TILE + dx, inner // TILE + dy
        leaves = (np.minimum(column, row) < 0) | (np.maximum(column, row) >= TILE)
        order = np.argsort(self.tiles)
        wanted = self.tiles + dy * self.grid.columns + dx
        beside = order[np.minimum(self.tiles[order].searchsorted(wanted), len(order) - 1)]
        beside[self.tiles[beside] != wanted] = -1
        tile, inner = np.divmod(cells, TILE_CELLS)
        tile = np.where(leaves[inner], beside[tile], tile)
        return np.where(tile < 0, UNKNOWN, tile * TILE_CELLS + (row % TILE * TILE + column % TILE)[inner])


def _rasterize(index: TriangleIndex, corners: Points, cell: float) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the cell, triangle, bottom and top of each span in the tiles that have these low corners."""
    first = corners + cell * (0.5 + 0.5j)
    tile, triangle = index.in_boxes(first, first + (TILE - 1) * cell * (1 + 1j))
    plan: Any = (index.plan[index.corners[:, triangle]] - first[tile]) / cell  # [3, pairs], in cells
    pair, row, left, counts = _scanlines(plan, index.margin / cell)
    line, number = spread(counts)
    pair, row, column = pair[line], row[line], left[line] + number
    tile, triangle = tile[pair], triangle[pair]
    centre = first[tile] + (column + 1j * row) * cell
    low = np.clip(index.plane_height(triangle, centre), index.lowest[triangle], index.highest[triangle])
    high = low.copy()
    tall = np.flatnonzero(index.upright[triangle] | (np.abs(index.gradient[triangle]) > 2))
    low[tall], high[tall] = _height_range(index, triangle[tall], centre[tall])
    return tile * TILE_CELLS + row * TILE + column, triangle, low, high


def _scanlines(plan: Points, margin: float) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the triangle, row, first column and length of each run of a tile's cells that one covers.

    The grown triangle is the intersection of its bounding box with a slab along each edge.
    """
    bottom = np.clip(np.ceil(plan.imag.min(axis=0) - margin), 0, TILE).astype(np.intp)
    top = np.clip(np.floor(plan.imag.max(axis=0) + margin), -1, TILE - 1).astype(np.intp)
    pair, number = spread(np.maximum(top - bottom + 1, 0))
    row = bottom[pair] + number
    left, right = (plan.real.min(axis=0) - margin)[pair], (plan.real.max(axis=0) + margin)[pair]
    for normal in 1j * unit(plan[[1, 2, 0]] - plan):
        across = dot(plan, normal)
        per_x = 1 / np.where(np.abs(normal.real) < 1e-12, 1e-12, normal.real)[pair]
        rise = normal.imag[pair] * row
        one = ((across.min(axis=0) - margin)[pair] - rise) * per_x
        other = ((across.max(axis=0) + margin)[pair] - rise) * per_x
        left, right = np.maximum(left, np.minimum(one, other)), np.minimum(right, np.maximum(one, other))
    first = np.clip(np.ceil(left), 0, TILE).astype(np.intp)
    return pair, row, first, np.maximum(np.clip(np.floor(right), -1, TILE - 1).astype(np.intp) - first + 1, 0)


def _height_range(index: TriangleIndex, triangle: Ints, centre: Points) -> tuple[Floats, Floats]:
    """Return the heights between which each very steep triangle passes a cell's centre."""
    vertices, gradient = index.corners[:, triangle], index.gradient[triangle]
    plan, z = index.plan[vertices] - centre, index.z[vertices]
    sides, upright = plan[[1, 2, 0]] - plan, index.upright[triangle]
    longest = sides[np.abs(sides).argmax(axis=0), np.arange(len(triangle))]
    along = dot(plan, unit(np.where(upright, longest, 1j * gradient)))  # level, in the triangle's plane
    along -= np.clip(0, along.min(axis=0), along.max(axis=0))
    run, rise = along[[1, 2, 0]] - along, z[[1, 2, 0]] - z
    meets = (np.minimum(along, along + run) <= index.margin) & (
        np.maximum(along, along + run) >= -index.margin
    )
    run[run == 0] = 1e-30
    ends = [z + rise * np.clip((side * index.margin - along) / run, 0, 1) for side in (-1, 1)]
    low = np.where(meets, np.minimum(*ends), np.inf).min(axis=0)
    high = np.where(meets, np.maximum(*ends), -np.inf).max(axis=0)
    middle = index.plane_height(triangle, centre)
    half = np.where(upright, np.inf, np.abs(gradient) * index.margin)
    return np.clip(middle - half, low, high), np.clip(middle + half, low, high)
