"""The Auto Wire and Rig Check operators, which work on each unit type in the selection."""

from collections.abc import Iterable

from bpy.types import Context, Object

from ...bridge.authoring.auto_wire import wire
from ...bridge.authoring.tagging import give_unit_types, is_editable
from ...bridge.blender.caches import Cache, file_cache
from ...bridge.blender.change_tracker import changes
from ...bridge.checks.rig_check import rig_check
from ...bridge.protocols import UnitTypeProperties
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.storage.wiring import state_names, wired_actions
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..common.redraw import redraw_viewports
from ..play.panel_subject import selected_units, subject_unit

# The last Rig Check of each unit type, by its session_uid.
last_results: Cache[int, list[Problem]] = file_cache(Cache())


def _one_of_each_type(context: Context) -> list[Object]:
    units = selected_units(context) or list(filter(None, [subject_unit(context)]))
    return list({obj.rts.unit_type: obj for obj in reversed(units)}.values())


class _OnUnits(ReportingOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, _one_of_each_type(context), "Select a unit first")


class RTS_OT_auto_wire(_OnUnits):
    """Wire each state that has no action yet to one that fits the rig and is named like the state"""

    bl_idname = "rts.auto_wire"
    bl_label = "Auto Wire"

    def run(self, context: Context) -> None:
        give_unit_types(context.scene, context.view_layer, list(filter(is_editable, selected_units(context))))
        scan, units = SceneScan.now(context.scene, context.view_layer), _one_of_each_type(context)
        for obj in units:
            if not obj.rts.unit_type or not obj.rts.unit_type.is_editable:
                raise Problem(
                    obj.name, "has no unit type that can be edited", "Make one in the Unit Type panel"
                )
        for obj in units:
            wired = wire(scan.scene_unit(obj))
            if unit_type := obj.rts.unit_type:
                self.report({"INFO"}, _wiring_report(unit_type, wired))


def _wiring_report(unit_type: UnitTypeProperties, wired: Iterable[str]) -> str:
    """Say which states Auto Wire has just wired, which are guesses, and which are left without an action."""
    actions = wired_actions(unit_type)
    groups = {
        "wired": [f"{label_of(state)} to {actions[state].name}" for state in wired] or ["nothing new"],
        "unsure of": [label_of(state) for state in actions if unit_type.wiring[state].doubt],
        "no action for": [label_of(state) for state in state_names(unit_type) if state not in actions],
    }
    parts = (f"{heading} {', '.join(items)}" for heading, items in groups.items() if items)
    return f"{unit_type.name}: {'; '.join(parts)}"


class RTS_OT_rig_check(_OnUnits):
    """Try each wired action on the rig, and list missing states, loops that pop, drift and foot slide"""

    bl_idname = "rts.rig_check"
    bl_label = "Check Rig"
    bl_options = {"REGISTER"}

    def run(self, context: Context) -> None:
        scan = SceneScan.now(context.scene, context.view_layer)
        for obj in _one_of_each_type(context):
            problems = rig_check(scan, scan.scene_unit(obj))
            if unit_type := obj.rts.unit_type:
                context.view_layer.update()
                last_results.put(unit_type.session_uid, changes.revision, problems)
            for problem in problems:
                self.report({"INFO"}, str(problem))
            self.report({"INFO"}, f"{obj.name}: {len(problems) or 'nothing'} to look at under Rig Check")
        redraw_viewports()


CLASSES = (RTS_OT_auto_wire, RTS_OT_rig_check)
