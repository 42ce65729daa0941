"""One tagged unit stands for an army."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.armies.pose_cache import cache
from bl_ext.user_default.rts_preview.bridge.scene.stored_orders import (
    action_text,
    recipients_text,
    unit_count,
)
from bl_ext.user_default.rts_preview.core import Move, Target, World
from bl_ext.user_default.rts_preview.core.scenario.files import save_scenario

from tests.blender.support.making import add_move, box, exported, fill, ground, problems, select, tag
from tests.samples import BLEND_SAMPLES

rts = bpy.ops.rts


def army(count, name="Pike", x=0, y=0, **settings):
    obj = tag("UNIT", box(name, x, y))
    assert rts.spawn(count=count) == {"FINISHED"}
    fill(obj.rts.army, **settings)
    return obj


def places(scenario, name="Pike"):
    return np.array([complex(*unit.position) for unit in scenario.units if unit.id.startswith(name)])


def least_gap(points):
    return (np.abs(points[:, None] - points) + 1e9 * np.eye(len(points))).min()


def test_an_army_adds_no_object_and_exports_as_numbered_units_that_one_move_orders(tmp_path):
    ground()
    pike = army(50)
    add_move(pike, (15, 0))
    assert len(bpy.data.objects) == 2
    scenario = exported(tmp_path)
    ids = tuple(f"Pike#{number}" for number in range(50))
    assert tuple(unit.id for unit in scenario.units) == ids == scenario.orders[0].units
    world = World(scenario)
    world.run(15)
    assert abs(world.units.point.mean() - 15) < 1


@pytest.mark.parametrize("shape", ["SQUARE", "LINE", "COLUMN", "WEDGE", "CIRCLE"])
def test_a_formation_stands_round_the_tagged_unit_and_faces_as_it_does(shape, tmp_path):
    pike = army(120, x=300, y=-40, shape=shape)
    pike.rotation_euler.z = math.pi / 2
    scenario = exported(tmp_path)
    points = places(scenario)
    middle = complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    assert abs(middle - (300 - 40j)) < 0.01 and least_gap(points) > 1.4
    assert max(abs(unit.heading) for unit in scenario.units) < 1e-6
    assert (np.ptp(points.imag) > 2 * np.ptp(points.real)) == (shape == "LINE")


@pytest.mark.parametrize("placing", ["FORMATION", "AREA"])
def test_nobody_starts_in_a_rock_off_the_map_or_in_another_unit(placing, tmp_path):
    ground(40)
    tag("OBSTACLE", box("Rock", 15, 0, (4, 4, 3)))
    tag("UNIT", box("Pike Captain", 17, 5))
    army(100, x=16, placing=placing, area=(36, 36))
    army(60, "Pike Too", x=14, placing=placing, area=(36, 36))
    points = places(exported(tmp_path))
    assert len(points) == 161 and least_gap(points) >= 0.999
    assert max(np.abs(points.real).max(), np.abs(points.imag).max()) <= 19.501
    assert np.maximum(np.abs(points.real - 15), np.abs(points.imag)).min() > 2.3


def test_an_army_is_scattered_over_a_hidden_mesh_and_another_seed_gives_other_places_and_sizes(tmp_path):
    bpy.ops.mesh.primitive_circle_add(radius=12, fill_type="NGON", location=(500, 0, 3))
    glade = bpy.context.object
    glade.hide_viewport = True
    pike = army(80, placing="MESH", mesh=glade, size_variation=0.2)
    first = exported(tmp_path)
    assert 10 < np.abs(places(first) - 500).max() < 12.3 and least_gap(places(first)) > 1
    scales = [unit.scale / 2 for unit in first.units]
    assert 0.8 <= min(scales) < 0.85 and 1.15 < max(scales) <= 1.2
    assert exported(tmp_path).units == first.units
    pike.rts.army.seed = 1
    second = exported(tmp_path)
    assert set(places(second)).isdisjoint(places(first)) and second.units[0].scale != first.units[0].scale


def test_a_mesh_that_is_switched_off_keeps_its_place_in_a_reopened_file(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=1, location=(500, 0, 0))
    glade = bpy.context.object
    glade.scale, glade.hide_viewport = (30, 30, 1), True
    army(40, placing="MESH", mesh=glade)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert 10 < np.abs(places(exported(tmp_path)) - 500).max() < 22


def test_a_count_past_the_limit_is_refused_and_changes_nothing():
    pike = army(10)
    with pytest.raises(RuntimeError, match=r"100,001 is past the limit of 100,000\. Lower its Count"):
        rts.spawn(count=100_001)
    assert pike.rts.army.count == 10
    army(100_000, "Bow"), army(99_990, "Axe")
    select(pike)
    with pytest.raises(RuntimeError, match="limit for a scene is 200,000"):
        rts.spawn(count=11)
    pike.rts.army.count = 2_000_000_000
    assert any("past the limit" in problem for problem in problems())
    with pytest.raises(RuntimeError, match="past the limit"):
        rts.play()


def test_a_mesh_too_heavy_to_cache_is_refused_by_spawn(monkeypatch):
    monkeypatch.setattr(cache, "limit", 1 << 16)
    pike = army(2)
    pike.modifiers.new("Smooth", "SUBSURF").levels = 6
    with pytest.raises(RuntimeError, match=r"Pike: has 24,578 vertices.*Decimate"):
        rts.spawn(count=500)
    assert pike.rts.army.count == 2


def test_too_little_room_is_named_with_how_many_fit():
    ground(10)
    pike = army(500)
    with pytest.raises(RuntimeError, match=r"landscape holds \d\d of its army of 500"):
        rts.play()
    fill(pike.rts.army, placing="AREA", area=(3, 3))
    assert any("its area holds 9 of" in problem for problem in problems())
    pike.rts.army.placing = "MESH"
    assert any("no mesh to stand on" in problem for problem in problems())


def test_an_object_with_a_members_name_is_refused(tmp_path):
    army(5)
    tag("UNIT", box("Pike#3", 9))
    with pytest.raises(RuntimeError, match="Pike#3: has the name of a member"):
        exported(tmp_path)


def test_a_count_of_0_gives_the_one_unit_back_with_its_orders(tmp_path):
    add_move(army(9), (5, 5))
    rts.spawn(count=0)
    assert exported(tmp_path).orders[0].units == ("Pike",)


def skirmish():
    ground()
    add_move(army(40, placing="AREA"), (12, 3))
    army(25, "Bow", x=15).rts.team = "red"


def test_an_exported_army_is_imported_as_one_object_and_plays_alike(tmp_path):
    skirmish()
    first = World(exported(tmp_path))
    bpy.ops.wm.read_homefile(use_empty=True)
    rts.import_scenario(filepath=str(tmp_path / "exported.json"))
    scene = bpy.context.scene
    assert {obj.name: obj.rts.army.count for obj in scene.objects if obj.rts.role == "UNIT"} == {
        "Pike": 40,
        "Bow": 25,
    }
    assert not scene.rts.takes[0].notes
    second = World(exported(tmp_path))
    first.run(8), second.run(8)
    assert first.state_hash() == second.state_hash() and first.units.health.min() < 100
    bpy.data.objects["Bow"].rts.army.count = 7
    assert len(exported(tmp_path).units) == 47


def test_an_order_to_some_members_is_kept_in_their_order_and_follows_a_rename(tmp_path):
    skirmish()
    some = ("Pike#7", "Pike#8", "Pike#9", "Pike#2", "Bow#24", "Pike#30")
    orders = Move(some, (1, 2), 1), Target(some[:2], "Bow#3", 2)
    save_scenario(replace(exported(tmp_path), orders=orders), tmp_path / "some.json")
    rts.import_scenario(filepath=str(tmp_path / "some.json"), into="TAKE")
    assert exported(tmp_path).orders == orders
    move, target = bpy.context.scene.rts.takes[1].orders
    assert (recipients_text(bpy.context.scene.rts.takes[1], move), action_text(target)) == (
        "Pike#7 +5",
        "target Bow#3",
    )
    bpy.data.objects["Pike"].name = "Spear"
    bpy.data.objects["Spear"].rts.army.count = 9
    assert exported(tmp_path).orders[0].units == ("Spear#7", "Spear#8", "Spear#2", "Bow#24")
    assert unit_count(move) == 4


def test_a_file_of_format_3_opens_with_its_armies_scatter_tagged_collection_and_bake(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_3.blend"))
    scene, scenario = bpy.context.scene, exported(tmp_path)
    assert (scene.rts.file_format, scene.rts.detail.budget) == (3, 3)
    assert bpy.data.collections["Camp"].rts.role == "STORE" and scenario.stores[0].id == "Hut"
    first, *_, last = scenario.units
    assert (first.id, first.scale) == ("Foe#0", 1.988) and first.position == pytest.approx(
        (26.47812, 29.27954)
    )
    assert (last.id, last.position, last.scale) == ("Pike#19", (4, 5), 1.878)
    work, move = scenario.orders
    assert (work.units, work.target, len(move.units)) == (("Pike#4", "Pike#5", "Pike#1"), "Wood#2", 6)
    assert scenario.factories[2].position == (-12, 8)
    bpy.context.window.scene = next(each for each in bpy.data.scenes if each.rts.baked_from)
    bpy.context.scene.frame_set(scene.frame_start)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    shown = np.array([complex(*each.matrix_world.translation.xy) for each in instances if each.is_instance])
    assert np.abs(places(scenario, "")[:, None] - shown).min(axis=1).max() < 0.01
