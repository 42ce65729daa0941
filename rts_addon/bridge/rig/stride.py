"""Measures a gait's stride length, foot slide and phase from its vertex track [pose, V, 3] over one cycle."""

from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats

TOUCHING = 0.02  # of the unit's height above the soles
HOPELESS_SLIDE = 0.8  # a clip that slides more at its best speed has no planted foot to go by
STILL = 0.04  # of the height: legs that move less do not walk


@dataclass(frozen=True)
class Stride:
    """The distance that one cycle of a gait covers, and how much its planted foot slides."""

    length: float  # of ground in one cycle
    slide: float  # of the planted foot at that length, as a share of the body's speed


def stride(track: Floats, direction: tuple[float, float] = (1, 0)) -> Stride | None:
    """Find the length with the least foot slide. A median over poses ignores touch-down and lift-off."""
    steps = _steps_on_the_ground(track)
    if not steps:
        return None
    coarse = np.geomspace(0.05, 8, 80) * np.ptp(track[..., 2])
    around = coarse[_slides(steps, coarse, direction).argmin()]
    lengths = around * np.geomspace(0.8, 1.25, 61)
    slides = _slides(steps, lengths, direction)
    best = np.convolve(np.pad(slides, 2, "edge"), [1, 2, 3, 2, 1], "valid").argmin()
    return Stride(float(lengths[best]), float(slides[best])) if slides[best] < HOPELESS_SLIDE else None


def slide_at(track: Floats, length: float, direction: tuple[float, float] = (1, 0)) -> float:
    steps = _steps_on_the_ground(track)
    return float(_slides(steps, np.array([length]), direction)[0]) if steps else 1.0


def legs_are_still(track: Floats) -> bool:
    if len(track) < 3 or not track.shape[1]:
        return False
    height = track[..., 2]
    feet = height[0] < height[0].min() + 0.1 * np.ptp(height) + 1e-9
    return bool(np.ptp(track[:, feet], axis=0).max() <= STILL * np.ptp(height))


def swing(track: Floats) -> np.ndarray:
    """Return the amplitude and phase [V] of each leg vertex's swing: its first Fourier coefficient."""
    if len(track) < 3 or not track.shape[1]:
        return np.zeros(0, complex)
    height = track[..., 2].mean(axis=0)
    return np.fft.rfft(track[:-1, :, 0], axis=0)[1] * (height < height.min() + 0.4 * np.ptp(height))


def phase(own: np.ndarray, walk: np.ndarray) -> float:
    """Return the point of a gait at which the legs are as at the start of the walk, from both `swing`s."""
    if own.shape != walk.shape:
        return 0.0
    return round(float(np.angle(np.vdot(own, walk))) / (2 * np.pi), 3) % 1


def _steps_on_the_ground(track: Floats) -> list[Floats]:
    """For each pose with a foot down, return the velocities [v, 2] per cycle of the ground contacts."""
    if len(track) < 3 or not track.shape[1]:
        return []
    height = track[..., 2]
    low = height < np.median(height.min(axis=1)) + TOUCHING * np.ptp(height)
    return [
        (after[touch, :2] - before[touch, :2])[:: touch.sum() // 300 + 1] * (len(track) - 1)
        for before, after, touch in zip(track[:-1], track[1:], low[1:] & low[:-1], strict=True)
        if touch.any()
    ]


def _slides(steps: list[Floats], lengths: Floats, direction: tuple[float, float]) -> Floats:
    x, y = lengths[:, None] * direction[0], lengths[:, None] * direction[1]
    slips = [np.hypot(step[:, 0] + x, step[:, 1] + y).min(axis=1) for step in steps]
    return np.median(slips, axis=0) / lengths
