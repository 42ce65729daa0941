"""Walks units up to a site or another unit and gives each an approach slot, for jobs, combat and abilities.

A unit heads for the near side of its destination. Close by, it claims a slot on a ring round it, or waits on
a wider ring. It has arrived once it is in reach, on the same floor, with no wall between.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import Points, dot, to_pairs, to_points
from ...base.unit_table import UnitState, by_row, per_unit
from ...movement.common.broad_phase import pairs_between
from ...movement.crowd import Crowd
from ...navigation.navigator import Navigator
from ...state.footprints import from_noses, to_footprints
from ...state.units import NOBODY, Units
from .reach import ReachTest
from .slot_chooser import Placement, SlotChooser
from .targets import CLAIM_GAP, REACH, SLOT_GAP, WAITING_GAP, Destination, StaticTarget

BATCH_TICKS = 3  # between updates; one navigator query for many units costs little more than one for few
REVIEW_TICKS = 9  # between two reviews of a unit's goal
WAIT_TICKS = 36  # added to that for a unit that waits
MAX_BACKOFF = 3  # a unit that is held up again and again waits up to this many times as long
CROWD_SIZE, CROWD_RADII = 7, 5.5  # a crowd is this many units within this many radii
WAYPOINT_RADII = 8.0  # a waypoint is passed at this distance, so that a crowd does not converge on it
PROBES, PROBES_PER_UNIT = 4, 0.002  # rings that one batch may test against the walls
LEAD_SECONDS = 0.8  # how far ahead of a fleeing target a unit aims


class ApproachSystem(UnitState):
    """Chooses and renews the movement goal of each unit that is approaching something. Arrays are [N]."""

    walking = per_unit(False)
    waiting = per_unit(False)  # walking, but there is no slot for it
    held_up = per_unit(False)  # walking, but others are in its way
    failed = per_unit(False)  # there is no way there
    surrounded = per_unit(False)  # a target unit round which no slot is left
    destination: dict[int, Destination] = by_row()
    _overfull = per_unit(False)  # that of its destination
    _target_unit = per_unit(NOBODY)  # the unit walked to, if it is one
    _centre = per_unit(0j)  # of the destination, when the goal was last chosen
    _reserved_slot = per_unit(np.nan, complex)  # where slots are limited in number
    _rim = per_unit(0.0)  # the destination's radius
    _outlined = per_unit(False)  # the destination is not a disc
    _z = per_unit(0.0)  # of the destination, when the goal was last chosen
    _touched_from = per_unit(np.nan, complex)  # where it last had nothing between it and that
    _reach = per_unit(0.0)  # the gap to that rim at which it is there
    _waypoint = per_unit(np.nan, complex)  # which it passes first
    _next_waypoint = per_unit(np.nan, complex)
    _pace = per_unit(1.0)
    _claims = per_unit(False)  # it needs a slot of its own
    _far = per_unit(False)  # too far off to have claimed one
    _needs_goal = per_unit(False)
    _holdups = per_unit(0)  # on this approach; each makes it wait longer
    _review_at = per_unit(0)

    def __init__(self, units: Units, crowd: Crowd, navigator: Navigator) -> None:
        units.table.attach(self)
        self._units, self._crowd, self._navigator = units, crowd, navigator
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
        self._centre[row], self._rim[row] = self.locate(destination)
        self._reach[row], self._pace[row], self._claims[row] = reach, pace, claims
        self.walking[row] = self._needs_goal[row] = True
        self._reserved_slot[row], self._z[row] = np.nan, self.reach.floor_of(destination)

    def pass_by(self, row: int, first: complex, second: complex = np.nan) -> None:
        """Let a unit that has just been sent go by way of one or two points, on its own floor."""
        self._waypoint[row], self._next_waypoint[row] = first, second

    def widen_reach(self, rows: Ints, reach: Floats) -> None:
        """Let these walks end further off, and without a slot."""
        self._needs_goal[rows] |= self._claims[rows] & ~self._far[rows]
        self._reach[rows], self._claims[rows], self._far[rows] = reach, False, False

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
        slots = self.chooser.slots[destination]
        if self.chooser.leave(row, destination):
            if isinstance(destination, int):
                self.surrounded[destination] = False
            first = next((other for other in slots.approaching if self.waiting[other]), None)
            if first is not None:  # the unit that has waited longest gets the slot
                self._needs_goal[first], self.waiting[first] = True, False

    def invalidate(self, spot: StaticTarget) -> None:
        """End the walks to a target that has gone or changed, so that those units plan again."""
        if slots := self.chooser.slots.get(spot):
            self.walking[list(slots.approaching)] = False

    def finished(self, rows: Ints) -> Ints:
        """Return those of the rows that have arrived, have failed, or are not approaching anything."""
        walking = self.walking[rows]
        if not np.count_nonzero(walking):
            return rows
        gap, over = self._gaps(rows), self.failed[rows] | ~walking
        if not np.count_nonzero(there := walking & (gap <= self._reach[rows])):
            return rows[over]
        units, point = self._units, self._units.point[rows]
        there &= (gap >= 0) | ~self._claims[rows] | (self._target_unit[rows] != NOBODY)
        on_the_way = np.abs(point - self._reserved_slot[rows]) > units.radius[rows]  # false for NaN
        there &= ~self.waiting[rows] & ~(on_the_way & self._crowd.travelling[rows])
        if len(near := rows[there]):
            targets = [self.destination[row] for row in near.tolist()]
            there[there] = self.reach.can_touch_from(point[there], units.bodies.cylinders(near), targets)
            fixed = there & (self._target_unit[rows] == NOBODY)
            self._touched_from[rows[fixed]] = point[fixed]
        return rows[there | over]

    def detours(self, among: Bools) -> list[tuple[int, float]]:
        """Return the units whose path to a static target is a long detour, each with the extra length."""
        rows = (among & self.walking & ~self._needs_goal & (self._target_unit == NOBODY)).nonzero()[0]
        if not len(rows := rows[np.isnan(self._waypoint[rows])]):
            return []
        straight = np.abs(self._centre[rows] - self._units.point[rows])
        excess = self._crowd.way_left(rows) - straight
        long = excess > straight / 2 + CLAIM_GAP * self._units.radius[rows]
        return list(zip(rows[long].tolist(), excess[long].tolist(), strict=True))

    def in_line(self) -> Bools:
        """[N]: the units that should queue, as their destination has no room even to wait round it."""
        return self._overfull & self.walking & (self._far | self.waiting)

    def step(self, tick: int, at_once: bool) -> None:
        """Choose goals for units that are new, have come close or are stuck, or whose target has moved."""
        if tick % BATCH_TICKS and not at_once:
            return
        if not len(rows := (self.walking & ~self.failed).nonzero()[0]):
            return
        units, crowd = self._units, self._crowd
        if len(passing := rows[~np.isnan(self._waypoint[rows])]):
            self._pass_waypoints(passing)
        centre, radius, fresh = self._centres(rows), units.radius[rows], self._needs_goal[rows]
        gap = self._gaps(rows)
        target_moved = np.abs(centre - self._centre[rows]) > np.maximum((REACH - SLOT_GAP) * radius, gap / 4)
        waits, stopped = self.waiting[rows] | self.held_up[rows], ~crowd.travelling[rows]
        reviews = (
            (tick >= self._review_at[rows]) | (waits & target_moved) | (self.held_up & crowd.open_ahead)[rows]
        )
        # Its path falls short. A unit that acts from afar walks on all the same, as it may get near enough.
        lost = crowd.stranded[rows] & ~fresh & ~waits & (stopped | (self._reach[rows] < WAITING_GAP * radius))
        for row in rows[lost & (reviews | ~stopped)].tolist():
            self.failed[row] = not self.chooser.bar_unreachable_sectors(row, self.destination[row])
        due = fresh | (lost & ~stopped) | (reviews & (target_moved | stopped | waits))
        if np.count_nonzero(far := self._far[rows]):
            due |= far & self._may_claim(rows, gap) & ~waits
        self._review_at[rows[reviews]] = tick + REVIEW_TICKS
        if np.count_nonzero(units.fighting[rows]):
            ended_short = reviews & stopped & ~fresh & ~target_moved  # others stand in the way to its slot
            stuck = (crowd.jammed(rows) | ended_short) & ~waits & ~lost & ~crowd.in_reserve[rows]
            due &= ~self._stop_stuck_fighters(rows, stuck, tick)
        if not np.count_nonzero(due):
            return
        self.failed[rows[due & (units.speed[rows] == 0)]] = True
        if len(chosen := (due & ~self.failed[rows]).nonzero()[0]):
            chosen = chosen[np.lexsort((units.lot[rows[chosen]], gap[chosen]))]  # the nearest first
            self._choose_goals(rows := rows[chosen], gap[chosen])
            self._review_at[rows] = tick + REVIEW_TICKS + WAIT_TICKS * self.waiting[rows]

    def _pass_waypoints(self, rows: Ints) -> None:
        radii = np.abs(self._waypoint[rows] - self._units.point[rows]) / self._units.radius[rows]
        given_up = ~self._needs_goal[rows] & ~self._crowd.travelling[rows]
        rows = rows[(radii < WAYPOINT_RADII) | given_up]
        self._waypoint[rows] = self._next_waypoint[rows]
        self._next_waypoint[rows], self._needs_goal[rows] = np.nan, True

    def _stop_stuck_fighters(self, rows: Ints, stuck: Bools, tick: int) -> Bools:
        """Stop the ranks behind a fight from running on the spot. Returns which rows are stuck."""
        units = self._units
        stuck = stuck & units.fighting[rows]
        if not stuck.any():
            return stuck
        # One that heads straight into a wall has yet to get its path, and would lose its turn by stopping.
        asked = rows[stuck]
        has_path = self._crowd.way_left(asked) > np.abs(self._centres(asked) - units.point[asked])
        stuck[stuck] = has_path | self.can_touch(asked, self._target_unit[asked])
        crowded = self._in_crowd(rows[stuck], rows[units.fighting[rows]])
        # In a skirmish, its slot is as good as taken, and another enemy may have one.
        shut_out = rows[stuck][~crowded & self._claims[rows[stuck]]]
        self.waiting[shut_out] = self.surrounded[self._target_unit[shut_out]] = True
        self._review_at[shut_out] = tick + 2 * REVIEW_TICKS
        if len(held := rows[stuck][crowded]):
            self.held_up[held], self._needs_goal[held] = True, False
            self._holdups[held] = np.minimum(self._holdups[held] + 1, MAX_BACKOFF)
            self._review_at[held] = tick + WAIT_TICKS * self._holdups[held] + units.lot[held] * WAIT_TICKS
            self._crowd.wait(held, np.angle(self._centres(held) - units.point[held]))
        return stuck

    def _in_crowd(self, rows: Ints, among: Ints) -> Bools:
        """Whether each of the rows has a crowd of the units in `among` round it."""
        point, reach = self._units.point, self._units.radius * (CROWD_RADII / 2)
        near, _ = pairs_between(point[rows], reach[rows], point[among], reach[among])
        return np.bincount(near, minlength=len(rows)) >= CROWD_SIZE

    def _set_destination(self, row: int, destination: Destination) -> None:
        self.drop(row)
        self.destination[row], self._holdups[row] = destination, 0
        self._overfull[row] = self.chooser.join(row, destination).overfull
        self._outlined[row] = self.reach.outline_of(destination) is not None
        self._touched_from[row] = self._waypoint[row] = np.nan
        self._target_unit[row] = destination if isinstance(destination, int) else NOBODY

    def _centres(self, rows: Ints) -> Points:
        target_unit = self._target_unit[rows]
        return np.where(target_unit == NOBODY, self._centre[rows], self._units.point[target_unit])

    def _floors(self, rows: Ints) -> Floats:
        target_unit = self._target_unit[rows]
        return np.where(target_unit == NOBODY, self._z[rows], self._units.z[target_unit])

    def _gaps(self, rows: Ints) -> Floats:
        """Return the distance in plan from each unit's centre or nose to its destination's rim."""
        points = self._units.point[rows]
        gaps = np.abs(self._centres(rows) - points) - self._rim[rows]
        if len(self._units.mobility.capsules):
            targets = self._target_unit[rows]
            long = ((targets != NOBODY) & (self._units.half_length[targets] > 0)).nonzero()[0]
            gaps[long] = to_footprints(self._units, gaps[long], points[long], targets[long])
        by_target: dict[Destination, list[int]] = {}
        for index in (self._outlined[rows] & self.walking[rows]).nonzero()[0].tolist():
            by_target.setdefault(self.destination[rows.item(index)], []).append(index)
        for target, chosen in by_target.items():
            if outline := self.reach.outline_of(target):
                gaps[chosen] = outline.nearest(points[chosen])[1]
        return from_noses(self._units, gaps, rows)

    def _is_level_with(self, rows: Ints, z: Floats, run: Floats) -> Bools:
        """Whether a slope of this length could lead from each height to that of the unit's destination."""
        apart = np.abs(self._floors(rows) - z) > self._units.height[rows] / 2 + np.maximum(run, 0) / 2
        return ~apart | self._units.mobility.flies[rows]

    def _may_claim(self, rows: Ints, gaps: Floats) -> Bools:
        near = (gaps < CLAIM_GAP * self._units.radius[rows]) & np.isnan(self._waypoint[rows])
        if self._navigator.has_floors:
            near &= self._is_level_with(rows, self._units.z[rows], self._rim[rows] + gaps / 2)
        return near

    def _choose_goals(self, rows: Ints, gaps: Floats) -> None:
        units = self._units
        self._needs_goal[rows] = self.held_up[rows] = False
        self._centre[rows], z = self._centres(rows), self._floors(rows)
        self._far[rows] = self._claims[rows] & ~self._may_claim(rows, gaps)
        goal = np.array([self._choose_slot(row) for row in rows.tolist()])
        self._avoid_walls(rows, goal)
        going = ~self.failed[rows] & ~self._needs_goal[rows]
        if np.count_nonzero(self.waiting[rows]):
            going &= ~self._settle_waiting(rows, goal, z)
        goal += self._lead_offsets(rows)
        if np.count_nonzero(passing := ~np.isnan(self._waypoint[rows])):
            goal[passing], z[passing] = self._waypoint[rows[passing]], units.z[rows[passing]]
        self._crowd.approach(rows[going], to_pairs(goal[going]), self._pace[rows[going]], z[going])

    def _avoid_walls(self, rows: Ints, goal: Points) -> None:
        """Replace the goals that walls bar. Past the budget of probes, a unit waits for the next batch."""
        targets = [self.destination[row] for row in rows.tolist()]
        barred = (~self.reach.can_work_from(goal, rows, targets) & ~self.waiting[rows]).nonzero()[0].tolist()
        probes = PROBES + int(PROBES_PER_UNIT * len(self._units))
        known = self.chooser.bar_walled_sectors(rows[barred].tolist(), [targets[at] for at in barred], probes)
        for index, is_known in zip(barred, known, strict=True):
            if is_known:
                goal[index] = self._choose_slot(rows.item(index))
            else:
                self._needs_goal[rows[index]] = True

    def _settle_waiting(self, rows: Ints, goal: Points, z: Floats) -> Bools:
        """Return which units wait where they stand. At an overfull destination they head a queue."""
        units = self._units
        settled = np.abs(goal - units.point[rows]) < 2 * units.radius[rows]
        if self._navigator.has_floors:  # the wider ring may reach over the edge of the floor
            floors = self._navigator.height_at(to_pairs(goal), z)
            settled |= ~self._is_level_with(rows, floors, np.abs(goal - self._centre[rows]))
        settled &= self.waiting[rows]
        if len(heads := rows[settled & self._overfull[rows]]):
            self._crowd.wait(heads, np.angle(self._centre[heads] - units.point[heads]))
        return settled

    def _choose_slot(self, row: int) -> complex:
        """Return the unit's goal, and note whether it has to wait or has failed."""
        destination, radius = self.destination[row], self._units.radius.item(row)
        claims = self._claims.item(row) and not self._far.item(row)
        waits = self._reach.item(row) <= REACH * radius  # at a store nobody stays, so none waits for a slot
        goal, placement = self.chooser.choose(row, destination, claims, waits)
        self.waiting[row] = placement in (Placement.WAITING, Placement.QUEUE)
        self.failed[row] = placement is Placement.NOWHERE and self._reach[row] < WAITING_GAP * radius
        self._reserved_slot[row] = np.nan
        if isinstance(destination, int):
            self.surrounded[destination] |= self.waiting[row]
        elif destination.places and placement is Placement.SLOT:
            self._reserved_slot[row] = goal
        slots = self.chooser.slots[destination]
        if placement is Placement.QUEUE and not slots.overfull and not self._units.fighting[row]:
            self._overfull[list(slots.approaching)] = slots.overfull = True
        return goal

    def _lead_offsets(self, rows: Ints) -> Points:
        """Aim ahead of a target that flees, or the unit would keep stopping where the target was."""
        target_unit = self._target_unit[rows]
        velocity = to_points(self._units.velocity)[target_unit] * (target_unit != NOBODY)
        return velocity * LEAD_SECONDS * (dot(velocity, self._centre[rows] - self._units.point[rows]) > 0)
