"""Finds where walls cross, so that the mesh can give both a vertex there from the start.

Left to itself, refinement closes in on a crossing with several vertices on each wall.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...base.geometry2d import cross, spread, unique_pairs, unit
from ..geometry.grid import Grid

MIN_SINE = 0.01  # of the angle between two walls; where nearly parallel ones cross is ill-defined
MAX_IN_CELL = 32  # walls; the crossings of a denser heap grow by the square, and are left to refinement


def crossings(walls: Sequence[tuple[complex, complex, float]], margin: float) -> dict[int, list[complex]]:
    """Return, by index, the points where others cross each wall, in order. None is near an end."""
    start, end = (np.array([wall[part] for wall in walls], complex) for part in (0, 1))
    straight = (np.abs(end - start) > 2 * margin).nonzero()[0]
    if len(straight) < 2:
        return {}
    start, end = start[straight], end[straight]
    along, ends = end - start, np.concatenate([start, end])
    low, high = complex(ends.real.min(), ends.imag.min()), complex(ends.real.max(), ends.imag.max())
    line, cell = Grid.over(low, high, float(np.abs(along).mean()) / 2).cells_along(start, end, 0)
    cell, line = unique_pairs(cell, line, len(start))
    first, last = cell.searchsorted(cell), cell.searchsorted(cell, "right")
    entry, number = spread((np.arange(len(cell)) - first) * (last - first <= MAX_IN_CELL))
    a, b = unique_pairs(line[entry], line[first[entry] + number], len(start))
    pair, sine = np.array([a, b]), cross(unit(along[a]), unit(along[b]))
    a, b = pair = pair[:, np.abs(sine) > MIN_SINE]
    share = cross(start[b] - start[a], along[pair[::-1]]) / cross(along[a], along[b])
    crosses = (np.minimum(share, 1 - share) * np.abs(along[pair]) > margin).all(axis=0)
    pair, share = pair[:, crosses], share[:, crosses]
    points, order = (
        np.tile(start[pair[0]] + along[pair[0]] * share[0], 2),
        share.ravel().argsort(kind="stable"),
    )
    found = defaultdict(list)
    for index, point in zip(straight[pair.ravel()[order]].tolist(), points[order].tolist(), strict=True):
        found[index].append(point)
    return found
