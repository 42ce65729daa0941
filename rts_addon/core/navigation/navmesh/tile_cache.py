"""Incremental updates of the navigation mesh, a tile at a time.

A wall is in the mesh while any covered tile that it touches has been built with it. Tiles share one
triangulation, so there are no seams for a path to catch on. A fence of extra walls runs round the covered
tiles, so that no path leads through ground that the mesh does not know.
"""

import copy
import sys
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints, all_of
from ...base.geometry2d import Points, cut, nearest_on
from ..geometry.grid import Grid
from ..geometry.walls import Walls
from .mesh import NavMesh, Wall, build_mesh

SITES_PER_STEP = 48  # no further tile is begun in a step that has added or removed this many
DISCS_PER_STEP = 15  # nor in one that has refined this many, as a felled tree does for those round it,
LEAST_SHARE = 0.125  # unless it has rebuilt less than this share of the dirty tiles
WORK_PER_SITE = 20  # that is added, removed or refined: it takes as long as searching so many mesh edges
BAND_STEPS = 300  # how long tiles stay covered for a unit beyond the Caravan's range

_CORNERS = 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j


class _ShallowDict(dict[Any, Any]):
    """A dict whose values are replaced but never mutated, so a copy of the world can copy it shallowly."""

    nbytes = property(sys.getsizeof)

    def __copy__(self) -> "_ShallowDict":
        return _ShallowDict(self)


