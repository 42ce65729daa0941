"""The mesh follows obstacles and the Caravan, a few tiles a step."""

import numpy as np
import pytest

from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from rts_addon.core.navigation.navigator import Navigator
from rts_addon.core.navigation.navmesh import mesh
from rts_addon.core.navigation.navmesh.triangulation import FRAME_SITES, Triangulation
from tests.core.navigation.fields import along, clutter, field, length, true_distance


def settle(navigator, steps=100):
    for _ in range(steps):
        navigator.step()


def forest(count, half):
    spots = np.random.default_rng(0).uniform(-half, half, (count, 2))
    return [Obstacle(tuple(spot), radius=0.6) for spot in spots]


def triangles(mesh):
    def at(*sites):
        return frozenset((mesh.position[site], mesh.radius[site]) for site in sites)

    return {at(a, b, c) for a, fan in enumerate(mesh.fan) for b, c in fan.items()}


def test_removing_sites_leaves_the_triangulation_of_the_rest():
    rng = np.random.default_rng(0)
    discs = [(complex(*rng.uniform(-9, 9, 2)), float(rng.choice([0, 0, 0.3, 2.5]))) for _ in range(300)]
    edited, fresh = Triangulation(0.5), Triangulation(0.5)
    sites = [edited.add(*disc) for disc in discs]
    assert any(not fan for fan in edited.fan[FRAME_SITES:]), "some sites should be buried"
    for site in sites[:220]:
        edited.release(site)
    for disc in discs[220:]:
        fresh.add(*disc)
    assert triangles(edited) == triangles(fresh)


def test_a_new_building_counts_at_once_for_clearance_and_after_a_step_for_paths():
    navigator, house = field(), Obstacle((0, 0), size=(4, 6))
    version = navigator.version
    navigator.place("house", house)
    assert navigator.clearance(np.array([[1.5, 0]]), 1.0)[0][0] == pytest.approx(-0.5, abs=1e-3)
    assert navigator.version > version
    version = navigator.version
    settle(navigator, 3)
    assert navigator.version > version
    assert true_distance([house], along(navigator.find_path((-9, 0), (9, 0), 0.5))).min() > 0.499
    covered = navigator.find_path((1.5, 0), (-9, 0), 0.5)
    assert covered.complete
    assert covered.corners[1] == pytest.approx((2.5, 0))
    navigator.remove("house")
    settle(navigator, 3)
    assert length(navigator.find_path((-9, 0), (9, 0), 0.5)) == 18


def test_the_version_rests_while_nothing_changes():
    rock = Obstacle((3, 3), radius=1)
    navigator = field(rock)
    version = navigator.version
    navigator.place("0", rock)
    navigator.remove("never there")
    settle(navigator)
    assert navigator.version == version


@pytest.mark.parametrize("seed", range(3))
def test_after_many_edits_the_paths_are_those_of_a_fresh_build(seed):
    rng = np.random.default_rng(seed)
    obstacles = dict(enumerate(clutter(rng, 30)))
    edited = field(*obstacles.values())
    for number, obstacle in zip(rng.integers(0, 40, 40).tolist(), clutter(rng, 40), strict=True):
        if number % 4:
            obstacles[number] = obstacle
            edited.place(str(number), obstacle)
        else:
            obstacles.pop(number, None)
            edited.remove(str(number))
        edited.step()
    settle(edited)
    fresh = field(*obstacles.values())
    for start, goal in fresh.nearest_walkable(rng.uniform(-20, 20, (40, 2)), 0.5).reshape(-1, 2, 2):
        path, expected = edited.find_path(start, goal, 0.5), fresh.find_path(start, goal, 0.5)
        assert path.complete == expected.complete
        assert length(path) == pytest.approx(length(expected), rel=0.05)
        assert true_distance(obstacles.values(), along(path)).min() > 0.495


def test_the_same_edits_give_the_same_paths_bit_for_bit():
    def run():
        rng = np.random.default_rng(4)
        navigator = field(*clutter(rng, 30))
        for obstacle in clutter(rng, 10):
            navigator.place("dragged", obstacle)
            navigator.step()
            yield navigator.find_path((-18, -18), (18, 18), 0.5).corners.tobytes(), navigator.work_done

    assert list(run()) == list(run())


def test_a_large_change_is_spread_over_steps():
    navigator = field(half=60)
    for number, tree in enumerate(forest(400, 58)):
        navigator.place(str(number), tree)
    version, counts = navigator.version, [len(navigator.layers_for(0).layers[0].open_lines())]
    while navigator.version == version:
        navigator.step()
        counts.append(len(navigator.layers_for(0).layers[0].open_lines()))
    assert counts[-1] > 1000
    assert max(np.diff(counts)) < counts[-1] / 4


