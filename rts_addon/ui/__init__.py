"""Properties, operators, panels and overlays."""

import bpy

from . import animation, authoring, controls, handlers, overlay, properties, session
from .operators import play, takes
from .panels import main, overlays
from .panels import takes as take_panels

_MODULES = (play, takes, controls, main, take_panels, overlays)
_CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)


def register() -> None:
    properties.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    authoring.register()
    animation.register()
    controls.add_keymap()
    handlers.register()
    overlay.register()


def unregister() -> None:
    session.stop()
    controls.remove_timers()
    controls.remove_keymap()
    overlay.unregister()
    handlers.unregister()
    animation.unregister()
    authoring.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    properties.unregister()
