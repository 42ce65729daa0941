"""The Spawn Army operator, which makes a tagged unit stand for many."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Context

from ...bridge.armies.level_of_detail import detail_problems
from ...bridge.authoring.tagging import require_editable
from ...bridge.blender.hierarchy import role_of
from ...bridge.scene.army_spawner import require_few_enough
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.storage.army import MOST_IN_ARMY
from ...bridge.takes import takes
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..play.panel_subject import selected_units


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
    def poll(cls, context: Context) -> bool:
        return needs(cls, selected_units(context), "Select a unit first")

    def run(self, context: Context) -> None:
        chosen = selected_units(context)
        for obj in chosen:
            if role_of(obj) != "UNIT":
                raise Problem(obj.name, "is a Caravan, of which there is only one", "Spawn from a Unit")
        require_editable(chosen)
        before = {obj: obj.rts.army.count for obj in chosen}
        try:
            _set_counts(dict.fromkeys(chosen, self.count))
            if self.count > min(*before.values(), MOST_IN_ARMY):  # fewer is a step towards any remedy
                _require_playable(SceneScan.now(context.scene, context.view_layer))
        except Problem:
            _set_counts(before)
            raise
        takes.note_format(context.scene)


def _set_counts(counts: dict[Any, int]) -> None:
    for obj, count in counts.items():
        obj.rts.army.count = count


def _require_playable(scan: SceneScan) -> None:
    require_few_enough(scan)
    if problem := next(detail_problems(scan), None):
        raise problem


CLASSES = (RTS_OT_spawn,)
