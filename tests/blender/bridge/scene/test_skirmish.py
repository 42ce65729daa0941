"""Buildings, spawn points, alliances and triggers, from the scene to a scenario and back."""

# ruff: noqa: E501  (a scenario reads best with one record on a line)

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.core import (
    Build,
    Move,
    Rally,
    Spawn,
    Target,
    Train,
    World,
    load_scenario,
)
from bl_ext.user_default.rts_preview.core.base.schema import encode
from bl_ext.user_default.rts_preview.core.scenario.triggers import Area
from bl_ext.user_default.rts_preview.ui.play import session

from build import ROOT
from tests.blender.support.making import (
    box,
    empty,
    entry,
    exported,
    fill,
    ground,
    new_collection,
    play,
    problems,
    select,
    tag,
)
from tests.blender.support.outpost import outpost

NAMED = ("buildings", "building_types", "spawn_points", "triggers", "alliances", "research", "orders")
SIEGE = {
    "format": 1,
    "duration": 7,
    "terrain": {"bounds": [[-32, -16], [32, 16]]},
    "alliances": [["blue", "green"]],
    "neutral": ["grey"],
    "stock": {"blue": {"food": 50, "wood": 200}},
    "unit_types": {"guard": {"cost": {"food": 10}, "train_time": 1}},
    "building_types": {"hall": {"size": [2, 2], "trains": ["guard"], "build_time": 1, "cost": {"wood": 5}}},
    "research": {"drill": {"time": 1, "unlocks_units": ["archer"], "unlocks_buildings": ["watchtower"]}},
    "units": [{"id": "mason", "type": "worker", "position": [4, 6]}, {"id": "cow", "team": "grey", "position": [9, 9]}],
    "obstacles": [{"id": "gate", "position": [-9, 9], "size": [1, 4]}],
    "buildings": [
        {"id": "hall", "position": [0, 0], "size": [5, 3], "heading": 0.4, "health": 400, "store": True,
         "trains": ["guard"], "researches": ["drill"], "rally": [9, 0]},
        {"id": "tower", "type": "watchtower", "team": "green", "position": [-12, -4], "health_share": 0.5},
        {"id": "keep", "type": "barracks", "position": [20, 8], "health": 90, "rally": "hall"},
    ],
    "spawn_points": [{"id": "cave", "position": [-28, 9], "team": "red", "count": 2, "time": 1, "rally": [-20, 0, 0]}],
    "triggers": {
        "First Blood": {
            "when": [{"enter": {"position": [-25, 0], "radius": 8}, "team": "red", "type": "soldier"}],
            "then": [{"open": "gate"}, {"order": {"spawn": "archer", "at": [9, -9], "count": 2}},
                     {"order": {"move": [0, -9], "attack": True}}, {"message": "Up!", "seconds": 2}],
        },
        "again": {
            "when": [{"time": 1, "after": "First Blood"}, {"count": {"group": "hall"}, "at_most": 9}],
            "then": [{"order": {"train": "guard", "building": "hall"}},
                     {"order": {"stop": True}, "to": {"team": "red", "area": {"position": [0, 0], "size": [4, 2]}}}],
            "every": 2,
            "times": 2,
        },
        "end": {"when": [{"dies": "wave"}, {"stock": "food", "at_least": 5}, {"losses": 1}], "then": [{"winner": "blue"}]},
    },
    "orders": [
        {"time": 0, "train": "guard", "building": "hall", "count": 2},
        {"time": 0, "units": ["mason"], "build": "hall", "at": [8, 5]},
        {"time": 1, "spawn": "soldier", "id": "wave", "team": "red", "at": [-30, 0], "count": 3},
        {"time": 2, "units": ["wave#0", "wave#1"], "target": "hall"},
        {"time": 4, "train": "guard", "building": "hall:1"},
        {"time": 4, "units": ["hall#0", "cave#1", "archer#0"], "move": [3, 12]},
        {"time": 5, "edit": {"units": [{"id": "late", "position": [25, -9]}], "neutral": [],
                             "buildings": [{"id": "shed", "position": [14, -9]}]}},
    ],
}  # fmt: skip


def endless_outpost():
    """A preview stops at a win, and these plays have to go on."""
    settings = outpost()
    settings.triggers["Victory"].when[0].time = 60
    return settings


