import json
import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.storage import preset_files
from bl_ext.user_default.rts_preview.core.scenario.presets import KINDS, read_preset, shipped

from tests.blender.support.making import action, bone, box, exported, ground, problems, rig, select, tag
from tests.blender.support.village import village


@pytest.fixture(autouse=True)
def no_presets_of_ones_own():
    yield
    shutil.rmtree(preset_files.user_folder(), ignore_errors=True)


def person(name="A", height=1.8):
    return tag("UNIT", box(name, size=(height / 4, height / 4, height)))


def apply(kind, name):
    assert bpy.ops.rts.apply_preset(kind=kind.upper(), name=name) == {"FINISHED"}


def save(kind, name):
    assert bpy.ops.rts.save_preset(kind=kind.upper(), name=name) == {"FINISHED"}
    return read_preset(preset_files.file_named(kind, name), kind)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("height", [1.8, 72])
def test_each_shipped_preset_is_saved_again_as_it_was(kind, height):
    person(height=height)
    for name, preset in shipped(kind).items():
        if kind == "factories":
            box("Site", 500)
        if kind == "building_types":  # its shape is the model's, and is saved as outlines
            box("Hall", 500, size=np.multiply((*preset.size, preset.height), height / 1.8))
            apply(kind, name)
            saved = save(kind, "Copy")
            assert np.ptp(saved.outlines[0], axis=0) == pytest.approx(preset.size, abs=0.1)
            assert replace(saved, size=preset.size, outlines=None) == preset
        elif name != "giant":
            apply(kind, name)
            assert save(kind, "Copy") == preset


def test_a_preset_is_scaled_to_the_rig_and_the_usual_radius_follows_its_size(tmp_path):
    unit = person(height=72)
    apply("unit_types", "Archer")
    archer, usual = exported(tmp_path).unit_types["A"], shipped("unit_types")["archer"]
    assert (archer.range, archer.speed, archer.radius) == pytest.approx(
        (40 * usual.range, 40 * usual.speed, 18)
    )
    assert unit.rts.unit_type.radius == 0 and archer.health == usual.health


@pytest.mark.parametrize("size", [0.1, 1, 30])
def test_the_tank_fits_a_hull_and_a_soldier_leaves_its_tracks(tmp_path, size):
    usual = shipped("unit_types")["tank"]
    tag("UNIT", box("A", size=np.multiply((2 * usual.radius, 7, 2), size)))
    apply("unit_types", "Soldier")
    assert exported(tmp_path).unit_types["A"].locomotion == "tracks"
    apply("unit_types", "Tank")
    tank = exported(tmp_path).unit_types["A"]
    wanted = np.multiply((usual.radius, 7, 2, usual.range), size)
    assert (tank.radius, tank.length, tank.height, tank.range) == pytest.approx(wanted, rel=0.01)
    assert (tank.turn_rate, tank.turret_turn_rate) == (usual.turn_rate, usual.turret_turn_rate)


def test_the_giant_fits_a_giant_model(tmp_path):
    usual = shipped("unit_types")["giant"]
    person(height=4 * usual.radius)
    apply("unit_types", "giant")
    giant = exported(tmp_path).unit_types["A"]
    assert (giant.radius, giant.speed) == pytest.approx(
        (usual.radius, usual.speed)
    ) and giant.skills == usual.skills


def test_applying_keeps_the_wiring():
    unit_type = tag("UNIT", rig()).rts.unit_type
    unit_type.wiring["walk"].action = action("Stroll", {bone("body", "location", 0): [(1, 0), (9, 1)]})
    apply("unit_types", "soldier")
    assert unit_type.wiring["walk"].action.name == "Stroll" and len(unit_type.skills) == 1


def test_a_preset_brings_the_rules_that_it_names_into_a_larger_world(tmp_path):
    village()
    before = exported(tmp_path)
    save("unit_types", "My Archer")
    select(bpy.data.objects["Pond"])
    save("factories", "pond")
    bpy.ops.wm.read_homefile(use_empty=True)
    ground(900)
    person(height=20)
    apply("unit_types", "My Archer")
    box("Lake", 50)
    apply("factories", "Pond")
    after = exported(tmp_path)
    assert after.abilities["frost"].range == pytest.approx(70) and after.unit_types[
        "A"
    ].range == pytest.approx(60)
    assert replace(after.abilities["frost"], range=7, radius=2.5) == before.abilities["frost"]
    assert after.job_types == before.job_types and after.factories[0].job == "angle"


def test_only_ones_own_presets_can_be_removed():
    person().rts.unit_type.health = 7
    assert save("unit_types", "Worker").health == 7
    bpy.ops.rts.remove_preset(kind="UNIT_TYPES", name="Worker")
    with pytest.raises(RuntimeError, match="ships with"):
        bpy.ops.rts.remove_preset(kind="UNIT_TYPES", name="Worker")
    apply("unit_types", "Worker")
    assert bpy.context.object.rts.unit_type.health == shipped("unit_types")["worker"].health


def test_any_name_makes_a_file_in_the_presets_folder():
    person()
    bpy.ops.rts.save_preset(kind="UNIT_TYPES", name="../Tank: v1.2")
    assert [path.name for path in preset_files.user_folder().rglob("*.json")] == ["_tank__v1.2.json"]
    with pytest.raises(RuntimeError, match="has no name"):
        bpy.ops.rts.save_preset(kind="UNIT_TYPES", name=" ")


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("unit_types", {"unit_type": {"health": 5, "sped": 1}}, "sped: unknown key"),
        ("unit_types", {"unit_type": {"health": 5, "abilities": ["fly"]}}, "names the ability 'fly'"),
        ("unit_types", {"factory": {"job": "mine"}}, "is not this kind of preset"),
        ("factories", {"factory": {"job": "attack"}}, "job type 'attack'"),
        ("factories", {"factory": {"job": "follow"}}, "only a unit gives Follow"),
        ("abilities", {"ability": {"target": "self", "effects": []}}, "no effects"),
        ("research", {"research": {"a": {"children": ["b"]}, "b": {"children": ["a"]}}}, "cycle"),
    ],
)
def test_a_broken_preset_names_its_cause_and_changes_nothing(kind, content, cause, tmp_path):
    person()
    exported(tmp_path)
    before = (tmp_path / "exported.json").read_text(), problems()
    (tmp_path / "broken.json").write_text(json.dumps({"format": 1} | content))
    with pytest.raises(RuntimeError, match=f"broken.json: .*{cause}"):
        bpy.ops.rts.apply_preset(kind=kind.upper(), filepath=str(tmp_path / "broken.json"))
    exported(tmp_path)
    assert ((tmp_path / "exported.json").read_text(), problems()) == before
