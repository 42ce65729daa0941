"""Machines that the user has changed, variants, masks, and the rehearsal that Audition plays."""

from itertools import groupby

import numpy as np
import pytest

from rts_addon.core import Effect, Move, Problem, Stop, Target
from rts_addon.core.animation.audition_driver import AuditionDriver
from rts_addon.core.base.schema import encode
from rts_addon.core.scenario.animation.states import STATES, TRANSITIONS
from tests.core.scenes import of_kind, run, unit, world_of

CLIPS = {state.name: {"length": 1} for state in STATES} | {
    "walk": {"length": 1, "speed": 1},
    "run": {"length": 0.5, "speed": 3, "phase": 0.25},
}
ROW = np.array([0])
DUMMY = unit("foe", 1.3, team="red", damage=0, health=1e5)


def rigged(*others, more=(), clips=None, **keys):
    kind = {"clips": CLIPS | (clips or {}), "transitions": [*encode(TRANSITIONS), *more], **keys}
    return world_of(unit("a", type="rig"), *others, unit_types={"rig": kind})


def spells(world, seconds):
    """Each state that shows, with its ticks."""
    states = []
    for _ in range(round(30 * seconds)):
        world.step()
        states.append(world.unit("a").state)
    return [(state, len(list(ticks))) for state, ticks in groupby(states)]


def shown(mix, names):
    found = {}
    for clip, weight in zip(mix.clip[0], mix.weight[0], strict=True):
        if weight:
            found[names[clip]] = found.get(names[clip], 0) + weight
    return found


def body(world):
    layers = world.render_state().layers
    return shown(layers, layers.names)


def test_a_state_of_the_users_own_takes_over_while_its_conditions_hold():
    limp = {"target": "limp", "when": ["moving", "wounded"], "unless": ["running"], "priority": 15}
    world = rigged(
        more=[limp], states={"limp": {"playback": "gait"}}, clips={"limp": {"length": 2, "speed": 0.5}}
    )
    world.give(Move(("a",), (30, 0), speed=1))
    assert spells(world, 1)[-1][0] == "walk"
    world.units.health[0] = 10
    run(world, 1)
    before = world.render_state().layers.progress[0, 0]
    assert spells(world, 0.5) == [("limp", 15)]
    assert (world.render_state().layers.progress[0, 0] - before) % 1 == pytest.approx(0.5, abs=0.01)
    world.give(Move(("a",), (30, 0), speed=3))
    assert spells(world, 1)[-1][0] == "run"


def test_exit_times_chain_states_and_a_higher_priority_cuts_in():
    more = [
        {"source": "idle", "target": "yawn", "exit_time": 2},
        {"source": "yawn", "target": "idle", "exit_time": 1},
    ]
    world = rigged(more=more, states={"yawn": {"playback": "once"}}, clips={"yawn": {"length": 0.5}})
    seen = spells(world, 8)[:-1]
    assert [ticks for state, ticks in seen if state == "yawn"][:2] == [15, 15]
    assert all(30 <= ticks <= 60 for state, ticks in seen if state == "idle")
    while world.unit("a").state != "yawn":
        world.step()
    world.give(Move(("a",), (30, 0), speed=1))
    assert spells(world, 0.3)[-1][0] == "walk"


def test_a_transition_between_two_states_replaces_the_one_from_any_state_and_does_not_trap_the_unit():
    world = rigged(
        more=[{"source": "walk", "target": "idle", "unless": ["moving"], "fade": 1, "priority": 99}]
    )
    world.give(Move(("a",), (30, 0), speed=1))
    run(world, 1)
    world.give(Stop(("a",)))
    ticks = spells(world, 0.8)[-1][1]
    assert body(world)["idle"] == pytest.approx(ticks / 30)
    world.give(Move(("a",), (30, 0), speed=1))
    assert spells(world, 0.5)[-1][0] == "walk"


def test_a_fade_that_cannot_be_interrupted_runs_out_but_an_urgent_state_still_covers_it():
    slow = {
        "source": "idle",
        "target": "walk",
        "when": ["moving"],
        "priority": 99,
        "fade": 1,
        "interruptible": False,
    }
    world = rigged(more=[slow])
    world.give(Move(("a",), (30, 0)))
    assert dict(spells(world, 2))["walk"] == 30
    world = rigged(more=[slow])
    world.give(Move(("a",), (30, 0)))
    run(world, 0.2)
    world.units.statuses.start(0, Effect("stun", seconds=9 / 30), 0, world.tick)
    assert spells(world, 1 / 30) == [("stunned", 1)]
    assert world.animator.reading(0, world.tick).active == ("walk", "stunned")


def test_an_urgent_state_can_lead_to_another_which_plays_out():
    more = [
        {"source": "stunned", "target": "get_up", "unless": ["stunned"]},
        {"source": "get_up", "exit_time": 1, "fade": 1},
    ]
    world = rigged(more=more, states={"get_up": {"machine": "status", "playback": "once", "length": 0.4}})
    world.units.statuses.start(0, Effect("stun", seconds=11 / 30), 0, world.tick)
    assert spells(world, 37 / 30) == [("stunned", 10), ("get_up", 12), ("idle", 15)]


def test_status_effects_win_over_action_skills_which_win_over_main():
    world = rigged(DUMMY, skills=[{"state": "whirl", "cooldown": 0}], clips={"skill": {"length": 2}})
    run(world, 1)
    assert world.animator.reading(0, world.tick).active == ("idle", "whirl") and body(world) == {"skill": 1}
    world.units.flinching_until[0] = world.tick + 5
    assert spells(world, 0.1)[-1][0] == "hit"


