"""Reads the depsgraph's instances in one pass, and sorts them into batches by mesh and nesting."""

from array import array
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, Object

from ...core.base.arrays import Floats, Ints
from ..blender.meshes import material_uids
from ..blender.surface import Surface, surface_of
from .node_users import NodeUsers

DEEPEST = 8  # levels of nesting that Blender follows
PAST_THE_END = 2**31 - 1  # fills up a path
UNNAMED = "Mesh"  # what Blender calls a mesh that nodes have made


@dataclass(frozen=True, eq=False)
class ScatterBatch:
    """The instances of one mesh that reach a scatterer through the same chain of nested scatterers."""

    chain: tuple[int, ...]  # session_uids: the nested scatterers, then the source if an object is
    depths: tuple[int, ...]  # for each of those: how much of a path names its instance
    surface: Surface
    has_source: bool
    is_object: bool  # the source is instanced as it is, as opposed to a copy of its mesh
    is_like_source: bool  # no node has changed the mesh
    material: str  # the name of its first, if it has one
    order: Ints  # [n], among all of the scatterer's
    path: Ints  # [n, DEEPEST]: Blender's persistent id of each level, the outermost first
    matrix: Floats  # [n, 4, 4], to the world
    materials: tuple[int, ...] = ()  # a session_uid for each slot

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """The instances' world bounding boxes: their centres [n, 3] and half sizes [n, 3]."""
        (low, high), turn = self.surface.box, self.matrix[:, :3, :3]
        return turn @ ((low + high) / 2) + self.matrix[:, :3, 3], np.abs(turn) @ ((high - low) / 2)


@dataclass(frozen=True)
class _BatchKey:
    scatterer: Object
    obj: Object  # for a bare mesh, the object in whose nodes it was instanced
    is_object: bool
    surface: Surface | None  # None for what does not show
    names: tuple[str, str]  # of the mesh and of its first material
    materials: tuple[int, ...] = ()


def has_nodes(obj: Object) -> bool:
    return any(modifier.type == "NODES" and modifier.show_viewport for modifier in obj.modifiers)


def may_scatter(obj: Object) -> bool:
    return bool(obj.instance_type != "NONE" or (obj.modifiers and (obj.particle_systems or has_nodes(obj))))


def walk(depsgraph: Depsgraph, scatterers: set[Object]) -> dict[Object, list[ScatterBatch]]:
    found: dict[Object, list[ScatterBatch]] = {obj: [] for obj in scatterers}
    if not scatterers:
        return found
    keys, rows_of, matrix, path = _collect_instances(depsgraph, scatterers)
    depth = (path != PAST_THE_END).sum(axis=1)
    sources = list(map(_SourceFinder(depsgraph).of, keys))
    holder, scatterer = np.full(len(path), -1), np.zeros(len(path), np.int64)
    for index, (key, source, rows) in enumerate(zip(keys, sources, rows_of, strict=True)):
        scatterer[rows] = key.scatterer.session_uid
        if source and (may_scatter(source) or (key.is_object and source.type != "MESH")):
            holder[rows] = index
            depth[rows] -= not key.is_object  # a copied mesh lies beside the instances that came with it
    holders = _holders(holder, np.column_stack([scatterer, path]), depth)
    for key, source, rows in zip(keys, sources, rows_of, strict=True):
        if not key.surface:
            continue
        is_like = bool(source) and (
            key.is_object or surface_of(source, depsgraph).digest == key.surface.digest
        )
        for nesting, alike in _by_nesting(np.column_stack([holders[rows], depth[rows]]), rows):
            chain = [(sources[index], level) for level, index in enumerate(nesting[:-1]) if index >= 0]
            chain += [(source, nesting[-1])] if source else []
            uids, depths = tuple(obj.session_uid for obj, _ in chain), tuple(level for _, level in chain)
            places = alike, path[alike], matrix[alike], key.materials
            batch = ScatterBatch(
                uids, depths, key.surface, bool(source), key.is_object, is_like, key.names[1], *places
            )
            found[key.scatterer].append(batch)
    return found


