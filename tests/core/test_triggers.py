"""Triggers: when they fire, what they do, and what happens to one that is wrong."""

import json
from typing import get_args

import jsonschema
import pytest

from rts_addon.core import Edit, LevelEdit, Move, World, parse_scenario
from rts_addon.core.base.schema import encode
from rts_addon.core.scenario.json_schema import scenario_schema
from rts_addon.core.scenario.orders import ACTION_KINDS, CONDITION_KINDS
from rts_addon.core.scenario.triggers import CustomCondition, TriggerCondition
from rts_addon.core.systems.spawning import spawner
from rts_addon.core.systems.triggers.conditions import CONDITION_TESTS
from rts_addon.core.systems.triggers.names import trigger_problems
from rts_addon.core.timeline import Timeline
from tests.core.scenes import CAMP, dummy, factory, scenario, spot, unit, world_of

SAY = [{"message": "now"}]


def spawn(**more):
    return {"order": {"spawn": "soldier", "id": "wave", "team": "red", "at": [-30, 0]} | more}


def fired(events, name=None):
    return [event.tick for event in events.of("trigger", name)]


def problems(events):
    return [f"{event.subject}: {event.detail}" for event in events.of("problem")]


def test_every_kind_is_declared_and_keeps_the_number_that_files_store():
    conditions = "TIME ENTER STOCK COUNT DIES LOSSES"
    assert [(kind.number, kind.identifier) for kind in CONDITION_KINDS] == list(enumerate(conditions.split()))
    assert [(kind.number, kind.identifier) for kind in ACTION_KINDS] == list(
        enumerate(["ORDER", "OPEN", "MESSAGE", "WINNER"])
    )
    assert set(CONDITION_TESTS) == set(get_args(TriggerCondition)) - {CustomCondition}
    assert all(kind.fields for kind in (*CONDITION_KINDS, *ACTION_KINDS))


def test_a_time_comes_once_or_repeats_and_may_count_from_another_trigger():
    triggers = {
        "once": {"when": [{"time": 1}]},
        "thrice": {"when": [{"time": 0.5}], "every": 0.5, "times": 3},
        "always": {"when": [{"time": 1}], "every": 1},
        "later": {"when": [{"time": 0.2, "after": "Once"}]},
    }
    events = world_of(unit("ada"), triggers=triggers).run(3)
    assert [fired(events, name) for name in triggers] == [[30], [15, 30, 45], [30, 60, 90], [36]]


def test_a_timed_trigger_plays_as_the_same_timed_order():
    move = {"units": ["ada"], "move": [9, 3]}
    direct = world_of(unit("ada"), orders=[move | {"time": 0.5}])
    triggered = world_of(unit("ada"), triggers={"go": {"when": [{"time": 0.5}], "then": [{"order": move}]}})
    for world in (direct, triggered):
        world.run(1.5)
    assert direct.state_hash() == triggered.state_hash() and spot(direct, "ada").real > 1


def test_each_wave_gets_the_order_and_earlier_ones_keep_theirs():
    then = [spawn(count=2), {"order": {"move": [-30, 4]}}, {"order": {"stance": "hold"}}]
    world = world_of(unit("ada", 30, 0), triggers={"waves": {"every": 2, "times": 2, "then": then}})
    world.run(1)
    world.give(Move(("wave#0",), (-30, -20)))
    world.run(3)
    assert world.ids == ("ada", "wave#0", "wave#1", "wave#2", "wave#3")
    assert (world.positions[1:, 1] > 2).tolist() == [False, True, True, True]
    assert [world.inspect(name).stance for name in ("ada", "wave#3")] == ["aggressive", "hold"]


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        ({"team": "RED"}, "c"),
        ({"type": "Archer"}, "b#0 c"),
        ({"type": "archer", "team": "blue"}, "b#0"),
        ({"group": "B"}, "b#0 b#1"),
        ({"area": {"position": [1, 0], "radius": 3}}, "a b#0"),
        ({"area": {"position": [3, 0], "size": [20, 1], "angle": 1.5708}}, "b#0 b#1"),
        ({"idle": True}, "b#0 b#1 c"),
    ],
)
def test_a_filter_chooses_who_gets_an_order(wanted, chosen):
    units = (
        unit("a"),
        unit("b#0", 3, type="archer"),
        unit("b#1", 3, 8),
        unit("c", 35, type="archer", team="red"),
    )
    world = world_of(
        *units,
        orders=[{"units": ["a"], "move": [0, -9]}],
        triggers={"calm": {"then": [{"order": {"stance": "passive"}, "to": wanted}]}},
    )
    assert not world.run(0.1).of("problem")
    assert [name for name in world.ids if world.inspect(name).stance == "passive"] == chosen.split()
    assert world.select(**wanted) == tuple(chosen.split())


