"""Gives the baked scene the authored scene's compositor, reading the baked scene's own render layers.

Before Blender 5 the node tree is part of its scene, so it is rebuilt node by node. From 5 on it is a node
group, which a copied scene would share, and which would go on rendering the authored scene.
"""

import zlib
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Scene

from ..blender.hierarchy import BAKED
from ..blender.references import local_copy
from ..blender.rna_walk import layout_of, plain, walk
from ..storage.fingerprint import Checksum
from .shared_actions import share_action

IS_A_GROUP = bpy.app.version >= (5, 0, 0)


def tree_of(scene: Scene) -> Any:
    return getattr(scene, "compositing_node_group" if IS_A_GROUP else "node_tree")


def checksum(scene: Scene) -> int:
    if not (tree := tree_of(scene)):
        return 0
    found = Checksum(tree)
    names = [block.name_full for block in found.uses if block.id_type != "SCENE"]
    return zlib.crc32(repr((names, IS_A_GROUP or scene.use_nodes)).encode(), found.value)


def is_as_copied(baked: Scene, source: Scene, recorded: int | None) -> bool:
    """Whether the baked scene's compositor holds no work of its own."""
    return checksum(baked) == recorded if recorded else tree_of(baked) in (None, tree_of(source))


def copy(source: Any, baked: Any, is_new: bool) -> None:
    """Replace the baked scene's compositor. `is_new` says that it has just been copied from the source."""
    tree = tree_of(source)
    if IS_A_GROUP:
        release(baked)
        if tree:
            group = baked.compositing_node_group = local_copy(tree, f"{tree.name} (baked)")
            group[BAKED], group.use_fake_user = group.name, False
    elif tree and not is_new:
        baked.use_nodes = True
        _rebuild(tree, baked.node_tree)
        share_action(tree, baked.node_tree)
        baked.use_nodes = source.use_nodes
    for node in tree_of(baked).nodes if tree else ():
        if getattr(node, "scene", None) == source:
            layer = getattr(node, "layer", None)
            node.scene = baked
            if layer and layer in baked.view_layers:
                node.layer = layer


def release(baked: Any) -> None:
    """Remove the group that `copy` has made, unless something else has come to use it."""
    if IS_A_GROUP and (group := baked.compositing_node_group):
        baked.compositing_node_group = None
        if BAKED in group and not group.users:
            bpy.data.node_groups.remove(group)


def _rebuild(source: Any, tree: Any) -> None:
    """Replace the nodes and links of `tree` by copies of the source's."""
    tree.nodes.clear()
    copies = {node: tree.nodes.new(node.bl_idname) for node in source.nodes}
    for node, copy in copies.items():
        copy.parent = copies.get(node.parent)
        copy.location, copy.width, copy.height = node.location, node.width, node.height
        for _ in range(len(getattr(node, "file_slots", ())) - len(getattr(copy, "file_slots", ()))):
            copy.file_slots.new("Image")
        for _ in range(2):  # one setting may decide which values another can have
            _copy_settings(node, copy)
        for socket, twin in zip((*node.inputs, *node.outputs), (*copy.inputs, *copy.outputs), strict=False):
            if socket.type == twin.type and hasattr(socket, "default_value"):
                twin.default_value = socket.default_value
    for link in source.links:
        starts = [s for s in copies[link.from_node].outputs if s.identifier == link.from_socket.identifier]
        end = copies[link.to_node].inputs[list(link.to_node.inputs).index(link.to_socket)]
        for start in starts[:1]:
            tree.links.new(start, end).is_muted = link.is_muted


def _copy_settings(node: Any, copy: Any) -> None:
    twins = dict(walk(copy))
    for path, struct in walk(node):
        if twin := twins.get(path):
            _match_length(struct, twin)
            layout = layout_of(struct)
            for name in (*layout.pointers, *layout.values):
                if plain(getattr(twin, name)) != plain(getattr(struct, name)):
                    with suppress(TypeError, AttributeError):
                        setattr(twin, name, getattr(struct, name))


def _match_length(struct: bpy.types.bpy_struct, twin: Any) -> None:
    """Give the twin as many curve points or colour ramp stops as the struct has."""
    if isinstance(struct, bpy.types.CurveMap):
        while len(twin.points) > len(struct.points):
            twin.points.remove(twin.points[1])
        for point in struct.points[len(twin.points) - 1 : -1]:
            twin.points.new(point.location[0], point.location[1])
    elif isinstance(struct, bpy.types.ColorRamp):
        for stop in struct.elements[len(twin.elements) - 1 : -1]:
            twin.elements.new(stop.position)
