"""The paths of units that walk on their own: finding them within a budget, and following them."""

import numpy as np

from ..arrays import Bools, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from ..plane import Points, dot
from .budget import Budget
from .search import SIGHT, Shortfall, find_way, in_sight
from .trails import NEAR, Trails
from .walkers import Walkers

GLANCE_TICKS = 4  # between looks past the next corner
CORNER_REACHED = 0.3  # radii
ROUNDABOUT = 1.3  # a worker's way that is this much longer than the straight line may gain by new ground
STUCK = 0.25  # seconds of getting nowhere; before that, a worker behind a tree may well slide round it
# Workers ask for paths all the time. They may search this much a tick, and this for each unit, and save up.
ERRAND_WORK, ERRAND_WORK_EACH, ERRAND_SAVINGS = 30, 0.045, 100
ERRANDS_AT_ONCE, AT_ONCE_EACH = 100, 0.005  # whose ways are looked at in a tick, and for each unit


class Routes:
    def __init__(self, walkers: Walkers, navigator: Navigator) -> None:
        self._walkers, self._navigator = walkers, navigator
        self.own = np.zeros(walkers.count, bool)  # it finds its own way, and no group leads it
        self._unchecked = np.zeros(walkers.count, bool)  # its target is new, or the ground is
        self._stale = np.zeros(walkers.count, bool)  # the ground is, so none of its way can be kept
        self._waiting: dict[int, bool] = {}  # rows that need a search, in turn, and whether the way is new
        self._errands: dict[int, bool] = {}  # the same for those at work
        self._errand_work = ERRAND_WORK + ERRAND_WORK_EACH * walkers.count
        self._savings = ERRAND_SAVINGS * self._errand_work
        self._errands_at_once = ERRANDS_AT_ONCE + int(AT_ONCE_EACH * walkers.count)
        self._next_in_turn = 0  # a row
        self._trails = Trails(navigator)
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

    def ground_changed(self, only_freed: bool) -> None:
        walkers = self._walkers
        affected = self.own & walkers.walking
        if only_freed:  # trees fall all the time, and every way is still good
            way = np.abs(walkers.aim - walkers.position) + walkers.beyond
            direct = way <= ROUNDABOUT * np.abs(walkers.target - walkers.position)
            affected &= ~(walkers.at_work & direct & (walkers.shortfall == Shortfall.NONE))
        self._trails.forget()
        self._unchecked |= affected
        self._stale |= affected

    def corners(self, row: int) -> Points:
        return self._corners[row] if self._bends[row] else np.zeros(0, complex)

    def step(self, tick: int, budget: Budget) -> None:
        self._check_straight_ways()
        self._search(budget)
        self._search_errands(tick, budget)
        self._round_corners(tick)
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
        if len(later := self._beyond_their_turn(rows)):
            self._head_straight(later[~self._bends[later] & (walkers.shortfall[later] == Shortfall.NONE)])
            rows = np.delete(rows, rows.searchsorted(later))
        self._unchecked[rows] = False
        clear = self._sees(rows, walkers.target[rows])
        self._head_straight(rows[clear | ~self._bends[rows] & (walkers.shortfall[rows] == Shortfall.NONE)])
        walkers.report(rows[clear], Shortfall.NONE)
        if self._waiting or self._errands:
            for row in rows[clear].tolist():
                self._waiting.pop(row, None)
                self._errands.pop(row, None)
        blocked = rows[~clear]
        self._waiting.update(dict.fromkeys(blocked[~walkers.at_work[blocked]].tolist(), True))
        if len(errands := blocked[walkers.at_work[blocked]]):
            self._errands.update(
                dict.fromkeys(
                    self._take_trails(self._skirt(self._keep_ways(errands), way_is_new=True)).tolist(), True
                )
            )
        self._stale[rows] = False

    def _beyond_their_turn(self, rows: Ints) -> Ints:
        """Of those at work, the ones that are too many for this tick."""
        if len(rows) <= self._errands_at_once:
            return rows[:0]
        rows = rows[self._walkers.at_work[rows]]
        later = np.roll(rows, -rows.searchsorted(self._next_in_turn))[self._errands_at_once :]
        self._next_in_turn = int(later[0]) if len(later) else 0
        return later

    def _head_straight(self, rows: Ints) -> None:
        walkers = self._walkers
        walkers.aim[rows] = walkers.goal[rows] = walkers.target[rows]
        walkers.beyond[rows] = 0
        self._bends[rows] = False

    def _keep_ways(self, rows: Ints) -> Ints:
        """A target that has moved a little is often in sight of the old one. Returns the other rows."""
        walkers = self._walkers
        radius = walkers.bodies.radius[rows]
        ends = np.array(
            [self.corners(row)[-1] if self._bends[row] else np.nan for row in rows.tolist()], complex
        )
        kept = ~self._stale[rows] & (np.abs(ends - walkers.target[rows]) < NEAR * radius)
        kept[kept] = in_sight(self._navigator, ends[kept], walkers.target[rows[kept]], radius[kept])
        for row in rows[kept].tolist():
            self._follow(row, np.array([walkers.aim[row], *self._corners[row], walkers.target[row]]))
        return rows[~kept]

    def _skirt(self, rows: Ints, way_is_new: bool) -> Ints:
        """Returns the rows that have more than a few trees in their way."""
        walkers = self._walkers
        if not len(rows):
            return rows
        ways = walkers.position[rows], walkers.target[rows], walkers.bodies.radius[rows] * SIGHT
        return self._take_all(rows, self._navigator.skirt(*ways), way_is_new)

    def _take_trails(self, rows: Ints) -> Ints:
        """Returns the rows that no trail serves."""
        walkers = self._walkers
        found = self._trails.find(walkers.position[rows], walkers.target[rows], walkers.bodies.radius[rows])
        return self._take_all(rows, found, way_is_new=True)

    def _take_all(self, rows: Ints, found: dict[int, Points], way_is_new: bool) -> Ints:
        for index, corners in found.items():
            self._errands.pop(row := int(rows[index]), None)
            self._take(row, corners, Shortfall.NONE, way_is_new)
        return np.delete(rows, list(found))

    def _search(self, budget: Budget) -> None:
        while self._waiting and not budget.spent:
            row = next(iter(self._waiting))
            self._find_path(row, self._waiting.pop(row))

    def _search_errands(self, tick: int, budget: Budget) -> None:
        """Those who have run into something go first. The others lose little by walking straight on."""
        walkers = self._walkers
        self._savings = min(self._savings + self._errand_work, ERRAND_SAVINGS * self._errand_work)
        if not self._errands or self._savings <= 0:
            return
        rows = np.fromiter(self._errands, int)
        if tick % (3 * GLANCE_TICKS) == 0 and len(rows) > GLANCE_TICKS:
            self._take_trails(np.roll(rows[self.own[rows] & walkers.walking[rows]], tick * 7))
            rows = np.fromiter(self._errands, int)
        budget.charge(-int(self._errand_work))  # so that a large army keeps up
        for row in rows[np.argsort(-walkers.stalled[rows], kind="stable")].tolist():
            if budget.spent or self._savings <= 0:
                break
            before = self._navigator.work_done
            self._find_path(row, self._errands.pop(row))
            self._savings -= self._navigator.work_done - before

    def _way_left(self, row: int) -> float:
        return float(abs(self._walkers.aim[row] - self._walkers.position[row]) + self._walkers.beyond[row])

    def _find_path(self, row: int, way_is_new: bool) -> None:
        walkers = self._walkers
        if not (self.own[row] and walkers.walking[row]):
            return
        radius = float(walkers.bodies.radius[row])
        corners, shortfall = find_way(self._navigator, walkers.position[row], walkers.target[row], radius)
        if walkers.at_work[row] and shortfall == Shortfall.NONE:
            self._trails.lay(corners, radius)
        self._take(row, corners[1:] if len(corners) > 1 else corners, shortfall, way_is_new)

    def _take(self, row: int, corners: Points, shortfall: Shortfall, way_is_new: bool) -> None:
        walkers, left_before = self._walkers, self._way_left(row)
        walkers.goal[row] = corners[-1]
        walkers.report(np.array([row]), shortfall)
        self._follow(row, corners)
        # A longer way round a new wall is no setback; being pushed off the old one again is.
        walkers.least_left[row] += (self._way_left(row) - left_before) * way_is_new

    def _follow(self, row: int, corners: Points) -> None:
        self._walkers.aim[row] = corners[0]
        self._walkers.beyond[row] = np.abs(corners[1:] - corners[:-1]).sum()
        self._bends[row] = len(corners) > 1
        self._corners[row] = rest = corners[1:]
        rest.flags.writeable = False  # so that copies of the world share it
        self._next[row] = corners[min(1, len(corners) - 1)]

    def _round_corners(self, tick: int) -> None:
        walkers = self._walkers
        rows = np.flatnonzero(self._bends)
        while len(rows):
            near = np.maximum(CORNER_REACHED * walkers.bodies.radius[rows], walkers.pace[rows] * DT)
            past = np.abs(walkers.aim[rows] - walkers.position[rows]) < near
            past |= walkers.aim_covered[rows]
            walkers.aim_covered[rows] = False
            if tick % GLANCE_TICKS == 0:  # workers have many short legs, and gain less by it
                looks = ~walkers.at_work[rows] | (tick % (3 * GLANCE_TICKS) == 0)
                past[looks] |= self._sees(rows[looks], self._next[rows[looks]])
            for row in rows[past].tolist():
                self._follow(row, self._corners[row])
            rows = rows[past & self._bends[rows]]

    def _notice_lost(self) -> None:
        """A unit that was pushed aside may find a wall between itself and its aim."""
        walkers = self._walkers
        into_wall = dot(walkers.aim - walkers.position, walkers.off_wall) < 0
        into_wall &= ~walkers.at_work | (walkers.stalled > STUCK)
        rows = np.flatnonzero(
            into_wall & self.own & walkers.walking & ~walkers.in_reserve & (walkers.detour == 0)
        )
        rows = np.delete(rows, rows.searchsorted(self._beyond_their_turn(rows)))
        rows = rows[~self._sees(rows, walkers.aim[rows])]
        for row in rows[~walkers.at_work[rows]].tolist():
            self._waiting.setdefault(row, False)
        for row in self._skirt(rows[walkers.at_work[rows]], way_is_new=False).tolist():
            self._errands.setdefault(row, False)
