"""Builds a Geometry Nodes group from Python expressions."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Mesh, Node, NodeSocket, NodeTree, Object

from .stage import Mark

_COLUMN, _ROWS = 200, 4  # of the layout, for whoever opens a baked group


class NodeBuilder:
    """Adds and links the nodes of a new group, which has one geometry input and one geometry output."""

    def __init__(self, name: str, mark: Mark) -> None:
        self.group = mark(bpy.data.node_groups.new(name, "GeometryNodeTree"))
        for way in ("INPUT", "OUTPUT"):
            self.group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        self.geometry = self.add("NodeGroupInput").outputs[0]

    def add(self, kind: str, inputs: Mapping[Any, Any] | None = None, **settings: object) -> Any:
        """Add a node. `inputs` has a value or an output socket, by the name or the index of the input."""
        column, row = divmod(len(self.group.nodes), _ROWS)
        node = self.group.nodes.new(kind)
        node.location = column * _COLUMN, -row * _COLUMN
        for key, value in settings.items():
            setattr(node, key, value)
        self.feed(node, inputs or {})
        return node

    def feed(self, node: Node, inputs: Mapping[Any, Any]) -> None:
        for key, value in inputs.items():
            if isinstance(value, NodeSocket):
                self.group.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value

    def out(self, kind: str, inputs: Mapping[Any, Any] | None = None, **settings: object) -> NodeSocket:
        """Add a node, and return its first output."""
        return self.add(kind, inputs, **settings).outputs[0]

    def math(self, operation: str, *values: NodeSocket | float) -> NodeSocket:
        return self.out("ShaderNodeMath", dict(enumerate(values)), operation=operation)

    def attribute(self, name: str, data_type: str = "FLOAT") -> NodeSocket:
        return self.out("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)

    def geometry_of(self, obj: Object) -> NodeSocket:
        return self.add("GeometryNodeObjectInfo", {"Object": obj}).outputs["Geometry"]

    def join(self, *geometries: NodeSocket) -> NodeSocket:
        """Join the geometries, in this order."""
        if len(geometries) == 1:
            return geometries[0]
        node = self.add("GeometryNodeJoinGeometry")
        for geometry in reversed(geometries):  # the last link goes on top
            self.group.links.new(geometry, node.inputs[0])
        return node.outputs[0]

    def finish(self, geometry: NodeSocket) -> NodeTree:
        self.add("NodeGroupOutput", {0: geometry})
        return self.group


def with_nodes(name: str, mesh: Mesh, group: NodeTree, mark: Mark) -> Object:
    """Create an object, in no collection, with a Geometry Nodes modifier that runs the group."""
    obj = mark(bpy.data.objects.new(name, mesh))
    obj.modifiers.new("Nodes", "NODES").node_group = group
    return obj
