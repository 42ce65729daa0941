"""Finds, writes and removes preset files: the shipped ones, and the user's in Blender's presets folder."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...core.base.file_io import free_name, whole_file
from ...core.base.known_names import find_known, suggest
from ...core.base.problem import Problem
from ...core.base.schema import decode, encode
from ...core.base.spelling import NameIndex, tidy
from ...core.scenario.presets import KINDS, SHIPPED, preset_files, read_preset, write_preset
from .rule_names import key_of, same_rule

SUBDIR = "rts_preview"  # among Blender's presets
_NOT_IN_FILE_NAMES = r'[\\/:*?"<>|\x00-\x1f]'


def user_folder() -> Path:
    """Return the folder of the user's presets, which survives uninstalling the extension."""
    return Path(bpy.utils.user_resource("SCRIPTS", path=f"presets/{SUBDIR}"))


def files(kind: str) -> dict[str, Path]:
    """Return the preset files by name. The user's own hide the shipped ones of the same name."""
    return preset_files(SHIPPED, kind) | preset_files(user_folder(), kind)


def file_named(kind: str, name: str) -> Path:
    """The file of the preset that a name means, in any spelling. The user's own come first."""
    own = preset_files(user_folder(), kind)
    found = own if NameIndex(own).matches(name) else files(kind)
    if not NameIndex(found).matches(name):
        raise Problem("", f"There is no such preset as {name!r}", suggest(key_of(name), found))
    return found[find_known("", name, found, "preset")]


def own_file(kind: str, name: str) -> Path | None:
    """The user's preset that saving under this name would replace."""
    own, stem = preset_files(user_folder(), kind), file_stem(name)
    return own.get(stem) or next((path for each, path in own.items() if same_rule(each, stem)), None)


def remove(kind: str, name: str) -> None:
    path = file_named(kind, name)
    if not path.is_relative_to(user_folder()):
        raise Problem(name, "ships with RTS Preview", "Only your own presets can be removed")
    try:
        path.unlink()
    except OSError as error:
        raise Problem(str(path), f"cannot be removed ({error.strerror})") from None


def is_file_name(key: str) -> bool:
    return not re.search(_NOT_IN_FILE_NAMES, key) and not key.startswith(".")


def write(kind: str, stem: str, preset: Any) -> Path:
    """Write a preset. Undo cannot restore one that it replaces, so that is kept as NAME.json1 and so on."""
    path = own_file(kind, stem) or user_folder() / kind / f"{stem}.json"
    decode(KINDS[kind][1], encode(preset), KINDS[kind][0])  # what could not be read again is not written
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Problem(str(path.parent), f"cannot be made ({error.strerror})") from None
    if path.is_file() and not holds(path, kind, preset):
        backup = free_name(lambda number: path.with_name(f"{path.name}{number}"))
        with whole_file(backup) as file:
            file.write(path.read_bytes())
    write_preset(path, kind, preset)
    return path


def holds(path: Path, kind: str, preset: Any) -> bool:
    """Whether the file already holds this preset."""
    with suppress(Problem):
        return bool(unlabelled(read_preset(path, kind)) == unlabelled(preset))
    return False


def unlabelled(record: Any) -> Any:
    """A rule without its label, since a preset is named by its file."""
    return replace(record, label="") if hasattr(record, "label") else record


def file_stem(name: str) -> str:
    if not (stem := re.sub(_NOT_IN_FILE_NAMES, "_", key_of(tidy(name))).strip(".")):
        raise Problem("", "The preset has no name", "Type one")
    return stem
