"""The mix of walk and run, and the optional states for turning, backing and strafing."""

import numpy as np
import pytest

from rts_addon.core import Move, Problem
from rts_addon.core.animation.audition_driver import AuditionDriver
from rts_addon.core.base.clock import DT
from rts_addon.core.scenario.animation.states import OPTIONAL_STATES
from tests.core.animation.test_state_machines import CLIPS, DUMMY, body, rigged, spells
from tests.core.scenes import run, unit, world_of


def slide(world, velocity, ticks=20, turn_rate=0):
    """Move the unit by hand, with nothing but its animator running."""
    for _ in range(ticks):
        world.game.journal.next_tick()
        world.units.velocity[0] = velocity
        world.units.heading[0] += turn_rate * DT
        world.animator.step(world.tick)


def test_the_runs_share_grows_steadily_with_speed_and_the_stride_with_it():
    world, shares = rigged(), []
    for speed in np.linspace(1, 3, 21):
        slide(world, (speed, 0), 10)
        shares.append(body(world).get("run", 0))
        before = world.render_state().layers.progress[0, 0]
        slide(world, (speed, 0), 1)
        step = (world.render_state().layers.progress[0, 0] - before) % 1
        assert sum(body(world).values()) == pytest.approx(1)
        assert step * (1 + 0.5 * shares[-1]) == pytest.approx(speed * DT)  # strides of 1 and 1.5
    assert shares[0] == 0 and shares[-1] == 1
    assert np.diff(shares).min() >= 0 and np.diff(shares).max() < 0.1


@pytest.mark.parametrize(
    "keys", [{"blend_gaits": False}, {"more": [{"target": "walk", "when": ["wounded"], "priority": 25}]}]
)
def test_gaits_do_not_mix_when_that_is_off_or_more_than_speed_decides(keys):
    world = rigged(**keys)
    slide(world, (2.1, 0))
    assert body(world) == {"run": 1}


def test_a_mix_keeps_its_variants_from_walk_to_run():
    clips = {name: CLIPS[name] | {"variants": [CLIPS[name]] * 3} for name in ("walk", "run")}
    world, seen = rigged(clips=clips), set()
    for speed in np.linspace(1, 3, 40):
        slide(world, (speed, 0), 1)
        layers = world.render_state().layers[0]
        seen |= set(zip(layers.clip[layers.weight > 0], layers.variant[layers.weight > 0], strict=True))
    assert sorted(layers.names[clip] for clip, _ in seen) == ["idle", "run", "walk"]


MOTIONS = {
    "turn_left": ((0, 0), 2),
    "turn_right": ((0, 0), -2),
    "walk_back": ((-0.5, 0.1), 0),
    "strafe_left": ((0.1, 0.5), 0),
    "strafe_right": ((0, -0.5), 0),
}


@pytest.mark.parametrize("state", OPTIONAL_STATES)
def test_an_optional_state_shows_for_its_motion_only_if_it_has_a_clip(state):
    (velocity, turn_rate), clips = MOTIONS[state], {k: v for k, v in CLIPS.items() if k != state}
    bare, world = world_of(unit("a", type="rig"), unit_types={"rig": {"clips": clips}}), rigged()
    for each in (bare, world):
        slide(each, velocity, turn_rate=turn_rate)
    assert body(world) == {state: 1} and body(bare) == {"idle" if turn_rate else "walk": 1}
    with pytest.raises(Problem, match="has no action"):
        AuditionDriver(bare.units).try_state(state)


@pytest.mark.parametrize("name", ["Turn Left", "turn_left"])
def test_a_skill_state_of_the_users_that_is_named_like_an_optional_one_still_plays(name):
    kind = {
        "clips": {name: {"length": 2}},
        "states": {name: {"machine": "skills"}},
        "skills": [{"state": name, "cooldown": 1}],
    }
    world = world_of(unit("a", type="rig"), DUMMY, unit_types={"rig": kind})
    assert spells(world, 2) == [("attack", 30), (name, 30)]


def test_an_about_face_begins_with_a_turn_and_ends_up_where_it_would_without_one():
    world, bare = rigged(), world_of(unit("a"))
    for each in (world, bare):
        each.give(Move(("a",), (-20, 3)))
    states = [state for state, _ in spells(world, 2)]
    run(bare, 2)
    assert "turn_left" in states[:2] and "turn_right" not in states and states[-1] == "run"
    assert world.unit("a").position == bare.unit("a").position
