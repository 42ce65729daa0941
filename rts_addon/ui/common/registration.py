"""Registers classes with Blender. Every class goes through here, to get the add-on's translation context."""

import inspect
from collections.abc import Sequence
from typing import Any

import bpy

from .translation import CONTEXT

_PACKAGE = __name__.rsplit(".", 2)[0]


def register_classes(classes: Sequence[Any]) -> None:
    for cls in classes:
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
