"""A real Blender on a virtual screen, with the built zip installed in a profile of its own."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from build import ROOT, build
from scripts.find_blender import SETTING, find_blender
from tests.shared_data import missing


@dataclass(frozen=True)
class Screen:
    display: str
    pixels: Path  # Xvfb keeps the picture in this file


@pytest.fixture(scope="session")
def blender():
    return find_blender() or missing(f"needs Blender 4.2 or later: put it on PATH or set {SETTING}")


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def screen(tmp_path_factory):
    if not shutil.which("Xvfb"):
        missing("needs Xvfb, which Debian has in the package xvfb")
    folder = tmp_path_factory.mktemp("screen")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24", "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield Screen(":" + server.stdout.readline().strip(), folder / "Xvfb_screen0")
        server.terminate()


@pytest.fixture
def environment(screen, tmp_path, tmp_path_factory):
    for name in ("profile", "temp"):
        (tmp_path / name).mkdir()
    shots = ROOT / "out" / "screenshots"
    shots.mkdir(parents=True, exist_ok=True)
    variables = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
    return variables | {
        "DISPLAY": screen.display,
        "BLENDER_USER_RESOURCES": str(tmp_path / "profile"),
        "TMPDIR": str(tmp_path / "temp"),
        # Versions of Mesa resize the usual cache's index under each other, which ends in a bus error.
        "MESA_SHADER_CACHE_DIR": str(tmp_path_factory.getbasetemp() / "shaders"),
        "PLAY_PIXELS": str(screen.pixels),
        "PLAY_SHOTS": str(shots),
    }
