"""Hundreds and thousands of units under one order."""

import numpy as np

from rts_addon.core import Move, Target
from tests.core.scenes import dummy, of_kind, problems, run, run_until, unit, world_of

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
    events += run_until(world, lambda: not world.game.dispatch.sweeps.sweeping.any(), seconds=60)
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
        layers = world.moment().layers
        assert {layers.names[clip] for clip in layers.clip[:, 0]} == {state}
        assert np.histogram(layers.progress[:, 0], 4, (0, 1))[0].min() > 30
        assert np.bincount(layers.variant[:, 0], minlength=2).min() > 70
        world.give(Move(names, (90, 0)))
