"""A cache of recently found paths. Workers shuttle between the same few places, so most can reuse one."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.geometry2d import Points
from ...navigation.navigator import Navigator
from ..common.navigator_queries import can_walk_straight

CAPACITY = 1024  # each path takes two entries, one per direction
# The two ends together may differ by so many radii plus this share of the distance.
REUSE_RADIUS, REUSE_SHARE = 5.0, 0.15
MAX_COMPARISONS = 60_000


class PathCache:
    """A ring buffer of paths, looked up by the nearness of both ends and by an equal radius."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._corners: list[Points] = []
        self._ends = np.zeros((2, CAPACITY), complex)
        self._radius = np.zeros(CAPACITY)
        self._added = 0

    def invalidate(self) -> None:
        self._corners, self._added = [], 0

    def add(self, corners: Points, radius: float) -> None:
        """Store a path in both directions, unless it is a straight line."""
        for path in (corners, corners[::-1]) if len(corners) > 2 else ():
            slot, self._added = self._added % CAPACITY, self._added + 1
            path.flags.writeable = False  # so that copies of the world share it
            self._corners[slot : slot + 1] = [path]
            self._ends[:, slot], self._radius[slot] = (path[0], path[-1]), radius

    def find(self, starts: Points, goals: Points, radius: Floats) -> dict[int, Points]:
        """Return the corners after the start for each query that a cached path serves, keyed by its index."""
        count = len(self._corners)
        if not count:
            return {}
        asked = slice(0, MAX_COMPARISONS // count)
        starts, goals, radius = starts[asked], goals[asked], radius[asked]
        mismatch = np.abs(starts[:, None] - self._ends[0, :count])
        mismatch += np.abs(goals[:, None] - self._ends[1, :count])
        mismatch[radius[:, None] != self._radius[:count]] = np.inf
        near = np.flatnonzero(
            mismatch.min(axis=1) < REUSE_RADIUS * radius + REUSE_SHARE * np.abs(goals - starts)
        )
        if not len(near):
            return {}
        return self._join(near, mismatch[near].argmin(axis=1), starts[near], goals[near], radius[near])

    def _join(
        self, indices: Ints, entries: Ints, starts: Points, goals: Points, radius: Floats
    ) -> dict[int, Points]:
        """Connect each query to its cached path with straight walks.

        It joins at the first bend or else the start, and leaves at the last bend or else the end.
        """
        paths = [self._corners[entry] for entry in entries.tolist()]
        joints = np.array([path[[1, 0, -2, -1]] for path in paths]).T
        clear = can_walk_straight(
            self._navigator,
            np.concatenate([starts, starts, goals, goals]),
            joints.ravel(),
            np.tile(radius, 4),
        ).reshape(4, -1)
        found = {}
        for n in np.flatnonzero((clear[0] | clear[1]) & (clear[2] | clear[3])).tolist():
            first, end = int(clear[0, n]), len(paths[n]) - int(clear[2, n])
            found[int(indices[n])] = np.append(paths[n][first:end], goals[n])
        return found
