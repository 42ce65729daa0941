import json
import math
from dataclasses import replace

import numpy as np
import pytest

from rts_addon.core import Move, Problem, Target, World, build_world, parse_scenario
from rts_addon.core.base.schema import encode
from rts_addon.core.movement.common.settings import MovementSettings
from rts_addon.core.navigation.geometry.level import Obstacle
from rts_addon.core.scenario.entities import UnitType
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.scenes import CAMP, factory, of_kind, run, unit, world_of

NINE = tuple(f"u{n}" for n in range(9))


def squad(**more):
    return world_of(
        *(unit(name, n % 2 * 1.5, n * 1.2 - 5, type="kind") for n, name in enumerate(NINE)),
        unit_types={"kind": {}},
        **more,
    )


def test_a_group_stops_in_a_square_facing_the_way_it_came():
    world = squad(obstacles=[{"position": [8, 0], "radius": 1}])
    world.give(Move(NINE, (25, 0)))
    run(world, 25)
    offsets = world.units.position - (25, 0)
    cos, sin = np.cos(world.units.heading[0]), np.sin(world.units.heading[0])
    grid = offsets @ np.array([[cos, -sin], [sin, cos]]) / 1.5
    assert sorted(map(tuple, grid.round())) == [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    assert np.abs(grid - grid.round()).max() < 0.1
    assert np.cos(world.units.heading).min() > 0.95


def test_units_follow_uneven_ground():
    world = world_of(unit("a", -30), terrain={"bounds": [[-40, -40], [40, 40]], "heights": [[0, 8, 0]] * 2})
    world.give(Move(("a",), (30, 0)))
    for _ in range(20):
        run(world, 1)
        x, _, z = world.unit("a").position
        assert z == pytest.approx(8 - abs(x) / 5)
    assert x > 25


def test_given_orders_and_edits_replay_bit_for_bit_through_json():
    world = squad(factories=[factory(x=12)], stores=[CAMP])
    take = []
    for order in (
        Move(NINE, (20, 3)),
        Edit(
            LevelEdit(
                obstacles=(Obstacle((10, 4), radius=2, id="rock"),), movement=MovementSettings(turn_rate=5)
            )
        ),
        Target(NINE[:3], "oak"),
        Edit(LevelEdit(unit_types={"kind": UnitType(speed=4)}, remove=("rock", "u8"))),
    ):
        take.append(world.give(order))
        run(world, 1.7)
    again = World(parse_scenario(json.loads(json.dumps(encode(replace(world.scenario, orders=tuple(take)))))))
    untouched = World(world.scenario)
    run(again, world.time)
    run(untouched, world.time)
    assert again.state_hash() == world.state_hash() != untouched.state_hash()


def test_a_changed_speed_reaches_units_that_are_already_walking():
    world = squad()
    world.give(Move(NINE, (35, 0)))
    run(world, 2)
    world.give(Edit(LevelEdit(unit_types={"kind": UnitType(speed=1)})))
    run(world, 2)
    assert np.hypot(*world.units.velocity.T).max() < 1.3


def test_a_changed_spacing_reaches_a_group_that_is_already_walking():
    world = squad()
    world.give(Move(NINE, (25, 0)))
    run(world, 2)
    world.give(Edit(LevelEdit(movement=MovementSettings(formation_spacing=3))))
    run(world, 25)
    assert np.ptp(world.units.position, axis=0) == pytest.approx((6, 6), abs=0.5)


def test_an_unreachable_point_gives_the_nearest_one_and_says_so():
    world = world_of(unit("a"), obstacles=[{"position": [10, 0], "size": [1, 90]}])
    world.give(Move(("a",), (20, 0)))
    assert [event.subject for event in of_kind(run(world, 10), "problem")] == ["a"]
    assert math.dist(world.unit("a").position[:2], (9, 0)) < 0.6


def test_the_navigation_mesh_rolls_on_with_the_caravan():
    world = world_of(
        unit("cart", -150, type="cart"),
        unit_types={"cart": {"caravan_range": 15, "speed": 10}},
        terrain={"bounds": [[-200, -200], [200, 200]]},
        obstacles=[{"position": [x, 1], "radius": 2} for x in range(-140, 0, 20)],
    )
    assert world.ground.navmesh_edges()[..., 0].max() < -80
    world.give(Move(("cart",), (10, 0)))
    assert not of_kind(run(world, 30), "problem")
    assert world.unit("cart").position[0] == pytest.approx(10, abs=0.3)
    assert world.ground.navmesh_edges()[..., 0].min() > -60


@pytest.mark.parametrize("strict", [False, True])
def test_a_unit_beyond_the_caravans_range_walks_unless_that_is_strict(strict):
    world = world_of(
        unit("cart", -40, type="cart"),
        unit("scout", 33),
        unit_types={"cart": {"caravan_range": 24}},
        terrain={"bounds": [[-60, -60], [60, 60]]},
        obstacles=[{"position": [36, 5], "size": [6, 1]}],
        navigation={"strict_range": strict},
    )
    world.give(Move(("scout",), (36, 12)))
    said = [event.detail for event in of_kind(run(world, 10), "problem")]
    assert world.unit("scout").position[:2] == pytest.approx((33, 0) if strict else (36, 12))
    assert ["beyond the Caravan's range" in each for each in said] == [True] * strict


@pytest.mark.parametrize(
    ("order", "named"),
    [
        (Move(("u0",), (math.nan, 0)), "move"),
        (Move(("v0",), (0, 0)), "v0"),
        (Target(("u0",), "camp"), "camp"),
    ],
)
def test_a_bad_order_is_refused_and_changes_nothing(order, named):
    world, twin = squad(stores=[CAMP]), squad(stores=[CAMP])
    with pytest.raises(Problem, match=named):
        world.give(order)
    run(world, 0.2)
    run(twin, 0.2)
    assert world.state_hash() == twin.state_hash()


def test_a_world_without_units_runs():
    world = world_of()
    run(world, 1)
    assert (world.tick, world.alive, world.render_state().position.shape) == (30, {}, (0, 3))


def test_a_unit_that_gives_up_before_a_blocked_passage_says_so():
    walls = [{"position": [10, way * 21], "size": [1, 40]} for way in (-1, 1)]
    world = world_of(unit("a", vision=0), unit("guard", 10, radius=0.9, speed=0), obstacles=walls)
    world.give(Move(("a",), (25, 0)))
    assert [event.subject for event in of_kind(run(world, 45), "problem")] == ["a"]


@pytest.mark.parametrize(("step", "calls", "ticks"), [(1 / 60, 60, 30), (0.05, 100, 150), (0.001, 1000, 30)])
def test_short_runs_add_up(step, calls, ticks):
    world = build_world()
    for _ in range(calls):
        world.run(step)
    assert world.tick == ticks


def test_whole_ticks_run_exactly_while_half_a_tick_is_owed():
    world = build_world()
    world.run(1 / 60)
    for ticks in range(1, 40):
        start = world.tick
        world.run(ticks / 30)
        assert world.tick == start + ticks


def test_a_wait_shorter_than_a_tick_still_plays_one():
    world = build_world()
    world.run_until(lambda: world.tick, within=0.01)
    assert world.tick == 1
