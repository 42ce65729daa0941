"""Helpers that keep the user's own data when the bake or the demo that holds it is removed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

KEPT = "rts_kept"  # on a collection of kept objects: the name that it was made under
INTERFACE = {"SCREEN", "WINDOWMANAGER", "WORKSPACE"}  # types of users that let go of what is removed
LISTED = 3  # names in a report


def set_aside(objects: Iterable[Object], scene: Scene, name: str) -> Collection:
    """Link the objects into a collection of the scene that is switched off and never renders."""
    collection = next((each for each in scene.collection.children if each.get(KEPT) == name), None)
    if not collection:
        collection = bpy.data.collections.new(name)
        collection[KEPT] = name
    switch_off(collection, scene)
    for obj in set(objects).difference(collection.objects):
        collection.objects.link(obj)
    return collection


def switch_off(collection: Collection, scene: Scene) -> None:
    """Have the collection in the scene, excluded from every view layer and from renders."""
    if collection not in scene.collection.children.values():
        scene.collection.children.link(collection)
    collection.hide_render = True
    for view_layer in scene.view_layers:
        for entry in view_layer.layer_collection.children:
            if entry.collection == collection:
                entry.exclude = True


def uses_by_user(users_of: Mapping[ID, set[ID]]) -> dict[ID, set[ID]]:
    """The inverse of `bpy.data.user_map()`: what each data-block points at."""
    uses: dict[ID, set[ID]] = defaultdict(set)
    for block, users in users_of.items():
        for user in users:
            uses[user].add(block)
    return uses


def reachable(start: Iterable[Any], neighbours: Callable[[Any], Iterable[Any]]) -> set[Any]:
    """These blocks, and all that a graph search finds from them."""
    found = set(start)
    queue = list(found)
    for block in queue:
        new = set(neighbours(block)) - found
        found |= new
        queue += new
    return found


def listed(blocks: Iterable[ID]) -> str:
    """Return a few of their names, for a report."""
    names = sorted(block.name for block in blocks)
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(names[:LISTED]) + more
