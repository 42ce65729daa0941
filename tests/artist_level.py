"""Builds a large, untagged level of miniature props, as a technical artist would dress it.

`data` is the folder that holds the third-party `data/`, or None for generated models.
"""

import bpy
import numpy as np

from benchmarks.support.models import KNIGHT_HEIGHT, add_prop, copy_on_grid, knight
from tests.blender.support.scattering import by_nodes, library

WIDTH, UNIT_HEIGHT = 60, 0.4  # a house is 0.93 tall
CAMP = 4  # the radius of the level ground in the middle, on which nothing but grass grows


def height(x, y):
    hills = np.sin(x / 4) * np.cos(y / 5) + 0.3 * np.sin(x / 1.7 + y / 2.3)
    return hills * np.clip(np.hypot(x, y) / CAMP - 1, 0, 1)


def landscape(quads=500, roughness=0.0):
    """With `roughness`, in unit heights, it is speckled with steep cells."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=quads, y_subdivisions=quads, size=WIDTH)
    obj = bpy.context.object
    obj.name, points = "Terrain", np.empty((len(obj.data.vertices), 3), np.float32)
    obj.data.vertices.foreach_get("co", points.ravel())
    x, y, _ = points.T
    bumps = np.random.default_rng(0).normal(0, roughness * UNIT_HEIGHT, len(points))
    points[:, 2] = height(x, y) + bumps * (np.hypot(x, y) > CAMP)
    obj.data.vertices.foreach_set("co", points.ravel())
    obj.data.update()
    return painted(obj, (0.2, 0.35, 0.1))


def painted(obj, colour):
    obj.data.materials.append(material := bpy.data.materials.new(obj.name))
    material.diffuse_color = *colour, 1
    return obj


def prop(data, name, place=(0, 0)):
    top = add_prop(data, name)
    top.location = *place, height(*place)
    return top


def outside_the_camp(distribute):
    tree = distribute.id_data
    position, length, beyond = map(
        tree.nodes.new, ("GeometryNodeInputPosition", "ShaderNodeVectorMath", "ShaderNodeMath")
    )
    length.operation, beyond.operation, beyond.inputs[1].default_value = "LENGTH", "GREATER_THAN", CAMP
    tree.links.new(position.outputs[0], length.inputs[0])
    tree.links.new(length.outputs["Value"], beyond.inputs[0])
    tree.links.new(beyond.outputs[0], distribute.inputs["Selection"])


def dress(data, terrain, trees=2000, rocks=300, grass=100_000):
    """Scatters about so many on the landscape itself, from an excluded collection."""
    tree, rock, stump = (prop(data, name) for name in ("tree_single_A", "rock_single_C", "tree_single_A_cut"))
    bpy.ops.mesh.primitive_cone_add(vertices=3, radius1=0.015, depth=0.16, end_fill_type="NOTHING")
    blade = bpy.context.object
    blade.name = "Grass"
    library("Models", tree, rock, stump, painted(blade, (0.35, 0.5, 0.15)))
    areas = np.empty(len(terrain.data.polygons), np.float32)
    terrain.data.polygons.foreach_get("area", areas)
    for seed, (source, count) in enumerate(((tree, trees), (rock, rocks), (blade, grass))):
        density = count / (areas.sum() - np.pi * CAMP**2)
        distribute = by_nodes(terrain, source, density, seed=seed, sizes=(0.8, 1.3))
        if source != blade:
            outside_the_camp(distribute)
    prop(data, "building_lumbermill_blue", (-2, 1.5))
    prop(data, "building_home_A_blue", (0.5, 2.5))


def knights(data, count):
    knight(data).load()
    first = next(obj for obj in bpy.context.selected_objects if obj.type == "ARMATURE")
    first.animation_data_clear()  # or its action would take it back to the origin
    first.name, first.scale = "Knight", first.scale * UNIT_HEIGHT / KNIGHT_HEIGHT
    rigs = [first, *copy_on_grid(first, bpy.context.scene, range(1, count))]
    for number, rig in enumerate(rigs):
        rig.location.xy = (number % 6 - 2.5) * UNIT_HEIGHT, -(number // 6) * UNIT_HEIGHT
    return rigs
