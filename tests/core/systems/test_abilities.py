"""Abilities: who uses them, their targets, cooldowns and effects."""

import pytest

from rts_addon.core import Move, Problem, Research, Target, Use
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.scenario.rules.research import Topic
from tests.core.scenes import (
    CAMP,
    dummy,
    factory,
    of_kind,
    problems,
    refusal,
    run,
    run_until,
    spot,
    unit,
    world_of,
)


def healed(events):
    return {event.subject: event.amount for event in of_kind(events, "health")}


def test_heal_unit_gives_20_or_what_is_missing_and_then_cools_down():
    world = world_of(unit("doc", type="healer"), unit("a", 9, health_share=0.7))
    amounts = []
    for _ in range(3):
        world.give(Use(("doc",), "heal_unit", on="a"))
        amounts += run(world, 1.1)
    assert [event.amount for event in of_kind(amounts, "health")] == [20, 10]
    assert problems(amounts) == ["Heal Unit is ready in 0.9 s"]


def test_of_a_selection_the_nearest_that_is_ready_uses_it():
    doctors = unit("far", -9, type="healer"), unit("near", 3, type="healer")
    world = world_of(*doctors, unit("a", 5, health_share=0.1))
    for _ in range(2):
        world.give(Use(("far", "near", "a"), "heal_unit", on="a"))
    assert [event.subject for event in of_kind(run(world, 1), "ability")] == ["near", "far"]
    assert [(a.name, a.wait > 0) for a in world.abilities(("a", "far"))] == [
        ("heal_unit", True),
        ("heal_area", False),
    ]
    assert world.abilities(("a",)) == []


def test_heal_area_heals_the_friends_in_it():
    hurt = {"health_share": 0.5, "damage": 0}
    cast = unit("in", 10, **hurt), unit("out", 16, **hurt), dummy(11, 2, **hurt)
    world = world_of(unit("doc", type="healer"), *cast)
    world.give(Use(("doc",), "heal_area", at=(11, 0)))
    assert healed(run(world, 1)) == {"in": 20}


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (Use(("a",), "heal_unit", on="a"), "none of these units has Heal Unit"),
        (Use(("doc",), "heal_unit", on="dummy"), "Heal Unit is for a friend"),
    ],
)
def test_an_ability_that_cannot_be_used_says_why(order, words):
    world = world_of(unit("doc", type="healer"), unit("a", 2), dummy(30))
    world.give(order)
    assert problems(run(world, 1)) == [words]


def test_an_order_without_the_abilitys_target_is_refused():
    world = world_of(unit("doc", type="healer"))
    for name, key in (("heal_unit", "order.on"), ("heal_area", "order.at"), ("heal", "order.ability")):
        with pytest.raises(Problem, match=key):
            world.give(Use(("doc",), name))


def test_teleport_moves_one_unit_on_to_free_ground_where_it_stays():
    elders = unit("a", type="elder"), unit("b", 0, 3, type="elder")
    world = world_of(*elders, obstacles=[{"position": [20, -5], "radius": 2}])
    world.give(Move(("a",), (-20, 0)))
    world.give(Use(("a", "b"), "teleport", at=(19, -5)))
    run(world, 2)
    assert spot(world, "a") == pytest.approx(17.55 - 5j, abs=0.05) and spot(world, "b") == 3j


def test_switch_camera_lasts_until_switch_back_or_death():
    world = world_of(unit("eye", type="drone"), unit("a", 3))
    for back in (Use(("a",), "switch_back"), Edit(LevelEdit(remove=("eye",)))):
        world.give(Use(("eye",), "switch_camera"))
        run(world, 1)
        assert world.camera == "eye"
        world.give(back)
        world.step()
        assert world.camera is None


def mage(*others, **ability):
    bolt = {"target": "enemy", "effects": [{"kind": "damage", "amount": 15}, {"kind": "stun", "seconds": 9}]}
    types = {"mage": {"abilities": ["bolt"], "stance": "passive"}}
    more = {"abilities": {"bolt": bolt | ability}, "factories": [factory(x=-3)], "stores": [CAMP]}
    return world_of(unit("a", type="mage"), *others, unit_types=types, **more)


def test_a_composed_ability_walks_into_range_and_lands_on_the_hit_of_its_state():
    world = mage(dummy(20), range=6, state="cast")
    world.give(Use(("a",), "bolt", on="dummy"))
    assert not of_kind(run_until(world, lambda: world.unit("a").state == "cast"), "health")
    assert spot(world, "a").real == pytest.approx(13.5, abs=0.2)
    assert healed(run(world, 2)) == {"dummy": -15}
    assert (world.unit("dummy").state, world.inspect("a").doing) == ("stunned", "Idle")


