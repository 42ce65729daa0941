"""Reads, generates and writes grid maps with path queries, in the Moving AI formats `.map` and `.map.scen`.

A query comes with the length of the shortest eight-way path that cuts no corner. For generated maps,
Dijkstra's algorithm finds it on the cells, independently of the navigation mesh that is being measured.
"""

import heapq
import math
from itertools import product
from pathlib import Path

import numpy as np

from rts_addon.core.base.arrays import Bools, Floats

ROOM, DOOR = 16, 3  # widths in cells
GOALS_PER_START = 20


def read_map(path: Path) -> Bools:
    """[rows, columns]: whether each cell is passable."""
    return np.array([[letter in ".GS" for letter in row] for row in path.read_text().splitlines()[4:]])


def read_queries(path: Path, free: Bools) -> Floats:
    """[queries, 5]: start x and y, goal x and y, optimum. Rows with a blocked end are left out."""
    rows = np.array([line.split()[-5:] for line in path.read_text().splitlines()[1:] if line], float)
    cells = rows[:, :4].astype(int)
    usable = free[cells[:, 1], cells[:, 0]] & free[cells[:, 3], cells[:, 2]] & (rows[:, 4] > 0)
    return rows[usable] + (0.5, 0.5, 0.5, 0.5, 0)


def eight_way_distances(free: Bools, start: tuple[int, int]) -> dict[tuple[int, int], float]:
    """The distance to each cell that can be reached. Cells are (x, y)."""
    passable = {(x, y) for y, x in np.argwhere(free).tolist()}
    steps = [(dx, dy, math.hypot(dx, dy)) for dx, dy in product((-1, 0, 1), repeat=2) if dx or dy]
    distances: dict[tuple[int, int], float] = {}
    frontier = [(0.0, start)]
    while frontier:
        distance, cell = heapq.heappop(frontier)
        if cell in distances:
            continue
        distances[cell] = distance
        x, y = cell
        for dx, dy, length in steps:
            neighbour = x + dx, y + dy
            if neighbour not in distances and {neighbour, (x + dx, y), (x, y + dy)} <= passable:
                heapq.heappush(frontier, (distance + length, neighbour))
    return distances


def _rooms(size: int, random: np.random.Generator) -> Bools:
    """A grid of rooms, with one door somewhere in each wall."""
    free = np.ones((size, size), bool)
    free[::ROOM] = free[:, ::ROOM] = False
    for view, wall, room in product((free, free.T), range(ROOM, size, ROOM), range(0, size, ROOM)):
        door = room + random.integers(1, ROOM - DOOR)
        view[wall, door : door + DOOR] = True
    return free


def _lakes(size: int, random: np.random.Generator) -> Bools:
    """Ragged shapes that block three tenths of the map: low-pass filtered noise above a threshold."""
    frequencies = np.fft.fftfreq(size)
    low_pass = np.exp(-((np.hypot(frequencies, frequencies[:, None]) * 20) ** 2))
    noise = np.fft.ifft2(np.fft.fft2(random.normal(size=(size, size))) * low_pass).real
    return noise < np.quantile(noise, 0.7)


def _boulders(size: int, random: np.random.Generator) -> Bools:
    """Open ground that is strewn with small boxes."""
    free = np.ones((size, size), bool)
    for x, y, width, depth in random.integers((0, 0, 1, 1), (size, size, 7, 7), (size**2 // 150, 4)):
        free[y : y + depth, x : x + width] = False
    return free


GENERATORS = {"rooms": _rooms, "lakes": _lakes, "boulders": _boulders}


def generate_map(kind: str, size: int, starts: int, folder: Path) -> Path:
    """Write a square map of one of GENERATORS, and queries from so many starts. Return the map's path."""
    random, path = np.random.default_rng(0), folder / f"{kind}.map"
    free = GENERATORS[kind](size, random)
    rows = ["".join(row) for row in np.where(free, ".", "@")]
    path.write_text("\n".join(["type octile", f"height {size}", f"width {size}", "map", *rows]))
    lines = ["version 1"]
    for y, x in random.choice(np.argwhere(free), starts, replace=False).tolist():
        reached = list(eight_way_distances(free, (x, y)).items())
        for index in random.permutation(len(reached))[:GOALS_PER_START]:
            goal, length = reached[index]
            lines.append("\t".join(map(str, (int(length / 4), path.name, size, size, x, y, *goal, length))))
    path.with_suffix(".map.scen").write_text("\n".join(lines))
    return path
