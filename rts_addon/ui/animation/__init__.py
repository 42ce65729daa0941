"""The animator's tools."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from . import audition, checking, drawing, editing, operators, panels, skills, transitions, view

_CLASSES = tuple(
    cls
    for module in (view, operators, editing, skills, panels, transitions, checking, audition)
    for cls in module.CLASSES
)
_MANAGER: Any = bpy.types.WindowManager


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    _MANAGER.rts_animation = PointerProperty(type=view.RTSAnimationView)
    drawing.register()


def unregister() -> None:
    drawing.unregister()
    del _MANAGER.rts_animation
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
