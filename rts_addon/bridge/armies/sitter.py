"""A puppet that is posed to have its deformed vertices taken down."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.problem import Problem
from ..hierarchy import Part
from ..rig.channels import Channels
from ..rig.fitting import FittingRoom, fitting_room
from ..size import vertices
from ..survey import Actor
from .joining import JoinedMesh

_RESHAPING = ("DECIMATE", "WELD", "REMESH", "BEVEL", "EDGE_SPLIT")

_Key = tuple[int, tuple[int, ...]]  # a part, and which of the meshes that it shows


class Sitter:
    """Its vertices are those of all its meshes in a row, in the unit's frame, as if it were 1 tall."""

    def __init__(self, room: FittingRoom, actor: Actor, channels: Channels) -> None:
        self._puppet, self._view_layer = room.puppet, room.view_layer
        self._actor, self._channels = actor, channels
        self._part_of = {obj: index for index, obj in enumerate(self._puppet.objects)}
        for obj in self._puppet.objects:
            _hold_faces(obj)
        self._at_rest = channels.rest.copy()
        self._at_rest[[c for (_, path, _), c in channels.column.items() if path == "hide_viewport"]] = 0
        self._puppet.pose(channels, self._at_rest)
        sizes = {key: len(obj.data.vertices) for key, obj, _ in self._meshes()}
        self.count = 0
        self._spans: dict[_Key, slice] = {}
        for key in sorted(sizes):
            self._spans[key] = slice(self.count, self.count + sizes[key])
            self.count += sizes[key]

    def shape(self, values: Floats | None = None) -> Floats:
        """[V, 3], at rest if no pose is given. What a clip hides shrinks to a point."""
        self._puppet.pose(self._channels, self._at_rest if values is None else values)
        points = np.zeros((self.count, 3), np.float32)
        for key, obj, matrix in self._meshes():
            span, local = self._spans.get(key, slice(0, 0)), vertices(obj.data)
            if len(local) != span.stop - span.start:
                raise Problem(
                    self._actor.parts[key[0]].obj.name,
                    "has another number of vertices in each pose, so an army's poses cannot be cached",
                    "Apply or remove the modifier that does that, or move it above the Armature modifier",
                )
            points[span] = local @ matrix[:3, :3].T + matrix[:3, 3]
        return points

    def joined(self) -> dict[int | None, JoinedMesh]:
        """At rest. By the prop's place among the props, and None for all that always shows."""
        self._puppet.pose(self._channels, self._at_rest)
        props, found = list(self._channels.props), dict[int | None, JoinedMesh]()
        for key, obj, matrix in self._meshes():
            prop = next((props.index(p) for p in _lineage(self._actor.parts, key[0]) if p in props), None)
            found.setdefault(prop, JoinedMesh()).add(obj, matrix, self._spans[key])
        return found

    def _meshes(self) -> Iterator[tuple[_Key, Any, Floats]]:
        """As Blender draws them: curves are meshes by now, and so is what a part scatters."""
        self._view_layer.update()
        for instance in self._view_layer.depsgraph.object_instances:
            obj = instance.object
            owner = instance.parent if instance.is_instance else obj
            is_drawn = instance.show_self and owner.display_type not in ("WIRE", "BOUNDS")
            if obj.type == "MESH" and is_drawn and owner.original in self._part_of and obj.data.vertices:
                key = self._part_of[owner.original], instance.persistent_id[:] if instance.is_instance else ()
                yield key, obj, np.array(instance.matrix_world, np.float32) / self._actor.size.height


@contextmanager
def sitting(actor: Actor, channels: Channels) -> Iterator[Sitter]:
    with fitting_room(actor.parts, actor.size.frame(actor.unit_type)) as room:
        yield Sitter(room, actor, channels)


def _lineage(parts: list[Part], index: int | None) -> Iterator[int]:
    while index is not None:
        yield index
        index = parts[index].parent


def _hold_faces(obj: Any) -> None:
    """Keep its modifiers from making other faces in each pose."""
    kinds = [modifier.type for modifier in obj.modifiers]
    if "ARMATURE" not in kinds:
        return
    first = kinds.index("ARMATURE")
    for modifier in obj.modifiers[first:]:
        if modifier.type == "MIRROR":
            modifier.use_mirror_merge = False
    if (last := max((index for index, kind in enumerate(kinds) if kind in _RESHAPING), default=0)) > first:
        obj.modifiers.move(first, last)
