"""Auto Wire's judgement of motion, and what tagging makes of a model of several objects."""

import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.bridge.storage.wiring import wired_actions

from tests.blender.support.making import action, add_move, baked, bone, box, empty, play, puppet, tag
from tests.blender.support.rigging import audition, biped, gait, held, skinned, slide_of, vertices

FALL = {bone("root", "rotation_quaternion", 1): [(0, 0), (24, 1)]}


def wired(unit):
    return {state: made.name for state, made in wired_actions(unit.rts.unit_type).items()}


def units():
    return sorted(obj.name for obj in bpy.data.objects if obj.rts.role == "UNIT")


def sidestep(name, step):
    made = gait(name, step)
    for curve in next(iter(curves_by_slot(made).values())):
        curve.array_index = 0 if curve.array_index == 1 else curve.array_index
    return made


def snake(head_sign):
    """A row of bones along X, whose bends travel from one end to the other."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig, curves = bpy.context.object, {}
    rig.data.edit_bones.remove(rig.data.edit_bones[0])
    for n in range(8):
        new = rig.data.edit_bones.new(f"b{n}")
        new.head, new.tail = (n - 3.5, 0, 0.1), (n - 3.5, 0.1, 0.1)
        wave = [0.3 * math.sin(math.tau * frame / 24 + head_sign * 0.8 * n) for frame in range(25)]
        curves[bone(f"b{n}", "location", 1)] = list(enumerate(wave))
    bpy.ops.object.mode_set(mode="OBJECT")
    corners = np.array(np.meshgrid(*[(-0.1, 0.1)] * 3)).reshape(3, -1).T
    skinned(rig, {f"b{n}": corners + np.array((n - 3.5, 0, 0.1)) for n in range(8)})
    action("Slither", curves)
    return rig


def test_a_pose_is_no_idle_a_fall_is_no_walk_and_each_is_accounted_for():
    held("Take", frames=1), held("Take.001"), action("Take.002", FALL), action("Walk", FALL), gait("Take.003")
    unit = tag("UNIT", biped())
    assert wired(unit) == {"idle": "Take.001", "death": "Take.002", "walk": "Take.003"}
    assert unit.rts.unit_type.clip_notes.splitlines() == [
        "Take: it is a pose.",
        "Walk: it is a fall, and so no Walk.",
    ]


@pytest.mark.parametrize("name", ["Tank_Forward", "Shamble", "metarigAction.003", "Jump"])
def test_a_gait_of_any_name_is_the_walk_and_sets_the_speed(name):
    gait(name)
    assert wired(tag("UNIT", biped())) == {"walk": name}
    assert play().world.units.speed[0] == pytest.approx(1.2)


def test_backing_and_strafing_are_told_by_their_motion():
    gait("Take", step=-0.6), sidestep("Take.001", 0.3), gait("Take.002"), sidestep("Take.003", -0.3)
    unit = tag("UNIT", biped())
    assert unit.rts.unit_type.forward == "-Y"
    assert wired(unit) == {
        "walk_back": "Take",
        "strafe_right": "Take.001",
        "walk": "Take.002",
        "strafe_left": "Take.003",
    }


@pytest.mark.parametrize(("sign", "forward"), [(1, "X"), (-1, "-X")])
def test_a_snake_faces_where_its_bends_come_from(sign, forward):
    unit = tag("UNIT", snake(sign))
    assert wired(unit)["walk"] == "Slither" and unit.rts.unit_type.forward == forward


def test_a_clip_with_another_prefix_plays_in_a_bake():
    gait("Walk")
    rig = biped()
    rig.animation_data_clear()
    for each in rig.data.bones:
        each.name = f"mixamorig1:{each.name}"
    for curve in next(iter(curves_by_slot(bpy.data.actions["Walk"]).values())):
        curve.data_path = curve.data_path.replace("mixamorig1:", "")
    assert slide_of(tag("UNIT", rig), 1.2) < 0.03


def test_a_clip_that_keys_the_rigs_own_scale_does_not_resize_it():
    gait("Walk", more={("scale", axis): [(0, 0.01), (24, 0.01)] for axis in range(3)})
    rig = biped()
    rig.parent = empty("Mannequin")
    add_move(tag("UNIT", rig.parent), (0, -9))
    bpy.ops.rts.bake(seconds=2)
    bpy.context.scene.frame_set(30)
    assert np.ptp(vertices(baked("Mannequin").children_recursive)[:, 2]) == pytest.approx(2, abs=0.01)


def test_a_cars_loose_wheels_join_it_and_say_where_its_front_is_and_a_bystander_does_not():
    body = box("Car", size=(4, 2, 1), z=0.3)
    ends = (("Front", 1.4), ("Rear", -1.4))
    wheels = [box(f"{end} Wheel", x, y, (0.6, 0.2, 0.6)) for end, x in ends for y in (-1.1, 1.1)]
    placed = [wheel.matrix_world.copy() for wheel in wheels]
    tag("UNIT", body, *wheels, box("Guard", 0, 1.25, (0.5, 0.5, 1.8)))
    assert units() == ["Car", "Guard"] and body.rts.unit_type.forward == "X"
    assert np.array([wheel.matrix_world for wheel in wheels]) == pytest.approx(np.array(placed), abs=1e-5)
    assert sorted(bpy.data.node_groups.keys()) == ["Car", "Guard"]


def test_a_rider_and_its_mount_are_one_unit_and_play_one_state():
    mount, rider = biped("Horse"), biped("Rider")
    for each in rider.data.bones:
        each.name = f"rider_{each.name}"
    rider.scale, rider.location.z = (0.6,) * 3, 1.5
    gait("Horse_Walk"), held("Rider_Walk", "rider_hand", 0.4), held("Rider_Idle", "rider_hand", 0.1)
    tag("UNIT", mount, rider)
    assert units() == ["Horse"]
    audition(mount, "walk", 20)
    horse, man = (obj.pose.bones for obj in puppet("Horse").objects if obj.pose)
    assert man["rider_hand"].location.z == pytest.approx(0.4) and horse["foot.L"].location.length > 0.01


def test_forward_is_not_taken_from_a_stance_and_a_later_gait_corrects_it():
    rig = biped()
    rig.pose.bones["hips"].rotation_quaternion = 1, 0, 0, 1
    assert tag("UNIT", rig).rts.unit_type.forward == "-Y"
    twin = biped("Twin")
    twin.data.bones["foot.L"].name, twin.data.bones["foot.R"].name = "toe.R", "toe.L"
    unit_type = tag("UNIT", twin).rts.unit_type
    assert unit_type.forward == "Y"
    for curve in next(iter(curves_by_slot(gait("Walk")).values())):
        curve.data_path = curve.data_path.replace("foot", "toe")
    bpy.ops.rts.auto_wire()
    assert unit_type.forward == "-Y"


def test_a_clip_that_hardly_gets_anywhere_is_not_taken_for_backing():
    gait("Walk"), gait("Take", step=-0.3, frames=130)
    assert wired(tag("UNIT", biped())) == {"walk": "Walk"}


def test_a_short_cycle_that_leaves_out_its_last_frame_is_not_doubted():
    run = gait("Run", frames=8)
    run.use_frame_range, run.frame_start, run.frame_end = True, 0, 7
    assert tag("UNIT", biped()).rts.unit_type.wiring["run"].doubt == ""
