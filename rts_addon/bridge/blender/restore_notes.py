"""Writes, on a data-block that a play has changed, the custom property that says how to restore it.

The note is on the block itself because undo reloads only the blocks that differ between two steps: one that
is kept elsewhere could be missing when the change comes back. A library override, though, keeps the change
and loses the note when a recovery file is opened. So its notes have a backup in a scene.
"""

from typing import Any

import bpy
from bpy.types import ID

_BACKUPS = "rts_override_notes"


def write_note(block: ID, key: str, value: object) -> None:
    block[key] = value
    if block.override_library:
        scene: Any = next((scene for scene in bpy.data.scenes if scene.is_editable), bpy.data.scenes[0])
        if _BACKUPS not in scene:
            scene[_BACKUPS] = {}
        scene[_BACKUPS][_name(block, key)] = {"block": block, "key": key, "value": value}


def erase_note(block: ID, key: str) -> None:
    del block[key]
    for scene in _scenes_with_backups() if block.override_library else ():
        scene[_BACKUPS].pop(_name(block, key), None)
        if not scene[_BACKUPS]:
            del scene[_BACKUPS]


def recover_notes() -> None:
    """Give library overrides the notes that they have lost, and drop the backups."""
    for scene in _scenes_with_backups():
        for backup in scene[_BACKUPS].values():
            if (block := backup["block"]) and backup["key"] not in block:
                block[backup["key"]] = backup["value"]
        del scene[_BACKUPS]


def _name(block: ID, key: str) -> str:
    return f"{key} {block.session_uid}"


def _scenes_with_backups() -> list[Any]:
    scenes: Any = bpy.data.scenes
    return [scene for scene in scenes if _BACKUPS in scene]
