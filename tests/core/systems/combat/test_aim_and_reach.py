"""How long bodies, turrets, flyers and boats fight."""

import math

import numpy as np
import pytest

from rts_addon.core import Target
from tests.core.movement.bodies import block, record
from tests.core.scenes import dummy, problems, spot, unit, world_of

GUN = {"range": 12, "turret_turn_rate": 1}


def first_shot(world):
    world.run_until(lambda: any(event.kind == "shot" for event in world.events), 10)
    return world.time


def test_horses_fight_nose_to_nose():
    side_on = {"type": "horse", "heading": math.pi / 2, "health": 1e4}
    world = world_of(unit("a", **side_on), unit("b", 6, team="red", **side_on))
    record(world, 5)
    assert 2.55 < abs(spot(world, "a") - spot(world, "b")) < 3.1 and (world.healths < 1e4).all()


def test_horses_surround_an_enemy_without_a_heap():
    world = world_of(*block("horse", 6, -6, 3, (3.2, 1.4)), dummy(0, radius=1, health=1e5))
    track = record(world, 8)
    assert track.overlap(world, [-1]) < 0.15 and (np.abs(track.point[-1, :6]) < 2.8).sum() >= 4


def test_a_long_body_is_struck_at_its_end():
    world = world_of(unit("a", -8), dummy(0, type="tank"))
    world.give(Target(("a",), "dummy"))
    assert world.run(4).of("health") and -3.7 < spot(world, "a").real < -3.2


@pytest.mark.parametrize("speed", [0, 3])
def test_a_shot_waits_for_the_turret_and_the_body_stays(speed):
    kinds = {"gun": GUN | {"speed": speed}}
    ahead, aside = (world_of(unit("a", type="gun"), dummy(*at), unit_types=kinds) for at in ((8, 0), (0, 8)))
    assert first_shot(aside) - first_shot(ahead) == pytest.approx(math.pi / 2, abs=0.2)
    assert aside.render_state().aim[0, 0] == pytest.approx(math.pi / 2) and aside.unit("a").heading == 0


def test_blows_do_not_interrupt_a_vehicle():
    world = world_of(unit("a", type="tank"), unit("b", 3.4, team="red", health=1e4))
    events = world.run_until(lambda: world.healths[0] < 790, 5)
    assert world.units.flinching_until[0] <= world.tick and events.of("shot")


def test_a_tower_without_a_turret_shoots_at_once_and_does_not_turn():
    world = world_of(unit("a", speed=0, range=12), dummy(-5, 5))
    assert first_shot(world) < 1.2 and world.unit("a").heading == 0


def test_a_turret_keeps_within_its_arc_and_the_hull_turns_for_the_rest():
    kinds = {"gun": GUN | {"turret_arc": 0.5, "locomotion": "tracks"}}
    world = world_of(unit("a", type="gun"), dummy(-5, 5), unit_types=kinds)
    first_shot(world)
    yaw = world.render_state().aim[0, 0]
    assert abs(yaw) <= 0.5 and world.unit("a").heading + yaw == pytest.approx(0.75 * math.pi, abs=0.1)


@pytest.mark.parametrize(
    ("limit", "enemy"), [({"turret_arc": 1}, dummy(-5)), ({"turret_elevation": 0.2}, dummy(3, type="bird"))]
)
def test_what_a_tower_cannot_aim_at_is_left_alone(limit, enemy):
    world = world_of(unit("a", type="gun"), enemy, unit_types={"gun": GUN | limit | {"speed": 0}})
    assert not world.run(2).of("shot")
    world.give(Target(("a",), "dummy"))
    assert problems(world.run(0.5)) == ["cannot aim at dummy"]


def test_melee_neither_reaches_nor_chases_a_flyer():
    world = world_of(unit("a", type="soldier", health=1e4), unit("b", 3, type="drone", team="red"))
    world.run(3)
    assert spot(world, "a") == 0 and world.healths[0] < 1e4
    world.give(Target(("a",), "b"))
    assert "flies" in problems(world.run(3))[0] and world.unit("b").health == 30


def test_a_flyer_that_is_shot_falls():
    world = world_of(unit("a", type="archer"), dummy(type="bird", speed=7))
    world.run_until(lambda: not world.units.alive[1], 10)
    world.run(1)
    assert world.unit("dummy").position[2] == 0


def test_a_flyer_without_a_range_dives_at_its_enemy():
    world = world_of(unit("a", type="bird", damage=5), dummy(health=1e4))
    assert world.run(4).of("health") and world.unit("a").position[2] == pytest.approx(2, abs=0.05)


def test_a_boat_and_the_shore_fight_each_other():
    terrain = {"bounds": [[-30, -30], [30, 30]], "water": [[[-25, -25], [0, -25], [0, 25], [-25, 25]]]}
    world = world_of(unit("a", -18, type="boat"), dummy(4, health=1e4), terrain=terrain)
    world.give(Target(("a",), "dummy"))
    assert world.run(6).of("health")
    kinds = {"crocodile": {"locomotion": "water"}}
    world = world_of(
        unit("a", -5, type="crocodile"), dummy(0.6, health=1e4), terrain=terrain, unit_types=kinds
    )
    world.give(Target(("a",), "dummy"))
    assert world.run(4).of("health") and spot(world, "a").real < 0
