"""Lays points and lines on the floors that they belong to, for drawing."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.geometry2d import Points, cut, inset, to_pairs, to_points
from ..base.schema import Place, z_of
from ..navigation.layers.layer_stack import LayerStack
from ..navigation.navigator import Navigator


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
    if navigator.ground.is_level:
        return np.dstack([to_pairs(points), navigator.height_at(to_pairs(points.ravel())).reshape(-1, 2)])
    stack, step = navigator.layers_for(0), navigator.ground.step_height
    layers = _layers_of(stack, inset(np.column_stack([start, end]), step), segments[..., 2])[line]
    samples = np.column_stack([points, points.mean(axis=1)])
    z = np.zeros(samples.shape)
    for number in set(layers.tolist()):
        z[layers == number] = stack.floor_heights(number, samples[layers == number].ravel()).reshape(-1, 3)
    # An end that lies on a wall may have got the height of its other side.
    strays = np.abs(z[:, :2] - z[:, 2:]) > np.abs(last - first)[:, None] / 2 + step
    return np.dstack([to_pairs(points), np.where(strays, z[:, 2:], z[:, :2])])


def _layers_of(stack: LayerStack, lines: Points, z: Floats) -> Ints:
    """Return the layer in which each line [N, 2] lies. That says whether it goes up a ramp or under it."""
    rank = stack.holding(lines[:, 0], z[:, 0]).astype(int) + stack.holding(lines[:, 1], z[:, 1])
    for layer, own in zip(stack.layers, rank, strict=True) if len(rank) > 1 else ():
        rows = np.flatnonzero(own == 2)
        own[rows] += layer.in_sight(lines[rows, 0], lines[rows, 1], 0)
    return rank.argmax(axis=0)
