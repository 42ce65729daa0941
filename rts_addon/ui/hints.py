"""Key hints in the status bar."""

from typing import Any

import bpy

HINTS = (
    (("MOUSE_LMB",), "Select"),
    (("MOUSE_LMB_DRAG",), "Box"),
    (("MOUSE_RMB",), "Move / Job"),
    (("MOUSE_RMB_DRAG",), "Facing"),
    (("EVENT_SHIFT",), "Add / Queue"),
    (("EVENT_H",), "Halt"),
    (("EVENT_F",), "Formation"),
    (("EVENT_SPACEKEY",), "Pause"),
    (("EVENT_RIGHT_ARROW",), "Step"),
    (("EVENT_UP_ARROW", "EVENT_DOWN_ARROW"), "Speed"),
    (("EVENT_ESC",), "Stop"),
)
_WIDE_KEYS = {"EVENT_SPACEKEY": 3.5, "EVENT_ESC": 1.5}  # from 4.3 on, their icons spill over the label


def show(context: Any) -> None:
    if context.workspace and not bpy.app.background:
        context.workspace.status_text_set(_draw)


def hide() -> None:
    """The drawing function is shared by all workspaces, so any of them can take it away."""
    if bpy.data.workspaces and not bpy.app.background:
        bpy.data.workspaces[0].status_text_set(None)


def _draw(header: Any, _context: Any) -> None:
    layout = header.layout
    for icons, label in HINTS:
        row = layout.row(align=True)
        for icon in icons:
            row.label(text="", icon=icon)
        if icons[-1] in _WIDE_KEYS and bpy.app.version >= (4, 3):
            row.separator(factor=_WIDE_KEYS[icons[-1]])
        row.label(text=label)
    layout.separator_spacer()
    layout.template_reports_banner()
