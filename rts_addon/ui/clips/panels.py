"""The Clips panel, with its list of the clips that were left out and its bone maps."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...bridge.protocols import BoneMapProperties, BonePairProperties
from ...bridge.retarget import stored_maps
from ...bridge.retarget.bone_map import NEEDED_ROLES, role_label
from ...bridge.storage.rule_names import unit_types_in
from ...bridge.storage.wiring import wired_clips
from ...core.base.known_names import label_of
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout
from ..play import session
from ..play.panel_subject import subject_unit
from .bone_maps import shown_map


def _unit_type(context: Context) -> Any:
    unit = subject_unit(context)
    return unit and unit.rts.unit_type


class RTS_MT_borrow_clips(bpy.types.Menu):
    """Give this unit the clips of another humanoid"""

    bl_label = "Borrow Clips"

    def draw(self, context: Context) -> None:
        layout: Any = own_layout(self.layout)
        layout.operator("rts.borrow_clips", text="The Demos' Clips", icon="OUTLINER_OB_ARMATURE")
        layout.separator()
        for other in unit_types_in(context.scene):
            if other != _unit_type(context) and wired_clips(other):
                layout.operator("rts.borrow_clips", text=other.name, translate=False).unit_type = other.name


class RTS_MT_bone_map_presets(bpy.types.Menu):
    """Load or save a bone map"""

    bl_label = "Presets"

    def draw(self, _context: Context) -> None:
        layout: Any = own_layout(self.layout)
        for name in stored_maps.presets():
            layout.operator("rts.load_bone_map", text=label_of(name), translate=False).name = name
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("rts.save_bone_map", text="Save as Preset...", icon="ADD")


class RTS_UL_bone_pairs(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _bone_map: BoneMapProperties,
        pair: BonePairProperties,
        _icon: int,
        _owner: object,
        _active: str,
        _index: int = 0,
        _flag: int = 0,
    ) -> None:
        layout = own_layout(layout)
        row = layout.row()
        row.alert = pair.role in NEEDED_ROLES and not (pair.source and pair.target)
        row.active = row.alert or bool(pair.source and pair.target)
        for name in (pair.source, pair.target):
            row.label(text=name.rpartition(":")[2] or f"({role_label(pair.role) or 'none'})", translate=False)


class RTS_PT_clips(SidebarPanel):
    bl_label = "Clips"
    bl_order = 11
    pages = ("ANIMATION",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and not session.game()

    def fill(self, context: Context, layout: UILayout) -> None:
        row = layout.row(align=True)
        row.enabled = not session.current  # it stays during an audition, so that the list below does not jump
        row.operator("rts.import_clips", icon="IMPORT")
        if _unit_type(context):
            row.menu("RTS_MT_borrow_clips", text="Borrow")
        else:
            paragraph(context, layout, "Select a unit to wire its states, or import one with its clips.")


class _ClipsSubPanel(SidebarPanel):
    bl_parent_id = "RTS_PT_clips"
    bl_options = {"DEFAULT_CLOSED"}


class RTS_PT_clips_left_out(_ClipsSubPanel):
    bl_label = "Not Wired"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(_unit_type(context) and _unit_type(context).clip_notes)

    def fill(self, context: Context, layout: UILayout) -> None:
        for note in _unit_type(context).clip_notes.splitlines():
            paragraph(context, layout, note)


class RTS_PT_bone_map(_ClipsSubPanel):
    bl_label = "Bone Map"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(shown_map(context))

    def fill(self, context: Context, layout: UILayout) -> None:
        unit_type, stored = _unit_type(context), shown_map(context)
        layout.use_property_split = False
        if (count := len(unit_type.bone_maps)) > 1:
            layout.template_list(
                "UI_UL_list",
                "rts_maps",
                unit_type,
                "bone_maps",
                unit_type,
                "bone_map_index",
                rows=min(count, 4),
            )
        row = layout.row()
        for heading in (stored.name, unit_type.name):
            row.label(text=heading, translate=False)
        layout.template_list("RTS_UL_bone_pairs", "", stored, "rows", stored, "row_index", rows=10)
        if 0 <= stored.row_index < len(stored.rows):
            pair, column = stored.rows[stored.row_index], layout.column()
            column.use_property_split = True
            column.label(text=role_label(pair.role) or "Another Bone", icon="BONE_DATA", translate=False)
            column.prop(pair, "source")
            column.prop(pair, "target")
        row = layout.row(align=True)
        row.operator("rts.add_bone_pair", icon="ADD")
        row.menu("RTS_MT_bone_map_presets")
        layout.operator("rts.retarget_again", icon="FILE_REFRESH")


CLASSES = (
    RTS_MT_borrow_clips,
    RTS_MT_bone_map_presets,
    RTS_UL_bone_pairs,
    RTS_PT_clips,
    RTS_PT_clips_left_out,
    RTS_PT_bone_map,
)
