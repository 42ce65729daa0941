"""A technical artist's afternoon, as in docs/guide-technical-artist.md."""

import os
from pathlib import Path

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.ui.bake.operators import RunningBake

from tests import artist_level
from tests.snapshot import differences, snapshot

TREE, MINE = "tree_single_A", "building_mine_blue"


def build_level(user):
    """With a twentieth of the benchmark's grass, since the window is drawn in software."""
    data = Path(os.environ["PLAY_DATA"]).parent
    with user.in_viewport():
        bpy.data.batch_remove([bpy.data.objects["Cube"]])
        artist_level.knights(data, 12)
        artist_level.dress(data, artist_level.landscape(), grass=5000)
        artist_level.prop(data, MINE, (2.6, 1.2))
    user.area.spaces.active.shading.color_type = "TEXTURE"
    yield from user.look_at((1, 1, 0), 13)
    yield from user.open_sidebar()


def choose(user, name):
    layer = user.window.view_layer
    for obj in layer.objects:
        obj.select_set(obj.name == name)
    layer.objects.active = bpy.data.objects[name]
    yield from user.wait()


def tag(user):
    yield from user.shot("artist-1-untagged")
    with user.in_viewport():
        bpy.ops.rts.set_up_scene("INVOKE_DEFAULT", True)
    yield from user.shot("artist-2-set-up")
    yield from user.key("RET", (640, 400))
    objects = bpy.data.objects
    assert [objects[name].rts.role for name in ("Terrain", TREE, "Grass")] == ["LANDSCAPE", "FACTORY", "NONE"]
    objects[TREE].rts.leaves, objects[TREE].rts.amount = objects["tree_single_A_cut"], 5
    yield from choose(user, "Terrain")
    yield from user.shot("artist-3-tagged")


def tune(user):
    knights = list(user.world.units.ids)
    yield from user.box(knights)
    assert user.selected == set(knights)
    yield from user.open_panel("Movement")
    user.window.scene.rts.movement.separation_distance = 1.5
    yield from user.fill_in("formation_spacing", "2")
    yield from user.key("F")
    yield from user.click(user.pixel((0, -2, 0)), "RIGHTMOUSE")
    yield from hurry(user, 120)
    assert user.world.movement.settings.formation_spacing == 2
    yield from user.shot("artist-4-tuned")


def hurry(user, ticks):
    yield from user.operate(bpy.ops.rts.step, ticks=ticks)


def click_the_mine_through_a_tree(user):
    mine = bpy.data.objects[MINE].location
    trees = [each for each in user.world.scenario.factories if each.job == "chop_wood"]
    tree = min(trees, key=lambda each: np.hypot(each.position[0] - mine.x - 2, each.position[1] - mine.y))
    view = user.area.spaces.active.region_3d
    crown = user.world.on_ground(np.array([tree.position]))[0] + (0, 0, 0.6)
    view.view_location, view.view_distance = crown, 7
    view.view_rotation = (view.view_location - mine - type(mine)((0, 0, 0.3))).to_track_quat("Z", "Y")
    user.window.scene.rts.overlays.click = True
    yield from user.wait()
    yield from user.click(user.pixel(crown), "RIGHTMOUSE")
    yield from user.open_panel("Click Inspector")
    yield from user.shot("artist-5-why")
    trace = user.running.trace
    assert trace.outcome.startswith("Right click: Chop Wood at Terrain#")
    assert [found for found in trace.findings if found.hit.id == MINE and "is nearer" in found.why]
    yield from user.look_at(crown, 7)
    walk = np.hypot(*(user.world.units.position - tree.position).T).min() / user.world.units.speed[0]
    yield from hurry(user, round(30 * walk) + 240)
    assert user.preview.props.out_of_sight
    yield from user.shot("artist-6-felled")


def render(user):
    with user.in_viewport():
        bpy.ops.rts.bake("INVOKE_DEFAULT", True)
    while RunningBake.current:
        yield
    take = user.window.scene.rts.takes[0]
    yield from user.operate(bpy.ops.rts.show_scene, uid=take.baked_scene.session_uid)
    scene = user.window.scene
    scene.frame_set(scene.frame_end)
    yield from user.shot("artist-7-baked")
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 40
    scene.display.render_aa, scene.display.shading.color_type = "OFF", "TEXTURE"
    scene.render.filepath = f"{os.environ['PLAY_SHOTS']}/artist-8-render.png"
    assert bpy.ops.render.render(write_still=True, scene=scene.name) == {"FINISHED"}


def play_a_scattered_level_from_set_up_to_a_render(user):
    yield from build_level(user)
    yield from tag(user)
    authored = snapshot()
    with user.in_viewport():
        bpy.ops.rts.play("EXEC_DEFAULT", True)
    yield from user.wait()
    assert 1900 < sum(each.job == "chop_wood" for each in user.world.scenario.factories) < 2100
    yield from tune(user)
    yield from click_the_mine_through_a_tree(user)
    yield from user.key("ESC")
    assert not differences(authored)
    yield from render(user)
