"""Defines the demos' colours, as materials that look alike in Solid view, EEVEE and Cycles."""

from typing import Any

import bpy
from bpy.types import Material

from ...armies.team_colours import TEAM_COLOUR
from ...blender.materials import set_shader_input, to_linear

SOLID_GAIN = 1.55  # Solid shading's studio light dims everything, so the display colours make up for it
# sRGB
COLOURS = {
    "Meadow Deep": 0x6FB45A,
    "Meadow Dark": 0x7FC05C,
    "Meadow": 0x8DC95F,
    "Meadow Light": 0x9BD164,
    "Meadow Dry": 0xABD86C,
    "Sand": 0xF2DCA0,
    "Sand Dark": 0xEBD296,
    "Shallows": 0x9FE6EA,
    "Water": 0x55BEE6,
    "Water Light": 0x5FC6EA,
    "Grass": 0xA6E266,
    "Autumn": 0xF59A3C,
    "Autumn Light": 0xFFC24A,
    "Needles Dark": 0x35946E,
    "Ogre Skin": 0xB3A4D6,
    "Magic": 0x8CFFE0,
    "Flame": 0xFF9A2E,
    "Leaves": 0x66C95A,
    "Leaves Light": 0x9FE356,
    "Needles": 0x43AD74,
    "Berry": 0xFF5C9E,
    "Bark": 0xA8764C,
    "Wood": 0xE0A868,
    "Wood Dark": 0xC48A50,
    "Cut Wood": 0xFFE6B0,
    "Stone": 0xD6D6D2,
    "Stone Dark": 0xADB0B8,
    "Crystal": 0x7FE0FF,
    "Soil": 0xB08558,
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
    "Green": 0x3FB86B,
    "Green Team": 0x3FB86B,
    "Yellow Team": 0xF2CE3A,
    "Blue Team": 0x3C8CFF,
    "Red Team": 0xF5453A,
    "Sky": 0xC4E4FA,
}


def linear_colour(name: str) -> tuple[float, ...]:
    red, green, blue = (channel / 255 for channel in COLOURS[name].to_bytes(3))
    return to_linear((red, green, blue))


class Palette(dict[str, Material]):
    """One level's materials by colour name, each made on first use."""

    def __missing__(self, name: str) -> Material:
        material: Any = bpy.data.materials.new(name)
        if not material.node_tree:
            material.use_nodes = True
        material.diffuse_color = (*(SOLID_GAIN * channel for channel in linear_colour(name)[:3]), 1)
        material.roughness = 0.9
        material.specular_intensity = 0.1
        set_shader_input(material, "BSDF_PRINCIPLED", "Base Color", linear_colour(name))
        set_shader_input(material, "BSDF_PRINCIPLED", "Roughness", material.roughness)
        set_shader_input(material, "BSDF_PRINCIPLED", "Specular IOR Level", material.specular_intensity)
        if name.endswith(" Team"):
            _follow_team(material)
        self[name] = material
        return material


def _follow_team(material: Any) -> None:
    """In a play or a bake, the cloth takes the colour of whatever team the unit has been put in."""
    tree = material.node_tree
    colour = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    team, mix = tree.nodes.new("ShaderNodeAttribute"), tree.nodes.new("ShaderNodeMixRGB")
    team.attribute_type, team.attribute_name = "INSTANCER", TEAM_COLOUR
    team.location, mix.location = (-500, 300), (-250, 300)
    mix.inputs[1].default_value = colour.default_value
    tree.links.new(team.outputs["Alpha"], mix.inputs[0])
    tree.links.new(team.outputs["Color"], mix.inputs[2])
    tree.links.new(mix.outputs[0], colour)
