"""Dwell selection: resting the gaze on something in place of a click, for eye trackers that move the pointer.

A short median filter removes outliers. The filtered points are gathered into a fixation (dispersion-threshold
detection), whose running mean is steady enough to tell neighbours apart. A fixation moves with its target, so
that a walking unit can be followed. Points outside it start a rival fixation, which takes over only if they
go on for longer than a blink.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Floats
from ..base.problem import Problem

GROUND, BUTTON, REST = "ground", "button", "rest"  # any other kind is something in the scene

# In seconds.
MEDIAN_SPAN = 0.2
MEAN_SPAN = 0.4  # the window of a fixation's running mean
BLINK = 0.35  # the gaze may be away for this long
MAX_STEP = 0.25  # no sample counts for more, so that a stall fills no ring
TRACKING_TIMEOUT = 0.7  # with no sample for this long, a dwell starts again
MIN_SAMPLES = 4  # that window holds at least this many samples, for a slow tracker
# As multiples of the reach.
FIXATION_RADIUS = 0.8  # points further from the mean start a rival
HYSTERESIS = 0.3  # another target has to be nearer by this much
BUTTON_MARGIN = 0.15  # this close to a button, it wins over the scene behind it
RELEASE_DISTANCE = 1.4  # the current target is dropped beyond this
# How far the gaze must move after a click, when none, one or both of the two spots are on a target.
REARM_DISTANCES = (1.5, 0.8, 0.4)


@dataclass(frozen=True, eq=False)
class Candidates:
    """The targets on screen that the gaze can snap to. They may move, appear and vanish between samples."""

    ids: Sequence[str] = ()
    kinds: Sequence[str] = ()  # "unit", "factory", BUTTON, REST
    centres: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # [N, 2], pixels; NaN if out of sight
    sizes: Floats = field(default_factory=lambda: np.zeros((0, 2)))  # [N, 2] width and height, or [N] both


@dataclass(frozen=True)
class GazeSample:
    """The result of one sample: where the user looks, at what, and how full the progress ring is."""

    point: tuple[float, float]  # smoothed
    centre: tuple[float, float]  # of the ring: that of the target, or else the point
    id: str | None  # None for the ground
    kind: str
    progress: float  # of the ring, from 0 to 1
    fired: bool  # true for one sample


@dataclass
class _Fixation:
    """A run of gaze points that lie close together, and the target that it has snapped to."""

    mean: complex
    seen: float  # when a point last fell in it
    age: float = 0.0
    dwelt: float = 0.0  # seconds on its present target
    id: str | None = None
    kind: str = GROUND
    centre: complex = 0j
    index: int = 0  # where its target was among the candidates


class Dwell:
    """Turns a stream of noisy pointer samples into dwell clicks on targets or on the ground."""

    def __init__(self, seconds: float = 0.8, reach: float = 40.0) -> None:
        """`reach` is the snapping distance in pixels. Make it about three times the tracker's jitter."""
        if not (seconds > 0 and reach > 0):
            raise Problem("Dwell", "its time and its reach have to be above 0")
        self.seconds, self.reach = seconds, reach
        self.resting = False  # only the rest button fires, and firing it switches this
        self._samples: deque[tuple[float, complex]] = deque()
        self._time = -math.inf
        self._current: _Fixation | None = None
        self._rival: _Fixation | None = None
        self._fired: _Fixation | None = None  # the fixation that last fired, until the gaze leaves it

    def feed(self, time: float, pointer: Sequence[float] | None, candidates: Candidates) -> GazeSample | None:
        """Process one sample. Call this on a timer, also while the pointer stands still.

        Returns None if there is no pointer.
        """
        if pointer is None or not all(map(math.isfinite, pointer)):
            return None
        step, self._time = time - self._time, time
        if not 0 <= step <= TRACKING_TIMEOUT:
            self._samples.clear()
            self._current, self._rival, step = None, None, 0
        step = min(step, MAX_STEP)
        raw = complex(*pointer)
        point = self._median(time, raw)
        for fixation in filter(None, (self._current, self._rival)):
            _move_with_target(fixation, candidates)

        held = self._current = self._current or _Fixation(point, time)
        if self._absorb(held, point, time, step, candidates):
            self._rival = None
        else:
            if not (self._rival and self._absorb(self._rival, point, time, step, candidates)):
                self._rival = _Fixation(point, time)
                self._snap(self._rival, candidates)
            if time - held.seen > BLINK + step / 2:
                held, self._current, self._rival = self._rival, self._rival, None

        self._rearm_if_left(held)
        if self._fired or (self.resting and held.kind != REST):
            held.dwelt = 0
        still_there = held.seen == time and abs(raw - held.mean) <= 2 * self.reach
        if fired := held.dwelt >= self.seconds and still_there:
            self._fired = replace(held)
            self.resting ^= held.kind == REST
        centre = held.mean if held.id is None else held.centre
        progress = min(held.dwelt / self.seconds, 1)
        return GazeSample(_pair(held.mean), _pair(centre), held.id, held.kind, progress, fired)

    def _median(self, time: float, raw: complex) -> complex:
        samples = self._samples
        samples.append((time, raw))
        while len(samples) > 3 and samples[0][0] < time - MEDIAN_SPAN:
            samples.popleft()
        return complex(*np.median([_pair(point) for _, point in samples], axis=0))

    def _absorb(self, held: _Fixation, point: complex, time: float, step: float, shown: Candidates) -> bool:
        """Add the point to the fixation if it is close enough, and return whether it was."""
        if abs(point - held.mean) > FIXATION_RADIUS * self.reach:
            return False
        held.seen, held.age, held.dwelt = time, held.age + step, held.dwelt + step
        if step:
            held.mean += (point - held.mean) * step / min(held.age + step, max(MEAN_SPAN, MIN_SAMPLES * step))
        self._snap(held, shown)
        return True

    def _snap(self, fixation: _Fixation, candidates: Candidates) -> None:
        """Attach the fixation to its best target. A change of target restarts the dwell."""
        index = self._nearest(fixation, candidates)
        name = None if index is None else str(candidates.ids[index])
        if name != fixation.id:
            fixation.id, fixation.kind, fixation.dwelt = name, GROUND, 0
        if index is not None:
            fixation.index, fixation.kind = index, str(candidates.kinds[index])
            fixation.centre = complex(*candidates.centres[index])

    def _nearest(self, fixation: _Fixation, candidates: Candidates) -> int | None:
        """The index of the best candidate in reach, with hysteresis in favour of the current target."""
        if not (count := len(candidates.ids)):
            return None
        offset = np.abs(np.asarray(candidates.centres, float) - _pair(fixation.mean))
        outside = np.maximum(offset - np.reshape(candidates.sizes, (count, -1)) / 2, 0)
        gap = np.hypot(outside[:, 0], outside[:, 1]) / self.reach
        best, least = None, math.inf
        for index in np.flatnonzero(gap <= RELEASE_DISTANCE).tolist():
            kind, held = candidates.kinds[index], candidates.ids[index] == fixation.id
            # What has been the ground for a while stays so, unless the gaze comes clearly within reach.
            within = (
                RELEASE_DISTANCE if held else 1 - HYSTERESIS * (fixation.id is None and fixation.age > BLINK)
            )
            if gap[index] > within or (self.resting and kind != REST):
                continue
            # The centre decides between those that overlap, so a unit before a large tree can be picked.
            score = gap[index] + 0.5 * min(math.hypot(*offset[index]) / self.reach, 1) - HYSTERESIS * held
            if kind in (BUTTON, REST):  # they are drawn over the scene
                score = gap[index] - HYSTERESIS * held - (gap[index] <= BUTTON_MARGIN)
            if score < least:
                best, least = index, score
        return best

    def _rearm_if_left(self, held: _Fixation) -> None:
        """Allow the next click once the gaze has left the place of the last."""
        if not (last := self._fired):
            return
        targets = (last.id is not None) + (held.id is not None)
        if targets and held.id == last.id:  # it may be walking
            last.mean, last.centre = last.mean + held.centre - last.centre, held.centre
        elif abs(held.mean - last.mean) > self.reach * REARM_DISTANCES[targets]:
            self._fired = None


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
