"""Locomotion: mixes walk and run by speed, and advances the stride by the distance covered.

A gait clip is driven by distance and not by time, so that the feet do not slide. Walk and run form a
one-dimensional blend space: both play at one phase, and a stride is as long as their strides' weighted mean.
A flyer has no foot to plant, so its gait plays at the clip's own rate at any speed.
"""

import numpy as np

from ..base.arrays import Bools, Floats, Ints, same
from ..base.clock import DECISION_TICKS, DT
from ..base.unit_table import SMALL_TABLE, UnitState, per_unit, rows_to_update
from ..movement.common.vectors import ONE, ZERO
from ..scenario.animation.states import STATE_INDEX
from ..state.units import Units
from .timing import ClipTiming

STARTS_MOVING, STOPS_MOVING = 0.1, 0.03  # radii a second
HYSTERESIS = 1.1  # factor by which the speed has to pass the threshold between walk and run
GAIT_TICKS = 2 * DECISION_TICKS  # walk and run change only this often, which is as long as a fade lasts
FASTEST_WALK, SLOWEST_RUN = 1.3, 0.87  # factors on the clips' own speeds, where those are close
# A clip that plays a little fast or slow keeps its feet planted better than a mix does. So each shows alone
# for this share of the way from its own speed to the other's, on a logarithmic scale.
UNMIXED = 0.2
LEAST_RUN = 1.1  # factor on the walk's speed below which a run is too alike to mix by speed
BLEND_RATE = np.array(DT / 0.2)  # the most that the run's share changes in a tick
WALK, RUN = STATE_INDEX["walk"], STATE_INDEX["run"]
# Factors for the thresholds of a unit that does not move or run yet, and of one that does.
_MOVES_ABOVE, _RUNS_ABOVE = np.array([STARTS_MOVING, STOPS_MOVING]), np.array([HYSTERESIS, 1 / HYSTERESIS])


