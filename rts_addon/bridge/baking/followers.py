"""Copies the data-blocks that refer to units, such as a tracking camera, to refer to the baked units.

A follower is a data-block that leads to a unit by a chain of pointers: a camera that tracks it, that camera's
child, a light whose linking collection holds it, a node group that reads it. The followers are found by a
search backwards from the units, and the baked scene gets a copy of each with its pointers redirected.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..blender.hierarchy import THROWAWAY
from ..blender.references import Reference, local_copy, references
from ..blender.rna_walk import layout_of
from ..blender.versions import node_inputs
from ..stage.stage import Mark
from ..storage.kept_work import INTERFACE, reachable
from .writers.collection_mirrors import Replacements, is_mirrored, scene_objects

_CHANNELS = {"location": "LOC", "rotation_euler": "ROT"}  # a driver's data path, and its transform type


class Followers:
    """Finds the data-blocks of a scene that refer to units. Nothing changes until `copy` is called."""

    def __init__(self, scene: Scene, moving: set[Object], replaced: set[Object], made: set[ID]) -> None:
        """Pointers follow the `moving` objects. Other `replaced` ones only pass on their light linking."""
        self._made, users_of = made, bpy.data.user_map()
        pointed = cache(_pointed_at)
        authored = scene_objects(scene)
        linking = {each for obj in authored for each in _linking_collections(obj)}
        linking = reachable(linking, lambda collection: collection.children)

        def followers_of(block: ID) -> Iterator[ID]:
            users: Any = users_of.get(block, ())
            for user in {each.user if each.id_type == "KEY" else each for each in users} - moving:
                if _can_follow(user) and block in pointed(user):
                    yield user

        lit = {collection for collection in linking if not replaced.isdisjoint(collection.objects)}
        affected = reachable(moving | lit, followers_of)
        shown = {*authored, scene.world, *made} & (affected - moving)
        self._found = reachable(shown, lambda block: (pointed(block) & affected) - moving)
        cameras = {scene.camera, *(marker.camera for marker in scene.timeline_markers)}
        single = (pointed(block) for block in self._found if not isinstance(block, Collection))
        self.followed: set[Object] = moving & cameras.union(*single)
        self.collections = [each for each in self._found - made if isinstance(each, Collection)]

    def copy(self, replacements: Replacements, mark: Mark) -> list[Object]:
        """Copy the followers, and return the new objects.

        The copies are added to `replacements`, which must already have the collections' mirrors.
        """
        targets, objects = replacements.targets, []
        blocks = sorted(self._found.difference(self.collections), key=lambda block: block.name_full)
        for block in (block for block in blocks if block not in self._made):
            copy = targets[block] = mark(local_copy(block, f"{block.name} (baked)"))
            copy.use_fake_user = False
            if isinstance(block, Object):
                copy.property_unset("rts")
                for simulation in copy.users_collection if copy.rigid_body else ():
                    simulation.objects.unlink(copy)  # Blender has added it to the authored scene's
                if block in replacements.substitutes:  # only its stand-in reads it
                    copy.hide_viewport = copy.hide_render = True
                replacements.substitutes.setdefault(block, [copy])
                objects.append(copy)
        for block in blocks:
            _redirect(targets.get(block, block), targets)
        return objects


def _can_follow(block: ID) -> bool:
    if isinstance(block, Collection):
        return is_mirrored(block)
    return THROWAWAY not in block and block.id_type not in {"SCENE", *INTERFACE}


def _linking_collections(obj: Object) -> Iterable[Collection]:
    return filter(None, (obj.light_linking.receiver_collection, obj.light_linking.blocker_collection))


def _pointed_at(block: ID) -> set[Any]:
    if isinstance(block, Collection):
        return {*block.objects, *block.children}
    return {reference.target for reference in (*references(block), *_resources(block))} - {None}


def _redirect(block: ID, targets: Mapping[Any, Any]) -> None:
    for owner in (block, getattr(block, "shape_keys", None), getattr(block, "node_tree", None)):
        animation = getattr(owner, "animation_data", None)
        for curve in animation.drivers if animation else ():
            for variable in curve.driver.variables:
                _read_in_world_space(variable, targets)
    # Resources go first: a new node group or new data resets what depends on it.
    for listing in (_resources, references):
        for reference in list(listing(block)):
            if reference.target in targets:
                reference.assign(targets[reference.target])


def _read_in_world_space(variable: Any, targets: Mapping[Any, Any]) -> None:
    """Make a driver read a baked unit's world transform, since a parent is what moves it."""
    target = variable.targets[0]
    obj = target.id
    if not isinstance(obj, Object) or obj not in targets or obj.parent or not targets[obj].parent:
        return
    path, _, index = target.data_path.rstrip("]").replace("[", ".").partition(".")
    if variable.type == "SINGLE_PROP" and path in _CHANNELS and index:
        variable.type = "TRANSFORMS"
        target.transform_type = f"{_CHANNELS[path]}_{'XYZ'[int(index)] if index.isdigit() else index.upper()}"
    if variable.type == "TRANSFORMS" and not target.bone_target:
        target.transform_space = "WORLD_SPACE"


def _resources(block: ID) -> Iterator[Reference]:
    """Yield the pointers that `references` leaves out: to data, materials, node groups and collections."""
    holders: list[bpy.types.bpy_struct] = [block]
    if isinstance(block, Object):
        holders += [block.light_linking, *block.modifiers, *block.particle_systems]
        holders += [slot for slot in block.material_slots if slot.link == "OBJECT"]
        for modifier in (modifier for modifier in block.modifiers if modifier.type == "NODES"):
            for value, assign in node_inputs(modifier):
                if isinstance(value, ID) and not isinstance(value, Object):
                    yield Reference("input", value, assign)
    materials = getattr(block, "materials", [])
    for index, material in enumerate(materials):
        yield Reference("material", material, partial(materials.__setitem__, index))
    for node in getattr(getattr(block, "node_tree", None) or block, "nodes", ()):
        holders += [node, *(socket for socket in node.inputs if socket.type in ("COLLECTION", "MATERIAL"))]
    for holder in holders:
        for name in layout_of(holder).pointers:
            target = getattr(holder, name)
            if target and (not isinstance(target, Object) or name == "instance_object"):
                yield Reference(name, target, partial(setattr, holder, name))
