"""The operators of a bone map: retargeting again after an edit, adding a pair, and its presets."""

from pathlib import Path
from typing import Any

from bpy.props import StringProperty
from bpy.types import Context, Event

from ...bridge.authoring.import_clips import ClipImporter
from ...bridge.demo.lending import lend_clips
from ...bridge.protocols import BoneMapProperties
from ...bridge.retarget import stored_maps
from ...bridge.retarget.retargeter import DEMO_ORIGIN, RIG_ORIGIN, UNIT_ORIGIN
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..play.panel_subject import subject_unit
from .operators import ClipOperator, tell


def shown_map(context: Context) -> Any:
    """The bone map that the panel shows, or None."""
    unit = subject_unit(context)
    unit_type = unit and unit.rts.unit_type
    if not unit_type or not len(unit_type.bone_maps):
        return None
    return unit_type.bone_maps[min(max(unit_type.bone_map_index, 0), len(unit_type.bone_maps) - 1)]


class _OnBoneMap(ReportingOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, shown_map(context), "Select a unit that has retargeted clips")


class RTS_OT_retarget_again(ClipOperator):
    """Make this skeleton's clips again from their sources, with the bone map as it is now.
    An action that you have edited is kept beside the new one"""

    bl_idname = "rts.retarget_again"
    bl_label = "Retarget Again"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and needs(cls, shown_map(context), "Select a unit with a bone map")

    def run(self, context: Context) -> None:
        unit, origins = subject_unit(context), shown_map(context).origins.splitlines()
        with self.working(context):
            importer = ClipImporter(context.scene, context.view_layer, unit)
            for number, origin in enumerate(origins):
                context.window_manager.progress_update(number / len(origins))
                try:
                    if origin == DEMO_ORIGIN:
                        lend_clips(importer, context.scene, context.view_layer)
                    elif origin.startswith(UNIT_ORIGIN):
                        importer.borrow_from(origin.removeprefix(UNIT_ORIGIN))
                    elif origin.startswith(RIG_ORIGIN):
                        importer.renew_from_rig(origin.removeprefix(RIG_ORIGIN))
                    else:
                        importer.read_files([Path(origin)])
                except Problem as problem:
                    importer.report.left_out.append(problem)
            tell(self, unit, importer.finish())


class RTS_OT_add_bone_pair(_OnBoneMap):
    """Add a row for another bone, such as a tail or a weapon's. A row with an empty field does nothing"""

    bl_idname = "rts.add_bone_pair"
    bl_label = "Add Pair"

    def run(self, context: Context) -> None:
        stored: BoneMapProperties = shown_map(context)
        stored.rows.add()
        stored.row_index = len(stored.rows) - 1


class RTS_OT_save_bone_map(_OnBoneMap):
    """Save the bone map as a preset, which is used from then on wherever its bones fit"""

    bl_idname = "rts.save_bone_map"
    bl_label = "Save Bone Map"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name", description="The preset's name")

    def invoke(self, context: Context, _event: Event) -> Any:
        self.name = f"{Path(shown_map(context).name).stem} to {subject_unit(context).rts.unit_type.name}"
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        path = stored_maps.write_preset(self.name, stored_maps.rows_of(shown_map(context)))
        self.report({"INFO"}, f"Saved {path}")


class RTS_OT_load_bone_map(_OnBoneMap):
    """Replace the rows with this preset's. Then press Retarget Again"""

    bl_idname = "rts.load_bone_map"
    bl_label = "Load Bone Map"

    name: StringProperty(name="Name", description="The preset's name")

    def run(self, context: Context) -> None:
        stored_maps.store_rows(
            shown_map(context), stored_maps.read_preset(stored_maps.preset_named(self.name))
        )


CLASSES = (RTS_OT_retarget_again, RTS_OT_add_bone_pair, RTS_OT_save_bone_map, RTS_OT_load_bone_map)
