"""The Compare panel and its operators, which set one play beside another."""

from dataclasses import replace

from bpy.props import StringProperty
from bpy.types import Context, UILayout

from ...bridge.comparison import Comparison, NamedPlay, comparisons, play_through
from ...bridge.protocols import TakeProperties
from ...bridge.takes.takes import current_take, require_take
from ...core.base.known_names import require_known
from ...core.view.play_summary import side_by_side
from ..common.operator import ReportingOperator, needs
from ..common.panel import SidebarPanel, paragraph
from ..common.redraw import redraw_viewports
from ..play import session


class _PlaysATake(ReportingOperator):
    """The base of the operators that play a take to its end, with progress."""

    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        is_stopped = needs(cls, not session.current, "Stop the preview first")
        return is_stopped and needs(cls, current_take(context.scene), "There is no take")

    def play(self, context: Context, take: TakeProperties) -> NamedPlay:
        manager = context.window_manager
        manager.progress_begin(0, 1)
        try:
            return play_through(context.scene, context.view_layer, take, manager.progress_update)
        finally:
            manager.progress_end()
            redraw_viewports()


class RTS_OT_set_reference(_PlaysATake):
    """Hold the current take, as it plays now. Then choose another take or change a setting, and compare"""

    bl_idname = "rts.set_reference"
    bl_label = "Set Reference"

    take: StringProperty(name="Take", description="Its name. Empty for the current", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        scene = context.scene
        if self.take:
            require_known("take", self.take, scene.rts.takes.keys(), "take")
        take = scene.rts.takes[self.take] if self.take else require_take(scene)
        comparisons[scene.session_uid] = Comparison(self.play(context, take))


class RTS_OT_compare(_PlaysATake):
    """Play the current take as the scene is now, and set its figures and tracks beside the reference's"""

    bl_idname = "rts.compare"
    bl_label = "Compare"

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_reference = context.scene.session_uid in comparisons
        return super().poll(context) and needs(cls, has_reference, "Set a reference first")

    def run(self, context: Context) -> None:
        uid, current = context.scene.session_uid, self.play(context, require_take(context.scene))
        comparisons[uid] = replace(comparisons[uid], current=current)


class RTS_OT_clear_reference(ReportingOperator):
    """Forget the reference, with its tracks and ghosts"""

    bl_idname = "rts.clear_reference"
    bl_label = "Clear Reference"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        comparisons.pop(context.scene.session_uid, None)
        redraw_viewports()


class RTS_PT_compare(SidebarPanel):
    bl_label = "Compare"
    bl_parent_id = "RTS_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(context.scene.rts.takes)

    def fill(self, context: Context, layout: UILayout) -> None:
        comparison, row = comparisons.get(context.scene.session_uid), layout.row(align=True)
        row.operator(RTS_OT_set_reference.bl_idname)
        row.operator(RTS_OT_compare.bl_idname)
        if not comparison:
            paragraph(context, layout, "Set a reference. Then choose another take, or change a setting.")
            return
        row.operator(RTS_OT_clear_reference.bl_idname, text="", icon="X")
        _draw_figures(layout.box().column(align=True), comparison)
        row = layout.row(heading="Show")
        row.prop(context.scene.rts.overlays, "tracks")
        row.prop(context.scene.rts.overlays, "ghosts")


def _draw_figures(layout: UILayout, comparison: Comparison) -> None:
    reference, current = comparison.reference, comparison.current
    rows = [("", "Reference", "Now"), ("", reference.name, current.name if current else "")]
    for label, before, now in side_by_side(reference.summary, (current or reference).summary):
        rows.append((label, before, now if current else ""))
    for label, *values in rows:
        split = layout.split(factor=0.4)
        split.label(text=label, translate=False)
        cells = split.split()
        for value in values:
            cells.label(text=value, translate=False)


CLASSES = (RTS_OT_set_reference, RTS_OT_compare, RTS_OT_clear_reference, RTS_PT_compare)
