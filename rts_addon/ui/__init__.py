"""Properties, operators, panels and overlays."""

from ..bridge.armies import pose_cache
from . import (
    animation,
    authoring,
    autosave,
    camera,
    controls,
    handlers,
    hands_free,
    keys,
    overlay,
    preferences,
    properties,
    session,
    shield,
)
from .hands_free.settings import GAZE, VOICE
from .operators import bake, play, scenarios, studies, takes
from .panels import bake as bake_panels
from .panels import inspectors, main, overlays
from .panels import studies as study_panels
from .panels import takes as take_panels
from .registration import register_classes, unregister_classes

_MODULES = (
    play,
    studies,
    takes,
    scenarios,
    bake,
    keys,
    controls,
    shield,
    main,
    study_panels,
    inspectors,
    take_panels,
    bake_panels,
    overlays,
    hands_free,
)
_SECTIONS = (camera.SECTION, keys.SECTION, VOICE, GAZE)  # of the preferences
_CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)


def register() -> None:
    preferences.register(_SECTIONS)
    properties.register()
    register_classes(_CLASSES)
    authoring.register()
    animation.register()
    hands_free.register()
    shield.add_keymap()
    scenarios.add_to_menus()
    handlers.register()
    overlay.register()


def unregister() -> None:
    hands_free.unregister()
    session.stop()
    pose_cache.cache.clear()
    controls.remove_timers()
    autosave.forget()
    shield.remove_keymap()
    overlay.unregister()
    handlers.unregister()
    scenarios.remove_from_menus()
    animation.unregister()
    authoring.unregister()
    unregister_classes(_CLASSES)
    properties.unregister()
    preferences.unregister(_SECTIONS)
