"""Runs each play in plays/ in a Blender of its own. Screenshots are left in out/screenshots."""

import re
import subprocess
from pathlib import Path

import pytest

from build import ROOT
from tests.shared_data import shared_file

HERE = Path(__file__).parent
LINES_BEFORE_A_FAILURE = 40
PLAYS = [
    (path.relative_to(HERE / "plays").with_suffix("").as_posix(), name)
    for path in sorted((HERE / "plays").rglob("*.py"))
    for name in re.findall(r"^def (play_\w+)", path.read_text(), re.MULTILINE)
]


@pytest.mark.parametrize(("module", "name"), PLAYS)
def test_in_the_window(module, name, blender, archive, environment):
    if "PLAY_DATA" in (HERE / "plays" / f"{module}.py").read_text():
        environment["PLAY_DATA"] = str(shared_file("data"))
    size = ("800", "500") if module == "soak" else ("1280", "800")  # its many frames have to be cheap
    window = ["--window-geometry", "0", "0", *size, "--enable-event-simulate"]
    window += ["--gpu-backend", environment.setdefault("RTS_PREVIEW_GPU", "opengl")]
    command = [blender, *window, "--python", HERE / "director.py", "--", archive, module, name]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(command, env=environment, cwd=ROOT, timeout=1200, **output)
    said = done.stdout
    expected = re.search(r"^PLAY PASSED with (\d+) tracebacks$", said, re.MULTILINE)
    if not expected or said.count("Traceback") != int(expected[1]) or done.returncode:
        before, found, after = said.partition("Traceback")
        lead_up = "\n".join(before.splitlines()[-LINES_BEFORE_A_FAILURE:])
        pytest.fail(f"Blender's exit status was {done.returncode}:\n{lead_up}\n{found}{after}", pytrace=False)


def in_background(blender, archive, environment, *script):
    """Install the zip from the command line, run a script under `blender -b`, and return what it printed."""
    del environment["DISPLAY"]
    install = ["--command", "extension", "install-file", "--repo", "user_default", "--enable", archive]
    for arguments in (install, ["-b", "--python-exit-code", "1", *script]):
        done = subprocess.run(
            [blender, *arguments], env=environment, cwd=ROOT, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout


def test_it_starts_enabled_and_bakes_under_blender_b(blender, archive, environment):
    bake = (
        "import bpy; rts = bpy.ops.rts; rts.add_demo(); rts.play(); rts.step(ticks=5); rts.bake(seconds=2);"
        "print('BAKED', sum('rts_unit' in obj for obj in bpy.context.scene.objects))"
    )
    assert "BAKED 23" in in_background(blender, archive, environment, "--python-expr", bake)


def test_scenes_play_and_bake_alike_in_any_language(blender, archive, environment):
    assert "ALIKE" in in_background(blender, archive, environment, "--python", HERE / "any_language.py")


def test_blenders_own_validation_accepts_the_zip(blender, archive, environment):
    command = [blender, "--command", "extension", "validate", archive]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Success" in done.stdout
