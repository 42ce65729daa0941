"""Which tree, place and store a worker goes to, and how a building lets those round it out."""

import math

import numpy as np
import pytest

from rts_addon.core import Move, Target
from tests.core.scenes import CAMP, factory, problems, refusal, run, run_until, spot, squad, unit, world_of

LONGHOUSE = [[[-6.5, -2], [6.5, -2], [6.5, 2], [-6.5, 2]]]
ELL = [[[-4, -4], [-4, 4], [-1, 4], [-1, -1], [4, -1], [4, -4]]]  # clockwise, and concave


def wall(x0, y0, x1, y1):
    return {"position": [(x0 + x1) / 2, (y0 + y1) / 2], "size": [x1 - x0, y1 - y0]}


def targets(world, names):
    return [world.inspect(name).target for name in names]


def cut_from(world):
    return {name for name, site in world.sites.factories.items() if site.amount < site.spec.amount}


def test_workers_fill_the_clicked_tree_and_spread_over_its_wood_but_no_further():
    trees = [factory(f"t{n}", x=8, y=4 * n, amount=300, places=2) for n in range(5)]
    others = [factory("lone", x=0, y=-15), factory("bush", "harvest", x=8, y=-3)]
    names, workers = squad(6)
    world = world_of(*workers, factories=trees + others, stores=[CAMP])
    world.give(Target(names, "t0"))
    world.step()
    assert sorted(targets(world, names)) == ["t0", "t0", "t1", "t1", "t2", "t2"]
    run(world, 7)
    assert cut_from(world) == {"t0", "t1", "t2"}


def test_a_lone_worker_passes_nearer_trees_for_the_one_that_was_clicked():
    trees = [factory(f"t{n}", x=4 + 4 * n, y=n % 2 * 3) for n in range(4)]
    world = world_of(unit("a"), factories=trees, stores=[CAMP])
    world.give(Target(("a",), "t3"))
    run_until(world, lambda: cut_from(world))
    assert cut_from(world) == {"t3"}


def test_the_nearest_free_tree_is_the_nearest_to_walk_to():
    behind = [factory(f"behind{n}", x=9, y=2 * n - 4) for n in range(5)]
    trees = [factory(x=5, places=1), factory("open", x=3, y=7), *behind]
    world = world_of(unit("a"), unit("b", y=1.5), factories=trees, obstacles=[wall(7, -25, 7.3, 25)])
    world.give(Target(("a", "b"), "oak"))
    run(world, 4)
    assert cut_from(world) == {"oak", "open"}


