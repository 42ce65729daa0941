"""Names typed in panels, files that operators write, and scenes linked from a library."""

import shutil

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.storage import preset_files
from bl_ext.user_default.rts_preview.core.scenario.presets import read_preset

from tests.blender.support.making import box, exported, ground, problems, select, tag

rts = bpy.ops.rts


@pytest.fixture(autouse=True)
def no_presets_of_ones_own():
    yield
    shutil.rmtree(preset_files.user_folder(), ignore_errors=True)


def test_teams_and_resources_are_one_however_they_are_typed(tmp_path):
    ground()
    tag("UNIT", box("A")).rts.team = "R\u00f6d Lag"
    tag("UNIT", box("B", 3)).rts.team = "ro\u0308d  lag"
    tag("STORE", box("Barn", -6)).rts.team = "R\u00d6DLAG"
    tag("FACTORY", box("Bush", 8), job="HARVEST").rts.resource_name = "B\u00e4r"
    for team, resource in (("r\u00f6d lag", "ba\u0308r"), ("R\u00d6D LAG", " B\u00c4R")):
        entry = bpy.context.scene.rts.stock.add()
        entry.team, entry.name, entry.amount = team, resource, 2
    level = exported(tmp_path)
    assert {piece.team for piece in (*level.units, *level.stores)} == {"R\u00f6d Lag"}
    assert level.stock == {"R\u00f6d Lag": {"b\u00e4r": 4}}
    assert not [problem for problem in problems() if "no actions wired" not in problem]


def test_a_rule_is_found_in_any_spelling_and_its_references_follow_a_rename(tmp_path):
    unit = tag("UNIT", box("A"))
    rts.add_rule(kind="ABILITIES", name="K\u00f6ld Snap")
    for name in ("ko\u0308ld snap", "HealUnit"):
        unit.rts.unit_type.abilities.add().name = name
    assert exported(tmp_path).unit_types["A"].abilities == ("k\u00f6ld_snap", "heal_unit")
    bpy.context.scene.rts.abilities[0].name = "Frost"
    assert unit.rts.unit_type.abilities[0].name == "Frost"


def test_research_takes_any_spelling_of_its_team_and_topic():
    tag("UNIT", box("A")).rts.team = "Blue"
    rts.add_rule(kind="RESEARCH", name="Iron Tools")
    rts.play()
    assert rts.research(topic="irontools", team="blue ") == {"FINISHED"}
    rts.step(ticks=2)
    rts.stop()
    [order] = bpy.context.scene.rts.takes[0].orders
    assert (order.team, order.subject) == ("Blue", "iron_tools")


def test_export_never_replaces_a_blend(tmp_path):
    tag("UNIT", box("A"))
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "level.blend"), copy=True, compress=True)
    content = path.read_bytes()
    for target in (
        path,
        shutil.copy(path, tmp_path / "level.BLEND1"),
        shutil.copy(path, tmp_path / "a.json"),
    ):
        with pytest.raises(RuntimeError, match="never overwritten"):
            rts.export_scenario(filepath=str(target))
        assert target.read_bytes() == content


def test_a_replaced_preset_is_kept():
    unit = tag("UNIT", box("A"))
    for health, name in ((1, "J\u00e4ger"), (2, "ja\u0308ger"), (2, "J\u00c4GER"), (3, "j\u00e4ger ")):
        unit.rts.unit_type.health = health
        rts.save_preset(kind="UNIT_TYPES", name=name)
    files = sorted((preset_files.user_folder() / "unit_types").iterdir())
    assert [read_preset(path, "unit_types").health for path in files] == [3, 1, 2]


def test_saving_names_a_rule_that_differs_from_its_preset(capfd):
    unit = tag("UNIT", box("A"))
    rts.apply_preset(kind="ABILITIES", name="heal unit")
    unit.rts.unit_type.abilities.add().name = "Heal Unit"
    rts.save_preset(kind="UNIT_TYPES", name="Medic")
    assert "differs" not in capfd.readouterr().out
    bpy.context.scene.rts.abilities[0].cooldown = 99
    rts.save_preset(kind="UNIT_TYPES", name="Medic")
    assert "Ability Heal Unit: differs from the preset" in capfd.readouterr().out


def test_a_linked_scene_is_exported_but_refuses_every_edit(tmp_path):
    ground()
    tag("UNIT", box("A"))
    rts.add_move(time=0, target=(3, 3))
    for name in ("One", "Two"):
        rts.add_rule(kind="RESEARCH", name=name)
    rts.export_scenario(filepath=(path := str(tmp_path / "level.json")))
    bpy.data.libraries.write(library := str(tmp_path / "library.blend"), {bpy.context.scene})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (found, wanted):
        wanted.scenes = found.scenes
    bpy.context.window_manager.windows[0].scene = scene = wanted.scenes[0]
    select(scene.objects["A"])
    for operator, arguments in [
        (rts.import_scenario, {"filepath": path, "into": "TAKE"}),
        (rts.add_rule, {"kind": "ABILITIES"}),
        (rts.remove_rule, {"kind": "RESEARCH"}),
        (rts.link_topics, {"parent": "One", "child": "Two"}),
        (rts.unlink_topics, {"parent": "One", "child": "Two"}),
        (rts.take_job, {"job": "mine"}),
        (rts.add_entry, {"of": "SCENE", "path": "rts.stock"}),
        (rts.remove_entry, {"of": "NODETREE", "path": "skills"}),
        (rts.apply_preset, {"kind": "UNIT_TYPES", "name": "archer"}),
        (rts.tag, {"role": "STORE"}),
    ]:
        with pytest.raises(RuntimeError, match=r"^Error: [^\n]*: is linked from a library"):
            operator(**arguments)
    assert rts.save_preset(kind="UNIT_TYPES", name="Linked") == {"FINISHED"}
    assert len(exported(tmp_path).orders) == 1
    assert rts.import_scenario(filepath=path) == {"FINISHED"}
