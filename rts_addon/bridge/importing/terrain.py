"""Makes the landscape's mesh of an imported scenario, with a material for each kind of ground."""

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...core.navigation.geometry.level import Terrain
from ...core.navigation.ground.ground import Ground
from ..blender.materials import RGB, plain_material
from . import placeholders

GRASS: RGB = 0.45, 0.6, 0.36
STONE: RGB = 0.55, 0.55, 0.57
MAX_SPEEDS = 256  # with more distinct speed factors than this, they are rounded
SPEED_STEP = 0.05
_GROUNDS: dict[str, tuple[str, RGB]] = {
    "ROAD": ("Road", (0.7, 0.62, 0.45)),
    "MUD": ("Mud", (0.25, 0.17, 0.1)),
    "NO_GO": ("No-Go", (0.5, 0.15, 0.12)),
}


def landscape_mesh(
    terrain: Terrain, land: Ground, wall_height: float, meshes: placeholders.PlaceholderMeshes
) -> Mesh:
    """Return the mesh. That of a `mesh` terrain has its very triangles, so it reads back as the same."""
    if not terrain.mesh:
        mesh = meshes.of("Landscape", placeholders.ground(terrain, land, wall_height), GRASS)
        if terrain.grid:
            mesh.materials.append(meshes.material("Obstacle", STONE))
            mesh.polygons.foreach_set("material_index", np.arange(len(mesh.polygons)).clip(0, 1).tolist())
        return mesh
    (points, faces), speeds = placeholders.soup(terrain.mesh)
    if len(np.unique(speeds)) > MAX_SPEEDS:
        speeds = np.maximum(np.round(speeds / SPEED_STEP), speeds > 0) * SPEED_STEP
    distinct, slots = np.unique(speeds, return_inverse=True)
    mesh = bpy.data.meshes.new("Landscape")
    mesh.from_pydata(points.tolist(), [], faces)
    for speed in distinct.tolist():
        mesh.materials.append(meshes.material("Landscape", GRASS) if speed == 1 else _material(speed))
    mesh.polygons.foreach_set("material_index", slots.tolist())
    return mesh


def _material(speed: float) -> Material:
    kind = "ROAD" if speed > 1 else "MUD" if speed else "NO_GO"
    material = plain_material(*_GROUNDS[kind])
    material.rts.ground, material.rts.speed_factor = kind, speed
    return material
