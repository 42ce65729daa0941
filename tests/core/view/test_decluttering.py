import numpy as np

from rts_addon.core.view.decluttering import largest_in_view, stacked


def test_boxes_are_raised_just_clear_of_the_earlier_ones():
    boxes = np.array([(0, 0, 30, 10), (20, 4, 50, 14), (60, 0, 90, 10), (10, 2, 25, 22)], float)
    assert (stacked(boxes) - boxes).tolist() == [[0, lift, 0, lift] for lift in (0, 6, 0, 18)]


def test_no_two_of_a_heap_of_boxes_overlap():
    random = np.random.default_rng(1)
    low = random.integers(0, 200, (70, 2))
    boxes = np.hstack([low, low + random.integers(10, 60, (70, 2))]).astype(float)
    boxes = np.array(stacked(boxes))
    overlaps = ((boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, :2] < boxes[:, None, 2:])).all(axis=2)
    assert np.array_equal(overlaps, np.eye(70, dtype=bool))


def test_what_is_outside_the_view_gets_only_the_places_that_are_left():
    eligible, sizes = np.array([True, True, False, True]), np.array([9.0, 2, 8, 3])
    outside = np.array([1.0, 0, -1, -1])
    assert sorted(largest_in_view(eligible, sizes, outside, 2)) == [1, 3]
    assert sorted(largest_in_view(eligible, sizes, outside, 3)) == [0, 1, 3]
