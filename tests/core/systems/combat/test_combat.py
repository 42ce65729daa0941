"""Attacks, hits, Action Skills and death."""

import numpy as np
import pytest

from rts_addon.core import Move, Target
from rts_addon.core.base.events import Event
from rts_addon.core.view.damage_numbers import LIFETIME, Numbers
from tests.core.scenes import dummy, of_kind, run, run_until, unit, world_of


def test_an_attack_goes_on_to_the_death_and_the_last_number_is_what_was_left():
    world = world_of(unit("a", vision=0), dummy(health=25))
    world.give(Target(("a",), "dummy"))
    events = run(world, 8)
    assert [event.amount for event in of_kind(events, "health")] == [-10, -10, -5]
    assert world.alive == {"blue": 1, "red": 0}
    assert (world.unit("dummy").state, world.unit("a").state) == ("death", "idle")


def test_idle_units_attack_what_they_see_and_no_further():
    assert world_after(unit("a", vision=6), dummy()).unit("dummy").health < 100
    assert world_after(unit("a", vision=4), dummy()).unit("dummy").health == 100


def world_after(*units):
    world = world_of(*units)
    run(world, 4)
    return world


def test_a_marching_unit_passes_enemies_by():
    world = world_of(unit("a"), dummy(5, 2))
    world.give(Move(("a",), (30, 0)))
    assert not of_kind(run(world, 12), "health")


def test_a_target_on_a_friend_is_a_move():
    world = world_of(unit("a"), unit("b", 10))
    world.give(Target(("a",), "b"))
    assert not of_kind(run(world, 8), "health")
    assert world.unit("a").position[0] > 8


def test_a_hit_interrupts_the_swing_but_the_victim_gets_to_hit_back():
    clips = {"quick": {"clips": {"attack": {"length": 0.5, "hit": 0.3}}}}
    world = world_of(unit("quick", type="quick"), unit("slow", 1.3, team="red"), unit_types=clips)
    events = run_until(world, lambda: of_kind(world.events, "interrupted"))
    assert of_kind(events, "interrupted")[0].detail == "attack"
    assert world.unit(of_kind(events, "interrupted")[0].subject).state == "hit"
    run(world, 4)
    assert world.unit("quick").health < 100 > world.unit("slow").health


def test_equal_units_that_swing_together_fall_together():
    world = world_of(unit("a"), unit("b", 1.3, team="red", heading=3.14))
    world.give(Target(("a",), "b"))
    world.give(Target(("b",), "a"))
    run(world, 20)
    assert world.alive == {"blue": 0, "red": 0}


def test_a_skill_stuns_and_then_waits_for_its_cooldown():
    brute = {"brute": {"skills": [{"damage": 30, "stun": 1, "cooldown": 3}]}}
    world = world_of(unit("a", type="brute"), dummy(1.3, health=1000), unit_types=brute)
    run_until(world, lambda: world.unit("a").state == "skill")
    run_until(world, lambda: world.unit("dummy").state == "stunned")
    assert [event.amount for event in of_kind(run(world, 3), "health")] == [-10, -10]


def test_a_slower_enemy_is_chased_down():
    world = world_of(unit("a"), unit("b", 4, team="red", speed=1.5, damage=0, health=30))
    world.give(Move(("b",), (35, 20)))
    world.give(Target(("a",), "b"))
    run_until(world, lambda: not world.alive["red"], seconds=20)


def test_twelve_attackers_from_one_side_surround_their_target():
    names = tuple(f"a{n}" for n in range(12))
    attackers = [unit(name, -n // 4 * 1.3, n % 4 * 1.3 - 2) for n, name in enumerate(names)]
    world = world_of(*attackers, dummy(10, radius=1.6, health=1e6))
    world.give(Target(names, "dummy"))
    run(world, 15)
    offsets = np.array([world.unit(n).position[:2] for n in names if world.unit(n).state == "attack"]) - (
        10,
        0,
    )
    angles = np.sort(np.arctan2(offsets[:, 1], offsets[:, 0]))
    assert len(angles) >= 9
    assert np.diff(np.r_[angles, angles[0] + 2 * np.pi]).max() < np.radians(75)


def test_the_nearest_enemy_agrees_with_looking_at_everyone():
    chance = np.random.default_rng(0)
    world = world_of(
        *(
            unit(f"u{n}", *chance.uniform(-39, 39, 2).tolist(), team="abc"[n % 3], vision=n % 9)
            for n in range(300)
        )
    )
    units = world.units
    distance = np.linalg.norm(units.position[:, None] - units.position, axis=2)
    distance = np.maximum(distance - 0.5, 0)
    distance[(units.team[:, None] == units.team) | (distance >= units.vision[:, None])] = np.inf
    found = world.game.perception.nearest_enemies(np.arange(300))
    assert ((found == -1) == np.isinf(distance).all(axis=1)).all()
    assert (distance[np.arange(300), found] == distance.min(axis=1)).all()


def test_two_hits_in_one_tick_are_two_numbers_that_rise_fade_and_go():
    numbers = Numbers()
    numbers.step(
        30, [Event(30, "health", "a", -5), Event(30, "health", "a", -40), Event(30, "health", "b", 20)]
    )
    small, large, healed = numbers
    assert [(n.text, n.kind) for n in numbers] == [("5", "damage"), ("40", "damage"), ("+20", "healing")]
    assert small.lane != large.lane and healed.lane == 0
    assert small.size < large.size
    assert 0 == small.risen(1) < small.risen(1.5) < small.risen(2.2)
    assert 1 == small.opacity(1) > small.opacity(2.2) > 0
    numbers.step(31 + round(30 * LIFETIME), [])
    assert not list(numbers)


@pytest.mark.parametrize("body", [{}, {"radius": 0.55, "length": 3.4, "speed": 1.5}])
def test_two_that_charge_each_other_meet_head_on(body):
    pair = unit("a", type="own"), unit("b", 7, type="own", team="red", heading=np.pi)
    world = world_of(*pair, unit_types={"own": {"damage": 10, **body}})
    run(world, 5)
    assert (world.units.health < 100).all() and np.abs(world.units.position[:, 1]).max() < 0.05
