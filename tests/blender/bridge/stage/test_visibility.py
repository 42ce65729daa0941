"""A render during play shows each unit once, and Local View changes nothing in the game."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from mathutils import Vector

from tests.blender.support.making import (
    baked,
    box,
    camera,
    empty,
    exported,
    fill,
    ground,
    new_collection,
    play,
    puppet,
    select,
    tag,
    walking_box,
)


def covered_columns(engine, folder):
    """The whole x at which a render from above shows something, along y = 0."""
    scene = bpy.context.scene
    fill(scene.render, engine=engine, resolution_x=32, resolution_y=4, film_transparent=True)
    scene.render.filepath = str(folder / "render.png")
    if engine == "CYCLES":
        fill(scene.cycles, samples=2, use_denoising=False)
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    alpha = np.reshape(image.pixels[:], (4, 32, 4))[1:3, :, 3].mean(axis=0)
    bpy.data.images.remove(image)
    return (np.flatnonzero(alpha.reshape(16, 2).mean(axis=1) > 0.4) - 4).tolist()


@pytest.mark.parametrize("engine", ["CYCLES", "BLENDER_WORKBENCH"])
@pytest.mark.parametrize("switch", ["none", "keyed", "driven"])
def test_a_render_during_play_shows_a_unit_once(engine, switch, tmp_path):
    ground().hide_render = True
    hero = walking_box()
    if switch == "keyed":
        hero.keyframe_insert("hide_render")
    elif switch == "driven":
        hero.driver_add("hide_render").driver.type = "SUM"
    fill(camera(location=(3.5, 0, 20)).data, type="ORTHO", ortho_scale=16)
    play(200)
    assert covered_columns(engine, tmp_path) == [8]
    bpy.ops.rts.stop()
    assert covered_columns(engine, tmp_path) == [0]


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_untagged_instance_of_a_units_collection_renders_whole_during_play(is_nested, tmp_path):
    ground().hide_render = True
    shown = new_collection("Cast", walking_box())
    if is_nested:
        inner = empty("Inner", instance_type="COLLECTION", instance_collection=shown)
        shown = new_collection("Set", inner, in_scene=False)
    empty("Statue", instance_type="COLLECTION", instance_collection=shown, location=(-3, 0, 0))
    fill(camera(location=(3.5, 0, 20)).data, type="ORTHO", ortho_scale=16)
    before = set(bpy.data.user_map())
    play(200)
    bpy.ops.rts.stop()
    assert set(bpy.data.user_map()) == before
    play(200)
    assert covered_columns("CYCLES", tmp_path) == [-3, 8]


def test_a_render_during_play_leaves_out_bakes_and_emptied_job_factories(tmp_path):
    ground().hide_render = True
    hero, bush = tag("UNIT", box("Hero")), tag("FACTORY", box("Bush", 5))
    bush.rts.amount = 1
    select(hero)
    bpy.ops.rts.add_order(kind="TARGET", target=bush.name)
    bpy.ops.rts.bake(seconds=1)
    fill(camera(location=(3.5, 0, 20)).data, type="ORTHO", ortho_scale=16)
    empty(
        "Hedge", instance_type="COLLECTION", instance_collection=new_collection("Bushes", bush)
    ).location.x = 4
    preview = play(400)
    assert preview.props.out_of_sight == {"Bush"}
    assert covered_columns("CYCLES", tmp_path) in ([3, 9], [4, 9], [3, 4, 9])  # the unit, and the hedge
    bpy.ops.rts.seek(seconds=0)
    assert covered_columns("CYCLES", tmp_path) == [0, 5, 9]


@pytest.mark.parametrize("kind", ["view", "collections"])
def test_local_view_changes_nothing_in_the_game(kind, tmp_path):
    ground()
    hero, other = walking_box(), tag("UNIT", box("Other", 0, 6))
    tag("OBSTACLE", box("Rock", 5))
    new_collection("Apart", hero)
    new_collection("Rest", other)
    before, window = exported(tmp_path), bpy.context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        select(hero)
        if kind == "view":
            bpy.ops.view3d.localview(frame_selected=False)
        else:
            area.spaces[0].use_local_collections = True
            bpy.ops.object.hide_collection(collection_index=1)
        assert not other.visible_get()
        during = exported(tmp_path)
        assert (during.units, during.obstacles) == (before.units, before.obstacles)
        preview = play(1)
        assert puppet("Hero").objects[0].visible_get() and puppet("Other").objects[0].visible_get()
        hits = Raycaster(preview, Ray(Vector((5, 0, 9)), Vector((0, 0, -1)))).hits
        assert len(hits) == 2
        bpy.ops.rts.bake(seconds=1)
        assert baked("Other")
