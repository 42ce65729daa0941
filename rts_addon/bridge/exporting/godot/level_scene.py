"""Writes the level's scene: the scenery, the navigation mesh, the units, a camera and a sun."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Scene
from mathutils import Euler, Matrix, Vector

from ....core.base.arrays import Floats
from ....core.navigation.polygon_mesh import PolygonMesh
from ....core.view.picking import Layer
from .names import SafeNames
from .scenery import SceneryModel
from .text_format import Y_UP, GodotFile, metadata, numbers, transform
from .unit_scene import BLOCK_LAYER, PASS_LAYER, ExportedType

SCENERY = "scenery.glb"
_GROUPED = "role", "job", "team"
_FLAT_COLOUR, _AMBIENT_COLOUR = 1, 2  # Environment.BG_COLOR and AMBIENT_SOURCE_COLOR


@dataclass(frozen=True, eq=False)
class PlacedUnit:
    """A unit as it starts, in Blender's axes."""

    id: str
    unit_type: ExportedType
    position: Floats
    heading: float
    size: float  # a factor on its type's model
    words: Mapping[str, Any]


def level_text(
    scene: Scene,
    scenery: SceneryModel,
    mesh: PolygonMesh,
    body: tuple[float, float],
    units: Sequence[PlacedUnit],
    needs_ground: bool,
) -> bytes:
    """`body` is the radius and the height that the mesh is for. Without a landscape, it `needs_ground`."""
    file = GodotFile()
    file.node("Level", {}, type="Node3D")
    _add_navigation(file, mesh, *body)
    _add_scenery(file, scenery)
    if needs_ground and mesh.polygons:
        _add_open_ground(file, mesh.vertices @ Y_UP[:3, :3].T)
    file.node("Units", {}, type="Node3D", parent=".")
    names = SafeNames()
    for unit in units:
        # A heading of 0 is along +X, and a Godot node looks along its -Z.
        matrix = np.array(Matrix.Rotation(unit.heading - math.pi / 2, 4, "Y") @ Matrix.Scale(unit.size, 4))
        matrix[:3, 3] = Y_UP[:3, :3] @ unit.position
        properties = {"transform": transform(matrix), "team": unit.words["team"]}
        properties |= metadata({"id": unit.id, **unit.words})
        instance = file.external("PackedScene", unit.unit_type.scene_path)
        file.node(
            names.new(unit.id), properties, parent="Units", groups=_groups(unit.words), instance=instance
        )
    _add_view(file, scene, np.array([unit.position for unit in units]), body[1])
    return file.as_scene(editable="Scenery")


def _groups(words: Mapping[str, Any]) -> list[str]:
    return [f"{key}_{words[key]}" for key in _GROUPED if words.get(key, "none") != "none"]


def _add_navigation(file: GodotFile, mesh: PolygonMesh, radius: float, height: float) -> None:
    clockwise = ([*polygon[2::-1], *polygon[:2:-1]] for polygon in mesh.polygons)
    properties = {
        "vertices": numbers("PackedVector3Array", mesh.vertices @ Y_UP[:3, :3].T),
        "polygons": [numbers("PackedInt32Array", polygon) for polygon in clockwise],
        "agent_height": height,
        "agent_radius": radius,
    }
    region = {"navigation_mesh": file.resource("NavigationMesh", properties), "use_edge_connections": False}
    file.node("NavigationRegion3D", region, type="NavigationRegion3D", parent=".")


def _add_scenery(file: GodotFile, scenery: SceneryModel) -> None:
    file.node("Scenery", {}, parent=".", instance=file.external("PackedScene", SCENERY))
    for entity in scenery.entities:
        words, path = metadata({"id": entity.name, **entity.words}), f"Scenery/{entity.node}"
        file.node(entity.node, words, parent="Scenery", groups=_groups(entity.words))
        for mesh in entity.meshes:
            if not mesh.is_visible:
                file.node(mesh.node, {"visible": False}, parent=path)
            if mesh.layer is not Layer.IGNORE:
                layer = BLOCK_LAYER if mesh.layer is Layer.BLOCK else PASS_LAYER
                file.node("StaticBody3D", {"collision_layer": layer}, parent=f"{path}/{mesh.node}")


def _add_open_ground(file: GodotFile, points: Floats) -> None:
    middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    file.node("Ground", {"position": numbers("Vector3", middle)}, type="StaticBody3D", parent=".")
    shape = file.resource("WorldBoundaryShape3D", {})
    file.node("Shape", {"shape": shape}, type="CollisionShape3D", parent="Ground")
    plane = file.resource("PlaneMesh", {"size": numbers("Vector2", size[[0, 2]])})
    file.node("Mesh", {"mesh": plane}, type="MeshInstance3D", parent="Ground")


def _add_view(file: GodotFile, scene: Scene, units: Floats, height: float) -> None:
    """Add the scene's camera, or one that looks down on the units, and daylight."""
    distance = 1.2 * float(np.ptp(units, axis=0).max()) + 8 * height
    camera: Any = scene.camera
    if camera and camera.type == "CAMERA" and camera.data.type == "PERSP":
        position, rotation, _ = camera.matrix_world.decompose()
        angle, far = camera.data.angle, camera.data.clip_end
    else:
        rotation, angle, far = Euler((0.8, 0, 0)).to_quaternion(), 1.2, 20 * distance
        position = Vector((units.min(axis=0) + units.max(axis=0)) / 2) + rotation @ Vector((0, 0, distance))
    view = transform(Y_UP @ np.array(Matrix.LocRotScale(position, rotation, None)))
    lens = {"keep_aspect": 0, "fov": math.degrees(angle), "near": height / 10, "far": max(far, 4 * distance)}
    file.node("Camera3D", {"transform": view, **lens}, type="Camera3D", parent=".")
    sun = {
        "transform": transform(Y_UP @ np.array(Euler((0.7, 0, 0.6)).to_matrix().to_4x4())),
        "light_energy": 0.35,
        "shadow_enabled": True,
        "directional_shadow_max_distance": 3 * distance,
    }
    file.node("Sun", sun, type="DirectionalLight3D", parent=".")
    daylight = {
        "background_mode": _FLAT_COLOUR,
        "background_color": numbers("Color", (0.55, 0.68, 0.8, 1)),
        "ambient_light_source": _AMBIENT_COLOUR,
        "ambient_light_color": numbers("Color", (0.5, 0.52, 0.55, 1)),
    }
    environment = {"environment": file.resource("Environment", daylight)}
    file.node("WorldEnvironment", environment, type="WorldEnvironment", parent=".")
