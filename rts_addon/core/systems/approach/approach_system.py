"""Walks units up to a site or another unit and gives each an approach slot, for jobs, combat and abilities.

A unit heads for the near side of its destination. Close by, it claims a slot on a ring round it, or waits on
a wider ring. A slot is taken to be reachable until the unit's own path search says otherwise, since asking
beforehand would cost more than the rest of the tick.
"""

import cmath

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, dot, to_pairs, to_points
from ...movement.crowd import Crowd
from ...navigation.navigator import Navigator
from ...state.units import NOBODY, Units
from .slots import (
    ALL_SECTORS,
    PROBE_DIRECTIONS,
    ApproachSlots,
    angle_of,
    half_arc,
    nearest_sector,
    sector_of,
    sectors_without,
)
from .stuck_detector import StuckDetector
from .targets import CLAIM_GAP, REACH, SLOT_GAP, WAITING_GAP, Destination, StaticTarget

BATCH_TICKS = 3  # between updates; one navigator query for many units costs little more than one for few
REVIEW_TICKS = 9  # between two reviews of a unit's goal
WAIT_TICKS = 36  # added to that for a unit that waits
MAX_BACKOFF = 3  # a unit that is held up again and again waits up to this many times as long
LEAD_SECONDS = 0.8  # how far ahead of a fleeing target a unit aims


