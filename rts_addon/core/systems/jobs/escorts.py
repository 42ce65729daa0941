"""Leader following: units keep formation slots in a leader's trail (Follow) or on its flanks (Caravan).

Each unit aims a moment ahead of its slot, at the speed that gets it there in that moment, so it settles into
the leader's pace without stopping and starting.
"""

import cmath
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of, largest
from ...base.clock import DECISION_TICKS
from ...base.geometry2d import Points, cross, to_pairs, to_points, unit
from ...base.unit_table import UnitState, by_row, per_unit
from ...movement.crowd import Crowd
from ...scenario.rules import job_types
from ...state.activity import Activity
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import Destination

# The ticks between two updates of a group's goals, and the seconds by which a unit aims ahead of its slot.
# A trail has corners. Slots on the flanks move steadily, so a longer aim is smoother there, and lasts longer.
UPDATE_TICKS = {job_types.TRAILING: 2 * DECISION_TICKS, job_types.ALONGSIDE: 3 * DECISION_TICKS}
AHEAD_SECONDS = {job_types.TRAILING: 0.6, job_types.ALONGSIDE: 1.0}
SPACING = 2.7  # between slots, in radii of the largest member
LEADER_MARGIN = 1.9  # from the leader's rim to the nearest slots, in the same radii
LONGEST_FILE = 6  # a group with more ranks than this grows wider, as the square root of its size
IN_PLACE = 0.6  # radii by which a slot has to move before its unit gets a new goal
SLOWEST_WALK = 0.4  # share of its natural speed, on the way to a slot that stands still
LEADER_SPEED_SHARE = 0.75  # a Caravan goes no faster than this share of its slowest escort's speed


@dataclass(eq=False)
class EscortGroup:
    """The units that have the same escort job with the same leader."""

    leader: Destination
    job: str
    result: str  # TRAILING or ALONGSIDE
    members: dict[int, None] = field(default_factory=dict)
    rows: Ints | None = None  # the members in the order of their slots; None until slots are next assigned
    moving: bool = False
    settled_in: object = None  # the situation in which an update last had nobody to send anywhere
    trail: deque[tuple[complex, float]] = field(default_factory=deque)  # its points and z, the latest first

    @property
    def ahead_seconds(self) -> float:
        return AHEAD_SECONDS[self.result]


