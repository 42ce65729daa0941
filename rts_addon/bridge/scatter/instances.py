"""Reads each scatterer's instances into arrays, and caches them until the scatterer changes.

Python can only iterate over all of the depsgraph's instances, grass and armies included, so that is done only
when a scatterer has changed. A plain collection instance is read from its collection instead.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Object
from mathutils import Matrix

from ..blender.caches import Cache, file_cache
from ..blender.change_tracker import changes
from ..blender.hierarchy import Hierarchy, instanced_collection
from ..blender.meshes import material_uids
from ..blender.surface import Surfaces
from ..blender.visibility import InstanceVisibility, Visibility
from .depsgraph_walk import DEEPEST, PAST_THE_END, ScatterBatch, has_nodes, may_scatter, walk
from .grouping import Grouping


@dataclass(frozen=True, eq=False)
class Instances:
    """The instance batches of one scatterer. It holds no Blender data, so it is safe to cache."""

    batches: list[ScatterBatch]
    grouping: Cache[None, Grouping | None] = field(default_factory=Cache)


_cache: Cache[int, Instances] = file_cache(Cache())  # by the scatterer's session_uid


class InstanceReader:
    """Reads scatterers' instances for one scene scan, from the cache where that is still valid."""

    def __init__(self, depsgraph: Depsgraph, hierarchy: Hierarchy, visibility: Visibility) -> None:
        self._depsgraph, self._hierarchy, self._visibility = depsgraph, hierarchy, visibility
        self._contents: dict[
            Collection, tuple[list[Object], object]
        ] = {}  # by collection: its objects, and their stamp
        self._surfaces = Surfaces(depsgraph)
        self.outdated: set[Object] = set()  # scatterers that changed while a preview hides them: unreadable

    @cached_property
    def objects(self) -> dict[int, Object]:
        """All objects in the file by session_uid, since a source need not be in any scene."""
        return {obj.session_uid: obj for obj in bpy.data.objects}

    def read(self, scatterers: list[Object]) -> dict[Object, Instances]:
        stale = [obj for obj in scatterers if not self._is_current(obj)]
        walked = {obj for obj in stale if not self._is_plain_collection(obj)}
        unseen = walked & self._visibility.hidden_by_play
        self.outdated |= {obj for obj in unseen if obj.session_uid in _cache}
        found = walk(self._depsgraph, walked - unseen)
        for obj in stale:
            if obj not in unseen:
                instances = Instances(found[obj] if obj in walked else self._collection_batches(obj))
                _cache.put(obj.session_uid, self._stamp(obj, instances), instances)
        if stale:
            _cache.keep_only(self.objects)
        return {obj: _cache[obj.session_uid] for obj in scatterers if obj.session_uid in _cache}

    def contents(self, collection: Collection) -> list[Object]:
        """The visible objects of a collection, and of the collections that it instances."""
        return self._content(collection)[0]

    def _is_current(self, obj: Object) -> bool:
        known = _cache.peek(obj.session_uid)
        return known is not None and _cache.is_current(obj.session_uid, self._stamp(obj, known))

    def _stamp(self, obj: Object, instances: Instances) -> object:
        collection = instanced_collection(obj)
        children = self._hierarchy.children(obj) if obj.instance_type in ("VERTS", "FACES") else ()
        sources = {uid for batch in instances.batches for uid in batch.chain}
        return (
            self._depsgraph.as_pointer(),  # another view layer may show something else
            self._depsgraph.scene.frame_current,
            changes.shape_stamp(obj),
            obj.matrix_world.copy() if instances.batches else None,  # most nodes scatter nothing
            obj.instance_type,
            collection and self._content(collection)[1],
            changes.stamp(child for top in children for child in self._hierarchy.members(top)),
            all(uid in self.objects for uid in sources)
            and changes.stamp(self.objects[uid] for uid in sorted(sources)),
        )

    def _content(self, collection: Collection) -> tuple[list[Object], object]:
        if collection not in self._contents:
            self._contents[collection] = [], None  # in case it instances itself
            found = list(filter(InstanceVisibility(collection).shows, collection.all_objects))
            inner = [self._content(each) for each in filter(None, map(instanced_collection, found))]
            stamp = changes.stamp(found), collection.instance_offset[:], [each[1] for each in inner]
            self._contents[collection] = found + [obj for each in inner for obj in each[0]], stamp
        return self._contents[collection]

    def _is_plain_collection(self, obj: Object) -> bool:
        """Whether the object instances a collection in which nothing scatters by other means."""
        if not (collection := instanced_collection(obj)) or has_nodes(obj):
            return False
        return all(instanced_collection(each) or not may_scatter(each) for each in self.contents(collection))

    def _collection_batches(self, scatterer: Object) -> list[ScatterBatch]:
        found = defaultdict(list)
        for order, (chain, path, matrix) in enumerate(
            self._walk_collection(scatterer, scatterer.matrix_world, (), ())
        ):
            found[chain].append((order, path + (PAST_THE_END,) * (DEEPEST - len(path)), np.array(matrix)))
        batches = []
        for chain, rows in found.items():
            orders, paths, matrices = map(np.array, zip(*rows, strict=True))
            places = orders, paths, matrices, material_uids(chain[-1].evaluated_get(self._depsgraph))
            uids, depths = tuple(obj.session_uid for obj in chain), tuple(range(1, len(chain) + 1))
            batches.append(
                ScatterBatch(uids, depths, self._surfaces.of(chain[-1]), True, True, True, "", *places)
            )
        return batches

    def _walk_collection(
        self, holder: Any, place: Matrix, chain: tuple[Object, ...], path: tuple[int, ...]
    ) -> Iterator[tuple[tuple[Object, ...], tuple[int, ...], Matrix]]:
        """Yield the object chain, path and world matrix of each instance in the holder's collection."""
        collection = holder.instance_collection
        place = place @ Matrix.Translation(-collection.instance_offset)
        shows = InstanceVisibility(collection).shows
        for index, obj in enumerate(collection.all_objects):
            if shows(obj) and obj not in chain and len(path) < DEEPEST:
                found = (*chain, obj), (*path, index), place @ obj.evaluated_get(self._depsgraph).matrix_world
                if instanced_collection(obj):
                    yield from self._walk_collection(obj, found[2], *found[:2])
                elif obj.type == "LIGHT" or len(self._surfaces.of(obj).corners):
                    yield found
