"""Divides a level into models for Set Up Scene to classify, and measures them.

A model is a top object with the objects that belong to it, or the source object of a scatter.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from ....core.base.arrays import Floats
from ...blender.hierarchy import (
    Hierarchy,
    Part,
    ancestors,
    base_name,
    holder_of,
    instanced_collection,
    role_of,
)
from ...blender.meshes import SHAPED_TYPES, mesh_of, transformed
from ...blender.surface import Surface
from ...blender.visibility import InstanceVisibility
from ...scatter.classification import ClassifiedBatch
from ...scatter.one_or_many import is_a_sheet
from ...scene.scene_scan import SceneScan
from ..tagging import UNTAGGABLE_TYPES, is_a_group, stand_apart

FLAT_RATIO = 0.35  # a flat model's greatest height, as a fraction of its narrower side
BLOCK_VERTICES = 100
GROUND_AREA_RATIO = 20  # a parent with this many times its children's area is the ground under them


@dataclass(frozen=True)
class MeshShape:
    """The geometry of one mesh of a model."""

    hull: Floats  # [K, 3]: world-space points that bound the mesh
    vertex_count: int
    triangles: Callable[[], Floats]  # read on demand, since few models need them


@dataclass(eq=False)
class LevelModel:
    """Something that would get one tag, such as a house or a character, with its world-space measurements."""

    obj: Object
    parts: list[Part]
    shapes: list[MeshShape]
    collections: list[str]  # the nearest first
    instance_count: int = 0  # how many instances there are of it
    scatterers: frozenset[Object] = frozenset()

    @cached_property
    def box(self) -> Floats:
        """The world-space bounding box [2, 3]: its low and its high corner."""
        corners = np.concatenate([shape.hull for shape in self.shapes])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    @cached_property
    def extent(self) -> list[float]:
        return np.ptp(self.box, axis=0).tolist()

    @property
    def height(self) -> float:
        return self.extent[2]

    @property
    def width(self) -> float:
        return max(self.extent[:2])

    @property
    def area(self) -> float:
        return self.extent[0] * self.extent[1]

    def is_flat(self, share: float = FLAT_RATIO) -> bool:
        return self.height <= share * min(self.extent[:2])

    @cached_property
    def mesh_signature(self) -> tuple[int, ...]:
        """The vertex counts of its meshes, which are equal for duplicates."""
        return tuple(sorted(shape.vertex_count for shape in self.shapes))

    def triangles(self) -> Floats:
        """All of its triangles [T, 3, 3], in world space."""
        return np.concatenate([shape.triangles() for shape in self.shapes])

    @cached_property
    def bvh(self) -> BVHTree:
        corners = self.triangles().reshape(-1, 3)
        return BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())

    @property
    def is_a_block(self) -> bool:
        """Whether it has no more vertices than a bevelled box."""
        return sum(self.mesh_signature) <= BLOCK_VERTICES

    @cached_property
    def is_a_sheet(self) -> bool:
        return is_a_sheet(self.triangles())

    def own_names(self) -> list[str]:
        """The top object's name, and then the names of its parts, meshes and instanced collections."""
        names = []
        for part in self.parts:
            named = part.obj, instanced_collection(part.obj), part.obj.type == "MESH" and part.obj.data
            if part.obj == self.obj or part.obj.parent_type != "BONE":  # a held item does not describe it
                names += [base_name(each.name) for each in named if each]
        return list(dict.fromkeys(names))

    def names_above(self) -> list[str]:
        """The names of its parents and then of its collections, nearest first."""
        return [*(base_name(obj.name) for obj in ancestors(self.obj)), *self.collections]


