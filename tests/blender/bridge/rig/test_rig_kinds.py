"""Whatever a rig is made of, its puppet and its bake show what Blender's timeline shows."""

import math
import subprocess
import sys

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import (
    HAS_SLOTS,
    curves_by_slot,
    new_action,
    node_inputs,
)
from bl_ext.user_default.rts_preview.bridge.rig.channels import Channels
from bl_ext.user_default.rts_preview.bridge.rig.upper_body import upper_columns
from mathutils import Matrix

from tests.blender.support.making import (
    action,
    add_move,
    baked,
    bone,
    box,
    empty,
    play,
    problems,
    puppet,
    select,
    tag,
)
from tests.blender.support.rigging import (
    audition,
    biped,
    gait,
    parts_of,
    posed,
    prop,
    skinned,
    slide_of,
    vertices,
    worst_pose_error,
)
from tests.snapshot import differences, snapshot

SWING = [(0, 0), (2.5, 1.4), (4, -1), (17, 0.3), (24, 0)]


def curves(made):
    return [curve for slot in curves_by_slot(made).values() for curve in slot]


def eased(made, interpolation="BEZIER"):
    for curve in curves(made):
        for key in curve.keyframe_points:
            key.interpolation = interpolation
        curve.update()
    return made


def on_a_track(block, made, slot=0):
    track = block.animation_data_create().nla_tracks.new()
    track.name, track.mute = "Chop", True
    strip = track.strips.new("Chop", 0, made)
    if HAS_SLOTS:
        strip.action_slot = made.slots[slot]


@pytest.mark.parametrize("interpolation", ["BEZIER", "CONSTANT", "BOUNCE", "ELASTIC"])
@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_sharp_curves_in_every_rotation_mode(mode, interpolation):
    character = tag("UNIT", biped())
    character.pose.bones["hips"].rotation_mode = mode
    attribute = "rotation_euler" if mode == "XYZ" else f"rotation_{mode.lower()}"
    swing = eased(action("Swing", {bone("hips", attribute, mode == "QUATERNION"): SWING}), interpolation)
    assert worst_pose_error(character, [swing] * 3) < 0.001


def test_ik_with_a_pole_a_driver_a_curve_modifier_and_a_part_on_a_bone():
    character, handle = biped(), empty("Handle", location=(1, 0, 1))
    handle.parent, character.pose.bones["hand"]["bend"] = character, 0.0
    ik = character.pose.bones["chest"].constraints.new("IK")
    ik.target, ik.subtarget, ik.pole_target, ik.chain_count = character, "hand", handle, 2
    driver = ik.driver_add("influence").driver
    driver.expression, target = "1 - var / 3", driver.variables.new().targets[0]
    target.id, target.data_path = character, 'pose.bones["hand"]["bend"]'
    prop("Axe", character, "chest")
    reach = action("Reach", {bone("hand", "location", 1): SWING, ('pose.bones["hand"]["bend"]', 0): SWING})
    curves(eased(reach))[0].modifiers.new("NOISE").scale = 3
    assert worst_pose_error(tag("UNIT", character), [reach] * 3) < 0.001


def smiling():
    character = biped()
    skin = character.children[0]
    skin.shape_key_add()
    for point in skin.shape_key_add(name="Smile").data:
        point.co.x += 1
    skin.data.shape_keys.key_blocks["Smile"].value = 0
    chop = action("Chop", {bone("hand", "location", 2): SWING})
    if HAS_SLOTS:
        face, bag = chop, chop.layers[0].strips[0].channelbags.new(chop.slots.new("KEY", "Face")).fcurves
    else:
        face, bag = new_action("Face", "Face", "KEY")
    for frame, value in ((0, 0.2), (12, 1), (24, 0.2)):
        curve = bag[0] if len(bag) else bag.new('key_blocks["Smile"].value')
        curve.keyframe_points.insert(frame, value)
    on_a_track(character, chop)
    on_a_track(skin.data.shape_keys, face, -1)
    return tag("UNIT", character), chop


