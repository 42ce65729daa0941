"""Walking up to things.

A unit heads for the near side of its destination. Close by it claims a place on a ring round it, or waits on
a wider ring. A place is taken to be reachable until the unit's own path search says otherwise, since asking
beforehand would cost more than the rest of the tick.
"""

import cmath

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..movement.crowd import Crowd
from ..navigation.navigator import Navigator
from ..plane import Points, dot, to_pairs, to_points
from ..units import NOBODY, Units
from .jams import Jams
from .ring import ALL, SURVEY, Venue, angle_of, half_arc, nearest_sector, sector_of, sectors_without
from .sites import Spot

# From the rim of the destination to the unit's centre, in the unit's radii.
PLACE, REACH, WAITING, CLOSE_BY = 1.4, 1.8, 4.6, 9.0
BATCH_TICKS = 3  # one question to the navigator for many units costs little more than one for few
THINKING_TICKS, PATIENT_TICKS = 9, 36  # between two looks at its way, and the more for one that waits
MOST_PATIENT = 3
LEAD_SECONDS = 0.8

Destination = int | Spot  # a unit's row, or something that stands still


class Errands:
    """Arrays are [N]."""

    def __init__(self, units: Units, crowd: Crowd, navigator: Navigator) -> None:
        count = len(units)
        self._units, self._crowd, self._navigator = units, crowd, navigator
        self.walking = np.zeros(count, bool)
        self.waiting = np.zeros(count, bool)  # walking, but there is no place for it
        self.held_up = np.zeros(count, bool)  # walking, but others are in its way
        self.failed = np.zeros(count, bool)  # there is no way there
        self.surrounded = np.zeros(count, bool)  # a unit round which no place is left
        self.destination: dict[int, Destination] = {}
        self._venues: dict[Destination, Venue] = {}
        self._throngs = 0
        self._throng = np.zeros(count, np.int32)  # of its venue
        self._quarry = np.full(count, NOBODY)  # the unit walked to, if it is one
        self._centre = np.zeros(count, complex)  # of the destination, when the unit last took aim
        self._place = np.full(count, np.nan, complex)  # one of a limited number, which it goes right up to
        self._rim = np.zeros(count)  # the destination's radius
        self._reach = np.zeros(count)  # the gap to that rim at which it is there
        self._pace = np.ones(count)
        self._claims = np.zeros(count, bool)  # it needs a place of its own
        self._far = np.zeros(count, bool)  # too far off to have claimed one
        self._unaimed = np.zeros(count, bool)
        self.jams = Jams(units)
        self._holdups = np.zeros(count, int)  # on this errand; each makes it wait longer
        self._thinks_at = np.zeros(count, int)
        self._barred: dict[int, int] = {}  # the sectors that it has found no way to

    def locate(self, destination: Destination) -> tuple[complex, float]:
        if isinstance(destination, int):
            return self._units.point.item(destination), self._units.radius.item(destination)
        return destination.centre, destination.radius

    def gap(self, row: int, destination: Destination) -> float:
        """From the unit's centre to the destination's rim."""
        centre, rim = self.locate(destination)
        return abs(centre - self._units.point.item(row)) - rim

    def has_room(self, row: int, spot: Spot) -> bool:
        if not spot.places or not (venue := self._venues.get(spot)):
            return True
        return row in venue.working.holders or len(venue.working.holders) < spot.places

    def send(
        self, row: int, destination: Destination, reach: float, pace: float = 1, claims: bool = True
    ) -> None:
        if self.destination.get(row) != destination:
            self._visit(row, destination)
        self._centre[row], self._rim[row] = self.locate(destination)
        self._reach[row], self._pace[row], self._claims[row] = reach, pace, claims
        self.walking[row] = self._unaimed[row] = True
        self._place[row] = np.nan

    def stand_at(self, row: int, destination: Destination, claims: bool = True) -> None:
        """End the walk, and hold the place where it stands."""
        if self.destination.get(row) != destination:
            self._visit(row, destination)
        venue = self._venues[destination]
        if claims and (self.walking[row] or row not in venue.working.holders):
            (centre, rim), radius = self.locate(destination), self._units.radius.item(row)
            sector = sector_of(cmath.phase(self._units.point.item(row) - centre))
            venue.waiting.holders.pop(row, None)
            venue.working.hold(row, sector, half_arc(radius, rim + PLACE * radius))
        self.walking[row] = self.waiting[row] = self.held_up[row] = self.failed[row] = False

    def drop(self, row: int) -> None:
        self.walking[row] = self.waiting[row] = self.held_up[row] = self.failed[row] = False
        if (destination := self.destination.pop(row, None)) is None:
            return
        venue = self._venues[destination]
        del venue.visitors[row]
        self._barred.pop(row, None)
        venue.waiting.holders.pop(row, None)
        if venue.working.holders.pop(row, None):
            if isinstance(destination, int):
                self.surrounded[destination] = False
            if (
                longest := next((other for other in venue.visitors if self.waiting[other]), None)
            ) is not None:
                self._unaimed[longest], self.waiting[longest] = True, False
        if not venue.visitors:
            del self._venues[destination]

    def recall(self, spot: Spot) -> None:
        """It has gone or changed, so those who are bound there think again."""
        if venue := self._venues.get(spot):
            self.walking[list(venue.visitors)] = False

    def over(self, rows: Ints) -> Ints:
        """Those of the rows that have arrived or failed, or are on no errand."""
        point = self._units.point[rows]
        there = np.abs(self._centres(rows) - point) - self._rim[rows] <= self._reach[rows]
        on_the_way = np.abs(point - self._place[rows]) > self._units.radius[rows]  # false for NaN
        there &= ~self.waiting[rows] & ~(on_the_way & self._crowd.travelling[rows])
        return rows[there | self.failed[rows] | ~self.walking[rows]]

    def detours(self, among: Bools) -> list[tuple[int, float]]:
        """Those bound for a spot whose way is far longer than the straight line, and by how much."""
        rows = np.flatnonzero(among & self.walking & ~self._unaimed & (self._quarry == NOBODY))
        straight = np.abs(self._centre[rows] - self._units.point[rows])
        excess = self._crowd.way_left(rows) - straight
        long = excess > straight / 2 + CLOSE_BY * self._units.radius[rows]
        return list(zip(rows[long].tolist(), excess[long].tolist(), strict=True))

    def note_throngs(self) -> None:
        """Set `throng` and `shut_in`, as `Bodies` has them."""
        units = self._units
        np.multiply(self._throng, self.walking, out=units.throng)
        np.logical_or(self.held_up, (units.throng > 0) & ~self._far, out=units.shut_in)

    def step(self, tick: int, at_once: bool) -> None:
        """Take aim for those who are new, have come close, are stuck, or whose quarry has left."""
        if (tick % BATCH_TICKS and not at_once) or not len(
            rows := np.flatnonzero(self.walking & ~self.failed)
        ):
            return
        units, crowd = self._units, self._crowd
        centre, radius, fresh = self._centres(rows), units.radius[rows], self._unaimed[rows]
        gap = np.abs(centre - units.point[rows]) - self._rim[rows]
        left = np.abs(centre - self._centre[rows]) > np.maximum((REACH - PLACE) * radius, gap / 4)
        waits, stopped = self.waiting[rows] | self.held_up[rows], ~crowd.travelling[rows]
        thinks = (tick >= self._thinks_at[rows]) | (waits & left) | (self.held_up & crowd.open_ahead)[rows]
        # One that works from afar may yet get near enough.
        lost = crowd.stranded[rows] & ~fresh & ~waits & (stopped | (self._reach[rows] < WAITING * radius))
        for row in rows[lost & (thinks | ~stopped)].tolist():
            self._survey_ways(row)
        due = fresh | (lost & ~stopped) | (thinks & (left | stopped | waits))
        due |= self._far[rows] & (gap < CLOSE_BY * radius) & ~waits
        self._thinks_at[rows[thinks]] = tick + THINKING_TICKS
        due &= ~self._notice_jams(rows, ~waits & ~lost & ~crowd.in_reserve[rows], tick)
        self.failed[rows[due & (units.speed[rows] == 0)]] = True
        if len(rows := rows[due & ~self.failed[rows]]):
            self._take_aim(rows)
            self._thinks_at[rows] = tick + THINKING_TICKS + PATIENT_TICKS * self.waiting[rows]

    def _notice_jams(self, rows: Ints, trying: Bools, tick: int) -> Bools:
        """The ranks behind a fight stand and wait, where they would run on the spot."""
        units = self._units
        pace = units.speed[rows] * units.haste[rows] * self._pace[rows]
        jammed = self.jams.notice(rows, trying, pace, tick) & units.fighting[rows]
        if not jammed.any():
            return jammed
        thronged = self.jams.in_a_throng(rows[jammed], rows[units.fighting[rows]])
        # In a skirmish, its place is as good as taken, and another enemy may have one.
        shut_out = rows[jammed][~thronged & self._claims[rows[jammed]]]
        self.waiting[shut_out] = self.surrounded[self._quarry[shut_out]] = True
        self._thinks_at[shut_out] = tick + 2 * THINKING_TICKS
        if len(held := rows[jammed][thronged]):
            self.held_up[held], self._unaimed[held] = True, False
            self._holdups[held] = np.minimum(self._holdups[held] + 1, MOST_PATIENT)
            self._thinks_at[held] = tick + PATIENT_TICKS * self._holdups[held] + held * 7 % PATIENT_TICKS
            self._crowd.halt(held, at_work=True)
            self._crowd.face(held, np.angle(self._centres(held) - units.point[held]))
        return jammed

    def _visit(self, row: int, destination: Destination) -> None:
        self.drop(row)
        self.destination[row], self._holdups[row] = destination, 0
        if destination not in self._venues:
            self._venues[destination] = Venue()
        venue = self._venues[destination]
        venue.visitors[row], self._throng[row] = None, venue.throng
        self._quarry[row] = destination if isinstance(destination, int) else NOBODY

    def _centres(self, rows: Ints) -> Points:
        quarry = self._quarry[rows]
        return np.where(quarry == NOBODY, self._centre[rows], self._units.point[quarry])

    def _take_aim(self, rows: Ints) -> None:
        units = self._units
        self._unaimed[rows] = self.held_up[rows] = False
        self._centre[rows] = centre = self._centres(rows)
        radius = units.radius[rows]
        self._far[rows] = self._claims[rows] & (
            np.abs(centre - units.point[rows]) - self._rim[rows] >= CLOSE_BY * radius
        )
        goal = np.array([self._choose_place(row) for row in rows.tolist()])
        for index in np.flatnonzero(~self._navigator.fits(to_pairs(goal), radius) & ~self.waiting[rows]):
            self._survey_walls(int(rows[index]))
            goal[index] = self._choose_place(int(rows[index]))
        settled = self.waiting[rows] & (np.abs(goal - units.point[rows]) < 2 * radius)
        goal += self._lead(rows)
        going = ~settled & ~self.failed[rows]
        self._crowd.approach(rows[going], to_pairs(goal[going]), self._pace[rows[going]])

    def _choose_place(self, row: int) -> complex:
        destination = self.destination[row]
        venue, point = self._venues[destination], self._units.point.item(row)
        centre, rim, radius = self._centre.item(row), self._rim.item(row), self._units.radius.item(row)
        wanted, ring = sector_of(cmath.phase(point - centre)), rim + PLACE * radius
        version, barred = venue.walled.get(radius, (None, 0))
        barred = barred * (version == self._navigator.version) | self._barred.get(row, 0)
        venue.working.holders.pop(row, None)
        venue.waiting.holders.pop(row, None)
        self.waiting[row], self._place[row] = False, np.nan
        if barred == ALL:
            self.failed[row] = self._reach[row] < WAITING * radius
            return centre
        if self._far[row] or not self._claims[row]:
            return centre + cmath.rect(ring, angle_of(nearest_sector(ALL & ~barred, wanted) or 0))
        places = None if isinstance(destination, int) else destination.places
        if (sector := venue.working.find(wanted, half := half_arc(radius, ring), barred, places)) is not None:
            venue.working.hold(row, sector, half)
            if places:
                self._place[row] = centre + cmath.rect(ring, angle_of(sector))
            return centre + cmath.rect(ring, angle_of(sector))
        if self._reach[row] > REACH * radius:  # at a store nobody stays, so it need not wait for a place
            return centre + cmath.rect(ring, angle_of(nearest_sector(ALL & ~barred, wanted) or 0))
        self.waiting[row] = True
        if isinstance(destination, int):
            self.surrounded[destination] = True
        ring = rim + WAITING * radius
        # With room to spare, so that others can get through to the inner ring and back.
        if (sector := venue.waiting.find(wanted, half := half_arc(1.5 * radius, ring), barred)) is None:
            if not venue.throng and not self._units.fighting[row]:
                self._throngs += 1
                self._throng[list(venue.visitors)] = venue.throng = self._throngs
            return point
        venue.waiting.hold(row, sector, half)
        return centre + cmath.rect(ring, angle_of(sector))

    def _ring_points(self, row: int) -> Floats:
        return to_pairs(self._centre[row] + SURVEY * (self._rim[row] + PLACE * self._units.radius[row]))

    def _survey_walls(self, row: int) -> None:
        radius, destination = self._units.radius.item(row), self.destination[row]
        walled, version = self._venues[destination].walled, self._navigator.version
        if walled.get(radius, (None, 0))[0] == version:
            return
        barred = sectors_without(self._navigator.fits(self._ring_points(row), radius))
        if isinstance(destination, int):  # it may be somewhere else in a moment
            self._barred[row] = barred
        else:
            walled[radius] = version, barred

    def _survey_ways(self, row: int) -> None:
        units = self._units
        self._centre[row] = self.locate(self.destination[row])[0]
        open_ways = self._navigator.reachable(units.position[row], self._ring_points(row), units.radius[row])
        self._barred[row] = sectors_without(open_ways)
        self.failed[row] = not open_ways.any()

    def _lead(self, rows: Ints) -> Points:
        """Aim ahead of a quarry that flees, or the unit would keep stopping where it was."""
        quarry = self._quarry[rows]
        velocity = to_points(self._units.velocity)[quarry] * (quarry != NOBODY)
        return velocity * LEAD_SECONDS * (dot(velocity, self._centre[rows] - self._units.point[rows]) > 0)
