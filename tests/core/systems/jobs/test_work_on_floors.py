"""Work, escorts and abilities on and under a bridge whose deck is 3 high."""

import numpy as np
import pytest

from rts_addon.core import Factory, Move, Store, Target, UnitType, Use
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.scenario.rules.abilities import Ability
from rts_addon.core.scenario.rules.effects import Effect
from tests.core.navigation.soups import box, bridge, quad, terrain_of, walker, world_on

BRIDGE = terrain_of(*bridge())
ABILITIES = {
    "blink": Ability(target="point", effects=(Effect("teleport"),)),
    "mend": Ability(target="friend", range=4, effects=(Effect("heal"),)),
    "blast": Ability(target="area", radius=5, affects="all", effects=(Effect("damage"),)),
}


def floor_of(world, name):
    return round(world.unit(name).position[2])


def with_mage(*others, terrain=BRIDGE):
    types = {"mage": UnitType(abilities=tuple(ABILITIES))}
    return world_on(
        terrain, walker("mage", (0, 0, 0), type="mage"), *others, unit_types=types, abilities=ABILITIES
    )


@pytest.mark.parametrize(("job", "z"), [("chop_wood", 3), ("gather", 3), ("chop_wood", 0)])
def test_a_worker_climbs_to_its_work_and_back_to_the_store(job, z):
    sites = {
        "factories": (Factory("it", job, (0, 1, z), amount=5),),
        "stores": (Store("s", (0, -1, 3 - z), 0.5),),
    }
    world = world_on(BRIDGE, walker("a", (1.2, 1, 3 - z)), **sites)
    world.give(Target(("a",), "it"))
    world.run_until(lambda: world.unit("a").load, 30)
    assert floor_of(world, "a") == z
    world.run_until(lambda: world.stock["blue"]["wood"], 30)
    assert floor_of(world, "a") == 3 - z


def test_the_nearest_tree_and_store_are_not_through_the_ceiling():
    places = {"first": (0, 0, 0), "above": (1, 0, 3), "beside": (0, 6, 0)}
    trees = tuple(Factory(name, "chop_wood", place, amount=5) for name, place in places.items())
    stores = Store("loft", (-2, 0, 3), 0.5), Store("yard", (-2, -7, 0), 0.5)
    world = world_on(BRIDGE, walker("a", (0, -2, 0)), factories=trees, stores=stores)
    world.give(Target(("a",), "first"))
    world.run_until(lambda: world.stock["blue"]["wood"] == 10, 25)
    assert world.sites.factories["above"].amount == 5 and floor_of(world, "a") == 0


def test_a_dropped_load_stays_on_its_floor():
    world = world_on(
        BRIDGE, walker("a", (0, 0, 0)), factories=(Factory("it", "gather", (0, 1, 0), amount=5),)
    )
    world.give(Target(("a",), "it"))
    world.run_until(lambda: world.unit("a").load, 5)
    world.give(Edit(LevelEdit(remove=("a",))))
    world.step()
    assert [chunk.z for chunk in world.sites.chunks.values()] == [0]


def test_units_touch_only_on_one_floor():
    world = world_on(BRIDGE, walker("a", (0, 0, 0)), walker("b", (1, 0, 0)), walker("c", (0, 0.5, 3)))
    assert world.game.approach.can_touch(np.array([0, 0]), np.array([1, 2])).tolist() == [True, False]


@pytest.mark.parametrize("job", ["follow", "caravan"])
def test_escorts_cross_the_bridge_with_their_leader(job):
    names = tuple("abcd")
    escorts = (walker(name, (-20 - n, n % 2, 0)) for n, name in enumerate(names))
    world = world_on(terrain_of(*bridge(3)), walker("chief", (-17, 0, 0), offers=(job,), speed=2), *escorts)
    world.give(Target(names, "chief"))
    world.give(Move(("chief",), (4, 0, 3)))
    world.run(18)
    assert [floor_of(world, name) for name in names] == [3] * 4


@pytest.mark.parametrize(("at", "floor"), [((3, 0, 3), 3), ((3, 0, 0), 0), ((3, 0), 0)])
def test_a_teleport_lands_on_the_floor_that_was_aimed_at(at, floor):
    world = with_mage()
    world.give(Use(("mage",), "blink", at=at))
    world.run(0.2)
    assert world.unit("mage").position == pytest.approx((3, 0, floor), abs=0.01)


def test_a_healer_goes_upstairs_to_its_patient():
    world = with_mage(walker("hurt", (0, 0, 3), health_share=0.5))
    world.give(Use(("mage",), "mend", on="hurt"))
    world.run_until(lambda: world.unit("hurt").health > 50, 20)
    assert floor_of(world, "mage") == 3


def test_a_ceiling_shelters_from_an_area_effect():
    world = with_mage(walker("below", (2, 0, 0)), walker("above", (2, 0, 3)))
    world.give(Use(("mage",), "blast", at=(2, 1, 0)))
    assert {event.subject for event in world.run(0.2).of("health")} == {"mage", "below"}


@pytest.mark.parametrize(
    ("over", "x"),
    [(box(4, 12, -5, 5, -2, 5), 3.55), (np.vstack([quad(4, 12, -5, 5, 5), box(4, 4.1, -5, 5, 0, 5)]), 6)],
)
def test_a_teleport_goes_under_a_roof_but_not_into_a_wall_that_is_sunk_into_a_slope(over, x):
    world = with_mage(terrain=terrain_of(quad(-20, 20, -20, 20, -2, 2), over))
    world.give(Use(("mage",), "blink", (6, 0, 0.6)))
    world.run_until(lambda: world.unit("mage").position[0] > 1, 3)
    assert world.unit("mage").position == pytest.approx((x, 0, x / 10), abs=0.05)
