"""Sight, shots, stances, attack-moves, patrols and Status Effects."""

import numpy as np
import pytest

from rts_addon.core import Move, Patrol, Stance, Stop, Target
from tests.core.scenes import dummy, of_kind, problems, refusal, run, run_until, spot, squad, unit, world_of

WALL = [{"position": [3, 0], "size": [0.5, 6]}]
BLOCKING = {"obstacles_block_sight": True}


def test_a_unit_knows_the_friends_and_enemies_within_its_vision_nearest_first():
    others = unit("far", 0, 7), unit("near", 0, -2), unit("gone", 0, 9), dummy(6), dummy(-20, name="unseen")
    seen = world_of(unit("a"), *others).inspect("a")
    assert (seen.friends, seen.enemies) == (("near", "far"), ("dummy",))


@pytest.mark.parametrize("ground", [{"obstacles": WALL}, {"terrain": {"grid": ["...#...."] * 4}}])
def test_obstacles_block_sight_only_when_asked_to(ground):
    cast = unit("a", 1, 1), dummy(6, 1)
    assert world_of(*cast, **ground).inspect("a").enemies == ("dummy",)
    world = world_of(*cast, **ground, perception=BLOCKING)
    run(world, 2)
    assert world.inspect("a").enemies == () and world.inspect("a").doing == "Idle"


def test_an_archer_sees_and_shoots_over_a_hole_in_the_ground():
    moat = {"bounds": [[-4, -4], [12, 4]], "heights": [[0, 0, 0, 0, None, 0, 0, 0, 0]] * 2}
    world = world_of(unit("a", type="archer"), dummy(8), terrain=moat, perception=BLOCKING)
    assert of_kind(run(world, 3), "health")


def test_the_enemy_in_sight_is_found_behind_many_nearer_ones_that_are_hidden():
    hidden = [dummy(4, y, name=f"h{y}") for y in range(-2, 3)]
    world = world_of(unit("a"), *hidden, dummy(-7), obstacles=WALL, perception=BLOCKING)
    run(world, 1)
    assert world.inspect("a").target == "dummy"


def test_an_archer_stops_at_its_range_and_the_damage_lands_when_the_arrow_does():
    bow = {"bow": {"range": 9, "projectile_speed": 6, "cooldown": 2.5}}
    world = world_of(unit("a", type="bow"), dummy(20), unit_types=bow)
    world.give(Target(("a",), "dummy"))
    run_until(world, lambda: of_kind(world.events, "shot"))
    assert 9 < 20 - spot(world, "a").real <= 9.5
    fired = world.tick
    run(world, 0.8)
    assert world.render_state().shots.progress == pytest.approx([0.5], abs=0.06)
    events = run(world, 6)
    assert of_kind(events, "health")[0].tick - fired == pytest.approx(9.5 / 6 * 30, abs=2)
    assert [event.tick - fired for event in of_kind(events, "shot")] == [75, 150]


def test_an_archer_walks_round_what_blocks_its_sight():
    world = world_of(unit("a", type="archer"), dummy(6), obstacles=WALL, perception=BLOCKING)
    world.give(Target(("a",), "dummy"))
    run_until(world, lambda: of_kind(world.events, "shot"), seconds=8)
    assert abs(spot(world, "a").imag) > 3


def test_an_enemy_that_cannot_be_reached_is_named_and_not_chased_for_ever():
    wall = [{"position": [3, 0], "size": [0.5, 90]}]
    world = world_of(unit("a"), unit("bow", -20, 3, type="archer"), dummy(6), obstacles=wall)
    world.give(Target(("a", "bow"), "dummy"))
    events = run(world, 10)
    assert problems(events) == ["cannot reach dummy"] and {e.detail for e in of_kind(events, "health")} == {
        "bow"
    }


def test_a_drone_fires_as_it_flies_past():
    world = world_of(unit("a", -12, type="drone"), dummy(0, 3))
    world.give(Move(("a",), (25, 0)))
    assert of_kind(run(world, 8), "shot")
    assert abs(spot(world, "a") - 25) < 0.1


