"""Finds an installed Blender that can run the extension."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .environments import SetUpError

SETTING = "RTS_PREVIEW_BLENDER"
OLDEST = (4, 2)


def find_blender() -> str | None:
    """The one that the setting names, or else the first on PATH or in the usual places that is new enough."""
    if chosen := os.environ.get(SETTING):
        if _version(chosen) < OLDEST:
            raise SetUpError(f"{SETTING} is {chosen}, which does not run as Blender 4.2 or later.")
        return chosen
    return next((path for path in _candidates() if _version(path) >= OLDEST), None)


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _candidates() -> Iterator[str]:
    yield from filter(None, [shutil.which("blender")])
    home, programs = Path.home(), Path(os.environ.get("PROGRAMFILES", "/"))
    steam = "Steam/steamapps/common/Blender"
    for folder, pattern in (
        (Path("/Applications"), "Blender*.app/Contents/MacOS/Blender"),
        (home / "Applications", "Blender*.app/Contents/MacOS/Blender"),
        (programs, "Blender Foundation/Blender*/blender.exe"),
        (programs.parent, f"Program Files (x86)/{steam}/blender.exe"),
        (Path("/opt"), "blender*/blender"),
        (home, "blender*/blender"),
        (home / ".local/share", f"{steam}/blender"),
        (Path("/snap/bin"), "blender"),
    ):
        yield from map(str, sorted(folder.glob(pattern), reverse=True))


def _version(program: str) -> tuple[int, ...]:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=120).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.search(r"Blender (\d+)\.(\d+)", said)
    return tuple(map(int, found.groups())) if found else ()
