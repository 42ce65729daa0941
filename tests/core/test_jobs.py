import math
import random

import pytest

from rts_addon.core import Move, Stop, Target
from rts_addon.core.jobs import types
from rts_addon.core.jobs.planner import Task, plan
from rts_addon.core.jobs.tasks import afforded, recipe_for
from rts_addon.core.orders import Changes, Edit
from tests.core.scenes import CAMP, factory, of_kind, run, run_until, unit, world_of


def vector(*facts):
    given = frozenset({types.STORE_KNOWN, afforded("chop_wood"), afforded("gather"), *facts})
    return [
        step.task.name for step in plan(types.STORED, given, recipe_for("chop_wood", types.JOB_TYPES).tasks)
    ]


def test_the_planner_chains_backwards_from_the_store():
    assert vector(types.HANDS_FREE) == ["approach", "chop_wood", "gather", "carry", "deliver"]


def test_a_unit_beside_the_tree_or_already_loaded_gets_a_shorter_vector():
    assert vector(types.HANDS_FREE, types.AT_TARGET) == ["chop_wood", "gather", "carry", "deliver"]
    assert vector(types.LOADED) == ["carry", "deliver"]
    assert vector(types.LOADED, types.AT_STORE) == ["deliver"]


def test_another_resource_is_unloaded_first():
    assert vector(types.OTHER_LOAD)[:4] == ["carry", "unload", "approach", "chop_wood"]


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
    world.give(Edit(Changes(remove=("camp",))))
    run_until(world, lambda: world.stock["blue"].get("wood") == 200)


@pytest.mark.parametrize("seed", range(3))
def test_resources_are_conserved_whatever_is_interrupted(seed):
    chance, names = random.Random(seed), tuple("abcd")
    workers = [unit(name, 0, 1.5 * n, health=25) for n, name in enumerate(names)]
    factories = [
        factory(amount=47),
        factory("log", "gather", 3, -3, amount=19),
        factory("ore", "mine", 3, 7, amount=31),
    ]
    world = world_of(
        *workers, unit("foe", 12, 9, team="red"), factories=factories, stores=[CAMP | {"position": [-4, 0]}]
    )
    for _ in range(30):
        some = tuple(chance.sample(names, 2))
        targets = [Target(some, name, queue=chance.random() < 0.3) for name in ("oak", "log", "ore")]
        world.give(chance.choice([*targets * 2, Stop(some), Move(some, (chance.uniform(0, 9), 4))]))
        run(world, chance.uniform(0.1, 3))
        standing = sum(site.amount + site.cut for site in world.sites.factories.values())
        assert standing + world.units.load.sum() + sum(world.stock["blue"].values()) == 47 + 19 + 31
    assert world.stock["blue"]
