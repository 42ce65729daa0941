"""Mixed gaits, additive reactions and pose markers in a play, an army, a bake, an export and an import."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.baking.sampling import marker_samples
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.core import Move, Target
from mathutils import Quaternion

from tests.blender.bridge.baking.test_poses import turning
from tests.blender.support.armies import spawn, walker, worst_instance_error
from tests.blender.support.baking import assert_matches, script
from tests.blender.support.making import action, add_move, bone, box, fill, play, tag
from tests.blender.support.rigging import audition, biped, gait, posed, slide_of


def runner(character=None):
    """It walks at 1.2 and runs at 4."""
    character = character or tag("UNIT", biped())
    wiring = character.rts.unit_type.wiring
    wiring["walk"].action, wiring["run"].action = gait("Amble"), gait("Hurry", 1, 12, shift=0.25)
    return character


def with_a_reaction():
    tilt = {bone("chest", "rotation_quaternion", i): [(0, v)] for i, v in enumerate(Quaternion((1, 0, 0), 1))}
    action("Idle", tilt | {bone("hand", "location", 2): [(0, 0.5), (24, 0.5)]})
    action("Hit", turning("chest", (0.2, 0.8, 0.8)) | {bone("hand", "location", 2): [(0, 2), (12, 2.25)]})
    character = runner()
    character.rts.unit_type.wiring["hit"].body = "ADDITIVE"
    return character


def test_feet_stay_planted_in_a_mix_of_walk_and_run():
    character = runner()
    add_move(character, (0, -30), speed=2.4)
    weights = play(40).world.animator_status(0).weights
    assert weights.keys() == {"walk", "run"} and min(weights.values()) > 0.3
    assert slide_of(character, 2.4) < 0.03


def test_instances_show_the_mix():
    character = runner(walker())
    spawn(character, 4)
    add_move(character, (0, -60), speed=2.33)
    assert play(70).world.animator_status(0).weights["run"] == pytest.approx(0.5, abs=0.1)
    assert worst_instance_error() < 0.03


def test_an_additive_hit_adds_its_motion_since_its_first_frame():
    character = with_a_reaction()
    audition(character, "hit", 20)
    assert posed(character, "hand").location.z == pytest.approx(0.75, abs=1e-3)
    wanted = Quaternion((1, 0, 0), 1) @ Quaternion((0, 0, 1), 0.6)
    assert posed(character, "chest").rotation_quaternion[:] == pytest.approx(wanted[:], abs=0.01)


@pytest.mark.parametrize("poses", ["STRIPS", "KEYS"])
def test_a_bake_matches_the_play_through_a_mix_and_an_additive_hit(poses):
    fill(with_a_reaction().rts.unit_type, use_stagger=True, stagger=0, stance="PASSIVE")
    fill(tag("UNIT", box("Foe", 1.2)).rts, team="red")
    orders = Target(("Foe",), "Biped", time=0), Move(("Biped",), (-20, 0), time=0.9, speed=2.4)
    script(*orders).bake_poses = poses
    assert play(35).world.unit("Biped").state == "hit"
    bpy.ops.rts.stop()
    assert_matches(["Biped"], range(0, 70, 2))


def test_a_strafe_is_measured_sideways():
    wiring, sideways = runner().rts.unit_type.wiring, gait("Sidle")
    for curve in next(iter(curves_by_slot(sideways).values())):
        curve.array_index = 0 if curve.array_index == 1 else 2
    wiring["strafe_right"].action = sideways
    units = play().world.units
    assert units.type_of(0).clips["strafe_right"].speed * units.scale[0] == pytest.approx(1.2, rel=0.03)


def test_a_turn_loses_its_own_rotation_in_the_play_and_the_bake():
    character, steps = runner(), {bone("foot.L", "location", 2): [(0, 0), (12, 0.2), (24, 0)]}
    character.rts.unit_type.wiring["turn_left"].action = action(
        "Pivot", turning("hips", (0.2, 0.5, 1.8)) | steps
    )
    audition(character, "turn_left", 10)
    for _ in range(3):
        bpy.ops.rts.step(ticks=9)
        assert posed(character, "hips").rotation_quaternion.to_euler().z == pytest.approx(0.2, abs=1e-3)
    bpy.ops.rts.stop()
    script(Move(("Biped",), (1, 20), time=0.1))
    assert_matches(["Biped"], range(24), "turn_left")


def test_pose_markers_become_timeline_markers_and_a_new_bake_replaces_them(monkeypatch):
    character = runner()
    character.rts.unit_type.wiring["walk"].action.pose_markers.new("step").frame = 6
    add_move(character, (0, -30), speed=1.2)
    events = play().world.run(3).of("marker")
    bpy.ops.rts.stop()
    for most in (100, 100, 2):
        monkeypatch.setattr(marker_samples, "MOST_MARKERS", most)
        bpy.ops.rts.bake(seconds=3)
        markers = bpy.context.scene.rts.takes[0].baked_scene.timeline_markers
        wanted = [("step (Biped)", 1 + round(event.tick * 24 / 30)) for event in events[:most]]
        assert [(marker.name, marker.frame) for marker in markers] == wanted and len(wanted) > 1
    assert not bpy.context.scene.timeline_markers


def test_the_settings_survive_export_and_import(tmp_path):
    unit_type = with_a_reaction().rts.unit_type
    fill(unit_type, use_stagger=True, stagger=0, corpse_time=9, blend_gaits=False)
    unit_type.wiring["walk"].action.pose_markers.new("step").frame = 6
    for _ in range(2):
        bpy.ops.rts.export_scenario(filepath=str(tmp_path / "level.json"))
        kind = play().world.units.type_of(0)
        assert (kind.stagger, kind.corpse_time, kind.blend_gaits) == (0, 9, False)
        assert kind.all_states()["hit"].additive
        assert [(marker.name, marker.time) for marker in kind.clips["walk"].markers] == [("step", 0.25)]
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.rts.import_scenario(filepath=str(tmp_path / "level.json"))
