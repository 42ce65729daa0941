"""Run by Blender, with the arguments ZIP DEMO: installs the zip, and plays the demo."""

import sys
from typing import Any

import bpy
import gpu

OPERATORS: Any = bpy.ops


def open_sidebar() -> None:
    """First, so that the demo is framed beside it."""
    for area in bpy.context.window_manager.windows[0].screen.areas:
        if area.type == "VIEW_3D":
            area.spaces.active.show_region_ui = True
    bpy.app.timers.register(open_tab, first_interval=0.3)
    bpy.app.timers.register(play, first_interval=0.4)


def play() -> None:
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        OPERATORS.rts.add_demo(demo=sys.argv[-1])
        if gpu.platform.device_type_get() != "SOFTWARE":  # which is slow at shadows
            OPERATORS.rts.game_look()
        OPERATORS.rts.play()


def open_tab() -> float | None:
    """A tab can be chosen only once the sidebar has been drawn, and only in some versions."""
    areas = bpy.context.window_manager.windows[0].screen.areas
    sidebars: list[Any] = [
        r for area in areas if area.type == "VIEW_3D" for r in area.regions if r.type == "UI"
    ]
    for sidebar in sidebars:
        if sidebar.active_panel_category == "UNSUPPORTED":
            return 0.3
        if not sidebar.is_property_readonly("active_panel_category"):
            sidebar.active_panel_category = "RTS"
            sidebar.tag_redraw()
    return None


if __name__ == "__main__":
    bpy.context.preferences.view.show_splash = False
    OPERATORS.extensions.package_install_files(
        filepath=sys.argv[-2], repo="user_default", enable_on_install=True
    )
    bpy.app.timers.register(open_sidebar, first_interval=0.1)
