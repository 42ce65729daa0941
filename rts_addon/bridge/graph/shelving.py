"""Takes the graphs' nodes away before their types are unregistered, and puts them back where they were.

A unit type is in the depsgraph, since objects point at it. When a node type is unregistered, Blender updates
the nodes of the file but not their evaluated copies, and then crashes on freeing those.
"""

import json
from typing import Any

import bpy

from ..protocols import UnitTypeProperties
from .nodes import ALIAS_NODE, ANY_NODE, EXIT_NODE, STATE_NODE, corner_of

_OWN_NODES = STATE_NODE, ANY_NODE, EXIT_NODE, ALIAS_NODE


def shelve_graphs() -> None:
    """Remove all nodes but frames, note their places, and have every depsgraph drop its copies."""
    trees: Any = getattr(bpy.data, "node_groups", ())
    shown = [tree for tree in trees if any(node.bl_idname in _OWN_NODES for node in tree.nodes)]
    for unit_type in shown:
        doomed = [node for node in unit_type.nodes if node.type != "FRAME"]
        places = {_key(node): (*corner_of(node), node.parent.name if node.parent else "") for node in doomed}
        unit_type.graph_checksum, unit_type.graph_places = "", json.dumps(places)
        for node in doomed:
            unit_type.nodes.remove(node)
        unit_type.update_tag()
    for scene in bpy.data.scenes if shown else ():
        for view_layer in scene.view_layers:
            if view_layer.depsgraph:
                view_layer.depsgraph.update()


def restore_places(unit_type: UnitTypeProperties) -> None:
    """Move the nodes of a graph that has just been written to where they were when it was shelved."""
    places, unit_type.graph_places = json.loads(unit_type.graph_places), ""
    for node in unit_type.nodes:
        if place := places.get(_key(node)):
            x, y, frame = place
            node.parent = unit_type.nodes.get(frame) or node.parent
            left, top = corner_of(node.parent) if node.parent else (0, 0)
            node.location = x - left, y - top


def _key(node: Any) -> str:
    return f"{node.bl_idname} {getattr(node, 'column', '')} {getattr(node, 'state', '')}"
