"""Shows the mouse and key hints of a game or an audition in Blender's status bar."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..common.translation import own_layout
from . import camera, key_bindings

Hint = tuple[tuple[str, ...], str]  # icons or keys, and what they do

_PAUSE, _SPEED, _STOP = (("pause",), "Pause"), (("faster", "slower"), "Speed"), (("stop",), "Stop")
_ICON_OF_KEY = {"SPACE": "EVENT_SPACEKEY", "RET": "EVENT_RETURN"}
_WIDE_ICONS = {"EVENT_SPACEKEY": 3.5, "EVENT_ESC": 1.5}  # from 4.3 on, they spill over the label


def game_hints(aiming: bool, placing: bool = False, rallying: bool = False) -> list[Hint]:
    """`aiming` says that a button is armed, and waits for its target, and `placing` that it is a building's.

    With `rallying`, a building is selected.
    """
    if placing:
        turn = _with_keys([(("turn",), "Turn")])
        return [
            (("MOUSE_LMB",), "Place"),
            (("EVENT_SHIFT",), "More"),
            *turn,
            (("MOUSE_RMB", "ESC"), "Cancel"),
        ]
    if aiming:
        return [
            (("MOUSE_LMB",), "Confirm"),
            (("EVENT_SHIFT",), "Queue / More Points"),
            (("MOUSE_RMB", "ESC"), "Cancel"),
        ]
    by_mouse: list[Hint] = [
        (("MOUSE_LMB",), "Select"),
        (("MOUSE_RMB",), "Move / Job"),
        (("MOUSE_RMB_DRAG",), "Facing"),
        (("EVENT_SHIFT",), "Add / Queue"),
    ]
    if rallying:
        by_mouse[1:] = [(("MOUSE_RMB",), "Rally Point")]
    actions: list[Hint] = [(("halt",), "Halt"), _PAUSE, (("step_back", "step"), "Step"), _SPEED]
    actions.append((("type",), "Type"))
    if camera.SECTION.values().use:
        actions += [(("pan_up", "pan_left", "pan_down", "pan_right"), "Pan"), (("follow",), "Follow")]
    return by_mouse + _with_keys([*actions, _STOP])


def audition_hints() -> list[Hint]:
    return _with_keys([_PAUSE, (("step",), "Step"), _SPEED, _STOP])


def _with_keys(hints: list[Hint]) -> list[Hint]:
    """Replace the actions by their keys, and drop the hints of actions that have none."""
    by_keys = [(tuple(map(key_bindings.key_of, actions)), label) for actions, label in hints]
    return [(keys, label) for keys, label in by_keys if key_bindings.NONE not in keys]


def show(context: Context, hints: list[Hint]) -> None:
    if context.workspace and not bpy.app.background:
        context.workspace.status_text_set(lambda header, _context: _draw(own_layout(header.layout), hints))


def hide() -> None:
    """The drawing function is shared by all workspaces, so any of them can take it away."""
    if bpy.data.workspaces and not bpy.app.background:
        bpy.data.workspaces[0].status_text_set(None)


def icon_of(key: str) -> str | None:
    """Return a key's icon, or None. Which keys have one depends on Blender's version."""
    icons: Any = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items
    name = key if key.startswith(("MOUSE_", "EVENT_")) else _ICON_OF_KEY.get(key, f"EVENT_{key}")
    return name if name in icons else None


def _draw(layout: UILayout, shown: list[Hint]) -> None:
    for pressed, label in shown:
        row = layout.row(align=True)
        for key in pressed:
            icon = icon_of(key)
            row.label(text="" if icon else f"[{key_bindings.key_name(key)}]", icon=icon or "NONE")
            if icon in _WIDE_ICONS and bpy.app.version >= (4, 3):
                row.separator(factor=_WIDE_ICONS[icon])
        row.label(text=label)
    layout.separator_spacer()
    layout.template_reports_banner()
