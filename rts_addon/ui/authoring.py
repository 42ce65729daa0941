"""The operators and panels with which a level is set up."""

from . import collection_tags
from .operators import army as army_operators
from .operators import authoring, set_up
from .operators import demo as demo_operators
from .operators import presets as preset_operators
from .operators import rules as rule_operators
from .panels import army, demo, detail, presets, research, rules, scattered, settings, tags, unit_type
from .registration import register_classes, unregister_classes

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


def register() -> None:
    register_classes(_CLASSES)
    collection_tags.register()


def unregister() -> None:
    collection_tags.unregister()
    unregister_classes(_CLASSES)