def test_the_mesh_rolls_on_with_the_caravan_and_a_strict_range_ends_the_paths():
    trees = forest(500, 100)
    navigator = field(*trees, half=100)
    navigator.revise(settings=NavigationSettings(strict_range=True))
    for x in np.arange(-60, 60, 0.5):
        navigator.cover(np.array([x, 0]), 20)
        navigator.step()
    settle(navigator)
    from_caravan = abs(navigator.layers_for(0).layers[0].open_lines() - 60)
    assert 20 < from_caravan.max() < 45
    ahead, behind = navigator.nearest_walkable(np.array([[75.0, 5], [-60, 0]]), 0.5)
    assert navigator.find_path((50, -5), ahead, 0.5).complete
    path = navigator.find_path(ahead, behind, 0.5)
    assert not path.complete
    assert path.corners[-1] == pytest.approx((40, 0), abs=2)
    assert true_distance(trees, along(path), 100).min() > 0.499
    assert navigator.reachable(ahead, np.array([path.corners[-1], behind]), 0.5).tolist() == [True, False]


@pytest.mark.parametrize("strict", [False, True])
def test_a_path_leaves_the_caravans_range_to_get_round_a_wall_unless_that_is_strict(strict):
    wall = Obstacle((0, 0), size=(1, 150))
    navigator = field(wall, half=100)
    navigator.revise(settings=NavigationSettings(strict_range=strict))
    navigator.cover(np.zeros(2), 20)
    before = navigator.meshes[0].changes
    with navigator.aside():
        assert navigator.find_path((-5, 0), (5, 0), 0.5).complete != strict
    assert navigator.meshes[0].changes == before
    path = navigator.find_path((-5, 0), (5, 0), 0.5)
    assert path.complete != strict and true_distance([wall], along(path), 100).min() > 0.499
    assert navigator.reachable((-5, 0), np.array([[5.0, 0]]), 0.5).tolist() == [not strict]


def test_a_unit_beyond_the_range_gets_its_path_and_the_extra_mesh_goes_again():
    wall = Obstacle((70, 5), size=(6, 1))
    navigator = field(wall, *forest(200, 50), half=100)
    navigator.cover(np.zeros(2), 20)
    sites = len(triangles(navigator.meshes[0]))
    path = navigator.find_path((70, 0), (70, 12), 0.5)
    assert path.complete and 12 < length(path) < 16
    settle(navigator, 400)
    assert len(triangles(navigator.meshes[0])) == pytest.approx(sites, rel=0.05)


def test_a_unit_left_behind_walks_back_round_what_is_in_its_way():
    walls = [Obstacle((-60, 0), size=(1, 14)), Obstacle((-8, 0), radius=3)]
    navigator = field(*walls, half=100)
    navigator.cover(np.zeros(2), 20)
    for start in ((-70, 0), (-50, 0)):
        path = navigator.find_path(start, (0, 0), 0.5)
        assert path.complete
        assert tuple(path.corners[0]) == start
        assert true_distance(walls, along(path), 100).min() > 0.499
    assert navigator.nearest_walkable(np.array([[-70.0, 0]]), 0.5).tolist() == [[-70, 0]]


def test_the_overlay_lines_stay_out_of_obstacles():
    obstacles = [Obstacle((5, 5), radius=3), Obstacle((-6, -4), size=(8, 5), angle=0.4)]
    lines = field(*obstacles).layers_for(0).layers[0].open_lines()
    assert len(lines) > 30
    assert true_distance(obstacles, lines.mean(axis=1)).min() > -1e-6


def test_a_kept_mesh_plays_as_a_new_one_does_whatever_became_of_its_copies():
    spots = np.random.default_rng(3).uniform(-20, 20, (120, 2)).tolist()
    rocks = {
        str(n): Obstacle(spot, radius=0.7) if n % 2 else Obstacle(spot, size=(2, 1), angle=n)
        for n, spot in enumerate(spots)
    }

    def played(removed):
        navigator = Navigator(Terrain(((-25, -25), (25, 25))), rocks, NavigationSettings(), np.array([0.4]))
        for name in removed:
            navigator.remove(str(name))
            navigator.step()
        return repr(vars(navigator.meshes[0])), navigator.find_path(
            (-24, -24), (24, 24), 0.4
        ).corners.tobytes()

    mesh._built.clear()
    fresh = played(range(40))
    assert played(range(30, 100)) != fresh
    assert played(range(40)) == fresh and len(mesh._built) == 1
