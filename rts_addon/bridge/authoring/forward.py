"""Finds the way that a model faces: from its planted feet, the names of its parts, or a snake's wave."""

import re
from collections.abc import Iterator

import numpy as np

from ...core.base.arrays import Floats
from ..rig import clip_names
from .clip_motion import DIRECTIONS, ClipMotion

CLEARLY_LESS = 0.6  # of the slide in any other direction
_FRONT = {"head", "front", "nose", "snout", "jaw", "eye", "eyes", "barrel", "gun", "headlight", "headlights"}
_REAR = {"tail", "back", "rear", "hind"}


def facing(gait: ClipMotion | None, is_footed: bool, joints: dict[str, Floats], height: float) -> int | None:
    """Return which of the `DIRECTIONS` is ahead, or None if nothing tells.

    A gait's planted foot is the best evidence. But all of a snake touches the ground and moves sideways, and
    legs that merely swing look alike both ways.
    """
    if gait and is_footed and not gait.is_serpentine and (planted := _by_planted_foot(gait)) is not None:
        return planted
    for ahead in _by_names(joints, height):
        return int(np.argmax(np.array(DIRECTIONS) @ ahead))
    return _by_wave(gait.track) if gait and gait.reach and gait.is_long else None


def _by_planted_foot(gait: ClipMotion) -> int | None:
    slides = [found.slide if found else 1.0 for found in gait.strides]
    best, second = np.argsort(slides)[:2]
    return int(best) if slides[best] < CLEARLY_LESS * slides[second] else None


def _by_names(joints: dict[str, Floats], height: float) -> Iterator[Floats]:
    """Yield the directions ahead that the names give, where the parts that bear them lie well apart."""
    words = {name: {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)} for name in joints}
    front, rear = ([at[:2] for name, at in joints.items() if words[name] & end] for end in (_FRONT, _REAR))
    left, right = ([at[:2] for name, at in joints.items() if clip_names.side_of(name) == s] for s in (1, -1))
    middle = [at[:2] for at in joints.values()]
    length = np.mean(front or middle, axis=0) - np.mean(rear or middle, axis=0)
    if front and rear and np.linalg.norm(length) > 0.5 * height:
        yield length
    if left and right:
        x, y = np.median(left, axis=0) - np.median(right, axis=0)
        if np.hypot(x, y) > 0.02 * height:
            yield np.array([y, -x])
    if np.linalg.norm(length) > 0.5 * height:
        yield length


def _by_wave(track: Floats) -> int | None:
    """A snake's or a fish's bends travel from its head to its tail, so their phase lags along the body."""
    along = int(np.ptp(track[0, :, :2], axis=0).argmax())
    order = np.argsort(track[..., along].mean(axis=0))
    spectrum = np.fft.rfft(track[:-1, order, 1 - along], axis=0)[1:]
    if not len(spectrum):
        return None
    wave = spectrum[np.abs(spectrum).sum(axis=1).argmax()]
    slices = np.array([piece.mean() for piece in np.array_split(wave, min(12, len(wave)))])
    lead = float(np.angle((slices[1:] * slices[:-1].conj()).sum()))
    return None if abs(lead) < 0.03 else along + (0 if lead > 0 else 2)
