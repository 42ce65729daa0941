"""The limits that an effect kind or a stat declares hold wherever its value comes from."""

from dataclasses import replace

import pytest

from rts_addon.core import World, parse_scenario
from rts_addon.core.base.problem import Problem
from rts_addon.core.scenario.rules.effects import EFFECT_KINDS, Effect, FactorRange
from rts_addon.core.scenario.rules.stats import UNIT_STATS


def test_each_kind_of_effect_has_its_own_range_of_factors(monkeypatch):
    monkeypatch.setitem(EFFECT_KINDS, "faster", replace(EFFECT_KINDS["slow"], factor=FactorRange(1, 4, 1.5)))
    assert [Effect("slow").factor, Effect("faster").factor, Effect("faster", factor=3).factor] == [
        0.5,
        1.5,
        3,
    ]
    for kind, factor in (("slow", 1.5), ("faster", 0.5)):
        with pytest.raises(Problem, match="expected a number from"):
            Effect(kind, factor=factor)


def test_research_stops_at_the_upper_limit_of_a_stat(monkeypatch):
    monkeypatch.setitem(UNIT_STATS, "speed", replace(UNIT_STATS["speed"], highest=4))
    scenario = {
        "format": 1,
        "terrain": {"bounds": [[-9, -9], [9, 9]]},
        "units": [{"id": "scout", "position": [0, 0], "team": "blue"}],
        "research": {"boots": {"time": 0, "upgrades": [{"figure": "speed", "factor": 2}]}},
        "orders": [{"research": "boots", "team": "blue"}],
    }
    world = World(parse_scenario(scenario))
    world.run(0.2)
    assert world.units.stats["speed"].tolist() == [4]
