"""One unit, or a few: pace, facing, orders, and what the game may do between ticks."""

import math

import numpy as np
import pytest

from rts_addon.core.base.clock import DT
from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle
from tests.core.movement.small_crowd import Stage, block, pen, wall_with_gap

MODELS = ("anticipate", "classic")


@pytest.mark.parametrize("steering", MODELS)
@pytest.mark.parametrize(
    ("radius", "natural", "ordered"),
    [(0.5, 3, None), (0.5, 3, 1), (0.5, 3, 7), (0.05, 0.75, None), (25, 12.5, None), (25, 375, None)],
)
def test_a_lone_unit_walks_straight_at_the_ordered_speed(steering, radius, natural, ordered):
    speed = ordered or natural
    way = np.array([-0.6, 0.8])
    stage = Stage([(0, 0)], radius=radius, speed=natural, edge=10 * speed + 4 * radius, steering=steering)
    stage.send(0, way * speed * 5, speed=ordered)
    stage.settle(6)
    track = stage.track[:, 0]
    speeds = np.linalg.norm(np.diff(track, axis=0), axis=1) / DT
    assert np.abs(track @ [0.8, 0.6]).max() < 1e-9 * radius
    assert speeds[20:140] == pytest.approx(speed, rel=1e-9)
    assert speeds.max() <= speed * (1 + 1e-9)
    assert track[-1] == pytest.approx(way * speed * 5, abs=1e-5 * radius)
    assert stage.bodies.heading[0] == pytest.approx(math.atan2(0.8, -0.6), abs=1e-3)


def test_velocity_is_the_true_displacement_in_a_jam():
    stage = Stage(block(25, (-6, 0)), wall_with_gap(1.5))
    stage.crowd.march(stage.all, (8, 0))
    for _ in range(150):
        before = stage.position.copy()
        stage.step()
        assert stage.bodies.velocity * DT == pytest.approx(stage.position - before, abs=1e-12)


def test_a_crowd_of_none_takes_every_call():
    stage = Stage([])
    stage.crowd.march(stage.all, (1, 1))
    stage.crowd.approach(stage.all, np.zeros((0, 2)))
    stage.crowd.halt(stage.all)
    stage.crowd.refresh()
    stage.step()
    assert stage.crowd.plan_slots(stage.all, (1, 1)).shape == (0, 3)
    assert stage.crowd.debug_view().paths.shape == (0, 2, 3)


def test_halt_stops_a_unit_at_once_and_drops_its_waypoints():
    stage = Stage([(0, 0)])
    stage.send(0, (10, 0))
    stage.send(0, (10, 10), queue=True)
    stage.run(1)
    stage.crowd.halt(stage.all)
    stopped = stage.position.copy()
    stage.settle(0.1)
    assert (stage.position == stopped).all()


def test_move_stop_and_move_in_one_tick_does_not_break_the_stride():
    stage = Stage([(0, 0)])
    stage.send(0, (10, 0))
    stage.run(1)
    stage.send(0, (12, 0))
    stage.crowd.halt(stage.all)
    stage.send(0, (14, 0))
    stage.step()
    assert stage.bodies.velocity[0] == pytest.approx([3, 0])


def test_waypoints_are_passed_in_order_without_a_stop():
    stage = Stage([(0, 0)])
    for corner in [(8, 0), (8, 8), (0, 8)]:
        stage.send(0, corner, queue=True)
    stage.settle(10)
    track = stage.track[:, 0]
    misses = [np.linalg.norm(track - corner, axis=1) for corner in [(8, 0), (8, 8), (0, 8)]]
    assert max(miss.min() for miss in misses) < 1
    assert misses[0].argmin() < misses[1].argmin() < misses[2].argmin()
    assert np.diff(track[: misses[2].argmin()], axis=0).any(axis=1).all()


def test_a_rooted_unit_keeps_its_goal():
    stage = Stage([(0, 0)])
    stage.send(0, (6, 0))
    stage.bodies.rooted[0] = True
    stage.run(30)
    assert stage.crowd.travelling[0] and not stage.position.any()
    stage.bodies.rooted[0] = False
    stage.settle(3)
    assert stage.position[0] == pytest.approx([6, 0])


