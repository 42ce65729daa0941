"""Buildings as targets, towers and stores, and edits of them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rts_addon.core import Building, BuildingType, Factory, Move, Target, Train, UnitType, Use
from rts_addon.core.scenario.orders import Edit, LevelEdit
from tests.core.navigation.soups import bridge, terrain_of, walker, world_on
from tests.core.scenes import building, dummy, factory, refusal, spot, squad, unit, world_of

WALL = building("wall", size=[20, 2], heading=math.pi / 2, team="red", health=60)  # along y
L_SHAPE = [[[-4, -4], [4, -4], [4, -2], [-2, -2], [-2, 4], [-4, 4]]]


def is_open(world, *point):
    return world.is_walkable(np.array(point, float)).item()


@pytest.mark.parametrize("blocks_sight", [False, True])
@pytest.mark.parametrize(("kind", "nearest", "furthest"), [({}, 0.45, 0.9), ({"range": 6}, 4, 6)])
def test_reach_is_measured_to_the_turned_footprint(kind, nearest, furthest, blocks_sight):
    world = world_of(
        unit("a", 14, 7, **kind),
        buildings=[WALL],
        orders=[{"units": ["a"], "target": "wall"}],
        perception={"obstacles_block_sight": blocks_sight},
    )
    assert not is_open(world, 0, 9) and is_open(world, 2, 0)
    events = world.run_until(lambda: world.building("wall").state == "fallen", 30)
    assert nearest <= spot(world, "a").real - 1 <= furthest and abs(spot(world, "a").imag - 7) < 1.5
    assert [(event.subject, event.detail) for event in events.of("death")] == [("wall", "a")]
    assert world.alive == {"blue": 1, "red": 0} and world.ids == ("a",)
    assert is_open(world, 0, 9) and not events.of("problem")


def test_a_squad_lines_the_inside_of_a_concave_outline():
    names, units = squad(6, 3, 2)
    world = world_of(*units, buildings=[building("keep", outlines=L_SHAPE, team="red", health=1e4)])
    world.give(Target(names, "keep"))
    assert {event.detail for event in world.run(9).of("health", "keep")} == set(names)
    assert all(min(spot(world, name).real, spot(world, name).imag) < -1.05 for name in names)


def test_a_building_stands_on_one_floor_and_is_struck_from_it():
    hut = Building("hut", (0, 0), team="red", size=(1.5, 1.5), health=20)
    world = world_on(terrain_of(*bridge()), walker("a", (1.4, 0, 0)), buildings=(hut,))
    assert is_open(world, 0, 0, 0) and not is_open(world, 0, 0, 3)
    world.give(Target(("a",), "hut"))
    world.run_until(lambda: world.building("hut").health < 20, 30)
    assert world.unit("a").position[2] == pytest.approx(3, abs=0.1)


def test_an_attack_move_takes_units_first_and_turns_from_a_building_to_a_newcomer():
    world = world_of(
        unit("a", -6, 0),
        dummy(-6, 6, health=20),
        buildings=[building(team="red", health=150)],
        orders=[
            {"units": ["a"], "move": [12, 0], "attack": True},
            {"time": 9, "spawn": "worker", "id": "late", "team": "red", "at": [-7, 3]},
            {"time": 9.1, "units": ["late#0"], "stance": "passive"},
        ],
    )
    events = world.run(40)
    assert [event.subject for event in events.of("death")] == ["dummy", "late#0", "hall"]
    assert events.of("health", "hall")[0].tick < 9 * 30
    assert spot(world, "a") == pytest.approx(12, abs=1)


@pytest.mark.parametrize("blocks_sight", [False, True])
def test_a_tower_shoots_from_its_wall_at_its_own_pace_and_never_turns(blocks_sight):
    tower = building("tower", size=[12, 2], damage=10, range=5, cooldown=2)
    world = world_of(
        dummy(11, 0, "near", health=30),
        dummy(0, 7, "far"),
        buildings=[tower],
        perception={"obstacles_block_sight": blocks_sight},
    )
    events = world.run(12)
    assert {(event.subject, event.detail) for event in events.of("shot")} == {("tower", "near")}
    assert np.diff([event.tick for event in events.of("shot")]).tolist() == [60, 60]
    assert world.units.heading[world.units.row["tower"]] == 0 and world.unit("far").health == 100


def test_a_building_takes_damage_but_no_status_healing_or_upgrade():
    effects = [{"kind": "stun"}, {"kind": "damage", "amount": 30}, {"kind": "heal"}]
    world = world_of(
        unit("a", 5, 9, type="mage", damage=0),
        buildings=[WALL],
        unit_types={"mage": {"abilities": ["blast"]}},
        abilities={"blast": {"target": "area", "radius": 2, "effects": effects}},
        research={"plate": {"time": 0, "upgrades": [{"figure": "health", "factor": 2}]}},
        orders=[{"research": "plate", "team": "red"}],
    )
    world.give(Use(("a",), "blast", at=(2.5, 9)))
    assert not world.run(3).of("status")
    assert (world.building("wall").health, world.building("wall").full_health) == (30, 60)


def test_workers_repair_it_and_soldiers_do_not():
    world = world_of(
        unit("a", 9, 1, type="worker"),
        unit("b", 9, -1, type="soldier"),
        buildings=[building(health=100, health_share=0.5)],
    )
    world.give(Target(("a", "b"), "hall"))
    events = world.run(14)
    assert {event.detail for event in events.of("health")} == {"a"}
    assert world.building("hall").health == 100 and len(events.of("repaired", "hall")) == 1


def test_workers_find_another_store_when_theirs_falls():
    world = world_of(
        unit("a", 5, 0, damage=0),
        unit("ram", -8, 0, team="red", damage=500, stance="passive"),
        factories=[factory(x=9, amount=30)],
        buildings=[building(store=True), building("barn", 9, 12, store=True)],
        orders=[{"units": ["a"], "target": "oak"}],
    )
    world.run_until(lambda: world.stock["blue"]["wood"] == 15)
    assert 2.5 < spot(world, "a").real < 4
    world.run_until(lambda: world.unit("a").load)
    world.give(Target(("ram",), "hall"))
    assert not world.run_until(lambda: world.stock["blue"]["wood"] == 30).of("problem")
    assert world.building("hall").state == "fallen" and spot(world, "a").imag > 9


def test_edits_add_change_and_remove_a_building():
    def edit(**changes):
        world.give(Edit(LevelEdit(**changes)))
        return world.run(0.2)

    world = world_of(unit("a", -9, 0), stock={"blue": {"food": 5}})
    hut = Building("hut", (0, 0), "hut")
    kind = BuildingType(size=(2, 2), health=100, trains=("guard",))
    edit(buildings=(hut,), building_types={"hut": kind}, unit_types={"guard": UnitType(cost={"food": 5})})
    assert not is_open(world, 0, 0) and not world.sites.stores
    world.give(Train("guard", "hut"))
    edit(building_types={"hut": replace(kind, health=200, store=True)})
    assert world.building("hut").health == 200 and "hut" in world.sites.stores
    edit(buildings=(replace(hut, position=(6, 6), store=False),))
    assert is_open(world, 0, 0) and not is_open(world, 6, 6) and not world.sites.stores
    assert (world.building("hut").queue, world.stock["blue"]["food"]) == (("guard",), 0)
    assert not edit(remove=("hut",)).of("death")
    assert is_open(world, 6, 6) and not world.buildings and world.stock["blue"]["food"] == 5
    edit(buildings=(hut,))
    world.give(Move(("a",), (9, 0)))
    world.run(9)
    assert world.building("hut").health == 200 and spot(world, "a") == pytest.approx(9, abs=0.1)


def test_an_id_passes_from_a_job_factory_to_a_building_and_back():
    world = world_of(unit("a"), factories=[factory()])
    world.give(Edit(LevelEdit(buildings=(Building("oak", (6, 0), health_share=0.99),))))
    world.give(Target(("a",), "oak"))
    assert world.run(4).of("repaired")
    world.give(Edit(LevelEdit(remove=("oak",), factories=(Factory("oak", "mine", (6, 0)),))))
    world.give(Target(("a",), "oak"))
    assert world.run(4).of("cut")


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"trains": ["gaurd"]}, "buildings[0].trains"),
        ({"type": "baracks"}, "barracks"),
        ({"rally": "nowhere"}, "buildings[0].rally"),
        ({"rally": 3}, "buildings[0].rally"),
        ({"researches": ["axes"]}, "buildings[0].researches"),
        ({"outlines": L_SHAPE}, "both size and outlines"),
        ({"id": "a"}, "used twice"),
    ],
)
def test_a_faulty_building_is_refused(keys, fault):
    assert fault in refusal(unit("a"), buildings=[building() | keys])