class GaitTracker(UnitState):
    """Tracks each unit's gait and stride.

    All of its gaits share one count of strides, and so blend in phase. Arrays are [N].
    """

    moving = per_unit(False)
    running = per_unit(False)
    _strides = per_unit(0.0)
    _earlier_strides = per_unit(0.0)  # before the current tick
    _gait = per_unit(WALK)
    _variant = per_unit(0)
    run_share = per_unit(0.0)  # the run's weight in the mix of walk and run
    _last_run_share = per_unit(0.0)
    mixed_variants = per_unit(0, shape=(2,))  # of the walk and the run in that mix
    # One cycle of the newest gait covers the first of these, plus the second times the run's share.
    _cycle = per_unit(1.0)
    _run_gain = per_unit(0.0)
    _old_cycle = per_unit(1.0)  # of the gait before, from which the stride fades
    _fade_ends = per_unit(0)  # a tick
    _fade_ticks = per_unit(1)
    _mixed_cycles = per_unit(1.0, shape=(2,))  # of the walk and the run
    blends = per_unit(False)  # whether it mixes those two
    _flies = per_unit(False)
    _in_stride = per_unit(True)  # its strides or its mix may have changed in the last tick
    _run_from = per_unit(1.0)  # a speed
    # The speeds above which it moves and runs. They are lower while it does, which is the hysteresis.
    _moves_above = per_unit(0.0)
    _runs_above = per_unit(0.0)
    _mix_from = per_unit(1.0)
    _mix_range = per_unit(np.inf)

    def __init__(self, units: Units) -> None:
        units.table.attach(self)
        self._units = units
        self._last_fade_end = 0  # of any unit

    def refresh(self, timing: ClipTiming) -> None:
        self._timing = timing
        for variants in (self._variant, self.mixed_variants):
            variants[variants >= timing.length.shape[2]] = 0
        self._measure(np.arange(len(self._units)))

    def start(self, rows: Ints, phase: Floats) -> None:
        """Set up units that come into play, each so far into a stride."""
        self._strides[rows] = self._earlier_strides[rows] = phase
        self._measure(rows)

    def in_mix(self, rows: Ints, state: Ints) -> Bools:
        """Whether each of these units shows this state as a mix of walk and run."""
        return self.blends[rows] & ((state == WALK) | (state == RUN))

    def join_mix(self, rows: Ints, gait: Ints, variant: Ints, is_new: Bools) -> Ints:
        """Return the variants with which these gaits show. A unit keeps both until it leaves the mix."""
        side, new = (gait == RUN).astype(int), rows[is_new]
        if len(new) and self._timing.length.shape[2] > 1:
            # The stride count serves as chance, so that the game's random numbers are not used up.
            kind, chance = self._units.type[new], self._strides[new] * 1009 % 1
            for column, each in enumerate((WALK, RUN)):
                self.mixed_variants[new, column] = self._timing.variant_at(kind, each, chance)
            self.mixed_variants[new, side[is_new]] = variant[is_new]
            self._measure_mix(new)
        return self.mixed_variants[rows, side]

    def natural_speed(self, rows: Ints, gait: Ints | int, variant: Ints | int = 0) -> Floats:
        """Return the ground speed of each unit's clip for this gait: as measured, or else estimated."""
        units, kind = self._units, self._units.type[rows]
        measured = self._timing.stride_speed[kind, gait, variant] * units.scale[rows]
        own = np.maximum(units.speed[rows], STARTS_MOVING * units.radius[rows])
        return np.where(measured > 0, measured, self._timing.speed_share[kind, gait] * own)

    def sense(self, speed: Floats, tick: int) -> None:
        """Update `moving` and `running` from the speeds, with hysteresis."""
        moving = speed > self._moves_above
        if tick % GAIT_TICKS == 0:
            running = speed > self._runs_above
        elif same(moving, self.moving):
            return
        else:
            running = self.running & moving | ~self.moving & (speed > self._runs_above)
        if len(rows := ((moving != self.moving) | (running != self.running)).nonzero()[0]):
            self.moving[:], self.running[:] = moving, running
            self._set_thresholds(rows)

    def change(self, rows: Ints, gait: Ints, variant: Ints, fade_ticks: Ints, tick: int) -> None:
        """Switch to a new gait clip. The stride's length is blended over so many ticks, which may be 0."""
        self._fade_ends[rows] = fade_ticks + (tick - 1)
        if np.count_nonzero(fade_ticks):
            self._old_cycle[rows] = self._cycle[rows] + self._run_gain[rows] * self.run_share[rows]
            self._fade_ticks[rows] = np.maximum(fade_ticks, 1)
            self._last_fade_end = max(self._last_fade_end, int(fade_ticks.max()) + tick - 1)
        self._gait[rows], self._variant[rows] = gait, variant
        self._measure_cycle(rows, gait, variant)

    def advance(self, speed: Floats, tick: int) -> None:
        """Count this tick's strides. A blend of two gaits takes strides of the blended length."""
        rows: Ints | slice = slice(None)
        if len(speed) >= SMALL_TABLE:
            in_stride = (speed > 0) | (self.run_share > 0) if self._has_blends else speed > 0
            rows, self._in_stride = rows_to_update(in_stride | self._in_stride), in_stride
        speed, cycle = speed[rows], self._cycle[rows]
        if self._has_blends:
            wanted = (speed - self._mix_from[rows]) / self._mix_range[rows]
            last = self._last_run_share[rows] = self.run_share[rows]
            least, most = np.maximum(last - BLEND_RATE, ZERO), np.minimum(last + BLEND_RATE, ONE)
            share = self.run_share[rows] = np.minimum(np.maximum(wanted, least), most)
            cycle = cycle + self._run_gain[rows] * share
        if tick < self._last_fade_end:
            left = np.maximum(self._fade_ends[rows] - tick, 0) / self._fade_ticks[rows]
            cycle = cycle + (self._old_cycle[rows] - cycle) * left
        strides = self._earlier_strides[rows] = self._strides[rows]
        self._strides[rows] = strides + speed * DT / cycle
        if len(rows := self._flyers):
            seconds = self._timing.length[self._units.type[rows], self._gait[rows], self._variant[rows]]
            self._strides[rows], self._in_stride[rows] = self._earlier_strides[rows] + DT / seconds, True

    def run_share_at(self, rows: Ints | slice, tick: float) -> Floats:
        """Return the run's share at the current tick, or at any moment since the one before it."""
        return _at(tick, self.run_share, self._last_run_share, rows)

    def stride_span(self, rows: Ints) -> tuple[Floats, Floats]:
        """Return the count of strides before and after the current tick."""
        return self._earlier_strides[rows], self._strides[rows]

    def strides(self, rows: Ints | slice, tick: float) -> Floats:
        """Return the count of strides at the current tick, or at any moment since the one before it."""
        return _at(tick, self._strides, self._earlier_strides, rows)

    def _measure(self, rows: Ints) -> None:
        """Work out these units' stride lengths, and the speeds at which they change gait."""
        units = self._units
        self._flies[rows] = np.array([kind.locomotion == "air" for kind in units.types])[units.type[rows]]
        self._flyers, self._in_stride[rows] = np.flatnonzero(self._flies), True
        walk, run = (self.natural_speed(rows, gait) for gait in (WALK, RUN))
        self._run_from[rows] = np.maximum(
            np.sqrt(walk * run), np.minimum(FASTEST_WALK * walk, SLOWEST_RUN * run)
        )
        self._set_thresholds(rows)
        self.blends[rows] = blends = self._timing.has_gait_blend[self._units.type[rows]] & (
            run > LEAST_RUN * walk
        )
        self._has_blends = bool(self.blends.any())
        margin = (run / walk) ** UNMIXED
        self._mix_from[rows] = walk * margin
        self._mix_range[rows] = np.where(blends, run / margin - walk * margin, np.inf)
        self._measure_mix(rows)
        self._measure_cycle(rows, self._gait[rows], self._variant[rows])
        self._fade_ends[rows] = 0

    def _set_thresholds(self, rows: Ints) -> None:
        moves_above = self._units.radius[rows] * _MOVES_ABOVE.take(self.moving[rows])
        runs_above = self._run_from[rows] * _RUNS_ABOVE.take(self.running[rows])
        self._moves_above[rows], self._runs_above[rows] = moves_above, np.maximum(runs_above, moves_above)

    def _measure_cycle(self, rows: Ints, gait: Ints, variant: Ints) -> None:
        walk, run = self._mixed_cycles[:, 0][rows], self._mixed_cycles[:, 1][rows]
        self._cycle[rows], self._run_gain[rows] = walk, run - walk
        if len(at := (~self.in_mix(rows, gait)).nonzero()[0]):
            self._cycle[rows[at]] = self._cycle_of(rows[at], gait[at], variant[at])
            self._run_gain[rows[at]] = 0

    def _measure_mix(self, rows: Ints) -> None:
        for side, gait in enumerate((WALK, RUN)):
            self._mixed_cycles[rows, side] = self._cycle_of(rows, gait, self.mixed_variants[rows, side])

    def _cycle_of(self, rows: Ints, gait: Ints | int, variant: Ints) -> Floats:
        length = self._timing.length[self._units.type[rows], gait, variant]
        return self.natural_speed(rows, gait, variant) * length


def _at(tick: float, now: Floats, before: Floats, rows: Ints | slice) -> Floats:
    """Interpolate between the last two ticks. The result may be a view."""
    lag, values = np.ceil(tick) - tick, now[rows]
    return values + (before[rows] - values) * lag if lag else values
