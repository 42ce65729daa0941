"""Asks Blender to redraw the 3D Viewports and state graphs, since play changes nothing that it notices."""

import bpy

from ...bridge.authoring.tagging import UNIT_TYPE


def redraw_viewports(sidebar: bool = True) -> None:
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            is_graph = area.type == "NODE_EDITOR" and area.ui_type == UNIT_TYPE
            for region in area.regions if area.type == "VIEW_3D" or is_graph else ():
                if region.type == "WINDOW" or (sidebar and region.type == "UI"):
                    region.tag_redraw()
