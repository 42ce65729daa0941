"""The animator's tools: the editor of states and transitions, Audition, the state graph and Rig Check."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from ..common.registration import register_classes, unregister_classes
from . import (
    action_picker,
    audition,
    drawing,
    editing,
    operators,
    panels,
    rig_check_panel,
    skills,
    transitions,
    view,
)

_FIRST = view, operators, editing, action_picker, skills, panels, audition
# Sub-panels show in the order in which they are registered.
_CLASSES = (
    *(cls for module in _FIRST for cls in module.CLASSES),
    *panels.SUB_PANELS,
    *transitions.CLASSES,
    *rig_check_panel.CLASSES,
)
_MANAGER: Any = bpy.types.WindowManager


def register() -> None:
    register_classes(_CLASSES)
    _MANAGER.rts_animation = PointerProperty(type=view.RTSAnimationView)
    drawing.register()


def unregister() -> None:
    drawing.unregister()
    del _MANAGER.rts_animation
    unregister_classes(_CLASSES)
