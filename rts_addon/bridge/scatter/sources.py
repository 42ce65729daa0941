"""What there is to tag of a scatter: its sources, or the scatterer as many things."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ..hierarchy import instanced_collection, owner_of
from .grouping import Pieces, group
from .kinds import Kind, Use

FEWEST = 3  # things in an object that is taken to hold many
APART = 0.1  # of their widths: the usual gap between them
THICKET = 6  # of their widths: so far each way, even things that touch are many


@dataclass(frozen=True)
class Source:
    obj: Any
    count: int
    kind: Kind  # of its first instances


def sources(kinds: list[Kind]) -> list[Source]:
    """The objects that are instanced. One that belongs to a tagged object is listed as that."""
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


def are_many(kinds: list[Kind]) -> bool:
    """Whether these are things that stand apart, as opposed to the pieces of one."""
    middles, widths = [], []
    for scatterer, own in groupby(kinds, lambda kind: kind.scatterer):
        pieces = [Pieces(kind.batch, 0, 0, True, None, bool(instanced_collection(scatterer))) for kind in own]
        if not (grouping := group(pieces)):
            return True
        for (index, row), *_ in grouping.pieces:
            middle, half = pieces[index].batch.boxes
            middles.append(middle[row, :2])
            widths.append(2 * half[row, :2].max())
    return len(middles) >= FEWEST and _stand_apart(np.array(middles), np.array(widths))


def _stand_apart(middles: Floats, widths: Floats) -> bool:
    """The walls of a house and the posts of a fence touch their neighbours, or all but do."""
    some = slice(None, None, len(middles) // 200 + 1)
    gaps = np.abs(middles[some, None] - middles).max(axis=2) - (widths[some, None] + widths) / 2
    nearest = np.partition(gaps, 1, axis=1)[:, 1] / np.maximum(widths[some], 1e-9)
    reach = np.ptp(middles, axis=0) / max(np.median(widths), 1e-9)
    return bool(np.median(nearest) > APART or reach.min() > THICKET)
