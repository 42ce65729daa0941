"""Workers place buildings and raise them."""

import pytest

from rts_addon.core import Build, Move, Research, Stop, Target, Train
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.navigation.soups import bridge, terrain_of, walker, world_on
from tests.core.scenes import building, dummy, factory, problems, spot, unit, world_of

HUT = {"size": [4, 2], "health": 200, "cost": {"wood": 30}, "build_time": 6, "trains": ["worker"]}


def camp(*units, hut=None, **more):
    kinds = {"hut": HUT | (hut or {})}
    return world_of(unit("a", -4, 0), *units, building_types=kinds, stock={"blue": {"wood": 70}}, **more)


def test_a_building_is_paid_for_rises_with_the_work_and_works_once_finished():
    world = camp(unit("b", 0, -9, damage=0), dummy(9, 0), hut={"store": True, "damage": 5})
    for order in Build(("a",), "hut", (0, 0)), Train("worker", "hut:1"), Move(("b",), (0, 9)):
        world.give(order)
    assert [event.subject for event in world.run(0.1).of("placed")] == ["hut:1"]
    report = world.building("hut:1")
    assert (report.state, report.health, report.waiting) == ("rising", 20, "is still being built")
    assert world.stock["blue"]["wood"] == 40
    progress = []
    while (report := world.building("hut:1")).state == "rising":
        progress.append(report.progress)
        assert report.health == pytest.approx(20 + 180 * report.progress) and world.time < 9
        assert not (abs(spot(world, "b").real) < 2.3 and abs(spot(world, "b").imag) < 1.3)
        assert not (world.sites.stores or world.run(1 / 30).of("shot"))
    assert progress == sorted(progress) and len(set(progress)) > 3 and world.time > 5.5
    assert report.health == 200 and "hut:1" in world.sites.stores
    events = world.run(6)
    assert events.of("shot", "hut:1") and events.of("trained", "hut:1#0") and not events.of("problem")


def test_helpers_speed_it_up_and_queued_buildings_are_raised_in_turn():
    world = camp(unit("b", -4, 2))
    world.give(Build(("a", "b"), "hut", (0, 0), id="first"))
    world.give(Build(("a", "b"), "hut", (0, 6), queue=True))
    world.step()
    assert world.stock["blue"]["wood"] == 10
    first, second = world.run(13).of("built")
    assert (first.subject, second.subject) == ("first", "hut:1") and first.tick < 5 * 30


def test_the_query_and_the_order_say_why_it_does_not_fit():
    world = camp(
        dummy(20, 0),
        buildings=[building(y=10)],
        factories=[factory(), factory("log", "gather", -10, 0)],
        obstacles=[{"position": [0, -10], "size": [0.02, 9]}, {"position": [10.3, 10.1], "radius": 0.02}],
    )
    expected = {
        (0, 0): "",
        (-4, 0): "",
        (0, 7.5): "",
        (0, 7.6): "hall is in the way",
        (4, 0): "oak is in the way",
        (-10, 0): "log is in the way",
        (19, 0): "dummy is in the way",
        (0.4, -10): "the ground there is blocked",
        (10, 10): "the ground there is blocked",
        (39, 0): "the ground there is blocked",
    }
    assert {at: world.placement_refusal("blue", "hut", at) for at in expected} == expected
    assert not world.placement_refusal("blue", "hut", (4, 0), heading=1.57)
    for at in (0, 0), (1, 1), (0, 4), (0, -3):
        world.give(Build(("a",), "hut", at))
    lack = "Hut needs 30 wood, and team blue has 10"
    assert problems(world.run(0.1)) == ["Hut does not fit there: hut:1 is in the way", lack]
    assert list(world.buildings) == ["hall", "hut:1", "hut:2"] and world.build_options("blue")["hut"] == lack


def test_it_has_to_fit_on_its_floor():
    world = world_on(terrain_of(*bridge()), walker("a", (-20, 0, 0)))
    assert not world.placement_refusal("blue", "watchtower", (0, 0, 3))
    assert not world.placement_refusal("blue", "watchtower", (0, 1.8, 0))
    assert world.placement_refusal("blue", "watchtower", (0, 1.8, 3))


def test_builders_who_stand_on_the_spot_walk_off_it_before_they_work():
    world = camp(unit("b", -2.8, 0.3))
    world.give(Build(("a", "b"), "hut", (-4, 0)))
    world.run_until(lambda: not world.is_walkable([-4, 0])[0], 2)
    assert not world.run_until(lambda: world.building("hut:1").state == "standing", 6).of("problem")


def test_nobody_is_left_under_it_or_shut_in_behind_it():
    sides = [([4, 1.5], [8, 1]), ([4, -1.5], [8, 1]), ([8, 0], [1, 4])]
    world = camp(
        unit("under", 2, 0), unit("behind", 6, 0), obstacles=[{"position": p, "size": s} for p, s in sides]
    )
    world.give(Build(("a",), "hut", (2, 0)))
    world.run_until(lambda: world.buildings and world.building("hut:1").state == "standing", 30)
    world.give(Move(("under", "behind"), (-9, 0)))
    assert not problems(world.run(8))
    assert max(abs(spot(world, name) + 9) for name in ("under", "behind")) < 2


@pytest.mark.parametrize(
    ("ending", "wood"), [(Target(("foe",), "h"), 40), (Edit(LevelEdit(remove=("h",))), 70)]
)
def test_a_rising_building_can_be_destroyed_or_removed(ending, wood):
    world = camp(unit("foe", 4, 0, team="red", damage=90, stance="passive"))
    world.give(Build(("a",), "hut", (0, 0), id="h"))
    world.give(Stop(("foe",)))
    world.run(1.5)
    world.give(ending)
    events = world.run(8)
    assert not events.of("built") and not events.of("problem") and not world.sites.factories
    world.give(Edit(LevelEdit(remove=("a",))))  # it may have come onto the site, to fight
    world.step()
    assert world.stock["blue"]["wood"] == wood and not world.placement_refusal("red", "hut", (0, 0.1), 1.57)


def test_builders_do_not_go_on_to_an_enemy_site():
    world = camp(unit("foe", 9, 6, team="red", stance="passive"), hut={"cost": {}, "build_time": 2})
    for order in Build(("foe",), "hut", (0, 5), id="theirs"), Stop(("foe",)), Build(("a",), "hut", (0, 0)):
        world.give(order)
    world.run(7)
    assert (world.building("hut:1").progress, world.building("theirs").progress) == (1, 0)


def test_it_takes_a_builder_and_the_research():
    world = camp(
        unit("s", 9, 9, type="soldier"), research={"roofs": {"time": 1, "unlocks_buildings": ["hut"]}}
    )
    for order in Build(("s",), "hut", (0, 0)), Build(("a",), "hut", (0, 0)), Research("roofs"):
        world.give(order)
    assert problems(world.run(2)) == ["Build is not among its type's jobs", "Hut needs the research Roofs"]
    assert world.build_options("blue")["hut"] == "" and not world.buildings
