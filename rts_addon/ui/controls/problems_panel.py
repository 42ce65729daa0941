"""The Problems panel, which is one line with a count until it is opened, and its operators."""

from bpy.props import StringProperty
from bpy.types import Context, UILayout

from ...bridge.checks import problem_list
from ...bridge.checks.problem_list import ProblemGroup
from ..common import scene_summary
from ..common.panel import SidebarPanel, paragraph, without_subject
from ..common.translation import own_layout
from ..play import session
from ..play.polls import OnEditableScene

MOST_SHOWN = 4  # groups under one heading


class RTS_OT_dismiss_problems(OnEditableScene):
    """Take this out of the list. It comes back if it changes, or with Show Dismissed"""

    bl_idname = "rts.dismiss_problems"
    bl_label = "Dismiss"
    bl_options = {"UNDO", "INTERNAL"}

    problem_keys: StringProperty(name="Problems", description="Which to dismiss", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        problem_list.dismiss(context.scene, self.problem_keys)


class RTS_OT_show_dismissed(OnEditableScene):
    """List the problems that were dismissed again"""

    bl_idname = "rts.show_dismissed"
    bl_label = "Show Dismissed"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        context.scene.rts.dismissed_problems = ""


class RTS_PT_problems(SidebarPanel):
    bl_label = ""
    bl_parent_id = "RTS_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context) or session.game():
            return False
        summary = scene_summary.view(context)
        return bool(summary.markings) and any(summary.problems.values())

    def draw_header(self, context: Context) -> None:
        count = sum(map(_count, _open_problems(context).values()))
        text = f"{count} Problem{'' if count == 1 else 's'}" if count else "Problems Dismissed"
        own_layout(self.layout).label(text=text, icon="ERROR" if count else "CHECKMARK")

    def fill(self, context: Context, layout: UILayout) -> None:
        listed = _open_problems(context)
        for heading, groups in listed.items():
            row = layout.row()
            row.label(text=f"{heading} ({_count(groups)})")
            _dismiss_button(row, groups, "Dismiss All")
            for group in groups[:MOST_SHOWN]:
                _draw_group(context, layout.box().column(align=True), group)
            if len(groups) > MOST_SHOWN:
                layout.label(text=f"And {_count(groups[MOST_SHOWN:])} more")
        total = sum(map(len, scene_summary.view(context).problems.values()))
        if dismissed := total - sum(map(_count, listed.values())):
            layout.operator(RTS_OT_show_dismissed.bl_idname, text=f"Show {dismissed} Dismissed")


def _open_problems(context: Context) -> dict[str, list[ProblemGroup]]:
    return problem_list.open_problems(context.scene, scene_summary.view(context).problems)


def _count(groups: list[ProblemGroup]) -> int:
    return sum(len(group.problems) for group in groups)


def _draw_group(context: Context, layout: UILayout, group: ProblemGroup) -> None:
    first, others = group.problems[0], len(group.problems) - 1
    title, row = f"{first.subject} and {others} more" if others else first.subject, layout.row(align=True)
    if first.subject in context.view_layer.objects:
        row.operator("rts.select_subject", text=title, translate=False).name = first.subject
    elif title:
        row.label(text=title, translate=False)
    else:
        paragraph(context, row, str(first))
    _dismiss_button(row, [group])
    if title:
        paragraph(context, layout, without_subject(first))


def _dismiss_button(layout: UILayout, groups: list[ProblemGroup], text: str = "") -> None:
    if keys := " ".join(group.keys for group in groups if not group.stops_play):
        row = layout.row()
        row.alignment = "RIGHT"
        button = row.operator(RTS_OT_dismiss_problems.bl_idname, text=text, icon="X", emboss=False)
        button.problem_keys = keys


CLASSES = (RTS_OT_dismiss_problems, RTS_OT_show_dismissed, RTS_PT_problems)
