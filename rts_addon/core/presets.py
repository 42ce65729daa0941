"""The unit types that ship with the package, which a scenario can use by name."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .pieces import UnitType
from .schema import decode


@dataclass(frozen=True)
class _Preset:
    format: Literal[1]
    unit_type: UnitType


@functools.cache
def unit_type_presets() -> dict[str, UnitType]:
    package = Path(__file__).resolve().parents[1]
    # Inside the package once it is installed, and beside it in the repository.
    folder = package / "presets" if (package / "presets").is_dir() else package.parent / "presets"
    files = sorted((folder / "unit_types").glob("*.json"))
    return {path.stem: decode(_Preset, json.loads(path.read_bytes()), path.name).unit_type for path in files}
