"""Roles and click layers."""

from typing import Any

from ...bridge.click_layers import click_layer
from ...bridge.hierarchy import UNIT_ROLES, role_of
from .. import session
from ..operators.authoring import RTS_OT_copy_tag
from ..properties.setting import JOBS
from ..properties.tag import CLICK_LAYERS, ROLES
from ..subject import subject, subject_is_selected
from . import SidebarPanel

_ROLE_ITEMS = {item[0]: item for item in ROLES}


class RTS_PT_tags(SidebarPanel):
    bl_label = "Tags"
    bl_order = 10

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(subject(context) or not session.current)

    def fill(self, context: Any, layout: Any) -> None:
        obj = subject(context)
        role = role_of(obj) if obj else ""
        if not session.current or subject_is_selected(context):  # during play the room is needed
            self._roles(layout, obj, role)
        if obj:
            self._of_object(context, layout, obj, role)

    def _roles(self, layout: Any, obj: Any, role: str) -> None:
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key in ("UNIT", "LANDSCAPE", "STORE", "OBSTACLE", "CARAVAN", "NONE"):
            _, label, _, icon, _ = _ROLE_ITEMS[key]
            grid.operator("rts.tag", text=label, icon=icon, depress=role == key != "NONE").role = key
        layout.label(text="Job Factory")
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key, label, *_ in JOBS:
            button = grid.operator("rts.tag", text=label, depress=role == "FACTORY" and obj.rts.job == key)
            button.role, button.job = "FACTORY", key
        layout.separator(factor=0.5)

    def _of_object(self, context: Any, layout: Any, obj: Any, role: str) -> None:
        layout.label(
            text=obj.name, icon=_ROLE_ITEMS[role][3] if role != "NONE" else "OBJECT_DATA", translate=False
        )
        active = context.view_layer.objects.active
        layer = click_layer(active if subject_is_selected(context) and active else obj).name
        split = layout.split(factor=0.4)
        split.alignment = "RIGHT"
        split.label(text="Click Layer")
        split.operator_menu_enum(
            "rts.set_click_layer", "layer", text=next(i[1] for i in CLICK_LAYERS if i[0] == layer)
        )
        column = layout.column()
        column.enabled = obj.is_editable
        for key in _settings_of(obj, role):
            column.prop(obj.rts, key)
        if role != "NONE" and (count := len(RTS_OT_copy_tag.receivers(context))):
            layout.operator("rts.copy_tag", text=f"Copy to {count} Selected", icon="COPYDOWN")


def _settings_of(obj: Any, role: str) -> tuple[str, ...]:
    if role in UNIT_ROLES:
        return ("team", "navigation_range") if role == "CARAVAN" else ("team",)
    if role == "FACTORY":
        return (
            ("resource", "amount", "radius")
            if obj.rts.job == "GATHER"
            else ("amount", "per_stroke", "radius")
        )
    return {"STORE": ("team", "radius"), "OBSTACLE": ("radius",)}.get(role, ())


CLASSES = (RTS_PT_tags,)
