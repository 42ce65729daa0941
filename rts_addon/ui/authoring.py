"""The operators and panels with which a level is set up."""

import bpy

from . import collection_tags
from .operators import army as army_operators
from .operators import authoring, set_up
from .operators import demo as demo_operators
from .operators import presets as preset_operators
from .operators import rules as rule_operators
from .panels import army, demo, detail, presets, research, rules, scattered, settings, tags, unit_type

_MODULES = (
    authoring,
    set_up,
    rule_operators,
    preset_operators,
    army_operators,
    demo_operators,
    demo,
    presets,
    tags,
    scattered,
    army,
    unit_type,
    rules,
    research,
    settings,
    detail,
)
_CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    collection_tags.register()


def unregister() -> None:
    collection_tags.unregister()
    _unregister_classes()
