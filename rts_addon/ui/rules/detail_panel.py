"""The Detail panel, which chooses between real rigs and instances."""

from bpy.types import Context, UILayout

from ...bridge.armies.pose_cache import MEGABYTE, cache
from ..common.panel import SidebarPanel


class RTS_PT_detail(SidebarPanel):
    bl_label = "Detail"
    bl_order = 72
    bl_options = {"DEFAULT_CLOSED"}
    pages = ("PLAYING",)

    def fill(self, context: Context, layout: UILayout) -> None:
        detail = context.scene.rts.detail
        layout.prop(detail, "mode")
        row = layout.row()
        row.active = detail.mode == "AUTO"
        row.prop(detail, "budget")
        layout.label(text=f"Pose cache: {cache.nbytes / MEGABYTE:.0f} of {cache.limit // MEGABYTE} MB")


CLASSES = (RTS_PT_detail,)
