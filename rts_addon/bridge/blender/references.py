"""Lists the pointers that a data-block holds to other data-blocks, and points them elsewhere.

A proxy or a baked copy takes a unit's place, so whatever points at the unit has to point at the copy.
`ID.user_remap` cannot do that: it changes every user in the file at once, collections included.
"""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import bpy
from bpy.types import ID, Object

from .versions import node_inputs

# Blender resets these matrices when the pointer beside them is set.
_RESET_BY = {("Object", "parent"): "matrix_parent_inverse", ("HookModifier", "object"): "matrix_inverse"}
_pointer_names: dict[str, list[str]] = {}  # by RNA type


@dataclass(frozen=True)
class Reference:
    """One pointer of a data-block, which may be empty."""

    key: str  # tells it from the block's other pointers, also in a copy of the block
    target: ID | None
    assign: Callable[[ID | None], None]


def references(block: ID) -> list[Reference]:
    """The pointers that are stored in the block itself.

    An object has its parent, constraints, bone constraints, modifiers and Geometry Nodes inputs. Its data
    is a block of its own, with a camera's focus, a curve's bevel object and the shape keys' drivers. A node
    tree, or a block with one built in, has the objects chosen in its nodes. Any block has driver variables.
    """
    found = list(_driver_targets(block, "drivers"))
    if isinstance(block, Object):
        found += _of_object(block)
    elif isinstance(block, bpy.types.NodeTree):
        found += _of_nodes(block)
    elif isinstance(block, bpy.types.Camera):
        found += _pointers(block.dof, "dof")
    elif isinstance(block, bpy.types.Curve):
        found += _pointers(block, "curve")
    if keys := getattr(block, "shape_keys", None):
        found += _driver_targets(keys, "shape_keys")
    if (tree := getattr(block, "node_tree", None)) and tree.is_embedded_data:
        found += [*_driver_targets(tree, "node_tree"), *_of_nodes(tree)]
    return found


def points_at(block: ID, targets: Container[Any]) -> bool:
    return any(reference.target in targets for reference in references(block))


def retarget(block: ID, replacements: Mapping[Any, Any]) -> None:
    """Point each of the block's own pointers at the replacement of its target, if that has one."""
    for reference in references(block):
        if reference.target in replacements:
            reference.assign(replacements[reference.target])


def retarget_copy(copy: Any, replacements: Mapping[Any, Any], mark: Callable[[Any], Any]) -> None:
    """Retarget a copied object with its data, materials and node groups, and leave the originals as they are.

    Each of those that has to change is first copied for the object, and passed to `mark`.
    """

    @cache
    def retargeted(block: ID) -> Any:
        inner = {node.name: retargeted(node.node_tree) for node in _group_nodes(block)}
        if not points_at(block, replacements) and all(
            n.node_tree == inner[n.name] for n in _group_nodes(block)
        ):
            return block
        own = mark(local_copy(block, block.name))
        retarget(own, replacements)
        for node in _group_nodes(own):
            node.node_tree = inner[node.name]
        return own

    retarget(copy, replacements)
    if copy.data and (data := retargeted(copy.data)) != copy.data:
        copy.data = data
    for slot in copy.material_slots:
        if slot.material and (material := retargeted(slot.material)) != slot.material:
            slot.link, slot.material = "OBJECT", material
    for modifier in copy.modifiers:
        if (group := getattr(modifier, "node_group", None)) and retargeted(group) != group:
            modifier.node_group = retargeted(group)


def local_copy(block: ID, name: str) -> Any:
    """Return a local copy. A plain copy of a library override is one too, and would not keep all changes."""
    copy = block.copy()
    if copy.override_library:
        copy = copy.make_local(clear_liboverride=True)
    copy.name = name
    return copy


def _group_nodes(block: ID) -> list[Any]:
    tree = block if isinstance(block, bpy.types.NodeTree) else getattr(block, "node_tree", None)
    return [node for node in tree.nodes if getattr(node, "node_tree", None)] if tree else []


def _of_object(obj: Object) -> Iterator[Reference]:
    yield Reference("parent", obj.parent, partial(_assign, obj, "parent"))
    for modifier in obj.modifiers:
        key = f"modifiers/{modifier.name}"
        yield from _pointers(modifier, key)
        for index, projector in enumerate(getattr(modifier, "projectors", ())):
            yield from _pointers(projector, f"{key}/{index}")
        for index, (value, assign) in enumerate(node_inputs(modifier) if modifier.type == "NODES" else ()):
            if value is None or isinstance(value, Object):
                yield Reference(f"{key}/{index}", value, assign)
    yield from _of_constraints(obj, "constraints")
    for bone in obj.pose.bones if obj.pose else ():
        yield from _of_constraints(bone, f"bones/{bone.name}")


def _of_constraints(owner: Any, prefix: str) -> Iterator[Reference]:
    for constraint in owner.constraints:
        key = f"{prefix}/{constraint.name}"
        yield from _pointers(constraint, key)
        for index, target in enumerate(getattr(constraint, "targets", ())):
            yield from _pointers(target, f"{key}/{index}")


def _of_nodes(tree: Any) -> Iterator[Reference]:
    for node in tree.nodes:
        yield from _pointers(node, f"nodes/{node.name}")
        for socket in node.inputs if tree.type != "SHADER" else ():  # a shader has no such sockets
            if socket.type == "OBJECT":
                yield from _pointers(socket, f"nodes/{node.name}/{socket.identifier}")


def _driver_targets(block: ID, prefix: str) -> Iterator[Reference]:
    animation = getattr(block, "animation_data", None)
    for curve in animation.drivers if animation else ():
        for variable in curve.driver.variables:
            key = f"{prefix}/{curve.data_path}/{curve.array_index}/{variable.name}"
            for index, target in enumerate(variable.targets):
                yield from _pointers(target, f"{key}/{index}")


def _pointers(holder: Any, prefix: str) -> Iterator[Reference]:
    kind = holder.bl_rna
    if kind.identifier not in _pointer_names:
        _pointer_names[kind.identifier] = [
            prop.identifier
            for prop in kind.properties
            if prop.type == "POINTER"
            and not prop.is_readonly
            and not prop.is_runtime
            and prop.fixed_type.identifier in ("Object", "ID")
        ]
    for name in _pointer_names[kind.identifier]:
        yield Reference(f"{prefix}/{name}", getattr(holder, name), partial(_assign, holder, name))


def _assign(holder: Any, name: str, target: ID | None) -> None:
    reset = _RESET_BY.get((holder.bl_rna.identifier, name))
    matrix = reset and getattr(holder, reset).copy()
    setattr(holder, name, target)
    if reset:
        setattr(holder, reset, matrix)
