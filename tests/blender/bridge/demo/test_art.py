"""The demos' characters are animated without sliding or popping."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import assign_action, curves_by_slot
from bl_ext.user_default.rts_preview.bridge.demo import unit_kinds
from bl_ext.user_default.rts_preview.bridge.demo.art.terrain import DemoTerrain
from bl_ext.user_default.rts_preview.bridge.demo.level_builder import LevelBuilder
from bl_ext.user_default.rts_preview.bridge.storage.wiring import LISTED, wired_actions
from bl_ext.user_default.rts_preview.core.scenario.animation.states import OPTIONAL_STATES

SPEEDS = {"walk": 1.3, "carry": 1.5, "run": 3.0}
STRIKES = ("chop", "mine", "harvest", "gather", "build", "attack", "shoot", "skill", "cast")


@pytest.fixture
def level():
    return LevelBuilder(bpy.context.scene, DemoTerrain((8, 8), surroundings=0))


def add_units(level, name):
    return level.add_units(getattr(unit_kinds, name), "blue", [(0, 0)], facing=0)[0]


def play(rig, action):
    """The skinned vertices in the rig's space: [frames, vertices, 3]."""
    assign_action(rig, action)
    frames = []
    for frame in range(int(action.frame_range[0]), int(action.frame_range[1]) + 1):
        bpy.context.scene.frame_set(frame)
        body = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
        frames.append([vertex.co[:] for vertex in body.data.vertices])
    return np.array(frames)


def test_every_state_has_a_clip(level):
    assert set(level.actions) == set(LISTED).difference(OPTIONAL_STATES)


@pytest.mark.parametrize("name", ["WORKER", "SOLDIER", "ARCHER", "HEALER", "ELDER", "RAIDER", "OGRE"])
def test_its_clips_move_a_character_and_only_death_does_not_loop(level, name):
    rig = add_units(level, name)
    for state, action in wired_actions(rig.rts.unit_type).items():
        track = play(rig, action)
        assert np.ptp(track, axis=0).max() > 0.05, state
        assert track[..., 2].min() > -0.2, state  # a blade may bite into the ground
        if state == "death":
            assert track[-1, :, 2].max() < 0.8
        else:
            assert np.abs(track[-1] - track[0]).max() < 1e-3, state


def test_the_caravans_wheels_roll_without_slipping(level):
    rig = level.caravan("blue", ((0, 0), (3, 0)))
    walk = rig.rts.unit_type.wiring["walk"]
    track = play(rig, walk.action)
    on_ground = (track[..., 2] < 0.012) & (track[..., 1] > 0)
    speeds = np.diff(track[..., 1], axis=0)[on_ground[1:] & on_ground[:-1]] * bpy.context.scene.render.fps
    assert len(speeds) and speeds == pytest.approx(walk.stride_speed, rel=0.03)


@pytest.mark.parametrize("state", SPEEDS)
def test_a_planted_foot_moves_backwards_at_the_speed_of_the_gait(level, state):
    track = play(add_units(level, "SOLDIER"), level.actions[state])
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
