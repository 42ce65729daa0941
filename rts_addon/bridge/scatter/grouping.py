"""Which instances make up one thing: a trunk and its crown do, and two trees do not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils.kdtree import KDTree

from ...core.arrays import Bools, Floats, Ints
from ...core.plane import Points, to_points
from ..hierarchy import instanced_collection
from .walk import DEEPEST, PAST_THE_END, Batch, has_nodes

MOST_THINGS = 20_000  # of one scatterer
NUMBERS, STRIDE = 1_000_000, 100_003  # a thing's number is below the first. The second parts a path's levels
# Of the largest piece's width: how far the pieces of one thing lie from their middle, on average.
PILED = 0.45
STACKED = 0.25  # of the wider one's width: how far apart the middles of a trunk and its crown are
SAME_SPOT = 0.01  # likewise


@dataclass(frozen=True, eq=False)
class Pieces:
    """A batch whose instances are things, or pieces of things."""

    batch: Batch
    tag: int  # the session_uid of what is tagged
    part: int  # equal for tags that say the same, as those of a trunk and its crown do
    depth: int  # how much of a path names an instance of what is tagged
    splits: bool  # what is tagged holds many things
    anchor: tuple[float, ...] | None  # where the tagged object's origin is, in the space of a piece
    loose: bool  # they were placed by hand, in a collection

    @classmethod
    def held_by(cls, holder: Any, batch: Batch, tag: int = 0, part: int = 0, depth: int = 0) -> "Pieces":
        """Of many things. A particle's path starts with its system, which is no thing however small."""
        depth += bool(holder.particle_systems) and not has_nodes(holder)
        return cls(batch, tag, part, depth, True, None, bool(instanced_collection(holder)))


