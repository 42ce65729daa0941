"""Walks units up to a site or another unit and gives each an approach slot, for jobs, combat and abilities.

A unit has arrived once it is in reach, on the same floor, with no wall between. `GoalPlanner` chooses the
points that it walks to meanwhile.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.geometry2d import Points
from ...base.unit_table import UnitState, by_row, per_unit
from ...movement.crowd import Crowd
from ...navigation.navigator import Navigator
from ...state.footprints import from_noses, to_footprints
from ...state.units import NOBODY, Units
from .reach import ReachTest
from .slot_chooser import SlotChooser
from .targets import CLAIM_GAP, Destination, StaticTarget


class ApproachSystem(UnitState):
    """Keeps what each unit is approaching, and tells when it is there. Arrays are [N]."""

    walking = per_unit(False)
    waiting = per_unit(False)  # walking, but there is no slot for it
    held_up = per_unit(False)  # walking, but others are in its way
    failed = per_unit(False)  # there is no way there
    surrounded = per_unit(False)  # a target unit round which no slot is left
    destination: dict[int, Destination] = by_row()
    overfull = per_unit(False)  # that of its destination
    target_unit = per_unit(NOBODY)  # the unit walked to, if it is one
    centre = per_unit(0j)  # of the destination, when the goal was last chosen
    reserved_slot = per_unit(np.nan, complex)  # where slots are limited in number
    rim = per_unit(0.0)  # the destination's radius
    _outlined = per_unit(False)  # the destination is not a disc
    _z = per_unit(0.0)  # of the destination, when the goal was last chosen
    _touched_from = per_unit(np.nan, complex)  # where it last had nothing between it and that
    stop_gap = per_unit(0.0)  # the gap to that rim at which it is there
    waypoint = per_unit(np.nan, complex)  # which it passes first
    next_waypoint = per_unit(np.nan, complex)
    pace = per_unit(1.0)
    claims = per_unit(False)  # it needs a slot of its own
    far = per_unit(False)  # too far off to have claimed one
    needs_goal = per_unit(False)
    holdups = per_unit(0)  # on this approach; each makes it wait longer

    def __init__(self, units: Units, crowd: Crowd, navigator: Navigator) -> None:
        units.table.attach(self)
        self._units, self._crowd = units, crowd
        self.reach = ReachTest(units, navigator)
        self.chooser = SlotChooser(units, navigator, self.reach)

    def referenced_rows(self) -> list[int]:
        return [destination for destination in self.chooser.slots if isinstance(destination, int)]

    def locate(self, destination: Destination) -> tuple[complex, float]:
        """Return the destination's centre and bounding radius."""
        return self.reach.locate(destination)

    def gap(self, row: int, destination: Destination) -> float:
        """Return the distance in plan from the unit's centre, or a long one's nose, to the rim."""
        gap = self.reach.nearest(self._units.point.item(row), destination)[1]
        return gap - min(self._units.half_length.item(row), max(gap, 0))

    def can_touch(self, rows: Ints, others: Ints) -> Bools:
        """Whether each two units stand on one floor with no wall between. Distance is not looked at."""
        return self.reach.can_touch(rows, others)

    def is_at(self, row: int, destination: Destination, reach: float, claims: bool = False) -> bool:
        """Whether the unit is within `reach` of the rim and can touch it. With `claims`, from outside."""
        units, gap = self._units, self.gap(row, destination)
        if gap > reach * (1 + 1e-9) or (claims and gap < 0):
            return False
        if self.destination.get(row) == destination and self._touched_from[row] == units.point[row]:
            return True
        rows = np.array([row])
        return self.reach.can_touch_from(
            units.point[rows], units.bodies.cylinders(rows), [destination]
        ).item()

    def send(
        self, row: int, destination: Destination, reach: float, pace: float = 1, claims: bool = True
    ) -> None:
        """Start a walk that ends within `reach` of the destination's rim. With `claims` it takes a slot."""
        if self.destination.get(row) != destination:
            self._set_destination(row, destination)
        self.centre[row], self.rim[row] = self.locate(destination)
        self.stop_gap[row], self.pace[row], self.claims[row] = reach, pace, claims
        self.walking[row] = self.needs_goal[row] = True
        self.reserved_slot[row], self._z[row] = np.nan, self.reach.floor_of(destination)

    def pass_by(self, row: int, first: complex, second: complex = np.nan) -> None:
        """Let a unit that has just been sent go by way of one or two points, on its own floor."""
        self.waypoint[row], self.next_waypoint[row] = first, second

    def widen_reach(self, rows: Ints, reach: Floats) -> None:
        """Let these walks end further off, and without a slot."""
        self.needs_goal[rows] |= self.claims[rows] & ~self.far[rows]
        self.stop_gap[rows], self.claims[rows], self.far[rows] = reach, False, False

    def stand_at(self, row: int, destination: Destination, claims: bool = True) -> None:
        """End the walk, and hold the slot in which the unit stands."""
        if self.destination.get(row) != destination:
            self._set_destination(row, destination)
        if claims and (self.walking[row] or row not in self.chooser.slots[destination].working):
            self.chooser.hold_nearest(row, destination)
        self.walking[row] = self.waiting[row] = self.held_up[row] = self.failed[row] = False

    def drop(self, row: int) -> None:
        """End the unit's approach, and free its slot."""
        self.walking[row] = self.waiting[row] = self.held_up[row] = self.failed[row] = False
        if (destination := self.destination.pop(row, None)) is None:
            return
        slots = self.chooser.editable(destination)
        if self.chooser.leave(row, destination):
            if isinstance(destination, int):
                self.surrounded[destination] = False
            first = next((other for other in slots.approaching if self.waiting[other]), None)
            if first is not None:  # the unit that has waited longest gets the slot
                self.needs_goal[first], self.waiting[first] = True, False

    def invalidate(self, spot: StaticTarget) -> None:
        """End the walks to a target that has gone or changed, so that those units plan again."""
        if slots := self.chooser.slots.get(spot):
            self.walking[list(slots.approaching)] = False

    def finished(self, rows: Ints) -> Ints:
        """Return those of the rows that have arrived, have failed, or are not approaching anything."""
        walking = self.walking[rows]
        if not any_of(walking):
            return rows
        gap, over = self.gaps(rows), self.failed[rows] | ~walking
        if not any_of(there := walking & (gap <= self.stop_gap[rows])):
            return rows[over]
        units, point = self._units, self._units.point[rows]
        there &= (gap >= 0) | ~self.claims[rows] | (self.target_unit[rows] != NOBODY)
        on_the_way = np.abs(point - self.reserved_slot[rows]) > units.radius[rows]  # false for NaN
        there &= ~self.waiting[rows] & ~(on_the_way & self._crowd.travelling[rows])
        if len(near := rows[there]):
            targets = [self.destination[row] for row in near.tolist()]
            there[there] = self.reach.can_touch_from(point[there], units.bodies.cylinders(near), targets)
            fixed = there & (self.target_unit[rows] == NOBODY)
            self._touched_from[rows[fixed]] = point[fixed]
        return rows[there | over]

    def detours(self, among: Bools) -> list[tuple[int, float]]:
        """Return the units whose path to a static target is a long detour, each with the extra length."""
        rows = (among & self.walking & ~self.needs_goal & (self.target_unit == NOBODY)).nonzero()[0]
        if not len(rows := rows[np.isnan(self.waypoint[rows])]):
            return []
        straight = np.abs(self.centre[rows] - self._units.point[rows])
        excess = self._crowd.way_left(rows) - straight
        long = excess > straight / 2 + CLAIM_GAP * self._units.radius[rows]
        return list(zip(rows[long].tolist(), excess[long].tolist(), strict=True))

    def in_line(self) -> Bools:
        """[N]: the units that should queue, as their destination has no room even to wait round it."""
        return self.overfull & self.walking & (self.far | self.waiting)

    def _set_destination(self, row: int, destination: Destination) -> None:
        self.drop(row)
        self.destination[row], self.holdups[row] = destination, 0
        self.overfull[row] = self.chooser.join(row, destination).overfull
        self._outlined[row] = self.reach.outline_of(destination) is not None
        self._touched_from[row] = self.waypoint[row] = np.nan
        self.target_unit[row] = destination if isinstance(destination, int) else NOBODY

    def centres(self, rows: Ints) -> Points:
        """Return where each unit's destination is now."""
        target_unit = self.target_unit[rows]
        return np.where(target_unit == NOBODY, self.centre[rows], self._units.point[target_unit])

    def floors(self, rows: Ints) -> Floats:
        """Return the z of each unit's destination."""
        target_unit = self.target_unit[rows]
        return np.where(target_unit == NOBODY, self._z[rows], self._units.z[target_unit])

    def gaps(self, rows: Ints) -> Floats:
        """Return the distance in plan from each unit's centre or nose to its destination's rim."""
        points = self._units.point[rows]
        gaps = np.abs(self.centres(rows) - points) - self.rim[rows]
        if len(self._units.mobility.capsules):
            targets = self.target_unit[rows]
            long = ((targets != NOBODY) & (self._units.half_length[targets] > 0)).nonzero()[0]
            gaps[long] = to_footprints(self._units, gaps[long], points[long], targets[long])
        by_target: dict[Destination, list[int]] = {}
        for index in (self._outlined[rows] & self.walking[rows]).nonzero()[0].tolist():
            by_target.setdefault(self.destination[rows.item(index)], []).append(index)
        for target, chosen in by_target.items():
            if outline := self.reach.outline_of(target):
                gaps[chosen] = outline.nearest(points[chosen])[1]
        return from_noses(self._units, gaps, rows)
