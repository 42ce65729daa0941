"""A group on the march: one road, a lane and a rank for each member, and a slot at the end.

The group leads its members along the road. A member that is near the end is released to its slot, and one
that has lost the road finds its own way until it sees its lane again.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from ..plane import Points, dot
from .assignment import assign, swap
from .lanes import LEAD, Marchers, choose_aims
from .orders import March
from .road import Road
from .routes import Routes
from .search import in_sight
from .settings import MovementSettings
from .slots import Site, breadth, final_front, rooms, shape, spacing
from .vectors import length, median
from .walkers import Walkers

# Lengths are in rooms: the width that a member takes up in the formation.
UPDATE_EVERY = 0.4  # of walking
MOST_TICKS = 8  # between updates
LARGE = 80  # a group with more members sets off first and gets its slots an update later, to share the work
SURVEY_EVERY = 1.5
THROTTLE = (0.6, 1.12)  # the least and the most, as factors on the pace
THROTTLE_GAIN = 0.3  # for each room by which a member is out of its rank
SWAP_MARGIN = 0.1  # rooms squared that an exchange of places must gain
SWAP_ROUNDS = 3
HINDERED_AT_ONCE, MOST_SHIFTS = 800, 4  # where more have to look for another lane, they take aim by turns
MOST_TIMES_LOST = 3  # then its lane is likely on the wrong side of a wall, and it stays on its own
LOST_AFTER = 5.0  # a member that gets nowhere for the time that this would take finds its own way


class Group:
    """Its arrays are [members], in the order of `rows`."""

    def __init__(
        self,
        walkers: Walkers,
        routes: Routes,
        navigator: Navigator,
        rows: Ints,
        order: March,
        corners: Points,
        settings: MovementSettings,
    ) -> None:
        self._walkers, self._routes, self._navigator = walkers, routes, navigator
        self.rows, self.order = rows, order
        self.closing_in = False  # the front is near the slots, and they are final
        self._room = room = rooms(walkers.bodies.radius[rows], settings)
        self._spacing = spacing(settings)
        self._end = complex(corners[-1])
        self._front = final_front(order, corners, room, walkers.bodies.heading[rows])
        if len(corners) < 2:
            corners = self._end - self._front * room.min() * np.array([0.01, 0])
        self._road = Road(corners, bend=max(breadth(room), LEAD * room.max()))
        self._place = self._marching_places()  # its rank, ahead of the centre, + its lane j
        self._road.survey(
            navigator,
            np.abs(self._place.imag).max(),
            walkers.bodies.radius[rows].min(),
            SURVEY_EVERY * room.max(),
        )
        reach = length(walkers.position[rows] - corners[0])
        self._station = self._road.locate(walkers.position[rows], -reach, reach)
        self._aim_station = self._station.copy()
        self._released = np.zeros(len(rows), bool)
        self._times_lost = np.zeros(len(rows), int)
        self._wait = self._updates = self._hindered = 0
        routes.drop(rows)
        walkers.final_facing[rows] = np.angle(self._front)
        walkers.aim[rows] = walkers.position[rows]
        walkers.set_off(rows, self._end + self._front * self._place)  # until the slots are placed
        self._placing_update = int(len(rows) > LARGE)

    def keep(self, kept: Bools) -> None:
        self.rows, self._room, self._place = self.rows[kept], self._room[kept], self._place[kept]
        self._station, self._aim_station = self._station[kept], self._aim_station[kept]
        self._released, self._times_lost = self._released[kept], self._times_lost[kept]

    def nearly_there(self) -> bool:
        walkers = self._walkers
        left = length(walkers.goal[self.rows] - walkers.position[self.rows]) * walkers.walking[self.rows]
        return median(left / self._room) < 1

    def path_ahead(self) -> Points:
        if self._released.all():
            return np.zeros(0, complex)
        station = np.array([median(self._station[~self._released])])
        corners = self._road.corners[self._road.stations > station]
        return np.append(self._road.centre(station), corners)

    def path_holds(self, fresh: Points) -> bool:
        """Whether the path is still clear, and about as good as a fresh one."""
        ahead = self.path_ahead()
        radius = np.full(len(ahead[1:]), self._walkers.bodies.radius[self.rows].max())
        saving = length(np.diff(ahead)).sum() - length(np.diff(fresh)).sum()
        as_good = abs(fresh[-1] - self._end) < self._room.min() and saving < LEAD * self._room.max()
        return bool(as_good and in_sight(self._navigator, ahead[:-1], ahead[1:], radius).all())

    def is_spaced_for(self, settings: MovementSettings) -> bool:
        return spacing(settings) == self._spacing

    def due(self) -> bool:
        self._wait -= 1
        return self._wait <= 0

    def update(self) -> None:
        walkers, rows = self._walkers, self.rows
        pace = self.order.speed or float(walkers.bodies.speed[rows].min())
        walkers.fix_pace(rows[walkers.travelling[rows]], pace)
        self._wait = int(np.clip(UPDATE_EVERY * self._room.min() / (pace * DT) + 0.5, 1, MOST_TICKS))
        self._released |= ~walkers.walking[rows]
        waiting = np.count_nonzero(walkers.in_reserve[rows]) * (self._updates > self._placing_update)
        if waiting == len(rows):
            return
        if self._updates == self._placing_update:
            self._place_slots()
        if not self._released.all():
            lane = self._locate()
            if not self.closing_in and self._updates >= self._placing_update:
                if not waiting:
                    self._close_ranks(lane)
                self._watch_for_the_end()
            self._release(pace)
            self._lead(lane, step=pace * DT * self._wait)
        if self.closing_in and not waiting:
            self._swap_slots()
        self._updates += 1

    def _marching_places(self) -> Points:
        forward = complex(self._road.forward(np.zeros(1))[0])
        position = self._walkers.position[self.rows]
        places = shape(self.order, position, self._room, forward)
        return places[assign(position * forward.conjugate(), places, self._room)]

    def _place_slots(self) -> None:
        site = Site(self._walkers, self._navigator, self.rows, self._end, self._front)
        self._walkers.set_off(self.rows, site.place(self.order, self._room))
        self._routes.request(self.rows[self._routes.own[self.rows]])

    def _wide_room(self) -> Floats:
        return np.maximum(self._room, self._room.mean())

    def _locate(self) -> Floats:
        """Update the stations, and give the lane that each is in."""
        road, position = self._road, self._walkers.position[self.rows]
        lead = LEAD * self._wide_room()
        # No member counts as further on than it has seen, or a hairpin would fool it through the wall.
        furthest = np.where(self._routes.own[self.rows], self._station + lead, self._aim_station)
        self._station = road.locate(position, np.minimum(self._station, furthest) - lead, furthest)
        return dot(position - road.centre(self._station), 1j * road.forward(self._station))

    def _close_ranks(self, lane: Floats) -> None:
        """Members who got out of order exchange their places, and do not overtake to regain them."""
        if self._updates % 2:
            here = self._station + 1j * lane
            self._place = self._place[swap(here, self._place, self._room, SWAP_ROUNDS, SWAP_MARGIN)]

    def _watch_for_the_end(self) -> None:
        """Lay out the slots again, for the order in which the members come and the ground as it is now."""
        end = self._road.length + self._place.real
        reshaping = median(length(self._road.place(end, self._place.imag) - self._walkers.goal[self.rows]))
        self.closing_in = bool((self._station + LEAD * self._wide_room() + reshaping >= end).any())
        if self.closing_in and self._updates > self._placing_update:
            self._place_slots()

    def _release(self, pace: float) -> None:
        walkers, road, rows = self._walkers, self._road, self.rows
        leaving = walkers.stalled[rows] > LOST_AFTER * self._wide_room() / pace
        leaving |= self._times_lost >= MOST_TIMES_LOST
        if self.closing_in:
            slot_station = road.length + dot(walkers.goal[rows] - self._end, road.forward(road.stations[-1:]))
            to_go = slot_station - self._station
            near = np.flatnonzero(~self._released & (to_go < LEAD * self._wide_room() + breadth(self._room)))
            leaving[near] |= in_sight(
                self._navigator,
                walkers.position[rows[near]],
                walkers.goal[rows[near]],
                walkers.bodies.radius[rows[near]],
            )
            leaving |= np.minimum(to_go, road.length - self._station) < self._room
        self._let_go(rows[leaving & ~self._released])
        self._released |= leaving

    def _let_go(self, rows: Ints) -> None:
        self._walkers.throttle[rows] = 1
        self._routes.start_over(rows)

    def _lead(self, lane: Floats, step: float) -> None:
        walkers = self._walkers
        shifts = min(self._hindered // HINDERED_AT_ONCE + 1, MOST_SHIFTS)
        in_turn = self.rows % shifts == self._updates % shifts
        members = np.flatnonzero(~self._released & ~walkers.in_reserve[self.rows] & in_turn)
        if len(members) == 0:
            return
        marchers = Marchers(
            walkers.position[self.rows],
            walkers.bodies.radius[self.rows],
            self._wide_room(),
            self._station,
            lane,
            self._place.imag,
            walkers.aim[self.rows],
            self._aim_station,
        )
        aims = choose_aims(self._navigator, self._road, marchers.pick(members), step)
        self._hindered = int(np.count_nonzero(~aims.unhindered)) * shifts
        astray = self._routes.own[self.rows[members]]
        led = np.where(astray, aims.unhindered, aims.found)
        lost = members[~led & ~astray]
        self._let_go(self.rows[lost])
        self._times_lost[lost] += 1
        walkers.least_left[self.rows[members[led & astray]]] = np.inf
        self._keep_ranks(members, aims.unhindered)
        members, rows = members[led], self.rows[members[led]]
        self._routes.drop(rows)
        walkers.aim[rows], self._aim_station[members] = aims.point[led], aims.station[led]
        walkers.beyond[rows] = np.maximum(
            self._road.length + self._place.real[members] - aims.station[led], self._room[members]
        )

    def _keep_ranks(self, members: Ints, unhindered: Bools) -> None:
        """Those ahead of their rank slow down and those behind hurry, but nobody dawdles in a gap."""
        progress = self._station - self._place.real
        behind = (median(progress) - progress[members]) / self._room.mean()
        throttle = np.clip(1 + THROTTLE_GAIN * behind, *THROTTLE)
        self._walkers.throttle[self.rows[members]] = np.where(unhindered, throttle, 1)

    def _swap_slots(self) -> None:
        """A latecomer takes a slot at the edge, and those who are there already move up."""
        walkers = self._walkers
        members = np.flatnonzero(
            walkers.free[self.rows] & (walkers.goal[self.rows] == walkers.target[self.rows])
        )
        if len(members) < 2:
            return
        rows = self.rows[members]
        chosen = swap(
            walkers.position[rows], walkers.goal[rows], self._room[members], SWAP_ROUNDS, SWAP_MARGIN
        )
        moved = chosen != np.arange(len(rows))
        walkers.redirect(rows[moved], walkers.goal[rows[chosen[moved]]])
        self._routes.request(rows[moved & (self._routes.own[rows] | self._released[members])])
