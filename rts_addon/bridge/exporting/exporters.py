"""Runs Blender's own glTF and FBX exporters on one scene, and returns what they write."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...core.base.problem import Problem

_ADD_ONS = {"gltf": "glTF 2.0 format", "fbx": "FBX format"}


def export_glb(scene: Scene, **settings: Any) -> bytes:
    return _run("gltf", scene, "scene.glb", export_format="GLB", use_active_scene=True, **settings)


def export_fbx(scene: Scene, **settings: Any) -> bytes:
    return _run("fbx", scene, "scene.fbx", path_mode="COPY", embed_textures=True, **settings)


def _run(exporter: str, scene: Scene, name: str, **settings: Any) -> bytes:
    if exporter not in dir(bpy.ops.export_scene):
        raise Problem("Export", f"the add-on {_ADD_ONS[exporter]} is off", "Enable it in the Preferences")
    with tempfile.TemporaryDirectory() as folder, _showing(scene):
        path = Path(folder) / name
        try:
            getattr(bpy.ops.export_scene, exporter)(filepath=str(path), **settings)
            return path.read_bytes()
        except (RuntimeError, OSError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise Problem(
                "Export", f"Blender's exporter for the {_ADD_ONS[exporter]} failed ({cause})"
            ) from error


@contextmanager
def _showing(scene: Scene) -> Iterator[None]:
    """Show the scene in the window for a while, since that is where the exporters look for it.

    It takes on the window's frame meanwhile, so that the objects which both scenes share end up as they were.
    """
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    shown, view_layer = window.scene, window.view_layer
    frame, scene.frame_current = scene.frame_current, shown.frame_current
    window.scene = scene
    try:
        with bpy.context.temp_override(window=window, scene=scene, view_layer=window.view_layer):
            yield
    finally:
        window.scene, window.view_layer = shown, view_layer
        scene.frame_current = frame
