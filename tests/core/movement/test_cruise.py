"""A large crowd cruises on open ground, and steers again for whatever it might meet."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from rts_addon.core import Move, Obstacle, Stop, Unit, build_world
from rts_addon.core.movement import cruise
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.timeline import Timeline
from tests.core.movement.test_sleep import block, ids

ARMY, ALL = block("u", (-30, 0), 10, 1.6), ids("u", 100)
MARCH = Move(ALL, (30, 0))
ROCK = Obstacle((5, 1), 1.5, id="rock")


@pytest.fixture(autouse=True)
def small_groups_cruise(monkeypatch):
    monkeypatch.setattr(cruise, "FEWEST_CRUISERS", 20)
    monkeypatch.setattr(cruise, "LEAST_SHARE", 0.2)


def play(*pieces, orders=(), seconds=28, march=(MARCH,)):
    """Return the world, everybody's track [ticks, N, 2], and how many cruised in each tick."""
    world = build_world(*ARMY, *pieces, size=300, orders=[*march, *orders])
    track, cruising = [], []
    for _ in range(seconds * 30):
        world.step()
        track.append(world.units.position.copy())
        cruising.append(world.movement.cruising_count)
    return world, np.array(track), np.array(cruising)


def worst_overlap(world, track):
    nearest = min(KDTree(frame).query(frame, 2)[0][:, 1].min() for frame in track[::2])
    return 1 - nearest / (2 * world.units.radius[0])


def test_a_block_that_cruises_walks_as_one_that_is_steered(monkeypatch):
    world, track, cruising = play()
    monkeypatch.setattr(cruise, "FEWEST_CRUISERS", 1000)
    _, steered, never = play()
    assert (cruising == 100).sum() > 300 and not never.any()
    assert np.abs(track.mean(axis=1) - steered.mean(axis=1)).max() < 0.3
    assert KDTree(steered[-1]).query(track[-1])[0].max() < 0.01
    assert not world.movement.travelling.any()
    # The steps change by less than a twentieth from tick to tick, also where cruising begins and ends.
    change = np.linalg.norm(np.diff(track, 2, axis=0), axis=2)
    assert change[np.convolve(cruising, np.ones(5), "same")[2:] > 0].max() < 0.005


@pytest.mark.parametrize("later", [False, True], ids=["there from the start", "put down in front of it"])
def test_cruisers_go_round_a_rock_and_a_stranger(later):
    guard = Unit("guard", (5, -3), speed=0)
    edit = Edit(LevelEdit(obstacles=(ROCK,), units=(guard,)), time=8)
    world, track, cruising = (
        play(Unit("guard", (0, 90), speed=0), orders=[edit]) if later else play(guard, ROCK)
    )
    assert cruising[:240].max() == 100
    assert worst_overlap(world, track) < 0.12
    assert np.linalg.norm(track - ROCK.position, axis=2).min() > 1.5 + 0.95 * world.units.radius[0]
    assert np.linalg.norm(track[-1, :100] - (30, 0), axis=1).max() < 10


def test_two_blocks_that_meet_stop_cruising_in_time():
    others = block("v", (30, 0), 10, 1.6)
    world, track, cruising = play(*others, orders=[Move(ids("v", 100), (-30, 0))], seconds=14)
    assert cruising.max() == 200
    assert worst_overlap(world, track) < 0.2


@pytest.mark.parametrize(
    "order", [Stop(ALL, time=6), Move(ALL, (-40, 0), time=6), Move(ALL[:1], (-60, 0), time=6)]
)
def test_a_cruiser_obeys_at_once(order):
    _, track, cruising = play(orders=[order], seconds=7)
    assert cruising[175] == 100
    before, after = np.diff(track[:, 0, 0])[[175, 186]]
    assert after < before / 2


def test_units_with_goals_of_their_own_cruise_side_by_side_and_stop_on_them():
    goals = [(unit.position[0] + 25, unit.position[1] * 1.1) for unit in ARMY]
    world, track, cruising = play(
        seconds=11, march=[Move((name,), goal) for name, goal in zip(ALL, goals, strict=True)]
    )
    assert (cruising == 100).sum() > 100
    assert np.abs(track[-1] - goals).max() < 0.01 and worst_overlap(world, track) < 0


def test_a_seek_into_a_cruise_equals_the_play():
    world, _, cruising = play(ROCK, seconds=7)
    timeline = Timeline(world.as_scenario())
    for tick in (260, 170, 210):
        timeline.seek(tick)
    assert cruising[-1] and timeline.world.state_hash() == world.state_hash()
