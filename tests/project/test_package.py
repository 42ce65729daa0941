"""The extension zip and the wheel that are built from the source."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from build import ROOT, build
from scripts.environments import SetUpError, advice_for
from scripts.find_blender import SETTING, find_blender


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
