"""Foot IK in play, in an audition and in a bake, judged by the evaluated meshes."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.checks.rig_check import rig_check
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan

from tests.blender.support.baking import add_faces, go_to, strips_of
from tests.blender.support.creatures import HEIGHT, creature, gap_and_drag, landscape, lay_down, soles
from tests.blender.support.making import add_move, baked, play, puppet
from tests.blender.support.rigging import audition, vertices


def baked_soles(frames, legs=2):
    objects, track = baked("Beast").children_recursive, []
    for frame in frames:
        go_to(frame)
        track.append(soles(objects, legs))
    return np.array(track)


@pytest.mark.parametrize(
    ("pairs", "has_ik", "profile", "is_laid_down"),
    [
        (1, False, "stairs", True),
        (1, True, "slope", False),
        (2, False, "slope", False),
        (3, True, "stairs", False),
    ],
)
def test_feet_keep_to_the_ground(pairs, has_ik, profile, is_laid_down):
    ground, rig = landscape(profile), creature(pairs, has_ik)
    if is_laid_down:
        lay_down(rig)
    add_move(rig, (12, 0), speed=1)
    bpy.ops.rts.bake(seconds=6.5)
    track = baked_soles(range(84, 156), 2 * pairs)
    gap, drag = gap_and_drag(track, ground)
    assert gap < 0.015 and drag < 0.05
    trunk = vertices([obj for obj in baked("Beast").children_recursive if obj.type == "MESH"])[-8:]
    along = trunk[2] - trunk[0]
    assert along[2] / along[0] == pytest.approx(0.45 * (pairs > 1), abs=0.15 if pairs > 1 else 1e-3)
    if profile == "slope":
        clearance = track[..., ::2, 2] - ground(track[..., ::2, :])
        assert np.percentile(clearance.max(axis=2), 20, axis=0).max() < 0.02 * HEIGHT  # of the whole sole


@pytest.mark.parametrize("pairs", [1, 2])
def test_a_unit_that_turns_round_takes_steps_unless_its_type_has_no_foot_ik(pairs):
    ground, rig = landscape("flat"), creature(pairs)
    add_move(rig, (-1.5, 0.05), speed=1, time=0.5)
    bpy.ops.rts.bake(seconds=3)
    assert gap_and_drag(baked_soles(range(72), 2 * pairs), ground)[1] < 0.05
    for obj in baked("Beast").children_recursive:
        for track in obj.animation_data.nla_tracks if obj.pose else ():
            track.mute |= track.name == "Foot IK"
    muted = baked_soles(range(72), 2 * pairs)
    assert gap_and_drag(muted, ground)[1] > 0.15
    bpy.ops.rts.remove_bake()
    rig.rts.unit_type.foot_ik = False
    bpy.ops.rts.bake(seconds=3)
    assert "Foot IK" not in strips_of("Beast", left_out=())
    assert np.allclose(baked_soles(range(72), 2 * pairs), muted, atol=1e-4)


@pytest.mark.parametrize("pairs", [1, 2])
def test_a_unit_does_not_crouch_on_a_slope(pairs):
    ground, rig = landscape("slope"), creature(pairs)
    add_move(rig, (12, 0), speed=1)
    bpy.ops.rts.bake(seconds=5.5)
    armature, heights = next(obj for obj in baked("Beast").children_recursive if obj.pose), []
    for frame in range(90, 130):
        go_to(frame)
        hips = np.array(armature.matrix_world @ armature.pose.bones["trunk"].head)
        heights.append(hips[2] - ground(hips))
    assert min(heights) > 0.9  # it stands at 1


def test_a_low_tail_stays_out_of_the_slope_behind():
    ground, rig = landscape("slope"), creature(has_tail=True)
    rig.location, rig.rotation_euler.z = (6, 0, ground(np.array([6.0]))), np.pi
    add_move(rig, (-3, 0), speed=1)
    bpy.ops.rts.bake(seconds=3)
    tail = baked_soles(range(0, 72, 2), 3)[:, 2]
    clearance = (tail[..., 2] - ground(tail)).min(axis=1)
    assert clearance.min() > -0.02 and clearance.max() < 0.15


@pytest.mark.parametrize(("scale", "ahead"), [((1, -1, 1), 1), ((-1, 1, 1), -1)])
def test_a_mirrored_unit_walks_toes_first_and_does_not_drag(scale, ahead):
    ground, rig = landscape("slope"), creature()
    rig.scale = scale
    assert np.cos(play().render_state.heading[0]) == pytest.approx(ahead)
    bpy.ops.rts.stop()
    add_move(rig, (12, 0), speed=1)
    bpy.ops.rts.bake(seconds=5)
    assert gap_and_drag(baked_soles(range(72, 120)), ground)[1] < 0.03
    bpy.ops.rts.remove_bake()
    rig.rts.unit_type.file_format = 3  # whose Forward has been set to suit the mirroring
    assert np.cos(play().render_state.heading[0]) == pytest.approx(-ahead)


def test_play_seek_and_bake_show_the_same_feet():
    landscape("stairs")
    rig = creature(2)
    for time, target in ((0, (6, 0)), (4.5, (0, 3)), (8, (5, -2))):
        add_move(rig, target, speed=1, time=time)
    ticks, watched, preview = (20, 145, 160, 250, 295), {}, play()
    for tick in range(1, 296):
        preview.advance(1)
        if tick in ticks:
            preview.show()
            watched[tick] = soles(puppet("Beast").objects, 4)
    state = preview.world.state_hash()
    for order in ((160, 20, 250), (250, 145)):  # by saved states, and in a new play by a run-up
        for tick in order:
            preview.seek(tick)
            preview.show()
            assert np.allclose(soles(puppet("Beast").objects, 4), watched[tick], atol=1e-3), tick
        bpy.ops.rts.stop()
        preview = play()
    bpy.ops.rts.stop()
    for bpy.context.scene.rts.takes[0].bake_poses, count in (("STRIPS", 5), ("KEYS", 2)):
        bpy.ops.rts.bake(seconds=ticks[count - 1] / 30)
        found = baked_soles([tick * 0.8 for tick in ticks[:count]], 4)
        assert np.allclose(found, list(watched.values())[:count], atol=0.01)
        bpy.ops.rts.remove_bake()
    rig.rts.unit_type.foot_ik = False
    assert play(295).world.state_hash() == state


def test_a_seek_back_that_is_broken_off_in_every_frame_arrives_with_the_same_feet():
    landscape("stairs")
    add_move(creature(), (12, 0), speed=1)
    preview = play(150)
    watched = soles(puppet("Beast").objects, 2)
    bpy.ops.rts.stop()
    preview = play()
    preview.seek(400)
    for _ in range(15):
        preview.seek(150, goes_on=iter([*[True] * 10, False, False]).__next__)
    preview.show()
    assert preview.world.tick == 150
    assert np.allclose(soles(puppet("Beast").objects, 2), watched, atol=1e-3)


def test_the_layer_survives_an_exported_take(tmp_path):
    ground, rig = landscape("slope"), creature()
    add_faces(rig.children[0].data)
    add_move(rig, (12, 0), speed=1)
    bpy.ops.rts.bake(seconds=4)
    expected = baked_soles((70, 80, 90))
    assert ground(expected).min() > 0.2
    bpy.ops.rts.export_take(filepath=str(tmp_path / "take.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "take.glb"))
    skins = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.vertex_groups]
    for frame, feet in zip((70, 80, 90), expected, strict=True):
        bpy.context.scene.frame_set(frame + 1)
        assert np.linalg.norm(feet.reshape(-1, 1, 3) - vertices(skins), axis=2).min(axis=1).max() < 0.005


def test_an_audition_plants_the_feet_on_its_treadmill():
    preview, view, track = audition(creature(), "walk", 15), bpy.context.window_manager.rts_animation, []
    view.ground = "STAIRS_DOWN"
    for _ in range(70):
        preview.advance(1)
        preview.show()
        track.append(soles(puppet("Beast").objects, 2) + preview.proxies.feet.travel)
    treadmill, view.ground = preview.treadmill, "FLAT"
    assert np.ptp(np.array(track)[..., 2]) > 0.8
    gap, drag = gap_and_drag(np.array(track), lambda points: treadmill.heights(points[..., 0] + 0j))
    assert gap < 0.015 and drag < 0.05


def test_rig_check_names_a_rig_without_legs_and_it_plays_as_it_is():
    landscape("slope")
    rig = creature()

    def faults():
        scan = SceneScan.now(bpy.context.scene, bpy.context.view_layer)
        return [
            problem.fault for problem in rig_check(scan, scan.scene_unit(rig)) if "foot IK" in problem.fault
        ]

    assert not faults()
    rig.rts.unit_type.wiring["walk"].action = rig.rts.unit_type.wiring["idle"].action
    assert len(faults()) == 1
    add_move(rig, (12, 0), speed=1)
    bpy.ops.rts.bake(seconds=1)
    assert "Foot IK" not in strips_of("Beast", left_out=())
    rig.rts.unit_type.foot_ik = False
    assert not faults()
