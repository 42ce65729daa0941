"""The Rig Check panel, which lists what the last check of the unit type found."""

from bpy.types import Context, UILayout

from ...bridge.blender.change_tracker import changes
from ...core.base.known_names import label_of
from ..common.panel import paragraph, without_subject
from .operators import last_results
from .panels import AnimationSubPanel
from .view import subject_type


class RTS_PT_rig_check(AnimationSubPanel):
    bl_label = "Rig Check"

    def fill(self, context: Context, layout: UILayout) -> None:
        uid = subject_type(context).session_uid
        layout.operator(
            "rts.rig_check", text="Check Again" if uid in last_results else "Check Rig", icon="VIEWZOOM"
        )
        if uid not in last_results:
            return
        column = layout.column()
        column.active = last_results.is_current(uid, changes.revision)  # dimmed once anything has changed
        for problem in last_results[uid]:
            box = column.box()
            if problem.subject:
                button = box.operator("rts.choose_state", text=label_of(problem.subject), icon="ERROR")
                button.name = problem.subject
            paragraph(context, box, without_subject(problem))
        if not last_results[uid]:
            column.label(text="Nothing to put right", icon="CHECKMARK")


CLASSES = (RTS_PT_rig_check,)
