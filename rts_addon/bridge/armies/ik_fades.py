"""Fades foot IK in and out on lent rigs, since an instance has none and a swap would show as a pop."""

from collections.abc import Collection

import numpy as np

from ...core.base.arrays import Floats

FADE_SPEED = 0.015  # how far a fade moves a foot in a tick, in heights of the unit
LONGEST_FADE = 15  # ticks


class IkFades:
    """The IK weight of each unit that has a lent rig, from 0 for its raw clips to 1.

    A fade takes as long as the feet have far to go, so a unit that stands on level ground has none.
    """

    def __init__(self) -> None:
        self._weights: dict[int, float] = {}  # by row
        self._distances: dict[int, float] = {}  # by row: how far full IK moves it, in its heights

    def start(self, row: int, at_once: bool) -> None:
        self._weights[row], self._distances[row] = float(at_once), 0.0

    def end(self, row: int) -> None:
        del self._weights[row], self._distances[row]

    def advance(self, wanted: Collection[int], ticks: float) -> None:
        """Fade the wanted rows in, and all others out."""
        for row, weight in self._weights.items():
            step = ticks * max(FADE_SPEED / max(self._distances[row], FADE_SPEED), 1 / LONGEST_FADE)
            self._weights[row] = min(weight + step, 1) if row in wanted else max(weight - step, 0)

    def is_over(self, row: int) -> bool:
        """Whether the rig shows nothing that its instance would not."""
        return self._weights[row] * self._distances[row] < FADE_SPEED / 10

    def weights(self, rows: list[int]) -> Floats:
        """Return the weights of these rows. A unit with a rig of its own has 1."""
        return np.array([self._weights.get(row, 1.0) for row in rows])

    def pace(self, rows: list[int], distances: Floats) -> None:
        """Take in how far full IK moves each of these units now."""
        found = zip(rows, distances.tolist(), strict=True)
        self._distances |= {row: distance for row, distance in found if row in self._weights}
