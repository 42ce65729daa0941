"""The preferences of gaze."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import UILayout

from ..common.preferences import Section
from ..common.unsaved_preferences import note_change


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


def _draw_gaze(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "use")
    draw_dwell(layout, settings)


def draw_dwell(layout: UILayout, settings: Any) -> None:
    column = layout.column()
    column.active = settings.use
    column.prop(settings, "seconds")
    column.prop(settings, "reach")


GAZE = Section("gaze", "Gaze", RTSGazeSettings, _draw_gaze)
