"""Builds the points and node groups that instance a rig's cached poses through Geometry Nodes.

The poses are made by nodes too, once, from one mesh and a list of positions. They share its faces and cost
the file two meshes, where an object for each would slow every rebuild of the depsgraph.
"""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, NodeSocket, NodeTree, Object

from ...core.base.arrays import Floats
from ..stage.node_builder import NodeBuilder, with_nodes
from ..stage.stage import Mark
from .pose_cache import CachedPoses, MeshGroup
from .team_colours import TEAM_COLOUR

# The points' attributes. One that is left out is 0.
POSE = "pose"  # HIDDEN, or the number of a pose
PROPS = "props"  # a bit for each prop that shows
HEADING, PITCH, ROLL = "heading", "pitch", "roll"  # radians: about Z, then nose down, then left side up
SIZE = "size"
HIDDEN = -1
GROUP_ID_STRIDE = 500_000  # between the ids of a unit's mesh groups. Blender randomizes equal ones

_TYPES = {"position": "FLOAT_VECTOR", POSE: "INT", PROPS: "INT", TEAM_COLOUR: "FLOAT_COLOR"}  # or else floats
_FIELDS = {"FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}  # or else "value"


class InstancePoints:
    """An object with one vertex for each instance, whose attributes the node group reads."""

    def __init__(self, name: str, group: NodeTree, collection: Collection, mark: Mark) -> None:
        self._mesh = mark(bpy.data.meshes.new(name))
        self.obj = with_nodes(name, self._mesh, group, mark)
        collection.objects.link(self.obj)
        self._written: dict[str, np.ndarray] = {}  # by attribute

    def write(self, position: Floats, attributes: Mapping[str, Any]) -> None:
        """Set the points. While their number stays the same, an attribute left out keeps its values.

        Only what has changed is written. If nothing has, Blender does not evaluate the instances again.
        """
        mesh = self._mesh
        if len(mesh.vertices) != len(position):
            mesh.clear_geometry()
            mesh.vertices.add(len(position))
            mesh.update_tag()
            self._written.clear()
        for name, values in {"position": position, **attributes}.items() if len(position) else ():
            kind = _TYPES.get(name, "FLOAT")
            flat = np.array(values, np.int32 if kind == "INT" else np.float32, order="C").ravel()
            if name not in self._written or not np.array_equal(flat, self._written[name]):
                layer = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
                layer.data.foreach_set(_FIELDS.get(kind, "value"), flat)
                self._written[name] = flat
                mesh.update_tag()


def pose_group(name: str, poses: CachedPoses, mark: Mark) -> NodeTree:
    """A node group that turns points into units."""
    tree = NodeBuilder(name, mark)
    pose = tree.attribute(POSE, "INT")
    # Compared as integers, which spares two conversions for each point.
    compare = tree.add("FunctionNodeCompare", data_type="INT", operation="GREATER_THAN")
    first, second = (socket for socket in compare.inputs if socket.type == "INT")
    tree.group.links.new(pose, first)
    second.default_value, shown = HIDDEN, compare.outputs[0]
    found = []
    for index, group in enumerate(poses.groups):
        chosen, points = shown, tree.geometry
        in_viewport, in_renders, prop = group.visibility
        if prop is not None:
            shifted = tree.math("FLOOR", tree.math("DIVIDE", tree.attribute(PROPS), 1 << prop))
            chosen = tree.math("MULTIPLY", shown, tree.math("MODULO", shifted, 2))
        if in_viewport != in_renders:
            is_seen = tree.math("COMPARE", tree.out("GeometryNodeIsViewport"), float(in_viewport), 0.5)
            chosen = tree.math("MULTIPLY", chosen, is_seen)
        if index:
            own_id = tree.math("ADD", tree.out("GeometryNodeInputID"), index * GROUP_ID_STRIDE)
            points = tree.out("GeometryNodeSetID", {"Geometry": points, "ID": own_id})
        library = tree.geometry_of(_library(group, len(poses.index), mark))
        picking = {"Selection": chosen, "Pick Instance": True, "Instance Index": pose}
        found.append(_on_points(tree, {"Points": points, "Instance": library, **picking}))
    return tree.finish(tree.join(*found))


def model_group(name: str, model: Collection, mark: Mark) -> NodeTree:
    """A node group that puts a collection on each point."""
    tree = NodeBuilder(name, mark)
    instance = tree.out("GeometryNodeCollectionInfo", {"Collection": model})
    return tree.finish(_on_points(tree, {"Instance": instance}))


def _on_points(tree: NodeBuilder, inputs: dict[str, Any]) -> NodeSocket:
    angles = {"X": tree.attribute(ROLL), "Y": tree.attribute(PITCH), "Z": tree.attribute(HEADING)}
    turn = tree.out("ShaderNodeCombineXYZ", angles)
    placing = {"Points": tree.geometry, "Rotation": turn, "Scale": tree.attribute(SIZE)}
    return tree.out("GeometryNodeInstanceOnPoints", placing | inputs)


def _library(group: MeshGroup, count: int, mark: Mark) -> Object:
    """Create an object whose geometry is one instance of the mesh group for each pose."""
    tree = NodeBuilder(group.points.name, mark)
    start, end = tree.add("GeometryNodeRepeatInput"), tree.add("GeometryNodeRepeatOutput")
    start.pair_with_output(end)
    end.repeat_items.clear()  # Blender names the default item in the user's language
    end.repeat_items.new("GEOMETRY", "Geometry")
    end.repeat_items.new("INT", "First")
    tree.feed(start, {"Iterations": count})
    first = start.outputs["First"]
    points = tree.geometry_of(mark(bpy.data.objects.new(group.points.name, group.points)))
    index = tree.math("ADD", first, tree.out("GeometryNodeInputIndex"))
    sampling = {"Geometry": points, "Value": tree.out("GeometryNodeInputPosition"), "Index": index}
    position = tree.out("GeometryNodeSampleIndex", sampling, data_type="FLOAT_VECTOR", domain="POINT")
    posed = tree.out("GeometryNodeSetPosition", {"Geometry": tree.geometry, "Position": position})
    so_far = tree.join(start.outputs["Geometry"], tree.out("GeometryNodeGeometryToInstance", {0: posed}))
    tree.feed(end, {"Geometry": so_far, "First": tree.math("ADD", first, len(group.mesh.vertices))})
    return with_nodes(group.mesh.name, group.mesh, tree.finish(end.outputs["Geometry"]), mark)
