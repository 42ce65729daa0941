"""A triangle soup becomes the floors and walls that it shows, at any extent and angle."""

import json
from itertools import pairwise

import numpy as np
import pytest

from rts_addon.core import Problem
from rts_addon.core.base.schema import decode, encode
from rts_addon.core.navigation.geometry.level import NavigationSettings, Terrain
from rts_addon.core.navigation.ground.ground import ground_for
from tests.core.navigation.soups import (
    RADIUS,
    box,
    length,
    navigator_of,
    polygon,
    quad,
    sheet,
    terrain_of,
    turned,
)

FIELD = quad(-20, 20, -20, 20)
ANGLES = (0, 0.3, np.pi / 4, 1.2)


def path(*parts, start=(-5, 0, 0), goal=(5, 0, 0), angle=0.0, radius=RADIUS, height=0, **keys):
    navigator = navigator_of(*(turned(part, angle) for part in parts), **keys)
    return navigator.find_path(turned(start, angle), turned(goal, angle), radius, height)


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize(("radii", "passes"), [(0.002, True), (0.24, True), (0.5, False), (1.5, False)])
def test_a_crack_is_bridged_and_a_slot_is_a_hole(angle, radii, passes):
    for shift in np.linspace(0, RADIUS / 4, 4):
        halves = quad(-8, shift, -3, 3), quad(shift + radii * RADIUS, 8, -3, 3)
        assert path(*halves, angle=angle).complete == passes


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("extent", [20, 400])
@pytest.mark.parametrize("thickness", [0, 0.02, 0.6])
def test_a_wall_of_any_thickness_is_walked_round(angle, extent, thickness):
    wall = (
        box(0, thickness, -8, 8, 0, 3) if thickness else polygon((0, -8, 0), (0, 8, 0), (0, 8, 3), (0, -8, 3))
    )
    found = path(quad(-extent, extent, -extent, extent), wall, angle=angle)
    assert found.complete and length(found.corners) == pytest.approx(2 * np.hypot(5, 8) + 1, abs=0.5)


def test_a_backdrop_of_a_hundred_kilometres_blurs_no_cliff():
    found = path(quad(-5e4, 5e4, -5e4, 5e4), box(0, 20, -20, 20, 0, 3), goal=(5, 0, 3))
    assert not found.complete and found.corners[-1] == pytest.approx((-RADIUS, 0), abs=0.02)


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize(("radii", "passes"), [(1.85, False), (2.15, True)])
def test_a_door_keeps_its_width(angle, radii, passes):
    half = radii * RADIUS / 2
    wall = (
        box(-0.3, 0.3, -20, -half, 0, 4),
        box(-0.3, 0.3, half, 20, 0, 4),
        box(-0.3, 0.3, -half, half, 2.2, 4),
    )
    assert path(FIELD, *wall, angle=angle).complete == passes


def test_each_unit_has_its_own_headroom():
    wall = box(-0.3, 0.3, -20, -1.5, 0, 5), box(-0.3, 0.3, 1.5, 8, 0, 5), box(-0.3, 0.3, -1.5, 1.5, 2.4, 5)
    navigator = navigator_of(FIELD, *wall, heights=(1.8, 2.3, 2.5))
    lengths = [length(navigator.find_path((-5, 0), (5, 0), RADIUS, each).corners) for each in (1.8, 2.3, 2.5)]
    assert lengths[:2] == [10, 10] and lengths[2] > 19


def test_a_sloping_ceiling_stops_each_unit_where_it_meets_its_head():
    navigator = navigator_of(quad(-60, 60, -60, 60), quad(-40, 40, -60, 60, 8, 0), heights=(2, 4))
    for height, x in ((2, 20), (4, 0)):
        found = navigator.find_path((-50, 3, 0), (38, 3, -9), RADIUS, height)
        assert navigator.in_sight([(-50, 3)], [(x - 1, 3)], RADIUS, 0, height, 0)[0]
        assert (
            not navigator.in_sight([(-50, 3)], [(x + 1, 3)], RADIUS, 0, height, 0)[0] and not found.complete
        )


