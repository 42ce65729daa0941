"""The main panel: Play and Replay, or a game's transport controls, and the buttons of the pages."""

from bpy.types import Context, UILayout

from ...bridge.checks.scene_check import NO_UNITS
from ...bridge.takes.takes import current_take
from ...core.base.clock import DT
from ..common import scene_summary
from ..common.pages import PAGE_ITEMS
from ..common.panel import SidebarPanel, paragraph
from ..play import session
from ..play.game_session import GameSession
from ..properties.playback import time_slider


class RTS_PT_main(SidebarPanel):
    bl_label = "RTS Preview"
    bl_order = 0

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return True

    def fill(self, context: Context, layout: UILayout) -> None:
        if source := context.scene.rts.baked_from:
            paragraph(context, layout, "This scene shows a bake. Play it on the timeline, or render it.")
            if context.scene.camera:
                layout.operator(
                    "render.render", text="Render Animation", icon="RENDER_ANIMATION"
                ).animation = True
            else:
                layout.operator("object.camera_add", text="Add Camera", icon="CAMERA_DATA").align = "VIEW"
            layout.operator(
                "rts.show_scene", text=f"Back to {source.name}", icon="BACK"
            ).uid = source.session_uid
            return
        if running := session.game():
            self._playing(context, layout, running)
        else:
            self._stopped(context, layout)
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        grid.use_property_split = False
        for page, *_ in PAGE_ITEMS:
            grid.prop_enum(context.window_manager.rts, "page", page)

    def _stopped(self, context: Context, layout: UILayout) -> None:
        view, take = scene_summary.view(context), current_take(context.scene)
        row = layout.row(align=True)
        row.scale_y = 1.5
        if session.current:  # all else stays as it is, so that Audition's buttons do not jump
            row.operator("rts.stop", text="Stop Audition", icon="SNAP_FACE")
        else:
            row.operator("rts.play", icon="PLAY").replay = False
        if take and (take.orders or take.duration):
            row = layout.row(align=True)
            row.enabled = not session.current
            replay = row.operator("rts.play", text=f"Replay {take.name}", icon="LOOP_BACK", translate=False)
            replay.replay = True
            row.operator("rts.play", text="", icon="TIME").paused = True
        if session.last_error:
            box = layout.box()
            box.alert = True
            paragraph(context, box, session.last_error)
        if view.markings:
            return
        box = layout.box()
        if not any(obj.type == "MESH" or obj.is_instancer for obj in context.scene.objects):
            paragraph(context, box, str(NO_UNITS))
        else:
            paragraph(context, box, "Nothing is tagged yet. Start from a proposal, or tag by hand below.")
            box.operator("rts.set_up_scene", icon="SHADERFX")

    def _playing(self, context: Context, layout: UILayout, running: GameSession) -> None:
        row = layout.row(align=True)
        row.scale_y = 1.5
        row.operator("rts.stop", icon="SNAP_FACE")
        row.operator(
            "rts.pause",
            text="Resume" if running.paused else "Pause",
            icon="PLAY" if running.paused else "PAUSE",
        )
        _transport(context, layout, running)
        layout.prop(context.window_manager.rts, "speed")


def _transport(context: Context, layout: UILayout, running: GameSession) -> None:
    playback, length = context.window_manager.rts, running.preview.recording.length * DT
    column = layout.column(align=True)
    column.use_property_split = False
    length = max(length, playback.time)
    column.prop(playback, time_slider(length), text=_what_plays(running), slider=True, translate=False)
    row = column.row(align=True)
    row.operator("rts.seek", text="", icon="REW").seconds = 0
    row.operator("rts.step", text="", icon="FRAME_PREV").ticks = -1
    row.operator("rts.step", text="", icon="FRAME_NEXT").ticks = 1
    row.operator("rts.seek", text="", icon="FF").seconds = length
    if running.seek_target and running.seek_target > running.preview.world.tick:
        row.progress(factor=running.preview.world.tick / running.seek_target, text="Winding")
    else:
        row.operator("rts.take_over", icon="REC")


def _what_plays(running: GameSession) -> str:
    recording = running.preview.recording
    if not (take := recording.take):
        return "New Game"
    return f"{'Recording' if recording.owns_take else 'Replaying'} {take.name}"


CLASSES = (RTS_PT_main,)
