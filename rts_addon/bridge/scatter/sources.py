"""Lists a scatter's source objects, which are what the user tags to give its instances a role."""

from dataclasses import dataclass
from typing import Any

from ..hierarchy import owner_of
from .kinds import Kind, Use


@dataclass(frozen=True)
class Source:
    """An object that a scatterer instances, and how many times it does."""

    obj: Any
    count: int
    kind: Kind  # of its first instances


def sources(kinds: list[Kind]) -> list[Source]:
    """The instanced objects, sorted by name. One that belongs to a tagged object is listed as that object."""
    firsts: dict[Any, Kind] = {}
    counts: dict[Any, dict[Any, int]] = {}  # and by piece, since a trunk and its crown are one tree
    for kind in kinds:
        if kind.source and len(kind.batch.surface.corners):
            owner = kind.tagged if kind.use is Use.WHOLE else owner_of(kind.source)
            obj = owner if owner and owner != owner_of(kind.scatterer) else kind.source
            firsts.setdefault(obj, kind)
            by_piece = counts.setdefault(obj, {})
            by_piece[kind.source] = by_piece.get(kind.source, 0) + len(kind.batch.order)
    found = (Source(obj, min(counts[obj].values()), kind) for obj, kind in firsts.items())
    return sorted(found, key=lambda source: source.obj.name)
