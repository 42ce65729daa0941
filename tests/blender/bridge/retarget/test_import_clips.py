"""Import Clips, Borrow Clips and bone maps, on small humanoids that are exported and read again."""

import json

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.bridge.retarget import stored_maps
from bl_ext.user_default.rts_preview.bridge.storage.wiring import wired_actions

from tests.blender.support.humanoids import (
    NAMES,
    export,
    humanoid,
    limbs_of,
    names_of,
    played_back,
    swinging,
    worst_angle,
)
from tests.blender.support.making import action, bone, problems, rig, select, tag
from tests.blender.support.rigging import biped, gait, slide_of
from tests.blender.support.scattering import points


def hero(convention="unreal"):
    return tag("UNIT", humanoid("Hero", convention, size=1.7, droop=0.8, knee=0.6, roll=1))


def download(path, convention="mixamo"):
    """Write a clip to a file, and return the directions of its limbs."""
    source, clip = humanoid("Armature", convention), swinging("mixamo.com", convention)
    directions, _ = played_back(source, clip, limbs_of(convention))
    export(source, clip, path)
    return directions


def counts():
    kinds = ("objects", "armatures", "meshes", "materials", "collections", "images")
    return {kind: len(getattr(bpy.data, kind)) for kind in kinds}


def error_of(unit, played, wanted, convention="unreal"):
    return worst_angle(played_back(unit, played, limbs_of(convention))[0], wanted)


@pytest.mark.parametrize("convention", NAMES)
def test_a_clip_of_each_convention_plays_on_other_proportions_another_rest_pose_and_other_axes(convention):
    lender, clip = humanoid("Lender", convention), swinging("Walk", convention)
    wanted, _ = played_back(lender, clip, limbs_of(convention))
    tag("UNIT", lender)
    own = "vrm" if convention == "unreal" else "unreal"
    unit = hero(own)
    bpy.ops.rts.borrow_clips(unit_type=lender.rts.unit_type.name)
    (stored,) = unit.rts.unit_type.bone_maps
    pairs = {row.source: row.target for row in stored.rows}
    for side in (0, 1):
        assert [pairs.get(name) for name in names_of(convention, side)] == names_of(own, side)
    directions, skin = played_back(unit, wired_actions(unit.rts.unit_type)["walk"], limbs_of(own))
    assert worst_angle(directions, wanted) < 1 and abs(skin[..., 2].min()) < 0.04


def test_a_folder_comes_in_under_its_files_names_and_leaves_nothing_else(tmp_path, capfd):
    wanted = [download(tmp_path / name) for name in ("Walking.fbx", "Punch.glb", "Chopping.bvh")]
    (tmp_path / "Broken.fbx").write_bytes(b"Kaydara")
    unit, scene = hero(), bpy.context.scene
    scene.render.fps, scene.frame_end, before = 48, 77, counts()
    assert bpy.ops.rts.import_clips(directory=str(tmp_path)) == {"FINISHED"}
    capfd.readouterr()  # Blender's importer prints its own traceback
    wired = wired_actions(unit.rts.unit_type)
    assert sorted(bpy.data.actions.keys()) == ["Chopping", "Punch", "Walking"]
    assert counts() == before and (scene.render.fps, scene.frame_end) == (48, 77)
    assert list(bpy.context.selected_objects) == [unit]
    assert "Broken.fbx: cannot be read" in unit.rts.unit_type.clip_notes
    for state, directions in zip(("walk", "attack", "chop"), wanted, strict=True):
        assert np.ptp(wired[state].frame_range) == pytest.approx(48, abs=0.01)
        assert error_of(unit, wired[state], directions) < 2


def test_without_a_unit_the_character_comes_too_and_its_own_clips_keep_their_keys(tmp_path):
    download(tmp_path / "Knight.fbx")
    wanted = download(tmp_path / "Slash.fbx")
    bpy.context.scene.cursor.location = 3, 4, 0
    bpy.ops.rts.import_clips(directory=str(tmp_path), files=[{"name": "Slash.fbx"}, {"name": "Knight.fbx"}])
    unit = bpy.context.object
    assert (
        unit.rts.unit_type.name == "Knight" and unit.location[:] == (3, 4, 0) and len(bpy.data.objects) == 2
    )
    assert not len(unit.rts.unit_type.bone_maps) and len(bpy.context.selected_objects) == 2
    assert error_of(unit, wired_actions(unit.rts.unit_type)["attack"], wanted, "mixamo") < 1


