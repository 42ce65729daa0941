"""The demo level: light, laid out with room to play, and animated without sliding or popping."""

import math
from itertools import combinations

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.demo.level import build_level
from bl_ext.user_default.rts_preview.bridge.versions import assign_action, curves_by_slot

SPEEDS = {"walk": 1.3, "carry": 1.5, "run": 3.0}
STRIKES = ("chop", "mine", "harvest", "gather", "attack", "skill")


@pytest.fixture
def level():
    bpy.ops.wm.read_homefile(use_empty=True)
    return build_level(bpy.context.scene)


def units(level):
    return level.workers + level.soldiers + level.raiders


def apart(first, second):
    return math.dist(first.location.xy, second.location.xy)


def play(rig, action):
    """The skinned vertices in the rig's space: [frames, vertices, 3]."""
    assign_action(rig, action)
    frames = []
    for frame in range(int(action.frame_range[0]), int(action.frame_range[1]) + 1):
        bpy.context.scene.frame_set(frame)
        body = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
        frames.append([vertex.co[:] for vertex in body.data.vertices])
    return np.array(frames)


def test_the_level_is_light_and_gentle(level):
    meshes = [obj.data for obj in bpy.context.scene.objects if obj.type == "MESH"]
    assert sum(len(mesh.loop_triangles) for mesh in meshes) < 25_000
    assert min(face.normal.z for face in level.landscape.data.polygons) > math.cos(math.radians(20))


def test_everything_stands_on_the_ground_with_room_round_it(level):
    resources = level.trees + level.bushes + level.minerals + level.logs
    standing = [*units(level), *resources, *level.rocks, *level.walls, level.store]
    for obj in standing:
        _, ground, _, _ = level.landscape.ray_cast((*obj.location.xy, 10), (0, 0, -1))
        assert obj.matrix_world.translation.z == pytest.approx(ground.z, abs=0.03), obj.name
    assert min(apart(*pair) for pair in combinations(standing, 2)) >= 2
    assert all(5 <= apart(resource, level.store) <= 10 for resource in resources)
    assert min(math.dist(obj.location.xy, level.meeting_place) for obj in standing) > 6
    for raider in level.raiders:
        assert min(apart(raider, other) for other in level.workers + level.soldiers + resources) >= 16
        assert math.dist(raider.location.xy, level.meeting_place) >= 16


def test_building_twice_gives_the_same_level_and_leaves_the_active_scene_alone(level):
    home, rig = bpy.context.scene, level.workers[0]
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    objects = set(home.objects)
    again = build_level(bpy.data.scenes.new("Second"))
    assert (bpy.context.scene, bpy.context.object, rig.mode) == (home, rig, "EDIT")
    assert set(home.objects) == objects
    assert len(again.workers[0].pose.bones) == len(rig.pose.bones) > 0
    assert [unit.matrix_world for unit in units(again)] == [unit.matrix_world for unit in units(level)]
    assert not any(unit.animation_data for unit in units(again))


def test_every_clip_moves_every_kind_of_character_and_only_death_does_not_loop(level):
    for rig in (level.workers[-1], level.soldiers[0], level.raiders[1]):
        for state, action in level.actions.items():
            track = play(rig, action)
            assert np.ptp(track, axis=0).max() > 0.05, state
            assert track[..., 2].min() > -0.2, state  # a blade may bite into the ground
            if state == "death":
                assert track[-1, :, 2].max() < 0.7
            else:
                assert np.abs(track[-1] - track[0]).max() < 1e-3, state


@pytest.mark.parametrize("state", SPEEDS)
def test_a_planted_foot_moves_backwards_at_the_speed_of_the_gait(level, state):
    track = play(level.soldiers[0], level.actions[state])
    on_ground = track[..., 2] < 0.002
    planted = on_ground[1:] & on_ground[:-1]
    velocities = np.diff(track, axis=0)[planted] * bpy.context.scene.render.fps
    assert planted.any(axis=1).mean() > 0.6
    assert np.abs(velocities - (0, SPEEDS[state], 0)).max() < 0.05


def test_loops_end_on_the_values_they_start_with(level):
    """A quaternion that came back negated would show the same pose, but spoil a cross-fade."""
    for state in level.actions.keys() - {"death"}:
        (curves,) = curves_by_slot(level.actions[state]).values()
        for curve in curves:
            keys = curve.keyframe_points
            assert keys[-1].co.y == pytest.approx(keys[0].co.y, abs=1e-4), (state, curve.data_path)


def test_strikes_mark_their_impact(level):
    for state in STRIKES:
        start, end = level.actions[state].frame_range
        assert 0.8 <= (end - start) / bpy.context.scene.render.fps <= 1.3
        assert start < level.actions[state].pose_markers["hit"].frame < end
