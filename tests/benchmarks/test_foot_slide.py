"""The foot slide measure gives known answers on a walker of three points."""

import numpy as np
import pytest

from benchmarks.support.foot_slide import foot_slide


def walker(slide, cycles=3):
    """A head and two feet. A planted foot creeps on at `slide` times the body's speed."""
    frames = np.arange(20 * cycles + 1)
    tracks = np.zeros((len(frames), 3, 3))
    tracks[:, :, 0], tracks[:, 0, 2] = 0.1 * frames[:, None], 2
    for foot, phase in ((1, frames % 20), (2, (frames + 10) % 20)):
        tracks[:, foot, 0] += 0.1 * (1 - slide) * np.abs(phase - 10)
        tracks[:, foot, 2] = 0.3 * (phase > 10)
    return tracks


@pytest.mark.parametrize("slide", [0, 0.25, 1, -0.4])
def test_the_slide_is_that_of_the_planted_foot_at_any_scale_and_height(slide):
    assert foot_slide(walker(slide)) == pytest.approx(abs(slide), abs=1e-9)
    assert foot_slide(walker(slide)[..., [1, 0, 2]] * 50 + 7) == pytest.approx(abs(slide), abs=1e-9)


def test_a_point_that_stays_put_above_the_ground_is_no_foot():
    tracks = walker(1)
    tracks[20:, 0, 0] = tracks[20, 0, 0]
    tracks[-1, 0, 0] = tracks[-1, 1, 0]  # the head catches up in the end
    assert foot_slide(tracks) == pytest.approx(1)


def test_frames_in_the_air_are_left_out():
    tracks = walker(0.25)
    tracks[5:25, :, 2] += 0.5
    assert foot_slide(tracks) == pytest.approx(0.25)


def test_a_character_that_stands_is_refused():
    with pytest.raises(ValueError, match="does not travel"):
        foot_slide(walker(0)[[0, 0, 0]])
