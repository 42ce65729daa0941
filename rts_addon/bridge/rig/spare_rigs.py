"""Finds and hides the rigs that an imported animation file leaves standing inside the character."""

import bpy
from bpy.types import Object, ViewLayer

from ..blender.hierarchy import Hierarchy, is_authored, owner_of
from ..blender.visibility import Visibility

NEAR = 0.05  # of the spare rig's size


def spare_rigs(unit: Object, view_layer: ViewLayer) -> list[Object]:
    if len(bpy.data.armatures) < 2:
        return []
    spot, visibility = unit.matrix_world.translation, Visibility(view_layer)
    return [
        obj
        for obj in view_layer.objects
        if obj.type == "ARMATURE"
        and is_authored(obj)
        and not owner_of(obj)
        and (obj.matrix_world.translation - spot).length <= NEAR * obj.dimensions.length
        and visibility.shows(obj)
    ]


def hide(rigs: list[Object], view_layer: ViewLayer) -> None:
    """Hide the rigs. Deleting them would lose, at the next save, each of their actions that is not wired."""
    hierarchy = Hierarchy(view_layer.objects)
    for obj in (member for rig in rigs for member in hierarchy.members(rig)):
        obj.hide_set(True, view_layer=view_layer)
        if obj.is_editable:
            obj.hide_render = True