def test_an_area_with_a_z_covers_one_floor():
    corners = [[x, y, z] for z in (0, 4) for x, y in ((-9, -9), (9, -9), (9, 9), (-9, 9))]
    mesh = {"mesh": {"vertices": corners, "triangles": [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]}}
    world = world_of(
        {"id": "over", "position": [0, 0, 4]}, {"id": "under", "position": [0, 0, 0]}, terrain=mesh
    )
    found = [world.select(area={"position": place}) for place in ((0, 0), (0, 0, 3.5), (0, 0, 0))]
    assert found == [("over", "under"), ("over",), ("under",)]


def test_with_times_alone_it_fires_for_each_entry():
    when = [{"enter": {"position": [4, 0], "radius": 1}, "team": "blue"}]
    world = world_of(
        unit("ada", speed=8),
        orders=[{"units": ["ada"], "patrol": [[8, 0]]}],
        triggers={"bell": {"when": when, "times": 3}},
    )
    first, second, third = fired(world.run(7))
    assert second - first > 20 < third - second


def test_a_stock_is_reached_and_a_gate_opens_for_those_who_wait():
    world = world_of(
        unit("ada", -6, 2),
        unit("bo", 10, 0, speed=8),
        factories=[factory(x=-5, amount=5)],
        stores=[CAMP],
        obstacles=[{"id": "gate", "position": [15, 0], "size": [1, 90]}],
        orders=[{"units": ["ada"], "target": "oak"}],
        triggers={
            "toll": {
                "when": [{"stock": "Wood", "at_least": 5}],
                "then": [{"open": "Gate"}, {"order": {"units": ["bo"], "move": [20, 0]}}],
            }
        },
    )
    events = world.run_until(lambda: spot(world, "bo").real > 18, within=20)
    assert fired(events) == [events.of("delivered")[0].tick]
    assert world.opened_gates == {"gate"} and len(events.of("opened", "gate")) == 1


def test_deaths_and_counts_end_the_play_and_the_first_winner_stands():
    triggers = {
        "one": {"when": [{"dies": "foe#0"}]},
        "each": {"when": [{"losses": 1, "team": "red"}], "times": 9},
        "ours": {"when": [{"losses": 1, "team": "blue"}]},
        "none left": {"when": [{"count": {"team": "red"}, "at_most": 0}]},
        "all": {"when": [{"dies": "foe"}], "then": [{"message": "Won", "seconds": 1}, {"winner": "blue"}]},
        "too late": {"when": [{"dies": "foe"}], "then": [{"winner": "red"}]},
    }
    foes = dummy(1.2, name="foe#0", health=5), dummy(-2, name="foe#1", health=5)
    world = world_of(unit("ada"), *foes, triggers=triggers)
    events = world.run_until(lambda: world.winner)
    first, last = (event.tick for event in events.of("death"))
    assert [fired(events, name) for name in triggers] == [[first], [first, last], [], [last], [last], []]
    assert (world.winner, world.messages, events.of("won")[0].detail) == ("blue", ("Won",), "all")
    assert not world.run(1).of("trigger") and world.messages == ()


