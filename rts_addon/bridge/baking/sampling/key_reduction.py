"""Reduces sampled curves to the few linear keys that stay within a tolerance (Douglas-Peucker)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....core.base.arrays import Bools, Floats

BISECT_AFTER = 12  # rounds. A curve that repeats would otherwise lose just one cycle to each


@dataclass(frozen=True, eq=False)
class ReducedKeys:
    """The keyframes of one F-curve, as arrays of shape [K]."""

    frames: Floats
    values: Floats
    holds: Bools  # its value stays until the next key


def reduce_keys(
    frames: Floats, values: Floats, tolerance: ArrayLike, jumps: Bools | None = None
) -> list[ReducedKeys]:
    """Returns keys for each column of `values` [S, C].

    `jumps`, [S, 1] or [S, C], marks the samples that are reached by a step, without interpolation.
    """
    count, width = values.shape
    holds = np.zeros((width, count), bool)
    if jumps is not None:
        holds[:, :-1] = jumps[1:].T & (values[1:] != values[:-1]).T
    kept = holds | np.roll(holds, 1, axis=1)
    kept[:, [0, -1]] = True
    # The columns are laid end to end, so that each round of splitting serves them all.
    along = (frames + np.arange(width)[:, None] * (frames[-1] - frames[0] + 1)).ravel()
    _split(along, (values.astype(float) / tolerance).T.ravel(), kept.reshape(-1))
    return [ReducedKeys(frames[keep], values[keep, c], holds[c, keep]) for c, keep in enumerate(kept)]


def constant_key(frame: float, value: float) -> ReducedKeys:
    return ReducedKeys(np.array([frame]), np.array([value]), np.zeros(1, bool))


def _split(along: Floats, values: Floats, kept: Bools) -> None:
    """Mark more samples in `kept`, by Douglas-Peucker on all segments at once, until no error exceeds 1."""
    places, rounds = np.arange(len(along)), 0
    while True:
        x, y, is_key = along[places], values[places], kept[places]
        starts, stretch = np.flatnonzero(is_key), np.cumsum(is_key) - 1
        error = np.abs(y - np.interp(x, x[starts], y[starts]))
        worst = np.maximum.reduceat(error, starts)
        is_off = (worst > 1)[stretch]
        if not is_off.any():
            return
        peaks = np.flatnonzero(is_off & (error == worst[stretch]))
        kept[places[peaks[np.diff(stretch[peaks], prepend=-1) > 0]]] = True
        if (rounds := rounds + 1) > BISECT_AFTER:
            kept[places[((starts[1:] + starts[:-1]) // 2)[worst[:-1] > 1]]] = True
        places = places[is_off | np.roll(is_off, 1)]
