"""An animator's own skill, its hit marker, and the rigs that come with a file of animations."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.checks.rig_check import rig_check
from bl_ext.user_default.rts_preview.bridge.rig.spare_rigs import spare_rigs
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan

from tests.blender.support.making import action, exported, select, tag
from tests.blender.support.rigging import audition, biped, held


def fighter():
    held("Idle"), held("Overhead", frames=48)
    return tag("UNIT", biped())


def test_a_skill_is_added_with_its_state_and_hits_at_the_frame_marked_in_an_audition(tmp_path):
    unit = fighter()
    bpy.ops.rts.add_skill(name="Cleave", action="Overhead", damage=40)
    audition(unit, "idle", 5)
    assert not bpy.ops.rts.mark_hit_here.poll()
    showing = audition(unit, "Cleave", 46).shown_clip()
    assert showing.action.name == "Overhead" and showing.frame == pytest.approx(36, abs=1)
    bpy.ops.rts.mark_hit_here()
    assert audition(unit, "Cleave", 2).shown_clip().frame < 3  # a second press starts it again
    bpy.ops.rts.stop()
    (kind,) = exported(tmp_path).unit_types.values()
    assert [(skill.state, skill.damage) for skill in kind.skills] == [("Cleave", 40)]
    assert kind.states["Cleave"].machine == "skills"
    assert kind.clips["Cleave"].hit == pytest.approx(1.5, abs=0.05)


def test_a_state_that_is_there_becomes_the_skills_and_its_hit_time_a_marker():
    unit_type, overhead = fighter().rts.unit_type, bpy.data.actions["Overhead"]
    count = len(unit_type.wiring)
    bpy.ops.rts.add_skill(name="Skill", action="Overhead")
    assert len(unit_type.wiring) == count and unit_type.skills[0].state == "skill"
    for share, frame in ((0.25, 12), (0.75, 36)):
        unit_type.wiring["skill"].hit = share
        bpy.ops.rts.mark_hit()
        assert [marker.frame for marker in overhead.pose_markers] == [frame]
    bpy.ops.rts.mark_hit(remove=True)
    assert not overhead.pose_markers


@pytest.mark.parametrize(
    ("given", "said"), [({}, "no name"), ({"name": "X", "action": "Overhed"}, "Overhead")]
)
def test_a_skill_that_cannot_be_made_leaves_nothing(given, said):
    unit_type = fighter().rts.unit_type
    with pytest.raises(RuntimeError, match=said):
        bpy.ops.rts.add_skill(**given)
    assert not unit_type.skills and "X" not in unit_type.wiring


def test_only_untagged_rigs_on_the_units_spot_are_hidden_as_spares():
    spare, apart, twin, unit = biped("Spare"), biped("Apart"), tag("UNIT", biped("Twin")), fighter()
    apart.location.x = 3
    select(unit)
    assert spare_rigs(unit, bpy.context.view_layer) == [spare]
    bpy.ops.rts.hide_spare_rigs()
    hidden = {obj for obj in bpy.data.objects if obj.hide_render and not obj.visible_get()}
    assert hidden == {spare, *spare.children} and twin.visible_get()


def test_rig_check_names_an_animated_material_and_its_remedy_plays():
    unit = tag("UNIT", biped())
    (skin,) = unit.children
    skin["glow"] = 0.0
    unit.rts.unit_type.wiring["idle"].action = action("Glow", {('["glow"]', 0): [(0, 1), (9, 1)]}, skin.name)
    skin.animation_data_create().nla_tracks.new().strips.new("Glow", 0, bpy.data.actions["Glow"]).mute = True
    skin.data.materials.append(material := bpy.data.materials.new("Ember"))
    material.keyframe_insert("diffuse_color")
    scan = SceneScan.now(bpy.context.scene, bpy.context.view_layer)
    assert any("material Ember" in problem.fault for problem in rig_check(scan, scan.scene_unit(unit)))
    shown = audition(unit, "idle", 9).proxies.puppets[0].objects
    assert [obj["glow"] for obj in shown if "glow" in obj] == [1] and skin["glow"] == 0
