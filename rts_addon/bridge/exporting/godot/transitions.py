"""Translates a machine's transitions into Godot's, which have no "any state" and one for each pair of states.

So each state gets a transition of its own to every target. What decides among ours beyond the priority (see
`core/animation/transition_table.py`) is spelled out in the advance expression, over the script's variables.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ....core.animation.animator import DEFAULT_FADE_TICKS
from ....core.base.clock import DT, to_ticks
from ....core.scenario.animation.states import Transition
from .text_format import literal


@dataclass(frozen=True)
class GodotTransition:
    """A transition between two nodes of an AnimationNodeStateMachine."""

    source: str
    target: str
    expression: str
    priority: int  # in Godot the lowest wins
    fade: float


class MachineTranslator:
    """Translates one machine. The state None is the one in which an Urgent machine rests."""

    def __init__(
        self,
        machine: str,
        nodes: Mapping[str | None, str],
        transitions: list[Transition],
        lengths: Mapping[str, float],
    ) -> None:
        self._nodes, self._lengths = nodes, lengths
        self._seconds = f"seconds_in[{literal(machine)}]"
        own = [each for each in transitions if (each.target or each.source) in nodes]
        self._rules = sorted(own, key=lambda each: (-each.priority, each.source is None))

    def translated(self) -> list[GodotTransition]:
        return [each for state in self._nodes for each in self._leaving(state)]

    def _leaving(self, state: str | None) -> list[GodotTransition]:
        own = {rule.target for rule in self._rules if state and rule.source == state}
        options = [r for r in self._rules if (r.source == state if r.source else r.target not in own)]
        found = []
        for rank, target in enumerate(dict.fromkeys(rule.target for rule in options)):
            if target == state:
                continue
            places = [index for index, rule in enumerate(options) if rule.target == target]
            terms = []
            for place in places:
                # Godot's priority ranks only the first rule to each target, and knows no rule to stay.
                stronger = [r for r in options[:place] if r.target == state]
                stronger += [r for r in options[places[0] : place] if r.target not in (state, target)]
                terms.append(self._ready(options[place], state, stronger))
            if terms := [term for term in terms if term != "false"]:
                expression = terms[0] if len(terms) == 1 else " or ".join(f"({term})" for term in terms)
                found.append(self._transition(state, target, expression, rank, options[places[0]].fade))
        if state and None in self._nodes and None not in own:  # an urgent state ends when nothing keeps it
            keeping = [rule for rule in self._rules if rule.target == state]
            expression = _all([*(_not(self._holds(rule)) for rule in keeping), *self._unlocked(state)])
            found.append(self._transition(state, None, expression, len(options), DEFAULT_FADE_TICKS * DT))
        return found

    def _transition(
        self, state: str | None, to: str | None, when: str, rank: int, fade: float
    ) -> GodotTransition:
        return GodotTransition(self._nodes[state], self._nodes[to], when, rank, max(1, to_ticks(fade)) * DT)

    def _ready(self, rule: Transition, state: str | None, stronger: list[Transition]) -> str:
        keeping = [r for r in self._rules if state and r.target == state and self._keep(r) >= rule.priority]
        blockers = [*stronger, *(keeping if rule.source is None else ())]
        terms = [self._holds(rule), *(_not(self._holds(each)) for each in blockers), *self._unlocked(state)]
        if rule.exit_time and state:
            terms.append(f"{self._seconds} >= {rule.exit_time * self._lengths[state] - DT / 100:.4f}")
        return _all(terms)

    def _keep(self, way_in: Transition) -> int:
        """Return the priority up to which a state is kept while this way into it holds."""
        from_any = [r.priority for r in self._rules if r.target == way_in.target and r.source is None]
        return min(way_in.priority, max(from_any, default=way_in.priority))

    def _unlocked(self, state: str | None) -> list[str]:
        fades = [rule.fade for rule in self._rules if rule.target == state and not rule.interruptible]
        return [f"{self._seconds} >= {max(1, to_ticks(max(fades))) * DT - DT / 100:.4f}"] if fades else []

    def _holds(self, rule: Transition) -> str:
        def test(name: str) -> str:
            if name != "asked":
                return name
            return f"asked == {literal(rule.target)}" if rule.target else "false"

        return _all([*map(test, rule.when), *(_not(test(name)) for name in rule.unless)])


def _all(terms: list[str]) -> str:
    terms = [term for term in dict.fromkeys(terms) if term != "true"]
    return "false" if "false" in terms else " and ".join(terms) or "true"


def _not(term: str) -> str:
    """Bracketed, since `not` binds more weakly in an Expression than one would think."""
    return {"true": "false", "false": "true"}.get(
        term, f"(not {term})" if term.isidentifier() else f"(not ({term}))"
    )
