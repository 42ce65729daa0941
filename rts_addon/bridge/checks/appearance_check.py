"""Finds what a unit shows in Blender, but will not show in a play. None of it stops a play."""

from collections.abc import Iterator

from bpy.types import NodeTree

from ...core.base.problem import Problem
from ..armies.level_of_detail import instanced_armies
from ..rig.actions import players
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit

# The texture nodes whose Vector input defaults to Generated coordinates.
_PROCEDURAL = {
    f"TEX_{name}" for name in ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE")
}


def army_appearance_problems(scan: SceneScan) -> Iterator[Problem]:
    """Yield the lamps and the Generated texture coordinates of the armies that are shown as instances."""
    for scene_unit in instanced_armies(scan):
        name, shown = scene_unit.obj.name, [part.obj for part in scene_unit.parts if part.shown]
        if lamp := next((obj for obj in shown if obj.type == "LIGHT"), None):
            fault = f"its lamp {lamp.name} is off in an army"
            yield Problem(name, fault, "Use an emissive material, or set Show As to Rigs under Detail")
        for material in dict.fromkeys(slot.material for obj in shown for slot in obj.material_slots):
            if material and material.node_tree and _reads_generated(material.node_tree):
                fault = f"the material {material.name} has Generated coordinates, which slide in an army"
                yield Problem(name, fault, "Map its textures by UV")


def data_action_problems(scene_unit: SceneUnit) -> Iterator[Problem]:
    """Yield the materials and object data, such as a lamp's, that have an action. No state can play one."""
    objects = [part.obj for part in scene_unit.parts]
    materials = {slot.material for obj in objects for slot in obj.material_slots} - {None}
    for material in sorted(materials, key=lambda each: each.name):
        if any(players(block) for block in (material, material.node_tree) if block):
            fault = (
                f"the material {material.name} has an action, which follows the timeline and not the states"
            )
            remedy = "Key a custom property of the mesh object, and read it with an Attribute node"
            yield Problem("", fault, remedy)
    for obj in objects:
        if obj.data and players(obj.data):
            fault = f"the data of {obj.name} has an action, which follows the timeline and not the states"
            yield Problem("", fault, "Key a property of the object or of a bone instead")


def _reads_generated(tree: NodeTree) -> bool:
    """Whether a node with a linked output reads Generated coordinates, in the tree or in its groups."""
    for node in tree.nodes:
        if node.mute or not any(socket.is_linked for socket in node.outputs):
            continue
        if node.type == "TEX_COORD" and node.outputs[0].is_linked:
            return True
        if node.type in _PROCEDURAL and node.inputs[0].enabled and not node.inputs[0].is_linked:
            return True
        if (group := getattr(node, "node_tree", None)) and _reads_generated(group):
            return True
    return False