class EscortSystem(UnitState):
    """Keeps escorts in their slots, and slows a leader down to the pace of those alongside it."""

    leader_speed_factor = per_unit(1.0)  # a factor on each leader's speed, so that its escort keeps up
    leading = per_unit(False)  # a Caravan, or a unit that others escort
    group_of: dict[int, EscortGroup] = by_row()
    _aim = per_unit(np.nan, complex)  # the goal that each was last given

    def __init__(
        self, units: Units, approach: ApproachSystem, crowd: Crowd, deliver: Callable[[int], None]
    ) -> None:
        """`deliver` hands in a unit's load, which an escort does when it reaches a Caravan."""
        units.table.attach(self)
        self._deliver = deliver
        self._units, self._approach, self._crowd = units, approach, crowd
        self._groups: dict[tuple[Destination, str], EscortGroup] = {}
        self.refresh()

    def on_enter(self, rows: Ints) -> None:
        self.leading[rows] = self._units.caravan[rows]

    def assign(self, rows: Ints, leader: Destination, job: str, result: str) -> None:
        """Add units to the leader's group for this job. `result` is TRAILING or ALONGSIDE."""
        self.cancel(rows)
        group = self._groups.setdefault((leader, job), EscortGroup(leader, job, result))
        group.members.update(dict.fromkeys(rows.tolist()))
        group.rows = None
        self.group_of.update(dict.fromkeys(rows.tolist(), group))
        self._units.activity[rows], self._aim[rows] = Activity.ESCORT, np.nan
        self.refresh()

    def cancel(self, rows: Ints) -> None:
        if not len(rows := rows[self._units.doing(Activity.ESCORT, rows)]):
            return
        self._units.activity[rows] = Activity.IDLE
        for row in rows.tolist():
            group = self.group_of.pop(row)
            del group.members[row]
            group.rows = None
            if not group.members:
                del self._groups[group.leader, group.job]
        self.refresh()

    def leave_strangers(self) -> None:
        """Stop the units whose leaders are no longer their friends."""
        for group in list(self._groups.values()):
            if isinstance(group.leader, int):
                rows = np.array(list(group.members))
                self._crowd.halt(rows := rows[~self._units.friends(rows, group.leader)])
                self.cancel(rows)

    def leaders_of(self, row: int) -> list[int]:
        """Return the unit and its chain of leaders, none of which may be made to follow it."""
        chain = [row]
        while (group := self.group_of.get(chain[-1])) and isinstance(group.leader, int):
            chain.append(group.leader)
        return chain

    def refresh(self) -> None:
        """Work out again which units lead, and how much each is slowed."""
        units = self._units
        self.leading[:], self.leader_speed_factor[:] = units.caravan, 1
        for group in self._groups.values():
            group.settled_in = None
            if isinstance(leader := group.leader, int):
                self.leading[leader] = True
                speeds = units.speed[list(group.members)]
                if group.result == job_types.ALONGSIDE and units.speed[leader] and speeds.any():
                    self.leader_speed_factor[leader] = min(
                        1, LEADER_SPEED_SHARE * speeds[speeds > 0].min() / units.speed[leader]
                    )

    def step(self, tick: int) -> None:
        """Renew the goals of the groups whose turn it is, and disband those whose leader is gone."""
        alive = self._units.alive
        for turn, group in enumerate(list(self._groups.values())):
            leader = group.leader
            is_there = alive[leader] if isinstance(leader, int) else getattr(leader, "present", True)
            if not is_there:
                rows = np.array(list(group.members))
                self._crowd.halt(rows)
                self.cancel(rows)
            elif group.rows is None:
                self._update_group(group)
            elif (tick + turn * DECISION_TICKS) % UPDATE_TICKS[group.result] == 0:
                situation = self._situation(group.leader, group.rows)
                if situation != group.settled_in:
                    group.settled_in = None if self._update_group(group) else situation

    def _situation(self, leader: Destination, rows: Ints) -> object:
        """Return all that an update depends on. While it stays the same, a group at rest needs none."""
        units = self._units
        arrays = [each[rows] for each in (units.point, units.fighting, units.load, self._crowd.travelling)]
        if isinstance(leader, int):
            arrays += [units.velocity[leader], units.heading[leader], units.z[leader]]
        return (
            self._approach.locate(leader),
            self._crowd.navigator.version,
            b"".join(each.tobytes() for each in arrays),
        )

    def _update_group(self, group: EscortGroup) -> bool:
        """Work out the slots, and send the members there. Returns whether any got a new goal."""
        units, leader = self._units, group.leader
        centre, rim = self._approach.locate(leader)
        velocity = complex(*units.velocity[leader].tolist()) if isinstance(leader, int) else 0j
        front = cmath.rect(1, units.heading[leader]) if isinstance(leader, int) else 1 + 0j
        rows = np.array(list(group.members)) if group.rows is None else group.rows
        size = largest(units.radius[rows])
        z = self._approach.reach.floor_of(leader)
        if group.result == job_types.TRAILING:
            margin = rim + size * (LEADER_MARGIN + 1)
            slots, in_file, floors = self._trail_slots(group, rows, (centre, z), margin, size, abs(velocity))
            cut_off = self._are_cut_off(rows, in_file, slots, floors, 2j * size * unit(slots - in_file))
        else:
            margin, floors = rim + size * LEADER_MARGIN, np.full(len(rows), z)
            slots = centre + front * _flank_slots(len(rows), margin, size) + velocity * group.ahead_seconds
            cut_off = self._are_cut_off(rows, np.full(len(rows), centre), slots, floors, 2 * size * front)
        if isinstance(leader, int) and any_of(cut_off):
            if group.result != job_types.TRAILING:
                in_file = centre - front * (margin + (cut_off.cumsum() - 1) * SPACING * size)
            slots = np.where(cut_off, in_file, slots)
        if group.rows is None:
            rows = group.rows = _assign_slots(rows, units.point[rows], slots, centre, front, group.result)
        self._aim[rows[units.fighting[rows] | group.moving]] = np.nan
        group.moving = velocity != 0
        if isinstance(leader, int) and units.caravan[leader]:
            self._deliver_loads(rows, slots, leader, size)
        free = ~units.fighting[rows] & (units.speed[rows] > 0)
        facing = centre - slots if group.result == job_types.TRAILING else np.full(len(rows), front)
        return self._send(rows[free], slots[free], floors[free], facing[free], group)

    def _deliver_loads(self, rows: Ints, slots: Points, caravan: int, size: float) -> None:
        """Let the escorts that have come as near as their slots hand their loads to the Caravan."""
        units = self._units
        if np.count_nonzero(units.load[rows]):
            there = (
                np.abs(units.point[rows] - units.point[caravan])
                <= np.abs(slots - units.point[caravan]) + size
            )
            loaded = rows[there & (units.load[rows] > 0)]
            for row in loaded[self._approach.can_touch(loaded, np.full(len(loaded), caravan))].tolist():
                self._deliver(row)

    def _are_cut_off(
        self, rows: Ints, bases: Points, slots: Points, z: Floats, along: Points | complex
    ) -> Bools:
        """Whether each slot is on another floor than its base in the leader's track, or behind a wall.

        A tree is no wall: it does not also block the lines that are shifted by `along` to either side.
        """
        navigator, height, medium = self._crowd.navigator, self._units.height[rows], self._units.medium[rows]
        blocked = ~navigator.among(medium).in_sight(to_pairs(bases), to_pairs(slots), 0, z, height)
        cut_off = blocked.copy()
        for shift in (along, -along):
            if not len(at := cut_off.nonzero()[0]):
                break
            starts, ends = to_pairs((bases + shift)[at]), to_pairs((slots + shift)[at])
            cut_off[at] = ~navigator.among(medium[at]).in_sight(starts, ends, 0, z[at], height[at])
        if navigator.has_floors and any_of(blocked):
            cut_off |= blocked & (np.abs(navigator.height_at(to_pairs(slots), z) - z) > height / 2)
        return cut_off

    def _trail_slots(
        self,
        group: EscortGroup,
        rows: Ints,
        leader: tuple[complex, float],
        margin: float,
        size: float,
        speed: float,
    ) -> tuple[Points, Points, Floats]:
        """Record the leader's point and z as a breadcrumb, and return slots in ranks along that trail.

        With each slot go the point of the trail that is beside it, and that point's z.
        """
        centre, z = leader
        files = max(min(len(rows), 2), math.ceil(math.sqrt(len(rows) / LONGEST_FILE)))
        rank, file = np.divmod(np.arange(len(rows)), files)
        back = margin + rank * SPACING * size
        trail = group.trail
        if not trail:
            towards_group = unit(self._units.point[rows].mean(keepdims=True) - centre).item()
            trail.append((centre + towards_group * size, z))
        if abs(centre - trail[0][0]) > 4 * SPACING * size + speed:  # it has teleported
            trail.clear()
            return self._trail_slots(group, rows, leader, margin, size, speed)
        if abs(centre - trail[0][0]) > 2 * size:
            trail.appendleft(leader)
        while len(trail) > back[-1] / size + 4:
            trail.pop()
        crumbs = [leader, *(crumb for last, crumb in pairwise((leader, *trail)) if crumb[0] != last[0])]
        line, heights = [point for point, _ in crumbs], [z for _, z in crumbs]
        backwards = cmath.phase(line[-1] - line[max(len(line) - 3, 0)])
        line.append(line[-1] + cmath.rect(back[-1] + 2 * size, backwards))  # long enough for the last rank
        along = list(accumulate((abs(end - start) for start, end in pairwise(line)), initial=0.0))
        back = back - speed * group.ahead_seconds  # which may reach past the leader, where the line stops it
        middle, before, behind = np.interp(np.add.outer((0, -2 * size, 2 * size), back), along, line)
        aside = 1j * unit(before - behind) * (file - (files - 1) / 2) * SPACING * size
        return middle + aside, middle, np.interp(back, along[:-1], heights)

    def _send(self, rows: Ints, slots: Points, z: Floats, facing: Points, group: EscortGroup) -> bool:
        """Give new goals to the units whose slots have moved, and turn the others. Returns whether any go."""
        units, crowd = self._units, self._crowd
        new = ~(np.abs(slots - self._aim[rows]) < IN_PLACE * units.radius[rows])
        if any_of(standing := ~new & ~crowd.travelling[rows]):
            crowd.face(rows[standing], np.angle(facing[standing]))
        if len(rows := rows[new]):
            self._aim[rows] = slots[new]
            goals = crowd.navigator.among(units.medium[rows]).nearest_walkable(
                to_pairs(slots[new]), units.radius[rows], z[new], units.height[rows]
            )
            pace = np.abs(to_points(goals) - units.point[rows]) / group.ahead_seconds / units.speed[rows]
            slowest = 0.02 if group.moving else SLOWEST_WALK
            crowd.approach(rows, goals, np.minimum(np.maximum(pace, slowest), 1), z[new])
        return len(rows) > 0


@lru_cache(maxsize=64)
def _flank_slots(count: int, margin: float, size: float) -> Points:
    """Return slots about a leader that faces +x: left and right by turns, from the front."""
    pairs = math.ceil(count / 2)
    files = math.ceil(math.sqrt(pairs / LONGEST_FILE))
    rank, file = np.divmod(np.arange(count) // 2, files)
    side = 1 - 2 * (np.arange(count) % 2)
    return (rank[-1] / 2 - rank) * SPACING * size + 1j * side * (margin + file * SPACING * size)


def _assign_slots(
    rows: Ints, points: Points, slots: Points, centre: complex, front: complex, result: str
) -> Ints:
    """Return the rows in the order of their slots, so that few cross each other or the leader's way."""
    if result == job_types.TRAILING:
        order = np.argsort(np.abs(points - centre), kind="stable")
        return rows[order]
    ordered = np.empty_like(rows)
    leftmost = np.argsort(-cross(front, points - centre), kind="stable")
    for side, members in enumerate(np.split(leftmost, [len(slots[::2])])):
        ordered[side::2] = rows[members[np.argsort(-(points[members] / front).real, kind="stable")]]
    return ordered
