"""Obstacles, sites, routes and armies know each unit's headroom and the floor that they are on."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.core import World

from tests.blender.support.levels import boxes, bridge_level, fits, mesh, walker
from tests.blender.support.making import add_move, box, curve, exported, fill, ground, problems, tag
from tests.blender.support.scattering import by_nodes, library

POSTS = (-0.3, 0.3, -6, -1.5, 0, 5), (-0.3, 0.3, 1.5, 6, 0, 5)


def scatter(model, places):
    model.rts.role = "OBSTACLE"
    library("Models", model)
    by_nodes(mesh("Wood", places, []), model)


def members(folder):
    return np.array([unit.position for unit in exported(folder).units if "#" in unit.id])


def test_a_lintel_is_a_part_only_for_those_who_are_too_tall(tmp_path):
    ground()
    for n, height in enumerate((1.2, 1.8, 4, 4.5)):
        walker(f"Unit {n}", -10, 3 * n, height=height)
    tag("OBSTACLE", boxes("Gate", *POSTS, (-0.3, 0.3, -1.5, 1.5, 2.4, 5)), box("Tower", 9, 9, (3, 3, 9)))
    gate, tower = exported(tmp_path).obstacles
    assert [part.clearance for part in gate.parts] == [1.8] and not gate.clearance and not tower.parts
    assert [fits(tmp_path, (0, 0, 0), height=height) for height in (1.8, 4)] == [[True], [False]]


def test_scattered_crowns_block_only_the_tall(tmp_path):
    ground(), walker("Man", -20, 0), walker("Ogre", -20, 5, height=4)
    scatter(
        boxes("Tree", (-0.2, 0.2, -0.2, 0.2, 0, 3), (-2, 2, -2, 2, 3, 5)),
        [(0, 3 * n - 27, 0) for n in range(18)],
    )
    assert fits(tmp_path, (0, 0, 0), (1.5, 0, 0)) == [False, True]
    assert fits(tmp_path, (1.5, 0, 0), (3.5, 0, 0), height=4) == [False, True]


def test_a_threshold_is_stepped_over_but_a_pond_blocks(tmp_path):
    ground(), walker("Man", -10, 0)
    tag("OBSTACLE", boxes("Door", *POSTS, (-0.3, 0.3, -1.5, 1.5, 0, 0.3)), box("Pond", 9, 9, (4, 4, 0.3)))
    assert fits(tmp_path, (0, 0, 0), (0, 3, 0), (9, 9, 0)) == [True, False, False]
    bpy.context.scene.rts.step_height = 0.2
    assert fits(tmp_path, (0, 0, 0)) == [False]


def test_an_obstacle_blocks_the_floors_that_it_stands_on_or_in(tmp_path):
    bridge_level(), walker("Man", -10, 10)
    below, above, mast = box("Crate", -12), box("Barrel", -9, z=4), box("Mast", -6, size=(1, 1, 9))
    both = boxes("Gatehouse", (0, 1, -6, -1, 0, 3.7), (0, 1, 1, 6, 0, 3.7), (0, 1, -1, 1, 4, 5))
    tag("OBSTACLE", below, above, mast, both, box("Pond", 6, size=(3, 3, 0.02)), disc := box("Disc", 12, z=4))
    disc.rts.radius = 1
    spots = [(-12, 0), (-9, 0), (-6, 0), (0.5, 0), (0.5, 2.5), (6, 0), (12, 0)]
    assert fits(tmp_path, *((*spot, 0) for spot in spots)) == [False, True, False, True, False, False, True]
    assert fits(tmp_path, *((*spot, 4) for spot in spots)) == [True, False, False, False, True, True, False]


def test_scattered_obstacles_block_their_own_floors(tmp_path):
    bridge_level(), walker("Man", -10, 10)
    places = [(1.5 * n - 13, 0, 4 * (n % 2)) for n in range(18)]
    scatter(boxes("Post", (-0.2, 0.2, -0.2, 0.2, 0, 3.2)), [*places, (0, 3, 1.5)])
    assert not any(fits(tmp_path, *places, (0, 3, 0), (0, 3, 4)))
    assert all(fits(tmp_path, *((x, y, 4 - z) for x, y, z in places)))


def test_a_long_site_has_outlines_unless_it_has_a_radius(tmp_path):
    ground(), walker("Man", -10, 10)
    hall = tag("STORE", box("Hall", size=(13, 4, 4)))
    tag("FACTORY", box("Tree", 0, 10), job="CHOP_WOOD")
    scenario = exported(tmp_path)
    assert np.ptp(scenario.stores[0].outlines[0], axis=0) == pytest.approx((13, 4), abs=0.05)
    assert scenario.stores[0].radius == pytest.approx(6.8, abs=0.05) and not scenario.factories[0].outlines
    hall.rts.radius = 3
    assert not exported(tmp_path).stores[0].outlines


@pytest.mark.parametrize("placing", ["FORMATION", "AREA"])
def test_armies_keep_to_their_floors_and_share_a_place_in_plan(placing, tmp_path):
    bridge_level()
    for name, z in (("Above", 4), ("Below", 0)):
        fill(walker(name, 0, 0, z).rts.army, count=60 if placing == "FORMATION" else 20, placing=placing)
    above, below = np.split(members(tmp_path), 2)
    assert (above[:, 2] == 4).all() and (abs(above[:, 1]) < 3.6).all() and (below[:, 2] == 0).all()
    assert np.hypot(*below[:, :2].T).min() < 1.5


def test_an_army_too_large_for_its_walkway_is_refused():
    bridge_level()
    walker("Guard", 0, 0, 4).rts.army.count = 400
    with pytest.raises(RuntimeError, match="its floor holds"):
        bpy.ops.rts.play()


def test_an_army_follows_a_slope_and_stays_off_walls_and_holes(tmp_path):
    corners = [(x, y, x / 2) for x in (-20, 2, 4, 20) for y in (-20, 20)]
    hill = mesh("Hill", corners, [(0, 2, 3, 1), (4, 6, 7, 5)])
    tag("LANDSCAPE", hill, boxes("Wall", (-20, 20, 2, 4, -20, 20)), boxes("Roof", (-9, 9, -9, 1, 12, 13)))
    walker("Man", 0, 0).rts.army.count = 150
    x, y, z = members(tmp_path).T
    assert z == pytest.approx(x / 2, abs=0.01) and x.max() > 6 and x.min() < -6
    assert (abs(x - 3) > 1.3).all() and (abs(y - 3) > 1.3).all()


def test_a_site_on_a_deck_with_no_way_up_is_cut_off():
    bridge_level(), walker("Man", 0, 10)
    tag("STORE", box("Below"), box("Above", 5, z=4))
    assert [problem.split(":")[0] for problem in problems() if "cut off" in problem] == ["Above"]
    walker("Guard", -10, 0, 4)
    assert not [problem for problem in problems() if "cut off" in problem or "landscape" in problem]


def test_a_level_with_floors_plays_the_same_after_export_and_import(tmp_path):
    bridge_level()
    fill(tag("LANDSCAPE", boxes("Road", (-18, 18, 8, 11, -0.5, 0.01))).rts, ground="ROAD", speed_factor=1.7)
    walker("Guard", -10, 0, 4).rts.army.count = 4
    patrol, ogre = walker("Patrol", 8, 2, 4), walker("Ogre", -10, 6, radius=1, height=3)
    patrol.rts.route = fill(curve("Beat", "POLY", [(8, 2), (-5, 2)]), location=(0, 0, 4))
    tag("OBSTACLE", boxes("Gate", (0, 1, -6, -1, 0, 3.7), (0, 1, -1, 1, 2.4, 3.7), (0, 1, -1, 1, 4, 5)))
    tag("STORE", box("Hall", 8, -1, (6, 2, 2)))
    add_move(ogre, (15, 7), time=0)
    first = exported(tmp_path)
    assert first.stores[0].position == (8, -1, 0) and first.units[-1].route == ((8, 2, 4), (-5, 2, 4))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.rts.import_scenario(filepath=str(tmp_path / "exported.json"))
    second = exported(tmp_path)
    assert not bpy.context.scene.rts.takes[0].notes
    for key in ("units", "stores", "obstacles", "orders"):
        assert getattr(second, key) == getattr(first, key)
    for key in ("vertices", "triangles", "speeds"):
        assert np.array_equal(getattr(second.terrain.mesh, key), getattr(first.terrain.mesh, key))
    worlds = World(first), World(second)
    for world in worlds:
        world.run(2)
    assert worlds[0].state_hash() == worlds[1].state_hash()
