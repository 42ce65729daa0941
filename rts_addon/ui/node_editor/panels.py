"""The Node Editor's sidebar and Add menu for a state graph. The settings are the viewport's own."""

from typing import Any

import bpy
from bpy.types import Context, Menu, UILayout

from ...core.scenario.animation.states import MACHINES
from ..animation.panels import MACHINE_ICONS, draw_state
from ..animation.transitions import draw_transition
from ..animation.view import active, edited_type
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout

_ADD_MENU: Any = bpy.types.NODE_MT_add


class _GraphPanel(SidebarPanel):
    bl_space_type = "NODE_EDITOR"  # type: ignore[assignment]

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(edited_type(context))


class RTS_PT_graph_transition(_GraphPanel):
    bl_label = "Transition"

    def fill(self, context: Context, layout: UILayout) -> None:
        unit_type = edited_type(context)
        if not active(unit_type.transitions, unit_type.transition_index):
            paragraph(context, layout, "Click a transition's conditions, where its link ends.")
        draw_transition(context, layout)


class RTS_PT_graph_state(_GraphPanel):
    bl_label = "State"

    def fill(self, context: Context, layout: UILayout) -> None:
        draw_state(context, layout)


class RTS_PT_graph(_GraphPanel):
    bl_label = "Graph"

    def fill(self, _context: Context, layout: UILayout) -> None:
        column = layout.column(align=True)
        column.operator("rts.add_state", icon="ADD")
        column.operator("rts.arrange_graph", icon="NODETREE")
        column.operator("rts.reset_transitions", icon="LOOP_BACK")


def _add_entries(menu: Menu, context: Context) -> None:
    if edited_type(context):
        layout = own_layout(menu.layout)
        layout.operator_context = "INVOKE_DEFAULT"
        for machine, label in MACHINES.items():
            entry = layout.operator("rts.add_state", text=f"State in {label}", icon=MACHINE_ICONS[machine])
            entry.machine = machine.upper()
        layout.operator("rts.add_skill", text="Skill", icon="SOLO_ON")


def add_to_menus() -> None:
    _ADD_MENU.append(_add_entries)


def remove_from_menus() -> None:
    _ADD_MENU.remove(_add_entries)


CLASSES = (RTS_PT_graph_transition, RTS_PT_graph_state, RTS_PT_graph)
