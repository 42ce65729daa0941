"""Measures how a character's feet meet the ground, from its vertices alone. It is plain numpy.

Both measures are in heights of the character. `tracks` are vertex positions [frames, vertices, 3], and
`clearance` [frames, vertices] is how far each is above the ground.
"""

import numpy as np

FOOT_HEIGHT = 0.06  # a standing character's vertices below this are its feet
TOUCHING = 0.015
LEAST_STANCE = 20  # per cent of the time for which any foot is planted


def split_feet(standing: np.ndarray, legs: int) -> list[np.ndarray]:
    """Return the vertex indices of each of 2 or 4 feet, from a pose [vertices, 3] that faces along X."""
    x, y, z = standing.T
    is_low = z - z.min() < FOOT_HEIGHT * np.ptp(z)
    is_left, is_front = (each > each[is_low].min() + np.ptp(each[is_low]) / 2 for each in (y, x))
    halves = [is_low & is_front, is_low & ~is_front] if legs == 4 else [is_low]
    return [np.flatnonzero(half & side) for half in halves for side in (is_left, ~is_left)]


def gap(clearance: np.ndarray, feet: list[np.ndarray]) -> float:
    """How far the worst foot floats over the ground, or is sunk in it, while it should be planted."""
    lowest = np.array([clearance[:, foot].min(axis=1) for foot in feet])
    return float(np.abs(np.percentile(lowest, LEAST_STANCE, axis=1)).max())


def drag(tracks: np.ndarray, clearance: np.ndarray) -> float:
    """How far the slowest vertex that touches the ground travels, over all frames.

    A median filter takes out single frames, in which one foot has lifted and the other has not yet landed.
    """
    steps = np.abs(np.diff(tracks[..., :2] @ (1, 1j), axis=0))
    in_the_air = np.maximum(clearance[:-1], clearance[1:]) >= TOUCHING
    slips = np.ma.masked_array(steps, mask=in_the_air).min(axis=1).filled(0)
    return float(np.median(np.lib.stride_tricks.sliding_window_view(slips, 3), axis=1).sum())
