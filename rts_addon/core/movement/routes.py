"""The paths of units that walk on their own: finding them within a budget, and following them."""

import numpy as np

from ..arrays import Bools, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from ..plane import Points, dot
from .budget import Budget
from .search import Shortfall, find_way, in_sight
from .walkers import Walkers

GLANCE_TICKS = 4  # between looks past the next corner
CORNER_REACHED = 0.3  # radii


class Routes:
    def __init__(self, walkers: Walkers, navigator: Navigator) -> None:
        self._walkers, self._navigator = walkers, navigator
        self.own = np.zeros(walkers.count, bool)  # it finds its own way, and no group leads it
        self._unchecked = np.zeros(walkers.count, bool)  # its target is new, or the ground is
        self._waiting: dict[int, bool] = {}  # rows that need a search, in turn, and whether the way is new
        self._corners: dict[int, Points] = {}  # those after the aim
        self._bends = np.zeros(walkers.count, bool)  # there are some
        self._next = np.zeros(walkers.count, complex)  # the first of them

    def request(self, rows: Ints) -> None:
        """Have each find a way to its target. It follows the one it has until then."""
        self.own[rows] = self._unchecked[rows] = True

    def start_over(self, rows: Ints) -> None:
        """For units that did not walk to where they are."""
        self._bends[rows] = False
        self._walkers.least_left[rows] = np.inf
        self.request(rows)

    def drop(self, rows: Ints) -> None:
        self.own[rows] = self._unchecked[rows] = self._bends[rows] = False

    def ground_changed(self) -> None:
        self._unchecked |= self.own & self._walkers.walking

    def corners(self, row: int) -> Points:
        return self._corners[row] if self._bends[row] else np.zeros(0, complex)

    def step(self, tick: int, budget: Budget) -> None:
        self._check_straight_ways()
        self._search(budget)
        self._round_corners(glance=tick % GLANCE_TICKS == 0)
        if tick % (2 * GLANCE_TICKS) == 0:
            self._notice_lost()

    def _sees(self, rows: Ints, points: Points) -> Bools:
        return in_sight(
            self._navigator, self._walkers.position[rows], points, self._walkers.bodies.radius[rows]
        )

    def _check_straight_ways(self) -> None:
        walkers = self._walkers
        rows = np.flatnonzero(self._unchecked)
        if len(rows) == 0:
            return
        self._unchecked[rows] = False
        clear = self._sees(rows, walkers.target[rows])
        straight = rows[clear | ~self._bends[rows] & (walkers.shortfall[rows] == Shortfall.NONE)]
        walkers.aim[straight] = walkers.goal[straight] = walkers.target[straight]
        walkers.beyond[straight] = 0
        self._bends[straight] = False
        walkers.report(rows[clear], Shortfall.NONE)
        if self._waiting:
            for row in rows[clear].tolist():
                self._waiting.pop(row, None)
        self._waiting.update(dict.fromkeys(rows[~clear].tolist(), True))

    def _search(self, budget: Budget) -> None:
        walkers = self._walkers
        while self._waiting and not budget.spent:
            row = next(iter(self._waiting))
            way_is_new = self._waiting.pop(row)
            if self.own[row] and walkers.walking[row]:
                left_before = self._way_left(row)
                self._find_path(row)
                # A longer way round a new wall is no setback; being pushed off the old one again is.
                walkers.least_left[row] += (self._way_left(row) - left_before) * way_is_new

    def _way_left(self, row: int) -> float:
        return float(abs(self._walkers.aim[row] - self._walkers.position[row]) + self._walkers.beyond[row])

    def _find_path(self, row: int) -> None:
        walkers = self._walkers
        radius = float(walkers.bodies.radius[row])
        corners, shortfall = find_way(self._navigator, walkers.position[row], walkers.target[row], radius)
        walkers.goal[row] = corners[-1]
        walkers.report(np.array([row]), shortfall)
        self._follow(row, corners[1:] if len(corners) > 1 else corners)

    def _follow(self, row: int, corners: Points) -> None:
        self._walkers.aim[row] = corners[0]
        self._walkers.beyond[row] = np.abs(corners[1:] - corners[:-1]).sum()
        self._bends[row] = len(corners) > 1
        self._corners[row] = corners[1:]
        self._next[row] = corners[min(1, len(corners) - 1)]

    def _round_corners(self, glance: bool) -> None:
        walkers = self._walkers
        rows = np.flatnonzero(self._bends)
        while len(rows):
            near = np.maximum(CORNER_REACHED * walkers.bodies.radius[rows], walkers.pace[rows] * DT)
            past = np.abs(walkers.aim[rows] - walkers.position[rows]) < near
            past |= walkers.aim_covered[rows]
            walkers.aim_covered[rows] = False
            if glance:
                past |= self._sees(rows, self._next[rows])
            for row in rows[past].tolist():
                self._follow(row, self._corners[row])
            rows = rows[past & self._bends[rows]]

    def _notice_lost(self) -> None:
        """A unit that was pushed aside may find a wall between itself and its aim."""
        walkers = self._walkers
        into_wall = dot(walkers.aim - walkers.position, walkers.off_wall) < 0
        rows = np.flatnonzero(into_wall & self.own & walkers.walking & (walkers.detour == 0))
        for row in rows[~self._sees(rows, walkers.aim[rows])].tolist():
            self._waiting.setdefault(row, False)