def test_an_edited_map_is_applied_saved_and_used_again_and_an_edited_action_is_kept(tmp_path):
    wanted = download(tmp_path / "Punch.fbx")
    unit = hero()
    unit_type = unit.rts.unit_type
    bpy.ops.rts.import_clips(directory=str(tmp_path))
    unit_type.wiring["attack"].action.pose_markers.new("hit").frame = 7
    next(row for row in unit_type.bone_maps[0].rows if row.role == "head").source = ""
    bpy.ops.rts.retarget_again()
    (made,) = bpy.data.actions
    curves = next(iter(curves_by_slot(made).values()))
    assert made == unit_type.wiring["attack"].action and made.pose_markers["hit"].frame == 7
    assert not any('"head"' in curve.data_path for curve in curves) and error_of(unit, made, wanted) < 1
    curves[0].keyframe_points[0].co.y += 1
    bpy.ops.rts.save_bone_map(name="Headless")
    try:
        unit_type.bone_maps.clear()
        bpy.ops.rts.import_clips(directory=str(tmp_path))
        assert len(bpy.data.actions) == 2 and unit_type.wiring["attack"].action == made
        assert not next(row.source for row in unit_type.bone_maps[0].rows if row.role == "head")
        stored_maps.preset_named("Headless").write_text(json.dumps({"bones": [3]}))
        with pytest.raises(RuntimeError, match="is no bone map"):
            bpy.ops.rts.load_bone_map(name="Headless")
    finally:
        stored_maps.preset_named("Headless").unlink()


def test_a_clip_that_cannot_fit_is_left_out_with_the_reason(tmp_path):
    download(tmp_path / "Walking.fbx")
    unit_type = tag("UNIT", rig()).rts.unit_type
    bpy.ops.rts.import_clips(directory=str(tmp_path))
    assert not bpy.data.actions and "Walking.fbx: its skeleton does not match" in unit_type.clip_notes
    with pytest.raises(RuntimeError, match="is no folder"):
        bpy.ops.rts.import_clips(directory=str(tmp_path / "nowhere"))


def test_auto_wire_retargets_a_related_rigs_clip_and_names_one_whose_rig_is_gone():
    donor, clip = humanoid("Donor", "mixamo"), swinging("Donor|Punch", "mixamo")
    wanted, _ = played_back(donor, clip, limbs_of("mixamo"))
    stray = action(
        "Walk", {bone(name, "location", 2): [(1, 0), (9, -9)] for name in ("Hips", "Wing", "Tail")}
    )
    unit = hero("mixamo")
    unit_type = unit.rts.unit_type
    assert list(wired_actions(unit_type)) == ["attack"] and "Walk: only 33%" in unit_type.clip_notes
    assert error_of(unit, unit_type.wiring["attack"].action, wanted, "mixamo") < 1
    unit_type.wiring["walk"].action = stray
    assert any("only partly fits" in text for text in problems())


def test_a_humanoid_without_clips_borrows_the_demos_and_walks_with_planted_feet():
    unit = hero("unknown")
    before = counts()
    select(unit)
    bpy.ops.rts.borrow_clips()
    unit_type = unit.rts.unit_type
    assert (
        counts() == before and {"idle", "walk", "attack", "chop", "death"} <= wired_actions(unit_type).keys()
    )
    assert "hit" in unit_type.wiring["attack"].action.pose_markers and unit_type.gait_speed
    assert slide_of(unit, 1.5) < 0.08


def test_a_creature_takes_a_clip_from_a_larger_one_of_its_kind_with_other_bone_names():
    gait("Walk")
    lender = tag("UNIT", biped("Giant"))
    unit = biped("Imp")
    for number, each in enumerate(list(unit.data.bones)):
        each.name = f"joint{number}"
    unit.scale, unit.location.x = (0.5,) * 3, 4
    tag("UNIT", unit)
    bpy.ops.rts.borrow_clips(unit_type=lender.rts.unit_type.name)
    theirs, mine = (
        played_back(each, wired_actions(each.rts.unit_type)["walk"], [(each.data.bones[0].name, None)])[1]
        for each in (lender, unit)
    )
    assert mine - (4, 0, 0) == pytest.approx(theirs / 2, abs=0.01)


def test_the_open_files_name_in_the_browser_is_no_choice_and_the_character_stands_on_the_hill(tmp_path):
    (tmp_path / "Knight.fbx").write_bytes(b"")
    chosen = {"directory": str(tmp_path), "files": [{"name": "level.blend"}]}
    with pytest.raises(RuntimeError, match=r"Knight\.fbx is empty"):
        bpy.ops.rts.import_clips(**chosen)
    download(tmp_path / "Knight.fbx")
    tag("LANDSCAPE", points("Hill", [(-9, -9, 1), (9, -9, 3), (9, 9, 3), (-9, 9, 1)], [range(4)]))
    bpy.ops.rts.import_clips(**chosen)
    assert bpy.context.object.location[:] == pytest.approx((0, 0, 2), abs=1e-3)
