"""Drives the animation of all units: derives their facts, runs the state machines, and cross-fades.

The animator also times each stroke (one swing of a tool or weapon) from its clip, so that the game applies a
hit on the very frame that shows it.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints, any_of
from ..base.clock import DT, to_ticks
from ..base.geometry2d import to_points
from ..base.unit_table import SMALL_TABLE, UnitState, per_unit, rows_to_update
from ..movement.common.vectors import length
from ..scenario.animation.states import GAIT_DIRECTIONS, OPTIONAL_STATES, STATE_INDEX, STATES, Transition
from ..state.units import Units
from .clip_player import EVERYONE, ClipPlayer
from .condition_sensor import ConditionSensor
from .gaits import RUN, WALK, GaitTracker
from .layers import FADE_DEPTH, NOTHING, ClipBlend, CrossFader, Layers
from .markers import MarkerTracker
from .state_machines import StateMachines
from .timing import GAIT, STROKE, ClipTiming
from .transition_table import MAIN, TransitionTable

DEFAULT_FADE_TICKS = to_ticks(0.2)
_IDLE, _CARRY = STATE_INDEX["idle"], STATE_INDEX["carry"]


@dataclass(frozen=True)
class AnimatorStatus:
    """The state of one unit's machines and blend, for the interface to display."""

    active: tuple[str, ...]  # the state of each machine that has one. The last covers the others
    led_in: tuple[Transition, ...]
    weights: dict[str, float]  # by state, of the whole body or the upper body
    progress: dict[str, float]
    fade: tuple[str, str, float] | None  # from, to, and how far it has come
    markers: tuple[tuple[str, float], ...]  # the last pose markers passed, and how many seconds ago


