"""The Transitions sub-panel: the list of a unit type's transitions, and the settings of one."""

import bpy
from bpy.types import Context, UILayout

from ...bridge.protocols import TransitionProperties, UnitTypeProperties
from ...bridge.storage.wiring import broken_transitions, describe_conditions, describe_ends
from ...core.base.known_names import label_of
from ..common.panel import optional_value, paragraph
from ..common.translation import own_layout
from .panels import AnimationSubPanel
from .view import active, subject_type


class RTS_UL_transitions(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        unit_type: UnitTypeProperties,
        stored: TransitionProperties,
        _icon: int,
        _owner: object,
        _active: str,
        index: int = 0,
        _flag: int = 0,
    ) -> None:
        layout = own_layout(layout)
        layout.alert = index in broken_transitions(unit_type)
        split = layout.split(factor=0.6)
        split.label(text=describe_ends(stored), translate=False)
        conditions = split.row()
        conditions.active = False
        conditions.label(text=describe_conditions(stored), translate=False)

    def filter_items(
        self, _context: Context, unit_type: UnitTypeProperties, _name: str
    ) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.lower()
        matches = [wanted in describe_ends(transition).lower() for transition in unit_type.transitions]
        return [self.bitflag_filter_item if match else 0 for match in matches], []


class RTS_PT_transitions(AnimationSubPanel):
    bl_label = "Transitions"

    def fill(self, context: Context, layout: UILayout) -> None:
        unit_type = subject_type(context)
        column = layout.column(align=True)
        column.use_property_split = False
        column.template_list(
            "RTS_UL_transitions", "", unit_type, "transitions", unit_type, "transition_index", rows=6
        )
        row = column.row(align=True)
        row.operator("rts.add_transition", icon="ADD")
        row.operator("rts.remove_transition", text="", icon="REMOVE")
        row.operator("rts.reset_transitions", text="", icon="LOOP_BACK")
        draw_transition(context, layout)


def draw_transition(context: Context, layout: UILayout) -> None:
    """Draw the settings of the chosen transition."""
    unit_type = subject_type(context)
    if stored := active(unit_type.transitions, unit_type.transition_index):
        if problem := broken_transitions(unit_type).get(unit_type.transition_index):
            box = layout.box()
            box.alert = True
            paragraph(context, box, f"Skipped: {problem.fault}. {problem.remedy}.")
        _settings(layout, stored)
        layout.operator("rts.audition", text="Try It", icon="PLAY").transition = unit_type.transition_index


def _settings(layout: UILayout, stored: TransitionProperties) -> None:
    column = layout.column(align=True)
    column.prop(stored, "source", placeholder="Any State")
    column.prop(stored, "target", placeholder="Exit")
    column = layout.column(align=True)
    for key, none in (("when", "Always"), ("unless", "Never")):
        split = column.split(factor=0.4, align=True)
        split.alignment = "RIGHT"
        split.label(text=f"{key.title()} ")
        chosen = ", ".join(label_of(name.lower()) for name in sorted(getattr(stored, key)))
        split.prop_menu_enum(stored, key, text=chosen or none)
    column = layout.column()
    column.prop(stored, "priority")
    column.prop(stored, "fade")
    optional_value(column, stored, "exit_time")
    column.prop(stored, "interruptible")


CLASSES = (RTS_UL_transitions, RTS_PT_transitions)