@pytest.mark.parametrize("kind", ["thick wood", "river"])
def test_a_tree_that_cannot_be_reached_means_the_nearest_that_can(kind):
    if kind == "river":
        trees = [factory(f"t{n}", x=20 + n // 6 * 3, y=n % 6 * 3) for n in range(24)]
        trees += [factory("near", x=8, y=2), factory("further", x=-2, y=12)]
        obstacles, clicked, expected = [wall(12, -41, 16, 41)], "t0", "near"
    else:
        trees = [factory(f"t{n}", x=5 + n // 7 * 1.3, y=n % 7 * 1.3 - 3.9) for n in range(49)]
        obstacles, clicked, expected = [], "t17", "t3"
    world = world_of(unit("a"), factories=trees, stores=[CAMP], obstacles=obstacles)
    world.give(Target(("a",), clicked))
    assert not problems(run_until(world, lambda: cut_from(world), seconds=6))
    assert cut_from(world) == {expected}


def test_spare_builders_wait_and_do_not_start_the_next_building():
    sites = [factory(name, "build", y=y, amount=200, places=1) for name, y in (("hut", 0), ("shed", 4))]
    world = world_of(unit("a"), unit("b", y=2), factories=sites, stock={"blue": {"wood": 40}})
    world.give(Target(("a", "b"), "hut"))
    run(world, 5)
    assert cut_from(world) == {"hut"}


def test_nobody_chops_or_delivers_through_a_thin_wall():
    fence = [wall(-0.05, -4, 0.05, 4)]
    store = {"id": "shed", "position": [-1.1, 0]}
    world = world_of(unit("a", -0.6, 2.5), factories=[factory(x=0.7, y=2.5)], stores=[store], obstacles=fence)
    world.give(Target(("a",), "oak"))
    run_until(world, lambda: cut_from(world))
    assert spot(world, "a").real > 0
    run_until(world, lambda: world.stock["blue"])
    assert spot(world, "a").real < 0


@pytest.mark.parametrize("outlines", [LONGHOUSE, ELL])
def test_builders_line_the_outlines_and_the_building_blocks_just_those(outlines):
    names, workers = squad(14, -12)
    hall = factory("hall", "build", x=0, radius=6.9, amount=900, outlines=outlines)
    world = world_of(*workers, factories=[hall], stock={"blue": {"wood": 20}})
    world.give(Target(names, "hall"))
    run_until(world, lambda: world.sites.factories["hall"].finished, seconds=25)
    run(world, 0.5)
    gaps = world.navigator.clearance(world.units.position, 5)[0]
    assert gaps.min() > 0.45 and gaps.max() < 1.1
    assert world.is_walkable(np.array([[-3, -1.5], [1, 3]])).tolist() == [False, True]


def test_a_load_is_handed_in_at_the_long_wall_of_a_store():
    store = {"id": "hall", "position": [0, 0], "radius": 6.9, "outlines": LONGHOUSE}
    world = world_of(unit("a", 2, 5), factories=[factory(x=3, y=6.5)], stores=[store])
    world.give(Target(("a",), "oak"))
    run_until(world, lambda: world.stock["blue"])
    assert 2.4 < spot(world, "a").imag < 3.4 and abs(spot(world, "a").real - 2.5) < 1


def test_outlines_need_three_points():
    assert "outlines" in refusal(unit("a"), factories=[factory(outlines=[[[0, 0], [1, 0], [0, 0]]])])


@pytest.mark.parametrize(
    ("walls", "idler"),
    [
        ([wall(-4, -4, -3, 8), wall(-4, -4, 8, -3)], (-1, -1)),  # a corner
        ([wall(-13, 2.6, 1, 3), wall(-13, -3, 1, -2.6), wall(-13, -3, -12, 3)], (-10, 0)),  # a blind alley
    ],
)
def test_those_whom_a_building_would_shut_in_walk_out_first(walls, idler):
    crew = unit("inside", -2.3, -2), unit("outside", 5, 2), unit("idler", *idler, radius=0.7)
    hut = factory("hut", "build", x=0, radius=2.5)
    world = world_of(*crew, factories=[hut], obstacles=walls, stock={"blue": {"wood": 20}})
    world.give(Target(("inside", "outside"), "hut"))
    while world.is_walkable(np.zeros((1, 2)))[0]:
        before = world.units.point.copy()
        world.step()
        assert np.abs(world.units.point - before).max() < 0.2 and world.time < 20
    world.give(Move(("inside", "outside", "idler"), (8, 4)))
    run(world, 5)
    assert all(math.dist(each, (8, 4)) < 3 for each in world.units.position)


def test_those_who_deliver_to_a_busy_store_leave_by_the_back_and_all_loads_arrive():
    places = [(f"{n}", 9 + n // 8 * 1.6, n % 8 * 1.6 - 5.6) for n in range(48)]
    chunks = [factory(f"c{name}", "gather", x, y, amount=15, radius=0.2) for name, x, y in places]
    spare = factory("heap", "gather", 21, 0, amount=3000)
    workers = [unit(f"w{name}", x, y) for name, x, y in places]
    world = world_of(*workers, factories=[*chunks, spare], stores=[{"id": "s", "position": [0, 0]}])
    for name, _, _ in places:
        world.give(Target((f"w{name}",), f"c{name}"))
    delivered, went_behind = set(), np.zeros(len(workers), bool)
    while len(delivered) < len(workers):
        delivered |= {event.subject for event in world.run(0.5).of("delivered")}
        went_behind |= world.units.position[:, 0] < -4
        assert world.time < 30
    assert went_behind.sum() >= 10 and sum(world.resources()["wood"].values()) == 48 * 15 + 3000
