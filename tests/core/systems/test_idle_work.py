"""A system works when something has changed or is due, and not in every tick."""

from itertools import pairwise

import numpy as np
import pytest

from rts_addon.core import Move, Target
from rts_addon.core.state import perception
from tests.core.scenes import CAMP, dummy, factory, spot, squad, unit, world_of
from tests.counting import lines_run


def lines_of(world, ticks, *functions):
    with lines_run() as lines:
        for _ in range(ticks):
            world.step()
    return sum(count for name, count in lines.items() if name.endswith(functions))


@pytest.mark.parametrize("ticks", [30, 31, 32, 41])
def test_the_rate_of_attacks_is_exact_though_fighters_decide_in_every_third_tick(ticks):
    world = world_of(
        unit("a", type="it"), dummy(1.3, health=1e5), unit_types={"it": {"cooldown": ticks / 30}}
    )
    hits = [event.tick for event in world.run(9).of("health")]
    assert len(hits) > 5 and {after - before for before, after in pairwise(hits)} == {ticks}


@pytest.mark.parametrize("tick", range(3))
def test_an_order_to_attack_is_acted_on_in_its_tick(tick):
    world = world_of(unit("a", stance="passive"), dummy(9))
    world.run(tick / 30)
    world.give(Target(("a",), "dummy"))
    world.step()
    assert world.movement.travelling[0]


def test_a_fighter_that_waits_for_its_cooldown_decides_in_every_third_tick():
    world = world_of(unit("a", type="it"), dummy(1.3, health=1e5), unit_types={"it": {"cooldown": 9}})
    world.run(2)
    worked = [lines_of(world, 1, "engagement.step") > 0 for _ in range(30)]
    assert sum(worked) == 10


def test_the_animator_writes_no_fact_while_none_changes():
    world = world_of(unit("a"), unit("b", 0, 5))
    world.give(Move(("a",), (35, 0)))
    assert lines_of(world, 30, "condition_sensor._write")
    assert not lines_of(world, 60, "condition_sensor._write", "state_machines._decide", "layers.show")


def test_research_does_not_compile_the_animation_again():
    topics = {"boots": {"time": 0.1, "upgrades": [{"figure": "speed", "factor": 2}]}}
    world = world_of(unit("a"), research=topics, orders=[{"research": "boots", "team": "blue"}])
    speed = world.units.speed[0]
    assert not lines_of(world, 9, "timing._fill") and world.units.speed[0] == 2 * speed


def test_escorts_at_rest_are_left_alone_until_their_leader_goes_on():
    names, followers = squad(4, -3)
    world = world_of(unit("elder", type="elder"), *followers)
    world.give(Target(names, "elder"))
    world.run(4)
    assert not lines_of(world, 30, "escorts._update_group")
    world.give(Move(("elder",), (12, 0)))
    world.run(12)
    assert all(5 < spot(world, name).real < 12 for name in names)


def test_strokes_are_looked_for_only_in_the_ticks_in_which_one_lands_or_ends():
    world = world_of(unit("a", 4.5), factories=[factory()], stores=[CAMP])
    world.give(Target(("a",), "oak"))
    world.run_until(lambda: world.units.stroking[0])
    units, everyone, now = world.units, np.ones(1, bool), world.tick
    lands, ends = units.stroke_lands[0], units.stroke_ends[0]
    assert [tick for tick in range(now, now + 99) if len(units.strokes_landing(everyone, tick))] == [lands]
    units.end_strokes(everyone, ends - 1)
    assert units.stroking[0]
    units.end_strokes(everyone, ends)
    assert not units.stroking[0]


def test_measuring_all_pairs_finds_the_enemies_and_friends_that_the_spatial_hash_does(monkeypatch):
    places = np.random.default_rng(0).uniform(-30, 30, (40, 2)).tolist()
    teams = "blue", "red", "green", "yellow"
    units = [unit(f"u{n}", *place, team=teams[n % 4], vision=9) for n, place in enumerate(places)]
    world = world_of(*units, alliances=[["blue", "green"]], neutral=["yellow"])
    sight, rows = world.game.perception, np.arange(40)

    def nearest():
        return sight.nearest_enemies(rows).tolist(), sight.nearest_friends(rows, rows[::3]).tolist()

    by_all_pairs = nearest()
    monkeypatch.setattr(perception, "FEW_PAIRS", 0)
    assert nearest() == by_all_pairs and all(len(set(found)) > 5 for found in by_all_pairs)
