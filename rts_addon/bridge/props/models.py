"""Creates the models of shots, chunks and stumps: a copy of the user's object, or a plain default."""

import colorsys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import bmesh
import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object
from mathutils import Matrix, Vector

from ...core.base.arrays import Floats
from ..blender.hierarchy import Part
from ..blender.materials import RGB, plain_material, to_linear
from ..blender.meshes import transformed, vertices
from ..rig.puppet import Puppet
from ..scene.scene_scan import SceneScan
from ..stage.stage import Mark

# The share of its height by which roots may reach below its origin. At half, that is its middle.
BURIED = 0.45
_RESOURCE_COLOURS: dict[str, RGB] = {
    "wood": (0.78, 0.53, 0.27),
    "food": (0.95, 0.33, 0.42),
    "minerals": (0.45, 0.85, 0.95),
}
_SHOT_COLOUR: RGB = (1, 0.93, 0.7)


def resource_colour(resource: str) -> RGB:
    hue = zlib.crc32(resource.encode()) % 360 / 360
    return _RESOURCE_COLOURS.get(resource, colorsys.hsv_to_rgb(hue, 0.6, 0.95))


def foot_of(scan: SceneScan, obj: Object) -> tuple[float, float, float]:
    """Returns the point from which a piece of scenery rises, and to which it sinks."""
    x, y, z = obj.matrix_world.translation
    triangles = scan.static_geometry.triangles(obj)
    return x, y, float(triangles[..., 2].min()) if len(triangles) else z


class PropModels:
    """Creates prop models in one collection. Each method returns the object by which to place one."""

    def __init__(self, collection: Collection, mark: Mark, use: str = "playing") -> None:
        self._collection, self._mark, self.use = collection, mark, use
        self._meshes: dict[str, Mesh] = {}

    def copy(self, scan: SceneScan, obj: Object, standing: bool) -> Object:
        """Copy an object with its scale and rotation. The pivot is its foot if it stands, else its origin."""
        parts = _parts(scan, obj)
        origin = parts[0].matrix.translation
        if standing and (shaped := [part for part in parts if part.shown and part.obj.type == "MESH"]):
            points = np.concatenate([transformed(vertices(part.obj.data), part.matrix) for part in shaped])
            if len(points) and origin.z > points[:, 2].min() + BURIED * np.ptp(points[:, 2]):
                origin.z = points[:, 2].min()
        return self.copy_parts(parts, origin)

    def copy_parts(self, parts: list[Part], pivot: Sequence[float] | Vector, name: str = "") -> Object:
        name = f"{name or parts[0].obj.name} ({self.use})"
        puppet = Puppet(name, parts, Matrix.Translation(pivot), self._collection, self._mark)
        puppet.hide_bones()
        return puppet.root

    def arrow(self) -> Object:
        """Create an arrow of length 1, with its tip at the origin and pointing along +X."""

        def shape(mesh: bmesh.types.BMesh) -> None:
            for middle, length, back, front in (
                (-0.1, 0.2, 0.07, 0),
                (-0.58, 0.8, 0.022, 0.022),
                (-0.9, 0.2, 0.07, 0.02),
            ):
                place = Matrix.Translation((middle, 0, 0)) @ Matrix.Rotation(1.5708, 4, "Y")
                bmesh.ops.create_cone(
                    mesh, cap_ends=True, segments=5, radius1=back, radius2=front, depth=length, matrix=place
                )

        return self._plain("Shot", _SHOT_COLOUR, shape)

    def heap(self, resource: str) -> Object:
        """Create a heap of radius 1: logs for wood, and lumps for anything else."""

        def shape(mesh: bmesh.types.BMesh) -> None:
            for x, y, z in ((0.15, -0.4, 0.36), (-0.15, 0.4, 0.36), (0, 0, 0.98)):
                place = Matrix.Translation((x, y, z))
                if resource == "wood":
                    place @= Matrix.Rotation(1.5708, 4, "Y")
                    bmesh.ops.create_cone(
                        mesh, cap_ends=True, segments=7, radius1=0.38, radius2=0.38, depth=1.9, matrix=place
                    )
                else:
                    bmesh.ops.create_icosphere(mesh, subdivisions=1, radius=0.6, matrix=place)

        return self._plain(f"Chunk of {resource}", resource_colour(resource), shape)

    def of_triangles(self, name: str, colour: RGB, triangles: Floats) -> Object:
        """Create a plain object from triangles [T, 3, 3]."""

        def shape(mesh: bmesh.types.BMesh) -> None:
            for corners in triangles.tolist():
                mesh.faces.new([mesh.verts.new(corner) for corner in corners])

        return self._plain(name, colour, shape)

    def _plain(self, name: str, colour: RGB, shape: Callable[[bmesh.types.BMesh], None]) -> Object:
        name = f"{name} ({self.use})"
        if name not in self._meshes:
            self._meshes[name] = mesh = self._mark(bpy.data.meshes.new(name))
            mesh.materials.append(self._mark(plain_material(name, colour)))
            shape(draft := bmesh.new())
            draft.to_mesh(mesh)
            draft.free()
        obj = self._mark(bpy.data.objects.new(name, self._meshes[name]))
        obj.color = to_linear(colour)
        self._collection.objects.link(obj)
        return obj


class _AllShown:
    def shows(self, _obj: Object) -> bool:
        return True

    renders = shows


def _parts(scan: SceneScan, obj: Object) -> list[Part]:
    """Returns a model's parts, even if it is hidden or in no scene, as a template often is."""
    parts = scan.hierarchy.parts(obj, scan.visibility)
    if any(part.shown and part.obj.type != "EMPTY" for part in parts):
        return parts
    parts = scan.hierarchy.parts(obj, _AllShown())  # type: ignore[arg-type]
    if obj.parent is None:  # nothing has evaluated it, so its world matrix may be out of date
        shift = obj.matrix_basis @ obj.matrix_world.inverted_safe()
        parts = [replace(part, to_world=shift @ part.to_world) for part in parts]
    return parts
