"""Damage numbers on a screen of 1,200 by 700 pixels, where a unit's place is its pixel."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from rts_addon.core.base.clock import DT
from rts_addon.core.base.events import Event
from rts_addon.core.view import decluttering
from rts_addon.core.view.damage_numbers import LIFETIME, Numbers
from rts_addon.core.view.number_filter import FEW, MOST, MOST_SUMS, NumberFilter, ScreenView
from tests.counting import grown, lines_run

SCREEN, ROOM = np.array([1200, 700]), np.array([60, 70])


class Fight:
    def __init__(self, places):
        self.places, self.tick, self.located = np.array(places, float), 0, 0
        self.selected, self.looks = np.zeros(len(places), bool), np.ones(len(places))
        self.favoured, self.numbers = self.selected.copy(), Numbers()
        self.tally = NumberFilter(self.numbers, {str(row): row for row in range(len(places))})

    def locate(self, rows):
        pixels = self.places[rows]
        self.located += len(rows)
        return pixels, ((pixels >= 0) & (pixels < SCREEN)).all(axis=1), self.looks[rows]

    def hit(self, rows, amount=-10, may_gather=False):
        self.tick += 1
        amounts = np.broadcast_to(amount, len(rows)).tolist()
        hits = zip(rows, amounts, strict=True)
        self.numbers.step(self.tick, [Event(self.tick, "health", str(row), each) for row, each in hits])
        screen = ScreenView(self.locate, ROOM, self.selected, self.favoured)
        return list(self.tally.shown(self.tick * DT, screen, may_gather))


def battle(count=3000):
    random = np.random.default_rng(1)
    return Fight(random.random((count, 2)) * SCREEN), random


def test_a_small_fight_shows_every_hit_even_beside_a_battle_that_is_out_of_view():
    fight = Fight([(100, 100), (101, 100), *[(-500, 0)] * 1000])
    fight.favoured[:3] = True
    assert fight.hit([0, 0, 1, 2]) == list(fight.numbers)
    shown = fight.hit([0, 1, *range(3, 1000)])
    assert [(number.unit, number.lane) for number in shown[4:]] == [("0", -1), ("1", 1)]


def test_a_few_hits_in_an_army_show_one_by_one_unless_they_would_cover_another_units():
    fight = Fight([(100, 100), (105, 100), (400, 100)])
    assert [(number.unit, number.text) for number in fight.hit([0, 0, 1, 2])] == [
        ("0", "10"),
        ("0", "10"),
        ("2", "10"),
    ]


def test_no_python_runs_for_each_hit():
    counts = []
    for hits in (500, 5000):
        fight, random = battle()
        with lines_run(apart_from=[Event.__init__]) as lines:
            for _ in range(3):
                fight.hit(random.integers(0, 3000, hits))
        counts.append(lines)
    assert counts[0].total() > 100 and grown(*counts, by=50) == {}


def test_a_battle_shows_a_bounded_few_that_keep_apart_and_last_their_whole_life():
    fight, random = battle()
    frames = [fight.hit(random.integers(0, 3000, 100)) for _ in range(200)]
    assert max(map(len, frames)) <= MOST and min(map(len, frames[10:])) > MOST_SUMS / 2
    for tick, (before, now) in enumerate(pairwise(frames), 2):
        assert all(number in now for number in before if tick * DT - number.born < LIFETIME)
        assert all(number.born == tick * DT for number in now if number not in before)
    for first, second in combinations(frames[-1], 2):
        assert (np.abs(fight.places[int(first.unit)] - fight.places[int(second.unit)]) >= ROOM).any()


def test_hits_that_may_gather_cost_a_fraction_and_keep_the_view_as_full():
    work = []
    for may_gather in (False, True):
        fight, random = battle()
        frames = [fight.hit(random.integers(0, 3000, 40), may_gather=may_gather) for _ in range(120)]
        assert max(map(len, frames)) <= MOST and min(map(len, frames[20:])) > MOST_SUMS / 2
        work.append(fight.located)
    assert work[1] < work[0] / 4


def test_no_hit_gathers_in_a_small_fight_or_beside_a_favoured_unit():
    small, (large, random) = Fight([(100, 100)]), battle()
    large.favoured[0] = True
    for count in (1, 2, 3):
        assert len(small.hit([0], may_gather=True)) == count
        shown = large.hit([0, *random.integers(1, 3000, 100)], may_gather=True)
        assert sum(number.unit == "0" for number in shown) == count


def test_a_sum_counts_each_hit_once_and_healing_apart():
    fight = Fight([(10, 10)] * 200 + [(600, 10)] * 100)
    shown = fight.hit(range(300), [-3] * 200 + [2] * 100)
    assert sorted(number.text for number in shown) == ["+200", "600"]
    told = {number for _ in range(43) for number in fight.hit(range(50), -1)} - set(shown)
    assert [number.text for number in told] == [str(50 * 42)]


def test_the_selected_the_large_and_the_near_come_first():
    fight = Fight([(x, y) for x in range(30, 1200, 60) for y in range(35, 700, 70)])
    amounts = np.full(200, -5.0)
    fight.selected[7], amounts[7], amounts[50], fight.looks[90] = True, -1, -80, 4
    assert [number.unit for number in fight.hit(range(200), amounts)[:3]] == ["7", "50", "90"]
    fight.favoured[7] = True
    assert [number.text for number in fight.hit([7, 7, *range(100)], -2) if number.unit == "7"] == [*"1222"]


def test_a_large_selection_is_summed_too():
    fight, random = battle()
    fight.selected[:1500] = True
    shown = fight.hit(random.integers(0, 3000, 2000))
    assert 1 < len(shown) < FEW and all(fight.selected[int(number.unit)] for number in shown)


def test_lanes_are_the_innermost_that_are_free():
    fight = Fight([(0, 0)] * 3)
    for rows in ([0, 1, 0], *[[]] * 5, [0, 2, 0], *[[]] * 6, [0, 0, 0]):
        fight.hit(rows)
    assert [number.lane for number in fight.numbers if number.unit == "0"] == [0, 1, -1, 2, 0, 1, -2]


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_thinning_leaves_one_in_each_cell_that_has_any(count):
    pixels = np.random.default_rng(0).uniform(-30, 200, (count, 2))
    kept = [tuple(cell) for cell in pixels[decluttering.one_a_cell(pixels, 7)] // 7]
    assert sorted(kept) == sorted({tuple(cell) for cell in pixels // 7})
