"""Finds the parts of an object that a take still shows, though an edit during play hid or deleted it."""

import bpy

from ..blender.hierarchy import Hierarchy, Part
from ..blender.render_mask import hidden_in_renders
from .scene_scan import SceneScan


def parts_in_take(scan: SceneScan, obj: bpy.types.Object) -> list[Part]:
    """The parts of a unit or a piece of scenery, also if an edit of the take has hidden or deleted it."""
    if obj in scan.hierarchy.objects:
        parts = scan.parts(obj)
        if any(part.shown and part.obj.type != "EMPTY" for part in parts):
            return parts
    return Hierarchy([obj, *obj.children_recursive]).parts(obj, _AsRendered())  # type: ignore[arg-type]


class _AsRendered:
    """Visibility for objects that no view layer shows."""

    def shows(self, obj: bpy.types.Object) -> bool:
        return not hidden_in_renders(obj)

    renders = shows
