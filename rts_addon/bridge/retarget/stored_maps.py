"""Keeps bone maps: on the unit type, where they can be edited, and in the user's preset files."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...core.base.file_io import free_name, read_json, whole_file
from ...core.base.known_names import suggest
from ...core.base.problem import Problem
from ..protocols import BoneMapProperties, UnitTypeProperties
from ..storage.preset_files import file_stem, user_folder
from .bone_map import ROLES, propose
from .skeleton import BonePair, Skeleton

FOLDER = "bone_maps"


def map_for(
    unit_type: UnitTypeProperties, label: str, source: Skeleton, target: Skeleton
) -> BoneMapProperties:
    """Return the unit type's map from this skeleton. A new one is a preset that fits, or else a proposal."""
    bones = "\n".join(sorted(source.names))
    for stored in unit_type.bone_maps:
        if stored.source_bones == bones:
            return stored
    stored = unit_type.bone_maps.add()
    stored.name, stored.source_bones = label, bones
    fitting = (rows for rows in _readable_presets() if fits(rows, source.names, target.names))
    preset = next(fitting, [])
    store_rows(stored, preset or propose(source, target))
    unit_type.bone_map_index = len(unit_type.bone_maps) - 1
    return stored


def rows_of(stored: BoneMapProperties) -> list[BonePair]:
    return [BonePair(row.role, row.source, row.target) for row in stored.rows]


def store_rows(stored: BoneMapProperties, rows: Sequence[BonePair]) -> None:
    stored.rows.clear()
    for row in rows:
        entry = stored.rows.add()
        entry.role, entry.source, entry.target = row


def fits(rows: Sequence[BonePair], sources: Sequence[str], targets: Sequence[str]) -> bool:
    filled = [row for row in rows if row.source and row.target]
    return bool(filled) and all(row.source in sources and row.target in targets for row in filled)


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((user_folder() / FOLDER).glob("*.json"))}


def preset_named(name: str) -> Path:
    if not (path := presets().get(name) or presets().get(file_stem(name))):
        raise Problem("", f"There is no such bone map as {name!r}", suggest(name, presets()))
    return path


def read_preset(path: Path) -> list[BonePair]:
    content = read_json(path)
    rows = content.get("bones") if isinstance(content, dict) else None
    if not isinstance(rows, list) or not all(map(_is_a_row, rows)):
        raise Problem(str(path), "is no bone map", "It needs a list `bones` of role, source and target")
    return [BonePair(**row) for row in rows]


def write_preset(name: str, rows: Sequence[BonePair]) -> Path:
    """Write a preset. Undo cannot restore one that it replaces, so that is kept as NAME.json1 and so on."""
    path = user_folder() / FOLDER / f"{file_stem(name)}.json"
    content = json.dumps({"bones": [row._asdict() for row in rows]}, indent=1).encode()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and path.read_bytes() != content:
            free_name(lambda number: path.with_name(f"{path.name}{number}")).write_bytes(path.read_bytes())
    except OSError as error:
        raise Problem(str(path), f"cannot be written ({error.strerror})") from None
    with whole_file(path) as file:
        file.write(content)
    return path


def _is_a_row(row: object) -> bool:
    if not isinstance(row, dict) or set(row) != set(BonePair._fields):
        return False
    return all(isinstance(value, str) for value in row.values()) and row["role"] in ("", *ROLES)


def _readable_presets() -> Iterator[list[BonePair]]:
    for path in presets().values():
        with suppress(Problem):  # choosing it by hand names its fault
            yield read_preset(path)
