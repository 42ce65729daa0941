"""Joins a unit's meshes into one, since the viewport's cost grows with meshes times instances.

The Join Geometry node would do, but before Blender 4.4 it drops the custom normals of imported models.
"""

from dataclasses import dataclass

import bmesh
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.base.arrays import Floats, Ints
from ..blender.meshes import read_all


@dataclass(frozen=True)
class _Member:
    """Where one mesh lies in the joined one, and the names of its default UV map and colour attribute."""

    spans: dict[str, slice]  # by domain
    uv: str
    colour: str
    layers: frozenset[str]


class JoinedMesh:
    """Accumulates evaluated meshes into one, keeping their materials, UV maps, colours and normals."""

    def __init__(self) -> None:
        self.materials: list[Material | None] = []
        self._bmesh = bmesh.new()
        self._members: list[_Member] = []
        self._vertices: list[Ints] = []
        self._slots: list[Ints] = []  # by face
        self._normals: list[Floats] = []  # by corner, in the order of `_by_face_and_vertex`
        self._corners = 0
        self._has_custom_normals = False

    @property
    def vertices(self) -> Ints:
        """The indices of its vertices among those of the `PoseSampler`."""
        return np.concatenate(self._vertices)

    def add(self, obj: Object, matrix: Floats, span: slice) -> None:
        """Append an evaluated object's mesh, whose vertices are `span` of the sampler's."""
        mesh, joined = obj.data, self._bmesh
        first_vertex, first_face = len(joined.verts), len(joined.faces)
        joined.from_mesh(mesh)
        if np.linalg.det(matrix[:3, :3]) < 0:  # Blender turns a mirrored object's faces round as it draws
            bmesh.ops.reverse_faces(joined, faces=list(joined.faces)[first_face:])
        self._vertices.append(np.arange(span.start, span.stop))

        own = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
        self.materials += [material for material in dict.fromkeys(own) if material not in self.materials]
        slots = np.array([self.materials.index(material) for material in own])
        self._slots.append(slots[read_all(mesh.polygons, "material_index", np.int32).clip(0, len(own) - 1)])

        normals = read_all(mesh.corner_normals, "vector", np.float32, 3) @ np.linalg.pinv(matrix[:3, :3])
        self._normals.append(normals[_by_face_and_vertex(mesh)])
        self._has_custom_normals |= mesh.has_custom_normals

        corners = slice(self._corners, self._corners + len(mesh.loops))
        self._corners = corners.stop
        uv = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
        spans = {"POINT": slice(first_vertex, len(joined.verts)), "CORNER": corners}
        layers = frozenset(mesh.attributes.keys())
        self._members.append(_Member(spans, uv, mesh.attributes.default_color_name, layers))

    def write(self, mesh: Mesh, points: Floats) -> None:
        """Write into an empty mesh. `points` [V, 3] are its vertices in the pose in which they were added."""
        if weights := self._bmesh.verts.layers.deform.active:
            self._bmesh.verts.layers.deform.remove(weights)
        self._bmesh.to_mesh(mesh)
        self._bmesh.free()
        mesh.vertices.foreach_set("co", points.ravel())
        for material in self.materials:
            mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", np.concatenate(self._slots).astype(np.int32))
        if uv := self._gather(mesh, [member.uv for member in self._members], "vector", 2):
            mesh.uv_layers.active = mesh.uv_layers[uv]
            mesh.uv_layers[uv].active_render = True
        if colour := self._gather(mesh, [member.colour for member in self._members], "color", 4):
            mesh.attributes.default_color_name = mesh.attributes.active_color_name = colour
        mesh.update()
        if self._has_custom_normals:
            self._write_normals(mesh)

    def _gather(self, mesh: Mesh, names: list[str], field: str, width: int) -> str:
        """Merge the layers that the members have under different names into one, and return its name."""
        if not (common := next((name for name in names if name in mesh.attributes), "")):
            return ""
        target = mesh.attributes[common]
        values = read_all(target.data, field, np.float32, width)
        for member, name in zip(self._members, names, strict=True):
            source = mesh.attributes.get(name)
            if source and common not in member.layers and source.domain == target.domain:
                span = member.spans[target.domain]
                values[span] = read_all(source.data, field, np.float32, width)[span]
        target.data.foreach_set(field, values.ravel())
        return common

    def _write_normals(self, mesh: Mesh) -> None:
        """Write the custom normals. They are stored relative to the faces, and so follow every pose."""
        if mixed := mesh.attributes.get("custom_normal"):
            mesh.attributes.remove(mixed)
        normals = np.empty((len(mesh.loops), 3), np.float32)
        normals[_by_face_and_vertex(mesh)] = np.concatenate(self._normals)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        mesh.normals_split_custom_set(normals.tolist())


def _by_face_and_vertex(mesh: Mesh) -> Ints:
    """An order of the corners that turning faces round does not change."""
    faces = np.repeat(np.arange(len(mesh.polygons)), read_all(mesh.polygons, "loop_total", np.int32))
    return np.lexsort((read_all(mesh.loops, "vertex_index", np.int32), faces))
