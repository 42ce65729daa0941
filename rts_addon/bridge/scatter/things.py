"""A scattered thing, which stands where a tagged object might."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mathutils import Matrix

from ...core.arrays import Floats
from ..hierarchy import Part
from ..members import member_id
from ..size import yaw_of
from .grouping import Grouping
from .kinds import Kind


@dataclass(frozen=True, eq=False)
class Thing:
    """It answers to the same names as a tagged object."""

    stand: "Stand"
    index: int
    tagged: Any  # the object whose tag it has

    @property
    def number(self) -> int:
        return self.stand.grouping.numbers[self.index]

    @property
    def rts(self) -> Any:
        return self.tagged.rts

    @property
    def name_full(self) -> str:
        return member_id(self.stand.name, self.number)

    name = name_full

    @property
    def pieces(self) -> list[tuple[Kind, Floats]]:
        """Each with its matrix."""
        kinds = self.stand.kinds
        return [(kinds[k], kinds[k].batch.matrix[row]) for k, row in self.stand.grouping.pieces[self.index]]

    @property
    def matrix_world(self) -> Matrix:
        return Matrix(self.pieces[0][1].tolist())

    def parts(self) -> list[Part]:
        """For a copy of it. What nodes have made has no object to copy, and does not show."""
        parts = []
        for kind, matrix in self.pieces:
            obj, shown = kind.source or kind.scatterer, bool(kind.source)
            to_world = Matrix(matrix.tolist()) @ obj.matrix_world.inverted_safe()
            parts.append(Part(obj, to_world, None, is_root=True, instanced=True, shown=shown, rendered=shown))
        return parts


class Stand:
    """The things of one scatterer."""

    def __init__(self, scatterer: Any, kinds: list[Kind], grouping: Grouping) -> None:
        self.scatterer, self.name, self.kinds, self.grouping = scatterer, scatterer.name_full, kinds, grouping
        self.things = [Thing(self, n, kinds[pieces[0][0]].tagged) for n, pieces in enumerate(grouping.pieces)]

    @cached_property
    def by_number(self) -> dict[int, Thing]:
        return dict(zip(self.grouping.numbers, self.things, strict=True))


def tag_holder(thing: Any) -> Any:
    """The object whose tag a scattered thing goes by. An object goes by its own."""
    return thing.tagged if isinstance(thing, Thing) else thing


def as_scattered(thing: Any) -> tuple[float, float]:
    """How much it is turned, and how many times as large it is, as its source. An object is as it is."""
    if not isinstance(thing, Thing):
        return 0, 1
    source, place = thing.pieces[0][0].source, thing.matrix_world
    if source:
        place @= (source.matrix_world if source.parent else source.matrix_basis).inverted_safe()
    return yaw_of(place), abs(place.determinant()) ** (1 / 3)
