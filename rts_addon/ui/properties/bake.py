"""A take's bake, as it is stored."""

import bpy
from bpy.props import PointerProperty


class BakeSettings:
    """Mixed into the take."""

    bake: PointerProperty(type=bpy.types.Collection)
    scenery: PointerProperty(type=bpy.types.Collection)
    baked_scene: PointerProperty(type=bpy.types.Scene)
