"""Writes a take as one animation in a glTF or FBX file, with its tags in words.

The take's own bake is written if it can be, with any edits that the user has made to it. A take that has no
bake, or whose armies are instances, is baked with real rigs for the export alone.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...core.base.file_io import whole_file
from ...core.base.problem import Problem
from ..baking import gltf
from ..baking.bake import Bake
from ..baking.baked_scene import prepare_to_show, remove_bake
from ..baking.estimate import MAX_MEMBERS_AS_RIGS
from ..baking.sampling.army_samples import ARMY
from ..baking.writers.context import MODEL
from ..blender.hierarchy import BAKED
from ..scene.scene_scan import SceneScan
from ..storage.tag_words import tag_properties
from ..takes import takes
from .exporters import export_fbx, export_glb

SUFFIXES = ".glb", ".fbx"
_FBX_SETTINGS = {
    "bake_anim_use_all_actions": False,
    "bake_anim_use_nla_strips": False,
    "bake_anim_simplify_factor": 0,
    "add_leaf_bones": False,
    "use_custom_props": True,
    "apply_scale_options": "FBX_SCALE_UNITS",
}


def export_take(scene: Scene, view_layer: ViewLayer, path: Path) -> list[str]:
    """Write the current take, or the one that a baked scene shows. Returns lines for the report."""
    if path.suffix.lower() not in SUFFIXES:
        raise Problem(path.name, "is neither a .glb nor an .fbx file", "End its name with one of the two")
    home = scene.rts.baked_from or scene
    take = next((each for each in home.rts.takes if each.baked_scene == scene), None) or takes.require_take(
        home
    )
    with whole_file(path) as file:
        if take.baked_scene and not any(ARMY in obj for obj in take.baked_scene.objects):
            prepare_to_show(take)
            file.write(_exported(take.baked_scene, home, path))
            return []
        with _baked_as_rigs(take, view_layer if home == scene else home.view_layers[0]) as baked:
            file.write(_exported(baked, home, path))
    return ["It was baked with real rigs for this file alone"]


def _exported(baked: Scene, home: Scene, path: Path) -> bytes:
    with _tags_in_words(baked, home):
        if path.suffix.lower() == ".fbx":
            return export_fbx(baked, **_FBX_SETTINGS)
        settings = {key: value for key, value in gltf.SETTINGS.items() if key != "use_active_scene"}
        return export_glb(baked, export_extras=True, export_apply=True, export_cameras=True, **settings)


@contextmanager
def _baked_as_rigs(take: Any, view_layer: ViewLayer) -> Iterator[Scene]:
    """Provide the baked scene of a copy of the take, and delete both afterwards."""
    home, shown = take.id_data, take.baked_scene
    members = sum(each.army.count for each in SceneScan.now(home, view_layer).scene_units if each.army)
    if members > MAX_MEMBERS_AS_RIGS:
        fault = f"the armies have {members:,} members, and {MAX_MEMBERS_AS_RIGS} fit in a file as rigs"
        raise Problem("Export Take", fault, "Lower their Counts")
    seconds = (shown.frame_end - shown.frame_start) * shown.render.fps_base / shown.render.fps if shown else 0
    current = home.rts.take_index
    copy: Any = takes.copy_take(take, f"{take.name} Export")
    serial = takes.serial_of(copy)
    try:
        copy.bake_armies = "RIGS"
        deque(Bake(home, view_layer, seconds).steps(), maxlen=0)
        yield takes.require_take(home).baked_scene  # type: ignore[misc]
    finally:
        copy = takes.take_with(home, serial)
        remove_bake(home, copy)
        home.rts.takes.remove(list(home.rts.takes).index(copy))
        home.rts.take_index = current


@contextmanager
def _tags_in_words(baked: Scene, home: Scene) -> Iterator[None]:
    """Give the objects their tags as custom properties for a while. A baked copy gets its original's."""
    added: list[tuple[Object, str]] = []
    try:
        for obj in baked.objects:
            for key, value in tag_properties(_original(obj, home)).items():
                if key not in obj and not (key == "rts_model_only" and MODEL in obj):
                    obj[key] = value
                    added.append((obj, key))
        yield
    finally:
        for obj, key in added:
            del obj[key]


def _original(obj: Object, home: Scene) -> Object:
    if BAKED not in obj:
        return obj
    name = str(obj.get(MODEL) or obj.get("rts_unit") or str(obj[BAKED]).removesuffix(" (baked)"))
    return home.objects.get(name) or home.objects.get(name.rpartition("#")[0]) or obj
