"""The Scattered panel lists what the active object instances. Sources are often hidden, so it tags them."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...bridge.blender.hierarchy import role_of
from ...bridge.scatter.classification import ENTITY_ROLES
from ..common import scene_summary
from ..common.list_widgets import fields
from ..common.panel import SidebarPanel, paragraph
from ..play.panel_subject import subject, subject_is_selected
from ..properties.tag import ROLES
from .panel import role_fields

_ICONS = {item[0]: item[3] for item in ROLES} | {"NONE": "BLANK1"}
_USES = {
    "DECOR": "They take no part",
    "GROUND": "They are landscape",
    "PART": "They are part of {tagged}",
    "WHOLE": "",
    "SPLIT": "Each has the role of {tagged}",
}


class RTS_PT_scattered(SidebarPanel):
    bl_label = "Scattered"
    bl_parent_id = "RTS_PT_tags"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return subject_is_selected(context) and scene_summary.view(context).scattered is not None

    def fill(self, context: Context, layout: UILayout) -> None:
        if (obj := subject(context)) and role_of(obj) in ENTITY_ROLES:
            column = layout.column()
            column.enabled, column.use_property_split = obj.is_editable, False
            column.prop(obj.rts, "per_instance")
        for entry in scene_summary.view(context).scattered or ():
            if source := bpy.data.objects.get(entry.key):
                header, body = layout.panel(f"rts_source_{source.name_full}", default_closed=True)
                header.label(text=source.name, icon=_ICONS[role_of(source)], translate=False)
                count = header.row()
                count.alignment, count.active = "RIGHT", False
                count.label(text=f"{entry.count:,}")
                if body:
                    _of_source(context, body, source, _USES[entry.use].format(tagged=entry.tagged))


def _of_source(context: Context, layout: UILayout, source: Any, note: str) -> None:
    layout.enabled = source.is_editable
    tag = source.rts
    job = ["job"] if tag.role == "FACTORY" else []
    fields(layout, tag, "role", *job, "click_layer")
    role_fields(context, layout, source)
    if note:
        paragraph(context, layout, note)


CLASSES = (RTS_PT_scattered,)
