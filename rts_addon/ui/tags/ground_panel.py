"""The Ground sub-panel, which makes a landscape or its materials a road, mud, no-go or water."""

from bpy.types import Context, Material, Object, UILayout

from ...bridge.blender.hierarchy import role_of
from ...bridge.geometry.landscape import ADJUSTABLE, USUAL_SPEEDS
from ..common.panel import SidebarPanel
from ..play.panel_subject import subject


class RTS_PT_ground(SidebarPanel):
    bl_label = "Ground"
    bl_parent_id = "RTS_PT_tags"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = subject(context)
        return bool(obj) and role_of(obj) == "LANDSCAPE"

    def fill(self, context: Context, layout: UILayout) -> None:
        obj = subject(context)
        _ground_fields(layout, obj, "Whole Object")
        if materials := _materials(context, obj):
            layout.label(text="By Material", icon="MATERIAL")
        for material in materials:
            _ground_fields(layout, material, material.name)


def _materials(context: Context, landscape: Object) -> list[Material]:
    """Return the materials of the landscape and of its selected part, with those that modifiers give."""
    depsgraph = context.view_layer.depsgraph
    shown = (each.evaluated_get(depsgraph) for each in (landscape, context.active_object) if each)
    slots = (slot for each in shown for slot in each.material_slots)
    return list(dict.fromkeys(slot.material.original for slot in slots if slot.material))


def _ground_fields(layout: UILayout, owner: Object | Material, label: str) -> None:
    column = layout.column(align=True)
    column.enabled = owner.is_editable
    column.prop(owner.rts, "ground", text=label, translate=isinstance(owner, Object))
    if owner.rts.ground in ADJUSTABLE:
        usual = "" if owner.rts.speed_factor else f" (Now {USUAL_SPEEDS[owner.rts.ground]:g})"
        column.prop(owner.rts, "speed_factor", text=f"Speed Factor{usual}")


CLASSES = (RTS_PT_ground,)
