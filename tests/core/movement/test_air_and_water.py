"""Flyers, and what keeps to water or out of it."""

import numpy as np
import pytest

from rts_addon.core import Move, UnitType
from rts_addon.core.navigation.geometry.level import Terrain, TerrainMesh
from rts_addon.core.navigation.ground.ground import water_surface
from tests.core.movement.bodies import block, drive, record
from tests.core.navigation.soups import box, quad, sheet, walker, world_on
from tests.core.scenes import problems, refusal, spot, unit, world_of

ALTITUDE = 2.5  # of the drone
BEND = [[-20, -4], [4, -4], [4, 20], [-4, 20], [-4, 4], [-20, 4]]
RIVER = {"bounds": [[-30, -30], [30, 30]], "water": [BEND]}
SWIMMER = {"fish": UnitType(locomotion="water", height=1)}


def terrain_with(water, *land):
    corners = np.concatenate([water, *land]).reshape(-1, 3)
    triangles = np.arange(len(corners)).reshape(-1, 3)
    return Terrain(mesh=TerrainMesh(corners, triangles, water=np.arange(len(triangles)) < len(water)))


def valley(*more):
    """A plane of water cuts a valley 4 deep along y, and runs on under its sides. The shores are at x = 4."""
    ground = sheet([-30, -16, 0, 16, 30], [-20, 20], lambda x, _y: np.minimum(np.abs(x), 16) * 0.75 - 3)
    return terrain_with(quad(-30, 30, -20, 20), ground, *more)


@pytest.mark.parametrize("shape", [{"size": [0.1, 60]}, {"size": [9, 60]}, {"radius": 3}])
def test_a_flyer_goes_straight_over_an_obstacle_and_climbs_smoothly(shape):
    world = world_of(unit("a", -10, type="drone"), obstacles=[{"position": [0, 0], "top": 9, **shape}])
    track = drive(world, (10, 0))
    point, z = track.point[:, 0], track.z[:, 0]
    assert np.abs(point.imag).max() < 1e-9 and point[-1] == pytest.approx(10)
    assert z[np.abs(point) < max(shape.get("size", [6])[0] / 2, 0.3)].min() > 10
    assert np.abs(np.diff(z, 2)).max() < 0.04 and z[[0, -1]] == pytest.approx(ALTITUDE, abs=0.01)


def test_a_flyer_keeps_its_altitude_over_a_hill_and_crosses_a_cliff():
    heights = [[0, 0, 3, 0, 0, 0, 12, 12]] * 2
    world = world_of(
        unit("a", -25, type="drone"), terrain={"bounds": [[-28, -9], [28, 9]], "heights": heights}
    )
    track = drive(world, (24, 0))
    point = track.point[:, 0]
    over = track.z[:, 0] - world.height_at(np.column_stack([point.real, point.imag]))
    assert np.abs(over[point.real < 4] - ALTITUDE).max() < 0.8 and over.min() > ALTITUDE / 2
    assert world.unit("a").position == pytest.approx((24, 0, 12 + ALTITUDE), abs=0.01)


def test_flyers_keep_apart_from_each_other_and_from_nobody_else():
    world = world_of(unit("a", type="drone"), unit("b", 0.1, type="bird"), unit("c", 0.05))
    a, b, c = record(world, 2).point[-1]
    assert abs(a - b) > 0.69 and c == 0.05


def test_a_group_of_flyers_and_walkers_parts_at_a_wall():
    units = block("drone", 4, -8, 2, (1, 1)) + block("soldier", 4, -8, 2, (1.5, 1.5), "s")
    world = world_of(*units, obstacles=[{"position": [0, 0], "size": [1, 12]}])
    track = drive(world, (8, 0))
    assert np.abs(track.point[-1] - 8).max() < 2
    assert (
        np.abs(track.point[:, :4].imag).max() < 1.5 and np.abs(track.point[:, 4:].imag).max(axis=0).min() > 6
    )


