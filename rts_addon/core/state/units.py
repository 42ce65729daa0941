"""The stats and state of all units, as a structure of arrays that the systems share.

A unit is known by its row, which is the same in every array and never changes. A dead unit keeps its row.
"""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import to_points
from ..base.schema import z_of
from ..movement.common.bodies import EVERYONE, Bodies
from ..navigation.ground.ground import HEIGHT_IN_RADII
from ..scenario.entities import PER_UNIT_STATS, VISION_IN_RADII, VISION_IN_RANGES, Unit, UnitType
from ..scenario.rules.research import Upgrade
from ..scenario.rules.skills import STANCES
from ..scenario.rules.stats import UNIT_STATS, UPGRADABLE_STATS
from .activity import Activity
from .statuses import Statuses

NOBODY = -1  # stands for no unit, in an array of rows


class Units:
    """The table of units. It also works out their stats from their types, their own values and research."""

    def __init__(self, units: Sequence[Unit], types: Mapping[str, UnitType]) -> None:
        """`types` is the play's registry, which `revise` reads again."""
        count = len(units)
        self.ids = [unit.id for unit in units]
        self.row = {name: row for row, name in enumerate(self.ids)}
        self.teams: list[str] = []
        self.authored = tuple(units)
        self._registry = types
        self._upgrades: list[tuple[str, Upgrade]] = []  # with the team that has researched it

        # Stats and settings. All are [N].
        self.type = np.zeros(count, int)  # index into `types` and `type_names`
        self.team = np.zeros(count, int)  # index into `teams`
        self.stats = {  # with research applied. The arrays are updated in place, so they can be kept
            name: np.ones(count, int if stat.quantity == "count" else float)
            for name, stat in UNIT_STATS.items()
        }
        self.radius = self.stats["radius"]
        self.height = self.stats["height"]
        self.speed = self.stats["speed"]
        self.full_health = self.stats["health"]
        self.vision = self.stats["vision"]
        self.damage = self.stats["damage"]
        self.range = self.stats["range"]
        self.cooldown = self.stats["cooldown"]  # seconds
        self.capacity = self.stats["capacity"]
        self.scale = np.ones(count)
        # A seeded random number from 0 to 1. It breaks ties and spreads timers, so that the row never does.
        self.lot = np.zeros(count)
        self.caravan = np.zeros(count, bool)
        self.stance = np.zeros(count, int)  # index into STANCES
        self._authored_stance = np.full(count, -1)

        # State.
        self.activity = np.zeros(count, np.uint16)  # an `Activity`: the order that it is carrying out
        self.position = np.array([unit.position[:2] for unit in units], float).reshape(count, 2)
        self.z = np.array([z_of(unit.position) for unit in units], float)  # movement puts it on the floor
        self.point = to_points(self.position)  # [N], complex: a view of the same memory
        self.velocity = np.zeros((count, 2))
        self.heading = np.array([unit.heading for unit in units], float)
        self.altitude = np.zeros(count)  # of a flyer, over `z`
        self.aim = np.zeros((count, 2))  # a turret's yaw from the heading, and its pitch, in radians
        self.health = np.array([unit.health_share or 1 for unit in units], float)
        self.alive = np.ones(count, bool)
        # The next six are written for movement, and `Bodies` describes them.
        self.rooted = np.zeros(count, bool)
        self.speed_factor = np.ones(count)
        self.priority = np.zeros(count, np.int8)
        self.collides_with = np.full(count, EVERYONE, np.int8)
        self.yields_to = np.full(count, EVERYONE, np.int8)
        self.patient = np.zeros(count, bool)

        self.load = np.zeros(count, int)  # the amount that it carries
        self.load_resource = [""] * count
        self.stroking = np.zeros(count, bool)  # a swing or other stroke of work is under way
        self.fighting = np.zeros(count, bool)  # it has an enemy to attack
        self.statuses = Statuses(count)

        # The ticks at which things happen or end.
        self.stroke_lands = np.zeros(count, int)
        self.stroke_ends = np.zeros(count, int)
        self.flinching_until = np.zeros(count, int)
        self.reacting_until = np.zeros(count, int)  # a hit reaction may show for longer than it staggers
        self.shown_until = np.full(count, np.iinfo(np.int32).max)  # a corpse lies for a while

        self.revise(())
        self.bodies = Bodies(
            self.position,
            self.z,
            self.velocity,
            self.heading,
            self.radius,
            self.height,
            self.speed,
            self.team,
            self.alive,
            self.rooted,
            self.speed_factor,
            self.priority,
            self.collides_with,
            self.yields_to,
            self.patient,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, names: Iterable[str]) -> Ints:
        """Return the rows of the named units that are alive, each once."""
        rows = np.fromiter(map(self.row.__getitem__, dict.fromkeys(names)), int)
        return rows[self.alive[rows]]

    def type_of(self, row: int) -> UnitType:
        return self.types[self.type[row]]

    def team_of(self, row: int) -> str:
        return self.teams[self.team[row]]

    def offers(self, row: int) -> tuple[str, ...]:
        """Return the jobs that the unit offers to its friends, in the order in which a click tries them."""
        own = self.authored[row].offers
        offers = self.type_of(row).offers if own is None else own
        return (*offers, "caravan") if self.caravan[row] else offers

    def doing(self, activities: Activity, rows: Ints | slice = slice(None)) -> Bools:
        """Whether each unit, or each of these rows, has one of these activities."""
        return (self.activity[rows] & int(activities)).astype(bool)

    def end(self, activities: Activity, rows: Ints | int) -> None:
        """Make those of the rows idle that have one of these activities."""
        self.activity[rows] &= 0xFFFF - int(activities)

    def incapacitated(self, tick: int) -> Bools:
        """[N]: the units that can neither move nor act, because they are stunned or flinching."""
        return self.statuses.incapacitated(tick) | (self.flinching_until > tick)

    def status_ends(self) -> dict[str, Ints]:
        """Return, by Status Effect, the tick at which it is over for each unit."""
        return self.statuses.until

    def strokes_landing(self, among: Bools, tick: int) -> Ints:
        """Return the rows, among these units, whose stroke reaches its hit in this tick."""
        return np.flatnonzero(among & self.stroking & (self.stroke_lands == tick))

    def end_strokes(self, among: Bools, tick: int) -> None:
        """Clear `stroking` for those of these units whose stroke is over."""
        self.stroking &= ~among | (self.stroke_ends > tick)

    def draw(self, random: np.random.Generator) -> Floats:
        """[N]: a random number from 0 to 1 for each unit. They are dealt by id, whatever the rows' order."""
        numbers = np.empty(len(self))
        numbers[sorted(range(len(self)), key=self.ids.__getitem__)] = random.random(len(self))
        return numbers

    def in_turn(self, among: Bools) -> Ints:
        """Return the rows of these units by their lots, for work in which it matters who comes first."""
        rows = among.nonzero()[0]
        return rows[self.lot[rows].argsort(kind="stable")]

    def scatter(self, radii: float, random: np.random.Generator) -> None:
        """Move each mobile unit to a random point within so many of its radii."""
        share, turn = self.draw(random), self.draw(random)
        self.point += radii * self.radius * (self.speed > 0) * np.sqrt(share) * np.exp(2j * np.pi * turn)

    def upgrade(self, team: str, upgrades: Iterable[Upgrade]) -> None:
        """Apply researched upgrades to a team's units."""
        self._upgrades += [(team, upgrade) for upgrade in upgrades]
        self._compute_stats()

    def revise(self, units: Iterable[Unit]) -> None:
        """Take in edited units and changed unit types, and work all stats out again."""
        revised = list(self.authored)
        for unit in units:
            row = self.row[unit.id]
            if unit.health_share != revised[row].health_share and self.alive[row]:
                self.health[row] = self.full_health[row] * (unit.health_share or 1)
            revised[row] = unit
        self.authored = tuple(revised)
        self._index_types_and_teams()
        self.scale[:] = [unit.scale for unit in self.authored]
        self.caravan[:] = self.type_stat("caravan_range") > 0
        self._base = self._base_stats()
        self._compute_stats()
        self._revise_stances()

    def type_stat(self, name: str) -> Floats:
        """[N]: a stat of each unit's type, or NaN where the type has none."""
        return np.array([getattr(unit_type, name) for unit_type in self.types], float)[self.type]

    def _index_types_and_teams(self) -> None:
        self.type_names = list(dict.fromkeys([None, *(unit.type for unit in self.authored)]))
        self.types = [UnitType() if name is None else self._registry[name] for name in self.type_names]
        self.teams = list(dict.fromkeys([*self.teams, *(unit.team for unit in self.authored)]))
        type_index = {name: index for index, name in enumerate(self.type_names)}
        team_index = {name: index for index, name in enumerate(self.teams)}
        self.type[:] = [type_index[unit.type] for unit in self.authored]
        self.team[:] = [team_index[unit.team] for unit in self.authored]

    def _revise_stances(self) -> None:
        """Take in the authored stances that have changed. Any other unit keeps the one it was ordered."""
        stances = zip(self.authored, self.type.tolist(), strict=True)
        authored = np.array([STANCES.index(u.stance or self.types[kind].stance) for u, kind in stances], int)
        np.copyto(self.stance, authored, where=authored != self._authored_stance)
        self._authored_stance = authored

    def _base_stats(self) -> dict[str, Floats]:
        """Return every stat before research. One that is left out is NaN, except for height and vision."""
        base = {name: self._own_stat(name) for name in UNIT_STATS}
        usual_vision = np.maximum(VISION_IN_RADII * base["radius"], VISION_IN_RANGES * base["range"])
        np.copyto(base["vision"], usual_vision, where=np.isnan(base["vision"]))
        np.copyto(base["height"], HEIGHT_IN_RADII * base["radius"], where=np.isnan(base["height"]))
        return base

    def _own_stat(self, name: str) -> Floats:
        """[N]: each unit's own value of a stat, or else its type's."""
        given = list(map(attrgetter(name), self.authored)) if name in PER_UNIT_STATS else []
        if given.count(None) == len(given):
            return self.type_stat(name)
        own = np.array(given, float)
        return np.where(np.isnan(own), self.type_stat(name), own)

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

    def _upgraded_by(self, team: str, upgrade: Upgrade) -> Bools:
        """[N]: the units that get an upgrade which this team has researched."""
        of_type = np.array([not upgrade.unit_types or name in upgrade.unit_types for name in self.type_names])
        of_team = np.array([name == team for name in self.teams], bool)
        chosen = of_type[self.type] & of_team[self.team]
        if UPGRADABLE_STATS[upgrade.figure].keeps_zero:
            chosen &= self._base[upgrade.figure] > 0
        return chosen
