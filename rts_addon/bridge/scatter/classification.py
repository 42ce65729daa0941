"""Classifies each batch of instances as decoration, ground, part of an object, or game entities.

As a rule, the tag nearest to the instances' source object decides.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from bpy.types import Object

from ...core.view.picking import Layer
from ..blender.hierarchy import instanced_collection, owner_of, role_of
from ..storage.click_layers import LAYER_OF_ROLE, chosen_layer, own_layer
from .depsgraph_walk import ScatterBatch, may_scatter

ENTITY_ROLES = ("FACTORY", "STORE", "OBSTACLE")  # those that can be scattered
SCENERY_ROLES = (*ENTITY_ROLES, "BUILDING")


class BatchRole(Enum):
    """What a batch of instances is to the game."""

    DECOR = "takes no part"
    GROUND = "is landscape"
    PART = "belongs to the tagged object that scatters it"
    WHOLE = "each instance of the tagged object is an entity"
    SPLIT = "the tagged object holds many entities"


@dataclass(frozen=True, eq=False)
class ClassifiedBatch:
    """A batch of instances with its role in the game, its click layer and the tag that decided them."""

    batch: ScatterBatch
    scatterer: Object
    source: Any  # None where nodes made the mesh
    role: BatchRole
    layer: Layer
    tagged: Any  # whose tag it goes by, or None
    holder: Any  # the object in the chain through which it has that tag
    depth: int  # how much of a path names an instance of the holder

    @property
    def makes_entities(self) -> bool:
        return self.role in (BatchRole.WHOLE, BatchRole.SPLIT)


def classify(
    batch: ScatterBatch,
    chain: list[Any],
    has_faces: Callable[[Object], bool],
    has_ground: Callable[[Any], bool],
) -> ClassifiedBatch:
    """Classify a batch by the tags along its instancing `chain`, which starts with the scatterer.

    `has_faces` tests whether an object has faces of its own, and `has_ground` whether a landscape has.
    """
    role, tagged, holder, depth, layer = BatchRole.DECOR, None, None, 0, None
    owners: set[Any] = set()
    for level, (obj, reach) in enumerate(zip(chain, (0, *batch.depths), strict=True)):
        owner, is_source = owner_of(obj), batch.has_source and level == len(chain) - 1
        # The child of a vertex instancer has its parent's tag, which was applied already.
        is_new = owner not in owners
        owners.add(owner)
        is_building = owner and not level and role_of(owner) == "BUILDING"  # which cannot be scattered
        if is_building or (owner and is_new and _overrules(owner, role, tagged, holder)):
            role, tagged, holder, depth, layer = (
                _role_of_tag(owner, level, is_source),
                owner,
                obj,
                reach,
                None,
            )
        chosen = chosen_layer(obj) if is_new or not owner else own_layer(obj)
        layer = chosen or layer
        is_left_out = chosen is Layer.IGNORE and obj != tagged and (level or role is BatchRole.GROUND)
        if role in (BatchRole.GROUND, BatchRole.SPLIT) and is_left_out:
            role, tagged = BatchRole.DECOR, None
        elif (
            role is BatchRole.GROUND and not is_source and may_scatter(obj) and not instanced_collection(obj)
        ):
            if has_faces(obj):  # then these only grow on it, and its click layer is not theirs
                role, tagged, layer = BatchRole.DECOR, None, None
            elif obj != tagged and has_ground(tagged):
                role, tagged, layer = BatchRole.DECOR, None, own_layer(obj)
    layer = layer or (LAYER_OF_ROLE[tagged.rts.role] if tagged else Layer.IGNORE)
    return ClassifiedBatch(
        batch, chain[0], chain[-1] if len(chain) > 1 else None, role, layer, tagged, holder, depth
    )


def _overrules(owner: Object, role: BatchRole, tagged: Any, holder: Any) -> bool:
    """Whether a tag deeper in the chain replaces the one found so far.

    A house stays one entity whatever its collection holds, and so does a tree whose leaves are instances.
    """
    if role_of(owner) not in (*ENTITY_ROLES, "LANDSCAPE"):
        return False
    if role not in (BatchRole.PART, BatchRole.WHOLE):
        return True
    return not instanced_collection(holder) and role_of(owner) != role_of(tagged)


def _role_of_tag(owner: Object, level: int, is_source: bool) -> BatchRole:
    if owner.rts.role == "LANDSCAPE":
        return BatchRole.GROUND
    if owner.rts.per_instance and owner.rts.role in ENTITY_ROLES and not is_source:
        return BatchRole.SPLIT
    return BatchRole.WHOLE if level else BatchRole.PART