class Animator(UnitState):
    """Turns what is true of each unit into weighted clips, for the whole body and for the upper body."""

    state = per_unit(_IDLE)  # [N], index into `names`
    _phase = per_unit(0.0)  # a random offset, so that a crowd does not move in unison
    _shown = per_unit(_IDLE)  # as `state`, but for an additive state, which covers nothing

    def __init__(self, units: Units, random: np.random.Generator) -> None:
        units.table.attach(self)
        self._units, self._random = units, random
        self.names = [state.name for state in STATES]  # of all unit types' states. It only grows
        self._machines = StateMachines(units, self._phase, random)
        self._gaits = GaitTracker(units)
        self._sensor = ConditionSensor(units, self._gaits)
        self._body, self._upper, self._additive = (CrossFader(units.table) for _ in range(3))
        self._markers = MarkerTracker(units, self._gaits)
        self.passed_markers: list[tuple[int, str]] = []  # in the last tick: a row, and a pose marker's name
        self._uses_upper = self._uses_additive = False
        self._compiled: object = None  # the unit types and the names from which the tables were made
        self.refresh()
        self.on_enter(np.arange(len(units)))

    def on_grow(self) -> None:
        self._player = ClipPlayer(self._units, self._timing, self._gaits, self._phase)

    def on_enter(self, rows: Ints) -> None:
        units, machines = self._units, self._machines
        if len(units.types) != len(self._timing.length):
            self.refresh()
        self._phase[rows] = units.draw(self._random, rows)
        self._gaits.start(rows, self._phase[rows])
        machines.start(rows, int(units.entered_at[rows].max(initial=0)))
        self._body.state[rows] = _IDLE
        self._body.variant[rows, 0] = machines.variant[rows, MAIN]
        self._body.began[rows, 0] = machines.began[rows, MAIN]

    def refresh(self) -> None:
        """Take in changed unit stats, clips or machines."""
        types = self._units.types
        self.names += sorted({name for kind in types for name in kind.all_states()}.difference(self.names))
        self._index = {name: index for index, name in enumerate(self.names)}
        if self._compiled != (compiled := (types, list(self.names))):  # research changes only the stats
            self._compiled = compiled
            self._timing, self._rules = ClipTiming(types, self.names), TransitionTable(types, self.names)
        self._machines.refresh(self._timing, self._rules)
        self._sensor.watch(int(np.bitwise_or.reduce(self._rules.watched_facts)))
        self._gaits.refresh(self._timing)
        self._markers.refresh(self._timing)
        self._player = ClipPlayer(self._units, self._timing, self._gaits, self._phase)
        self._uses_additive |= bool(self._timing.additive.any())
        for fader in (self._body, self._upper, self._additive):
            fader.variant[fader.variant >= self._timing.length.shape[2]] = 0

    def begin_stroke(self, rows: Ints, state: str, tick: int) -> None:
        """Start one stroke, and set when it lands and ends. The game ends it by clearing `stroking`."""
        index = self._index_of(state)
        units, timing, machines, kind = self._units, self._timing, self._machines, self._units.type[rows]
        variant = timing.draw(kind, index, self._random)
        period = timing.period[kind, index, variant]
        # A repeated stroke plays on from the one that has just ended, without a fade.
        continues = (
            (self._sensor.stroke[rows] == index)
            & (units.stroke_ends[rows] == tick)
            & (timing.playback[kind, index] == STROKE)
            & (machines.stroke_variant[rows] == variant)
            & ((tick - machines.stroke_began[rows]) % period == 0)
        )
        machines.restart_strokes(rows[~continues], tick)
        self._sensor.note_strokes(rows, index)
        machines.stroke_variant[rows] = variant
        units.start_strokes(rows, tick, timing.hit[kind, index, variant], period)

    def stagger_ticks(self, rows: Ints, state: str) -> Ints:
        """Return a delay for each unit: a share of that stroke's length, which follows from the seed."""
        index = self._index_of(state)
        return (self._phase[rows] * self._timing.period[self._units.type[rows], index, 0]).astype(int)

    def stroke_name(self, row: int) -> str:
        return self.names[self._sensor.stroke[row]]

    def state_name(self, row: int) -> str:
        return self.names[self.state[row]]

    def ticks_of(self, row: int, state: str) -> int:
        """Return the length in ticks of the unit's longest clip for this state."""
        index = self._index_of(state)
        return int(self._timing.period[self._units.type[row], index].max())

    def has_clip(self, row: int, state: str) -> bool:
        return state in self._units.type_of(row).clips

    def is_overlay(self, row: int, state: str) -> bool:
        """Whether the unit can walk on under this state."""
        at = self._units.type[row], self._index_of(state)
        return bool(self._timing.additive[at] or self._timing.upper_body[at])

    def recent_markers(self, row: int) -> tuple[tuple[str, int], ...]:
        """Return the names and ticks of the last pose markers that a unit has passed, the latest first."""
        return self._markers.recent(row)

    def step(self, tick: int) -> None:
        """Run the state machines for one tick, and advance the gaits."""
        speed, facts = self._read_facts(tick)
        if len(rows := self._machines.step(facts, tick)):
            self._start_fades(rows, tick)
        self._gaits.advance(speed, tick)
        self.passed_markers = []
        if self._timing.markers:
            faders = (self._body, *[self._upper] * self._uses_upper, *[self._additive] * self._uses_additive)
            self.passed_markers = self._markers.step(faders, tick)

    def layers(self, tick: float, rows: Ints | None = None) -> Layers:
        """Return the layers of these rows, or of all, at the current tick or any moment since the last."""
        at, mix = EVERYONE if rows is None else rows, self._player.mix
        body = mix(self._body, at, tick)
        upper = mix(self._upper, at, tick) if self._uses_upper else ClipBlend.nothing(len(body.weight))
        additive = mix(self._additive, at, tick) if self._uses_additive else None
        # A standing unit keeps its load in its hands, and one in an urgent state keeps its Main state's tool.
        loaded = self._units.load[at] > 0
        props = np.array([self._shown[at], np.where(loaded, _CARRY, self._machines.state[at, MAIN])])
        return Layers(*body.arrays, upper, props.T, tuple(self.names), additive)

    def reading(self, row: int, tick: float) -> AnimatorStatus:
        """Describe one unit's machines and blend at that moment."""
        rows, machines = np.array([row]), self._machines
        weights: dict[str, float] = {}
        progress: dict[str, float] = {}
        fade = None
        for fader in (self._additive, self._upper, self._body):
            mix, sums = self._player.mix(fader, rows, tick), dict[str, float]()
            names = [self.names[state] for state in (*fader.state[row], mix.clip[0, FADE_DEPTH])]
            for name, weight, share in zip(names, mix.weight[0].tolist(), mix.progress[0], strict=True):
                if weight:
                    sums[name] = sums.get(name, 0) + weight
                    progress.setdefault(name, float(share))
            weights |= sums
            if (faded := float(fader.faded(rows, tick)[0])) < 1 and fader.state[row, :2].min() >= 0:
                fade = names[1], names[0], faded
        active = machines.state[row] >= 0
        led_in = filter(None, (self._rules.transitions[rule] for rule in machines.rule[row, active]))
        states = tuple(self.names[state] for state in machines.state[row, active])
        markers = tuple((name, (tick - at) * DT) for name, at in self.recent_markers(row))
        return AnimatorStatus(states, tuple(led_in), weights, progress, fade, markers)

    def _index_of(self, state: str) -> int:
        if state not in self._index:
            self.names.append(state)
            self.refresh()
        return self._index[state]

    def _read_facts(self, tick: int) -> tuple[Floats, Ints]:
        """Return each unit's speed, and its facts: the bits of the conditions that hold."""
        speed = _speeds(self._units.velocity)
        self._gaits.sense(speed, tick)
        return speed, self._sensor.facts(speed, tick)

    def _start_fades(self, rows: Ints, tick: int) -> None:
        """Fade these units to the state of their top machine, on the whole body or the upper body."""
        timing, machines, kind = self._timing, self._machines, self._units.type[rows]
        top = machines.top(rows)
        ticks = self._fade_ticks(rows, top)
        self.state[rows] = machines.state[rows, top]
        if self._uses_additive:
            top, ticks = self._start_additive(rows, top, ticks, tick)
        at = rows, top
        state, variant, began = machines.state[at], machines.variant[at], machines.began[at]
        self._shown[rows] = state

        masked, borrows = timing.upper_body[kind, state], timing.borrows_gait[kind, state]
        if any_of(masked) or self._upper.shows_something(rows):
            self._uses_upper = True
            over = masked & ~borrows & (timing.clip[kind, state] != _IDLE)
            upper_state = np.where(over, state, NOTHING)
            self._upper.show(rows, upper_state, variant * over, began * over, ticks, tick)
            borrows |= masked & self._gaits.moving[rows]
        if len(walks := borrows.nonzero()[0]):
            state[walks], variant[walks] = self._lower_body(rows[walks])
        if len(gaits := (timing.playback[kind, state] == GAIT).nonzero()[0]):
            began[gaits] = 0
            variant[gaits] = self._start_gaits(rows[gaits], state[gaits], variant[gaits], ticks[gaits], tick)
        self._body.show(rows, state, variant, began, ticks, tick)

    def _start_gaits(self, rows: Ints, gait: Ints, variant: Ints, ticks: Ints, tick: int) -> Ints:
        """Give the units that change their gait the stride of the new one. Returns the variants that show."""
        gaits, (before, variant_before, _) = self._gaits, self._body.layer(rows, 0)
        is_mixed = gaits.in_mix(rows, gait)
        was_mixed = is_mixed & gaits.in_mix(rows, before)
        if len(at := is_mixed.nonzero()[0]):
            variant[at] = gaits.join_mix(rows[at], gait[at], variant[at], ~was_mixed[at])
        if len(at := (((gait != before) | (variant != variant_before)) & ~was_mixed).nonzero()[0]):
            was_gait = self._timing.playback[self._units.type[rows[at]], before[at]] == GAIT
            gaits.change(rows[at], gait[at], variant[at], ticks[at] * was_gait, tick)
        return variant

    def _start_additive(self, rows: Ints, top: Ints, ticks: Ints, tick: int) -> tuple[Ints, Ints]:
        """Fade additive states in or out. Returns the machines that show under them, and their fades."""
        timing, machines, kind = self._timing, self._machines, self._units.type[rows]
        state, variant, began = (
            machines.state[rows, top],
            machines.variant[rows, top],
            machines.began[rows, top],
        )
        adds = timing.additive[kind, state] & (timing.clip[kind, state] != _IDLE)
        self._additive.show(rows, np.where(adds, state, NOTHING), variant * adds, began * adds, ticks, tick)
        under = machines.top(rows, timing.additive[kind[:, None], machines.state[rows]])
        its_fade = self._rules.fade[machines.rule[rows, under]]
        return under, np.where((under != top) & (its_fade > 0), its_fade, ticks)

    def _fade_ticks(self, rows: Ints, top: Ints) -> Ints:
        """Return each fade's length. Where an urgent state ends by an exit transition, that sets it."""
        fade, rule = self._rules.fade, self._machines.rule
        ticks = fade[rule[rows, top]]
        if self._rules.has_timed_rules:
            left = self._rules.machine[self._units.type[rows], self.state[rows]]
            ticks = np.where((left > top) & (fade[rule[rows, left]] > 0), fade[rule[rows, left]], ticks)
        return np.where(ticks > 0, ticks, DEFAULT_FADE_TICKS)

    def _lower_body(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return the state and variant of the legs under an upper-body state: Main's gait, or another."""
        timing, kind, main = self._timing, self._units.type[rows], self._machines.state[rows, MAIN]
        has_legs = ~(timing.upper_body[kind, main] | timing.borrows_gait[kind, main])
        own = has_legs & (timing.playback[kind, main] == GAIT)
        suited = np.where(self._gaits.running[rows], RUN, WALK)
        for name in GAIT_DIRECTIONS:
            goes_that_way = self._sensor.footwork.holds[OPTIONAL_STATES[name]][rows]
            suited[goes_that_way & timing.wired[kind, STATE_INDEX[name]]] = STATE_INDEX[name]
        gait = np.where(own, main, suited)
        variant = np.where(own, self._machines.variant[rows, MAIN], 0)
        return gait, np.where(gait == self._body.state[rows, 0], self._body.variant[rows, 0], variant)


def _speeds(velocity: Floats) -> Floats:
    """Return the lengths of these vectors [N, 2]. Of a large army, only those who move are measured."""
    if len(velocity) < SMALL_TABLE:
        return length(to_points(velocity))
    has_speed = (velocity != 0).view(np.uint16)[:, 0] != 0  # as any(axis=1), but far quicker
    speed, rows = np.zeros(len(velocity)), rows_to_update(has_speed)
    speed[rows] = length(to_points(velocity)[rows])
    return speed
