"""A* over the cells of a `grid` terrain, for mazes with too many corners to triangulate in good time.

Its paths run between the centres of cells, less the corners that a straight walk can skip. So they are a
little longer than the mesh's, and a unit wider than a cell needs room round a centre.
"""

from heapq import heappop, heappush
from math import inf, sqrt

import numpy as np

from ...base.arrays import Bools
from ...base.geometry2d import Points
from ..geometry.grid import Grid
from ..geometry.wall_index import WallIndex
from ..geometry.walls import LANDSCAPE

SHORTCUT_ROUNDS = 6
DIAGONAL = sqrt(2)
_AROUND = np.add.outer([-1, 0, 1], [-1j, 0, 1j]).ravel()


class CellSearch:
    """The cells that one radius of unit can stand in, and searches over them."""

    def __init__(self, free: Bools, cell: float, index: WallIndex, radius: float) -> None:
        """`free` is [rows, columns]. A blocked border is added, so that no search has to test for the rim."""
        self._index, self._radius = index, radius
        self._grid = grid = Grid(-cell * (1 + 1j), cell, free.shape[1] + 2, free.shape[0] + 2)
        is_open, room = np.pad(free, 1).ravel(), max(radius, cell / 2)
        doubtful = np.flatnonzero(is_open)
        if radius <= cell / 2:  # then only an obstacle can take a cell away
            walls = index.walls[index.walls["owner"] != LANDSCAPE]
            near = grid.cells_in(grid.boxes(walls["start"], walls["end"], walls["radius"] + room))[1]
            doubtful = np.unique(near[is_open[near]])
        is_open[doubtful] = index.fits(grid.centres(doubtful), np.full(len(doubtful), room))
        self._open = is_open

    def path(self, start: complex, goal: complex) -> tuple[list[complex], bool, int]:
        """Return the corners between two free points, whether they get there, and the cells visited.

        If they do not, they end in the nearest cell that can be reached.
        """
        first, last = self._cells_at(np.array([start, goal])).tolist()
        if first < 0:
            return [start, start], False, 0
        came_from = self._search(first, last)
        arrives = last in came_from
        if not arrives:
            reached = np.fromiter(came_from, np.intp)
            last = int(reached[np.abs(self._grid.centres(reached) - goal).argmin()])
        cells = [last]
        while cells[-1] != first:
            cells.append(came_from[cells[-1]])
        centres = self._grid.centres(np.array(cells[::-1]))
        points = np.concatenate([[start], centres, [goal] if arrives else []])
        return self._cut_corners(points).tolist(), arrives, len(came_from)

    def reachable(self, start: complex, points: Points) -> tuple[Bools, int]:
        """Return whether each free point can be reached, and the cells visited."""
        first, *cells = self._cells_at(np.append(start, points)).tolist()
        came_from = self._search(first, -1) if first >= 0 else {}
        return np.array([cell in came_from for cell in cells], bool), len(came_from)

    def _cells_at(self, points: Points) -> np.ndarray:
        """Return the nearest open cell that can be walked to straight from each point, or -1."""
        cells = self._grid.cell(points[:, None] + _AROUND * self._grid.side)
        starts, centres = points.repeat(len(_AROUND)), self._grid.centres(cells.ravel())
        usable = self._open[cells.ravel()] & self._index.in_sight(
            starts, centres, np.full(cells.size, self._radius)
        )
        distance = np.where(usable, np.abs(centres - starts), inf).reshape(cells.shape)
        return np.where(
            np.isfinite(distance).any(axis=1), cells[np.arange(len(cells)), distance.argmin(axis=1)], -1
        )

    def _search(self, first: int, last: int) -> dict[int, int]:
        """Return the cell from which each visited one was reached. No diagonal step cuts a corner."""
        width, is_open = self._grid.columns, self._open.tobytes()
        goal_row, goal_column = divmod(last, width)
        came_from: dict[int, int] = {}
        queue = [(0.0, 0.0, first, first)]
        while queue and last not in came_from:
            _, cost, cell, before = heappop(queue)
            if cell in came_from:
                continue
            came_from[cell] = before
            for step, turn in ((1, width), (width, -1), (-1, -width), (-width, 1)):
                if not is_open[cell + step]:
                    continue
                onward = [(cell + step, cost + 1)]
                if is_open[cell + turn] and is_open[cell + step + turn]:
                    onward.append((cell + step + turn, cost + DIAGONAL))
                for other, so_far in onward:
                    if other not in came_from:
                        across, along = abs(other % width - goal_column), abs(other // width - goal_row)
                        octile = across + along + (DIAGONAL - 2) * min(across, along)
                        heappush(queue, (so_far + octile, so_far, other, cell))
        return came_from

    def _cut_corners(self, points: Points) -> Points:
        """Drop the points on a straight line, and then in rounds every other one that can be walked past."""
        legs = np.diff(points)
        points = points[np.concatenate([[True], np.abs(np.diff(legs)) > 1e-9 * self._grid.side, [True]])]
        for round_ in range(SHORTCUT_ROUNDS):
            middle = np.arange(1 + round_ % 2, len(points) - 1, 2)
            radius = np.full(len(middle), self._radius)
            points = np.delete(
                points, middle[self._index.in_sight(points[middle - 1], points[middle + 1], radius)]
            )
        return points
