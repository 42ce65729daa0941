"""The Army panel, with the count and the placing of the selected unit's army."""

from bpy.types import Context, UILayout

from ..common.list_widgets import fields
from ..common.panel import SidebarPanel
from ..play.panel_subject import subject_unit

_SETTINGS = {"FORMATION": ("shape", "files", "spacing"), "AREA": ("area",), "MESH": ("mesh",)}


class RTS_PT_army(SidebarPanel):
    bl_label = "Army"
    bl_parent_id = "RTS_PT_tags"
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("UNITS",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        unit = subject_unit(context)
        return super().poll(context) and bool(unit and unit.rts.role == "UNIT")

    def fill(self, context: Context, layout: UILayout) -> None:
        unit = subject_unit(context)
        army, layout.enabled = unit.rts.army, unit.is_editable
        if army.count:
            fields(layout, army, "count", "placing", *_SETTINGS[army.placing], "size_variation", "seed")
        else:
            layout.operator("rts.spawn", icon="COMMUNITY")


CLASSES = (RTS_PT_army,)
