"""Baking a take."""

import time
from collections.abc import Generator
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import FloatProperty, IntProperty

from ...bridge import takes
from ...bridge.baked_scene import remove_bake
from ...bridge.baking import gltf
from ...bridge.baking.bake import bake
from ...core.problem import Problem
from .. import controls, session
from ..redraw import redraw_viewports
from . import ReportingOperator, needs
from .takes import OnCurrentTake

SLICE = 0.25  # seconds of work between two redraws
_GIVES_WAY_TO = ("undo_pre", "redo_pre", "load_pre", "save_pre")


class Baking:
    """A bake that a window is showing the progress of."""

    current: "Baking | None" = None

    def __init__(self, context: Any, steps: Generator[float, None, int]) -> None:
        self.steps, self.share = steps, 0.0
        self._manager, self._workspace = context.window_manager, context.workspace
        self._timer = self._manager.event_timer_add(0.01, window=context.window)
        for name in _GIVES_WAY_TO:  # another window may do these
            getattr(bpy.app.handlers, name).append(_give_up)
        Baking.current = self

    def work(self) -> None:
        until = time.monotonic() + SLICE
        while time.monotonic() < until:
            self.share = next(self.steps)
        self._workspace.status_text_set(f"Baking: {self.share:.0%}. Esc cancels")
        redraw_viewports()

    def end(self) -> None:
        if Baking.current is self:
            Baking.current = None
            self.steps.close()
            for name in _GIVES_WAY_TO:
                getattr(bpy.app.handlers, name).remove(_give_up)
            self._manager.event_timer_remove(self._timer)
            self._workspace.status_text_set(None)
            redraw_viewports()


@persistent
def _give_up(*_: Any) -> None:
    """It leaves the handlers be, since Blender may be going through them."""
    if Baking.current:
        Baking.current.steps.close()


class RTS_OT_bake(ReportingOperator):
    """Bake the current take to ordinary animation, on copies of the units"""

    bl_idname = "rts.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    seconds: FloatProperty(
        name="Seconds",
        description="How much to bake. At 0, the whole take",
        min=0,
        max=10**6,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_playable = context.mode in controls.PLAYABLE_MODES
        return needs(cls, not Baking.current, "A bake is under way") and needs(
            cls, is_playable, "Switch to Object Mode or Pose Mode first"
        )

    @classmethod
    def register(cls) -> None:
        gltf.register()

    @classmethod
    def unregister(cls) -> None:
        gltf.unregister()
        if Baking.current:
            Baking.current.end()

    def run(self, context: Any) -> None:
        manager, steps = context.window_manager, self._steps(context)
        manager.progress_begin(0, 1)
        try:
            while True:
                manager.progress_update(next(steps))
        except StopIteration as done:
            self._report_end(done.value)
        finally:
            steps.close()
            manager.progress_end()

    def invoke(self, context: Any, _event: Any) -> Any:
        self._baking = Baking(context, self._steps(context))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: Any, event: Any) -> Any:
        """It keeps every event to itself, so that the scene stays as the bake has read it."""
        frames = None
        try:
            if event.type != "ESC":
                if event.type == "TIMER":
                    self._baking.work()
                return {"RUNNING_MODAL"}
        except StopIteration as done:
            frames = done.value
        except (Problem, ReferenceError) as error:
            is_named = isinstance(error, Problem)
            self.report(
                {"ERROR"}, str(error) if is_named else "Bake: something was deleted meanwhile. Bake again"
            )
            self._baking.end()
            return {"CANCELLED"}
        except BaseException:
            self._baking.end()
            raise
        self._baking.end()
        self._report_end(frames)
        return {"FINISHED"} if frames else {"CANCELLED"}

    def cancel(self, _context: Any) -> None:
        self._baking.end()

    def _steps(self, context: Any) -> Generator[float, None, int]:
        session.stop()
        return bake(context.scene, context.view_layer, self.seconds)

    def _report_end(self, frames: int | None) -> None:
        self.report({"INFO"}, f"Baked {frames} frames" if frames else "Bake cancelled. Nothing has changed")


class RTS_OT_remove_bake(OnCurrentTake):
    """Delete the current take's baked copies, and the scene that shows them"""

    bl_idname = "rts.remove_bake"
    bl_label = "Delete Bake"

    def run(self, context: Any) -> None:
        remove_bake(context.scene, takes.current_take(context.scene))


class RTS_OT_show_scene(ReportingOperator):
    """Switch between the authored scene and the one that shows a bake alone, ready to render"""

    bl_idname = "rts.show_scene"
    bl_label = "Show Scene"
    bl_options = {"UNDO", "INTERNAL"}

    uid: IntProperty()

    def run(self, context: Any) -> None:
        session.stop()
        context.window.scene = next(scene for scene in bpy.data.scenes if scene.session_uid == self.uid)


CLASSES = (RTS_OT_bake, RTS_OT_remove_bake, RTS_OT_show_scene)