class TileCache:
    """Tracks which walls touch each tile and which tiles are covered, and rebuilds the dirty ones."""

    def __init__(self, grid: Grid, unit_radius: float, wanted: Bools) -> None:
        """Only the `wanted` tiles are ever covered."""
        self.grid = grid
        self.coverings = 0  # grows whenever other tiles are covered
        self.mesh = NavMesh(unit_radius)
        self.dirty: dict[int, None] = {}  # tiles in the order that they will be rebuilt
        self._unit_radius = unit_radius
        count = grid.rows * grid.columns
        self._centres = grid.corner(np.arange(count)) + grid.side * (0.5 + 0.5j)  # [tiles]
        self._in_disc: Bools = np.ones(count, bool)
        self._disc = 0j, 0.0, 0.0  # its centre, its radius, and how far it may move with no tile changing
        self._coverable = self._covered = wanted
        self._band_ends = np.zeros(count, np.int64)  # [tiles]: the step until which each is kept
        self._steps = self._next_expiry = 0
        self._wanted: dict[int, dict[int, list[Wall]]] = _ShallowDict()  # by tile, then by owner
        self._tiles_of: dict[int, list[int]] = _ShallowDict()  # by owner
        self._built: dict[int, dict[Wall, None]] = _ShallowDict()  # by tile
        self._use_count: dict[Wall, int] = _ShallowDict()  # how many built tiles hold each wall

    def add(self, walls: Walls) -> None:
        """Register the walls of owners that have none yet, and mark their tiles dirty."""
        if not len(walls):
            return
        grid = self.grid
        counts = np.minimum(np.abs(walls["end"] - walls["start"]) // grid.side + 1, 4096).astype(np.intp)
        wall, start, end = cut(walls["start"], walls["end"], counts)
        radius, owners = walls["radius"][wall], walls["owner"][wall].tolist()
        pieces = list(zip(start.tolist(), end.tolist(), radius.tolist(), strict=True))
        piece, tile = grid.cells_in(grid.boxes(start, end, radius))
        centre = self._centres[tile]
        touches = np.abs(nearest_on(start[piece], end[piece], centre) - centre) <= radius[piece] + grid.side
        added: dict[int, dict[int, list[Wall]]] = {}
        tiles_of: dict[int, list[int]] = {}
        for number, place in zip(piece[touches].tolist(), tile[touches].tolist(), strict=True):
            by_owner = added.setdefault(place, {})
            if owners[number] not in by_owner:
                tiles_of.setdefault(owners[number], []).append(place)
                self._mark(place)
            by_owner.setdefault(owners[number], []).append(pieces[number])
        self._tiles_of.update(tiles_of)
        self._wanted.update({place: self._wanted.get(place, {}) | new for place, new in added.items()})

    def remove(self, owner: int) -> None:
        for tile in self._tiles_of.pop(owner, ()):
            self._wanted[tile] = {key: walls for key, walls in self._wanted[tile].items() if key != owner}
            self._mark(tile)

    def cover(self, centre: complex, radius: float) -> None:
        """Cover only the tiles that touch this disc."""
        last_centre, last_radius, slack = self._disc
        if radius == last_radius and abs(centre - last_centre) < slack:
            return
        offset, half = self._centres - centre, self.grid.side / 2
        x, y = np.maximum(np.abs(offset.real) - half, 0), np.maximum(np.abs(offset.imag) - half, 0)
        squared = x * x + y * y
        in_disc = squared <= radius * radius
        self._disc = centre, radius, float(np.abs(np.sqrt(squared) - radius).min())
        if not np.array_equal(in_disc, self._in_disc):
            self._in_disc = in_disc
            self._update_coverage()

    def cover_band(self, start: complex, end: complex, half_width: int) -> bool:
        """Build the tiles within so many of a line at once, and keep them for a while.

        Returns False if that takes in all tiles, so that no wider band could add any.
        """
        band = np.abs(nearest_on(start, end, self._centres) - self._centres) < half_width * self.grid.side
        self._band_ends[band] = self._steps + BAND_STEPS
        self._update_coverage()
        self.flush()
        return not band.all()

    def in_disc(self, points: Points, radius: Floats | float) -> Bools:
        """Whether a unit at each point stands wholly on the tiles that `cover` asked for."""
        return np.logical_and.reduce(self._in_disc[self._tiles_under(points, radius)])

    def covers(self, points: Points, radius: float) -> Bools:
        """Whether a unit at each point stands wholly on covered tiles."""
        if all_of(self._covered):
            return np.ones(len(points), bool)
        if len(points) == 1:  # an end of a path
            corners = (points.item() + radius * corner for corner in _CORNERS)
            return np.array([all(map(self._covered.item, map(self.grid.cell_of, corners)))])
        return np.logical_and.reduce(self._covered[self._tiles_under(points, radius)])

    def on_fence(self, points: Points) -> bool:
        """Whether any of the points touches a tile that is not covered, but could be."""
        return bool((self._coverable & ~self._covered)[self._tiles_under(points, self._unit_radius)].any())

    def copy(self) -> "TileCache":
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin

    def _tiles_under(self, points: Points, radius: Floats | float) -> Ints:
        return self.grid.cell(points + radius * np.array(_CORNERS)[:, None])

    def step(self) -> int:
        """Rebuild dirty tiles, in order, until this step's budget is spent. Returns the work done."""
        self._steps += 1
        if self._steps == self._next_expiry:
            self._update_coverage()
        if not self.dirty:
            return 0
        mesh, may_wait = self.mesh, len(self.dirty) * (1 - LEAST_SHARE)
        changes, discs = mesh.changes, mesh.discs_refined
        while self.dirty and mesh.changes < changes + SITES_PER_STEP:
            self._rebuild([next(iter(self.dirty))])
            if mesh.discs_refined >= discs + DISCS_PER_STEP and len(self.dirty) <= may_wait:
                break
        return WORK_PER_SITE * (mesh.changes - changes + mesh.discs_refined - discs)

    def flush(self) -> None:
        """Rebuild all dirty tiles now."""
        self._rebuild(list(self.dirty))

    def build(self) -> None:
        """Build the covered tiles into a new mesh, those with walls first."""
        if not self._covered.all():  # the others may hold a fence
            self.dirty |= dict.fromkeys(np.flatnonzero(self._covered).tolist())
        self._built, self._use_count = _ShallowDict(), _ShallowDict()
        self.mesh = build_mesh(tuple(self._diff_walls(list(self.dirty))[0]), self._unit_radius)

    def rebuild_covered(self) -> None:
        """Build a new mesh from the covered tiles, which is faster than emptying all the others."""
        self.dirty = dict.fromkeys(np.flatnonzero(self._covered).tolist())
        self.build()

    def _mark(self, tile: int) -> None:
        if self._covered[tile]:
            self.dirty[tile] = None

    def _update_coverage(self) -> None:
        """Mark the tiles that join or leave the cover, and their neighbours, whose fence moves."""
        kept = self._band_ends > self._steps
        self._next_expiry = int(self._band_ends[kept].min()) if kept.any() else 0
        covered, before = (self._in_disc | kept) & self._coverable, self._covered
        self._covered = covered
        changed: Ints = np.flatnonzero(covered != before)
        self.coverings += bool(len(changed))
        for tile in changed[np.argsort(~covered[changed], kind="stable")].tolist():
            self.dirty[tile] = None
            for neighbour, _ in self._neighbours(tile):
                self._mark(neighbour)

    def _neighbours(self, tile: int) -> list[tuple[int, Wall]]:
        """Return each adjacent tile, with the fence wall that would shut it out."""
        grid = self.grid
        row, column = divmod(tile, grid.columns)
        a, b, c, d = (grid.low + (complex(column, row) + step) * grid.side for step in (0, 1j, 1 + 1j, 1))
        sides = (
            (column > 0, tile - 1, a, b),
            (row < grid.rows - 1, tile + grid.columns, b, c),
            (column < grid.columns - 1, tile + 1, c, d),
            (row > 0, tile - grid.columns, d, a),
        )
        return [(other, (start, end, 0.0)) for exists, other, start, end in sides if exists]

    def _walls_for(self, tile: int) -> dict[Wall, None]:
        if not self._covered[tile]:
            return {}
        fence = [wall for neighbour, wall in self._neighbours(tile) if not self._covered[neighbour]]
        return dict.fromkeys(
            [wall for walls in self._wanted.get(tile, {}).values() for wall in walls] + fence
        )

    def _rebuild(self, tiles: list[int]) -> None:
        self.mesh.update_walls(*self._diff_walls(tiles))

    def _diff_walls(self, tiles: list[int]) -> tuple[list[Wall], list[Wall]]:
        """Record these tiles as built. Return the walls to add to the mesh and those to remove."""
        before: dict[Wall, int] = {}
        for tile in tiles:
            del self.dirty[tile]
            old, new = self._built.get(tile, {}), self._walls_for(tile)
            self._built[tile] = new
            for walls, change in ((new, 1), (old, -1)):
                for wall in walls:
                    users = self._use_count.pop(wall, 0)
                    before.setdefault(wall, users)
                    if users + change:
                        self._use_count[wall] = users + change
        added = [wall for wall, users in before.items() if not users]
        return added, [wall for wall in before if wall not in self._use_count]
