import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import HAS_SLOTS, assign_action
from bl_ext.user_default.rts_preview.core import Stop, Target
from mathutils import Euler

from tests.blender.support.making import (
    action,
    add_move,
    bone,
    box,
    empty,
    play,
    points,
    puppet,
    rig,
    select,
    tag,
)

MODULE = "bl_ext.user_default.rts_preview"
BOB = {bone("body", "location", 1): [(1, 0), (13, 0.3), (25, 0)]}


def test_back_in_idle_an_arm_that_only_chop_keys_fades_to_rest():
    action("Idle", BOB)
    action("Chop", {bone("arm", "location", 0): [(1, 1), (25, 1)]})
    tag("UNIT", rig())
    tag("FACTORY", box("Tree", 1.5))
    preview = play()
    arm = puppet("Rig").objects[0].pose.bones["arm"]
    preview.give(Target(("Rig",), "Tree"))
    bpy.ops.rts.step(ticks=20)
    preview.give(Stop(("Rig",)))
    seen = []
    for _ in range(9):
        seen.append(arm.location.x)
        bpy.ops.rts.step()
    assert seen == pytest.approx([*np.linspace(1, 0, 8), 0], abs=1e-5)


@pytest.mark.skipif(not HAS_SLOTS, reason="actions have slots from Blender 4.4 on")
def test_of_an_actions_two_slots_the_one_with_the_rigs_bones_plays():
    idle = action("Idle", {bone("wing", "location", 0): [(1, 5)]}, made_for="Rig")
    bag = idle.layers[0].strips[0].channelbags.new(idle.slots.new("OBJECT", "Someone Else"))
    bag.fcurves.new(bone("arm", "location", 0)[0]).keyframe_points.insert(1, 0.5)
    tag("UNIT", rig()).rts.unit_type.wiring["idle"].action = idle
    play(1)
    assert puppet("Rig").objects[0].pose.bones["arm"].location.x == 0.5


def test_constraints_drivers_and_custom_properties_follow_the_puppets_own_objects():
    character, handle = rig(), empty("Handle", location=(0, 0, 3))
    handle.parent, character["reach"] = character, 0.0
    character.pose.bones["body"].constraints.new("COPY_LOCATION").target = handle
    driver = handle.driver_add("location", 2).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = character, '["reach"]'
    tag("UNIT", character).rts.unit_type.wiring["idle"].action = action("Float", {('["reach"]', 0): [(1, 2)]})
    add_move(character, (6, 0))
    play(150)
    assert points(puppet("Rig").objects).mean(axis=0) == pytest.approx((6, 0, 3), abs=0.03)


def test_a_plain_objects_own_action_plays_where_the_unit_stands():
    crate = box("Crate", 7, 7)
    assign_action(
        crate, action("Idle", {("location", 0): [(1, 7)], ("location", 2): [(1, 1), (13, 2), (25, 1)]})
    )
    add_move(tag("UNIT", crate), (0, 0))
    play(200)
    centres = []
    for _ in range(30):
        bpy.ops.rts.step()
        centres.append(points(puppet("Crate").objects).mean(axis=0))
    assert np.min(centres, axis=0) == pytest.approx((0, 0, 1), abs=0.05)
    assert np.max(centres, axis=0) == pytest.approx((0, 0, 2), abs=0.05)


def under_a_scaled_parent(_folder):
    character = rig(x=2)
    character.parent = empty("Group", location=(1, 2, 0), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    return character


def lying_in_centimetres(_folder):
    character = rig(x=2)
    select(character, *character.children)
    character.rotation_euler.x, character.scale = -math.pi / 2, (100, 100, 100)
    bpy.ops.object.transform_apply(location=False)
    character.rotation_euler, character.scale = Euler((math.pi / 2, 0, 2)), (0.01, 0.01, 0.01)
    return character


def in_a_collection():
    collection = bpy.data.collections.new("Hero")
    character = rig(x=20)
    for obj in (character, *character.children):
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def as_an_instance(_folder):
    collection = in_a_collection()
    collection.instance_offset = (20, 0, 0)
    return empty(
        "Rig Instance", location=(3, 4, 0), instance_type="COLLECTION", instance_collection=collection
    )


def as_an_override(folder):
    bpy.data.libraries.write(str(folder / "lib.blend"), {in_a_collection()})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(folder / "lib.blend"), link=True) as (_, linked):
        linked.collections = ["Hero"]
    scene, (hero,) = bpy.context.scene, linked.collections
    scene.collection.children.link(hero)  # Blender 5.3 overrides only what the scene uses
    override = hero.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if hero in scene.collection.children[:]:
        scene.collection.children.unlink(hero)
    return override.objects["Rig"]


def visible_points():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array(
        [i.matrix_world @ v.co for i in instances if i.object.type == "MESH" for v in i.object.data.vertices]
    )


@pytest.mark.parametrize(
    "make", [under_a_scaled_parent, lying_in_centimetres, as_an_instance, as_an_override]
)
def test_the_puppet_starts_exactly_where_the_unit_is_and_arrives_upright(make, tmp_path):
    name = tag("UNIT", make(tmp_path)).name
    for _ in range(2):  # an override's changes are worked out anew for each undo step and each save
        bpy.ops.ed.undo_push(message="Tagged")
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    add_move(bpy.context.scene.objects[name], (-5, 5))
    authored = visible_points()
    play()
    assert visible_points() == pytest.approx(authored, abs=1e-3)
    bpy.ops.rts.step(ticks=400)
    assert visible_points().mean(axis=0) == pytest.approx((-5, 5, authored[:, 2].mean()), abs=0.05)
