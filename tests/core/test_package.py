"""The shape of the tree, and of what is built from it."""

import ast
import json
import os
import subprocess
import sys
import zipfile

import pytest

from build import PACKAGE, ROOT, build
from scripts.environments import SetUpError, advice_for
from scripts.find_blender import SETTING, find_blender

BLENDER = {"bpy", "bpy_extras", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "bl_ui", "bl_operators"}
VOICE = {"av", "ctranslate2", "faster_whisper", "huggingface_hub", "safetensors", "sounddevice", "tokenizers"}
LAYERS = {
    "core": ({"core"}, {"numpy"}),
    "cli": ({"cli", "core"}, {"numpy", *VOICE}),
    "bridge": ({"bridge", "core"}, {"numpy", *BLENDER}),
    "ui": ({"ui", "bridge", "core"}, {"numpy", *BLENDER}),
}
BANNED = {"threading", "pickle", "multiprocessing"}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_are_relative_and_point_one_way(layer):
    inside, outside = LAYERS[layer]
    outside = (outside | sys.stdlib_module_names) - BANNED
    for path in (PACKAGE / layer).rglob("*.py"):
        folders = path.relative_to(PACKAGE).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                target = [*folders[: len(folders) - node.level + 1], *(node.module or "").split(".")]
                assert target[0] in inside, path
            elif isinstance(node, ast.ImportFrom | ast.Import):
                names = (
                    [node.module]
                    if isinstance(node, ast.ImportFrom)
                    else [alias.name for alias in node.names]
                )
                assert {name.split(".")[0] for name in names} <= outside, path
            elif isinstance(node, ast.Name):
                assert node.id not in ("eval", "exec"), path


def test_the_zip_is_reproducible_and_leaves_the_command_out(tmp_path):
    first = build(tmp_path / "first")
    command = [
        sys.executable,
        "-S",
        "-c",
        "import build, pathlib, sys; build.build(pathlib.Path(sys.argv[1]))",
        tmp_path,
    ]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "TZ": "Asia/Tokyo"}, check=True)
    assert first.read_bytes() == (tmp_path / first.name).read_bytes()
    archive = zipfile.ZipFile(first)
    assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert {"__init__.py", "blender_manifest.toml", "presets/unit_types/worker.json"} <= set(
        archive.namelist()
    )
    assert not [name for name in archive.namelist() if name.startswith("cli/") or name.endswith(".pyc")]


def test_the_wheel_needs_only_numpy_and_runs_a_scenario_with_a_preset(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    (info,) = tmp_path.glob("*.dist-info")
    required = [
        line
        for line in (info / "METADATA").read_text("utf-8").splitlines()
        if line.startswith("Requires-Dist") and "extra ==" not in line
    ]
    assert required == ["Requires-Dist: numpy>=1.24"]
    assert "rts = rts_addon.cli.main:main" in (info / "entry_points.txt").read_text()
    command = [
        sys.executable,
        "-m",
        "rts_addon.cli",
        "run",
        ROOT / "tests/core/samples/format_1.json",
        "--ticks",
        "3",
    ]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path))["ticks"] == 3


def test_missing_libraries_are_named_with_the_line_that_installs_them():
    advice = advice_for(["libSM.so.6", "libxkbcommon.so.0", "libodd.so.1"])
    assert "libodd.so.1" in advice and "apt-get install libsm6 libxkbcommon0" in advice


def test_a_setting_that_names_no_blender_is_refused(monkeypatch):
    monkeypatch.setenv(SETTING, sys.executable)
    with pytest.raises(SetUpError, match=SETTING):
        find_blender()
