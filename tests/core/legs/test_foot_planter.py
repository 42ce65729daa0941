"""Foot locking and the ground probe, on a standing body with made-up motion."""

import numpy as np
import pytest

from rts_addon.core.legs.foot_planter import BIPED_STEP, MEMORY, FootPlanter
from rts_addon.core.legs.ground_probe import probe_ground
from rts_addon.core.legs.motion import BodyPlaces, ClipFeet, StandingPose
from rts_addon.core.legs.treadmill import RISER, SLOPE, Treadmill

STANDING = StandingPose(np.array([0.1j, -0.1j]), np.full(2, 0.07 + 0.03j), 0.5, 0.5, BIPED_STEP)
STAIRS = Treadmill("STAIRS_UP", 1, 1)


def idle():
    sole, none = np.tile([0.07 + 0j, -0.07], (1, 2, 1)), np.zeros((1, 2))
    down, alone = none == 0, np.ones(1, bool)
    return ClipFeet(
        STANDING.home[None],
        sole,
        0 * sole.real,
        none,
        down,
        none + 0j,
        none,
        *(0.0 * alone, alone, 0.0 * alone),
    )


def on_stairs(points, _z, _units):
    return STAIRS.heights(points)


def plant(places, headings, first=0):
    """The footings of one unit that is 2 tall, from the tick `first` on."""
    bodies = [
        BodyPlaces(
            np.array([place]),
            STAIRS.ramp(np.array([place])),
            np.array([heading]),
            np.full(1, 2.0),
            np.array([tick]),
        )
        for tick, (place, heading) in enumerate(zip(places, headings, strict=True))
    ]
    planter, found = FootPlanter(STANDING, bodies[first], idle(), on_stairs), []
    for each in bodies[first + 1 :]:
        planter.step(each, idle(), on_stairs)
        found.append(planter.footing[0])
    return found


def jostled(ticks):
    shoves = np.random.default_rng(1).normal(size=(3, ticks // 10)).repeat(10, axis=1)
    return np.cumsum(0.015 * (shoves[0] + 1j * shoves[1])), np.cumsum(0.04 * shoves[2])


def test_a_jostled_body_always_has_a_still_foot_and_settles_on_both():
    places, headings = (np.pad(each, (0, 30), "edge") for each in jostled(200))
    footings = plant(places, headings)
    heels = np.array(
        [
            each.spot + 0.14 * np.exp(1j * (each.yaw + turn))
            for each, turn in zip(footings, headings[1:], strict=True)
        ]
    )
    assert np.abs(np.diff(heels, axis=0)).min(axis=1).max() < 1e-9
    assert max(each.hop.max() for each in footings) > 0.05
    assert np.allclose(footings[-1].drift, 0) and np.allclose(footings[-1].hop, 0)


def test_the_planter_forgets_how_it_started():
    motion = jostled(200)
    whole, late = plant(*motion)[-1], plant(*motion, first=199 - MEMORY)[-1]
    assert all(np.allclose(vars(whole)[name], vars(late)[name], atol=1e-6) for name in vars(whole))


def test_a_rounding_error_takes_no_step():
    footings = plant([0j] * 5 + [1e-6 + 0j] * 25, [0.0] * 30)
    assert all(each.is_locked.all() and not each.hop.any() for each in footings)


def test_a_foot_across_a_stairs_edge_sinks_until_its_raised_toes_touch():
    clip, one = idle(), np.ones(1)
    clip.rise[..., 0] = 0.05
    bodies = [BodyPlaces(0.15 * one + 0j, 0 * one, 0 * one, 2 * one, np.array([tick])) for tick in range(30)]
    planter = FootPlanter(STANDING, bodies[0], clip, on_stairs)
    for each in bodies[1:]:
        planter.step(each, clip, on_stairs)
    assert np.allclose(planter.footing.level + 2 * 0.05, STAIRS.heights(0.3 + 0j))


def test_a_foot_whose_landing_moves_to_the_next_stair_climbs_it_over_several_ticks():
    one, levels = np.ones(1), []
    bodies = [BodyPlaces(0j * one, 0 * one, 0 * one, 2 * one, np.array([tick])) for tick in range(12)]
    planter = FootPlanter(STANDING, bodies[0], idle(), on_stairs)
    for tick, each in enumerate(bodies[1:]):
        clip = idle()
        clip.gait[:], clip.is_down[0, 0] = 1, tick > 3
        clip.centre = clip.centre + np.array([0.1 * (tick > 2), 0])  # in the last tick of its swing
        planter.step(each, clip, on_stairs)
        levels.append(planter.footing.level[0, 0])
    assert levels[0] == 0 and levels[-1] == pytest.approx(RISER)
    assert np.abs(np.diff(levels)).max() < 0.7 * RISER


def test_feet_go_along_with_a_teleport():
    last = plant([0j, 0j, 9 + 0j], [0.0] * 3)[-1]
    assert np.allclose(last.spot, 9 + 2 * STANDING.home) and np.allclose(
        last.level, STAIRS.heights(last.spot)
    )


@pytest.mark.parametrize(
    ("heights", "level", "slope", "is_on_edge"),
    [
        (lambda points: SLOPE * points.imag, 0, SLOPE * 1j, False),
        (lambda points: 0.17 * (points.real > 0.05), 0.17, 0, True),  # the toes are on the next stair
        (lambda points: 0.1 * np.round(points.real / 0.2), 0.1, 0, True),  # it spans a whole stair
        (lambda points: -5.0 * (points.real > -0.05), 0, 0, False),  # over a cliff
    ],
)
def test_a_sole_lies_on_a_slope_and_stays_level_at_an_edge(heights, level, slope, is_on_edge):
    one = np.ones(1)
    sole = 0j * one, one + 0j, one * (0.12 + 0.05j)
    found = probe_ground(lambda points, _z, _units: heights(points), np.zeros(1, int), *sole, 0 * one, one)
    assert np.allclose(np.concatenate(found), (level, slope, is_on_edge))
