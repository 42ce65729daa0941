"""The Hands-free panel: the field for typed orders, the voice and gaze switches, and the last reply."""

import bpy
from bpy.types import Context, UILayout, WindowManager

from ..common.panel import SidebarPanel, paragraph
from ..common.preferences import ADDON
from ..common.translation import own_layout
from ..play import key_bindings, session
from . import settings
from .input_methods import INPUT_METHODS
from .state import state_of


def get_order(_manager: WindowManager) -> str:
    return ""


def set_order(_manager: WindowManager, text: str) -> None:
    if session.game() and text.strip():
        bpy.ops.rts.command(text=text)  # type: ignore[attr-defined]


class RTS_PT_hands_free(SidebarPanel):
    bl_label = "Hands-free"
    bl_order = 65
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("PLAYING",)

    def draw_header_preset(self, _context: Context) -> None:
        layout = own_layout(self.layout)
        for method in INPUT_METHODS:
            if status := method.status():
                layout.label(text=f"{status}  ", icon="REC")

    def fill(self, context: Context, layout: UILayout) -> None:
        running, gaze = session.game(), settings.GAZE.values()
        row = layout.row()
        row.enabled = bool(running)
        example = "select all workers" if running else "Play, then type an order"
        row.prop(context.window_manager, "rts_order", text="", icon="CONSOLE", placeholder=example)
        row = layout.row(align=True)
        row.use_property_split = False
        for method in INPUT_METHODS:
            method.draw_switch(row)
        row.prop(gaze, "use", toggle=True, icon="HIDE_OFF")
        row.operator("preferences.addon_show", text="", icon="PREFERENCES").module = ADDON
        if gaze.use:
            settings.draw_dwell(layout, gaze)
        for method in INPUT_METHODS:
            method.draw_notes(context, layout)
        if running and (reply := state_of(running).reply) and reply.said:
            _box(context, layout, f'"{reply.said}"', reply.answer, alert=reply.refused)
        else:
            key = key_bindings.key_name(key_bindings.key_of("type"))
            by_key = f" {key} opens a line in the viewport." if key else ""
            paragraph(context, layout, f'"There" is where the pointer last rested.{by_key}')


def _box(context: Context, layout: UILayout, *texts: str, alert: bool) -> None:
    box = layout.box()
    box.alert = alert
    for text in texts:
        paragraph(context, box, text)


CLASSES = (RTS_PT_hands_free,)
