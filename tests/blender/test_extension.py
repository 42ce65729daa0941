import gc
import subprocess
import sys
import weakref
import zipfile
from pathlib import Path

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan

from tests.registered import check_registration
from tests.snapshot import handlers

MODULE = "bl_ext.user_default.rts_preview"


def test_blenders_own_validation_accepts_the_zip(archive):
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli" / "blender_ext.py"
    done = subprocess.run([sys.executable, validator, "validate", archive], capture_output=True, text=True)
    assert done.returncode == 0 and "Success" in done.stdout, done.stdout


def test_what_runs_is_the_installed_zip(archive):
    installed = Path(sys.modules[MODULE].__file__)
    assert installed.parent.name == "rts_preview"
    assert installed.read_bytes() == zipfile.ZipFile(archive).read("__init__.py")


def own_handlers():
    functions = (function for name in handlers() for function in getattr(bpy.app.handlers, name))
    return [function for function in functions if function.__module__.startswith(MODULE)]


def test_disabling_takes_everything_away_and_enabling_brings_it_back():
    enabled, own = handlers(), len(own_handlers())
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.types.Object, "rts") and not hasattr(bpy.types, "RTS_PT_main")
    assert own and not own_handlers()
    assert sum(handlers().values()) == sum(enabled.values()) - own
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert handlers() == enabled
    assert bpy.ops.rts.add_demo() == {"FINISHED"}


@pytest.mark.parametrize("how", ["open another file", "disable"])
def test_what_was_measured_of_a_level_is_let_go(how):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=101, y_subdivisions=101, size=50)
    bpy.ops.rts.tag(role="LANDSCAPE")
    scan = SceneScan.now(bpy.context.scene, bpy.context.view_layer)
    kept = [
        weakref.ref(scan.terrain()[1]),
        weakref.ref(scan.static_geometry.placed(bpy.context.object)[0][0]),
    ]
    del scan
    gc.collect()
    assert all(each() for each in kept)
    if how == "disable":
        bpy.ops.preferences.addon_disable(module=MODULE)
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
    gc.collect()
    assert not any(each() for each in kept)


@pytest.mark.parametrize("name", dir(bpy.ops.rts))
def test_every_operator_has_a_tooltip(name):
    assert len(getattr(bpy.ops.rts, name).get_rna_type().description) > 20


def test_every_declared_property_is_registered_and_every_label_has_our_translation_context():
    check_registration()
