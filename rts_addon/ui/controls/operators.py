"""The transport operators: play, pause, step, seek, take over and stop."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ...bridge.checks.scene_check import LINKED_SCENE, NO_UNITS, is_linked
from ...bridge.keyed.start import at_start
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.takes.takes import current_take, require_take
from ...core.base.clock import TICK_RATE, to_ticks
from ...core.base.problem import Problem
from ..common.redraw import redraw_viewports
from ..play import game_speed, session
from ..play.game_session import GameSession
from ..play.polls import in_playable_mode, is_a_game, is_playing
from . import modal_operator


class RTS_OT_play(bpy.types.Operator):
    """Play the scene as an RTS"""

    bl_idname = "rts.play"
    bl_label = "Play"

    replay: BoolProperty(
        name="Replay", description="Give the current take's orders again", default=True, options={"SKIP_SAVE"}
    )
    paused: BoolProperty(name="Paused", description="Wait at the start", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_playable_mode(cls, context)

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        if properties.paused:
            return "Open the current take paused, to go to any moment of it"
        start = "with the current take's orders" if properties.replay else "with no orders given"
        return f"Play the scene as an RTS, starting {start}. Orders that you give are kept as a new take"

    def execute(self, context: Context) -> Any:
        session.stop_and_settle()
        with at_start(context.scene, context.view_layer):
            result = self._start(context)
        if isinstance(session.current, GameSession):
            session.current.preview.show_keyed_scenery()
        return result

    def _start(self, context: Context) -> Any:
        scan = SceneScan.now(context.scene, context.view_layer)
        if is_linked(context.scene) or not scan.units_and_models:
            self.report({"WARNING"}, str(LINKED_SCENE if is_linked(context.scene) else NO_UNITS))
            return {"CANCELLED"}
        try:
            window = modal_operator.window_to_play_in(context)
        except Problem as problem:
            self.report({"WARNING"}, str(problem))
            return {"CANCELLED"}
        with session.guard(self):
            take = current_take(context.scene) if self.replay else None
            session.start_game(context, scan, take).paused |= self.paused
            modal_operator.begin(window)
        return {"FINISHED"} if session.current else {"CANCELLED"}


class RTS_OT_pause(bpy.types.Operator):
    """Pause or resume the preview"""

    bl_idname = "rts.pause"
    bl_label = "Pause"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_playing(cls)

    def execute(self, _context: Context) -> Any:
        assert session.current
        game_speed.toggle_pause(session.current)
        redraw_viewports()
        return {"FINISHED"}


class RTS_OT_step(bpy.types.Operator):
    """Pause, and go forward or back by single ticks"""

    bl_idname = "rts.step"
    bl_label = "Step"

    ticks: IntProperty(
        name="Ticks",
        description="There are 30 a second. Below 0, it goes back",
        default=1,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_playing(cls)

    def execute(self, _context: Context) -> Any:
        assert session.current
        with session.guard(self):
            session.current.paused = True
            session.current.step(self.ticks)
        return {"FINISHED"} if session.current else {"CANCELLED"}


class RTS_OT_seek(bpy.types.Operator):
    """Pause, and go to this moment of the play"""

    bl_idname = "rts.seek"
    bl_label = "Seek"

    seconds: FloatProperty(
        name="Time",
        description="From the start",
        min=0,
        max=10**6,
        unit="TIME_ABSOLUTE",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_a_game(cls)

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return f"Pause, and go to {f'{properties.seconds:.1f} s' if properties.seconds else 'the start'}"

    def invoke(self, context: Context, _event: Event) -> Any:
        session.required_game().request_seek(to_ticks(self.seconds))
        return {"FINISHED"}

    def execute(self, context: Context) -> Any:
        """Seek at once, since a script expects to be there when this returns."""
        running, manager = session.required_game(), context.window_manager

        def show_progress() -> bool:
            if running.preview.world.tick % TICK_RATE == 0:
                manager.progress_update(running.preview.world.time)
            return True

        manager.progress_begin(0, self.seconds)
        with session.guard(self):
            running.paused = True
            running.seek(to_ticks(self.seconds), show_progress)
        manager.progress_end()
        return {"FINISHED"} if session.current else {"CANCELLED"}


class RTS_OT_take_over(bpy.types.Operator):
    """Go on from here in a new take, without the orders yet to come. The old take stays whole"""

    bl_idname = "rts.take_over"
    bl_label = "Take Over"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_a_game(cls)

    def execute(self, context: Context) -> Any:
        running = session.required_game()
        with session.guard(self):
            running.take_over()
            running.preview.notify(f"Taken over, as {require_take(context.scene).name}")
        return {"FINISHED"} if session.current else {"CANCELLED"}


class RTS_OT_stop(bpy.types.Operator):
    """End the preview. The scene is as you authored it"""

    bl_idname = "rts.stop"
    bl_label = "Stop"

    def execute(self, _context: Context) -> Any:
        session.stop_as_undo_step()
        return {"FINISHED"}


CLASSES = (RTS_OT_play, RTS_OT_pause, RTS_OT_step, RTS_OT_seek, RTS_OT_take_over, RTS_OT_stop)
