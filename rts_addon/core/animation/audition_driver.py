"""The animator behind Audition: one unit's state machines, fed with made-up facts in place of a game."""

import copy

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.clock import DT, to_ticks
from ..base.known_names import label_of, require_known
from ..base.problem import Problem
from ..scenario.animation.conditions import BIT, bits
from ..scenario.animation.states import FORWARD, GAIT_DIRECTIONS, OPTIONAL_STATES, State, Transition
from ..state.units import Units
from .animator import Animator
from .gaits import RUN, WALK
from .timing import GAIT

URGENT_SECONDS = 1.5  # of an urgent state that would loop for ever
DWELL_SECONDS = 1.0  # in the state that a transition starts from
_ROW = np.array([0])
_WAYS_OF_MOVING = bits(("running", *(OPTIONAL_STATES[name] for name in GAIT_DIRECTIONS)))
_COPIED = ("types", "type", "radius", "speed", "scale")


class AuditionDriver(Animator):
    """Plays a chosen state or transition by making its conditions true.

    The machines decide as in a game, so a transition that another outranks does not show here either.
    """

    def __init__(self, units: Units) -> None:
        """Animate a copy of the first unit."""
        super().__init__(copy.deepcopy(units), np.random.default_rng(0))
        self.tick = 0
        self.pace = 1.0  # times the gait's own speed
        self.speed = 0.0
        self.travelled = 0.0
        self._main: Transition | None = None  # its conditions are made true, for Main
        self._urgent: Transition | None = None  # likewise for the Urgent machine, but only for a while
        self._urgent_until = np.inf
        self._route: list[Transition] = []  # those that are yet to be triggered
        self._next_leg_at = 0

    @property
    def direction(self) -> tuple[float, float]:
        """The way in which the showing gait travels: ahead, and to the left."""
        return GAIT_DIRECTIONS.get(self.names[self._body.state[0, 0]], FORWARD)

    def follow(self, units: Units) -> None:
        """Take in any changed stats and types of the units that it was made from."""
        if any(not np.array_equal(getattr(units, name), getattr(self._units, name)) for name in _COPIED):
            for name in _COPIED:
                setattr(self._units, name, copy.copy(getattr(units, name)))
            self.refresh()

    def try_state(self, name: str) -> None:
        """Play the transitions that lead to this state."""
        require_known("state", name, self._states(), "state")
        self._route, self._next_leg_at = self._route_to(name, set()), 0

    def try_transition(self, transition: Transition) -> None:
        """Go to the transition's source state, and then trigger it."""
        start = transition.source or ("walk" if transition.target == "idle" else "idle")
        self._route, self._next_leg_at = [*self._route_to(start, set()), transition], 0

    def advance(self) -> None:
        """Play one tick."""
        self.tick += 1
        if self.tick >= self._urgent_until:
            self._urgent, self._urgent_until = None, np.inf
        if self._route and self.tick >= self._next_leg_at:
            self._trigger(self._route.pop(0))
        asked = [t.target for t in (self._urgent, self._main) if t and t.target and "asked" in t.when]
        if not asked:
            self._units.stroking[0] = False
        elif not self._units.stroking[0] or self.tick >= self._units.stroke_ends[0]:
            self.begin_stroke(_ROW, asked[0], self.tick)
        self.step(self.tick)
        self.travelled += self.speed * DT

    def _trigger(self, transition: Transition) -> None:
        state = self._states()[transition.target or transition.source or ""]
        self._units.stroking[0] = False
        wait = (transition.exit_time or 0) * self.ticks_of(0, self.state_name(0))
        self._next_leg_at = self.tick + round(wait) + to_ticks(DWELL_SECONDS)
        self._urgent, self._urgent_until = None, np.inf
        if state.machine == "main":
            self._main = transition
            return
        self._urgent = transition
        if "dead" not in transition.when:
            lasts = to_ticks(URGENT_SECONDS) if state.playback == "loop" else self.ticks_of(0, state.name)
            self._urgent_until = self.tick + wait + lasts
            if self._route:
                self._next_leg_at = min(self._next_leg_at, int(self._urgent_until))

    def _read_facts(self, tick: int) -> tuple[Floats, Ints]:
        facts = bits(self._main.when) if self._main else 0
        if urgent := self._urgent:
            if not (urgent.target and self.is_overlay(0, urgent.target)):  # a game roots the unit
                facts &= ~(BIT["moving"] | _WAYS_OF_MOVING)
            facts = facts & ~bits(urgent.unless) | bits(urgent.when)
        facts &= ~BIT["asked"]
        facts |= BIT["moving"] * bool(facts & _WAYS_OF_MOVING) | BIT["working"] * int(self._units.stroking[0])
        self._gaits.moving[:], self._gaits.running[:] = facts & BIT["moving"], facts & BIT["running"]
        self._units.load[:] = bool(facts & BIT["loaded"])
        gait, variant = self._body.state[0, 0], self._body.variant[0, 0]
        if self._timing.playback[self._units.type[0], gait] != GAIT:
            gait, variant = RUN if facts & BIT["running"] else WALK, 0
        own = float(self._gaits.natural_speed(_ROW, gait, variant)[0])
        self.speed = self.pace * own * bool(facts & BIT["moving"])
        return np.full(len(self._units), self.speed), self._sensor.requested_states() | facts

    def _states(self) -> dict[str, State]:
        return self._units.type_of(0).all_states()

    def _route_to(self, name: str, seen: set[str]) -> list[Transition]:
        """Return a chain of transitions that ends in this state, preferring one from any state."""
        if name in self._units.type_of(0).passed_over():
            raise Problem(label_of(name), "is passed over while it has no action", "Give it one")
        transitions = self._units.type_of(0).all_transitions(self._states())
        ways_in = [t for t in transitions if t.target == name and t.source not in seen]
        if not ways_in:
            raise Problem(label_of(name), "no transition leads to this state", "Add one under Transitions")
        way = min(ways_in, key=lambda transition: transition.source is not None)
        return [*self._route_to(way.source, seen | {name}), way] if way.source else [way]
