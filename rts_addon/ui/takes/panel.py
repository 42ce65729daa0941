"""The Takes panel, which lists the scene's takes."""

import bpy
from bpy.types import Context, UILayout

from ...bridge.protocols import SceneProperties, TakeProperties
from ...bridge.takes import trials
from ...bridge.takes.takes import current_take
from ..common.panel import SidebarPanel, paragraph
from ..common.translation import own_layout
from . import compare, order_panel


class RTS_UL_takes(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _data: SceneProperties,
        take: TakeProperties,
        _icon: int,
        _owner: SceneProperties,
        _index_name: str,
        index: int,
    ) -> None:
        layout = own_layout(layout)
        layout.prop(take, "name", text="", emboss=False, icon="RENDER_ANIMATION" if take.bake else "REC")
        count = layout.row()
        count.alignment = "RIGHT"
        count.label(text=f"{len(take.orders)} order{'' if len(take.orders) == 1 else 's'}")
        if trials.is_trial(take):
            count.operator("rts.keep_take", text="", icon="UNPINNED", emboss=False).index = index
        else:
            count.label(text="", icon="PINNED")

    def filter_items(
        self, context: Context, settings: SceneProperties, _name: str
    ) -> tuple[list[int], list[int]]:
        """Fold the earlier trials away, unless they are asked for or searched."""
        wanted = self.filter_name.lower()
        shows_all = wanted or context.window_manager.rts.show_trials
        folded = set() if shows_all else set(trials.earlier_trials(settings.id_data))
        shown = [wanted in take.name.lower() and n not in folded for n, take in enumerate(settings.takes)]
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


class RTS_PT_takes(SidebarPanel):
    bl_label = "Takes"
    bl_order = 60
    pages = ("TAKES",)

    def fill(self, context: Context, layout: UILayout) -> None:
        settings, take = context.scene.rts, current_take(context.scene)
        row = layout.row()
        row.template_list("RTS_UL_takes", "", settings, "takes", settings, "take_index", rows=3)
        column = row.column(align=True)
        column.operator("rts.new_take", text="", icon="ADD")
        column.operator("rts.remove_take", text="", icon="REMOVE")
        column.operator("rts.duplicate_take", text="", icon="DUPLICATE")
        if earlier := len(trials.earlier_trials(context.scene)):
            row, text = layout.row(align=True), f"{earlier} Earlier Trial{'' if earlier == 1 else 's'}"
            row.use_property_split = False
            row.prop(context.window_manager.rts, "show_trials", text=text, toggle=True)
            row.operator("rts.remove_trials", text="", icon="TRASH")
        if take:
            layout.prop(take, "duration")
        else:
            paragraph(context, layout, "Every play is kept here, as a take.")
        if take and take.notes:
            box = layout.box()
            row = box.row()
            row.label(text="Changed by the Import", icon="INFO")
            row.operator("rts.dismiss_notes", text="", icon="X", emboss=False)
            for note in take.notes.splitlines():
                paragraph(context, box, f"{note}.")
        row = layout.row(align=True)
        row.operator("rts.import_scenario", text="Import", icon="IMPORT")
        row.operator("rts.export_scenario", text="Export", icon="EXPORT")


CLASSES = (RTS_UL_takes, RTS_PT_takes, *order_panel.CLASSES, *compare.CLASSES)
