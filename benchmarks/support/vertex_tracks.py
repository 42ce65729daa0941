"""Reads where a character's vertices are, as Blender evaluates them, for the foot and bake measures."""

from collections.abc import Iterable

import bpy
import numpy as np


def evaluated_vertices(objects: Iterable[bpy.types.Object]) -> np.ndarray:
    """[vertices, 3]: of the meshes among the objects, after their modifiers, in world space."""
    depsgraph, found = bpy.context.evaluated_depsgraph_get(), []
    for obj in objects:
        evaluated = obj.evaluated_get(depsgraph)
        if isinstance(mesh := evaluated.data, bpy.types.Mesh):
            points, matrix = np.empty((len(mesh.vertices), 3), np.float32), np.array(evaluated.matrix_world)
            mesh.vertices.foreach_get("co", points.ravel())
            found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def visible_vertices(root: bpy.types.Object) -> np.ndarray:
    """[vertices, 3]: of all that is visible of an object and its descendants."""
    return evaluated_vertices(obj for obj in [root, *root.children_recursive] if obj.visible_get())


def vertex_tracks(scene: bpy.types.Scene, root: bpy.types.Object, frames: range) -> np.ndarray:
    """[frames, vertices, 3]: the visible vertices at each of the frames."""

    def at(frame: int) -> np.ndarray:
        scene.frame_set(frame)
        return visible_vertices(root)

    return np.stack([at(frame) for frame in frames])
