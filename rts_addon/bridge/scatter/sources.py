"""Lists a scatter's source objects, which are what the user tags to give its instances a role."""

from dataclasses import dataclass
from typing import Any

from ..blender.hierarchy import owner_of
from .classification import BatchRole, ClassifiedBatch


@dataclass(frozen=True)
class ScatterSource:
    """An object that a scatterer instances, and how many times it does."""

    obj: Any
    count: int
    kind: ClassifiedBatch  # of its first instances


def sources(kinds: list[ClassifiedBatch]) -> list[ScatterSource]:
    """The instanced objects, sorted by name. One that belongs to a tagged object is listed as that object."""
    firsts: dict[Any, ClassifiedBatch] = {}
    counts: dict[Any, dict[Any, int]] = {}  # and by piece, since a trunk and its crown are one tree
    for kind in kinds:
        if kind.source and len(kind.batch.surface.corners):
            owner = kind.tagged if kind.use is BatchRole.WHOLE else owner_of(kind.source)
            obj = owner if owner and owner != owner_of(kind.scatterer) else kind.source
            firsts.setdefault(obj, kind)
            by_piece = counts.setdefault(obj, {})
            by_piece[kind.source] = by_piece.get(kind.source, 0) + len(kind.batch.order)
    found = (ScatterSource(obj, min(counts[obj].values()), kind) for obj, kind in firsts.items())
    return sorted(found, key=lambda source: source.obj.name)
