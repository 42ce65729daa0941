"""Facing where one walks, without fidgeting, and walking only where one faces."""

import numpy as np

from ..arrays import Floats
from ..clock import DT
from ..plane import Points, wrapped
from .settings import MovementSettings
from .vectors import TINY, length
from .walkers import Walkers

SHUFFLE = 0.27  # share of its speed at which a unit can step sideways or backwards
STRIDE_CONE = (0.72, 0.85)  # cosines off the heading between which it goes from a shuffle to full speed
EASE = 0.3  # share of the remaining angle that is turned in a tick
LEAST_TURN = 0.1  # radians a second, so that easing ends
COMMITMENT = 9  # ticks after a turn in which a unit does not turn back
DELIBERATE = 0.3  # radians a second; slower turning commits to nothing
COURSE_EASE = 0.4  # share of a change in velocity that the course takes up in a tick
STILL = 0.01  # share of the pace
UNDER_WAY = 0.05  # share of the pace from which a walking unit turns to its course
STEPPING_OUT = 0.2  # share of the pace at which an idle unit that makes room turns to walk
ALIGNED = 1e-6  # radians
NEARLY_THERE = 0.6  # radii from its goal within which a unit no longer turns towards it


class Facing:
    def __init__(self, walkers: Walkers) -> None:
        self._walkers = walkers
        self._course = np.zeros(walkers.count, complex)  # the velocity that it tries for, smoothed
        self._commitment = np.zeros(walkers.count)  # ticks left; the sign is the way it turned
        self.busy = False  # somebody is still turning

    def turn(self, velocity: Points, settings: MovementSettings) -> None:
        """Turn towards the velocity, or to the ordered facing when standing."""
        heading = self._walkers.bodies.heading
        error = wrapped(self._wanted(velocity) - heading)
        size, way = np.abs(error), np.sign(error)
        size *= size > ALIGNED
        turn = np.minimum(np.minimum(size * EASE + LEAST_TURN * DT, size), settings.turn_rate * DT)
        turn *= way * self._commitment >= 0
        fading = self._commitment - np.sign(self._commitment)
        self._commitment = np.where(turn > DELIBERATE * DT, way * COMMITMENT, fading)
        heading[:] = wrapped(heading + way * turn)
        self.busy = bool(size.any() or self._commitment.any() or self._course.any())
        walkers = self._walkers
        walkers.facing[(size == 0) & ~walkers.walking & (self._course == 0) & ~walkers.displaced] = np.nan

    def _wanted(self, velocity: Points) -> Floats:
        walkers = self._walkers
        heading = walkers.bodies.heading
        self._course += (velocity - self._course) * COURSE_EASE
        speed = length(self._course)
        self._course *= speed > STILL * walkers.pace
        far = length(walkers.goal - walkers.position) > NEARLY_THERE * walkers.bodies.radius
        walks = walkers.walking & walkers.free
        steps_out = walkers.free & (speed > STEPPING_OUT * walkers.pace)
        follows = np.where(walks, far & ~walkers.in_reserve & (speed > UNDER_WAY * walkers.pace), steps_out)
        # A unit that only makes room will face the same way afterwards.
        np.copyto(walkers.facing, heading, where=follows & ~walkers.travelling & np.isnan(walkers.facing))
        poses = ~walks & ~np.isnan(walkers.facing) & (~walkers.displaced | ~walkers.free)
        return np.where(follows, np.angle(self._course), np.where(poses, walkers.facing, heading))

    def restrain(self, velocity: Points) -> Points:
        """Slow each unit to a shuffle while it does not face the way it goes."""
        walkers = self._walkers
        heading = walkers.bodies.heading.astype(np.float32)  # whose sines are far quicker
        speed = length(velocity) + TINY
        aligned = (velocity.real * np.cos(heading) + velocity.imag * np.sin(heading)) / speed
        low, high = STRIDE_CONE
        share = np.clip((aligned - low) / (high - low), 0, 1)
        shuffle = SHUFFLE * np.minimum(walkers.pace, walkers.bodies.speed)
        return velocity * np.minimum(1, np.maximum(shuffle / speed, share))
