"""Paths that were found lately. Workers shuttle between the same few places, so most can reuse one."""

import numpy as np

from ..arrays import Floats, Ints
from ..navigation.navigator import Navigator
from ..plane import Points
from .search import in_sight

KEPT = 1024  # each path is kept both ways
NEAR, NEAR_SHARE = 5.0, 0.15  # radii, and a share of the way, by which the two ends together may differ
PAIRS_AT_ONCE = 60_000


class Trails:
    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._corners: list[Points] = []
        self._ends = np.zeros((2, KEPT), complex)
        self._radius = np.zeros(KEPT)
        self._laid = 0

    def forget(self) -> None:
        self._corners, self._laid = [], 0

    def lay(self, corners: Points, radius: float) -> None:
        for way in (corners, corners[::-1]) if len(corners) > 2 else ():
            slot, self._laid = self._laid % KEPT, self._laid + 1
            way.flags.writeable = False  # so that copies of the world share it
            self._corners[slot : slot + 1] = [way]
            self._ends[:, slot], self._radius[slot] = (way[0], way[-1]), radius

    def find(self, starts: Points, goals: Points, radius: Floats) -> dict[int, Points]:
        """By index into the arguments, the corners after the start, for those that a trail serves."""
        count = len(self._corners)
        if not count:
            return {}
        asked = slice(0, PAIRS_AT_ONCE // count)
        starts, goals, radius = starts[asked], goals[asked], radius[asked]
        apart = np.abs(starts[:, None] - self._ends[0, :count]) + np.abs(
            goals[:, None] - self._ends[1, :count]
        )
        apart[radius[:, None] != self._radius[:count]] = np.inf
        near = np.flatnonzero(apart.min(axis=1) < NEAR * radius + NEAR_SHARE * np.abs(goals - starts))
        if not len(near):
            return {}
        return self._join(near, apart[near].argmin(axis=1), starts[near], goals[near], radius[near])

    def _join(
        self, indices: Ints, trails: Ints, starts: Points, goals: Points, radius: Floats
    ) -> dict[int, Points]:
        """On at the trail's first bend or else at its start, and off at its last bend or else at its end."""
        ways = [self._corners[trail] for trail in trails.tolist()]
        joints = np.array([way[[1, 0, -2, -1]] for way in ways]).T
        seen = in_sight(
            self._navigator,
            np.concatenate([starts, starts, goals, goals]),
            joints.ravel(),
            np.tile(radius, 4),
        ).reshape(4, -1)
        return {
            int(indices[n]): np.append(ways[n][int(seen[0, n]) : len(ways[n]) - int(seen[2, n])], goals[n])
            for n in np.flatnonzero((seen[0] | seen[1]) & (seen[2] | seen[3])).tolist()
        }
