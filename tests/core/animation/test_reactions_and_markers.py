"""Additive hit reactions, the stagger's and the corpse's time, and pose markers as events."""

import numpy as np
import pytest

from rts_addon.core import Move, Problem, Target
from rts_addon.core.systems.combat.health import PendingHit
from tests.core.animation.test_state_machines import CLIPS, DUMMY, body, rigged, shown
from tests.core.scenes import of_kind, run

ADDITIVE = {"hit": {"additive": True}}


def strike(world, damage=1):
    world.game.health.queue_hits([PendingHit(0, 0, damage)])
    return world.run(1 / 30)


def marked(state, **times):
    return {state: CLIPS[state] | {"markers": [{"name": name, "time": at} for name, at in times.items()]}}


@pytest.mark.parametrize("states", [{}, ADDITIVE])
@pytest.mark.parametrize(("keys", "ticks"), [({}, 30), ({"stagger": 0.2}, 6), ({"stagger": 0}, 0)])
def test_a_stagger_lasts_as_set_or_else_as_long_as_the_clip(states, keys, ticks):
    world = rigged(states=states, **keys)
    strike(world)
    assert sum(world.units.incapacitated(world.tick + later)[0] for later in range(60)) == ticks


def test_an_additive_hit_plays_to_its_end_over_a_unit_that_runs_on():
    world = rigged(states=ADDITIVE, stagger=0)
    world.give(Move(("a",), (30, 0)))
    run(world, 1)
    strike(world)
    run(world, 0.5)
    layers = world.render_state().layers
    assert body(world) == {"run": 1} and shown(layers.additive, layers.names) == {"hit": 1}
    assert layers.additive.progress[0, 0] == pytest.approx(0.5)
    assert world.animator_status(0).weights == {"hit": 1, "run": 1}
    run(world, 1)
    assert not world.render_state().layers.additive.weight.any()


def test_a_hit_without_stagger_interrupts_no_swing():
    world = rigged(DUMMY, states=ADDITIVE, stagger=0)
    world.give(Target(("a",), "foe"))
    run(world, 0.3)
    assert not strike(world).of("interrupted") and body(world) == {"attack": 1}


@pytest.mark.parametrize(("keys", "seconds"), [({}, 3), ({"corpse_time": 0}, 0), ({"corpse_time": 5}, 5)])
def test_a_corpse_lies_for_its_time_after_the_clip(keys, seconds):
    world = rigged(**keys)
    strike(world, 1000)
    run(world, 1 + seconds - 1 / 30)
    assert world.render_state().shown[0]
    world.step()
    assert not world.render_state().shown[0]


@pytest.mark.parametrize("speed", [1, 1.8, 3])
def test_each_footstep_is_one_event_even_in_a_mix_of_gaits(speed):
    world = rigged(clips=marked("walk", left=0, right=0.5) | marked("run", left=0.125, right=0.375))
    world.give(Move(("a",), (40, 0), speed=speed))
    run(world, 1)
    stride = 1 + 0.5 * body(world).get("run", 0)
    events = world.run(6).of("marker", "a")
    names = [event.detail for event in events]
    assert len(names) == pytest.approx(2 * 6 * speed / stride, abs=1)
    assert len(set(names[::2])) == len(set(names[1::2])) == 1 and names[0] != names[1]
    assert world.inspect("a").markers == tuple(events[:-5:-1])


def test_markers_at_either_end_of_a_stroke_are_passed_once_a_swing():
    world = rigged(DUMMY, clips=marked("attack", first=0, whoosh=0.5, last=1))
    world.give(Target(("a",), "foe"))
    events = run(world, 3.2)
    markers = of_kind(events, "marker")
    assert [event.detail for event in markers] == ["first", "whoosh", "last"] * 3 + ["first"]
    assert [event.tick for event in markers[1::3]] == [event.tick for event in of_kind(events, "health")]


def test_a_clip_that_plays_once_passes_its_marker_once():
    world = rigged(clips=marked("death", thud=0.7))
    strike(world, 1000)
    assert np.diff([world.tick, *(event.tick for event in world.run(5).of("marker"))]).tolist() == [21]


def test_a_marker_after_the_end_of_its_clip_is_refused():
    with pytest.raises(Problem, match=r"walk.markers\[0\].time: 'late' comes after"):
        rigged(clips=marked("walk", late=2))