def faults():
    return [problem for problem in problems() if "no actions wired" not in problem]


def notes():
    settings = bpy.context.scene.rts
    return settings.takes[settings.take_index].notes.splitlines()


def ending(scenario, seconds):
    world = World(scenario)
    return world, world.run(seconds)


def rename_everything(settings):
    for block in (*bpy.data.objects, *bpy.data.node_groups, *settings.triggers, *settings.research):
        block.name = f"Old {block.name}"


def without_old(scenario):
    text = json.dumps({key: encode(getattr(scenario, key)) for key in NAMED})
    return text.replace("Old ", "").replace("old_", "")


def test_a_scene_gives_its_buildings_spawn_points_and_triggers(tmp_path):
    outpost()
    assert faults() == []
    scenario = exported(tmp_path)
    (hall,), (camp,), hut = scenario.buildings, scenario.spawn_points, scenario.building_types["Hut"]
    assert [unit.id for unit in scenario.units] == ["Worker"]
    assert (hall.health, hall.store, hall.trains, hall.rally, hall.height) == (
        400,
        True,
        ("Guard",),
        "Tree",
        4,
    )
    corners = np.array([complex(*corner) for corner in hall.outlines[0]]) * np.exp(-0.5j)
    assert (np.ptp(corners.real), np.ptp(corners.imag)) == pytest.approx((5, 3), abs=0.15)
    assert np.ptp(hut.outlines[0], axis=0) == pytest.approx((2, 3), abs=0.15)
    assert (hut.trains, hut.cost, hall.researches) == (("Guard",), {"wood": 5}, ("drill",))
    assert (camp.position, camp.type, camp.rally) == ((-25, 0), "Guard", (-12, 0))
    guard = scenario.unit_types["Guard"]
    assert (guard.cost, guard.train_time, guard.scale) == ({"food": 10}, 1, 2.2)
    assert scenario.triggers["Alarm"].when[0].enter == Area((-20, 0), size=(4, 12))
    world, events = ending(scenario, 7)
    assert not events.of("problem") and world.relation("blue", "green") == "friend"
    assert (world.winner, world.opened_gates) == ("blue", {"Gate"})


def test_orders_for_what_comes_into_play_replay_and_follow_renames(tmp_path):
    settings = endless_outpost()
    preview = play()
    for order in (
        Train("Guard", "Hall", 2),
        Build(("Worker",), "Hut", (7, -4)),
        Spawn("Guard", (9, -9), count=2),
        Move(("Hall#0", "Guard#1", "Camp#0", "Worker"), (3, -8), queue=True),
        Rally("Hut:1", on="Hall"),
        Train("Guard", "Hut:1"),
        Target(("Camp#1", "relief#0"), "Hut:1"),
        Move(("Hut:1#0",), (0, -9)),
    ):
        preview.give(order)
        bpy.ops.rts.step(ticks=30)
    reached, given = preview.world.state_hash(), preview.given
    bpy.ops.rts.stop()
    before = exported(tmp_path)
    assert [replace(order, time=0) for order in before.orders] == [replace(order, time=0) for order in given]
    assert ending(before, 8)[0].state_hash() == reached
    rename_everything(settings)
    assert faults() == []
    assert without_old(exported(tmp_path)) == without_old(before)


def test_edits_during_play_are_recorded_and_follow_renames(tmp_path):
    settings, objects = endless_outpost(), bpy.data.objects
    first = exported(tmp_path)
    preview = play(15)
    fill(objects["Hall"].rts, damage=5).rally_target.obj = objects["Worker"]
    objects["Camp"].rts.count, objects["Ford"].location.x, objects["Hut"].rts.health = 3, -22, 77
    settings.triggers["Alarm"].then[3].order.point = (1, 7)
    settings.alliances[0].teams[1].name = "red"
    bpy.ops.rts.step(ticks=90)
    reached = preview.world.state_hash()
    assert "Camp#2" in preview.world.ids and preview.world.relation("blue", "red") == "friend"
    bpy.ops.rts.stop()
    recorded = exported(tmp_path)
    assert all(getattr(recorded, key) == getattr(first, key) for key in NAMED[:-1])
    assert ending(recorded, 3.5)[0].state_hash() == reached
    rename_everything(settings)
    assert without_old(exported(tmp_path)) == without_old(recorded)


