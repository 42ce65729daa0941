"""Edits a binary glTF file.

Blender's exporter converts the meshes, skins and materials. The nodes are then laid out anew, so that the
path of each in Godot is known beforehand, whatever the hierarchy was in Blender.
"""

import json
import struct
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ..exporters import export_glb
from .names import SafeNames

_COMPONENT_TYPES = {"uint16": 5123, "float32": 5126}


class GlbFile:
    """A scene's meshes at rest and in Blender's axes: the glTF document, and its one buffer."""

    def __init__(self, scene: Scene) -> None:
        content = export_glb(scene, export_yup=False, export_apply=True, export_animations=False)
        (length,) = struct.unpack_from("<I", content, 12)
        self.document: dict[str, Any] = json.loads(content[20 : 20 + length])
        self._buffer = bytearray(content[28 + length :])
        self.plain_materials = self._colour_plain_materials()  # the names of those that lost their nodes

    def mesh_nodes(self) -> dict[str, dict[str, Any]]:
        """Return the nodes that have a mesh, by their objects' names."""
        return {node["name"]: node for node in self.document.get("nodes", ()) if "mesh" in node}

    def add_vectors(self, values: np.ndarray) -> int:
        """Store a vertex attribute [V, 4], and return its accessor."""
        views, accessors = self.document["bufferViews"], self.document["accessors"]
        views.append({"buffer": 0, "byteOffset": len(self._buffer), "byteLength": values.nbytes})
        self._buffer += values.tobytes()
        kind = {"componentType": _COMPONENT_TYPES[values.dtype.name], "type": "VEC4"}
        accessors.append({"bufferView": len(views) - 1, "count": len(values), **kind})
        return len(accessors) - 1

    def with_nodes(self, name: str, nodes: list[dict[str, Any]]) -> bytes:
        """Return the file with these nodes in place of the exporter's."""
        children = {child for node in nodes for child in node.get("children", ())}
        roots = [index for index in range(len(nodes)) if index not in children]
        document = dict(self.document)
        document.update(nodes=nodes, scene=0, scenes=[{"name": name, "nodes": roots}])
        for kind in ("meshes", "images"):  # Godot names files after images, and reads hints in meshes' names
            for index, each in enumerate(document.get(kind, ())):
                each["name"] = f"{kind} {index}"
        names = SafeNames()
        for material in document.get("materials", ()):
            material["name"] = names.new(material.get("name", ""))
        if self._buffer:
            document["buffers"] = [{"byteLength": len(self._buffer)}]
        text = json.dumps(document, separators=(",", ":")).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._buffer))
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks if data)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body

    def _colour_plain_materials(self) -> list[str]:
        """Give the viewport colour to the materials whose colour comes from nodes that glTF lacks."""
        primitives = [each for mesh in self.document.get("meshes", ()) for each in mesh["primitives"]]
        painted = {each.get("material") for each in primitives if "COLOR_0" in each["attributes"]}
        found = []
        for index, material in enumerate(self.document.get("materials", ())):
            surface = material.setdefault("pbrMetallicRoughness", {})
            source = bpy.data.materials.get(material.get("name", ""))
            has_colour = index in painted or {"baseColorFactor", "baseColorTexture"} & surface.keys()
            if source and not has_colour and source.node_tree and len(source.node_tree.links) > 1:
                surface["baseColorFactor"] = [min(channel, 1) for channel in source.diffuse_color]
                found.append(source.name)
        return found
