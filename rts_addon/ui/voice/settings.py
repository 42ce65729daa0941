"""The preferences of voice."""

from typing import Any

import bpy
from bpy.props import StringProperty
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


def _draw_voice(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "program")
    layout.prop(settings, "model", placeholder="openai/whisper-small")
    layout.prop(settings, "device", placeholder="The system's default")
    layout.label(text='For the program, run pip install ".[voice]" in the folder of RTS Preview', icon="INFO")
    layout.label(text=download_note(), icon="BLANK1")


def download_note() -> str:
    if bpy.app.online_access:
        return "The first start downloads the model (970 MB for the default)"
    return "Online access is off, so the model has to be on this computer already"


VOICE = Section("voice", "Voice", RTSVoiceSettings, _draw_voice)
