"""Training queues, rally points, and research that is tied to buildings or unlocks units."""

import pytest

from rts_addon.core import Move, Rally, Research, Target, Train, sweep
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.timeline import Timeline
from tests.core.scenes import building, factory, problems, spot, unit, world_of

RAM = unit("ram", -4, 0, team="red", damage=500, stance="passive")


def barracks(*units, food=100, hall=None, **more):
    return world_of(
        *units,
        unit_types={"guard": {"cost": {"food": 10}, "train_time": 2}},
        buildings=[building(store=True, trains=["guard", "worker"], **hall or {})],
        stock={"blue": {"food": food}},
        **more,
    )


def food(world):
    return world.stock["blue"]["food"]


def test_each_unit_is_paid_for_when_it_starts_and_later_orders_name_it():
    orders = [
        {"train": "guard", "building": "hall", "count": 3},
        {"time": 7, "units": ["Hall#1"], "move": [9, 9]},
    ]
    world = barracks(hall={"rally": [9, 0]}, orders=orders)
    world.run(1)
    report = world.building("hall")
    assert (food(world), report.queue) == (90, ("guard",) * 3)
    assert report.training == pytest.approx(0.5, abs=0.02)
    events = world.run(11).of("trained")
    assert [(event.subject, event.tick) for event in events] == [(f"hall#{n}", 61 + 60 * n) for n in range(3)]
    assert (food(world), world.alive) == (70, {"blue": 3})
    assert abs(spot(world, "hall#0") - 9) < 2 and abs(spot(world, "hall#1") - (9 + 9j)) < 0.2


def test_cancelling_takes_the_last_off_and_refunds_the_one_that_has_started():
    world = barracks()
    for order in Train("guard", "hall", 2), Train("worker", "hall"), Train("guard", "hall", cancel=True):
        world.give(order)
    world.run(1)
    assert (world.building("hall").queue, food(world)) == (("guard", "worker"), 90)
    world.give(Train("guard", "hall", 5, cancel=True))
    world.run(6)
    assert (world.types, food(world)) == (("worker",), 100)


def test_a_falling_building_refunds_its_training_and_its_research():
    topics = {"axes": {"cost": {"food": 25}}}
    world = barracks(RAM, hall={"researches": ["axes"]}, research=topics)
    assert world.research_refusal("red", "axes") == "Axes needs a finished hall"
    for order in Train("guard", "hall", 3), Research("axes"), Target(("ram",), "hall"):
        world.give(order)
    world.step()
    assert food(world) == 65
    assert problems(world.run(5)) == ["Axes is cancelled, since its building is gone"]
    assert (food(world), world.alive["blue"], world.building("hall").queue) == (100, 0, ())
    world.give(Train("guard", "hall"))
    assert problems(world.run(1)) == ["has fallen"]


def test_a_queue_that_cannot_be_paid_says_so_once_and_goes_on_later():
    world = barracks(food=15)
    world.give(Train("guard", "hall", 2))
    lack = "Guard needs 10 food, and team blue has 5"
    assert problems(world.run(6)) == [lack] and world.building("hall").waiting == lack
    assert world.train_options("hall") == {"guard": lack, "worker": ""}
    world.give(Edit(LevelEdit(stock={"blue": {"food": 20}})))
    world.run(3)
    assert (world.alive["blue"], world.building("hall").waiting) == (2, "")


def test_a_blocked_exit_says_so_once_and_keeps_the_unit_until_a_side_is_free():
    sides = [([0, 2.2], [8, 1]), ([0, -2.2], [8, 1]), ([3.2, 0], [1, 5]), ([-3.2, 0], [1, 5])]
    walls = [{"id": f"w{n}", "position": at, "size": size} for n, (at, size) in enumerate(sides)]
    world = barracks(obstacles=walls, hall={"rally": [0, 9]})
    world.give(Train("guard", "hall", 2))
    assert problems(world.run(6)) == ["its exit is blocked, so Guard waits inside"]
    assert (world.alive["blue"], food(world)) == (0, 90) and "blocked" in world.building("hall").waiting
    world.give(Edit(LevelEdit(remove=("w1",))))
    assert not problems(world.run(12))
    assert abs(spot(world, "hall#1") - 9j) < 2


def test_units_rally_to_a_job_factory_then_to_its_neighbour_and_then_to_a_unit():
    trees = [factory(amount=5), factory("elm", x=30, amount=500)]
    world = barracks(unit("elder", -9, 9, type="elder"), hall={"rally": "oak"}, factories=trees)
    world.give(Train("guard", "hall"))
    world.run_until(lambda: world.stock["blue"]["wood"] == 5)
    world.give(Train("guard", "hall"))
    world.run(2.5)
    assert world.inspect("hall#1").target == "elm"
    world.give(Rally("hall", on="elder"))
    world.give(Train("guard", "hall"))
    world.run(2.5)
    assert (world.inspect("hall#2").doing, world.building("hall").rally) == ("Follow", "elder")


def test_units_without_a_rally_point_stand_round_the_building():
    world = barracks(food=300)
    world.give(Train("guard", "hall", 20))
    assert not problems(world.run(41))
    assert world.alive["blue"] == 20 and world.ground.fits(world.positions[:, :2], 0.45, 0).all()


def test_a_dock_launches_boats_on_the_water_and_a_bird_leaves_over_the_roof():
    terrain = {"bounds": [[-20, -20], [20, 20]], "water": [[[2, -20], [20, -20], [20, 20], [2, 20]]]}
    kinds = {
        "skiff": {"locomotion": "water", "train_time": 0},
        "kite": {"locomotion": "air", "train_time": 0},
    }
    dock = building(heading=3.1416, height=9, trains=list(kinds))
    world = world_of(terrain=terrain, unit_types=kinds, buildings=[dock])
    for order in Train("skiff", "hall"), Train("kite", "hall"):
        world.give(order)
    assert not problems(world.run(1)) and spot(world, "hall#0").real > 2.4
    world.give(Move(("hall#1",), (0, 0)))
    world.run(6)
    assert world.unit("hall#1").position[2] > 9


def test_research_unlocks_a_unit():
    world = barracks(research={"drill": {"time": 1, "unlocks_units": ["guard"]}})
    for order in Train("guard", "hall"), Train("archer", "hall"), Research("drill"):
        world.give(order)
    assert problems(world.run(2)) == ["Guard needs the research Drill", "does not train Archer"]
    world.give(Train("guard", "hall"))
    assert len(world.run(3).of("trained")) == 1


def test_a_sweep_varies_what_buildings_use_and_counts_them_as_left():
    world = world_of(
        unit("a", 0, 9, team="red", type="archer", damage=0, health=10),
        buildings=[building(type="watchtower"), building("camp", 20, type="barracks")],
        duration=2,
    )
    vary = {"building_types.watchtower.range": [2, 12], "unit_types.soldier.train_time": [1]}
    assert [run.winner for run in sweep(world.scenario, vary)] == [None, "blue"]


def test_a_seek_finds_the_same_queue_and_the_hash_knows_it():
    orders = [{"train": "guard", "building": "hall", "count": 4}, {"time": 3, "rally": "hall", "at": [9, 0]}]
    timeline = Timeline(barracks(orders=orders).scenario)
    seen = {}
    for tick in (100, 200, 300, 100, 200):
        timeline.seek(tick)
        state = timeline.world.state_hash(), timeline.world.buildings
        assert seen.setdefault(tick, state) == state
    plain, queued = barracks(), barracks(orders=[{"train": "worker", "building": "hall"}])
    assert not plain.run(1) + queued.run(1) and plain.state_hash() != queued.state_hash()
