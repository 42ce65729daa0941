"""The operators that tag objects, copy tags and give units their unit types."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ...bridge.authoring import tagging
from ...bridge.blender.hierarchy import UNIT_ROLES, Hierarchy, owner_of, role_of
from ...bridge.storage import from_properties
from ...bridge.storage.scene_rules import SceneRules
from ...bridge.storage.to_properties import copy_building, store_cost
from ...bridge.storage.wiring import add_missing_wires, wired_clips
from ...core.base.problem import Problem
from ...core.scenario.rules.stats import SIZE_STATS, UNIT_STATS
from ..common.operator import ReportingOperator, needs, selection
from ..common.translation import own_layout
from ..play.panel_subject import chosen_objects, selected_units, subject, subject_unit
from ..properties.common.stats import tooltip
from ..properties.tag import CLICK_LAYERS, FACTORY_JOBS, ROLES

_COPIED = (
    *("team", "unit_type", "click_layer", "radius", "stance", "health_share", "is_elder"),
    *("job", "own_job", "resource", "resource_name", "amount", "per_stroke", "places"),
    *("drops_chunks", "chunk_object", "leaves", "use_cost", "ground", "speed_factor"),
    *("building_type", "projectile", "rally", "use_rally", "count", "time", "interval", "waves"),
)
LIVING_JOBS = [
    ("FOLLOW", "Elder", "A unit that its friends follow when they are sent to it", 64),
    ("CARAVAN", "Caravan", "A unit that its friends walk alongside, and deliver to", 128),
    ("ATTACK", "Enemy", "A unit of another team", 256),
]
# Blender does not keep the text of changing items alive.
_job_items: dict[str, tuple[str, str, str, int]] = {}


def job_items(_operator: Any, context: Context) -> list[tuple[str, str, str, int]]:
    """Return a Job Factory's jobs as enum items: the built-in ones, then the scene's other job types."""
    items = {item[0]: item for item in (*FACTORY_JOBS, *LIVING_JOBS)}
    scene_rules = SceneRules((context or bpy.context).scene)
    for key in scene_rules.rules.job_types:
        label = scene_rules.label("job_types", key)
        item = (key.upper(), label, f"It gives the job {label}", 512 + len(_job_items))
        items.setdefault(item[0], _job_items.setdefault(label, item))
    return list(items.values())


class RTS_OT_tag(ReportingOperator):
    """Give the selected objects a role"""

    bl_idname = "rts.tag"
    bl_label = "Tag"

    role: EnumProperty(name="Role", description="Their part in the game", items=ROLES, default="UNIT")
    job: EnumProperty(
        name="Job",
        description="The job that a Job Factory gives",
        items=job_items,
        default=2,  # Chop Wood
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, context.view_layer.objects.selected, "Select some objects first")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        items: Any = job_items(None, context) if properties.role == "FACTORY" else ROLES
        chosen = properties.job if properties.role == "FACTORY" else properties.role
        return "Tag the selected objects. " + next((item[2] for item in items if item[0] == chosen), "")

    def draw(self, _context: Context) -> None:
        layout: Any = own_layout(self.layout)
        layout.use_property_split = True
        layout.prop(self, "role")
        if self.role == "FACTORY":
            layout.prop(self, "job")

    def run(self, context: Context) -> None:
        tagged = tagging.tag(context.scene, context.view_layer, selection(context), self.role, self.job)
        items, chosen = (job_items(self, context), self.job) if self.role == "FACTORY" else (ROLES, self.role)
        said = f"Tagged {len(tagged)} as {next(item[1] for item in items if item[0] == chosen)}"
        if wired := tagged and role_of(tagged[0]) in UNIT_ROLES and wired_clips(tagged[0].rts.unit_type):
            said += f". {len(wired)} states are wired: try them under Audition, further down"
        unit_type = tagged[0].rts.unit_type if tagged and role_of(tagged[0]) in UNIT_ROLES else None
        if unit_type and (notes := unit_type.clip_notes):
            said += f". Clips > Not Wired says why {len(notes.splitlines())} more actions are not"
        self.report({"INFO"}, said)


class RTS_OT_set_click_layer(ReportingOperator):
    """Set what the selected objects do to a click"""

    bl_idname = "rts.set_click_layer"
    bl_label = "Set Click Layer"

    layer: EnumProperty(name="Click Layer", description="What they do to a click", items=CLICK_LAYERS)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, chosen_objects(context), "Select some objects first")

    def run(self, context: Context) -> None:
        tagging.require_editable(chosen_objects(context))
        for obj in chosen_objects(context):
            obj.rts.click_layer = self.layer


class RTS_OT_copy_tag(ReportingOperator):
    """Give these settings to the other selected objects of the same role"""

    bl_idname = "rts.copy_tag"
    bl_label = "Copy to Selected"
    bl_options = {"UNDO", "INTERNAL"}

    @staticmethod
    def receivers(context: Context) -> list[Any]:
        source = subject(context)
        owners = dict.fromkeys(map(owner_of, selection(context)))
        return [obj for obj in owners if obj and source and obj != source and role_of(obj) == role_of(source)]

    def run(self, context: Context) -> None:
        source, receivers = subject(context), self.receivers(context)
        tagging.require_editable(receivers)
        for obj in receivers:
            for key in _COPIED:
                if key != "unit_type" or not obj.rts.unit_type:  # another kind of unit keeps its own
                    setattr(obj.rts, key, getattr(source.rts, key))
            if role_of(obj) == "BUILDING":
                copy_building(source.rts, obj.rts)
            obj.rts.rally_target.obj = source.rts.rally_target.obj
            store_cost(obj.rts.cost, from_properties.cost(source.rts.cost))


class RTS_OT_new_unit_type(ReportingOperator):
    """Give the selected units a unit type of their own, starting as a copy of this one"""

    bl_idname = "rts.new_unit_type"
    bl_label = "New Unit Type"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, subject_unit(context), "Select a unit first")

    def run(self, context: Context) -> None:
        unit = subject_unit(context)
        units = [unit, *selected_units(context)]
        tagging.require_editable(units)
        unit_type = unit.rts.unit_type.copy() if unit.rts.unit_type else tagging.new_unit_type(unit.name)
        add_missing_wires(unit_type)
        for obj in units:
            obj.rts.unit_type = unit_type


class RTS_OT_fit_to_size(ReportingOperator):
    """Let this stat follow from each unit's size again"""

    bl_idname = "rts.fit_to_size"
    bl_label = "Fit to Size"
    bl_options = {"UNDO", "INTERNAL"}

    figure: EnumProperty(items=[(key, UNIT_STATS[key].label, tooltip(UNIT_STATS[key])) for key in SIZE_STATS])

    def run(self, context: Context) -> None:
        setattr(subject_unit(context).rts.unit_type, self.figure, 0)


class RTS_OT_select_subject(ReportingOperator):
    """Select the object that has this problem"""

    bl_idname = "rts.select_subject"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty()

    def run(self, context: Context) -> None:
        layer = context.view_layer
        if self.name not in layer.objects:
            raise Problem(self.name, "is not in this view layer")
        for obj in selection(context):
            obj.select_set(False)
        for obj in Hierarchy(layer.objects).members(layer.objects[self.name]):
            obj.select_set(True)
        layer.objects.active = layer.objects[self.name]


CLASSES = (
    RTS_OT_tag,
    RTS_OT_set_click_layer,
    RTS_OT_copy_tag,
    RTS_OT_new_unit_type,
    RTS_OT_fit_to_size,
    RTS_OT_select_subject,
)
