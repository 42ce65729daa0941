"""The real bpy, with the built zip installed in a profile of its own. Tests import the installed copy."""

import os
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from build import build

_status = []
MODULE = "bl_ext.user_default.rts_preview"

if not find_spec("bpy") and not os.environ.get("CI"):
    pytest.skip("needs the bpy wheel: run `python run.py test`", allow_module_level=True)

PROFILE = os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="rts-profile-")

import bpy  # noqa: E402  (it reads the variable above)

ARCHIVE = build(Path(PROFILE) / "dist")
bpy.ops.extensions.package_install_files(filepath=str(ARCHIVE), repo="user_default", enable_on_install=True)


@pytest.fixture(autouse=True)
def empty_file(capfd):
    bpy.ops.wm.read_homefile(use_empty=True)
    yield
    if MODULE not in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_enable(module=MODULE)
    bpy.ops.rts.stop()
    assert "Traceback" not in "".join(capfd.readouterr())  # Blender prints and swallows a handler's error


@pytest.fixture
def archive():
    return ARCHIVE


def pytest_sessionfinish(exitstatus):
    _status[:] = [int(exitstatus)]


def pytest_unconfigure():
    bpy.ops.preferences.addon_disable(module=MODULE)
    shutil.rmtree(PROFILE, ignore_errors=True)
    # The 4.2 wheel crashes at exit after any glTF export, with or without this add-on.
    if bpy.app.version < (4, 3) and "io_scene_gltf2.blender.exp" in sys.modules and _status:
        sys.stdout.flush()
        os._exit(_status[0])
