"""What a developer passes in: systems, effects, conditions and steering models, and sweeps with them.

The examples in docs/extending.md show each at work. These tests are of the edges.
"""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from rts_addon.core import (
    Building,
    Edit,
    Effect,
    Factory,
    InstantKind,
    LevelEdit,
    Move,
    Obstacle,
    Patrol,
    Problem,
    Spawn,
    StatusKind,
    SteeringModel,
    Store,
    Unit,
    UnitType,
    Use,
    World,
    build_world,
    load_scenario,
    parse_scenario,
    save_scenario,
    sweep,
    sweeps,
)
from rts_addon.core.timeline import Timeline
from tests.core.scenes import scenario, unit

ADA = Unit("ada", (0, 0))
HASTE = StatusKind(intent="help", strength="factor", scales="speed", factor=(1, 3, 2))


class Straight(SteeringModel):
    def velocity(self):
        return self.agents.desired


class Commander:
    """A system with state, which gives each sort of order that brings something new."""

    def __init__(self):
        self.calls = 0

    def __call__(self, world):
        self.calls += 1
        if self.calls == 7:
            world.give(Spawn("giant", (5, 5), id="help", team="green", count=2))
            world.give(
                Edit(LevelEdit(units=(Unit("late", (-5, 0)),), obstacles=(Obstacle((3, 0), 1, id="rock"),)))
            )
        if self.calls % 10 == 0:
            world.give(Move(world.ids, world.positions[-1] + 3))


def broken(*_arguments):
    raise KeyError("oops")


def steered(velocity):
    model = type("Model", (SteeringModel,), {"velocity": velocity})
    orders = [Move(("ada",), (30, 0))]
    return build_world(ADA, steering_models={"mine": model}, movement={"steering": "mine"}, orders=orders)


def hit_with(kind):
    pieces = Unit("ada", (0, 0), "odd"), Unit("foe", (1, 0), team="red", damage=0)
    return build_world(
        *pieces, unit_types={"odd": UnitType(effects=(Effect("mine"),))}, effects={"mine": kind}
    )


def waiting_for(condition):
    return build_world(ADA, triggers={"t": {"when": [{"condition": "mine"}]}}, conditions={"mine": condition})


def test_systems_are_called_in_order_once_a_tick_and_see_its_events():
    calls = []
    systems = [lambda world, n=n: calls.append((n, world.tick, len(world.events))) for n in range(2)]
    world = World(parse_scenario(scenario(unit("ada"), triggers={"t": {}})), systems=systems)
    world.run(2 / 30)
    assert calls == [(0, 1, 1), (1, 1, 1), (0, 2, 0), (1, 2, 0)]


def test_a_play_with_spawns_and_edits_saves_and_replays_without_its_system(tmp_path):
    world = build_world(ADA, orders=[Move(("ada",), (0, 9), time=1 / 3)], systems=[Commander()])
    world.run(2)
    save_scenario(world.as_scenario(), tmp_path / "play.json")
    replay = World(load_scenario(tmp_path / "play.json"))
    replay.run(replay.scenario.duration)
    assert replay.ids == ("ada", "help#0", "help#1", "late")
    assert replay.state_hash() == world.state_hash()


def test_a_point_that_the_world_returns_is_taken_wherever_a_point_is():
    world = build_world(Unit("ada", (1, 2), "drone"), Factory("oak", "chop_wood", (9, 0)))
    path = world.find_path((0, 0, 0), (5, 5))
    points = (
        world.positions[0],
        world.unit("ada").position,
        world.factories["oak"].position,
        path[-1],
        path[0, :2],
    )
    for point in points:
        world.give(Spawn("soldier", point))
        world.give(Use(("ada",), "teleport", at=point))
        assert world.give(Move(np.array(world.ids), point)).move == tuple(point)
        assert world.give(Patrol(world.ids, [point, point])).patrol == (tuple(point),) * 2
        assert world.height_at(point).shape == world.is_walkable(point).shape == (1,)
        assert world.on_ground(point)[0, :2].tolist() == list(point[:2])
        assert world.find_path(point, point).shape[1] == len(point)
        pieces = (
            Unit("a", point, route=path),
            Store("b", point),
            Obstacle(point, 1),
            Factory("c", "mine", point),
        )
        assert build_world(*pieces).scenario.units[0].position == tuple(point)
        assert parse_scenario(scenario({"id": "a", "position": point})).units[0].position == tuple(point)
    assert len(world.give(Patrol(("ada",), path)).patrol) == len(path)
    assert world.plan_slots(Move(("ada",), path[-1])).shape == (1, 3)


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (lambda: build_world(ADA, systems=[broken]), "system broken: raised KeyError at test_extending.py"),
        (
            lambda: build_world(ADA, systems=[lambda w: w.give(Move(("bo",), (0, 0)))]),
            "<lambda>.*no unit 'bo'",
        ),
        (lambda: build_world(ADA, systems=[lambda world: world.step()]), "<lambda>.*within a step"),
        (lambda: waiting_for(broken), "condition mine of trigger t: raised KeyError"),
        (lambda: waiting_for(lambda world: np.ones(2)), "condition mine of trigger t: raised ValueError"),
        (lambda: hit_with(InstantKind(intent="harm", apply=broken)), "effect mine: raised KeyError"),
        (lambda: hit_with(StatusKind(intent="harm", pulse=broken)), "effect mine: raised KeyError"),
        (
            lambda: hit_with(InstantKind(intent="harm", apply=lambda do, a, _, b: do.damage(a, np.nan, b))),
            "effect mine: .*not nan",
        ),
        (lambda: steered(broken), "steering model mine: raised KeyError"),
        (lambda: steered(lambda self: self.agents.radius), "steering model mine: .* shape"),
        (lambda: steered(lambda self: self.agents.desired * np.nan), "steering model mine: .*NaN"),
        (lambda: build_world(ADA, systems=broken), "systems: expected a list of functions"),
        (lambda: build_world(effects={"stun": HASTE}), "effects.stun: the game needs this name"),
        (lambda: build_world(effects={"mine": broken}), "effects.mine: expected an InstantKind"),
        (lambda: build_world(steering_models={"mine": broken}), "expected a subclass of SteeringModel"),
        (lambda: save_scenario(build_world(), "unwritten.json"), "as_scenario"),
        (lambda: sweep(build_world(ADA).scenario, {"seed": 3}), "seed: expected a list"),
        (lambda: sweep(build_world(duration=0).scenario, measure=broken), "measure broken: raised KeyError"),
    ],
)
def test_a_slip_in_own_code_is_named(world, words):
    with pytest.raises(Problem, match=words):
        world().run(3)


