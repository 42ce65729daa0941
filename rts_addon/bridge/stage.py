"""What a preview does to the user's scene, and how that is taken back.

Puppets live in one throwaway collection, and the objects that they stand in for are hidden with the eye icon.
Nothing else changes. Blender may push an undo step at any moment, so the scene itself holds the note of what
to restore, and `sweep` needs nothing but the file: it also cleans a state that undo or recovery brings back.

A throwaway scene would lose the user's edits of scene settings. A throwaway view layer would evaluate the
user's animation afresh, which wipes unkeyed poses and snaps moved rigs back to their keys.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from .hierarchy import THROWAWAY

NOTE = "rts_stage"
COLLECTION_NAME = "RTS Preview (playing)"


def mark_throwaway(block: Any) -> Any:
    block[THROWAWAY] = True
    block.is_runtime_data = True  # so that not even a crash or the last session's file holds it
    return block


def _key(block: Any) -> list[Any]:
    """The session_uid follows a rename and survives undo. Only the name survives in a file."""
    return [block.session_uid, block.name_full]


class Stage:
    def __init__(self, scene: Any, view_layer: Any) -> None:
        self._scene, self._view_layer = scene, view_layer
        active = view_layer.objects.active
        self._note: dict[str, Any] = {
            "view_layer": view_layer.name,
            "selected": [_key(obj) for obj in view_layer.objects.selected],
            "active": [_key(active)] if active else [],
            "objects": [],
            "collections": [],
        }
        self._write_note()
        self.collection = mark_throwaway(bpy.data.collections.new(COLLECTION_NAME))
        self.collection.hide_select = True
        scene.collection.children.link(self.collection)

    def hide(self, objects: Iterable[Any] = (), collections: Iterable[Any] = ()) -> None:
        layer, wanted = self._view_layer, set(collections)
        present = set(layer.objects)
        objects = [obj for obj in objects if obj in present and not obj.hide_get(view_layer=layer)]
        shown = [
            entry
            for entry in _layer_collections(layer)
            if entry.collection in wanted and not entry.hide_viewport
        ]
        self._note["objects"] += map(_key, objects)
        self._note["collections"] += [_key(entry.collection) for entry in shown]
        self._write_note()
        for obj in objects:
            obj.hide_set(True, view_layer=layer)
        for entry in shown:
            entry.hide_viewport = True

    def set_lifted(self, lifted: bool) -> None:
        """Show the scene as authored for a moment, for Blender to autosave."""
        if lifted:
            _restore(self._scene, by_name=False)
        else:
            _set_hidden(self._view_layer, self._note, by_name=False, hidden=True)
            self._write_note()

    def _write_note(self) -> None:
        self._scene[NOTE] = json.dumps(self._note)


class Visibility:
    """Whether the user has an object showing, whatever a preview hides."""

    def __init__(self, scene: Any, view_layer: Any) -> None:
        self._view_layer = view_layer
        self._stood_in_for = (
            {uid for uid, _ in json.loads(scene[NOTE])["objects"]} if NOTE in scene else set()
        )

    def __call__(self, obj: Any) -> bool:
        if obj.session_uid in self._stood_in_for:
            return not obj.hide_viewport and any(not c.hide_viewport for c in obj.users_collection)
        return bool(obj.visible_get(view_layer=self._view_layer))


def sweep(just_loaded: bool = False) -> None:
    """Remove every trace of any preview from the open file."""
    scenes: Any = bpy.data.scenes
    for scene in scenes:
        if NOTE in scene:
            _restore(scene, by_name=just_loaded)
    kinds: tuple[Any, ...] = (bpy.data.objects, bpy.data.collections, bpy.data.scenes)
    doomed = [block for blocks in kinds for block in blocks if THROWAWAY in block]
    for collection in doomed:
        if isinstance(collection, bpy.types.Collection):
            _rescue_from(collection)
    if doomed:
        bpy.data.batch_remove(doomed)


def _rescue_from(collection: Any) -> None:
    """The user may have made this the active collection, and added something."""
    for scene in bpy.data.scenes:
        if collection in scene.collection.children_recursive:
            for obj in collection.objects:
                if THROWAWAY not in obj and len(obj.users_collection) == 1:
                    scene.collection.objects.link(obj)
            for child in collection.children:
                if child.name not in scene.collection.children:
                    scene.collection.children.link(child)


def _restore(scene: Any, by_name: bool) -> None:
    note = json.loads(scene[NOTE])
    del scene[NOTE]
    layer = scene.view_layers.get(note["view_layer"]) or scene.view_layers[0]
    _set_hidden(layer, note, by_name, hidden=False)
    if layer.objects.active and layer.objects.active.mode not in ("OBJECT", "POSE"):
        return  # the user has gone on to edit something, which has to stay active
    objects = [obj for obj in layer.objects if obj]
    selected = set(_find(objects, note["selected"], by_name))
    for obj in objects:
        if obj.select_get(view_layer=layer) != (obj in selected):
            obj.select_set(obj in selected, view_layer=layer)
    layer.objects.active = next(_find(objects, note["active"], by_name), None)


def _set_hidden(layer: Any, note: dict[str, Any], by_name: bool, hidden: bool) -> None:
    for obj in list(_find(filter(None, layer.objects), note["objects"], by_name)):
        obj.hide_set(hidden, view_layer=layer)
    collections = set(_find(bpy.data.collections, note["collections"], by_name))
    for entry in _layer_collections(layer):
        if entry.collection in collections:
            entry.hide_viewport = hidden


def _find(blocks: Iterable[Any], keys: list[list[Any]], by_name: bool) -> Iterator[Any]:
    wanted = {key[by_name] for key in keys}
    return (block for block in blocks if _key(block)[by_name] in wanted)


def _layer_collections(view_layer: Any) -> list[Any]:
    found = [view_layer.layer_collection]
    for entry in found:
        found += entry.children
    return found
