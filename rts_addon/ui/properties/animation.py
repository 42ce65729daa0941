"""A unit type's animation, as it is stored."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, PointerProperty, StringProperty

from .setting import note_edit, setting


def _remember_action(wire: Any, context: Any) -> None:
    wire.action_name = wire.action.name if wire.action else ""
    note_edit(wire, context)


class RTSWire(bpy.types.PropertyGroup):
    """Its name is the state's."""

    action: setting(
        PointerProperty,
        "Action",
        "What the rig plays in this state",
        type=bpy.types.Action,
        update=_remember_action,
    )
    action_name: StringProperty(description="Kept to name the action if it is deleted")


class AnimationSettings:
    """Mixed into the unit type."""

    forward: setting(
        EnumProperty,
        "Forward",
        "The way that the model faces when it is not turned",
        items=[
            (axis, axis, f"It faces {axis}", number) for number, axis in enumerate(("-Y", "Y", "X", "-X"))
        ],
    )
    wiring: CollectionProperty(type=RTSWire)


CLASSES = (RTSWire,)