def test_boats_keep_to_a_river_and_walkers_go_round_it():
    units = unit("boat", -16, type="boat"), unit("man", -10, 10)
    world = world_of(*units, terrain=RIVER)
    world.give(Move(("man",), (10, 10)))
    track = drive(world, (0, 15), names=["boat"])
    x, y = track.point.real, track.point.imag
    wet = (x > -20) & (x < 4) & (y > -4) & (y < 20) & ((x > -4) | (y < 4))
    assert wet[:, 0].all() and not wet[:, 1].any()
    assert np.abs(track.point[-1] - [15j, 10 + 10j]).max() < 0.5


def test_polygons_of_water_are_covered_exactly_by_their_triangles():
    mesh = water_surface(Terrain(bounds=((-30, -30), (30, 30)), water=(tuple(map(tuple, BEND[::-1])),)))
    a, b, c = (mesh.vertices[mesh.triangles][..., :2] @ [1, 1j]).T
    assert np.abs(((b - a).conj() * (c - a)).imag).sum() / 2 == 24 * 8 + 16 * 8


def test_a_walker_keeps_off_the_bed_and_a_swimmer_off_the_land_and_both_say_why():
    units = walker("man", (-10, 0)), walker("fish", (0, 5), type="fish")
    world = world_on(valley(), *units, unit_types=SWIMMER)
    world.give(Move(("man", "fish"), (12, 0)))
    man, fish = sorted(problems(world.run(6)))
    assert "crosses water" in man and "leaves the water" in fish
    assert world.positions[:, 0] == pytest.approx([-4.4, 3.6], abs=0.3) and world.positions[1, 2] == 0


def test_a_bridge_carries_walkers_over_what_swims_under_it():
    units = walker("man", (-10, 6)), walker("fish", (0, -8), type="fish")
    world = world_on(valley(box(-8, 8, -2, 2, 2.7, 3)), *units, unit_types=SWIMMER)
    world.give(Move(("man",), (10, 6)))
    track = drive(world, (0, 8), names=["fish"])
    assert track.point[-1] == pytest.approx([10 + 6j, 8j]) and not track.z[:, 1].any()
    assert track.z[np.abs(track.point[:, 0].real) < 4, 0] == pytest.approx(3)


def test_water_that_lies_level_on_the_ground_parts_the_two_as_well():
    units = walker("man", (-8, 0)), walker("fish", (0, 0), type="fish")
    world = world_on(terrain_with(quad(-4, 4, -4, 4), quad(-20, 20, -20, 20)), *units, unit_types=SWIMMER)
    point = drive(world, (8, 0)).point
    reach = np.maximum(np.abs(point.real), np.abs(point.imag))
    assert reach[:, 0].min() > 4.2 and reach[:, 1].max() < 3.8 and point[-1, 0] == pytest.approx(8)


def test_units_that_start_on_the_wrong_side_are_told_and_set_right():
    units = walker("man", (1, 0)), walker("fish", (-20, 5), type="fish")
    world = world_on(valley(), *units, unit_types=SWIMMER)
    told = problems(world.run(3))
    assert [text.split(",")[0] for text in told] == ["starts in water", "starts on land"]
    assert abs(spot(world, "man").real) > 4 and abs(spot(world, "fish").real) < 4
    assert "the level has none" in problems(world_of(unit("a", type="boat")).run(0.1))[0]


def test_bad_water_is_refused():
    assert "3 different points" in refusal(terrain={**RIVER, "water": [[[0, 0], [1, 1]]]})
    mesh = {"vertices": [[0, 0, 0], [9, 0, 0], [0, 9, 0]], "triangles": [[0, 1, 2]]}
    assert "a 0 or a 1" in refusal(terrain={"mesh": mesh | {"water": [2]}})
    assert "mesh.water" in refusal(terrain={"mesh": mesh, "water": [BEND]})
