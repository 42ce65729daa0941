"""A group on the march: one path, a lane and a rank for each member, and a slot at the end.

Each member walks at a point some way ahead in its own lane. Where it cannot see that point it takes the
nearest lane that it can see, or the path itself, which is how a group parts round a rock and narrows for a
gap. Near the end, or when it has lost sight of the road, it finds its own way to its slot.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from .assignment import assign, swap
from .orders import March
from .plane import Points, direction
from .road import Road
from .routes import Routes, in_sight
from .settings import MovementSettings
from .slots import Site, rooms, shape
from .walkers import Walkers

# Lengths are in rooms: the width that a member takes up in the formation.
LEAD = 4.0  # how far ahead in its lane a member aims
LANE_CHANGES = np.array([-2.5, -1.5, -1, -0.5, 0.5, 1, 1.5, 2.5])
UPDATE_EVERY = 0.4
MOST_TICKS = 8  # between updates
THROTTLE = (0.6, 1.12)  # the least and the most, as factors on the pace
THROTTLE_GAIN = 0.3  # for each room by which a member is out of its rank
SWAP_MARGIN = 0.1
SWAP_ROUNDS = 3


def way_in(corners: Points, room: Floats, heading: Floats) -> complex:
    """The direction in which a group comes in, over the last stretch of its path."""
    if len(corners) < 2 or abs(corners[-1] - corners[0]) < room.min() / 10:
        return complex(np.exp(1j * np.angle(np.exp(1j * heading).sum())))
    road = Road(corners, 0)
    stretch = min(np.sqrt((room**2).sum()) / 2, road.length)
    return complex(direction(corners[-1] - road.centre(np.array([road.length - stretch])))[0])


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
        self._room = rooms(walkers.bodies.radius[rows], settings)
        position = walkers.position[rows]
        front = way_in(corners, self._room, walkers.bodies.heading[rows])
        self._front = front if order.facing is None else complex(np.exp(1j * order.facing))
        if len(corners) < 2:
            corners = np.array([corners[0] - front * self._room.min() / 100, corners[0]])
        self._end = complex(corners[-1])
        self.road = Road(corners, max(np.sqrt((self._room**2).sum()), LEAD * self._room.max()))
        setting_out = complex(self.road.forward(np.zeros(1))[0])
        self._place_slots()
        offsets = shape(order, position, self._room, setting_out)
        self._offset = offsets[assign(position * np.conj(setting_out), offsets, self._room)]  # rank + lane j
        self._half_width = float(np.abs(offsets.imag).max() + self._room.min() / 100)
        self.road.survey(
            navigator, self._half_width, float(walkers.bodies.radius[rows].min()), 1.5 * self._room.max()
        )
        extent = np.abs(position - corners[0])
        self._station = self.road.locate(position, -extent, extent)
        self._aim_station = self._station.copy()
        self._released = np.zeros(len(rows), bool)  # on the last stretch, to its slot
        self.closing_in = False
        self._wait = 0
        self._age = 0
        walkers.facing[rows] = np.angle(self._front)
        walkers.aim[rows] = position
        routes.drop(rows)

    def keep(self, kept: Bools) -> None:
        self.rows, self._room, self._offset = self.rows[kept], self._room[kept], self._offset[kept]
        self._station, self._aim_station = self._station[kept], self._aim_station[kept]
        self._released = self._released[kept]

    def nearly_there(self) -> bool:
        walkers = self._walkers
        left = np.abs(walkers.goal[self.rows] - walkers.position[self.rows]) * walkers.walking[self.rows]
        return bool(np.median(left / self._room) < 1)

    def path_ahead(self) -> Points:
        station = (
            np.median(self._station[~self._released], keepdims=True)
            if not self._released.all()
            else np.array([np.inf])
        )
        ahead = self.road.corners[self.road.stations > station]
        return np.append(self.road.centre(station), ahead) if len(ahead) else ahead

    def path_holds(self, fresh: Points) -> bool:
        """Whether the path is still clear, and about as good as a fresh one."""
        ahead = self.path_ahead()
        radius = np.full(len(ahead[1:]), self._walkers.bodies.radius[self.rows].max())
        if (
            abs(fresh[-1] - self._end) > self._room.min()
            or not in_sight(self._navigator, ahead[:-1], ahead[1:], radius).all()
        ):
            return False
        saving = np.abs(np.diff(ahead)).sum() - np.abs(np.diff(fresh)).sum()
        return bool(saving < LEAD * self._room.max())

    def due(self) -> bool:
        self._wait -= 1
        return self._wait <= 0

    def update(self) -> None:
        walkers = self._walkers
        walking = self.rows[walkers.travelling[self.rows]]
        walkers.fix_pace(walking, self.order.speed or walkers.bodies.speed[self.rows].min())
        stride = float(walkers.pace[self.rows].max()) * DT
        self._wait = int(np.clip(UPDATE_EVERY * self._room.min() / stride + 0.5, 1, MOST_TICKS))
        self._released |= ~walkers.walking[self.rows]
        if not self._released.all():
            self._march(stride * self._wait)
        if self.closing_in:
            self._swap_slots()
        self._age += 1

    def _place_slots(self) -> None:
        site = Site(self._walkers, self._navigator, self.rows, self._end, self._front)
        self._walkers.set_off(self.rows, site.place(self.order, self._room))
        self._routes.request(self.rows[self._routes.own[self.rows]])

    def _march(self, step: float) -> None:
        walkers, road = self._walkers, self.road
        position = walkers.position[self.rows]
        lead = LEAD * np.maximum(self._room, self._room.mean())
        loose = self._routes.own[self.rows]
        self._station = road.locate(
            position, self._station - lead, np.where(loose, self._station + lead, self._aim_station)
        )
        lane = ((position - road.centre(self._station)) * road.forward(self._station).conj()).imag
        if not self.closing_in and self._age % 2:
            self._offset = self._offset[
                swap(self._station + 1j * lane, self._offset, self._room, SWAP_ROUNDS, SWAP_MARGIN)
            ]
        self._release(lead)
        members = np.flatnonzero(~self._released)
        if len(members):
            in_lane = self._choose_aims(members, lane[members], lead[members], step)
            self._keep_ranks(members, in_lane)

    def _release(self, lead: Floats) -> None:
        """Let those who are near the end go to their slots."""
        walkers, road, rows = self._walkers, self.road, self.rows
        end = road.length + self._offset.real
        if not self.closing_in:
            reshaping = np.abs(
                road.centre(end) + 1j * road.forward(end) * self._offset.imag - walkers.goal[rows]
            )
            if not (self._station + lead + np.median(reshaping) >= np.minimum(end, np.inf)).any():
                return
            self.closing_in = True
            if self._age:
                self._place_slots()
        slot_station = (
            road.length
            + ((walkers.goal[rows] - self._end) * road.forward(np.array([road.length])).conj()).real
        )
        extent = np.sqrt((self._room**2).sum())
        near = np.flatnonzero(~self._released & (self._station + lead + extent >= slot_station))
        sees = in_sight(
            self._navigator,
            walkers.position[rows[near]],
            walkers.goal[rows[near]],
            walkers.bodies.radius[rows[near]],
        )
        near = near[
            sees | (self._station[near] + self._room[near] >= np.minimum(slot_station[near], road.length))
        ]
        self._released[near] = True
        self._let_go(rows[near])

    def _let_go(self, rows: Ints) -> None:
        self._walkers.throttle[rows] = 1
        self._walkers.least_left[rows] = np.inf
        self._routes.request(rows)

    def _choose_aims(self, members: Ints, lane: Floats, lead: Floats, step: float) -> Bools:
        walkers, road = self._walkers, self.road
        rows = self.rows[members]
        own = self._offset.imag[members]
        station = self._station[members] + np.maximum(lead, np.abs(own - lane))
        own = road.fit(station, own, self._half_width)
        aim = road.centre(station) + 1j * road.forward(station) * own
        found = in_sight(self._navigator, walkers.position[rows], aim, walkers.bodies.radius[rows])
        in_lane = found & (
            np.abs(own - self._offset.imag[members]) < self._half_width / 2 + self._room[members]
        )
        blocked = np.flatnonzero(~found & ~self._routes.own[rows])
        if len(blocked):
            found[blocked], aim[blocked], station[blocked] = self._other_aims(
                members[blocked], station[blocked], own[blocked], lane[blocked], step
            )
            self._let_go(rows[blocked[~found[blocked]]])
        rows, members = rows[found], members[found]
        self._routes.drop(rows)
        walkers.aim[rows], self._aim_station[members] = aim[found], station[found]
        beyond = np.maximum(road.length + self._offset.real[members] - station[found], self._room[members])
        walkers.beyond[rows] = beyond
        return in_lane

    def _other_aims(
        self, members: Ints, far: Floats, own: Floats, lane: Floats, step: float
    ) -> tuple[Bools, Points, Floats]:
        """For members whose lane is blocked: whether there is another aim, which, and its station."""
        walkers, road = self._walkers, self.road
        rows, here = self.rows[members], self._station[members]
        lanes = own[:, None] + LANE_CHANGES * np.maximum(self._room[members], self._room.mean())[:, None]
        lanes = np.take_along_axis(
            lanes, np.argsort(np.abs(lanes - (own + lane)[:, None] / 2), axis=1, kind="stable"), 1
        )
        beside = road.centre(far)[:, None] + 1j * road.forward(far)[:, None] * lanes
        on_path = np.stack(
            [
                far,
                (far + here) / 2,
                self._aim_station[members],
                road.next_corner(here + step),
                here + 2 * step,
            ],
            axis=1,
        )
        aims = np.concatenate([beside, road.centre(on_path)], axis=1)
        aims[:, -3] = walkers.aim[rows]
        stations = np.concatenate([np.broadcast_to(far[:, None], lanes.shape), on_path], axis=1)
        starts = walkers.position[rows].repeat(aims.shape[1])
        seen = in_sight(
            self._navigator, starts, aims.ravel(), walkers.bodies.radius[rows].repeat(aims.shape[1])
        )
        seen = (seen & (np.abs(aims.ravel() - starts) > step)).reshape(aims.shape)
        best = np.arange(len(rows)), seen.argmax(axis=1)
        return seen[best], aims[best], stations[best]

    def _keep_ranks(self, members: Ints, in_lane: Bools) -> None:
        """Those ahead of their rank slow down and those behind hurry, but nobody dawdles in a gap."""
        progress = self._station[members] - self._offset.real[members]
        behind = (np.median(progress) - progress) / self._room.mean()
        throttle = np.clip(1 + THROTTLE_GAIN * behind, *THROTTLE)
        self._walkers.throttle[self.rows[members]] = np.where(in_lane, throttle, 1)

    def _swap_slots(self) -> None:
        """A latecomer takes a slot at the edge, and those who are there already move up."""
        walkers = self._walkers
        members = np.flatnonzero(walkers.free[self.rows])
        if len(members) < 2:
            return
        rows = self.rows[members]
        chosen = swap(
            walkers.position[rows], walkers.goal[rows], self._room[members], SWAP_ROUNDS, SWAP_MARGIN
        )
        moved = chosen != np.arange(len(rows))
        walkers.set_off(rows[moved], walkers.goal[rows[chosen[moved]]])
        self._routes.request(rows[moved & self._routes.own[rows] | moved & self._released[members]])
