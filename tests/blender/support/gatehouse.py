"""A wall with a gate, and a walkway over both that a ramp leads up to."""

import bpy

from tests.blender.support.making import box, ground, tag

WALKWAY = 3.5  # its height


def gatehouse():
    """The wall runs along x, 4 thick, and the gate is at the origin. Returns a unit south of it."""
    land = [ground(40), box("Lintel", size=(4, 4, 0.5), z=WALKWAY - 0.5)]
    land += [box("Wall", x, size=(10, 4, WALKWAY)) for x in (-7, 7)]
    mesh = bpy.data.meshes.new("Ramp")
    mesh.from_pydata([(8, -12, 0), (12, -12, 0), (12, -2, WALKWAY), (8, -2, WALKWAY)], [], [(0, 1, 2, 3)])
    land.append(bpy.data.objects.new("Ramp", mesh))
    bpy.context.scene.collection.objects.link(land[-1])
    bpy.context.view_layer.update()
    tag("LANDSCAPE", *land)
    guard = box("Guard", 0, -10, size=(0.8, 0.8, 1.8))
    tag("UNIT", guard)
    return guard