def test_a_scenario_comes_in_with_nothing_lost_and_plays_alike(tmp_path):
    (path := tmp_path / "siege.json").write_text(json.dumps(SIEGE))
    given = load_scenario(path)
    bpy.ops.rts.import_scenario(filepath=str(path))
    assert notes() == ["Blender has other names for some ids, which were taken or too long: hall is hall.001"]
    found = exported(tmp_path)
    assert found.triggers == given.triggers and len(found.orders) == len(given.orders)
    (ours, events), (theirs, _) = ending(given, 7), ending(found, 7)
    assert not events.of("problem") and len(ours.ids) > 12
    assert [name.replace("hall.001", "hall") for name in theirs.ids] == list(ours.ids)
    assert theirs.positions == pytest.approx(ours.positions, abs=1e-3) and theirs.stock == ours.stock


def test_an_exported_scene_comes_back_as_it_was(tmp_path):
    outpost()
    select(bpy.data.objects["Hall"])
    bpy.ops.rts.add_order(kind="TRAIN", time=1)
    before = exported(tmp_path)
    assert before.orders == (Train("Guard", "Hall", time=1),)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.rts.import_scenario(filepath=str(tmp_path / "exported.json"))
    assert notes() == [] and without_old(exported(tmp_path)) == without_old(before)


def test_what_names_nothing_is_reported_and_the_rest_plays(tmp_path):
    settings, objects = outpost(), bpy.data.objects
    for name in ("Gate", "Tree"):
        bpy.data.objects.remove(objects[name])
    settings.triggers["Victory"].when[0].after = "Alram"
    entry(objects["Hall"].rts.trains, name="Knight")
    entry(settings.neutral, name="purple")
    objects["Camp"].rts.unit_type = None
    found = faults()
    for words in (
        "Trigger Alarm: names Gate, which is gone",
        "Trigger Victory: waits for the trigger 'Alram'",
        "Hall: trains the unit type 'Knight'",
        "Hall: rallies at Tree",
        "Camp: has no unit type",
        "Team purple is neutral",
    ):
        assert sum(words in problem for problem in found) == 1, (words, found)
    assert len(found) == 6
    scenario = exported(tmp_path)
    assert list(scenario.triggers) == ["Alarm"] and len(scenario.triggers["Alarm"].then) == 3
    assert scenario.buildings[0].trains == ("Guard",)


def test_a_scene_whose_units_all_come_later_plays_and_its_model_can_be_auditioned():
    outpost()
    bpy.data.objects.remove(bpy.data.objects["Worker"])
    assert not any("no units" in problem for problem in faults())
    assert list(play(45).world.ids) == ["Camp#0", "Camp#1"]
    bpy.ops.rts.stop()
    (model := bpy.data.objects["Guard"]).hide_set(False)
    select(model)
    bpy.ops.rts.audition(state="walk")
    model.rts.unit_type.health = 7
    bpy.ops.rts.step(ticks=2)
    assert session.current.preview.world.unit("Guard").health == 7


def test_a_trigger_gives_orders_to_whole_groups_and_armies_keep_clear_of_buildings(tmp_path):
    settings, objects = outpost(), bpy.data.objects
    objects["Worker"].rts.army.count = 60
    order = settings.triggers["Alarm"].then[3].order
    for source in ({"obj": objects["Worker"]}, {"obj": objects["Camp"]}, {"typed": "relief"}):
        entry(order.units, **source)
    fill(entry(order.units, obj=objects["Hall"]), members="1-2")
    assert faults() == []
    scenario = exported(tmp_path)
    assert scenario.triggers["Alarm"].then[3].order.units == ("Worker", "Camp", "relief", "Hall#1", "Hall#2")
    local = np.array([complex(*unit.position) for unit in scenario.units]) * np.exp(-0.5j)
    assert not ((abs(local.real) < 2.5) & (abs(local.imag) < 1.5)).any()


