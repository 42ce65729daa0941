"""The crowd measures give known answers on trajectories that are written down by formula."""

import math

import numpy as np
import pytest

from benchmarks.support.crowd_metrics import Trajectories, measure_crowd

STILL = np.zeros(91)  # three seconds
WALK = np.minimum(np.arange(91), 30) / 10  # 3 along X in the first second


def measure(*paths, headings=0.0, radii=(0.5, 0.5), orders=(([0], (3, 0)),), obstacles=()):
    """Each path is one unit's complex position at each tick."""
    points = np.array(paths, complex).T
    scenario = {
        "units": [{"id": row, "radius": radii[row], "speed": 3} for row in range(len(paths))],
        "orders": [{"time": time, "units": rows, "move": to} for time, (rows, to) in enumerate(orders)],
        "obstacles": obstacles,
    }
    positions = np.stack((points.real, points.imag), axis=-1)
    return measure_crowd(scenario, Trajectories(positions, np.zeros(points.shape) + headings))


def test_a_straight_walk_past_a_bystander_misses_nothing():
    run = measure(WALK, STILL + 5j)
    assert (run.arrived, run.settling_time, run.peak_speed) == pytest.approx((1, 1, 1))
    assert (run.worst_overlap, run.obstacle_depth, run.twitch_rate, run.sliding) == (0, 0, 0, 0)
    assert run.misses(2) == []


def test_overlap_is_a_share_of_both_radii():
    run = measure(WALK, STILL + 2.1 + 1.2j, radii=(0.5, 1.5))
    assert (run.worst_overlap, run.overlap_at_rest) == pytest.approx((1 - 1.2 / 2, 1 - 1.5 / 2))
    assert run.misses(2) == ["worst_overlap", "overlap_at_rest"]


def test_a_large_crowd_may_overlap_more():
    run = measure(WALK, STILL + 1 + 0.85j)
    assert (run.misses(100), run.misses(101)) == (["worst_overlap"], [])


@pytest.mark.parametrize(
    ("obstacle", "depth"),
    [
        ({"position": (1, 1.4), "radius": 1}, 0.2),
        ({"position": (1, 1.25), "size": (1, 2)}, 0.5),
        ({"position": (1, 1.25), "size": (1, 2), "angle": math.pi / 2}, 0),
        ({"position": (1, 0.25 + math.sqrt(2)), "size": (2, 2), "angle": math.pi / 4}, 0.5),
        ({"position": (1, 0), "size": (1, 4)}, 2),
    ],
)
def test_obstacle_depth_is_a_share_of_the_radius(obstacle, depth):
    assert measure(WALK, obstacles=[obstacle]).obstacle_depth == pytest.approx(depth)


@pytest.mark.parametrize(
    ("turn", "ticks_apart", "twitches"), [(0.1, 1, 1), (0.1, 7, 1), (0.1, 8, 0), (0.01, 1, 0)]
)
def test_a_twitch_is_a_brisk_turn_that_is_soon_reversed(turn, ticks_apart, twitches):
    headings = np.zeros((91, 1))
    headings[10 : 10 + ticks_apart] = turn
    assert measure(WALK, headings=headings).twitch_rate == pytest.approx(60 * twitches)  # it moves for 1 s


def test_turning_on_through_half_a_circle_or_against_another_unit_is_no_twitch():
    headings = np.angle(np.exp(0.2j * np.arange(91)[:, None] * (1, -1)))
    assert measure(WALK, WALK + 5j, headings=headings).twitch_rate == 0


def test_sliding_is_the_share_of_walking_that_is_not_forwards():
    assert measure(WALK, WALK + 5j, headings=(0.7, 0.9)).sliding == 0.5
    assert measure(WALK / 4, headings=math.pi).sliding == 0  # a shuffle


def test_a_crowd_that_moves_in_its_last_second_has_not_settled():
    assert measure(WALK[:61]).settling_time == pytest.approx(1)
    assert measure(WALK[:60]).misses(1) == ["settling_time"]
    assert measure(STILL).settling_time == 0


@pytest.mark.parametrize(
    ("orders", "arrived"),
    [
        ([([0], (3.2, 0)), ([1], (3.3, 2))], 0.5),
        ([([0], (9, 9)), ([0], (3, 0))], 1),
        ([([0, 1], (3, 1))], 1),
        ([([0, 1], (3.5, 1))], 0),  # both are near enough, but the group is off centre
    ],
)
def test_arrival_is_judged_by_the_last_order(orders, arrived):
    assert measure(WALK, WALK + 2j, orders=orders).arrived == arrived


def test_a_run_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="not finite"):
        measure(WALK, headings=math.nan)