def lured(stance):
    """How far it strays after an enemy that walks up and away, where it ends, and whether it strikes."""
    world = world_of(unit("a"), unit("bait", 12, team="red", damage=0, speed=2.9, health=1e4))
    world.give(Stance(("a",), stance))
    world.give(Move(("bait",), (1.3, 0)))
    events = run(world, 6)
    world.give(Move(("bait",), (38, 0)))
    furthest = 0
    for _ in range(40):
        run(world, 0.5)
        furthest = max(furthest, abs(spot(world, "a")))
    return furthest, abs(spot(world, "a")), bool(of_kind(events, "health"))


def test_stances():
    furthest, last, struck = lured("aggressive")
    assert 15 < furthest < 22 and last < 0.3 and struck
    furthest, last, struck = lured("defensive")
    assert 2 < furthest < 6 and last < 0.3 and struck
    assert lured("hold") == (0, 0, True)
    assert lured("passive") == (0, 0, False)


def test_a_passive_unit_does_not_hit_back_but_obeys_an_order_to_attack():
    world = world_of(unit("a", stance="passive", health=500), unit("b", 2, team="red"))
    run(world, 3)
    assert world.unit("b").health == 100
    world.give(Target(("a",), "b"))
    run(world, 3)
    assert world.unit("b").health < 100


def test_a_unit_that_is_shot_from_beyond_its_vision_goes_for_the_archer():
    world = world_of(unit("a", vision=3), unit("bow", 9, team="red", type="archer"))
    run_until(world, lambda: not world.alive["red"], seconds=20)


def test_an_attack_move_fights_on_the_way_and_then_goes_on():
    names, soldiers = squad(6, -15)
    world = world_of(*soldiers, dummy(0, 4, health=60), dummy(12, -5, name="second", health=60))
    world.give(Move(names, (30, 0), attack=True))
    world.give(Move(names, (30, 15), queue=True))
    run_until(world, lambda: all(abs(spot(world, name) - 30) < 4 for name in names), seconds=30)
    assert not world.alive["red"]
    run(world, 12)
    assert all(
        abs(spot(world, name) - (30 + 15j)) < 3 and world.inspect(name).doing == "Idle" for name in names
    )


def test_a_patrol_goes_round_its_points_and_fights_until_it_is_stopped():
    names, soldiers = squad(3, vision=4)
    world = world_of(*soldiers, dummy(14, 6, health=40))
    world.give(Patrol(names, ((12, 0),)))
    world.give(Patrol(names, ((12, 12),), queue=True))
    for corner in (12, 12 + 12j, 0, 12, 12 + 12j):
        run_until(world, lambda corner=corner: abs(world.units.point[:3].mean() - corner) < 1.5, seconds=14)
    assert not world.alive["red"]
    world.give(Stop(names))
    run(world, 2)
    assert not world.units.velocity.any()


def test_two_armies_fight_it_out_and_the_ranks_behind_wait_their_turn():
    blue, red = squad(30, -4, health=30), squad(24, 15, prefix="r", team="red", health=30)
    gate = [{"position": [0, side * 22.5], "size": [30, 40]} for side in (-1, 1)]
    world = world_of(*blue[1], *red[1], obstacles=gate)
    world.give(Move(blue[0], (20, 0), attack=True))
    world.give(Move(red[0], (-20, 0), attack=True))
    run_until(world, lambda: (world.game.approach.held_up | world.movement.in_reserve).sum() > 16, seconds=6)
    assert not problems(run_until(world, lambda: not all(world.alive.values()), seconds=150))


def struck_once(*effects):
    kind = {"it": {"damage": 1, "cooldown": 99, "effects": list(effects), "stance": "hold"}}
    world = world_of(unit("a", type="it"), dummy(1.3, speed=3), unit_types=kind)
    run_until(world, lambda: of_kind(world.events, "health"))
    return world


def test_a_slowed_unit_walks_slower_for_a_while():
    world = struck_once({"kind": "slow", "factor": 0.4, "seconds": 3})
    world.give(Move(("dummy",), (35, 0)))
    run(world, 2)
    assert world.inspect("dummy").status == {"slow": pytest.approx(1)}
    assert np.hypot(*world.units.velocity[1]) == pytest.approx(1.2)
    run(world, 2)
    assert np.hypot(*world.units.velocity[1]) == pytest.approx(3)


