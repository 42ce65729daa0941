"""Shapes, slots, and groups on the march."""

import itertools
import math

import numpy as np
import pytest

from rts_addon.core.movement.formations.shapes import FORMATIONS
from rts_addon.core.movement.formations.slot_assignment import assign_slots
from rts_addon.core.navigation.geometry.level import Obstacle
from tests.core.movement.small_crowd import Stage, block, distances, pen, wall_with_gap


def scatter(count, seed=0, centre=(-20, 0)):
    return block(count, centre, gap=2) + np.random.default_rng(seed).uniform(-0.4, 0.4, (count, 2))


def rank_sizes(slots):
    """From the front, which is towards +x."""
    return np.unique(-slots[:, 0].round(6), return_counts=True)[1].tolist()


@pytest.mark.parametrize(
    ("formation", "count", "width", "ranks"),
    [
        ("square", 9, None, [3, 3, 3]),
        ("square", 10, None, [4, 4, 2]),
        ("square", 12, 9.0, [6, 6]),
        ("line", 12, None, [12]),
        ("line", 40, None, [20, 20]),
        ("column", 12, None, [2] * 6),
        ("wedge", 10, None, [1, 2, 3, 4]),
    ],
)
def test_a_formation_has_its_ranks_about_the_target(formation, count, width, ranks):
    stage = Stage(scatter(count))
    slots = stage.crowd.plan_slots(stage.all, (5, 3), formation=formation, facing=0, width=width)[:, :2]
    assert rank_sizes(slots) == ranks
    assert slots.mean(axis=0) == pytest.approx([5, 3])
    assert distances(slots).min(axis=1) == pytest.approx(1.5, abs=0.2)


def test_a_circle_is_round_and_evenly_spaced():
    stage = Stage(scatter(12))
    slots = stage.crowd.plan_slots(stage.all, (0, 0), formation="circle")[:, :2]
    assert np.ptp(np.linalg.norm(slots, axis=1)) < 1e-9
    assert distances(slots).min(axis=1) == pytest.approx(1.5)


@pytest.mark.parametrize("formation", FORMATIONS)
@pytest.mark.parametrize("count", [2, 3, 41, 170])
def test_mixed_sizes_fit_every_formation(formation, count):
    radius = np.random.default_rng(count).choice([0.3, 0.5, 0.55, 1, 2], count)
    stage = Stage(scatter(count) * 3, radius=radius, edge=400)
    slots = stage.crowd.plan_slots(stage.all, (50, 0), formation=formation)[:, :2]
    assert (distances(slots) / (radius[:, None] + radius)).min() > 1.4


def test_one_giant_does_not_spread_the_small():
    stage = Stage([*scatter(40), (-35, 0)], radius=[0.5] * 40 + [4])
    slots = stage.crowd.plan_slots(stage.all, (10, 0))[:, :2]
    assert np.median(distances(slots).min(axis=1)) == pytest.approx(1.5)


@pytest.mark.parametrize("seed", range(4))
def test_a_few_units_get_the_best_of_all_assignments(seed):
    position, slots = np.random.default_rng(seed).normal(size=(2, 7, 2)) @ [1, 1j]
    costs = (np.abs(position - slots[list(itertools.permutations(range(7)))]) ** 2).sum(axis=1)
    assert (np.abs(position - slots[assign_slots(position, slots, np.ones(7))]) ** 2).sum() == pytest.approx(
        costs.min()
    )


@pytest.mark.parametrize(("count", "excess"), [(100, 1e-9), (400, 0.2)])
def test_slots_are_assigned_by_least_squared_distance(count, excess):
    optimize = pytest.importorskip("scipy.optimize")
    stage = Stage(scatter(count, centre=(0, 0)))
    slots = stage.crowd.plan_slots(stage.all, (0, 0), facing=0.5)[:, :2]
    costs = ((stage.position[:, None] - slots) ** 2).sum(axis=2)
    assert costs.trace() <= costs[optimize.linear_sum_assignment(costs)].sum() * (1 + excess)


def test_slots_avoid_rocks_standing_units_and_the_far_side_of_a_wall():
    obstacles = [Obstacle((12, 0), size=(0.2, 60)), Obstacle((7, 3), radius=1.5)]
    stage = Stage([*scatter(49), (9, -2)], obstacles)
    slots = stage.crowd.plan_slots(stage.all[:49], (10, 0))[:, :2]
    assert stage.navigator.clearance(slots, 1.0)[0].min() >= 0.5
    assert slots[:, 0].max() < 12
    assert distances(np.array([*slots, (9, -2)])).min() > 1


@pytest.mark.parametrize("formation", FORMATIONS)
def test_a_group_ends_on_the_previewed_slots_and_the_preview_changes_nothing(formation):
    tracks = []
    for previews in (True, False):
        stage = Stage(scatter(12, centre=(-8, 0)))
        if previews:
            slots = stage.crowd.plan_slots(stage.all, (6, 2), formation=formation, facing=2.0)[:, :2]
        stage.crowd.march(stage.all, (6, 2), formation=formation, facing=2.0)
        stage.settle(12)
        tracks.append(stage.track)
    assert np.linalg.norm(stage.position[:, None] - slots, axis=2).min(axis=0).max() < 0.16
    assert stage.bodies.heading == pytest.approx(2.0, abs=1e-3)
    assert np.array_equal(*tracks)


