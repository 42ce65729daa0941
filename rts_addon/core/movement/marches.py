"""Move orders, from the moment they are given: waiting for their turn, forming groups, and ending."""

from collections import deque

import numpy as np

from ..arrays import Bools, Ints
from ..navigation.navigator import Navigator
from ..plane import Points, to_pairs
from .budget import Budget
from .group import Group
from .orders import March
from .routes import Routes
from .search import Shortfall, find_way, in_sight
from .settings import MovementSettings
from .slots import SAME_SIZE, Site, final_front, rooms
from .walkers import Walkers

NONE = -1
PASSING = 2.0  # radii from a waypoint at which a lone unit turns to the next
FORMING_WORK = 200  # what laying out a group counts for, and 1 more for each member
WORTH_PARTING = 6.0  # radii of the largest member by which the smaller must get further to go on their own


class Marches:
    def __init__(self, walkers: Walkers, routes: Routes, navigator: Navigator) -> None:
        self._walkers, self._routes, self._navigator = walkers, routes, navigator
        self.groups: dict[int, Group] = {}
        self._serial = 0
        self._group_of = np.full(walkers.count, NONE)  # [N], a key of `groups`, or of one still forming
        self._forming: deque[tuple[int, Ints, March]] = deque()
        self._stale: dict[int, None] = {}  # groups that have yet to reconsider, in turn
        self._lone: dict[int, March] = {}  # thousands may come in a tick, and are started together
        self._marching = np.zeros(walkers.count, bool)  # [N], its last order was a march
        self._queues: dict[int, tuple[March, ...]] = {}  # waypoints, by row
        self._queued = np.zeros(walkers.count, bool)  # [N], its entry in `_queues` counts

    def give(self, rows: Ints, order: March, queue: bool) -> None:
        walkers = self._walkers
        if len(rows) == 1 and not queue:
            self.note_lone(int(rows[0]), order)
            return
        self._start_lone()
        rows = walkers.able(rows)
        if queue:
            busy = self._marching[rows] & (walkers.travelling[rows] | (self._group_of[rows] != NONE))
            for row in rows[busy].tolist():
                self._queues[row] = (*self._queues[row], order) if self._queued[row] else (order,)
            self._queued[rows[busy]] = walkers.travelling[rows[busy]] = True
            rows = rows[~busy]
        self._queued[rows] = False
        self._begin(rows, order)
        self._start_lone()

    def cancel(self, rows: Ints) -> None:
        self._start_lone()
        self._group_of[rows] = NONE
        self._marching[rows] = self._queued[rows] = False
        self._walkers.throttle[rows] = 1
        self._walkers.final_facing[rows] = np.nan

    def preview(self, rows: Ints, order: March, settings: MovementSettings) -> Points:
        walkers = self._walkers
        corners, _ = self._find_path(rows, order.target)
        if len(rows) == 1:
            return corners[-1:]
        room = rooms(walkers.bodies.radius[rows], order.suit(settings))
        front = final_front(order, corners, room, walkers.bodies.heading[rows])
        return Site(walkers, self._navigator, rows, complex(corners[-1]), front).place(order, room)

    def reconsider(self) -> None:
        """The ground or the settings have changed."""
        self._stale.update(dict.fromkeys(self.groups))

    def step(self, settings: MovementSettings, budget: Budget) -> None:
        self._start_lone()
        self._search(settings, budget)
        self._start_lone()
        for serial, group in list(self.groups.items()):
            if group.due() and self._muster(serial):
                group.update()

    def _muster(self, serial: int) -> bool:
        """Strike off the members who got other orders. False if that group is done."""
        group = self.groups[serial]
        group.keep(self._group_of[group.rows] == serial)
        if self._walkers.walking[group.rows].any():
            return True
        self._group_of[group.rows] = NONE
        del self.groups[serial]
        return False

    def _search(self, settings: MovementSettings, budget: Budget) -> None:
        while self._forming and not budget.spent:
            serial, rows, order = self._forming.popleft()
            self._form(serial, rows, order, settings)
            budget.charge(FORMING_WORK + len(rows))
        while self._stale and not budget.spent:
            serial = next(iter(self._stale))
            del self._stale[serial]
            if serial in self.groups and self._muster(serial):
                self._reroute(serial, settings)

    def _reroute(self, serial: int, settings: MovementSettings) -> None:
        group = self.groups[serial]
        spaced_alike = group.is_spaced_for(group.order.suit(settings))
        if group.closing_in and spaced_alike:
            return  # from here each member finds its own way
        corners, shortfall = self._find_path(group.rows, group.order.target)
        if not (spaced_alike and group.path_holds(corners)):
            self._set_out(serial, group.rows, group.order, corners, shortfall, settings)

    def finish(self, arrived: Ints) -> None:
        walkers = self._walkers
        if len(arrived):
            turning = arrived[~np.isnan(walkers.final_facing[arrived])]
            walkers.facing[turning], walkers.final_facing[turning] = walkers.final_facing[turning], np.nan
            walkers.travelling[arrived] &= self._queued[arrived]
            walkers.stranded[arrived] |= walkers.shortfall[arrived] == Shortfall.UNCHARTED
            walkers.hurry(arrived, 1.0)
        if self._queued.any():
            self._pass_waypoints(np.flatnonzero(self._queued))

    def _pass_waypoints(self, rows: Ints) -> None:
        """Go on to the next waypoint, a group together and without coming to a stop."""
        walkers = self._walkers
        group_of = self._group_of[rows]
        near = np.abs(walkers.goal[rows] - walkers.position[rows]) < PASSING * walkers.bodies.radius[rows]
        ready = near & (group_of == NONE)
        for serial in set(group_of.tolist()):
            if serial in self.groups and self.groups[serial].nearly_there():
                ready |= group_of == serial
        following: dict[March, list[int]] = {}
        for row in rows[ready].tolist():
            queue = self._queues.pop(row)
            following.setdefault(queue[0], []).append(row)
            self._queued[row] = len(queue) > 1
            if len(queue) > 1:
                self._queues[row] = queue[1:]
        for order, members in following.items():
            self._begin(np.array(members), order)
        self._start_lone()

    @property
    def busy(self) -> bool:
        return bool(self._forming or self.groups)

    def note_lone(self, row: int, order: March) -> None:
        walkers = self._walkers
        if walkers.bodies.solid[row] and walkers.bodies.speed[row] > 0:
            self._lone[row] = order
            walkers.travelling[row], walkers.stranded[row], self._queued[row] = True, False, False

    def _start_lone(self) -> None:
        if not self._lone:
            return
        walkers = self._walkers
        rows, orders = np.array(list(self._lone)), list(self._lone.values())
        self._lone = {}
        self._enlist(rows, NONE)
        walkers.final_facing[rows] = np.array([order.facing for order in orders], float)
        speed = np.array([order.speed or 0 for order in orders])
        walkers.fix_pace(rows[speed > 0], speed[speed > 0])
        walkers.set_off(rows, np.array([order.target for order in orders]))
        self._routes.request(rows)

    def _begin(self, rows: Ints, order: March) -> None:
        if len(rows) == 1:
            self._lone[int(rows[0])] = order
        elif len(rows):
            self._serial += 1
            self._enlist(rows, self._serial)
            self._walkers.stand(rows)
            self._forming.append((self._serial, rows, order))

    def _enlist(self, rows: Ints, serial: int) -> None:
        self._group_of[rows], self._marching[rows] = serial, True
        self._walkers.take_order(rows, at_work=False)
        self._walkers.hurry(rows, 1.0)
        self._routes.drop(rows)

    def _form(self, serial: int, rows: Ints, order: March, settings: MovementSettings) -> None:
        rows = rows[self._group_of[rows] == serial]
        if len(rows) < 2:
            self._begin(rows, order)
            return
        corners, shortfall = self._find_path(rows, order.target)
        together = np.ones(len(rows), bool)
        if shortfall == Shortfall.UNREACHABLE:
            together = self._held_back_together(rows, order, corners)
        if together.all():
            self._set_out(serial, rows, order, corners, shortfall, settings)
        else:
            self._begin(rows[together], order)
            self._begin(rows[~together], order)

    def _held_back_together(self, rows: Ints, order: March, corners: Points) -> Bools:
        """Those whom a path that falls short does hold back: not smaller units, nor those outside the pen."""
        position, radius = self._walkers.position[rows], self._walkers.bodies.radius[rows]
        large = radius * SAME_SIZE >= radius.max()
        if not large.all():
            end = self._find_path(rows[~large], order.target)[0][-1]
            if abs(end - corners[-1]) > WORTH_PARTING * radius.max():
                return large
        start = self._navigator.nearest_walkable(to_pairs(corners[:1]), float(radius.min()))[0]
        spots = self._navigator.nearest_walkable(to_pairs(position), float(radius.min()))
        inside = self._navigator.reachable(start, spots, float(radius.min()))
        return inside if inside.any() else ~inside

    def _set_out(
        self,
        serial: int,
        rows: Ints,
        order: March,
        corners: Points,
        shortfall: Shortfall,
        settings: MovementSettings,
    ) -> None:
        self._walkers.group_shortfall[rows] = shortfall
        self._walkers.report(rows, shortfall)
        self.groups[serial] = Group(
            self._walkers, self._routes, self._navigator, rows, order, corners, order.suit(settings)
        )

    def _find_path(self, rows: Ints, target: complex) -> tuple[Points, Shortfall]:
        """From the middle of the group, or from the member nearest to it, wide enough for the largest."""
        position, radius = self._walkers.position[rows], self._walkers.bodies.radius[rows]
        middle = position.mean(keepdims=True)
        member = position[[np.abs(position - middle).argmin()]]
        start = middle if in_sight(self._navigator, member, middle, radius.max(keepdims=True))[0] else member
        return find_way(self._navigator, start[0], target, float(radius.max()))
