"""Hundreds and thousands of units under one order."""

import tracemalloc

import numpy as np
import pytest

from rts_addon.core import Move, Target
from rts_addon.core.base.geometry2d import to_points
from rts_addon.core.movement.common.broad_phase import pairs_between
from rts_addon.core.movement.formations.slot_assignment import swap
from rts_addon.core.state.activity import Activity
from tests.core.scenes import CAMP, dummy, factory, of_kind, problems, run, run_until, unit, world_of

FIELD = {"bounds": [[-150, -150], [150, 150]]}


def block(ranks, files, front, prefix="u", **more):
    """Returns the names and the units. The ranks stand behind the front, away from x = 0."""
    places = [
        (front + np.sign(front) * 1.5 * r, 1.5 * (f - files / 2)) for r in range(ranks) for f in range(files)
    ]
    units = [unit(f"{prefix}{n}", float(x), y, **more) for n, (x, y) in enumerate(places)]
    return tuple(each["id"] for each in units), units


def battle(ranks, files, **more):
    blue, red = (
        block(ranks, files, -5, **more),
        block(ranks, files, 5, "r", team="red", heading=np.pi, **more),
    )
    world = world_of(*blue[1], *red[1], terrain=FIELD)
    world.give(Move(blue[0], (40, 0), attack=True))
    world.give(Move(red[0], (-40, 0), attack=True))
    return world


def test_the_ranks_behind_a_fight_stand_with_room_between_them():
    world = battle(20, 12, health=1000)
    run(world, 10)
    rear = np.flatnonzero(np.abs(world.units.point.real) > 12)
    assert len(rear) > 100
    assert np.mean([world.animator.state_name(row) == "idle" for row in rear]) > 0.8
    apart = np.abs(world.units.point[rear, None] - world.units.point[rear])
    assert np.median(np.sort(apart)[:, 1]) > 1.1


def test_the_reserves_come_up_until_the_battle_is_over_and_then_march_on():
    world = battle(14, 8, health=20)
    world.units.health[112:] = 10
    events = run_until(world, lambda: not world.alive["red"], seconds=60)
    events += run_until(world, lambda: not world.units.doing(Activity.ATTACK_MOVE).any(), seconds=60)
    assert not problems(events)
    assert np.abs(world.units.point[world.units.alive] - 40).max() < 14


def volley(seed):
    """The ticks of the first shots of a rank that is given one target."""
    names, archers = block(1, 24, -10, range=30, stance="passive")
    world = world_of(*archers, dummy(health=1e6), seed=seed)
    world.give(Target(names, "dummy"))
    return {event.subject: event.tick for event in reversed(of_kind(run(world, 2.5), "shot"))}


def test_a_rank_does_not_shoot_in_lockstep():
    ticks = volley(seed=1)
    assert len(ticks) == 24 and len(set(ticks.values())) > 10
    assert ticks == volley(seed=1) != volley(seed=2)


def test_an_army_idles_and_walks_out_of_step_and_in_all_its_variants():
    clips = {state: {"length": 1, "variants": [{"length": 1}]} for state in ("idle", "run")}
    names, soldiers = block(10, 20, -5, type="it")
    world = world_of(*soldiers, terrain=FIELD, unit_types={"it": {"clips": clips}})
    for state in ("idle", "run"):
        run(world, 1.5)
        layers = world.render_state().layers
        assert {layers.names[clip] for clip in layers.clip[:, 0]} == {state}
        assert np.histogram(layers.progress[:, 0], 4, (0, 1))[0].min() > 30
        assert np.bincount(layers.variant[:, 0], minlength=2).min() > 70
        world.give(Move(names, (90, 0)))


def test_a_host_at_one_tree_waits_in_line_and_lets_the_carriers_through():
    names, workers = block(16, 16, -2)
    world = world_of(
        *workers, terrain=FIELD, factories=[factory(amount=10_000)], stores=[CAMP | {"position": [-5, 18]}]
    )
    world.give(Target(names, "oak"))
    assert not problems(run(world, 30))
    assert world.stock["blue"]["wood"] >= 90
    assert np.mean([world.animator.state_name(row) == "idle" for row in range(256)]) > 0.6


def test_an_army_plans_its_work_over_a_few_ticks_and_nobody_is_left_out():
    names, workers = block(30, 30, -20)
    world = world_of(*workers, terrain=FIELD, factories=[factory()], stores=[CAMP])
    world.give(Target(names, "oak"))
    world.step()
    assert 0 < world.movement.travelling.sum() < 300
    run(world, 0.5)
    assert (world.units.velocity.any(axis=1)).all()


def test_of_many_single_orders_in_a_tick_each_units_last_holds():
    world = world_of(unit("a"), unit("b", 0, 5), factories=[factory()])
    for order in (
        Target(("a",), "oak"),
        Move(("a",), (-9, 0)),
        Move(("b",), (9, 5), facing=2),
        Move(("a",), (0, -6)),
    ):
        world.give(order)
    run(world, 6)
    assert world.units.point == pytest.approx([-6j, 9 + 5j]) and world.units.heading[1] == pytest.approx(2)
    assert not world.unit("a").job_vector


def test_some_hundred_orders_all_act_in_their_tick():
    names, workers = block(20, 20, -30)
    world = world_of(*workers, terrain=FIELD, factories=[factory()], stores=[CAMP])
    for name in names:
        world.give(Target((name,), "oak"))
    world.step()
    assert len(names) == 400 and not world.idle_units().any()


def test_a_host_on_one_route_follows_it_round_its_corner():
    _, walkers = block(6, 4, -2, route=[[-12, 0], [12, 0], [12, 60]])
    world = world_of(*walkers, terrain=FIELD)
    assert not problems(run(world, 20))
    assert np.abs(world.units.position[:, 0] - 12).max() < 4 and world.units.position[:, 1].min() > 5


@pytest.mark.parametrize("count", [5, 400])
def test_pairs_between_two_sets_are_those_that_trying_all_finds(count):
    random = np.random.default_rng(count)
    one, other = (to_points(random.uniform(-30, 30, (count, 2))) for _ in range(2))
    reach, other_reach = random.uniform(0.5, 9, count), random.choice([0.2, 1, 6], count)
    wanted = np.argwhere(np.abs(one[:, None] - other) < reach[:, None] + other_reach).tolist()
    assert wanted and sorted(np.transpose(pairs_between(one, reach, other, other_reach)).tolist()) == wanted


def test_slots_on_one_spot_are_not_all_paired_with_each_other():
    slots = np.append(np.zeros(3000), [10, 11]).astype(complex)
    position = np.append(np.arange(3000) * 1j, [21, 20])
    tracemalloc.start()
    chosen = swap(position, slots, np.ones(len(slots)), rounds=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert chosen[-2:].tolist() == [3001, 3000] and peak < 5e6