def test_buildings_share_a_types_settings_and_presets_fill_them_in(tmp_path):
    ground()
    tag("UNIT", box("Archer", 9, size=(1, 1, 3.6)))
    select(model := box("Tower Model", 0, 40, size=(2, 2, 6)))
    bpy.ops.rts.apply_preset(kind="BUILDING_TYPES", name="watchtower")
    model.rts.is_model = True
    tag("BUILDING", box("Tower", size=(3, 3, 5))).rts.building_type = model
    scenario = exported(tmp_path)
    tower = scenario.buildings[0].over(scenario.building_types["Tower Model"])
    assert (tower.damage, tower.range, tower.height) == (12, 24, 5)


def test_a_building_may_be_a_collection_instance_and_its_type_may_be_excluded(tmp_path):
    ground()
    tag("UNIT", box("Worker", 9))
    asset = new_collection("Keep", box("Walls", size=(6, 2, 3)), in_scene=False)
    keep, model = (
        empty(name, instance_type="COLLECTION", instance_collection=asset) for name in ("Keep", "Kind")
    )
    tag("BUILDING", keep, model)
    model.rts.is_model = True
    new_collection("Models", model)
    bpy.context.view_layer.layer_collection.children["Models"].exclude = True
    scenario = exported(tmp_path)
    for shaped in (scenario.buildings[0], scenario.building_types["Kind"]):
        assert (*np.ptp(shaped.outlines[0], axis=0), shaped.height) == pytest.approx((6, 2, 3), abs=0.15)
    keep.location.x = 99
    assert faults() == ["Keep: lies off the landscape. Move it, or tick Model Only."]


@pytest.mark.parametrize("name", ["Hall", "Hut", "Guard", "Camp", "Ford", "Tree"])
def test_a_take_keeps_what_was_deleted_during_it(name, tmp_path):
    outpost()
    (doomed := bpy.data.objects[name]).hide_set(False)
    preview = play()
    for order in (Train("Guard", "Hall"), Build(("Worker",), "Hut", (7, -4))):
        preview.give(order)
    bpy.ops.rts.step(ticks=20)
    for collection in doomed.users_collection:
        collection.objects.unlink(doomed)
    bpy.ops.rts.step(ticks=40)
    reached = preview.world.state_hash()
    bpy.ops.rts.stop()
    assert ending(exported(tmp_path), 2)[0].state_hash() == reached == play(60).world.state_hash()


def test_godot_gets_the_new_roles_as_groups_and_the_unit_types_that_are_only_models(tmp_path):
    outpost()
    bpy.ops.rts.export_godot(directory=str(tmp_path))
    nodes = {node.split('"')[1]: node for node in (tmp_path / "level.tscn").read_text().split("[node")[1:]}
    assert '"role_building", "team_blue"' in nodes["Hall"] and 'metadata/trains = "Guard"' in nodes["Hall"]
    assert "role_spawn_point" in nodes["Camp"] and "metadata/count = 2" in nodes["Camp"]
    assert "role_area" in nodes["Ford"] and "metadata/depth = 12" in nodes["Ford"]
    assert not {"Hut", "Guard"} & nodes.keys() and (tmp_path / "units/Guard.tscn").exists()


def test_the_script_in_the_docs_sets_up_a_siege_that_red_wins(tmp_path):
    ground()
    objects = {"barracks": box("Barracks", size=(3, 3, 3)), "camp": empty("Camp", location=(-6, 0, 0))}
    objects["guard"] = tag("UNIT", box("Guard", 20))
    section = (ROOT / "docs/skirmish.md").read_text("utf-8").partition("## From a Blender script")[2]
    exec(section.split("```")[1].removeprefix("py"), {"bpy": bpy, **objects})
    objects["barracks"].rts.health = 15
    assert faults() == [] and ending(exported(tmp_path), 6)[0].winner == "red"


def test_set_up_scene_guesses_buildings_spawn_points_and_areas():
    ground()
    tag("UNIT", box("Worker", 9))
    made = (
        box("SM_Barracks_Red", size=(5, 4, 4)),
        empty("EnemySpawn"),
        fill(box("Trigger_Ambush", 20), display_type="WIRE"),
    )
    bpy.ops.rts.set_up_scene()
    assert [obj.rts.role for obj in made] == ["BUILDING", "SPAWN_POINT", "AREA"]
    assert [obj.rts.team for obj in made[:2]] == ["red", "red"]
