"""A unit type's wiring."""

from typing import Any

from ...bridge.wiring import wired_actions
from ...core.animation.states import STATES, Machine, stand_in
from .. import session
from ..panels.unit_type import UnitTypePanel
from ..subject import subject_unit


class RTS_PT_animation(UnitTypePanel):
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


CLASSES = (RTS_PT_animation,)
