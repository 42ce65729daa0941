"""Dwell: resting the gaze on something in place of a click, for eye trackers that move the pointer.

A short median removes outliers. Its points are gathered into a fixation, whose running mean is steady enough
to tell neighbours apart, and which moves with its target so that a walking unit can be followed. Points that
fall outside start a rival, which takes over only if they go on for longer than a blink.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Floats
from .problem import Problem

GROUND, BUTTON, REST = "ground", "button", "rest"  # any other kind is something in the scene

# In seconds.
MEDIAN_SPAN = 0.2
MEMORY = 0.4  # of a fixation's mean
BLINK = 0.35  # the gaze may be away for this long
LONGEST_STEP = 0.25  # no sample counts for more, so that a stall fills no ring
LOST = 0.7  # with no sample for this long, a dwell starts again
FEWEST = 4  # samples in that memory, for a slow tracker
# In reaches.
STEADY = 0.8  # a fixation's radius
HYSTERESIS = 0.3  # by which another has to be nearer
ON_BUTTON = 0.15
LET_GO = 1.4
LEFT_BY = (1.5, 0.8, 0.4)  # from where it fired, by how many of that spot and this are things


@dataclass(frozen=True, eq=False)
class Candidates:
    """What is on screen. They may move, come and go."""

    ids: Sequence[str] = ()
    kinds: Sequence[str] = ()  # "unit", "factory", BUTTON, REST
    centres: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # [N, 2], pixels; NaN if out of sight
    sizes: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # [N, 2] width and height, or [N] both


@dataclass(frozen=True)
class Gaze:
    point: tuple[float, float]  # smoothed
    centre: tuple[float, float]  # of the ring: that of the target, or else the point
    id: str | None  # None for the ground
    kind: str
    progress: float  # of the ring, from 0 to 1
    fired: bool  # true for one sample


@dataclass
class _Fixation:
    mean: complex
    seen: float  # when a point last fell in it
    age: float = 0.0
    dwelt: float = 0.0  # on its present target
    id: str | None = None
    kind: str = GROUND
    centre: complex = 0j
    index: int = 0  # where its target was among the candidates


class Dwell:
    def __init__(self, seconds: float = 0.8, reach: float = 40.0) -> None:
        """`reach` is how far it snaps, in pixels. Make it about three times the tracker's jitter."""
        if not (seconds > 0 and reach > 0):
            raise Problem("Dwell", "its time and its reach have to be above 0")
        self.seconds, self.reach = seconds, reach
        self.resting = False  # only the rest button fires, and firing it switches this
        self._samples: deque[tuple[float, complex]] = deque()
        self._time = -math.inf
        self._held: _Fixation | None = None
        self._rival: _Fixation | None = None
        self._spent: _Fixation | None = None  # as it was on firing, until the gaze leaves

    def feed(self, time: float, pointer: Sequence[float] | None, candidates: Candidates) -> Gaze | None:
        """Call it on a timer, also while the pointer stands still. None is no pointer, and gives None."""
        if pointer is None or not all(map(math.isfinite, pointer)):
            return None
        step, self._time = time - self._time, time
        if not 0 <= step <= LOST:
            self._samples.clear()
            self._held, self._rival, step = None, None, 0
        step = min(step, LONGEST_STEP)
        raw = complex(*pointer)
        point = self._median(time, raw)
        for fixation in filter(None, (self._held, self._rival)):
            _move_with_target(fixation, candidates)

        held = self._held = self._held or _Fixation(point, time)
        if self._takes(held, point, time, step, candidates):
            self._rival = None
        else:
            if not (self._rival and self._takes(self._rival, point, time, step, candidates)):
                self._rival = _Fixation(point, time)
                self._snap(self._rival, candidates)
            if time - held.seen > BLINK + step / 2:
                held, self._held, self._rival = self._rival, self._rival, None

        self._notice_leaving(held)
        if self._spent or (self.resting and held.kind != REST):
            held.dwelt = 0
        still_there = held.seen == time and abs(raw - held.mean) <= 2 * self.reach
        if fired := held.dwelt >= self.seconds and still_there:
            self._spent = replace(held)
            self.resting ^= held.kind == REST
        centre = held.mean if held.id is None else held.centre
        progress = min(held.dwelt / self.seconds, 1)
        return Gaze(_pair(held.mean), _pair(centre), held.id, held.kind, progress, fired)

    def _median(self, time: float, raw: complex) -> complex:
        samples = self._samples
        samples.append((time, raw))
        while len(samples) > 3 and samples[0][0] < time - MEDIAN_SPAN:
            samples.popleft()
        return complex(*np.median([_pair(point) for _, point in samples], axis=0))

    def _takes(self, held: _Fixation, point: complex, time: float, step: float, shown: Candidates) -> bool:
        if abs(point - held.mean) > STEADY * self.reach:
            return False
        held.seen, held.age, held.dwelt = time, held.age + step, held.dwelt + step
        if step:
            held.mean += (point - held.mean) * step / min(held.age + step, max(MEMORY, FEWEST * step))
        self._snap(held, shown)
        return True

    def _snap(self, fixation: _Fixation, candidates: Candidates) -> None:
        index = self._nearest(fixation, candidates)
        name = None if index is None else str(candidates.ids[index])
        if name != fixation.id:
            fixation.id, fixation.kind, fixation.dwelt = name, GROUND, 0
        if index is not None:
            fixation.index, fixation.kind = index, str(candidates.kinds[index])
            fixation.centre = complex(*candidates.centres[index])

    def _nearest(self, fixation: _Fixation, candidates: Candidates) -> int | None:
        if not (count := len(candidates.ids)):
            return None
        offset = np.abs(np.asarray(candidates.centres, float) - _pair(fixation.mean))
        outside = np.maximum(offset - np.reshape(candidates.sizes, (count, -1)) / 2, 0)
        gap = np.hypot(outside[:, 0], outside[:, 1]) / self.reach
        best, least = None, math.inf
        for index in np.flatnonzero(gap <= LET_GO).tolist():
            kind, held = candidates.kinds[index], candidates.ids[index] == fixation.id
            # What has been the ground for a while stays so, unless the gaze comes clearly within reach.
            within = LET_GO if held else 1 - HYSTERESIS * (fixation.id is None and fixation.age > BLINK)
            if gap[index] > within or (self.resting and kind != REST):
                continue
            # The centre decides between those that overlap, so a unit before a large tree can be had.
            score = gap[index] + 0.5 * min(math.hypot(*offset[index]) / self.reach, 1) - HYSTERESIS * held
            if kind in (BUTTON, REST):  # they are drawn over the scene
                score = gap[index] - HYSTERESIS * held - (gap[index] <= ON_BUTTON)
            if score < least:
                best, least = index, score
        return best

    def _notice_leaving(self, held: _Fixation) -> None:
        if not (spent := self._spent):
            return
        things = (spent.id is not None) + (held.id is not None)
        if things and held.id == spent.id:  # it may be walking
            spent.mean, spent.centre = spent.mean + held.centre - spent.centre, held.centre
        elif abs(held.mean - spent.mean) > self.reach * LEFT_BY[things]:
            self._spent = None


def _move_with_target(fixation: _Fixation, candidates: Candidates) -> None:
    ids, index = candidates.ids, fixation.index
    if fixation.id is None:
        return
    if index >= len(ids) or ids[index] != fixation.id:
        index = next((at for at, name in enumerate(ids) if name == fixation.id), -1)
    if index >= 0 and np.isfinite(candidates.centres[index]).all():
        centre = complex(*candidates.centres[index])
        fixation.mean += centre - fixation.centre
        fixation.index, fixation.centre = index, centre


def _pair(point: complex) -> tuple[float, float]:
    return float(point.real), float(point.imag)
