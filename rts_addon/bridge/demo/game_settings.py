"""Tells whether the user has edited a demo's tags, unit types or rules, by a checksum of them.

`storage.fingerprint` covers Blender's own settings, and leaves out all properties that add-ons register.
"""

import zlib
from collections.abc import Iterable

from bpy.types import ID, Object, PropertyGroup, Scene, bpy_struct

from ..authoring.tagging import UNIT_TYPE
from ..blender.rna_walk import plain

STAMP = "rts_game_fingerprint"  # the custom property that holds the checksum
_RULE_LISTS = ("stock", "job_types", "abilities", "formations", "research")


def stamp(blocks: Iterable[ID]) -> None:
    """Record the present game settings of these blocks as unedited."""
    for block in blocks:
        if (checksum := _checksum(block)) is not None:
            block[STAMP] = checksum


def is_edited(block: ID) -> bool:
    """Whether the block was stamped, and its game settings have changed since."""
    return STAMP in block and block[STAMP] != _checksum(block)


def _checksum(block: ID) -> str | None:
    """Returns None for a kind of block that has no game settings."""
    values: object
    if isinstance(block, Scene):
        values = [[_stored_values(entry) for entry in getattr(block.rts, name)] for name in _RULE_LISTS]
    elif isinstance(block, Object):
        values = _stored_values(block.rts) if block.is_property_set("rts") else {}
    elif block.bl_rna.identifier == UNIT_TYPE:
        values = _stored_values(block)
    else:
        return None
    return str(zlib.crc32(repr(values).encode()))


def _stored_values(struct: bpy_struct) -> dict[str, object]:
    """Returns the registered properties that a file stores, without the active rows of lists."""
    # Computed properties count as set, so only the storage tells. Blender 5 keeps it apart.
    storage = struct.bl_system_properties_get() if hasattr(struct, "bl_system_properties_get") else struct
    stored = set(storage.keys()) if storage is not None else set()
    values: dict[str, object] = {}
    for prop in struct.bl_rna.properties:
        name = prop.identifier
        if name not in stored or name.endswith("_index"):
            continue
        value = getattr(struct, name)
        if prop.type == "COLLECTION":
            value = [_stored_values(entry) for entry in value]
        elif isinstance(value, PropertyGroup):
            value = _stored_values(value)
        else:
            value = value.name_full if isinstance(value, ID) else plain(value)
        if value not in ([], {}, None):  # merely reading a list, group or pointer stores an empty one
            values[name] = value
    return values
