"""Meshes are read as Blender triangulates them."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.meshes import mesh_of


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
@pytest.mark.parametrize("modifier", [None, "SUBSURF", "DISPLACE", "MIRROR"])
def test_triangles_are_blenders_own(mode, modifier):
    bpy.ops.mesh.primitive_cylinder_add()  # quads and n-gons
    cylinder = bpy.context.object
    if modifier:
        cylinder.modifiers.new("Modifier", modifier)
    bpy.ops.object.mode_set(mode=mode)
    evaluated = cylinder.evaluated_get(bpy.context.evaluated_depsgraph_get())
    _, corners = mesh_of(evaluated)
    assert corners.tolist() == [list(triangle.vertices) for triangle in evaluated.data.loop_triangles]
    assert mode == "EDIT" or len(corners) >= 124


@pytest.mark.parametrize("vertices", [[], [(0, 0, 0), (1, 0, 0)]])
def test_a_mesh_without_faces_has_no_triangles(vertices):
    mesh = bpy.data.meshes.new("Faceless")
    mesh.from_pydata(vertices, [], [])
    points, corners = mesh_of(bpy.data.objects.new("Faceless", mesh))
    assert (points.shape, corners.shape) == ((len(vertices), 3), (0, 3))
