"""A 4.x file that Blender 5 saves holds no second, outdated copy of the add-on's settings."""

import bpy
import pytest

from tests.blender.support.making import select
from tests.samples import BLEND_SAMPLES

SAMPLE = str(BLEND_SAMPLES / "village.blend")  # saved by Blender 4

pytestmark = pytest.mark.skipif(bpy.app.version < (5, 0, 0), reason="only Blender 5 makes the copy")


def append_everything(path):
    """Appending runs no load handler, so it shows what the file holds."""
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path) as (found, wanted):
        wanted.scenes = found.scenes
    bpy.context.window.scene = wanted.scenes[0]


def stale():
    blocks = *bpy.data.objects, *bpy.data.collections, *bpy.data.scenes
    types = [tree for tree in bpy.data.node_groups if tree.bl_idname == "RTSUnitType"]
    return [block for block in blocks if "rts" in block] + [tree for tree in types if tree.keys()]


def units():
    return {obj.name: obj.rts.unit_type.speed for obj in bpy.data.objects if obj.rts.role == "UNIT"}


def test_opening_drops_the_copy_and_keeps_the_settings():
    append_everything(SAMPLE)
    before = units()
    assert before and stale()
    bpy.ops.wm.open_mainfile(filepath=SAMPLE)
    assert not stale() and units() == before


def test_saving_drops_it_from_what_was_appended_duplicated_and_baked(tmp_path):
    append_everything(SAMPLE)
    select(bpy.data.objects["Worker"])
    bpy.ops.object.duplicate()
    bpy.ops.rts.bake(seconds=0.2)
    del bpy.data.objects["Worker"]["rts"]
    bpy.data.objects["Worker"]["rts"] = "the user's own"
    before = units()
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "saved.blend")))
    append_everything(path)
    assert stale() == [bpy.data.objects["Worker"]] and units() == before