def test_a_stunned_unit_does_not_turn_to_its_final_facing_early():
    stage = Stage([(0, 0)])
    stage.send(0, (6, 0), facing=2.0)
    stage.run(0.5)
    stage.bodies.rooted[0] = True
    stage.run(1)
    assert stage.bodies.heading[0] == 0
    stage.bodies.rooted[0] = False
    stage.settle(4)
    assert stage.bodies.heading[0] == pytest.approx(2)


def test_a_rooted_unit_turns_no_faster_than_the_turn_rate():
    stage = Stage([(0, 0)], turn_rate=2.0)
    stage.bodies.rooted[0] = True
    stage.run(1)
    stage.crowd.face(stage.all, np.array([-3.0]))
    stage.run(0.5)
    assert stage.bodies.heading[0] == pytest.approx(-1)
    stage.run(2)
    assert stage.bodies.heading[0] == pytest.approx(-3)


def test_approach_takes_a_factor_on_a_speed_that_may_change():
    stage = Stage([(0, 0)])
    stage.crowd.approach(stage.all, np.array([[30.0, 0]]), pace=0.5)
    stage.run(1)
    assert stage.bodies.velocity[0] == pytest.approx([1.5, 0])
    stage.bodies.speed[0] = 8
    stage.crowd.refresh()
    stage.run(1)
    assert stage.bodies.velocity[0] == pytest.approx([4, 0])


def test_a_chase_on_open_ground_needs_no_search():
    stage = Stage([(0, 0)])
    for tick in range(40):
        stage.crowd.approach(stage.all, np.array([[8.0, tick / 10]]))
        stage.run(0.1)
    assert stage.navigator.work_done == 0
    assert stage.position[0] == pytest.approx([8, 3.9], abs=0.3)


def test_many_searches_are_spread_over_ticks_and_all_are_served():
    stage = Stage(block(64, (-20, 0), gap=3), [Obstacle((0, 0), size=(1, 30))])
    goals = stage.position + np.array([40, 0])
    stage.crowd.approach(stage.all, goals)
    stage.step()
    first_tick = stage.navigator.work_done
    stage.run(1)
    assert 0 < first_tick < stage.navigator.work_done / 4
    stage.settle(45)
    assert stage.position == pytest.approx(goals, abs=0.2)


def test_a_teleported_unit_stays_there_or_goes_on_from_there():
    stage = Stage([(-5, 5), (-5, 0)], [Obstacle((0, 0), size=(1, 20))])
    stage.send(1, (-20, 0))
    stage.run(1)
    stage.position[:] = [(20, 20), (5, 0)]
    stage.settle(15)
    assert stage.position == pytest.approx(np.array([(20, 20), (-20, 0)]))


def test_the_dead_neither_walk_nor_stand_in_the_way():
    stage = Stage([(0, 0), (5, 0)])
    stage.crowd.march(stage.all[1:], (5, 9))
    stage.bodies.solid[1] = False
    stage.crowd.refresh()
    stage.send(0, (10, 0))
    stage.settle(4)
    assert not stage.track[:, :, 1].any()
    assert stage.position[:, 0] == pytest.approx([10, 5])


@pytest.mark.parametrize("count", [1, 9])
def test_an_unreachable_target_is_reported_and_the_next_order_clears_that(count):
    stage = Stage(block(count, (-15, 0)), pen(4))
    stage.crowd.march(stage.all, (-2, 0))
    stage.settle(8)
    assert stage.crowd.stranded.all()
    assert np.linalg.norm(stage.position - (-4.5, 0), axis=1).min() < 1.2
    stage.crowd.march(stage.all, (-15, 0))
    stage.step()
    assert not stage.crowd.stranded.any()


@pytest.mark.parametrize("rolls", [True, False])
@pytest.mark.parametrize("count", [1, 4])
def test_a_target_beyond_a_strict_range_is_unreachable_only_if_that_never_gets_there(rolls, count):
    stage = Stage(block(count, (-70, 0)), [Obstacle((40, 0), radius=2)], speed=7.0, edge=100.0)
    stage.navigator.revise(settings=NavigationSettings(strict_range=True))
    stage.navigator.cover(np.array([-70.0, 0]), 15)
    stage.crowd.march(stage.all, (50, 0))
    stage.step()
    assert not stage.crowd.stranded.any()
    for _ in range(600):
        if rolls:
            stage.navigator.cover(stage.position[0], 15)
        stage.step()
    assert not stage.crowd.travelling.any()
    assert stage.crowd.stranded.tolist() == [not rolls] * count
    assert (stage.position[:, 0].mean() == pytest.approx(50, abs=0.1)) == rolls


