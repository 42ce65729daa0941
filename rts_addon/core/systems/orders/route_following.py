"""Route following by pure pursuit: a unit such as a Caravan chases a point ahead on its route."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, all_of
from ...base.clock import DECISION_TICKS
from ...base.events import EventLog
from ...base.geometry2d import Points, nearest_on, to_pairs, to_points
from ...base.schema import Place, z_of
from ...base.unit_table import UnitState, per_unit
from ...movement.common.broad_phase import pairs_between
from ...movement.crowd import Crowd
from ...state.activity import Activity
from ...state.units import Units

# Units get their goals in the ticks of `GoalPlanner`, to share its path checks, and take turns at those.
TURNS = 2
AHEAD_SECONDS, AHEAD_RADII = 0.7, 1.2  # the look-ahead distance is the longer of these
STALL_LIMIT = 5  # updates for which a unit is held up before it aims one look-ahead further on
CLEARANCE = 1.15  # factor on the radii within which another unit takes up a point of the route
MAX_SKIPS = 24  # look-aheads that are tried, to get past something that stands on the route
PAIRS_AT_ONCE = 200_000  # of a unit and a leg of its route, which bounds the memory of `locate`

_SAMPLES = np.linspace(0, 1, 16)  # shares of the look-ahead, among which the nearest to a unit is found


class _Route:
    """A polyline whose points are looked up by their distance along it. It loops if its ends meet."""

    def __init__(self, route: tuple[Place, ...]) -> None:
        self._points = to_points([point[:2] for point in route])
        self._z = np.array([z_of(point) for point in route])
        self._along = np.append(0, np.abs(np.diff(self._points)).cumsum())  # the length up to each point
        self.length, self.loops = self._along[-1], route[0] == route[-1]

    def at(self, lengths: Floats) -> Points:
        return np.interp(lengths % self.length if self.loops else lengths, self._along, self._points)

    def z_at(self, lengths: Floats) -> Floats:
        return np.interp(lengths % self.length if self.loops else lengths, self._along, self._z)

    def locate(self, points: Points) -> Floats:
        """Return the distance along the route of the nearest point to each of these."""
        found, starts = [], self._points[:-1]
        for batch in np.array_split(points, len(points) * len(starts) // PAIRS_AT_ONCE + 1):
            nearest = nearest_on(starts, self._points[1:], batch[:, None])
            leg = np.abs(nearest - batch[:, None]).argmin(axis=1)
            found.append(self._along[leg] + np.abs(nearest[np.arange(len(leg)), leg] - starts[leg]))
        return np.concatenate(found)


class RouteFollower(UnitState):
    """Steers the units whose activity is ROUTE, past whatever stands on the route. Arrays are [N]."""

    _route_of = per_unit(0)  # a key of `_routes`
    _travelled = per_unit(0.0)  # the distance along its route
    _under_way = per_unit(False)
    _stalls = per_unit(0)  # updates in a row at which it was all but standing

    def __init__(self, units: Units, crowd: Crowd, log: EventLog) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._log = units, crowd, log
        self._routes: dict[int, _Route] = {}
        self._last_id = 0
        self._turns: set[int] = set()  # the remainders by TURNS of the rows that may be on routes
        self.on_enter(np.arange(len(units)))

    def on_enter(self, rows: Ints) -> None:
        self.resume(np.array([row for row in rows.tolist() if self._units.authored[row].route], int))

    def resume(self, rows: Ints) -> None:
        """Put units on their authored routes, each at the nearest point."""
        alike: dict[int, list[int]] = {}  # an army shares one
        for row in rows.tolist():
            alike.setdefault(id(self._units.authored[row].route), []).append(row)
        by_route: dict[tuple[Place, ...], list[int]] = {}
        for members in alike.values():
            by_route.setdefault(self._units.authored[members[0]].route or (), []).extend(members)
        for points, members in by_route.items():
            self._last_id += 1
            self._routes[self._last_id] = route = _Route(points)
            self._route_of[members], self._travelled[members] = (
                self._last_id,
                route.locate(self._units.point[members]),
            )
        self._turns.update((rows % TURNS).tolist())
        self._units.activity[rows] = Activity.ROUTE
        self._under_way[rows], self._stalls[rows] = False, 0

    def cancel(self, rows: Ints) -> None:
        self._units.end(Activity.ROUTE, rows)

    def step(self) -> None:
        turn, phase = divmod(self._log.tick % (TURNS * DECISION_TICKS), DECISION_TICKS)
        if phase or turn not in self._turns:
            return
        rows = self._units.doing(Activity.ROUTE).nonzero()[0]
        self._routes = {key: self._routes[key] for key in dict.fromkeys(self._route_of[rows].tolist())}
        if not len(rows := rows[rows % TURNS == turn]):
            self._turns.remove(turn)
        rows = rows[self._units.speed[rows] > 0]
        for key in dict.fromkeys(self._route_of[rows].tolist()):
            if len(members := self._give_up(rows[self._route_of[rows] == key])):
                self._advance(members, self._routes[key])

    def _give_up(self, rows: Ints) -> Ints:
        """End the routes that are blocked for good. Returns the rows that go on."""
        if all_of(self._crowd.travelling[rows]):
            return rows
        hopeless = self._crowd.stranded[rows] | (self._stalls[rows] >= STALL_LIMIT * MAX_SKIPS)
        stops = hopeless & self._under_way[rows] & ~self._crowd.travelling[rows]
        for row in rows[stops].tolist():
            self._log.report_problem(self._units.ids[row], "its route is blocked, and there is no way round")
        self.cancel(rows[stops])
        return rows[~stops]

    def _advance(self, rows: Ints, route: _Route) -> None:
        """Move each unit's goal along the route, to the first free point that is a look-ahead away."""
        units, crowd = self._units, self._crowd
        ahead = np.maximum(AHEAD_SECONDS * units.speed[rows], AHEAD_RADII * units.radius[rows])
        ahead = np.maximum(ahead, units.mobility.room_to_react(rows, units.speed[rows]))
        apart = np.abs(
            route.at(self._travelled[rows, None] + ahead[:, None] * _SAMPLES) - units.point[rows, None]
        )
        travelled = self._travelled[rows] + ahead * _SAMPLES[apart.argmin(axis=1)]
        slow = np.abs(to_points(units.velocity)[rows]) < units.speed[rows] * units.speed_factor[rows] / 4
        self._stalls[rows] = stalls = (self._stalls[rows] + 1) * (slow & ~units.rooted[rows])
        patient = stalls < STALL_LIMIT * MAX_SKIPS
        travelled += ahead * (patient & (stalls % STALL_LIMIT == STALL_LIMIT - 1))
        goal = travelled + ahead
        if len(blocked := (~self._are_free(rows, route, goal)).nonzero()[0]):
            further = goal[blocked, None] + ahead[blocked, None] * np.arange(MAX_SKIPS - 1)
            free = self._are_free(rows[blocked].repeat(MAX_SKIPS - 1), route, further.ravel())
            goal[blocked] += ahead[blocked] * free.reshape(further.shape).argmax(axis=1)
        self._travelled[rows] = goal - ahead
        # A unit that gets no new goal walks as far as it can, and then gives up.
        led = patient & ~(self._under_way[rows] & crowd.stranded[rows])
        crowd.approach(rows[led], to_pairs(route.at(goal[led])), z=route.z_at(goal[led]))
        self._under_way[rows] = True
        if not route.loops and len(ending := rows[goal >= route.length]):
            self.cancel(ending)

    def _are_free(self, rows: Ints, route: _Route, lengths: Floats) -> Bools:
        """Whether each point of the route is free of obstacles, and of units that will not make way."""
        units, points, z = self._units, route.at(lengths), route.z_at(lengths)
        firm = units.rooted | (units.speed == 0)
        others = (units.alive & (firm | (to_points(units.velocity) == 0))).nonzero()[0]
        free = self._crowd.navigator.among(units.medium[rows]).fits(
            to_pairs(points), units.radius[rows], z, units.height[rows]
        )
        index, other = pairs_between(
            points, CLEARANCE * units.radius[rows], units.point[others], CLEARANCE * units.radius[others]
        )
        if not len(index):
            return free
        own, other = rows[index], others[other]
        is_level = ~(np.abs(units.z[other] - z[index]) > units.height[own])
        free[index[(own != other) & is_level & (firm[other] | ~units.friends(own, other))]] = False
        return free
