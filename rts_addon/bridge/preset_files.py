"""Where presets are kept."""

import re
from pathlib import Path
from typing import Any

import bpy

from ..core.presets import KINDS, SHIPPED, preset_files, write_preset
from ..core.problem import Problem
from ..core.schema import decode, encode, suggest
from .naming import key_of

SUBDIR = "rts_preview"  # among Blender's presets
_NOT_IN_FILE_NAMES = r'[\\/:*?"<>|\x00-\x1f]'


def user_folder() -> Path:
    """It outlives the extension."""
    return Path(bpy.utils.user_resource("SCRIPTS", path=f"presets/{SUBDIR}"))


def files(kind: str) -> dict[str, Path]:
    """By name. The user's own hide the shipped ones of the same name."""
    return preset_files(SHIPPED, kind) | preset_files(user_folder(), kind)


def file_named(kind: str, name: str) -> Path:
    found = {key_of(stem): path for stem, path in files(kind).items()}
    if key_of(name) not in found:
        raise Problem("", f"There is no such preset as {name!r}", suggest(key_of(name), found))
    return found[key_of(name)]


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
    path = user_folder() / kind / f"{stem}.json"
    decode(KINDS[kind][1], encode(preset), KINDS[kind][0])  # what could not be read again is not written
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Problem(str(path.parent), f"cannot be made ({error.strerror})") from None
    write_preset(path, kind, preset)
    return path


def file_stem(name: str) -> str:
    if not (stem := re.sub(_NOT_IN_FILE_NAMES, "_", key_of(name)).strip(".")):
        raise Problem("", "The preset has no name", "Type one")
    return stem
