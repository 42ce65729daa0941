"""Moves the user's playhead for the game, and puts it back.

Blender drops every change of an animated property that has no key yet when the frame changes. So those are
noted with the frame, on the view layer, from where `release` restores them after an undo or a recovery too.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy
from bpy.types import Object, ViewLayer

from ..blender.change_tracker import changes
from ..blender.hierarchy import UNIT_ROLES, is_authored, owner_of
from ..blender.versions import animated_curves
from .followers import KINDS
from .render_gate import gate

_NOTE = "rts_playhead"


def move(view_layer: ViewLayer, frame: float) -> None:
    """Go to a frame until `release`. Scenery follows its keys, and units keep their unkeyed changes."""
    scene: Any = view_layer.id_data
    if _NOTE in view_layer and abs(scene.frame_float - frame) < 1e-3:
        return
    view_layer.update()  # what is pending is the user's edit
    with gate.changing(), changes.ignoring():
        if _NOTE not in view_layer:
            _write_note(scene, view_layer)
        scene.frame_set(math.floor(frame), subframe=frame % 1)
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
    """Undo the moves that are made in the block."""
    scene: Any = view_layer.id_data
    frame, address = moved_to(view_layer), view_layer.as_pointer()
    try:
        yield
    finally:
        with suppress(ReferenceError):  # the scene was deleted meanwhile
            for layer in (layer for layer in scene.view_layers if layer.as_pointer() == address):
                if frame is None:
                    release(layer)
                else:
                    move(layer, frame)


def release(view_layer: ViewLayer) -> None:
    """Put the playhead, the camera that markers switch, and the unkeyed changes back."""
    if _NOTE not in view_layer:
        return
    scene: Any = view_layer.id_data
    view_layer.update()
    with gate.changing(), changes.ignoring():
        note = view_layer[_NOTE]
        scene.frame_set(note["frame"], subframe=note["subframe"])
        if note.get("camera") and any(marker.camera for marker in scene.timeline_markers):
            scene.camera = note["camera"]
        for entry in note["unkeyed"].values():
            _assign(entry)
        del view_layer[_NOTE]
        view_layer.update()


def _write_note(scene: Any, view_layer: ViewLayer) -> None:
    """The unkeyed changes are those that evaluating the same frame again takes back."""
    note = {"frame": scene.frame_current, "subframe": scene.frame_subframe}
    note |= {"camera": scene.camera} if scene.camera else {}
    before = {(block, path): _value(block, path) for block, path in _animated_properties()}
    scene.frame_set(note["frame"], subframe=note["subframe"])
    lost = [(*key, value) for key, value in before.items() if value is not None and value != _value(*key)]
    entries = (dict(zip(("block", "path", "value"), each, strict=True)) for each in lost)
    view_layer[_NOTE] = note | {"unkeyed": {str(index): entry for index, entry in enumerate(entries)}}


def _animated_properties() -> Iterator[tuple[Any, str]]:
    blocks = (block for kind in (*KINDS, "shape_keys", "scenes") for block in getattr(bpy.data, kind))
    for block in blocks:
        tree = None if isinstance(block, Object) else getattr(block, "node_tree", None)
        for prefix, owner in ("", block), ("node_tree.", tree):
            if owner and owner.animation_data and is_authored(block):
                paths = {curve.data_path for _, curves in animated_curves(owner) for curve in curves}
                yield from ((block, prefix + path) for path in paths)


def _value(block: Any, path: str) -> Any:
    """The property's value as a custom property can hold it, or None if a curve names none."""
    try:
        value = block.path_resolve(path)
        return value if isinstance(value, int | float | str) else list(value)
    except (ValueError, TypeError):
        return None


def _assign(entry: Any) -> None:
    block, path, value = entry["block"], entry["path"], entry["value"]
    if not block or _value(block, path) is None:  # it has been deleted since
        return
    value = value.to_list() if hasattr(value, "to_list") else value
    is_custom = path.endswith('"]')
    head, _, name = path[:-2].rpartition('["') if is_custom else path.rpartition(".")
    owner = block.path_resolve(head) if head else block
    if is_custom:
        owner[bpy.utils.unescape_identifier(name)] = value
        block.update_tag()
    else:
        setattr(owner, name, value)