def test_damage_over_time_comes_once_a_second_and_can_kill():
    world = struck_once({"kind": "damage_over_time", "amount": 4, "seconds": 2.5})
    assert [event.amount for event in of_kind(run(world, 5), "health")] == [-4, -4, -2]
    world = struck_once({"kind": "damage_over_time", "amount": 60, "seconds": 5})
    assert [event.detail for event in of_kind(run(world, 5), "death")] == ["a"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_strong_short_effect_does_not_lend_its_strength_to_a_weak_long_one(step):
    burns = [{"kind": "damage_over_time", "amount": a, "seconds": s} for a, s in ((1, 4), (20, 1.5))]
    slows = [{"kind": "slow", "factor": f, "seconds": s} for f, s in ((0.8, 4), (0.2, 1.5))]
    world = struck_once(*(burns + slows)[::step])
    run(world, 1)
    assert (world.units.speed_factor[1], world.unit("dummy").health) == (0.2, 79)
    run(world, 1)
    assert world.units.speed_factor[1] == 0.8
    run(world, 3)
    assert (world.units.speed_factor[1], world.unit("dummy").health) == (1, 99 - 30 - 2.5)


def test_a_stunned_unit_stands_and_then_goes_on():
    world = struck_once({"kind": "stun", "seconds": 2})
    world.give(Move(("dummy",), (9, 0)))
    run(world, 1.9)
    assert spot(world, "dummy") == 1.3
    run(world, 4)
    assert abs(spot(world, "dummy") - 9) < 0.1


def test_each_of_a_types_skills_is_used_and_one_with_a_radius_strikes_the_enemies_round_its_victim():
    skills = [
        {"damage": 30, "cooldown": 3, "radius": 2, "stun": 0},
        {"damage": 7, "cooldown": 2, "state": "kick"},
    ]
    cast = (
        dummy(1.3, health=999),
        dummy(2.6, name="beside"),
        dummy(6, name="apart"),
        unit("pal", 1.3, 1.5, damage=0),
    )
    world = world_of(unit("a", type="it"), *cast, unit_types={"it": {"skills": skills}})
    hits = {(event.subject, event.amount) for event in of_kind(run(world, 6), "health")}
    assert hits == {("dummy", -10), ("dummy", -7), ("dummy", -30), ("beside", -30)}


def test_a_blow_cannot_teleport():
    assert "unit_types.it.effects[0]" in refusal(unit_types={"it": {"effects": [{"kind": "teleport"}]}})


@pytest.mark.parametrize(("own", "enemy"), [({"range": 15}, dummy(12)), ({}, dummy(10.6, radius=10))])
def test_a_unit_sees_what_it_can_reach(own, enemy):
    assert of_kind(run(world_of(unit("a", stance="hold", **own), enemy), 3), "health")


def test_a_defensive_unit_answers_an_archer_but_is_not_drawn_after_it():
    world = world_of(unit("a", stance="defensive"), unit("bow", 8, team="red", type="archer", speed=4))
    run_until(world, lambda: spot(world, "a").real > 2, seconds=4)
    world.give(Move(("bow",), (35, 0)))
    run_until(world, lambda: abs(spot(world, "a")) < 0.1, seconds=5)


def test_in_a_skirmish_nobody_stands_and_waits():
    names, soldiers = squad(8, -3)
    world = world_of(*soldiers, *(dummy(4, y, f"d{y}", health=1e4) for y in (-1, 0, 1)))
    world.give(Move(names, (9, 0), attack=True))
    run_until(world, lambda: all(world.unit(name).state == "attack" for name in names), seconds=9)


def test_an_attack_move_that_ends_just_beyond_its_leash_stays_at_its_goal():
    world = world_of(unit("a", vision=4), unit("hare", 3, team="red", damage=0, speed=3.2))
    world.give(Move(("hare",), (38, 0)))
    world.give(Move(("a",), (12, 2), attack=True))
    world.run(12)
    assert spot(world, "a") == pytest.approx(12 + 2j, abs=0.1)
