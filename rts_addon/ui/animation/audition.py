"""The Audition panel and its operators, which try states and transitions on one rig."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Object, UILayout

from ...bridge.protocols import UnitTypeProperties
from ...bridge.rig.hit_marker import hit_marker
from ...bridge.rig.spare_rigs import hide, spare_rigs
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.storage.wiring import read_transition, states_of
from ...core.base.known_names import label_of, require_known
from ...core.base.problem import Problem
from ...core.scenario.animation.states import Transition
from ..common.operator import ReportingOperator, needs
from ..common.panel import paragraph
from ..common.redraw import redraw_viewports
from ..controls import modal_operator
from ..play import session
from ..play.panel_subject import subject_unit
from ..play.polls import in_playable_mode
from .panels import AnimationSubPanel
from .view import active, audition, selected_type, subject_type


class RTS_OT_audition(bpy.types.Operator):
    """Try a state or a transition on this rig alone, with no level and no orders"""

    bl_idname = "rts.audition"
    bl_label = "Audition"

    state: StringProperty(
        name="State", description="The state to go to", default="idle", options={"SKIP_SAVE"}
    )
    transition: IntProperty(
        name="Transition",
        description="The place in the list of a transition to try instead",
        default=-1,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        what = "this transition" if properties.transition >= 0 else label_of(properties.state)
        return f"Try {what} on this rig alone, with no level and no orders"

    @classmethod
    def poll(cls, context: Context) -> bool:
        unit_type = selected_type(context)
        is_selected = unit_type and unit_type == subject_type(context)
        return in_playable_mode(cls, context) and needs(cls, is_selected, "Select a unit first")

    def invoke(self, context: Context, _event: Event) -> Any:
        """A paused swing stays paused, so that it can be stunned at any frame. One tick shows the press."""
        result = self.execute(context)
        if "FINISHED" in result and session.current and session.current.paused:
            with session.guard(self):
                session.current.step(1)
        return result

    def execute(self, context: Context) -> Any:
        unit = subject_unit(context)
        try:
            transition = self._validate(unit.rts.unit_type)
            if not (running := audition()) or running.uid != unit.session_uid:
                self._start(context, unit)
            with session.guard(self):
                if running := audition():
                    running.take_in_edits()
            if not (running := audition()) or not session.current:
                return {"CANCELLED"}
            if transition:
                running.driver.try_transition(transition)
            else:
                running.driver.try_state(self.state)
        except Problem as problem:
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        running.driver.pace = context.window_manager.rts_animation.pace
        if running.treadmill.kind != (ground := context.window_manager.rts_animation.ground):
            running.choose_ground(ground)
            running.show()
        session.current.paused |= bpy.app.background
        redraw_viewports()
        return {"FINISHED"}

    def _validate(self, unit_type: UnitTypeProperties) -> Transition | None:
        if self.transition < 0:
            require_known("Audition", self.state, states_of(unit_type), "state")
            return None
        if not (stored := active(unit_type.transitions, self.transition)):
            raise Problem(unit_type.name, f"has no transition {self.transition}", "Choose one from its list")
        return read_transition(stored, states_of(unit_type))

    def _start(self, context: Context, unit: Object) -> None:
        session.stop_as_undo_step()
        window = modal_operator.window_to_play_in(context)
        scan = SceneScan.now(context.scene, context.view_layer)
        scan.bring_into_play([unit.session_uid])
        scan.scene_units = [scene_unit for scene_unit in scan.scene_units if scene_unit.obj == unit]
        if not scan.scene_units:
            raise Problem(unit.name, "is hidden", "Unhide it first")
        with session.guard(self):
            session.start_audition(context, scan)
            modal_operator.begin(window)


class RTS_OT_hide_spare_rigs(ReportingOperator):
    """Hide them here and in renders. Deleting them would lose those of their actions that are not wired"""

    bl_idname = "rts.hide_spare_rigs"
    bl_label = "Hide Spare Rigs"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs(cls, subject_unit(context), "Select a unit first")

    def run(self, context: Context) -> None:
        hide(spare_rigs(subject_unit(context), context.view_layer), context.view_layer)


class RTS_PT_audition(AnimationSubPanel):
    """The controls of a running audition, which the buttons in the list of states start."""

    bl_label = "Audition"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(audition())

    def fill(self, context: Context, layout: UILayout) -> None:
        _transport(context, layout)
        if spares := spare_rigs(subject_unit(context), context.view_layer):
            box, many = layout.box(), len(spares) > 1
            others = f"{len(spares)} untagged rigs stand" if many else "An untagged rig stands"
            paragraph(context, box, f"{others} inside this one.")
            box.operator("rts.hide_spare_rigs", text="Hide Them" if many else "Hide It", icon="HIDE_ON")


def _transport(context: Context, layout: UILayout) -> None:
    running, column = audition(), layout.column(align=True)
    column.use_property_split = False
    paused, row = bool(running and session.current and session.current.paused), column.row(align=True)
    row.operator("rts.pause", text="Resume" if paused else "Pause", icon="PLAY" if paused else "PAUSE")
    row.operator("rts.step", text="", icon="FRAME_NEXT").ticks = 1
    row.operator("rts.stop", icon="SNAP_FACE")
    row = column.row(align=True)
    row.prop(context.window_manager.rts, "speed")
    row.prop(context.window_manager.rts_animation, "pace")
    column.prop(context.window_manager.rts_animation, "ground", text="")
    text, is_marked = "Mark Hit Here", False
    if running and paused and (clip := running.shown_clip()) and clip.has_a_hit:
        marker = hit_marker(clip.action)
        is_marked = marker is not None and marker.frame == clip.frame
        text = f"{'Hits' if is_marked else 'Mark Hit'} at Frame {clip.frame}"
    column.operator("rts.mark_hit_here", text=text, icon="PMARKER_ACT", depress=is_marked)


CLASSES = (RTS_OT_audition, RTS_OT_hide_spare_rigs, RTS_PT_audition)
