"""Swaps a scene's units for their proxies during a play, and restores the scene afterwards.

Proxies live in one throwaway collection. The objects that they stand in for are hidden with the eye icon and
masked from renders (`render_mask.py`), and what points at those points at the proxies (`followers.py`).
Blender may push an undo step or copy the scene at any moment, so each changed block holds its own note of
what to restore, and `sweep` needs nothing but the file: it also cleans what undo or recovery brings back.

A throwaway scene would lose the user's edits of scene settings. A throwaway view layer would evaluate the
user's animation afresh, which wipes unkeyed poses and snaps moved rigs back to their keys.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy
from bpy.types import ID, Collection, LayerCollection, Object, Scene, ViewLayer

from ..blender.change_tracker import changes
from ..blender.hierarchy import BAKED, THROWAWAY
from ..blender.render_mask import mask, masked, unmask
from ..blender.restore_notes import recover_notes
from ..blender.visibility import NOTE, noted
from . import followers, playhead
from .render_gate import gate, is_rendering

COLLECTION_NAME = "RTS Preview (playing)"
_RETIRED = "retired"  # as the value of THROWAWAY: out of every scene, and removed when the render ends
_RETRY = 0.25  # seconds

Mark = Callable[[Any], Any]  # notes a new data-block as a preview's or a bake's, and returns it


def mark_throwaway(block: ID) -> Any:
    block[THROWAWAY] = True
    block.is_runtime_data = True  # so that not even a crash or the last session's file holds it
    return block


class TemporaryData(list[Any]):
    """A list of throwaway data-blocks that can be removed together before the play ends."""

    def mark(self, block: ID) -> Any:
        self.append(block)
        return mark_throwaway(block)

    def remove_all(self) -> None:
        remove(set(self))
        self.clear()


def set_stage(scene: Scene, view_layer: ViewLayer) -> Collection:
    """Note the selection, and create the throwaway collection for the proxies."""
    _open_note(view_layer)
    collection = mark_throwaway(bpy.data.collections.new(COLLECTION_NAME))
    collection.hide_select = True
    scene.collection.children.link(collection)
    return collection


def hide(
    view_layer: ViewLayer, objects: Iterable[Object] = (), collections: Iterable[Collection] = ()
) -> None:
    """Take these out of the viewport and out of renders."""
    objects, collections = list(objects), set(collections)
    _hide_in_viewport(view_layer, objects, collections)
    for obj in objects:
        if BAKED not in obj:  # the baked scene shares it
            mask(obj)
    entries = [view_layer.layer_collection] if collections else []
    for entry in entries:
        if entry.collection in collections:
            mask(entry.collection)
        else:
            entries += [child for child in entry.children if not child.collection.hide_render]


def unhide(view_layer: ViewLayer, objects: Iterable[Object]) -> None:
    """Show again those of these objects that `hide` has hidden."""
    taken, wanted = noted(view_layer, "objects"), set(objects)
    view_layer[NOTE]["objects"] = {}
    _note(view_layer, "objects", (obj for obj in taken if obj not in wanted))
    for obj in wanted.intersection(taken, view_layer.objects):
        obj.hide_set(False, view_layer=view_layer)
    for obj in wanted:
        unmask(obj)


@gate.changing()
def lift(view_layer: ViewLayer) -> Callable[[ViewLayer], None]:
    """Show the scene as authored, for Blender to autosave. Returns a function that hides it again."""
    objects, collections = noted(view_layer, "objects"), noted(view_layer, "collections")
    selected, active, unrendered = list(view_layer.objects.selected), view_layer.objects.active, masked()
    frame = playhead.moved_to(view_layer)
    playhead.release_all()
    followers.evaluate_as_authored(view_layer)
    with changes.ignoring():
        for block in unrendered:
            unmask(block)
        _restore(view_layer)
        view_layer.update()

    @gate.changing()
    def hide_again(view_layer: ViewLayer) -> None:
        view_layer.update()
        with changes.ignoring():
            _open_note(view_layer)
            _hide_in_viewport(view_layer, objects, set(collections))
            for block in unrendered:
                mask(block)
            _select(view_layer, selected, active)
            view_layer.update()
        if frame is not None and not is_rendering():
            playhead.move(view_layer, frame)

    return hide_again


@gate.changing()
def sweep() -> None:
    """Remove every trace of any preview from the open file."""
    recover_notes()
    followers.release()
    for block in masked():
        unmask(block)
    scenes: Any = bpy.data.scenes
    for view_layer in [layer for scene in scenes for layer in scene.view_layers if NOTE in layer]:
        _restore(view_layer)
    doomed = {block for block in _all_blocks() if THROWAWAY in block}
    for scene in scenes if doomed else ():
        for collection in doomed.intersection(scene.collection.children_recursive):
            rescue(collection, [scene], doomed)
    remove(doomed)
    playhead.release_all()


@gate.changing()
def remove(blocks: set[ID]) -> None:
    """Delete these data-blocks. During a render they leave their scenes now, and are deleted after it.

    Blender crashes on a deleted object that a depsgraph still lists. A render has a depsgraph of its own, and
    once a minute Blender walks those of all scenes, also of the ones that it does not draw.
    """
    if not blocks:
        return
    scenes: Any = bpy.data.scenes
    homes = [scene for scene in scenes if scene not in blocks and not blocks.isdisjoint(scene.objects)]
    if is_rendering():
        _retire(blocks)
    else:
        bpy.data.batch_remove(blocks)
    for view_layer in (layer for scene in homes for layer in scene.view_layers if layer.depsgraph):
        view_layer.update()


def rescue(collection: Collection, scenes: list[Scene], doomed: set[Any]) -> None:
    """Move what the user has put into an add-on's collection to these scenes, before it is deleted."""
    strays = [
        obj for obj in collection.objects if obj not in doomed and doomed.issuperset(obj.users_collection)
    ]
    for scene in scenes:
        for obj in strays:
            scene.collection.objects.link(obj)
        for child in set(collection.children) - doomed - set(scene.collection.children):
            scene.collection.children.link(child)


