"""Build, Repair, and job types of one's own."""

import pytest

from rts_addon.core import JobType, Problem, Stop, Target, World, parse_scenario
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.scenes import (
    CAMP,
    factory,
    of_kind,
    problems,
    refusal,
    run,
    run_until,
    scenario,
    spot,
    squad,
    unit,
    world_of,
)

FISH = {"result": "resource in hand", "resource": "fish", "state": "fish"}
WITH_BAIT = {
    "fish": FISH | {"needs": ["target in reach", "bait"], "uses_up": ["bait"]},
    "dig_bait": {"result": "bait", "state": "mine"},
}
POND, HEAP = factory("pond", "fish", amount=30), factory("heap", "dig_bait", 0, 8)


def angler(job_types, *factories):
    world = world_of(unit("a"), factories=factories, stores=[CAMP], job_types=job_types)
    world.give(Target(("a",), "pond"))
    return world


def test_a_developer_adds_a_job_type_in_a_few_lines():
    fish = JobType(result="resource in hand", resource="fish", state="fish")
    data = scenario(unit("a"), factories=[factory("pond", "fish", amount=22)], stores=[CAMP])
    world = World(parse_scenario(data, job_types={"fish": fish}))
    world.give(Target(("a",), "pond"))
    world.step()
    assert world.unit("a").job_vector == ("approach", "fish", "carry", "deliver")
    events = run(world, 35)
    assert [event.amount for event in of_kind(events, "cut")] == [5, 5, 5, 5, 2]
    assert [(e.amount, e.detail) for e in of_kind(events, "delivered")] == [(15, "fish"), (7, "fish")]


def test_the_planner_chains_a_job_that_another_factory_offers():
    world = angler(WITH_BAIT, POND, HEAP)
    world.step()
    assert world.unit("a").job_vector == ("approach", "dig_bait", "approach", "fish", "carry", "deliver")
    assert world.inspect("a").steps[1].why == "Fish needs bait"
    run_until(world, lambda: world.stock["blue"].get("fish") == 30)
    assert world.sites.factories["heap"].amount == 20  # bait for each of the two loads


def test_a_need_may_be_met_at_the_store():
    rod = {
        "fish": FISH | {"needs": ["a rod", "target in reach"]},
        "borrow": {"result": "a rod", "needs": ["store in reach"]},
    }
    world = angler(rod, POND)
    world.step()
    assert world.unit("a").job_vector == ("carry", "borrow", "approach", "fish", "carry", "deliver")
    run_until(world, lambda: world.stock["blue"])
    world.step()
    assert "borrow" not in world.unit("a").job_vector  # it has kept the rod


@pytest.mark.parametrize(
    ("job_types", "words"),
    [
        (WITH_BAIT, "Fish needs Dig Bait, which no Job Factory in reach offers"),
        ({"fish": FISH | {"needs": ["target in rech"]}}, 'The nearest is "target in reach"'),
        (WITH_BAIT | {"dig_bait": {"result": "bait", "needs": ["bait"]}}, "go in a circle"),
        ({"fish": FISH | {"needs": ["target in reach", "store in reach"]}}, "undo each other"),
        ({"fish": FISH | {"cost": {"wood": 2}}}, "Fish needs 2 wood, and team blue has 0"),
    ],
)
def test_a_job_that_cannot_be_planned_names_its_cause_and_the_rest_plays_on(job_types, words):
    world = world_of(
        unit("a"), unit("b", 0, 3), factories=[POND, factory(y=6)], stores=[CAMP], job_types=job_types
    )
    world.give(Target(("a",), "pond"))
    world.give(Target(("b",), "oak"))
    (problem,) = problems(run(world, 15))
    assert words in problem
    assert world.stock["blue"] == {"wood": 15}


def test_a_bad_job_type_is_refused_by_its_key():
    assert "job_types.fish.resource" in refusal(job_types={"fish": {"result": "resource in hand"}})
    assert "job_types.fish.result" in refusal(job_types={"fish": {"result": "hands free"}})
    assert "The nearest is 'resource in hand'" in refusal(
        job_types={"fish": FISH | {"result": "resource in hands"}}
    )
    assert "job_types.carry" in refusal(job_types={"carry": FISH})
    assert "factories[0].job" in refusal(factories=[factory(job="fsh")])
    with pytest.raises(Problem, match="uses_up"):
        JobType("bait", uses_up=("hands free",))


def building_site(wood):
    names, builders = squad(3)
    hut = factory("hut", "build", 8, radius=2, amount=60, cost={"wood": 25})
    world = world_of(*builders, unit("idler", 8, 0.5), factories=[hut], stock={"blue": {"wood": wood}})
    world.give(Target(names, "hut"))
    return world, names


def test_building_costs_once_and_raises_an_obstacle():
    world, _ = building_site(40)
    assert len(world.find_path((8, -6), (8, 6))) == 2
    events = run(world, 12)
    assert [event.subject for event in of_kind(events, "built")] == ["hut"]
    assert world.stock["blue"] == {"wood": 15}
    assert len(world.find_path((8, -6), (8, 6))) > 2
    assert abs(spot(world, "idler") - 8) > 2.4


def test_building_without_the_wood_says_how_much_is_lacking():
    world, _ = building_site(10)
    assert set(problems(run(world, 1))) == {"Build needs 25 wood, and team blue has 10"}


def test_a_building_is_paid_for_once_however_often_it_is_left_and_refunded_if_it_is_removed():
    world, names = building_site(25)
    run_until(world, lambda: not world.stock["blue"]["wood"])
    world.give(Stop(names))
    world.give(Target(names[:1], "hut"))
    assert not problems(run(world, 2))
    world.give(Edit(LevelEdit(remove=("hut",))))
    run(world, 1)
    assert world.stock["blue"] == {"wood": 25}


def test_a_wounded_friend_that_offers_repair_is_repaired_and_a_whole_one_gives_no_job():
    tower = unit("tower", 6, speed=0, radius=1.5, offers=["repair"], health_share=0.75)
    world = world_of(unit("a"), tower)
    world.give(Target(("a",), "tower"))
    assert [event.amount for event in of_kind(run(world, 8), "health")] == [10, 10, 5]
    assert not world.unit("a").job_vector and not world.jobs_at("tower", ("a",))


def test_a_repaired_factory_stays_standing():
    world = world_of(unit("a"), factories=[factory("gate", "repair", amount=10)])
    world.give(Target(("a",), "gate"))
    assert of_kind(run(world, 6), "repaired")
    assert len(world.find_path((6, -3), (6, 3))) > 2


def test_a_job_type_that_is_edited_in_mid_stroke_takes_effect():
    world = angler({"fish": FISH}, POND)
    run_until(world, lambda: world.unit("a").load)
    world.give(Edit(LevelEdit(job_types={"fish": JobType("a chunk to pick up", resource="eels")})))
    run_until(world, lambda: world.stock["blue"] == {"fish": 5, "eels": 25})
