"""Paths keep clear, are short, find every gap that fits, and say when they fall short."""

import numpy as np
import pytest

from benchmarks.paths import measure, read_map
from rts_addon.core import Problem
from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from rts_addon.core.navigation.layers import nav_layer
from rts_addon.core.navigation.navigator import Navigator
from tests.core.navigation.fields import HALF, along, clutter, field, flood, length, pair, pen, true_distance
from tests.shared_data import shared_file


@pytest.mark.parametrize(("name", "every"), [("arena", 1), ("BigGameHunters", 12), ("icecrown", 8)])
def test_paths_on_real_maps_keep_clear_and_beat_the_eight_way_optimum(name, every):
    figures = measure(shared_file(f"data/maps/{name}.map"), every)
    assert figures.incomplete == 0
    assert figures.clearance >= 0.4 - 1e-4
    assert figures.ratios.mean() <= 0.98
    assert figures.ratios.max() <= 1.05


def test_among_large_triangles_the_search_is_not_lured_round_the_far_side_of_an_island():
    free = read_map(shared_file("data/maps/icecrown.map"))
    terrain = Terrain(grid=tuple("".join(row) for row in np.where(free, ".", "#")))
    navigator = Navigator(terrain, {}, NavigationSettings(), np.array([0.4]))
    assert length(navigator.find_path((294.5, 378.5), (260.5, 118.5), 0.4)) < 280.71


@pytest.mark.parametrize("seed", range(12))
def test_in_clutter_a_path_keeps_clear_and_gets_as_near_as_a_flood_fill(seed):
    rng = np.random.default_rng(seed)
    obstacles = clutter(rng, 15 + 5 * seed)
    navigator = field(*obstacles, radii=(0.3,))
    axis = np.linspace(-HALF, HALF, 161)
    samples = axis + 1j * axis[:, None]
    distance = true_distance(obstacles, samples)
    for radius in (0.3, 0.8, 1.7):
        free = distance > radius + 0.03
        first = tuple(rng.choice(np.argwhere(free)))
        reached = samples[flood(free, first)]
        for goal in rng.uniform(-22, 22, (8, 2)):
            path = navigator.find_path(pair(samples[first]), goal, radius)
            assert true_distance(obstacles, along(path)).min() >= radius * 0.99
            short_by = np.linalg.norm(path.corners[-1] - goal)
            assert short_by <= abs(reached - complex(*goal)).min() + 0.01
            assert path.complete == (short_by < 1e-6)
            assert path.complete == navigator.reachable(path.corners[0], goal[None], radius)[0]


def test_open_ground_is_crossed_in_one_leg():
    path = field(half=750).find_path((-700, 3), (700, -5), 0.5)
    assert path.complete
    assert path.corners.tolist() == [[-700, 3], [700, -5]]


@pytest.mark.parametrize("angle", np.linspace(0, 6, 7))
@pytest.mark.parametrize("side", [-1, 1])
def test_on_a_big_field_a_path_passes_one_small_rock_on_the_shorter_side(angle, side):
    way, rock = np.exp(1j * angle), 130 - 40j
    navigator = field(Obstacle(pair(rock), radius=1), half=750)
    start, goal = (pair(rock + way * complex(x, 0.1 * side)) for x in (-300, 40))
    path = navigator.find_path(start, goal, 0.5)
    assert ((((path.corners[1:-1] @ [1, 1j]) - rock) / way).imag * side > 1.4).all()
    assert 340 < length(path) < 340.05


@pytest.mark.parametrize("scale", [0.1, 1, 50])
@pytest.mark.parametrize("angle", [0, 0.4, 2.0])
@pytest.mark.parametrize(("radius", "fits"), [(0.5, True), (1.9, True), (2.0, True), (2.05, False)])
def test_a_gap_lets_through_exactly_the_units_that_fit(scale, angle, radius, fits):
    turn = np.exp(1j * angle) * scale
    walls = [Obstacle(pair(y * turn), size=(2 * scale, 40 * scale), angle=angle) for y in (22j, -22j)]
    navigator = field(*walls, radii=(0.5 * scale,), half=HALF * scale)
    path = navigator.find_path(pair((-9 + 7j) * turn), pair((9 + 8j) * turn), radius * scale)
    assert path.complete == fits
    assert true_distance(walls, along(path), HALF * scale).min() >= radius * scale * 0.999


def test_a_corner_that_faces_the_middle_of_a_long_wall_narrows_the_way():
    navigator = field(Obstacle((0, -3), size=(30, 30), angle=np.pi / 4), radii=(2,))
    gap = HALF + 3 - 15 * np.sqrt(2)
    assert navigator.find_path((-15, 17), (15, 17), gap / 2 * 0.99).complete
    assert not navigator.find_path((-15, 17), (15, 17), gap / 2 * 1.01).complete


