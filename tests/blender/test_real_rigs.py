import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.versions import HAS_SLOTS
from bl_ext.user_default.rts_preview.bridge.wiring import wired_actions

from tests.blender.making import add_move, baked, load, play, points, puppet, tag
from tests.shared_data import shared_tool
from tests.snapshot import differences, snapshot

# File: height, how its idle and walk are named, and the walk's natural speed.
RIGS = {
    "kaykit_barbarian.glb": (2.4, "Idle", "Walking_A", 0.66),
    "mesh2motion_kaiju.glb": (2.1, "Idle", "Walk", 0.58),
    "khronos_fox.glb": (75, "Survey", "Walk", 96),
    "quaternius_knight.fbx": (5.6, "Idle", "Walking", 3.1),
    "quaternius_knight.blend": (5.6, "Idle", "Walking", 2.9),
    "kenney_character/character.glb": (1.1, "idle", "walk", 1.0),
}


def tagged(file):
    tag("UNIT", *load(f"rigs/{file}"))
    (top,) = [obj for obj in bpy.context.scene.objects if obj.rts.role == "UNIT"]
    return top


@pytest.mark.parametrize("file", RIGS)
def test_a_rig_as_imported_is_wired_walks_with_planted_feet_and_is_left_alone(file):
    height, idle, walk, speed = RIGS[file]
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
    bpy.ops.rts.bake(seconds=4)
    assert not [key for key in differences(authored) if key in authored and key.startswith("object ")]
    slide = shared_tool("foot_slide").foot_slide(bpy.context.scene, baked(top.name), range(30, 96))
    assert slide < 0.45  # skating is 1, and some of these clips allow no less than 0.27


@pytest.mark.parametrize("file", RIGS)
def test_the_pose_is_blenders_own_evaluation_of_the_action(file):
    top = tagged(file)
    walk = top.rts.unit_type.wiring["walk"].action
    top.rts.unit_type.wiring["idle"].action = walk
    originals = sorted([top, *top.children_recursive], key=lambda obj: obj.name)
    progress = play(7).moment.layers.progress[0, 0]
    shown = points(sorted(puppet(top.name).objects, key=lambda obj: obj.name))
    bpy.ops.rts.stop()
    for obj in originals:
        if data := obj.animation_data:
            strips = [
                s for track in data.nla_tracks for s in track.strips if track.name in (walk.name, "walk")
            ]
            data.use_nla, data.action = False, strips[0].action if strips else walk if obj == top else None
            if HAS_SLOTS and data.action:
                data.action_slot = strips[0].action_slot if strips else walk.slots[0]
        for bone in obj.pose.bones if obj.pose else ():
            bone.matrix_basis.identity()
    frame = walk.frame_range[0] + progress * (walk.frame_range[1] - walk.frame_range[0])
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    assert np.abs(points(originals) - shown).max() < 0.005 * RIGS[file][0]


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
        offsets.append(points(puppet(top.name).objects)[:, 1].mean() - preview.moment.position[0, 1])
    assert np.ptp(offsets) < 0.25
