"""Tells from a clip's vertex track what kind of motion it is: a pose, a rest, a gait, a turn or a fall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.base.arrays import Floats
from ..rig.stride import Stride, legs_are_still, stride

POSE_SECONDS = 0.13  # an action that is no longer than this is a pose
PLANTED = 0.4  # a clip whose feet slide less is taken for a gait
# Shares of the unit's height.
CALM = 0.15  # how far any part of an idle body moves
SHORTEST_STRIDE = 0.15
LOOP_GAP = 0.12
SUNKEN = 0.25
SERPENTINE = 6  # times longer than high
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # ahead, left, back and right, in the unit's frame


@dataclass(frozen=True, eq=False)
class ClipMotion:
    """The paths [pose, V, 3] of a unit's vertices through a clip, without its travel, in the unit's frame."""

    track: Floats
    seconds: float
    height: float  # of the unit
    fps: float

    @property
    def is_pose(self) -> bool:
        return self.seconds <= POSE_SECONDS

    @cached_property
    def reach(self) -> float:
        """How far the liveliest vertex moves, in heights."""
        return float(np.ptp(self.track, axis=0).max(initial=0)) / self.height

    @cached_property
    def loops(self) -> bool:
        """Whether it ends as it began. A cycle may leave out its last frame, which equals the first."""
        if self.reach < 1e-6 or len(self.track) < 3:
            return True
        step = np.linalg.norm(self.track[[1, -1]] - self.track[[0, -2]], axis=2).max()
        step *= max(1, (len(self.track) - 1) / max(self.seconds * self.fps, 1))  # at least a frame's worth
        gap = np.linalg.norm(self.track[-1] - self.track[0], axis=1).max()
        return bool(gap < max(LOOP_GAP * self.height, 2 * step) and gap < 0.8 * self.reach * self.height)

    @cached_property
    def falls(self) -> bool:
        """Whether the body ends far lower than it began."""
        first, last = np.ptp(self.track[[0, -1], :, 2], axis=1) if self.reach else (0, 0)
        return bool(last < 0.6 * first)

    @property
    def is_underground(self) -> bool:
        return bool(self.track.size and self.track[..., 2].min(axis=1).max() < -SUNKEN * self.height)

    @property
    def is_calm(self) -> bool:
        """Whether the unit stands on the spot, as it does when idle."""
        if self.is_pose or not legs_are_still(self.track):
            return False
        return self.reach < CALM or (self.loops and self.seconds > 2 and self.reach < 2 * CALM)

    @cached_property
    def strides(self) -> list[Stride | None]:
        """The stride towards each of the `DIRECTIONS`, where a foot is planted for that."""
        if self.is_pose or legs_are_still(self.track):
            return [None] * len(DIRECTIONS)
        return [stride(self.track, way) for way in DIRECTIONS]

    @cached_property
    def course(self) -> int | None:
        """Which of the `DIRECTIONS` it walks in, or None if it is no gait."""
        if not self.loops or self.is_serpentine:
            return None
        slides = {
            way: found.slide
            for way, found in enumerate(self.strides)
            if found and found.slide < PLANTED and found.length > SHORTEST_STRIDE * self.height
        }
        return min(slides, key=lambda way: slides[way], default=None)

    def speed(self, way: int) -> float:
        """Its own speed in heights a second, or 0 if no foot is planted."""
        found = self.strides[way]
        return found.length / self.seconds / self.height if found else 0

    @property
    def is_upright(self) -> bool:
        """Whether it is much taller than it is deep, as a person is, who does not get about by hopping."""
        return bool(self._extents[2] > 1.5 * self._extents[:2].min())

    @property
    def is_long(self) -> bool:
        return bool(self._extents[:2].max() > 2 * max(self._extents[:2].min(), self._extents[2]))

    @property
    def is_serpentine(self) -> bool:
        return self.is_long and bool(self._extents[:2].max() > SERPENTINE * self._extents[2])

    @cached_property
    def _extents(self) -> Floats:
        return np.ptp(self.track[0], axis=0) if self.track.size else np.zeros(3)

    @cached_property
    def turn(self) -> float:
        """The angle to the left by which a cycle turns the unit, if its planted feet are not to slide."""
        if not self.reach or not self.loops or legs_are_still(self.track):
            return 0
        flat, heights = self.track[..., 0] + 1j * self.track[..., 1], self.track[..., 2]
        flat = flat - flat.mean(axis=1, keepdims=True)
        steps, low = (
            flat[1:] * flat[:-1].conj(),
            heights < np.median(heights.min(axis=1)) + 0.02 * self.height,
        )
        if abs(np.angle(steps.sum(axis=1)).sum()) > 1:  # the whole body spins
            return 0
        angles = np.angle((steps * (low[1:] & low[:-1])).sum(axis=1))
        return -float(angles.sum()) if abs(angles.sum()) > 0.7 * np.abs(angles).sum() else 0
