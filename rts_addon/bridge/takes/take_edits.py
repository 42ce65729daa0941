"""Stores the edits that were made during play in a take, and reads them back.

An order of the kind EDIT holds one or more patches (`level_patch.py`) as JSON: a drag is one order with
a patch for each tick. The JSON holds indices instead of names. They refer to the take's table `edited`, whose
rows point at the object, unit type or rule, so that an edit follows a rename as other orders do.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

from ...core.base.clock import DT, to_ticks
from ...core.base.known_names import label_of
from ...core.editing.level_history import Baseline, EditStep
from ...core.editing.level_patch import PRESENT, Fields, RecordKey, map_references
from ..blender.members import member_id
from ..protocols import EditedRecordProperties, EditStepProperties, OrderProperties, TakeProperties

EDIT = "EDIT"  # the kind of order
PLACEMENTS = "placements"  # the level's section with the world matrix of each piece of scenery
OPEN_GROUND = "terrain"  # and the one with the flat ground of a scene that has no landscape
LONGEST_PAUSE = to_ticks(1)  # between two patches of one drag

Placements = dict[bpy.types.Object, list[tuple[float, Matrix | None]]]  # from each time on; None while absent


@dataclass(frozen=True)
class RecordSource:
    """Identifies what in the file a record was read from. It holds no data-block, so it survives undo."""

    object_uid: int = 0
    member: str = ""  # the number of a scattered entity
    unit_type_uid: int = 0
    rule_uid: int = 0


@dataclass(frozen=True)
class PackedStep:
    """Holds one patch in the form that a take stores, ready to be appended to it."""

    tick: int
    patch: dict[int, Fields]  # by row of the take's table
    baselines: dict[int, Baseline]
    new_rows: list[tuple[RecordKey, RecordSource]]


def pack(
    step: EditStep,
    baselines: dict[RecordKey, Baseline],
    keys: list[RecordKey],
    source_of: Callable[[RecordKey], RecordSource],
) -> PackedStep:
    """Convert a step to its stored form. `keys` names the rows of the take's table, and gets any new ones."""
    row_of = {key: row for row, key in enumerate(keys)}
    known = len(keys)

    def row(section: str, name: str) -> int:
        if (section, name) not in row_of:
            row_of[section, name] = len(keys)
            keys.append((section, name))
        return row_of[section, name]

    patch = {row(*key): map_references(key[0], fields, row) for key, fields in step.patch.items()}
    packed = {row(*key): _map_baseline(key[0], baselines[key], row) for key in step.patch}
    return PackedStep(step.tick, patch, packed, [(key, source_of(key)) for key in keys[known:]])


def append(take: TakeProperties, step: PackedStep) -> None:
    """Add a patch to the take's last order if it continues that edit, or else as a new order."""
    _add_rows(take, step.new_rows)
    for index, baseline in step.baselines.items():
        row = take.edited[index]
        row.baseline = json.dumps(vars(baseline))
        if baseline.removed is not None and row.section in ("units", PLACEMENTS):
            _keep_removed(row)
    order = take.orders[-1] if take.orders else None
    if not (order and _continues(take, order, step)):
        order = take.orders.add()
        order.kind, order.time = EDIT, step.tick * DT
    stored = order.steps.add()
    stored.delay, stored.patch = step.tick - to_ticks(order.time), json.dumps(step.patch)
    order.edited_index, order.subject = _summary(take, step.patch)


def read(
    take: TakeProperties, keys: list[RecordKey]
) -> tuple[dict[RecordKey, Baseline], dict[int, list[EditStep]]]:
    """Return the take's baselines, and its steps by their order's index. `keys` names its table's rows."""

    def name(_section: str, row: int) -> str:
        return keys[row][1]

    baselines = {
        key: _map_baseline(key[0], Baseline(**json.loads(row.baseline)), name)
        for key, row in zip(keys, take.edited, strict=True)
        if row.baseline
    }
    steps = {
        index: [
            EditStep(tick, {keys[row]: map_references(keys[row][0], patch[row], name) for row in patch})
            for tick, patch in _patches(order)
        ]
        for index, order in enumerate(take.orders)
        if order.kind == EDIT
    }
    return baselines, steps


def placements(tracks: dict[str, list[tuple[int, Fields]]], id_by_uid: dict[int, str]) -> Placements:
    """Convert the tracks of the section PLACEMENTS to matrices, for the objects that the file still has."""
    named = ((obj, id_by_uid.get(obj.session_uid)) for obj in bpy.data.objects) if tracks else ()
    return {
        obj: [
            (tick * DT, Matrix(state["matrix"]) if state[PRESENT] else None) for tick, state in tracks[name]
        ]
        for obj, name in named
        if name in tracks
    }


