"""All units, as arrays with a row for each."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .arrays import Bools, Ints
from .movement.bodies import Bodies
from .pieces import VISION_IN_RADII, Unit, UnitType
from .presets import unit_type_presets


class Units:
    def __init__(self, units: Sequence[Unit], types: Mapping[str, UnitType]) -> None:
        count = len(units)
        self.ids = [unit.id for unit in units]
        self.row = {name: row for row, name in enumerate(self.ids)}
        self.teams: list[str] = []
        self._authored = list(units)
        self._named_types: dict[str | None, UnitType] = {None: UnitType()}
        self._named_types.update(unit_type_presets().items())

        # Configuration. All are [N].
        self.type = np.zeros(count, int)  # index into `types`
        self.team = np.zeros(count, int)  # index into `teams`
        self.radius = np.zeros(count)
        self.speed = np.zeros(count)
        self.full_health = np.ones(count)
        self.vision = np.zeros(count)
        self.damage = np.zeros(count)
        self.scale = np.ones(count)

        # State.
        self.position = np.array([unit.position for unit in units], float).reshape(count, 2)
        self.velocity = np.zeros((count, 2))
        self.heading = np.array([unit.heading for unit in units], float)
        self.health = np.ones(count)
        self.alive = np.ones(count, bool)
        self.rooted = np.zeros(count, bool)
        self.load = np.zeros(count, int)
        self.load_resource = [""] * count
        self.stroking = np.zeros(count, bool)  # a swing or other stroke of work is under way
        self.fighting = np.zeros(count, bool)  # it has an enemy to attack

        # Ticks.
        self.stroke_lands = np.zeros(count, int)
        self.stroke_ends = np.zeros(count, int)
        self.slowed_until = np.zeros(count, int)
        self.hurting_until = np.zeros(count, int)  # from damage over time
        self.stunned_until = np.zeros(count, int)
        self.flinching_until = np.zeros(count, int)
        self.shown_until = np.full(count, np.iinfo(np.int32).max)  # a corpse lies for a while

        self.revise(types, ())
        self.bodies = Bodies(
            self.position,
            self.velocity,
            self.heading,
            self.radius,
            self.speed,
            self.team,
            self.alive,
            self.rooted,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, names: Iterable[str]) -> Ints:
        """The rows of those that are alive, each once."""
        rows = np.array([self.row[name] for name in dict.fromkeys(names)], int)
        return rows[self.alive[rows]]

    def type_of(self, row: int) -> UnitType:
        return self.types[self.type[row]]

    def reeling(self, tick: int) -> Bools:
        return (self.stunned_until > tick) | (self.flinching_until > tick)

    def revise(self, types: Mapping[str, UnitType], units: Iterable[Unit]) -> None:
        """Take in new figures. The wounded keep their share of health."""
        self._named_types.update(types.items())
        self.types = list(self._named_types.values())
        for unit in units:
            self._authored[self.row[unit.id]] = unit
        self.teams = list(dict.fromkeys([*self.teams, *(unit.team for unit in self._authored)]))
        type_index = {name: index for index, name in enumerate(self._named_types)}
        team_index = {name: index for index, name in enumerate(self.teams)}
        self.type[:] = [type_index[unit.type] for unit in self._authored]
        self.team[:] = [team_index[unit.team] for unit in self._authored]
        self.scale[:] = [unit.scale for unit in self._authored]
        self.radius[:] = self._figure("radius")
        self.speed[:] = self._figure("speed")
        self.damage[:] = self._figure("damage")
        vision = self._figure("vision")
        self.vision[:] = np.where(np.isnan(vision), VISION_IN_RADII * self.radius, vision)
        full_health = self._figure("health")
        self.health *= full_health / self.full_health
        self.full_health[:] = full_health

    def _figure(self, name: str) -> np.ndarray:
        """[N]: the unit's own value, or else its type's; NaN where neither has one."""
        own = np.array([getattr(unit, name) for unit in self._authored], float)
        shared = np.array([getattr(unit_type, name) for unit_type in self.types], float)
        return np.where(np.isnan(own), shared[self.type], own)
