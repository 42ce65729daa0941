"""Scripting and exporting takes."""

from typing import Any

import bpy
from bpy.props import FloatProperty, FloatVectorProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ...bridge import takes
from ...bridge.baked_scene import remove_bake
from ...bridge.reader import Reader
from ...bridge.survey import Survey
from ...core.files import save_scenario
from ...core.orders import Move
from ...core.problem import Problem
from ..subject import selected_units
from . import ReportingOperator, needs

_FAR = 10**6


class OnCurrentTake(ReportingOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return needs(cls, takes.current_take(context.scene), "There is no take")


class RTS_OT_new_take(ReportingOperator):
    """Add a take with no orders, and make it the current one"""

    bl_idname = "rts.new_take"
    bl_label = "New Take"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Any) -> None:
        takes.new_take(context.scene)


class RTS_OT_remove_take(OnCurrentTake):
    """Delete the current take, and its bake"""

    bl_idname = "rts.remove_take"
    bl_label = "Delete Take"

    def run(self, context: Any) -> None:
        settings = context.scene.rts
        remove_bake(context.scene, takes.current_take(context.scene))
        settings.takes.remove(settings.take_index)
        settings.take_index = min(settings.take_index, len(settings.takes) - 1)


class RTS_OT_add_move(ReportingOperator):
    """Add a move of the selected units to the current take. The target starts at the 3D cursor"""

    bl_idname = "rts.add_move"
    bl_label = "Add Move"

    time: FloatProperty(
        name="Time", description="When the order is given", min=0, max=_FAR, unit="TIME_ABSOLUTE"
    )
    target: FloatVectorProperty(
        name="Target",
        description="Where they go, as X and Y",
        size=2,
        min=-_FAR,
        max=_FAR,
        subtype="TRANSLATION",
    )
    speed: FloatProperty(
        name="Speed",
        description="How fast they go. At 0, as fast as the slowest of them",
        min=0,
        max=_FAR,
        unit="VELOCITY",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        return needs(cls, selected_units(context), "Select some units first")

    def invoke(self, context: Any, _event: Any) -> Any:
        if not self.properties.is_property_set("target", ghost=False):
            self.target = context.scene.cursor.location[:2]
        return self.execute(context)

    def run(self, context: Any) -> None:
        units = {obj.name_full: obj for obj in selected_units(context)}
        formation = context.window_manager.rts.formation
        move = Move(tuple(units), self.target[:], self.time, speed=self.speed or None, formation=formation)
        takes.write_order(takes.current_take(context.scene) or takes.new_take(context.scene), move, units)


class RTS_OT_export_scenario(ReportingOperator, ExportHelper):  # type: ignore[misc]
    """Write the scene and its current take as a scenario, for `rts run` and for tests"""

    bl_idname = "rts.export_scenario"
    bl_label = "Export Scenario"
    bl_options = set()
    filename_ext = ".json"

    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Any) -> None:
        if not self.filepath:
            raise Problem("filepath", "is empty", "Name the file to write")
        reader = Reader(Survey.now(context.scene, context.view_layer), takes.current_take(context.scene))
        save_scenario(reader.scenario, bpy.path.abspath(self.filepath))
        self.report({"INFO"}, f"Wrote {bpy.path.basename(self.filepath)}")


CLASSES = (
    RTS_OT_new_take,
    RTS_OT_remove_take,
    RTS_OT_add_move,
    RTS_OT_export_scenario,
)
