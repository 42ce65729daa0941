"""Planning job vectors, and carrying them out."""

import cmath
import math
from itertools import combinations

import pytest

from rts_addon.core import Move, Target
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.scenario.rules import job_types
from rts_addon.core.scenario.rules.job_planner import Task, plan
from rts_addon.core.scenario.rules.job_tasks import afforded, planning_domain
from tests.core.scenes import CAMP, factory, of_kind, problems, run, run_until, spot, squad, unit, world_of


def vector(*facts):
    given = frozenset({job_types.STORE_KNOWN, afforded("chop_wood"), afforded("gather"), *facts})
    return [
        step.task.name
        for step in plan(job_types.STORED, given, planning_domain("chop_wood", job_types.JOB_TYPES).tasks)
    ]


def test_the_planner_chains_backwards_from_the_store():
    assert vector(job_types.HANDS_FREE) == ["approach", "chop_wood", "gather", "carry", "deliver"]


def test_a_unit_beside_the_tree_or_already_loaded_gets_a_shorter_vector():
    assert vector(job_types.HANDS_FREE, job_types.AT_TARGET) == ["chop_wood", "gather", "carry", "deliver"]
    assert vector(job_types.LOADED) == ["carry", "deliver"]
    assert vector(job_types.LOADED, job_types.AT_STORE) == ["deliver"]


def test_another_resource_is_unloaded_first():
    assert vector(job_types.OTHER_LOAD)[:4] == ["carry", "unload", "approach", "chop_wood"]


def test_job_types_that_need_each_other_give_no_plan():
    hen, egg = Task("hen", "", ("egg",), ("hen",)), Task("egg", "", ("hen",), ("egg",))
    assert plan("hen", frozenset(), (hen, egg)) is None


@pytest.mark.parametrize(
    ("job", "more", "resource", "state"),
    [
        ("harvest", {}, "food", "harvest"),
        ("chop_wood", {}, "wood", "chop"),
        ("mine", {}, "minerals", "mine"),
        ("gather", {}, "wood", "gather"),
        ("gather", {"resource": "minerals"}, "minerals", "gather"),
    ],
)
def test_each_job_empties_its_factory_into_the_store(job, more, resource, state):
    world = world_of(unit("a"), factories=[factory("it", job, amount=22, **more)], stores=[CAMP])
    world.give(Target(("a",), "it"))
    run_until(world, lambda: world.unit("a").state == state)
    assert abs(math.remainder(world.unit("a").heading, math.tau)) < 0.3
    run_until(world, lambda: world.unit("a").state == "carry")
    events = run_until(world, lambda: not world.unit("a").job_vector)
    assert world.stock == {"blue": {resource: 22}}
    assert [event.amount for event in of_kind(events, "delivered")] == [15, 7]
    assert [event.subject for event in of_kind(events, "emptied")] == ["it"]


@pytest.mark.parametrize("scale", [0.1, 40])
def test_a_job_takes_as_long_at_any_scale(scale):
    def seconds(k):
        world = world_of(
            unit("a", radius=0.5 * k, speed=3 * k),
            terrain={"bounds": [[-40 * k, -40 * k], [40 * k, 40 * k]]},
            factories=[factory(x=6 * k, radius=0.6 * k)],
            stores=[{"id": "camp", "position": [-10 * k, 0], "radius": 2 * k}],
        )
        world.give(Target(("a",), "oak"))
        run_until(world, lambda: world.stock["blue"])
        return world.time

    assert seconds(scale) == pytest.approx(seconds(1), rel=0.05)


def test_an_emptied_factory_frees_its_ground_and_the_worker_goes_on_to_the_next():
    trees = [factory(amount=5), factory("elm", y=4, amount=5), factory("far", x=30, amount=5)]
    world = world_of(unit("a"), factories=[*trees, factory("bush", "harvest", y=-2)], stores=[CAMP])
    assert len(world.find_path((3, 0), (9, 0))) > 2
    world.give(Target(("a",), "oak"))
    run(world, 40)
    assert world.stock == {"blue": {"wood": 10}}
    assert len(world.find_path((3, 0), (9, 0))) == 2


def test_without_a_store_the_unit_loads_up_and_says_why_it_stops():
    world = world_of(unit("a"), factories=[factory()], stores=[CAMP | {"team": "red"}])
    world.give(Target(("a",), "oak"))
    (problem,) = of_kind(run(world, 12), "problem")
    assert "no store" in problem.detail
    assert (world.unit("a").load, world.unit("a").state) == (15, "idle")


