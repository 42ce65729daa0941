"""A goal that cannot be reached is explained: where the way is cut, and why."""

import math

import numpy as np
import pytest

from rts_addon.core import Move
from rts_addon.core.navigation.geometry.level import Footprint, NavigationSettings, Obstacle, Terrain
from rts_addon.core.navigation.navigator import Navigator
from rts_addon.core.navigation.way_cut import Reason, find_cut
from rts_addon.core.state import unreachable
from tests.core.navigation.soups import HEIGHT, RADIUS, box, navigator_of, quad, terrain_of, walker, world_on

GROUND = quad(-20, 20, -20, 20)


def yard(door=3.0, lintel=None):
    """Walls round the origin, whose only door is at (5.5, 0), on the far side from the unit."""
    half = door / 2
    walls = [box(-6, -5, -6, 6, 0, 4), box(-6, 6, -6, -5, 0, 4), box(-6, 6, 5, 6, 0, 4)]
    walls += [box(5, 6, -6, -half, 0, 4), box(5, 6, half, 6, 0, 4)]
    return [GROUND, *walls, *([box(5, 6, -half, half, lintel, 4)] if lintel else [])]


def cut_of(navigator, goal=(0, 0, math.nan), start=(-15, 0, 0)):
    return find_cut(navigator, np.array(start, float), np.array(goal, float), RADIUS, HEIGHT)


ARCH = Obstacle((5.5, 2.5), size=(1, 1), parts=(Footprint((5.5, 0), size=(1, 4), clearance=1.2),))
DECKS = quad(-12, -6, -2, 2, 0, 3), box(-6, -3, -2, 2, 2.7, 3), box(-2, 4, -2, 2, 2.7, 3)


@pytest.mark.parametrize(
    ("parts", "more", "goal_z", "reason", "near"),
    [
        (yard(door=0.6), {}, 0, Reason.NARROW, (5.5, 0)),
        (yard(lintel=1.2), {}, 0, Reason.LOW, (5.5, 0)),
        (yard(lintel=1.2), {"radii": (RADIUS, RADIUS), "heights": (1, HEIGHT)}, 0, Reason.LOW, (5.5, 0)),
        (yard(), {"obstacles": [ARCH]}, 0, Reason.LOW, (5.5, 0)),
        (yard(), {"obstacles": [Obstacle((5.5, 0), size=(1, 4))]}, 0, Reason.OBSTACLE, (5.5, 0)),
        ([*yard(), (quad(4, 7, -2, 2, 0.01), 0)], {}, 0, Reason.NO_GO, (5.5, 0)),
        ([GROUND, box(-4, 4, -4, 4, 0, 3), quad(4, 6, -1, 1, 3, 0)], {}, 3, Reason.STEEP, (4.5, 0)),
        ([quad(-20, -6, -2, 2), quad(-4, 4, -2, 2)], {}, 0, Reason.GAP, (-5, 0)),
        ([GROUND, *DECKS], {}, 3, Reason.GAP, (-2.5, 0)),
    ],
)
def test_the_cut_is_found_where_it_is_and_not_at_the_nearest_wall(parts, more, goal_z, reason, near):
    found = cut_of(navigator_of(*parts, **more), (0, 0, goal_z))
    assert found.reason is reason and math.dist(found.position[:2], near) < 2


@pytest.mark.parametrize(("middle", "reason"), [(math.nan, Reason.GAP), (5, Reason.STEEP)])
def test_a_height_field_has_gaps_and_cliffs(middle, reason):
    heights = np.zeros((5, 41))
    heights[:, 14:16] = middle
    terrain = Terrain(((-20, -2), (20, 2)), heights)
    found = cut_of(Navigator(terrain, {}, NavigationSettings(), np.array([RADIUS])))
    assert found.reason is reason and abs(found.position[0] + 5.5) < 2


@pytest.mark.parametrize("goal", [(0, 0, 0), (-6.2, 0, 0), (-50, 0, 0)])
def test_an_open_way_a_goal_at_a_wall_and_one_off_the_map_have_no_cut(goal):
    assert cut_of(navigator_of(*yard()), goal) is None


def test_an_order_is_diagnosed_once_and_the_game_is_the_same_without(monkeypatch):
    def played(diagnose):
        monkeypatch.setattr(unreachable, "find_cut", diagnose)
        units = [walker(f"u{n}", (-15 - n % 3, n // 3)) for n in range(9)]
        world = world_on(terrain_of(*yard(lintel=1.2)), *units)
        world.give(Move(tuple(world.units.ids), (0, 0)))
        return world.run(3).of("problem"), world.state_hash(), world.navigator.work_done

    calls = []
    problems, *state = played(lambda *query: calls.append(query) or find_cut(*query))
    assert len(calls) == 1 and len(problems) == 9
    assert all("the way is too low at (5." in each.detail and each.label == "Too low" for each in problems)
    assert tuple(state) == played(lambda *_: None)[1:]


def test_a_shut_gate_is_blamed_and_not_the_wall_beside_a_terrace():
    shut = navigator_of(*yard(), box(5, 6, -2, 2, 0, 4), quad(-3, 3, 3, 5, 0, 1.5))
    assert math.dist(cut_of(shut, (3, 0, 0), start=(15, 0, 0)).position[:2], (5.5, 0)) < 2