def has_edits(take: TakeProperties) -> bool:
    return any(order.kind == EDIT for order in take.orders)


def forget_unused(take: TakeProperties) -> None:
    """Clear the table of a take that has no edits left, so that it keeps no objects in the file."""
    if not has_edits(take):
        take.edited.clear()


def clamp_edit_times(take: TakeProperties, tick: int) -> None:
    """Move the edits that come after this tick to it."""
    for order in (order for order in take.orders if order.kind == EDIT):
        start = min(to_ticks(order.time), tick)
        order.time = start * DT
        for step in order.steps:
            step.delay = min(step.delay, tick - start)


def removed_names(take: TakeProperties) -> set[str]:
    """Return the names of what the take starts with, but one of its edits has removed from the scene."""
    rows = (row for row in take.edited if row.baseline and json.loads(row.baseline)["removed"] is not None)
    return {name for row in rows for name in (row.name, name_of(row))}


def name_of(row: EditedRecordProperties) -> str:
    """Return the display name of the record in a row of the take's table."""
    if row.obj and row.member:
        return member_id(row.obj.name, row.member)
    block = row.unit_type or row.obj
    return str(block.name) if block else label_of(row.name or row.section)


def _map_baseline(section: str, baseline: Baseline, rename: Callable[[str, Any], Any]) -> Baseline:
    start, scene, removed = (
        None if fields is None else map_references(section, fields, rename)
        for fields in (baseline.start, baseline.scene, baseline.removed)
    )
    return Baseline(start or {}, scene or {}, removed, baseline.index)


def _add_rows(take: TakeProperties, rows: list[tuple[RecordKey, RecordSource]]) -> None:
    if not rows:
        return
    objects = {obj.session_uid: obj for obj in bpy.data.objects}
    unit_types: dict[int, Any] = {tree.session_uid: tree for tree in bpy.data.node_groups}
    for (section, name), source in rows:
        row = take.edited.add()
        row.section = section
        row.name = name
        row.member = source.member
        row.rule_uid = source.rule_uid
        row.obj = objects.get(source.object_uid)
        row.unit_type = unit_types.get(source.unit_type_uid)


def _keep_removed(row: EditedRecordProperties) -> None:
    """Keep a removed object's children in the file too. A unit needs an object even if a script erases it."""
    row.children.clear()
    for child in row.obj.children_recursive if row.obj else ():
        row.children.add().obj = child
    if row.section == "units" and not row.stand_in:
        row.stand_in = bpy.data.objects.new(f"{row.name} (removed)", None)


def _patches(order: OrderProperties) -> Iterator[tuple[int, dict[int, Fields]]]:
    for step in order.steps:
        yield to_ticks(order.time) + step.delay, _parse(step)


def _parse(step: EditStepProperties) -> dict[int, Fields]:
    return {int(row): fields for row, fields in json.loads(step.patch).items()}


def _continues(take: TakeProperties, order: OrderProperties, step: PackedStep) -> bool:
    """Whether a patch goes on with the drag, of a slider or of objects, that this order holds."""
    if order.kind != EDIT or not order.steps:
        return False
    pause = step.tick - to_ticks(order.time) - order.steps[-1].delay
    gesture = _gesture(take, step.patch)
    return 0 <= pause <= LONGEST_PAUSE and gesture == _gesture(take, _parse(order.steps[-1]))


def _gesture(take: TakeProperties, patch: dict[int, Fields]) -> set[tuple[int, str]]:
    """Return the rows and fields that the user touched, less those that follow from moving an object."""
    fields = {(row, field) for row in patch for field in patch[row]}
    return {entry for entry in fields if take.edited[entry[0]].section == PLACEMENTS} or fields


def _summary(take: TakeProperties, patch: dict[int, Fields]) -> tuple[int, str]:
    """Return the row that a patch is mainly about, and a few words on what it does."""
    section = {row: take.edited[row].section for row in patch}
    rows = [row for row in patch if section[row] == PLACEMENTS]
    rows = rows or [row for row in patch if section[row] != OPEN_GROUND] or list(patch)
    fields = patch[rows[0]]
    if PRESENT in fields:
        words = "added" if fields[PRESENT] else "removed"
    elif section[rows[0]] == PLACEMENTS:
        words = "moved"
    else:
        words = ", ".join(
            field.replace("/", " ").replace("_", " ")
            + (f" {value:.4g}" if type(value) in (int, float) else "")
            for field, value in fields.items()
        )
    return rows[0], f"{words}, and {len(rows) - 1:,} more" if len(rows) > 1 else words
