"""The operators that bake a take, delete its bake and show the baked scene."""

import time
from contextlib import closing
from typing import Any, Literal

import bpy
from bpy.app.handlers import persistent
from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, Event

from ...bridge.baking.bake import Bake
from ...bridge.baking.baked_scene import prepare_to_show, remove_bake
from ...bridge.takes import takes
from ...core.base.problem import Problem
from ..common.operator import ReportingOperator, needs
from ..common.redraw import redraw_viewports
from ..play import session
from ..play.polls import in_playable_mode
from ..takes.operators import OnCurrentTake

TIME_SLICE = 0.25  # seconds of work between two redraws
_ABORTING_HANDLERS = ("undo_pre", "redo_pre", "load_pre", "save_pre")


class RunningBake:
    """Runs a bake in time slices for the modal operator, and shows its progress in the status bar."""

    current: "RunningBake | None" = None

    def __init__(self, context: Context, bake: Bake) -> None:
        self.bake = bake
        self.steps = bake.steps()
        self.share = 0.0
        self.was_aborted = False
        self._manager, self._workspace = context.window_manager, context.workspace
        self._timer = self._manager.event_timer_add(0.01, window=context.window)
        for name in _ABORTING_HANDLERS:  # another window may do these
            getattr(bpy.app.handlers, name).append(_abort)
        RunningBake.current = self

    def work(self) -> None:
        until = time.monotonic() + TIME_SLICE
        while time.monotonic() < until:
            self.share = next(self.steps)
        self._workspace.status_text_set(f"Baking {self.bake.plan}: {self.share:.0%}. Esc cancels")
        redraw_viewports()

    def end(self) -> None:
        if RunningBake.current is self:
            RunningBake.current = None
            self.steps.close()
            for name in _ABORTING_HANDLERS:
                getattr(bpy.app.handlers, name).remove(_abort)
            self._manager.event_timer_remove(self._timer)
            self._workspace.status_text_set(None)
            redraw_viewports()


def _outcome(bake: Bake) -> str:
    return ". ".join([f"Baked {bake.plan}", *bake.report])


@persistent
def _abort(*_: object) -> None:
    """Abort the running bake. The handlers stay registered, since Blender may be iterating over them."""
    if RunningBake.current:
        RunningBake.current.was_aborted = True
        RunningBake.current.steps.close()


class RTS_OT_bake(ReportingOperator):
    """Bake the current take to ordinary animation, on copies of the units"""

    bl_idname = "rts.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    seconds: FloatProperty(
        name="Seconds",
        description="How much to bake. At 0, as the Bake panel says",
        min=0,
        max=10**6,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, not RunningBake.current, "A bake is under way") and in_playable_mode(cls, context)

    @classmethod
    def unregister(cls) -> None:
        if RunningBake.current:
            RunningBake.current.end()

    def run(self, context: Context) -> None:
        bake, manager = self._begin(context), context.window_manager
        manager.progress_begin(0, 1)
        try:
            with closing(bake.steps()) as steps:
                for share in steps:
                    manager.progress_update(share)
        finally:
            manager.progress_end()
        self.report({"INFO"}, _outcome(bake))

    def invoke(self, context: Context, _event: Event) -> Any:
        try:
            self._baking = RunningBake(context, self._begin(context))
        except Problem as problem:
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: Context, event: Event) -> Any:
        """Work on timer events, and swallow all others, so that the scene stays as the bake has read it."""
        baking = self._baking
        if event.type == "ESC" or baking.was_aborted:
            return self._end("INFO", "Bake cancelled. Nothing has changed")
        try:
            if event.type == "TIMER":
                baking.work()
        except StopIteration:
            self._end("INFO", _outcome(baking.bake))
            return {"FINISHED"}
        except Problem as problem:
            return self._end("ERROR", str(problem))
        except ReferenceError:
            return self._end("ERROR", "Bake: something was deleted meanwhile. Bake again")
        except BaseException:
            baking.end()
            raise
        return {"RUNNING_MODAL"}

    def cancel(self, _context: Context) -> None:
        self._baking.end()

    def _begin(self, context: Context) -> Bake:
        session.stop()
        bake = Bake(context.scene, context.view_layer, self.seconds)
        self.report({"INFO"}, f"Baking {bake.plan}")
        return bake

    def _end(self, level: Literal["INFO", "ERROR"], text: str) -> set[str]:
        self._baking.end()
        self.report({level}, text)
        return {"CANCELLED"}


class RTS_OT_remove_bake(OnCurrentTake):
    """Delete the current take's baked copies, and the scene that shows them. Your changes are kept"""

    bl_idname = "rts.remove_bake"
    bl_label = "Delete Bake"

    def run(self, context: Context) -> None:
        if kept := remove_bake(context.scene, takes.require_take(context.scene)):
            self.report({"INFO"}, ". ".join(kept))


class RTS_OT_show_scene(ReportingOperator):
    """Switch between the authored scene and the one that shows a bake alone, ready to render"""

    bl_idname = "rts.show_scene"
    bl_label = "Show Scene"
    bl_options = {"UNDO", "INTERNAL"}

    uid: IntProperty()

    def run(self, context: Context) -> None:
        session.stop()
        shown = next(scene for scene in bpy.data.scenes if scene.session_uid == self.uid)
        for take in context.scene.rts.takes:
            if take.baked_scene == shown and shown.is_editable:
                prepare_to_show(take)
        context.window.scene = shown


CLASSES = (RTS_OT_bake, RTS_OT_remove_bake, RTS_OT_show_scene)
