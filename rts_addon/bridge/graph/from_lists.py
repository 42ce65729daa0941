"""Brings a state graph in line with its unit type's lists, and leaves alone what is right already.

A link can hold no data. So a node has one input for each transition that leads to it, which knows that
transition's place in the list, and a spare input on which a new one is drawn.

Blender flags a cycle of links as an error, and state machines are full of cycles. So the transition that
would close one starts from an alias of its source: a small node that stands for that state.
"""

from collections import defaultdict
from typing import Any, NamedTuple

from ...core.scenario.animation.states import State
from ..protocols import UnitTypeProperties
from ..storage.wiring import states_of
from . import nodes
from .nodes import ALIAS_NODE, ANY_NODE, COLUMNS, EXIT_NODE, SOCKET, STATE_NODE, URGENT_COLUMNS

SPARE = -1  # the transition of the input that has none


class _WayIn(NamedTuple):
    transition: int
    source: Any  # a node
    closes_cycle: bool = False


def write_graph(unit_type: UnitTypeProperties) -> None:
    states = states_of(unit_type)
    by_state = _state_nodes(unit_type, states)
    any_state = _terminals(unit_type, ANY_NODE, list(COLUMNS))
    exits = _terminals(unit_type, EXIT_NODE, URGENT_COLUMNS)
    for node in (*by_state.values(), *any_state.values(), *exits.values()):
        frame = nodes.frame_of(unit_type, COLUMNS[node.column].machine)
        if not node.parent:
            node.parent = frame

    ways_in: dict[Any, list[_WayIn]] = defaultdict(list)  # by node
    for index, stored in enumerate(unit_type.transitions):
        source: Any = by_state.get(stored.source)
        target = by_state.get(stored.target)
        if stored.source == stored.target or (stored.source and not source) or (stored.target and not target):
            continue  # it has no ends to draw, and the list shows it in red
        end = target or exits.get(source.column, exits["status"])
        ways_in[end].append(_WayIn(index, source or any_state[end.column], end in _upstream(source, ways_in)))
    for node in (*by_state.values(), *exits.values()):
        _link_inputs(unit_type, node, ways_in[node])
    for alias in nodes.of_type(unit_type, ALIAS_NODE):
        if not alias.outputs[0].links:
            unit_type.nodes.remove(alias)


def _upstream(node: Any, ways_in: dict[Any, list[_WayIn]]) -> list[Any]:
    """Return the nodes from which links lead to this one, by a breadth-first search."""
    found = [node]
    for each in found:
        found += {way.source for way in ways_in.get(each, ()) if not way.closes_cycle}.difference(found)
    return found


def _state_nodes(unit_type: UnitTypeProperties, states: dict[str, State]) -> dict[str, Any]:
    found = {name: node for name, node in nodes.originals(unit_type, STATE_NODE).items() if name in states}
    _remove_others(unit_type, STATE_NODE, found)
    for name, state in states.items():
        column = nodes.column_of(state)
        if name not in found:
            found[name] = nodes.new_node(unit_type, STATE_NODE, column)
            found[name].state = name
        elif found[name].column != column:
            nodes.place(unit_type, found[name], column)
    return found


def _terminals(unit_type: UnitTypeProperties, kind: str, columns: list[str]) -> dict[str, Any]:
    present = nodes.originals(unit_type, kind)
    found = {column: present.get(column) or nodes.new_node(unit_type, kind, column) for column in columns}
    _remove_others(unit_type, kind, found)
    return found


def _remove_others(unit_type: UnitTypeProperties, kind: str, kept: dict[str, Any]) -> None:
    for node in nodes.of_type(unit_type, kind):
        if node not in kept.values():
            unit_type.nodes.remove(node)


def _link_inputs(unit_type: UnitTypeProperties, node: Any, ways_in: list[_WayIn]) -> None:
    wanted = [*ways_in, _WayIn(SPARE, None)]
    nodes.make_room(unit_type, node, len(wanted))
    while len(node.inputs) < len(wanted):
        node.inputs.new(SOCKET, "In")
    while len(node.inputs) > len(wanted):
        node.inputs.remove(node.inputs[-1])
    for slot, (socket, (index, source, closes_cycle)) in enumerate(zip(node.inputs, wanted, strict=True)):
        if socket.transition != index:
            socket.transition = index
        linked = nodes.source_node(socket)
        is_right = source and linked and nodes.source_name(linked) == nodes.source_name(source)
        is_right = is_right and (not closes_cycle or linked.bl_idname == ALIAS_NODE)
        for link in socket.links:
            if not is_right:
                unit_type.links.remove(link)
            elif link.is_muted:  # a transition cannot be
                link.is_muted = False
        if source and not is_right:
            start = nodes.new_alias(unit_type, source.state, node, slot) if closes_cycle else source
            unit_type.links.new(start.outputs[0], socket)