def test_nobody_is_dead_or_gone_before_they_have_come():
    conditions = {"dies": "wave"}, {"count": {"team": "red"}, "at_most": 0}
    triggers = {str(n): {"when": [each]} for n, each in enumerate(conditions)}
    world = world_of(unit("ada"), triggers=triggers | {"w": {"when": [{"time": 1}], "then": [spawn()]}})
    assert not world.run(2).of("problem") and world.firings == {"0": 0, "1": 0, "w": 1}
    world.give(Edit(LevelEdit(remove=("wave#0",))))
    world.step()
    assert world.firings == {"0": 1, "1": 1, "w": 1}


def test_a_group_stays_dead_when_its_rows_have_gone_to_others():
    world = world_of(
        unit("ada", -29, damage=999),
        unit_types={"ant": {"corpse_time": 0, "damage": 0}},
        triggers={
            "first": {"then": [spawn(spawn="ant", id="scout")]},
            "more": {"when": [{"time": 1}], "every": 2, "then": [spawn(spawn="ant")]},
        },
    )
    late = {"when": [{"dies": "scout"}, {"dies": "scout#0"}, {"count": {"group": "scout"}, "at_most": 0}]}
    world.step()
    world.run_until(lambda: world.tick > 2 and "scout#0" not in world.ids, within=60)
    world.give(Edit(LevelEdit(triggers={"late": late})))
    assert not world.run(0.1).of("problem") and world.firings == {"late": 1}


@pytest.mark.parametrize(
    ("key", "part"),
    [
        ("when", {"dies": "nil"}),
        ("when", {"time": 0, "after": "nil"}),
        ("when", {"stock": "nil"}),
        ("when", {"count": {"team": "nil"}, "at_most": 0}),
        ("when", {"count": {"type": "nil"}, "at_most": 0}),
        ("when", {"count": {"group": "nil"}, "at_most": 0}),
        ("when", {"enter": {"position": [0, 0]}, "team": "nil"}),
        ("then", {"open": "nil"}),
        ("then", {"winner": "nil"}),
        ("then", spawn(spawn="nil")),
        ("then", spawn(spawn_point="nil")),
        ("then", {"order": {"train": "soldier", "building": "nil"}}),
        ("then", {"order": {"rally": "nil"}}),
        ("then", {"order": {"research": "nil"}}),
        ("then", {"order": {"units": ["nil"], "stop": True}}),
        ("then", {"order": {"units": ["ada"], "target": "nil"}}),
        ("then", {"order": {"units": ["ada"], "move": [1, 1], "formation": "nil"}}),
        ("then", {"order": {"units": ["ada"], "ability": "heal_unit", "on": "nil"}}),
        ("then", {"order": {"units": ["ada"], "build": "nil", "at": [9, 9]}}),
        ("then", {"order": {"stop": True}, "to": {"group": "nil"}}),
    ],
)
def test_a_trigger_that_names_nothing_says_so_and_the_rest_plays_on(key, part):
    wrong = {"when": [part], "then": SAY} if key == "when" else {"then": [part, *SAY]}
    world = world_of(
        unit("ada", type="healer"), triggers={"wrong": wrong, "right": {"when": [{"time": 0.1}]}}
    )
    [listed] = trigger_problems(world.scenario)
    [said] = world.run(0.2).of("problem", "wrong")
    assert "'nil'" in listed.fault and said.detail.startswith(listed.fault)
    assert (world.firings["right"], world.winner) == (1, None)
    assert world.messages == (() if key == "when" else ("now",))


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ({"order": {"move": [1, 1]}}, "goes to nobody"),
        ({"order": {"spawn": "soldier"}}, "nowhere"),
        ({"order": {"units": ["ada"], "ability": "heal_unit"}}, "is used on a unit"),
        ({"open": "oak"}, "no obstacle 'oak'"),
    ],
)
def test_an_action_that_lacks_something_says_so_once(action, words):
    world = world_of(unit("ada"), factories=[factory()], triggers={"odd": {"every": 0.2, "then": [action]}})
    [said] = problems(world.run(0.7))
    assert said.startswith("odd: ") and words in said and "oak" in world.factories


