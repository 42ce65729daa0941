"""Locomotion: chooses between walk and run by speed, and advances the stride by the distance covered.

A gait clip is driven by distance and not by time, so that the feet do not slide.
"""

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.clock import DT
from ..scenario.animation.states import STATE_INDEX
from ..state.units import Units
from .timing import ClipTiming

STARTS_MOVING, STOPS_MOVING = 0.1, 0.03  # radii a second
HYSTERESIS = 1.1  # factor by which the speed has to pass the threshold between walk and run
GAIT_TICKS = 3  # walk and run change only this often, since many changes cost little more than one
FASTEST_WALK, SLOWEST_RUN = 1.3, 0.87  # factors on the clips' own speeds, where those are close
WALK, RUN = STATE_INDEX["walk"], STATE_INDEX["run"]


class GaitTracker:
    """Tracks each unit's gait and stride.

    All of its gaits share one count of strides, and so blend in phase. Arrays are [N].
    """

    def __init__(self, units: Units, phase: Floats) -> None:
        count = len(units)
        self._units = units
        self.moving = np.zeros(count, bool)
        self.running = np.zeros(count, bool)
        self._strides = phase.copy()
        self._last_stride = np.zeros(count)
        self._gait, self._variant = np.full(count, WALK), np.zeros(count, int)

    def refresh(self, timing: ClipTiming) -> None:
        self._timing, everyone = timing, np.arange(len(self._units))
        walk, run = (self.natural_speed(everyone, gait) for gait in (WALK, RUN))
        self._run_from = np.maximum(np.sqrt(walk * run), np.minimum(FASTEST_WALK * walk, SLOWEST_RUN * run))
        self._variant[self._variant >= timing.length.shape[2]] = 0
        self._cycle = self._cycle_of(everyone)  # the ground that one cycle of the newest gait covers
        self._old_cycle = self._cycle.copy()

    def natural_speed(self, rows: Ints, gait: Ints | int, variant: Ints | int = 0) -> Floats:
        """Return the ground speed of each unit's clip for this gait: as measured, or else estimated."""
        units, kind = self._units, self._units.type[rows]
        measured = self._timing.stride_speed[kind, gait, variant] * units.scale[rows]
        own = np.maximum(units.speed[rows], STARTS_MOVING * units.radius[rows])
        return np.where(measured > 0, measured, self._timing.speed_share[kind, gait] * own)

    def sense(self, speed: Floats, tick: int) -> None:
        """Update `moving` and `running` from the speeds, with hysteresis."""
        radius, moved = self._units.radius, self.moving
        self.moving = (speed > radius * STARTS_MOVING) | (moved & (speed > radius * STOPS_MOVING))
        goes_on = self.running & (speed * HYSTERESIS > self._run_from)
        running = goes_on | (speed > self._run_from * HYSTERESIS)
        if tick % GAIT_TICKS:
            running = (self.running & moved) | (running & ~moved)
        self.running = self.moving & running

    def change(self, rows: Ints, gait: Ints, variant: Ints, from_a_gait: Ints) -> None:
        """Switch to a new gait clip. Coming from another gait, the stride length is blended over the fade."""
        self._gait[rows], self._variant[rows] = gait, variant
        cycle = self._cycle_of(rows)
        self._old_cycle[rows] = np.where(from_a_gait, self._cycle[rows], cycle)
        self._cycle[rows] = cycle

    def advance(self, speed: Floats, faded: Floats) -> None:
        """Count this tick's strides. A blend of two gaits takes strides of the blended length."""
        self._last_stride = speed * DT / (self._old_cycle + (self._cycle - self._old_cycle) * faded)
        self._strides += self._last_stride

    def strides(self, tick: float) -> Floats:
        """Return the count of strides at the current tick, or at any moment since the one before it."""
        return self._strides - self._last_stride * (np.ceil(tick) - tick)

    def _cycle_of(self, rows: Ints) -> Floats:
        gait, variant = self._gait[rows], self._variant[rows]
        length = self._timing.length[self._units.type[rows], gait, variant]
        return self.natural_speed(rows, gait, variant) * length
