"""The Caravan, its escort, and an elder's followers."""

import cmath
from itertools import combinations, pairwise

import numpy as np
import pytest

from rts_addon.core import Move, Resume, Stop, Target
from rts_addon.core.scenario.entities import Unit
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.scenes import dummy, factory, of_kind, problems, run, run_until, spot, squad, unit, world_of

WAGON = {"wagon": {"radius": 1.5, "speed": 2, "damage": 0, "caravan_range": 18, "health": 500}}
BEND = [
    [-30, 0],
    [0, 0],
    *([10 * np.sin(a), 10 - 10 * np.cos(a)] for a in np.linspace(0.2, 1.57, 8)),
    [10, 30],
]


def caravan(*others, route=BEND, **more):
    return world_of(unit("cart", -30, type="wagon", route=route), *others, unit_types=WAGON, **more)


def off_route(world):
    line = np.concatenate([np.linspace(complex(*a), complex(*b), 200) for a, b in pairwise(BEND)])
    return np.abs(line - spot(world, "cart")).min()


def test_the_caravan_rolls_along_its_route_at_a_steady_speed_and_stops_at_the_end():
    world = caravan()
    run(world, 1)
    while world.time < 31:
        world.step()
        assert np.hypot(*world.units.velocity[0]) == pytest.approx(2, rel=0.05)
        assert world.tick % 10 or off_route(world) < 0.3
    run(world, 4)
    assert abs(spot(world, "cart") - (10 + 30j)) < 0.05 and world.inspect("cart").doing == "Idle"


def test_a_route_whose_ends_meet_goes_round_and_round():
    world = caravan(route=[[-30, 0], [-20, 0], [-20, 10], [-30, 10], [-30, 0]])
    for _ in range(2):
        for corner in (-20 + 10j, -30):
            run_until(world, lambda corner=corner: abs(spot(world, "cart") - corner) < 1.5, seconds=15)


def test_the_caravan_goes_round_a_rock_on_its_route_and_says_so_at_a_wall():
    world = caravan(obstacles=[{"position": [-15, 0], "radius": 3}, {"position": [0, 22], "size": [90, 1]}])
    assert problems(run(world, 45)) == ["its route is blocked, and there is no way round"]
    assert abs(spot(world, "cart") - (10 + 20j)) < 2


def test_an_order_takes_the_caravan_off_its_route_until_it_resumes():
    world = caravan()
    world.give(Move(("cart",), (-22, -8)))
    run(world, 10)
    assert abs(spot(world, "cart") - (-22 - 8j)) < 0.1
    world.give(Resume(("cart",)))
    run(world, 10)
    assert off_route(world) < 0.3 and world.inspect("cart").doing == "On its route"


def test_a_route_that_is_given_during_play_is_taken():
    world = caravan(route=None)
    world.give(Edit(LevelEdit(units=(Unit("cart", (0, 0), "wagon", route=((-30, 0), (-30, 9))),))))
    run(world, 7)
    assert abs(spot(world, "cart") - (-30 + 9j)) < 0.1


def test_the_navigation_mesh_rolls_on_with_the_caravan():
    world = caravan(unit("small", -30, 5), terrain={"bounds": [[-60, -60], [60, 60]]})
    tiles, places = world.navigator.layers_for(0).layers[0].tiles, np.array([-40 - 5j, 10 + 35j])
    assert tiles.covers(places, 0).tolist() == [True, False]
    run(world, 34)
    assert tiles.covers(places, 0).tolist() == [False, True]


@pytest.mark.parametrize("speed", [3, 1.6])
def test_the_escort_keeps_its_places_alongside_even_if_it_is_slower(speed):
    names, guards = squad(6, -33, speed=speed)
    world = caravan(*guards)
    world.give(Target(names, "cart"))
    run(world, 16)
    assert world.unit(names[0]).job_vector == ("caravan",)

    def places():
        return np.array([spot(world, n) - spot(world, "cart") for n in names]) / cmath.rect(
            1, world.unit("cart").heading
        )

    first = places()
    assert sorted(np.sign(first.imag)) == [-1] * 3 + [1] * 3 and np.abs(first).max() < 4
    while world.inspect("cart").doing != "Idle":
        run(world, 0.5)
        assert np.abs(places() - first).max() < 1 and off_route(world) < 0.3
    run(world, 3)
    assert not world.units.velocity.any() and np.abs(places() - first).max() < 0.7


