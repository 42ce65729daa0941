"""Moves the user's playhead for the game, and puts it back.

Blender drops every change of an animated property that has no key yet when the frame changes. So those are
noted with the frame, on the view layer, from where `release` restores them after an undo or a recovery too.
A render of an animation counts its frames with the same playhead, which is therefore left to it meanwhile.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..blender.change_tracker import changes
from ..blender.data_paths import read_numbers, write_numbers
from ..blender.hierarchy import UNIT_ROLES, is_authored, owner_of
from ..blender.versions import animated_curves
from .followers import KINDS
from .render_gate import gate, is_rendering

_NOTE = "rts_playhead"
_SAME_FRAME = 1e-3
_RETRY = 0.25  # seconds

_searched_at = -1  # the revision of the user's edits at which unkeyed changes were last looked for


def move(view_layer: ViewLayer, frame: float) -> None:
    """Go to a frame until `release`. Scenery follows its keys, and units keep their unkeyed changes."""
    scene: Any = view_layer.id_data
    if _NOTE in view_layer and abs(scene.frame_float - frame) < _SAME_FRAME:
        return
    view_layer.update()  # what is pending is the user's edit
    with gate.changing(), changes.ignoring():
        _note_unkeyed_changes(scene, view_layer)
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        view_layer[_NOTE]["moved_to"] = frame
        for entry in view_layer[_NOTE]["unkeyed"].values():
            owner = isinstance(entry["block"], Object) and owner_of(entry["block"])
            if owner and owner.rts.role in UNIT_ROLES:
                _assign(entry)
        view_layer.update()


def moved_to(view_layer: ViewLayer) -> float | None:
    """The frame that `move` has gone to, or None if the playhead is where the user left it."""
    scene: Any = view_layer.id_data
    return scene.frame_float if _NOTE in view_layer else None


@contextmanager
def borrowed(view_layer: ViewLayer) -> Iterator[None]:
    """Undo the moves that are made in the block. A render waits for that."""
    scene: Any = view_layer.id_data
    with gate.changing():
        frame, address = moved_to(view_layer), view_layer.as_pointer()
        try:
            yield
        finally:
            with suppress(ReferenceError):  # the scene was deleted meanwhile
                for layer in (layer for layer in scene.view_layers if layer.as_pointer() == address):
                    if frame is None:
                        release(layer)
                    else:
                        _return_to(layer, frame)


def release(view_layer: ViewLayer) -> None:
    """Put the playhead, the camera that markers switch, and the unkeyed changes back."""
    if _NOTE not in view_layer:
        return
    scene: Any = view_layer.id_data
    view_layer.update()
    with gate.changing(), changes.ignoring():
        _note_unkeyed_changes(scene, view_layer)
        note = view_layer[_NOTE]
        scene.frame_set(note["frame"], subframe=note["subframe"])
        if note.get("camera") and any(marker.camera for marker in scene.timeline_markers):
            scene.camera = note["camera"]
        for entry in note["unkeyed"].values():
            _assign(entry)
        del view_layer[_NOTE]
        view_layer.update()


def release_all() -> None:
    """Release the playhead of every scene, as soon as no render runs."""
    layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers if _NOTE in layer]
    if layers and is_rendering():
        bpy.app.timers.register(release_all, first_interval=_RETRY)
        return
    for layer in layers:
        release(layer)


def drop_notes(copy: Scene) -> None:
    """For a new copy of a scene, which would else restore that scene's values, long after they are stale."""
    for layer in copy.view_layers:
        layer.pop(_NOTE, None)


def _return_to(view_layer: ViewLayer, frame: float) -> None:
    """Go back to a frame of the play, with the changes that the user has made there and may want to key."""
    move(view_layer, frame)
    entries = view_layer[_NOTE]["unkeyed"].values()
    if made_here := [entry for entry in entries if abs(entry.get("frame", math.inf) - frame) < _SAME_FRAME]:
        with changes.ignoring():
            for entry in made_here:
                _assign(entry)
            view_layer.update()


def _note_unkeyed_changes(scene: Any, view_layer: ViewLayer) -> None:
    """Start the note, or add to it. The unkeyed changes are those that evaluating the frame takes back."""
    global _searched_at
    is_new, frame = _NOTE not in view_layer, scene.frame_float
    if is_new:
        note = {"frame": scene.frame_current, "subframe": scene.frame_subframe, "unkeyed": {}}
        view_layer[_NOTE] = note | ({"camera": scene.camera} if scene.camera else {})
    elif _searched_at == changes.edit_revision or abs(view_layer[_NOTE]["moved_to"] - frame) > _SAME_FRAME:
        return
    _searched_at = changes.edit_revision
    # A play itself switches Disable in Renders.
    properties = (each for each in _animated_properties() if is_new or each[1] != "hide_render")
    before = {each: read_numbers(*each) for each in properties}
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    noted = (entry.to_dict() for entry in view_layer[_NOTE]["unkeyed"].values())
    entries = {(entry["block"], entry["path"], entry["index"]): entry for entry in noted if entry["block"]}
    for (block, path), values in before.items():
        for index, (value, keyed) in enumerate(zip(values, read_numbers(block, path), strict=False)):
            known = entries.get((block, path, index), {})
            if value != keyed and known.get("value") != value:
                entry = {"block": block, "path": path, "index": index, "value": value}
                entries[block, path, index] = entry | ({} if is_new else {"frame": frame})
            elif value == keyed == known.get("value") and "frame" in known:  # the user has keyed it since
                del entries[block, path, index]
    view_layer[_NOTE]["unkeyed"] = {str(number): entry for number, entry in enumerate(entries.values())}


def _animated_properties() -> Iterator[tuple[Any, str]]:
    blocks = (block for kind in (*KINDS, "shape_keys", "scenes") for block in getattr(bpy.data, kind))
    for block in blocks:
        tree = None if isinstance(block, Object) else getattr(block, "node_tree", None)
        for prefix, owner in ("", block), ("node_tree.", tree):
            if owner and owner.animation_data and is_authored(block):
                paths = {curve.data_path for _, curves in animated_curves(owner) for curve in curves}
                yield from ((block, prefix + path) for path in paths)


def _assign(entry: Any) -> None:
    block, path, index = entry["block"], entry["path"], entry["index"]
    values = read_numbers(block, path) if block else []
    if index < len(values):  # or else it has been deleted since
        values[index] = entry["value"]
        if write_numbers(block, path, values) and path.endswith("]"):
            block.update_tag()
