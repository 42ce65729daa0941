"""Many small orders in one tick."""

import pytest

from rts_addon.core import Move, Stop, Target
from rts_addon.core.game import Game
from rts_addon.core.state.activity import Activity
from tests.core.scenes import CAMP, dummy, factory, problems, unit, world_of
from tests.counting import lines_run

FIELD = {"bounds": [[-150, -150], [150, 150]]}


def four_of_each(count):
    """Returns a world, and an order for each of its units. The kinds of order alternate."""
    units, trees, orders = [], [], []
    for n in range(count):
        x, y = n % 20 * 12 - 120, n // 20 * 12 - 120
        units += [
            unit(f"{role}{n}", x + 2 * k, y) for k, role in enumerate(("axe", "sword", "scout", "spear"))
        ]
        units.append(dummy(x, y + 5, f"foe{n}"))
        trees.append(factory(f"oak{n}", x=x + 5, y=y + 5))
        orders += [
            Target((f"axe{n}",), f"oak{n}"),
            Target((f"sword{n}",), f"foe{n}"),
            Move((f"scout{n}",), (x, y - 3)),
            Move((f"spear{n}",), (x + 6, y - 3), attack=True),
            Stop((f"foe{n}",)),
        ]
    return world_of(*units, terrain=FIELD, factories=trees, stores=[CAMP]), orders


def test_all_orders_start_in_their_tick_however_many_they_are():
    world, orders = four_of_each(300)
    world.game.step(orders)
    activities = [Activity.WORK, Activity.ATTACK, Activity.MOVE, Activity.ATTACK_MOVE, Activity.IDLE]
    assert world.units.activity.reshape(-1, 5).tolist() == [activities] * 300
    assert [job.ordered.id for job in world.game.job_system.jobs.values()] == [f"oak{n}" for n in range(300)]
    assert (world.game.combat.enemy[1::5] == range(4, 1500, 5)).all()


def test_the_systems_are_called_as_often_for_many_orders_as_for_few():
    def lines_of_cancelling(count):
        world, orders = four_of_each(count)
        with lines_run() as lines:
            world.game.step(orders)
        return sum(number for name, number in lines.items() if ".current_orders.cancel" in name)

    assert lines_of_cancelling(40) == lines_of_cancelling(2) > 0


def test_two_units_that_are_told_together_to_follow_each_other_do_not_both():
    world = world_of(unit("a", 0, 0, offers=["follow"]), unit("b", 6, 0, offers=["follow"]))
    world.game.step([Target(("a",), "b"), Target(("b",), "a")])
    assert world.units.activity[1] == Activity.MOVE != world.units.activity[0]


@pytest.mark.parametrize(
    "release", [Stop(("b",)), Move(("b",), (9, 9)), Target(("b",), "oak"), Target(("b",), "rock")]
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_leader_may_follow_one_who_stops_following_it_in_that_tick(release, step):
    world = world_of(
        *(unit(name, 0, 3 * n, offers=["follow"]) for n, name in enumerate("abc")),
        factories=[factory(), factory("rock", "mine", y=9, amount=0)],
    )
    world.game.step([Target(("b",), "a")])
    world.game.step([Target(("c",), "oak"), *[release, Target(("a",), "b")][::step]])
    assert world.units.activity[0] == Activity.ESCORT != world.units.activity[1]


def test_a_batch_plays_as_its_orders_do_one_by_one(monkeypatch):
    def play():
        world = world_of(
            *(unit(f"u{n}", -4, 2 * n) for n in range(8)),
            unit("healer", -6, 0, damage=0),
            unit("guard", -6, 4, type="guard"),
            dummy(8, 8),
            factories=[factory(), factory("elm", y=-6), factory("vein", "mine", y=14)],
            stores=[CAMP],
            unit_types={"guard": {"jobs": []}},
        )
        for order in (
            Target(("u0", "u1"), "oak"),
            Target(("u2", "guard"), "elm"),  # one of them cannot
            Target(("u3",), "vein"),
            Target(("u4", "healer"), "dummy"),  # likewise
            Target(("u5",), "dummy"),
            Target(("u6",), "u0"),
            Move(("u7",), (9, 12), attack=True),
            Stop(("u1",)),
            Target(("guard",), "oak"),
        ):
            world.give(order)
        return problems(world.run(4)), world.state_hash()

    batched = play()
    monkeypatch.setattr(Game, "_execute_orders", lambda game, orders: list(map(game._execute, orders)))
    assert batched == play() and len(batched[0]) == 1
