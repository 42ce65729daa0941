"""Which damage numbers one view shows.

A small fight shows each. In a battle the hits wait for room, and then one number tells the sum of all that
wait in its part of the screen. What shows is never taken back or changed, so nothing flickers.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from . import thinning
from .arrays import Bools, Floats, Ints
from .damage_numbers import ENTRY, LIFETIME, Entries, Number, Numbers

FEW = 30  # up to so many in view show one by one
MOST_SUMS = 40
MOST = MOST_SUMS + FEW  # in view
INTAKE = 1 / 3  # of the free places are filled at once, or all the numbers would come and go together
LARGEST_SUM = 1.25  # its size


@dataclass(frozen=True, eq=False)
class Screen:
    # From rows to pixels [K, 2], in view, how large each looks.
    locate: Callable[[Ints], tuple[Floats, Bools, Floats]]
    room: Floats  # the width and height in pixels that a number takes up as it rises
    selected: Bools  # [N]
    favoured: Bools  # [N]: few, whose numbers show even over others


class Tally:
    def __init__(self, numbers: Numbers, row_of: Mapping[str, int]) -> None:
        self._numbers, self._row_of = numbers, row_of
        self._shown: list[Number] = []
        self._seen = -math.inf  # the birth of the latest entry
        self._entries: Entries = np.zeros(0, ENTRY)
        self._rows: Ints = np.zeros(0, int)  # by entry
        self._waiting: Bools = np.zeros(0, bool)  # likewise

    def shown(self, time: float, screen: Screen) -> list[Number]:
        self._shown = [number for number in self._shown if time - number.born < LIFETIME]
        if len(new := self._numbers.born_after(self._seen)):
            rows = np.fromiter(map(self._row_of.__getitem__, new["unit"]), int, len(new))
            kept = slice(len(self._rows) + len(new) - len(self._numbers), None)
            self._entries = self._numbers.born_after(-math.inf)
            self._rows = np.concatenate([self._rows, rows])[kept]
            self._waiting = np.concatenate([self._waiting, np.ones(len(new), bool)])[kept]
            pixels, in_view, looks = screen.locate(self._rows)
            fresh = self._entries["born"] > self._seen
            self._show_favoured(screen, fresh, in_view)
            if np.count_nonzero(in_view) <= FEW:
                self._show_clear(screen, np.flatnonzero(fresh & in_view & self._waiting), pixels)
            self._show_sums(screen, fresh, np.flatnonzero(in_view & self._waiting), pixels, looks)
            self._seen = new["born"][-1]
        return self._shown

    def _show_favoured(self, screen: Screen, fresh: Bools, in_view: Bools) -> None:
        """Few enough show even out of view, for the view may turn to them."""
        favoured = screen.favoured[self._rows]
        for entries in (favoured, favoured & in_view, favoured & in_view & screen.selected[self._rows]):
            if np.count_nonzero(entries) <= FEW:
                self._show(screen, np.flatnonzero(entries & fresh))
                break

    def _show_clear(self, screen: Screen, entries: Ints, pixels: Floats) -> None:
        """Those that cover no other unit's. Over one unit they have their lanes."""
        rows, taken = self._taken(screen)
        chosen = entries[thinning.apart(pixels[entries], screen.room, FEW, taken)]
        clear = {*rows.tolist(), *self._rows[chosen].tolist()}
        self._show(screen, entries[[row in clear for row in self._rows[entries].tolist()]])

    def _show(self, screen: Screen, entries: Ints) -> None:
        if len(entries):
            entries = entries[: max(MOST - len(self._taken(screen)[0]), 0)]
            self._shown += map(self._numbers.spell_out, self._entries[entries].tolist())
            self._waiting[entries] = False

    def _show_sums(self, screen: Screen, fresh: Bools, waiting: Ints, pixels: Floats, looks: Floats) -> None:
        """A sum rises from the latest of its hits. The selected come first, and then the large and near."""
        if not fresh[waiting].any():
            return
        taken = self._taken(screen)[1]
        catching_up = np.ptp(self._entries["born"][fresh]) > LIFETIME / 2  # as after a seek
        if (places := math.ceil((MOST_SUMS - len(taken)) * (1 if catching_up else INTAKE))) <= 0:
            return
        amounts, counts = self._entries["amount"][waiting], self._entries["counts"][waiting]
        pixels, selected = pixels[waiting], screen.selected[self._rows[waiting]]
        group = thinning.cells(pixels, screen.room) * (np.ptp(counts) + 1) + counts - counts.min()
        group = 2 * group + selected
        latest = np.full(group.max() + 1, -1)
        latest[group] = np.arange(len(group))
        leads = latest[latest >= 0]
        leads = leads[fresh[waiting[leads]]]
        weight = np.bincount(group, amounts * looks[waiting])
        leads = leads[np.lexsort((-weight[group[leads]], ~selected[leads]))]
        for lead in leads[thinning.apart(pixels[leads], screen.room, places, taken)].tolist():
            summed = group == group[lead]
            born, unit, what, _, _ = self._entries[waiting[lead]].tolist()
            number = self._numbers.spell_out((born, unit, what, amounts[summed].sum(), 0))
            self._shown.append(replace(number, size=min(number.size, math.sqrt(number.size), LARGEST_SUM)))
            self._waiting[waiting[summed]] = False

    def _taken(self, screen: Screen) -> tuple[Ints, Floats]:
        """The rows and the pixels of what shows in view."""
        rows = np.array([self._row_of[number.unit] for number in self._shown], int)
        pixels, in_view, _ = screen.locate(rows)
        return rows[in_view], pixels[in_view]