def test_a_walled_in_factory_is_named_as_unreachable():
    walls = [
        {"position": [6 + x, y], "size": [5, 1], "angle": x and math.pi / 2}
        for x, y in ((2, 0), (-2, 0), (0, 2), (0, -2))
    ]
    world = world_of(unit("a"), factories=[factory()], stores=[CAMP], obstacles=walls)
    world.give(Target(("a",), "oak"))
    assert [event.detail for event in of_kind(run(world, 3), "problem")] == ["cannot reach oak"]


def test_a_unit_that_does_not_take_the_job_walks_there():
    world = world_of(unit("a", type="soldier"), factories=[factory()], stores=[CAMP])
    assert not world.jobs_at("oak", ("a",))
    world.give(Target(("a",), "oak"))
    assert not of_kind(run(world, 8), "cut")
    assert math.dist(world.unit("a").position[:2], (6, 0)) < 2


def test_queued_orders_run_one_after_the_other():
    world = world_of(unit("a"), unit("b", y=2), factories=[factory(amount=10)], stores=[CAMP])
    world.give(Move(("a", "b"), (0, 10)))
    world.give(Target(("a", "b"), "oak", queue=True))
    world.give(Move(("a", "b"), (0, -10), queue=True))
    run_until(world, lambda: world.unit("a").job_vector)
    assert world.unit("a").position[1] > 8
    run(world, 30)
    assert world.stock == {"blue": {"wood": 10}}
    assert all(math.dist(world.unit(name).position[:2], (0, -10)) < 1.5 for name in "ab")


