"""The Tags panel, with the role buttons and the settings of the selected object's role."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ...bridge.authoring.collection_tags import follows_a_collection, tagged_collection_of
from ...bridge.blender.hierarchy import is_model, role_of
from ...bridge.protocols import TagProperties
from ...bridge.storage.click_layers import click_layer
from ...bridge.storage.rule_names import OWN_JOB, job_of
from ...bridge.storage.scene_rules import SceneRules
from ...core.scenario.rules import job_types
from ..common import scene_summary
from ..common.list_widgets import cost_row, fields, menu_field, short_list
from ..common.panel import SidebarPanel, paragraph
from ..common.preset_menus import MENUS
from ..common.translation import own_layout
from ..play import session
from ..play.panel_subject import subject, subject_is_selected, subject_unit
from ..properties.common.live_property import JOBS
from ..properties.tag import CLICK_LAYERS, ROLES
from .building_panel import building_fields, spawn_point_fields
from .operators import RTS_OT_copy_tag, job_items

_ROLE_ITEMS = {item[0]: item for item in ROLES}
_SETTINGS = {
    "UNIT": ("team", "is_model"),
    "CARAVAN": ("team", "route", "navigation_range"),
    "STORE": ("team", "radius"),
    "OBSTACLE": ("radius",),
    "AREA": ("radius",),
}


class RTS_MT_other_jobs(bpy.types.Menu):
    """Tag the selected objects as another kind of Job Factory"""

    bl_label = "Other"

    def draw(self, context: Context) -> None:
        layout: Any = own_layout(self.layout)
        for key, label, *_ in job_items(None, context)[len(JOBS) :]:
            button = layout.operator("rts.tag", text=label, translate=False)
            button.role, button.job = "FACTORY", key


class RTS_PT_tags(SidebarPanel):
    bl_label = "Tags"
    bl_order = 10
    pages = ("LEVEL", "UNITS")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(subject(context) or not session.current)

    def fill(self, context: Context, layout: UILayout) -> None:
        obj = subject(context)
        role = role_of(obj) if obj else ""
        if context.window_manager.rts.page == "UNITS":
            if unit := subject_unit(context):
                self._of_object(context, layout, unit, role)
            else:
                paragraph(context, layout, "Select a unit, or select a character and tag it.")
                layout.operator("rts.tag", text="Unit", icon=_ROLE_ITEMS["UNIT"][3]).role = "UNIT"
            return
        if not session.game() or subject_is_selected(context):  # a unit of the game keeps its role
            self._roles(layout, obj, role)
        if not session.game() and scene_summary.view(context).markings:  # or else it is under Play
            layout.separator(factor=0.3)
            layout.operator("rts.set_up_scene", icon="SHADERFX")
        if obj:
            self._of_object(context, layout, obj, role)

    def _roles(self, layout: UILayout, obj: Object, role: str) -> None:
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key in (
            "UNIT",
            "LANDSCAPE",
            "STORE",
            "OBSTACLE",
            "BUILDING",
            "CARAVAN",
            "SPAWN_POINT",
            "AREA",
            "NONE",
        ):
            _, label, _, icon, _ = _ROLE_ITEMS[key]
            grid.operator("rts.tag", text=label, icon=icon, depress=role == key != "NONE").role = key
        row = layout.row(align=True)
        row.label(text="Job Factory")
        MENUS["factories"].draw_panel_header(row.row())
        holder = layout.column(align=True)
        grid = holder.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key, label, *_ in JOBS:
            button = grid.operator("rts.tag", text=label, depress=role == "FACTORY" and obj.rts.job == key)
            button.role, button.job = "FACTORY", key
        is_other = role == "FACTORY" and all(obj.rts.job != key for key, *_ in JOBS)
        holder.menu(
            "RTS_MT_other_jobs",
            text=job_of(obj.rts) if is_other else "Build, Elder and More",
            translate=False,
        )

    def _of_object(self, context: Context, layout: UILayout, obj: Object, role: str) -> None:
        row = layout.row(align=True)
        row.label(
            text=obj.name, icon=_ROLE_ITEMS[role][3] if role != "NONE" else "OBJECT_DATA", translate=False
        )
        if role == "BUILDING":
            MENUS["building_types"].draw_panel_header(row.row())
        if follows_a_collection(obj) and (giver := tagged_collection_of(obj)):
            note = layout.row()
            note.active = False
            note.label(text=f"As in {giver.name}", icon="OUTLINER_COLLECTION", translate=False)
        active = context.view_layer.objects.active
        layer = click_layer(active if subject_is_selected(context) and active else obj).name
        menu_field(layout, "Click Layer").operator_menu_enum(
            "rts.set_click_layer", "layer", text=next(i[1] for i in CLICK_LAYERS if i[0] == layer)
        )
        column = layout.column()
        column.enabled = obj.is_editable
        role_fields(context, column, obj)
        if role != "NONE" and (count := len(RTS_OT_copy_tag.receivers(context))):
            layout.operator("rts.copy_tag", text=f"Copy to {count} Selected", icon="COPYDOWN")


def role_fields(context: Context, layout: UILayout, obj: Object) -> None:
    if role_of(obj) == "FACTORY":
        _factory(context, layout, obj.rts)
    elif role_of(obj) == "BUILDING":
        building_fields(layout, obj)
    elif role_of(obj) == "SPAWN_POINT":
        spawn_point_fields(layout, obj)
    else:
        fields(layout, obj.rts, *_SETTINGS.get(role_of(obj), ()))


def _factory(context: Context, layout: UILayout, tag: TagProperties) -> None:
    """Draw those of a Job Factory's settings that its job type uses."""
    scene_rules = SceneRules(context.scene)
    if not (key := scene_rules.resolve("job_types", job_of(tag))):
        layout.alert = True
        layout.prop(tag, "own_job" if tag.job == OWN_JOB else "job")
        return
    kind = scene_rules.rules.job_types[key]
    if key == job_types.GATHER:
        own_name = ["resource_name"] if tag.resource == "OTHER" else []
        fields(layout, tag, "resource", *own_name, "amount", "radius")
        return
    if kind.result in job_types.YIELDS:
        layout.prop(tag, "resource_name", placeholder=kind.resource)
    is_work = kind.result in (job_types.BUILT, job_types.REPAIRED)
    layout.prop(tag, "amount", text="Work" if is_work else "Amount")
    fields(layout, tag, "per_stroke", "places", "radius", "leaves")
    if kind.result == job_types.CHUNK_READY:
        column = fields(layout, tag, "drops_chunks")
        if tag.drops_chunks:
            column.prop(tag, "chunk_object")
    layout.prop(tag, "use_cost")
    if tag.use_cost:
        short_list(layout, tag, "cost", cost_row)
    elif kind.cost:
        usual = layout.row()
        usual.active, usual.alignment = False, "RIGHT"
        usual.label(text="Costs " + ", ".join(f"{amount} {name}" for name, amount in kind.cost.items()))


class RTS_PT_this_unit(SidebarPanel):
    bl_label = "This Unit"
    bl_parent_id = "RTS_PT_tags"
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("UNITS",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        unit = subject_unit(context)
        return super().poll(context) and bool(unit and not is_model(unit))

    def fill(self, context: Context, layout: UILayout) -> None:
        unit = subject_unit(context)
        layout.enabled = unit.is_editable
        route = ["route"] if unit.rts.role == "UNIT" else []
        fields(layout, unit.rts, "health_share", "stance", *route, "is_elder")


CLASSES = (RTS_MT_other_jobs, RTS_PT_tags, RTS_PT_this_unit)
