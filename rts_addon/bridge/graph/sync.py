"""Keeps a unit type's graph and its lists in step, whichever of the two was edited.

The unit type records a checksum of the lists from which its graph was last written. While that still holds,
the graph is read for the user's edits. Otherwise the lists have changed, and the graph follows them. A unit
type gets its graph when it is first shown, so one that is never looked at costs nothing.
"""

import zlib
from types import SimpleNamespace
from typing import Any

import bpy

from ..blender.change_tracker import changes
from ..protocols import UnitTypeProperties
from ..storage.wiring import add_missing_wires
from . import nodes
from .from_lists import write_graph
from .shelving import restore_places
from .to_lists import read_graph

_syncing: set[int] = set()  # by session_uid. Each step of a sync calls back into this module
_state = SimpleNamespace(has_node_types=False)


def note_node_types(are_registered: bool) -> None:
    """Nodes are undefined while their types are not registered, which must not be read as their deletion."""
    _state.has_node_types = are_registered


def sync(unit_type: UnitTypeProperties) -> None:
    """Take in the edits of the graph, and then write it from the lists, for the first time if need be."""
    if unit_type.session_uid in _syncing or not _state.has_node_types:
        return
    _syncing.add(unit_type.session_uid)
    try:
        before = _checksum(unit_type)
        if unit_type.graph_checksum == before and _can_edit_graph(unit_type):
            read_graph(unit_type)
        add_missing_wires(unit_type)
        write_graph(unit_type)
        if unit_type.graph_places:
            restore_places(unit_type)
        if unit_type.graph_checksum != (after := _checksum(unit_type)):
            unit_type.graph_checksum = after
        if after != before:
            changes.note_edit()
            _activate_chosen_state(unit_type)
    finally:
        _syncing.discard(unit_type.session_uid)


def sync_if_shown(unit_type: UnitTypeProperties) -> None:
    """Sync a unit type that has a graph. Call it after an edit of either side."""
    if unit_type.graph_checksum:
        sync(unit_type)


def sync_at(address: int) -> None:
    """As `sync_if_shown`, for the unit type with this `as_pointer()`."""
    trees: Any = getattr(bpy.data, "node_groups", ())  # which cannot be read while an add-on registers
    for tree in trees:
        if tree.as_pointer() == address:
            sync_if_shown(tree)


def is_stale(unit_type: UnitTypeProperties) -> bool:
    """Whether it needs a sync that no callback has reported. It changes nothing, so drawing may ask."""
    is_relabelled = any(node.label for node in nodes.of_type(unit_type, nodes.STATE_NODE))
    return unit_type.graph_checksum != _checksum(unit_type) or (is_relabelled and _can_edit_graph(unit_type))


def follow_list(unit_type: UnitTypeProperties) -> None:
    """Make the node of the state that is chosen in the list the active one."""
    if unit_type.graph_checksum and unit_type.session_uid not in _syncing:
        _activate_chosen_state(unit_type)


def active_state(unit_type: UnitTypeProperties) -> int:
    """Return the place in the list of the active node's state, or else of the state that is chosen there."""
    index = unit_type.wiring.find(getattr(unit_type.nodes.active, "state", ""))
    return index if index >= 0 else unit_type.wire_index


def _activate_chosen_state(unit_type: UnitTypeProperties) -> None:
    index = unit_type.wire_index
    name = unit_type.wiring[index].name if 0 <= index < len(unit_type.wiring) else ""
    chosen = nodes.originals(unit_type, nodes.STATE_NODE).get(name)
    if chosen != unit_type.nodes.active:
        for node in unit_type.nodes:
            node.select = node == chosen
        unit_type.nodes.active = chosen


def _can_edit_graph(unit_type: UnitTypeProperties) -> bool:
    return unit_type.is_editable and not unit_type.override_library


def _checksum(unit_type: UnitTypeProperties) -> str:
    """Summarize what decides the nodes and links. All else is drawn straight from the lists."""
    states = [(wire.name, wire.machine) for wire in unit_type.wiring]
    ends = [(stored.source, stored.target) for stored in unit_type.transitions]
    return f"{zlib.crc32(repr((states, ends)).encode()):08x}"
