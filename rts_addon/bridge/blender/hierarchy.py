"""Finds the objects that make up a tagged unit or piece of scenery, by parents, rigs and constraints."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bpy.types import ArmatureModifier, ChildOfConstraint, Collection, CopyTransformsConstraint, Object
from mathutils import Matrix

from .visibility import InstanceVisibility, Unhidden, Visibility

UNIT_ROLES = ("UNIT", "CARAVAN")
TARGET_ROLES = (*UNIT_ROLES, "FACTORY", "BUILDING")  # those at which an order can be aimed
MARKER_ROLES = ("SPAWN_POINT", "AREA")  # these only mark a place, and do not show in a play
THROWAWAY = "rts_throwaway"  # the custom property that marks what must not outlive a preview
BAKED = "rts_baked"  # and the one that marks what a bake made

RigSignature = tuple[Hashable, ...]


def is_authored(obj: Object) -> bool:
    return THROWAWAY not in obj and BAKED not in obj


def role_of(obj: Object) -> str:
    """Return the object's role, without the empty tag that merely reading `obj.rts` would add."""
    return obj.rts.role if obj.is_property_set("rts") else "NONE"


def is_model(obj: Object) -> bool:
    """Whether it is a unit or a building that is not in play, but the model of those that come into play."""
    return role_of(obj) in ("UNIT", "BUILDING") and obj.rts.is_model


def settings_holder(obj: Object) -> Object:
    """Return the object whose tag has a building's settings: its building type, or else itself."""
    kind = obj.rts.building_type if role_of(obj) == "BUILDING" and not is_model(obj) else None
    return kind if kind and role_of(kind) == "BUILDING" and is_model(kind) else obj


def base_name(name: str) -> str:
    return re.sub(r"\.\d{3,}$", "", name)


def armature_of(obj: Object) -> Object | None:
    """Return the armature that deforms the object or holds it by a bone, or None."""
    if obj.parent and obj.parent_type in ("BONE", "ARMATURE"):
        return obj.parent
    return next((m.object for m in obj.modifiers if isinstance(m, ArmatureModifier) and m.object), None)


def ancestors(obj: Object) -> Iterator[Object]:
    parent = obj.parent
    while parent:
        yield parent
        parent = parent.parent


def instanced_collection(obj: Object) -> Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def constraint_holder(obj: Object) -> Object | None:
    """Return the object that carries this one by a constraint in place of a parent, or None."""
    if obj.parent or obj.type in ("CAMERA", "ARMATURE"):
        return None
    carrying = (c for c in obj.constraints if isinstance(c, ChildOfConstraint | CopyTransformsConstraint))
    return next((each.target for each in carrying if each.enabled and each.target), None)


def holder_of(obj: Object) -> Object | None:
    """Return the object's parent, as a rule. A skin outside its rig's hierarchy (Maya) goes with the rig."""
    rig = armature_of(obj)
    if rig and rig != obj.parent and obj not in ancestors(rig):
        above = list(ancestors(obj))
        if rig not in above and all(role_of(ancestor) == "NONE" for ancestor in above):
            return rig
    return obj.parent or constraint_holder(obj)


@dataclass(frozen=True)
class Part:
    """One object of a unit. It may be inside a collection that the unit instances."""

    obj: Any
    to_world: Matrix  # from the space of `obj.matrix_world`
    parent: int | None  # index among the unit's parts
    is_root: bool  # no other part carries it
    instanced: bool
    shown: bool
    rendered: bool

    @property
    def matrix(self) -> Matrix:
        return self.to_world @ self.obj.matrix_world


class Hierarchy:
    """An index from objects to their children, since `Object.children` searches the whole file each time."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self.objects = [obj for obj in objects if is_authored(obj)]
        self._children = defaultdict(list)
        for obj in sorted(self.objects, key=lambda obj: (base_name(obj.name), obj.name)):
            self._children[holder_of(obj)].append(obj)

    def tagged(self) -> list[Object]:
        return sorted((obj for obj in self.objects if role_of(obj) != "NONE"), key=lambda obj: obj.name_full)

    def children(self, obj: Object) -> list[Object]:
        return self._children.get(obj, [])

    def members(self, top: Object) -> list[Object]:
        """Return the object and its descendants, without the branches that have a role of their own."""
        found = [top]
        for obj in found:
            found += [child for child in self.children(obj) if role_of(child) == "NONE" and child != top]
        return found

    def parts(self, top: Object, visibility: Visibility | Unhidden) -> list[Part]:
        """Return the members and what they instance, parents first, in an order that duplicates share."""
        parts = _as_parts(self.members(top), Matrix.Identity(4), 0, visibility)
        for part in parts:
            if (collection := instanced_collection(part.obj)) and part.shown:
                inside = Hierarchy(collection.all_objects)._parents_first()
                to_world = part.matrix @ Matrix.Translation(-collection.instance_offset)
                parts += _as_parts(inside, to_world, len(parts), InstanceVisibility(collection))
        return parts

    def _parents_first(self) -> list[Object]:
        inside = set(self.objects)
        found = [obj for holder, objects in self._children.items() if holder not in inside for obj in objects]
        for obj in found:
            found += self.children(obj)
        return found


def _as_parts(
    objects: list[Object],
    to_world: Matrix,
    first: int,
    visibility: Visibility | InstanceVisibility | Unhidden,
) -> list[Part]:
    index = {obj: first + offset for offset, obj in enumerate(objects)}
    return [
        Part(
            obj,
            to_world,
            parent=index.get(obj.parent) if obj.parent else None,
            is_root=index[obj] == first or (obj.parent or constraint_holder(obj)) not in index,
            instanced=first > 0,
            shown=visibility.shows(obj),
            rendered=visibility.renders(obj),
        )
        for obj in objects
    ]


def owner_of(obj: Object) -> Any:
    """Return the tagged object that this one belongs to, or None."""
    seen = set()
    while role_of(obj) == "NONE":
        seen.add(obj)
        holder = holder_of(obj)
        if not holder or holder in seen:  # constraints can form a ring
            return None
        obj = holder
    return obj


def rig_signature(parts: list[Part]) -> RigSignature:
    """Return a key that is equal for rigs with the same keyable properties, which can share clips."""
    return tuple(
        (
            base_name(part.obj.name) if index else "",
            part.parent,
            tuple(part.obj.data.bones.keys()) if part.obj.type == "ARMATURE" else part.obj.type,
            _keyable(part.obj),
        )
        for index, part in enumerate(parts)
    )


def _keyable(obj: Object) -> frozenset[tuple[Any, ...]]:
    """Return what an F-curve can name on this object, and one of its duplicates may lack."""
    shape_keys = obj.data.shape_keys if obj.type == "MESH" else None
    found: list[tuple[Any, ...]] = [("modifier", each.name, each.type) for each in obj.modifiers]
    found += [("shape key", key.name) for key in shape_keys.key_blocks] if shape_keys else []
    for bone, owner in (("", obj), *(obj.pose.bones.items() if obj.pose else ())):
        for constraint in owner.constraints:
            found.append(("constraint", bone, constraint.name, constraint.type))
        for name, value in owner.items():
            if isinstance(value, int | float) and not name.startswith("rts_"):
                found.append(("property", bone, name, type(value)))
            elif hasattr(value, "typecode"):  # an array of numbers
                found.append(("property", bone, name, value.typecode, len(value)))
    return frozenset(found)
