"""Keeps clicks on the see-through parts of the interface from reaching the scene during play."""

from typing import Any

import bpy
from bpy.types import Context, Event, KeyMap, KeyMapItem

from ..common.viewport import Viewport
from ..play import session

_keys: list[tuple[KeyMap, KeyMapItem]] = []


class RTS_OT_swallow_click(bpy.types.Operator):
    """Keep a click on the see-through part of a sidebar or header from reaching the scene during play"""

    bl_idname = "rts.swallow_click"
    bl_label = "Ignore Click"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return session.current is not None

    def invoke(self, context: Context, event: Event) -> Any:
        covered = Viewport(context.area, context.region).is_covered_at((event.mouse_x, event.mouse_y))
        return {"FINISHED"} if covered else {"PASS_THROUGH"}


def add_keymap() -> None:
    manager = bpy.context.window_manager
    if config := manager.keyconfigs.addon:
        for name in ("Object Mode", "Pose"):
            keymap = config.keymaps.new(name=name)
            for button in ("LEFTMOUSE", "RIGHTMOUSE"):
                _keys.append(
                    (keymap, keymap.keymap_items.new(RTS_OT_swallow_click.bl_idname, button, "PRESS"))
                )


def remove_keymap() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


CLASSES = (RTS_OT_swallow_click,)