def test_a_name_that_the_type_has_no_state_for_plays_a_stand_in_under_its_own_name():
    world = rigged(clips={"chop": {"length": 0.5, "hit": 0.1}})
    world.animator.begin_stroke(ROW, "fish", 0)
    for tick in range(1, 10):
        world.animator.step(tick)
    layers = world.animator.layers(9)
    assert world.animator.state_name(0) == "fish" and shown(layers, layers.names) == {"chop": 1}
    assert (world.units.stroke_lands[0], world.units.stroke_ends[0]) == (3, 15)


def test_variants_are_drawn_by_weight_and_each_brings_its_own_length_and_hit():
    attack = {"length": 0.2, "hit": 0.1, "weight": 3, "variants": [{"length": 0.4, "hit": 0.3}]}
    world, hits = rigged(DUMMY, clips={"attack": attack}), []
    world.give(Target(("a",), "foe"))
    for _ in range(1500):
        world.step()
        if of_kind(world.events, "health"):
            layers = world.render_state().layers
            hits.append((layers.variant[0, 0], layers.progress[0, 0]))
    assert set(hits) == {(0, 0.5), (1, 0.75)}
    assert np.mean([variant for variant, _ in hits]) == pytest.approx(0.25, abs=0.08)


def test_a_loop_draws_its_variant_again_each_time_round():
    world, starts = rigged(clips={"idle": {"length": 0.5, "variants": [{"length": 0.3}]}}), set()
    last = world.render_state().layers.variant[0, 0]
    for _ in range(300):
        world.step()
        layers = world.render_state().layers
        if (variant := layers.variant[0, 0]) != last:
            starts.add((last := variant, bool(layers.progress[0, 0] < 0.12)))
    assert starts == {(0, True), (1, True)}


def test_walk_and_run_blend_in_phase_and_units_start_at_different_ones():
    world = rigged(*(unit(name, 0, 3 * y, type="rig") for y, name in enumerate("bcd", 1)))
    assert len(set(world.render_state().layers.progress[:, 0].round(2))) == 4
    world.give(Move(("a",), (30, 0), speed=1))
    run(world, 1)
    world.give(Move(("a",), (30, 0), speed=3))
    while world.unit("a").state != "run":
        world.step()
    layers = world.render_state().layers
    assert set(body(world)) == {"walk", "run"}
    assert (layers.progress[0, 0] - layers.progress[0, -1]) % 1 == pytest.approx(0.25)


@pytest.mark.parametrize(("speed", "legs"), [(1, "walk"), (3, "run")])
def test_a_unit_that_fires_on_the_move_shoots_over_its_gait(speed, legs):
    world = rigged(
        unit("foe", 6, 3, team="red", damage=0, health=1e5), range=12, vision=20, fires_on_the_move=True
    )
    world.give(Move(("a",), (15, 0), speed=speed))
    run(world, 1.5)
    layers = world.render_state().layers
    assert world.unit("a").state == "shoot"
    assert (body(world), shown(layers.upper, layers.names)) == ({legs: 1}, {"shoot": 1})
    world.give(Stop(("a",)))
    run(world, 1.5)
    assert body(world) == {"shoot": 1}


def test_a_hit_on_the_last_frame_lands_once_a_swing_through_a_long_fade():
    slow = {"source": "idle", "target": "attack", "when": ["asked"], "priority": 50, "fade": 1}
    world = rigged(DUMMY, more=[slow], clips={"attack": {"length": 0.25, "hit": 0.25}})
    assert set(np.diff([event.tick for event in of_kind(run(world, 3), "health")])) == {8}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"more": [{"target": "wlak"}]}, r"transitions\[21\].target: there is no state 'wlak'"),
        ({"more": [{"target": "walk", "when": ["hungry"]}]}, "there is no condition 'hungry'"),
        ({"more": [{"source": "walk", "target": "death"}]}, "from Main into Status Effects"),
        ({"more": [{"source": "walk"}]}, "Main machine has no exit"),
        ({"more": [{"source": "walk", "target": "walk"}]}, "another state"),
        ({"more": [{"target": "run", "when": ["dead"], "unless": ["dead"]}]}, "both required and ruled out"),
        ({"states": {"idle": {"machine": "status"}}}, "stays in its machine"),
        ({"states": {"fish": {"fallback": "angle"}}}, "fish.fallback: there is no state"),
        ({"clips": {"atack": {"length": 1}}}, "The nearest is 'attack'"),
    ],
)
def test_machines_that_cannot_work_are_refused_by_key(keys, said):
    with pytest.raises(Problem, match=said):
        rigged(**keys)


def test_without_any_transition_a_unit_idles():
    world = rigged(transitions=[])
    world.give(Move(("a",), (30, 0)))
    assert spells(world, 1) == [("idle", 30)]


def test_a_rehearsal_goes_back_to_what_an_urgent_state_covered_and_leaves_the_units_alone():
    world, states = rigged(), []
    rehearsal = AuditionDriver(world.units)
    for state in ("chop", "stunned", "run", "skill", "death", "idle"):
        rehearsal.try_state(state)
        for _ in range(70):
            rehearsal.advance()
            states.append(rehearsal.state_name(0))
    wanted = ["chop", "stunned", "chop", "run", "skill", "run", "death", "idle"]
    assert [state for state, _ in groupby(states)] == wanted
    assert not world.units.stroke_ends.any()
