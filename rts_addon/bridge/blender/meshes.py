"""Reads Blender's meshes and matrices into numpy arrays."""

from typing import Any

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix
from numpy.typing import DTypeLike

from ...core.base.arrays import Floats

SHAPED_TYPES = ("MESH", "CURVE", "SURFACE", "META", "FONT")


def read_all(items: Any, field: str, dtype: DTypeLike, width: int = 1) -> Any:
    """Read one field of every item of a bpy collection with `foreach_get`, as [n] or [n, width]."""
    values = np.empty(width * len(items), dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def vertices(mesh: Mesh) -> Floats:
    return read_all(mesh.vertices, "co", np.float32, 3)


def triangle_corners(mesh: Mesh) -> np.ndarray:
    """Return the vertex indices [T, 3] of the mesh's triangles.

    Blender copies stored arrays whole, but computes a triangle's `vertices` one at a time.
    """
    triangles, stored = mesh.loop_triangles, mesh.attributes.get(".corner_vert")
    if stored is None or len(stored.data) != len(mesh.loops):  # no faces, or in Edit Mode
        return read_all(triangles, "vertices", np.int32, 3)
    return read_all(stored.data, "value", np.int32)[read_all(triangles, "loops", np.uint32, 3)]


def mesh_of(evaluated: Object) -> tuple[Floats, np.ndarray]:
    """Return an evaluated object's vertices [V, 3] in its own space, and its triangles [T, 3]."""
    is_convertible = evaluated.type != "MESH" and evaluated.type in SHAPED_TYPES
    mesh = evaluated.data if evaluated.type == "MESH" else None
    if is_convertible:
        mesh = evaluated.to_mesh()
    if mesh is None:
        return np.zeros((0, 3)), np.zeros((0, 3), np.int32)
    points, corners = vertices(mesh), triangle_corners(mesh)
    if is_convertible:
        evaluated.to_mesh_clear()
    return points, corners


def material_slots(evaluated: Object) -> np.ndarray | None:
    """Return the material slot [T] of each triangle of `mesh_of`, or None if all have the first."""
    if len(evaluated.material_slots) < 2 or evaluated.type not in SHAPED_TYPES:
        return None
    mesh = evaluated.data if evaluated.type == "MESH" else evaluated.to_mesh()
    slots = read_all(mesh.loop_triangles, "material_index", np.int32) if mesh else None
    if evaluated.type != "MESH":
        evaluated.to_mesh_clear()
    return slots


def material_uids(evaluated: Object) -> tuple[int, ...]:
    """Return the session_uid of the material in each slot, or 0 for an empty slot."""
    materials = (slot.material for slot in evaluated.material_slots)
    return tuple(material.original.session_uid if material else 0 for material in materials)


def placement(obj: Object) -> Matrix:
    """Return the object's world matrix, also if it is disabled or excluded and so is not evaluated."""
    if obj.constraints or obj.parent_type != "OBJECT":
        return obj.matrix_world.copy()
    basis = obj.matrix_basis.copy()
    return placement(obj.parent) @ obj.matrix_parent_inverse @ basis if obj.parent else basis


def transformed(points: Floats, matrix: Matrix | Floats) -> Floats:
    array = np.array(matrix)
    return points @ array[:3, :3].T + array[:3, 3]
