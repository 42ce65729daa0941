"""Crowds meet their quality limits through the whole game. `bench crowds` runs more seeds, and 400 units."""

import pytest

from benchmarks.support.crowd_metrics import measure_crowd, record_world
from benchmarks.support.crowd_scenarios import KINDS, crowd_scenario, rotated

RVO2_SETTLED = dict(zip(KINDS, (27, 35, 39, 71, 28, 50), strict=True))  # seconds, at 100 units


@pytest.fixture(scope="module")
def metrics():
    scenarios = {kind: rotated(crowd_scenario(kind, 100, seed=5), 2.2) for kind in KINDS}
    return {kind: measure_crowd(scenario, record_world(scenario)) for kind, scenario in scenarios.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_a_hundred_units_meet_every_limit(metrics, kind):
    assert metrics[kind].misses(100) == []


def test_the_six_settle_in_seven_tenths_of_the_time_of_rvo2(metrics):
    assert sum(run.settling_time for run in metrics.values()) <= 0.7 * sum(RVO2_SETTLED.values())
