"""Tells whether the user has edited a demo's tags, unit types, rules or takes, by a checksum of them.

`storage.fingerprint` covers Blender's own settings, and leaves out all properties that add-ons register.
"""

import zlib
from collections.abc import Iterable
from typing import Any, cast

from bpy.types import ID, Object, PropertyGroup, Scene, bpy_struct

from ..authoring.tagging import UNIT_TYPE
from ..blender.rna_walk import plain
from ..protocols import TakeProperties
from ..storage.rule_names import key_of

STAMP = "rts_game_fingerprint"  # the custom property that holds the checksum
TAKE_STAMPS = "rts_take_fingerprints"  # and the one with those of a scene's takes
_RULE_NAMES = ("subject", "formation")  # of an order
_NOT_THE_GAME = ("takes", "demo", "overlays", "file_format")  # of a scene's settings


def stamp(blocks: Iterable[ID]) -> None:
    """Record the present game settings of these blocks as unedited."""
    for block in blocks:
        if (checksum := _checksum(block)) is not None:
            block[STAMP] = checksum
        if isinstance(block, Scene):
            block[TAKE_STAMPS] = " ".join(map(_orders_checksum, block.rts.takes))


def users_takes(scene: Scene) -> list[TakeProperties]:
    """The takes with orders that the demo did not come with."""
    own = scene.get(TAKE_STAMPS, "").split()
    return [take for take in scene.rts.takes if take.orders and _orders_checksum(take) not in own]


def is_edited(block: ID) -> bool:
    """Whether the block was stamped, and its game settings have changed since."""
    return STAMP in block and block[STAMP] != _checksum(block)


def _checksum(block: ID) -> str | None:
    """Returns None for a kind of block that has no game settings."""
    values: object
    if isinstance(block, Scene):
        values = _stored_values(block.rts, _NOT_THE_GAME)
    elif isinstance(block, Object):
        values = _stored_values(block.rts) if block.is_property_set("rts") else {}
    elif block.bl_rna.identifier == UNIT_TYPE:
        values = _stored_values(block)
    else:
        return None
    return str(zlib.crc32(repr(values).encode()))


def _orders_checksum(take: TakeProperties) -> str:
    """Renames are no edits of a take, so objects count by their first names, and rules by position."""
    settings, stored = take.id_data.rts, cast(Iterable[Any], take.orders)
    orders = [_stored_values(order, ("obj", "unit_type", "building_type")) for order in stored]
    for rules in (settings.abilities, settings.formations, settings.research):
        position: dict[object, int] = {key_of(rule.name): index for index, rule in enumerate(rules)}
        for order in orders:
            order |= {key: position[order[key]] for key in _RULE_NAMES if order.get(key) in position}
    return str(zlib.crc32(repr(orders).encode()))


def _stored_values(struct: bpy_struct, left_out: tuple[str, ...] = ()) -> dict[str, object]:
    """Returns the registered properties that a file stores, without the active rows of lists."""
    # Computed properties count as set, so only the storage tells. Blender 5 keeps it apart.
    storage = struct.bl_system_properties_get() if hasattr(struct, "bl_system_properties_get") else struct
    stored = set(storage.keys()) if storage is not None else set()
    values: dict[str, object] = {}
    for prop in struct.bl_rna.properties:
        name = prop.identifier
        if name not in stored or name in left_out or name.endswith("_index"):
            continue
        value = getattr(struct, name)
        if prop.type == "COLLECTION":
            value = [_stored_values(entry, left_out) for entry in value]
        elif isinstance(value, PropertyGroup):
            value = _stored_values(value, left_out)
        else:
            value = value.name_full if isinstance(value, ID) else plain(value)
        if value not in ([], {}, None):  # merely reading a list, group or pointer stores an empty one
            values[name] = value
    return values
