"""The Demos panel, which adds a demo and leads back from one."""

from bpy.types import Context, UILayout

from ..common.panel import SidebarPanel
from ..play import session
from .operators import DEMOS, shows_a_demo, way_back


class RTS_PT_demos(SidebarPanel):
    bl_label = "Demos"
    bl_order = 1
    pages = ("LEVEL",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and (shows_a_demo(context.scene) or not session.game())

    def fill(self, context: Context, layout: UILayout) -> None:
        layout.use_property_split = False
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for key, label, _ in DEMOS:
            grid.operator("rts.add_demo", text=label, icon="ADD").demo = key
        if not shows_a_demo(context.scene):
            return
        demo, home = context.scene.rts.demo, way_back(context.scene)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(demo, "show_hints", toggle=True)
        row.operator("rts.game_look", depress=bool(demo.kept_look))
        row = column.row(align=True)
        row.operator("rts.leave_demo", text=f"Back to {home.name}" if home else "Back", icon="BACK")
        row.operator("rts.remove_demo", text="", icon="TRASH")


CLASSES = (RTS_PT_demos,)
