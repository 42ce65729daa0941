"""Makes the landscape's mesh of an imported scenario, with a material for each kind of ground."""

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...core.navigation.geometry.level import Terrain
from ...core.navigation.ground.ground import Ground, water_surface
from ..blender.materials import RGB, plain_material
from . import placeholders

GRASS: RGB = 0.45, 0.6, 0.36
STONE: RGB = 0.55, 0.55, 0.57
MAX_SPEEDS = 256  # with more distinct speed factors than this, they are rounded
SPEED_STEP = 0.05
WATER_LIFT = 0.01  # of a wall's height, so that a polygon of water shows over the ground
_GROUNDS: dict[str, tuple[str, RGB]] = {
    "ROAD": ("Road", (0.7, 0.62, 0.45)),
    "MUD": ("Mud", (0.25, 0.17, 0.1)),
    "NO_GO": ("No-Go", (0.5, 0.15, 0.12)),
    "WATER": ("Water", (0.12, 0.35, 0.6)),
}


def landscape_mesh(
    terrain: Terrain, land: Ground, wall_height: float, meshes: placeholders.PlaceholderMeshes
) -> Mesh:
    """Return the mesh. That of a `mesh` terrain has its very triangles, so it reads back as the same."""
    if not terrain.mesh:
        return _sampled_mesh(terrain, land, wall_height, meshes)
    (points, faces), speeds, water = placeholders.soup(terrain.mesh)
    if len(np.unique(speeds)) > MAX_SPEEDS:
        speeds = np.maximum(np.round(speeds / SPEED_STEP), speeds > 0) * SPEED_STEP
    distinct, slots = np.unique(speeds[~water], return_inverse=True)
    mesh = bpy.data.meshes.new("Landscape")
    mesh.from_pydata(points.tolist(), [], faces)
    for speed in distinct.tolist():
        kind = "ROAD" if speed > 1 else "MUD" if speed else "NO_GO"
        mesh.materials.append(meshes.material("Landscape", GRASS) if speed == 1 else _material(kind, speed))
    if water.any():
        mesh.materials.append(_material("WATER"))
    by_face = np.full(len(faces), len(distinct))
    by_face[~water] = slots
    mesh.polygons.foreach_set("material_index", by_face.tolist())
    return mesh


def _sampled_mesh(
    terrain: Terrain, land: Ground, wall_height: float, meshes: placeholders.PlaceholderMeshes
) -> Mesh:
    """Return the mesh of a terrain of bounds or of a grid. The faces of its water come last."""
    points, faces = placeholders.ground(terrain, land, wall_height)
    slots = np.arange(len(faces)).clip(0, int(bool(terrain.grid))).tolist()
    if terrain.water:
        water = water_surface(terrain)
        faces = [*faces, *(water.triangles + len(points)).tolist()]
        points = np.concatenate([points, np.add(water.vertices, (0, 0, WATER_LIFT * wall_height))])
    mesh = meshes.of("Landscape", (points, faces), GRASS)
    if terrain.grid:
        mesh.materials.append(meshes.material("Obstacle", STONE))
    if terrain.water:
        slots += [len(mesh.materials)] * (len(faces) - len(slots))
        mesh.materials.append(_material("WATER"))
    mesh.polygons.foreach_set("material_index", slots)
    return mesh


def _material(kind: str, speed: float = 0) -> Material:
    material = plain_material(*_GROUNDS[kind])
    material.rts.ground, material.rts.speed_factor = kind, speed
    return material
