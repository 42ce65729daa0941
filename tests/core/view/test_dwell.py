"""Seeded noisy paths, at the rates of slow and fast trackers."""

import numpy as np
import pytest

from rts_addon.core import Problem
from rts_addon.core.view.dwell import Candidates, Dwell

JITTER = 12  # pixels, the standard deviation on each axis
SEEDS = range(3)
AWAY = (900, 700)
every_rate = pytest.mark.parametrize("rate", [5, 15, 60, 120])


def screen(*things):
    ids, kinds, centres, sizes = zip(*things, strict=True)
    return Candidates(ids, kinds, np.array(centres, float), np.array(sizes, float))


SCREEN = screen(
    ("ann", "unit", (200, 200), (20, 30)),
    ("bob", "unit", (240, 200), (20, 30)),
    ("oak", "factory", (500, 200), (160, 200)),
    ("cub", "unit", (530, 240), (20, 30)),
    ("halt", "button", (100, 500), (48, 48)),
    ("line", "button", (150, 500), (48, 48)),
    ("rest", "rest", (400, 500), (48, 48)),
)


def watch(path, rate, seed, shown=lambda _time: SCREEN, outliers=0.0, dwell=None):
    """A path is stretches of (seconds, a pixel or a function of the time). Returns (time, gaze) pairs."""
    random, dwell, time, seen = np.random.default_rng(seed), dwell or Dwell(), 0.0, []
    for seconds, where in path:
        end = time + seconds
        while time < end:
            pointer = where(time) if callable(where) else where
            if pointer is not None:
                pointer = random.normal(pointer, 400 if random.random() < outliers else JITTER)
            if gaze := dwell.feed(time, pointer, shown(time)):
                seen.append((time, gaze))
            time += random.uniform(0.8, 1.2) / rate
    return seen


def fired(*arguments, **options):
    return [gaze.id for _, gaze in watch(*arguments, **options) if gaze.fired]


@every_rate
def test_a_long_look_fires_once_and_again_only_after_leaving(rate):
    for seed in SEEDS:
        path = [(5, (190, 205)), (0.7, AWAY), (2.2, (190, 205))]
        assert fired(path, rate, seed) == ["ann", "ann"]


@every_rate
def test_neighbours_buttons_and_a_unit_before_a_tree_are_told_apart(rate):
    places = {"ann": (198, 200), "bob": (242, 200), "oak": (470, 170), "cub": (530, 240)}
    places |= {"halt": (100, 500), "line": (150, 500)}
    for seed in SEEDS:
        assert fired([(2.4, place) for place in places.values()], rate, seed) == list(places)


@every_rate
def test_the_ring_fills_steadily_on_a_spot_of_ground(rate):
    for seed in SEEDS:
        seen = watch([(4, AWAY)], rate, seed)
        ((when, gaze),) = [(time, gaze) for time, gaze in seen if gaze.fired]
        assert (gaze.id, gaze.kind, gaze.progress) == (None, "ground", 1)
        assert 0.8 <= when < 1.5 and np.hypot(*np.subtract(gaze.point, AWAY)) < 1.5 * JITTER
        assert any(0.2 < gaze.progress < 0.8 for _, gaze in seen)
        assert np.std([gaze.point for time, gaze in seen if time > 1], axis=0).max() < 0.6 * JITTER


@every_rate
def test_glances_and_sweeps_fire_nothing(rate):
    glances = [(0.4, place) for place in [(200, 200), AWAY, (500, 200), (100, 500), (400, 500)] * 2]
    for seed in SEEDS:
        assert fired(glances, rate, seed) == []
        for speed in (150, 400):
            for height in (200, 500):
                sweep = [(800 / speed, lambda time, v=speed, y=height: (v * time, y))]
                assert fired(sweep, rate, seed) == []


@pytest.mark.parametrize("rate", [15, 60, 120])
@pytest.mark.parametrize("blink", [None, (200, 900), (np.nan, np.nan)])
def test_a_blink_neither_restarts_a_dwell_nor_repeats_it(rate, blink):
    path = [(0.6, (195, 200)), (0.2, blink)] * 5
    for seed in SEEDS:
        assert fired(path, rate, seed, outliers=0.03) == ["ann"]


@every_rate
def test_a_walking_unit_is_followed_and_fires_once(rate):
    def place(time):
        return 100 + 80 * time, 300

    for seed in SEEDS:
        shown = lambda time: screen(("ann", "unit", place(time), 24))  # noqa: E731
        assert fired([(5, place)], rate, seed, shown) == ["ann"]


@every_rate
def test_what_comes_or_goes_under_a_still_gaze_does_not_fire_again(rate):
    def shown(time):
        return screen(("ann", "unit", (300, 300), 24)) if 2 < time < 4 else Candidates()

    assert all(fired([(6, (300, 300))], rate, seed, shown) == [None] for seed in SEEDS)


@every_rate
def test_at_rest_only_the_rest_button_fires(rate):
    rest, others = (2, (400, 500)), [(2, (195, 200)), (2, (100, 500)), (2, AWAY)]
    dwell = Dwell()
    assert fired([rest, *others], rate, 0, dwell=dwell) == ["rest"] and dwell.resting
    assert fired([rest, *others], rate, 1, dwell=dwell) == ["rest", "ann", "halt", None]


def test_a_gaze_that_creeps_on_to_a_neighbour_has_left():
    path = [(1.5, (198, 200)), (2, lambda time: (198 + 20 * (time - 1.5), 200)), (1.5, (238, 200))]
    assert all(fired(path, 30, seed) == ["ann", "bob"] for seed in SEEDS)


def test_a_look_between_two_units_settles_on_one():
    for seed in SEEDS:
        assert len({gaze.id for time, gaze in watch([(4, (220, 200))], 60, seed) if time > 1}) == 1


def test_a_stall_does_not_count_as_dwelling():
    dwell = Dwell()
    assert not any(dwell.feed(time, (200, 200), SCREEN).fired for time in (0, 0.1, 5, 5.1, 5.1, 20))
    with pytest.raises(Problem, match="above 0"):
        Dwell(seconds=0)
