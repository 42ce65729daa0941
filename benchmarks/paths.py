"""Path quality and speed on Sturtevant's grid maps, against the published eight-way optimum.

    RTS_PREVIEW_DATA=FOLDER python -m benchmarks.paths [--every N]

Exits with status 1 if a figure misses its target.
"""

import argparse
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.data import data_folder
from rts_addon.core.arrays import Bools, Floats
from rts_addon.core.navigation.ground import NavigationSettings, Terrain
from rts_addon.core.navigation.navigator import Navigator

RADIUS = 0.4
SAMPLE_STEP = 0.05  # in cells, along a path


@dataclass(frozen=True)
class Figures:
    build: float  # seconds
    times: Floats  # [queries], seconds
    ratios: Floats  # [queries], length over the optimum
    clearance: float  # the least distance from any path to a blocked cell, up to half a cell
    incomplete: int

    def misses(self) -> list[str]:
        targets = {
            "every path complete": self.incomplete == 0,
            "clear of blocked cells": self.clearance >= RADIUS - 1e-4,
            "mean length at most 0.98": self.ratios.mean() <= 0.98,
            "worst length at most 1.05": self.ratios.max() <= 1.05,
            "median query at most 10 ms": np.median(self.times) <= 0.010,
            "build at most 2 s": self.build <= 2,
        }
        return [target for target, met in targets.items() if not met]


def read_map(path: Path) -> Bools:
    """[rows, columns]: passable."""
    return np.array([[letter in ".GS" for letter in row] for row in path.read_text().splitlines()[4:]])


def read_queries(path: Path, free: Bools) -> Floats:
    """[queries, 5]: start x and y, goal x and y, optimum. Rows with a blocked end are left out."""
    rows = np.array([line.split()[-5:] for line in path.read_text().splitlines()[1:] if line], float)
    cells = rows[:, :4].astype(int)
    usable = free[cells[:, 1], cells[:, 0]] & free[cells[:, 3], cells[:, 2]] & (rows[:, 4] > 0)
    return rows[usable] + (0.5, 0.5, 0.5, 0.5, 0)


def least_clearance(corners: Floats, free: Bools) -> float:
    """Measured from the cells alone, with none of the navigator's own geometry."""
    along = np.concatenate(([0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))))
    samples = np.concatenate((along, np.arange(0, along[-1], SAMPLE_STEP)))
    points = np.stack([np.interp(samples, along, axis) for axis in corners.T], axis=1)
    cells = np.floor(points[:, None] + [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]).astype(int)
    blocked = ~np.pad(free, 1)[cells[..., 1] + 1, cells[..., 0] + 1]
    gaps = np.linalg.norm(np.maximum(np.abs(points[:, None] - cells - 0.5) - 0.5, 0), axis=2)
    return float(gaps[blocked].min(initial=0.5))


def measure(map_file: Path, every: int = 1) -> Figures:
    free = read_map(map_file)
    queries = read_queries(map_file.with_suffix(".map.scen"), free)[::every]
    terrain = Terrain(grid=tuple("".join(row) for row in np.where(free, ".", "#")))
    began = time.process_time()
    navigator = Navigator(terrain, {}, NavigationSettings(), np.array([RADIUS]))
    build = time.process_time() - began
    paths, times = [], []
    for query in queries:
        began = time.process_time()
        paths.append(navigator.find_path(query[:2], query[2:4], RADIUS))
        times.append(time.process_time() - began)
    lengths = np.array([np.linalg.norm(np.diff(path.corners, axis=0), axis=1).sum() for path in paths])
    clearance = min(least_clearance(path.corners, free) for path in paths)
    incomplete = sum(not path.complete for path in paths)
    return Figures(build, np.array(times), lengths / queries[:, 4], clearance, incomplete)


def main() -> int:
    parser = argparse.ArgumentParser(description="Path quality and speed on grid maps.")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run only every Nth query")
    every = max(1, parser.parse_args().every)
    maps = sorted((data_folder() / "data" / "maps").glob("*.map"))
    if not maps:
        parser.error(f"there are no maps in {data_folder()}/data/maps")
    print("| Map | Queries | Mean length | Worst length | Least clearance | Median | 95% | Build |")
    print("|---" * 8 + "|")
    misses = []
    for map_file in maps:
        figures = measure(map_file, every)
        median, slow = np.percentile(figures.times, (50, 95)) * 1000
        print(
            f"| {map_file.stem} | {len(figures.times)} "
            f"| {figures.ratios.mean():.3f} | {figures.ratios.max():.3f} "
            f"| {figures.clearance:.4f} | {median:.1f} ms | {slow:.1f} ms | {figures.build:.2f} s |"
        )
        misses += [f"{map_file.stem} missed: {target}" for target in figures.misses()]
    print("\n".join(misses) or "Every target is met.")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