@pytest.mark.parametrize("radius", [0.4, 0.5])
def test_a_winding_corridor_one_cell_wide_is_followed(radius):
    grid = (".....", "####.", ".....", ".####", ".....")
    navigator = Navigator(Terrain(grid=grid), {}, NavigationSettings(), np.array([]))
    path = navigator.find_path((0.5, 0.5), (4.5, 4.5), radius)
    assert path.complete
    assert 13 < length(path) < 16
    assert navigator.in_sight(path.corners[:-1], path.corners[1:], radius).all()


def test_cells_that_meet_at_a_corner_leave_no_gap():
    navigator = Navigator(Terrain(grid=(".#", "#.")), {}, NavigationSettings(), np.array([0.4]))
    assert not navigator.find_path((0.5, 0.5), (1.5, 1.5), 0.01).complete


@pytest.mark.parametrize("angle", [0, 0.001, 0.05, 0.7])
def test_no_path_leaves_a_thin_turned_pen(angle):
    navigator, turn = field(*pen(angle)), np.exp(1j * angle)
    for start in np.random.default_rng(1).uniform(-7.7, 7.7, (20, 2)) @ [1, 1j]:
        path = navigator.find_path(pair(start * turn), pair((15 + 2j) * turn), 0.5)
        assert not path.complete
        assert path.corners[-1] == pytest.approx(pair((7.49 + 2j) * turn), abs=1e-3)
    inside_and_out = np.array([pair(7 * turn), pair(7.8 * turn), pair(9 * turn)])
    assert navigator.reachable((0, 0), inside_and_out, 0.5).tolist() == [True, False, False]


def test_a_goal_in_a_rock_ends_against_it():
    path = field(Obstacle((5, 0), radius=2)).find_path((-10, 0), (5.5, 0), 0.5)
    assert not path.complete
    assert path.corners[-1] == pytest.approx((7.5, 0))


@pytest.mark.parametrize(("start", "way_out"), [((5, 1), (5, 2.5)), ((900, 3), (19.5, 3))])
def test_a_start_in_a_rock_or_off_the_map_takes_the_nearest_way_out_and_goes_on(start, way_out):
    path = field(Obstacle((5, 0), radius=2)).find_path(start, (5, -10), 0.5)
    assert path.complete
    assert path.corners[:2] == pytest.approx(np.array([start, way_out]))


def test_a_unit_that_fits_nowhere_stays_put():
    path = field().find_path((1, 2), (5, 5), 30)
    assert not path.complete
    assert path.corners.tolist() == [[1, 2], [1, 2]]


def test_a_longer_search_counts_as_more_work():
    navigator = field(*clutter(np.random.default_rng(3), 40))
    start = navigator.nearest_walkable(np.array([[-18.0, -18.0]]), 0.5)[0]
    navigator.find_path(start, start, 0.5)
    trivial = navigator.work_done
    navigator.find_path(start, (18, 18), 0.5)
    assert navigator.work_done > 2 * trivial > 0


def test_a_path_winds_through_an_orchard_that_it_only_just_fits():
    trees = [Obstacle((x, y), radius=0.5) for x in range(-44, 45, 2) for y in range(-44, 45, 2)]
    navigator = field(*trees, half=50)
    path = navigator.find_path((-47, -46), (47, 40), 0.5)
    assert path.complete
    assert navigator.in_sight(path.corners[:-1], path.corners[1:], 0.499).all()


def serpentine(side):
    """One corridor that runs up and down through the whole grid."""
    blocked = np.zeros((side, side), bool)
    blocked[:, 1::2] = True
    blocked[-1, 1::4] = blocked[0, 3::4] = False
    return tuple("".join("#" if cell else "." for cell in row) for row in blocked.tolist())


@pytest.mark.parametrize("by_cells", [False, True])
def test_a_path_of_many_turns_is_tight_with_a_mesh_and_nearly_so_by_cells(by_cells, monkeypatch):
    if by_cells:
        monkeypatch.setattr(nav_layer, "MAX_GRID_WALLS", 0)
    navigator = Navigator(Terrain(grid=serpentine(61)), {}, NavigationSettings(), np.array([0.4]))
    path = navigator.find_path((0.5, 0.5), (60.5, 60.5), 0.4)
    assert path.complete and length(path) == pytest.approx(31 * 60 + 60, rel=0.02)
    assert navigator.in_sight(path.corners[:-1], path.corners[1:], 0.399).all()
    navigator.place("fence", Obstacle((30.5, 20), size=(1, 0.05)))
    for _ in range(5):
        navigator.step()
    cut = navigator.find_path((0.5, 0.5), (60.5, 60.5), 0.4)
    assert not cut.complete and cut.corners[-1] == pytest.approx((30.5, 60.5), abs=0.2)
    assert navigator.reachable((0.5, 0.5), np.array([(2.5, 9), (40.5, 9)]), 0.4).tolist() == [True, False]


def test_a_grid_with_too_many_corners_is_refused():
    with pytest.raises(Problem, match="the limit is 700,000"):
        Terrain(grid=("#." * 1024, ".." * 1024) * 1024)
