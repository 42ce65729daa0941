"""Play, pause, step and stop."""

from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty

from ...bridge.problems import NO_UNITS
from ...bridge.survey import Survey
from ...bridge.takes import current_take
from .. import controls, session
from ..redraw import redraw_viewports
from ..viewport import viewports
from . import needs


def _is_playing(operator: Any) -> bool:
    return needs(operator, session.current, "No preview is playing")


class RTS_OT_play(bpy.types.Operator):
    """Play the scene as an RTS"""

    bl_idname = "rts.play"
    bl_label = "Play"

    replay: BoolProperty(
        name="Replay", description="Give the current take's orders again", default=True, options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        return needs(cls, context.mode in controls.PLAYABLE_MODES, "Switch to Object Mode or Pose Mode first")

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        start = "with the current take's orders" if properties.replay else "with no orders given"
        return f"Play the scene as an RTS, starting {start}. Orders that you give are kept as a new take"

    def execute(self, context: Any) -> Any:
        session.stop()
        windows = filter(None, (context.window, *context.window_manager.windows))
        window = next(
            (window for window in windows if window.scene == context.scene and viewports(window)), None
        )
        survey = Survey.now(context.scene, context.view_layer)
        if not survey.actors:
            self.report({"WARNING"}, str(NO_UNITS))
        elif not window and not bpy.app.background:
            self.report({"WARNING"}, "There is nowhere to play. Open a 3D Viewport first.")
        else:
            with session.guard(self):
                session.start(context, survey, current_take(context.scene) if self.replay else None)
                if window and not bpy.app.background:
                    if window.screen.is_animation_playing:  # Space, which stops it, is now the game's
                        bpy.ops.screen.animation_cancel(restore_frame=False)
                    controls.take_control(window)
        return {"FINISHED"} if session.current else {"CANCELLED"}


class RTS_OT_pause(bpy.types.Operator):
    """Pause or resume the preview"""

    bl_idname = "rts.pause"
    bl_label = "Pause"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return _is_playing(cls)

    def execute(self, _context: Any) -> Any:
        assert session.current
        session.current.paused = not session.current.paused
        redraw_viewports()
        return {"FINISHED"}


class RTS_OT_step(bpy.types.Operator):
    """Pause, and advance by single ticks"""

    bl_idname = "rts.step"
    bl_label = "Step"

    ticks: IntProperty(
        name="Ticks", description="There are 30 a second", default=1, min=0, options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return _is_playing(cls)

    def execute(self, _context: Any) -> Any:
        assert session.current
        with session.guard(self):
            session.current.paused = True
            session.current.step(self.ticks)
        return {"FINISHED"} if session.current else {"CANCELLED"}


class RTS_OT_stop(bpy.types.Operator):
    """End the preview. The scene is as you authored it"""

    bl_idname = "rts.stop"
    bl_label = "Stop"

    def execute(self, _context: Any) -> Any:
        session.stop_as_undo_step()
        return {"FINISHED"}


CLASSES = (RTS_OT_play, RTS_OT_pause, RTS_OT_step, RTS_OT_stop)
