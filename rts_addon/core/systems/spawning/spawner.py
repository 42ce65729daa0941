"""Brings units into play: for Spawn orders, the waves of spawn points, edits and other systems."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import count as count_from
from itertools import islice

import numpy as np

from ...base.arrays import Ints
from ...base.clock import DT, to_ticks
from ...base.events import EventLog
from ...base.schema import Place
from ...base.spelling import NameIndex
from ...navigation.geometry.level import Medium
from ...navigation.ground.ground import HEIGHT_IN_RADII
from ...navigation.navigator import Navigator
from ...scenario.entities import DEFAULT_TEAM, MEMBER_ID, SpawnPoint, Unit, UnitType, split_member_id
from ...scenario.orders import Move, Spawn
from ...scenario.scenario import MOST_UNITS, Scenario
from ...scenario.spawn_placement import FreeGround
from ...state.units import Units
from .placement import free_places
from .row_pool import RowPool

_NO_ROWS = np.zeros(0, int)
_NEVER = 2**62  # a tick
_MEDIA = {"air": Medium.AIR, "water": Medium.WATER}  # by locomotion


class Spawner:
    """Gives new units their ids, places and rows, and times the waves of the spawn points.

    A series is the units whose ids differ only in their numbers. Its count is all that is kept of those whose
    rows have gone to others.
    """

    def __init__(
        self,
        scenario: Scenario,
        units: Units,
        types: Mapping[str, UnitType],
        navigator: Navigator,
        log: EventLog,
    ) -> None:
        self._units, self._types, self._navigator, self._log = units, types, navigator, log
        self._pool, self._jitter = RowPool(units), scenario.jitter
        self._lots = np.random.default_rng([scenario.seed, 2])
        self._nudges = np.random.default_rng([scenario.seed, 3])
        units.lot[:] = units.draw(self._lots, np.arange(len(units)))
        self._issued: dict[str, int] = {}  # by series, the numbers that have been used
        self._retired: set[str] = set()  # the ids, of no series, whose rows have gone to others
        self.points: dict[str, SpawnPoint] = {}
        self._next_wave: dict[str, int] = {}  # by spawn point, the number of ticks after which it is due
        self._earliest_wave = _NEVER  # none is due before this tick
        self.rallies: list[Move] = []  # for the dispatcher to execute, which clears this
        for point in scenario.spawn_points:
            self.place_point(point)

    def is_gone(self, name: str) -> bool:
        """Whether this id has been used, and no row holds it: its unit is long dead, or was refused."""
        if name in self._units.row:
            return False
        member = split_member_id(name)
        return name in self._retired or bool(member and member[1] < self._issued.get(member[0], 0))

    def has_had(self, name: str) -> bool:
        """Whether a series or a unit that is gone has had this name, in any spelling."""
        member = split_member_id(name) or (name, 0)
        series = NameIndex(self._issued).resolve(member[0])
        return member[1] < self._issued.get(series, 0) or bool(NameIndex(self._retired).matches(name))

    @property
    def series(self) -> Collection[str]:
        return self._issued.keys()

    def is_new(self, name: str) -> bool:
        return name not in self._units.row and not self.is_gone(name)

    def place_point(self, point: SpawnPoint) -> None:
        """Add or change a spawn point. Waves whose times have passed do not come."""
        self.points[point.id] = point
        self._schedule(point, self._log.tick - (point.id not in self._next_wave))

    def remove_point(self, name: str) -> None:
        self.points.pop(name, None)
        self._next_wave.pop(name, None)

    def step(self) -> None:
        """Spawn the waves that are due. A spawn point that passes the limit on units sends no more."""
        tick = self._log.tick
        if self._earliest_wave >= tick:
            return
        for name in sorted(name for name, due in self._next_wave.items() if due < tick):
            point = self.points[name]
            self._schedule(point, tick)
            if self.refusal(point.count):
                self._next_wave[name] = _NEVER
            self._spawn_at(point, point.type, point.team, name, point.count, point.heading, name)
        self._earliest_wave = min(self._next_wave.values(), default=_NEVER)

    def spawn(self, order: Spawn, subject: str | None = None) -> Ints:
        """Carry out a Spawn order, and return the new rows. A problem is reported about `subject`."""
        subject = subject or order.series
        point = self.points.get(order.spawn_point or "")
        if order.spawn_point is None and order.at is not None:
            point = SpawnPoint(order.series, order.at, team=DEFAULT_TEAM)
        if point is None or order.spawn not in self._types:
            self._skip_ids(order.series, order.count)
            missing = f"unit type {order.spawn}" if point else f"spawn point {order.spawn_point}"
            self._log.report_problem(subject, f"spawns nothing, since there is no {missing} now")
            return _NO_ROWS
        team, heading = order.team or point.team, order.heading or point.heading
        return self._spawn_at(point, order.spawn, team, order.series, order.count, heading, subject)

    def add(self, new: Sequence[Unit]) -> Ints:
        """Put units into play exactly where they say, and return their rows. Their ids have to be new."""
        units, log = self._units, self._log
        if not new or self._refuses(len(new), new[0].id):
            return _NO_ROWS
        rows = self._pool.take(len(new), log.tick)
        leaving = [name for row in rows.tolist() if (name := units.ids[row])]
        units.occupy(rows, new, max(log.tick - 1, 0))
        for name in leaving:
            log.last_problem.pop(name, None)
            if not self.is_gone(name):
                self._retired.add(name)
        units.lot[rows] = units.draw(self._lots, rows)
        walkers = rows[~units.building[rows]]
        on_ground = walkers[units.medium[walkers] != Medium.AIR]
        self._navigator.admit(units.radius[on_ground], units.height[on_ground])
        units.table.enter(rows)
        for row in walkers.tolist():
            log.note("spawn", units.ids[row], detail=units.authored[row].type or "")
        return rows

    def _spawn_at(
        self,
        point: SpawnPoint,
        kind: str | None,
        team: str,
        series: str,
        count: int,
        heading: float,
        subject: str,
    ) -> Ints:
        """Spawn as many as fit round the point, and send them to its rally point."""
        if self._refuses(count, subject):
            self._skip_ids(series, count)
            return _NO_ROWS
        unit_type = UnitType() if kind is None else self._types[kind]
        places = self._places(unit_type, point.position, heading, count)
        if len(places) < count:
            self._log.report_problem(subject, f"has room for only {len(places):,} of {count:,} units")
        ids = self.new_ids(series, len(places))
        self._skip_ids(series, count - len(places))
        pairs = zip(ids, places, strict=True)
        rows = self.add([Unit(name, at, kind, team, heading, scale=unit_type.scale) for name, at in pairs])
        if point.rally and len(rows):
            self.rallies.append(Move(tuple(ids), point.rally, attack=bool(self._units.damage[rows].any())))
        return rows

    def navigator_for(self, unit_type: UnitType) -> Navigator:
        """Return the navigator of the medium in which a new unit of this type moves, ready for its size."""
        height = unit_type.height or HEIGHT_IN_RADII * unit_type.radius
        medium = _MEDIA.get(unit_type.locomotion, Medium.LAND)
        if medium != Medium.AIR:
            self._navigator.admit(np.array([unit_type.radius]), np.array([height]))
        self._navigator.open_medium(medium)
        return self._navigator.within(medium)

    def _places(self, unit_type: UnitType, at: Place, heading: float, count: int) -> list[Place]:
        units, radius = self._units, unit_type.radius
        height = unit_type.height or HEIGHT_IN_RADII * radius
        flies = np.array([each.locomotion == "air" for each in units.types])[units.type]
        ground = FreeGround(self.navigator_for(unit_type))
        solid = units.solid & (flies == (unit_type.locomotion == "air"))
        # A long body takes up the disc in which it turns.
        taken = np.fmax(units.radius, units.stats["length"] / 2)
        ground.occupy(units.point[solid], taken[solid], (units.z - units.altitude)[solid])
        places = free_places(ground, at, heading, count, (max(radius, (unit_type.length or 0) / 2), height))
        if self._jitter:
            share, turn = self._nudges.random((2, len(places)))
            reach = self._jitter * radius * (unit_type.speed > 0) * np.sqrt(share)
            places[:, :2] += (reach * [np.cos(math.tau * turn), np.sin(math.tau * turn)]).T
        return list(map(tuple, places.tolist()))

    def new_ids(self, series: str, count: int) -> list[str]:
        """Return the next ids of a series, passing over any that other units have or had."""
        numbered = ((MEMBER_ID.format(series, n), n) for n in count_from(self._issued.get(series, 0)))
        free = (each for each in numbered if each[0] not in self._units.row and each[0] not in self._retired)
        taken = list(islice(free, count))
        if taken:
            self._issued[series] = taken[-1][1] + 1
        return [name for name, _ in taken]

    def _skip_ids(self, series: str, count: int) -> None:
        """Use up the ids of units that do not come, so that later orders still name the right ones."""
        self._issued[series] = self._issued.get(series, 0) + count

    def refusal(self, count: int) -> str:
        """Say why so many more units cannot come. Empty if they can."""
        if np.count_nonzero(self._units.alive) + count <= MOST_UNITS:
            return ""
        return f"is stopped, since {count:,} more would pass the limit of {MOST_UNITS:,} units"

    def _refuses(self, count: int, subject: str) -> bool:
        """Report it, and return True, if so many more units would pass the limit."""
        if fault := self.refusal(count):
            self._log.report_problem(subject, fault)
        return bool(fault)

    def _schedule(self, point: SpawnPoint, earliest: int) -> None:
        """Note the first of the point's waves that is due after at least so many ticks."""
        wave = max(math.floor(((earliest - 1) * DT - point.time) / point.interval), 0)
        while (due := to_ticks(point.time + wave * point.interval)) < earliest:
            wave += 1
        self._next_wave[point.id] = due if wave < point.waves else _NEVER
        self._earliest_wave = min(self._earliest_wave, self._next_wave[point.id])
