"""Applies what the user has done in the Node Editor to the unit type's lists of states and transitions.

The graph was last written from the lists as they are now, so every difference is an edit of the user's.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.scenario.animation.states import TRANSITIONS, USUAL_STATES, Transition, on_request
from ..protocols import UnitTypeProperties
from ..storage import wiring
from ..storage.rule_names import same_rule
from . import nodes
from .from_lists import SPARE
from .nodes import ANY_NODE, COLUMNS, EXIT_NODE, STATE_NODE, URGENT_COLUMNS

_COPIED = ("action", "weight", "playback", "body", "root_motion", "fallback", "hit", "rate", "stride_speed")


def read_graph(unit_type: UnitTypeProperties) -> None:
    names = wiring.state_names(unit_type)
    by_state = {name: node for name, node in nodes.originals(unit_type, STATE_NODE).items() if name in names}
    exits = nodes.originals(unit_type, EXIT_NODE)
    deleted = [name for name in names if name not in by_state]
    # A node that cannot be deleted comes back, and so do the links that went with it.
    if (
        USUAL_STATES.keys().isdisjoint(deleted)
        and nodes.originals(unit_type, ANY_NODE).keys() >= COLUMNS.keys()
        and exits.keys() >= set(URGENT_COLUMNS)
    ):
        _read_links(unit_type, [*by_state.values(), *exits.values()])
    for name in deleted:
        if name not in USUAL_STATES:
            wiring.remove_state(unit_type, name)
            unit_type.wire_index = unit_type.wiring.find("idle")
    for node in nodes.of_type(unit_type, STATE_NODE):
        if node not in by_state.values():
            _adopt(unit_type, node)
        elif node.label:  # as F2 sets it
            name, node.label = node.label, ""
            with suppress(Problem):  # a name that will not do leaves the old one, as in the list
                if node.state not in USUAL_STATES:
                    wiring.rename_state(unit_type, node.state, name)
    unit_type.transition_index = min(unit_type.transition_index, len(unit_type.transitions) - 1)


def _read_links(unit_type: UnitTypeProperties, ends: list[Any]) -> None:
    transitions = unit_type.transitions
    cut: list[int] = []
    drawn: list[tuple[str, str]] = []
    for node in ends:
        target = nodes.source_name(node)
        for socket in node.inputs:
            linked = nodes.source_node(socket)
            source = linked and nodes.source_name(linked)
            if socket.transition == SPARE:
                drawn += [(source, target)] if linked and source != target else []
            elif not linked:
                cut.append(socket.transition)
            elif source not in (transitions[socket.transition].source, target):
                transitions[socket.transition].source = source
    for source, target in drawn:
        # A link whose end was dragged to another node is still the same transition.
        if moved := [index for index in cut if transitions[index].source == source]:
            cut.remove(moved[0])
            transitions[moved[0]].target = target
        else:
            _add_transition(unit_type, source, target)
        unit_type.transition_index = moved[0] if moved else len(transitions) - 1
    for index in sorted(cut, reverse=True):
        transitions.remove(index)


def _add_transition(unit_type: UnitTypeProperties, source: str, target: str) -> None:
    """Add one with the conditions that lead to its target already, so that it changes nothing at first."""
    if not target:
        wiring.store_transition(unit_type, Transition(source, None))
        return
    known = (*(wiring.machines_of(unit_type).transitions or ()), *TRANSITIONS, on_request(target))
    way_in = next(each for each in known if each.target == target and not each.source)
    wiring.store_transition(unit_type, replace(way_in, source=source or None))


def _adopt(unit_type: UnitTypeProperties, node: Any) -> None:
    """Make a state for a node that was duplicated, pasted or added by a script."""
    taken, base = wiring.state_names(unit_type), label_of(node.state.strip() or "state")
    names = (f"{base} {number}" if number > 1 else base for number in count(1))
    name = next(name for name in names if not any(same_rule(name, other) for other in taken))
    like = wiring.states_of(unit_type).get(node.state)
    machine = like.machine if like else COLUMNS.get(node.column, COLUMNS["other"]).machine
    wire = wiring.add_state(unit_type, name, machine)
    if like and (original := unit_type.wiring.get(like.name)):
        for key in _COPIED:
            setattr(wire, key, getattr(original, key))
        wire.playback = like.playback.upper()
        for variant in original.variants:
            copy = wire.variants.add()
            copy.action, copy.weight = variant.action, variant.weight
        for prop in original.props:
            wire.props.add().obj = prop.obj
    node.state, node.label, node.column = name, "", nodes.column_of(wiring.states_of(unit_type)[name])
    unit_type.wire_index = len(unit_type.wiring) - 1