def _retire(blocks: set[ID]) -> None:
    for block in blocks:
        mark_throwaway(block)[THROWAWAY] = _RETIRED
    for holder in {*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)} - blocks:
        for child in [child for child in holder.children if child in blocks]:
            holder.children.unlink(child)
        for obj in [obj for obj in holder.objects if obj in blocks]:
            holder.objects.unlink(obj)
    if not bpy.app.timers.is_registered(_remove_retired):
        bpy.app.timers.register(_remove_retired, first_interval=_RETRY)


def _remove_retired() -> float | None:
    if is_rendering():
        return _RETRY
    remove({block for block in _all_blocks() if block.get(THROWAWAY) == _RETIRED})
    return None


def _all_blocks() -> Iterator[Any]:
    for kind in (*followers.KINDS, "actions", "collections", "scenes"):
        yield from getattr(bpy.data, kind)


def _hide_in_viewport(view_layer: ViewLayer, objects: list[Object], collections: set[Collection]) -> None:
    for obj in objects:
        if not obj.hide_get(view_layer=view_layer) and _is_in(view_layer, obj):
            _note(view_layer, "objects", [obj])
            obj.hide_set(True, view_layer=view_layer)
    for entry in _layer_collections(view_layer) if collections else ():
        if entry.collection in collections and not entry.hide_viewport:
            _note(view_layer, "collections", [entry.collection])
            entry.hide_viewport = True


def _is_in(view_layer: ViewLayer, obj: Object) -> bool:
    """Whether the object is in the view layer. Only a hidden one costs a search."""
    return bool(obj.visible_get(view_layer=view_layer) or view_layer.objects.get(obj.name) == obj)


def _open_note(view_layer: ViewLayer) -> None:
    """Start the view layer's restore note. It holds pointers, which survive renames, undo and copies."""
    view_layer[NOTE] = {"objects": {}, "collections": {}, "selected": {}, "active": {}}
    _note(view_layer, "selected", view_layer.objects.selected)
    _note(view_layer, "active", filter(None, [view_layer.objects.active]))


def _note(view_layer: ViewLayer, key: str, blocks: Iterable[ID]) -> None:
    entries = view_layer[NOTE][key]
    for number, block in enumerate(blocks, len(entries)):
        entries[str(number)] = block


def _restore(view_layer: ViewLayer) -> None:
    objects, collections, selected, active = (
        noted(view_layer, key) for key in ("objects", "collections", "selected", "active")
    )
    del view_layer[NOTE]
    present = set(view_layer.objects)
    for obj in present.intersection(objects):
        obj.hide_set(False, view_layer=view_layer)
    for entry in _layer_collections(view_layer):
        if entry.collection in collections:
            entry.hide_viewport = False
    _select(view_layer, selected, active[0] if active else None)
    # The user deleted these during play, and only the note kept them in the file.
    remove({obj for obj in (*objects, *selected, *active) if not obj.users})


def _select(view_layer: ViewLayer, selected: list[Object], active: Object | None) -> None:
    if view_layer.objects.active and view_layer.objects.active.mode not in ("OBJECT", "POSE"):
        return  # the user has gone on to edit something, which has to stay active
    present, wanted = set(filter(None, view_layer.objects)), set(selected)
    for obj in present:
        if obj.select_get(view_layer=view_layer) != (obj in wanted):
            obj.select_set(obj in wanted, view_layer=view_layer)
    view_layer.objects.active = active if active in present else None


def _layer_collections(view_layer: ViewLayer) -> list[LayerCollection]:
    found = [view_layer.layer_collection]
    for entry in found:
        found += entry.children
    return found
