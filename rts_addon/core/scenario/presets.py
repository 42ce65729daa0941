"""Reads and writes presets: versioned JSON files, in a folder for each kind, known by their file names."""

import functools
import json
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.file_io import AnyPath, json_files, read_json, whole_file
from ..base.known_names import find_known
from ..base.problem import Problem
from ..base.schema import decode, encode, refuse_unknown
from ..base.spelling import NameIndex
from ..movement.formations.shapes import FormationType
from .buildings import BuildingType
from .entities import FactoryType, UnitType
from .rules.abilities import Ability
from .rules.job_types import JobType
from .rules.research import Topic, require_tree

FORMAT = 1
# By folder: the key that holds the preset in its file, and what that is.
KINDS: dict[str, tuple[str, Any]] = {
    "unit_types": ("unit_type", UnitType),
    "factories": ("factory", FactoryType),
    "job_types": ("job_type", JobType),
    "abilities": ("ability", Ability),
    "formations": ("formation", FormationType),
    "research": ("research", dict[str, Topic]),
    "building_types": ("building_type", BuildingType),
}

_PACKAGE = Path(__file__).resolve().parents[2]
# Inside the package once it is installed, and beside it in the repository.
SHIPPED = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"


def preset_files(folder: Path, kind: str) -> dict[str, Path]:
    """Return a kind's files by preset name, with composed accents, since macOS may decompose them."""
    return {unicodedata.normalize("NFC", path.stem): path for path in json_files(folder / kind)}


def presets_beside(scenario: AnyPath) -> Path:
    return Path(scenario).parent / "presets"


def misplaced(folder: Path) -> list[Path]:
    """Return the files in a presets folder that are never read, as they are in no kind's subfolder."""
    return [path for path in json_files(folder) + json_files(folder, "*/") if path.parent.name not in KINDS]


@functools.cache
def shipped(kind: str) -> dict[str, Any]:
    """Return the presets of a kind that come with the add-on. The table is shared, so do not change it."""
    return {name: read_preset(path, kind) for name, path in preset_files(SHIPPED, kind).items()}


def load_preset(kind: str, name: str, presets: AnyPath | None = None) -> Any:
    """Return the preset of this name: from the folder `presets` if it is there, or else one that ships."""
    kind = find_known("kind", kind, KINDS, "kind of preset")
    files = preset_files(SHIPPED, kind) | (preset_files(Path(presets), kind) if presets else {})
    return read_preset(files[find_known("name", name, files, "preset")], kind)


def read_preset(path: AnyPath, kind: str) -> Any:
    """Read and validate a preset. A Problem names the file, and the key in it that is at fault."""
    key, record = KINDS[kind]
    try:
        data = read_json(path)
        if not isinstance(data, dict) or key not in data:
            shape = f'It has the form {{"format": {FORMAT}, "{key}": {{...}}}}'
            raise Problem("", f"is not this kind of preset, since it lacks the key {key}", shape)
        if (version := decode(int, data.get("format"), "format")) > FORMAT:
            raise Problem("format", f"{version} is newer than this version reads", "Update RTS Preview")
        refuse_unknown(data, ("format", key), "")
        preset = decode(record, data[key], key)
        if kind == "research":
            preset = _with_linked_children(preset)
            require_tree(preset)
    except Problem as problem:
        within = f"{problem.subject}: " if problem.subject not in ("", str(path)) else ""
        raise Problem(str(path), within + problem.fault, problem.remedy) from None
    return preset


def _with_linked_children(topics: dict[str, Topic]) -> dict[str, Topic]:
    resolve = NameIndex(topics).resolve
    return {name: replace(each, children=tuple(map(resolve, each.children))) for name, each in topics.items()}


def write_preset(path: AnyPath, kind: str, preset: Any) -> None:
    data = {"format": FORMAT, KINDS[kind][0]: encode(preset)}
    with whole_file(path) as file:
        file.write(json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n")
