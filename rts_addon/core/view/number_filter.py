"""Chooses which floating numbers one view shows, so that a battle stays readable.

A small fight shows every number. In a battle, hits wait until there is room on the screen, and one number
then gives the sum of all that wait in its grid cell. A number that is showing is never withdrawn or changed,
so nothing flickers.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from . import decluttering
from .damage_numbers import ENTRY, LIFETIME, Entries, Number, Numbers

FEW = 30  # up to this many numbers in view are shown individually
MOST_SUMS = 40
MOST = MOST_SUMS + FEW  # the limit on numbers in view
FILL_FRACTION = 1 / 3  # of the free places are filled at once, or all numbers would come and go together
GATHER_SECONDS = 0.29  # for which the hits of a battle may gather, before they are summed
MAX_SUM_SIZE = 1.25  # the limit on a sum's text size


@dataclass(frozen=True, eq=False)
class ScreenView:
    """What `NumberFilter` needs to know about the view in the current frame."""

    # Maps unit rows to their pixels [K, 2], whether each is in view, and its apparent size.
    locate: Callable[[Ints], tuple[Floats, Bools, Floats]]
    room: Floats  # the width and height in pixels that a number takes up as it rises
    selected: Bools  # [N]
    favoured: Bools  # [N]: the few units whose numbers show even where they overlap others


class NumberFilter:
    """The numbers that one view is showing, and the hits that still wait to be shown or summed."""

    def __init__(self, numbers: Numbers, row_of: Mapping[str, int]) -> None:
        self._numbers = numbers
        self.row_of = row_of  # to be replaced as units come into play
        self._shown: list[Number] = []
        self._latest_birth = -math.inf  # the creation time of the latest entry taken in
        self._next_look = -math.inf  # the time until which new hits are left to gather
        self._entries: Entries = np.zeros(0, ENTRY)
        self._rows: Ints = np.zeros(0, int)  # each entry's unit row
        self._waiting: Bools = np.zeros(0, bool)  # whether each entry has yet to be shown

    def shown(self, time: float, screen: ScreenView, may_gather: bool = False) -> list[Number]:
        """Take in the new numbers, and return all that the view should draw.

        With `may_gather`, that is done only every few ticks while the view has a battle and none is favoured.
        """
        self._shown = [number for number in self._shown if time - number.born < LIFETIME]
        if may_gather and time < self._next_look and not screen.favoured.any():
            return self._shown
        if len(new := self._numbers.born_after(self._latest_birth)):
            rows = np.fromiter(map(self.row_of.__getitem__, new["unit"]), int, len(new))
            kept = slice(len(self._rows) + len(new) - len(self._numbers), None)
            self._entries = self._numbers.born_after(-math.inf)
            self._rows = np.concatenate([self._rows, rows])[kept]
            self._waiting = np.concatenate([self._waiting, np.ones(len(new), bool)])[kept]
            pixels, in_view, apparent_size = screen.locate(self._rows)
            fresh = self._entries["born"] > self._latest_birth
            self._show_favoured(screen, fresh, in_view)
            if np.count_nonzero(in_view) <= FEW:
                self._show_non_overlapping(screen, np.flatnonzero(fresh & in_view & self._waiting), pixels)
            else:
                self._next_look = time + GATHER_SECONDS
            self._show_sums(screen, fresh, np.flatnonzero(in_view & self._waiting), pixels, apparent_size)
            self._latest_birth = new["born"][-1]
        return self._shown

    def _show_favoured(self, screen: ScreenView, fresh: Bools, in_view: Bools) -> None:
        """Show the favoured units' numbers. If there are few, include those off screen: the view may turn."""
        favoured = screen.favoured[self._rows]
        for entries in (favoured, favoured & in_view, favoured & in_view & screen.selected[self._rows]):
            if np.count_nonzero(entries) <= FEW:
                self._show(screen, np.flatnonzero(entries & fresh))
                break

    def _show_non_overlapping(self, screen: ScreenView, entries: Ints, pixels: Floats) -> None:
        """Show the entries that cover no other unit's number. Lanes separate those over one unit."""
        rows, taken = self._occupied(screen)
        chosen = entries[decluttering.apart(pixels[entries], screen.room, FEW, taken)]
        clear = {*rows.tolist(), *self._rows[chosen].tolist()}
        self._show(screen, entries[[row in clear for row in self._rows[entries].tolist()]])

    def _show(self, screen: ScreenView, entries: Ints) -> None:
        if len(entries):
            entries = entries[: max(MOST - len(self._occupied(screen)[0]), 0)]
            self._shown += map(self._numbers.spell_out, self._entries[entries].tolist())
            self._waiting[entries] = False

    def _show_sums(
        self, screen: ScreenView, fresh: Bools, waiting: Ints, pixels: Floats, apparent_size: Floats
    ) -> None:
        """Sum the waiting hits by screen cell and kind, and show the sums that there is room for.

        A sum rises from the unit with the latest hit. Selected units come first, then large and near sums.
        """
        if not fresh[waiting].any():
            return
        taken = self._occupied(screen)[1]
        free, span = MOST_SUMS - len(taken), np.ptp(self._entries["born"][fresh]) / LIFETIME
        # Keep up with the numbers that expire in the time that these hits span. After a seek, fill all.
        places = free if span > 1 / 2 else min(math.ceil(max(free * FILL_FRACTION, MOST_SUMS * span)), free)
        if places <= 0:
            return
        amounts, counts = self._entries["amount"][waiting], self._entries["counts"][waiting]
        pixels, selected = pixels[waiting], screen.selected[self._rows[waiting]]
        group = decluttering.cells(pixels, screen.room) * (np.ptp(counts) + 1) + counts - counts.min()
        group = 2 * group + selected
        latest = np.full(group.max() + 1, -1)
        latest[group] = np.arange(len(group))
        leads = latest[latest >= 0]
        leads = leads[fresh[waiting[leads]]]
        weight = np.bincount(group, amounts * apparent_size[waiting])
        leads = leads[np.lexsort((-weight[group[leads]], ~selected[leads]))]
        for lead in leads[decluttering.apart(pixels[leads], screen.room, places, taken)].tolist():
            summed = group == group[lead]
            born, unit, what, _, _ = self._entries[waiting[lead]].tolist()
            number = self._numbers.spell_out((born, unit, what, amounts[summed].sum(), 0))
            self._shown.append(replace(number, size=min(number.size, math.sqrt(number.size), MAX_SUM_SIZE)))
            self._waiting[waiting[summed]] = False

    def _occupied(self, screen: ScreenView) -> tuple[Ints, Floats]:
        """The unit rows and the pixels of the shown numbers that are in view."""
        rows = np.array([self.row_of[number.unit] for number in self._shown], int)
        pixels, in_view, _ = screen.locate(rows)
        return rows[in_view], pixels[in_view]
