"""Finds the objects that only mark a place: spawn points and areas. They are known by their names alone."""

import re

from bpy.types import Object

from ...blender.hierarchy import instanced_collection
from ...scene.scene_scan import SceneScan
from .guesses import Guess

_KINDS = dict.fromkeys(("spawn", "spawner", "spawnpoint"), "spawn point")
_KINDS |= dict.fromkeys(("trigger", "zone", "area", "region"), "area")


def marker_guess(scan: SceneScan, obj: Object) -> Guess | None:
    """Return a guess for a bare empty or a wireframe that is named like a marker, or else None."""
    is_bare = obj.type == "EMPTY" and not instanced_collection(obj)
    is_outline = obj.type == "MESH" and obj.display_type in ("WIRE", "BOUNDS")
    if not (is_bare or is_outline) or scan.hierarchy.children(obj) or obj in scan.models:
        return None
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", obj.name)]
    found = sorted((word for word in words if word in _KINDS), key=lambda word: _KINDS[word] == "area")
    return Guess(_KINDS[found[0]], f'Named "{found[0]}"', by_name=True) if found else None
