"""Groups a scatterer's instances into game entities: a trunk and its crown are one, and two trees are two.

Instances are first grouped by their path of persistent ids, at the outermost level where they form one
cluster. A k-d tree then merges different meshes that stand on one spot.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object
from mathutils.kdtree import KDTree

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.geometry2d import Points, to_points
from ...core.navigation.geometry.level import Obstacle
from ..blender.caches import Cache
from ..blender.hierarchy import instanced_collection
from .depsgraph_walk import DEEPEST, PAST_THE_END, ScatterBatch, has_nodes

MAX_ENTITIES = 20_000  # of one scatterer
HASH_MODULUS, HASH_MULTIPLIER = 1_000_000, 100_003  # of the polynomial hash from a path to an entity number
# The greatest mean distance of an entity's pieces from their centre, in widths of the largest piece.
CLUSTER_SPREAD = 0.45
STACK_OFFSET = 0.25  # the greatest offset of a crown from its trunk, in widths of the wider one
SAME_SPOT = 0.01  # origins closer than this many widths coincide


@dataclass(frozen=True, eq=False)
class Pieces:
    """The input to `group`: a batch whose instances are entities or pieces of them, and how it is tagged."""

    batch: ScatterBatch
    tag: int  # the session_uid of what is tagged
    part: int  # equal for tags that say the same, as those of a trunk and its crown do
    depth: int  # how much of a path names an instance of what is tagged
    splits: bool  # what is tagged holds many entities
    anchor: tuple[float, ...] | None  # where the tagged object's origin is, in the space of a piece
    loose: bool  # they were placed by hand, in a collection

    @classmethod
    def held_by(
        cls, holder: Object, batch: ScatterBatch, tag: int = 0, part: int = 0, depth: int = 0
    ) -> "Pieces":
        """Describe a batch whose `holder` scatters many entities.

        A particle's path starts with its particle system, which is never an entity, however small.
        """
        depth += bool(holder.particle_systems) and not has_nodes(holder)
        return cls(batch, tag, part, depth, True, None, bool(instanced_collection(holder)))


@dataclass(frozen=True, eq=False)
class Grouping:
    """The entities of one scatterer: the stable number and the pieces of each.

    A piece is a pair: the index of a `Pieces`, and a row of that batch.
    """

    numbers: list[int]
    pieces: list[list[tuple[int, int]]]  # for each entity, lowest piece first
    entity_of: Sequence[Ints]  # each instance's entity, by `Pieces` and row
    shapes: Cache[str, list[Obstacle | None]] = field(default_factory=Cache)  # by the way of measuring
    heights: Cache[int, tuple[float, float]] = field(default_factory=Cache)  # each entity's base and top


@dataclass(frozen=True, eq=False)
class _PieceTable:
    """All pieces, in Blender's order. Each array is [n]."""

    batch_index: Ints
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


def group(batches: list[Pieces]) -> Grouping | None:
    """Group the instances into entities. Returns None if there would be more than MAX_ENTITIES."""
    if len(batches) == 1 and len(path := batches[0].batch.path) == 1:  # a level may have thousands of such
        return Grouping(_stable_numbers(path.tolist()), [[(0, 0)]], [np.zeros(1, np.intp)])
    rows = _piece_table(batches)
    first = _first_by_path(rows)
    if np.count_nonzero(first == np.arange(len(first))) > MAX_ENTITIES:
        return None
    first = _merge_stacked(rows, first)
    leads = np.flatnonzero(first == np.arange(len(first)))
    entity = leads.searchsorted(first)
    pieces: list[list[tuple[int, int]]] = [[] for _ in leads]
    upwards = rows.bottom.argsort(kind="stable")
    for index, batch_index, row in zip(
        *(each[upwards].tolist() for each in (entity, rows.batch_index, rows.row)), strict=True
    ):
        pieces[index].append((batch_index, row))
    by_batch = entity[np.lexsort((rows.row, rows.batch_index))]
    entity_of = np.split(by_batch, np.cumsum([len(each.batch.order) for each in batches])[:-1])
    return Grouping(_stable_numbers(rows.path[leads].tolist()), pieces, entity_of)


