"""Finds the objects that a scatterer's modifiers and node trees refer to."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Object


class NodeUsers:
    """An index of references from scatterers to objects, built from `bpy.data.user_map` on first use."""

    def __init__(self, scatterers: Iterable[Object] = ()) -> None:
        self._scatterers = scatterers

    def named_by(self, scatterer: Object) -> list[Object]:
        """The objects with data that the scatterer refers to, directly or by node trees and collections."""
        found = [scatterer]
        for block in found:
            if block == scatterer or block.id_type != "OBJECT":
                found += [used for used in self._uses[block] if used not in found]
        return [block for block in found[1:] if block.id_type == "OBJECT" and block.data]

    def first_of(self, obj: Object) -> Object | None:
        """The first of the scatterers that refers to the object, or None."""
        return self._first_users.get(obj)

    @cached_property
    def _first_users(self) -> dict[Object, Object]:
        with_nodes = [obj for obj in self._scatterers if any(each.type == "NODES" for each in obj.modifiers)]
        return {
            obj: user for user in reversed(with_nodes) for obj in self.named_by(user) if obj != user.parent
        }

    @cached_property
    def _uses(self) -> dict[Any, list[Any]]:
        kinds: Any = {"OBJECT", "NODETREE", "COLLECTION"}
        users_of: Any = bpy.data.user_map(key_types=kinds, value_types=kinds)
        uses = defaultdict(list)
        for used, users in users_of.items():
            for user in users:
                uses[user].append(used)
        return uses
