"""Keyed scenery plays along in game time, wherever the playhead is."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.stage import stage
from bl_ext.user_default.rts_preview.core.scenario.orders import Edit
from bl_ext.user_default.rts_preview.core.world import World
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.making import add_move, baked, box, empty, exported, ground, play, rig, select, tag
from tests.snapshot import differences, snapshot


def key(obj, path, *keys, index=-1):
    for frame, value in keys:
        if index < 0:
            setattr(obj, path, value)
        else:
            getattr(obj, path)[index] = value
        obj.keyframe_insert(path, index=index, frame=frame)
    return obj


def lift(obj):
    return key(obj, "location", (25, obj.location.z + 5), (1, obj.location.z), index=2)


def by_parent(gate):
    gate.parent = lift(empty("Winch"))


def by_child(gate):
    bars = box("Bars", size=(0.4, 4, 3))
    gate.data.clear_geometry()
    bars.parent, bars.matrix_parent_inverse = gate, gate.matrix_world.inverted()
    lift(bars)


def by_nla(gate):
    animation = lift(gate).animation_data
    animation.nla_tracks.new().strips.new("Open", 1, animation.action)
    animation.action = None


def by_constraint(gate):
    gate.constraints.new("COPY_LOCATION").target = lift(empty("Winch", location=gate.location))


def by_driver(gate):
    gate.driver_add("location", 2).driver.expression = "1.5 + min(frame - 1, 24) / 5"


def by_scene_frame(gate):
    driver = gate.driver_add("location", 2).driver
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, "frame_current"
    driver.expression = "1.5 + min(var - 1, 24) / 5"


def by_hiding(gate):
    key(gate, "hide_viewport", (25, True), (1, False))


def gateway(opens=lift):
    """A wall with a gate that is open from 1 s on, and a unit that is sent through it at 2 s."""
    ground(30)
    hero = tag("UNIT", box("Hero", -6))
    hero.rts.unit_type.speed = 4
    tag("OBSTACLE", box("North", 0, 9, (1, 14, 5)), box("South", 0, -9, (1, 14, 5)))
    opens(gate := tag("OBSTACLE", box("Gate", size=(0.4, 4, 3))))
    add_move(hero, (6, 0), time=2)
    return gate


def run(scenario, ticks):
    world = World(scenario)
    for _ in range(ticks):
        world.step()
    return world


def edits(scenario):
    return [order for order in scenario.orders if isinstance(order, Edit)]


def is_open(world):
    return bool(world.is_walkable((0, 0)))


@pytest.mark.parametrize(
    "opens", [lift, by_parent, by_child, by_nla, by_constraint, by_driver, by_scene_frame, by_hiding]
)
def test_a_gate_opens_in_game_time_wherever_the_playhead_is(opens, tmp_path):
    gateway(opens)
    files = set()
    for frame in 60, 1, 9:
        bpy.context.scene.frame_set(frame)
        before = snapshot()
        scenario = exported(tmp_path)
        files.add((tmp_path / "exported.json").read_text())
        assert not differences(before)
    assert len(files) == 1 and len(edits(scenario)) < 10
    assert not is_open(run(scenario, 2)) and is_open(run(scenario, 40))


def test_play_shows_the_gate_move_and_agrees_with_the_export_and_the_bake(tmp_path):
    gate, scene = gateway(), bpy.context.scene
    scene.frame_set(60)
    wanted, before = run(exported(tmp_path), 200), snapshot()
    preview, heights = play(), []
    for seconds in 0, 0.5, 2, 0.5, 200 / 30:
        bpy.ops.rts.seek(seconds=seconds)
        heights.append(gate.matrix_world.translation.z)
    assert heights == pytest.approx([1.5, 4, 6.5, 4, 6.5], abs=1e-3)
    assert preview.world.state_hash() == wanted.state_hash() and wanted.unit("Hero").position[0] > 5.5
    bpy.ops.rts.stop()
    assert not differences(before) and len(scene.rts.takes[0].orders) == 1
    bpy.ops.rts.bake(seconds=8)
    assert scene.frame_current == 60
    bpy.context.scene.frame_set(180)
    assert baked("Hero").matrix_world.translation.x > 5.5


def test_game_time_starts_at_the_scenes_first_frame(tmp_path):
    gateway()
    bpy.context.scene.frame_start = 40
    bpy.context.scene.frame_set(1)
    scenario = exported(tmp_path)
    assert is_open(run(scenario, 0)) and not edits(scenario)


def test_edits_and_a_take_over_during_play_leave_the_keys_in_charge(tmp_path):
    gateway()
    rock = tag("OBSTACLE", box("Rock", 9, 9))
    preview = play(5)
    preview.take_over()
    bpy.ops.rts.step(ticks=10)
    rock.location.y = -9
    bpy.ops.rts.step(ticks=45)
    played = preview.world.state_hash()
    assert is_open(preview.world)
    bpy.ops.rts.stop()
    take = bpy.context.scene.rts.takes[-1]
    assert [row.obj for row in take.edited if row.obj != rock] == []
    assert run(exported(tmp_path), 60).state_hash() == played


def test_unkeyed_changes_outlast_a_play_and_an_autosave():
    gate = gateway()
    arm = tag("UNIT", rig(x=-9)).pose.bones["arm"]
    key(arm, "location", (1, 0), (30, 1), index=0)
    bpy.context.scene.frame_set(12, subframe=0.5)
    arm.location.x, gate.location.z = 7, 2.25
    before = snapshot()
    play(20)
    lower = stage.lift(bpy.context.view_layer)
    assert (bpy.context.scene.frame_float, arm.location.x, gate.location.z) == (12.5, 7, 2.25)
    lower(bpy.context.view_layer)
    assert bpy.context.scene.frame_float == pytest.approx(17)
    session.stop()
    assert not differences(before) and bpy.context.scene.frame_float == 12.5


def test_importing_the_export_as_a_take_adds_no_edits(tmp_path):
    gateway()
    first = exported(tmp_path)
    bpy.ops.rts.import_scenario(filepath=str(tmp_path / "exported.json"), into="TAKE")
    take = bpy.context.scene.rts.takes[-1]
    assert len(take.orders) == 1 and not take.notes and exported(tmp_path).orders == first.orders


def test_a_scene_imported_from_the_export_plays_the_same(tmp_path):
    gateway()
    wanted = run(exported(tmp_path), 200).unit("Hero").position
    bpy.ops.rts.import_scenario(filepath=str(tmp_path / "exported.json"), into="SCENE")
    assert run(exported(tmp_path), 200).render_state().position[0, :2] == pytest.approx(wanted[:2], abs=0.01)


def test_a_drawbridge_changes_the_terrain_only_as_it_leaves_and_lands(tmp_path):
    tag("LANDSCAPE", box("West", -8, size=(10, 10, 1), z=-1), box("East", 8, size=(10, 10, 1), z=-1))
    deck = tag("LANDSCAPE", box("Deck", size=(7, 4, 0.2), z=-0.19))
    deck.parent = key(empty("Hinge", location=(-3.5, 0, 0)), "rotation_euler", (48, 0), (1, -1.5), index=1)
    deck.location.x = 3.5
    hero = tag("UNIT", box("Hero", -8))
    hero.rts.unit_type.speed = 4
    add_move(hero, (8, 0), time=2.5)
    bpy.context.scene.frame_set(100)
    scenario = exported(tmp_path)
    assert [bool(order.edit.terrain) for order in edits(scenario)] == [True, True]
    assert not is_open(run(scenario, 0)) and run(scenario, 240).unit("Hero").position[0] > 7.5


def test_units_and_sites_start_where_the_first_frame_has_them(tmp_path):
    ground()
    key(tag("UNIT", box("Hero")), "location", (1, -4), (49, 4), index=0)
    bpy.context.scene.frame_set(30)
    assert exported(tmp_path).units[0].position[:2] == (-4, 0)
    key(tag("STORE", box("Cart", 0, 9)), "location", (1, -8), (49, 8), index=0)
    scenario = exported(tmp_path)
    places = [scenario.stores[0], *(order.edit.stores[0] for order in edits(scenario))]
    xs = [store.position[0] for store in places]
    assert (xs[0], xs[-1]) == pytest.approx((-8, 8), abs=0.06) and 0 < np.diff(xs).max() < 2


@pytest.mark.parametrize(("height", "fewest", "most"), [(12, 0, 0), (3, 1, 128)])
def test_a_windmill_that_turns_for_ever_makes_few_edits(height, fewest, most, tmp_path):
    ground(), tag("UNIT", box("Hero", -9))
    sails = box("Sails", 0, -2, (6, 0.2, 0.5), z=height)
    sails.driver_add("rotation_euler", 1).driver.expression = "frame / 10"
    sails.parent = tag("OBSTACLE", box("Mill", size=(3, 3, 12)))
    sails.matrix_parent_inverse = sails.parent.matrix_world.inverted()
    assert fewest <= len(edits(exported(tmp_path))) <= most


def test_a_level_without_keyed_scenery_never_changes_frame(tmp_path):
    ground()
    key(tag("UNIT", rig()).pose.bones["arm"], "location", (1, 0), (30, 1), index=0)
    bpy.context.scene.frame_set(12)
    frames = []
    bpy.app.handlers.frame_change_pre.append(lambda scene, _: frames.append(scene.frame_current))
    try:
        exported(tmp_path), play(10), bpy.ops.rts.stop()
    finally:
        bpy.app.handlers.frame_change_pre.pop()
    assert not frames


def test_changes_of_keyed_properties_that_are_made_during_play_stay():
    gate = gateway()
    lamp, kept = (key(empty(name), "scale", (1, 1), (50, 3), index=0) for name in ("Lamp", "Kept"))
    hero = key(bpy.data.objects["Hero"], "scale", (1, 1), (50, 1.1), index=2)
    bpy.context.scene.frame_set(1)
    gate.location.z = 2.25
    play(30)
    gate.location.y, lamp.scale.x, kept.scale.x = 0.5, 9, 7
    bpy.ops.rts.step(ticks=0)
    assert lamp.scale.x == 9
    lamp.keyframe_insert("scale", index=0)
    bpy.ops.rts.step(ticks=30)
    bpy.ops.rts.stop()
    assert (gate.location[1:], lamp.scale.x, kept.scale.x, hero.scale.z) == ((0.5, 2.25), 1, 7, 1)


def test_a_baked_scene_brings_no_stale_values_back(tmp_path):
    gate, scene = gateway(), bpy.context.scene
    gate.location.z = 2.25
    bpy.ops.rts.bake(seconds=1)
    assert gate.location.z == 2.25
    gate.location.z = 3
    scene.rts.takes[0].baked_scene.frame_current = 9
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert (gate.location.z, scene.rts.takes[0].baked_scene.frame_current) == (3, 9)


@pytest.mark.parametrize("has_own_keys", [False, True])
def test_a_carried_job_factory_moves_in_the_bake_and_leaves_its_stump_where_it_went(has_own_keys):
    ground()
    hero, bush = tag("UNIT", box("Hero")), tag("FACTORY", box("Bush", 3))
    bush.parent = key(empty("Cart"), "location", (1, 0), (13, 2), (240, 2), (260, 9), index=1)
    if has_own_keys:
        key(bush, "location", (1, 3), (13, 4), index=0)
    bush.rts.amount, bush.rts.leaves = 1, box("Stump", 20, 20)
    select(hero)
    bpy.ops.rts.add_order(kind="TARGET", target="Bush", time=1)
    bpy.ops.rts.bake(seconds=12)
    bpy.context.window.scene = shown = bpy.context.scene.rts.takes[0].baked_scene

    def places(name, frame):
        shown.frame_set(frame)
        meshes = (obj for obj in shown.objects if obj.type == "MESH" and name in obj.name)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        matrices = (obj.evaluated_get(depsgraph).matrix_world for obj in meshes if obj.name != "Stump")
        return [each.translation[:2] for each in matrices if each.determinant()]

    there = [pytest.approx((3 + has_own_keys, 2), abs=0.01)]
    assert places("Bush", 1) == [pytest.approx((3, 0), abs=0.01)] and places("Bush", 20) == there
    assert places("Bush", 280) == [] and places("Stump", 280) == there