def test_a_square_faces_the_way_it_came_in():
    stage = Stage(scatter(9, centre=(-15, -8)), [Obstacle((-20, 20), size=(40, 40))])
    stage.crowd.march(stage.all, (5, 25))
    stage.settle(18)
    facing = stage.bodies.heading[0]
    assert facing == pytest.approx(math.atan2(25, 4.5), abs=0.05)
    assert stage.bodies.heading == pytest.approx(facing)
    local = ((stage.position - (5, 25)) @ [1, 1j]) * np.exp(-1j * facing)
    assert np.abs(local[:, None] - block(9) @ [1, 1j]).min(axis=0).max() < 0.05


def test_a_group_marches_in_formation_at_its_slowest_pace_on_one_search():
    stage = Stage(scatter(16, centre=(-30, 0)), speed=[2] + [5] * 15)
    stage.crowd.march(stage.all, (40, 0))
    stage.step()
    one_search = stage.navigator.work_done
    stage.run(10)
    assert np.linalg.norm(stage.bodies.velocity, axis=1) == pytest.approx(2, abs=0.03)
    assert distances(stage.position).min(axis=1) == pytest.approx(1.5, abs=0.1)
    assert np.ptp(stage.position, axis=0) == pytest.approx([4.5, 4.5], abs=0.2)
    assert stage.navigator.work_done == one_search


def test_a_group_narrows_for_a_gap_and_re_forms_on_the_way():
    stage = Stage(scatter(25, centre=(-40, 0)), wall_with_gap(3, x=-25))
    stage.crowd.march(stage.all, (50, 0))
    stage.run(24)
    assert stage.crowd.travelling.all()
    assert np.ptp(stage.position, axis=0) == pytest.approx([6, 6], abs=0.4)
    assert stage.least_clearance() > 0.95


def test_a_group_rounds_a_hairpin_without_losing_anyone():
    stage = Stage(block(36, (-5, -8)), [Obstacle((-30, 0), size=(80, 0.3))])
    stage.crowd.march(stage.all, (-10, 10))
    stage.settle(22)
    assert np.linalg.norm(stage.position - (-10, 10), axis=1).max() < 5.5


def test_a_block_sent_forward_and_straight_back_keeps_its_files():
    stage = Stage(block(25))
    stage.crowd.march(stage.all, (12, 0))
    stage.settle(6)
    stage.crowd.march(stage.all, (0, 0))
    stage.settle(6)
    assert np.ptp(stage.track[:, :, 1], axis=0).max() < 0.01
    assert stage.position == pytest.approx(block(25), abs=0.01)


def test_fifty_sent_to_an_immovable_unit_go_on_to_their_next_waypoint():
    stage = Stage([*block(50, (-15, 0)), (0, 0)], speed=[3] * 50 + [0])
    stage.crowd.march(stage.all[:50], (0, 0))
    stage.crowd.march(stage.all[:50], (0, 20), queue=True)
    for _ in range(240):
        stage.step()
        assert stage.crowd.travelling[:50].all()
    stage.settle(10)
    assert np.linalg.norm(stage.track[:, :50].mean(axis=1), axis=1).min() < 2.5
    assert np.linalg.norm(stage.position[:50] - (0, 20), axis=1).max() < 8


def test_a_new_order_to_part_of_a_group_leaves_the_rest_on_their_way():
    stage = Stage(block(13, (-15, 0)))
    stage.crowd.march(stage.all, (10, 0))
    stage.crowd.march(stage.all, (10, 12), queue=True)
    stage.run(1)
    stage.crowd.march(stage.all[:4], (-15, 12))
    stage.settle(16)
    assert stage.position[:4].mean(axis=0) == pytest.approx([-15, 12], abs=0.1)
    assert stage.position[4:].mean(axis=0) == pytest.approx([10, 12], abs=0.1)


def test_the_small_go_on_through_a_gap_that_stops_the_large():
    stage = Stage([*block(4, (-8, 0)), (-13, 0)], wall_with_gap(2), radius=[0.5] * 4 + [2], edge=30)
    stage.crowd.march(stage.all, (18, 0))
    stage.settle(12)
    assert stage.crowd.stranded.tolist() == [False] * 4 + [True]
    assert stage.position[:4].mean(axis=0) == pytest.approx([18, 0], abs=0.1)


def test_a_penned_member_does_not_hold_the_others_back():
    stage = Stage([(0, 0), (-5, 0), (5, 0), (0, 5), (0, -5)], pen(2))
    stage.crowd.march(stage.all, (15, 15))
    stage.settle(12)
    assert stage.crowd.stranded.tolist() == [True] + [False] * 4
    assert stage.position[1:].mean(axis=0) == pytest.approx([15, 15], abs=0.1)


@pytest.mark.parametrize("speed", [3, 20])
def test_a_large_group_may_be_halted_at_any_tick_of_its_march(speed):
    """A fast one is due to be steered and to be arranged in the same tick."""
    for ticks in range(1, 13):
        stage = Stage(block(100), speed=speed)
        stage.crowd.march(stage.all, (50, 0))
        for _ in range(ticks):
            stage.step()
        stage.crowd.halt(stage.all)
        stage.run(1)
        assert not stage.crowd.travelling.any() and stage.position[:, 0].mean() < 12
