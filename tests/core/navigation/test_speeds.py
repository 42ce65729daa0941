"""Roads, mud and no-go ground: a path is the quickest, and a unit walks at its ground's speed."""

import numpy as np
import pytest

from tests.core.navigation.soups import (
    RADIUS,
    box,
    bridge,
    length,
    navigator_of,
    quad,
    send,
    terrain_of,
    walker,
    world_on,
)

FIELD = quad(-40, 40, -40, 40)


def seconds(*parts, start=(-30, 0, 0), goal=(30, 0, 0)):
    track = send(world_on(terrain_of(*parts), walker("ada", start)), ["ada"], goal)[:, 0]
    assert track[-1] == pytest.approx(goal, abs=0.01)
    return len(track) / 30 - 0.15  # less the time to start and stop


@pytest.mark.parametrize("factor", [0.5, 2])
def test_a_unit_walks_at_its_grounds_speed(factor):
    assert seconds((FIELD, factor)) == pytest.approx(20 / factor, rel=0.02)


@pytest.mark.parametrize("lift", [0, 0.02])
def test_a_road_is_joined_at_snells_angle(lift):
    # The quickest way to a road that is twice as fast meets it at 30 degrees from its normal.
    best = (2 * 8 / np.cos(np.pi / 6) + (60 - 2 * 8 * np.tan(np.pi / 6)) / 2) / 3
    assert seconds(FIELD, (quad(-40, 40, 8, 11, lift), 2)) == pytest.approx(best, rel=0.05)


def test_a_road_that_is_too_far_off_is_left_alone():
    navigator = navigator_of(FIELD, (quad(-40, 40, 30, 33), 1.5))
    assert navigator.find_path((-30, 0), (30, 0), RADIUS).corners.tolist() == [[-30, 0], [30, 0]]


@pytest.mark.parametrize(
    ("half_width", "half_depth", "best"), [(10, 6, 2 * np.hypot(20, 6) + 20), (0.5, 30, 63)]
)
def test_mud_is_skirted_or_crossed_whichever_is_quicker(half_width, half_depth, best):
    mud = quad(-half_width, half_width, -half_depth, half_depth), 0.25
    assert seconds(FIELD, mud) == pytest.approx(best / 3, rel=0.04)


def test_no_go_ground_is_never_entered():
    navigator = navigator_of(FIELD, (quad(-1, 1, -40, 20), 0))
    assert length(navigator.find_path((-5, 0), (5, 0), RADIUS).corners) > 42


def test_a_bridge_is_taken_over_mud_and_a_wall_still_counts():
    ground, *deck = bridge()
    parts = ground, *deck, (quad(-4, 4, -30, 30), 0.1), box(-20, -19, -4, 12, 0, 3)
    found = navigator_of(*parts).find_path((-25, 9, 0), (20, 9, 0), RADIUS)
    assert found.complete and found.profile[1].max() == 3 and length(found.corners) < 57


@pytest.mark.parametrize("y", [-0.6, -0.3, 0, 0.4])
def test_a_company_takes_the_road_too(y):
    units = [walker(f"u{n}", (-30 - 1.2 * (n // 3), y + 1.2 * (n % 3), 0)) for n in range(9)]
    world = world_on(terrain_of(FIELD, (quad(-40, 40, 8, 14), 2.5)), *units)
    assert len(send(world, [unit.id for unit in units], (30, 0))) / 30 < 15
