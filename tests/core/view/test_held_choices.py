"""A choice is held for a few ticks, and no longer than it can be right."""

from itertools import count

from rts_addon.core.view.held_choices import HOLD_TICKS, LEAST_USES, MOST_TICKS, HeldChoices


def test_a_choice_is_made_once_in_so_many_ticks():
    held, choose = HeldChoices(), count().__next__
    made = [held.get("rings", None, tick, choose) for tick in range(3 * HOLD_TICKS)]
    assert made == [tick // HOLD_TICKS for tick in range(3 * HOLD_TICKS)]


def test_in_fast_forward_a_choice_serves_a_few_frames_but_not_for_long():
    held, choose = HeldChoices(), count().__next__
    made = [held.get("rings", None, 6 * frame, choose) for frame in range(LEAST_USES + 1)]
    assert made == [0] * LEAST_USES + [1]
    assert held.get("rings", None, 6 * LEAST_USES + MOST_TICKS, choose) == 2


def test_another_key_or_stamp_or_an_earlier_tick_chooses_again():
    held, choose = HeldChoices(), count().__next__
    asked = ("rings", 1, 5), ("bars", 1, 5), ("rings", 1, 6), ("rings", 2, 6), ("rings", 2, 5)
    assert [held.get(*each, choose) for each in asked] == [0, 1, 0, 2, 3]
    held.clear()
    assert held.get(*asked[-1], choose) == 4