def _piece_table(batches: list[Pieces]) -> _PieceTable:
    columns = []
    for index, pieces in enumerate(batches):
        batch, (middle, half) = pieces.batch, pieces.batch.boxes
        count, width = len(batch.order), 2 * half[:, :2].max(axis=1)
        anchor = batch.matrix[:, :2] @ (*(pieces.anchor or (0, 0, 0)), 1)
        columns.append(
            (
                np.full(count, index),
                np.arange(count),
                batch.path,
                *(
                    np.full(count, value)
                    for value in (pieces.tag, pieces.part, pieces.depth, pieces.splits, pieces.loose)
                ),
                to_points(anchor if pieces.anchor else middle[:, :2]),
                to_points(anchor),
                width,
                np.minimum(width, 4 * half[:, 2]),
                middle[:, 2] - half[:, 2],
            )
        )
    order = np.concatenate([pieces.batch.order for pieces in batches]).argsort()
    return _PieceTable(*(np.concatenate(column)[order] for column in zip(*columns, strict=True)))


def _first_by_path(rows: _PieceTable) -> Ints:
    """For each piece, the first piece that is nested in the same instance and clustered with it."""
    first = np.full(len(rows.row), -1)
    for level in range(1, DEEPEST + 1):
        at = np.flatnonzero((first < 0) & (rows.depth + rows.splits <= level))
        if not len(at):
            continue
        at = at[rows.tag[at].argsort(kind="stable")]
        keys = np.column_stack([rows.tag[at], rows.path[at, :level]])
        opens = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
        starts, cluster, middle = np.flatnonzero(opens), opens.cumsum() - 1, rows.middle[at]
        counts = np.bincount(cluster)
        away = np.abs(middle - (np.add.reduceat(middle, starts) / counts)[cluster])
        is_tight = np.add.reduceat(away, starts) / counts <= CLUSTER_SPREAD * np.maximum.reduceat(
            rows.bulk[at], starts
        )
        settled = (is_tight | ~rows.splits[at[starts]] | (level == DEEPEST))[cluster]
        first[at[settled]] = at[starts][cluster][settled]
    return first


def _merge_stacked(rows: _PieceTable, first: Ints) -> Ints:
    """Also merge different meshes that stand on one spot, whatever their paths."""
    leads = np.flatnonzero(first == np.arange(len(first)))
    joins = np.arange(len(first))
    for part in set(rows.part[leads].tolist()):
        alike = leads[rows.part[leads] == part]
        for one, other in _stacked_pairs(rows, alike) if np.ptp(rows.batch_index[alike]) else ():
            joins[other] = one
    least = np.arange(len(first))
    np.minimum.at(least, joins, np.arange(len(first)))
    return least[joins[first]]


def _stacked_pairs(rows: _PieceTable, leads: Ints) -> Iterator[tuple[int, int]]:
    """Yield pairs of a piece and a narrower one that belongs to the same entity."""
    tree, taken = KDTree(len(leads)), set()
    for lead, spot in zip(leads.tolist(), rows.middle[leads].tolist(), strict=True):
        tree.insert((spot.real, spot.imag, 0), lead)
    tree.balance()
    for lead in leads[np.argsort(-rows.width[leads], kind="stable")].tolist():
        if lead in taken:
            continue
        taken.add(lead)
        spot, width = rows.middle[lead], rows.width[lead]
        for _, other, _ in tree.find_range((spot.real, spot.imag, 0), STACK_OFFSET * width):
            if other in taken or rows.batch_index[other] == rows.batch_index[lead]:
                continue
            if rows.tag[other] != rows.tag[lead]:
                belongs = abs(rows.bottom[other] - rows.bottom[lead]) > STACK_OFFSET * width
            else:
                belongs = rows.loose[lead] or abs(rows.anchor[other] - rows.anchor[lead]) <= SAME_SPOT * width
            if belongs:
                taken.add(other)
                yield lead, other


def _stable_numbers(paths: list[list[int]]) -> list[int]:
    """Hash each path to a unique entity number, with linear probing.

    Paths are Blender's persistent ids, so a tree keeps its number when the grass or the density changes.
    """
    wanted = []
    for path in paths:
        number = 0
        for level in path:
            if level not in (0, PAST_THE_END):
                number = (number * HASH_MULTIPLIER + level) % HASH_MODULUS
        wanted.append(number)
    used = set(wanted)
    given: dict[int, None] = {}
    for number in wanted:
        if number in given:
            while number in used:
                number += 1
            used.add(number)
        given[number] = None
    return list(given)
