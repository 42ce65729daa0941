"""Levels made of boxes, with floors above floors."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.core import World

from tests.blender.support.making import box, exported, fill, tag

_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def mesh(name, vertices, faces):
    data = bpy.data.meshes.new(name)
    data.from_pydata(vertices, [], faces)
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def boxes(name, *parts):
    """One object of boxes, each (x0, x1, y0, y1, z0, z1)."""
    vertices = [(x, y, z) for part in parts for x in part[:2] for y in part[2:4] for z in part[4:]]
    faces = [[8 * n + corner for corner in face] for n in range(len(parts)) for face in _FACES]
    return mesh(name, vertices, faces)


def walker(name, x, y, z=0, radius=0.45, height=1.8):
    obj = tag("UNIT", box(name, x, y, (radius, radius, height), z))
    bpy.ops.rts.new_unit_type()
    fill(obj.rts.unit_type, radius=radius, speed=3)
    return obj


def bridge_level():
    """Ground 40 wide, and over it a deck along x, 8 wide and 4 high, with no way up."""
    return tag("LANDSCAPE", boxes("Level", (-20, 20, -20, 20, -1, 0), (-15, 15, -4, 4, 3.7, 4)))


def fits(folder, *places, height=1.8):
    """Whether a thin unit of this height can stand at each (x, y, z), in the exported scenario."""
    points = np.array(places, float)
    return World(exported(folder)).navigator.fits(points[:, :2], 0.1, points[:, 2], height).tolist()
