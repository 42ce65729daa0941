"""The measures of gap and drag give known answers on a walker of three points."""

import numpy as np
import pytest

from benchmarks.support.foot_contact import drag, gap, split_feet
from tests.benchmarks.test_foot_slide import walker


@pytest.mark.parametrize("height", [0, 0.07, -0.04])
def test_the_gap_is_that_of_the_worst_planted_foot(height):
    clearance = walker(0)[..., 2] + (0, 0.01, height)
    assert gap(clearance, [np.array([1]), np.array([2])]) == pytest.approx(max(abs(height), 0.01))


@pytest.mark.parametrize("slide", [0, 0.25])
def test_the_drag_adds_up_how_far_planted_feet_creep(slide):
    tracks = walker(slide)
    assert drag(tracks, tracks[..., 2]) == pytest.approx(58 * 0.1 * slide)


def test_four_feet_are_told_apart():
    standing = np.array([(1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0), (0, 0, 2)])
    assert [foot.tolist() for foot in split_feet(standing, 4)] == [[0], [1], [2], [3]]