@pytest.mark.parametrize("steering", MODELS)
@pytest.mark.parametrize("count", [1, 9])
def test_units_re_route_round_a_wall_that_appears(steering, count):
    stage = Stage(block(count, (-20, 0)), steering=steering)
    stage.crowd.march(stage.all, (20, 0))
    stage.run(1)
    stage.navigator.place("wall", Obstacle((0, -10), size=(1, 50)))
    stage.settle(22)
    assert stage.position.mean(axis=0) == pytest.approx([20, 0], abs=0.1)
    assert stage.least_clearance() > 0.95


@pytest.mark.parametrize("count", [1, 9])
def test_units_take_the_short_way_when_a_wall_goes(count):
    stage = Stage(block(count, (-20, 0)), [Obstacle((0, 0), size=(1, 80))])
    stage.crowd.march(stage.all, (20, 0))
    stage.run(1)
    stage.navigator.remove("0")
    stage.settle(16)
    assert stage.position.mean(axis=0) == pytest.approx([20, 0], abs=0.1)


@pytest.mark.parametrize("steering", MODELS)
@pytest.mark.parametrize("count", [1, 4])
def test_units_that_start_inside_a_rock_get_out_and_obey(steering, count):
    stage = Stage(block(count, (0.3, 0)), [Obstacle((0, 0), radius=3)], steering=steering)
    stage.crowd.march(stage.all, (-12, 0))
    stage.settle(12)
    assert stage.position.mean(axis=0) == pytest.approx([-12, 0], abs=0.1)
    assert np.linalg.norm(np.diff(stage.track, axis=0), axis=2).max() <= 1.25 * 3 * DT


def test_idle_units_under_a_new_building_walk_out_and_stay_out():
    stage = Stage(block(16))
    stage.run(1)
    stage.navigator.place("hall", Obstacle((0.2, 0), size=(6, 6)))
    stage.settle(12)
    assert stage.navigator.clearance(stage.position, 1.0)[0].min() > 0.47
    assert stage.worst_overlap(slice(-1, None)) < 0.01


@pytest.mark.parametrize("side", [-1, 1])
def test_a_small_rock_in_a_big_field_is_passed_on_the_shorter_side(side):
    stage = Stage([(-10, 0)], [Obstacle((0, -0.3 * side), radius=1)], edge=500)
    stage.send(0, (10, 0))
    stage.settle(8)
    assert (stage.track[:, 0, 1] * side).min() > -0.01
    assert np.linalg.norm(np.diff(stage.track[:, 0], axis=0), axis=1).sum() < 20.4


@pytest.mark.parametrize("steering", MODELS)
def test_a_very_fast_unit_does_not_leap_a_fence(steering):
    stage = Stage([(0, 0)], pen(5, 0.1), steering=steering)
    stage.send(0, (20, 3), speed=200)
    stage.settle(3)
    assert np.abs(stage.track).max() < 5.5


def test_the_debug_view_shows_what_is_left_of_paths_and_slots():
    stage = Stage([*block(4, (-10, 9)), (-10, 0)], [Obstacle((0, 0), radius=2)])
    stage.crowd.march(stage.all[:4], (10, 9))
    stage.send(4, (10, 0))
    stage.run(1)
    view = stage.crowd.debug_view()
    lengths = np.linalg.norm(view.paths[:, 1, :2] - view.paths[:, 0, :2], axis=1)
    assert 33 < lengths.sum() < 38
    assert view.slots[:4, :2].mean(axis=0) == pytest.approx([10, 9])
    assert view.slot_radii.tolist() == [0.5] * 5
    assert view.steering == pytest.approx(stage.bodies.velocity, abs=0.1)
    stage.settle(8)
    assert len(stage.crowd.debug_view().paths) == len(stage.crowd.debug_view().slots) == 0


@pytest.mark.parametrize(("count", "arm"), [(9, 5), (25, 8)])
def test_no_lane_leads_into_the_corner_of_an_l_shaped_wall(count, arm):
    wall = [Obstacle((-arm / 2, 0), size=(arm, 1)), Obstacle((0, 7), size=(1, 14))]
    stage = Stage(block(count, (-arm - 10, 0)), wall)
    stage.crowd.march(stage.all, (14, -2))
    stage.settle(20)
    x = stage.track[..., 0]
    assert (np.maximum.accumulate(x) - x).max() < 0.5  # nobody has to turn back
