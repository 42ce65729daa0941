"""What the shape of a thing tells, where its name does not."""

import numpy as np

from .things import Thing


def rests_on(crown: Thing, trunk: Thing) -> bool:
    x, y, _ = np.abs(crown.box.mean(axis=0) - trunk.box.mean(axis=0))
    is_above = crown.box[0, 2] > trunk.box[0, 2] + trunk.height / 4
    return bool(crown.scattered == trunk.scattered and is_above and max(x, y) < crown.width / 4)


def is_open_below(thing: Thing) -> bool:
    """A landscape tile is, and a low building is not."""
    return min(_shadows(thing)) < 0.1 * max(_shadows(thing))


def cover(thing: Thing) -> float:
    """The share of its bounding box that it hides from above."""
    return max(_shadows(thing)) / max(thing.area, 1e-12)


def _shadows(thing: Thing) -> tuple[float, float]:
    """The areas, seen from above, of the faces that look up and of those that look down."""
    first, second, third = thing.triangles()[..., :2].transpose(1, 0, 2)
    one, other = second - first, third - first
    areas = (one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]) / 2
    return float(areas[areas > 0].sum()), float(-areas[areas < 0].sum())


def usual_height(thing: Thing, cell: float) -> float:
    """Within a small square, so that the hills on which it grows do not count."""
    points = thing.triangles().reshape(-1, 3)
    squares = np.floor(points[:, :2] / cell) @ (1, 1e6)
    order = squares.argsort()
    heights, starts = points[order, 2], np.flatnonzero(np.diff(squares[order], prepend=np.inf))
    return float(
        np.quantile(np.maximum.reduceat(heights, starts) - np.minimum.reduceat(heights, starts), 0.8)
    )


def has_a_trunk(thing: Thing) -> bool:
    """A stone that is sunk into the ground is narrow at the bottom too, but widens at once."""
    triangles = thing.triangles()
    lowest = triangles[..., 2].min(axis=1)
    feet = triangles[lowest <= lowest.min() + 0.05 * thing.height].reshape(-1, 3)
    return bool(np.ptp(feet[:, :2], axis=0).max() < 0.5 * min(thing.extent[:2]))
