"""These tests export from the real bpy, set up as for tests/blender, and run the real Godot on the result."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.blender.conftest import empty_file, pytest_sessionfinish, pytest_unconfigure  # noqa: F401

SETTING = "RTS_PREVIEW_GODOT"


@pytest.fixture
def godot(tmp_path):
    """A function that runs one of the scripts here in the project at `tmp_path`, and returns its answer."""
    program = os.environ.get(SETTING) or shutil.which("godot")
    if not program:
        pytest.skip(f"needs Godot 4.6: put it on PATH, or set {SETTING}")

    def run(*arguments):
        command = [program, "--headless", "--path", str(tmp_path), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300)
        said = done.stdout + done.stderr
        assert not done.returncode and not re.search("ERROR|WARNING", said), said[-3000:]

    def ask(script, question):
        if not (tmp_path / ".godot").exists():
            run("--import")
        shutil.copy(Path(__file__).with_name(script), tmp_path)
        (tmp_path / "question.json").write_text(json.dumps(question), "utf-8")
        run("--fixed-fps", "60", "--script", script)
        return json.loads((tmp_path / "answer.json").read_text("utf-8"))

    return ask
