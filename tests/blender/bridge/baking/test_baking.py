"""A bake leaves the user's work alone, replaces the last, and is whole or not at all."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.baking.bake import Bake
from bl_ext.user_default.rts_preview.bridge.blender.versions import assign_action
from bl_ext.user_default.rts_preview.core import Move
from bl_ext.user_default.rts_preview.core.base.problem import Problem

from tests.blender.bridge.scene.test_odd_scenes import collection_of
from tests.blender.support.baking import animation, go_to, script
from tests.blender.support.making import (
    action,
    add_move,
    baked,
    bone,
    box,
    empty,
    ground,
    play,
    points,
    rig,
    tag,
)
from tests.blender.support.rigging import biped, gait, held
from tests.snapshot import differences, snapshot

BOB = {bone("body", "location", 1): [(1, 0), (13, 0.3), (25, 0)]}


@pytest.fixture
def pair():
    """Two rigs, one with an action and a track of its own."""
    idle, _ = held("Idle"), gait("Walk", travel=True)
    first, second = biped("A"), biped("B")
    second.location.x = 3
    tag("UNIT", first, second)
    assign_action(first, idle)
    first.animation_data.nla_tracks.new().strips.new("Own", 1, idle)
    return script(Move(("A", "B"), (4, 3), time=0.3))


def test_the_users_rigs_and_actions_are_unchanged_and_two_bakes_are_equal(pair):
    authored, actions = snapshot(), animation()
    bpy.ops.rts.bake(seconds=2)
    first, objects = animation(), snapshot()
    assert not [key for key in differences(authored) if key in authored and key.startswith("object ")]
    assert actions.items() < first.items()
    bpy.ops.rts.bake(seconds=2)
    assert animation() == first and not differences(objects)
    assert not any(obj.animation_data and obj.animation_data.drivers for obj in bpy.data.objects)
    bpy.ops.rts.remove_bake()
    assert animation() == actions and not differences(authored)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("share", [0.1, 0.7])
def test_a_bake_that_is_given_up_or_fails_changes_nothing(pair, is_first, share):
    if not is_first:
        bpy.ops.rts.bake(seconds=1)
    before, keys = snapshot(), animation()
    for end in (GeneratorExit, MemoryError):
        steps = Bake(bpy.context.scene, bpy.context.view_layer, 2).steps()
        next(done for done in steps if done > share)
        with pytest.raises(end):
            steps.throw(end)
        assert not differences(before) and animation() == keys and bool(pair.bake) != is_first


def test_a_bake_whose_take_goes_meanwhile_is_refused(pair):
    before, steps = snapshot(), Bake(bpy.context.scene, bpy.context.view_layer, 1).steps()
    next(steps)
    bpy.context.scene.rts.takes.clear()
    with pytest.raises(Problem, match="Bake again"):
        list(steps)
    assert not differences(before)


def test_a_bake_is_one_undo_step(pair):
    bpy.ops.ed.undo_push(message="Authored")
    authored = snapshot()
    bpy.ops.rts.bake("EXEC_DEFAULT", True, seconds=1)
    keys = animation()
    bpy.ops.ed.undo()
    assert not differences(authored)
    bpy.ops.ed.redo()
    assert animation() == keys


def test_a_baked_rig_that_the_user_has_duplicated_keeps_its_actions(pair):
    bpy.ops.rts.bake(seconds=2)
    twin = baked("A").copy()
    del twin["rts_unit"]
    bpy.context.scene.collection.objects.link(twin)
    go_to(40)
    place = twin.location[:]
    bpy.ops.rts.remove_bake()
    go_to(0)
    assert twin.location[:] != place and not twin.animation_data.action.name.startswith("~")


def test_a_new_bake_replaces_the_last_and_removing_it_leaves_the_authored_scene():
    ground()
    action("Walk", BOB)
    add_move(tag("UNIT", rig()), (4, 3))
    authored = snapshot()
    bpy.ops.rts.bake(seconds=1)
    first = snapshot()
    bpy.ops.rts.bake(seconds=1)
    assert not differences(first)
    shown = bpy.context.scene.rts.takes[0].baked_scene.objects
    assert "Ground" in shown and baked("Rig").name in shown and "Rig Skin" not in shown
    play()
    assert not baked("Rig").visible_get()
    bpy.ops.rts.stop()
    assert baked("Rig").visible_get()
    bpy.ops.rts.remove_bake()
    assert not differences(authored)


def test_a_bake_that_is_too_long_is_refused_with_what_would_fit():
    tag("UNIT", box("Crate"))
    authored = snapshot()
    with pytest.raises(RuntimeError, match="Bake at most"):
        bpy.ops.rts.bake(seconds=10**6)
    assert not differences(authored)


def test_baking_again_keeps_what_the_user_added_to_the_bake():
    add_move(tag("UNIT", box("Crate")), (9, 0))
    bpy.ops.rts.bake(seconds=1)
    take = bpy.context.scene.rts.takes[0]
    lamp, camera, twin = (
        bpy.data.objects.new("Lamp", None),
        empty("Camera"),
        baked("Crate").children[0].copy(),
    )
    take.scenery.objects.link(lamp)
    take.bake.objects.link(twin)
    extras = collection_of(camera, inside=take.bake)
    camera.parent = baked("Crate")
    bpy.ops.rts.bake(seconds=2)
    assert camera.parent == baked("Crate") == twin.parent and len(take.bake.objects) == 3
    assert {lamp, camera, twin} <= set(take.baked_scene.objects)
    assert extras in take.bake.children.values()
    bpy.ops.rts.remove_bake()
    assert extras in bpy.context.scene.collection.children.values()
    assert lamp.users_scene and camera.users_scene


@pytest.mark.parametrize("kind", ["FULL_COPY", "LINK_COPY"])
def test_a_copied_scene_leaves_the_originals_bake_alone(kind):
    add_move(tag("UNIT", box("Crate")), (9, 0))
    bpy.ops.rts.bake(seconds=1)
    shown = bpy.context.scene.rts.takes[0].baked_scene
    before = set(shown.objects)
    bpy.ops.scene.new(type=kind)
    bpy.ops.rts.bake(seconds=1)
    bpy.ops.rts.remove_take()
    assert set(shown.objects) == before


def test_the_baked_scene_looks_through_the_baked_units_camera():
    scene, crate = bpy.context.scene, tag("UNIT", box("Crate"))
    bpy.ops.rts.bake(seconds=1)
    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    scene.camera.parent = crate
    for _ in range(2):
        bpy.ops.rts.bake(seconds=1)
        assert scene.rts.takes[0].baked_scene.camera in baked("Crate").children_recursive


def test_a_baked_rigid_body_stays_with_its_unit():
    crate = box("Crate")
    bpy.ops.rigidbody.object_add()
    add_move(tag("UNIT", crate), (5, 0))
    bpy.ops.rts.bake(seconds=4)
    for frame in range(1, 90):
        bpy.context.scene.frame_set(frame)
    assert points(baked("Crate").children).mean(axis=0) == pytest.approx((5, 0, 1), abs=0.05)
