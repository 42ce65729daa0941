"""A cache of recently found paths. Workers shuttle between the same few places, so most can reuse one."""

import numpy as np

from ...base.arrays import Ints
from ...base.geometry2d import Points
from ...navigation.navigator import Navigator
from ..common.bodies import Cylinders
from ..common.navigator_queries import Corners, can_walk_straight

CAPACITY = 1024  # each path takes two entries, one per direction
# The two ends together may differ by so many radii plus this share of the distance.
REUSE_RADIUS, REUSE_SHARE = 5.0, 0.15
MAX_COMPARISONS = 60_000


class PathCache:
    """A ring buffer of paths, looked up by the nearness of both ends and by an equal size of unit."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._corners: list[Corners] = []
        self._ends = np.zeros((2, CAPACITY), complex)
        self._radius, self._height = np.zeros(CAPACITY), np.zeros(CAPACITY)
        self._added = 0

    def invalidate(self) -> None:
        self._corners, self._added = [], 0

    def add(self, corners: Corners, radius: float, height: float) -> None:
        """Store a path in both directions, unless it is a straight line."""
        for path in (corners, corners[::-1]) if len(corners) > 2 else ():
            slot, self._added = self._added % CAPACITY, self._added + 1
            path.flags.writeable = False  # so that copies of the world share it
            self._corners[slot : slot + 1] = [path]
            self._ends[:, slot] = path["point"][[0, -1]]
            self._radius[slot], self._height[slot] = radius, height

    def find(self, starts: Points, goals: Corners, units: Cylinders) -> dict[int, Corners]:
        """Return the corners after the start for each query that a cached path serves, keyed by its index."""
        count = len(self._corners)
        if not count:
            return {}
        asked = np.arange(min(len(starts), MAX_COMPARISONS // count))
        starts, goals, units = starts[asked], goals[asked], units[asked]
        mismatch = np.abs(starts[:, None] - self._ends[0, :count])
        mismatch += np.abs(goals["point"][:, None] - self._ends[1, :count])
        mismatch[
            (units.radius[:, None] != self._radius[:count]) | (units.height[:, None] > self._height[:count])
        ] = np.inf
        allowed = REUSE_RADIUS * units.radius + REUSE_SHARE * np.abs(goals["point"] - starts)
        near = (mismatch.min(axis=1) < allowed).nonzero()[0]
        if not len(near):
            return {}
        return self._join(near, mismatch[near].argmin(axis=1), starts[near], goals[near], units[near])

    def _join(
        self, indices: Ints, entries: Ints, starts: Points, goals: Corners, units: Cylinders
    ) -> dict[int, Corners]:
        """Connect each query to its cached path with straight walks.

        It joins at the first bend or else the start, and leaves at the last bend or else the end.
        """
        paths = [self._corners[entry] for entry in entries.tolist()]
        joints = np.stack([path[[1, 0, -2, -1]] for path in paths], axis=1).ravel()
        ends = np.concatenate([starts, starts, goals["point"], goals["point"]])
        z = np.concatenate([units.z, units.z, goals["z"], goals["z"]])
        walkers = units[np.tile(np.arange(len(starts)), 4)].at(z)
        clear = can_walk_straight(self._navigator, ends, joints["point"], walkers, joints["z"]).reshape(4, -1)
        found = {}
        for n in ((clear[0] | clear[1]) & (clear[2] | clear[3])).nonzero()[0].tolist():
            first, end = int(clear[0, n]), len(paths[n]) - int(clear[2, n])
            found[int(indices[n])] = np.concatenate([paths[n][first:end], goals[n : n + 1]])
        return found
