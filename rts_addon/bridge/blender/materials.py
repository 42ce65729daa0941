"""Converts screen colours to linear ones, and creates single-colour materials."""

import bpy
from bpy.types import Material, World
from mathutils import Color

RGB = tuple[float, float, float]  # as it is shown on a screen


def to_linear(colour: RGB) -> tuple[float, ...]:
    """Convert an sRGB colour to linear RGBA, with an alpha of 1."""
    return (*Color(colour).from_srgb_to_scene_linear()[:], 1.0)


def plain_material(name: str, colour: RGB) -> Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = to_linear(colour)
    set_shader_input(material, "BSDF_PRINCIPLED", "Base Color", to_linear(colour))
    return material


def set_shader_input(owner: Material | World, shader_type: str, name: str, value: object) -> None:
    """Set an input of a material's or a world's shader. Before Blender 5, new ones have no nodes."""
    for node in owner.node_tree.nodes if owner.node_tree else ():
        if node.type == shader_type:
            node.inputs[name].default_value = value
