"""Unit types of earlier releases play as they did, however they get into the file."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.core.scenario.animation.states import USUAL_STATES
from bl_ext.user_default.rts_preview.core.scenario.rules.skills import Skill

from tests.blender.support.making import box, exported, ground, play, tag
from tests.samples import BLEND_SAMPLES

MODULE = "bl_ext.user_default.rts_preview"
SAMPLE = str(BLEND_SAMPLES / "format_3_single_skill.blend")
# What the release that saved it exports. The Ogre's skill has the defaults, and the Page's is switched off.
SKILLS = {
    "Knight": (Skill(float(np.float32(33.4)), 0.75, 2.5), Skill(12, 0.2, 4)),
    "Ogre": (Skill(25, 1.5, 6),),
    "Page": (),
}


def skills(folder):
    return {name.split(" [")[0]: kind.skills for name, kind in exported(folder).unit_types.items()}


def damages(unit_type):
    return [round(skill.damage, 3) for skill in unit_type.skills]


def save_and_reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(folder / "saved.blend")))
    bpy.ops.wm.open_mainfile(filepath=path)


def test_the_single_skill_heads_the_list_once_and_plays_as_it_did(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=SAMPLE)
    knight = bpy.data.node_groups["Knight"]
    assert damages(knight) == [33.4, 12]
    assert not hasattr(knight, "use_skill") and "use_skill" not in knight
    save_and_reopen(tmp_path)
    assert skills(tmp_path) == SKILLS
    world = play().world
    hits = {(event.detail, round(-event.amount, 1)) for event in world.run(15).of("health")}
    assert hits == {
        ("Knight", 10),
        ("Knight", 33.4),
        ("Knight", 12),
        ("Ogre", 10),
        ("Ogre", 25),
        ("Page", 10),
    }
    world.run(15)
    assert (world.units.health > 0).tolist() == [True, False, True]


@pytest.mark.parametrize("link", [False, True])
def test_appended_and_linked_units_keep_their_skills(link, tmp_path):
    ground()
    with bpy.data.libraries.load(SAMPLE, link=link) as (_, wanted):
        wanted.objects = list(SKILLS)
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    assert damages(bpy.data.node_groups["Knight"]) == [33.4, 12]
    assert skills(tmp_path) == SKILLS
    save_and_reopen(tmp_path)
    assert skills(tmp_path) == SKILLS


def test_enabling_the_add_on_with_the_file_open(tmp_path):
    bpy.ops.preferences.addon_disable(module=MODULE)
    bpy.ops.wm.open_mainfile(filepath=SAMPLE)
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert skills(tmp_path) == SKILLS


@pytest.mark.parametrize("edits_a_skill", [False, True])
def test_a_library_override_keeps_its_changes(edits_a_skill, tmp_path):
    unit = tag("UNIT", box("A"))
    with bpy.data.libraries.load(SAMPLE, link=True) as (_, wanted):
        wanted.node_groups = ["Knight"]
    unit.rts.unit_type = wanted.node_groups[0]
    bpy.context.view_layer.update()
    unit.rts.unit_type = override = wanted.node_groups[0].override_create()
    override.health = 7
    if edits_a_skill:
        override.skills[0].damage = 50
    save_and_reopen(tmp_path)
    override = bpy.data.objects["A"].rts.unit_type
    assert (override.health, damages(override)) == (7, [50 if edits_a_skill else 33.4, 12])
    assert bool(override.override_library) != edits_a_skill


def test_an_old_override_of_the_single_skill_keeps_its_value():
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_3_skill_override.blend"))
    assert damages(bpy.data.objects["Squire"].rts.unit_type) == [50, 12]
    assert damages(bpy.data.objects["Drummer"].rts.unit_type) == [70]


def test_a_format_1_unit_type_lists_the_newer_states_and_keeps_its_wiring():
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_1.blend"))
    wiring = bpy.data.objects["Hero"].rts.unit_type.wiring
    assert set(wiring.keys()) == set(USUAL_STATES) and wiring["idle"].action.name == "Idle"
