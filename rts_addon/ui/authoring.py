"""The operators and panels with which a level is set up."""

import bpy

from .operators import army as army_operators
from .operators import authoring
from .operators import presets as preset_operators
from .operators import rules as rule_operators
from .panels import army, detail, presets, research, rules, settings, tags, unit_type

_MODULES = (
    authoring,
    rule_operators,
    preset_operators,
    army_operators,
    presets,
    tags,
    army,
    unit_type,
    rules,
    research,
    settings,
    detail,
)
_CLASSES = tuple(cls for module in _MODULES for cls in module.CLASSES)

register, unregister = bpy.utils.register_classes_factory(_CLASSES)
