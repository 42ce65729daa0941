"""The operators that export and import scenario files, and their entries in the File menu."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Menu, Scene, UIPopupMenu, Window
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...bridge import importing
from ...bridge.authoring.tagging import require_editable
from ...bridge.keyed.start import at_start
from ...bridge.scene.scenario_builder import ScenarioBuilder
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.takes import takes
from ...core.base.problem import Problem
from ...core.scenario.files import load_scenario, save_scenario
from ...core.scenario.scenario import Scenario
from ..common.operator import ReportingOperator
from ..common.translation import own_layout
from ..common.viewport import viewports
from ..play import session

_INTO = [
    ("SCENE", "New Scene", "Build all of it as a scene of its own, with stand-in models", 0),
    ("TAKE", "Take Only", "Add its orders as a take, for the objects of the same names", 1),
    ("ASK", "Ask", "A new scene, but ask first if this file has the objects that its orders name", 2),
]


class RTS_OT_export_scenario(ReportingOperator, ExportHelper):
    """Write the scene and its current take as a scenario, for `rts run` and for tests"""

    bl_idname = "rts.export_scenario"
    bl_label = "Export Scenario"
    bl_options = set()
    filename_ext = ".json"

    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        if not self.filepath:
            raise Problem("filepath", "is empty", "Name the file to write")
        with at_start(context.scene, context.view_layer):
            scan = SceneScan.now(context.scene, context.view_layer)
            builder = ScenarioBuilder(scan, takes.current_take(context.scene))
        save_scenario(builder.scenario, bpy.path.abspath(self.filepath))
        self.report({"INFO"}, f"Wrote {bpy.path.basename(self.filepath)}")


class RTS_OT_import_scenario(ReportingOperator, ImportHelper):
    """Turn a scenario into a new scene, or add its orders to this one as a take"""

    bl_idname = "rts.import_scenario"
    bl_label = "Import Scenario"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="File Path", description="The file to read", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    into: EnumProperty(name="Into", description="What it becomes", items=_INTO, options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Any:
        self.into = "ASK"
        return ImportHelper.invoke(self, context, event)

    def run(self, context: Context) -> None:
        if not self.filepath:
            raise Problem("filepath", "is empty", "Name the file to read")
        path = Path(bpy.path.abspath(self.filepath))
        scenario = load_scenario(path)
        window = context.window or context.window_manager.windows[0]
        home = self.into != "SCENE" and importing.home_of(scenario, context.scene)
        if self.into == "ASK" and home and not bpy.app.background:
            _ask_take_or_scene(context, str(path), home)
            return
        if self.into == "TAKE":
            require_editable([home or context.scene])
        session.stop()
        if self.into == "TAKE":
            window.scene = home or context.scene
            notes = importing.import_take(scenario, path.stem, window.scene, window.view_layer)
        else:
            if context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            scene, notes = importing.import_scene(scenario, path.stem)
            _show_scene(window, scene, scenario)
        for note in notes:
            self.report({"WARNING"}, note)
        if notes:
            self.report({"WARNING"}, f"Imported {path.name}, but not all as it was. See the Takes panel")
        else:
            self.report({"INFO"}, f"Imported {path.name}")


def _ask_take_or_scene(context: Context, filepath: str, home: Scene) -> None:
    """Ask whether to import only the take, on to the scene that already has its units, or a new scene."""

    def draw(menu: UIPopupMenu, _context: Context) -> None:
        own_layout(menu.layout).operator_context = "EXEC_DEFAULT"
        for into, text in (
            ("TAKE", "Import Only the Take, on to Them"),
            ("SCENE", "Import All as a New Scene"),
        ):
            button: Any = own_layout(menu.layout).operator("rts.import_scenario", text=text)
            button.filepath, button.into = filepath, into

    context.window_manager.popup_menu(draw, title=f"{home.name} has its units", icon="QUESTION")


def _show_scene(window: Window, scene: Scene, scenario: Scenario) -> None:
    """Switch the window to an imported scene, and frame its terrain from the camera's direction."""
    window.scene = scene
    middle, extent = sum(scenario.terrain.corners) / 2, scenario.terrain.extent
    for viewport in viewports(window):
        space = viewport.space
        space.clip_end = max(space.clip_end, 4 * extent)
        view = space.region_3d
        view.view_perspective = "PERSP"
        if scene.camera:
            view.view_rotation = scene.camera.rotation_euler.to_quaternion()
        view.view_location = middle.real, middle.imag, 0
        view.view_distance = 1.2 * extent


def _import_entry(menu: Menu, _context: Context) -> None:
    own_layout(menu.layout).operator("rts.import_scenario", text="RTS Scenario (.json)")


def _export_entry(menu: Menu, _context: Context) -> None:
    own_layout(menu.layout).operator("rts.export_scenario", text="RTS Scenario (.json)")


_ENTRIES: dict[Any, Any] = {
    bpy.types.TOPBAR_MT_file_import: _import_entry,
    bpy.types.TOPBAR_MT_file_export: _export_entry,
}


def add_to_menus() -> None:
    for menu, entry in _ENTRIES.items():
        menu.append(entry)


def remove_from_menus() -> None:
    for menu, entry in _ENTRIES.items():
        menu.remove(entry)


CLASSES = (RTS_OT_export_scenario, RTS_OT_import_scenario)
