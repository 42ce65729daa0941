"""The property groups of a demo scene."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, PointerProperty, StringProperty

from .common.live_property import setting


class RTSHint(bpy.types.PropertyGroup):
    """A line of text that a demo shows from a given game time on"""

    time: FloatProperty(description="From when it shows, in the game's seconds. If negative, before Play")
    text: StringProperty()


class RTSDemo(bpy.types.PropertyGroup):
    """A demo scene's hints, and the view to restore when the demo is removed"""

    is_demo: BoolProperty()
    hints: CollectionProperty(type=RTSHint)
    show_hints: setting(BoolProperty, "Hints", "Show what to try, in the viewport", default=True)
    home: PointerProperty(type=bpy.types.Scene, description="The scene from which it was added")
    kept_view: StringProperty(description="Where the viewports looked before it was added, as JSON")
    kept_look: StringProperty(description="How they were shaded before Game Look, as JSON")


CLASSES = (RTSHint, RTSDemo)
