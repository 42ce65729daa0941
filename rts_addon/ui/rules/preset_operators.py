"""The operators that apply, save and remove presets."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ...bridge.authoring import presets
from ...bridge.authoring.tagging import require_editable
from ...bridge.blender.hierarchy import owner_of, role_of
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.storage import preset_files
from ...bridge.storage.rule_names import NOUNS
from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.scenario.presets import KINDS
from ..common.operator import ReportingOperator, selection
from ..play.panel_subject import selected_units, subject, subject_unit
from ..properties.common.live_property import note_edit
from .operators import chosen_rule

# The kinds of preset that are for scenery, with its role and what that is called.
_ROLES = {"factories": ("FACTORY", "Job Factory"), "building_types": ("BUILDING", "building")}


class _Preset:
    kind: EnumProperty(
        name="Kind",
        description="What the preset is of",
        items=[(key.upper(), label_of(key), "") for key in KINDS],
    )
    name: StringProperty(name="Name", description="The preset's name", options={"SKIP_SAVE"})


def _units(context: Context) -> list[Any]:
    units = [
        unit for unit in (subject_unit(context), *selected_units(context)) if unit and unit.rts.unit_type
    ]
    if not units:
        raise Problem("", "No unit with a unit type is selected", "Select a character and tag it as a Unit")
    return units


class RTS_OT_apply_preset(_Preset, ReportingOperator):
    """Apply this preset, with its lengths scaled to the size of your units"""

    bl_idname = "rts.apply_preset"
    bl_label = "Apply Preset"
    bl_options = {"UNDO"}

    filepath: StringProperty(
        name="File Path", description="A preset's file, in place of its name", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        kind = self.kind.lower()
        path = (
            Path(bpy.path.abspath(self.filepath))
            if self.filepath
            else preset_files.file_named(kind, self.name)
        )
        objects = _units(context) if kind == "unit_types" else selection(context)
        if kind in _ROLES:
            role, noun = _ROLES[kind]
            if not objects:
                raise Problem("", "Nothing is selected", f"Select what is to be the {noun}")
            objects = [_whole(obj, role) for obj in objects]
        require_editable([context.scene])
        presets.apply(
            SceneScan.now(context.scene, context.view_layer), context.view_layer, kind, path, objects
        )
        note_edit(self, context)


def _whole(obj: Object, role: str) -> Any:
    """Return the object's owner if that has the role, as a canopy's tree does, or else the object."""
    owner = owner_of(obj)
    return owner if owner and owner.rts.role == role else obj


class RTS_OT_save_preset(_Preset, ReportingOperator):
    """Save these settings as a preset of this name. One that it replaces is kept as a backup"""

    bl_idname = "rts.save_preset"
    bl_label = "Save Preset"
    bl_options = set()

    def invoke(self, context: Context, event: Event) -> Any:
        with suppress(Problem):  # `execute` reports a bad name
            if earlier := preset_files.own_file(self.kind.lower(), self.name):
                title = f"Replace the preset {label_of(earlier.stem)}?"
                return context.window_manager.invoke_confirm(self, event, title=title, confirm_text="Replace")
        return self.execute(context)

    def run(self, context: Context) -> None:
        scan = SceneScan.now(context.scene, context.view_layer)
        path, unsaved = presets.save(scan, self.kind.lower(), self.name, self._source(context))
        self.report({"INFO"}, f"Saved {path}")
        for problem in unsaved:
            self.report({"WARNING"}, str(problem))

    def _source(self, context: Context) -> Any:
        kind, obj = self.kind.lower(), subject(context)
        if kind == "unit_types":
            return _units(context)[0]
        if kind in _ROLES:
            role, noun = _ROLES[kind]
            if not obj or role_of(obj) != role:
                raise Problem("", f"No {noun} is selected", "Select the one to save")
            return obj
        if not (rule := chosen_rule(context.scene, kind)):
            raise Problem("", f"There is no {NOUNS[kind].lower()} to save", "Add one")
        return rule


class RTS_OT_remove_preset(_Preset, ReportingOperator):
    """Delete this preset's file"""

    bl_idname = "rts.remove_preset"
    bl_label = "Remove Preset"
    bl_options = set()

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_confirm(self, event, title=f"Delete the preset {self.name}?")

    def run(self, _context: Context) -> None:
        preset_files.remove(self.kind.lower(), self.name)


CLASSES = (RTS_OT_apply_preset, RTS_OT_save_preset, RTS_OT_remove_preset)
