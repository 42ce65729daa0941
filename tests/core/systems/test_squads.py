"""How groups fight: ranks of shooters, the unarmed, the leash, help, and fairness."""

import numpy as np
import pytest

from rts_addon.core import Move, Patrol, Target
from tests.core.scenes import dummy, of_kind, run, run_until, spot, squad, unit, world_of

LANE = [{"position": [-14, side * 2.9], "size": [32, 1]} for side in (-1, 1)]


@pytest.mark.parametrize("walls", [[], LANE])
def test_shooters_step_up_until_the_last_rank_fires(walls):
    names, archers = squad(15, -13, type="archer")
    world = world_of(*archers, dummy(0, health=1e6), obstacles=walls)
    world.give(Target(names, "dummy"))
    assert {event.subject for event in of_kind(run(world, 8), "shot")} == set(names)


def test_a_block_of_shooters_on_an_attack_move_fires_from_its_ranks():
    names = tuple(f"a{n}" for n in range(16))
    archers = [
        unit(name, -16 - n // 4 * 1.35, (n % 4 - 1.5) * 1.35, type="archer") for n, name in enumerate(names)
    ]
    world = world_of(*archers, *(dummy(0, y, f"d{y}", health=1e6) for y in (-1, 1)))
    world.give(Move(names, (9, 0), attack=True))
    assert {event.subject for event in of_kind(run(world, 7), "shot")} == set(names)
    ranks = world.units.point[:16].reshape(4, 4)
    assert (np.diff(ranks.real, axis=0) < -0.8).all() and np.ptp(ranks.imag, axis=0).max() < 0.5


@pytest.mark.parametrize("start", [-12, -19])
@pytest.mark.parametrize("by_target", [True, False])
def test_the_unarmed_stay_with_their_group_out_of_range_and_go_on_with_it(by_target, start):
    names, soldiers = squad(3, -15, type="soldier", health=500)
    turret = dummy(0, damage=5, range=9, health=150)
    world = world_of(*soldiers, unit("healer", start, 0.7, type="healer"), turret)
    everyone = (*names, "healer")
    world.give(Target(everyone, "dummy") if by_target else Move(everyone, (8, 0), attack=True))
    events = run_until(world, lambda: not world.alive["red"], seconds=20)
    assert "healer" not in {event.detail for event in of_kind(events, "shot")}
    assert 9 < abs(spot(world, "healer")) < 14
    run_until(world, lambda: world.game.dispatch.current.idle()[:4].all(), seconds=12)
    assert by_target or abs(spot(world, "healer") - 8) < 4


@pytest.mark.parametrize("by_target", [True, False])
def test_the_unarmed_keep_out_of_range_on_a_queued_order_too(by_target):
    names, archers = squad(3, -20, type="archer")
    world = world_of(*archers, unit("healer", -22, type="healer"), dummy(0, damage=5, range=5, health=1e4))
    everyone = (*names, "healer")
    world.give(Move(everyone, (-16, 0), attack=True))
    world.give(
        Target(everyone, "dummy", queue=True)
        if by_target
        else Move(everyone, (0, 0), attack=True, queue=True)
    )
    assert "healer" not in {event.detail for event in of_kind(run(world, 10), "shot")}
    assert 5 < abs(spot(world, "healer")) < 15


@pytest.mark.parametrize("steering", ["anticipate", "classic"])
def test_a_line_on_hold_is_not_shoved_by_enemies(steering):
    guards = [
        unit(f"g{n}", 0, 1.2 * n - 1.2, team="red", stance="hold", damage=0.1, health=1e4) for n in range(3)
    ]
    names, soldiers = squad(12, -3)
    world = world_of(*guards, *soldiers, obstacles=LANE, movement={"steering": steering})
    world.give(Move(names[:6], (9, 0), attack=True))
    world.give(Move(names[6:], (9, 0)))
    run(world, 5)
    assert np.abs(world.units.point[:3] - [-1.2j, 0, 1.2j]).max() < 0.01


@pytest.mark.parametrize("order", [Move(("a",), (20, 0), attack=True), Patrol(("a",), ((20, 0),))])
def test_a_chase_ends_at_the_leash_and_the_order_is_taken_up_again(order):
    world = world_of(unit("a", vision=5), unit("bait", 3, 3, team="red", damage=0))
    world.give(order)
    world.give(Move(("bait",), (3, 39)))
    run_until(world, lambda: spot(world, "a").imag > 7, seconds=5)
    run_until(world, lambda: spot(world, "a").imag > 13 or abs(spot(world, "a") - 20) < 1, seconds=10)
    assert spot(world, "a").imag < 1


@pytest.mark.parametrize("stance", ["aggressive", "defensive"])
def test_friends_nearby_help_against_a_shooter_that_none_of_them_sees(stance):
    names, soldiers = squad(6, type="soldier", stance=stance)
    archer = unit("bow", 9, team="red", type="archer", stance="hold", health=200)
    world = world_of(*soldiers, unit("far", -12, stance=stance), archer)
    events = run_until(world, lambda: not world.alive["red"], seconds=15)
    assert len({event.detail for event in of_kind(events, "health") if event.subject == "bow"}) >= 4
    assert spot(world, "far") == -12
    run(world, 6)
    assert (max(spot(world, name).real for name in names) < 1) == (stance == "defensive")


def test_a_unit_that_is_shot_leaves_the_unarmed_for_the_shooter():
    archer = unit("bow", -9, team="red", type="archer", stance="hold", health=20)
    world = world_of(unit("a"), dummy(1.3, health=1e4), archer)
    run_until(world, lambda: of_kind(world.events, "death"), seconds=12)
    assert world.unit("bow").health == 0


def skirmish(seed, order):
    """Return each unit's place and health after a mirror fight, with the units listed in this order."""
    cast = [
        unit(f"{team}{n}", side * (4 + 2 * (n // 4)), side * 1.5 * (n % 4 - 1.5), team=team, type=kind)
        for team, side in (("blue", -1), ("red", 1))
        for n, kind in enumerate(["soldier"] * 4 + ["archer"] * 2)
    ]
    world = world_of(*(cast[index] for index in order), seed=seed, jitter=0.25)
    sides = [("blue", 5), ("red", -5)]
    for team, x in sides if order[0] < 6 else sides[::-1]:
        world.give(Move(tuple(cast[n]["id"] for n in order if cast[n]["team"] == team), (x, 0), attack=True))
    run(world, 8)
    return np.array([(*world.unit(each["id"]).position, world.unit(each["id"]).health) for each in cast])


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_lists_decides_nothing(seed):
    listed = skirmish(seed, range(12))
    assert listed[:, 3].sum() < 900
    for order in range(11, -1, -1), np.random.default_rng(seed).permutation(12):
        assert skirmish(seed, order) == pytest.approx(listed, abs=1e-3)
