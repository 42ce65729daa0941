"""Scene check for scatters that will not play as they look, such as a forest that counts as one tree."""

from collections.abc import Iterator

from bpy.types import NodesModifier, Object

from ...core.base.problem import Problem
from ..blender.hierarchy import UNIT_ROLES, instanced_collection, owner_of
from ..scatter.grouping import MAX_ENTITIES
from ..scene.scene_scan import SITE_JOBS, SceneScan

FOREST_RADIUS = 3  # in unit heights: the radius from which a Job Factory that scatters is probably a forest
_DISTRIBUTE_AND_REALIZE = {"GeometryNodeDistributePointsOnFaces", "GeometryNodeRealizeInstances"}


def scatter_problems(scan: SceneScan) -> Iterator[Problem]:
    for obj in scan.scatter.too_many:
        fault = f"scatters more than {MAX_ENTITIES:,} things that have a role, so none of them takes part"
        yield Problem(obj.name, fault, "Set its grass to Ignore, under Tags > Scattered")
    for obj, batches in scan.scatter.batches.items():
        owners = [owner_of(each.source) for each in batches if each.source and not each.tagged]
        if building := next((each for each in owners if each and each.rts.role == "BUILDING"), None):
            remedy = "Tag the instance itself" if instanced_collection(obj) else "Make its instances real"
            fault = f"instances the building {building.name}, whose tag does not count there"
            yield Problem(obj.name, fault, remedy)
        if unit := next((each for each in owners if each and each.rts.role in UNIT_ROLES), None):
            remedy = "Tag the instance itself" if instanced_collection(obj) else "Spawn an army of it"
            yield Problem(obj.name, f"instances the unit {unit.name}, whose tag does not count there", remedy)
    switched_off = filter(_has_disabled_nodes, scan.with_role("FACTORY"))
    for obj in dict.fromkeys([*scan.scatter.batches, *switched_off]):
        if not instanced_collection(obj) and (problem := _merged_scatter_problem(scan, obj)):
            yield problem


def _merged_scatter_problem(scan: SceneScan, scatterer: Object) -> Problem | None:
    """The problem, if any, with a scatter that the game takes for one object or for ground."""
    if not (owner := owner_of(scatterer)):
        return None
    tag, has_instances = owner.rts, bool(scan.scatter.batches.get(scatterer))
    if tag.role == "LANDSCAPE" and not has_instances and _realizes_a_scatter(scatterer):
        fault = "realizes what it scatters, so units take that for ground"
        return Problem(scatterer.name, fault, "Leave out Realize Instances, unless it is ground")
    if tag.role != "FACTORY" or tag.job in SITE_JOBS or tag.radius or owner not in scan.sites():
        return None
    if scan.sites()[owner].radius < FOREST_RADIUS * scan.unit_height:
        return None
    fault = "is one Job Factory, with all that it scatters"
    if has_instances and not tag.is_property_set("per_instance") and scan.holds_many(owner):
        return Problem(owner.name, fault, "Tick Each Instance, under Tags > Scattered")
    if not has_instances and _realizes_a_scatter(scatterer):
        return Problem(owner.name, fault, "Leave out Realize Instances, and tag it again")
    if not has_instances and (
        scatterer.particle_systems or tag.per_instance or _has_disabled_nodes(scatterer)
    ):
        fault = "is one Job Factory, since it shows no instances in the viewport at this frame"
        return Problem(owner.name, fault, "Make them show, and tag it again")
    return None


def _has_disabled_nodes(obj: Object) -> bool:
    return any(each.type == "NODES" and not each.show_viewport for each in obj.modifiers)


def _realizes_a_scatter(obj: Object) -> bool:
    """Whether the object's node trees both distribute points and realize instances."""
    modifiers = (each for each in obj.modifiers if isinstance(each, NodesModifier) and each.show_viewport)
    trees, node_types = [each.node_group for each in modifiers if each.node_group], set()
    for tree in trees:
        for node in tree.nodes:
            if not node.mute and any(socket.is_linked for socket in node.outputs):
                node_types.add(node.bl_idname)
                if (inner := getattr(node, "node_tree", None)) and inner not in trees:
                    trees.append(inner)
    return node_types >= _DISTRIBUTE_AND_REALIZE
