"""The operators that export a take, a Godot project and the navigation mesh, and their File menu entries."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Menu
from bpy_extras.io_utils import ExportHelper

from ...bridge.blender.hierarchy import owner_of
from ...bridge.exporting.godot.project import REPORT, export_project
from ...bridge.exporting.navigation_mesh import add_navigation_object
from ...bridge.exporting.take_file import SUFFIXES, export_take
from ...bridge.keyed.start import at_start
from ...bridge.scene.scene_scan import SceneScan
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..common.translation import own_layout
from ..play import session
from ..play.polls import in_playable_mode, is_editable

_FORMATS = [
    ("GLB", "glTF (.glb)", "For Godot, the web and most other programs", 0),
    ("FBX", "FBX (.fbx)", "For Unity and Unreal", 1),
]


class RTS_OT_export_take(ReportingOperator, ExportHelper):
    """Write the current take's bake as one animation, to glTF or FBX"""

    bl_idname = "rts.export_take"
    bl_label = "Export Take"
    bl_options = set()
    filename_ext = ".glb"

    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    file_format: EnumProperty(name="Format", description="The ending that the name gets", items=_FORMATS)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_playable_mode(cls, context)

    def check(self, _context: Context) -> bool:
        """Keep the name's ending in step with Format, in the file browser."""
        before = self.filepath
        if bpy.path.basename(before):
            stem = before[:-4] if before.lower().endswith(SUFFIXES) else before
            self.filepath = f"{stem}.{self.file_format.lower()}"
        return bool(self.filepath != before)

    def run(self, context: Context) -> None:
        if not self.filepath:
            raise Problem("filepath", "is empty", "Name the file to write")
        session.stop()
        path = Path(bpy.path.abspath(self.filepath))
        notes = export_take(context.scene, context.view_layer, path)
        self.report({"INFO"}, ". ".join([f"Wrote {path.name}", *notes]))


class RTS_OT_export_godot(ReportingOperator):
    """Write the level and its units as a Godot 4 project. Files that you have edited or made are kept"""

    bl_idname = "rts.export_godot"
    bl_label = "Export to Godot"
    bl_options = set()

    directory: StringProperty(name="Folder", description="The project's folder", subtype="DIR_PATH")

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_authored = needs(cls, not context.scene.rts.baked_from, "Go back to the authored scene first")
        return is_authored and in_playable_mode(cls, context)

    def invoke(self, context: Context, _event: Event) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        if not self.directory:
            raise Problem("directory", "is empty", "Name the project's folder")
        session.stop()
        folder = Path(bpy.path.abspath(self.directory))
        with at_start(context.scene, context.view_layer):
            kept = export_project(SceneScan.now(context.scene, context.view_layer), folder)
        if kept:
            self.report({"WARNING"}, f"Kept your {', '.join(kept)}. Delete a file to have it written anew")
        self.report({"INFO"}, f"Wrote the project {folder.name}. {REPORT} lists what Godot does differently")


class RTS_OT_add_navigation_mesh(ReportingOperator):
    """Add the ground on which the active unit can walk as an ordinary mesh, to export to any engine"""

    bl_idname = "rts.add_navigation_mesh"
    bl_label = "Navigation Mesh to Object"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context) and in_playable_mode(cls, context)

    def run(self, context: Context) -> None:
        session.stop()
        active = context.view_layer.objects.active
        with at_start(context.scene, context.view_layer):
            scan = SceneScan.now(context.scene, context.view_layer)
            obj = add_navigation_object(scan, owner_of(active) if active else None)
        self.report({"INFO"}, f"Added {obj.name}, for a radius of {obj['agent_radius']:g}")


_MENU: Any = bpy.types.TOPBAR_MT_file_export


def _export_entries(menu: Menu, _context: Context) -> None:
    own_layout(menu.layout).operator("rts.export_take", text="RTS Take (.glb/.fbx)")
    own_layout(menu.layout).operator("rts.export_godot", text="RTS Godot Project")


def add_to_menus() -> None:
    _MENU.append(_export_entries)


def remove_from_menus() -> None:
    _MENU.remove(_export_entries)


CLASSES = (RTS_OT_export_take, RTS_OT_export_godot, RTS_OT_add_navigation_mesh)
