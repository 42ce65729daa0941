"""The Import Clips and Borrow Clips operators, and the handler for files that are dropped on a viewport."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ...bridge.authoring import tagging
from ...bridge.authoring.import_clips import ClipImporter, ClipReport, import_character
from ...bridge.blender.hierarchy import armature_of, owner_of
from ...bridge.demo.lending import lend_clips
from ...bridge.retarget.clip_files import SUFFIXES, clip_files
from ...bridge.storage.wiring import wired_clips
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs, selection
from ..play import session
from ..play.panel_subject import selected_units, subject_unit


class ClipOperator(ReportingOperator):
    """An operator that brings clips. It has no redo panel, which would import them again at every edit."""

    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, not session.current, "Stop the play first") and needs(
            cls, context.mode in ("OBJECT", "POSE"), "Go to Object Mode first"
        )

    @contextmanager
    def working(self, context: Context) -> Iterator[None]:
        """Show progress at the pointer, in Object Mode, which Blender's importers need."""
        posing = context.mode == "POSE"
        if posing:
            bpy.ops.object.mode_set(mode="OBJECT")
        context.window_manager.progress_begin(0, 1)
        try:
            yield
        finally:
            context.window_manager.progress_end()
            if posing and context.object and context.object.pose:
                bpy.ops.object.mode_set(mode="POSE")


def tell(operator: Operator, unit: Object, report: ClipReport) -> None:
    for problem in report.left_out:
        operator.report({"WARNING"}, str(problem))
    said = f"{unit.name}: {len(report.actions)} clips came in, {report.retargeted} of them retargeted"
    said += f". {len(wired_clips(unit.rts.unit_type))} states are wired"
    if report.left_out:
        said += f". Left out, for the reasons under Clips: {', '.join(p.subject for p in report.left_out)}"
    operator.report({"WARNING" if report.left_out else "INFO"}, said)


def _chosen_unit(context: Context) -> Object | None:
    """The selected unit. A selected character that has no role yet is tagged."""
    if units := selected_units(context):
        active = subject_unit(context)
        tagging.give_unit_types(context.scene, context.view_layer, list(filter(tagging.is_editable, units)))
        return active if active in units else units[0]
    loose = [obj for obj in selection(context) if not owner_of(obj)]
    if any(obj.type == "ARMATURE" or armature_of(obj) for obj in loose):
        units = tagging.tag(context.scene, context.view_layer, loose, "UNIT", "")
        return next((unit for unit in units if any(o.pose for o in (unit, *unit.children_recursive))), None)
    return None


class RTS_OT_import_clips(ClipOperator):
    """Bring the clips of FBX, glTF and BVH files to the selected unit, retarget and wire them.
    With no unit selected, the character among the files is imported too"""

    bl_idname = "rts.import_clips"
    bl_label = "Import Clips"

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> Any:
        if self.directory:  # dropped
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        if not self.directory:
            raise Problem("", "No folder is given", "Choose the one that holds the clips")
        paths = clip_files(Path(bpy.path.abspath(self.directory)), (file.name for file in self.files))
        with self.working(context):
            if not (unit := _chosen_unit(context)):
                unit, model = import_character(context.scene, context.view_layer, paths)
                paths.remove(model)
            importer = ClipImporter(context.scene, context.view_layer, unit)
            importer.read_files(paths, context.window_manager.progress_update)
            tell(self, unit, importer.finish())


class RTS_FH_clips(bpy.types.FileHandler):
    bl_idname = "RTS_FH_clips"
    bl_label = "RTS Clips"
    bl_import_operator = RTS_OT_import_clips.bl_idname
    bl_file_extensions = ";".join(SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Context | None) -> bool:
        return bool(context and context.area and context.area.type == "VIEW_3D")


class RTS_OT_borrow_clips(ClipOperator):
    """Retarget these clips on to the selected unit, and wire them to its empty states"""

    bl_idname = "rts.borrow_clips"
    bl_label = "Borrow Clips"

    unit_type: StringProperty(
        name="Unit Type", description="Whose clips. If empty, the demos'", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        with self.working(context):
            if not (unit := _chosen_unit(context)):
                raise Problem("", "No unit is selected", "Select the one that needs clips")
            importer = ClipImporter(context.scene, context.view_layer, unit)
            if self.unit_type:
                importer.borrow_from(self.unit_type)
            else:
                lend_clips(importer, context.scene, context.view_layer)
            tell(self, unit, importer.finish())


CLASSES = (RTS_OT_import_clips, RTS_FH_clips, RTS_OT_borrow_clips)
