"""The properties that make a Landscape object or a material a road, mud or no-go."""

import bpy
from bpy.props import EnumProperty, FloatProperty

from ...bridge.scene.landscape import USUAL_SPEEDS
from ...core.navigation.geometry.level import MAX_SPEED_FACTOR
from .live_property import numbered, setting

GROUNDS = numbered(
    ("DEFAULT", "Default", "A material is like the object that has it, and an object is plain"),
    ("PLAIN", "Plain", "Units walk on it at their own speed"),
    ("ROAD", "Road", "Units walk faster on it, and make a detour to use it"),
    ("MUD", "Mud", "Units walk slower on it, and go round if that is quicker"),
    ("NO_GO", "No-Go", "Units never walk on it"),
)


class GroundSettings:
    """The properties that an object's tag and a material share."""

    ground: setting(
        EnumProperty,
        "Ground",
        "What kind of ground it is, as part of the landscape. A material's wins over its object's",
        items=GROUNDS,
    )
    speed_factor: setting(
        FloatProperty,
        "Speed Factor",
        "Multiplies the speed of the units on it. "
        f"At 0 it is {USUAL_SPEEDS['ROAD']:g} for a road and {USUAL_SPEEDS['MUD']:g} for mud",
        min=0,
        max=MAX_SPEED_FACTOR,
        soft_max=3,
    )


class RTSGround(GroundSettings, bpy.types.PropertyGroup):
    """`Material.rts`: the kind of ground that the landscape's faces with this material are"""


CLASSES = (RTSGround,)