def test_a_crag_that_pierces_the_ground_blocks_where_it_shows():
    rim = [(12 * np.cos(a), 12 * np.sin(a), -30) for a in np.linspace(0, 2 * np.pi, 9)]
    crag = np.array([(a, b, (0, 0, 6)) for a, b in pairwise(rim)])
    assert 10.4 < length(path(FIELD, crag).corners) < 11.5


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize(
    ("rise", "run", "is_open"),
    [(0.17, 0.28, False), (0.17, 0.28, True), (0.25, 0.22, False), (0.4, 0.5, False)],
)
def test_stairs_are_climbed(angle, rise, run, is_open):
    count = round(3 / rise)
    treads = [
        box(n * run, (n + 1) * run - 0.03 * is_open, -1, 1, ((n + 1) * rise - 0.04) * is_open, (n + 1) * rise)
        for n in range(count)
    ]
    deck = box(count * run, count * run + 4, -4, 4, 0, count * rise)
    found = path(FIELD, deck, *treads, goal=(count * run + 2, 0, 3), angle=angle)
    assert found.complete and length(found.corners) == pytest.approx(count * run + 7, abs=0.1)


@pytest.mark.parametrize(("rise", "passes"), [(0.28, True), (0.33, False)])
@pytest.mark.parametrize("bevel", [0, 0.1])
def test_a_ledge_is_climbed_up_to_the_step_height(rise, passes, bevel):
    parts = quad(-9, 0, -3, 3), quad(0, bevel, -3, 3, 0, rise), quad(bevel, 9, -3, 3, rise)
    assert path(*parts, step_height=0.3).complete == passes


def test_a_cliff_of_fine_triangles_is_not_a_flight_of_small_steps():
    cliff = sheet(np.linspace(-6, 6, 121), np.linspace(-3, 3, 61), lambda x, y: np.clip(x, -1, 1) * 2)
    assert not path(cliff).complete and path(cliff, slope_limit=1.2).complete


@pytest.mark.parametrize("sides", ["flipped", "double"])
def test_a_floor_may_face_either_way(sides):
    floor = FIELD[:, ::-1] if sides == "flipped" else np.concatenate([FIELD, FIELD[:, ::-1]])
    assert length(path(floor, quad(-3, 3, -3, 3, 3)).corners) == pytest.approx(10)


def test_the_inside_of_a_block_is_no_floor():
    navigator = navigator_of(box(-20, 20, -20, 20, -5, 0), box(0, 9, 0, 9, 0, 6))
    assert not navigator.has_floors and navigator.height_at([(4, 4), (-4, 4)], -3).tolist() == [6, 0]


def test_heights_are_those_of_the_triangles():
    def hills(x, y):
        return 3 * np.sin(x / 9) * np.cos(y / 7)

    xs, ys = np.linspace(-100, 100, 181), np.linspace(7, 130, 140)
    x, y = (each.ravel() for each in np.meshgrid(xs, ys))
    navigator = navigator_of(sheet(xs, ys, hills))
    assert navigator.height_at(np.column_stack([x, y])) == pytest.approx(hills(x, y), abs=1e-4)
    assert len(navigator.meshes[0].position) < 200


def test_on_speckled_ground_bumps_are_stepped_over_and_cliffs_are_not():
    axis, bumps = np.linspace(0, 30, 201), np.random.default_rng(0).normal(0, 0.06, (201, 201))
    navigator = navigator_of(
        sheet(axis, axis, lambda x, y: bumps + 2 * (x > 24)), radii=(0.1,), heights=(0.4,)
    )
    assert navigator.find_path((2, 2), (20, 28), 0.1).complete
    assert not navigator.find_path((2, 2), (28, 28), 0.1).complete


