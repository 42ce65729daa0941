"""Units among units: separation, giving way, jams, and the two steering models."""

from dataclasses import replace

import numpy as np
import pytest

from rts_addon.core.base.clock import DT
from rts_addon.core.movement.common.broad_phase import overlapping_pairs
from rts_addon.core.navigation.geometry.level import Obstacle
from tests.core.movement.small_crowd import Stage, block, distances, pen, wall_with_gap

MODELS = ("anticipate", "classic")


@pytest.mark.parametrize("count", [30, 1500])
def test_the_pair_search_finds_what_trying_every_pair_finds(count):
    rng = np.random.default_rng(count)
    points = rng.uniform(-1, 1, (count, 2)) * np.sqrt(count) + 1e5
    reach = rng.choice([0.05, 0.5, 0.7, 2, 25], count, p=[0.2, 0.5, 0.2, 0.09, 0.01])
    first, second, distance = overlapping_pairs(points @ [1, 1j], reach)
    expected = np.argwhere(np.triu(distances(points) < reach[:, None] + reach))
    assert sorted(np.sort([first, second], axis=0).T.tolist()) == expected.tolist()
    assert distance == pytest.approx(distances(points)[first, second])


def test_separation_adds_one_push_for_each_neighbour():
    stage = Stage([(0, 0), (1.5, 0), (0, 1.2), (-2.5, 0)], separation_distance=2.0)
    stage.step()
    assert stage.crowd.debug_view().separation[0] / 3 == pytest.approx([-0.5 / 2, -0.8 / 2])


def test_classic_is_the_weighted_sum_at_full_speed():
    wall = Obstacle((0, -1.02), size=(40, 1))
    stage = Stage([(0, 0), (-0.6, 0.8)], [wall], steering="classic", separation_distance=2.0)
    stage.send(0, (10, 0))
    stage.step()
    way = np.array([1, 0]) + 0.5 * np.array([0.6, -0.8]) + 1.35 * np.array([0, 1])
    assert stage.bodies.velocity[0] == pytest.approx(3 * way / np.linalg.norm(way))


@pytest.mark.parametrize("steering", MODELS)
def test_a_wider_separation_spreads_a_standing_crowd_at_once(steering):
    stage = Stage(block(9), steering=steering)
    stage.settle(0.1)
    stage.crowd.settings = replace(stage.crowd.settings, separation_distance=2.5)
    stage.settle(6)
    assert distances(stage.position).min() > 2.3


@pytest.mark.parametrize("steering", MODELS)
@pytest.mark.parametrize("count", [2, 20])
def test_units_on_one_spot_part_gently_and_alike_on_every_run(steering, count):
    first, second = (Stage(np.zeros((count, 2)), steering=steering) for _ in range(2))
    first.settle(6)
    second.settle(6)
    assert first.worst_overlap(slice(-1, None)) < 0.01
    assert np.linalg.norm(np.diff(first.track, axis=0), axis=2).max() <= 1.25 * 3 * DT
    assert first.track.tobytes() == second.track.tobytes()


@pytest.mark.parametrize("steering", MODELS)
def test_a_head_on_swap_and_two_units_on_one_spot_all_arrive(steering):
    stage = Stage([(-5, 0), (5, 0), (0, 9), (0, 9)], steering=steering)
    goals = np.array([(5, 0), (-5, 0), (6, 9), (-6, 9)])
    for row, goal in enumerate(goals):
        stage.send(row, goal)
    stage.settle(5)
    assert stage.position == pytest.approx(goals, abs=0.01)


@pytest.mark.parametrize("start", np.linspace(10, 11.1, 12).round(1))
def test_two_who_meet_head_on_pass_without_braking_whenever_they_first_see_each_other(start):
    stage = Stage([(-start, 0), (start, 0)], radius=0.5, speed=3)
    stage.send(0, (start, 0))
    stage.send(1, (-start, 0))
    stage.settle(9)
    apart = np.linalg.norm(stage.track[1:, 0] - stage.track[1:, 1], axis=1)
    speed = np.linalg.norm(np.diff(stage.track, axis=0), axis=2) / DT
    assert apart.min() > 1.1 and speed[apart < 3].min() > 0.9 * 3


@pytest.mark.parametrize(("radius", "tempo"), [(0.05, 15), (25, 15), (0.05, 0.5), (25, 2)])
def test_crowds_pass_each_other_at_any_size_and_speed(radius, tempo):
    start = np.concatenate([block(9, (-8, 0), gap=3.2), block(9, (8, 0), gap=3.2)]) * radius
    stage = Stage(start, radius=radius, speed=radius * tempo, edge=40 * radius)
    goals = np.roll(start, 9, axis=0)
    stage.crowd.approach(stage.all, goals)
    stage.settle(3 + 50 / tempo)
    assert stage.position == pytest.approx(goals, abs=0.3 * radius)
    assert stage.worst_overlap() < 0.12


def test_a_scene_scaled_by_a_power_of_two_plays_the_same():
    tracks = []
    for scale in (1 / 8, 32):
        rock = Obstacle((0, 0.4 * scale), radius=scale)
        stage = Stage(block(9, (-8, 0)) * scale, [rock], radius=scale / 2, speed=3 * scale, edge=30 * scale)
        stage.crowd.march(stage.all, (8 * scale, 0))
        stage.run(7)
        tracks.append(stage.track / scale)
    assert tracks[0] == pytest.approx(tracks[1], abs=1e-6)


