"""Whatever is interrupted, killed or removed, no resource appears or vanishes."""

import random
from collections import Counter

import pytest

from rts_addon.core import Build, Building, Move, Rally, Research, Stop, Target, Train, Use
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.scenes import CAMP, building, factory, of_kind, run, run_until, squad, unit, world_of

FACTORIES = [
    factory(amount=47, places=2),
    factory("elm", y=3, amount=33, drops_chunks=True),
    factory("ore", "mine", 3, 7, amount=31, per_stroke=4, drops_chunks=True),
    factory("log", "gather", 3, -3, amount=19),
    factory("pond", "fish", -2, -6, amount=23, per_stroke=4),
    factory("hut", "build", -3, 6, amount=20, cost={"wood": 7, "minerals": 2}),
]
START = {"wood": 47 + 33 + 19 + 10, "minerals": 31 + 5, "food": 23}


def totals(world):
    return {resource: sum(places.values()) for resource, places in world.resources().items()}


def random_order(chance, names, world):
    some = tuple(chance.sample(names, chance.randint(1, 3)))
    if chance.random() < 0.6:
        return Target(some, chance.choice(list(world.sites.factories)), queue=chance.random() < 0.2)
    return chance.choice(
        [
            Stop(some),
            Move(some, (chance.uniform(0, 9), 4)),
            Use(some, "teleport", at=(chance.uniform(-9, 9), 0)),
            Target(("foe",), some[0]),
            Target(("foe",), some[0]),
            Research("axes", cancel=chance.random() < 0.5),
            Edit(
                LevelEdit(remove=(chance.choice([some[0], "camp", "cart", *(f["id"] for f in FACTORIES)]),))
            ),
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_resources_are_conserved(seed):
    chance = random.Random(seed)
    names, workers = squad(7, type="hand")
    world = world_of(
        *workers,
        unit("cart", -2, 10, type="cart"),
        unit("foe", 12, 9, team="red", type="soldier", health=1e4, speed=5, stance="passive"),
        unit_types={
            "hand": {"health": 25, "capacity": 11, "abilities": ["teleport"]},
            "cart": {"caravan_range": 60},
        },
        factories=FACTORIES,
        stores=[CAMP | {"position": [-6, 0]}],
        stock={"blue": {"wood": 10, "minerals": 5}},
        research={
            "axes": {"cost": {"wood": 6}, "time": 4, "upgrades": [{"figure": "capacity", "factor": 0.5}]}
        },
    )
    stock = Counter(wood=10, minerals=5)
    for _ in range(45):
        world.give(random_order(chance, names, world))
        for event in run(world, chance.choice([0.04, 0.5, 2])):
            stock[event.detail] += {"delivered": event.amount, "spent": -event.amount}.get(event.kind, 0)
        assert totals(world) == START
        assert min(amount for places in world.resources().values() for amount in places.values()) >= 0
        assert +stock == +Counter(world.stock["blue"])
    assert sum(places["standing"] for places in world.resources().values()) < 47 + 33 + 31 + 23


def random_building_order(chance, names, world):
    pick, some = chance.choice, tuple(chance.sample(names, chance.randint(1, 3)))
    home, at = pick(list(world.buildings) or ["hall"]), (chance.uniform(-12, 12), chance.uniform(-12, 12))
    return pick(
        [
            *[Train("guard", home, pick([1, 3]))] * 3,
            Train("guard", home, pick([1, 9]), cancel=True),
            Rally(home, at, pick([None, "oak", "elm", some[0], home])),
            *[Build(some, "shed", at, chance.uniform(0, 6), queue=chance.random() < 0.2)] * 3,
            *[Target(some, home)] * 2,
            Target(("foe",), home),
            Target(tuple(world.ids[-2:]), pick(list(world.sites.factories))),
            Research("axes", cancel=chance.random() < 0.3),
            Edit(LevelEdit(remove=(home,))),
            Edit(LevelEdit(buildings=(Building(home, at, "shed", pick(["blue", "blue", "red"])),))),
        ]
    )


def test_resources_are_conserved_with_buildings():
    seen = Counter()
    for seed in range(2):
        chance = random.Random(seed)
        names, workers = squad(5, y=4, health=1e3)
        shed = {"size": [2, 2], "health": 60, "store": True, "trains": ["guard"], "researches": ["axes"]}
        world = world_of(
            *workers,
            unit("foe", 12, 9, team="red", damage=40, health=1e4, speed=9, stance="passive"),
            unit_types={"guard": {"cost": {"wood": 3, "food": 4}, "train_time": 1.5}},
            building_types={"shed": shed | {"cost": {"wood": 9}, "build_time": 2}},
            job_types={"repair": {"result": "target repaired", "state": "build", "cost": {"wood": 1}}},
            buildings=[building(x=-8, type="shed", health_share=0.8), building("barn", 9, -8, type="shed")],
            factories=FACTORIES[:2],
            stock={"blue": {"wood": 90, "food": 50}, "red": {"wood": 9, "food": 9}},
            research={"axes": {"cost": {"wood": 6}, "time": 4}},
        )
        world.give(Target(names[:1], "hall"))
        start, spent = totals(world), Counter()
        for _ in range(36):
            world.give(random_building_order(chance, names[1:], world))
            for event in run(world, chance.choice([0.04, 0.5, 2])):
                spent[event.detail] += event.amount * (event.kind == "spent")
                seen["refund" if event.kind == "spent" and event.amount < 0 else event.kind] += 1
                seen["fallen"] += event.kind == "death" and event.subject in world.buildings
                seen["food for"] += event.kind == "trained"
            resources = world.resources()
            assert totals(world) == start
            assert min(amount for places in resources.values() for amount in places.values()) >= 0
            assert +spent == +Counter({name: places["spent"] for name, places in resources.items()})
        # Food buys only guards, so all that is spent is in those who came out or are in training.
        training = sum(building.paid is not None for building in world.game.buildings.by_id.values())
        assert spent["food"] == 4 * (seen.pop("food for") + training)
    assert all(seen[kind] for kind in ("trained", "refund", "placed", "built", "repaired", "fallen")), seen


@pytest.mark.parametrize("ending", [Target(("foe",), "a"), Edit(LevelEdit(remove=("a",)))])
def test_what_a_fallen_carrier_held_can_be_brought_in_by_another(ending):
    foe = unit("foe", 2, 4, team="red", damage=500, speed=9, stance="passive")
    world = world_of(
        unit("a"), unit("b", -9, 9, vision=0), foe, factories=[factory(amount=15)], stores=[CAMP]
    )
    world.give(Target(("a",), "oak"))
    run_until(world, lambda: world.unit("a").load)
    world.give(ending)
    (dropped,) = of_kind(run(world, 4), "dropped")
    world.give(Target(("b",), dropped.subject))
    run_until(world, lambda: world.stock["blue"] == {"wood": 15})
