"""Scattered entities: single trees, rocks and the like that exist as instances rather than as objects."""

from dataclasses import dataclass
from functools import cached_property

from bpy.types import Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from ..blender.hierarchy import Part
from ..blender.members import member_id
from ..protocols import TagProperties
from ..rig.size import yaw_of
from .classification import ClassifiedBatch
from .grouping import Grouping


@dataclass(frozen=True, eq=False)
class ScatteredEntity:
    """One game entity that consists of instances.

    It has a tagged object's `name`, `name_full`, `rts` and `matrix_world`, so most code can take either.
    """

    owner: "ScattererEntities"
    index: int
    tagged: Object  # the object whose tag it has

    @property
    def number(self) -> int:
        return self.owner.grouping.numbers[self.index]

    @property
    def rts(self) -> TagProperties:
        return self.tagged.rts

    @property
    def name_full(self) -> str:
        return member_id(self.owner.name, self.number)

    name = name_full

    @property
    def pieces(self) -> list[tuple[ClassifiedBatch, Floats]]:
        """The batch and the world matrix of each of its instances, lowest first."""
        batches = self.owner.batches
        return [
            (batches[k], batches[k].batch.matrix[row]) for k, row in self.owner.grouping.pieces[self.index]
        ]

    @property
    def matrix_world(self) -> Matrix:
        return Matrix(self.pieces[0][1].tolist())

    def parts(self) -> list[Part]:
        """The parts from which to build a copy. A mesh made by nodes has no object to copy, and is hidden."""
        parts = []
        for classified, matrix in self.pieces:
            obj, shown = classified.source or classified.scatterer, bool(classified.source)
            to_world = Matrix(matrix.tolist()) @ obj.matrix_world.inverted_safe()
            parts.append(Part(obj, to_world, None, is_root=True, instanced=True, shown=shown, rendered=shown))
        return parts


class ScattererEntities:
    """All the entities of one scatterer."""

    def __init__(self, scatterer: Object, batches: list[ClassifiedBatch], grouping: Grouping) -> None:
        self.scatterer, self.name, self.batches, self.grouping = (
            scatterer,
            scatterer.name_full,
            batches,
            grouping,
        )
        self.entities = [
            ScatteredEntity(self, n, batches[pieces[0][0]].tagged) for n, pieces in enumerate(grouping.pieces)
        ]

    @cached_property
    def by_number(self) -> dict[int, ScatteredEntity]:
        return dict(zip(self.grouping.numbers, self.entities, strict=True))


def tag_holder(entity: Object | ScatteredEntity) -> Object:
    """The object whose tag applies: a scattered entity's tagged object, or else the object itself."""
    return entity.tagged if isinstance(entity, ScatteredEntity) else entity


def as_scattered(entity: Object | ScatteredEntity) -> tuple[float, float]:
    """A scattered entity's yaw and scale relative to its source. An ordinary object gives 0 and 1."""
    if not isinstance(entity, ScatteredEntity):
        return 0, 1
    source, place = entity.pieces[0][0].source, entity.matrix_world
    if source:
        place @= (source.matrix_world if source.parent else source.matrix_basis).inverted_safe()
    return yaw_of(place), abs(place.determinant()) ** (1 / 3)
