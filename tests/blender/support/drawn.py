"""What Blender would draw, instances included."""

import bpy
import numpy as np


def meshes():
    """The name and the vertices in the world of each mesh that has faces and is not scaled away."""
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = instance.object
        if (
            obj.type == "MESH"
            and obj.data.polygons
            and np.ptp(shape := vertices_of(instance), axis=0).max() > 0
        ):
            found.append((obj.name, shape))
    return found


def vertices_of(instance):
    mesh, matrix = instance.object.data, np.array(instance.matrix_world)
    points = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", points)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
