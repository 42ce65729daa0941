"""Fights among walls and on floors above floors."""

import numpy as np
import pytest

from rts_addon.core import Move, Target, UnitType
from rts_addon.core.scenario.perception import PerceptionSettings
from rts_addon.core.scenario.rules.skills import Skill
from tests.core.navigation.soups import box, bridge, quad, terrain_of, walker, world_on
from tests.core.scenes import dummy, of_kind, problems, run, run_until, spot, squad, unit, world_of

BLOCKING = PerceptionSettings(obstacles_block_sight=True)
BRIDGE = terrain_of(*bridge())


def rampart(height=3.0):
    """Open ground, and a wall from x = 0 to 4 whose top has no way up."""
    return terrain_of(quad(-20, 20, -20, 20), box(0, 4, -8, 8, 0, height))


def target(name, place, **keys):
    return walker(name, place, **{"team": "red", "stance": "passive", "health": 1e4, **keys})


def struck(events):
    return {event.subject for event in of_kind(events, "health")}


def pen(gap=0.0):
    """Walls round (4, 0), with a gap in the middle of the near side."""
    far = [([6, 0], [0.4, 4.4]), ([4, 2], [4, 0.4]), ([4, -2], [4, 0.4])]
    near = [([2, side * (1.1 + gap / 2)], [0.4, 2.2]) for side in (-1, 1)]
    return [{"position": position, "size": size} for position, size in far + near]


@pytest.mark.parametrize("thickness", [0.02, 0.3])
def test_no_blow_lands_through_a_wall_and_nobody_paces_along_it(thickness):
    x, wall = thickness / 2 + 0.51, [{"position": [0, 0], "size": [thickness, 70]}]
    world = world_of(unit("a", -x), unit("b", x, team="red"), obstacles=wall)
    assert not struck(run(world, 3)) and abs(spot(world, "a") + x) < 0.2


def test_an_enemy_behind_a_short_wall_is_walked_round_to():
    world = world_of(unit("a", -0.6), dummy(0.6), obstacles=[{"position": [0, 0], "size": [0.1, 12]}])
    run_until(world, lambda: struck(world.events), seconds=8)
    assert spot(world, "a").real > 0


def test_a_tower_that_stands_in_an_obstacle_is_struck_at_its_rim():
    world = world_of(unit("a"), dummy(6, radius=2), obstacles=[{"position": [6, 0], "radius": 2}])
    assert struck(run(world, 3)) == {"dummy"}


@pytest.mark.parametrize("gap", [0, 0.5])
def test_enemies_that_cannot_be_reached_hide_nobody_and_hold_no_march_up(gap):
    names, soldiers = squad(3)
    penned = [dummy(3 + n // 3, n % 3 - 1, f"p{n}") for n in range(6)]
    world = world_of(*soldiers, *penned, dummy(-1, 6.5, health=30), obstacles=pen(gap))
    world.give(Move(names, (16, 0), attack=True))
    events = run_until(world, lambda: all(abs(spot(world, name) - 16) < 3 for name in names), seconds=15)
    assert struck(events) == {"dummy"} and not problems(events)


@pytest.mark.parametrize("height", [1.0, 3.0])
def test_units_at_the_top_and_the_foot_of_a_wall_do_not_strike_each_other(height):
    world = world_on(
        rampart(height), walker("foot", (-0.55, 0, 0)), walker("top", (0.55, 0, height), team="red")
    )
    assert not struck(run(world, 2))
    world.give(Target(("foot",), "top"))
    events = run(world, 3)
    (problem,) = problems(events)
    assert not struck(events) and problem.startswith("cannot reach top: the way is too steep")


def test_an_enemy_on_a_wall_does_not_hide_one_on_the_ground():
    cast = walker("a", (-1, 0, 0)), target("top", (1, 0, 3)), target("open", (-6, 3, 0))
    assert struck(run(world_on(rampart(), *cast), 3)) == {"open"}


@pytest.mark.parametrize("ordered", [False, True])
def test_an_enemy_overhead_is_walked_round_to(ordered):
    world = world_on(BRIDGE, walker("a", (0, 0, 0)), target("deck", (0.5, 0, 3)))
    if ordered:
        world.give(Target(("a",), "deck"))
    run_until(world, lambda: struck(world.events), seconds=15)
    assert world.unit("a").position[2] == pytest.approx(3)


def test_a_squad_sent_at_an_enemy_on_a_wall_sets_off_for_the_ramp_at_once():
    terrain = terrain_of(quad(-20, 20, -20, 20), box(0, 4, -12, 8, 0, 3), quad(4, 12, 4, 8, 3, 0))
    soldiers = [walker(f"s{n}", (-2 - 1.2 * (n // 6), 1.2 * (n % 6) - 6, 0)) for n in range(18)]
    world = world_on(terrain, *soldiers, target("top", (2, -3, 3)))
    world.give(Target(tuple(each.id for each in soldiers), "top"))
    before = world.units.point[:18].imag.copy()
    run(world, 2.5)
    assert (world.units.point[:18].imag > before + 2).all()
    run_until(world, lambda: struck(world.events), seconds=15)


def test_a_shooter_walks_into_range_and_not_round_to_its_enemy():
    world = world_on(BRIDGE, walker("a", (0, -15, 0), range=9), target("deck", (0, 0, 3)))
    world.give(Target(("a",), "deck"))
    run_until(world, lambda: of_kind(world.events, "shot"), seconds=3.2)
    assert abs(spot(world, "a").real) < 0.1


def test_the_radius_of_a_skill_goes_down_a_slope_but_not_through_a_floor():
    brute = UnitType(skills=(Skill(damage=5, stun=0, cooldown=0, radius=6),), stance="hold")
    victims = target("deck", (5, 0, 3)), target("ramp", (10.5, 0, 1.3)), target("below", (5, 1, 0))
    world = world_on(BRIDGE, walker("a", (4, 0, 3), type="brute"), *victims, unit_types={"brute": brute})
    assert struck(run(world, 2)) == {"deck", "ramp"}


def test_a_shot_flies_down_from_a_wall_at_its_speed():
    bow = {"bow": UnitType(range=9, projectile_speed=5, cooldown=9)}
    cast = walker("a", (0.5, 0, 4), type="bow"), target("below", (-2.5, 0, 0))
    world = world_on(rampart(4), *cast, unit_types=bow, perception=BLOCKING)
    run_until(world, lambda: of_kind(world.events, "shot"), seconds=2)
    run(world, 0.5)
    shots = world.render_state().shots
    assert shots.z == pytest.approx([2], abs=0.2) and shots.direction == pytest.approx(
        np.array([[-0.6, 0, -0.8]])
    )
    assert not struck(run(world, 0.4)) and struck(run(world, 0.2)) == {"below"}


def test_a_floor_hides_an_enemy_from_a_shooter_only_when_asked_to():
    cast = walker("a", (0, 0, 0), range=9), target("deck", (1, 0, 3))
    assert struck(run(world_on(BRIDGE, *cast), 2))
    assert not of_kind(run(world_on(BRIDGE, *cast, perception=BLOCKING), 2), "shot")


def test_a_shooter_at_the_foot_of_a_wall_steps_back_to_see_its_enemy():
    world = world_on(
        rampart(), walker("a", (-1, 0, 0), range=9), target("top", (2, 0, 3)), perception=BLOCKING
    )
    assert not world.inspect("a").enemies
    world.give(Target(("a",), "top"))
    assert not problems(run_until(world, lambda: struck(world.events), seconds=8))
