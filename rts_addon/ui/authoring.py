"""The operators and panels with which a level is set up."""

import bpy

from .operators import authoring
from .panels import settings, tags, unit_type

_CLASSES = tuple(cls for module in (authoring, tags, unit_type, settings) for cls in module.CLASSES)

register, unregister = bpy.utils.register_classes_factory(_CLASSES)
