"""The demo's colours, as materials that look alike in Solid view, EEVEE and Cycles."""

from typing import Any

import bpy
from mathutils import Color

# sRGB, on the bright side because Solid view's studio light dims everything by half.
COLOURS = {
    "Meadow Dark": 0x8BCF5C,
    "Meadow": 0x95D660,
    "Meadow Light": 0xA1DD66,
    "Meadow Dry": 0xB0E36E,
    "Sand": 0xFFEBAE,
    "Sand Dark": 0xFAE3A4,
    "Grass": 0xB4F56A,
    "Leaves": 0x66C95A,
    "Leaves Light": 0x9FE356,
    "Needles": 0x43AD74,
    "Berry": 0xFF5C9E,
    "Bark": 0xA8764C,
    "Wood": 0xE0A868,
    "Cut Wood": 0xFFE6B0,
    "Stone": 0xD6D6D2,
    "Stone Dark": 0xADB0B8,
    "Gold": 0xFFD633,
    "Plaster": 0xFFF8E8,
    "Straw": 0xFFE27A,
    "Skin": 0xFFCFA8,
    "Leather": 0x8C6142,
    "Steel": 0xEAF1F8,
    "Charcoal": 0x4A4856,
    "Blue": 0x429BFF,
    "Blue Dark": 0x3A7FE8,
    "Red": 0xFF4D40,
    "Red Dark": 0xC43636,
    "Sky": 0xC4E4FA,
}


def linear_colour(name: str) -> tuple[float, ...]:
    srgb = Color([channel / 255 for channel in COLOURS[name].to_bytes(3)])
    return (*srgb.from_srgb_to_scene_linear()[:], 1.0)


def set_shader_input(owner: Any, shader_type: str, name: str, value: Any) -> None:
    """New materials and worlds have nodes from Blender 5 on; before, they render their plain colour."""
    for node in owner.node_tree.nodes if owner.node_tree else ():
        if node.type == shader_type:
            node.inputs[name].default_value = value


class Palette(dict[str, Any]):
    """One level's materials by colour name, each made on first use."""

    def __missing__(self, name: str) -> Any:
        material: Any = bpy.data.materials.new(name)
        material.diffuse_color = linear_colour(name)
        material.roughness = 0.9
        material.specular_intensity = 0.1
        set_shader_input(material, "BSDF_PRINCIPLED", "Base Color", linear_colour(name))
        set_shader_input(material, "BSDF_PRINCIPLED", "Roughness", material.roughness)
        set_shader_input(material, "BSDF_PRINCIPLED", "Specular IOR Level", material.specular_intensity)
        self[name] = material
        return material
