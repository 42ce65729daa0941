"""Keeps the mesh in step with the walls, a tile at a time.

A wall is in the mesh while any covered tile that it touches has been built with it. Tiles share one
triangulation, so there are no seams for a path to catch on. A fence of extra walls runs round the covered
tiles, so that no path leads through ground that the mesh does not know.
"""

import sys
from typing import Any

import numpy as np

from ..arrays import Bools, Ints
from ..plane import Points, cut, nearest_on
from .grid import Grid
from .mesh import Mesh, Wall, mesh_of
from .walls import Walls

SITES_PER_STEP = 48  # no further tile is begun in a step that has added or removed this many
DETOUR_STEPS = 300  # how long tiles stay covered for a unit that is finding its way back


class _Table(dict[Any, Any]):
    """Its values are replaced and never changed, so that a copy of the world need not go through them."""

    nbytes = property(sys.getsizeof)

    def __copy__(self) -> "_Table":
        return _Table(self)


class Tiles:
    def __init__(self, grid: Grid, unit_radius: float) -> None:
        self.grid = grid
        self.mesh = Mesh(unit_radius)
        self.dirty: dict[int, None] = {}  # tiles in the order that they will be rebuilt
        self._unit_radius = unit_radius
        count = grid.rows * grid.columns
        self._middles = grid.corner(np.arange(count)) + grid.side * (0.5 + 0.5j)  # [tiles]
        self._in_disc: Bools = np.ones(count, bool)
        self._covered: Bools = self._in_disc
        self._detour_ends = np.zeros(count, np.int64)  # [tiles]: the step until which each is kept
        self._steps = self._next_expiry = 0
        self._wanted: dict[int, dict[int, list[Wall]]] = _Table()  # by tile, then by owner
        self._tiles_of: dict[int, list[int]] = _Table()  # by owner
        self._built: dict[int, dict[Wall, None]] = _Table()  # by tile
        self._users: dict[Wall, int] = _Table()  # how many built tiles hold each wall

    def add(self, walls: Walls) -> None:
        """Of owners that have none yet."""
        grid = self.grid
        counts = np.minimum(np.abs(walls["end"] - walls["start"]) // grid.side + 1, 4096).astype(np.intp)
        wall, start, end = cut(walls["start"], walls["end"], counts)
        radius, owners = walls["radius"][wall], walls["owner"][wall].tolist()
        pieces = list(zip(start.tolist(), end.tolist(), radius.tolist(), strict=True))
        piece, tile = grid.cells_in(grid.boxes(start, end, radius))
        middle = self._middles[tile]
        touches = np.abs(nearest_on(start[piece], end[piece], middle) - middle) <= radius[piece] + grid.side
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
        offset, half = self._middles - centre, self.grid.side / 2
        x, y = np.maximum(np.abs(offset.real) - half, 0), np.maximum(np.abs(offset.imag) - half, 0)
        in_disc = x * x + y * y <= radius * radius
        if not np.array_equal(in_disc, self._in_disc):
            self._in_disc = in_disc
            self._recover()

    def cover_detour(self, start: complex, end: complex) -> None:
        """Cover a band of tiles along a line for a while, at once."""
        band = np.abs(nearest_on(start, end, self._middles) - self._middles) < 2 * self.grid.side
        self._detour_ends[band] = self._steps + DETOUR_STEPS
        self._recover()
        self.finish()

    def in_disc(self, points: Points, radius: float) -> Bools:
        """A unit at each point stands wholly on the tiles that `cover` asked for."""
        corners = points[:, None] + radius * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
        return np.logical_and.reduce(self._in_disc[self.grid.cell(corners)], axis=1)

    def step(self) -> None:
        self._steps += 1
        if self._steps == self._next_expiry:
            self._recover()
        enough = self.mesh.changes + SITES_PER_STEP
        while self.dirty and self.mesh.changes < enough:
            self._rebuild([next(iter(self.dirty))])

    def finish(self) -> None:
        self._rebuild(list(self.dirty))

    def start(self) -> None:
        """Build the tiles that are marked into a new mesh."""
        self._built, self._users = _Table(), _Table()
        self.mesh = mesh_of(tuple(self._recount(list(self.dirty))[0]), self._unit_radius)

    def start_again(self) -> None:
        """With the covered tiles, which beats emptying all the others."""
        self.dirty = dict.fromkeys(np.flatnonzero(self._covered).tolist())
        self.start()

    def _mark(self, tile: int) -> None:
        if self._covered[tile]:
            self.dirty[tile] = None

    def _recover(self) -> None:
        """Mark the tiles that join or leave the cover, and their neighbours, whose fence moves."""
        kept = self._detour_ends > self._steps
        self._next_expiry = int(self._detour_ends[kept].min()) if kept.any() else 0
        covered, before = self._in_disc | kept, self._covered
        self._covered = covered
        changed: Ints = np.flatnonzero(covered != before)
        for tile in changed[np.argsort(~covered[changed], kind="stable")].tolist():
            self.dirty[tile] = None
            for neighbour, _ in self._neighbours(tile):
                self._mark(neighbour)

    def _neighbours(self, tile: int) -> list[tuple[int, Wall]]:
        """Each tile beside this one, and the fence that would shut it out."""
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
        self.mesh.change(*self._recount(tiles))

    def _recount(self, tiles: list[int]) -> tuple[list[Wall], list[Wall]]:
        """The walls that come and go when these tiles are built."""
        before: dict[Wall, int] = {}
        for tile in tiles:
            del self.dirty[tile]
            old, new = self._built.get(tile, {}), self._walls_for(tile)
            self._built[tile] = new
            for walls, change in ((new, 1), (old, -1)):
                for wall in walls:
                    users = self._users.pop(wall, 0)
                    before.setdefault(wall, users)
                    if users + change:
                        self._users[wall] = users + change
        added = [wall for wall, users in before.items() if not users]
        return added, [wall for wall in before if wall not in self._users]
