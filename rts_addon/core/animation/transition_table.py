"""Compiles every unit type's animation transitions to arrays, and chooses among them for many units at once.

Of the transitions that may be taken, the highest priority wins, and a unit stays if that leads to where it
is. A transition from one state replaces the any-state transitions to the same target, and wins a tie. A state
is kept from any-state transitions of no higher priority for as long as the conditions that led into it hold.
"""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.clock import to_ticks
from ..scenario.animation.clips import AnimationSpec
from ..scenario.animation.conditions import BIT, CONDITION_BITS, bits
from ..scenario.animation.states import MACHINES, STATE_INDEX, Transition

MAIN, SKILLS, STATUS = range(3)
# Where each machine starts. An Urgent machine rests in a column of its own, at the tables' end.
START = np.array([STATE_INDEX["idle"], -2, -1])
NO_RULE = 0
_NEVER = 1 << CONDITION_BITS  # a bit that is never set
# Above those bits, a unit's facts hold the index of the state that the game asks for, plus 1.
STROKE_SHIFT = CONDITION_BITS + 1


class TransitionTable:
    """The compiled transitions.

    A rule is one transition of one unit type, and arrays are [rule] unless they are marked otherwise.
    """

    def __init__(self, unit_types: Sequence[AnimationSpec], names: Sequence[str]) -> None:
        self._column = {name: column for column, name in enumerate(names)}
        # The first three rules are NO_RULE, and the two that end an urgent state.
        self.transitions: list[Transition | None] = [None, None, None]
        self._targets, self._keeps = START.tolist(), [-1] * 3
        self.machine = np.zeros((len(unit_types), len(names) + 2), int)  # [unit type, state]
        self.machine[:, START] = MAIN, SKILLS, STATUS
        lists = [self._compile(row, kind, names) for row, kind in enumerate(unit_types)]
        widest = max(len(rules) for by_state in lists for rules in by_state)
        # [unit type, state, K], the strongest first
        padded = [[rules + [NO_RULE] * (widest - len(rules)) for rules in by_state] for by_state in lists]
        self._options = np.array(padded)
        self._chosen: dict[int, int] = {}  # the rule, by a number made of the facts, unit type and state

        given = self.transitions[3:]
        self.target, self._keep = np.array(self._targets), np.array(self._keeps)
        self._asked_as = np.where(self.target < 0, -1, self.target + 1)
        self._when = np.array([_NEVER, 0, 0, *(bits(t.when) for t in given if t)])
        self._tested = self._when | np.array([0, 0, 0, *(bits(t.unless) for t in given if t)])
        self._priority = np.array([t.priority if t else -1 for t in self.transitions])
        self._from_any = np.array([not t or t.source is None for t in self.transitions])
        self._exit_time = np.array([(t and t.exit_time) or 0.0 for t in self.transitions])
        self.fade = np.array([max(1, to_ticks(t.fade)) if t else 0 for t in self.transitions])  # ticks
        self.lock = self.fade * np.array([bool(t and not t.interruptible) for t in self.transitions])
        self.has_timed_rules = bool(self._exit_time.any() or self.lock.any() or not self._from_any.all())

        # [machine]: the bits of the facts whose change makes it evaluate its transitions again
        self.watched_facts = np.zeros(3, np.int64)
        np.bitwise_or.at(
            self.watched_facts, self.machine, np.bitwise_or.reduce(self._tested[self._options], axis=2)
        )
        self.watched_facts |= np.where(self.watched_facts & BIT["asked"], np.int64(-1 << STROKE_SHIFT), 0)

    def choose(self, kind: Ints, state: Ints, facts: Ints) -> Ints:
        """Return the winning rule of each machine, where no rule is timed. `kind` is the unit type."""
        types, states = self.machine.shape
        cases = ((facts * types + kind) * states + state % states).tolist()
        if not self._chosen.keys() >= set(cases):  # even a crowd has few different cases
            new, first = np.unique(cases, return_index=True)
            options = self._options[kind[first], state[first]]
            rules = _first(options, self._conditions_hold(options, facts[first, None]))
            self._chosen.update(zip(new.tolist(), rules.tolist(), strict=True))
        return np.fromiter(map(self._chosen.__getitem__, cases), int, len(cases))

    def choose_timed(
        self, kind: Ints, state: Ints, led_in: Ints, facts: Ints, played: Floats
    ) -> tuple[Ints, Floats]:
        """The same for any rules, with the next exit time. `played` is in lengths of the current clip."""
        options = self._options[kind, state]
        ready = self._conditions_hold(options, facts[:, None])
        kept_up_to = np.where(self._conditions_hold(led_in, facts), self._keep[led_in], -2)
        outranked = self._from_any[options] & (self._priority[options] <= kept_up_to[:, None])
        ready &= ~outranked | (self.target[options] == state[:, None])
        early = self._exit_time[options] > played[:, None] + 1e-9
        early &= self.target[options] != state[:, None]
        next_exit = np.where(ready & early, self._exit_time[options], np.inf).min(axis=1)
        return _first(options, ready & ~early), next_exit

    def _conditions_hold(self, rules: Ints, facts: Ints) -> Bools:
        asked = (facts >> STROKE_SHIFT) == self._asked_as[rules]
        return (facts | asked) & self._tested[rules] == self._when[rules]  # "asked" is the lowest bit

    def _compile(self, row: int, unit_type: AnimationSpec, names: Sequence[str]) -> list[list[int]]:
        """Add one unit type's rules.

        Returns for each state the rules that apply in it, the strongest first.
        """
        states, order = unit_type.all_states(names), list(MACHINES)
        self.machine[row, : len(names)] = [order.index(states[name].machine) for name in names]
        passed_over = unit_type.passed_over()
        transitions = [t for t in unit_type.all_transitions(names) if t.target not in passed_over]
        transitions.sort(key=lambda t: (-t.priority, t.source is None))
        by_machine: list[list[tuple[int, Transition]]] = [[], [], []]
        for transition in transitions:
            machine = order.index(states[transition.target or transition.source or ""].machine)
            by_machine[machine].append((len(self.transitions), transition))
            self.transitions.append(transition)
            self._targets.append(self._column[transition.target] if transition.target else START[machine])
            # A state that any state leads to is kept no more firmly than by that way in.
            ways_in = [t.priority for t in transitions if t.target == transition.target and t.source is None]
            keep = min(transition.priority, max(ways_in, default=transition.priority))
            self._keeps.append(keep if transition.target else -2)
        found = []
        for name, machine in zip([*names, "", ""], self.machine[row].tolist(), strict=True):
            rules = by_machine[machine]
            own = {t.target for _, t in rules if t.source == name}
            found.append(
                [n for n, t in rules if t.source == name or (t.source is None and t.target not in own)]
            )
            if machine != MAIN and None not in own:
                found[-1].append(machine)
        return found


def _first(options: Ints, ready: Bools) -> Ints:
    """Return the first of each machine's options that is ready, or NO_RULE."""
    first = np.arange(len(options)), ready.argmax(axis=1)
    return options[first] * ready[first]