class ApproachSystem:
    """Chooses and renews the movement goal of each unit that is approaching something. Arrays are [N]."""

    def __init__(self, units: Units, crowd: Crowd, navigator: Navigator) -> None:
        count = len(units)
        self._units, self._crowd, self._navigator = units, crowd, navigator
        self.walking = np.zeros(count, bool)
        self.waiting = np.zeros(count, bool)  # walking, but there is no slot for it
        self.held_up = np.zeros(count, bool)  # walking, but others are in its way
        self.failed = np.zeros(count, bool)  # there is no way there
        self.surrounded = np.zeros(count, bool)  # a target unit round which no slot is left
        self.destination: dict[int, Destination] = {}
        self._slots: dict[Destination, ApproachSlots] = {}
        self._queue_groups = 0  # how many have been numbered
        self._queue_group = np.zeros(count, np.int32)  # that of its destination
        self._target_unit = np.full(count, NOBODY)  # the unit walked to, if it is one
        self._centre = np.zeros(count, complex)  # of the destination, when the goal was last chosen
        self._reserved_slot = np.full(count, np.nan, complex)  # where slots are limited in number
        self._rim = np.zeros(count)  # the destination's radius
        self._reach = np.zeros(count)  # the gap to that rim at which it is there
        self._pace = np.ones(count)
        self._claims = np.zeros(count, bool)  # it needs a slot of its own
        self._far = np.zeros(count, bool)  # too far off to have claimed one
        self._needs_goal = np.zeros(count, bool)
        self.stuck_detector = StuckDetector(units)
        self._holdups = np.zeros(count, int)  # on this approach; each makes it wait longer
        self._review_at = np.zeros(count, int)
        self._barred: dict[int, int] = {}  # the sectors that it has found no way to

    def locate(self, destination: Destination) -> tuple[complex, float]:
        """Return the destination's centre and radius."""
        if isinstance(destination, int):
            return self._units.point.item(destination), self._units.radius.item(destination)
        return destination.centre, destination.radius

    def gap(self, row: int, destination: Destination) -> float:
        """Return the distance from the unit's centre to the destination's rim."""
        centre, rim = self.locate(destination)
        return abs(centre - self._units.point.item(row)) - rim

    def has_room(self, row: int, spot: StaticTarget) -> bool:
        if not spot.places or not (slots := self._slots.get(spot)):
            return True
        return row in slots.working.holders or len(slots.working.holders) < spot.places

    def send(
        self, row: int, destination: Destination, reach: float, pace: float = 1, claims: bool = True
    ) -> None:
        """Start a walk that ends within `reach` of the destination's rim. With `claims` it takes a slot."""
        if self.destination.get(row) != destination:
            self._set_destination(row, destination)
        self._centre[row], self._rim[row] = self.locate(destination)
        self._reach[row], self._pace[row], self._claims[row] = reach, pace, claims
        self.walking[row] = self._needs_goal[row] = True
        self._reserved_slot[row] = np.nan

    def stand_at(self, row: int, destination: Destination, claims: bool = True) -> None:
        """End the walk, and hold the slot in which the unit stands."""
        if self.destination.get(row) != destination:
            self._set_destination(row, destination)
        slots = self._slots[destination]
        if claims and (self.walking[row] or row not in slots.working.holders):
            (centre, rim), radius = self.locate(destination), self._units.radius.item(row)
            sector = sector_of(cmath.phase(self._units.point.item(row) - centre))
            slots.waiting.holders.pop(row, None)
            slots.working.hold(row, sector, half_arc(radius, rim + SLOT_GAP * radius))
        self.walking[row] = self.waiting[row] = self.held_up[row] = self.failed[row] = False

    def drop(self, row: int) -> None:
        """End the unit's approach, and free its slot."""
        self.walking[row] = self.waiting[row] = self.held_up[row] = self.failed[row] = False
        if (destination := self.destination.pop(row, None)) is None:
            return
        slots = self._slots[destination]
        del slots.approaching[row]
        self._barred.pop(row, None)
        slots.waiting.holders.pop(row, None)
        if slots.working.holders.pop(row, None):
            if isinstance(destination, int):
                self.surrounded[destination] = False
            first = next((other for other in slots.approaching if self.waiting[other]), None)
            if first is not None:  # the unit that has waited longest gets the slot
                self._needs_goal[first], self.waiting[first] = True, False
        if not slots.approaching:
            del self._slots[destination]

    def invalidate(self, spot: StaticTarget) -> None:
        """End the walks to a target that has gone or changed, so that those units plan again."""
        if slots := self._slots.get(spot):
            self.walking[list(slots.approaching)] = False

    def finished(self, rows: Ints) -> Ints:
        """Return those of the rows that have arrived, have failed, or are not approaching anything."""
        point = self._units.point[rows]
        there = np.abs(self._centres(rows) - point) - self._rim[rows] <= self._reach[rows]
        on_the_way = np.abs(point - self._reserved_slot[rows]) > self._units.radius[rows]  # false for NaN
        there &= ~self.waiting[rows] & ~(on_the_way & self._crowd.travelling[rows])
        return rows[there | self.failed[rows] | ~self.walking[rows]]

    def detours(self, among: Bools) -> list[tuple[int, float]]:
        """Return the units whose path to a static target is a long detour, each with the extra length."""
        rows = np.flatnonzero(among & self.walking & ~self._needs_goal & (self._target_unit == NOBODY))
        straight = np.abs(self._centre[rows] - self._units.point[rows])
        excess = self._crowd.way_left(rows) - straight
        long = excess > straight / 2 + CLAIM_GAP * self._units.radius[rows]
        return list(zip(rows[long].tolist(), excess[long].tolist(), strict=True))

    def update_queue_groups(self) -> None:
        """Write `Units.queue_group` and `Units.queue_head`, by which movement lets units queue."""
        units = self._units
        np.multiply(self._queue_group, self.walking, out=units.queue_group)
        np.logical_or(self.held_up, (units.queue_group > 0) & ~self._far, out=units.queue_head)

    def step(self, tick: int, at_once: bool) -> None:
        """Choose goals for units that are new, have come close or are stuck, or whose target has moved."""
        if tick % BATCH_TICKS and not at_once:
            return
        if not len(rows := np.flatnonzero(self.walking & ~self.failed)):
            return
        units, crowd = self._units, self._crowd
        centre, radius, fresh = self._centres(rows), units.radius[rows], self._needs_goal[rows]
        gap = np.abs(centre - units.point[rows]) - self._rim[rows]
        target_moved = np.abs(centre - self._centre[rows]) > np.maximum((REACH - SLOT_GAP) * radius, gap / 4)
        waits, stopped = self.waiting[rows] | self.held_up[rows], ~crowd.travelling[rows]
        reviews = (
            (tick >= self._review_at[rows]) | (waits & target_moved) | (self.held_up & crowd.open_ahead)[rows]
        )
        # Its path falls short. A unit that acts from afar walks on all the same, as it may get near enough.
        lost = crowd.stranded[rows] & ~fresh & ~waits & (stopped | (self._reach[rows] < WAITING_GAP * radius))
        for row in rows[lost & (reviews | ~stopped)].tolist():
            self._bar_unreachable_sectors(row)
        due = fresh | (lost & ~stopped) | (reviews & (target_moved | stopped | waits))
        due |= self._far[rows] & (gap < CLAIM_GAP * radius) & ~waits
        self._review_at[rows[reviews]] = tick + REVIEW_TICKS
        due &= ~self._stop_stuck_fighters(rows, ~waits & ~lost & ~crowd.in_reserve[rows], tick)
        self.failed[rows[due & (units.speed[rows] == 0)]] = True
        if len(rows := rows[due & ~self.failed[rows]]):
            self._choose_goals(rows)
            self._review_at[rows] = tick + REVIEW_TICKS + WAIT_TICKS * self.waiting[rows]

    def _stop_stuck_fighters(self, rows: Ints, trying: Bools, tick: int) -> Bools:
        """Stop the ranks behind a fight from running on the spot. Returns which rows are stuck."""
        units = self._units
        pace = units.speed[rows] * units.speed_factor[rows] * self._pace[rows]
        stuck = self.stuck_detector.update(rows, trying, pace, tick) & units.fighting[rows]
        if not stuck.any():
            return stuck
        crowded = self.stuck_detector.in_crowd(rows[stuck], rows[units.fighting[rows]])
        # In a skirmish, its slot is as good as taken, and another enemy may have one.
        shut_out = rows[stuck][~crowded & self._claims[rows[stuck]]]
        self.waiting[shut_out] = self.surrounded[self._target_unit[shut_out]] = True
        self._review_at[shut_out] = tick + 2 * REVIEW_TICKS
        if len(held := rows[stuck][crowded]):
            self.held_up[held], self._needs_goal[held] = True, False
            self._holdups[held] = np.minimum(self._holdups[held] + 1, MAX_BACKOFF)
            self._review_at[held] = tick + WAIT_TICKS * self._holdups[held] + held * 7 % WAIT_TICKS
            self._crowd.halt(held, at_work=True)
            self._crowd.face(held, np.angle(self._centres(held) - units.point[held]))
        return stuck

    def _set_destination(self, row: int, destination: Destination) -> None:
        self.drop(row)
        self.destination[row], self._holdups[row] = destination, 0
        if destination not in self._slots:
            self._slots[destination] = ApproachSlots()
        slots = self._slots[destination]
        slots.approaching[row], self._queue_group[row] = None, slots.queue_group
        self._target_unit[row] = destination if isinstance(destination, int) else NOBODY

    def _centres(self, rows: Ints) -> Points:
        target_unit = self._target_unit[rows]
        return np.where(target_unit == NOBODY, self._centre[rows], self._units.point[target_unit])

    def _choose_goals(self, rows: Ints) -> None:
        units = self._units
        self._needs_goal[rows] = self.held_up[rows] = False
        self._centre[rows] = centre = self._centres(rows)
        radius = units.radius[rows]
        self._far[rows] = self._claims[rows] & (
            np.abs(centre - units.point[rows]) - self._rim[rows] >= CLAIM_GAP * radius
        )
        goal = np.array([self._choose_slot(row) for row in rows.tolist()])
        for index in np.flatnonzero(~self._navigator.fits(to_pairs(goal), radius) & ~self.waiting[rows]):
            self._bar_walled_sectors(int(rows[index]))
            goal[index] = self._choose_slot(int(rows[index]))
        settled = self.waiting[rows] & (np.abs(goal - units.point[rows]) < 2 * radius)
        goal += self._lead_offsets(rows)
        going = ~settled & ~self.failed[rows]
        self._crowd.approach(rows[going], to_pairs(goal[going]), self._pace[rows[going]])

    def _choose_slot(self, row: int) -> complex:
        """Return the unit's goal: a working slot, or else a waiting slot, or else where it stands."""
        destination = self.destination[row]
        slots, point = self._slots[destination], self._units.point.item(row)
        centre, rim, radius = self._centre.item(row), self._rim.item(row), self._units.radius.item(row)
        wanted, ring = sector_of(cmath.phase(point - centre)), rim + SLOT_GAP * radius
        version, barred = slots.walled.get(radius, (None, 0))
        barred = barred * (version == self._navigator.version) | self._barred.get(row, 0)
        slots.working.holders.pop(row, None)
        slots.waiting.holders.pop(row, None)
        self.waiting[row], self._reserved_slot[row] = False, np.nan
        if barred == ALL_SECTORS:
            self.failed[row] = self._reach[row] < WAITING_GAP * radius
            return centre
        if self._far[row] or not self._claims[row]:
            return centre + cmath.rect(ring, angle_of(nearest_sector(ALL_SECTORS & ~barred, wanted) or 0))
        places = None if isinstance(destination, int) else destination.places
        if (sector := slots.working.find(wanted, half := half_arc(radius, ring), barred, places)) is not None:
            slots.working.hold(row, sector, half)
            if places:
                self._reserved_slot[row] = centre + cmath.rect(ring, angle_of(sector))
            return centre + cmath.rect(ring, angle_of(sector))
        if self._reach[row] > REACH * radius:  # at a store nobody stays, so it need not wait for a slot
            return centre + cmath.rect(ring, angle_of(nearest_sector(ALL_SECTORS & ~barred, wanted) or 0))
        self.waiting[row] = True
        if isinstance(destination, int):
            self.surrounded[destination] = True
        ring = rim + WAITING_GAP * radius
        # With room to spare, so that others can get through to the inner ring and back.
        if (sector := slots.waiting.find(wanted, half := half_arc(1.5 * radius, ring), barred)) is None:
            if not slots.queue_group and not self._units.fighting[row]:
                self._queue_groups += 1
                self._queue_group[list(slots.approaching)] = slots.queue_group = self._queue_groups
            return point
        slots.waiting.hold(row, sector, half)
        return centre + cmath.rect(ring, angle_of(sector))

    def _ring_points(self, row: int) -> Floats:
        return to_pairs(
            self._centre[row] + PROBE_DIRECTIONS * (self._rim[row] + SLOT_GAP * self._units.radius[row])
        )

    def _bar_walled_sectors(self, row: int) -> None:
        radius, destination = self._units.radius.item(row), self.destination[row]
        walled, version = self._slots[destination].walled, self._navigator.version
        if walled.get(radius, (None, 0))[0] == version:
            return
        barred = sectors_without(self._navigator.fits(self._ring_points(row), radius))
        if isinstance(destination, int):  # it may be somewhere else in a moment
            self._barred[row] = barred
        else:
            walled[radius] = version, barred

    def _bar_unreachable_sectors(self, row: int) -> None:
        units = self._units
        self._centre[row] = self.locate(self.destination[row])[0]
        open_ways = self._navigator.reachable(units.position[row], self._ring_points(row), units.radius[row])
        self._barred[row] = sectors_without(open_ways)
        self.failed[row] = not open_ways.any()

    def _lead_offsets(self, rows: Ints) -> Points:
        """Aim ahead of a target that flees, or the unit would keep stopping where the target was."""
        target_unit = self._target_unit[rows]
        velocity = to_points(self._units.velocity)[target_unit] * (target_unit != NOBODY)
        return velocity * LEAD_SECONDS * (dot(velocity, self._centre[rows] - self._units.point[rows]) > 0)
