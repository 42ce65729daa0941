"""Chooses and renews the movement goal of each unit that is approaching something.

A unit heads for the near side of its destination. Close by, it claims a slot on a ring round it, or waits on
a wider ring. A fighter that is stuck behind its own ranks stops, and tries again later.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.clock import DECISION_TICKS
from ...base.geometry2d import Points, dot, to_pairs, to_points
from ...base.unit_table import UnitState, per_unit
from ...movement.common.broad_phase import pairs_between
from ...movement.crowd import Crowd
from ...navigation.navigator import Navigator
from ...state.units import NOBODY, Units
from .approach_system import ApproachSystem
from .slot_chooser import Placement
from .targets import CLAIM_GAP, REACH, SLOT_GAP, WAITING_GAP

REVIEW_TICKS = 9  # between two reviews of a unit's goal
WAIT_TICKS = 36  # added to that for a unit that waits
MAX_BACKOFF = 3  # a unit that is held up again and again waits up to this many times as long
CROWD_SIZE, CROWD_RADII = 7, 5.5  # a crowd is this many units within this many radii
WAYPOINT_RADII = 8.0  # a waypoint is passed at this distance, so that a crowd does not converge on it
PROBES, PROBES_PER_UNIT = 4, 0.002  # rings that one batch may test against the walls
WORK_PER_GOAL = 3  # as `WorkBudget` counts it; a batch may take a whole tick's allowance
LEAD_SECONDS = 0.8  # how far ahead of a fleeing target a unit aims


class GoalPlanner(UnitState):
    """Tells the crowd where the units of an `ApproachSystem` walk to, in batches a few ticks apart."""

    _review_at = per_unit(0)  # the tick
    _passed_over = per_unit(0)  # by how many batches in a row

    def __init__(self, units: Units, walks: ApproachSystem, crowd: Crowd, navigator: Navigator) -> None:
        units.table.attach(self)
        self._units, self._walks, self._crowd, self._navigator = units, walks, crowd, navigator
        self._is_behind = False  # the last batch left some goals for the next tick

    def step(self, tick: int, at_once: bool) -> None:
        """Choose goals for units that are new, have come close or are stuck, or whose target has moved."""
        if tick % DECISION_TICKS and not (at_once or self._is_behind):
            return
        self._is_behind = False
        units, crowd, walks = self._units, self._crowd, self._walks
        if not len(rows := (walks.walking & ~walks.failed).nonzero()[0]):
            return
        if len(passing := rows[~np.isnan(walks.waypoint[rows])]):
            self._pass_waypoints(passing)
        centre, radius, fresh = walks.centres(rows), units.radius[rows], walks.needs_goal[rows]
        gap = walks.gaps(rows)
        target_moved = np.abs(centre - walks.centre[rows]) > np.maximum((REACH - SLOT_GAP) * radius, gap / 4)
        waits, stopped = walks.waiting[rows] | walks.held_up[rows], ~crowd.travelling[rows]
        reviews = (
            (tick >= self._review_at[rows])
            | (waits & target_moved)
            | (walks.held_up & crowd.open_ahead)[rows]
        )
        # Its path falls short. A unit that acts from afar walks on all the same, as it may get near enough.
        lost = (
            crowd.stranded[rows] & ~fresh & ~waits & (stopped | (walks.stop_gap[rows] < WAITING_GAP * radius))
        )
        for row in rows[lost & (reviews | ~stopped)].tolist():
            walks.failed[row] = not walks.chooser.bar_unreachable_sectors(row, walks.destination[row])
        due = fresh | (lost & ~stopped) | (reviews & (target_moved | stopped | waits))
        if any_of(far := walks.far[rows]):
            due |= far & self._may_claim(rows, gap) & ~waits
        self._review_at[rows[reviews]] = tick + REVIEW_TICKS
        if any_of(units.fighting[rows]):
            ended_short = reviews & stopped & ~fresh & ~target_moved  # others stand in the way to its slot
            stuck = (crowd.jammed(rows) | ended_short) & ~waits & ~lost & ~crowd.in_reserve[rows]
            due &= ~self._stop_stuck_fighters(rows, stuck, tick)
        if not any_of(due):
            return
        walks.failed[rows[due & (units.speed[rows] == 0)]] = True
        if len(chosen := (due & ~walks.failed[rows]).nonzero()[0]):
            keys = units.lot[rows], gap, -self._passed_over[rows]  # the longest wait first, then the nearest
            chosen = chosen[np.lexsort([key[chosen] for key in keys])]
            most = crowd.budget.allowance // WORK_PER_GOAL
            chosen, later = chosen[:most], chosen[most:]
            walks.needs_goal[rows[later]], self._is_behind = True, len(later) > 0
            self._passed_over[rows[chosen]] = 0
            self._passed_over[rows[later]] += 1
            crowd.budget.charge(WORK_PER_GOAL * len(chosen))
            self._choose_goals(rows := rows[chosen], gap[chosen])
            self._review_at[rows] = tick + REVIEW_TICKS + WAIT_TICKS * walks.waiting[rows]

    def _pass_waypoints(self, rows: Ints) -> None:
        walks = self._walks
        radii = np.abs(walks.waypoint[rows] - self._units.point[rows]) / self._units.radius[rows]
        given_up = ~walks.needs_goal[rows] & ~self._crowd.travelling[rows]
        rows = rows[(radii < WAYPOINT_RADII) | given_up]
        walks.waypoint[rows] = walks.next_waypoint[rows]
        walks.next_waypoint[rows], walks.needs_goal[rows] = np.nan, True

    def _stop_stuck_fighters(self, rows: Ints, stuck: Bools, tick: int) -> Bools:
        """Stop the ranks behind a fight from running on the spot. Returns which rows are stuck."""
        units, walks = self._units, self._walks
        stuck = stuck & units.fighting[rows]
        if not any_of(stuck):
            return stuck
        # One that heads straight into a wall has yet to get its path, and would lose its turn by stopping.
        asked = rows[stuck]
        has_path = self._crowd.way_left(asked) > np.abs(walks.centres(asked) - units.point[asked])
        stuck[stuck] = has_path | walks.can_touch(asked, walks.target_unit[asked])
        crowded = self._in_crowd(rows[stuck], rows[units.fighting[rows]])
        # In a skirmish, its slot is as good as taken, and another enemy may have one.
        shut_out = rows[stuck][~crowded & walks.claims[rows[stuck]]]
        walks.waiting[shut_out] = walks.surrounded[walks.target_unit[shut_out]] = True
        self._review_at[shut_out] = tick + 2 * REVIEW_TICKS
        if len(held := rows[stuck][crowded]):
            walks.held_up[held], walks.needs_goal[held] = True, False
            walks.holdups[held] = np.minimum(walks.holdups[held] + 1, MAX_BACKOFF)
            self._review_at[held] = tick + WAIT_TICKS * walks.holdups[held] + units.lot[held] * WAIT_TICKS
            self._crowd.wait(held, np.angle(walks.centres(held) - units.point[held]))
        return stuck

    def _in_crowd(self, rows: Ints, among: Ints) -> Bools:
        """Whether each of the rows has a crowd of the units in `among` round it."""
        point, reach = self._units.point, self._units.radius * (CROWD_RADII / 2)
        near, _ = pairs_between(point[rows], reach[rows], point[among], reach[among])
        return np.bincount(near, minlength=len(rows)) >= CROWD_SIZE

    def _is_level_with(self, rows: Ints, z: Floats, run: Floats) -> Bools:
        """Whether a slope of this length could lead from each height to that of the unit's destination."""
        apart = np.abs(self._walks.floors(rows) - z) > self._units.height[rows] / 2 + np.maximum(run, 0) / 2
        return ~apart | self._units.mobility.flies[rows]

    def _may_claim(self, rows: Ints, gaps: Floats) -> Bools:
        walks = self._walks
        near = (gaps < CLAIM_GAP * self._units.radius[rows]) & np.isnan(walks.waypoint[rows])
        if self._navigator.has_floors:
            near &= self._is_level_with(rows, self._units.z[rows], walks.rim[rows] + gaps / 2)
        return near

    def _choose_goals(self, rows: Ints, gaps: Floats) -> None:
        units, walks = self._units, self._walks
        walks.needs_goal[rows] = walks.held_up[rows] = False
        walks.centre[rows], z = walks.centres(rows), walks.floors(rows)
        walks.far[rows] = walks.claims[rows] & ~self._may_claim(rows, gaps)
        goal = np.array([self._choose_slot(row) for row in rows.tolist()])
        self._avoid_walls(rows, goal)
        going = ~walks.failed[rows] & ~walks.needs_goal[rows]
        if any_of(walks.waiting[rows]):
            going &= ~self._settle_waiting(rows, goal, z)
        goal += self._lead_offsets(rows)
        if any_of(passing := ~np.isnan(walks.waypoint[rows])):
            goal[passing], z[passing] = walks.waypoint[rows[passing]], units.z[rows[passing]]
        rows = rows[going]
        self._crowd.approach(rows, to_pairs(goal[going]), walks.pace[rows], z[going], walks.target_unit[rows])

    def _avoid_walls(self, rows: Ints, goal: Points) -> None:
        """Replace the goals that walls bar. Past the budget of probes, a unit waits for the next batch."""
        walks = self._walks
        targets = [walks.destination[row] for row in rows.tolist()]
        barred = (
            (~walks.reach.can_work_from(goal, rows, targets) & ~walks.waiting[rows]).nonzero()[0].tolist()
        )
        probes = PROBES + int(PROBES_PER_UNIT * len(self._units))
        known = walks.chooser.bar_walled_sectors(
            rows[barred].tolist(), [targets[at] for at in barred], probes
        )
        for index, is_known in zip(barred, known, strict=True):
            if is_known:
                goal[index] = self._choose_slot(rows.item(index))
            else:
                walks.needs_goal[rows[index]] = True

    def _settle_waiting(self, rows: Ints, goal: Points, z: Floats) -> Bools:
        """Return which units wait where they stand. At an overfull destination they head a queue."""
        units, walks = self._units, self._walks
        settled = np.abs(goal - units.point[rows]) < 2 * units.radius[rows]
        if self._navigator.has_floors:  # the wider ring may reach over the edge of the floor
            floors = self._navigator.height_at(to_pairs(goal), z)
            settled |= ~self._is_level_with(rows, floors, np.abs(goal - walks.centre[rows]))
        settled &= walks.waiting[rows]
        if len(heads := rows[settled & walks.overfull[rows]]):
            self._crowd.wait(heads, np.angle(walks.centre[heads] - units.point[heads]))
        return settled

    def _choose_slot(self, row: int) -> complex:
        """Return the unit's goal, and note whether it has to wait or has failed."""
        walks = self._walks
        destination, radius = walks.destination[row], self._units.radius.item(row)
        claims = walks.claims.item(row) and not walks.far.item(row)
        waits = (
            walks.stop_gap.item(row) <= REACH * radius
        )  # at a store nobody stays, so none waits for a slot
        goal, placement = walks.chooser.choose(row, destination, claims, waits)
        walks.waiting[row] = placement in (Placement.WAITING, Placement.QUEUE)
        walks.failed[row] = placement is Placement.NOWHERE and walks.stop_gap[row] < WAITING_GAP * radius
        walks.reserved_slot[row] = np.nan
        if isinstance(destination, int):
            walks.surrounded[destination] |= walks.waiting[row]
        elif destination.places and placement is Placement.SLOT:
            walks.reserved_slot[row] = goal
        slots = walks.chooser.editable(destination)
        if placement is Placement.QUEUE and not slots.overfull and not self._units.fighting[row]:
            walks.overfull[list(slots.approaching)] = slots.overfull = True
        return goal

    def _lead_offsets(self, rows: Ints) -> Points:
        """Aim ahead of a target that flees, or the unit would keep stopping where the target was."""
        walks = self._walks
        target_unit = walks.target_unit[rows]
        velocity = to_points(self._units.velocity)[target_unit] * (target_unit != NOBODY)
        return velocity * LEAD_SECONDS * (dot(velocity, walks.centre[rows] - self._units.point[rows]) > 0)
