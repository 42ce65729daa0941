"""Indexes everything that a scene scatters, classified and grouped into game entities."""

from collections.abc import Callable, Container
from functools import cache, cached_property

from bpy.types import Collection, Depsgraph, Object

from ...core.view.picking import Layer
from ..blender.hierarchy import UNIT_ROLES, Hierarchy, instanced_collection, owner_of, role_of
from ..blender.members import split_id
from ..blender.surface import shows_itself, surface_of
from ..blender.visibility import Visibility
from ..storage.click_layers import chosen_layer
from ..storage.rule_names import job_of
from .classification import ENTITY_ROLES, BatchRole, ClassifiedBatch, classify
from .depsgraph_walk import may_scatter
from .entities import ScatteredEntity, ScattererEntities
from .grouping import Grouping, Pieces, group
from .instances import InstanceReader, Instances
from .raycast import InstanceRaycaster


class ScatterIndex:
    """The classified batches and the entities of every scatterer, for one scene scan."""

    def __init__(
        self, depsgraph: Depsgraph, hierarchy: Hierarchy, visibility: Visibility, extras: Container[Object]
    ) -> None:
        self._depsgraph, self._hierarchy, self.visibility = depsgraph, hierarchy, visibility
        self._reader = InstanceReader(depsgraph, hierarchy, visibility)
        shown = (obj for obj in filter(may_scatter, hierarchy.objects) if visibility.shows(obj))
        self._scatterers = sorted(
            (obj for obj in shown if obj not in extras and role_of(owner_of(obj) or obj) not in UNIT_ROLES),
            key=lambda obj: obj.name_full,
        )
        self.has_faces: Callable[[Object], bool] = cache(self._has_faces)
        self._matters: Callable[[Collection], bool] = cache(self._holds_tags)
        self._instances: dict[Object, Instances] = {}
        # Tufts of grass that are collection instances can be thousands of objects, and are read on demand.
        self.batches = self._read(list(filter(self._may_matter, self._scatterers)))
        self.by_scatterer: dict[Object, ScattererEntities] = {}
        self.too_many: list[Object] = []  # scatterers, whose entities take no part
        for obj, batches in self.batches.items():
            if batches := [classified for classified in batches if classified.makes_entities]:
                if grouping := self._group(obj, batches):
                    self.by_scatterer[obj] = ScattererEntities(obj, batches, grouping)
                else:
                    self.too_many.append(obj)

    @property
    def outdated(self) -> set[Object]:
        """The scatterers that have changed while a play hides them, and so cannot be read."""
        return self._reader.outdated

    @cached_property
    def all_batches(self) -> dict[Object, list[ClassifiedBatch]]:
        return self.batches | self._read([obj for obj in self._scatterers if obj not in self.batches])

    @cached_property
    def templates(self) -> set[Object]:
        """The tagged objects whose tags apply to scattered entities or ground."""
        batches = (classified for batches in self.batches.values() for classified in batches)
        return {
            classified.tagged
            for classified in batches
            if classified.tagged and classified.tagged != owner_of(classified.scatterer)
        }

    @cached_property
    def replaced_by_instances(self) -> set[Object]:
        """The tagged objects that are no entities themselves: forests, and what their vertices instance."""
        owners = filter(None, (owner_of(obj) for obj, batches in self.batches.items() if batches))
        forests = {obj for obj in owners if obj.rts.per_instance and obj.rts.role in ENTITY_ROLES}
        instancers = (obj for obj in self.batches if obj.instance_type in ("VERTS", "FACES"))
        return forests | {
            classified.tagged
            for obj in instancers
            for classified in self.batches[obj]
            if classified.makes_entities
        }

    @cached_property
    def clickable(self) -> InstanceRaycaster:
        return InstanceRaycaster(
            [k for batches in self.batches.values() for k in batches if k.layer is not Layer.IGNORE]
        )

    @cached_property
    def ignored(self) -> InstanceRaycaster:
        return InstanceRaycaster(
            [k for batches in self.all_batches.values() for k in batches if k.layer is Layer.IGNORE]
        )

    def entity_at(self, classified: ClassifiedBatch, row: int) -> ScatteredEntity | None:
        """Return the entity that this instance is, or is a piece of."""
        if not classified.makes_entities or not (owner := self.by_scatterer.get(classified.scatterer)):
            return None
        return owner.entities[owner.grouping.entity_of[owner.batches.index(classified)][row]]

    def entities(self, *roles: str) -> list[ScatteredEntity]:
        tags = {
            k.tagged
            for owner in self.by_scatterer.values()
            for k in owner.batches
            if k.tagged.rts.role in roles
        }
        owners = self.by_scatterer.values() if tags else ()
        return [entity for owner in owners for entity in owner.entities if entity.tagged in tags]

    def entity(self, scatterer: Object, name: str) -> ScatteredEntity | None:
        """Return a scatterer's entity by its id."""
        owner, number = self.by_scatterer.get(scatterer), split_id(name)[1]
        return owner.by_number.get(int(number)) if owner and "#" in name and number.isdecimal() else None

    def batches_of(self, objects: list[Object]) -> list[ClassifiedBatch]:
        """Return the batches of all that these objects scatter."""
        unread = set(objects).intersection(self._scatterers) - self.batches.keys()
        found = self.batches | self._read(list(unread))
        return [classified for obj in objects for classified in found.get(obj, ())]

    def _read(self, scatterers: list[Object]) -> dict[Object, list[ClassifiedBatch]]:
        found = self._reader.read(scatterers)
        self._instances |= found
        by_uid, batches = self._reader.objects if found else {}, {}
        for obj, instances in found.items():
            chains = ((batch, [obj, *map(by_uid.get, batch.chain)]) for batch in instances.batches)
            batches[obj] = [
                classify(b, chain, self.has_faces, self._has_ground) for b, chain in chains if all(chain)
            ]
        return batches

    def _may_matter(self, obj: Object) -> bool:
        collection = instanced_collection(obj)
        return not collection or bool(owner_of(obj) or chosen_layer(obj)) or self._matters(collection)

    def _holds_tags(self, collection: Collection) -> bool:
        inside = self._reader.contents(collection)
        return any(
            owner_of(obj) or chosen_layer(obj) or (may_scatter(obj) and not instanced_collection(obj))
            for obj in inside
        )

    def _has_faces(self, obj: Object) -> bool:
        evaluated = obj.evaluated_get(self._depsgraph)
        if not shows_itself(evaluated):
            return False
        return bool(
            len(evaluated.data.polygons if obj.type == "MESH" else surface_of(obj, self._depsgraph).corners)
        )

    def _has_ground(self, landscape: Object) -> bool:
        return any(map(self.has_faces, filter(self.visibility.shows, self._hierarchy.members(landscape))))

    def _group(self, scatterer: Object, batches: list[ClassifiedBatch]) -> Grouping | None:
        tags = [(classified.tagged.rts.role, job_of(classified.tagged.rts)) for classified in batches]
        parts = [tags.index(tag) for tag in tags]
        stamp = (
            [
                (classified.batch, classified.role, classified.tagged.session_uid, classified.depth)
                for classified in batches
            ],
            parts,
        )
        return self._instances[scatterer].grouping.get(
            None, stamp, lambda: group(list(map(self._pieces, batches, parts)))
        )

    def _pieces(self, classified: ClassifiedBatch, part: int) -> Pieces:
        tag, anchor = classified.tagged.session_uid, None
        if classified.role is BatchRole.SPLIT:
            return Pieces.held_by(classified.holder, classified.batch, tag, part, classified.depth)
        if classified.holder == classified.source:
            piece, whole = (
                obj.evaluated_get(self._depsgraph).matrix_world
                for obj in (classified.source, classified.tagged)
            )
            anchor = (piece.inverted_safe() @ whole.translation)[:]
        return Pieces(classified.batch, tag, part, classified.depth, False, anchor, False)
