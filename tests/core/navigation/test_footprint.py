"""Footprints follow what really stands between two heights."""

from itertools import pairwise

import numpy as np
import pytest

from rts_addon.core.navigation.geometry.footprint import footprint
from rts_addon.core.navigation.geometry.level import Obstacle
from tests.core.navigation.fields import field, pair

LOW, HIGH = 0.2, 1.8


def fence(posts, bottom=0, top=2):
    """Upright planes of no thickness from post to post."""
    quads = [((*a, bottom), (*b, bottom), (*b, top), (*a, top)) for a, b in pairwise(posts)]
    return np.array([triangle for a, b, c, d in quads for triangle in ((a, b, c), (a, c, d))], float)


def box(left, front, right, back, bottom=0, top=3):
    a, b, c, d = (left, front), (right, front), (right, back), (left, back)
    lids = [[(*corner, z) for corner in half] for half in ((a, b, c), (a, c, d)) for z in (bottom, top)]
    return np.concatenate([fence([a, b, c, d, a], bottom, top), lids])


def turned(triangles, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    return triangles @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def area(outline):
    x, y = np.array(outline).T
    return (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2


def standing(triangles):
    return field(Obstacle((0, 0), outlines=footprint(triangles, LOW, HIGH)))


@pytest.mark.parametrize("scale", [0.1, 1, 50])
@pytest.mark.parametrize("angle", [0, 0.3, 2.5])
def test_a_closed_box_is_its_four_corners(scale, angle):
    (outline,) = footprint(turned(box(1, 2, 3, 9), angle) * scale, LOW * scale, HIGH * scale)
    corners = np.array([1 + 2j, 3 + 2j, 3 + 9j, 1 + 9j]) * np.exp(1j * angle)
    assert len(outline) == 4
    assert abs(np.array(outline) @ [1, 1j] / scale - corners[:, None]).min(axis=1).max() < 0.02


@pytest.mark.parametrize("angle", [0, 0.3])
def test_an_l_shaped_wall_stays_an_l(angle):
    (outline,) = footprint(turned(np.concatenate([box(0, 0, 10, 1), box(0, 0, 1, 6)]), angle), LOW, HIGH)
    assert 6 <= len(outline) <= 8
    assert area(outline) == pytest.approx(15, rel=0.08)


def test_a_gate_is_open_under_its_arch():
    gate = np.concatenate([box(-20, -1, -1, 1), box(1, -1, 20, 1), box(-1, -1, 1, 1, bottom=2)])
    assert standing(gate).in_sight(np.array([[0, -5.0]]), np.array([[0, 5.0]]), 0.95)[0]
    assert len(footprint(gate, LOW, 2.5)) == 1


@pytest.mark.parametrize("posts", [4, 7, 24])
def test_a_ring_of_fence_holds_units_in_and_leaves_them_room(posts):
    navigator = standing(
        fence([pair(8 * np.exp(1j * (0.05 + n * 2 * np.pi / posts))) for n in range(posts + 1)])
    )
    assert navigator.clearance(np.zeros((1, 2)), 9.0)[0][0] == pytest.approx(
        8 * np.cos(np.pi / posts), abs=0.25
    )
    assert not navigator.find_path((0, 0), (15, 0), 0.2).complete


def test_each_yard_of_a_lattice_stays_open():
    lines = [fence([(n, -9), (n, 9)]) for n in (-9, -3, 3, 9)] + [
        fence([(-9, n), (9, n)]) for n in (-9, -3, 3, 9)
    ]
    navigator = standing(np.concatenate(lines))
    yards = np.array([(x, y) for x in (-6.0, 0, 6) for y in (-6, 0, 6)])
    assert navigator.clearance(yards, 5.0)[0].min() > 2.7
    assert navigator.reachable((0, 0), yards, 0.3).sum() == 1


@pytest.mark.parametrize("end", [(6, 0), (0, 6), (6, 2.5), (6, 6)])
def test_a_plane_of_no_thickness_blocks(end):
    plane = fence([(0, 0), end])
    (outline,) = footprint(plane, LOW, HIGH)
    middle, across = complex(*end) / 2, complex(*end) * 0.3j
    assert len(outline) <= 6
    assert 0 < area(outline) < 1
    assert not standing(plane).in_sight(
        np.array([pair(middle - across)]), np.array([pair(middle + across)]), 0.01
    )[0]


def test_a_tree_blocks_with_its_trunk_and_not_its_crown():
    (outline,) = footprint(np.concatenate([box(0, 0, 0.5, 0.5), box(-3, -3, 3, 3, 2.5, 6)]), LOW, HIGH)
    assert area(outline) == pytest.approx(0.25, rel=0.02)


def test_a_pyramid_is_as_wide_as_it_is_at_the_lower_height():
    base = [(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0), (-2, -2, 0)]
    (outline,) = footprint(np.array([(a, b, (0, 0, 4)) for a, b in pairwise(base)], float), 1, 2)
    assert area(outline) == pytest.approx(9, rel=0.02)


@pytest.mark.parametrize("triangles", [np.zeros((0, 3, 3)), box(0, 0, 2, 2, 0, 0.1), box(0, 0, 2, 2, 2, 3)])
def test_nothing_between_the_heights_blocks_nothing(triangles):
    assert footprint(triangles, LOW, HIGH) == ()