def test_shape_keys_play_with_their_clip():
    character, chop = smiling()
    assert worst_pose_error(character, [chop]) < 0.001


def test_shape_keys_are_baked_and_the_users_own_are_left_alone():
    character, chop = smiling()
    character.rts.unit_type.wiring["idle"].action = chop
    add_move(character, (0, 0), time=5)
    authored = snapshot()
    play(15)
    shown = vertices(puppet("Biped").objects)
    bpy.ops.rts.bake(seconds=1)
    bpy.context.scene.frame_set(13)
    assert vertices(baked("Biped").children_recursive) == pytest.approx(shown, abs=1e-3)
    assert shown[:, 0].min() > -0.11 and character.children[0].data.shape_keys.key_blocks["Smile"].value == 0
    bpy.context.scene.frame_set(1)
    bpy.ops.rts.remove_bake()
    assert not differences(authored) and len(bpy.data.shape_keys) == 1


def test_a_geometry_nodes_input_reads_the_puppets_own_object():
    character = biped()
    axe, halo = prop("Axe", character), box("Halo")
    tree = bpy.data.node_groups.new("Echo", "GeometryNodeTree")
    tree.interface.new_socket("Object", socket_type="NodeSocketObject")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    given, info, result = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeObjectInfo", "NodeGroupOutput"))
    info.transform_space = "RELATIVE"
    tree.links.new(given.outputs[0], info.inputs[0])
    tree.links.new(info.outputs["Geometry"], result.inputs[0])
    halo.parent, halo.modifiers.new("Echo", "NODES").node_group = character, tree
    node_inputs(halo.modifiers[0])[0][1](axe)
    wave = action("Wave", {bone("hand", "location", 2): SWING})
    assert worst_pose_error(tag("UNIT", character), [wave]) < 0.001


@pytest.mark.parametrize("delta", ["", "delta_"])
def test_a_stretched_plain_object_that_starts_its_clip_tilted_and_in_the_air(delta):
    crate = box("Crate", 3, 4)
    crate.scale = (1, 0.5, 2)
    rock = {
        (f"{delta}rotation_euler", 0): [(0, -0.4), (12, 0.4), (24, -0.4)],
        (f"{delta}location", 2): [(0, 1.5), (12, 0 if delta else 1), (24, 1.5)],
    }
    assert worst_pose_error(tag("UNIT", crate), [eased(action("Rock", rock))]) < 0.001


GENERATE_RIGIFY = """
import bpy, addon_utils, os, sys
bpy.ops.wm.read_homefile(use_empty=True)
addon_utils.enable("rigify", default_set=True)
bpy.ops.object.armature_basic_human_metarig_add()
bpy.ops.pose.rigify_generate()
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
os._exit(0)
"""


def test_a_rigify_control_rig(tmp_path):
    # In a process of its own, since the 4.5 wheel never exits once Rigify has generated a rig.
    subprocess.run([sys.executable, "-c", GENERATE_RIGIFY, tmp_path / "rig.blend"], check=True, timeout=120)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "rig.blend"))
    rig = bpy.data.objects["rig"]
    deforming = [b for b in rig.data.bones if b.use_deform]
    skinned(rig, {b.name: np.array([b.head_local, b.tail_local, b.tail_local * 1.05]) for b in deforming})
    keys = {bone(name, "location", 1): [(f, v / 5) for f, v in SWING] for name in ("foot_ik.L", "hand_ik.R")}
    keys[bone("torso", "location", 2)] = [(0, 0), (12, -0.2), (24, 0)]
    keys[bone("chest", "rotation_quaternion", 3)] = [(0, 0), (12, 0.3), (24, 0)]
    keys['pose.bones["upper_arm_parent.R"]["IK_FK"]', 0] = [(0, 0), (24, 1)]
    assert worst_pose_error(tag("UNIT", rig), [eased(action("Lunge", keys))]) < 0.001
    channels = Channels(parts_of(rig), [(0, *key) for key in keys])
    is_upper = upper_columns(channels, parts_of(rig))
    assert [is_upper[channels.column[0, *key]] for key in keys] == [False, True, False, True, True]