def test_the_terrain_blocks_sight_but_a_hole_and_a_kerb_do_not():
    navigator = navigator_of(
        quad(-20, -1, -20, 20), quad(1, 20, -20, 20), box(3, 3.01, 2, 9, 0, 3), box(3, 4, -9, -2, 0, 1)
    )
    starts, ends = np.array([(-5, 0), (-5, 5), (-5, -5.0)]), np.array([(8, 0), (8, 5), (8, -5.0)])
    assert navigator.has_line_of_sight(starts, ends).tolist() == [True, False, True]


@pytest.mark.parametrize("quads", [2, 60])
def test_a_mesh_survives_json_exactly(quads):
    axis = np.linspace(0, 7.1, quads)
    terrain = terrain_of((sheet(axis, axis, np.hypot), 0.7))
    again = decode(Terrain, json.loads(json.dumps(encode(terrain)))).mesh
    for name in ("vertices", "triangles", "speeds"):
        np.testing.assert_array_equal(getattr(again, name), getattr(terrain.mesh, name))


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"triangles": [[0, 1, 3]]}, "three of the vertices"),
        ({"triangles": [[0, 1, 1.5]]}, "whole numbers"),
        ({"triangles": "bm90IHpsaWI="}, "not Base64 of data that zlib"),
        ({"vertices": [[0, 0], [1, 0], [0, 1]]}, "3 numbers in each row"),
        ({"vertices": [[0, 0, 0], [1, 0, 0], [1, 0, 1]]}, "no faces to walk on"),
        ({"speeds": [1, 2]}, "one for each triangle"),
        ({"speeds": [-1]}, "factors from 0"),
    ],
)
def test_a_faulty_mesh_is_named(keys, fault):
    with pytest.raises(Problem, match=fault):
        decode(
            Terrain,
            {"mesh": {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]], **keys}},
        )


def test_edges_too_long_to_trace_are_refused():
    with pytest.raises(Problem, match="more than 250,000 tiles"):
        navigator_of(turned(quad(-1e6, 1e6, -1e6, 1e6), 0.3))


def test_a_flipped_floor_indoors_is_no_hole():
    floors = quad(-9, -2, -9, 9), quad(-2, 2, -9, 9)[:, ::-1], quad(2, 9, -9, 9)
    navigator = navigator_of(*floors, box(-9, 9, -9, 9, 3, 3.3))
    assert navigator.find_path((-5, 0, 0), (5, 0, 0), RADIUS).complete


def test_blocks_that_overlap_or_are_stacked_have_no_floor_inside():
    blocks = box(-4, 4, -4, 4, 0, 3), box(-5, 5, -5, 5, 1, 4), box(-5, 5, -5, 5, 4, 5)
    navigator = navigator_of(quad(-9, 9, -9, 9), *blocks)
    assert navigator.ground.floors_at(np.array([1 + 2j])).z.tolist() == [5]


def test_the_walls_do_not_depend_on_which_height_asks_first():
    parts = quad(-9, 9, -9, 9), box(2, 4, -5, 5, 0, 6), box(1.99, 4, -5, 5, 2.5, 3)  # a wall with a cornice
    heights, walls = np.array([1.8, 3.0]), []
    for first in heights:
        ground = ground_for(terrain_of(*parts), NavigationSettings(), np.array([RADIUS]), heights)
        assert ground.height_class(1.8) == ground.height_class(3)
        ground.outlines(0, first)
        walls.append(ground.outlines(0, 1.8).walls)
    assert np.array_equal(*walls)


def test_the_exact_height_changes_right_at_an_edge_and_passes_over_what_is_buried():
    ground = navigator_of(FIELD, box(0, 2, -2, 2, -0.1, 0.2), quad(-2, 2, -2, 2, 3)).ground
    points = np.array([-0.005, 0.005, 1.995, 2.005, 30]) + 0.3j
    assert ground.exact_height_at(points, np.zeros(5)) == pytest.approx([0, 0.2, 0.2, 0, 0])
    assert ground.height_at(points[:1], np.zeros(1)) == pytest.approx(0.2)
