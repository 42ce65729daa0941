"""The animator's tools."""

import bpy

from . import operators, panels

_CLASSES = (*operators.CLASSES, *panels.CLASSES)

register, unregister = bpy.utils.register_classes_factory(_CLASSES)
