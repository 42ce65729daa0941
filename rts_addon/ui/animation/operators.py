"""Auto Wire."""

from typing import Any

from ...bridge.auto_wire import wire
from ...bridge.survey import Survey
from ...bridge.wiring import wired_actions
from ...core.problem import Problem
from ..operators import ReportingOperator, needs
from ..subject import selected_units, subject_unit


def _units(context: Any) -> list[Any]:
    return selected_units(context) or list(filter(None, [subject_unit(context)]))


class RTS_OT_auto_wire(ReportingOperator):
    """Wire each state that has no action yet to one that fits the rig and is named like the state"""

    bl_idname = "rts.auto_wire"
    bl_label = "Auto Wire"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return needs(cls, _units(context), "Select a unit first")

    def run(self, context: Any) -> None:
        survey = Survey.now(context.scene, context.view_layer)
        for unit_type, obj in {obj.rts.unit_type: obj for obj in _units(context)}.items():
            if not unit_type or not unit_type.is_editable:
                raise Problem(
                    obj.name, "has no unit type that can be edited", "Make one in the Unit Type panel"
                )
            wired = wire(survey.actor(obj))
            total = f"{len(wired_actions(unit_type))} of {len(unit_type.wiring)} states have an action"
            self.report({"INFO"}, f"{unit_type.name}: wired {', '.join(wired) or 'nothing new'}; {total}")


CLASSES = (RTS_OT_auto_wire,)
