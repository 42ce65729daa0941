"""Scanline rasterization of triangles into a heightfield of their topmost surface."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import spread

BATCH = 200_000  # samples taken at once, to bound memory
SEAM = 1e-3  # in cells: a sample this near to a triangle is on it, so that rims and seams do not leak


def topmost(x: Floats, y: Floats, z: Floats, rows: int, columns: int) -> Floats:
    """Return [rows + 1, columns + 1]: the top height at each integer (x, y), or NaN where there is none.

    Each of x, y and z is [3, triangles].
    """
    heights = np.full((rows + 1) * (columns + 1), -np.inf)
    dx, dy, dz = x[1:] - x[0], y[1:] - y[0], z[1:] - z[0]
    area = dx[0] * dy[1] - dx[1] * dy[0]
    upright = np.abs(area) < 1e-12
    area[upright] = 1
    slope_x, slope_y = (dz[0] * dy[1] - dz[1] * dy[0]) / area, (dx[0] * dz[1] - dx[1] * dz[0]) / area
    lowest, highest = z.min(0), z.max(0)
    bottom, row_counts = _integer_range(y.min(0), y.max(0), rows)
    row_counts[upright] = 0
    for triangle, number in _batches(row_counts):
        row = bottom[triangle] + number
        left, column_counts = _integer_range(*_span(x[:, triangle], y[:, triangle], row), columns)
        for span, offset in _batches(column_counts):
            face, at_x, at_y = triangle[span], left[span] + offset, row[span]
            height = z[0, face] + slope_x[face] * (at_x - x[0, face]) + slope_y[face] * (at_y - y[0, face])
            np.maximum.at(heights, at_y * (columns + 1) + at_x, np.clip(height, lowest[face], highest[face]))
    return np.where(np.isinf(heights), np.nan, heights).reshape(rows + 1, columns + 1)


def _integer_range(low: Floats, high: Floats, limit: int) -> tuple[Ints, Ints]:
    """Return the first integer in each range and how many there are, within 0 to `limit`."""
    first = np.ceil(np.clip(low - SEAM, 0, limit + 1)).astype(np.intp)
    return first, np.maximum(np.floor(np.clip(high + SEAM, -1, limit)).astype(np.intp) - first + 1, 0)


def _span(x: Floats, y: Floats, row: Ints) -> tuple[Floats, Floats]:
    """Return the least and greatest x of each triangle within a seam's width of its row."""
    left, right = x.max(0), x.min(0)
    for a, b in ((0, 1), (1, 2), (2, 0)):
        meets = (np.minimum(y[a], y[b]) <= row + SEAM) & (np.maximum(y[a], y[b]) >= row - SEAM)
        rise = np.where(y[a] == y[b], 1e-12, y[b] - y[a])
        for level in (row - SEAM, row + SEAM):
            at = x[a] + (x[b] - x[a]) * np.clip((level - y[a]) / rise, 0, 1)
            left, right = np.where(meets & (at < left), at, left), np.where(meets & (at > right), at, right)
    return left, right


def _batches(counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the result of `expand_counts` a batch at a time."""
    ends = np.searchsorted(np.cumsum(counts), np.arange(BATCH, counts.sum(), BATCH)).tolist()
    for first, last in zip([0, *ends], [*ends, len(counts)], strict=True):
        rows, numbers = spread(counts[first:last])
        yield rows + first, numbers
