"""The Listen operator, and what voice shows in the Hands-free panel, the viewport and the bar."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..common.operator import needs
from ..common.panel import paragraph
from ..play import session
from ..play.buttons import FIXED_ROW, Button
from ..play.polls import is_a_game
from . import listening
from .settings import download_note


class RTS_OT_listen(bpy.types.Operator):
    """Turn the microphone on or off for spoken orders. It goes off when the preview ends"""

    bl_idname = "rts.listen"
    bl_label = "Listen"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return is_a_game(cls) and needs(cls, not bpy.app.background, "Listening needs a window")

    @classmethod
    def description(cls, _context: Context, _properties: object) -> str:
        return f"{cls.__doc__}. {download_note()}"

    def execute(self, _context: Context) -> Any:
        listening.toggle(session.required_game())
        return {"CANCELLED"} if listening.failure else {"FINISHED"}


def banner() -> tuple[str, bool]:
    if listening.status() != listening.LOADING:
        return listening.status(), True
    download = ". The first start downloads the model" if bpy.app.online_access else ""
    return f"Voice: Loading{download}", False


def draw_switch(layout: UILayout) -> None:
    is_on = bool(listening.status())
    layout.operator(RTS_OT_listen.bl_idname, icon="REC" if is_on else "RADIOBUT_OFF", depress=is_on)


def draw_notes(context: Context, layout: UILayout) -> None:
    if listening.status() == listening.LOADING:
        paragraph(context, layout, f"Loading. {download_note()}.")
    elif listening.failure:
        box = layout.box()
        box.alert = True
        paragraph(context, box, listening.failure)


def gaze_button() -> Button:
    return Button(
        "Listen",
        "gaze:listen",
        listening.toggle,
        glyph="listen",
        tip="Turn spoken orders on or off",
        lit=bool(listening.status()),
        section=FIXED_ROW,
        disarms=False,
    )
