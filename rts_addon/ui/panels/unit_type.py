"""The unit type of the unit in hand."""

from typing import Any

from ..properties.unit_type import FIGURES
from ..subject import subject_unit
from . import SidebarPanel


class RTS_PT_unit_type(SidebarPanel):
    bl_label = "Unit Type"
    bl_order = 20

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(subject_unit(context))

    def fill(self, context: Any, layout: Any) -> None:
        tag = subject_unit(context).rts
        layout.template_ID(tag, "unit_type", new="rts.new_unit_type")
        if not (unit_type := tag.unit_type):
            return
        column = layout.column()
        column.enabled = unit_type.is_editable
        for key in FIGURES:
            row = column.row(align=True)
            row.prop(tag, f"unit_{key}")
            row.operator(
                "rts.fit_to_size", text="", icon="FULLSCREEN_EXIT", depress=not getattr(unit_type, key)
            ).figure = key
        for key in ("health", "damage"):
            column.prop(unit_type, key)


class UnitTypePanel(SidebarPanel):
    bl_parent_id = "RTS_PT_unit_type"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool((unit := subject_unit(context)) and unit.rts.unit_type)


class RTS_PT_work(UnitTypePanel):
    bl_label = "Work"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any) -> None:
        unit_type = subject_unit(context).rts.unit_type
        layout.column().prop(unit_type, "jobs")
        layout.prop(unit_type, "capacity")
        layout.prop(unit_type, "can_move")


class RTS_PT_skill(UnitTypePanel):
    bl_label = "Action Skill"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(subject_unit(context).rts.unit_type, "use_skill", text="")

    def fill(self, context: Any, layout: Any) -> None:
        unit_type = subject_unit(context).rts.unit_type
        layout.active = unit_type.use_skill
        for key in ("skill_damage", "skill_stun", "skill_cooldown"):
            layout.prop(unit_type, key)


CLASSES = (RTS_PT_unit_type, RTS_PT_work, RTS_PT_skill)
