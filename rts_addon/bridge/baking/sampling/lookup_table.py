"""Stores arrays in a .blend file so that Geometry Nodes can look up their rows.

They are the attributes of a mesh of loose vertices, on an object in no scene. Nothing draws that or evaluates
it again, and Sample Index reads just the rows that it is asked for, so a frame costs the same in a bake of
any length. A simulation zone would need its frames in order.
"""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Mesh, NodeSocket, NodeTree, Object

from ...stage.node_builder import NodeBuilder
from ...stage.stage import Mark

POSITION = "position"
# By an array's kind of number and width: the attribute's type, its field, and its numbers.
_LAYOUTS: dict[tuple[str, tuple[int, ...]], tuple[str, str, type]] = {
    ("b", ()): ("BOOLEAN", "value", bool),
    ("i", ()): ("INT", "value", np.int32),
    ("f", ()): ("FLOAT", "value", np.float32),
    ("f", (3,)): ("FLOAT_VECTOR", "vector", np.float32),
    ("f", (4,)): ("FLOAT_COLOR", "color", np.float32),
}


class LookupTable:
    """A table of named columns, from which one node group reads rows."""

    def __init__(self, tree: NodeBuilder, name: str, columns: Mapping[str, np.ndarray], mark: Mark) -> None:
        self._tree, self._mesh = tree, table(name, columns, mark)
        self._geometry = tree.geometry_of(mark(bpy.data.objects.new(name, self._mesh)))

    def at(self, column: str, row: NodeSocket) -> NodeSocket:
        return look_up(self._tree, self._geometry, column, self.type_of(column), row)

    def type_of(self, column: str) -> str:
        return str(self._mesh.attributes[column].data_type)


def table(name: str, columns: Mapping[str, np.ndarray], mark: Mark) -> Mesh:
    """Create a mesh with a vertex for each row and an attribute for each column."""
    mesh = mark(bpy.data.meshes.new(name))
    mesh.vertices.add(len(next(iter(columns.values()))))
    if selection := mesh.attributes.get(".select_vert"):
        mesh.attributes.remove(selection)
    for column, values in columns.items():
        kind, field, numbers = _LAYOUTS[values.dtype.kind, values.shape[1:]]
        layer = mesh.attributes.get(column) or mesh.attributes.new(column, kind, "POINT")
        layer.data.foreach_set(field, np.ascontiguousarray(values, numbers).ravel())
    return mesh


def look_up(tree: NodeBuilder, geometry: NodeSocket, column: str, kind: str, row: NodeSocket) -> NodeSocket:
    inputs = {"Geometry": geometry, "Value": tree.attribute(column, kind), "Index": row}
    return tree.out("GeometryNodeSampleIndex", inputs, data_type=kind, domain="POINT")


def clock(tree: NodeBuilder, first_frame: float, frame_count: int) -> NodeSocket:
    """Add nodes for the fractional frames since the bake's first, clamped to the bake's length."""
    frame = tree.add("GeometryNodeInputSceneTime").outputs["Frame"]
    since = tree.math("SUBTRACT", frame, first_frame)
    since.node.label = "Since the First Frame"
    return tree.out("ShaderNodeClamp", {"Value": since, "Min": 0, "Max": frame_count - 1})


def clock_range(group: Any) -> list[int] | None:
    """Returns the first and the last frame of the `clock` in a node group, if it has one."""
    for link in group.links:
        if link.from_node.type == "MATH" and link.from_node.label and link.to_node.type == "CLAMP":
            first = round(link.from_node.inputs[1].default_value)
            return [first, first + round(link.to_node.inputs[2].default_value)]
    return None


def store(tree: NodeBuilder, points: NodeSocket, values: Mapping[str, tuple[str, NodeSocket]]) -> NodeSocket:
    """Add nodes that store attributes on the points. `values` has a type and a field for each name."""
    for name, (kind, value) in values.items():
        inputs = {"Geometry": points, "Name": name, "Value": value}
        points = tree.out("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain="POINT")
    return points


def add_scaled(tree: NodeBuilder, base: NodeSocket, step: NodeSocket, factor: NodeSocket) -> NodeSocket:
    """Add a node for the vector `base + step * factor`."""
    return tree.out("ShaderNodeVectorMath", {0: step, 1: factor, 2: base}, operation="MULTIPLY_ADD")


def add_instancer(
    name: str, mesh: Mesh, groups: Mapping[str, NodeTree], collection: Collection, mark: Mark
) -> Object:
    """Create an object with a Geometry Nodes modifier for each of these groups."""
    obj = mark(bpy.data.objects.new(name, mesh))
    for label, group in groups.items():
        obj.modifiers.new(label, "NODES").node_group = group
    if hasattr(obj, "cycles"):  # which would blur a shared mesh towards one instance's next pose
        obj.cycles.use_deform_motion = False
    collection.objects.link(obj)
    return obj
