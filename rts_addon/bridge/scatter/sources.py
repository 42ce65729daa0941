"""Lists a scatter's source objects, which are what the user tags to give its instances a role."""

from dataclasses import dataclass

from bpy.types import Object

from ..blender.hierarchy import owner_of
from .classification import BatchRole, ClassifiedBatch


@dataclass(frozen=True)
class ScatterSource:
    """An object that a scatterer instances, and how many times it does."""

    obj: Object
    count: int
    first: ClassifiedBatch  # of its first instances


def sources(batches: list[ClassifiedBatch]) -> list[ScatterSource]:
    """The instanced objects, sorted by name. One that belongs to a tagged object is listed as that object."""
    firsts: dict[Object, ClassifiedBatch] = {}
    counts: dict[Object, dict[Object, int]] = {}  # and by piece, since a trunk and its crown are one tree
    for classified in batches:
        if classified.source and len(classified.batch.surface.corners):
            owner = classified.tagged if classified.role is BatchRole.WHOLE else owner_of(classified.source)
            obj = owner if owner and owner != owner_of(classified.scatterer) else classified.source
            firsts.setdefault(obj, classified)
            by_piece = counts.setdefault(obj, {})
            by_piece[classified.source] = by_piece.get(classified.source, 0) + len(classified.batch.order)
    found = (ScatterSource(obj, min(counts[obj].values()), classified) for obj, classified in firsts.items())
    return sorted(found, key=lambda source: source.obj.name)
