"""Redirects references to a unit, such as a camera's target, to its proxy during play, and restores them.

A follower is a data-block with such a pointer: a camera that tracks a unit, a child of it, another unit's
proxy, a material with a driver. The pointer itself is changed, since a copy of the follower would not be
the camera that the user looks through and edits.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
from bpy.types import ID, Object, Scene, ViewLayer

from ..blender.hierarchy import BAKED, THROWAWAY
from ..blender.references import references
from ..blender.restore_notes import erase_note, write_note

_NOTE = "rts_follows"
KINDS = (
    "objects",
    "armatures",
    "cameras",
    "curves",
    "lattices",
    "lights",
    "materials",
    "meshes",
    "node_groups",
    "worlds",
)


def find_followers(
    scene: Scene, targets: set[Object], proxies: set[Object], ignored: set[ID]
) -> dict[ID, set[Object]]:
    """The blocks that point at any of the targets or proxies, each with those that it points at.

    Bakes are left out, as is a proxy's object that points only at proxies.
    """
    candidates = {block for block in _blocks() if not isinstance(block, Object)} | set(scene.objects)
    wanted = targets | proxies
    users: set[Any] = set()
    for target, its_users in bpy.data.user_map(subset=list(wanted)).items():
        owners: Iterator[Any] = (user.user if isinstance(user, bpy.types.Key) else user for user in its_users)
        users.update(user for user in owners if target in targets or THROWAWAY not in user)
    found = {
        block: wanted.intersection(reference.target for reference in references(block))
        for block in (users & candidates) - ignored
        if BAKED not in block
    }
    return {block: its_targets for block, its_targets in found.items() if its_targets}


def follow(block: ID, proxies: Mapping[Any, Object], originals: Mapping[Any, Object]) -> None:
    """Point the block at the proxies of its targets. `originals` is the inverse of `proxies`.

    Where the user has chosen a proxy as a target, that is noted too, and so becomes its original.
    """
    entries: dict[str, dict[str, Any]] = {}
    for reference in references(block):
        original = (
            reference.target if THROWAWAY in block else originals.get(reference.target, reference.target)
        )
        if original in proxies:
            entries[str(len(entries))] = {
                "key": reference.key,
                "original": original,
                "proxy": proxies[original],
            }
            reference.assign(proxies[original])
    if entries:
        write_note(block, _NOTE, entries)


def release() -> None:
    """Point every follower at the originals again, but for pointers that the user has changed since.

    It needs nothing but the file's data.
    """
    for block in [block for block in _blocks() if _NOTE in block]:
        entries = list(block[_NOTE].values())
        by_proxy = {entry["proxy"]: entry["original"] for entry in entries if entry["proxy"]}
        # A recovered file has no proxies, and the pointers to them are empty.
        by_key = {entry["key"]: entry["original"] for entry in entries if not entry["proxy"]}
        for reference in references(block):
            if original := by_proxy.get(reference.target) if reference.target else by_key.get(reference.key):
                reference.assign(original)
        erase_note(block, _NOTE)


def evaluate_as_authored(view_layer: ViewLayer) -> None:
    """Evaluate the scene with every follower where the user left it, so that the game can read it.

    A running play sees that as an edit, and points the followers at its proxies again in its next frame.
    """
    release()
    view_layer.update()


def _blocks() -> Iterator[Any]:
    for kind in KINDS:
        yield from getattr(bpy.data, kind)
