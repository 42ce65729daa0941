"""The preferences of voice and gaze."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import UILayout

from ..common.preferences import Section
from ..common.unsaved_preferences import note_change


class RTSVoiceSettings(bpy.types.PropertyGroup):
    """The speech recogniser's section of the preferences."""

    program: StringProperty(
        name="Program",
        description="The rts program of the pip package with its voice extra: its path, or a command line",
        default="rts",
        subtype="FILE_PATH",
        update=note_change,
    )
    model: StringProperty(
        name="Model",
        description="A Whisper model's Hugging Face name, or its folder. "
        "openai/whisper-base answers sooner than the default, and mishears more",
        update=note_change,
    )
    device: StringProperty(
        name="Microphone",
        description="Its name, or its number in `python -m sounddevice`",
        update=note_change,
    )


class RTSGazeSettings(bpy.types.PropertyGroup):
    """Dwell selection's section of the preferences."""

    use: BoolProperty(
        name="Gaze",
        description="During play, resting the pointer on something selects, orders or presses it. "
        "For eye trackers that move the pointer",
        update=note_change,
    )
    seconds: FloatProperty(
        name="Dwell Time",
        description="How long a look has to last",
        default=0.8,
        min=0.3,
        max=10,
        soft_max=3,
        subtype="TIME_ABSOLUTE",
        update=note_change,
    )
    reach: IntProperty(
        name="Snap Distance",
        description="How far the gaze snaps to a unit, Job Factory or button. "
        "Make it about three times the tracker's jitter",
        default=40,
        min=5,
        max=300,
        soft_max=120,
        subtype="PIXEL",
        update=note_change,
    )


def _draw_voice(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "program")
    layout.prop(settings, "model", placeholder="openai/whisper-small")
    layout.prop(settings, "device", placeholder="The system's default")
    layout.label(text='For the program, run pip install ".[voice]" in the folder of RTS Preview', icon="INFO")
    layout.label(text=download_note(), icon="BLANK1")


def _draw_gaze(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "use")
    draw_dwell(layout, settings)


def draw_dwell(layout: UILayout, settings: Any) -> None:
    column = layout.column()
    column.active = settings.use
    column.prop(settings, "seconds")
    column.prop(settings, "reach")


def download_note() -> str:
    if bpy.app.online_access:
        return "The first start downloads the model (970 MB for the default)"
    return "Online access is off, so the model has to be on this computer already"


VOICE = Section("voice", "Voice", RTSVoiceSettings, _draw_voice)
GAZE = Section("gaze", "Gaze", RTSGazeSettings, _draw_gaze)
