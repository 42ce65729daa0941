"""Loads an FBX, glTF or BVH file with Blender's importers, and removes again all that is not kept."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Object, ViewLayer

from ...core.base.problem import Problem
from ..blender.hierarchy import base_name
from ..blender.meshes import read_all
from ..blender.versions import curves_by_slot
from ..rig import clip_names
from .retargeter import ClipOrigin, scene_fps

SUFFIXES = (".fbx", ".glb", ".gltf", ".bvh")
_IMPORTED = (
    *("objects", "collections", "scenes", "actions", "armatures", "meshes", "curves", "materials"),
    *("images", "textures", "node_groups", "cameras", "lights", "worlds", "texts"),
)


@dataclass
class LoadedFile:
    """What an importer has made of a file. Whatever is put into `kept` stays, with all that it uses."""

    origin: ClipOrigin
    objects: list[Object]
    selected: list[Object]
    actions: list[Action]
    kept: set[ID] = field(default_factory=set)


def clip_files(directory: Path, names: Iterable[str] = ()) -> list[Path]:
    """Return the named files of a folder, or else all that can hold clips, in it or in the folders below.

    The file browser's name field starts with the open .blend's name, which is not a choice. Nor is a folder.
    """
    chosen = [directory / name for name in names if name]
    chosen = [path for path in chosen if path.suffix.lower() != ".blend" and not path.is_dir()]
    if chosen:
        return chosen
    if not directory.is_dir():
        raise Problem(str(directory), "is no folder")
    for pattern in ("*", "*/*", "*/*/*"):
        found = (path for path in directory.glob(pattern) if not path.name.startswith("."))
        chosen += sorted(path for path in found if path.suffix.lower() in SUFFIXES and path.is_file())
    if not chosen:
        raise Problem(
            str(directory), "has no FBX, glTF or BVH file", "Choose the folder that holds the clips"
        )
    return chosen


@contextmanager
def loaded(path: Path, view_layer: ViewLayer, with_textures: bool = False) -> Iterator[LoadedFile]:
    """Import a file for the length of a block. The frame rate, the frame range and the selection stay."""
    before = _blocks()
    kept: set[ID] = set()
    try:
        with _scene_preserved(view_layer):
            _import(path, with_textures)
            origin = ClipOrigin(str(path), path.name, scene_fps(), path.suffix.lower() == ".bvh")
            selected = list(view_layer.objects.selected)
        new = sorted(_blocks() - before, key=lambda block: block.name)
        objects = [block for block in new if isinstance(block, Object)]
        view_layer.update()
        yield LoadedFile(origin, objects, selected, [b for b in new if isinstance(b, Action)], kept)
    finally:
        _remove(_blocks() - before, kept)


def clip_name(action: Action, file: LoadedFile, number: int | None) -> str:
    """Name a clip as its file does, or after the file. `number` is None for a file's only clip."""
    stem = Path(file.origin.key).stem
    objects = {base_name(obj.name) for obj in file.objects}
    pieces = [base_name(piece) for piece in action.name.split("|")]
    affix = "|".join(re.escape(name) for name in objects)
    pieces = [re.sub(rf"_({affix})$|^({affix})Action$", "", p) for p in pieces if p not in objects]
    own = next((piece for piece in reversed(pieces) if clip_names.words_of(piece)), "")
    if number is not None:
        return own or f"{stem} {number}"
    says_more = clip_names.state_of(clip_names.words_of(stem)) and not clip_names.state_of(
        clip_names.words_of(own)
    )
    return own if own and not says_more else stem


def retime(action: Action, fps: float) -> None:
    """Stretch an action that was keyed at another frame rate to last as long at the scene's."""
    if (factor := scene_fps() / fps) == 1:
        return
    start = action.frame_range[0]
    slots = (curves for kind in ("OBJECT", "KEY") for curves in curves_by_slot(action, kind).values())
    for curve in dict.fromkeys(curve for curves in slots for curve in curves):
        for name in ("co", "handle_left", "handle_right"):
            points = read_all(curve.keyframe_points, name, np.float32, 2)
            points[:, 0] = start + (points[:, 0] - start) * factor
            curve.keyframe_points.foreach_set(name, points.ravel())
        curve.update()


def _import(path: Path, with_textures: bool) -> None:
    suffix, operators = path.suffix.lower(), bpy.ops
    if suffix not in SUFFIXES:
        raise Problem(path.name, "is no FBX, glTF or BVH file")
    if not path.is_file():
        raise Problem(path.name, f"is not in {path.parent}")
    if not path.stat().st_size:
        raise Problem(path.name, "is empty", "Export it again")
    importer: Any = operators.import_scene.gltf
    options: dict[str, Any] = {}
    if suffix == ".fbx":
        importer, options = operators.import_scene.fbx, {"use_image_search": with_textures}
    elif suffix == ".bvh":
        importer, options = operators.import_anim.bvh, {"update_scene_fps": True, "rotate_mode": "QUATERNION"}
    try:
        result = importer(filepath=str(path), **options)
    except AttributeError:
        remedy = "Enable Blender's importer for it under Preferences > Add-ons"
        raise Problem(path.name, "is of a format that is turned off", remedy) from None
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
        cause = lines[-1].removeprefix("Error: ").replace(str(path), path.name).strip(" .")
        raise Problem(path.name, f"cannot be read ({cause[:160]})", "Export it again") from None
    if "FINISHED" not in result:
        raise Problem(path.name, "cannot be read", "Export it again")


@contextmanager
def _scene_preserved(view_layer: ViewLayer) -> Iterator[None]:
    """Have an importer work in a collection of its own, and undo what it does to the scene's settings."""
    scene, window = bpy.context.scene, bpy.context.window
    owners = {scene.render: ("fps", "fps_base"), scene: ("frame_start", "frame_end", "frame_current")}
    owners |= {view_layer.objects: ("active",), view_layer: ("active_layer_collection",)}
    saved = [(owner, key, getattr(owner, key)) for owner, keys in owners.items() for key in keys]
    selected = list(view_layer.objects.selected)
    collection = bpy.data.collections.new("RTS Import")
    scene.collection.children.link(collection)
    view_layer.active_layer_collection = view_layer.layer_collection.children[collection.name]
    for obj in selected:
        obj.select_set(False)
    try:
        yield
    finally:
        if bpy.context.mode != "OBJECT":  # it failed while it was making bones
            bpy.ops.object.mode_set(mode="OBJECT")
        if window and window.scene != scene:
            window.scene = scene
        for obj in list(view_layer.objects.selected):
            obj.select_set(False)
        for obj in selected:
            obj.select_set(True)
        for owner, key, value in saved:
            if getattr(owner, key) != value:
                setattr(owner, key, value)


def _blocks() -> set[ID]:
    return {block for kind in _IMPORTED for block in getattr(bpy.data, kind)}


def _remove(new: set[ID], kept: set[ID]) -> None:
    """Remove the new data-blocks, but for the kept ones and whatever those use."""
    spare = new - kept
    if any(isinstance(block, Object) for block in kept):
        users = bpy.data.user_map(subset=spare)
        needed = set(kept)
        while more := {block for block in spare - needed if users[block] & needed}:
            needed |= more
        spare -= needed
    bpy.data.batch_remove(spare)
