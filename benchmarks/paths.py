"""Benchmark of path quality and search speed on grid maps, against the shortest eight-way paths.

    python run.py bench paths [--quick] [--every N]

It uses Nathan Sturtevant's maps if RTS_PREVIEW_DATA has them, and generated maps otherwise. It exits with
status 1 if a figure misses its target.
"""

import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.support.command import BenchmarkParser, at_least, print_header, print_row
from benchmarks.support.data import find_data
from benchmarks.support.grid_maps import GENERATORS, generate_map, read_map, read_queries
from rts_addon.core.base.arrays import Bools, Floats
from rts_addon.core.navigation.geometry.level import NavigationSettings, Terrain
from rts_addon.core.navigation.navigator import Navigator

RADIUS = 0.4
SAMPLE_STEP = 0.05  # in cells, along a path
THIRD_PARTY_MAPS = ("maps/BigGameHunters.map", "maps/arena.map", "maps/icecrown.map")


@dataclass(frozen=True)
class PathMetrics:
    """The quality and the cost of the paths on one map."""

    build: float  # seconds, for the navigation mesh
    times: Floats  # [queries], seconds
    ratios: Floats  # [queries], length over the optimum
    clearance: float  # the least distance from any path to a blocked cell, up to half a cell
    incomplete: int

    def misses(self, judge_times: bool) -> list[str]:
        """The targets that are not met."""
        targets = {
            "every path complete": self.incomplete == 0,
            "clear of blocked cells": self.clearance >= RADIUS - 1e-4,
            "mean length at most 0.98": self.ratios.mean() <= 0.98,
            "worst length at most 1.05": self.ratios.max() <= 1.05,
        }
        if judge_times:
            targets["median query at most 10 ms"] = np.median(self.times) <= 0.010
            targets["build at most 2 s"] = self.build <= 2
        return [target for target, met in targets.items() if not met]


def least_clearance(corners: Floats, free: Bools) -> float:
    """The least distance from a path to a blocked cell, found with none of the navigator's own geometry."""
    along = np.concatenate(([0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))))
    samples = np.concatenate((along, np.arange(0, along[-1], SAMPLE_STEP)))
    points = np.stack([np.interp(samples, along, axis) for axis in corners.T], axis=1)
    cells = np.floor(points[:, None] + [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]).astype(int)
    blocked = ~np.pad(free, 1)[cells[..., 1] + 1, cells[..., 0] + 1]
    gaps = np.linalg.norm(np.maximum(np.abs(points[:, None] - cells - 0.5) - 0.5, 0), axis=2)
    return float(gaps[blocked].min(initial=0.5))


def measure(map_file: Path, every: int = 1) -> PathMetrics:
    """Build the navigation mesh of a map, and run every so many of the queries that lie beside it."""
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
    return PathMetrics(build, np.array(times), lengths / queries[:, 4], clearance, incomplete)


def find_maps(size: int, starts: int, folder: Path) -> list[Path]:
    """Return the third-party maps, or else generate maps of this size in the folder."""
    if data := find_data("maps", [name + end for name in THIRD_PARTY_MAPS for end in ("", ".scen")]):
        return [data / "data" / name for name in THIRD_PARTY_MAPS]
    return [generate_map(kind, size, starts, folder) for kind in GENERATORS]


def report(maps: list[Path], every: int, judge_times: bool) -> list[str]:
    """Print a row for each map, and return the targets that were missed."""
    columns = "Map", "Queries", "Mean length", "Worst length", "Least clearance", "Median", "95%", "Build"
    print_header(f"Paths at radius {RADIUS}", columns)
    misses = []
    for map_file in maps:
        metrics = measure(map_file, every)
        quality = f"{metrics.ratios.mean():.3f}", f"{metrics.ratios.max():.3f}", f"{metrics.clearance:.4f}"
        times = (f"{1e3 * seconds:.1f} ms" for seconds in np.percentile(metrics.times, (50, 95)))
        print_row(map_file.stem, len(metrics.times), *quality, *times, f"{metrics.build:.2f} s")
        misses += [f"{map_file.stem} missed: {target}" for target in metrics.misses(judge_times)]
    return misses


def main() -> int:
    parser = BenchmarkParser(__doc__)
    parser.add_argument("--every", type=at_least(1), metavar="N", help="run only every Nth query")
    options = parser.parse(
        full={"every": 1, "size": 256, "starts": 20}, quick={"every": 5, "size": 96, "starts": 8}
    )
    with tempfile.TemporaryDirectory() as folder:
        maps = find_maps(options.size, options.starts, Path(folder))
        misses = report(maps, options.every, judge_times=not options.quick)
    print("", *misses or ["No target is missed."], sep="\n")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
