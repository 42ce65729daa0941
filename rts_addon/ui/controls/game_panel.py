"""The Game panel: the next formation, the RTS camera, and what the selection is doing."""

from bpy.types import Context, UILayout

from ...core.base.known_names import label_of
from ..common.panel import SidebarPanel, paragraph
from ..play import camera, session


class RTS_PT_game(SidebarPanel):
    bl_label = "Game"
    bl_order = 2
    pages = ("PLAYING",)

    def fill(self, context: Context, layout: UILayout) -> None:
        if not (running := session.game()):
            paragraph(context, layout, "Press Play. Left click selects, right click orders, and Esc stops.")
            return
        layout.prop(context.window_manager.rts, "formation")
        row, settings = layout.row(align=True), camera.SECTION.values()
        row.use_property_split = False
        row.prop(settings, "use", toggle=True)
        row = row.row(align=True)
        row.active = settings.use
        row.prop(context.window_manager.rts, "follow", toggle=True)
        # Always two lines, so that the panels below do not jump under the pointer.
        world, lines = running.preview.world, ("No unit selected", "")
        if (first := running.first_selected) is not None:
            name, more = world.units.ids[first], int(running.preview.selected.sum()) - 1
            unit, others = world.inspect(name), f" +{more:,}" if more else ""
            steps = " > ".join(step.label for step in unit.steps)
            lines = f"{name}{others}: {unit.doing}", steps or "No job"
        elif building := running.preview.building:
            doing = f"Training {label_of(building.queue[0])}" if building.queue else building.state.title()
            lines = f"{building.id}: health {building.health:,.0f}", building.waiting or doing
        column = layout.box().column(align=True)
        for line in lines:
            column.label(text=line, translate=False)


CLASSES = (RTS_PT_game,)
