"""What points at a unit follows its proxy during play, and every ending takes that back."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.references import references
from bl_ext.user_default.rts_preview.bridge.stage import stage
from bl_ext.user_default.rts_preview.core import World
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.making import (
    box,
    camera,
    empty,
    exported,
    ground,
    new_collection,
    play,
    puppet,
    rig,
    tag,
    walking_box,
)
from tests.snapshot import differences, snapshot

MODULE = "bl_ext.user_default.rts_preview"


def drive(block, path, target, index=-1):
    driver = block.driver_add(path, index).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", target


def x_of(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.translation.x


def pointers():
    blocks = (*bpy.data.objects, *bpy.data.cameras, *bpy.data.materials)
    return {
        (block.id_type, block.name, each.key): each.target.name
        for block in blocks
        for each in references(block)
        if each.target
    }


def followed_level():
    """A walker with a tracking camera, a child that is an obstacle and a material that reads it."""
    ground()
    hero, cam = walking_box(), camera(location=(0, -9, 1))
    cam.constraints.new("TRACK_TO").target = cam.data.dof.focus_object = hero
    cart = tag("OBSTACLE", box("Cart", 0, 4))
    cart.parent, cart.matrix_parent_inverse = hero, hero.matrix_world.inverted()
    cart.data.materials.append(bpy.data.materials.new("Glow"))
    drive(cart.data.materials[0], "line_priority", hero)
    return hero, cam, cart


def test_what_points_at_a_unit_follows_its_proxy_and_the_game_does_not_notice(tmp_path):
    _, cam, cart = followed_level()
    before = exported(tmp_path)
    preview = play(150)
    body = puppet("Hero").objects[0]
    assert x_of(body) > 7
    assert (-cam.matrix_world.col[2].xyz).angle(body.matrix_world.translation - cam.location) < 1e-3
    assert cam.data.dof.focus_object == body
    assert (cart.matrix_world.translation - body.matrix_world.translation).length == pytest.approx(4)
    assert cart.data.materials[0].evaluated_get(preview.view_layer.depsgraph).line_priority >= 7
    place = cart.matrix_world.copy()
    during = exported(tmp_path)
    assert (during.obstacles, during.units) == (before.obstacles, before.units)
    empty("An edit")
    bpy.ops.rts.step(ticks=10)
    assert (cart.matrix_world.translation - place.translation).length < 0.5
    world = World(before)
    while world.tick < preview.world.tick:
        world.step()
    assert preview.world.state_hash() == world.state_hash()


def crash_and_recover(folder):
    """Blender writes its recovery files without calling any handler."""
    handlers = bpy.app.handlers.save_pre[:]
    bpy.app.handlers.save_pre.clear()
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "crash.blend"), copy=True)
    finally:
        bpy.app.handlers.save_pre.extend(handlers)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "crash.blend"))


def undo_into_the_play(_folder):
    for _ in range(2):
        bpy.ops.rts.step(ticks=5)
        bpy.data.objects["Camera"].pass_index += 1
        bpy.ops.ed.undo_push(message="Edit")
    bpy.ops.ed.undo()


def copy_the_scene(_folder):
    scene = bpy.context.scene
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.ops.rts.stop()
    copy = bpy.context.scene
    assert copy.camera.constraints[0].target == copy.objects["Cart.001"].parent == copy.objects["Hero.001"]
    assert not any(obj.hide_render for obj in copy.objects)
    bpy.context.window.scene = scene
    bpy.data.scenes.remove(copy)
    bpy.data.orphans_purge(do_recursive=True)


def test_a_step_or_a_stop_in_the_gap_for_an_autosave_finds_the_play_as_it_was():
    hero, *_ = followed_level()
    preview = play(10)
    preview.lift_stage()
    assert hero.visible_get()
    bpy.ops.rts.step(ticks=5)
    assert preview.world.tick == 15 and not hero.visible_get()
    preview.lift_stage()
    bpy.ops.rts.stop()
    assert hero.visible_get() and not session.last_error


@pytest.mark.parametrize(
    "end",
    [
        lambda _: bpy.ops.rts.stop(),
        lambda _: bpy.ops.preferences.addon_disable(module=MODULE),
        lambda _: stage.lift(bpy.context.view_layer) and None,
        crash_and_recover,
        undo_into_the_play,
        copy_the_scene,
    ],
    ids=["stop", "disable", "autosave", "crash", "undo", "copy"],
)
def test_every_ending_restores_pointers_and_render_flags(end, tmp_path, request):
    hero, _, cart = followed_level()
    hero.keyframe_insert("hide_render")
    bpy.ops.ed.undo_push(message="Authored")
    before, aims, place = snapshot(), pointers(), cart.matrix_world.copy()
    play(60)
    end(tmp_path)
    assert pointers().items() >= aims.items()
    hero, cart = bpy.data.objects["Hero"], bpy.data.objects["Cart"]
    bpy.context.view_layer.update()
    assert (hero.hide_render, len(hero.animation_data.drivers), cart.matrix_world) == (False, 0, place)
    session.stop()
    assert not differences(before)


def test_a_play_keeps_unkeyed_changes_and_the_users_driver():
    hero, cam, cart = followed_level()
    drive(hero, "hide_render", empty("At zero"))
    for obj in (hero, cam, cart):
        obj.keyframe_insert("location")
    bpy.context.view_layer.update()
    for obj in (hero, cam, cart):
        obj.location.x += 2
    before = snapshot()
    play(5)
    bpy.ops.rts.stop()
    assert not differences(before)
    bpy.data.objects["At zero"].location.x = 1
    bpy.context.view_layer.update()
    assert hero.hide_render


def test_library_overrides_are_restored_in_a_recovered_file(tmp_path):
    hero, cam = tag("UNIT", box("Hero")), camera()
    cam.constraints.new("TRACK_TO").target = hero
    new_collection("Kit", hero, cam)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, linked):
        linked.collections = ["Kit"]
    scene = bpy.context.scene
    scene.collection.children.link(kit := linked.collections[0])
    kit.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if kit in scene.collection.children[:]:
        scene.collection.children.unlink(kit)
    play(5)
    assert scene.objects["Camera"].constraints[0].target == puppet("Hero").objects[0]
    crash_and_recover(tmp_path)
    hero, cam = (bpy.context.scene.objects[name] for name in ("Hero", "Camera"))
    assert (hero.hide_render, cam.constraints[0].target) == (False, hero)


def test_edits_of_followers_during_play_are_kept():
    hero, cam, cart = followed_level()
    other, mark = walking_box("Other", -4), empty("Mark")
    play(30)
    cam.constraints[0].name, cam.data.dof.focus_object, cart.parent = "Renamed", mark, None
    mark.constraints.new("COPY_LOCATION").target = puppet("Other").objects[0]
    twin = cam.copy()
    bpy.context.scene.collection.objects.link(twin)
    bpy.ops.rts.step()
    bpy.ops.rts.stop()
    assert cam.constraints[0].target == twin.constraints[0].target == hero
    assert (cam.data.dof.focus_object, cart.parent, mark.constraints[0].target) == (mark, None, other)


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_a_child_camera_and_another_units_bone_follow_at_any_detail(mode):
    ground()
    hero, watcher = walking_box(), rig("Watcher", -5)
    tag("UNIT", watcher)
    watcher.pose.bones["arm"].constraints.new("DAMPED_TRACK").target = hero
    cam = camera(parent=hero)
    bpy.context.scene.rts.detail.mode = mode
    preview = play(150)
    assert x_of(cam) == pytest.approx(
        preview.render_state.position[preview.world.units.row["Hero"], 0], abs=1e-4
    )
    assert x_of(cam) > 7
    if mode == "RIGS":
        assert x_of(puppet("Watcher").objects[0].pose.bones["arm"].constraints[0].target) > 7
    bpy.context.scene.rts.detail.mode = "INSTANCES" if mode == "RIGS" else "RIGS"
    bpy.ops.rts.step()
    assert x_of(cam) > 7
    bpy.ops.rts.stop()
    assert cam.parent == hero


def test_a_camera_does_not_collapse_with_a_unit_that_dies():
    ground()
    victim = tag("UNIT", box("Victim"))
    for y in (-1.5, 1.5):
        tag("UNIT", box("Foe", 0, y)).rts.team = "Red"
    cam = camera(parent=victim, location=(0, -5, 0))
    preview = play(900)
    assert not preview.render_state.shown[preview.world.units.row["Victim"]]
    assert cam.matrix_world.to_scale()[:] == pytest.approx((1, 1, 1), abs=1e-4)
    assert puppet("Victim").objects[0].hide_render
    bpy.ops.rts.seek(seconds=0)
    assert not puppet("Victim").objects[0].hide_render


def test_a_linked_follower_is_named(tmp_path):
    hero = walking_box()
    camera().constraints.new("TRACK_TO").target = hero
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "cast.blend")))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (source, linked):
        linked.objects = source.objects
    for obj in linked.objects:
        bpy.context.scene.collection.objects.link(obj)
    assert any(text.startswith("Camera is linked") for _, text in play().notifications.notices)
