"""Baking the current take."""

from typing import Any

from ...bridge.takes import current_take
from ..operators.bake import Baking
from . import SidebarPanel


class RTS_PT_bake(SidebarPanel):
    bl_label = "Bake"
    bl_parent_id = "RTS_PT_takes"
    bl_order = 10

    def fill(self, context: Any, layout: Any) -> None:
        take = current_take(context.scene)
        row = layout.row(align=True)
        if baking := Baking.current:
            row.progress(factor=baking.share, text=f"{baking.share:.0%} (Esc cancels)")
            return
        row.operator("rts.bake", icon="RENDER_ANIMATION")
        if take and take.bake:
            row.prop(take.bake, "hide_viewport", text="")
            row.operator("rts.remove_bake", text="", icon="TRASH")
        if take and take.baked_scene:
            layout.operator(
                "rts.show_scene", text="Show Bake", icon="SCENE_DATA"
            ).uid = take.baked_scene.session_uid
        if take:
            layout.prop(take, "bake_poses")
            column = layout.column(heading="Also")
            column.prop(take, "bake_numbers")
            column.prop(take, "bake_cameras")


CLASSES = (RTS_PT_bake,)
