"""A new bake, Delete Bake and Remove Demo keep what the user made, and nothing else."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import assign_action

from tests.blender.bridge.baking.test_mirror import add_compositor, take
from tests.blender.bridge.baking.test_scenes import village
from tests.blender.support.baking import curves_of, go_to, strips_of
from tests.blender.support.making import add_move, baked, box, fill, ground, new_collection, tag
from tests.blender.support.rigging import biped, gait, held
from tests.samples import BLEND_SAMPLES
from tests.snapshot import KINDS, differences, snapshot


@pytest.fixture
def pair():
    ground(30)
    held("Idle"), gait("Walk")
    first, second = biped("A"), biped("B")
    second.location.x = 3
    add_move(tag("UNIT", first, second), (4, 3))
    bpy.ops.rts.bake(seconds=2)


def part(kind):
    return next(obj for obj in baked("A").children_recursive if obj.type == kind)


def reload(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "work.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "work.blend"))


def counts():
    return {kind: len(getattr(bpy.data, kind)) for kind in KINDS}


def own_material():
    slot_owner = part("MESH")
    slot_owner.data.materials.append(None)
    fill(slot_owner.material_slots[0], link="OBJECT", material=bpy.data.materials.new("Mine"))


EDITS = {
    "modifier": lambda: part("MESH").modifiers.new("Mine", "BEVEL"),
    "mesh": lambda: fill(part("MESH"), data=part("MESH").data.copy()),
    "material": own_material,
    "key": lambda: fill(curves_of(baked("A"))[0].keyframe_points[0], co=(1, 9)),
    "strip": lambda: fill(strips_of("A")["Walk"][0], mute=True),
    "strip time": lambda: fill(strips_of("A")["Walk"][0].fcurves[0].keyframe_points[0], co=(0, 7)),
    "bone constraint": lambda: part("ARMATURE").pose.bones[0].constraints.new("LIMIT_ROTATION"),
    "offset": lambda: fill(baked("A"), delta_location=(0, 0, 1)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_unit_is_kept_whole_and_out_of_every_render(pair, edit, tmp_path, capfd):
    EDITS[edit]()
    bpy.ops.rts.bake(seconds=2)
    assert "Kept A (kept)" in capfd.readouterr().out
    reload(tmp_path)
    kept, root = bpy.data.collections["Take 1 Kept"], bpy.data.objects["A (kept)"]
    assert set(kept.objects) == {root, *root.children_recursive} and len(kept.objects) == 3
    assert kept.hide_render and root.users_scene == (bpy.context.scene,) and curves_of(root)
    skin = next(obj for obj in kept.objects if obj.type == "MESH")
    assert skin.modifiers[0].object == skin.parent and baked("A") != root


@pytest.mark.parametrize("operator", ["remove_bake", "remove_take"])
def test_deleting_keeps_an_edited_unit_too(pair, operator):
    EDITS["modifier"]()
    getattr(bpy.ops.rts, operator)()
    assert any("Mine" in obj.modifiers for obj in bpy.data.collections["Take 1 Kept"].objects)
    assert len(bpy.data.scenes) == 1 and "B (baked)" not in bpy.data.objects


def test_watching_saving_and_editing_the_originals_is_no_edit_of_the_bake(tmp_path):
    held("Idle"), gait("Walk")
    walker = tag("UNIT", biped("A"))
    village().bake_numbers = True
    add_move(walker, (3, -2))
    box("Pikes", 9, -9), bpy.ops.rts.tag(role="UNIT"), bpy.ops.rts.spawn(count=3)
    reload(tmp_path)  # which drops the unit types that the set-up has left unused
    walker = bpy.data.objects["A"]
    bpy.ops.rts.bake(seconds=7)
    before = counts()
    for scene in (take().baked_scene, bpy.context.scene):
        bpy.context.window.scene = scene
        go_to(60)
    bpy.data.actions["Walk"].name, walker.children[0].data.name = "Stroll", "Body"
    walker.children[0].data.vertices[0].co.x += 0.1
    reload(tmp_path)
    bpy.ops.rts.bake(seconds=7)
    assert counts() == before
    bpy.ops.rts.remove_bake()
    assert len(bpy.data.scenes) == 1 and not bpy.data.collections


def test_an_edit_of_an_armys_nodes_is_kept():
    tag("UNIT", box("Pikes"))
    bpy.ops.rts.spawn(count=3)
    bpy.ops.rts.bake(seconds=1)
    group = take().bake.objects[0].modifiers["Record"].node_group
    next(node for node in group.nodes if node.label).inputs[1].default_value = 50
    bpy.ops.rts.bake(seconds=1)
    assert bpy.data.objects["Pikes (kept)"].modifiers["Record"].node_group == group


def test_scenes_and_instancers_that_use_a_bake_get_the_new_one(pair):
    home = bpy.context.scene
    new_collection("Props", box("Rock", 9, 9))
    bpy.ops.rts.bake(seconds=2)
    shot, props = bpy.data.scenes.new("Shot"), bpy.data.collections["Props (baked)"]
    shot.collection.children.link(take().bake)
    bpy.context.window.scene = take().baked_scene
    bpy.ops.scene.new(type="LINK_COPY")
    twin, bpy.context.window.scene = bpy.context.scene, home
    bpy.data.collections["Props"].name = "Rocks"
    bpy.ops.rts.bake(seconds=2)
    assert set(baked("A").users_scene) == {home, shot, twin, take().baked_scene}
    assert props.objects.keys() == ["Rock"] and "A (kept)" not in bpy.data.objects


SET_UPS = {
    "range": lambda scene: fill(scene, frame_start=20),
    "marker": lambda scene: scene.timeline_markers.new("Mine", frame=5),
    "compositor": lambda scene: add_compositor(scene).nodes.new("CompositorNodeGlare"),
    "samples": lambda scene: fill(scene.cycles, samples=7),
    "view layer": lambda scene: scene.view_layers.new("Mine"),
}


@pytest.mark.parametrize("set_up", SET_UPS)
def test_a_baked_scene_that_was_set_up_outlasts_a_new_bake_and_its_deletion(set_up, capfd):
    tag("UNIT", box("Crate"))
    bpy.ops.rts.bake(seconds=2)
    SET_UPS[set_up](take().baked_scene)
    bpy.ops.rts.bake(seconds=3)
    bpy.ops.rts.remove_bake()
    assert len(bpy.data.scenes) == 2 and "Kept the scene" in capfd.readouterr().out


def test_baking_over_a_bake_without_a_record_keeps_all_of_it_once():
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_3.blend"))
    old = next(each for each in bpy.context.scene.rts.takes if each.bake)
    objects, scene, bake = set(old.bake.objects), old.baked_scene, old.bake
    fill(scene, frame_start=2, frame_end=5)
    bpy.ops.rts.bake(seconds=1)
    before = counts()
    bpy.ops.rts.bake(seconds=1)
    assert objects <= set(bpy.data.collections[f"{old.name} Kept"].objects) and counts() == before
    assert objects.isdisjoint(scene.objects) and set(bake.objects) < set(scene.objects)
    assert (scene.frame_start, scene.frame_end, old.bake) == (2, 5, bake)


def test_the_range_of_a_bake_without_a_record_follows_the_take_if_it_was_left_alone():
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_3.blend"))
    bpy.ops.rts.bake(seconds=3)
    assert next(each for each in bpy.data.scenes if each.rts.baked_from).frame_end == 73


def test_removing_a_demo_keeps_what_was_added_or_edited(tmp_path):
    mine = bpy.data.materials.new("Mine")
    bpy.ops.rts.add_demo(demo="DRILL")
    edited, *others = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and not obj.parent]
    edited.data.materials.append(mine)
    names = {edited.name, box("Statue").name}
    assign_action(bpy.data.objects["Statue"], held("Pose"))
    bpy.context.scene.world.color = 1, 0, 0
    gone = next(obj.name for obj in others if obj.data != edited.data)
    bpy.ops.rts.remove_demo()
    reload(tmp_path)
    assert (
        names <= set(bpy.data.collections["RTS Drill (kept)"].objects.keys()) and gone not in bpy.data.objects
    )
    assert "Mine" in bpy.data.materials and "Sky" in bpy.data.worlds and len(bpy.data.scenes) == 1
    assert not bpy.context.view_layer.objects


def test_a_demo_that_was_only_played_and_baked_goes_without_a_trace(tmp_path):
    before = snapshot()
    bpy.ops.rts.add_demo()
    bpy.ops.rts.play(), bpy.ops.rts.step(ticks=5), bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=0.2)
    go_to(3)
    reload(tmp_path)
    bpy.ops.rts.remove_demo()
    assert not differences(before)


def test_removing_a_demo_keeps_edited_tags_unit_types_and_rules(tmp_path):
    bpy.ops.rts.add_demo()
    bpy.data.objects["Oak"].rts.amount = 999
    bpy.data.objects["Archer"].rts.unit_type.health = 77
    bpy.context.scene.rts.research[0].name = "Alchemy"
    bpy.ops.rts.remove_demo()
    reload(tmp_path)
    assert bpy.data.objects["Oak"].rts.amount == 999 and bpy.data.node_groups["Archer"].health == 77
    assert bpy.data.scenes["RTS Demo (kept)"].rts.research[0].name == "Alchemy"
    assert "Soldier" not in bpy.data.objects and "Soldier" not in bpy.data.node_groups


def test_a_demo_stays_for_the_users_takes_and_its_scene_for_the_users_settings():
    bpy.ops.rts.add_demo(demo="DRILL")
    scene = bpy.context.scene
    scene.rts.seed, scene.rts.movement.turn_rate, count = 41, 2, len(scene.objects)
    add_move(next(obj for obj in scene.objects if obj.rts.role == "UNIT"), (1, 2))
    orders = len(scene.rts.takes[0].orders)
    bpy.ops.rts.remove_demo()
    assert bpy.context.scene != scene
    assert (len(scene.objects), len(scene.rts.takes[0].orders)) == (count, orders)
    bpy.context.window.scene = scene
    bpy.ops.rts.remove_demo(delete_takes=True)
    assert not bpy.data.objects and (scene.name, scene.rts.seed) == ("RTS Drill (kept)", 41)
