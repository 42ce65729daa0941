"""Audition: its operator and its buttons."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ...bridge.audition import Audition
from ...bridge.survey import Survey
from ...bridge.wiring import read_transition, states_of, wired_clips
from ...core.animation.states import Transition, label
from ...core.problem import Problem
from ...core.schema import require_known
from .. import controls, session
from ..operators import needs
from ..redraw import redraw_viewports
from ..subject import subject_unit
from ..viewport import viewports
from .panels import OfUnitType
from .view import active, audition, reading, subject_type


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
    def poll(cls, context: Any) -> bool:
        in_mode = needs(
            cls, context.mode in controls.PLAYABLE_MODES, "Switch to Object Mode or Pose Mode first"
        )
        return in_mode and needs(cls, subject_type(context), "Select a unit first")

    def execute(self, context: Any) -> Any:
        unit = subject_unit(context)
        try:
            transition = self._checked(unit.rts.unit_type)
            if not (running := audition()) or running.uid != unit.session_uid:
                self._start(context, unit)
            with session.guard(self):
                if running := audition():
                    running.take_in_edits()
            if not (running := audition()) or not session.current:
                return {"CANCELLED"}
            if transition:
                running.rehearsal.try_transition(transition)
            else:
                running.rehearsal.try_state(self.state)
        except Problem as problem:
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        running.rehearsal.pace = context.window_manager.rts_animation.pace
        session.current.paused = bpy.app.background
        redraw_viewports()
        return {"FINISHED"}

    def _checked(self, unit_type: Any) -> Transition | None:
        if self.transition < 0:
            require_known("Audition", self.state, states_of(unit_type), "state")
            return None
        if not (stored := active(unit_type.transitions, self.transition)):
            raise Problem(unit_type.name, f"has no transition {self.transition}", "Choose one from its list")
        return read_transition(stored, states_of(unit_type))

    def _start(self, context: Any, unit: Any) -> None:
        session.stop_as_undo_step()
        windows = filter(None, (context.window, *context.window_manager.windows))
        window = next((w for w in windows if w.scene == context.scene and viewports(w)), None)
        if not window and not bpy.app.background:
            raise Problem("", "There is nowhere to play", "Open a 3D Viewport first")
        survey = Survey.now(context.scene, context.view_layer)
        survey.actors = [actor for actor in survey.actors if actor.obj == unit]
        if not survey.actors:
            raise Problem(unit.name, "is hidden", "Unhide it first")
        with session.guard(self):
            session.start(context, survey, None, kind=Audition)
            if window and not bpy.app.background:
                if window.screen.is_animation_playing:
                    bpy.ops.screen.animation_cancel(restore_frame=False)
                controls.take_control(window)


class RTS_PT_audition(OfUnitType):
    bl_label = "Audition"
    bl_order = 26

    def fill(self, context: Any, layout: Any) -> None:
        unit_type, now = subject_type(context), reading() if audition() else None
        states, wired = states_of(unit_type), wired_clips(unit_type)
        for is_main in (True, False):
            grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
            for name, state in states.items():
                if (state.machine == "main") == is_main:
                    cell = grid.row(align=True)
                    cell.active = name in wired
                    lit = bool(now and name in now.active)
                    cell.operator("rts.audition", text=label(name), depress=lit, translate=False).state = name
        if audition():
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(context.window_manager.rts_animation, "pace")
            row.operator("rts.stop", icon="SNAP_FACE")


CLASSES = (RTS_OT_audition, RTS_PT_audition)
