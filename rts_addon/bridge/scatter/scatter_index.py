"""All that a scene scatters, and what it is to the game."""

from collections.abc import Callable, Container
from functools import cache, cached_property
from typing import Any

from bpy.types import Collection, Depsgraph, Object

from ...core.view.picking import Layer
from ..blender.hierarchy import UNIT_ROLES, Hierarchy, instanced_collection, owner_of, role_of
from ..blender.members import split_id
from ..blender.surface import shows_itself, surface_of
from ..blender.visibility import Visibility
from ..storage.click_layers import chosen_layer
from ..storage.rule_names import job_of
from .classification import THING_ROLES, BatchRole, ClassifiedBatch, kind_of
from .depsgraph_walk import may_scatter
from .entities import ScatteredEntity, ScattererEntities
from .grouping import Grouping, Pieces, group
from .instances import InstanceReader, Instances
from .raycast import InstanceRaycaster


class ScatterIndex:
    """Of one survey."""

    def __init__(
        self, depsgraph: Depsgraph, hierarchy: Hierarchy, visibility: Visibility, extras: Container[Any]
    ) -> None:
        self._depsgraph, self._hierarchy, self.visibility = depsgraph, hierarchy, visibility
        self._builder = InstanceReader(depsgraph, hierarchy, visibility)
        shown = (obj for obj in filter(may_scatter, hierarchy.objects) if visibility.shows(obj))
        self._scatterers = sorted(
            (obj for obj in shown if obj not in extras and role_of(owner_of(obj) or obj) not in UNIT_ROLES),
            key=lambda obj: obj.name_full,
        )
        self.has_faces: Callable[[Any], bool] = cache(self._has_faces)
        self._matters: Callable[[Any], bool] = cache(self._holds_tags)
        self._instances: dict[Any, Instances] = {}
        # Tufts of grass that are collection instances can be thousands of objects, and are read on demand.
        self.kinds = self._read(list(filter(self._may_matter, self._scatterers)))
        self.stands: dict[Any, ScattererEntities] = {}
        self.too_many: list[Any] = []  # scatterers, whose things take no part
        for obj, kinds in self.kinds.items():
            if kinds := [kind for kind in kinds if kind.makes_things]:
                if grouping := self._group(obj, kinds):
                    self.stands[obj] = ScattererEntities(obj, kinds, grouping)
                else:
                    self.too_many.append(obj)

    @property
    def outdated(self) -> set[Any]:
        """Scatterers that have changed while a preview stands in for them."""
        return self._builder.outdated

    @cached_property
    def all_kinds(self) -> dict[Any, list[ClassifiedBatch]]:
        return self.kinds | self._read([obj for obj in self._scatterers if obj not in self.kinds])

    @cached_property
    def templates(self) -> set[Any]:
        """The tagged objects that lend their tags to scattered things or ground."""
        kinds = (kind for kinds in self.kinds.values() for kind in kinds)
        return {kind.tagged for kind in kinds if kind.tagged and kind.tagged != owner_of(kind.scatterer)}

    @cached_property
    def stood_for(self) -> set[Any]:
        """The tagged objects that are no things themselves: the forests, and what their vertices instance."""
        owners = filter(None, (owner_of(obj) for obj, kinds in self.kinds.items() if kinds))
        forests = {obj for obj in owners if obj.rts.per_instance and obj.rts.role in THING_ROLES}
        instancers = (obj for obj in self.kinds if obj.instance_type in ("VERTS", "FACES"))
        return forests | {kind.tagged for obj in instancers for kind in self.kinds[obj] if kind.makes_things}

    @cached_property
    def clickable(self) -> InstanceRaycaster:
        return InstanceRaycaster(
            [k for kinds in self.kinds.values() for k in kinds if k.layer is not Layer.IGNORE]
        )

    @cached_property
    def ignored(self) -> InstanceRaycaster:
        return InstanceRaycaster(
            [k for kinds in self.all_kinds.values() for k in kinds if k.layer is Layer.IGNORE]
        )

    def thing_at(self, kind: ClassifiedBatch, row: int) -> ScatteredEntity | None:
        """The one that this instance is, or is a piece of."""
        if not kind.makes_things or not (stand := self.stands.get(kind.scatterer)):
            return None
        return stand.things[stand.grouping.thing_of[stand.kinds.index(kind)][row]]

    def things(self, *roles: str) -> list[ScatteredEntity]:
        tags = {k.tagged for stand in self.stands.values() for k in stand.kinds if k.tagged.rts.role in roles}
        stands = self.stands.values() if tags else ()
        return [thing for stand in stands for thing in stand.things if thing.tagged in tags]

    def thing(self, scatterer: Object, name: str) -> ScatteredEntity | None:
        """By its id."""
        stand, number = self.stands.get(scatterer), split_id(name)[1]
        return stand.by_number.get(int(number)) if stand and "#" in name and number.isdecimal() else None

    def kinds_of(self, objects: list[Object]) -> list[ClassifiedBatch]:
        """Of all that these scatter."""
        unread = set(objects).intersection(self._scatterers) - self.kinds.keys()
        found = self.kinds | self._read(list(unread))
        return [kind for obj in objects for kind in found.get(obj, ())]

    def _read(self, scatterers: list[Object]) -> dict[Any, list[ClassifiedBatch]]:
        found = self._builder.read(scatterers)
        self._instances |= found
        by_uid, kinds = self._builder.objects if found else {}, {}
        for obj, instances in found.items():
            chains = ((batch, [obj, *map(by_uid.get, batch.chain)]) for batch in instances.batches)
            kinds[obj] = [
                kind_of(b, chain, self.has_faces, self._has_ground) for b, chain in chains if all(chain)
            ]
        return kinds

    def _may_matter(self, obj: Object) -> bool:
        collection = instanced_collection(obj)
        return not collection or bool(owner_of(obj) or chosen_layer(obj)) or self._matters(collection)

    def _holds_tags(self, collection: Collection) -> bool:
        inside = self._builder.contents(collection)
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

    def _has_ground(self, landscape: Any) -> bool:
        return any(map(self.has_faces, filter(self.visibility.shows, self._hierarchy.members(landscape))))

    def _group(self, scatterer: Object, kinds: list[ClassifiedBatch]) -> Grouping | None:
        tags = [(kind.tagged.rts.role, job_of(kind.tagged.rts)) for kind in kinds]
        parts = [tags.index(tag) for tag in tags]
        stamp = [(kind.batch, kind.use, kind.tagged.session_uid, kind.depth) for kind in kinds], parts
        return self._instances[scatterer].grouping.get(
            None, stamp, lambda: group(list(map(self._pieces, kinds, parts)))
        )

    def _pieces(self, kind: ClassifiedBatch, part: int) -> Pieces:
        tag, anchor = kind.tagged.session_uid, None
        if kind.use is BatchRole.SPLIT:
            return Pieces.held_by(kind.holder, kind.batch, tag, part, kind.depth)
        if kind.holder == kind.source:
            piece, whole = (
                obj.evaluated_get(self._depsgraph).matrix_world for obj in (kind.source, kind.tagged)
            )
            anchor = (piece.inverted_safe() @ whole.translation)[:]
        return Pieces(kind.batch, tag, part, kind.depth, False, anchor, False)