def test_idle_friends_step_aside_and_return_facing_as_before():
    stage = Stage([(-10, 0), *block(9, gap=1.3)], radius=[1.0] + [0.5] * 9)
    stage.bodies.heading[1:] = 2.0
    posts = stage.position[1:].copy()
    stage.send(0, (10, 0))
    stage.settle(12)
    assert np.linalg.norm(stage.track[:, 1:] - posts, axis=2).max() > 0.4
    assert stage.position[1:] == pytest.approx(posts, abs=0.15)
    assert stage.bodies.heading[1:] == pytest.approx(2.0, abs=0.01)


@pytest.mark.parametrize("why", ["enemy", "rooted", "immovable"])
def test_a_rank_that_stands_firm_is_walked_round(why):
    rank = [(0, 1.2 * y) for y in range(-5, 6)]
    team = [0] * 4 + [int(why == "enemy")] * 11
    stage = Stage([*block(4, (-8, 0)), *rank], team=team, speed=[3] * 4 + [3 * (why != "immovable")] * 11)
    stage.bodies.rooted[4:] = why == "rooted"
    stage.crowd.march(stage.all[:4], (8, 0))
    stage.settle(14)
    assert (stage.track[:, 4:] == np.array(rank)).all()
    assert stage.position[:4].mean(axis=0) == pytest.approx([8, 0], abs=0.1)
    assert stage.worst_overlap() < 0.05


@pytest.mark.parametrize("separation", [1.15, 3.0])
def test_attackers_from_one_side_reach_a_ring_round_their_target(separation):
    team, radius = [0] * 8 + [1], [0.5] * 8 + [1.0]
    stage = Stage(
        [*block(8, (-12, 0), gap=3), (0, 0)], team=team, radius=radius, separation_distance=separation
    )
    angles = np.arange(8) * np.pi / 4
    ring = 1.75 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    stage.crowd.approach(stage.all[:8], ring)
    for _ in range(450):
        stage.step()
        stage.bodies.rooted[:8] = ~stage.crowd.travelling[:8]
    assert stage.position[:8] == pytest.approx(ring, abs=0.2)
    assert not stage.position[8].any()


@pytest.mark.parametrize("goal", [(1.75, 0), (9, 0.5)])
@pytest.mark.parametrize("ring", [1.5, 1.75])
def test_a_walker_gets_round_a_tree_that_workers_ring(goal, ring):
    angles = np.arange(1, 8) * np.pi / 4
    workers = ring * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    stage = Stage([(-8, 0.3), *workers], [Obstacle((0, 0), radius=1)])
    stage.bodies.rooted[1:] = True
    stage.crowd.approach(stage.all[:1], np.array([goal], float))
    stage.settle(8)
    assert stage.position[0] == pytest.approx(goal, abs=0.2)


def test_an_idle_friend_gives_up_its_spot_to_a_worker():
    stage = Stage([(-5, 0), (0, 0)])
    stage.crowd.approach(stage.all[:1], np.zeros((1, 2)))
    stage.settle(6)
    assert stage.position[0] == pytest.approx([0, 0], abs=0.2)


def test_a_unit_that_is_shut_out_gives_up():
    angles = np.arange(10) * np.pi / 5
    guards = 1.8 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    stage = Stage([(-8, 0), *guards], speed=[3] + [0] * 10)
    stage.send(0, (0, 0))
    stage.settle(12)
    assert 2 < np.linalg.norm(stage.position[0]) < 4


@pytest.mark.parametrize("steering", MODELS)
def test_units_sent_one_by_one_to_one_spot_gather_round_it_and_rest(steering):
    stage = Stage(block(30, (-12, 0)), steering=steering)
    for row in stage.all:
        stage.send(row, (0, 0))
    stage.settle(12)
    assert np.linalg.norm(stage.position, axis=1).max() < 7
    assert stage.worst_overlap(slice(-1, None)) < 0.01


def test_fast_units_with_priority_do_not_walk_into_a_slow_one_that_they_push():
    lane = [Obstacle((0, y), size=(60, 1)) for y in (-1.1, 1.1)]
    stage = Stage([(-1.2 * rank, 0) for rank in range(4)], lane, speed=[0.3, 4, 4, 4])
    stage.bodies.priority[1:] = 1
    for row in stage.all:
        stage.send(row, (20 - row, 0))
    stage.run(4)
    assert stage.worst_overlap() < 0.12


def test_two_groups_pass_one_gap_in_opposite_directions():
    stage = Stage([*block(9, (-10, 0)), *block(9, (10, 0))], wall_with_gap(2.4))
    stage.crowd.march(stage.all[:9], (10, 0))
    stage.crowd.march(stage.all[9:], (-10, 0))
    stage.settle(25)
    assert stage.position[:9].mean(axis=0) == pytest.approx([10, 0], abs=0.1)
    assert stage.position[9:].mean(axis=0) == pytest.approx([-10, 0], abs=0.1)


@pytest.mark.parametrize("steering", MODELS)
@pytest.mark.parametrize("together", [True, False])
def test_none_of_a_hundred_gets_through_the_fence_of_a_pen(steering, together):
    stage = Stage(block(100, gap=1.1), pen(6.5, angle=0.07), steering=steering)
    for rows in [stage.all] if together else stage.all[:, None]:
        stage.crowd.march(rows, (25, 12))
    stage.run(7)
    local = (stage.track @ [1, 1j]) * np.exp(-0.07j)
    assert max(np.abs(local.real).max(), np.abs(local.imag).max()) < 6.5 - 0.47
    assert stage.crowd.stranded.all()
