"""The Triggers panel. The fields of conditions and actions follow from `core/scenario/triggers.py`."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Context, UILayout

from ...bridge.authoring.tagging import require_editable
from ...bridge.protocols import TriggerProperties
from ...bridge.scene.trigger_reader import ACTIONS, CONDITIONS, subject_of
from ...bridge.takes.order_storage import kind_of
from ...core.base.problem import Problem
from ...core.scenario.order_kind import NumberField, RuleField
from ...core.scenario.triggers import Area, CommandField, ObjectField, RecordField, TextField, declared_fields
from ..common import scene_summary
from ..common.list_widgets import reference_fields, short_list, type_field
from ..common.operator import ReportingOperator
from ..common.panel import optional_value
from ..properties.common.live_property import note_edit
from ..rules.operators import chosen_rule
from ..rules.panels import RulePanel, problem_box
from .order_panel import FAULTS_LISTED, draw_order_fields


class RTS_OT_raise_action(ReportingOperator):
    """Carry this action out before the one above it"""

    bl_idname = "rts.raise_action"
    bl_label = "Move Up"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(min=1)

    def run(self, context: Context) -> None:
        require_editable([context.scene])
        trigger = chosen_rule(context.scene, "triggers")
        if not trigger or self.index >= len(trigger.then):
            raise Problem("", "There is no such action", "Choose a trigger in the list")
        trigger.then.move(self.index, self.index - 1)
        note_edit(self, context)


class RTS_PT_triggers(RulePanel):
    bl_label = "Triggers"
    kind = "triggers"
    hint = "When a time comes or units enter an area, spawn, give orders, open a gate or end the play."

    def details(self, context: Context, layout: UILayout, trigger: TriggerProperties) -> None:
        problems = (each for listed in scene_summary.view(context).problems.values() for each in listed)
        for problem in [each for each in problems if each.subject == subject_of(trigger)][:FAULTS_LISTED]:
            problem_box(context, layout, problem)

        def action_head(row: UILayout, action: Any) -> None:
            _kind_menu(row, action)
            if index := list(trigger.then).index(action):
                row.operator("rts.raise_action", text="", icon="TRIA_UP").index = index

        short_list(layout, trigger, "when", _kind_menu, lambda box, each: _draw_part(box, each, CONDITIONS))
        short_list(layout, trigger, "then", action_head, lambda box, each: _draw_part(box, each, ACTIONS))
        column = layout.column()
        optional_value(column, trigger, "every")
        column.prop(trigger, "times")


def _kind_menu(row: UILayout, part: Any) -> None:
    row.prop(part, "kind", text="")


def _draw_part(box: UILayout, part: Any, kinds: dict[str, Any]) -> None:
    box.separator(factor=0.5)
    column = box.column()
    column.use_property_split = True
    if part.kind in kinds:
        _draw_record(column, part, kinds[part.kind].part_class)


def _draw_record(layout: UILayout, entry: Any, record: type) -> None:
    for name, field in declared_fields(record).items():
        match field:
            case NumberField(checkbox=str()):
                optional_value(layout, entry, name)
            case RuleField():
                type_field(layout, entry, field.stored, getattr(entry, name) or "Any")
            case TextField(names="groups") | ObjectField():
                reference_fields(layout, getattr(entry, name), isinstance(field, TextField), text=field.label)
            case CommandField():
                _draw_order(layout.column(), getattr(entry, name))
            case RecordField() if field.record is not Area:
                _draw_nested(layout, entry, field)
            case _:
                layout.prop(entry, name, placeholder="Any" if name == "team" and field.optional else "")


def _draw_order(layout: UILayout, order: Any) -> None:
    layout.prop(order, "command", text="Kind")
    if kind := kind_of(order):
        draw_order_fields(layout, order, kind, nobody="Just Spawned")


def _draw_nested(layout: UILayout, entry: Any, field: RecordField) -> None:
    if field.optional:
        if not (getattr(entry, f"use_{field.name}") or ((kind := kind_of(entry.order)) and kind.has_units)):
            return
        layout.row(heading=field.label).prop(entry, f"use_{field.name}", text="All That Match")
    if not field.optional or getattr(entry, f"use_{field.name}"):
        _draw_record(layout, getattr(entry, field.name), field.record)


CLASSES = (RTS_OT_raise_action, RTS_PT_triggers)
