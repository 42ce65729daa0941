"""Runs every unit's three animation state machines: Main, Action Skills and Status Effects.

They are event-driven: a machine is evaluated only when a fact that its transitions test has changed, or when
a timer runs out, so a unit for which nothing changes costs next to nothing.
"""

import numpy as np

from ..base.arrays import NO_ROWS, Bools, Floats, Ints, same
from ..base.clock import TICK_RATE
from ..base.unit_table import UnitState, per_unit
from ..state.units import Units
from .timing import LOOP, ClipTiming
from .transition_table import MAIN, NO_RULE, SKILLS, START, STATUS, STROKE_SHIFT, TransitionTable

_NEVER = np.iinfo(np.int32).max


class StateMachines(UnitState):
    """The current state, clip variant and timers of each machine of each unit, as arrays."""

    # [N, machine]
    state = per_unit(START)  # below 0 while an Urgent machine rests
    variant = per_unit(0, shape=(3,))
    began = per_unit(0.0, shape=(3,))  # the tick at which its clip was at the start
    rule = per_unit(0, shape=(3,))  # the rule by which it entered that state
    _entered = per_unit(0.0, shape=(3,))  # as `began`, but a loop's next variant does not move it
    _locked_until = per_unit(0, shape=(3,))
    # [N]
    stroke_variant = per_unit(0)
    stroke_began = per_unit(0)
    _stroke_is_new = per_unit(False)  # its clip starts over, even if it is showing
    _facts = per_unit(0, np.int64)
    _wake_at = per_unit(0, np.int32)  # the tick at which to evaluate it although no fact has changed

    def __init__(self, units: Units, phase: Floats, random: np.random.Generator) -> None:
        units.table.attach(self)
        self._units, self._phase, self._random = units, phase, random
        self._next_wake = 0  # before this tick, only a change of the facts needs a look

    def refresh(self, timing: ClipTiming, rules: TransitionTable) -> None:
        """Take in recompiled tables. A machine whose state no longer belongs to it starts again."""
        self._timing, self._rules = timing, rules
        self._has_varied_loops = bool(((timing.playback == LOOP) & (timing.choices > 1)).any())
        strayed = rules.machine[self._units.type[:, None], self.state] != np.arange(3)
        self.state[:] = np.where(strayed, START, self.state)
        for variants in (self.variant, self.stroke_variant):
            variants[variants >= timing.length.shape[2]] = 0
        self.rule[:] = NO_RULE
        self._has_timers = rules.has_timed_rules or self._has_varied_loops
        self._wake_at[:] = self._next_wake = 0

    def start(self, rows: Ints, tick: int) -> None:
        """Enter the first state of the Main machine, for units that come into play."""
        self._enter(rows, np.full(len(rows), MAIN), self.state[rows, MAIN], tick)
        self._next_wake = 0

    def restart_strokes(self, rows: Ints, tick: int) -> None:
        """Have these units' strokes play from their start."""
        if len(rows):
            self.stroke_began[rows], self._stroke_is_new[rows], self._next_wake = tick, True, 0

    def top(self, rows: Ints, passing_over: Bools | None = None) -> Ints:
        """Return for each unit the highest machine that is active, but for those marked [rows, machine]."""
        active = self.state[rows] >= 0
        if passing_over is not None:
            active &= ~passing_over
        return np.where(active[:, STATUS], STATUS, SKILLS * active[:, SKILLS])

    def step(self, facts: Ints, tick: int) -> Ints:
        """Evaluate the machines whose facts have changed or whose timer is up. Returns those units' rows."""
        if tick < self._next_wake and same(facts, self._facts):
            return NO_ROWS
        woken = (self._wake_at <= tick) | self._stroke_is_new
        if len(rows := ((facts != self._facts) | woken).nonzero()[0]):
            facts, woken = facts[rows], woken[rows]
            changed, self._facts[rows] = facts ^ self._facts[rows], facts
            self._wake_at[rows[woken]] = _NEVER
            index, machine = ((changed[:, None] & self._rules.watched_facts != 0) | woken[:, None]).nonzero()
            self._decide(rows[index], machine, tick)
            self._stroke_is_new[rows] = False
        self._next_wake = int(self._wake_at.min(initial=_NEVER)) if self._has_timers else _NEVER
        return rows

    def _decide(self, rows: Ints, machine: Ints, tick: int) -> None:
        """Choose a transition for each pair of row and machine, take it, and set the next timer."""
        rules, kind, at = self._rules, self._units.type[rows], (rows, machine)
        state, led_in, facts = self.state[at], self.rule[at], self._facts[rows]
        if rules.has_timed_rules:
            length, locked_until = self._length(at), self._locked_until[at]
            played = (tick - self._entered[at]) / length
            rule, next_exit = rules.choose_timed(kind, state, led_in, facts, played)
            rule[locked_until > tick] = NO_RULE
            self._wake(
                rows, np.where(locked_until > tick, locked_until, self._entered[at] + next_exit * length)
            )
        else:
            rule = rules.choose(kind, state, facts)
        target = np.where(rule == NO_RULE, state, rules.target[rule])
        moves = target != state
        self.rule[at] = np.where(moves | (led_in == NO_RULE), rule, led_in)
        starts_over = self._stroke_is_new[rows] & (target + 1 == facts >> STROKE_SHIFT)
        if len(entering := (moves | starts_over).nonzero()[0]):
            self._enter(rows[entering], machine[entering], target[entering], tick)
        if rules.has_timed_rules:
            self._locked_until[rows[moves], machine[moves]] = tick + rules.lock[rule[moves]]
            self._wake(rows[entering], np.full(len(entering), tick + 1.0))
        if self._has_varied_loops:
            self._vary_loops(rows, machine, tick)

    def _enter(self, rows: Ints, machine: Ints, state: Ints, tick: int) -> None:
        timing, kind, at = self._timing, self._units.type[rows], (rows, machine)
        asked = state + 1 == self._facts[rows] >> STROKE_SHIFT
        variant = np.where(asked, self.stroke_variant[rows], timing.draw(kind, state, self._random))
        length = timing.length[kind, state, variant] * TICK_RATE
        into_loop = (tick + self._phase[rows] * length) % length * (timing.playback[kind, state] == LOOP)
        self.state[at], self.variant[at] = state, variant
        self.began[at] = self._entered[at] = np.where(asked, self.stroke_began[rows], tick - into_loop)

    def _vary_loops(self, rows: Ints, machine: Ints, tick: int) -> None:
        """Draw a new variant for each looping state that has played to its end."""
        timing, kind, state = self._timing, self._units.type[rows], self.state[rows, machine]
        varied = (state >= 0) & (timing.playback[kind, state] == LOOP) & (timing.choices[kind, state] > 1)
        at = rows[varied], machine[varied]
        over = self.began[at] + self._length(at) <= tick + 1e-6
        again = at[0][over], at[1][over]
        self.began[again] = np.maximum(self.began[again] + self._length(again), tick - 1)
        self.variant[again] = timing.draw(kind[varied][over], state[varied][over], self._random)
        self._wake(at[0], self.began[at] + self._length(at))

    def _length(self, at: tuple[Ints, Ints]) -> Floats:
        """Return the length of the current clips, in ticks."""
        return self._timing.length[self._units.type[at[0]], self.state[at], self.variant[at]] * TICK_RATE

    def _wake(self, rows: Ints, ticks: Floats) -> None:
        np.minimum.at(self._wake_at, rows, np.ceil(np.minimum(ticks - 1e-6, _NEVER)).astype(np.int32))
