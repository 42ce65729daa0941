"""Units that keep up with a leader: in its trail, or in places alongside it.

Each aims a moment ahead of its place, at the speed that gets it there in that moment, so it settles into the
leader's pace without stopping and starting.
"""

import cmath
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..movement.crowd import Crowd
from ..plane import Points, cross, to_pairs, to_points, unit
from ..units import Units
from . import types
from .errands import Destination, Errands

UPDATE_TICKS = 5
AHEAD_SECONDS = 0.6
ROOM = 2.7  # for each member, in radii of the largest
BERTH = 1.9  # from the leader's rim to the nearest places, in the same
LONGEST_FILE = 6  # more than this many ranks make the escort wider, as far as the square root
IN_PLACE = 0.6  # radii
SLOWEST_WALK = 0.4  # share of its natural speed, on the way to a place that stands still
WAITS_AT = 0.75  # share of its slowest escort's speed, which a Caravan does not exceed


@dataclass(eq=False)
class Retinue:
    leader: Destination
    job: str
    result: str  # TRAILING or ALONGSIDE
    members: dict[int, None] = field(default_factory=dict)
    rows: Ints | None = None  # the members, by place; None until they are next put in order
    moving: bool = False
    trail: deque[complex] = field(default_factory=deque)  # where the leader has been, the latest first


