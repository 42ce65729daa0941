"""Random orders and edits, of every kind at once."""

import random

import numpy as np
import pytest

from rts_addon.core.state.activity import Activity
from tests.core.chaos import NAMES, busy_world, random_order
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
