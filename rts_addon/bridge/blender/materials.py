"""Colours and plain materials."""

from typing import Any

import bpy
from mathutils import Color

RGB = tuple[float, float, float]  # as it is shown on a screen


def to_linear(colour: RGB) -> tuple[float, ...]:
    """With an alpha of 1."""
    return (*Color(colour).from_srgb_to_scene_linear()[:], 1.0)


def plain_material(name: str, colour: RGB) -> Any:
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color = to_linear(colour)
    set_shader_input(material, "BSDF_PRINCIPLED", "Base Color", to_linear(colour))
    return material


def set_shader_input(owner: Any, shader_type: str, name: str, value: Any) -> None:
    """New materials and worlds have nodes from Blender 5 on; before, they render their plain colour."""
    for node in owner.node_tree.nodes if owner.node_tree else ():
        if node.type == shader_type:
            node.inputs[name].default_value = value
