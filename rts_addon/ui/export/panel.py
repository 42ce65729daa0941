"""The Export panel."""

from bpy.types import Context, UILayout

from ..common.panel import SidebarPanel


class RTS_PT_export(SidebarPanel):
    bl_label = "Export"
    bl_order = 62
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("TAKES",)

    def fill(self, context: Context, layout: UILayout) -> None:
        layout.operator("rts.export_godot", icon="EXPORT")
        layout.operator("rts.export_take", icon="RENDER_ANIMATION")
        layout.operator("rts.add_navigation_mesh", icon="MESH_GRID")


CLASSES = (RTS_PT_export,)
