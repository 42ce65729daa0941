import numpy as np
import pytest

from rts_addon.core.view.picking import Hit, Layer, explain, gaps_to_units, left_click, right_click, trace

GRASS = Hit(1, Layer.IGNORE, "factory", "grass", (0, 1))
BUSH = Hit(2, Layer.PASS, "factory", "bush", (0, 2))
TREE = Hit(3, Layer.PASS, "factory", "tree", (0, 3))
UNIT = Hit(4, Layer.BLOCK, "unit", "unit", (0, 4))
GROUND = Hit(5, Layer.BLOCK, "scenery", "ground", (0, 5))
BURIED = Hit(6, Layer.PASS, "factory", "buried", (0, 6))
ALL = [BURIED, GROUND, UNIT, TREE, BUSH, GRASS]


def test_the_ray_ignores_passes_and_ends():
    assert trace(ALL) == [BUSH, TREE, UNIT]


def test_left_click_selects_the_unit_behind_a_tree_but_not_behind_a_wall():
    assert left_click(trace(ALL)) == "unit"
    assert left_click(trace([*ALL, Hit(3.5, Layer.BLOCK, "scenery", "wall", (0, 0))])) is None


@pytest.mark.parametrize(
    ("with_jobs", "expected"),
    [
        ({"grass", "bush", "tree", "unit"}, "bush"),
        ({"tree", "unit"}, "tree"),
        ({"unit"}, "unit"),
        ({"buried"}, (0, 4)),
    ],
)
def test_right_click_takes_the_nearest_valid_job_or_moves_to_the_friends_feet(with_jobs, expected):
    assert right_click(trace(ALL), with_jobs.__contains__) == expected


def test_the_landscape_is_no_job_factory_and_the_sky_is_nowhere():
    assert right_click(trace([GROUND]), lambda _: True) == (0, 5)
    assert right_click(trace([TREE]), lambda _: False) is None


def test_an_explanation_names_each_thing_once_and_nothing_beyond_the_end():
    twice = Hit(3.2, Layer.PASS, "factory", "tree", (0, 3))
    findings = explain([*ALL, twice], "tree", lambda hit: (hit.id != "bush", hit.id.title()))
    assert [(found.hit, found.fate, found.won, found.why) for found in findings] == [
        (GRASS, "ignored", False, "It is on the Ignore layer"),
        (BUSH, "passed", False, "Bush"),
        (TREE, "passed", True, "Tree"),
        (UNIT, "hit", False, "Unit, but tree is nearer"),
    ]


def test_gaps_agree_with_sampling():
    chance = np.random.default_rng(0)
    feet, origin, direction = chance.uniform(-5, 5, (30, 3)), np.array([0, -20, 15]), np.array([0, 0.8, -0.6])
    ray = origin + np.linspace(0, 26, 800)[:, None] * direction
    axes = feet[:, None] + np.linspace(0, 2, 50)[:, None] * (0, 0, 1)
    sampled = np.linalg.norm(axes[:, :, None] - ray, axis=3).min(axis=(1, 2))
    assert gaps_to_units(origin, direction, 26, feet, np.full(30, 2))[0] == pytest.approx(sampled, abs=0.03)
