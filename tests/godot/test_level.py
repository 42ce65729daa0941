"""The exported level, running in Godot."""

import itertools

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.core import World

from tests.blender.support.gatehouse import WALKWAY, gatehouse
from tests.blender.support.making import box, exported, tag
from tests.blender.support.scattering import by_nodes, library, pine, points

PLACES = [(0, -10, 0), (0, 10, 0), (0, 0, 0), (0, 0, WALKWAY), (-10, 1, WALKWAY), (16, 14, 0), (-16, -15, 0)]


def length(path):
    return np.linalg.norm(np.diff(np.array(path)[:, :2], axis=0), axis=1).sum()


def test_two_floors_odd_names_and_a_click(godot, tmp_path):
    guard = gatehouse()
    guard.name, guard.rts.team = 'Wächter "1/2" \\', 'blå "x"'
    tree = tag("FACTORY", box("木/Oak-col", -8, 12))
    tree.rts.job = "CHOP_WOOD"
    tag("OBSTACLE", box("Mill_wheel", 8, 12)).rts.click_layer = "IGNORE"
    box("Flower", 5, 15).scale.x = -1
    by_nodes(points("Wood", [(-17, 17), (-12, 17)]), library("Pines", tag("FACTORY", pine())))
    world = World(exported(tmp_path))
    bpy.ops.rts.export_godot(directory=str(tmp_path))
    pairs = list(itertools.permutations(PLACES, 2))
    answer = godot("level.gd", {"paths": pairs, "click": (3, -7, 0), "frames": 200})

    for (start, goal), path in zip(pairs, answer["paths"], strict=True):
        assert path[-1] == pytest.approx(goal, abs=0.1)
        assert 0.95 < length(path) / length(world.find_path(start, goal, world.units.radius[0])) < 1.1, (
            start,
            goal,
        )
    nodes = answer["nodes"]
    assert [(nodes[f"Wood#{n}"]["role"], nodes[f"Wood#{n}"]["layers"]) for n in (0, 1)] == [
        ("factory", [2])
    ] * 2
    assert nodes[guard.name]["position"] == pytest.approx((3, -7, 0), abs=0.1)
    assert {"units", "role_unit", 'team_blå "x"'} <= set(nodes[guard.name]["groups"])
    assert set(nodes[tree.name]["groups"]) == {"role_factory", "job_chop_wood"}
    assert (nodes[tree.name]["job"], nodes[tree.name]["position"]) == ("chop_wood", [-8, 12, 1])
    assert [nodes[name]["layers"] for name in ("Ground", tree.name, "Mill_wheel", "Flower")] == [
        [1],
        [2],
        [],
        [],
    ]


def test_the_demos_units_walk_up_to_each_other_and_fight(godot, tmp_path):
    bpy.ops.rts.add_demo(demo="CARAVAN")
    world = World(exported(tmp_path))
    bpy.ops.rts.export_godot(directory=str(tmp_path))
    before = godot("level.gd", {})["nodes"]
    assert set(world.units.ids) <= before.keys()
    first = before[world.units.ids[0]]
    foes = [before[name]["position"] for name in world.units.ids if before[name]["team"] != first["team"]]
    nearest = min(foes, key=lambda place: length([place, first["position"]]))
    after = godot("level.gd", {"click": nearest, "frames": 600})["nodes"]
    assert sum(after[name]["health"] for name in world.units.ids) < sum(
        before[name]["health"] for name in world.units.ids
    )
