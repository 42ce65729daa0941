"""Paths, crowds and obstacles on floors that lie above each other."""

import json

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from rts_addon.core import Edit, LevelEdit, Move, Obstacle, UnitType
from rts_addon.core.navigation.geometry.level import Footprint, NavigationSettings
from rts_addon.core.timeline import Timeline
from tests.core.navigation.soups import (
    RADIUS,
    box,
    bridge,
    length,
    navigator_of,
    quad,
    send,
    spiral,
    terrain_of,
    turned,
    walker,
    world_on,
)
from tests.shared_data import shared_file


def company(count, x, y):
    return [walker(f"u{n}", (x - 1.2 * (n // 8), y + 1.2 * (n % 8 - 3.5), 0)) for n in range(count)]


def test_a_point_names_its_floor_and_one_without_z_takes_the_defaults():
    world = world_on(terrain_of(*bridge()), walker("low", (0, 0, 1)), walker("top", (0, 0)))
    assert [world.unit(name).position[2] for name in ("low", "top")] == [0, 3]
    assert world.find_path((0, -9), (0, 0), RADIUS).tolist() == [[0, -9], [0, 0]]
    assert world.find_path((-9, 0, 3), (0, 0), RADIUS)[-1].tolist() == [0, 0, 3]
    up = world.find_path((0, 0, 0), (0, 0, 3), RADIUS)
    assert up[[0, -1], 2].tolist() == [0, 3] and 25 < length(up) < 30


@pytest.mark.parametrize("angle", [0, 0.5, 2])
def test_a_unit_walks_from_under_a_bridge_on_to_it_and_back(angle):
    world = world_on(terrain_of(*(turned(part, angle) for part in bridge())), walker("ada", (0, 0, 0)))
    for goal in ((0, 0, 3), (0, 0, 0)):
        track = send(world, ["ada"], goal)[:, 0]
        assert track[-1] == pytest.approx(goal, abs=1e-3) and length(track) < 31
        assert np.abs(np.diff(track[:, 2])).max() < RADIUS + 0.1


def test_units_over_and_under_each_other_take_no_notice():
    units = walker("over", (-5, 0, 3)), walker("under", (0, -5, 0))
    world = world_on(terrain_of(*bridge(8)), *units)
    world.give(Move(("over",), (5, 0, 3)))
    aside = 0
    world.give(Move(("under",), (0, 5, 0)))
    for _ in range(150):
        world.step()
        aside = max(aside, abs(world.unit("over").position[1]), abs(world.unit("under").position[0]))
    assert aside == 0 and world.unit("under").position == pytest.approx((0, 5, 0))


@pytest.mark.parametrize("goal", [(0, 0, 3), (0, 0, 0), (22, 0, 0)])
def test_a_company_forms_up_on_the_floor_that_it_is_sent_to(goal):
    units = company(32, -20, 9)
    world = world_on(terrain_of(*bridge(8)), *units)
    ends = send(world, [unit.id for unit in units], goal)[-1]
    assert np.abs(ends[:, 2] - goal[2]).max() < 0.1 and np.hypot(*(ends - goal)[:, :2].T).max() < 6


def test_a_spiral_stair_is_climbed_turn_by_turn():
    world = world_on(terrain_of(quad(-9, 9, -9, 9), spiral()), walker("ada", (7, -3, 0)))
    for z in (9, 3, 6):
        track = send(world, ["ada"], (2.5, 0, z))[:, 0]
        assert track[-1] == pytest.approx((2.5, 0, z), abs=0.01)
        assert np.abs(np.diff(track[:, 2])).max() < RADIUS + 0.01
    assert length(track) < 2 * np.pi * 2


def test_a_floor_that_nothing_leads_to_is_approached_from_below():
    navigator = navigator_of(quad(-20, 20, -20, 20), quad(-3, 3, -3, 3, 4))
    found = navigator.find_path((-9, 0, 0), (1, 1, 4), RADIUS)
    assert not found.complete and (*found.corners[-1], found.z[-1]) == pytest.approx((1, 1, 0))
    assert navigator.reachable((-9, 0, 0), [(1, 1), (1, 1)], RADIUS, np.array([0, 4])).tolist() == [
        True,
        False,
    ]


def test_an_obstacle_blocks_only_its_own_floor():
    over, under = ([(-5, 0)], [(5, 0)], RADIUS, 3), ([(0, -5)], [(0, 5)], RADIUS, 0)
    navigator = navigator_of(*bridge())
    for position, clear in (((0, 0, 0), [True, False]), ((0, 0, 3), [False, True]), ((0, 0), [False, False])):
        navigator.place("crate", Obstacle(position, size=(1, 1)))
        assert [navigator.in_sight(*walk)[0] for walk in (over, under)] == clear


def test_a_fence_that_runs_under_a_bridge_has_no_gap_and_leaves_the_deck_free():
    navigator = navigator_of(*bridge(), obstacles=[Obstacle((0, 0, 0), size=(0.2, 60))])
    found = navigator.find_path((-3, 9, 0), (3, 9, 0), RADIUS)
    assert found.complete and found.profile[1].max() == 3


def test_a_part_with_clearance_blocks_only_taller_units():
    lintel = Footprint((0, 0), size=(1, 3), clearance=2.4)
    gate = Obstacle((0, 11), size=(1, 19), parts=(Footprint((0, -11), size=(1, 19)), lintel))
    navigator = navigator_of(quad(-20, 20, -20, 20), obstacles=[gate], heights=(1.8, 4))
    assert [navigator.find_path((-5, 0), (5, 0), RADIUS, each).complete for each in (1.8, 4)] == [True, False]


def test_a_seek_gives_the_same_world_on_floors():
    units = company(8, -20, 9)
    orders = (Move(tuple(unit.id for unit in units), (0, 0, 3)), Move(("u0",), (0, 0, 0), time=6))
    timeline = Timeline(world_on(terrain_of(*bridge()), *units, orders=orders).scenario)
    timeline.seek(300)
    straight = timeline.world.state_hash()
    timeline.seek(70)
    timeline.world.find_path((0, 0, 0), (0, 0, 3))
    timeline.seek(300)
    assert timeline.world.state_hash() == straight


def read_obj(path, scale):
    """The triangles, in Blender's axes."""
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
    x, y, z = scale * np.array([row[1:4] for row in rows if row[0] == "v"], float).T
    faces = [[int(entry.split("/")[0]) - 1 for entry in row[1:]] for row in rows if row[0] == "f"]
    return np.column_stack([x, -z, y])[[(f[0], f[n], f[n + 1]) for f in faces for n in range(1, len(f) - 1)]]


@pytest.mark.parametrize("name", ["godot_level", "recast_nav_test", "jupedsim_office_rooms"])
def test_public_levels_are_walked_as_recast_does(name):
    case = json.loads(shared_file(f"data/levels/{name}.json").read_text())
    terrain, size = (
        terrain_of(read_obj(shared_file(f"data/levels/{name}.obj"), case["scale"])),
        case["recast"],
    )
    ratios = []
    for number, pair in enumerate(case["pairs"]):
        if number % 5 == 0:
            keys = {"radius": size["radius"], "height": size["height"], "speed": 10 * size["radius"]}
            settings = NavigationSettings(step_height=size["climb"])
            world = world_on(terrain, walker("ada", pair["start"], **keys), navigation=settings)
            track = send(world, ["ada"], pair["goal"])[:, 0]
        else:  # the path alone, since a walk takes a second or two
            track = world.find_path(pair["start"], pair["goal"], size["radius"])
        assert np.hypot(*(track[-1] - pair["goal"])[:2]) < 1.7 * size["radius"], pair
        assert abs(track[-1, 2] - pair["goal"][2]) < 1, pair
        ratios.append(length(track) / pair["length"])
    assert np.sort(ratios)[-2] <= 1.1, np.round(ratios, 2)


def scaffolding(rng):
    """Decks that cross at several heights, each with a ramp or open stairs, and a beam overhead."""
    parts = [quad(-14, 14, -14, 14)]
    for number in range(5):
        z, half, run = rng.choice([2.5, 3, 5]), rng.uniform(0.7, 2), rng.uniform(1.1, 2)
        edges = np.linspace(-3 - run * z, -3, round(z / 0.25) + 1)
        treads = [quad(x, x + 0.6, -half, half, 0.25 * (n + 1)) for n, x in enumerate(edges[:-1])]
        way_up = treads if number % 2 else [quad(edges[0], -3, -half, half, 0, z)]
        deck = [box(-3, 3, -2 * half, 2 * half, z - 0.3, z), box(0, 0.3, -5, 5, z + 2.2, z + 2.4), *way_up]
        parts.append(
            turned(np.concatenate(deck), rng.uniform(0, 6.3)) + np.array([*rng.uniform(-5, 5, 2), 0])
        )
    return parts


@pytest.mark.parametrize("seed", range(2))
def test_whatever_short_steps_connect_has_a_path_that_passes_through_nothing(seed):
    rng = np.random.default_rng(seed)
    navigator = navigator_of(*scaffolding(rng))
    lattice = np.add.outer(np.arange(-13, 13, 0.7), 1j * np.arange(-13, 13, 0.7)).ravel()
    floors = navigator.ground.floors_at(lattice)
    spots = np.column_stack([lattice.real[floors.column], lattice.imag[floors.column], floors.z])
    spots = spots[navigator.fits(spots[:, :2], 1.05 * RADIUS, spots[:, 2])]
    a, b = KDTree(spots).query_pairs(1.2, output_type="ndarray").T
    joined = navigator.in_sight(spots[a, :2], spots[b, :2], 1.05 * RADIUS, spots[a, 2], 0, spots[b, 2])
    island = connected_components(
        coo_array((joined[joined], (a[joined], b[joined])), (len(spots),) * 2), False
    )[1]
    spots = spots[island == np.bincount(island).argmax()]
    assert spots[:, 2].max() >= 2.5
    for start, goal in zip(rng.choice(spots, 6), rng.choice(spots[spots[:, 2] > 2], 6), strict=True):
        path = navigator.find_path(start, goal, RADIUS)
        (distance, z), stations = (
            path.profile,
            np.append(0, np.hypot(*np.diff(path.corners, axis=0).T).cumsum()),
        )
        chest = np.column_stack([*(np.interp(distance, stations, axis) for axis in path.corners.T), z + 1.3])
        assert path.complete and z[-1] == pytest.approx(goal[2])
        assert not navigator.ground.blocks_sight(chest[:-1], chest[1:]).any()


def test_a_point_with_a_z_is_walkable_or_not_on_its_own_floor():
    parts = quad(-9, 9, -9, 9), quad(-9, 9, -2, 2, 3)
    world = world_on(terrain_of(*parts), walker("a", (5, 5, 0)), obstacles=(Obstacle((0, 0, 0), radius=1),))
    assert world.is_walkable([(0, 0, 0), (0, 0, 3), (4, 0, 0)]).tolist() == [False, True, True]


def test_a_beam_between_two_storeys_stands_for_the_nearest_floor():
    navigator = navigator_of(quad(-9, 9, -9, 9), quad(-5, 5, -5, 5, 7), box(-4, 4, -0.15, 0.15, 2.8, 3))
    for ends in ([(-8, 0, 0), (0, 0, 3)], [(0, 0, 3), (-8, 0, 0)]):
        found = navigator.find_path(*ends, RADIUS)
        assert length(found.corners) == pytest.approx(8) and not found.z.any()


def test_many_queries_are_answered_alike_at_once_and_a_few_at_a_time():
    navigator, rng = navigator_of(*bridge()), np.random.default_rng(0)
    points, z = rng.uniform((-15, -3), (15, 3), (12_000, 2)), rng.uniform(0, 3, 12_000)
    by_batch = [navigator.fits(points[n::40], RADIUS, z[n::40]) for n in range(40)]
    assert (np.transpose(by_batch).ravel() == navigator.fits(points, RADIUS, z)).all()


def test_men_go_under_a_bridge_that_stops_the_ogre_in_their_group():
    units = *company(4, -1, -12), walker("ogre", (3, -14, 0), radius=1.0, height=4.0)
    ends = send(world_on(terrain_of(*bridge(8)), *units), [unit.id for unit in units], (0, 0, 0))[-1]
    assert np.abs(ends[:4]).max() < 1.5 and ends[4, 1] == pytest.approx(-5, abs=0.2)


@pytest.mark.parametrize("comes_later", [False, True])
def test_a_small_flyer_does_not_close_a_step_to_those_who_walk(comes_later):
    terrain = terrain_of(quad(-10, 10, -5, 5), box(2, 10, -5, 5, 0, 0.3))
    bird = walker("bird", (-8, 3), type="bird", radius=0.1, height=0.1)
    units = [walker("a", (-4, 0)), *[bird] * (not comes_later)]
    world = world_on(terrain, *units, unit_types={"bird": UnitType(locomotion="air")})
    world.give(Edit(LevelEdit(units=(bird,))))
    world.step()
    assert send(world, ["a"], (6, 0))[-1, 0] == pytest.approx((6, 0, 0.3), abs=0.1)
    assert send(world, ["bird"], (6, 3))[-1, 0, :2] == pytest.approx((6, 3), abs=0.2)
