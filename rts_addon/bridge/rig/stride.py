"""What a gait does with its feet, from the track [pose, V, 3] of the vertices over one cycle."""

from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats

TOUCHING = 0.02  # of the unit's height above the soles
HOPELESS_SLIDE = 0.8  # a clip that slides more at its best speed has no planted foot to go by
STILL = 0.04  # of the height: legs that move less do not walk


@dataclass(frozen=True)
class Stride:
    length: float  # of ground in one cycle
    slide: float  # of the planted foot at that length, as a share of the body's speed


def stride(track: Floats, direction: tuple[float, float] = (1, 0)) -> Stride | None:
    """The length that keeps the feet stillest. A median over poses leaves out touch-down and lift-off."""
    steps = _steps_on_the_ground(track)
    if not steps:
        return None
    coarse = np.geomspace(0.05, 8, 80) * np.ptp(track[..., 2])
    around = coarse[_slides(steps, coarse, direction).argmin()]
    lengths = around * np.geomspace(0.8, 1.25, 61)
    slides = _slides(steps, lengths, direction)
    best = np.convolve(np.pad(slides, 2, "edge"), [1, 2, 3, 2, 1], "valid").argmin()
    return Stride(float(lengths[best]), float(slides[best])) if slides[best] < HOPELESS_SLIDE else None


def slide_at(track: Floats, length: float) -> float:
    steps = _steps_on_the_ground(track)
    return float(_slides(steps, np.array([length]), (1, 0))[0]) if steps else 1.0


def legs_are_still(track: Floats) -> bool:
    if len(track) < 3 or not track.shape[1]:
        return False
    height = track[..., 2]
    feet = height[0] < height[0].min() + 0.1 * np.ptp(height) + 1e-9
    return bool(np.ptp(track[:, feet], axis=0).max() <= STILL * np.ptp(height))


def swing(track: Floats) -> np.ndarray:
    """[V], complex: how far each vertex of the legs swings to and fro in a cycle, and when."""
    if len(track) < 3 or not track.shape[1]:
        return np.zeros(0, complex)
    height = track[..., 2].mean(axis=0)
    return np.fft.rfft(track[:-1, :, 0], axis=0)[1] * (height < height.min() + 0.4 * np.ptp(height))


def phase(own: np.ndarray, walk: np.ndarray) -> float:
    """Where in a gait the legs are as at the start of the walk, from the `swing` of both."""
    if own.shape != walk.shape:
        return 0.0
    return round(float(np.angle(np.vdot(own, walk))) / (2 * np.pi), 3) % 1


def _steps_on_the_ground(track: Floats) -> list[Floats]:
    """For each pose with a foot down, the speeds [v, 2] of what touches the ground, a cycle."""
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
