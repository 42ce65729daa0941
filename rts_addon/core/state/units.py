"""The stats and state of all units, as a structure of arrays that the systems share.

A unit is known by its row, which is the same in every array and does not change while it is in play. The
table grows as units come, so it may have vacant rows, which look like dead units that have no id.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, repeat
from operator import attrgetter, is_not

import numpy as np

from ..base.agenda import Agenda
from ..base.arrays import NO_ROWS, Bools, Floats, Ints
from ..base.geometry2d import to_points
from ..base.schema import z_of
from ..base.teams import TeamRelations
from ..base.unit_table import UnitState, UnitTable, by_row, per_unit, per_unit_arrays
from ..movement.common.bodies import EVERYONE, Bodies, Rows
from ..movement.common.mobility import Mobility
from ..navigation.geometry.outline import Outline
from ..navigation.ground.ground import HEIGHT_IN_RADII
from ..scenario.entities import PER_UNIT_STATS, VISION_IN_RADII, VISION_IN_RANGES, Unit, UnitType
from ..scenario.rules.research import Upgrade
from ..scenario.rules.skills import STANCES
from ..scenario.rules.stats import UNIT_STATS, UPGRADABLE_STATS
from .activity import Activity, bits_of
from .statuses import Statuses

NOBODY = -1  # stands for no unit, in an array of rows
VACANT = Unit("", (0.0, 0.0))  # stands in `Units.authored` for a row that no unit has had yet

_COUNTS = [name for name, stat in UNIT_STATS.items() if stat.quantity == "count"]
_FOR_EVER = np.iinfo(np.int32).max


@dataclass(frozen=True, kw_only=True)
class BuildingBody(Unit):
    """What the table holds of a building, so that it has health, is a target and shoots as a unit does.

    Its `radius` only bounds its outline. It is not solid, since the navigator has its footprint.
    """

    outline: Outline = field(compare=False)
    cooldown: float
    projectile_speed: float | None


class Units(UnitState):
    """The table of units. It also works out their stats from their types, their own values and research."""

    # Stats and settings. All are [N].
    type = per_unit(0)  # index into `types` and `type_names`
    team = per_unit(0)  # index into `teams`
    _base = per_unit_arrays(1.0, UNIT_STATS)  # before research
    _amounts = per_unit_arrays(1.0, [name for name in UNIT_STATS if name not in _COUNTS])
    _counts = per_unit_arrays(1, _COUNTS)
    scale = per_unit(1.0)
    # A seeded random number from 0 to 1. It breaks ties and spreads timers, so that the row never does.
    lot = per_unit(0.0)
    caravan = per_unit(False)
    building = per_unit(False)  # the row is a building's, and no unit's
    outlines: dict[int, Outline] = by_row()  # of the buildings
    stance = per_unit(0, np.int8)  # index into STANCES
    _authored_stance = per_unit(-1)

    # State.
    activity = per_unit(0, np.uint16)  # an `Activity`: the order that it is carrying out
    position = per_unit(0.0, shape=(2,))
    z = per_unit(0.0)  # movement puts it on the floor
    velocity = per_unit(0.0, shape=(2,))
    heading = per_unit(0.0)
    aim = per_unit(0.0, shape=(2,))  # a turret's yaw from the heading, and its pitch, in radians
    health = per_unit(0.0)
    alive = per_unit(False)
    solid = per_unit(False)  # it is alive, and no building
    # The next six are written for movement, and `Bodies` describes them.
    rooted = per_unit(False)
    speed_factor = per_unit(1.0)
    priority = per_unit(0, np.int8)
    collides_with = per_unit(EVERYONE, np.int8)
    yields_to = per_unit(EVERYONE, np.int8)
    patient = per_unit(False)

    load = per_unit(0)  # the amount that it carries
    load_resource: dict[int, str] = by_row()  # of its load, if it has one
    stroking = per_unit(False)  # a swing or other stroke of work is under way
    fighting = per_unit(False)  # it has an enemy to attack

    # The ticks at which things happen or end.
    stroke_lands = per_unit(0)
    stroke_ends = per_unit(0)
    flinching_until = per_unit(0, np.int32)
    reacting_until = per_unit(0, np.int32)  # a hit reaction may show for longer than it staggers
    shown_until = per_unit(0)  # a corpse lies for a while
    entered_at = per_unit(0)
    serial = per_unit(-1)  # counts the units in the order in which they came into play

    def __init__(
        self, units: Sequence[Unit], types: Mapping[str, UnitType], relations: TeamRelations | None = None
    ) -> None:
        """`types` is the play's registry, which `revise` reads again."""
        self.table = UnitTable(len(units))
        self.table.attach(self)
        # These three are replaced and never changed, so that checkpoints share them.
        self.ids: list[str] = [""] * len(units)
        self.row: dict[str, int] = {}
        self.authored = (VACANT,) * len(units)
        self.teams: list[str] = []
        self.relations = relations or TeamRelations()
        self.type_names: list[str | None] = [None]  # it only grows
        self._entered = 0  # units that have come into play
        self._registry = types
        self._upgrades: list[tuple[str, Upgrade]] = []  # with the team that has researched it
        self._landings, self._stroke_endings = Agenda(), Agenda()

        self.statuses = Statuses(self.table)
        self.mobility = mobility = Mobility(self.table)
        self.medium, self.half_length, self.altitude = (
            mobility.medium,
            mobility.half_length,
            mobility.altitude,
        )
        self.on_grow()
        self.occupy(np.arange(len(units)), units, 0)
        self.bodies = Bodies(
            self.position,
            self.z,
            self.velocity,
            self.heading,
            self.radius,
            self.height,
            self.speed,
            self.team,
            self.solid,
            self.rooted,
            self.speed_factor,
            self.priority,
            self.collides_with,
            self.yields_to,
            self.patient,
            self.relations,
            mobility,
            self.table,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def on_grow(self) -> None:
        spare = self.table.count - len(self.ids)
        self.ids, self.authored = self.ids + [""] * spare, self.authored + (VACANT,) * spare
        self.point = to_points(self.position)  # [N], complex: a view of the same memory
        self.stats = self._amounts | self._counts  # with research applied
        self.radius = self.stats["radius"]
        self.height = self.stats["height"]
        self.speed = self.stats["speed"]
        self.full_health = self.stats["health"]
        self.vision = self.stats["vision"]
        self.damage = self.stats["damage"]
        self.range = self.stats["range"]
        self.cooldown = self.stats["cooldown"]  # seconds
        self.capacity = self.stats["capacity"]

    def occupy(self, rows: Ints, units: Sequence[Unit], tick: int) -> None:
        """Put units into rows that are new or have been reset. Those who had the rows are forgotten."""
        self.ids, self.row = self.ids.copy(), self.row.copy()
        for row, unit in zip(rows.tolist(), units, strict=True):
            self.row.pop(self.ids[row], None)
            self.ids[row], self.row[unit.id] = unit.id, row
        self.position[rows] = np.array([unit.position[:2] for unit in units], float).reshape(-1, 2)
        self.z[rows] = [z_of(unit.position) for unit in units]
        self.heading[rows] = [unit.heading for unit in units]
        self.health[rows] = [unit.health_share or 1 for unit in units]
        self.alive[rows], self.shown_until[rows], self.entered_at[rows] = True, _FOR_EVER, tick
        self.serial[rows] = self._entered + np.arange(len(rows))
        self._entered += len(rows)
        self._replace_authored(rows.tolist(), units)
        self._derive(rows)

    def in_play(self) -> Ints:
        """Return the rows that hold a unit, alive or dead, in the order in which those came into play."""
        rows = np.flatnonzero(self.serial >= 0)
        return rows[self.serial[rows].argsort(kind="stable")]

    def changed_since(self, authored: Sequence[Unit]) -> list[int]:
        """Return the rows whose unit differs from that in an earlier `authored`, of any length."""
        known = chain(authored, repeat(VACANT))
        suspects = compress(range(len(self)), map(is_not, self.authored, known))
        return [row for row in suspects if row >= len(authored) or self.authored[row] != authored[row]]

    def rows(self, names: Iterable[str]) -> Ints:
        """Return the rows of the named units that are alive, each once."""
        rows = np.fromiter(map(self.row.get, dict.fromkeys(names), repeat(NOBODY)), int)
        rows = rows[rows != NOBODY]
        return rows[self.alive[rows]]

    def type_of(self, row: int) -> UnitType:
        return self.types[self.type[row]]

    def team_of(self, row: int) -> str:
        return self.teams[self.team[row]]

    def friends(self, first: Rows, second: Rows) -> Bools:
        return self.bodies.friends(first, second)

    def hostile(self, first: Rows, second: Rows) -> Bools:
        return self.bodies.hostile(first, second)

    def offers(self, row: int) -> tuple[str, ...]:
        """Return the jobs that the unit offers to its friends, in the order in which a click tries them."""
        own = self.authored[row].offers
        offers = self.type_of(row).offers if own is None else own
        return (*offers, "caravan") if self.caravan[row] else offers

    def doing(self, activities: Activity, rows: Ints | slice = slice(None)) -> Bools:
        """Whether each unit, or each of these rows, has one of these activities."""
        return (self.activity[rows] & bits_of(activities)).astype(bool)

    def end(self, activities: Activity, rows: Ints | int) -> None:
        """Make those of the rows idle that have one of these activities."""
        self.activity[rows] &= 0xFFFF - int(activities)

    def incapacitated(self, tick: int) -> Bools:
        """[N]: the units that can neither move nor act, because they are stunned or flinching."""
        return self.statuses.incapacitated(tick) | (self.flinching_until > tick)

    def status_ends(self) -> dict[str, Ints]:
        """Return, by Status Effect, the tick at which it is over for each unit."""
        return self.statuses.until

    def start_strokes(self, rows: Ints, tick: int, hit: Ints, period: Ints) -> None:
        """Put units in strokes that land and end so many ticks from now."""
        self.stroking[rows] = True
        self.stroke_lands[rows], self.stroke_ends[rows] = lands, ends = tick + hit, tick + period
        self._landings.add(lands, tick)
        self._stroke_endings.add(ends, tick)

    def strokes_landing(self, among: Bools, tick: int) -> Ints:
        """Return the rows, among these units, whose stroke reaches its hit in this tick."""
        if tick not in self._landings:
            return NO_ROWS
        return (among & self.stroking & (self.stroke_lands == tick)).nonzero()[0]

    def end_strokes(self, among: Bools, tick: int) -> None:
        """Clear `stroking` for those of these units whose stroke is over."""
        if tick in self._stroke_endings:
            self.stroking &= ~among | (self.stroke_ends > tick)

    def draw(self, random: np.random.Generator, rows: Ints) -> Floats:
        """Return a random number from 0 to 1 for each row. They are dealt by id, whatever the rows' order."""
        numbers, ids = np.empty(len(rows)), list(map(self.ids.__getitem__, rows.tolist()))
        numbers[sorted(range(len(ids)), key=ids.__getitem__)] = random.random(len(ids))
        return numbers

    def in_turn(self, among: Bools) -> Ints:
        """Return the rows of these units by their lots, for work in which it matters who comes first."""
        rows = among.nonzero()[0]
        return rows[self.lot[rows].argsort(kind="stable")]

    def scatter(self, radii: float, random: np.random.Generator) -> None:
        """Move each mobile unit to a random point within so many of its radii."""
        share, turn = (self.draw(random, np.arange(len(self))) for _ in range(2))
        self.point += radii * self.radius * (self.speed > 0) * np.sqrt(share) * np.exp(2j * np.pi * turn)

    def upgrade(self, team: str, upgrades: Iterable[Upgrade]) -> None:
        """Apply researched upgrades to a team's units."""
        self._upgrades += [(team, upgrade) for upgrade in upgrades]
        self._compute_stats()

    def revise(self, units: Sequence[Unit], types_too: bool = True) -> None:
        """Take in edited units, and work their stats out again. With `types_too`, those of all units."""
        rows = [self.row[unit.id] for unit in units]
        for row, unit in zip(rows, units, strict=True):
            if unit.health_share != self.authored[row].health_share and self.alive[row]:
                self.health[row] = self.full_health[row] * (unit.health_share or 1)
        self._replace_authored(rows, units)
        self._derive(self.in_play() if types_too else np.array(rows, int))

    def type_stat(self, name: str) -> Floats:
        """[N]: a stat of each unit's type, or NaN where the type has none."""
        return np.array([getattr(unit_type, name) for unit_type in self.types], float)[self.type]

    def _replace_authored(self, rows: list[int], units: Sequence[Unit]) -> None:
        authored = list(self.authored)
        for row, unit in zip(rows, units, strict=True):
            authored[row] = unit
        self.authored = tuple(authored)

    def _derive(self, rows: Ints) -> None:
        """Work out what follows from these units' records: their types, teams, stats and stances."""
        units = list(map(self.authored.__getitem__, rows.tolist()))
        self._index_types_and_teams(rows, units)
        self.scale[rows] = [unit.scale for unit in units]
        self.caravan[:] = self.type_stat("caravan_range") > 0
        for name, values in self._base_stats(rows, units).items():
            self._base[name][rows] = values
        for row, unit in zip(rows.tolist(), units, strict=True):
            if isinstance(unit, BuildingBody):
                self.building[row], self.outlines[row] = True, unit.outline
                self.shown_until[row] = 0  # it is drawn from its report, and not as a unit
                self._base["cooldown"][row] = unit.cooldown
                self._base["projectile_speed"][row] = unit.projectile_speed or np.nan
        self.solid[rows] = self.alive[rows] & ~self.building[rows]
        self._compute_stats()
        self._revise_stances(rows, units)

    def _index_types_and_teams(self, rows: Ints, units: list[Unit]) -> None:
        self.type_names = list(dict.fromkeys([*self.type_names, *(unit.type for unit in units)]))
        self.types = [UnitType() if name is None else self._registry[name] for name in self.type_names]
        self.teams = list(dict.fromkeys([*self.teams, *(unit.team for unit in units)]))
        self.relations.number(self.teams)
        type_index = {name: index for index, name in enumerate(self.type_names)}
        team_index = {name: index for index, name in enumerate(self.teams)}
        self.type[rows] = [type_index[unit.type] for unit in units]
        self.team[rows] = [team_index[unit.team] for unit in units]

    def _revise_stances(self, rows: Ints, units: list[Unit]) -> None:
        """Take in the authored stances that have changed. Any other unit keeps the one it was ordered."""
        stances = zip(units, self.type[rows].tolist(), strict=True)
        authored = np.array([STANCES.index(u.stance or self.types[kind].stance) for u, kind in stances], int)
        self.stance[rows] = np.where(authored != self._authored_stance[rows], authored, self.stance[rows])
        self._authored_stance[rows] = authored

    def _base_stats(self, rows: Ints, units: list[Unit]) -> dict[str, Floats]:
        """Return every stat before research. One that is left out is NaN, except for height and vision."""
        base = {name: _own_stat(name, units, self.type_stat(name)[rows]) for name in UNIT_STATS}
        usual_vision = np.maximum(VISION_IN_RADII * base["radius"], VISION_IN_RANGES * base["range"])
        np.copyto(base["vision"], usual_vision, where=np.isnan(base["vision"]))
        np.copyto(base["height"], HEIGHT_IN_RADII * base["radius"], where=np.isnan(base["height"]))
        return base

    def _compute_stats(self) -> None:
        """Apply the upgrades to the base stats. The wounded keep their share of health."""
        stats = {name: values.copy() for name, values in self._base.items()}
        for team, upgrade in self._upgrades:
            values, chosen = stats[upgrade.figure], self._upgraded_by(team, upgrade)
            values[chosen] = np.maximum(values[chosen] * upgrade.factor + upgrade.add, 0)
        saw_its_range = self._base["vision"] >= self._base["range"]
        np.maximum(stats["vision"], stats["range"], out=stats["vision"], where=saw_its_range)
        old_full_health = self.full_health.copy()
        for name, stat in UNIT_STATS.items():
            values = np.rint(stats[name]) if stat.quantity == "count" else stats[name]
            self.stats[name][:] = np.clip(values, stat.lowest, stat.highest)
        unhurt = self.health == old_full_health  # and stays so exactly, whatever the rounding
        growth = self.full_health / old_full_health
        self.health[:] = np.where(unhurt, self.full_health, self.health * growth)
        self.mobility.configure(np.array([each.locomotion for each in self.types])[self.type], self.stats)

    def _upgraded_by(self, team: str, upgrade: Upgrade) -> Bools:
        """[N]: the units that get an upgrade which this team has researched."""
        of_type = np.array([not upgrade.unit_types or name in upgrade.unit_types for name in self.type_names])
        of_team = np.array([name == team for name in self.teams], bool)
        chosen = of_type[self.type] & of_team[self.team] & ~self.building
        if UPGRADABLE_STATS[upgrade.figure].keeps_zero:
            chosen &= self._base[upgrade.figure] > 0
        return chosen


def _own_stat(name: str, units: list[Unit], of_type: Floats) -> Floats:
    """Return each unit's own value of a stat, or else its type's."""
    given = list(map(attrgetter(name), units)) if name in PER_UNIT_STATS else []
    if given.count(None) == len(given):
        return of_type
    own = np.array(given, float)
    return np.where(np.isnan(own), of_type, own)
