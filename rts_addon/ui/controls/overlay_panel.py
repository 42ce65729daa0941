"""The Overlays panel, with a switch for each thing that is drawn over the viewport."""

from bpy.types import Context, UILayout

from ..common.panel import SidebarPanel

GROUPS = (
    ("roles", "walkable"),
    ("health", "numbers", "readout"),
    ("sight", "fog"),
    ("click", "unit"),
    ("mesh", "paths", "slots", "separation", "steering"),
)


class RTS_PT_overlays(SidebarPanel):
    bl_label = "Overlays"
    bl_order = 80
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("LEVEL", "PLAYING")

    def fill(self, context: Context, layout: UILayout) -> None:
        layout.use_property_split = False
        for keys in GROUPS:
            column = layout.column(align=True)
            for key in keys:
                column.prop(context.scene.rts.overlays, key)


CLASSES = (RTS_PT_overlays,)
