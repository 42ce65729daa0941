"""The benchmarks' generated scenarios and maps are what they claim, and third-party data is optional."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from benchmarks.paths import measure
from benchmarks.support.crowd_metrics import measure_crowd
from benchmarks.support.crowd_scenarios import KINDS, crowd_scenario
from benchmarks.support.data import SETTING, find_data
from benchmarks.support.grid_maps import GENERATORS, eight_way_distances, generate_map
from tests.shared_data import shared_file


@pytest.mark.parametrize("kind", KINDS)
def test_a_crowd_starts_apart_and_follows_its_seed(kind):
    scenario = crowd_scenario(kind, 37, seed=1)
    assert scenario == crowd_scenario(kind, 37, seed=1)
    assert scenario["units"] != crowd_scenario(kind, 37, seed=2)["units"]
    starts = np.array([unit["position"] for unit in scenario["units"]])
    assert len(starts) == 37
    assert pdist(starts).min() > 2 * max(unit["radius"] for unit in scenario["units"])
    assert np.abs(starts).max() < scenario["terrain"]["bounds"][1][0]


def test_the_wall_of_the_choke_spans_the_ground_but_for_a_gate_of_four():
    scenario = crowd_scenario("choke", 100)
    ends = [
        wall["position"][1] + side * wall["size"][1] / 2 for wall in scenario["obstacles"] for side in (-1, 1)
    ]
    assert ends == [-50, -2, 2, 50]
    assert scenario["terrain"]["bounds"] == [[-50, -50], [50, 50]]


@pytest.mark.parametrize("kind", ["choke", "march"])
def test_rvo2_takes_a_group_round_the_obstacles_to_its_slots(kind):
    pytest.importorskip("pyrvo")
    from benchmarks.support.rvo2 import record_rvo2

    scenario = crowd_scenario(kind, 9)
    run = record_rvo2(scenario)
    metrics = measure_crowd(scenario, run)
    assert metrics.arrived == 1 and metrics.obstacle_depth < 0.01 and metrics.worst_overlap < 0.05
    assert 28.8 / 3 < metrics.settling_time < 25  # the journey is 28.8 long, at a speed of 3
    assert pdist(run.positions[-1]).min() == pytest.approx(1.5, abs=0.01)


def test_an_eight_way_path_cuts_no_corner():
    free = np.array([[letter == "." for letter in row] for row in ("..#.#.", "....#.")])
    distances = eight_way_distances(free, (0, 0))
    assert distances[1, 1] == pytest.approx(math.sqrt(2))
    assert distances[3, 0] == pytest.approx(math.sqrt(2) + 3)
    assert (5, 0) not in distances


@pytest.mark.parametrize("kind", GENERATORS)
def test_paths_on_generated_maps_keep_clear_and_beat_the_eight_way_optimum(kind, tmp_path):
    metrics = measure(generate_map(kind, 48, 2, tmp_path))
    assert len(metrics.ratios) > 30
    assert metrics.misses(judge_times=False) == []


def test_a_benchmark_says_which_input_it_uses(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv(SETTING, raising=False)
    assert find_data("maps", ["a.map"]) is None
    assert f"generated maps, since {SETTING} is not set" in capsys.readouterr().out
    monkeypatch.setenv(SETTING, str(tmp_path))
    assert find_data("maps", ["a.map"]) is None
    assert "a.map is missing" in capsys.readouterr().out
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "a.map").touch()
    assert find_data("maps", ["a.map"]) == tmp_path.resolve()
    assert "Input: third-party maps" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("in_ci", "is_set", "outcome"),
    [
        (True, False, pytest.skip),
        (False, False, pytest.skip),
        (False, True, pytest.skip),
        (True, True, pytest.fail),
    ],
)
def test_missing_data_fails_a_test_only_in_ci_with_the_setting(in_ci, is_set, outcome, tmp_path, monkeypatch):
    monkeypatch.setenv("CI", "true" if in_ci else "")
    monkeypatch.setenv(SETTING, str(tmp_path) if is_set else "")
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match=SETTING) as raised:
        shared_file("data/a.map")
    assert raised.type is outcome.Exception
