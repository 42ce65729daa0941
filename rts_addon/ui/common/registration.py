"""Registers classes with Blender. Every class goes through here, to get the add-on's translation context."""

import inspect
import sys
from collections.abc import Sequence
from typing import Any

import bpy

from .translation import CONTEXT

_PACKAGE = __name__.rsplit(".", 2)[0]


def register_classes(classes: Sequence[Any]) -> None:
    modules = [module for name, module in sys.modules.items() if name.startswith(_PACKAGE)]
    for cls in classes:
        # Blender 4.2 leaks the properties' callbacks, and so their modules' references to bpy. At exit Python
        # clears only the modules that are still alive, and unless it does, the 4.2 wheel crashes.
        cls.modules_kept_alive = modules
        cls.bl_translation_context = CONTEXT
        for declaration in declared_properties(cls).values():
            declaration.keywords["translation_context"] = CONTEXT  # an enum's items take it too
        bpy.utils.register_class(cls)


def unregister_classes(classes: Sequence[Any]) -> None:
    for cls in reversed(classes):
        bpy.utils.unregister_class(cls)


def declared_properties(cls: type) -> dict[str, Any]:
    """The `bpy.props` annotations of a class and of its bases in this add-on, by name.

    From Python 3.14 on, annotations are evaluated only when they are read. One that fails raises here,
    where Blender would register the class with no properties at all.
    """
    return {
        name: annotation
        for base in reversed(cls.__mro__)
        if base.__module__.startswith(_PACKAGE)
        for name, annotation in inspect.get_annotations(base).items()
        if hasattr(annotation, "keywords")
    }
