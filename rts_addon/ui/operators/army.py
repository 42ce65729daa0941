"""Spawning an army."""

from typing import Any

from bpy.props import IntProperty

from ...bridge import takes
from ...bridge.armies.army import MOST_IN_ARMY, army_of, require_within_limits
from ...bridge.hierarchy import role_of
from ...core.problem import Problem
from ..subject import selected_units
from . import ReportingOperator, needs


class RTS_OT_spawn(ReportingOperator):
    """Make each selected unit stand for an army, without adding any object"""

    bl_idname = "rts.spawn"
    bl_label = "Spawn Army"

    count: IntProperty(
        name="Count",
        description="How many units it stands for. At 0 it is only itself again",
        default=100,
        min=0,
        soft_max=MOST_IN_ARMY,
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        return needs(cls, selected_units(context), "Select a unit first")

    def run(self, context: Any) -> None:
        chosen = dict.fromkeys(selected_units(context))
        for obj in chosen:
            if role_of(obj) != "UNIT":
                raise Problem(obj.name, "is a Caravan, of which there is only one", "Spawn from a Unit")
            if not obj.is_editable:
                raise Problem(obj.name, "is linked", "Make a library override of it")
        armies = {obj: army_of(obj) for obj in context.scene.objects if role_of(obj) == "UNIT"}
        counts = {obj.name_full: army.count if army else 1 for obj, army in armies.items()}
        if self.count:
            require_within_limits(counts | {obj.name_full: self.count for obj in chosen})
        for obj in chosen:
            obj.rts.army.count = self.count
        takes.note_format(context.scene)


CLASSES = (RTS_OT_spawn,)