def _collect_instances(
    depsgraph: Depsgraph, scatterers: set[Object]
) -> tuple[list[_BatchKey], list[Ints], Floats, Ints]:
    """Return the batch keys, the rows that have each, and the matrix and the path of every row.

    This is a hot loop. Blender leaks its list of instances if that is left halfway, as `foreach_get` on all
    of them does.
    """
    waiting, keys, rows_of = set(scatterers), [], []
    matrices, ids = array("f"), array("i")
    matrix, persistent_id = array("f", [0] * 16), array("i", [0] * DEEPEST)
    scatterer, row, every = None, 0, iter(depsgraph.object_instances)
    known: dict[Any, list[int]] = {}
    readers: dict[int, tuple[Any, Any]] = {}  # by address, since Blender shows all instances at the same few
    for instance in every:
        if not instance.is_instance:  # an object comes just before its instances
            if not waiting:
                break
            scatterer, known = instance.object.original, {}
            scatterer = scatterer if scatterer in waiting else None
            waiting.discard(scatterer)
        elif scatterer:
            obj = instance.object
            if (rows := known.get(key := (obj.original, obj.data))) is None:
                rows = known[key] = []
                keys.append(_batch_key(depsgraph, scatterer, instance))
                rows_of.append(rows)
            rows.append(row)
            row += 1
            if not (read := readers.get(address := instance.as_pointer())):
                as_array = instance.path_resolve("matrix_world", False)  # far quicker than a Matrix
                read = readers[address] = as_array.foreach_get, instance.persistent_id.foreach_get
            read[0](matrix)
            read[1](persistent_id)
            matrices += matrix
            ids += persistent_id
    deque(every, 0)  # the rest, such as armies, goes by without Python
    places = np.array(matrices, np.float32).reshape(-1, 4, 4).transpose(0, 2, 1)
    return keys, list(map(np.array, rows_of)), places, _outermost_first(np.array(ids).reshape(-1, DEEPEST))


def _batch_key(depsgraph: Depsgraph, scatterer: Object, instance: DepsgraphObjectInstance) -> _BatchKey:
    obj = instance.object
    is_object = obj.original != scatterer and obj.data == obj.original.evaluated_get(depsgraph).data
    surface = Surface.read(obj) if obj.type in ("MESH", "LIGHT") and instance.show_self else None
    if obj.type != "MESH" or not surface:
        return _BatchKey(scatterer, obj.original, is_object, surface, ("", ""))
    material = next((each.name_full for each in obj.data.materials if each), "")
    return _BatchKey(
        scatterer,
        obj.original,
        is_object,
        surface if len(surface.corners) else None,
        (obj.data.name, material),
        material_uids(obj),
    )


def _outermost_first(ids: Ints) -> Ints:
    backwards = (ids != PAST_THE_END).sum(axis=1, keepdims=True) - 1 - np.arange(DEEPEST)
    return np.take_along_axis(ids, backwards % DEEPEST, axis=1)


def _holders(holder: Ints, address: Ints, depth: Ints) -> Ints:
    """[rows, levels]: the `holder` of the row at each depth that a row is nested in, or -1.

    `address` is the scatterer and the path. What is nested comes just after what holds it.
    """
    row = np.arange(len(holder))
    holders = np.full((len(row), depth[holder >= 0].max(initial=-1) + 1), -1)
    for level in range(1, holders.shape[1]):
        last = np.maximum.accumulate(np.where((holder >= 0) & (depth == level), row, 0))
        inside = (
            (depth > level)
            & (depth[last] == level)
            & (address[:, : level + 1] == address[last, : level + 1]).all(axis=1)
        )
        holders[:, level] = np.where(inside, holder[last], -1)
    return holders


def _by_nesting(nestings: Ints, rows: Ints) -> list[tuple[list[int], Ints]]:
    """Return each distinct row of `nestings` [n, k], with the rows that have it."""
    found = []
    while len(rows):
        same = (nestings == nestings[0]).all(axis=1)
        found.append((nestings[0].tolist(), rows[same]))
        nestings, rows = nestings[~same], rows[~same]
    return found


class _SourceFinder:
    """Guesses which object a mesh from an Object Info node was copied from, by its name and size."""

    def __init__(self, depsgraph: Depsgraph) -> None:
        self._depsgraph, self._nodes = depsgraph, NodeUsers()

    def of(self, key: _BatchKey) -> Any:
        if key.is_object or not key.surface:
            return key.obj if key.is_object else None
        likeness = {obj: self._likeness(obj, key) for obj in self._nodes.named_by(key.obj)}
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] else None

    def _likeness(self, obj: Object, key: _BatchKey) -> int:
        assert key.surface
        mesh = obj.evaluated_get(self._depsgraph).data
        same_size = obj.type == "MESH" and len(mesh.vertices) == len(key.surface.points)
        same_name = key.names[0] in (obj.data.name, mesh.name) and (same_size or key.names[0] != UNNAMED)
        return (2 if same_name else 0) + (1 if same_size else 0)
