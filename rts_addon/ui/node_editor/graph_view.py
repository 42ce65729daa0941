"""Works out once for each redraw what all nodes of a graph share, and notices a graph that is out of date."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Context

from ...bridge.graph import sync
from ...bridge.protocols import UnitTypeProperties
from ...bridge.storage.wiring import broken_transitions, read_transition, states_of
from ...core.animation.animator import AnimatorStatus
from ...core.scenario.animation.states import State
from ..animation.panels import action_placeholders
from ..animation.view import animator_status, audition, edited_type, selected_type
from ..common.redraw import redraw_viewports


@dataclass(frozen=True)
class GraphView:
    """What the nodes and sockets of one unit type draw. Transitions are given by their place in the list."""

    states: dict[str, State] = field(default_factory=dict)
    placeholders: dict[str, str] = field(default_factory=dict)
    broken: frozenset[int] = frozenset()
    taken: frozenset[int] = frozenset()  # those that led into the present states
    status: AnimatorStatus | None = None


_views: dict[int, GraphView] = {}  # by session_uid; only that of the editor which is being drawn
_out_of_date: set[int] = set()


def view_of(unit_type: Any) -> GraphView:
    return _views.get(unit_type.session_uid) or GraphView()


def prepare(context: Context) -> None:
    """Call before an editor draws. Drawing must not change data, so a sync is left to a timer."""
    if not (unit_type := edited_type(context)):
        return
    if sync.is_stale(unit_type) or sync.active_state(unit_type) != unit_type.wire_index:
        _out_of_date.add(unit_type.session_uid)
        if not bpy.app.timers.is_registered(_catch_up):
            bpy.app.timers.register(_catch_up)
    states, broken = states_of(unit_type), frozenset(broken_transitions(unit_type))
    status = animator_status() if unit_type == _playing_type(context) else None
    taken = frozenset(
        index
        for index, stored in enumerate(unit_type.transitions)
        if status
        and stored.target in status.active
        and index not in broken
        and read_transition(stored, states) in status.led_in
    )
    _views.clear()
    _views[unit_type.session_uid] = GraphView(
        states, action_placeholders(unit_type, states), broken, taken, status
    )


def forget() -> None:
    _views.clear()
    _out_of_date.clear()
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)


def _playing_type(context: Context) -> UnitTypeProperties | None:
    if running := audition():
        unit = running.objects_by_uid().get(running.uid)
        return unit.rts.unit_type if unit else None
    return selected_type(context)


def _catch_up() -> None:
    trees: Any = bpy.data.node_groups
    due = [tree for tree in trees if tree.session_uid in _out_of_date]
    _out_of_date.clear()
    for unit_type in due:
        sync.sync(unit_type)
        unit_type.wire_index = sync.active_state(unit_type)
    redraw_viewports()
