"""The unit type of the unit in hand, and its wiring."""

from typing import Any

from ...bridge.wiring import wired_actions
from ...core.animation.states import STATES, Machine, stand_in
from .. import session
from ..properties.unit_type import FIGURES
from ..subject import subject_unit
from . import SidebarPanel


class RTS_PT_unit_type(SidebarPanel):
    bl_label = "Unit Type"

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


class _OfUnitType(SidebarPanel):
    bl_parent_id = "RTS_PT_unit_type"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool((unit := subject_unit(context)) and unit.rts.unit_type)


class RTS_PT_animation(_OfUnitType):
    bl_label = "Animation"

    def fill(self, context: Any, layout: Any) -> None:
        unit_type = subject_unit(context).rts.unit_type
        layout.operator("rts.auto_wire", icon="LINKED")
        layout.prop(unit_type, "forward")
        wired, running = wired_actions(unit_type), session.current
        names = running.preview.selected_ids if running else ()
        showing = running.preview.world.unit(names[0]).state if running and names else None
        layout.use_property_split = False
        for machine in reversed(Machine):
            column = layout.column(align=True)
            column.label(text=machine.value if machine is Machine.MAIN else f"Urgent: {machine.value}")
            for state in reversed(STATES):
                if state.machine is machine and state.name in unit_type.wiring:
                    split = column.split(factor=0.36, align=True)
                    split.label(
                        text=state.name.title(), icon="RADIOBUT_ON" if state.name == showing else "BLANK1"
                    )
                    fallback = stand_in(state.name, wired)
                    placeholder = f"Uses {fallback.title()}" if fallback else "None"
                    split.prop(unit_type.wiring[state.name], "action", text="", placeholder=placeholder)


class RTS_PT_work(_OfUnitType):
    bl_label = "Work"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any) -> None:
        unit_type = subject_unit(context).rts.unit_type
        layout.column().prop(unit_type, "jobs")
        layout.prop(unit_type, "capacity")
        layout.prop(unit_type, "can_move")


class RTS_PT_skill(_OfUnitType):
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


CLASSES = (RTS_PT_unit_type, RTS_PT_animation, RTS_PT_work, RTS_PT_skill)
