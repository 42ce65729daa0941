"""A view of 200 by 100 pixels that looks down from a height of 10, and there sees 20 by 10 of the ground."""

import numpy as np
import pytest

from rts_addon.core.view.projection import Projection

PERSPECTIVE = Projection([(1, 0, 0, 0), (0, 2, 0, 0), (0, 0, -1, 9), (0, 0, -1, 10)], 1, 200, 100)
ORTHOGRAPHIC = Projection([(0.1, 0, 0, 0), (0, 0.2, 0, 0), (0, 0, -0.01, 0), (0, 0, 0, 1)], 0.1, 200, 100)
either_view = pytest.mark.parametrize("view", [PERSPECTIVE, ORTHOGRAPHIC])


@either_view
def test_a_point_has_a_pixel_and_a_distance_outside_the_view(view):
    points = np.array([(0.0, 0, 0), (9, -4, 0), (13, 0, 0), (0, -7, 0)])
    pixels, outside, zoom = view.locate(points)
    assert np.allclose(pixels, [(100, 50), (190, 10), (230, 50), (100, -20)])
    assert np.allclose(outside, [-5, -1, 3, 2])
    assert np.allclose(zoom, 10) and np.allclose(view.pixel_size(points), 0.1)
    assert view.project(points)[1].tolist() == [True, True, False, False]


def test_what_is_nearer_looks_larger_and_what_is_behind_the_eye_is_never_in_view():
    pixels, outside, zoom = PERSPECTIVE.locate(np.array([(2.0, 0, 5), (0, 0, 10), (0, 0, 15)]))
    assert np.allclose(pixels[0], (140, 50)) and zoom[0] == 20
    assert np.isposinf(outside[1:]).all()


@either_view
def test_one_point_is_projected_as_it_is_among_many(view):
    points = np.random.default_rng(0).uniform(-15, 15, (300, 3))
    points[0, 2] = np.nan
    pixels, in_view = view.project(points)
    alone = [view.pixel_of(*point) for point in points.tolist()]
    assert [pixel is not None for pixel in alone] == in_view.tolist() and in_view.any()
    assert np.allclose(list(filter(None, alone)), pixels[in_view])


@either_view
def test_a_segment_is_culled_only_if_both_ends_are_beyond_one_side(view):
    starts = np.array([(-20.0, 0, 0), (11, 0, 0), (0, -6, 0), (0, 0, 0), (11, 0, 0)])
    ends = np.array([(20.0, 0, 0), (30, 3, 0), (5, -9, 0), (0, 40, 0), (0, 6, 0)])
    assert view.may_show(starts, ends).tolist() == [True, False, False, True, True]
