"""The property group of a scene's level of detail."""

import bpy
from bpy.props import EnumProperty, IntProperty

from ...bridge.armies.level_of_detail import MOST_RIGS, USUAL_BUDGET
from .common.live_property import numbered, setting

MODES = numbered(
    (
        "AUTO",
        "Automatic",
        "Real rigs for the selected and nearest units of an army, and instances for the rest",
    ),
    ("RIGS", "Rigs", f"Every unit is a real rig. Armies can then have {MOST_RIGS:,} units in all"),
    ("INSTANCES", "Instances", "Every unit is an instance of a cached pose, without cross-fades"),
)


class RTSDetail(bpy.types.PropertyGroup):
    """Which units a preview shows as real rigs, and which as instances"""

    mode: setting(EnumProperty, "Show As", "What stands for the units in a play", items=MODES)
    budget: setting(
        IntProperty,
        "Rig Budget",
        "How many units of the armies are real rigs at a time. Each costs about a thousand instances",
        default=USUAL_BUDGET,
        min=0,
        max=MOST_RIGS,
        soft_max=100,
    )


CLASSES = (RTSDetail,)
