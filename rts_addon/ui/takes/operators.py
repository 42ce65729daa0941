"""The operators that add, duplicate and delete takes."""

from bpy.props import IntProperty
from bpy.types import Context

from ...bridge.baking.baked_scene import remove_bake
from ...bridge.takes import takes, trials
from ..common.operator import ReportingOperator, needs
from ..play.polls import OnEditableScene, is_editable
from . import add_order, order_operators


class OnCurrentTake(ReportingOperator):
    """The base of the operators that need a current take in an editable scene."""

    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_editable(cls, context) and needs(cls, takes.current_take(context.scene), "There is no take")


class RTS_OT_new_take(OnEditableScene):
    """Add a take with no orders, and make it the current one"""

    bl_idname = "rts.new_take"
    bl_label = "New Take"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        takes.new_take(context.scene)


class RTS_OT_remove_take(OnCurrentTake):
    """Delete the current take, and its bake"""

    bl_idname = "rts.remove_take"
    bl_label = "Delete Take"

    def run(self, context: Context) -> None:
        settings = context.scene.rts
        if kept := remove_bake(context.scene, takes.require_take(context.scene)):
            self.report({"INFO"}, ". ".join(kept))
        settings.takes.remove(settings.take_index)
        settings.take_index = min(settings.take_index, len(settings.takes) - 1)


class RTS_OT_duplicate_take(OnCurrentTake):
    """Add a copy of the current take, without its bake, and make that the current one"""

    bl_idname = "rts.duplicate_take"
    bl_label = "Duplicate Take"

    def run(self, context: Context) -> None:
        take = takes.require_take(context.scene)
        takes.copy_take(take, f"{take.name} Copy")


class RTS_OT_keep_take(OnCurrentTake):
    """Keep this trial in the list. Naming or baking it does the same"""

    bl_idname = "rts.keep_take"
    bl_label = "Keep Take"

    index: IntProperty(name="Take", description="Its place in the list", min=0, options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        for take in context.scene.rts.takes[self.index : self.index + 1]:
            take.trial_name = ""


class RTS_OT_remove_trials(OnCurrentTake):
    """Delete the earlier trials. The latest, and every take that you named, pinned or baked, stay"""

    bl_idname = "rts.remove_trials"
    bl_label = "Delete Earlier Trials"

    def run(self, context: Context) -> None:
        trials.remove_earlier_trials(context.scene)


class RTS_OT_dismiss_notes(OnCurrentTake):
    """Forget what the import could not carry over"""

    bl_idname = "rts.dismiss_notes"
    bl_label = "Dismiss"

    def run(self, context: Context) -> None:
        takes.require_take(context.scene).notes = ""


CLASSES = (
    RTS_OT_new_take,
    RTS_OT_remove_take,
    RTS_OT_duplicate_take,
    RTS_OT_keep_take,
    RTS_OT_remove_trials,
    RTS_OT_dismiss_notes,
    *add_order.CLASSES,
    *order_operators.CLASSES,
)