def test_an_ability_that_takes_no_time_leaves_the_job_alone_and_a_cast_that_is_called_off_costs_nothing():
    world = mage(dummy(20))
    world.give(Target(("a",), "oak"))
    world.give(Use(("a",), "bolt", on="dummy"))
    assert healed(run(world, 1)) and world.unit("a").job_vector
    world = mage(dummy(20), state="cast", cooldown=9)
    world.give(Use(("a",), "bolt", on="dummy"))
    run(world, 0.2)
    world.give(Move(("a",), (0, 5)))
    assert not healed(run(world, 2)) and not world.abilities(("a",))[0].wait


def test_a_bad_ability_is_refused_by_its_key():
    assert "abilities.x.effects" in refusal(abilities={"x": {"target": "self", "effects": []}})
    assert "unit_types.t.abilities" in refusal(unit_types={"t": {"abilities": ["fly"]}})


def village(**stock):
    cast = (
        unit("doc", type="healer"),
        unit("a", 2, type="soldier"),
        unit("foe", 30, team="red", type="soldier"),
    )
    return world_of(*cast, research="village", stock={"blue": stock})


def test_each_team_has_its_own_topics_linked_both_ways_and_one_with_two_parents_exists_once():
    world = village()
    tree = world.research("blue")
    assert {name for name, study in tree.items() if study.status == "available"} == {"tools", "herbs"}
    assert {parent.name for parent in tree["medicine"].parents} == {"herbs", "baskets"}
    assert tree["herbs"].children[0] is tree["baskets"].children[0] is tree["medicine"]
    assert world.research("red")["tools"] is not tree["tools"]


def test_research_costs_takes_its_time_and_changes_only_that_teams_figures():
    world = village(wood=30, minerals=30)
    world.give(Research("tools"))
    run(world, 4)
    assert world.research("blue")["tools"].progress == 0.5 and world.stock["blue"]["wood"] == 15
    assert [event.detail for event in of_kind(run(world, 4), "researched")] == ["tools"]
    world.give(Research("weapons"))
    run(world, 15)
    assert world.units.damage.tolist() == [0, 15, 10] and not world.units.range.any()
    world.give(Move(("a",), (2, 30)))
    run(world, 2)
    assert world.units.velocity[1, 1] == pytest.approx(3.3)


def test_a_topic_needs_both_parents_and_unlocks_an_ability():
    world = village(wood=45, food=45)
    world.give(Use(("doc",), "heal_area", at=(0, 0)))
    said = problems(run(world, 0.1))
    for name in ("herbs", "medicine", "herbs", "tools", "baskets", "weapons", "medicine"):
        world.give(Research(name))
        said += problems(run(world, 0.1))
        run_until(world, lambda name=name: world.research("blue")[name].status != "running")
    assert said == [
        "Heal Area needs the research Medicine",
        "Medicine needs Baskets first",
        "Herbs is researched already",
        "Weapons needs 15 wood, and team blue has 0; needs 30 minerals, and team blue has 0",
    ]
    assert not world.abilities(("doc",))[1].refusal


@pytest.mark.parametrize(
    "ending", [Research("tools", cancel=True), Edit(LevelEdit(research={"new": Topic()}))]
)
def test_research_that_is_called_off_is_refunded(ending):
    world = village(wood=15)
    world.give(Research("tools"))
    run(world, 1)
    world.give(ending)
    assert not of_kind(run(world, 9), "researched") and world.stock["blue"] == {"wood": 15}


def test_a_cycle_is_refused_with_the_topics_in_it_named():
    links = {"root": ["a"], "a": ["b"], "b": ["c"], "c": ["a", "leaf"], "leaf": []}
    said = refusal(research={name: {"children": children} for name, children in links.items()})
    assert any(cycle in said for cycle in ("a > b > c > a", "b > c > a > b", "c > a > b > c"))
    assert "root" not in said and "leaf" not in said
    assert "a > a" in refusal(research={"a": {"children": ["a"]}})
    assert "research.a.children" in refusal(research={"a": {"children": ["z"]}})


def test_vision_keeps_up_with_a_researched_range():
    longbows = {"longbows": {"time": 0, "upgrades": [{"figure": "range", "factor": 2}]}}
    world = world_of(unit("a", range=6, vision=8, stance="hold"), dummy(11), research=longbows)
    assert not of_kind(run(world, 2), "shot")
    world.give(Research("longbows"))
    assert of_kind(run(world, 2), "shot")
