"""Copies the authored scene's collections for the baked scene, with baked objects in place of originals.

The baked scene cannot use the authored collections, which hold the standing originals. So each gets a mirror
that links the same scenery. A take remembers its mirrors, and the next bake refills them.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from ...blender.hierarchy import BAKED, THROWAWAY
from ...blender.rna_walk import layout_of
from ...protocols import TakeProperties
from ...stage.stage import remove
from ...storage.kept_work import KEPT

LINKED = "rts_linked"  # on a mirror: what the bake has linked into it. Anything else there is the user's
PAGE = 100  # links in each group of that record, since Blender searches a whole group for every new key


@dataclass
class Replacements:
    """How baked objects relate to authored ones. Each table is keyed by the authored object."""

    targets: dict[Any, Any] = field(default_factory=dict)  # what a pointer to it has to point at
    # What takes its place in every collection.
    substitutes: dict[Object, list[Object]] = field(default_factory=lambda: defaultdict(list))
    # What joins it in the scene's collections, but not in others, such as those for light linking.
    companions: dict[Object, list[Object]] = field(default_factory=lambda: defaultdict(list))


def is_mirrored(collection: Collection) -> bool:
    return not any(mark in collection for mark in (BAKED, THROWAWAY, KEPT))


def scene_collections(scene: Scene) -> list[Collection]:
    """Returns the authored collections below the scene's own, parents first."""
    found = [scene.collection]
    seen: set[Collection] = set()
    for collection in found:
        found += [child for child in collection.children if is_mirrored(child) and child not in seen]
        seen.update(collection.children)
    return found[1:]


def scene_objects(scene: Scene) -> set[Object]:
    """Returns the objects in the authored collections, without bakes and what was kept of them."""
    return {obj for collection in (scene.collection, *scene_collections(scene)) for obj in collection.objects}


def new_collection(name: str) -> Collection:
    collection = bpy.data.collections.new(name)
    collection[BAKED] = collection.name
    return collection


def users_additions(mirror: Collection) -> list[Any]:
    """Returns the objects and collections in a mirror that no bake has linked there."""
    linked = _linked(mirror)
    return [each for each in (*mirror.objects, *mirror.children) if each not in linked]


def _linked(mirror: Collection) -> set[Any]:
    """Returns what bakes have linked into a mirror. The record of an earlier release has no pages."""
    entries = mirror[LINKED].values() if LINKED in mirror else ()
    pages = ([entry] if entry is None or isinstance(entry, ID) else entry.values() for entry in entries)
    return {member for page in pages for member in page}


