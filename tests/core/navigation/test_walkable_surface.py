"""The walkable surface is open just where the navigator is, on every floor."""

import numpy as np
import pytest

from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle
from rts_addon.core.navigation.walkable_surface import NavigationLevel, build_in_steps, walkable_surface
from tests.core.navigation.soups import HEIGHT, RADIUS, box, bridge, navigator_of, quad, terrain_of, turned


def covering(surface, point):
    """Return the triangles over and under a point, and their heights there."""
    corners = surface.vertices[surface.triangles]
    offsets = corners[..., :2] - point
    after, before = np.roll(offsets, -1, axis=1), np.roll(offsets, 1, axis=1)
    weights = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
    rows = np.flatnonzero((weights >= 0).all(axis=1))
    return rows, (weights[rows] * corners[rows, :, 2]).sum(axis=1) / weights[rows].sum(axis=1)


def test_each_floor_is_covered_once_and_eroded_by_the_radius():
    navigator = navigator_of(*bridge(), obstacles=[Obstacle((3, 6), radius=1.5)])
    surface = walkable_surface(navigator, RADIUS, HEIGHT)
    assert surface.island_count == 1
    stacked = 0
    for point in np.random.default_rng(1).uniform((-16, -4), (16, 9), (250, 2)):
        floors = navigator.ground.floors_at(np.array([complex(*point)])).z
        points, found = np.tile(point, (len(floors), 1)), covering(surface, point)[1]
        surely, perhaps = (navigator.fits(points, share * RADIUS, floors, HEIGHT) for share in (1.3, 0.7))
        covers = (np.abs(found - floors[:, None]) < 0.15).sum(axis=1)
        assert covers.sum() == len(found) and (surely <= covers).all() and (covers <= perhaps).all(), point
        stacked += len(found) == 2
    assert stacked > 10


@pytest.mark.parametrize(("door", "lintel", "is_open"), [(1.2, 2, True), (0.8, 2, False), (3, 1.5, False)])
def test_a_door_is_open_only_if_the_unit_fits(door, lintel, is_open):
    walls = box(0, 1, -5, -door / 2, 0, 4), box(0, 1, door / 2, 5, 0, 4), box(0, 1, -2, 2, lintel, 4)
    navigator = navigator_of(quad(-5, 5, -5, 5), *walls, radii=(0.2, RADIUS), heights=(1, HEIGHT))
    surface = walkable_surface(navigator, RADIUS, HEIGHT)
    west, east = (surface.island[covering(surface, (x, 0.1))[0][0]] for x in (-3, 3))
    assert (west == east) == is_open == (covering(surface, (0.5, 0.01))[1] < 1).any()
    assert navigator.find_path(np.array([-3, 0]), np.array([3, 0]), RADIUS, HEIGHT).complete == is_open


def test_it_is_built_in_steps_with_the_speed_of_each_road():
    terrain = terrain_of(quad(-9, 9, -9, 9), (quad(-9, 9, -1, 1, 0.01), 2), (quad(3, 6, 3, 6, 0.01), 0.5))
    level = NavigationLevel(
        terrain, {"": Obstacle((-5, 5), radius=1)}, NavigationSettings(), ((RADIUS, HEIGHT),)
    )
    work = build_in_steps(level, RADIUS, HEIGHT)
    with pytest.raises(StopIteration) as done:
        while True:
            next(work)
    surface = done.value.value
    speeds = [
        surface.speed[covering(surface, point)[0]].tolist()
        for point in ((2.1, 0.2), (4.4, 4.7), (2.1, -5.2), (-5, 5))
    ]
    assert speeds == [[2], [0.5], [1], []]


def test_a_road_keeps_its_width_where_walls_are_near():
    walls = box(-9, -1.9, -2, 2, 0, 4), box(1.9, 9, -2, 2, 0, 4)
    navigator = navigator_of(quad(-9, 9, -9, 9), *walls, (quad(-1, 1, -9, 9, 0.01), 2))
    surface = walkable_surface(navigator, RADIUS, HEIGHT)
    for x, speed in ((-1.3, 1), (-0.75, 2), (0.75, 2), (1.3, 1)):
        assert {surface.speed[covering(surface, (x, y))[0][0]] for y in np.arange(-3, 3, 0.13)} == {speed}


@pytest.mark.parametrize("angle", [0, 0.6])
def test_the_ground_inside_a_sunken_wall_is_no_island_but_a_shut_room_is(angle):
    walls = [box(x, x + 0.3, -3, 3, 0, 3) for x in (-8, -3.3)] + [
        box(-8, -3, y, y + 0.3, 0, 3) for y in (-3, 2.7)
    ]
    parts = quad(-10, 10, -6, 6), box(2, 6, -3, 3, -0.5, 3), *walls, quad(-8, -3, -3, 3, 3.01)
    surface = walkable_surface(navigator_of(*(turned(part, angle) for part in parts)), RADIUS, HEIGHT)
    in_wall, in_room = (np.array([np.cos(angle), np.sin(angle)]) * x + 0.01 for x in (4.1, -5.4))
    assert covering(surface, in_wall)[1] == pytest.approx([3])
    assert sorted(covering(surface, in_room)[1]) == pytest.approx([0, 3.01])
    assert surface.island_count == 4
