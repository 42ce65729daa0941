"""Real rigs, maps and measuring tools, which are kept outside the project."""

import functools
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

SETTING = "RTS_PREVIEW_DATA"


def data_folder() -> Path:
    folder = Path(os.environ.get(SETTING, ""))
    if not ((folder / "data").is_dir() and (folder / "tools").is_dir()):
        sys.exit(f"Set {SETTING} to the folder that holds data/ and tools/.")
    return folder


@functools.cache
def tool(name: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, data_folder() / "tools" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
