import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.rig.actions import fit
from bl_ext.user_default.rts_preview.bridge.storage.wiring import wired_actions

from tests.blender.support.making import add_move, empty, load, play, points, puppet, select, tag
from tests.blender.support.rigging import audition, parts_of, slide_of, worst_pose_error
from tests.snapshot import differences, snapshot

# File: height, how its idle and walk are named, the walk's natural speed, and the least slide that it allows.
RIGS = {
    "kaykit_barbarian.glb": (2.4, "Idle", "Walking_A", 0.66, 0.12),
    "mesh2motion_kaiju.glb": (2.1, "Idle", "Walk", 0.58, 0.27),
    "khronos_fox.glb": (75, "Survey", "Walk", 96, 0.2),
    "quaternius_knight.fbx": (5.6, "Idle", "Walking", 3.1, 0.27),
    "quaternius_knight.blend": (5.6, "Idle", "Walking", 2.9, 0.23),
    "kenney_character/character.glb": (1.1, "idle", "walk", 3.5, 0.04),
}
CLIP_FILES = [f"kaykit_anim_{name}.glb" for name in ("general", "movementbasic", "tools")]


def tagged(file):
    tag("UNIT", *load(f"rigs/{file}"))
    (top,) = [obj for obj in bpy.context.scene.objects if obj.rts.role == "UNIT"]
    return top


@pytest.mark.parametrize("file", RIGS)
def test_a_rig_as_imported_is_wired_walks_with_planted_feet_and_is_left_alone(file):
    height, idle, walk, speed, allowed = RIGS[file]
    top = tagged(file)
    wired = {
        state: action.name.split("|")[-1].removesuffix(f"_{top.name}")
        for state, action in wired_actions(top.rts.unit_type).items()
    }
    assert (
        wired["idle"].startswith(idle)
        and wired["walk"].startswith(walk)
        and top.rts.unit_type.forward == "-Y"
    )
    top.location.x += 2 * height  # some clips key the object, and must not pull it back
    add_move(top, (20 * height, 0), speed=speed)
    authored = snapshot()
    world = play(45).world
    body = points([obj for obj in puppet(top.name).objects if obj.parent_type != "BONE"])
    assert world.unit(top.name).state == "walk"
    assert np.ptp(body[:, 2]) == pytest.approx(height, rel=0.2) and abs(body[:, 2].min()) < 0.08 * height
    assert body[:, 0].min() < world.unit(top.name).position[0] < body[:, 0].max()
    bpy.ops.rts.bake(seconds=1)
    for key, (before, after) in differences(authored).items():
        if before and key.startswith("object "):  # the baked scene links shared objects, such as bone shapes
            mirrors = [f"{name} (baked)" for name in before["collections"]]
            assert after == before | {"collections": sorted(before["collections"] + mirrors)}
    for share in (0.7, 1.4):
        assert slide_of(top, share * speed) < allowed + 0.1


@pytest.mark.parametrize("file", [*RIGS, *CLIP_FILES])
def test_every_action_shows_as_blender_evaluates_it(file):
    top = tagged(file)
    actions = [action for action in bpy.data.actions if fit(action, parts_of(top))]
    assert len(actions) >= 3
    assert worst_pose_error(top, actions[:: len(actions) // 10 + 1]) < 0.001


def test_job_clips_from_another_file_are_wired_and_combat_clips_are_not_mistaken_for_them():
    load("rigs/kaykit_anim_tools.glb")
    load("rigs/khronos_fox.glb")
    wired = {
        state: action.name
        for state, action in wired_actions(tagged("kaykit_barbarian.glb").rts.unit_type).items()
    }
    wired = {state: name.removesuffix("_Rig").removesuffix("_Rig_Medium") for state, name in wired.items()}
    assert (wired["chop"], wired["mine"], wired["run"]) == ("Chopping", "Pickaxing", "Running_A")
    assert (wired["attack"], wired["hit"], wired["death"]) == ("1H_Melee_Attack_Chop", "Hit_A", "Death_A")


def test_a_walk_with_root_motion_stays_with_the_unit():
    top = tagged("mesh2motion_kaiju.glb")
    top.rts.unit_type.wiring["walk"].action = next(
        a for a in bpy.data.actions if a.name.startswith("Walk RM")
    )
    add_move(top, (0, -50), speed=0.6)
    preview, offsets = play(30), []
    for _ in range(12):
        bpy.ops.rts.step(ticks=7)
        offsets.append(points(puppet(top.name).objects)[:, 1].mean() - preview.render_state.position[0, 1])
    assert np.ptp(offsets) < 0.25
    assert slide_of(top, 0.6) < 0.4


def test_under_an_upper_body_action_the_knights_ik_legs_are_those_of_his_walk():
    top = tagged("quaternius_knight.blend")
    carry = top.rts.unit_type.wiring["carry"]
    carry.action, carry.body = bpy.data.actions["swordAttackJump"], "UPPER"
    seen = []
    for state in ("walk", "carry"):
        audition(top, state, 30)
        rig = puppet(top.name).objects[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
        seen.append([rig.pose.bones[name].tail[:] for name in ("LowerLeg.L", "UpperLeg.R", "Palm.R")])
        bpy.ops.rts.stop()
    shin, thigh, palm = np.linalg.norm(np.subtract(*seen), axis=1)
    assert max(shin, thigh) < 1e-3 and palm > 0.3


@pytest.mark.parametrize("file", ["khronos_fox.glb", "kenney_character/character.glb"])
def test_the_forward_axis_is_found_however_the_model_is_turned_inside_its_top_object(file):
    objects = load(f"rigs/{file}")
    holder, model = empty("Holder"), next(obj for obj in objects if not obj.parent)
    model.parent, model.rotation_mode, model.rotation_euler.z = holder, "XYZ", np.pi / 2
    assert tag("UNIT", holder).rts.unit_type.forward == "X"


def test_a_second_import_keeps_to_its_own_actions():
    first = tagged("quaternius_knight.fbx")
    second = next(obj for obj in load("rigs/quaternius_knight.fbx") if obj.type == "ARMATURE")
    second.rts.role = "UNIT"
    select(second)
    bpy.ops.rts.new_unit_type()
    bpy.ops.rts.auto_wire()
    walks = [wired_actions(top.rts.unit_type)["walk"].name for top in (first, second)]
    assert [name.partition("|")[0] for name in walks] == [first.name, second.name]
