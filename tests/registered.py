"""Compares what the installed add-on declares with what Blender registered, in a wheel or a real Blender."""

import ast
import inspect
import sys

import bpy
from bl_ext.user_default import rts_preview
from bl_ext.user_default.rts_preview.ui.common.translation import CONTEXT


def registered_classes():
    found, pending = set(), [bpy.types.bpy_struct]
    while pending:
        found |= (subclasses := set(pending.pop().__subclasses__()))
        pending += subclasses
    return [cls for cls in found if _is_ours(cls) and "bl_rna" in vars(cls) and cls.is_registered]


def _is_ours(cls):
    return cls.__module__.startswith(rts_preview.__name__)


def _declared(cls):
    """From the source, since it is Python's evaluation of the annotations that may go wrong."""
    return {
        line.target.id
        for base in filter(_is_ours, cls.__mro__)
        for node in ast.parse(inspect.getsource(sys.modules[base.__module__])).body
        if isinstance(node, ast.ClassDef) and node.name == base.__name__
        for line in node.body
        if isinstance(line, ast.AnnAssign) and isinstance(line.annotation, ast.Call)
    }


def check_registration():
    classes, count = registered_classes(), 0
    for cls in classes:
        rna = cls.bl_rna
        if issubclass(cls, bpy.types.Operator):
            rna = getattr(bpy.ops.rts, cls.bl_idname.removeprefix("rts.")).get_rna_type()
        if issubclass(cls, bpy.types.Operator | bpy.types.Panel | bpy.types.Menu):
            assert rna.translation_context == CONTEXT, cls
        own = {prop.identifier: prop.translation_context for prop in rna.properties}  # after the inherited
        for name in _declared(cls):
            assert own.get(name) == CONTEXT, (cls, name)
            count += 1
    assert len(classes) > 100 and count > 200