def test_of_a_rig_lying_in_centimetres_only_the_walks_drift_is_taken_out():
    character = biped()
    lying = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    character.data.transform(lying.inverted())
    character.children[0].data.transform(lying.inverted())
    character.matrix_world = lying
    sway = {bone("chest", "location", 0): [(0, 0), (6, 0.1), (18, -0.1), (24, 0)]}
    walk, idle = gait("Walk", travel=True, more=sway), action("Idle", sway)
    for curve in (*curves(walk), *curves(idle)):
        for key in curve.keyframe_points:
            key.co.y *= 100
    as_made = [key.co[:] for curve in curves(walk) for key in curve.keyframe_points]
    tag("UNIT", character).rts.unit_type.foot_ik = False  # whose hips follow the feet
    for state in ("idle", "walk"):
        audition(character, state, 10)
        chest = []
        for _ in range(60):
            bpy.ops.rts.step()
            chest.append(vertices(puppet("Biped").objects)[24:32].mean(axis=0))
        assert np.ptp(chest, axis=0) == pytest.approx((0.2, 0, 0), abs=0.015)
    bpy.ops.rts.stop()
    assert [key.co[:] for curve in curves(walk) for key in curve.keyframe_points] == as_made
    assert slide_of(character, 1) < 0.03


def test_a_cycle_that_lacks_its_last_frame_is_not_taken_for_root_motion():
    walk = gait("Walk", shift=0.25)
    walk.use_frame_range, walk.frame_start, walk.frame_end = True, 0, 23
    character = tag("UNIT", biped())
    character.rts.unit_type.wiring["chop"].root_motion = "REMOVE"
    assert worst_pose_error(character, [walk]) < 0.001


def test_clips_that_stand_a_rig_up_and_scale_it_give_it_its_size():
    grown = {bone("root", "scale", axis): [(0, 10), (24, 10)] for axis in range(3)}
    gait("Walk", more=grown)
    tag("UNIT", biped())
    units = play().world.units
    assert (units.scale[0], units.radius[0]) == pytest.approx((20, 5), rel=0.02)


def test_a_unit_that_is_the_child_of_another_goes_its_own_way_and_a_store_on_one_is_named():
    gait("Walk")
    horse, rider, bag = tag("UNIT", biped("Horse")), tag("UNIT", biped("Rider")), tag("STORE", box("Bag", -6))
    rider.parent, rider.location, bag.parent = horse, (3, 0, 0), horse
    add_move(horse, (0, -5))
    add_move(rider, (8, 0))
    assert any("Horse: its child Bag has a role of its own" in problem for problem in problems())
    authored = snapshot()
    play(200)
    for name, place in (("Horse", (0, -5)), ("Rider", (8, 0))):
        assert len(puppet(name).objects) == 2
        assert vertices(puppet(name).objects)[:8, :2].mean(axis=0) == pytest.approx(place, abs=0.05)
    bpy.ops.rts.stop()
    assert not differences(authored)


def test_an_fbx_clip_that_is_an_action_for_each_object_plays_whole():
    body, leg = box("Body"), box("Leg", size=(0.2, 0.2, 0.5))
    leg.parent = body
    action("Body|Idle", {("scale", 2): [(0, 1), (24, 1)]}, made_for="Slot")
    action("Leg|Idle", {("location", 0): [(0, 2), (24, 2)]}, made_for="Slot")
    select(tag("UNIT", body))
    play(1)
    assert puppet("Body").objects[1].location.x == 2


def test_a_bone_on_the_timelines_own_action_is_at_rest_whatever_frame_that_is_on():
    gait("Walk")
    character = biped()
    character.pose.bones["hand"].location.z = 1
    character.pose.bones["hand"].keyframe_insert("location")
    audition(tag("UNIT", character), "walk", 3)
    assert posed(character, "hand").location.z == 0
