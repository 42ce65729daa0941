"""The tilt of hulls and quadrupeds, the bank of flyers and the odometer, none of which the game feels."""

import math

import numpy as np
import pytest

from rts_addon.core.animation.ground_tilt import aim_from, fit_to_ground
from tests.core.scenes import unit, world_of

SLOPE = math.radians(20)
RISE = 80 * math.tan(SLOPE)
HILLSIDE = {"bounds": [[-40, -40], [40, 40]], "heights": [[0, RISE], [0, RISE]]}


def world_with(orders=(), heading=0, terrain=HILLSIDE, **kind):
    one = unit("u", type="t", heading=heading)
    return world_of(
        one, unit_types={"t": kind}, terrain=terrain, orders=[{"units": ["u"], **each} for each in orders]
    )


def matrix(roll, pitch, heading):
    def about(axis, angle):
        turn, (i, j) = np.eye(3), ((axis + 1) % 3, (axis + 2) % 3)
        turn[[i, i, j, j], [i, j, i, j]] = math.cos(angle), -math.sin(angle), math.sin(angle), math.cos(angle)
        return turn

    return about(2, heading) @ about(1, pitch) @ about(0, roll)


@pytest.mark.parametrize("heading", [0, 1, 2.5, -1.6])
def test_a_hull_lies_flat_a_quadruped_only_pitches_and_a_biped_stands_upright(heading):
    hull, horse, man = (
        world_with(heading=heading, **kind).render_state().rotations([0])[0]
        for kind in ({"locomotion": "tracks", "length": 3}, {"length": 3}, {})
    )
    assert matrix(*hull)[:, 2] == pytest.approx((-math.sin(SLOPE), 0, math.cos(SLOPE)), abs=1e-5)
    assert horse[:2] == pytest.approx((0, hull[1])) and not man[:2].any()


def test_a_hull_at_the_edge_of_a_cliff_does_not_tip_over_it():
    def cliff(points, _z):
        return np.where(points[:, 0] > 1, -30.0, 0)

    z, slope = fit_to_ground(np.zeros((1, 3)), np.zeros(1), np.array([[2.0, 1]]), cliff)
    assert not z.any() and not slope.any()


def test_the_odometer_counts_the_distance_along_the_slope():
    world = world_with([{"move": [10, 0]}], locomotion="tracks", length=3)
    world.run(10)
    driven = world.unit("u").position[0] / math.cos(SLOPE)
    assert driven > 10 and world.render_state().odometer[0] == pytest.approx((driven, 0), abs=0.02)


def test_a_flyer_banks_into_a_turn_and_bobs_at_rest_without_changing_the_game():
    orders = [{"move": [30, 0]}, {"time": 2, "move": [6, 9]}]
    watched, unwatched = (world_with(orders, locomotion="air") for _ in range(2))
    states = [(watched.step(), watched.render_state(0.5))[1] for _ in range(420)]
    unwatched.run(14)
    assert min(state.tilt[0, 0] for state in states[60:120]) < -0.1  # its left side dips
    assert np.abs(states[-1].tilt).max() < 1e-3
    assert 0.02 < np.ptp([state.position[0, 2] for state in states[-80:]]) < 0.2
    assert watched.state_hash() == unwatched.state_hash()


def test_an_aim_points_the_same_way_from_a_tilted_hull():
    tilt, aim = np.array([[0.3, -0.2]]), np.array([[2.0, 0.1]])
    (yaw, rise), (own_yaw, own_rise) = aim[0], aim_from(tilt, aim)[0]
    assert (matrix(*tilt[0], 0) @ matrix(0, -own_rise, own_yaw))[:, 0] == pytest.approx(
        matrix(0, -rise, yaw)[:, 0]
    )
