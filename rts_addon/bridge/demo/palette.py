"""The demo's colours, as materials that look alike in Solid view, EEVEE and Cycles."""

from typing import Any

import bpy
from mathutils import Color

COLOURS = {
    "Meadow Dark": 0x69A845,
    "Meadow": 0x72B049,
    "Meadow Light": 0x7CB84E,
    "Meadow Dry": 0x8BBF55,
    "Sand": 0xE2CB8F,
    "Sand Dark": 0xD8BF82,
    "Grass": 0x86C84E,
    "Leaves": 0x4C9E47,
    "Leaves Light": 0x7DBE45,
    "Needles": 0x2F8055,
    "Berry": 0xE0409A,
    "Bark": 0x7D5536,
    "Wood": 0xB98550,
    "Cut Wood": 0xEBCB94,
    "Stone": 0xA9ABAE,
    "Stone Dark": 0x83868F,
    "Gold": 0xFFCB33,
    "Plaster": 0xF5EBD5,
    "Straw": 0xEDC866,
    "Skin": 0xF5BE96,
    "Leather": 0x65452F,
    "Steel": 0xD3DBE4,
    "Charcoal": 0x35333C,
    "Blue": 0x3584F5,
    "Blue Dark": 0x2A58B8,
    "Red": 0xEB3F35,
    "Red Dark": 0x9E2A2A,
    "Sky": 0xB4D5EE,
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