class Escorts:
    def __init__(self, units: Units, errands: Errands, crowd: Crowd, hand_in: Callable[[int], None]) -> None:
        self._hand_in = hand_in
        self._units, self._errands, self._crowd = units, errands, crowd
        self.escorting = np.zeros(len(units), bool)
        self.restraint = np.ones(len(units))  # a factor on each leader's speed, so that its escort keeps up
        self.retinue_of: dict[int, Retinue] = {}
        self._retinues: dict[tuple[Destination, str], Retinue] = {}
        self._aim = np.full(len(units), np.nan, complex)  # as last given
        self._tick = 0
        self.refresh()

    def assign(self, rows: Ints, leader: Destination, job: str, result: str) -> None:
        self.dismiss(rows)
        retinue = self._retinues.setdefault((leader, job), Retinue(leader, job, result))
        retinue.members.update(dict.fromkeys(rows.tolist()))
        retinue.rows = None
        self.retinue_of.update(dict.fromkeys(rows.tolist(), retinue))
        self.escorting[rows], self._aim[rows] = True, np.nan
        self.refresh()

    def dismiss(self, rows: Ints) -> None:
        if not len(rows := rows[self.escorting[rows]]):
            return
        self.escorting[rows] = False
        for row in rows.tolist():
            retinue = self.retinue_of.pop(row)
            del retinue.members[row]
            retinue.rows = None
            if not retinue.members:
                del self._retinues[retinue.leader, retinue.job]
        self.refresh()

    def leaders_of(self, row: int) -> list[int]:
        """The unit itself, and those by whom it is led, directly or not."""
        chain = [row]
        while (retinue := self.retinue_of.get(chain[-1])) and isinstance(retinue.leader, int):
            chain.append(retinue.leader)
        return chain

    def refresh(self) -> None:
        units = self._units
        units.leading[:], self.restraint[:] = units.caravan, 1
        for retinue in self._retinues.values():
            if isinstance(leader := retinue.leader, int):
                units.leading[leader] = True
                speeds = units.speed[list(retinue.members)]
                if retinue.result == types.ALONGSIDE and units.speed[leader] and speeds.any():
                    self.restraint[leader] = min(1, WAITS_AT * speeds[speeds > 0].min() / units.speed[leader])

    def step(self, tick: int) -> None:
        self._tick = tick
        for turn, retinue in enumerate(list(self._retinues.values())):
            leader = retinue.leader
            if not (
                self._units.alive[leader] if isinstance(leader, int) else getattr(leader, "present", True)
            ):
                self._crowd.halt(rows := np.array(list(retinue.members)))
                self.dismiss(rows)
            elif retinue.rows is None or (tick + turn) % UPDATE_TICKS == 0:
                self._lead(retinue)

    def _lead(self, retinue: Retinue) -> None:
        units, leader = self._units, retinue.leader
        centre, rim = self._errands.locate(leader)
        velocity = complex(*units.velocity[leader]) if isinstance(leader, int) else 0j
        front = cmath.rect(1, units.heading[leader]) if isinstance(leader, int) else 1 + 0j
        rows = np.array(list(retinue.members)) if retinue.rows is None else retinue.rows
        size = float(units.radius[rows].max())
        if retinue.result == types.TRAILING:
            places = self._in_trail(retinue, rows, centre, rim + size * (BERTH + 1), size, abs(velocity))
        else:
            places = (
                centre + front * _alongside(len(rows), rim + size * BERTH, size) + velocity * AHEAD_SECONDS
            )
        if retinue.rows is None:
            rows = retinue.rows = _match(rows, units.point[rows], places, centre, front, retinue.result)
        self._aim[rows[units.fighting[rows] | retinue.moving]] = np.nan
        retinue.moving = velocity != 0
        if isinstance(leader, int) and units.caravan[leader]:
            there = np.abs(units.point[rows] - centre) <= np.abs(places - centre) + size
            for row in rows[there & (units.load[rows] > 0)].tolist():
                self._hand_in(row)
        free = ~units.fighting[rows] & (units.speed[rows] > 0)
        facing = (
            np.angle(centre - places) if retinue.result == types.TRAILING else np.angle(places * 0 + front)
        )
        self._send(rows[free], places[free], facing[free], retinue.moving)

    def _in_trail(
        self, retinue: Retinue, rows: Ints, centre: complex, berth: float, size: float, speed: float
    ) -> Points:
        files = max(min(len(rows), 2), math.ceil(math.sqrt(len(rows) / LONGEST_FILE)))
        rank, file = np.divmod(np.arange(len(rows)), files)
        back = berth + rank * ROOM * size
        trail = retinue.trail
        if not trail:
            trail.append(
                centre + complex(unit(self._units.point[rows].mean(keepdims=True) - centre)[0]) * size
            )
        if abs(centre - trail[0]) > 4 * ROOM * size + speed:  # it has teleported
            trail.clear()
            return self._in_trail(retinue, rows, centre, berth, size, speed)
        if abs(centre - trail[0]) > 2 * size:
            trail.appendleft(centre)
        while len(trail) > back[-1] / size + 4:
            trail.pop()
        line = np.array([centre, *trail])
        line = line[np.append(True, np.diff(line) != 0)]
        line = np.append(
            line, line[-1] + unit(line[-1:] - line[max(len(line) - 3, 0)]) * (back[-1] + 2 * size)
        )
        along = np.append(0, np.abs(np.diff(line)).cumsum())
        back = back - speed * AHEAD_SECONDS  # which may reach past the leader, where the line stops it
        middle, before, behind = (np.interp(back + shift, along, line) for shift in (0, -2 * size, 2 * size))
        return middle + 1j * unit(before - behind) * (file - (files - 1) / 2) * ROOM * size

    def _send(self, rows: Ints, places: Points, facing: Floats, moving: bool) -> None:
        units, crowd = self._units, self._crowd
        new = ~(np.abs(places - self._aim[rows]) < IN_PLACE * units.radius[rows])
        standing = ~new & ~crowd.travelling[rows]
        crowd.face(rows[standing], facing[standing])
        behind = np.abs(places - units.point[rows]) > 2 * ROOM * units.radius[rows]
        self._errands.jams.notice(rows, behind, units.speed[rows] * units.haste[rows], self._tick)
        if len(rows := rows[new]):
            self._aim[rows] = places[new]
            goals = crowd.navigator.nearest_walkable(to_pairs(places[new]), units.radius[rows])
            pace = np.abs(to_points(goals) - units.point[rows]) / AHEAD_SECONDS / units.speed[rows]
            crowd.approach(rows, goals, np.clip(pace, 0.02 if moving else SLOWEST_WALK, 1))


def _alongside(count: int, berth: float, size: float) -> Points:
    """Places about a leader that faces +x: the left side's and the right side's by turns, from the front."""
    pairs = math.ceil(count / 2)
    files = math.ceil(math.sqrt(pairs / LONGEST_FILE))
    rank, file = np.divmod(np.arange(count) // 2, files)
    side = 1 - 2 * (np.arange(count) % 2)
    return (rank[-1] / 2 - rank) * ROOM * size + 1j * side * (berth + file * ROOM * size)


def _match(rows: Ints, points: Points, places: Points, centre: complex, front: complex, result: str) -> Ints:
    """The rows in the order of their places, so that few have to cross each other or the leader's way."""
    if result == types.TRAILING:
        order = np.argsort(np.abs(points - centre), kind="stable")
        return rows[order]
    ordered = np.empty_like(rows)
    leftmost = np.argsort(-cross(front, points - centre), kind="stable")
    for side, members in enumerate(np.split(leftmost, [len(places[::2])])):
        ordered[side::2] = rows[members[np.argsort(-(points[members] / front).real, kind="stable")]]
    return ordered
