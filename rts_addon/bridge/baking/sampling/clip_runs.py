"""Splits a unit's sampled animation layers into runs of one clip. Each run becomes an NLA strip."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ....core.animation.layers import ClipBlend
from ....core.base.arrays import Floats
from .key_reduction import ReducedKeys, reduce_keys

FOLLOWS_ON = 0.3  # shares of a clip between one sample and the next
WRAP = 0.02  # frames in which a clip goes back to its start
TIME_TOLERANCE = 0.004  # frames of the action

ClipKey = tuple[str, int]  # a state, and which of its clips


@dataclass(frozen=True, eq=False)
class ClipRun:
    """A range of samples in which one clip plays without a break, with its progress and blend weight."""

    clip: ClipKey
    first: int  # sample
    progress: Floats  # [n]
    weight: Floats  # [n]

    @property
    def samples(self) -> slice:
        return slice(self.first, self.first + len(self.weight))

    @property
    def cycles(self) -> float:
        return float((np.diff(self.progress) % 1).sum())


@dataclass(eq=False)
class _OpenRun:
    """A run that is still being collected, piece by piece."""

    clip: ClipKey
    first: int
    progress: list[Floats] = field(default_factory=list)
    weight: list[Floats] = field(default_factory=list)


def runs_of(mix: ClipBlend, names: tuple[str, ...]) -> list[ClipRun]:
    """Find the runs in `mix`, [S, DEPTH]. Layers swap places at each fade, so progress tells them apart."""
    clip = np.where(mix.weight > 0, mix.clip, -1)
    differs = ((clip[1:] != clip[:-1]) | (mix.variant[1:] != mix.variant[:-1])).any(axis=1)
    breaks = np.flatnonzero(differs | (mix.weight[1:, 0] < mix.weight[:-1, 0])) + 1
    found: list[_OpenRun] = []
    going: list[_OpenRun] = []
    for start, stop in pairwise([0, *breaks.tolist(), len(clip)]):
        pieces = _pieces(mix, start, stop, names)
        pairs = [
            (min((gap := abs(float(piece.progress[0][0] - run.progress[-1][-1]))), 1 - gap), new, old)
            for new, piece in enumerate(pieces)
            for old, run in enumerate(going)
            if run.clip == piece.clip
        ]
        goes_on: dict[int, int] = {}
        for distance, new, old in sorted(pairs):
            if distance < FOLLOWS_ON and new not in goes_on and old not in goes_on.values():
                goes_on[new] = old
                going[old].progress += pieces[new].progress
                going[old].weight += pieces[new].weight
        found += [piece for new, piece in enumerate(pieces) if new not in goes_on]
        going = [going[goes_on[new]] if new in goes_on else piece for new, piece in enumerate(pieces)]
    return [
        ClipRun(
            run.clip,
            run.first,
            *(np.concatenate(parts).astype(float) for parts in (run.progress, run.weight)),
        )
        for run in found
    ]


def time_keys(run: ClipRun, frames: Floats, start: float, end: float) -> ReducedKeys:
    """Returns a run's Strip Time keys. Blender's own cyclic time takes every action to start at 0."""
    frames = frames[run.samples]
    progress = run.progress if end > start else np.zeros_like(run.progress)
    after = np.flatnonzero(np.diff(progress) < -1e-6) + 1
    left, gap = 1 - progress[after - 1], frames[after] - frames[after - 1]
    stride, short = left + progress[after], np.minimum(WRAP, gap / 4)
    wraps = frames[after - 1] + np.maximum(gap * left / np.maximum(stride, 1e-9), 2 * short)
    is_apart = frames[after] - wraps > short
    wraps = np.where(is_apart, wraps, frames[after])
    ends = np.minimum(progress[after - 1] + stride * (wraps - short - frames[after - 1]) / gap, 1)
    frames = np.concatenate([frames, wraps - short, wraps[is_apart]])
    progress = np.concatenate([progress, ends, np.zeros(is_apart.sum())])
    order = np.argsort(frames)
    times = (start + progress[order] * (end - start))[:, None]
    return reduce_keys(frames[order], times, TIME_TOLERANCE, np.diff(times, axis=0, prepend=start) < 0)[0]


def _pieces(mix: ClipBlend, start: int, stop: int, names: tuple[str, ...]) -> list[_OpenRun]:
    """Returns a piece for each layer. Two layers that show the same, as gaits do, are merged."""
    pieces: list[_OpenRun] = []
    for layer in np.flatnonzero(mix.weight[start]).tolist():
        clip = names[mix.clip[start, layer]], int(mix.variant[start, layer])
        progress, weight = mix.progress[start:stop, layer], mix.weight[start:stop, layer]
        for twin in pieces:
            if twin.clip == clip and np.abs(twin.progress[0] - progress).max() < 1e-6:
                twin.weight[0] = twin.weight[0] + weight
                break
        else:
            pieces.append(_OpenRun(clip, start, [progress], [weight]))
    return pieces
