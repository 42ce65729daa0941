"""Ground that is tagged as water: how it is read, checked, proposed, exported and imported."""

import json

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.authoring.set_up.proposals import accept, propose
from bl_ext.user_default.rts_preview.core import World, load_scenario

from tests.blender.support.making import add_move, box, exported, ground, play, points, problems, puppet, tag


def lake():
    """From x = 0 to 20 and y = -10 to 10, just over the ground."""
    bpy.ops.mesh.primitive_plane_add(size=20, location=(10, 0, 0.05))
    bpy.context.object.name = "Lake"
    return bpy.context.object


def tagged_lake(by):
    water = tag("LANDSCAPE", lake())
    water.data.materials.append(bpy.data.materials.new("Paint"))
    (water if by == "object" else water.data.materials[0]).rts.ground = "WATER"


def test_a_boat_floats_and_keeps_to_the_water_and_a_walker_keeps_out(tmp_path):
    ground(), tagged_lake("material")
    boat, walker = tag("UNIT", box("Boat", 12, size=(1.5, 4, 1))), tag("UNIT", box("Walker", -5))
    add_move(boat, (-8, 0))
    add_move(walker, (3, 0))
    assert not [each for each in problems() if "water" in each]
    world = World(exported(tmp_path))
    world.run(14)
    assert 0 < world.unit("Boat").position[0] < 5 and -1 < world.unit("Walker").position[0] < 0
    play(3)
    hull = points(puppet("Boat").objects)[:, 2]
    assert hull.min() < 0 and hull.max() > 0.6


def test_an_army_of_boats_stands_on_the_water(tmp_path):
    ground(), tagged_lake("object")
    tag("UNIT", box("Boat", 2, size=(1.5, 4, 1))).rts.army.count = 9
    x, y = np.array([unit.position[:2] for unit in exported(tmp_path).units]).T
    assert x.min() > 0 and np.abs(y).max() < 10


def test_a_unit_in_the_wrong_element_is_a_problem():
    ground()
    tag("UNIT", box("Boat", -10, size=(1.5, 4, 1))), tag("UNIT", box("Walker", 10))
    tag("UNIT", box("Drone", 10, 5, (1, 1, 0.3)))
    assert any(each.startswith("Boat: moves on water, but the level has none") for each in problems())
    tagged_lake("object")
    found = [each.partition(",")[0] for each in problems() if "water" in each]
    assert found == ["Walker: stands in water", "Boat: moves on water but is not on any"]


def test_set_up_scene_finds_a_lake_and_a_painted_river():
    bpy.ops.mesh.primitive_grid_add(size=60)
    land, water = bpy.context.object, lake()
    land.name = "Terrain"
    for name in ("Grass", "River"):
        land.data.materials.append(bpy.data.materials.new(name))
    context = bpy.context.scene, bpy.context.view_layer
    accept(*context, [(row.objects, row.tag) for row in propose(*context)[0]])
    assert [(each.rts.role, each.rts.ground) for each in (land, water)] == [
        ("LANDSCAPE", "DEFAULT"),
        ("LANDSCAPE", "WATER"),
    ]
    assert [material.rts.ground for material in land.data.materials] == ["DEFAULT", "WATER"]


@pytest.mark.parametrize("form", ["mesh", "polygons"])
def test_water_and_bodies_survive_an_import(tmp_path, form):
    ground(), tagged_lake("material")
    add_move(tag("UNIT", box("Boat", 12, size=(1.5, 4, 1))), (4, 5))
    add_move(tag("UNIT", box("Drone", -9, size=(1, 1, 0.3))), (9, 9))
    add_move(tag("UNIT", box("Hull", -9, 9, (3, 5, 1.5))), (9, 9))
    exported(tmp_path)
    data = json.loads((path := tmp_path / "exported.json").read_text())
    if form == "polygons":
        data["terrain"] = {
            "bounds": [[-30, -30], [30, 30]],
            "water": [[[0, -10], [20, -10], [20, 10], [0, 10]]],
        }
    path.write_text(json.dumps(data))
    first = World(load_scenario(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.rts.import_scenario(filepath=str(path))
    second = World(exported(tmp_path))
    first.run(3), second.run(3)
    assert second.scenario.terrain.has_water and np.allclose(
        second.units.position, first.units.position, atol=1e-3
    )
