"""The operators that open a unit type's state graph, put its nodes back in order, and choose a transition."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Area, Context

from ...bridge.authoring.tagging import UNIT_TYPE
from ...bridge.graph import nodes
from ...bridge.graph.sync import sync
from ...bridge.protocols import UnitTypeProperties
from ...bridge.storage.wiring import states_of
from ..animation.editing import AnimationEdit
from ..animation.view import edited_type, subject_type
from ..common.operator import ReportingOperator, needs
from ..common.panel import SidebarPanel
from ..common.redraw import redraw_viewports

GRAPH_SHARE = 0.5  # of the width of the area that is split
MOST_TRIES = 20


class RTS_OT_edit_graph(ReportingOperator):
    """Edit the unit type's states and transitions as a graph, in a Node Editor beside this view"""

    bl_idname = "rts.edit_graph"
    bl_label = "Edit as Nodes"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, subject_type(context), "Select a unit first")

    def run(self, context: Context) -> None:
        unit_type = subject_type(context)
        sync(unit_type)
        if bpy.app.background or not context.area:
            return
        area = _graph_area(context) or _split(context)
        if not area:
            self.report({"WARNING"}, "This area cannot be split. Choose the editor RTS Unit Type in another")
            return
        area.ui_type = UNIT_TYPE
        space: Any = area.spaces.active
        space.node_tree, space.show_region_ui = unit_type, False
        _retry(partial(_frame_all, area.as_pointer()))


class RTS_OT_arrange_graph(AnimationEdit):
    """Put the nodes back in their columns"""

    bl_idname = "rts.arrange_graph"
    bl_label = "Arrange"

    def edit(self, unit_type: UnitTypeProperties) -> None:
        sync(unit_type)
        by_state = nodes.originals(unit_type, nodes.STATE_NODE)
        for node in by_state.values():
            node.column = ""
        for name, state in states_of(unit_type).items():
            nodes.place(unit_type, by_state[name], nodes.column_of(state))
        for kind in (nodes.ANY_NODE, nodes.EXIT_NODE):
            for column, node in nodes.originals(unit_type, kind).items():
                nodes.place(unit_type, node, column)
        unit_type.graph_checksum = ""  # so that the aliases' removal is not taken for that of transitions
        for alias in nodes.of_type(unit_type, nodes.ALIAS_NODE):
            unit_type.nodes.remove(alias)
        sync(unit_type)


class RTS_OT_choose_transition(bpy.types.Operator):
    """Show this transition's settings in the sidebar"""

    bl_idname = "rts.choose_transition"
    bl_label = "Choose Transition"
    bl_options = {"INTERNAL"}

    index: IntProperty()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(edited_type(context))

    def execute(self, context: Context) -> Any:
        space: Any = context.space_data
        edited_type(context).transition_index, space.show_region_ui = self.index, True
        _retry(partial(_show_tab, context.area.as_pointer()))
        redraw_viewports()
        return {"FINISHED"}


def _graph_area(context: Context) -> Area | None:
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    return next((area for area in areas if area.type == "NODE_EDITOR" and area.ui_type == UNIT_TYPE), None)


def _split(context: Context) -> Area | None:
    """Split the context's area, and return the new half."""
    before = set(context.screen.areas)
    split: Any = bpy.ops.screen.area_split
    if not context.screen.show_fullscreen and split.poll():
        split(direction="VERTICAL", factor=GRAPH_SHARE)
    return next((area for area in context.screen.areas if area not in before), None)


def _retry(step: Callable[[], bool]) -> None:
    """Call it from a timer until it succeeds, since some things can be done only to what has been drawn."""
    tries = iter(range(MOST_TRIES))
    bpy.app.timers.register(lambda: None if step() or next(tries, None) is None else 0.1, first_interval=0.3)


def _region_at(address: int, kind: str) -> dict[str, Any]:
    """Return a context for a region of the Node Editor with this address. It is empty if that is gone."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.as_pointer() == address and area.type == "NODE_EDITOR":
                region = next(region for region in area.regions if region.type == kind)
                return {"window": window, "area": area, "region": region}
    return {}


def _frame_all(address: int) -> bool:
    found = _region_at(address, "WINDOW")
    tree = found and found["area"].spaces.active.edit_tree
    if not tree or not all(node.dimensions.x for node in nodes.of_type(tree, nodes.STATE_NODE)):
        return False
    with bpy.context.temp_override(**found):
        bpy.ops.node.view_all()
    return True


def _show_tab(address: int) -> bool:
    if found := _region_at(address, "UI"):
        try:
            found["region"].active_panel_category = SidebarPanel.bl_category
        except (AttributeError, TypeError):  # it has no tabs yet
            return False
        found["region"].tag_redraw()
    return True


CLASSES = (RTS_OT_edit_graph, RTS_OT_arrange_graph, RTS_OT_choose_transition)
