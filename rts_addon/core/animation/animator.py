"""Runs the state machines, and keeps the cross-fades.

A unit shows a few layers, the newest first. A change of state freezes the weights as they are and fades the
new layer in over them, so a fade can be interrupted at any moment and the weights always sum to 1. Weights
and clip times follow from tick stamps, so they cost nothing until something asks for them.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import DT, to_ticks
from ..units import Units
from .states import STATE_INDEX, STATES
from .timing import Timing

LAYERS = 4
STARTS_MOVING, STOPS_MOVING = 0.1, 0.03  # radii a second
GAIT_HYSTERESIS = 1.1

_IDLE, _WALK, _RUN, _CARRY = (STATE_INDEX[name] for name in ("idle", "walk", "run", "carry"))
_PLAYBACK = np.array([state.playback.value for state in STATES])
_FADE_TICKS = np.array([max(1, to_ticks(state.fade)) for state in STATES])


@dataclass(frozen=True, eq=False)
class Layers:
    """What to pose. All are [N, LAYERS]."""

    clip: Ints  # index into STATES of the wired state whose clip this is
    progress: Floats  # through the clip, from 0 to 1
    weight: Floats  # each row sums to 1


class Animator:
    def __init__(self, units: Units, random: np.random.Generator) -> None:
        count = len(units)
        self._units = units
        self.state = np.full(count, _IDLE)  # [N], index into STATES
        self._stroke = np.full(count, -1)  # the state of its last stroke
        self._stroke_began = np.zeros(count, int)
        self._cue = np.zeros(count, int)  # when what is shown began; a new cue restarts the same state
        self._moving = np.zeros(count, bool)
        self._running = np.zeros(count, bool)
        self._phase = random.random(count)  # of loops, so that a crowd does not breathe as one
        self._strides = self._phase.copy()  # cycles walked; all gaits share it, and so blend in phase
        self._last_stride = np.zeros(count)
        self._shown = np.full((count, LAYERS), _IDLE)  # the state that each layer shows
        self._began = np.zeros((count, LAYERS), int)
        self._frozen = np.zeros((count, LAYERS))  # the weights when the newest layer began to fade in
        self._frozen[:, 0] = 1
        self._fade_began = np.zeros(count, int)
        self.refresh()

    def refresh(self) -> None:
        """Take in changed unit figures or clips."""
        units = self._units
        self._timing = timing = Timing(units.types)
        natural = np.maximum(units.speed, STARTS_MOVING * units.radius)
        gaits = [_CARRY, _RUN, _WALK]
        measured = timing.stride_speed[:, gaits][units.type] * units.scale[:, None]
        assumed = timing.speed_share[:, gaits][units.type] * natural[:, None]
        speeds = np.where(measured > 0, measured, assumed)
        self._cycle_length = (speeds * timing.length[:, gaits][units.type]).T.copy()  # [3, N]
        self._run_from = np.sqrt(speeds[:, 1] * speeds[:, 2])
        self._has_carry = timing.wired[units.type, _CARRY]

    def begin_stroke(self, rows: Ints, state: str, tick: int) -> None:
        """Start one stroke, and say when it lands and ends. The game ends it by clearing `stroking`."""
        units, index = self._units, STATE_INDEX.get(state, STATE_INDEX["chop"])
        repeats = (self._stroke[rows] == index) & (units.stroke_ends[rows] == tick) & (state != "skill")
        self._stroke[rows], self._stroke_began[rows[~repeats]] = index, tick
        units.stroking[rows] = True
        units.stroke_lands[rows] = tick + self._timing.hit[units.type[rows], index]
        units.stroke_ends[rows] = tick + self._timing.period[units.type[rows], index]

    def stroke_name(self, row: int) -> str:
        return STATES[self._stroke[row]].name

    def state_name(self, row: int) -> str:
        return STATES[self.state[row]].name

    def ticks_of(self, row: int, state: str) -> int:
        return int(self._timing.period[self._units.type[row], STATE_INDEX[state]])

    def has_clip(self, row: int, state: str) -> bool:
        return bool(self._timing.wired[self._units.type[row], STATE_INDEX[state]])

    def step(self, tick: int) -> None:
        units = self._units
        speed = np.sqrt(units.velocity[:, 0] ** 2 + units.velocity[:, 1] ** 2)
        self._derive_gait(speed)
        self.state = self._choose_states(tick)
        self._change_layers(tick)
        carry, run, walk = self._cycle_length
        cycle = np.where(self._shown[:, 0] == _CARRY, carry, np.where(self._running, run, walk))
        self._last_stride = speed * DT / cycle
        self._strides += self._last_stride

    def layers(self, tick: float) -> Layers:
        """The layers at the current tick, or at any moment since the one before it."""
        timing, kind = self._timing, self._units.type[:, None]
        clip = timing.clip[kind, self._shown]
        age = np.maximum(tick - self._began, 0)
        period = timing.period[kind, self._shown]
        strides = self._strides - self._last_stride * (np.ceil(tick) - tick)
        progress = np.choose(
            _PLAYBACK[np.where(clip == _IDLE, _IDLE, self._shown)],
            [
                np.minimum(age / period, 1),
                age % period / period,
                strides[:, None] % 1,
                (tick * DT / timing.length[kind, clip] + self._phase[:, None]) % 1,
            ],
        )
        return Layers(clip, progress, self._weights(slice(None), tick))

    def _derive_gait(self, speed: Floats) -> None:
        self._moving = speed > self._units.radius * np.where(self._moving, STOPS_MOVING, STARTS_MOVING)
        margin = np.where(self._running, 1 / GAIT_HYSTERESIS, GAIT_HYSTERESIS)
        self._running = self._moving & (speed > self._run_from * margin)

    def _choose_states(self, tick: int) -> Ints:
        units = self._units
        conditions: dict[str, Bools] = {
            "dead": ~units.alive,
            "stunned": units.stunned_until > tick,
            "flinching": units.flinching_until > tick,
            "carrying": self._moving & (units.load > 0),
            "running": self._running,
            "moving": self._moving,
        }
        chosen = np.full(len(units), _IDLE)
        anyone_works = units.stroking.any()
        for index in reversed(range(len(STATES))):
            if (condition := STATES[index].condition) in conditions:
                chosen[conditions[condition]] = index
            elif anyone_works:
                chosen[units.stroking & (self._stroke == index)] = index
        return chosen

    def _change_layers(self, tick: int) -> None:
        units, state = self._units, self.state
        shown = np.where((state == _CARRY) & ~self._has_carry, np.where(self._running, _RUN, _WALK), state)
        cue = np.where(units.stroking & (state == self._stroke), self._stroke_began, 0)
        rows = np.flatnonzero((shown != self._shown[:, 0]) | (cue != self._cue))
        if not len(rows):
            return
        weights = self._weights(rows, tick - 1)
        kept = np.argsort(-weights, axis=1, kind="stable")[:, : LAYERS - 1]
        weights = np.take_along_axis(weights, kept, axis=1)
        self._frozen[rows, 1:] = weights / weights.sum(axis=1, keepdims=True)
        self._shown[rows, 1:] = self._shown[rows[:, None], kept]
        self._began[rows, 1:] = self._began[rows[:, None], kept]
        self._frozen[rows, 0] = 0
        self._shown[rows, 0] = shown[rows]
        self._began[rows, 0] = tick
        self._fade_began[rows] = tick - 1
        self._cue[rows] = cue[rows]

    def _weights(self, rows: Ints | slice, tick: float) -> Floats:
        faded = np.clip((tick - self._fade_began[rows]) / _FADE_TICKS[self._shown[rows, 0]], 0, 1)
        weights = self._frozen[rows] * (1 - faded[:, None])
        weights[:, 0] += faded
        return weights