def test_one_that_fires_for_ever_is_stopped_and_named_until_it_is_changed():
    triggers = {"loop": {"every": 0}, "burst": {"every": 0, "times": 80}, "steady": {"every": 0.2}}
    world = world_of(unit("ada"), triggers=triggers)
    [said] = problems(world.run(13))
    assert said.startswith("loop: this trigger is stopped")
    assert world.firings == {"loop": 60, "burst": 80, "steady": 65}
    world.give(Edit(LevelEdit(triggers={"loop": {"every": 1}})))
    assert len(fired(world.run(2))) == 2


def test_one_that_spawns_past_the_limit_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(spawner, "MOST_UNITS", 10)
    world = world_of(unit("ada", 30), triggers={"flood": {"every": 0.2, "then": [spawn(count=4)]}})
    [said] = problems(world.run(2))
    assert said.startswith("flood: this trigger is stopped") and "limit" in said
    assert world.alive == {"blue": 1, "red": 8} and world.firings == {"flood": 3}


def test_triggers_seek_replay_and_are_edited_during_play():
    waves = {"every": 1, "times": 2, "then": [spawn(), {"order": {"move": [0, 0]}}, *SAY]}
    timeline = Timeline(parse_scenario(scenario(unit("ada", 30), triggers={"waves": waves})))
    timeline.seek(75)
    ending = {"when": [{"count": {"group": "wave"}, "at_least": 3}], "then": [{"winner": "red"}]}
    timeline.give(Edit(LevelEdit(triggers={"waves": waves | {"times": 3}, "end": ending})))
    timeline.seek(120)

    def state(world):
        return world.state_hash(), world.firings, world.winner, world.messages

    end = state(timeline.world)
    assert end[1:] == ({"waves": 3, "end": 1}, "red", ("now",))
    timeline.seek(40)
    assert state(timeline.world)[1:3] == ({"waves": 2}, None)
    timeline.seek(120)
    assert state(timeline.world) == end

    data = encode(timeline.world.scenario) | {"orders": encode(timeline.orders)}
    jsonschema.validate(data | {"triggers": {"waves": waves}}, scenario_schema())
    replay = World(parse_scenario(json.loads(json.dumps(data))))
    replay.run(4)
    assert state(replay) == end


def test_triggers_alone_make_an_opponent():
    red = {"team": "red", "idle": True}
    raiders = red | {"type": "raider"}
    world = world_of(
        unit("ada", 8, 3, type="worker", team="red"),
        buildings=[
            {"id": "camp", "position": [4, 0], "team": "red", "store": True, "trains": ["raider"]},
            {"id": "hall", "position": [-6, 0], "health": 20},
        ],
        factories=[factory(x=9, amount=10)],
        unit_types={"raider": {"cost": {"wood": 5}, "train_time": 0.5, "stance": "passive"}},
        triggers={
            "gather": {"then": [{"order": {"target": "oak"}, "to": red | {"type": "worker"}}]},
            "train": {
                "when": [{"stock": "wood", "team": "red", "at_least": 5}],
                "every": 1,
                "then": [{"order": {"train": "raider", "building": "camp"}}],
            },
            "raid": {
                "when": [{"count": raiders, "at_least": 2}],
                "then": [{"order": {"target": "hall"}, "to": {"group": "camp"}}],
            },
            "fall": {"when": [{"dies": "hall"}], "then": [{"winner": "red"}]},
        },
    )
    world.run_until(lambda: world.winner == "red", within=40)
    assert world.firings == {"gather": 1, "train": 2, "raid": 1, "fall": 1}
