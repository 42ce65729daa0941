"""The geometry and collision shapes of a scene's static objects and scattered entities.

Shapes are cached by change stamp, so only what has changed is measured again. A few objects are measured
exactly, by `collision_shapes`. Many instances of one model are approximated, by `instance_footprints`.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.base.arrays import Floats
from ...core.base.geometry2d import to_points
from ...core.navigation.geometry.level import Obstacle
from ...core.navigation.ground.ground import Ground
from ...core.navigation.ground.mesh_ground import MeshGround
from ...core.view.picking import Layer
from ..blender.caches import Cache, file_cache
from ..blender.change_tracker import changes
from ..blender.hierarchy import Hierarchy, Part, instanced_collection, role_of
from ..blender.meshes import SHAPED_TYPES, material_uids
from ..blender.surface import Surface, Surfaces, shows_itself
from ..blender.visibility import Visibility
from ..scatter.classification import BatchRole, ClassifiedBatch
from ..scatter.entities import ScatteredEntity
from ..scatter.scatter_index import ScatterIndex
from ..storage import imported_values
from ..storage.click_layers import click_layer
from . import collision_shapes, instance_footprints
from .collision_shapes import UnitBuild
from .landscape import LandscapePiece
from .object_shapes import BuildingShape, building_of, footprint_of, site_of

MAX_EXACT_ENTITIES = 16  # up to this many scattered entities are each measured exactly
MAX_EXACT_DUPLICATES = 100  # and up to this many duplicates of one obstacle

Placed = tuple[Surface, Floats]  # a mesh and its world matrices [n, 4, 4]
Shapes = dict[Any, Obstacle | None]  # by object or scattered entity
_Measure = Callable[[list[Any]], Iterable[Obstacle | None]]
# A cache of shapes by session_uid for each way of measuring.
_object_caches: dict[str, Cache[int, Obstacle | None]] = file_cache({})
_buildings: Cache[int, BuildingShape] = file_cache(Cache())


class StaticGeometry:
    """Gives one scene scan the triangles, site shapes and obstacle footprints of static objects."""

    def __init__(
        self,
        depsgraph: Depsgraph,
        hierarchy: Hierarchy,
        visibility: Visibility,
        scatter: ScatterIndex,
        extras: Container[Object],
    ) -> None:
        self._depsgraph, self._hierarchy, self._visibility = depsgraph, hierarchy, visibility
        self._scatter, self._extras, self._surfaces = scatter, extras, Surfaces(depsgraph)

    def triangles(self, obj: Object) -> Floats:
        """The world-space triangles [T, 3, 3] of a tagged object or a scattered entity."""
        return triangles_of(self.placed(obj))

    def placed(self, obj: Object) -> list[Placed]:
        """The object's meshes and their matrices, with modifiers and the instances that are part of it."""
        if isinstance(obj, ScatteredEntity):
            return [(classified.batch.surface, matrix[None]) for classified, matrix in obj.pieces]
        parts = (classified.batch for member in self._members(obj) for classified in self._parts(member))
        return self.own_faces(obj) + [
            (each.surface, each.matrix) for each in parts if len(each.surface.corners)
        ]

    def own_faces(self, obj: Object) -> list[Placed]:
        """The meshes of the object and of the objects that belong to it, without instances."""
        return [(surface, np.array([each.matrix_world])) for each, surface in self._own_meshes(obj)]

    def landscape_pieces(self, objects: list[Object]) -> list[LandscapePiece]:
        """The meshes of these landscape objects, and the instanced meshes that count as landscape."""
        pieces = [
            LandscapePiece(obj, surface, np.array([each.matrix_world]), material_uids(each))
            for obj in objects
            for each, surface in self._own_meshes(obj)
        ]
        parts = [
            (obj, each.batch)
            for obj in objects
            for member in self._members(obj)
            for each in self._parts(member)
        ]
        return pieces + [
            LandscapePiece(tagged, batch.surface, batch.matrix, batch.materials)
            for tagged, batch in (*parts, *((each.tagged, each.batch) for each in self.scattered_ground))
            if len(batch.surface.corners)
        ]

    @cached_property
    def scattered_ground(self) -> list[ClassifiedBatch]:
        """The batches of instances that count as landscape."""
        batches = (classified for batches in self._scatter.batches.values() for classified in batches)
        return [classified for classified in batches if classified.role is BatchRole.GROUND]

    def sites(
        self, objects: list[Object], entities: list[ScatteredEntity], unit_height: float
    ) -> dict[Any, Any]:
        """For each object and entity, the shape that a unit walks up to. See `collision_shapes.site`."""

        def exactly(some: list[Any]) -> Iterable[Obstacle]:
            return (site_of(obj, self.triangles(obj), unit_height) for obj in some)

        def approximately(some: list[Any]) -> Iterable[Obstacle]:
            return instance_footprints.sites(list(map(self._model_instance, some)), unit_height)

        few = len(entities) <= MAX_EXACT_ENTITIES
        shapes = self._object_shapes("sites", objects, exactly, unit_height)
        return shapes | _entity_shapes("sites", entities, exactly if few else approximately, unit_height, few)

    def buildings(
        self, objects: list[Object], hidden: dict[Object, list[Part]], unit_height: float
    ) -> dict[Object, BuildingShape]:
        """The shape of each building. `hidden` has the parts of the models that are out of sight."""

        def measure(obj: Object) -> BuildingShape:
            triangles = self.triangles_of_parts(hidden[obj]) if obj in hidden else self.triangles(obj)
            return building_of(obj, triangles, unit_height)

        def stamp(obj: Object) -> object:
            parts = [part.obj for part in hidden.get(obj, ())]
            return self._stamp(obj), changes.stamp(parts), unit_height

        found = {obj: _buildings.get(obj.session_uid, stamp(obj), partial(measure, obj)) for obj in objects}
        _buildings.keep_only(obj.session_uid for obj in objects)
        return found

    def triangles_of_parts(self, parts: list[Part]) -> Floats:
        """The world-space triangles [T, 3, 3] of these parts, whether or not the viewport shows them."""
        shaped = (part for part in parts if part.shown and part.obj.type in SHAPED_TYPES)
        return triangles_of((self._surfaces.of(part.obj), np.array([part.matrix])) for part in shaped)

    def footprints(
        self,
        objects: list[Object],
        entities: list[ScatteredEntity],
        build: UnitBuild,
        land: Ground | None,
    ) -> Shapes:
        """The obstacle that each object and entity makes, or None if it is in no unit's way.

        Without `land` the ground is taken to be level, which is rougher but quicker.
        """

        stacked = land if isinstance(land, MeshGround) and land.layers > 1 else None

        def exactly(some: list[Any]) -> Iterable[Obstacle | None]:
            return (footprint_of(obj, self.triangles(obj), build, land) for obj in some)

        def approximately(some: list[Any]) -> Iterable[Obstacle | None]:
            shapes = instance_footprints.footprints(list(map(self._model_instance, some)), build)
            if not stacked:
                return shapes
            bases, crosses = self._floors_of(some, stacked)
            return (
                footprint_of(obj, self.triangles(obj), build, land)
                if is_on_two
                else shape and collision_shapes.on_floor(shape, base)
                for obj, shape, base, is_on_two in zip(some, shapes, bases, crosses, strict=True)
            )

        models = {
            obj: instanced_collection(obj) or obj.data
            for obj in objects
            if not imported_values.is_imported(obj)
        }
        counts = Counter(models.values())
        common = {
            obj: None for obj, model in models.items() if model and counts[model] > MAX_EXACT_DUPLICATES
        }
        cache_name, rare = "footprints" if land else "sketches", [obj for obj in objects if obj not in common]
        rough_name = "duplicates on floors" if stacked else "duplicates"
        shapes = self._object_shapes(cache_name, rare, exactly, build, land)
        shapes |= self._object_shapes(rough_name, list(common), approximately, build, stacked)
        shapes = {obj: shapes[obj] for obj in objects}
        if len(entities) <= MAX_EXACT_ENTITIES:
            return shapes | _entity_shapes(cache_name, entities, exactly, build, land)
        return shapes | _entity_shapes(rough_name, entities, approximately, build, stacked)

    def height_range(self, obj: Object) -> tuple[float, float]:
        """The heights of the base and the top of an object or a scattered entity, by its bounding boxes."""
        if isinstance(obj, ScatteredEntity):  # there may be thousands, and they expire with their grouping
            return obj.owner.grouping.heights.get(obj.index, None, partial(self._measure_heights, obj))
        return self._measure_heights(obj)

    def _measure_heights(self, obj: Any) -> tuple[float, float]:
        origin, lows, highs = obj.matrix_world.translation.z, [], []
        for surface, places in self.placed(obj):
            ends = places[:, None, 2, :3] * surface.box  # [n, 2, 3]: what each axis adds to the height
            lows.append((ends.min(axis=1).sum(axis=1) + places[:, 2, 3]).min())
            highs.append((ends.max(axis=1).sum(axis=1) + places[:, 2, 3]).max())
        low, high = min(lows, default=origin), max(highs, default=origin)
        if not np.isfinite(high - low):
            low = high = origin
        return round(collision_shapes.base_height(origin, low, high), 4), float(high)

    def _floors_of(self, objects: list[Object], land: MeshGround) -> tuple[list[float], list[bool]]:
        """The height of each object's base, and whether it rises through another floor."""
        base, top = np.array(list(map(self.height_range, objects))).reshape(-1, 2).T
        floors = land.floors_at(to_points([obj.matrix_world.translation[:2] for obj in objects]))
        rises = (floors.z > base[floors.column] + land.least_height / 2) & (floors.z < top[floors.column])
        crossed = floors.column[rises & ~floors.is_lowest()]
        return base.tolist(), (np.bincount(crossed, minlength=len(objects)) > 0).tolist()

    def _own_meshes(self, obj: Object) -> Iterator[tuple[Object, Surface]]:
        """Yield each evaluated member that has faces of its own, with those."""
        for member in self._members(obj):
            is_grass = role_of(obj) == "LANDSCAPE" and member != obj and click_layer(member) is Layer.IGNORE
            evaluated = member.evaluated_get(self._depsgraph)
            if not is_grass and shows_itself(evaluated) and len((own := self._surfaces.of(member)).corners):
                yield evaluated, own

    def _members(self, obj: Object) -> list[Object]:
        members = (member for member in self._hierarchy.members(obj) if member not in self._extras)
        return list(filter(self._visibility.shows, members))

    def _parts(self, member: Object) -> list[ClassifiedBatch]:
        return [
            classified
            for classified in self._scatter.batches.get(member, ())
            if classified.role is BatchRole.PART
        ]

    def _model_instance(self, obj: Object) -> instance_footprints.ModelInstance:
        if isinstance(obj, ScatteredEntity):
            pieces = [(classified.batch.surface, matrix) for classified, matrix in obj.pieces]
            return instance_footprints.ModelInstance(pieces[0][1], pieces)
        pieces = [(surface, matrix) for surface, places in self.placed(obj) for matrix in places]
        return instance_footprints.ModelInstance(np.array(obj.matrix_world), pieces)

    def _stamp(self, obj: Object) -> object:
        """A value that stays equal for as long as the object's triangles do."""
        members = self._members(obj)
        batches = [classified.batch for member in members for classified in self._parts(member)]
        return changes.stamp(members), obj.matrix_world.copy(), batches

    def _object_shapes(
        self, cache_name: str, objects: list[Object], measure: _Measure, *inputs: object
    ) -> Shapes:
        """The objects' shapes from the cache of that name, measuring those that are stale."""
        cache = _object_caches.setdefault(cache_name, Cache())
        stamps = {obj: (self._stamp(obj), inputs) for obj in objects}
        stale = [obj for obj in objects if not cache.is_current(obj.session_uid, stamps[obj])]
        for obj, shape in zip(stale, measure(stale), strict=True):
            cache.put(obj.session_uid, stamps[obj], shape)
        cache.keep_only(obj.session_uid for obj in objects)
        return {obj: cache[obj.session_uid] for obj in objects}


def triangles_of(placed: Iterable[Placed]) -> Floats:
    """All triangles [T, 3, 3] of these placed meshes, in world space."""
    found = [surface.triangles(matrix) for surface, places in placed for matrix in places]
    return found[0] if len(found) == 1 else np.concatenate([np.zeros((0, 3, 3)), *found])


def _entity_shapes(
    cache_name: str, entities: list[ScatteredEntity], measure: _Measure, *inputs: object
) -> Shapes:
    """The entities' shapes, cached on each scatterer's grouping so that they expire with it."""
    groups = [(owner.grouping.shapes, list(own)) for owner, own in groupby(entities, lambda each: each.owner)]
    stamped = [(cache, own, (inputs, [entity.index for entity in own])) for cache, own in groups]
    stale = [(cache, own, stamp) for cache, own, stamp in stamped if not cache.is_current(cache_name, stamp)]
    shapes = iter(measure([entity for _, own, _ in stale for entity in own]))
    for cache, own, stamp in stale:
        cache.put(cache_name, stamp, [next(shapes) for _ in own])
    return {
        entity: shape for cache, own in groups for entity, shape in zip(own, cache[cache_name], strict=True)
    }
