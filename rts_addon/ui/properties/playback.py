"""How a play is shown and steered."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...core.movement.formations import FORMATIONS
from .setting import setting


class RTSOverlays(bpy.types.PropertyGroup):
    roles: setting(BoolProperty, "Roles", "Show each object's role and radius while authoring", default=True)
    health: setting(
        BoolProperty, "Health Bars", "Show the health of selected and wounded units", default=True
    )
    numbers: setting(BoolProperty, "Damage Numbers", "Show every change of health and stock", default=True)
    mesh: setting(BoolProperty, "Navigation Mesh", "Show where units can walk")
    paths: setting(BoolProperty, "Paths", "Show the way that each unit has left to go")
    slots: setting(BoolProperty, "Formation Slots", "Show where each unit is going to stand")
    separation: setting(BoolProperty, "Separation", "Show how each unit is pushed by its neighbours")
    steering: setting(BoolProperty, "Steering", "Show where each unit steers")


class RTSPlayback(bpy.types.PropertyGroup):
    """No file keeps these."""

    speed: FloatProperty(
        name="Speed", description="How fast game time runs", default=1, min=0.05, max=16, soft_max=4
    )
    formation: EnumProperty(
        name="Formation",
        description="The formation of the next move",
        items=[(name, name.title(), f"Stand in a {name}") for name in FORMATIONS],
    )


CLASSES = (RTSOverlays, RTSPlayback)
