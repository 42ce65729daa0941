"""The zip for Blender's extensions platform, installed in a Blender of its own."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from build import build

PLAY = """
import sys, bpy
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
bpy.ops.mesh.primitive_plane_add(size=30)
bpy.ops.rts.tag(role="LANDSCAPE")
bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 0.5))
bpy.ops.rts.tag(role="UNIT")
assert bpy.ops.rts.play() == {"FINISHED"}
assert bpy.ops.rts.command(text="select everyone") == {"FINISHED"}
bpy.ops.rts.stop()
module = "bl_ext.user_default.rts_preview"
preferences = bpy.context.preferences.addons[module].preferences
assert hasattr(preferences, "gaze") and not hasattr(preferences, "voice")
assert "listen" not in dir(bpy.ops.rts) and not hasattr(preferences.bindings, "listen")
bpy.ops.preferences.addon_disable(module=module)
"""


def test_it_asks_only_for_files_and_has_no_means_to_start_a_program_or_go_online(tmp_path):
    archive = zipfile.ZipFile(build(tmp_path, listing=True))
    assert list(tomllib.loads(archive.read("blender_manifest.toml").decode())["permissions"]) == ["files"]
    banned = re.compile(rb"subprocess|os\.(system|spawn|exec|startfile)|urllib|import socket|sys\.path\b")
    assert [name for name in archive.namelist() if banned.search(archive.read(name))] == []


def test_it_is_valid_and_plays_without_voice(tmp_path):
    archive = build(tmp_path, listing=True)
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli" / "blender_ext.py"
    done = subprocess.run([sys.executable, validator, "validate", archive], capture_output=True, text=True)
    assert done.returncode == 0 and "Success" in done.stdout, done.stdout
    variables = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    (tmp_path / "profile").mkdir()
    command = [sys.executable, "-c", PLAY, archive]
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode == 0 and "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
