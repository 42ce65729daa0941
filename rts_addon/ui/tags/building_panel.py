"""The fields of a building and of a spawn point in the Tags panel, and a building's sub-panels."""

from bpy.types import Context, Object, UILayout

from ...bridge.blender.hierarchy import role_of, settings_holder
from ...bridge.protocols import TagProperties
from ..common.list_widgets import cost_row, fields, reference_fields, short_list, type_list
from ..common.panel import SidebarPanel
from ..play.panel_subject import subject


def building_fields(layout: UILayout, obj: Object) -> None:
    tag = obj.rts
    column = fields(layout, tag, "is_model")
    if tag.is_model:
        column.prop(tag, "label", placeholder=obj.name)
    else:
        fields(column, tag, "team", "building_type")
    fields(column, settings_holder(obj).rts, "health", "store")
    if tag.is_model:
        column.prop(tag, "build_time")
        short_list(layout, tag, "cost", cost_row)


def spawn_point_fields(layout: UILayout, obj: Object) -> None:
    tag = obj.rts
    column = fields(layout, tag, "team", "unit_type", "waves")
    if tag.waves:
        fields(column, tag, "count", "time", *["interval"] * (tag.waves > 1))
    _rally_fields(column, tag)


def _rally_fields(layout: UILayout, tag: TagProperties) -> None:
    reference_fields(layout, tag.rally_target, may_be_typed=bool(tag.rally_target.typed))
    if not tag.rally_target.name:
        layout.prop(tag, "use_rally", text="Or at a Point")
        if tag.use_rally:
            layout.prop(tag, "rally", text="Point")


class _BuildingPanel(SidebarPanel):
    """A sub-panel of Tags for a building. It shows its type's settings, if it has one."""

    bl_parent_id = "RTS_PT_tags"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((obj := subject(context)) and role_of(obj) == "BUILDING")


class RTS_PT_production(_BuildingPanel):
    bl_label = "Training and Research"

    def fill(self, context: Context, layout: UILayout) -> None:
        obj = subject(context)
        shared = settings_holder(obj).rts
        layout.enabled = obj.is_editable
        type_list(layout, shared, "trains")
        if shared.trains and not obj.rts.is_model:
            _rally_fields(layout.column(), obj.rts)
        short_list(layout, shared, "researches")


class RTS_PT_defence(_BuildingPanel):
    bl_label = "Defence"

    def fill(self, context: Context, layout: UILayout) -> None:
        obj = subject(context)
        shared = settings_holder(obj).rts
        layout.enabled = obj.is_editable
        column = fields(layout, shared, "damage")
        if shared.damage:
            fields(column, shared, "range", "cooldown", "projectile_speed")
            column.prop(obj.rts, "projectile")
        column.prop(shared, "vision")
        if not obj.rts.is_model:
            column.prop(obj.rts, "health_share")
        column.prop(obj.rts, "leaves", text="Rubble")


CLASSES = (RTS_PT_production, RTS_PT_defence)
