"""Asks Blender to redraw the 3D Viewports, since play changes nothing that it would notice."""

import bpy


def redraw_viewports(sidebar: bool = True) -> None:
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type == "WINDOW" or (sidebar and region.type == "UI"):
                    region.tag_redraw()
