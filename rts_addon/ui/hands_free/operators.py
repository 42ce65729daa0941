"""The operator that gives a typed order."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from ..play import session
from ..play.polls import is_playing
from . import command_line


class RTS_OT_command(bpy.types.Operator):
    """Give the running preview an order in words"""

    bl_idname = "rts.command"
    bl_label = "Type an Order"

    text: StringProperty(name="Order", description="The sentence", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_playing(cls)

    def invoke(self, context: Context, _event: Event) -> Any:
        running = session.game()
        if self.text or not running:
            return self.execute(context)
        command_line.begin(running)
        return {"FINISHED"}

    def execute(self, _context: Context) -> Any:
        """A refusal is an answer and no error, so a script gets CANCELLED and no exception."""
        if not (running := session.game()):
            self.report({"WARNING"}, "An audition takes no orders")
            return {"CANCELLED"}
        with session.guard(self):
            reply = command_line.enter(running, self.text)
            self.report({"WARNING" if reply.refused else "INFO"}, reply.answer)
            return {"CANCELLED"} if reply.refused else {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (RTS_OT_command,)