def test_the_escort_fights_what_it_meets_and_falls_in_again():
    names, guards = squad(2, -33)
    world = caravan(*guards, dummy(-15, 7, health=40))
    world.give(Target(names, "cart"))
    run(world, 30)
    assert not world.alive["red"]
    assert all(abs(spot(world, name) - spot(world, "cart")) < 3.5 for name in names)


def test_workers_deliver_to_the_rolling_caravan():
    world = caravan(unit("a", -26, 4), factories=[factory(x=-22, y=6, amount=15)])
    world.give(Target(("a",), "oak"))
    assert not problems(run_until(world, lambda: world.stock["blue"], seconds=60))
    assert abs(spot(world, "a") - spot(world, "cart")) < 3


def test_followers_trail_an_elder_round_a_corner_and_back_without_shoving():
    def walk(followers):
        world = world_of(
            unit("elder", type="elder"), *followers, obstacles=[{"position": [10, 8], "size": [8, 12]}]
        )
        world.give(Target(tuple(each["id"] for each in followers), "elder"))
        for index, point in enumerate([(18, 0), (18, 14)]):
            world.give(Move(("elder",), point, queue=index > 0))
        return world

    names, followers = squad(8, -3)
    world, alone = walk(followers), walk([])
    for _ in range(48):
        run(world, 0.5), run(alone, 0.5)
        assert abs(spot(world, "elder") - spot(alone, "elder")) < 0.05
        assert world.time < 3 or min(abs(spot(world, n) - spot(world, "elder")) for n in names) > 1.3
    assert all(16 < spot(world, n).real < 20 and 6 < spot(world, n).imag < 13 for n in names)
    assert not world.units.velocity.any()
    world.give(Move(("elder",), (18, -12)))  # straight back through them
    for _ in range(110):
        run(world, 0.2)
        assert min(abs(a - b) for a, b in combinations(world.units.point, 2)) > 0.8
        assert abs(spot(world, "elder").real - 18) < 0.7
    assert abs(spot(world, "elder") - (18 - 12j)) < 0.05
    assert all(-11 < spot(world, n).imag < -4 for n in names)


def test_following_ends_on_an_order_or_with_the_elder():
    world = world_of(unit("elder", 5, type="elder"), unit("a"), unit("b", y=2))
    world.give(Target(("a", "b"), "elder"))
    world.give(Stop(("a",)))
    run(world, 1)
    assert (world.unit("a").job_vector, world.unit("b").job_vector) == ((), ("follow",))
    world.give(Edit(LevelEdit(remove=("elder",))))
    assert not of_kind(run(world, 1), "problem") and not world.unit("b").job_vector


def test_two_elders_do_not_follow_each_other_in_a_circle_and_an_enemy_elder_is_attacked():
    world = world_of(unit("a", type="elder"), unit("b", 4, type="elder"), unit("foe", 30, team="red"))
    world.give(Target(("a",), "b"))
    world.step()
    assert world.jobs_at("a", ("b",)) == [] and world.jobs_at("a", ("foe",)) == ["attack"]


@pytest.mark.parametrize("count", [1, 9])
def test_the_caravan_goes_round_units_that_will_not_make_way(count):
    world = caravan(*(dummy(-18 + n // 3 * 1.2, (n + 1) % 3 * 1.2 - 1.2, f"d{n}") for n in range(count)))
    run_until(world, lambda: spot(world, "cart").real > -8, seconds=18)
    assert off_route(world) < 0.3


def test_an_escort_hands_in_its_load():
    world = caravan(unit("a", -26, 4), factories=[factory(x=-24, y=4)], route=None)
    world.give(Target(("a",), "oak"))
    run_until(world, lambda: world.unit("a").load)
    world.give(Target(("a",), "cart"))
    run_until(world, lambda: world.stock["blue"] == {"wood": 15}, seconds=6)
