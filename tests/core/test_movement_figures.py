"""The quality figures, through the whole game. benchmarks/crowds.py runs more seeds, and 400 units."""

import pytest

from benchmarks.crowds import KINDS, faults, play, turned
from tests.shared_data import shared_tool

RVO2_SETTLED = dict(zip(KINDS, (27, 35, 39, 71, 28, 50), strict=True))  # seconds, at 100 units


@pytest.fixture(scope="module")
def verdicts():
    maker, judge = shared_tool("make_scenario"), shared_tool("judge_trace")
    scenarios = {kind: turned(maker.make(kind, 100, seed=5), 2.2) for kind in KINDS}
    return {kind: judge.judge(scenario, play(scenario)) for kind, scenario in scenarios.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_a_hundred_units_meet_every_limit(verdicts, kind):
    assert faults(verdicts[kind], 100) == []


def test_the_six_settle_in_seven_tenths_of_the_time_of_rvo2(verdicts):
    assert sum(verdict["settled_s"] for verdict in verdicts.values()) <= 0.7 * sum(RVO2_SETTLED.values())
