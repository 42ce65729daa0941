"""Heights, clearance, sight lines and the walls of a heightfield."""

import numpy as np
import pytest

from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from rts_addon.core.navigation.ground.heightfield import Heightfield
from rts_addon.core.navigation.navigator import Navigator
from tests.core.navigation.fields import HALF, clutter, field, true_distance


def landscape(height_of, samples=81, **settings):
    axis = np.linspace(-10, 10, samples)
    terrain = Terrain(((-10, -10), (10, 10)), height_of(*np.meshgrid(axis, axis)))
    return Navigator(terrain, {}, NavigationSettings(**settings), np.array([0.5]))


def crosses(navigator):
    return navigator.find_path((-8, 0), (8, 1), 0.5).complete


@pytest.mark.parametrize("seed", range(4))
def test_clearance_is_exact_outside_and_leads_out_from_inside(seed):
    rng = np.random.default_rng(seed)
    obstacles, points = clutter(rng, 60), rng.uniform(-22, 22, (1500, 2))
    reach = rng.uniform(0.5, 4, len(points))
    distance, away = field(*obstacles).clearance(points, reach)
    truth = true_distance(obstacles, points @ [1, 1j])
    outside, near = truth > 0, (truth > 0) & (truth < reach)
    assert distance[outside] == pytest.approx(np.minimum(truth, reach)[outside])
    assert (distance[~outside] <= truth[~outside] + 1e-3).all()
    on_wall = true_distance(obstacles, (points - away * distance[:, None]) @ [1, 1j])
    assert np.abs(on_wall[near | ~outside]).max() < 1e-3


def test_the_way_out_of_two_boxes_is_not_through_the_seam_between_them():
    navigator = field(Obstacle((-3, 0), size=(6, 4)), Obstacle((3, 0), size=(6, 4)))
    distance, away = navigator.clearance(np.array([[0.1, 0.5], [0.0, 0.5]]), 1.0)
    assert distance == pytest.approx([-1.5, -1.5], abs=1e-3)
    assert away == pytest.approx(np.array([[0, 1], [0, 1]]), abs=1e-3)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nook_of_an_l_is_open_whichever_way_its_outline_runs(order):
    outline = ((0, 0), (6, 0), (6, 1), (1, 1), (1, 6), (0, 6))[::order]
    navigator = field(Obstacle((0, 0), outlines=(outline,), angle=np.pi / 2))
    distance, _ = navigator.clearance(np.array([[-3.0, 3.0], [-0.4, 4.0]]), 5.0)
    assert distance == pytest.approx([2, -0.4], abs=1e-3)


@pytest.mark.parametrize("radius", [0.3, 1.5])
def test_the_nearest_walkable_place_fits_and_no_sample_is_nearer(radius):
    rng = np.random.default_rng(5)
    obstacles, points = clutter(rng, 70), rng.uniform(-22, 22, (150, 2))
    found = field(*obstacles).nearest_walkable(points, radius) @ [1, 1j]
    axis = np.linspace(-HALF, HALF, 201)
    samples = (axis + 1j * axis[:, None]).ravel()
    free, points = samples[true_distance(obstacles, samples) >= radius], points @ [1, 1j]
    assert true_distance(obstacles, found).min() >= radius - 1e-5
    assert (abs(found - points) <= abs(free - points[:, None]).min(axis=1) + 1e-6).all()


def test_sight_agrees_with_walking_the_line():
    rng = np.random.default_rng(2)
    obstacles, starts = clutter(rng, 30), rng.uniform(-21, 21, (600, 2))
    ends, radius = starts + rng.normal(0, 5, starts.shape), rng.uniform(0.1, 1.5, len(starts))
    room = true_distance(obstacles, np.linspace(starts, ends, 400) @ [1, 1j]).min(axis=0) - radius
    decided = np.abs(room) > 0.03
    assert 100 < (room > 0).sum() < 500
    assert (field(*obstacles).in_sight(starts, ends, radius) == (room > 0))[decided].all()


def test_questions_about_no_points_have_empty_answers():
    navigator, none = field(Obstacle((0, 0), radius=1)), np.zeros((0, 2))
    assert [part.shape for part in navigator.clearance(none, 1.0)] == [(0,), (0, 2)]
    assert navigator.nearest_walkable(none, 1.0).shape == (0, 2)
    assert navigator.in_sight(none, none, 1.0).shape == navigator.reachable((5, 5), none, 1.0).shape == (0,)


def test_height_is_bilinear_and_finite_over_holes_and_beyond_the_rim():
    navigator = landscape(lambda x, y: np.where(np.hypot(x, y) < 2, np.nan, 0.01 * x * y + 3))
    heights = navigator.height_at(np.array([[5.1, -7.3], [50, 4], [0, 0]]))
    assert heights == pytest.approx([3 - 0.01 * 5.1 * 7.3, 3.4, 3])
    assert navigator.clearance(np.zeros((1, 2)), 1.0)[0][0] < -1.9


@pytest.mark.parametrize(("limit", "passes"), [(0.6, True), (0.5, False)])
def test_a_ramp_is_climbed_up_to_the_slope_limit(limit, passes):
    assert crosses(landscape(lambda x, y: np.clip(x, -3, 3) * np.tan(0.55), slope_limit=limit)) == passes


@pytest.mark.parametrize(("rise", "passes"), [(0.35, True), (0.45, False)])
def test_a_ledge_is_climbed_up_to_the_step_height(rise, passes):
    assert crosses(landscape(lambda x, y: (x > 0) * rise + 0.2 * y, step_height=0.4)) == passes


def test_a_cliff_in_fine_cells_is_not_a_flight_of_small_steps():
    assert not crosses(landscape(lambda x, y: np.clip(x, -1, 1) * 2, samples=401, step_height=0.4))


def test_retuning_opens_a_slope():
    navigator = landscape(lambda x, y: np.clip(x, -1, 1) * 2)
    assert not crosses(navigator)
    navigator.revise(settings=NavigationSettings(slope_limit=1.3))
    assert navigator.clearance(np.zeros((1, 2)), 1.0)[0][0] == 1
    assert crosses(navigator)


def test_on_speckled_ground_bumps_are_stepped_over_unless_a_step_height_is_set():
    heights = np.random.default_rng(0).normal(0, 0.06, (257, 257))
    heights[:, 200:] += 2
    terrain = Terrain(((0, 0), (30, 30)), heights)
    assert len(Heightfield(terrain, NavigationSettings(step_height=0.1), 0.1).outlines(0, 1).walls) > 20_000
    navigator = Navigator(terrain, {}, NavigationSettings(), np.array([0.1]))
    assert len(navigator.meshes[0].position) < 9000
    assert navigator.find_path((2, 2), (20, 28), 0.1).complete
    assert not navigator.find_path((2, 2), (28, 28), 0.1).complete