class ModelFinder:
    """Finds a scene's models. It includes tagged ones, which show the units' size and where the ground is."""

    def __init__(self, scan: SceneScan) -> None:
        self._scan, self._hierarchy = scan, scan.hierarchy
        self._collections_of = _collections_by_object(scan.scene)
        poses = (obj.pose for obj in self._hierarchy.objects if obj.type == "ARMATURE" and obj.pose)
        shapes = (bone.custom_shape for pose in poses for bone in pose.bones)
        self.helpers = {*filter(None, shapes), *scan.models}
        self._wholes: set[Object] = set()  # collection instances that are one model

    def models(self) -> list[LevelModel]:
        inside = set(self._hierarchy.objects)
        tops = [obj for obj in self._hierarchy.objects if holder_of(obj) not in inside]
        tops += [obj for obj in self._hierarchy.tagged() if holder_of(obj) in inside]
        found = {model.obj: model for top in tops for model in self._models_under(top)}
        return list((found | self._scattered_models()).values())

    def _models_under(self, top: Object) -> list[LevelModel]:
        """The models in this object's subtree: one for all of it, or several if it only groups others."""
        if top in self.helpers:
            return []
        children = [child for child in self._hierarchy.children(top) if role_of(child) == "NONE"]
        whole = self._model(top, self._hierarchy.parts(top, self._scan.visibility))
        if not whole or role_of(top) not in ("NONE", "LANDSCAPE"):
            return [whole] if whole else []
        if (collection := instanced_collection(top)) and _holds_several(collection):
            return []
        self._wholes.update(part.obj for part in whole.parts if not part.instanced)
        if not children or top.type == "ARMATURE" or top.animation_data:
            return [whole]
        below = [model for child in children for model in self._models_under(child)]
        if alone := self._model(top, whole.parts[:1]):
            return [alone, *below] if _holds_others([alone, *below]) else [whole]
        is_folder = top.type in UNTAGGABLE_TYPES or is_a_group(top, self._hierarchy, self._scan.visibility)
        is_wrapper = len(children) == 1 and len(below) > 1  # as importers put round a whole level
        return below if is_folder or is_wrapper or _holds_others(below) else [whole]

    def _model(self, top: Object, parts: list[Part]) -> LevelModel | None:
        shown = [part for part in parts if part.shown and part.obj not in self.helpers]
        shapes = [
            _object_shape(part.obj.evaluated_get(self._scan.depsgraph), part.matrix)
            for part in shown
            if self._has_a_surface(part.obj)
        ]
        return LevelModel(top, parts, shapes, self._collections_of.get(top, [])) if shapes else None

    def _scattered_models(self) -> dict[Object, LevelModel]:
        """The scattered models by source object, each measured at its first instance.

        Sources are often hidden or in no scene.
        """
        pieces: dict[Object, list[ClassifiedBatch]] = defaultdict(list)
        for scatterer, kinds in self._scan.scatter.all_batches.items():
            if not (scatterer in self._wholes and instanced_collection(scatterer)):
                for kind in filter(lambda kind: len(kind.batch.surface.corners), kinds):
                    # What the nodes make themselves can only be tagged on the scatterer.
                    if kind.source or scatterer not in self._wholes:
                        pieces[kind.source or scatterer].append(kind)
        models = {}
        hierarchy = Hierarchy(pieces)
        for top in (obj for obj in pieces if holder_of(obj) not in pieces or role_of(obj) != "NONE"):
            members = hierarchy.members(top)
            parts = [Part(obj, Matrix(), None, obj == top, True, True, True) for obj in members]
            batches = [pieces[obj][0].batch for obj in members]
            shapes = [_instance_shape(batch.surface, batch.matrix[0]) for batch in batches]
            filed = self._collections_of.get(top) or [collection.name for collection in top.users_collection]
            count = sum(len(kind.batch.order) for kind in pieces[top])
            above = [*filed, base_name(pieces[top][0].scatterer.name)]
            models[top] = LevelModel(
                top, parts, shapes, above, count, frozenset(k.scatterer for k in pieces[top])
            )
        return models

    def _has_a_surface(self, obj: Object) -> bool:
        """Whether the object has visible faces. Unrendered wireframes are cutters and volumes."""
        is_a_wire = obj.hide_render and obj.display_type == "WIRE"
        return obj.type in SHAPED_TYPES and not is_a_wire and self._scan.scatter.has_faces(obj)


def _object_shape(evaluated: Object, matrix: Matrix) -> MeshShape:
    count = len(evaluated.data.vertices) if evaluated.type == "MESH" else 0
    corners = transformed(np.array(evaluated.bound_box), matrix)
    return MeshShape(corners, count, lambda: Surface(*mesh_of(evaluated)).triangles(np.array(matrix)))


def _instance_shape(surface: Surface, matrix: Floats) -> MeshShape:
    triangles = surface.triangles(matrix)
    return MeshShape(triangles.reshape(-1, 3), len(surface.points), lambda: triangles)


def _holds_others(models: list[LevelModel]) -> bool:
    """Whether one of the models is a ground on which the others stand."""
    if len(models) < 2:
        return False
    *rest, largest = sorted(models, key=lambda model: model.area)
    usual = rest[len(rest) // 2]
    return largest.is_flat() and largest.area > GROUND_AREA_RATIO * usual.area


def _holds_several(collection: Collection) -> bool:
    """Whether a collection holds separate models, as a forest or a village does, rather than one."""
    hierarchy = Hierarchy(collection.all_objects)
    if any(obj.type == "ARMATURE" for obj in hierarchy.objects):
        return False
    tops = [obj for obj in hierarchy.objects if holder_of(obj) is None]
    visibility: Any = InstanceVisibility(collection)
    return stand_apart([hierarchy.parts(top, visibility) for top in tops])


def _collections_by_object(scene: Scene) -> dict[Object, list[str]]:
    """Each object's collection names, nearest first.

    `Object.users_collection` would search the whole file on every use.
    """
    found: dict[Object, list[str]] = {}
    queue = [(collection, [collection.name]) for collection in scene.collection.children]
    for collection, names in queue:
        queue += [(child, [child.name, *names]) for child in collection.children]
        for obj in collection.objects:
            found[obj] = names + found.get(obj, [])
    return found