def test_a_steering_model_cannot_throw_a_unit_across_the_map():
    world = steered(lambda self: self.agents.desired * 1000)
    world.run(1)
    assert 3 < world.positions[0, 0] <= 6.01


def test_own_models_and_statuses_reach_units_that_come_later():
    world = World(parse_scenario(USES_OWN | {"triggers": {}}, **OWN))
    world.give(Spawn("runner", (0, 20), count=20))
    world.give(Use(("runner#19",), "dash"))
    world.run(0.5)
    world.give(Move(("runner#19",), (0, 38)))
    world.run(0.5)
    assert "haste" in world.inspect("runner#19").status and world.unit("runner#19").position[1] > 22


OWN = {
    "effects": {"haste": HASTE},
    "conditions": {"far": lambda world, x: world.positions[0, 0] > x},
    "steering_models": {"straight": Straight},
}
USES_OWN = scenario(
    unit("ada", type="runner"),
    duration=3,
    unit_types={"runner": {"abilities": ["dash"]}},
    abilities={"dash": {"target": "self", "effects": [{"kind": "Haste", "seconds": 9}]}},
    movement={"steering": "straight"},
    orders=[{"units": ["ada"], "ability": "dash"}, {"time": 0.5, "units": ["ada"], "move": [30, 0]}],
    triggers={"goal": {"when": [{"condition": "far", "arguments": {"x": 9}}], "then": [{"winner": "blue"}]}},
)


@pytest.mark.parametrize("missing", OWN)
def test_a_file_holds_only_names_and_needs_the_code_passed_in_again(missing, tmp_path):
    save_scenario(parse_scenario(USES_OWN, **OWN), tmp_path / "own.json")
    assert load_scenario(tmp_path / "own.json", **OWN).abilities["dash"].effects[0].factor == 2
    with pytest.raises(Problem, match=f"passed in from Python, as {missing}="):
        load_scenario(tmp_path / "own.json", **OWN | {missing: None})


def test_own_code_seeks_and_is_swept():
    timeline = Timeline(own := parse_scenario(USES_OWN, **OWN))
    timeline.seek(80)
    end = timeline.world.state_hash(), timeline.world.winner
    timeline.seek(40)
    timeline.seek(80)
    assert (timeline.world.state_hash(), "blue") == end
    slow, quick = sweep(own, {"abilities.dash.effects.0.factor": np.array([1, 3])})
    assert (slow.winner, slow.seconds) == (None, 3)
    assert quick.winner == "blue" and quick.decided == quick.seconds < 2


def test_without_a_trigger_the_winner_is_who_outlives_its_enemies():
    others = [
        Unit(f"{team}{x}", (x, 30), team=team) for team, x in (("green", 0), ("green", 2), ("deer", 20))
    ]
    foe = Unit("foe", (1, 0), team="red", damage=0)
    world = build_world(ADA, foe, *others, alliances=[["blue", "green"]], neutral=["deer"], duration=1.5)
    assert [run.winner for run in sweep(world.scenario, {"units.foe.health": [1, 999]})] == ["green", None]
    held = build_world(ADA, Building("keep", (30, 30), team="red"), duration=0)
    assert sweep(held.scenario)[0].winner is None


def test_a_sweep_may_vary_a_type_that_only_a_system_spawns():
    arguments = build_world(ADA, duration=0.3).scenario, {"unit_types.giant.health": [7, 9]}
    runs = sweep(*arguments, systems=[Commander()], measure=lambda world: world.unit("help#0").health)
    assert [run.measured for run in runs] == [7, 9]
    with pytest.raises(Problem, match="nothing in the scenario uses 'giant'"):
        sweep(*arguments)


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_any_executor_gives_the_same_results_in_the_same_order(pool, monkeypatch):
    monkeypatch.setattr(sweeps, "MAX_TASKS", 3)
    arguments = build_world(ADA, duration=0.5).scenario, {"units.ada.speed": range(1, 3)}
    options = {"seeds": 2, "systems": [Commander()]}
    with pool(2) as executor:
        runs = sweep(*arguments, executor=executor, **options)
    assert runs == sweep(*arguments, **options)
    assert [(run.settings["units.ada.speed"], run.settings["seed"]) for run in runs] == [
        (1, 0),
        (1, 1),
        (2, 0),
        (2, 1),
    ]
    assert all(run.alive["green"] == 2 for run in runs) and len({run.state_hash for run in runs}) == 4
