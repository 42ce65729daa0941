"""Baking a take."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty

from ...bridge import bake, takes
from ...bridge.baked_scene import remove_bake
from .. import controls, session
from . import ReportingOperator, needs
from .takes import OnCurrentTake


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
        return needs(cls, context.mode in controls.PLAYABLE_MODES, "Switch to Object Mode or Pose Mode first")

    def run(self, context: Any) -> None:
        session.stop()
        manager = context.window_manager
        manager.progress_begin(0, 1)
        try:
            frames = bake.bake(context.scene, context.view_layer, self.seconds, manager.progress_update)
        finally:
            manager.progress_end()
        self.report({"INFO"}, f"Baked {frames} frames")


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
