"""Tells water and backdrop planes from the ground, which they resemble in being wide and flat."""

import numpy as np
from bpy.types import Material, Object

from .keywords import meanings
from .level_models import LevelModel
from .shapes import upward_areas

LEVEL_RATIO = 0.005  # the greatest height of a water surface, as a fraction of its width
MIN_SHORE = 0.02  # the fraction of a ground that has to lie on each side of a water surface


def is_level(model: LevelModel) -> bool:
    return model.height <= LEVEL_RATIO * model.width


def looks_like_water(model: LevelModel) -> bool:
    """Whether it has an Ocean modifier, or only materials that are named as water or are clear and blue."""
    objects = [part.obj for part in model.parts if part.shown]
    if any(modifier.type == "OCEAN" for obj in objects for modifier in obj.modifiers):
        return True
    materials = [slot.material for obj in objects for slot in obj.material_slots if slot.material]
    return bool(materials) and model.is_flat() and all(map(_is_water, materials))


def water_materials(grounds: list[Object]) -> list[Material]:
    """Return the materials that paint a lake or a river on these grounds, and have no kind of ground yet."""
    found: list[Material] = []
    for obj in grounds:
        materials = [slot.material for slot in obj.material_slots if slot.material]
        wet = [material for material in materials if _is_water(material)]
        found += wet if len(wet) < len(materials) else []
    return [each for each in found if each.is_editable and each.rts.ground == "DEFAULT"]


def _is_water(material: Material) -> bool:
    if named := meanings(material.name):
        return named[0].kind == "water"
    red, _, blue, alpha = material.diffuse_color[:]
    looks = [(blue > 1.5 * red, alpha < 1)]
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            value = {each.identifier: getattr(each, "default_value", None) for each in node.inputs}
            red, _, blue, _ = value["Base Color"] or (0, 0, 0, 0)
            looks.append((blue > 1.5 * red, value["Alpha"] != 1 or bool(value["Transmission Weight"])))
    return any(is_blue for is_blue, _ in looks) and any(is_clear for _, is_clear in looks)


def floods(sheet: LevelModel, ground: LevelModel, margin: float) -> bool:
    """Whether the ground has floors both under the level sheet and higher than it, as a shore has."""
    z = sheet.box[1, 2]
    if not ground.box[0, 2] + margin < z < ground.box[1, 2] or not overlaps(sheet, ground):
        return False
    triangles = ground.triangles()
    areas, low, high = np.maximum(upward_areas(triangles), 0), triangles.min(axis=1), triangles.max(axis=1)
    inside = ((high[:, :2] > sheet.box[0, :2]) & (low[:, :2] < sheet.box[1, :2])).all(axis=1)
    under, over = areas[inside & (low[:, 2] < z - margin)].sum(), areas[high[:, 2] > z + margin].sum()
    flush = areas[inside & (low[:, 2] > z - margin / 10) & (high[:, 2] < z + margin / 10)].sum()  # a landing
    return bool(min(under, over) > max(MIN_SHORE * min(sheet.area, ground.area), 10 * flush))


def overlaps(one: LevelModel, other: LevelModel, margin: float = 0) -> bool:
    """Whether their bounding boxes, seen from above, overlap or are less than `margin` apart."""
    return bool((np.maximum(one.box[0] - other.box[1], other.box[0] - one.box[1])[:2] < margin).all())
