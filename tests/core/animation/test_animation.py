"""The built-in state machines, gaits and cross-fades."""

import numpy as np
import pytest

from rts_addon.core import Effect, Move, Stop, Target
from rts_addon.core.scenario.animation.states import STATE_INDEX, STATES, fallback_state
from tests.core.scenes import CAMP, factory, of_kind, run, run_until, unit, world_of

CLIPS = {state.name: {"length": 1} for state in STATES} | {
    "walk": {"length": 1, "speed": 1},
    "run": {"length": 0.5, "speed": 3},
}


def rigged(*others, clips=CLIPS, **more):
    return world_of(unit("a", type="rig"), *others, unit_types={"rig": {"clips": clips}}, **more)


def weights(world, lag=0):
    layers = world.render_state(lag).layers
    return np.bincount(layers.clip[0], layers.weight[0], len(STATES))


def test_a_state_without_a_clip_borrows_one():
    assert fallback_state("mine", {"attack", "idle"}) == "attack"
    assert fallback_state("run", {"walk"}) == "walk"
    assert fallback_state("walk", {"run"}) == "run"
    assert all(fallback_state(state.name, {"idle"}) == "idle" for state in STATES)
    assert all(fallback_state(state.name, ()) is None for state in STATES)


@pytest.mark.parametrize(("speed", "state", "cycles"), [(0.8, "walk", 0.8), (2.7, "run", 1.8)])
def test_the_gait_and_its_rate_follow_the_real_speed(speed, state, cycles):
    world = rigged()
    world.give(Move(("a",), (30, 0), speed=speed))
    run(world, 2)
    before = world.render_state().layers.progress[0, 0]
    run(world, 0.5)
    assert world.unit("a").state == state
    assert (world.render_state().layers.progress[0, 0] - before) % 1 == pytest.approx(cycles / 2, abs=0.01)


def test_a_stun_two_ticks_into_a_fade_starts_from_the_blended_pose():
    world = rigged(factories=[factory(x=1.3)], stores=[CAMP])
    world.give(Target(("a",), "oak"))
    run(world, 2 / 30)
    before = weights(world)
    assert 0 < before[STATE_INDEX["chop"]] < 0.5
    world.units.statuses.start(0, Effect("stun", seconds=20 / 30), 0, world.tick)
    world.step()
    after = weights(world)
    stunned = after[STATE_INDEX["stunned"]]
    assert 0 < stunned < 1
    assert weights(world, lag=1) == pytest.approx(before)
    after[STATE_INDEX["stunned"]] = 0
    assert after == pytest.approx(before * (1 - stunned))
    run(world, 1)
    assert weights(world)[STATE_INDEX["chop"]] == 1  # Main shows what is true by then


def test_weights_sum_to_one_however_often_fades_are_interrupted():
    chance, world = np.random.default_rng(1), rigged(unit("foe", 2, team="red", health=1e5, damage=1))
    for _ in range(300):
        world.give([Move(("a",), (-5, 0)), Stop(("a",)), Target(("a",), "foe")][chance.integers(3)])
        world.step()
        assert weights(world, chance.random()).sum() == pytest.approx(1)


@pytest.mark.parametrize("hit", [0, 0.1, 0.2])
def test_one_hit_a_swing_wherever_the_marker_is(hit):
    world = rigged(
        unit("foe", 1.3, team="red", damage=0, health=1e5), clips={"attack": {"length": 0.2, "hit": hit}}
    )
    world.give(Target(("a",), "foe"))
    ticks = [event.tick for event in of_kind(run(world, 3), "health")]
    assert len(ticks) >= 14 and set(np.diff(ticks)) == {6}


def test_the_blow_lands_on_the_clips_hit_frame():
    world = rigged(unit("foe", 3, team="red", damage=0), clips={"attack": {"length": 1, "hit": 0.7}})
    run_until(world, lambda: of_kind(world.events, "health"))
    assert world.render_state().layers.progress[0, 0] == pytest.approx(0.7)


def test_a_clip_of_no_length_plays():
    world = rigged(unit("foe", 3, team="red"), clips={state.name: {"length": 0} for state in STATES})
    run(world, 3)
    assert np.isfinite(world.render_state(0.5).layers.progress).all()


@pytest.mark.parametrize("first", [[Move(("a",), (9, 0)), Stop(("a",))], [Target(("a",), "foe")]])
def test_a_moving_unit_shows_its_gait_whatever_came_before_in_the_tick(first):
    world = rigged(unit("foe", 1.3, team="red", damage=0))
    for order in [*first, Move(("a",), (-20, 0))]:
        world.give(order)
    run(world, 1)
    assert world.unit("a").state == "run"


def test_a_corpse_holds_its_last_frame_and_then_goes():
    world = rigged(unit("foe", 1.3, team="red", damage=500))
    run_until(world, lambda: not world.alive["blue"])
    run(world, 2)
    assert world.render_state().shown[0] and world.render_state().layers.progress[0, 0] == 1
    run(world, 3)
    assert not world.render_state().shown[0]
