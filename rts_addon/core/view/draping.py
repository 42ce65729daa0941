"""Lays points and lines on the floors that they belong to, for drawing."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Floats
from ..base.geometry2d import cut, to_pairs, to_points
from ..base.schema import Place, z_of
from ..navigation.navigator import Navigator

INSET = 0.02  # of a segment. Its very end may lie on a wall, where it is unclear which floor is meant


def on_floors(navigator: Navigator, places: Iterable[Place]) -> Floats:
    """Return [N, 3]: each place on the floor that its z names, or without one on the highest."""
    points = np.array([(*place[:2], z_of(place)) for place in places], float).reshape(-1, 3)
    points[:, 2] = navigator.height_at(points[:, :2], points[:, 2])
    return points


def rims_on_floors(navigator: Navigator, centres: Floats, rims: Floats) -> Floats:
    """Give heights to the outlines [N, K, 2] round `centres` [N, 3].

    Where one overhangs an edge or runs into a wall, it stays level with its centre.
    """
    level = centres[:, 2:].repeat(rims.shape[1], axis=1)
    z = navigator.height_at(rims.reshape(-1, 2), level.ravel()).reshape(level.shape)
    reach = np.linalg.norm(rims - centres[:, None, :2], axis=2) + navigator.ground.step_height
    return np.dstack([rims, np.where(np.abs(z - level) > reach, level, z)])


def lines_on_floors(navigator: Navigator, segments: Floats, spacing: float, most: int) -> Floats:
    """Cut segments [E, 2, 3] into about `most` pieces at most, which follow the ground. A z may be NaN."""
    start, end = to_points(segments[:, 0, :2]), to_points(segments[:, 1, :2])
    lengths = np.abs(end - start) * (not navigator.ground.is_level)
    line, first, last = cut(start, end, (lengths / max(spacing, lengths.sum() / most)).astype(int) + 1)
    points = np.stack([first, last], axis=1)
    if not navigator.has_floors:
        z = navigator.height_at(to_pairs(points.ravel()))
        return np.dstack([to_pairs(points), z.reshape(-1, 2)])
    # A straight walk lies in one layer, which says whether it goes up a ramp or under it.
    stack, inset = navigator.layers_for(0), INSET * (end - start)
    start, end = start + inset, end - inset
    rank = stack.holding(start, segments[:, 0, 2]).astype(int) + stack.holding(end, segments[:, 1, 2])
    for layer, own in zip(stack.layers, rank, strict=True):
        rows = np.flatnonzero(own == 2)
        own[rows] += layer.in_sight(start[rows], end[rows], 0)
    layers, z = rank.argmax(axis=0)[line], np.zeros(points.shape)
    inner = points + INSET * (points[:, ::-1] - points)
    for number in set(layers.tolist()):
        z[layers == number] = stack.floor_heights(number, inner[layers == number].ravel()).reshape(-1, 2)
    return np.dstack([to_pairs(points), z])
