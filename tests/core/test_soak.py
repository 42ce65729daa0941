"""Random orders and edits, of every kind at once."""

import random

import numpy as np
import pytest

from rts_addon.core import Spawn
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.state.activity import Activity
from rts_addon.core.systems.spawning import row_pool
from tests.core.chaos import NAMES, TYPES, busy_world, random_order
from tests.core.scenes import of_kind, run


def assert_activities_match_the_systems(game):
    units = game.units
    assert set(units.activity.tolist()) <= set(Activity.__members__.values())  # never two at once
    assert not units.activity[~units.alive].any()
    assert np.flatnonzero(units.doing(Activity.WORK)).tolist() == sorted(game.job_system.jobs)
    assert np.flatnonzero(units.doing(Activity.ESCORT)).tolist() == sorted(game.escorts.group_of)
    assert all(units.activity[row] == Activity.CAST for row in game.casting.casts)
    assert units.fighting[units.doing(Activity.ATTACK)].all()
    assert game.crowd.travelling[units.doing(Activity.MOVE)].all()


def play(seed, orders=100):
    chance, world = random.Random(seed), busy_world()
    units = world.units
    for _ in range(orders):
        world.give(random_order(chance, world))
        before = units.position.copy()
        events = run(world, chance.choice([0, 1, 1, 20]) / 30)
        moment = world.render_state(chance.random())
        assert np.isfinite(moment.position).all() and np.isfinite(moment.shots.progress).all()
        assert (
            of_kind(events, "ability") or np.hypot(*(units.position - before).T).max() < 12
        )  # none is thrown
        assert all(site.amount >= 0 and site.cut >= 0 for site in world.sites.factories.values())
        assert ((units.health > 0) == units.alive).all() and (units.health <= units.full_health).all()
        game = world.game
        duties = units.doing(Activity.WORK).astype(int) + units.fighting + units.doing(Activity.CAST)
        assert (duties <= units.alive).all() and (duties[units.stroking | game.approach.walking] == 1).all()
        assert_activities_match_the_systems(game)
        assert world.inspect(chance.choice(NAMES)).doing and world.abilities(NAMES) is not None
    return world.state_hash()


@pytest.mark.parametrize("seed", range(4))
def test_the_world_stays_sound(seed):
    play(seed)


def test_the_same_orders_give_the_same_play():
    assert play(9, orders=50) == play(9, orders=50) != play(10, orders=50)


def test_the_world_stays_sound_while_rows_change_hands(monkeypatch):
    monkeypatch.setattr(row_pool, "KEPT_TICKS", 0)
    chance, world, spawned = random.Random(0), busy_world(), []
    pick, units, teams = chance.choice, world.units, ("red", "blue", "green")
    for turn in range(80):
        if turn % 3 == 0:
            world.give(Spawn(pick(TYPES), (pick([-6, 0, 30]), 3), f"w{turn}", pick(teams), 3))
            spawned += [f"w{turn}#{n}" for n in range(3)]
        elif turn % 3 == 1:
            world.give(Edit(LevelEdit(remove=tuple(chance.sample(spawned[-12:], 3) + spawned[:-12]))))
        elif turn % 4 == 0:
            world.give(Edit(LevelEdit(alliances=(chance.sample(teams, 2),), neutral=(pick(teams),))))
        world.give(random_order(chance, world, (*NAMES[:6], *spawned[-14:])))
        run(world, pick([1, 1, 12]) / 30)
        assert np.isfinite(world.render_state(chance.random()).position).all()
        assert ((units.health > 0) == units.alive).all()
        assert_activities_match_the_systems(world.game)
    assert len(units) <= len(NAMES) + 32 < len(NAMES) + len(spawned)
