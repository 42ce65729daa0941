"""Writes damage numbers, as text that faces the camera."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Object

from ....core.view.damage_numbers import LIFETIME, Number
from ...armies.roster import NO_LOOK
from ..sampling.number_samples import SIZE
from .context import Appearance, BakeContext

# In heights of the unit.
ABOVE, RISE = 1.15, 0.6
LANE = 1.4  # in sizes of the text
_COLOURS = {"damage": (1, 0.04, 0.02), "healing": (0.1, 1, 0.1), "resource": (1, 0.75, 0.13)}


def add_numbers(
    bake: BakeContext, numbers: list[Number], collection: Collection
) -> bpy.types.CopyRotationConstraint:
    """Create the numbers. Returns the constraint that turns them, whose target must be set to the camera."""
    facing = bake.mark(bpy.data.objects.new("Numbers (baked)", None))
    facing.rotation_euler.x, facing.empty_display_size = math.pi / 2, 1e-4
    collection.objects.link(facing)
    materials: dict[str, Material] = {
        kind: _material(bake, kind) for kind in sorted({n.kind for n in numbers})
    }
    texts: dict[Any, Any] = {}

    def make(look: tuple[str, str, int]) -> Object:
        words, kind, lane = look
        if look not in texts:
            texts[look] = text = bake.mark(bpy.data.curves.new(f"{words} (baked)", "FONT"))
            text.body, text.align_x, text.offset_x, text.offset = words, "CENTER", LANE * lane, 0.015
            text.materials.append(materials[kind])
        obj = bake.mark(bpy.data.objects.new(f"{words} (baked)", texts[look]))
        obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = False
        obj.constraints.new("COPY_ROTATION").target = facing
        collection.objects.link(obj)
        return obj

    shown = filter(None, (_appearance(bake, number) for number in numbers))
    bake.key_pooled(shown, make, 0.01 * bake.unit_height)
    return facing.constraints.new("COPY_ROTATION")


def _appearance(bake: BakeContext, number: Number) -> Appearance | None:
    samples = bake.samples
    row = samples.slots.of[number.unit]
    ends = np.array([number.born, number.born + LIFETIME]) * samples.fps - 1e-4
    indices = np.arange(*np.searchsorted(samples.frames, ends))
    if not len(indices):
        return None
    times, height = (samples.frames[indices] / samples.fps).tolist(), samples.height[row]
    above = [(0, 0, height * (ABOVE + RISE * number.risen(time))) for time in times]
    trajectories, column = samples.trajectories_of(row)
    size = height if samples.slots.table.scene_unit[row] != NO_LOOK else bake.unit_height  # over a building
    values = {
        "location": trajectories.at(samples.frames[indices], column) + above,
        "color": np.array([(*_COLOURS[number.kind], number.opacity(time)) for time in times]),
        "scale": np.full((len(indices), 3), SIZE * size * number.size),
    }
    return Appearance((number.text, number.kind, number.lane), indices, values)


def _material(bake: BakeContext, kind: str) -> Material:
    """Create an emissive material that fades with its object's alpha."""
    material = bake.mark(bpy.data.materials.new(f"{kind.title()} Number (baked)"))
    material.diffuse_color = colour = (*_COLOURS[kind], 1)
    if not material.node_tree:
        material.use_nodes = True
    material.surface_render_method = "BLENDED"
    tree = material.node_tree
    inputs = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = colour, 1
    info = tree.nodes.new("ShaderNodeObjectInfo")
    info.location.x = -400
    tree.links.new(info.outputs["Alpha"], inputs["Alpha"])
    return material
