"""Rigs and levels as people really build them, and edits at awkward moments."""

import json

import bpy
import pytest
from bl_ext.user_default.rts_preview.core import Move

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
    problems,
    puppet,
    rig,
    select,
    tag,
)
from tests.snapshot import differences, snapshot


def collection_of(*objects, inside=None, **flags):
    collection = bpy.data.collections.new("Things")
    (inside or bpy.context.scene.collection).children.link(collection)
    for key, value in flags.items():
        setattr(collection, key, value)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def test_a_skin_that_is_filed_apart_and_a_prop_on_a_constraint_go_along():
    character, sword = rig(), box("Sword", 1, size=(0.1, 0.1, 1))
    skin = character.children[0]
    character.parent, skin.parent = empty("Character"), empty("Geometry")
    skin.parent.parent = character.parent
    sword.constraints.new("CHILD_OF").target = character
    tag("UNIT", skin)
    add_move(character, (0, -9))
    play(200)
    for original, centre in (("Rig Skin", (0, -9, 1)), ("Sword", (1, -9, 0.5))):
        (copy,) = [obj for obj in puppet("Rig").objects if obj.name.endswith(original)]
        assert points([copy]).mean(axis=0) == pytest.approx(centre, abs=0.05)


def test_an_armature_that_is_the_child_of_its_own_skin_is_tagged():
    character = rig()
    skin = character.children[0]
    skin.parent, character.parent = None, skin
    for obj in (skin, character):
        obj.animation_data_create()
    tag("UNIT", skin)
    assert play().world.units.ids == ["Rig Skin"]


def test_disabled_collections_hide_a_units_parts():
    character, widget, proxy = rig(), box("Widget", size=(6, 6, 6)), box("Proxy")
    widget.parent = proxy.parent = character
    hero = collection_of(character, character.children[1])
    collection_of(widget, inside=hero, hide_viewport=True, hide_render=True)
    collection_of(proxy, inside=hero, hide_render=True)
    instance = empty("Instance", location=(5, 0, 0), instance_type="COLLECTION", instance_collection=hero)
    tag("UNIT", character, instance)
    assert list(play().world.units.radius) == [0.5, 0.5]
    bpy.ops.rts.bake(seconds=1)
    for name in ("Rig", "Instance"):
        meshes = [obj for obj in baked(name).children_recursive if obj.type == "MESH"]
        flags = {obj.name.split(":")[1]: (obj.hide_viewport, obj.hide_render) for obj in meshes}
        assert flags == {"Rig Skin": (False, False), "Widget": (True, True), "Proxy": (False, True)}


def test_a_corrective_shape_key_follows_the_puppets_bones():
    character = rig()
    skin = character.children[0]
    skin.shape_key_add()
    key = skin.shape_key_add()
    for point in key.data:
        point.co.z += 5
    driver = key.driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = character, 'pose.bones["arm"].location[0]'
    action("Idle", {bone("arm", "location", 0): [(1, 1)]})
    tag("UNIT", character)
    authored = snapshot()
    play(1)
    assert points(puppet("Rig").objects)[:, 2].max() == pytest.approx(7)
    bpy.ops.rts.bake(seconds=1)
    bpy.ops.rts.remove_bake()
    assert not differences(authored)


def test_each_duplicate_keeps_its_own_unkeyed_pose():
    action("Idle", {bone("body", "location", 0): [(1, 0), (9, 1)]})
    first, second = rig("A"), rig("B", 3)
    first.children[0].name, second.children[0].name = "Skin", "Skin.001"
    second.pose.bones["arm"].location.x = 0.5
    tag("UNIT", first, second)
    play(3)
    assert [puppet(name).objects[0].pose.bones["arm"].location.x for name in "AB"] == [0, 0.5]


def test_what_is_scattered_on_the_landscape_is_not_ground():
    floor = ground(20)
    floor.instance_type = "FACES"
    box("Tuft", size=(3, 3, 0.4)).parent = floor
    select(bpy.data.objects["Tuft"])
    bpy.ops.rts.set_click_layer(layer="IGNORE")
    tag("UNIT", box("Crate"))
    assert play(1).world.unit("Crate").position == (0, 0, 0)


def test_hiding_part_of_an_obstacle_frees_its_ground():
    tag("UNIT", box("Crate", -9))
    wall, gate = box("Wall"), box("Gate", 5, size=(3, 1, 2))
    gate.parent = tag("OBSTACLE", wall)
    gate.matrix_parent_inverse = wall.matrix_world.inverted()
    assert len(play().world.find_path((5, -5), (5, 5))) > 2
    gate.hide_set(True)
    assert len(play().world.find_path((5, -5), (5, 5))) == 2


def test_what_would_silently_misbehave_is_named():
    ground(10)
    character = rig(x=20)
    character.pose.bones["arm"].constraints.new("IK").target = empty("Handle")
    tag("UNIT", character)
    empty("Village", instance_type="COLLECTION", instance_collection=collection_of(tag("UNIT", box("Guard"))))
    said = " ".join(problems())
    assert "Rig: stands off the landscape" in said and "constrained to Handle" in said
    assert "Village: instances the unit Guard" in said


@pytest.mark.parametrize(
    "edit",
    [
        lambda: setattr(bpy.context.view_layer, "name", "Renamed"),
        lambda: bpy.ops.scene.view_layer_add(type="COPY"),
        lambda: bpy.ops.scene.new(type="FULL_COPY"),
    ],
    ids=["rename the view layer", "copy the view layer", "copy the scene"],
)
def test_no_unit_stays_hidden_anywhere(edit):
    tag("UNIT", box("Crate"))
    bpy.context.window.view_layer = bpy.context.scene.view_layers.new("Second")
    play(1)
    edit()
    bpy.ops.rts.stop()
    for scene in bpy.data.scenes:
        assert [obj.hide_get(view_layer=layer) for layer in scene.view_layers for obj in scene.objects] == [
            False
        ] * len(scene.view_layers)


@pytest.mark.parametrize("remove", ["remove_take", "apply_edits"])
def test_a_unit_plays_on_when_its_parts_change_and_a_deleted_one_leaves_the_file(remove, tmp_path):
    character, hat = rig(), box("Hat")
    hat.parent = character
    tag("UNIT", character, box("Crate", 5))
    preview = play(1)
    hat.name = "Top Hat"
    bpy.context.scene.collection.objects.unlink(bpy.data.objects["Crate"])  # as the Outliner deletes
    bpy.ops.rts.step(ticks=2)
    assert (preview.world.unit("Rig").health, preview.world.unit("Crate").health) == (100, 0)
    bpy.ops.rts.stop()

    def save_and_reopen():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))

    save_and_reopen()
    assert "Crate" in bpy.data.objects and "Crate" not in bpy.context.scene.objects  # for the replay
    assert getattr(bpy.ops.rts, remove)() == {"FINISHED"}
    save_and_reopen()
    assert "Crate" not in bpy.data.objects


def test_an_export_during_play_has_the_orders_just_given_and_stop_cuts_the_take_off(tmp_path):
    add_move(tag("UNIT", box("Crate")), (9, 9), time=50)
    play(3).give(Move(("Crate",), (1, 2)))
    bpy.ops.rts.export_scenario(filepath=str(tmp_path / "s.json"))
    assert [order["move"] for order in json.loads((tmp_path / "s.json").read_text())["orders"]] == [
        [9, 9],
        [1, 2],
    ]
    bpy.ops.rts.stop()
    assert [order.point[:] for order in bpy.context.scene.rts.takes[1].orders] == [(1, 2)]