@dataclass(frozen=True, eq=False)
class Grouping:
    """Of T things. A piece is the index of a `Pieces`, and a row of its batch."""

    numbers: list[int]
    pieces: list[list[tuple[int, int]]]  # the first of each is its lowest
    thing_of: Sequence[Ints]  # for each `Pieces`, by row
    worked_out: dict[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Rows:
    """All pieces, in Blender's order. Each array is [n]."""

    kind: Ints
    row: Ints
    path: Ints  # [n, DEEPEST]
    tag: Ints
    part: Ints
    depth: Ints
    splits: Bools
    loose: Bools
    middle: Points
    anchor: Points
    width: Floats
    bulk: Floats  # the width, but little for something flat such as the ground under a wood
    bottom: Floats


def group(kinds: list[Pieces]) -> Grouping | None:
    """None if there are too many."""
    if len(kinds) == 1 and len(path := kinds[0].batch.path) == 1:  # a level may have thousands of such
        return Grouping(_numbers(path.tolist()), [[(0, 0)]], [np.zeros(1, np.intp)])
    rows = _rows(kinds)
    first = _first_by_path(rows)
    if np.count_nonzero(first == np.arange(len(first))) > MOST_THINGS:
        return None
    first = _joined(rows, first)
    leads = np.flatnonzero(first == np.arange(len(first)))
    thing = leads.searchsorted(first)
    pieces: list[list[tuple[int, int]]] = [[] for _ in leads]
    upwards = rows.bottom.argsort(kind="stable")
    for index, kind, row in zip(
        *(each[upwards].tolist() for each in (thing, rows.kind, rows.row)), strict=True
    ):
        pieces[index].append((kind, row))
    by_kind = thing[np.lexsort((rows.row, rows.kind))]
    thing_of = np.split(by_kind, np.cumsum([len(kind.batch.order) for kind in kinds])[:-1])
    return Grouping(_numbers(rows.path[leads].tolist()), pieces, thing_of)


def _rows(kinds: list[Pieces]) -> _Rows:
    columns = []
    for index, kind in enumerate(kinds):
        batch, (middle, half) = kind.batch, kind.batch.boxes
        count, width = len(batch.order), 2 * half[:, :2].max(axis=1)
        anchor = batch.matrix[:, :2] @ (*(kind.anchor or (0, 0, 0)), 1)
        columns.append(
            (
                np.full(count, index),
                np.arange(count),
                batch.path,
                *(
                    np.full(count, value)
                    for value in (kind.tag, kind.part, kind.depth, kind.splits, kind.loose)
                ),
                to_points(anchor if kind.anchor else middle[:, :2]),
                to_points(anchor),
                width,
                np.minimum(width, 4 * half[:, 2]),
                middle[:, 2] - half[:, 2],
            )
        )
    order = np.concatenate([kind.batch.order for kind in kinds]).argsort()
    return _Rows(*(np.concatenate(column)[order] for column in zip(*columns, strict=True)))


def _first_by_path(rows: _Rows) -> Ints:
    """For each piece the first of those that are nested in one instance with it, and lie in one pile."""
    first = np.full(len(rows.row), -1)
    for level in range(1, DEEPEST + 1):
        at = np.flatnonzero((first < 0) & (rows.depth + rows.splits <= level))
        if not len(at):
            continue
        at = at[rows.tag[at].argsort(kind="stable")]
        keys = np.column_stack([rows.tag[at], rows.path[at, :level]])
        opens = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
        starts, pile, middle = np.flatnonzero(opens), opens.cumsum() - 1, rows.middle[at]
        counts = np.bincount(pile)
        away = np.abs(middle - (np.add.reduceat(middle, starts) / counts)[pile])
        piled = np.add.reduceat(away, starts) / counts <= PILED * np.maximum.reduceat(rows.bulk[at], starts)
        settled = (piled | ~rows.splits[at[starts]] | (level == DEEPEST))[pile]
        first[at[settled]] = at[starts][pile][settled]
    return first


def _joined(rows: _Rows, first: Ints) -> Ints:
    """Different meshes on one spot are one thing too, however they came there."""
    leads = np.flatnonzero(first == np.arange(len(first)))
    joins = np.arange(len(first))
    for part in set(rows.part[leads].tolist()):
        alike = leads[rows.part[leads] == part]
        for one, other in _stacked(rows, alike) if np.ptp(rows.kind[alike]) else ():
            joins[other] = one
    least = np.arange(len(first))
    np.minimum.at(least, joins, np.arange(len(first)))
    return least[joins[first]]


def _stacked(rows: _Rows, leads: Ints) -> Iterator[tuple[int, int]]:
    """Pairs of a piece and a narrower one that belongs to it."""
    tree, taken = KDTree(len(leads)), set()
    for lead, spot in zip(leads.tolist(), rows.middle[leads].tolist(), strict=True):
        tree.insert((spot.real, spot.imag, 0), lead)
    tree.balance()
    for lead in leads[np.argsort(-rows.width[leads], kind="stable")].tolist():
        if lead in taken:
            continue
        taken.add(lead)
        spot, width = rows.middle[lead], rows.width[lead]
        for _, other, _ in tree.find_range((spot.real, spot.imag, 0), STACKED * width):
            if other in taken or rows.kind[other] == rows.kind[lead]:
                continue
            if rows.tag[other] != rows.tag[lead]:
                belongs = abs(rows.bottom[other] - rows.bottom[lead]) > STACKED * width
            else:
                belongs = rows.loose[lead] or abs(rows.anchor[other] - rows.anchor[lead]) <= SAME_SPOT * width
            if belongs:
                taken.add(other)
                yield lead, other


def _numbers(paths: list[list[int]]) -> list[int]:
    """From Blender's lasting ids, so that a tree keeps its number when the grass or the density changes."""
    wanted = []
    for path in paths:
        number = 0
        for level in path:
            if level not in (0, PAST_THE_END):
                number = (number * STRIDE + level) % NUMBERS
        wanted.append(number)
    spoken_for = set(wanted)
    given: dict[int, None] = {}
    for number in wanted:
        if number in given:
            while number in spoken_for:
                number += 1
            spoken_for.add(number)
        given[number] = None
    return list(given)
