"""Vehicles of plain objects or of bones, at any scale. Each faces -Y."""

import math

import bpy
from mathutils import Matrix

from tests.blender.support.making import box, select, tag

WHEEL_RADIUS = 0.4
AXLES = [(x, y) for x in (-1, 1) for y in (-1.3, 1.3)]


def wheel(name, x, y):
    bpy.ops.mesh.primitive_cylinder_add(
        vertices=12,
        radius=WHEEL_RADIUS,
        depth=0.3,
        location=(x, y, WHEEL_RADIUS),
        rotation=(0, math.pi / 2, 0),
    )
    bpy.context.object.name = name
    return bpy.context.object


def car(wheel_name="Part"):
    """Returns the body and then its wheels, which are loose."""
    return [box("Model", size=(2, 4, 1), z=0.3), *(wheel(wheel_name, x, y) for x, y in AXLES)]


def tank(names=("Model", "Part", "Part")):
    """Returns the hull, the turret and the gun, which are loose."""
    hull, turret, gun = names
    return [
        box(hull, size=(3, 5, 1.2)),
        box(turret, 0, 0.5, (2, 2, 0.8), 1.2),
        box(gun, 0, -1.9, (0.2, 3, 0.2), 1.5),
    ]


def assemble(parts, kind, size=1, turn=0):
    """Makes a unit of the parts: as `children` of the first, as `bones`, or with all origins `applied`."""
    top = parts[0]
    select(*parts)
    if kind != "children":
        bpy.ops.object.transform_apply()
    if kind == "bones":
        top = _rigged(parts)
    else:
        bpy.ops.object.parent_set()
    top.matrix_world = Matrix.Rotation(turn, 4, "Z") @ Matrix.Scale(size, 4) @ top.matrix_world
    return tag("UNIT", top)


def _rigged(parts):
    middles = [
        sum((v.co for v in part.data.vertices), start=0 * part.location) / len(part.data.vertices)
        for part in parts
    ]
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, bones = "Rig", rig.data.edit_bones
    for part, middle in zip(parts, middles, strict=True):
        bone = bones.new(part.name)
        bone.head, bone.tail, bone.parent = middle, (middle.x + 0.1, middle.y, middle.z + 0.2), bones[0]
    bpy.ops.object.mode_set(mode="OBJECT")
    for part in parts:
        part.parent = rig
        part.vertex_groups.new(name=part.name).add(range(len(part.data.vertices)), 1, "REPLACE")
        part.modifiers.new("Armature", "ARMATURE").object = rig
    return rig


def slope(degrees, size=200):
    """Ground that rises towards +X."""
    bpy.ops.mesh.primitive_plane_add(size=size, rotation=(0, -math.radians(degrees), 0))
    return tag("LANDSCAPE", bpy.context.object)
