"""Walls, the one representation of blocked ground, and their construction from obstacles and cell masks."""

import cmath

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Bools, Ints
from ...base.geometry2d import Points, cross, to_points
from .level import Footprint

# Either a straight piece of an outline, with the solid on its left and no radius, or a disc, whose start is
# its end. `owner` numbers the obstacle. Only the pieces of `closed` outlines say what is inside a solid.
WALL = np.dtype(
    [("start", complex), ("end", complex), ("radius", float), ("owner", np.int64), ("closed", bool)],
    align=True,
)
Walls = NDArray[np.void]

LANDSCAPE = 0  # the owner of the walls that the terrain makes
SHORE = -1  # the owner of those round a terrain's polygons of water, which hide nothing


def make_walls(start: Points, end: Points, owner: int | Ints = LANDSCAPE, closed: bool = True) -> Walls:
    """Return straight walls from each start to its end, with the solid on their left."""
    walls = np.zeros(len(start), WALL)
    walls["start"], walls["end"], walls["owner"], walls["closed"] = start, end, owner, closed
    return walls


def rim_walls(low: complex, high: complex) -> Walls:
    """Return the four walls round a rectangular map."""
    return cell_walls(np.ones((1, 1), bool), low, high - low)


def obstacle_walls(obstacle: Footprint, owner: int) -> Walls:
    """Return a footprint's walls in world space: one disc, or the anticlockwise edges of its outlines."""
    centre = complex(*obstacle.position[:2])
    if obstacle.radius is not None:
        return np.array([(centre, centre, obstacle.radius, owner, True)], WALL)
    rings = [to_points(outline) for outline in obstacle.outlines or ()]
    if obstacle.size is not None:
        half = complex(*obstacle.size) / 2
        rings = [np.array([half, -half.conjugate(), -half, half.conjugate()])]
    rings = [ring if cross(ring, np.roll(ring, -1)).sum() >= 0 else ring[::-1] for ring in rings]
    rings = [centre + ring * cmath.rect(1, obstacle.angle) for ring in rings]
    walls = make_walls(np.concatenate(rings), np.concatenate([np.roll(ring, -1) for ring in rings]), owner)
    return walls[walls["start"] != walls["end"]]


def cell_walls(free: Bools, low: complex, cell: complex) -> Walls:
    """Return the outline of the free cells [rows, columns]. All beyond them is solid.

    Each cell is `cell.real` wide and `cell.imag` deep.
    """
    padded = np.pad(free, 1).astype(np.int8)
    row, start_x, end_x = _runs(padded[:-1, 1:-1] - padded[1:, 1:-1])
    column, start_y, end_y = _runs((padded[1:-1, 1:] - padded[1:-1, :-1]).T)

    def place(x: list[Ints], y: list[Ints]) -> Points:
        return low + np.concatenate(x) * cell.real + 1j * (np.concatenate(y) * cell.imag)

    return make_walls(place([start_x, column], [row, start_y]), place([end_x, column], [row, end_y]))


def _runs(direction: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the row, start and end of each run of 1, and of each run of -1 read backwards."""
    padded = np.pad(direction, ((0, 0), (1, 1)))
    changes = padded[:, 1:] != padded[:, :-1]
    row, first = np.nonzero(changes & (padded[:, 1:] != 0))
    last = np.nonzero(changes & (padded[:, :-1] != 0))[1]
    forwards = direction[row, first] > 0
    return row, np.where(forwards, first, last), np.where(forwards, last, first)
