"""Run by Blender without a window: the same scenes play and bake alike in English and in Japanese.

Blender translates the names of new data, such as sockets, nodes, view layers and NLA tracks. Each scene here
makes the add-on create or look up some of those.
"""

import sys
from pathlib import Path

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.armies import pose_cache
from bl_ext.user_default.rts_preview.bridge.blender.default_names import default_names, is_default_track_name
from bl_ext.user_default.rts_preview.core import Target

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.blender.support import drawn  # noqa: E402
from tests.blender.support.making import action, add_move, bone, box, fill, ground, play, rig, tag  # noqa: E402
from tests.blender.support.scattering import by_nodes, library, points  # noqa: E402


def army():
    ground()
    action("Walk", {bone("arm", "location", 2): [(0, 0), (12, 1), (24, 0)]})
    unit = tag("UNIT", rig())
    bpy.ops.rts.spawn(count=12)
    add_move(unit, (0, -20))
    fill(bpy.context.scene.rts.detail, mode="INSTANCES")
    preview = play(30)
    assert preview.proxies.batches
    return preview


def felled_tree():
    ground()
    tag("UNIT", box("Worker", 2, 0))
    tag("STORE", box("Hut", -5))
    fill((tree := box("Pine")).rts, role="FACTORY", job="CHOP_WOOD", amount=1)
    by_nodes(points("Forest", [(4, 0), (8, 0)]), library("Trees", tree).objects[0])
    preview = play()
    preview.give(Target(("Worker",), (first := preview.world.scenario.factories[0].id)))
    while not preview.world.sites.factories[first].finished:
        assert preview.world.time < 60
        bpy.ops.rts.step(ticks=30)
    return preview


def demo():
    bpy.ops.rts.add_demo()
    return play(10)


def imported():
    bpy.ops.rts.import_scenario(filepath=str(ROOT / "tests/core/samples/format_1.json"))
    return play(10)


def outcome(scene_in_play, language):
    """The state hash, and the vertices that are drawn in play and at the end of the bake."""
    bpy.ops.wm.read_homefile(use_empty=True)
    pose_cache.cache.clear()
    fill(bpy.context.preferences.view, language=language, use_translate_new_dataname=True)
    world = scene_in_play().world
    state, seconds, played = world.state_hash(), world.time, vertices()
    bpy.ops.rts.stop()
    assert bpy.ops.rts.bake(seconds=seconds) == {"FINISHED"}
    settings = bpy.context.scene.rts
    bpy.context.window.scene = baked = settings.takes[settings.take_index].baked_scene
    baked.frame_set(baked.frame_end)
    return state, played, vertices()


def vertices():
    return np.sort(np.concatenate([shape for _, shape in drawn.meshes()]), axis=0)


for scene_in_play in (army, felled_tree, demo, imported):
    for one, other in zip(outcome(scene_in_play, "en_US"), outcome(scene_in_play, "ja_JP"), strict=True):
        assert np.array_equal(one, other), scene_in_play.__name__
bpy.ops.object.armature_add()
assert not bpy.context.object.name.isascii(), "this Blender has no translations"
assert bpy.context.object.name in default_names("Armature")
assert is_default_track_name(bpy.context.object.animation_data_create().nla_tracks.new().name)
print("ALIKE")