def test_ten_workers_one_tree_and_a_store_removed_in_mid_carry_lose_no_wood():
    names = tuple(f"w{n}" for n in range(10))
    workers = [unit(name, n % 3 * 1.5, n // 3 * 1.5) for n, name in enumerate(names)]
    stores = [CAMP, {"id": "shed", "position": [6, 20], "radius": 1}]
    world = world_of(*workers, factories=[factory(x=8, amount=200)], stores=stores)
    world.give(Target(names, "oak"))
    run_until(world, lambda: any(world.unit(name).state == "carry" for name in names))
    world.give(Edit(LevelEdit(remove=("camp",))))
    while world.stock["blue"].get("wood") != 200:  # those who are done make way at the store
        run(world, 0.1)
        assert world.time < 50 and min(abs(a - b) for a, b in combinations(world.units.point, 2)) > 0.9


def choppers(world, names):
    return [name for name in names if world.unit(name).job_vector[:1] == ("chop_wood",)]


def test_no_more_work_at_once_than_there_are_places_and_they_spread_round():
    names, workers = squad(7)
    world = world_of(*workers, factories=[factory(amount=150, places=3, radius=1.5)], stores=[CAMP])
    world.give(Target(names, "oak"))
    run_until(world, lambda: len(choppers(world, names)) == 3)
    assert "Waiting for a place" in [world.inspect(name).doing for name in names]
    bearings = [spot(world, name) - 6 for name in choppers(world, names)]
    assert min(abs(cmath.phase(a / b)) for a, b in combinations(bearings, 2)) > math.radians(60)
    most, delivered = 0, set()
    while world.stock["blue"].get("wood") != 150:
        delivered |= {event.subject for event in of_kind(run(world, 0.2), "delivered")}
        most = max(most, len(choppers(world, names)))
        assert world.time < 90
    assert most == 3 and delivered == set(names)  # those who wait get their turn


def test_a_load_goes_to_the_nearest_store_that_can_be_reached():
    pen = [{"position": [12, y], "size": [6, 0.5]} for y in (-3, 3)]
    pen += [{"position": [x, 0], "size": [0.5, 6]} for x in (9, 15)]
    stores = [CAMP, {"id": "penned", "position": [12, 0]}, {"id": "far", "position": [30, 30]}]
    world = world_of(unit("a"), factories=[factory(amount=10)], stores=stores, obstacles=pen)
    world.give(Target(("a",), "oak"))
    assert not problems(run_until(world, lambda: world.stock["blue"]))
    assert abs(spot(world, "a") + 10) < 4


def test_a_store_that_cannot_be_reached_is_named():
    wall = [{"position": [-5, 0], "size": [1, 90]}]
    world = world_of(unit("a"), factories=[factory()], stores=[CAMP], obstacles=wall)
    world.give(Target(("a",), "oak"))
    assert problems(run(world, 12)) == ["cannot reach camp"]
    assert world.inspect("a").last_problem.detail == "cannot reach camp"


def test_a_tree_that_stands_in_a_nook_is_reached_from_its_open_side():
    nook = [
        {"position": [4.6, 0], "size": [1, 4]},
        *({"position": [6, y], "size": [3, 1]} for y in (-1.5, 1.5)),
    ]
    world = world_of(unit("a"), factories=[factory(amount=5)], stores=[CAMP], obstacles=nook)
    world.give(Target(("a",), "oak"))
    assert not problems(run_until(world, lambda: world.stock["blue"], seconds=30))


def test_workers_going_both_ways_through_a_gap_for_one_do_not_lock_up():
    names, workers = squad(8, -4)
    walls = [{"position": [0, side * 20.65], "size": [4, 40]} for side in (-1, 1)]
    world = world_of(*workers, factories=[factory(x=8, amount=240)], stores=[CAMP], obstacles=walls)
    world.give(Target(names, "oak"))
    run_until(world, lambda: world.stock["blue"].get("wood") == 240, seconds=100)


def test_chopping_drops_a_chunk_that_is_a_job_factory_for_anyone():
    tree = factory(amount=15, drops_chunks=True)
    world = world_of(unit("a"), unit("b", -3, 5), factories=[tree], stores=[CAMP])
    world.give(Target(("a",), "oak"))
    (dropped,) = of_kind(run_until(world, lambda: world.resources()["wood"]["loose"] == 10), "dropped")
    world.give(Move(("a",), (0, -15)))
    assert world.jobs_at(dropped.subject, ("b",)) == ["gather"]
    world.give(Target(("b",), dropped.subject))
    assert [(e.subject, e.amount) for e in of_kind(run(world, 15), "delivered")] == [("b", 10)]
    assert world.resources()["wood"]["standing"] == 5


def test_a_cutter_that_does_not_gather_leaves_its_chunks_to_a_porter():
    types = {"cutter": {"jobs": ["mine"], "capacity": 5}, "porter": {"jobs": ["gather"]}}
    crew = unit("cutter", type="cutter"), unit("porter", 0, 5, type="porter")
    ore = factory("ore", "mine", amount=20, drops_chunks=True)
    world = world_of(*crew, factories=[ore], stores=[CAMP], unit_types=types)
    world.give(Target(("cutter",), "ore"))
    chunks = of_kind(run(world, 9), "dropped")
    assert len(chunks) == 4 and not world.unit("cutter").load
    world.give(Target(("porter",), chunks[0].subject))
    assert [event.amount for event in of_kind(run(world, 35), "delivered")] == [15, 5]


def test_a_chunk_that_is_gone_is_named_and_nothing_else_happens():
    world = world_of(unit("a"))
    world.give(Target(("a",), "chunk:7"))
    assert problems(run(world, 1)) == ["chunk:7 is not there, or not any more"]


def test_each_step_of_the_job_vector_says_why_it_is_there():
    world = world_of(unit("a"), factories=[factory()], stores=[CAMP])
    world.give(Target(("a",), "oak"))
    world.step()
    assert world.inspect("a").target == "oak"
    assert [(step.label, step.why) for step in world.inspect("a").steps] == [
        ("Approach", "Chop Wood needs target in reach"),
        ("Chop Wood", "Gather needs a chunk to pick up"),
        ("Gather", "Deliver needs resource in hand"),
        ("Carry", "Deliver needs store in reach"),
        ("Deliver", "Wanted: resource in store"),
    ]


def test_the_nearest_store_is_the_nearest_to_walk_to():
    stores = [{"id": "behind", "position": [11, 0]}, {"id": "open", "position": [-3, 0]}]
    wall = [{"position": [8.5, 0], "size": [0.5, 50]}]
    world = world_of(unit("a", 4), factories=[factory(amount=15)], stores=stores, obstacles=wall)
    world.give(Target(("a",), "oak"))
    run_until(world, lambda: world.stock["blue"], seconds=10)


def test_a_queued_target_that_has_gone_is_skipped():
    world = world_of(unit("a"), factories=[factory(x=20)])
    for order in (Move(("a",), (0, 3)), Target(("a",), "oak", queue=True), Edit(LevelEdit(remove=("oak",)))):
        world.give(order)
    run(world, 4)
    assert spot(world, "a") == pytest.approx(3j)