class CollectionMirrors:
    """The mirrors of one take. `top` is the mirror of the scene's own collection."""

    def __init__(
        self, scene: Scene, take: TakeProperties, top: Collection, others: Iterable[Collection]
    ) -> None:
        """`others` are collections outside the scene that need a mirror too, as for light linking."""
        self._scene = scene
        self._take = take
        self._top = top
        self._in_scene = dict.fromkeys(scene_collections(scene))
        known = {entry.source: entry.mirror for entry in take.mirrors if entry.source and entry.mirror}
        self.of: dict[Collection, Collection] = {}
        for source in dict.fromkeys([*self._in_scene, *others]):
            self.of[source] = known.get(source) or new_collection(f"{source.name} (baked)")
            if source not in known or source not in self._in_scene:
                for name in set(layout_of(source).values) - {"name"}:
                    setattr(self.of[source], name, getattr(source, name))
        self._stale = {entry.mirror for entry in take.mirrors if entry.mirror} - set(self.of.values())

    def fill(self, replacements: Replacements, made: Iterable[Object], followers: Iterable[Object]) -> None:
        """Refill every mirror. Baked objects that belong to no authored one go into the top collection."""
        top = self._top
        contents = {top: self._members(self._scene.collection, replacements, True)}
        for source, mirror in self.of.items():
            contents[mirror] = self._members(source, replacements, source in self._in_scene)
        shown = set(contents[top]).union(*(contents[self.of[source]] for source in self._in_scene))
        unlinked = set(followers).difference(*contents.values())
        for obj in unlinked:  # only pointers lead to it, and they would not keep it in the file
            obj.hide_viewport = obj.hide_render = True
        contents[top] |= dict.fromkeys(obj for obj in (*made, *unlinked) if obj not in shown)
        # Unlink everywhere first, since a child may have become its parent's parent.
        for mirror in (*contents, *self._stale):
            drop_links(mirror, contents.get(mirror, ()))
        for mirror, members in contents.items():
            add_links(mirror, members)
            _set_link_states(mirror, members)
        self._take.mirrors.clear()
        kept = {mirror for mirror in self._stale if mirror.all_objects or mirror.children or mirror.users}
        for pair in (*self.of.items(), *((None, mirror) for mirror in kept)):
            entry = self._take.mirrors.add()
            entry.source, entry.mirror = pair
        add_links(top, [mirror for mirror in kept if users_additions(mirror)])
        if unused := self._stale - kept:
            remove({*unused})

    def _members(self, source: Collection, replacements: Replacements, in_scene: bool) -> dict[Any, Any]:
        """Returns the objects and children for the source's mirror, each with its light linking state."""
        members: dict[Any, Any] = {}
        for obj, entry in zip(source.objects, source.collection_objects, strict=True):
            shown = replacements.substitutes.get(obj, [] if THROWAWAY in obj else [obj])
            companions = replacements.companions.get(obj, []) if in_scene else []
            members |= dict.fromkeys([*shown, *companions], entry.light_linking.link_state)
        for child, child_entry in zip(source.children, source.collection_children, strict=True):
            if child in self.of or not in_scene:
                members[self.of.get(child, child)] = child_entry.light_linking.link_state
        return members


def drop_links(mirror: Collection, staying: Container[Any] = ()) -> None:
    """Unlink what the last bake has linked into a mirror, and begin a new record."""
    linked = _linked(mirror)
    for obj in [each for each in mirror.objects if each in linked and each not in staying]:
        mirror.objects.unlink(obj)
    for child in [each for each in mirror.children if each in linked and each not in staying]:
        mirror.children.unlink(child)
    mirror[LINKED] = {}


def _set_link_states(mirror: Collection, members: dict[Any, Any]) -> None:
    entries = (*mirror.collection_objects, *mirror.collection_children)
    for member, entry in zip((*mirror.objects, *mirror.children), entries, strict=True):
        if (state := members.get(member)) and entry.light_linking.link_state != state:
            entry.light_linking.link_state = state


def add_links(mirror: Collection, members: Iterable[Any]) -> None:
    """Link objects and collections into a mirror, on the bake's behalf."""
    present, record = {*mirror.objects, *mirror.children}, mirror[LINKED]
    members = list(members)
    for first in range(0, len(members), PAGE):
        record[str(len(record))] = {str(n): each for n, each in enumerate(members[first : first + PAGE])}
    for member in members:
        if member not in present:
            (mirror.objects if isinstance(member, Object) else mirror.children).link(member)


def copy_hidden_objects(source: Scene, baked: Scene, replacements: Replacements) -> None:
    """Close the eye of each object in each view layer where the authored one has it closed."""
    for view_layer in baked.view_layers:
        if authored := source.view_layers.get(view_layer.name):
            closed = {obj: obj.hide_get(view_layer=authored) for obj in authored.objects}
            hidden = dict(closed)
            for table in (replacements.substitutes, replacements.companions):
                hidden |= {copy: closed.get(obj, False) for obj, copies in table.items() for copy in copies}
            for obj in list(view_layer.objects):
                if obj in hidden and obj.hide_get(view_layer=view_layer) != hidden[obj]:
                    obj.hide_set(hidden[obj], view_layer=view_layer)
