"""The Bake panel, with the current take's bake settings and size estimate."""

from bpy.types import Context, UILayout

from ...bridge.takes.takes import current_take
from ...core.base.problem import Problem
from ..common import scene_summary
from ..common.panel import SidebarPanel, paragraph
from .operators import RunningBake


class RTS_PT_bake(SidebarPanel):
    bl_label = "Bake"
    bl_order = 61
    pages = ("TAKES",)

    def fill(self, context: Context, layout: UILayout) -> None:
        take = current_take(context.scene)
        row = layout.row(align=True)
        if baking := RunningBake.current:
            row.progress(factor=baking.share, text=f"{baking.share:.0%} (Esc cancels)")
            layout.label(text=str(baking.bake.plan))
            return
        row.operator("rts.bake", text=f"Bake {take.name}" if take else "Bake", icon="RENDER_ANIMATION")
        if take and take.bake:
            row.prop(take.bake, "hide_viewport", text="")
            row.operator("rts.remove_bake", text="", icon="TRASH")
        if estimator := scene_summary.view(context).scales:
            try:
                layout.label(text=str(estimator.plan(context.scene, take)))
            except Problem as problem:
                box = layout.box()
                box.alert = True
                paragraph(context, box, str(problem).removeprefix("Bake: "))
        if take and take.baked_scene:
            layout.operator(
                "rts.show_scene", text="Show Bake", icon="SCENE_DATA"
            ).uid = take.baked_scene.session_uid
        if take:
            layout.prop(take, "bake_seconds")
            layout.prop(take, "bake_poses")
            if estimator and estimator.has_armies:
                layout.prop(take, "bake_armies")
            column = layout.column(heading="Also")
            column.prop(take, "bake_numbers")
            column.prop(take, "bake_cameras")


CLASSES = (RTS_PT_bake,)
